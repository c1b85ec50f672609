"""Fits of a LazyFrame, which is read in batches."""

import datetime as dt
import re
import sys
from collections import namedtuple

import numpy as np
import optbin
import polars as pl
import pytest
from large_tables import (
    FEATURES,
    OUTCOMES,
    RECOUNTS,
    assert_counts_are_exact,
    awkward,
    drifted,
    engines,
    fit,
)
from optbin import _core
from optbin._backends import source
from optbin._backends.lazy import LazySource
from optbin._notices import Progress
from polars.io.plugins import register_io_source
from support import BINARY_SETS, real

pytestmark = pytest.mark.filterwarnings("ignore:.*may be a code")
DATA = awkward()
Reading = namedtuple("Reading", ["columns", "job", "result"])


@pytest.fixture
def batch(monkeypatch):
    """Sets the rows of a batch."""
    return lambda rows: monkeypatch.setattr(source, "BATCH_ROWS", (rows, rows))


@pytest.fixture
def passes(monkeypatch):
    """Runs each job as a cluster would, and lists its columns, its bytes and its result's."""
    readings = []

    def attach(self, rows, progress):
        def run_job(scan, job):
            result = _core.run_job(job, lambda _: self.read_batches(scan, progress))
            readings.append(Reading(scan.columns, job, result))
            return result

        rows.run_job = run_job

    monkeypatch.setattr(LazySource, "attach", attach)
    return readings


def changing(*versions):
    """A source that gives the next version each time that it is read, and then stays the last."""
    left = list(versions)

    def read(columns, predicate, rows, size):
        table = left.pop(0) if len(left) > 1 else left[0]
        yield table.select(columns or table.columns).head(rows or table.height)

    return register_io_source(read, schema=versions[0].schema)


@pytest.mark.parametrize("rows", [97, 1000, 4097, 100_000])
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_any_batch_size_gives_the_model_that_memory_does(batch, outcome, rows):
    batch(rows)
    assert fit(DATA.lazy(), **OUTCOMES[outcome]) == fit(DATA, **OUTCOMES[outcome])


@pytest.mark.parametrize("by", ["normal", "y", "grade", "huge"])
def test_sorted_rows_give_the_same_model(batch, by):
    batch(7_000)
    data = awkward(150_000)
    model = fit(data.sort(by).lazy())
    assert model == fit(data)
    assert_counts_are_exact(model, data)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("algorithm", "kind", "features"), engines())
def test_every_engine_gives_the_model_that_memory_does(batch, algorithm, kind, features, weights):
    batch(1_700)
    options = {"algorithm": algorithm, "feature": features, "weights": weights}
    streamed, expected = fit(DATA.lazy(), **options), fit(DATA, **options)
    if (algorithm, kind) != ("sketch", "numerical"):
        assert streamed == expected
        return
    assert streamed["normal"].iv == pytest.approx(expected["normal"].iv, rel=0.05)
    if weights is None:
        assert_counts_are_exact(streamed, DATA)


def test_whole_weights_act_as_repeated_rows(batch):
    batch(500)
    repeated = DATA.gather(np.repeat(np.arange(DATA.height), DATA["w"]))
    assert fit(DATA.lazy(), weights="w").table().equals(fit(repeated).table())


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@pytest.mark.parametrize("name", BINARY_SETS)
def test_real_data_gives_the_model_that_memory_does(batch, name):
    batch(777)
    data = real(name)
    assert optbin.obwoe(data.lazy(), "target") == optbin.obwoe(data, "target")


@pytest.mark.parametrize("kind", ["parquet", "csv", "ipc", "ndjson"])
def test_files_of_which_some_are_empty(tmp_path, kind):
    data = DATA.drop("price")
    for at, part in enumerate([data[:5000], data[:0], data[5000:5001], data[5001:]]):
        getattr(part, f"write_{kind}")(tmp_path / f"{at}.{kind}")
    typed = {"schema": data.schema} if kind in ("csv", "ndjson") else {}
    query = getattr(pl, f"scan_{kind}")(tmp_path / f"*.{kind}", **typed)
    assert optbin.obwoe(query, "y") == optbin.obwoe(query.collect(), "y")


