"""The quality of optbin's bins beside optbinning's, on the public data sets."""

import functools

import numpy as np
import optbin
import polars as pl
from peers import optbinning_fit
from timing import BINARY_SETS, DATA, report

FOLDS = 5


@functools.cache
def columns(name):
    """The target, and each column as floats with NaN or as objects with None."""
    frame = pl.read_parquet(DATA / f"{name}.parquet")
    features = [c.cast(pl.Float64) if c.dtype.is_numeric() else c for c in frame.drop("target")]
    return frame["target"].to_numpy().astype(int), [column.to_numpy() for column in features]


def iv_of(bins, y):
    """The IV of any assignment of rows to bins, by one rule for both tools."""
    ids = np.unique(bins, return_inverse=True)[1]
    events, others = np.bincount(ids, y), np.bincount(ids, 1 - y)
    half = np.where(events == 0, 0.5 / events.sum(), np.where(others == 0, 0.5 / others.sum(), 0))
    p, q = events / events.sum() + half, others / others.sum() + half
    return float(np.sum((p - q) * np.log(p / q)))


def iv_rows():
    everything = []
    for name in BINARY_SETS:
        y, features = columns(name)
        ratios = []
        for x in (x for x in features if x.dtype == float):
            ours = optbin.bin_feature(x, y, bin_cutoff=0.05, monotonic_trend="monotonic")
            peer = optbinning_fit(x, y, monotonic_trend="auto_asc_desc")
            own, other = (
                iv_of(ours.transform(x, "index"), y),
                iv_of(peer.transform(x, metric="indices", metric_missing="empirical"), y),
            )
            ratios.append(own / other if other > 1e-12 else 1.0)
        everything += ratios
        yield name, len(ratios), f"{np.mean(ratios):.4f}", f"{min(ratios):.4f}"
    yield "all", len(everything), f"{np.mean(everything):.4f}", f"{min(everything):.4f}"


def gain(woe, y, prior):
    """The log-loss that held-out rows save by adding the WoE to the prior log-odds."""

    def loss(log_odds):
        return np.sum(np.logaddexp(0, log_odds) - y * log_odds)

    return loss(np.full(len(y), prior)) - loss(prior + woe)


def our_woe(x, y, later):
    return optbin.bin_feature(x, y).transform(later)


def peer_woe(x, y, later):
    peer = optbinning_fit(x, y, dtype="numerical" if x.dtype == float else "categorical")
    return -peer.transform(later, metric="woe", metric_missing="empirical")


def held_out_gain(name, woe_of):
    y, features = columns(name)
    fold = np.random.default_rng(0).permutation(len(y)) % FOLDS
    total = 0.0
    for test in (fold == k for k in range(FOLDS)):
        prior = np.log(y[~test].mean() / (1 - y[~test].mean()))
        total += sum(gain(woe_of(x[~test], y[~test], x[test]), y[test], prior) for x in features)
    return total / len(y)


def held_out_rows():
    ratios = []
    for name in BINARY_SETS:
        own, other = held_out_gain(name, our_woe), held_out_gain(name, peer_woe)
        ratios.append(own / other)
        yield name, f"{own:.4f}", f"{other:.4f}", f"{ratios[-1]:.3f}"
    yield "mean", "", "", f"{np.mean(ratios):.3f}"


if __name__ == "__main__":
    import warnings

    warnings.simplefilter("ignore")
    report(
        "IV as a share of optbinning's: 7 bins, 5%, monotone",
        ["data", "columns", "mean", "least"],
        iv_rows(),
    )
    report(
        "Held-out log-loss gain per row, summed over columns",
        ["data", "optbin", "optbinning", "ratio"],
        held_out_rows(),
    )
