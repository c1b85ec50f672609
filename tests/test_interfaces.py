"""Every way to apply a model gives the same values, and those that its tables promise."""

import math
import pickle
from collections import defaultdict
from types import MappingProxyType

import edge_cases
import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from optbin.sklearn import WoEEncoder
from polars.testing import assert_frame_equal
from support import K, N, S, rows

OUTPUTS = ["woe", "bin", "index", "event_rate"]
quiet = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")


@pytest.fixture(scope="module", params=["neutral", "worst"])
def model(request):
    return edge_cases.model(unseen=request.param)


@pytest.fixture(scope="module", params=["whole", "sliced", "chunked", "long"])
def data(request, model):
    probes = edge_cases.probes(model)
    thrice = pl.concat([probes] * 3, rechunk=True)
    return {
        "whole": probes,
        "sliced": thrice.slice(11, 2 * len(probes)),
        "chunked": pl.concat([thrice[3:4], thrice[:0], thrice[5:], probes], rechunk=False),
        "long": pl.concat([probes] * 500, rechunk=True)[1:],
    }[request.param]


@quiet
def test_transform_follows_the_published_cuts_and_groups(model, data):
    found = model.transform(data, "index").head(100)
    for name in model:
        expected = edge_cases.expected_ids(model[name], data[name].head(100))
        assert found[f"{name}_index"].to_list() == expected, name
        assert model[name].n_bins >= (2 if name == "flag" else 4), name


@quiet
@pytest.mark.parametrize("output", OUTPUTS)
def test_expressions_equal_transform_in_every_engine(model, data, output):
    expected = model.transform(data, output)
    applied = [pl.col(name).optbin.apply(model[name], output) for name in model]
    lazy = model.transform(data.lazy(), output)
    assert lazy.collect_schema() == expected.schema
    for found in (
        data.select(model.exprs(output)),
        data.select(expr.name.suffix(f"_{output}") for expr in applied),
        lazy.collect(engine="in-memory"),
        lazy.collect(engine="streaming"),
    ):
        assert_frame_equal(found, expected, check_exact=True)


@quiet
@pytest.mark.parametrize("output", OUTPUTS)
def test_single_rows_equal_transform(model, output):
    data = edge_cases.probes(model)
    found = [model.transform_row(row, output) for row in data.iter_rows(named=True)]
    assert found == model.transform(data, output).to_dicts()


@quiet
def test_arrow_and_pandas_input_equal_polars(model, data):
    expected = model.transform(data)
    assert_frame_equal(pl.DataFrame(model.transform(data.to_arrow())), expected, check_exact=True)
    backed = data.to_pandas(use_pyarrow_extension_array=True)
    assert np.array_equal(model.transform(backed), expected)


@quiet
def test_the_encoder_equals_transform(model, data):
    training = edge_cases.training()
    encoder = WoEEncoder(
        feature=model.features,
        special_values=edge_cases.SPECIALS,
        categorical="codes",
        unseen=model["f64"].params["unseen"],
    ).fit(training.drop("y"), training["y"])
    assert np.array_equal(encoder.transform(data), model.transform(data))


def test_one_applicant_at_a_time_equals_a_shuffled_batch():
    model = optbin.obwoe(rows(S), "y", special_values=[-999, -888], min_bins=3)
    woe = {-888: 1.791759, None: 1.098612, 1: -1.504077, -999: 0.693147}
    batch = model.transform(pl.DataFrame({"x": list(woe)}))["x_woe"]
    assert batch.to_list() == pytest.approx(list(woe.values()), abs=1e-6)
    for value, expected in zip(woe, batch, strict=True):
        one = pl.DataFrame({"x": [value]})  # a lone null has no declared type
        assert model.transform_row({"x": value}) == {"x_woe": expected}
        assert one.select(model.exprs()).item() == model.transform(one).item() == expected


def test_float32_is_compared_at_its_own_width_on_every_path():
    binning = optbin.obwoe(rows({0.1: (10, 90), math.nextafter(0.1, 1): (40, 60)}), "y")
    assert binning["x"].cutpoints == [0.1]
    narrow = np.float32(0.1)
    for value, dtype, expected in (
        (0.1, pl.Float64, 0),
        (narrow, pl.Float32, 0),
        (np.nextafter(narrow, np.float32(1)), pl.Float32, 1),
        (float(narrow), pl.Float64, 1),
    ):
        frame = pl.DataFrame({"x": pl.Series([value], dtype=dtype)})
        assert frame.select(binning.exprs("index")).item() == expected
        assert binning.transform_row({"x": value}, "index") == {"x_index": expected}


