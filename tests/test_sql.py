"""SQL gives what Python gives, on real engines."""

import datetime as dt
import math
import sqlite3
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import optbin
import polars as pl
import pytest
import sqlglot
from databases import MYSQL, Database
from optbin._export.sql import DIALECTS, Printer
from optbin._export.sql.spelling import sqlite_double
from polars.testing import assert_frame_equal
from support import AWKWARD, K, N, S, rows

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
OUTPUTS = ("index", "bin", "woe", "event_rate")
NAMES = ["select", "it's", 'a "b"', "a`b", "a]b", "back\\slash", "a,b", "é", "a.b", "x y", "{0}"]


def one_bin_each(values, dtype=None, name="x", **options):
    """A model with a bin for each value, whose event rates rise in the order given."""
    counts = {value: (20 + 4 * at, 220 - 4 * at) for at, value in enumerate(values)}
    data = rows(counts, dtype).rename({"x": name})
    limits = {"max_bins": len(values), "min_bins": len(values), "bin_cutoff": 0.0}
    model = optbin.obwoe(data, "y", name, **limits, **options)
    assert model.table().height == len(values)
    return model


def agree(database, model, frame, outputs=("index", "woe")):
    frame = database.load(frame)
    for output in outputs:
        found = database.run(model.to_sql(database.dialect, output=output, keep="row"))
        wanted = model.transform(frame, output)
        wanted = wanted.cast(pl.Int64) if output == "index" else wanted
        wanted = wanted.cast(pl.String) if output == "bin" else wanted
        assert_frame_equal(found, wanted, rel_tol=0, abs_tol=1e-12)


def beside(cuts, kind=np.float64):
    values = np.array(cuts, dtype=kind)
    return np.concatenate([values, *(np.nextafter(values, kind(end)) for end in ("inf", "-inf"))])


def test_every_output_of_a_whole_model(database):
    loans = optbin.datasets.make_credit(3000, seed=1).drop("application_date", "month")
    codes = {"bureau_score": [-999], "months_since_late": {"no history": [-1, -2]}}
    model = optbin.obwoe(loans[:2000], "default", special_values=codes)
    agree(database, model, loans[2000:], OUTPUTS)


def test_values_at_and_beside_each_cut(database):
    third = 1 / 3
    values = [-1e300, -2.5, -0.1, -1e-300, 0.0, 0.5e-300, 1.5e-300, 0.05, 0.15, third]
    model = one_bin_each([*values, math.nextafter(third, 1), 1e22, 1e300, None])
    cuts = model["x"].cutpoints
    assert {1e-300, 0.1, third} <= set(cuts)
    extremes = [None, math.nan, math.inf, -math.inf, -0.0, 5e-324, 1.7976931348623157e308]
    agree(database, model, pl.DataFrame({"x": [*beside(cuts).tolist(), *extremes]}))


def test_a_model_of_float32_reads_columns_of_either_width(database):
    model = one_bin_each([0.05, 0.15, 0.25, 0.7], pl.Float32, special_values=[0.7])
    assert model["x"].cutpoints == [0.1, 0.2]
    narrow = pl.DataFrame({"x": beside([0.1, 0.2, 0.7], np.float32)})
    agree(database, model, narrow)
    assert database.run(model.to_sql(database.dialect, output="index"))["x_index"][0] == 0
    agree(database, model, pl.DataFrame({"x": beside([0.1, 0.2, 0.7])}))


def test_a_column_of_another_numerical_type(database):
    model = one_bin_each([0.05, 0.15, 2.5, 3.5])
    decimals = [Decimal(text) for text in ("0.099", "0.100", "0.101", "3.000", "3.001")]
    agree(database, model, pl.DataFrame({"x": pl.Series(decimals, dtype=pl.Decimal(12, 3))}))
    agree(database, model, pl.DataFrame({"x": [0, 1, 3, 4, None]}))
    floats = pl.DataFrame({"x": [1.0, 1.5, 2.0, math.nan, None]})
    agree(database, one_bin_each([1, 2, 3, None]), floats)


def test_integers_past_2_to_the_53(database):
    big = [-(2**62) - 1, 5, 2**53, 2**53 + 1, 2**53 + 2, 2**62 + 1]
    frame = pl.DataFrame({"x": [value + step for value in big for step in (-1, 0, 1)]})
    agree(database, one_bin_each(big, special_values=[2**62 + 1]), frame)
    agree(database, one_bin_each(big, categorical=["x"]), frame)


