"""PSI and stability against hand calculations."""

import datetime as dt
import math

import numpy as np
import optbin
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from support import K, N, S, rows, woe_and_iv

LATER = {1: (15, 35), 2: (20, 80), 3: (15, 135)}


def cut(counts, **options):
    return optbin.from_bins(rows(counts), "y", cutpoints={"x": [1, 2]}, **options)


def unlabelled(sizes):
    return rows({value: (0, size) for value, size in sizes.items()}).drop("y")


def term(before, now):
    return (now - before) * math.log(now / before)


@pytest.mark.parametrize(
    ("sizes", "psi"),
    [([20, 100, 100, 130, 50, 20], 0.488562), ([100, 100, 100, 50, 10, 60], 0.257910)],
)
def test_drift_into_missing_or_special_values(sizes, psi):
    model, data = cut(S, special_values=[-999, -888]), unlabelled(dict(zip(S, sizes, strict=True)))
    assert model.psi(data).select("feature", "psi", "shift").row(0) == (
        "x",
        approx(psi, abs=1e-6),
        "major",
    )
    bins = model.psi(data, bins=True)
    assert bins["psi"].sum() == approx(psi, abs=1e-6)
    assert bins.filter(kind="missing").select("fit_count", "count").row(0) == (50, sizes[3])


@pytest.mark.parametrize("unseen", ["neutral", "error"])
def test_drift_into_unseen_levels(unseen):
    model = optbin.from_bins(rows(K), "y", groups={"x": list("abc")}, unseen=unseen)
    data = unlabelled({"a": 80, "b": 80, "c": 80, "z": 60})
    last = model.psi(data, bins=True).row(-1, named=True)
    assert (last["bin_id"], last["bin"], last["kind"], last["share"]) == (
        -1,
        "Unseen",
        "unseen",
        0.2,
    )
    row = model.psi(data).row(0, named=True)
    assert row["psi"] == approx(0.044629 + term(0.5 / 300, 0.2), abs=1e-6)
    assert (row["top_bin"], row["unseen_share"]) == ("Unseen", 0.2)


def test_missing_and_special_values_that_the_fit_never_saw_are_listed_apart():
    bins = cut(N, special_values=[-9]).psi(unlabelled({1: 50, 2: 20, -9: 10, None: 20}), bins=True)
    assert bins["kind"].to_list() == ["regular"] * 3 + ["special", "missing"]
    pairs = [(1 / 3, 0.5), (1 / 3, 0.2), (1 / 3, 0.5 / 100), (0.5 / 300, 0.1), (0.5 / 300, 0.2)]
    assert bins["psi"].to_list() == approx([term(*pair) for pair in pairs])


def test_moved_values_count_in_their_bin():
    model = cut({**N, None: (30, 20)}).move("x", None, into=2)
    assert model.psi(unlabelled({1: 100, 2: 100, None: 150}))["psi"][0] == 0


def test_weights_act_as_repeated_rows():
    data = rows(LATER).with_columns(month=pl.int_range(300) % 3)
    collapsed = data.group_by("x", "y", "month").len("w")
    model = cut(N)
    assert model.psi(collapsed, weights="w").equals(model.psi(data))
    assert model.stability(collapsed, "month", weights="w", weight_type="frequency").equals(
        model.stability(data, "month")
    )


def test_counts_of_many_rows_equal_a_group_by():
    data = optbin.datasets.make_credit(300_000)
    model = optbin.obwoe(data.head(5000), "default", ["income", "housing"])
    found = model.stability(data, "month", bins=True).filter(feature="income")
    ids = model.transform(data, "index", keep=True).group_by("month", "income_index")
    expected = ids.agg(pl.len(), pl.col("default").mean()).sort("month", "income_index")
    assert found.select("period", "bin_id", "count").rows() == expected.drop("default").rows()
    assert found["event_rate"].to_list() == approx(expected["default"].to_list())


