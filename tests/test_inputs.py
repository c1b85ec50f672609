"""Columns and tables as pandas, NumPy, Arrow and plain Python have them."""

import datetime as dt
import enum
import math
import subprocess
import sys
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from support import N, rows, woe_and_iv

# Three values in rising order of risk, then a missing one.
COUNTS = {**N, None: (30, 20)}
WOE = [woe_and_iv(*counts, 100, 250)[0] for counts in COUNTS.values()]
PICK = rows(dict(enumerate(COUNTS.values())))["x"].to_numpy()
Y = rows(COUNTS)["y"].to_numpy()
PARIS = ZoneInfo("Europe/Paris")
MOMENTS = [dt.datetime(2024, 1, day, 12) for day in (1, 2, 3)]
NANOS = np.array([10**18, 10**18 + 1, 10**18 + 2, "NaT"], "M8[ns]")
TEXT = ["a\0b", "a\0c", "a level of more than twelve bytes"]
BIG = [2**62, 2**62 + 1, 2**62 + 2]


class Home(str, enum.Enum):
    OWN = "own"


def objects(*items):
    return pd.Series(items, dtype=object)


def typed(items, dtype):
    return pd.Series([*items, None], dtype=dtype)


def backed(items, kind):
    pa = pytest.importorskip("pyarrow")
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array([*items, None], kind(pa))))