def test_infinity_as_a_special_value_a_level_and_a_bin(database):
    values = [-math.inf, 1.0, 2.5, math.inf]
    frame = pl.DataFrame({"x": [*values, 1.7976931348623157e308, -1.7976931348623157e308, None]})
    agree(database, one_bin_each(values, special_values=[math.inf, -math.inf]), frame)
    agree(database, one_bin_each(values, categorical=["x"]), frame)
    agree(database, one_bin_each(values), frame)


MOMENT = dt.datetime(2024, 3, 31, 0, 59, 59, 999_999)
TICK = dt.timedelta(microseconds=1)
TIMES = {
    "date": [dt.date(1969, 12, 30) + dt.timedelta(days=days) for days in range(9)],
    "timestamp": [MOMENT + TICK * ticks for ticks in range(-4, 5)],
    "zoned": [
        (MOMENT + TICK * ticks).replace(tzinfo=dt.timezone.utc).astimezone(ZoneInfo("Europe/Oslo"))
        for ticks in range(-4, 5)
    ],
    "time": [(MOMENT + TICK * ticks).time() for ticks in range(-4, 5)],
    "duration": [dt.timedelta(days=days) + TICK * t for days in (-400, 0, 400) for t in (-1, 0, 1)],
}
REFUSED = {"sqlite": {"time", "duration"}, "spark": {"time"}} | {it: {"duration"} for it in MYSQL}


@pytest.mark.parametrize("kind", TIMES)
def test_dates_and_times(database, kind):
    values = TIMES[kind]
    model = one_bin_each(values[1::2], special_values=[values[7]])
    if kind in REFUSED.get(database.dialect, ()):
        with pytest.raises(ValueError, match=f"column `x`: .* no exact {kind} type"):
            model.to_sql(database.dialect)
    else:
        agree(database, model, pl.DataFrame({"x": [*values, None]}))


def test_nanosecond_cuts_on_a_microsecond_column(database):
    nanos = pl.Series([1_700_000_000_000_000_000 + n for n in (-1, 999, 1000, 2600, 4001)])
    fine = nanos.cast(pl.Datetime("ns"))
    data = rows({n: (20 + 10 * at, 100) for at, n in enumerate(nanos)}).cast({"x": fine.dtype})
    model = optbin.obwoe(data, "y", "x", special_values=[fine.to_numpy()[-1]])
    micros = pl.int_range(-2, 6, eager=True) + 1_700_000_000_000_000
    agree(database, model, pl.DataFrame({"x": micros.cast(pl.Datetime("us"))}))
    if database.dialect == "duckdb":
        agree(database, model, pl.DataFrame({"x": fine}))


def test_booleans(database):
    agree(database, one_bin_each([False, True]), pl.DataFrame({"x": [True, None, False]}), OUTPUTS)


def test_awkward_levels_stay_text_and_stay_distinct(database):
    model = one_bin_each([*AWKWARD, None], special_values=["NULL"])
    frame = pl.DataFrame({"x": [*AWKWARD, None, "a  ", "Á", "SELECT", "missing", " ", "7.0"]})
    agree(database, model, frame, ("index", "bin"))
    found = database.run(model.to_sql(database.dialect, output="index", keep="row"))["x_index"]
    assert found.n_unique() == len(AWKWARD) + 2


def test_a_column_that_ignores_case(database):
    table = {
        "duckdb": "SELECT x COLLATE NOCASE AS x, row FROM data",
        "spark": "SELECT x COLLATE UTF8_LCASE AS x, row FROM data",
        "postgres": "SELECT x COLLATE folded AS x, row FROM data",
        **dict.fromkeys(MYSQL, "SELECT CONVERT(x USING latin1) AS x, `row` FROM data"),
        "sqlite": "SELECT * FROM data",
    }[database.dialect]
    if database.dialect == "postgres":
        how = "provider = icu, locale = 'und-u-ks-level1', deterministic = false"
        database.execute(f"CREATE COLLATION folded ({how})")
    database.load(pl.DataFrame({"x": ["a", "A", "á", "Á"]}))
    query = one_bin_each(["a", "A", "á"]).to_sql(database.dialect, "folded", output="index")
    assert database.run(f"WITH folded AS ({table}) {query}")["x_index"].to_list() == [0, 1, 2, -1]