def test_every_type_and_name_is_read_as_in_memory(batch):
    batch(999)
    ticks = (pl.col("normal") * 1000).cast(pl.Int64)
    data = DATA.select(
        "y",
        (ticks + 10_000).cast(pl.Date).alias("date"),
        (ticks * 10**9).cast(pl.Datetime("us", "Europe/Paris")).alias("moment"),
        ticks.cast(pl.Duration("ms")).alias("wait"),
        (ticks.abs().cast(pl.UInt64) + 2**63).alias("unsigned"),
        pl.col("grade").cast(pl.Categorical).alias("a.b"),
        pl.col("stage").cast(pl.Enum(["lost", "late", "current", "unused"])).alias("^s.*$"),
        pl.lit(None).alias("nothing"),
        pl.col("month"),
    )
    options = {"feature": data.columns[1:], "categorical": "month"}
    assert fit(data.lazy(), **options) == fit(data, **options)


def test_columns_that_cannot_be_binned_are_skipped_unread(passes):
    data = DATA.select("y", "normal", pl.lit(dt.date(2020, 1, 1)).alias("day"), lists=pl.lit([1]))
    with pytest.warns(optbin.OptbinWarning, match="`lists`.*List"):
        model = optbin.obwoe(data.lazy(), "y")
    assert model.summary()["status"].to_list()[1:] == ["skipped_date", "skipped_type"]
    assert {name for names, *_ in passes for name in names} == {"y", "normal"}


def test_later_passes_read_only_the_columns_that_need_them(passes):
    fit(awkward(300_000).lazy(), feature=["days", "sorted", "grade"])
    target, sample, first, *later = (names for names, *_ in passes)
    assert (target, sample) == (["y"], ["y", "days", "sorted"])
    assert first == ["y", "days", "sorted", "grade"]
    assert later in ([["y", "sorted"]], [["y", "sorted"]] * 2)


def test_summaries_do_not_grow_with_the_rows(passes):
    def largest(rows, algorithm):
        passes.clear()
        x = np.random.default_rng(0).normal(size=rows)
        optbin.obwoe(pl.LazyFrame({"x": x, "y": x % 0.01 < 0.003}), "y", algorithm=algorithm)
        return max(len(result) for *_, result in passes)

    assert largest(3_000_000, "optimal") < 1.2 * largest(300_000, "optimal") < 500_000


def counting(millions, read):
    """A source with a new `x` in every row, which notes how many millions have been `read`."""

    def batches(columns, predicate, rows, size):
        for million in range(1 if rows else millions):
            read.append(million + 1)
            x = np.arange(million * 10**6, (million + 1) * 10**6)
            table = pl.DataFrame({"x": x, "twin": x, "digit": x & 7, "y": x & 15 == 3})
            yield table.select(columns or table.columns).head(rows or table.height)

    schema = {"x": pl.Int64, "twin": pl.Int64, "digit": pl.Int64, "y": pl.Boolean}
    return register_io_source(batches, schema=schema)


def test_too_many_distinct_values_are_refused_before_any_is_held(passes):
    read = []
    with pytest.raises(ValueError, match=r"`x`: the engine needs every.*use `optimal`"):
        optbin.obwoe(counting(80, read), "y", "x", algorithm="jedi")
    assert len(passes) == 2
    assert 50 < read[-1] < 80


def test_too_many_distinct_values_skip_a_column_that_was_not_named(passes):
    with pytest.warns(optbin.OptbinWarning, match="`x`: skipped: the engine needs every distinct"):
        model = optbin.obwoe(counting(60, []).drop("twin"), "y", algorithm="jedi")
    assert model.table("digit")["count"].sum() == 60_000_000
    assert max(len(result) for *_, result in passes) < 1_000_000


def test_columns_of_many_distinct_values_take_turns(passes):
    model = optbin.obwoe(counting(10, []).drop("digit"), "y", algorithm="jedi")
    assert [names for names, *_ in passes[2:]] == [["y", "x", "twin"], ["y", "x"], ["y", "twin"]]
    assert model["x"].cutpoints == model["twin"].cutpoints