def test_a_later_period_is_measured_in_frozen_bins():
    months = [dt.date(2024, 1, 1), dt.date(2024, 2, 1)]
    data = pl.concat(
        [rows(LATER).with_columns(month=months[1]), rows(N).with_columns(month=months[0])]
    )
    model = cut(N)
    table = model.stability(data, by="month")
    assert table.select("period", "count", "reversals").rows() == [
        (months[0], 300, 0),
        (months[1], 300, 2),
    ]
    assert table["psi"].to_list() == approx([0, 0.183102], abs=1e-6)
    later_iv = sum(woe_and_iv(*pair, 50, 250)[1] for pair in LATER.values())
    assert table["iv"].to_list() == approx([0.506079, later_iv], abs=1e-6)
    pairs = [[LATER[1], LATER[2]], [LATER[2], LATER[3]]]
    beyond = sum(stats.chi2_contingency(pair, correction=False).pvalue < 0.05 for pair in pairs)
    assert table["significant_reversals"].to_list() == [0, beyond] == [0, 1]
    rates = model.stability(data, by="month", bins=True)["event_rate"]
    assert rates.to_list() == approx([0.1, 0.2, 0.4, 0.3, 0.2, 0.1])


def test_groups_are_neighbours_by_their_woe():
    model = optbin.from_bins(rows(K), "y", groups={"x": list("cab")})
    later = rows({"a": (25, 75), "b": (20, 80), "c": (22, 78)})
    assert model.stability(later, by=["q1"] * 300).select("period", "reversals").row(0) == ("q1", 1)


def test_a_period_of_one_class_has_no_iv_and_rows_without_a_target_have_psi():
    data = pl.concat([rows(N), rows({1: (0, 9), 2: (0, 9)})])
    by = np.repeat([1.5, 2.0], [300, 18])
    table = cut(N).stability(data, by)
    assert table.select("period", "iv", "reversals").row(1) == (2.0, None, 0)
    blind = cut(N).stability(data.drop("y"), by, target=False)
    assert blind["psi"].equals(table["psi"])
    assert blind.schema == table.schema
    assert blind["iv"].null_count() == blind["reversals"].null_count() == 2


def test_a_continuous_target_is_watched_by_its_means():
    x = np.tile(np.repeat([1, 2, 3], 50), 2)
    period = np.repeat([0, 1], 150)
    y = np.where(period == 0, x, 100 - x) + np.random.default_rng(0).normal(0, 0.1, 300)
    data = pl.DataFrame({"x": x, "y": y, "period": period})
    model = optbin.from_bins(data[:150], "y", cutpoints={"x": [1, 2]}, target_type="continuous")
    table = model.stability(data, "period")
    assert table["mean"].to_list() == approx([y[:150].mean(), y[150:].mean()])
    assert table["significant_reversals"].to_list() == [0, 2]
    assert table["iv"][0] == approx(model["x"].iv)


def test_a_multiclass_target_is_watched_class_by_class():
    data = pl.DataFrame({"x": np.repeat([1, 3], 60), "y": list("aaabbc" * 10 + "abbccc" * 10)})
    model = optbin.from_bins(data, "y", cutpoints={"x": [2]}, target_type="multiclass")
    both = pl.concat([data, data.with_columns(x=4 - pl.col("x"))])
    by = np.repeat([0, 1], 120)
    table = model.stability(both, by)
    assert table["reversals"].to_list() == [0, 2]
    assert table["iv"].to_list() == approx([model["x"].iv] * 2)
    bins = model.stability(both, by, bins=True).filter(period=1, bin_id=0)
    assert bins["class"].to_list() == list("abc")
    assert bins["event_rate"].to_list() == approx([1 / 6, 2 / 6, 3 / 6])


def test_tables_come_in_the_library_of_the_fit():
    data = rows(N).with_columns(month=dt.datetime(2024, 1, 1, tzinfo=dt.timezone.utc)).to_pandas()
    model = optbin.obwoe(data, "y", "x")
    assert model.psi(data).loc[0, "psi"] == 0
    assert model.stability(data, "month").loc[0, "period"] == data["month"][0]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda m, d: m.psi(d.drop("x")), ValueError, "no column `x`"),
        (lambda m, d: m.psi(d.clear()), ValueError, "no rows"),
        (lambda m, d: m.psi(d.cast(pl.String)), TypeError, "`x`.*integer but is now text"),
        (lambda m, d: m.stability(d), ValueError, "by="),
        (lambda m, d: m.stability(d, "month"), ValueError, "no column `month`"),
        (lambda m, d: m.stability(d, [None] + [1] * 299), ValueError, "period is null in 1 row"),
        (lambda m, d: m.stability(d.drop("y"), "x"), ValueError, "no column `y`"),
        (lambda m, d: m.stability(pl.concat([d, d]), range(600)), ValueError, "over 500"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(cut(N), rows(N))