@pytest.mark.services
def test_server_settings_do_not_change_what_text_means(request):
    settings = {
        "postgres": ("SET standard_conforming_strings = off", "RESET ALL"),
        "mariadb": ("SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'", "SET sql_mode = DEFAULT"),
        "mysql": ("SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'", "SET sql_mode = DEFAULT"),
    }
    for dialect, (change, restore) in settings.items():
        database = Database(dialect, request)
        database.load(pl.DataFrame({"x": AWKWARD}))
        database.execute(change)
        found = database.run(one_bin_each(AWKWARD).to_sql(dialect, output="index"))
        database.execute(restore)
        assert found["x_index"].to_list() == list(range(len(AWKWARD)))


def test_awkward_column_names(database):
    # MariaDB and MySQL allow no name that ends in a space.
    names = NAMES + ["padded "] * (database.dialect not in MYSQL)
    data = rows(N).select("y", *(pl.col("x").alias(name) for name in names))
    agree(database, optbin.obwoe(data, "y"), data.unique(maintain_order=True).drop("y"))


def test_thousands_of_levels(database):
    levels = [f"level {k}" for k in range(2500)]
    model = optbin.obwoe(rows({**K, **dict.fromkeys(levels, (0, 1))}), "y")
    assert max(map(len, model["x"].groups)) > 2000
    agree(database, model, pl.DataFrame({"x": [*levels[::7], "a", "c", "new"]}))


@pytest.mark.parametrize("missing", ["separate", "nearest", "worst"])
@pytest.mark.parametrize("unseen", ["neutral", "worst"])
def test_policies_carry_through(database, missing, unseen):
    data = rows(S).with_columns(text=pl.col("x").cast(pl.String), full=pl.col("x").fill_null(3))
    model = optbin.obwoe(data, "y", special_values=[-999, -888, -7], missing=missing, unseen=unseen)
    x = pl.Series([1, 2, 3, None, -999, -888, -7, 9])
    agree(database, model, pl.DataFrame({"x": x, "text": x.cast(pl.String), "full": x}), ["woe"])


def test_unseen_values_give_null_under_the_error_policy(database):
    database.load(pl.DataFrame({"x": ["c", "z", None]}))
    query = optbin.obwoe(rows(K), "y", unseen="error").to_sql(database.dialect)
    assert database.run(query)["x_woe"].to_list() == [pytest.approx(0.784119, abs=1e-6), None, None]


def test_a_feature_that_had_no_regular_row(database):
    data = rows({None: (30, 20), -1: (10, 40)})
    model = optbin.obwoe(data, "y", special_values=[-1])
    agree(database, model, pl.DataFrame({"x": [None, -1, 5]}))


def test_a_column_per_class(database):
    data = pl.DataFrame({"x": [1, 2, 3] * 100, "y": list("aabbcca") * 42 + list("abcabc")})
    agree(database, optbin.obwoe(data, "y", target_type="multiclass"), data[:3], OUTPUTS)


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_ansi_finds_nan_where_an_engine_has_it(database):
    database.load(pl.DataFrame({"x": [math.nan, math.inf, -math.inf, 0.0]}))
    query = one_bin_each([1.0, 2.0, None]).to_sql(output="index")
    assert database.run(query)["x_index"].to_list() == [2, 1, 0, 0]


def test_sqlite_reads_every_float_exactly():
    random = np.random.default_rng(0)
    anything = random.integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    short = [round(x, k % 12) for k, x in enumerate(random.normal(size=3000).tolist())]
    link = sqlite3.connect(":memory:")
    for number in [*anything[np.isfinite(anything)].tolist(), *short, 5e-324, 2.0**53]:
        assert link.execute(f"SELECT {sqlite_double(number)}").fetchone() == (number,)


def test_sqlite_refuses_an_absent_column():
    link = sqlite3.connect(":memory:")
    link.execute("CREATE TABLE data (other)")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        link.execute(one_bin_each([1, 2]).to_sql("sqlite"))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses(dialect):
    reader = {"ansi": None, "sqlserver": "tsql", "mariadb": "mysql"}.get(dialect, dialect)
    models = [one_bin_each([-0.15, -0.05, 1e-300, math.inf], special_values=[math.inf])]
    models += [one_bin_each([False, True], name=name) for name in NAMES]
    models += [one_bin_each(TIMES[kind][::3]) for kind in TIMES if kind in DIALECTS[dialect].times]
    for model in [*models, one_bin_each(AWKWARD)]:
        for output in OUTPUTS:
            name, names = f"{model.features[0]}_{output}", None
            if (refused := DIALECTS[dialect].bad_in_name) and refused.search(name):
                name, names = "plain", {name: "plain"}
            statement = model.to_sql(dialect, "risk.loans", output=output, names=names)
            (tree,) = sqlglot.parse(statement, reader)
            assert tree.selects[-1].alias == name
            assert [part.name for part in tree.find(sqlglot.exp.Table).parts] == ["risk", "loans"]
    assert len(list(tree.find_all(sqlglot.exp.In))) == len(AWKWARD)


