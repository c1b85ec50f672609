"""What every engine of the catalogue must do. Adding an entry enrols it here."""

import functools
import itertools
import math

import numpy as np
import optbin
import polars as pl
import pytest
from engine_cases import each_engine, fit, generated, label
from optbin import _core
from scipy.special import digamma
from support import BINARY_SETS, real, woe_and_iv

# Up to 8,192 rows a column is sorted outright; above, it is bucketed and probed.
SIZES = (300, 9000)
LIMITS = [
    {"min_bins": 3, "max_bins": 5, "bin_cutoff": 0.05},
    {"min_bins": 1, "max_bins": 2, "bin_cutoff": 0.3, "max_n_prebins": 2},
    {"min_bins": 6, "max_bins": 12, "bin_cutoff": 0.0, "max_n_prebins": 50},
    {"min_bins": 2, "max_bins": 7, "bin_cutoff": 0.02, "laplace_smoothing": 2.5},
    {"min_bins": 1, "max_bins": 1, "bin_cutoff": 0.9},
]
# On evenly spread values, the greedy merges of these recipes can leave just one end set apart.
IV_FLOORS = dict.fromkeys(["numerical-mob", "numerical-ewb", "numerical-kmb"], 0.09)
SHAPES = {
    "ascending": ["+"],
    "descending": ["-"],
    "monotonic": ["+", "-"],
    "peak": ["+", "-", "+-"],
    "valley": ["+", "-", "-+"],
}


def bins_by_hand(binning, x):
    """Each row's regular bin, from the cuts or groups alone; -1 for a missing value."""
    if binning.type == "categorical":
        bin_of = {level: at for at, group in enumerate(binning.groups) for level in group}
        return x.replace_strict(bin_of, default=-1).to_numpy()
    values = x.to_numpy()
    return np.where(values != values, -1, np.searchsorted(binning.cutpoints, values, side="left"))


def check(binning, x, y, limits):
    table = binning.table()
    regular = table.filter(kind="regular")
    ids = bins_by_hand(binning, x)
    for column, flag in (("count_pos", 1), ("count_neg", 0)):
        found = np.bincount(ids[y == flag] + 1, minlength=regular.height + 1)
        assert regular[column].to_list() == found[1:].tolist()
        assert table[column].sum() == (y == flag).sum()
    assert 1 <= regular.height <= limits["max_bins"]
    assert regular["count"].min() > 0
    if regular.height > 1:
        assert regular["count"].min() >= limits["bin_cutoff"] * len(x) - 1e-9
    assert (regular.height >= limits["min_bins"]) or binning.status != "ok"
    assert table["woe"].is_finite().all()
    if "woe_se" in table:
        counts = table.select("count_pos", "count_neg").to_numpy()
        prior = counts.sum(axis=0) / counts.sum(axis=0).min()
        shrunk = digamma(counts + prior) @ [1, -1] - math.log(prior[0] / prior[1])
        assert regular["woe"].to_numpy() == pytest.approx(shrunk[: regular.height], abs=1e-9)
    elif "laplace_smoothing" not in limits and "credibility" not in binning.note:
        pairs = regular.select("count_pos", "count_neg").rows()
        expected = [woe_and_iv(*pair, y.sum(), len(y) - y.sum())[0] for pair in pairs]
        assert regular["woe"].to_list() == pytest.approx(expected, abs=1e-9)
    if (trend := limits.get("monotonic_trend")) in SHAPES:
        steps = ["+" if step > 0 else "-" for step in np.diff(regular["woe"]) if abs(step) > 1e-9]
        assert "".join(sign for sign, _ in itertools.groupby(steps)) in ["", *SHAPES[trend]]


def columns_of(engine):
    return [column for rows in SIZES for column in generated(engine["kind"], rows).values()]


