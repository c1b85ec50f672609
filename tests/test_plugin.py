"""The Polars expressions: fits inside a query, lazy plans, and what goes wrong in them."""

import datetime as dt
import io
import subprocess
import sys
import warnings

import numpy as np
import optbin
import polars as pl
import pytest
from polars.exceptions import ComputeError
from polars.testing import assert_frame_equal
from support import K, N, S, Z, rows

ENGINES = ["in-memory", "streaming"]
X = pl.col("x")


@pytest.fixture(scope="module")
def segments():
    random = np.random.default_rng(2)
    x, group = random.normal(size=6000), random.integers(0, 4, 6000)
    level = random.choice(list("abcde"), 6000)
    y = random.random(6000) < 1 / (1 + np.exp(1 - x * (group - 1.5) - (level == "a")))
    frame = pl.DataFrame({"x": x, "level": level, "g": group, "y": y, "w": random.random(6000)})
    return frame.with_columns(pl.when(pl.col("w") > 0.1).then(X))


def test_a_fit_in_a_query_gives_the_woe_and_iv_of_the_counts():
    options = {"min_bins": 3, "special_values": [-999, -888]}
    found = rows(S).with_columns(woe=X.optbin.woe("y", **options), bin=X.optbin.bin("y", **options))
    by_value = {x: (label, round(woe, 6)) for x, _, woe, label in found.rows()}
    assert by_value[None] == ("Missing", 1.098612)
    assert by_value[-888] == ("Special: -888", 1.791759)
    assert by_value[1] == ("(-inf, 1]", -1.504077)
    iv = rows(Z).select(X.optbin.iv("y", monotonic_trend="ascending", max_bins=6)).item()
    assert iv == pytest.approx(0.582975, abs=1e-6)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["x", "level"])
@pytest.mark.parametrize("options", [{}, {"max_bins": 3, "weights": "w", "event": False}])
def test_each_group_gets_its_own_fit(segments, engine, name, options):
    fit, lazy = pl.col(name).optbin, segments.lazy()
    exprs = {call: getattr(fit, call)("y", **options) for call in ("iv", "woe", "bin")}
    grouped = lazy.group_by("g").agg(**exprs).collect(engine=engine)
    windowed = lazy.with_columns(**{k: e.over("g") for k, e in exprs.items()}).collect(
        engine=engine
    )
    assert grouped["iv"].n_unique() == 4
    for group, iv, woe, labels in grouped.rows():
        part = windowed.filter(g=group)
        own = optbin.obwoe(part, "y", name, **options)[name]
        assert [iv] == [own.iv] == part["iv"].unique().to_list()
        assert woe == own.transform(part[name]).tolist() == part["woe"].to_list()
        assert labels == own.transform(part[name], "bin").tolist() == part["bin"].to_list()


def test_several_columns_and_expressions_as_the_target(segments):
    found = segments.select(pl.col("x", "level").optbin.iv(pl.col("y").cast(pl.Int8) + 1, event=2))
    model = optbin.obwoe(segments, "y", ["x", "level"])
    assert found.row(0, named=True) == {name: model[name].iv for name in model}


def test_periods_and_other_targets_reach_the_fit(segments):
    for target, options in [("y", {"stable_by": "g"}), ("w", {"target_type": "continuous"})]:
        expected = optbin.obwoe(segments, target, "x", **options)["x"].iv
        assert segments.select(X.optbin.iv(target, **options)).item() == expected


