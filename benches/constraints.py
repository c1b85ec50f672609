"""Constraints and other targets beside optbinning, and the effect of `stable_by` on later rows."""

import sys
import warnings

import numpy as np
import optbin
import polars as pl
from optbinning import ContinuousOptimalBinning, MulticlassOptimalBinning, OptimalBinning
from peers import column
from quality import columns, gain, iv_of
from timing import BINARY_SETS, DATA, ms, report, seconds, times

LIMITS = {"max_n_bins": 7, "min_bin_size": 0.05}
# Each constraint as optbin and as optbinning spell it.
CONSTRAINTS = {
    "events per bin": (
        {"min_events": 30, "min_non_events": 40},
        {"min_bin_n_event": 30, "min_bin_n_nonevent": 40},
    ),
    "largest bin": ({"max_bin_share": 0.35}, {"max_bin_size": 0.35}),
    "p-value": ({"max_p_value": 0.05}, {"max_pvalue": 0.05}),
}


def deviation(bins, y):
    ids = np.unique(bins, return_inverse=True)[1]
    return np.abs(np.bincount(ids, y) / np.bincount(ids) - y.mean()).sum()


def summed_iv(bins, y):
    return sum(iv_of(bins, (y == label).astype(int)) for label in np.unique(y))


def problems():
    """Each problem's name, our options, the peer, and the objective."""
    monotone = {**LIMITS, "monotonic_trend": "auto_asc_desc"}
    for name, (own, other) in CONSTRAINTS.items():
        yield (
            name,
            {**own, "monotonic_trend": "monotonic"},
            OptimalBinning(**monotone, **other),
            iv_of,
        )
    own = {"target_type": "continuous", "monotonic_trend": "monotonic"}
    yield "continuous", own, ContinuousOptimalBinning(**monotone), deviation
    own = {"target_type": "multiclass", "monotonic_trend": "none"}
    # Its pre-bins of 5% stand in for `min_bin_size`, which fails with several classes.
    peer = MulticlassOptimalBinning(max_n_bins=7, min_prebin_size=0.05, monotonic_trend=None)
    yield "multiclass", own, peer, summed_iv


def objective():
    def row(name, own, peer, score):
        ratios = []
        for y, features in map(columns, ["wine_quality"] if "target_type" in own else BINARY_SETS):
            for x in (x for x in features if x.dtype == float):
                known = ~np.isnan(x)
                ours = optbin.bin_feature(x[known], y[known], bin_cutoff=0.05, **own)
                if len(peer.fit(x[known], y[known]).splits):
                    theirs = score(np.searchsorted(peer.splits, x[known], side="right"), y[known])
                    ratios.append(score(ours.transform(x[known], "index"), y[known]) / theirs)
        return name, len(ratios), f"{np.mean(ratios):.4f}", f"{min(ratios):.4f}"

    header = ["problem", "columns", "mean", "least"]
    report("Objective as a share of optbinning's", header, (row(*one) for one in problems()))


def speed(n=1_000_000):
    x, flags = column("normal", n)
    amounts = x + np.random.default_rng(1).normal(size=n)
    targets = {"continuous": amounts, "multiclass": np.digitize(amounts, [-1, 0, 1])}

    def row(name, own, peer, _):
        y = targets.get(name, flags)
        ours = seconds(lambda: optbin.bin_feature(x, y, bin_cutoff=0.05, **own), 0.2)
        theirs = seconds(lambda: peer.fit(x, y), 0, least=1)
        return name, ms(ours), ms(theirs), times(theirs / ours)

    header = ["problem", "optbin", "optbinning", "speed-up"]
    report(f"Time at {n:,} rows", header, (row(*one) for one in problems()))


def later_rows():
    bank = pl.read_parquet(DATA / "bank_marketing.parquet").drop("duration")
    early, late = bank[: len(bank) * 7 // 10], bank[len(bank) * 7 // 10 :]
    periods, y = np.arange(len(early)) * 12 // len(early), late["target"].to_numpy()

    def row(name, stable_by):
        model = optbin.obwoe(early, "target", stable_by=stable_by)
        saved = sum(
            gain(woe.to_numpy(), y, np.log(y.mean() / (1 - y.mean())))
            for woe in model.transform(late)
        )
        summary = model.summary()
        return (
            name,
            summary["n_bins"].sum(),
            f"{summary['total_iv'].sum():.3f}",
            f"{saved / len(y):.4f}",
        )

    header = ["fit on the first 70%", "bins", "summed IV", "log-loss gain per later row"]
    report(
        "bank_marketing, in date order",
        header,
        [row("free", None), row("stable over 12 periods", periods)],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = {section.__name__: section for section in (objective, speed, later_rows)}
    for name in sys.argv[1:] or sections:
        sections[name]()
