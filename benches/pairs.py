"""Pairs beside optbinning's, the search for them, and the other objectives beside optbinning's.

Run it whole, or name parts: `python benches/pairs.py peer search objectives`.
"""

import itertools
import sys
import time
import warnings

import numpy as np
import optbin
import polars as pl
from peers import optbinning_fit
from timing import DATA, ms, report, seconds, times

SETS = ["german_credit", "taiwan_default", "adult", "bank_marketing", "mlc_churn"]


def strongest_columns(name, count):
    data = pl.read_parquet(DATA / f"{name}.parquet")
    names = [
        it.name for it in data if it.dtype.is_numeric() and it.n_unique() > 3 and not it.has_nulls()
    ]
    summary = optbin.obwoe(data, "target", names).summary()
    return data, summary.sort("total_iv", descending=True)["feature"][:count]


def peer():
    from optbinning import OptimalBinning2D

    def row(data, pair):
        def own():
            return optbin.obwoe(data, "target", [], pairs=[pair], bin_cutoff=0.05)

        theirs = OptimalBinning2D(
            max_n_prebins_x=10, max_n_prebins_y=10, max_n_bins=7, min_bin_size=0.05
        )
        start = time.perf_counter()
        theirs.fit(*(data[name].to_numpy() for name in (*pair, "target")))
        taken = time.perf_counter() - start
        theirs.binning_table.build()
        return own().summary()["total_iv"][0] / theirs.binning_table.iv, taken, seconds(own, 0.05)

    found = []
    for data, names in (strongest_columns(name, 4) for name in SETS):
        found += [row(data, pair) for pair in itertools.combinations(names, 2)]
    share, theirs, ours = np.array(found).T
    header = ["pairs", "mean share of its IV", "least", "its time", "ours", "ratio", "median ratio"]
    speed = ms(theirs.mean()), ms(ours.mean()), times(theirs.sum() / ours.sum())
    shares = f"{share.mean():.3f}", f"{share.min():.3f}"
    row = len(share), *shares, *speed, times(np.median(theirs / ours))
    report("Beside OptimalBinning2D at 10 x 10 pre-bins", header, [row])


def generated(seed, effect, rows=100_000, width=200):
    random = np.random.default_rng(seed)
    x = random.standard_normal((width, rows)) + 0.6 * random.standard_normal(rows)
    log_odds = (
        -2.5 + 0.6 * x[0] + 0.4 * np.abs(x[1]) - 0.3 * np.tanh(x[2:20]).T @ (-1) ** np.arange(18)
    )
    log_odds += effect * (x[57] > 0.5) * (x[131] < 0)
    y = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"target": y})


def search():
    def found(data):
        return [it for it in optbin.obwoe(data, "target", pairs=3).features if ":" in it]

    data = generated(0, 0.6)
    plain, own = seconds(lambda: optbin.obwoe(data, "target")), seconds(lambda: found(data))
    quiet = sum(not found(generated(seed, 0)) for seed in range(20))
    header = [
        "plain fit",
        "with pairs=3",
        "ratio",
        "found, of x57:x131",
        "additive seeds with none",
    ]
    row = ms(plain), ms(own), times(own / plain), ", ".join(found(data)), f"{quiet} of 20"
    report("The search among 200 features of 100,000 rows", header, [row])


def objectives():
    def divergence(name, events, others):
        p, q = events / events.sum(), others / others.sum()
        terms = {
            "iv": (p - q) * np.log(p / q),
            "js": (p * np.log(2 * p / (p + q)) + q * np.log(2 * q / (p + q))) / 2,
            "hellinger": (np.sqrt(p) - np.sqrt(q)) ** 2 / 2,
            "triangular": (p - q) ** 2 / (p + q),
        }
        return terms[name].sum()

    def share(x, y, objective, trend):
        def worth(cuts):
            ids = np.searchsorted(cuts, x)
            return divergence(objective, np.bincount(ids, y), np.bincount(ids, 1 - y))

        theirs = optbinning_fit(x, y, divergence=objective, monotonic_trend=trend).splits
        options = {"objective": objective, "monotonic_trend": trend or "none", "bin_cutoff": 0.05}
        return (
            worth(optbin.bin_feature(x, y, **options).cutpoints) / worth(theirs)
            if len(theirs)
            else 1
        )

    columns = [
        (data[name].to_numpy(), data["target"].to_numpy())
        for data, names in (strongest_columns(name, 4) for name in SETS)
        for name in names
    ]
    problems = [
        (it, trend)
        for it in ("js", "hellinger", "triangular")
        for trend in ("ascending", "descending")
    ]

    def rows():
        for problem in [*problems, ("iv", "convex"), ("iv", "concave")]:
            found = [share(x, y, *problem) for x, y in columns]
            yield *problem, f"{np.mean(found):.3f}", f"{min(found):.4f}"

    report(
        "As a share of optbinning's objective, on 20 columns",
        ["objective", "trend", "mean", "least"],
        rows(),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (peer, search, objectives)}
    for name in sys.argv[1:] or parts:
        parts[name]()