def test_a_categorical_of_digits_is_levels_and_text_of_digits_is_refused():
    data = rows({str(code): (10 + code, 60) for code in range(30)})
    with pytest.raises(ComputeError, match=r"`x`.*categorical"):
        data.select(X.optbin.iv("y"))
    declared = data.select(X.cast(pl.Categorical).optbin.iv("y")).item()
    assert declared == data.select(X.optbin.iv("y", categorical=True)).item() > 0


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (X.optbin.iv("g"), "column `g`.*4 classes"),
        (X.optbin.woe(pl.col("x") > 0), "column `x`.*null"),
        (X.optbin.iv("y").over("y"), "column `y`.*only one class"),
        (X.optbin.woe("y", max_bin=3), "column `x`.*max_bin"),
        (X.optbin.bin("y", min_bins=9), "column `x`.*`min_bins`"),
        (X.optbin.bin("y", max_bins="many"), "`max_bins` must be a whole number"),
        (X.optbin.iv("y", weights=-pl.col("w")), "column `w`.*negative"),
        (pl.col("x", "w").head(5).optbin.iv("y"), "column `[xw]`.*5 rows"),
        (pl.struct("x").optbin.iv("y"), "column `x`.*Struct"),
        (pl.concat_arr("x").optbin.iv("y"), "column `x`.*can't be binned"),
        (X.optbin.woe("g", target_type="multiclass"), "column `x`.*apply"),
    ],
)
def test_a_failed_fit_is_a_polars_error_with_the_column_and_cause(segments, engine, expr, message):
    with pytest.raises(ComputeError, match=message):
        segments.lazy().select(expr).collect(engine=engine)


def test_wrong_arguments_are_refused_before_the_query(segments):
    model = optbin.obwoe(segments, "y")
    with pytest.raises(TypeError, match=r"`target`.*name or an expression"):
        X.optbin.iv([0, 1])
    with pytest.raises(TypeError, match=r"model\.exprs"):
        X.optbin.apply(model)
    with pytest.raises(ValueError, match="`output` can't be"):
        model.exprs("odds")
    with pytest.raises(ValueError, match="no column `level`"):
        model.transform(segments.lazy().drop("level"))
    with pytest.raises(ValueError, match="`x_woe` already"):
        model.transform(segments.lazy().with_columns(x_woe=1), keep=True)


@pytest.mark.parametrize("keep", [False, True, "g", ["w", "x"]])
def test_a_lazy_transform_keeps_the_columns_of_an_eager_one(segments, keep):
    model = optbin.obwoe(segments, "y", ["x", "level"])
    lazy = model.transform(segments.lazy(), keep=keep)
    assert_frame_equal(lazy.collect(), model.transform(segments, keep=keep))
    assert (
        model.transform(segments.lazy().clear(), keep=keep).collect().schema
        == lazy.collect_schema()
    )


def test_filters_and_projections_reach_the_scan(segments, tmp_path):
    model = optbin.obwoe(segments, "y", ["x", "level"], unseen="error")
    spoiled = pl.when(pl.col("g") == 0).then(pl.lit("new")).otherwise("level").alias("level")
    segments.with_columns(spoiled).write_parquet(tmp_path / "rows.parquet")
    scored = model.transform(pl.scan_parquet(tmp_path / "rows.parquet"), keep=True)
    plan = scored.filter(pl.col("g") > 0).select("level_woe")
    text = plan.explain()
    assert "SELECTION" in text and "PROJECT 2/5 COLUMNS" in text
    assert "x_woe" not in text and "python_udf" not in text
    plan.sink_parquet(tmp_path / "out.parquet")  # the unseen level never reaches the expression
    expected = model.transform(segments.filter(pl.col("g") > 0)).select("level_woe")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected)


@pytest.mark.parametrize("engine", ENGINES)
def test_unseen_values_warn_once_however_many_batches_hold_them(engine):
    model = optbin.obwoe(rows(K), "y", min_bins=3)
    lazy = pl.LazyFrame({"x": ["c", "z"] * 300_000})
    for _ in range(2):
        with pytest.warns(optbin.OptbinWarning, match='`x`.*"z"') as caught:
            found = model.transform(lazy).collect(engine=engine)
        assert len(caught) == 1
    assert found["x_woe"][:2].to_list() == pytest.approx([0.784119, 0], abs=1e-6)


