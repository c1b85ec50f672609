"""The time of each call on a card at the usual size, at ten times that, and at far more."""

import time
import warnings
from functools import cache, partial

import numpy as np
import optbin
import polars as pl
from timing import ms, report

ROWS = 20_000


@cache
def table(width):
    random = np.random.default_rng(0)
    x = random.standard_normal((width, ROWS))
    log_odds = x.sum(axis=0) * 2 / width**0.5 + (x[:-1] * x[1:])[:9].sum(axis=0) / 3 - 2
    y = random.random(ROWS) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"y": y})


def chain(count):
    return [(f"x{at % 20}", f"x{(at % 20 + 1 + at // 20) % 200}") for at in range(count)]


@cache
def card(width, pairs=0):
    model = optbin.obwoe(table(width), "y", pairs=chain(pairs))
    return optbin.scorecard(model, table(width), wrong_sign="keep")


def counterfactuals(own, width):
    cutoff = own.score(table(width)).quantile(0.9)
    change = {f"x{at}": "any" for at in range(width)}
    return lambda: own.counterfactuals(table(width)[:1000], cutoff, change)


def imported(levels):
    names = [f"level {at}" for at in range(levels)]
    points = {"feature": ["x"] * 10, "categories": [names[at::10] for at in range(10)]}
    return lambda: optbin.from_points({**points, "points": range(10)})


def fit(width, **options):
    return partial(optbin.obwoe, table(width), "y", **options)


def joint(width, **options):
    model = optbin.obwoe(table(width), "y")
    return lambda: optbin.scorecard(model, table(width), method="joint", **options)


def exports(own):
    outputs = ["score", "reasons"]
    return lambda: (own.to_sql("postgres", output=outputs), own.to_pmml(), own.test_deck())


def reasons(top):
    return partial(card(200).reasons, table(200), top)


CASES = {
    "listed pairs": ((10, 100, 1000), lambda n: fit(200, pairs=chain(n))),
    "bins of a pair": (
        (7, 20, 64),
        lambda n: fit(20, pairs=chain(1), max_bins=n, bin_cutoff=0.001),
    ),
    "features among which 5 pairs are sought": ((20, 200, 2000), lambda n: fit(n, pairs=5)),
    "candidates of a joint card": ((20, 200, 2000), joint),
    "pairs sought for a joint card": ((5, 50, 1000), lambda n: joint(20, pairs=n)),
    "features in SQL, PMML and a test deck": ((20, 200, 1000), lambda n: exports(card(n))),
    "reasons among 200 features": ((3, 30, 200), reasons),
    "levels in a table of points": ((1000, 10_000, 1_000_000), imported),
    "free features in 1,000 counterfactuals": (
        (20, 200, 1000),
        lambda n: counterfactuals(card(n), n),
    ),
    "pairs among 200 free features": ((5, 50, 200), lambda n: counterfactuals(card(200, n), 200)),
}


def cell(size, prepare):
    call = prepare(size)
    start = time.perf_counter()
    try:
        call()
    except ValueError as error:
        assert "limit" in str(error)
        return f"{size:,}: refused in {ms(time.perf_counter() - start)}"
    return f"{size:,}: {ms(time.perf_counter() - start)}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = ((what, *(cell(n, how) for n in sizes)) for what, (sizes, how) in CASES.items())
    report(f"Calls on {ROWS:,} rows", ["", "usual", "ten times", "far more"], rows)
