"""Columns and calls that the tests of the engines share."""

import functools

import numpy as np
import optbin
import polars as pl
import pytest
from optbin._catalogue import entries
from support import as_counts

ENGINES = entries()


def label(entry):
    return f"{entry['kind']}-{entry['algorithm']}"


def each_engine(keep=lambda entry: True):
    return pytest.mark.parametrize("engine", list(filter(keep, ENGINES)), ids=label)


def fit(engine, x, y, **options):
    categorical = engine["kind"] == "categorical"
    own = {"algorithm": engine["algorithm"], "categorical": categorical}
    return optbin.bin_feature(x, y, **{**own, **as_counts(options), **options})


def prebins(algorithm, x, y, **options):
    """A fit under limits so loose that the engine's first cuts survive."""
    loose = {"min_bins": 1, "max_bins": 256, "bin_cutoff": 0.0, "monotonic_trend": "none"}
    return optbin.bin_feature(
        x, y, algorithm=algorithm, **{**loose, **as_counts(options), **options}
    )


def counts(binning):
    """Each regular bin's events and non-events."""
    table = binning.table().filter(kind="regular")
    return [(int(pos), int(neg)) for pos, neg in table.select("count_pos", "count_neg").rows()]


def target_for(signal, random):
    return (random.random(len(signal)) < 1 / (1 + np.exp(1.2 - signal))).astype(np.int8)


@functools.cache
def numbers(rows):
    """Numerical columns by name, each with its target."""
    random = np.random.default_rng(rows)
    z = random.normal(size=rows)
    rising = target_for(z, random)
    extremes = [-np.inf, -1.7e308, -1.0, 0.0, 5e-324, 1.0, 1.7e308, np.inf]
    columns = {
        "normal": (z, rising),
        "falling tail": (np.exp(-3 * z), rising),
        "valley": (z.round(2), target_for(z * z - 1, random)),
        "noise": (random.random(rows), rising),
        "two modes": (z + 5 * (z > 0.4) + random.normal(size=rows), rising),
        "mostly zero": (np.where(z > 0.9, z, 0), rising),
        "small integers": (np.floor(z * 2).astype(np.int64), rising),
        "moderate ties": (z.round(3), rising),
        "missing": (np.where(random.random(rows) < 0.3, np.nan, z), rising),
        "nearly all missing": (np.where(random.random(rows) < 0.97, np.nan, z), rising),
        "flag": ((z > 1).astype(np.int8), rising),
        "two close values": (1 + 1e-13 * (z > 0), rising),
        "three close values": (1 + 1e-13 * np.sign(z.round()), rising),
        "constant": (np.ones(rows), rising),
        "infinite": (np.where(abs(z) > 1.5, z * np.inf, z), rising),
        "one finite value": (np.where(abs(z) > 1, z * np.inf, 2), rising),
        "extremes": (np.array(extremes)[np.clip(z * 2 + 4, 0, 7).astype(int)], rising),
        "huge integers": (2**62 + (z * 40).astype(np.int64), rising),
        "separates": (z, (z > 0.5).astype(np.int8)),
        "two events": (z, (np.arange(rows) < 2).astype(np.int8)),
    }
    return {name: (pl.Series(name, x), y) for name, (x, y) in columns.items()}


@functools.cache
def levels(rows):
    """Categorical columns by name, each with its target."""
    random = np.random.default_rng(rows)

    def column(codes, spread=1.0):
        y = target_for(spread * random.normal(size=codes.max() + 1)[codes], random)
        return pl.Series([f"level {code}" for code in codes]), y

    gappy, y = column(random.integers(0, 9, rows))
    return {
        "even": column(random.integers(0, 12, rows)),
        "long tail": column(np.minimum(random.zipf(1.4, rows), 400)),
        "all rare": column(random.integers(0, 60, rows)),
        "noise": column(random.integers(0, 8, rows), 0.0),
        "pure levels": column(random.integers(0, 14, rows), 30.0),
        "two": column((random.random(rows) < 0.3).astype(int)),
        "rare flag": column((random.random(rows) < 0.02).astype(int)),
        "one": column(np.zeros(rows, int)),
        "ids": column(np.arange(rows) % 1500),
        "missing": (gappy.scatter(np.flatnonzero(random.random(rows) < 0.4), None), y),
    }


def generated(kind, rows):
    return numbers(rows) if kind == "numerical" else levels(rows)