def test_keep_and_table():
    model = one_bin_each([1, 2])
    assert model.to_sql("duckdb").startswith("SELECT\n  *,\n")
    assert model.to_sql("oracle", "t").startswith('SELECT\n  "t".*,\n')
    assert model.to_sql("duckdb", keep=False).startswith("SELECT\n  CAST(CASE")
    assert model.to_sql("sqlserver", ("dbo", "a.b")).endswith("FROM [dbo].[a.b]")


def test_bad_arguments_are_named():
    model = one_bin_each(["a", "b\0"])
    with pytest.raises(ValueError, match=r"'postgresql'.*ansi, postgres, mysql.*sqlite"):
        model.to_sql("postgresql")
    with pytest.raises(ValueError, match=r"column `x`: .*NUL"):
        model.to_sql("postgres")
    with pytest.raises(ValueError, match="`table` can't be ''"):
        model.to_sql("spark", "")
    with pytest.raises(ValueError, match="`output` can't be"):
        model.to_sql("spark", output="points")
    with pytest.raises(ValueError, match="second column `x_woe`"):
        model.to_sql("spark", keep=["x_woe"])
    with pytest.raises(ValueError, match="would expand"):
        one_bin_each([1, 2], name="${x}").to_sql("spark")


def test_a_term_on_two_columns_is_a_case_in_a_case(database):
    first, second = (one_bin_each([1, 2, 3], name=name) for name in "ab")
    axes = [it._scorers.of("woe").plan({})["terms"][0]["map"]["axis"] for it in (first, second)]
    pair = {"kind": "pair", "axes": axes, "cells": [int(a < b) for a in range(4) for b in range(4)]}
    plan = {"terms": [{"name": "less", "map": pair, "values": [0, 1]}], "total": None}
    plan["ranks"] = None
    rows = database.load(pl.DataFrame({"a": [1, 1, 2, 3, 2], "b": [1, 2, 1, 3, 3]}))
    case = Printer(DIALECTS[database.dialect]).columns(plan)["less"]
    statement = first.to_sql(database.dialect, keep="row").replace("SELECT", f"SELECT {case} AS x,")
    assert database.run(statement)["x"].to_list() == (rows["a"] < rows["b"]).to_list()


@pytest.mark.parametrize(
    ("kind", "literals"),
    [
        ("CHAR(5)", ["'a'", "'bb'", "'ccc'"]),
        ("REAL", ["0.1", "0.3", "0.7"]),
        ("FLOAT", ["0.1", "0.3", "0.7"]),
        ("TIMESTAMP", ["'1500-01-01 00:00:00'", "'2024-01-01 00:00:00'", "'9999-12-31 00:00:00'"]),
    ],
)
@pytest.mark.parametrize("is_special", [False, True])
def test_the_table_that_a_driver_read_for_the_fit(database, kind, literals, is_special):
    if database.dialect == "spark":
        pytest.skip("Spark has no driver that changes a type")
    kind = "DATETIME" if kind == "TIMESTAMP" and database.dialect in MYSQL else kind
    database.execute("DROP TABLE IF EXISTS data")
    database.execute(f"CREATE TABLE data (x {kind}, y INTEGER)")
    made = [f"({it}, {int(n < 5 + 15 * at)})" for at, it in enumerate(literals) for n in range(50)]
    database.execute(f"INSERT INTO data VALUES {', '.join(made)}")
    read = list(database.execute("SELECT x, y FROM data").fetchall())
    frame = pl.DataFrame(read, schema=["x", "y"], orient="row")
    model = optbin.obwoe(frame, "y", "x", special_values=[read[-1][0]] if is_special else None)
    sql = model.to_sql(database.dialect, output="index", keep=False, types={"x": kind})
    found = [index for (index,) in database.execute(sql).fetchall()]
    assert found == model.transform(frame, "index")["x_index"].to_list()
    assert len(set(found)) == 3


def test_an_output_is_never_confused_or_cut_short():
    long = one_bin_each([1, 2], name="x" * 61)
    with pytest.raises(ValueError, match="longer than the 63"):
        long.to_sql("postgres")
    assert 'AS "w"' in long.to_sql("postgres", names={"x" * 61 + "_woe": "w"})
    with pytest.raises(ValueError, match="second column `X_WOE`"):
        one_bin_each([1, 2]).to_sql("duckdb", keep=["X_WOE"])
