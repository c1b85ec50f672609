"""Every column type and extreme number keeps its value, in the cuts, the labels and the file."""

import datetime as dt
import math
import pickle
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import optbin
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import K, N, rows

PARIS = ZoneInfo("Europe/Paris")
TINY = 5e-324
ORDERED = {
    "int8": pl.Series([-128, 0, 127], dtype=pl.Int8),
    "int64 past 2^53": pl.Series([2**53, 2**53 + 1, 2**53 + 2]),
    "int64 ends": pl.Series([-(2**63), 2**63 - 2, 2**63 - 1]),
    "uint64": pl.Series([2**64 - 3, 2**64 - 2, 2**64 - 1], dtype=pl.UInt64),
    "float32": pl.Series([0.1, 0.2, 0.3], dtype=pl.Float32),
    "largest floats": pl.Series([-1e308, 1e308, 1.7e308]),
    "infinities": pl.Series([-math.inf, 0.5, math.inf]),
    "subnormals": pl.Series([-TINY, 0.0, TINY]),
    "offset": pl.Series([1e15, 1e15 + 1, 1e15 + 2]),
    "neighbours": pl.Series(
        [0.1, math.nextafter(0.1, 1), math.nextafter(math.nextafter(0.1, 1), 1)]
    ),
    "decimal": pl.Series([Decimal("0.10"), Decimal("0.11"), Decimal("0.12")]),
    "date": pl.Series([dt.date(1969, 12, 31), dt.date(2024, 2, 29), dt.date(2024, 3, 1)]),
    "zoned": pl.Series([dt.datetime(2024, 3, 31, hour, tzinfo=PARIS) for hour in (1, 3, 4)]),
    "nanoseconds": pl.Series([1_700_000_000 * 10**9 + k for k in (1, 2, 3)]).cast(
        pl.Datetime("ns")
    ),
    "duration": pl.Series(
        [dt.timedelta(hours=-5), dt.timedelta(days=2), dt.timedelta(days=2, seconds=1)]
    ),
    "time": pl.Series([dt.time(0), dt.time(9, 30), dt.time(23, 59, 59, 999)]),
}


def with_values(values):
    """N's counts on three other values."""
    return rows(N).with_columns(x=values.gather(rows(N)["x"] - 1))


@pytest.mark.parametrize("name", ORDERED)
def test_three_values_give_three_bins(name):
    data = with_values(ORDERED[name])
    model = pickle.loads(pickle.dumps(optbin.obwoe(data, "y", "x")))
    assert model.table()["count_pos"].to_list() == [10, 20, 40]
    assert model.table()["bin"].n_unique() == 3
    assert model["x"].transform(ORDERED[name], "index").tolist() == [0, 1, 2]
    as_levels = pickle.loads(pickle.dumps(optbin.obwoe(data, "y", categorical=["x"])))
    assert as_levels["x"].transform(ORDERED[name], "index").tolist() == [0, 1, 2]
    special = optbin.obwoe(data, "y", "x", special_values=as_levels["x"].groups[1])
    assert special["x"].transform(ORDERED[name], "index").tolist() == [0, 2, 1]


@pytest.mark.parametrize("name", ["int64 past 2^53", "uint64", "date", "zoned", "duration", "time"])
def test_cuts_keep_the_type_of_the_column(name):
    found = optbin.obwoe(with_values(ORDERED[name]), "y", "x")["x"]
    assert found.cutpoints == ORDERED[name].to_list()[:2]
    assert type(found.cutpoints[0]) is type(ORDERED[name][0])
    assert found.table()["upper"].to_list() == [*found.cutpoints, None]


def test_timestamps_keep_their_zone_and_work_in_any_unit():
    found = optbin.obwoe(with_values(ORDERED["zoned"]), "y", "x")["x"]
    assert found.cutpoints[0].tzinfo == PARIS
    elsewhere = ORDERED["zoned"].dt.convert_time_zone("Asia/Tokyo").dt.cast_time_unit("ms")
    assert found.transform(elsewhere, "index").tolist() == [0, 1, 2]
    with pytest.raises(TypeError, match=r"Europe/Paris.*without a zone"):
        found.transform(elsewhere.dt.replace_time_zone(None))


@pytest.mark.parametrize(
    ("left", "right", "cut"),
    [
        (0.0101, 0.0102, 0.01015),
        (1.2, 3.7, 2.0),
        (-0.3, 0.4, 0.0),
        (99.5, 130.25, 110.0),
        (3.0, 9.0, 3.0),
    ],
)
def test_a_cut_is_the_shortest_decimal_mid_gap(left, right, cut):
    assert optbin.obwoe(rows({left: (10, 90), right: (40, 60)}), "y")["x"].cutpoints == [cut]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True))
def test_a_label_shows_a_cut_that_separates_its_neighbours(pair):
    left, right = sorted(pair)
    found = optbin.bin_feature(np.array([left, right]), [0, 1])
    (cut,) = found.cutpoints
    assert left <= cut < right
    assert float(found.table()["bin"][0].removeprefix("(-inf, ").removesuffix("]")) == cut


def test_minus_zero_is_zero():
    found = optbin.bin_feature(np.array([-0.0] * 50 + [0.0] * 50), np.arange(100) < 50)
    assert found.status == "constant"


def test_a_column_may_come_back_as_another_type():
    levels = optbin.obwoe(rows(N), "y", categorical="x")["x"]
    assert levels.transform([1.0, 2.0, 3.0], "index").tolist() == [0, 1, 2]
    fractions = optbin.obwoe(rows({-300.5: (10, 90), 0.5: (20, 80), 2.5: (40, 60)}), "y")["x"]
    assert fractions.transform(np.array([0, 1, 200], dtype=np.uint64), "index").tolist() == [
        1,
        1,
        2,
    ]
    text = optbin.obwoe(rows(K), "y")["x"]
    for column in (
        pl.Series(list("abc"), dtype=pl.Enum(list("cba"))),
        pa.array(list("abc")).dictionary_encode(),
    ):
        assert text.transform(column, "index").tolist() == [0, 1, 2]
    with pytest.raises(TypeError, match=r"`x`.*integer.*text"):
        levels.transform(["1"])
    with pytest.raises(TypeError, match=r"`x`.*text.*integer"):
        text.transform([1])


def test_every_kind_of_table_gives_the_same_model():
    loans = optbin.datasets.make_credit(3000)
    expected = optbin.obwoe(loans, "default").table()
    for data in (
        loans.to_pandas(),
        loans.to_arrow(),
        {c.name: c.to_numpy() for c in loans},
        loans.to_dict(as_series=False),
    ):
        assert optbin.obwoe(data, "default").table(frame="polars").equals(expected)
    matrix = loans.select("age", "noise").to_numpy(order="c")
    assert (
        optbin.obwoe(matrix, loans["default"])["x1"].cutpoints
        == optbin.obwoe(loans, "default")["noise"].cutpoints
    )


def test_columns_that_cannot_be_binned_do_not_stop_the_rest():
    data = rows(N).with_columns(day=dt.date(2024, 1, 1), nested=pl.concat_list("x"))
    with pytest.warns(optbin.OptbinWarning, match="`nested`"):
        model = optbin.obwoe(data, "y")
    assert model.summary()["status"].to_list() == ["ok", "skipped_date", "skipped_type"]
    assert model.transform(data).columns == ["x_woe"]
    with pytest.raises(TypeError, match=r"`nested`.*List"):
        optbin.obwoe(data, "y", ["x", "nested"])
