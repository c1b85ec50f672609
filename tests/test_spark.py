"""Fits of a Spark DataFrame, on two executor processes."""

import os
import re

import numpy as np
import optbin
import polars as pl
import pytest
from large_tables import OUTCOMES, RECOUNTS, assert_counts_are_exact, awkward, drifted, engines, fit
from polars.testing import assert_frame_equal
from support import assert_same_card

pytestmark = [
    pytest.mark.services,
    pytest.mark.filterwarnings("ignore:PySpark does not yet", "ignore:.*may be a code"),
]
DATA = awkward()


@pytest.fixture
def cluster(start_spark):
    # Executors inherit no sys.path, and must import the same optbin as the tests.
    package = os.path.dirname(optbin.__path__[0])
    return start_spark("local-cluster[2,1,1024]", {"spark.executorEnv.PYTHONPATH": package})


@pytest.fixture
def on_spark(cluster, tmp_path_factory):
    """Gives a table as a Spark frame with a partition for each run of its rows."""

    def load(data, partitions=2):
        folder = tmp_path_factory.mktemp("table")
        for at, part in enumerate(data.iter_slices(-(-data.height // partitions))):
            part.write_parquet(folder / f"{at}.parquet")
        # Files that are dear to open are not joined into one partition.
        cluster.conf.set("spark.sql.files.openCostInBytes", "1g")
        table = cluster.read.parquet(str(folder))
        assert table.rdd.getNumPartitions() == partitions
        return table

    return load


@pytest.mark.parametrize("partitions", [1, 7, 64])
def test_any_partitioning_gives_the_model_that_memory_does(on_spark, partitions):
    # The filter leaves a run of partitions empty.
    table = on_spark(DATA, partitions).filter("month <> 1")
    data = DATA.filter(pl.col("month") != 1)
    model = fit(table, weights="w")
    assert model == fit(data, weights="w")
    assert any("only at the end" in group for group in model["grade"].groups)


@pytest.mark.parametrize("outcome", [name for name in OUTCOMES if name != "whole weights"])
def test_every_outcome_gives_the_model_that_memory_does(on_spark, outcome):
    table = on_spark(DATA.sort("normal"))
    assert fit(table, **OUTCOMES[outcome]) == fit(DATA, **OUTCOMES[outcome])


def test_every_engine_gives_the_model_that_memory_does(on_spark):
    cases = [(name, f"{name} {x}", x) for name, _, features in engines() for x in features[::2]]
    data = DATA.select("y", *(pl.col(x).alias(column) for _, column, x in cases))
    overrides = {column: {"algorithm": name} for name, column, _ in cases}
    model = optbin.obwoe(on_spark(data, 3), "y", overrides=overrides)
    expected = optbin.obwoe(data, "y", overrides=overrides)
    for name, column, x in cases:
        if name != "sketch" or x == "grade":
            assert model.table(column).equals(expected.table(column)), column
    assert_counts_are_exact(model, data)


def test_every_type_and_name_is_read_as_in_memory(on_spark):
    table = on_spark(DATA).selectExpr(
        "y",
        "date_from_unix_date(days) AS date",
        "timestamp_seconds(days) AS moment",
        "cast(timestamp_seconds(days) AS timestamp_ntz) AS clock",
        "make_dt_interval(days) AS wait",
        "cast(days AS smallint) AS `a.b`",
        "cast(price AS decimal(38, 9)) AS `back``tick`",
        "grade AS Y",
        "NULL AS nothing",
    )
    features = table.columns[1:]
    assert fit(table, feature=features) == fit(table.toArrow(), feature=features)


def test_columns_that_cannot_be_binned_are_skipped(on_spark):
    table = on_spark(DATA).selectExpr("y", "normal", "array(1) a", "parse_json('1') v")
    with pytest.warns(optbin.OptbinWarning, match="type (array|variant) can't be binned"):
        assert optbin.obwoe(table, "y").features == ["normal"]


def test_many_small_partitions_are_joined_before_they_are_counted(on_spark, monkeypatch):
    monkeypatch.setattr("optbin._backends.spark.MANY_TASKS", 3)
    assert fit(on_spark(DATA, 7), feature="normal") == fit(DATA, feature="normal")


def test_a_retried_task_counts_nothing_twice(on_spark, tmp_path):
    def fail_once(batches):
        from pyspark import TaskContext

        yield from batches
        task = TaskContext.get()
        if task.attemptNumber() == 0 and task.partitionId() == 1:
            (tmp_path / str(task.stageId())).touch()
            raise OSError("lost")

    table = on_spark(DATA, 3)
    assert fit(table.mapInArrow(fail_once, table.schema)) == fit(DATA)
    assert len(list(tmp_path.iterdir())) >= 3


def test_a_source_that_changes_between_passes_is_an_error(on_spark):
    def drift(batches):
        import pyarrow as pa
        from pyspark import TaskContext

        for batch in batches:
            moved = batch["x"].to_numpy() + TaskContext.get().stageId()
            yield pa.record_batch({"x": moved, "y": batch["y"]})

    table = on_spark(awkward(50_000).select("y", x="normal")).mapInArrow(drift, "x double, y byte")
    with pytest.raises(ValueError, match="`x`: the data changed between two passes"):
        optbin.obwoe(table, "y", algorithm="jedi")  # It always reads a column twice.


def test_a_file_that_fails_is_named(on_spark):
    table = on_spark(DATA, 3)
    path = sorted(table.inputFiles())[1].removeprefix("file://")
    with open(path, "r+b") as file:
        file.seek(4)
        file.write(b"\xff" * 20_000)
    with pytest.raises(Exception, match=re.escape(path)):
        fit(table)


def test_complaints_of_the_executors_arrive_as_plain_errors(on_spark):
    table = on_spark(DATA)
    with pytest.raises(ValueError, match=r"^column `loss`: the target has over 100 distinct"):
        fit(table, target="loss")
    with pytest.raises(TypeError, match=r"^column `stage`: weights must be numbers"):
        fit(table, weights="stage")
    with pytest.raises(ValueError, match="no rows"):
        fit(table.filter("y > 1"))


def test_the_driver_gets_one_summary_a_pass_whatever_the_rows(cluster, monkeypatch):
    from optbin._backends import spark

    sizes, merged = [], spark._merged

    def received(rows, partitions):
        table = cluster.range(0, rows, 1, partitions).selectExpr("randn(1) x", "rand(2) < 0.2 y")
        sizes.clear()
        optbin.obwoe(table, "y")
        return list(sizes)

    def collected_on_the_driver(job, packed):
        if isinstance(packed, list):
            sizes.extend(map(len, packed))
        return merged(job, packed)

    monkeypatch.setattr(spark, "_merged", collected_on_the_driver)
    few, many = received(200_000, 2), received(4_000_000, 5)
    assert len(many) <= 4
    assert np.max(many) < 1.5 * np.max(few) < 750_000


def collected(table):
    return pl.DataFrame(table.toArrow())


def assert_runs_in_the_jvm(table):
    assert not re.search("Python|Arrow|Pandas", table._jdf.queryExecution().toString())


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_transform_gives_the_columns_that_memory_does(on_spark):
    model = fit(DATA[:9000], special_values=[-999])
    table = on_spark(DATA, 1)
    for output in ["woe", "bin", "index", "event_rate"]:
        result = model.transform(table, output, keep=["y"])
        assert_runs_in_the_jvm(result)
        expected = model.transform(DATA, output, keep=["y"])
        assert collected(result).schema == expected.schema
        assert collected(result).equals(expected)


def test_transform_refuses_what_it_would_in_memory(on_spark):
    model, table = fit(DATA[:9000], unseen="error"), on_spark(DATA)
    with pytest.raises(Exception, match="`grade`: a value that training never saw: only at the"):
        model.transform(table).collect()
    with pytest.raises(TypeError, match="`days`: it was fitted as integer but is now text"):
        model.transform(table.withColumn("days", table["days"].cast("string")))
    with pytest.raises(ValueError, match="no column `days`"):
        model.transform(table.drop("days"))


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@pytest.mark.parametrize("call", RECOUNTS)
def test_rows_are_counted_again_as_in_memory(on_spark, call):
    unseen = "neutral" if call == "refit" else "error"
    model, later = fit(DATA, special_values=[-999], unseen=unseen), drifted()
    table = on_spark(later, 3)
    assert_frame_equal(RECOUNTS[call](model, table), RECOUNTS[call](model, later), rel_tol=1e-9)


@pytest.mark.parametrize("weight", ["normal", "single", "late", "w * 0", "stage"])
def test_psi_refuses_the_weights_that_it_would_in_memory(on_spark, weight):
    model, table = fit(DATA, feature="grade"), on_spark(DATA).selectExpr("grade", f"{weight} w")
    with pytest.raises((TypeError, ValueError)) as expected:
        model.psi(table.toArrow(), weights="w")
    with pytest.raises(expected.type, match=re.escape(str(expected.value))):
        model.psi(table, weights="w")


def test_a_call_that_needs_rows_in_memory_collects_none(on_spark):
    with pytest.raises(TypeError, match=r"needs its rows in memory.*\.toArrow\(\)"):
        fit(DATA).split("normal", on_spark(DATA), 0)


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_scores_are_those_that_memory_gives(on_spark):
    card, later = optbin.scorecard(fit(DATA), DATA), drifted()
    table = on_spark(later, 1)
    for call in (card.score, card.probability, card.contributions):
        assert_runs_in_the_jvm(call(table, keep="y"))
        assert_frame_equal(collected(call(table, keep="y")), call(later, keep="y"), rel_tol=1e-12)


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@pytest.mark.parametrize(
    "options", [{}, {"stepwise": True, "weights": "w", "weight_type": "frequency"}], ids=str
)
def test_a_card_is_fitted_and_validated_on_the_executors(on_spark, options):
    model, table = fit(DATA), on_spark(DATA, 3)
    card = optbin.scorecard(model, DATA, **options)
    assert_same_card(optbin.scorecard(model, table, **options), card)
    found, wanted = (card.validate({"all": rows}).summary() for rows in (table, DATA))
    assert_frame_equal(found, wanted, rel_tol=1e-9, abs_tol=1e-12)