@pytest.mark.parametrize(
    ("value", "bin_id"),
    [
        (np.int8(2), 1),
        (np.uint64(2**64 - 1), 2),
        (2**80, 2),
        (-(2**80), 0),
        (np.float16(2), 1),
        (pd.NA, 3),
        (pd.NaT, 3),
        (np.float32("nan"), 3),
    ],
)
def test_a_row_takes_the_scalars_of_any_library(value, bin_id):
    model = optbin.obwoe(rows({**N, None: (30, 20)}), "y", min_bins=3)
    assert model.transform_row({"x": value}, "index") == {"x_index": bin_id}


def test_a_row_keeps_nanoseconds():
    moments = np.array([10**18, 10**18 + 1], "M8[ns]")
    data = rows({0: (10, 90), 1: (40, 60)})
    model = optbin.obwoe({"t": moments[data["x"]]}, data["y"], "t")
    for box in (lambda moment: moment, pd.Timestamp):
        assert [model.transform_row({"t": box(m)}, "index")["t_index"] for m in moments] == [0, 1]


def test_a_row_may_be_any_mapping_with_any_keys():
    data = rows(N)
    model = optbin.obwoe(pd.DataFrame({7: data["x"], 8: data["y"]}), 8, min_bins=3)
    for row in ({7: 3, "other": []}, {"7": 3}, MappingProxyType({7: 3}), pd.Series({7: 3})):
        assert model.transform_row(row) == {"7_woe": pytest.approx(0.784119, abs=1e-6)}
    assert pickle.loads(pickle.dumps(model)).transform_row({7: 3}) == model.transform_row({7: 3})


@pytest.mark.parametrize(
    ("row", "error", "message"),
    [
        ({"X": 1}, ValueError, "no column `x`; did you mean `X`"),
        (defaultdict(int), ValueError, "no column `x`"),
        ({"x": "1"}, TypeError, "`x`.*integer.*text"),
        ({"x": True}, TypeError, "`x`.*integer.*boolean"),
        ({"x": [1]}, TypeError, "`x`.*list"),
        ({"x": 10**400}, ValueError, "`x`.*1.8e308"),
        ([1], TypeError, "mapping"),
        (pd.DataFrame({"x": [1]}), TypeError, "mapping"),
    ],
)
def test_a_bad_row_names_its_fault(row, error, message):
    with pytest.raises(error, match=message):
        optbin.obwoe(rows(N), "y").transform_row(row)


@pytest.mark.parametrize(("counts", "value", "shown"), [(K, "z", '"z"'), (N, None, "null")])
def test_a_row_follows_the_unseen_policy(counts, value, shown):
    for unseen, woe in (("neutral", 0), ("worst", 0.784119)):
        model = optbin.obwoe(rows(counts), "y", unseen=unseen, min_bins=3)
        with pytest.warns(optbin.OptbinWarning, match=f"`x`.*{shown}") as caught:
            assert model.transform_row({"x": value})["x_woe"] == pytest.approx(woe, abs=1e-6)
        assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(ValueError, match=f"`x`.*{shown}"):
        optbin.obwoe(rows(counts), "y", unseen="error").transform_row({"x": value})


def test_a_multiclass_model_gives_a_column_per_class_everywhere():
    x = np.repeat([1, 2], 100)
    y = np.repeat(list("abcabc"), [60, 30, 10, 10, 30, 60])
    data = pl.DataFrame({"x": x, "y": y})
    model = optbin.obwoe(data, "y", target_type="multiclass")
    expected = model.transform(data)
    assert expected["x_woe_a"][0] == pytest.approx(math.log((60 / 70) / (40 / 130)))
    assert_frame_equal(data.select(model.exprs()), expected)
    assert_frame_equal(data.select(pl.col("x").optbin.apply(model["x"])).unnest("x"), expected)
    assert model.transform_row({"x": 1}) == expected.row(0, named=True)


@pytest.mark.parametrize(("dtype", "start"), [(pl.Int64, 2**60), (pl.UInt64, 2**63)])
def test_a_pandas_table_rounds_no_integer_bound(dtype, start):
    model = optbin.obwoe(rows({start + x: pair for x, pair in N.items()}, dtype), "y")
    table = model.table(frame="pandas")
    assert table["upper"].dropna().tolist() == [start + 1, start + 2]
    assert table["lower"].isna().tolist() == [True, False, False]


def test_a_kept_column_with_an_empty_name_keeps_it():
    data = rows(N).with_columns(pl.Series("", range(300)))
    model = optbin.obwoe(data, "y", "x")
    for table in (data, data.lazy(), data.to_dict()):
        found = model.transform(table, keep=True).lazy().collect()
        assert found.columns == ["x", "y", "", "x_woe"]