@pytest.mark.parametrize("engine", ENGINES)
def test_unseen_values_stop_a_query_under_that_policy_or_a_strict_filter(engine):
    lazy = pl.LazyFrame({"x": ["a", "z\0"]})
    with pytest.raises(ComputeError, match=r'`x`.*"z'):
        optbin.obwoe(rows(K), "y", unseen="error").transform(lazy).collect(engine=engine)
    lenient = optbin.obwoe(rows(K), "y").transform(lazy)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for _ in range(2):
            with pytest.raises(ComputeError, match=r"OptbinWarning.*`x`"):
                lenient.collect(engine=engine)


def test_another_type_gives_the_same_bins_or_an_error_that_names_both():
    model, data = optbin.obwoe(rows(N), "y", min_bins=3), pl.DataFrame({"x": [1, 2, 3]})
    for dtype in (pl.UInt16, pl.Int128, pl.UInt128, pl.Float16, pl.Decimal(5, 2)):
        found = data.cast(dtype).select(model.exprs("index"))
        assert found.to_series().to_list() == [0, 1, 2], dtype
    with pytest.raises(ComputeError, match=r"`x`.*integer.*text"):
        data.cast(pl.String).select(model.exprs())


def test_names_that_look_like_patterns_are_plain_names():
    data = rows(N).select("y", **dict.fromkeys(["*", "^x.*$", "x", "é 1"], X))
    model = optbin.obwoe(data, "y")
    assert_frame_equal(
        model.transform(data.lazy(), keep=True).collect(), model.transform(data, keep=True)
    )


def test_a_column_of_millions_of_rows_equals_transform():
    model = optbin.obwoe(rows(N), "y", min_bins=3)
    data = pl.select(x=pl.int_range(2_000_001) % 5)
    for output in ("woe", "bin"):
        assert data.select(model.exprs(output)).equals(model.transform(data, output))


def run(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, timeout=60
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_a_serialised_plan_carries_its_bins_to_another_process(tmp_path):
    model, data = optbin.obwoe(rows(K), "y"), rows(K)
    model.transform(data.lazy()).serialize(tmp_path / "plan")
    script = """
import sys, polars as pl, optbin
print(pl.LazyFrame.deserialize(sys.argv[1]).collect().write_csv(), end="")"""
    assert_frame_equal(
        pl.read_csv(io.BytesIO(run(script, tmp_path / "plan"))), model.transform(data)
    )


linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")
LARGE = """
import multiprocessing, pathlib, numpy as np, polars as pl, optbin
x = np.random.default_rng(0).normal(size=2_000_000)
y = x + np.roll(x, 1) > 1
def iv(_=None): return optbin.bin_feature(x, y).iv
"""


@linux
def test_a_fit_in_a_query_starts_no_thread_of_its_own():
    script = """
def ours():
    return sum("optbin" in p.read_text() for p in pathlib.Path("/proc/self/task").glob("*/comm"))
pl.DataFrame({"x": x, "y": y}).select(pl.col("x").optbin.woe("y"))
assert ours() == 0
iv()
assert ours() > 0 or pl.thread_pool_size() == 1
"""
    run(LARGE + script)


@linux
def test_a_forked_worker_fits_numpy_arrays_after_the_parent_has():
    script = """
expected = iv()
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(iv, range(2)).get(30) == [expected] * 2
"""
    run(LARGE + script)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("option", ["special_values", "keep_cuts"])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_datetime_among_the_options_must_match_the_columns_zone(zone, option, engine):
    data = rows({dt.datetime(2024, 1, 1, hour): pair for hour, pair in N.items()})
    data = data.with_columns(X.dt.replace_time_zone(zone), g=0)
    own = data["x"][100]
    other = own.replace(tzinfo=None if zone else dt.timezone.utc)
    for values in (X, pl.col("^x$")):
        for query in (data.lazy().select, data.lazy().group_by("g").agg):
            found = query(values.optbin.iv("y", **{option: [own]})).collect(engine=engine)
            assert found["x"][0] == pytest.approx(0.506079, abs=1e-6)
            with pytest.raises(pl.exceptions.ComputeError, match=r"`x`.*time zone"):
                query(values.optbin.iv("y", **{option: [other]})).collect(engine=engine)
