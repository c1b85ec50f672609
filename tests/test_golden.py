"""Every engine gives the cuts and groups that tests/golden records.

`pytest tests/test_golden.py --replace-golden` records new ones. The commit must say why they moved.
"""

import functools
import json

import numpy as np
import optbin
import polars as pl
from engine_cases import each_engine, label
from support import ROOT, real


def uniform(rows, stream):
    """SplitMix64, since NumPy does not promise its generators' streams across releases."""
    x = (np.arange(rows, dtype=np.uint64) + np.uint64(stream << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return (x >> np.uint64(11)) / 2.0**53


@functools.cache
def tables():
    """German credit is short enough to be sorted outright; the long table is bucketed."""
    a, b, c, d, e, f, luck = (uniform(70_000, stream) for stream in range(7))
    long = pl.DataFrame(
        {
            "bell": a + b,
            "tail": (1 / (1.001 - c)).round(2),
            "valley": (d * 60).astype(int),
            "gaps": np.where(f < 0.2, np.nan, np.maximum(e - 0.4, 0)),
            "grade": [f"g{level:02}" for level in (f * f * 14).astype(int)],
            "target": luck < 0.1 * a + 0.1 * c + 0.4 * (d - 0.4) ** 2 + 0.1 * e + 0.1 * f,
        }
    )
    return {"german_credit": real("german_credit"), "long": long}


def bins_of(engine):
    found = {}
    for name, data in tables().items():
        numerical = engine["kind"] == "numerical"
        for column in data.drop("target"):
            if column.dtype.is_numeric() == numerical:
                binning = optbin.bin_feature(column, data["target"], algorithm=engine["algorithm"])
                found[f"{name}/{column.name}"] = binning.cutpoints if numerical else binning.groups
    return found


@each_engine()
def test_the_bins_are_the_recorded_ones(engine, request):
    path, found = ROOT / "tests/golden" / f"{label(engine)}.json", bins_of(engine)
    if request.config.getoption("--replace-golden"):
        lines = (f" {json.dumps(name)}: {json.dumps(bins)}" for name, bins in found.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert found == json.loads(path.read_text())
