"""Screening, monitoring and edits: what `select` keeps, and each call's time beside the fit's.

Run as `python benches/modelling.py [speed] [screening] [chance]`; the default is all three.
"""

import sys
import warnings

import numpy as np
import optbin
import polars as pl
from timing import BINARY_SETS, DATA, ms, report, seconds, times

NOISE = [
    lambda random, n: random.normal(size=n),
    lambda random, n: np.where(random.random(n) < 0.2, np.nan, random.lognormal(size=n)),
    lambda random, n: random.integers(0, 10, n),
    lambda random, n: random.lognormal(10, 1, n).astype(np.int64),
    lambda random, n: pl.Series([f"level {k}" for k in range(12)]).gather(
        random.integers(0, 12, n)
    ),
]


def noise(random, columns, n):
    """Columns of five kinds that have nothing to do with any target."""
    return {f"noise_{at}": NOISE[at % len(NOISE)](random, n) for at in range(columns)}


def wide_tables(columns=500, n=20_000):
    """The second is the worst case for `select`, which must correlate all that it keeps."""
    random = np.random.default_rng(0)
    y = random.random(n) < 0.15
    beside = {"y": y, "month": np.sort(random.integers(0, 24, n))}

    def signal(count):
        return {f"x{at}": random.normal(0.3 * y) for at in range(count)}

    yield "mixed, 1 in 5 predictive", pl.DataFrame(noise(random, 400, n) | signal(100) | beside)
    yield "floats, all predictive", pl.DataFrame(signal(columns) | beside)
    yield "make_credit, 1M rows", optbin.datasets.make_credit(1_000_000).rename({"default": "y"})


def speed(name, data):
    features = [c for c in data.columns if c not in ("y", "month", "application_date")]
    model = optbin.obwoe(data, "y", features)
    fit = seconds(lambda: optbin.obwoe(data, "y", features))
    calls = [
        lambda: model.select(data),
        lambda: model.psi(data),
        lambda: model.stability(data, "month"),
        lambda: model.refit(data),
        lambda: model.rebin(features[0], data, cutpoints=[0, 30]),
        lambda: model.split(features[0], data, 0),
    ]
    spent = [seconds(call, budget=0.2) for call in calls]
    return [name, ms(fit), *(f"{ms(time)} ({times(time / fit)})" for time in spent)]


def screening(name, seeds=10):
    data = pl.read_parquet(DATA / f"{name}.parquet")
    n, y, totals = data.height, data["target"].to_numpy(), np.zeros(4)
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        added = {**noise(random, 50, n), "id": np.arange(n), "leak": y + random.normal(0, 0.4, n)}
        wide = data.hstack(pl.DataFrame(added))
        found = optbin.obwoe(wide, "target").select(wide)
        kept_noise = sum(feature.startswith("noise_") for feature in found.features)
        own = len(set(found.features) & set(data.columns))
        totals += [kept_noise, found.dropped.get("id") == "id", "leak" in found.leaks, own]
    flagged = ", ".join(feature for feature in found.leaks if feature != "leak")
    counts = [f"{totals[0]:.0f} of {50 * seeds}", *(f"{t:.0f} of {seeds}" for t in totals[1:3])]
    return [name, *counts, f"{totals[3] / seeds:.1f} of {data.width - 1}", flagged or "none"]


def chance(name, target, options, columns=5000):
    """An honest p-value is under a level in at most that share of noise columns."""
    random = np.random.default_rng(1)
    data = pl.DataFrame(noise(random, columns, len(target)))
    found = optbin.obwoe(data, target, **options).select(
        data, target=target, weights=options.get("weights")
    )
    p = found.table()["p_value"].to_numpy()
    return [name, *(f"{np.mean(p <= level):.4f}" for level in (0.1, 0.01, 0.001))]


def targets(n=2000):
    random = np.random.default_rng(2)
    common, rare = random.random(n) < 0.3, random.random(n) < 0.03
    yield "30% events", common, {}
    yield "3% events", rare, {}
    yield "any shape", common, {"monotonic_trend": "none"}
    yield (
        "peak",
        common,
        {"overrides": {f"noise_{at}": {"monotonic_trend": "peak"} for at in range(0, 5000, 5)}},
    )
    yield "20 bins of 1%", common, {"max_bins": 20, "bin_cutoff": 0.01}
    yield "sampling weights", common, {"weights": random.lognormal(size=n)}
    yield "oversampled events", common, {"weights": np.where(common, 1, 20.5)}
    yield "four classes", random.integers(0, 4, n), {"target_type": "multiclass"}
    yield "normal amount", random.normal(size=n), {"target_type": "continuous"}
    yield "log-normal amount", random.lognormal(size=n), {"target_type": "continuous"}


if __name__ == "__main__":
    warnings.simplefilter("ignore", optbin.OptbinWarning)
    parts = sys.argv[1:] or ["speed", "screening", "chance"]
    if "speed" in parts:
        report(
            "Time beside the fit, on 500 columns of 20,000 rows and on a long table",
            ["table", "fit", "select", "psi", "stability", "refit", "rebin one", "split one"],
            (speed(*table) for table in wide_tables()),
        )
    if "screening" in parts and DATA.exists():
        report(
            "Real data with 50 noise columns, an id and a leak added, over 10 seeds",
            ["data", "noise kept", "id dropped", "leak flagged", "own kept", "also flagged"],
            map(screening, BINARY_SETS),
        )
    if "chance" in parts:
        report(
            "Share of 5,000 noise columns of 2,000 rows whose p-value is under a level",
            ["target or setting", "0.1", "0.01", "0.001"],
            (chance(*case) for case in targets()),
        )
