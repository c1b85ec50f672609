"""The bins depend on the set of rows alone, and their counts are exact on any shape of column."""

import numpy as np
import optbin
import polars as pl
import pytest
from optbin import _core

SHAPES = {
    "normal": lambda r, n: r.normal(size=n),
    "heavy tails": lambda r, n: r.standard_cauchy(n) ** 3,
    "all magnitudes": lambda r, n: r.choice([-1, 1], n) * 10.0 ** r.uniform(-320, 308, n),
    "zeros": lambda r, n: np.where(r.random(n) < 0.8, 0, r.lognormal(size=n)),
    "imputed mean": lambda r, n: np.where(r.random(n) < 0.3, 0.123456789, r.normal(size=n)),
    "cents": lambda r, n: np.round(r.lognormal(3, 1, n), 2),
    "tiny range": lambda r, n: 1 + r.integers(0, 5000, n) * 2.0**-52,
    "far outlier": lambda r, n: np.append(1e15 + r.integers(0, 900, n - 2), [1e300, -np.inf]),
    "integers": lambda r, n: r.geometric(0.001, n) - 300,
    "past 2^53": lambda r, n: 2**62 + r.integers(0, 20_000, n),
    "all of uint64": lambda r, n: r.integers(0, 2**64 - 1, n, dtype=np.uint64, endpoint=True),
    "clusters": lambda r, n: r.integers(1, 4, n) * 1000 + r.normal(size=n) * 1e-7,
}


def table_of(shape, n):
    random = np.random.default_rng(0)
    x = SHAPES[shape](random, n)
    rank = np.searchsorted(np.sort(x), x) / n
    return pl.DataFrame({"x": x, "y": random.random(n) < 0.1 + 0.2 * rank}), random


@pytest.mark.parametrize("n", [3000, 30_000, 300_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_order_chunks_and_threads_change_nothing(shape, n):
    data, _ = table_of(shape, n)
    model = optbin.obwoe(data, "y")
    found, x = model["x"], data["x"].to_numpy()
    bins = np.searchsorted(np.array(found.cutpoints, dtype=x.dtype), x)
    assert found.n_bins > 1
    assert found.table()["count"].to_list() == np.bincount(bins).tolist()
    assert found.table()["count_pos"].to_list() == np.bincount(bins, data["y"]).tolist()
    assert (found.transform(x, "index") == bins).all()
    assert found.table()["bin"].n_unique() == found.n_bins

    chunks = pl.concat([data[:7], data[7:7], data[7:1001], data[1001:]], rechunk=False)
    for other in (
        data.sample(fraction=1, shuffle=True, seed=1),
        data.sort("x"),
        data.sort("y", "x", descending=True),
        chunks,
    ):
        assert optbin.obwoe(other, "y") == model
    try:
        _core.set_max_threads(1)
        assert optbin.obwoe(data, "y") == model
    finally:
        _core.set_max_threads(pl.thread_pool_size())


@pytest.mark.parametrize("n", [3000, 7000, 50_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_whole_weights_equal_repeated_rows(shape, n):
    data, random = table_of(shape, n)
    data = data.with_columns(text=pl.int_range(n).mod(37).cast(pl.String) + "a")
    weights = random.integers(0, 5, n)
    repeated = optbin.obwoe(data[np.repeat(np.arange(n), weights)], "y")
    weighted = optbin.obwoe(data, "y", weights=weights, weight_type="frequency")
    assert all(weighted[name] == repeated[name] for name in repeated)


def test_fractional_weights_and_amounts_do_not_depend_on_order():
    data, random = table_of("normal", 200_000)
    data = data.with_columns(
        w=random.lognormal(size=len(data)), z=pl.col("x") + random.normal(size=len(data))
    )
    shuffled = data.sample(fraction=1, shuffle=True, seed=2)
    for target, kind in [("y", "binary"), ("z", "continuous")]:
        one, other = (
            optbin.obwoe(d, target, "x", weights="w", target_type=kind) for d in (data, shuffled)
        )
        assert one == other
        assert one.table()["count"].sum() == pytest.approx(data["w"].sum(), rel=1e-9)


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32, pl.Int64, pl.UInt8])
@pytest.mark.parametrize("target_type", ["binary", "multiclass", "continuous"])
def test_a_lone_column_is_weighted_as_one_among_others(target_type, dtype):
    random = np.random.default_rng(0)
    x, weights = random.normal(size=70_001), random.integers(0, 4, 70_001)
    y = np.digitize(x + random.normal(size=len(x)), [1] if target_type == "binary" else [0, 1])
    data = pl.DataFrame({"x": x, "other": -x, "y": y, "w": pl.Series(weights).cast(dtype)})
    data = pl.concat([data[:777], data[777:]], rechunk=False)
    for weight_type in ("frequency", "sampling"):
        options = {"weights": "w", "weight_type": weight_type, "target_type": target_type}
        alone = optbin.obwoe(data, "y", ["x"], **options)["x"]
        assert alone == optbin.obwoe(data, "y", **options)["x"]
        counts = np.bincount(np.searchsorted(alone.cutpoints, x), weights)
        assert alone.table()["count"].to_list() == counts.tolist()


def test_integers_and_whole_floats_get_the_same_bins():
    data, _ = table_of("integers", 100_000)
    as_floats = optbin.obwoe(data.cast({"x": pl.Float32}), "y")
    assert as_floats.table().equals(optbin.obwoe(data, "y").table())


def test_text_of_every_length_is_told_apart():
    random = np.random.default_rng(3)
    levels = sorted(
        {
            "x" * at + mark + "x" * (size - at)
            for size in range(40)
            for at in range(size + 1)
            for mark in "aé"
        }
    )
    codes = random.integers(0, len(levels), 150_000)
    y = random.random(len(codes)) < codes / len(levels)
    text = pl.Series(levels).gather(codes)
    for column in (text, text.to_arrow(), text.cast(pl.Categorical), text.to_list()):
        found = optbin.bin_feature(column, y)
        assert sorted(level for group in found.groups for level in group) == levels
        bins = {level: at for at, group in enumerate(found.groups) for level in group}
        expected = np.array([bins[level] for level in levels])[codes]
        assert (found.transform(column, "index") == expected).all()
        assert found.table()["count_pos"].to_list() == np.bincount(expected, y).tolist()