@functools.cache
def real_columns(kind):
    found = []
    for name in BINARY_SETS:
        data = real(name)
        own = [x for x in data.drop("target") if x.dtype.is_numeric() == (kind == "numerical")]
        found += [(x, data["target"].to_numpy()) for x in own[:: 1 + len(own) // 8]]
    return found


def choice(binning):
    return binning.cutpoints, binning.groups


@each_engine()
def test_limits_and_counts_hold_on_generated_columns(engine):
    for (x, y), limits in itertools.product(columns_of(engine), LIMITS):
        check(fit(engine, x, y, **limits), x, y, limits)


@each_engine()
def test_limits_and_counts_hold_on_real_columns(engine):
    for x, y in real_columns(engine["kind"]):
        check(fit(engine, x, y, **LIMITS[0]), x, y, LIMITS[0])


@each_engine()
@pytest.mark.parametrize("rows", [2000, 20_000])
def test_most_of_a_clear_signal_is_found(engine, rows):
    """The floor is a share of the IV of the five steps that the rows were drawn from."""
    random = np.random.default_rng(rows)
    x = random.random(rows)
    step = (5 * x).astype(int)
    y = (random.random(rows) < np.array([0.04, 0.1, 0.2, 0.35, 0.55])[step]).astype(int)
    pairs = zip(np.bincount(step, y), np.bincount(step, 1 - y), strict=True)
    true_iv = sum(woe_and_iv(*pair, y.sum(), rows - y.sum())[1] for pair in pairs)
    values = x if engine["kind"] == "numerical" else (10 * x).astype(int) * 7 % 10
    assert fit(engine, values, y).iv >= IV_FLOORS.get(label(engine), 0.6) * true_iv


@each_engine()
def test_every_explicit_trend_holds(engine):
    trends = list(SHAPES)[: None if engine["kind"] == "numerical" else 3]
    for at, ((x, y), trend) in enumerate(itertools.product(columns_of(engine), trends)):
        limits = {**LIMITS[(0, 2, 3, 2)[at % 4]], "monotonic_trend": trend}
        check(fit(engine, x, y, **limits), x, y, limits)


@each_engine(lambda entry: not entry["order_dependent"])
def test_row_order_does_not_move_the_bins(engine):
    random = np.random.default_rng(0)
    for (x, y), limits in itertools.product(columns_of(engine), LIMITS[:3:2]):
        expected = fit(engine, x, y, **limits)
        for order in (random.permutation(len(x)), x.arg_sort().to_numpy()):
            assert fit(engine, x[order], y[order], **limits) == expected, x.name


@each_engine(lambda entry: not entry["order_dependent"])
def test_whole_weights_act_as_repeated_rows(engine):
    for x, y in generated(engine["kind"], 4000).values():
        weights = np.random.default_rng(0).integers(0, 6, len(x)) + (np.arange(len(x)) < 2)
        rows = np.repeat(np.arange(len(x)), weights)
        weighted, repeated = fit(engine, x, y, weights=weights), fit(engine, x[rows], y[rows])
        assert choice(weighted) == choice(repeated), x.name
        assert weighted.table()["count"].to_list() == repeated.table()["count"].to_list()


@each_engine()
def test_limits_hold_under_sampling_weights_and_huge_frequencies(engine):
    for x, y in generated(engine["kind"], SIZES[1]).values():
        weights = np.random.default_rng(0).lognormal(size=len(x))
        for given in (weights, np.ceil(weights * 1e10).astype(int)):
            table = fit(engine, x, y, weights=given, **LIMITS[0]).table()
            shares = table.filter(kind="regular")["share"]
            assert len(shares) <= 5 and (len(shares) == 1 or shares.min() >= 0.05 - 1e-12)
            assert table["count_pos"].sum() == pytest.approx(given[y == 1].sum())


@each_engine()
def test_a_handful_of_rows_is_binned(engine):
    random = np.random.default_rng(1)
    for rows, limits in itertools.product(range(2, 12), LIMITS):
        x, y = pl.Series(random.integers(0, 5, rows)), random.permutation(np.arange(rows) % 2)
        check(fit(engine, x, y, **limits), x, y, limits)


@each_engine()
def test_the_file_keeps_bins_and_parameters(engine, tmp_path):
    x, y = generated(engine["kind"], SIZES[1])["missing"]
    data = pl.DataFrame({"x": x, "y": y})
    model = optbin.obwoe(data, "y", algorithm=engine["algorithm"])
    model.save(tmp_path / "model.json")
    loaded = optbin.load(tmp_path / "model.json")
    assert loaded == model and loaded["x"].params == model["x"].params
    assert loaded["x"].params["algorithm"] == engine["algorithm"]
    assert loaded.transform(data).equals(model.transform(data))
    assert optbin.bin_feature(x, y, name="x", **loaded["x"].params).table().equals(model.table())


@each_engine(lambda entry: entry["kind"] == "numerical")
def test_threads_and_batches_do_not_move_the_cuts(engine):
    random = np.random.default_rng(0)
    x = random.lognormal(size=300_000).round(4)
    data = pl.DataFrame({"x": x, "y": random.random(len(x)) < x / (x + 4)})
    options = {"algorithm": engine["algorithm"], "max_bins": 12, "bin_cutoff": 0.01}
    expected = optbin.obwoe(data, "y", **options).table()
    try:
        _core.set_max_threads(1)
        chunked = pl.concat([data[:1234], data[1234:]], rechunk=False)
        assert optbin.obwoe(chunked, "y", **options).table().equals(expected)
    finally:
        _core.set_max_threads(pl.thread_pool_size())
    lazy = optbin.obwoe(data.lazy(), "y", **options).table()
    assert lazy["count"].sum() == len(x)
    assert engine["order_dependent"] or lazy.equals(expected)


@each_engine(lambda entry: entry["kind"] == "numerical")
def test_dates_and_special_values_are_binned_as_their_numbers(engine):
    x, y = generated("numerical", SIZES[1])["moderate ties"]
    days = (x * 100).cast(pl.Int32) + 20_000
    dates = fit(engine, days.cast(pl.Date), y)
    assert dates.table()["count"].equals(fit(engine, days, y).table()["count"])
    holes = np.arange(0, len(x), 7)
    special = fit(engine, x.clone().scatter(holes, -999), y, special_values=[-999])
    assert special.cutpoints == fit(engine, x.clone().scatter(holes, math.nan), y).cutpoints