COLUMNS = {
    "float": lambda: typed([1, 2, 3], "float64"),
    "float16": lambda: typed([1, 2, 3], "float16"),
    "sparse": lambda: typed([1, 2, 3], pd.SparseDtype(float)),
    "Int8": lambda: typed([-1, 0, 1], "Int8"),
    "Int64": lambda: typed(BIG, "Int64"),
    "UInt64": lambda: typed([2**64 - 3, 2**64 - 2, 2**64 - 1], "UInt64"),
    "Float32": lambda: typed([0.1, 0.2, 0.3], "Float32"),
    "default text": lambda: pd.Series([*TEXT, None]),
    "string": lambda: typed(TEXT, "string"),
    "string[python]": lambda: typed(TEXT, "string[python]"),
    "object text": lambda: objects(*TEXT, math.nan),
    "object text with NA": lambda: objects("nan", "None", "<NA>", pd.NA),
    "object enum": lambda: objects(Home.OWN, np.str_("rent"), "", None),
    "object text and numbers": lambda: objects(1, 2.5, "?", None),
    "object integers": lambda: objects(*BIG, math.nan),
    "object numbers": lambda: objects(np.int8(1), 1.5, Decimal("2.5"), Decimal("NaN")),
    "object dates": lambda: objects(*(moment.date() for moment in MOMENTS), pd.NaT),
    "object datetimes": lambda: objects(*MOMENTS, None),
    "object zoned": lambda: objects(*(moment.replace(tzinfo=PARIS) for moment in MOMENTS), None),
    "object Timestamps": lambda: objects(*map(pd.Timestamp, NANOS)),
    "object Timedeltas": lambda: objects(*map(pd.Timedelta, [1, 2, 3]), pd.NaT),
    "object times": lambda: objects(dt.time(1), dt.time(2), dt.time(3), None),
    "category": lambda: typed([*TEXT[1:], "b"], pd.CategoricalDtype(["unused", "b", *TEXT[1:]])),
    "category of integers": lambda: typed(BIG, pd.CategoricalDtype(BIG)),
    "category of intervals": lambda: pd.cut(pd.Series([1, 2, 3, 9]), [0, 1, 2, 3]),
    "category of timestamps": lambda: pd.Series(NANOS).astype("category"),
    "datetime[ns]": lambda: pd.Series(NANOS),
    "datetime[s]": lambda: typed(MOMENTS, "M8[s]"),
    "datetime zoned": lambda: pd.Series(NANOS).dt.tz_localize("Europe/Paris"),
    "datetime offset": lambda: pd.Series(NANOS).dt.tz_localize(dt.timezone(dt.timedelta(hours=2))),
    "timedelta": lambda: pd.Series(pd.to_timedelta([1, 2, 3, None], unit="s")),
    "period": lambda: pd.Series(pd.PeriodIndex(["2024-01", "2024-02", "2024-03", None], freq="M")),
    "arrow int": lambda: backed(BIG, lambda pa: pa.int64()),
    "arrow text": lambda: backed(TEXT, lambda pa: pa.string()),
    "arrow long text": lambda: backed(TEXT, lambda pa: pa.large_string()),
    "arrow dictionary": lambda: backed(TEXT, lambda pa: pa.dictionary(pa.int8(), pa.string())),
    "arrow coded numbers": lambda: backed(BIG, lambda pa: pa.dictionary(pa.int8(), pa.int64())),
    "arrow decimal": lambda: backed(map(Decimal, "123"), lambda pa: pa.decimal128(5, 2)),
    "arrow wide decimal": lambda: backed(map(Decimal, "123"), lambda pa: pa.decimal256(50, 2)),
    "arrow date64": lambda: backed([m.date() for m in MOMENTS], lambda pa: pa.date64()),
    "arrow seconds": lambda: backed(MOMENTS, lambda pa: pa.timestamp("s", "+02:00")),
    "arrow time32": lambda: backed(map(dt.time, [1, 2, 3]), lambda pa: pa.time32("s")),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_pandas_column_gets_the_woe_of_its_counts(kind):
    column = COLUMNS[kind]().take(PICK)  # its index now repeats
    frame = column.to_frame("x")
    model = optbin.obwoe(frame, Y, "x", min_bins=3, categorical=["x"] * ("and numbers" in kind))
    assert model.table()["count"].sum() == len(Y)
    for rows_taken in (
        slice(None),
        slice(7, None),
        slice(None, None, -3),
        slice(1, None, 2),
        slice(0),
    ):
        part = frame.iloc[rows_taken]
        found = model.transform(part, keep=True)
        assert found["x_woe"].tolist() == pytest.approx(np.take(WOE, PICK[rows_taken]).tolist())
        pd.testing.assert_frame_equal(found[["x"]], part, check_column_type=False)
    if kind not in ("category of intervals", "period"):
        values = COLUMNS[kind]().tolist()
        if kind == "object text and numbers":
            values = ["1", "2.5", "?", None]
        assert [model.transform_row({"x": x})["x_woe"] for x in values] == pytest.approx(WOE)
    levels = kind.startswith(("category", "string")) or any(
        word in kind for word in ("text", "enum", "dictionary", "coded")
    )
    assert model["x"].type == ("categorical" if levels else "numerical")


@pytest.mark.parametrize("dtype", ["boolean", object, "category"])
def test_flags_with_missing_values(dtype):
    column = pd.Series([False, False, True, None], dtype=dtype).take(PICK)
    binning = optbin.bin_feature(column, Y)
    assert sorted(binning.groups) == [[False], [True]]
    assert binning.transform(column)[[-51, -1]] == pytest.approx(WOE[2:])


SEQUENCES = {
    "list": lambda: [1, 2, 3, None],
    "big-endian": lambda: np.array([1, 2, 3, np.nan], ">f8"),
    "long double": lambda: np.array([1, 2, 3, np.nan], np.longdouble),
    "masked": lambda: np.ma.array([*BIG, 0], mask=[0, 0, 0, 1]),
    "masked text": lambda: np.ma.array(["a", "b", "c", "a"], mask=[0, 0, 0, 1]),
    "days": lambda: np.array([1, 2, 3, "NaT"], "M8[D]"),
    "nanoseconds as objects": lambda: list(NANOS),
    "Polars objects": lambda: pl.Series(["a", "b", "c", None], dtype=pl.Object),
    "index": lambda: pd.Index([1, 2, 3, None], dtype="Int32"),
}


@pytest.mark.parametrize("kind", SEQUENCES)
def test_another_sequence_gets_the_woe_of_its_counts(kind):
    four = SEQUENCES[kind]()
    column = [four[at] for at in PICK] if isinstance(four, list) else four[PICK]
    binning = optbin.bin_feature(column, Y, min_bins=3)
    assert binning.transform(four) == pytest.approx(WOE)
    assert binning.transform(four[::-1]) == pytest.approx(WOE[::-1])


def test_fixed_width_text_and_record_arrays():
    table = np.rec.fromarrays([np.array(list("abcd"))[PICK], PICK.astype("f8"), Y], names="s,v,y")
    model = optbin.obwoe(table, "y", min_bins=4)
    for column in model.transform(table):
        assert column.to_numpy() == pytest.approx(np.take(WOE, PICK))


def test_a_long_polars_categorical_is_read_by_its_codes():
    own = pl.Categorical(pl.Categories.random())
    others = pl.Series(["unused"], dtype=own)
    column = pl.Series([*TEXT, None], dtype=own).gather(np.tile(PICK, 40))
    binning = optbin.bin_feature(column, np.tile(Y, 40))
    assert binning.transform(column)[: len(Y)] == pytest.approx(np.take(WOE, PICK))
    assert [others[0]] not in binning.groups and len(binning.groups) == 3


def test_equal_text_in_separate_objects_is_one_level():
    column = objects(*(f"level {at}" for at in PICK))
    assert optbin.bin_feature(column, Y, min_bins=4).table()["count"].sum() == len(Y)
    assert sum(map(len, optbin.bin_feature(column, Y).groups)) == 4


@pytest.mark.parametrize(
    ("items", "kind"),
    [
        ([1, True], "boolean mixed with integer"),
        ([True, 1.0], "boolean mixed with float"),
        ([[1], [2]], r"object \(list\)"),
        ([b"a", b"b"], r"object \(bytes\)"),
        ([MOMENTS[0], MOMENTS[0].date()], "date mixed with timestamp"),
        ([MOMENTS[0], MOMENTS[0].replace(tzinfo=PARIS)], "with a zone mixed with"),
        ([1j, 2j], r"object \(complex\)"),
    ],
)
def test_objects_of_no_one_type_are_skipped_or_refused_by_name(items, kind):
    frame = pd.DataFrame({"odd": objects(*items * 175), "x": PICK})
    with pytest.warns(optbin.OptbinWarning, match=f"`odd`.*{kind}"):
        assert optbin.obwoe(frame, Y).features == ["x"]
    with pytest.raises(TypeError, match=f"`odd`.*{kind}"):
        optbin.obwoe(frame, Y, "odd")


def test_text_that_is_not_unicode_names_its_column():
    with pytest.raises(ValueError, match=r"`name`.*encoding"):
        optbin.obwoe({"name": ["caf\udce9", "b"]}, [0, 1])


INDEXES = {
    "repeated": lambda: pd.Index(PICK, name="id"),
    "text": lambda: pd.Index([f"r{row}" for row in range(len(Y))][::-1]),
    "with NaN": lambda: pd.Index(np.where(PICK == 0, np.nan, PICK)),
    "dates": lambda: pd.date_range("2020-01-01", periods=len(Y)),
    "two levels": lambda: pd.MultiIndex.from_arrays([PICK, Y], names=["a", "b"]),
}


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("output", ["woe", "bin", "index"])
def test_any_index_is_kept(index, output):
    frame = pd.DataFrame({"x": PICK, "y": Y}, index=INDEXES[index]())
    before = frame.copy()
    model = optbin.obwoe(frame, frame["y"])
    found = model.transform(frame, output, keep="y")
    pd.testing.assert_index_equal(found.index, frame.index)
    assert list(found) == ["y", f"x_{output}"]
    expected = model.transform({"x": PICK}, output).to_series()
    assert found[f"x_{output}"].tolist() == expected.to_list()
    found.iloc[0] = found.iloc[-1]
    pd.testing.assert_frame_equal(frame, before)


def test_a_target_in_another_order_is_refused():
    frame = pd.DataFrame({"x": PICK, "y": Y})
    with pytest.raises(ValueError, match="index of the target"):
        optbin.obwoe(frame[["x"]], frame["y"][::-1])


@pytest.mark.parametrize(
    "labels",
    [
        [1, 0, 2],
        [0.5, math.nan, 2.0],
        [("a", "x"), ("a", "z"), ("b", "y")],
        list(pd.date_range("2024-01-01", periods=3)),
        ["", None, 3],
    ],
)
def test_columns_may_have_any_labels(labels):
    frame = pd.DataFrame({"x": PICK, "z": -PICK, "y": Y}).set_axis(pd.Index(labels), axis=1)
    x, z, y = labels
    model = optbin.obwoe(frame, y, min_bins=4, categorical=[z], overrides={z: {"min_bins": 2}})
    assert model.features == [str(x), str(z)]
    assert (model[x].type, model[z].type) == ("numerical", "categorical")
    assert optbin.obwoe(frame, frame.iloc[:, 2], x).features == [str(x)]
    found = model.transform(frame.iloc[:, ::-1], keep=[x])
    assert len(found.columns) == 3 and found.columns[0] == x
    assert found[f"{x}_woe"].tolist() == pytest.approx(np.take(WOE, PICK))
    assert model.transform(frame, keep=x).shape == found.shape


@pytest.mark.parametrize("labels", [["x", "x"], [1, "1"]])
def test_two_columns_of_one_name_are_refused(labels):
    with pytest.raises(ValueError, match=f"two columns are named `{labels[0]}`"):
        optbin.obwoe(pd.DataFrame({0: PICK, 1: PICK}).set_axis(labels, axis=1), Y)


def test_tables_are_pandas_frames_for_a_pandas_fit():
    frame = pd.DataFrame({"x": COLUMNS["category"]().take(PICK), "y": Y})
    model = optbin.obwoe(frame, "y")
    assert isinstance(model.summary(), pd.DataFrame)
    assert model.table()["categories"].tolist()[::3] == [[TEXT[1]], None]


def test_a_dict_keeps_any_column_and_refuses_unequal_ones():
    model = optbin.obwoe({"x": PICK, "z": -PICK}, Y)
    found = model.transform({"x": [0, 1], "z": [0, 1], "tags": [["a"], []]}, keep="tags")
    assert found["tags"].to_list() == [["a"], []]
    with pytest.raises(ValueError, match="`x` has 2, `z` has 1"):
        model.transform({"x": [0, 1], "z": [0]})
    with pytest.raises(ValueError, match="`id` has 1"):
        model.transform({"x": [0, 1], "z": [0, 1], "id": [0]}, keep=True)


def test_an_arrow_table_or_batch_comes_back_as_one():
    pa = pytest.importorskip("pyarrow")
    batch = pa.RecordBatch.from_pydict({"x": PICK, "tags": [[1]] * len(Y), "y": Y})
    table = pa.Table.from_batches([batch[:100], batch[100:]])
    model = optbin.obwoe(table, "y", "x", min_bins=4)
    for data in (table, batch):
        found = model.transform(data, keep="tags")
        assert type(found) is type(data) and found["tags"].equals(data["tags"])
        assert found["x_woe"].to_pylist() == pytest.approx(np.take(WOE, PICK))
    assert optbin.obwoe(table, table["y"], "x", min_bins=4)["x"] == model["x"]
    assert optbin.obwoe(table.drop_columns("tags"), table["y"]).features == ["x"]


def test_all_of_this_holds_without_pyarrow():
    pytest.importorskip("pyarrow")
    script = (
        "import sys, pytest; sys.modules['pyarrow'] = None; sys.exit(pytest.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", script, "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and " skipped" in done.stdout, done.stdout[-3000:]


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i2"])
def test_a_large_row_major_matrix_gives_the_bins_of_its_columns(dtype):
    random = np.random.default_rng(3)
    X = (random.normal(size=(250_001, 7)) * 100).astype(dtype)[1:, 1:]
    y = X @ np.arange(6) > random.normal(size=len(X)) * 500
    assert optbin.obwoe(X, y) == optbin.obwoe(np.asfortranarray(X), y)
    with pytest.raises(ValueError, match="250000 rows but the target has 249999"):
        optbin.obwoe(X, y[1:])