SORTED = awkward(200_000).select("y", "w", x=pl.col("sorted"))
ROW = pl.int_range(pl.len())
CHANGES = {
    "a row more": (pl.concat([SORTED, SORTED[:1]]), "had 200,?000 rows and now has 200,?001 rows"),
    "no rows": (SORTED[:0], "now has 0"),
    "one value": (SORTED.with_columns(x=pl.when(ROW == 5).then(1e9).otherwise("x")), "`x`"),
    "the last bit": (SORTED.with_columns(x=np.nextafter(SORTED["x"].to_numpy(), 0)), "`x`"),
    "all null": (SORTED.with_columns(x=pl.lit(None, pl.Float64)), "`x`"),
    "rows matched otherwise": (SORTED.with_columns(pl.col("x").reverse()), "`x`"),
    "one label": (
        SORTED.with_columns(y=pl.when(ROW == 5).then(1 - pl.col("y")).otherwise("y")),
        "",
    ),
    "a new class": (SORTED.with_columns(y=pl.col("y") * 2), "new values"),
    "a null label": (SORTED.with_columns(y=pl.when(ROW > 0).then("y")), "new values"),
    "huge weights": (SORTED.with_columns(w=pl.col("w") * 2**61), "new values"),
    "weights moved": (SORTED.with_columns(pl.col("w").reverse()), ""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_source_that_changes_between_passes_is_an_error(change):
    later, how = CHANGES[change]
    with pytest.raises(ValueError, match="the data changed between two passes") as error:
        optbin.obwoe(
            changing(SORTED, SORTED, SORTED, later), "y", weights="w", weight_type="frequency"
        )
    assert re.search(how, str(error.value))


def test_a_source_that_grows_after_its_target_was_read_is_an_error():
    with pytest.raises(ValueError, match="the data changed between two passes"):
        fit(changing(DATA[:9000], DATA), feature="grade")


def test_a_source_may_give_its_rows_in_another_order_each_time():
    orders = [SORTED, SORTED, *(SORTED.sample(fraction=1, shuffle=True, seed=s) for s in range(5))]
    assert optbin.obwoe(
        changing(*orders), "y", weights="w", weight_type="frequency"
    ) == optbin.obwoe(SORTED, "y", weights="w", weight_type="frequency")


DAMAGE = {
    "cut short": ("parquet", lambda data: data[: len(data) // 2]),
    "overwritten": ("parquet", lambda data: data[:4] + b"\xff" * 96 + data[100:]),
    "a stray word": ("csv", lambda data: data + b"1;oops\n"),
}


@pytest.mark.parametrize("broken", [0, 3, 4])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_file_that_fails_gives_no_model(tmp_path, damage, broken):
    kind, spoil = DAMAGE[damage]
    options = {"separator": ";"} if kind == "csv" else {}
    for at in range(5):
        getattr(DATA.select("y", "normal"), f"write_{kind}")(tmp_path / f"{at}.{kind}", **options)
    path = tmp_path / f"{broken}.{kind}"
    path.write_bytes(spoil(path.read_bytes()))
    query = getattr(pl, f"scan_{kind}")(tmp_path if broken == 3 else tmp_path / "*", **options)
    with pytest.raises((pl.exceptions.PolarsError, OSError, ValueError)):
        optbin.obwoe(query.filter(pl.col("y") >= 0), "y")


def test_a_failing_query_over_sound_files_keeps_its_own_error(tmp_path):
    DATA.write_parquet(tmp_path / "a.parquet")
    query = pl.scan_parquet(tmp_path / "a.parquet").with_columns(pl.col("grade").cast(pl.Int64))
    with pytest.raises(pl.exceptions.InvalidOperationError, match="grade"):
        fit(query)


@pytest.mark.parametrize(
    ("query", "options", "error", "message"),
    [
        (DATA.lazy(), {"target": DATA["y"]}, TypeError, "target of a lazy.*name of one"),
        (DATA.lazy(), {"weights": np.ones(5)}, TypeError, "weights of a lazy"),
        (DATA.lazy(), {"feature": "norml"}, ValueError, "no column `norml`.*normal"),
        (DATA.lazy(), {"target": "stage"}, ValueError, "`stage`: the target has 3 classes"),
        (DATA.lazy(), {"weights": "normal"}, ValueError, "`normal`: the weight .* is negative"),
        (DATA.lazy(), {"max_bin": 3}, ValueError, "max_bins"),
        (DATA.lazy().filter(pl.col("y") > 1), {}, ValueError, "no rows"),
    ],
)
def test_bad_input_is_refused_before_any_feature_is_read(passes, query, options, error, message):
    with pytest.raises(error, match=message):
        fit(query, **options)
    assert not any(set(it.columns) >= set(FEATURES[1:3]) for it in passes)


def test_progress_names_the_pass_and_the_rows(monkeypatch, capsys, batch):
    batch(5000)
    monkeypatch.setattr(Progress, "DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    fit(DATA.lazy())
    assert "pass 1, 10,000 of 12,000 rows" in capsys.readouterr().err


def test_counts_from_another_release_are_refused(passes):
    fit(DATA.lazy())
    release, last = _core.__version__.encode(), passes[-1]
    with pytest.raises(ValueError, match="install one release on the driver and on every executor"):
        _core.merge_results(last.job, [last.result.replace(release, b"9" * len(release), 1)])


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@pytest.mark.parametrize("rows", [333, 100_000])
@pytest.mark.parametrize("call", RECOUNTS)
def test_rows_are_counted_again_as_in_memory(batch, call, rows):
    batch(rows)
    model, later = fit(DATA, special_values=[-999]), drifted()
    assert RECOUNTS[call](model, later.lazy()).equals(RECOUNTS[call](model, later))


def test_given_bins_are_measured_as_in_memory():
    given = {"cutpoints": {"days": [0, 30]}, "weights": "w", "weight_type": "frequency"}
    assert optbin.from_bins(DATA.lazy(), "y", **given) == optbin.from_bins(DATA, "y", **given)


def test_psi_without_weights_reads_the_rows_once(passes):
    fit(DATA).psi(DATA.lazy())
    assert [it.columns for it in passes] == [FEATURES]


@pytest.mark.parametrize("later", [DATA[1:], DATA[:0], DATA.with_columns(pl.col("month") + 1)])
def test_a_source_that_changes_while_it_is_counted_again_is_an_error(later):
    with pytest.raises(ValueError, match="the data changed between two passes"):
        fit(DATA).stability(changing(DATA, later), "month")


def test_counting_again_refuses_what_it_would_in_memory():
    model, query = fit(DATA), DATA.lazy()
    with pytest.raises(ValueError, match="no rows"):
        model.psi(query.head(0))
    with pytest.raises(ValueError, match="no column `y` for the target"):
        model.refit(query.drop("y"))
    with pytest.raises(TypeError, match="`days`: it was fitted as integer but is now text"):
        model.psi(query.cast({"days": pl.String}))
    with pytest.raises(TypeError, match=r"needs its rows in memory.*\.collect\(\)"):
        model.split("normal", query, 0)


def test_a_transform_stays_lazy_and_can_be_sunk(tmp_path):
    model = fit(DATA.lazy())
    model.transform(DATA.lazy(), keep="y").sink_parquet(tmp_path / "woe.parquet")
    assert pl.read_parquet(tmp_path / "woe.parquet").equals(model.transform(DATA, keep="y"))


def test_a_score_stays_lazy():
    card = optbin.scorecard(fit(DATA.lazy()), DATA)
    assert card.score(DATA.lazy()).collect()["score"].equals(card.score(DATA))


def test_a_stream_that_ends_early_without_an_error_is_refused(monkeypatch):
    collect_batches = pl.LazyFrame.collect_batches

    def first_only(query, **_):
        yield next(iter(collect_batches(query, chunk_size=100)))

    monkeypatch.setattr(pl.LazyFrame, "collect_batches", first_only)
    with pytest.raises(ValueError, match="stopped reading after 100 rows"):
        optbin.obwoe(optbin.datasets.make_credit(1000).lazy(), "default")
