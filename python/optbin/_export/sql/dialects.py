"""What differs between the dialects. In a template, `{0}` is a column or a literal's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from optbin import _core
from optbin._export.sql import spelling


@dataclass(frozen=True)
class Dialect:
    name: str = "ansi"
    identifier: Callable[[str], str] = spelling.double_quoted
    text: Callable[[str], str] = spelling.standard_text
    #: A float that a column is compared with, where an error in its last bit would move a row.
    bound: Callable[[float], str] = spelling.with_exponent
    double: str = "DOUBLE PRECISION"
    #: The default holds whether NaN is unordered or the greatest number. None: there is no NaN.
    is_nan: str | None = "NOT ({0} <= 0 OR -{0} <= 0)"
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    #: How a column of each type is read, so that values compare as they do in optbin.
    views: Mapping[str, str] = field(default_factory=dict)
    #: What the view of a text column appends, where comparisons ignore trailing spaces.
    text_end: str = ""
    #: The literal of each type of time. A type that is absent has no counterpart.
    times: Mapping[str, str] = field(default_factory=dict)
    #: The most decimals of a second that a column can hold, if not six, by type.
    decimals: Mapping[str, int] = field(default_factory=dict)
    #: The literal of a timestamp with nanoseconds, if it is another.
    fine_timestamp: str | None = None
    star: str = "*"
    #: The names of the 4-byte float.
    float32: tuple[str, ...] = ("real", "float4")
    #: A float of unknown width as drivers give it, if that is the decimal which it prints as.
    float_as_read: str | None = None
    #: A CHAR of some length as drivers give it, if its view strips the padding.
    padded: str | None = None
    #: The most characters, or bytes, of an output's name.
    longest_name: int = 128
    counts_bytes: bool = False
    #: Whether names that differ only in case are two names.
    keeps_case: bool = False
    bad_in_name: re.Pattern[str] | None = None
    #: An expression `{1}` of `v`, where `v` is the value `{0}`. Without one, the value is repeated.
    let: str | None = "(SELECT {1} FROM (SELECT {0} AS v) t)"
    #: The number of some ascending `{1}` that `{0}` has reached, if there is a function for that.
    steps: str | None = None
    #: Of some integers `{0}`, that which has `{1}` greater and `{2}` smaller ones. Then the text
    #: between each two of them.
    nth: tuple[str, str] | None = (
        "(SELECT k FROM (VALUES ({0})) t (k) ORDER BY k DESC "
        "OFFSET {1} ROWS FETCH FIRST 1 ROWS ONLY)",
        "), (",
    )
    greatest: str = "GREATEST"
    remainder: str = "MOD({0}, {1})"
    bigint: str = "BIGINT"


_ANY_LENGTH = 1 << 30
_DATE = {"date": "DATE '{0}'"}
_TIME = {"time": "TIME '{0}'"}
_NAIVE = {**_DATE, "timestamp": "TIMESTAMP '{0}'"}
_STANDARD = {**_NAIVE, **_TIME, "zoned": "TIMESTAMP WITH TIME ZONE '{0}+00:00'"}
_SECONDS = {"duration": "INTERVAL '{0} seconds'"}
_NANOSECONDS = dict.fromkeys(["timestamp", "zoned", "time"], 9)
# SQLite keeps times as ISO 8601 text. This is that text in UTC, with nine decimals.
_SQLITE_MOMENT = (
    "datetime(substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789'))"
    " || substr(printf('%.9f', '0' || substr({0}, 20)), 2)"
)

_BY_UNION = ("(SELECT {0} ORDER BY 1 DESC LIMIT 1 OFFSET {1})", " UNION ALL SELECT ")

_MYSQL = Dialect(
    "mysql",
    let=None,
    steps="INTERVAL({0}, {1})",
    nth=_BY_UNION,
    bigint="SIGNED",
    identifier=spelling.backquoted,
    text=spelling.mysql_text,
    double="DOUBLE",
    is_nan=None,
    views={"text": "CAST(CONVERT({0} USING utf8mb4) AS BINARY)"},
    times={**_NAIVE, **_TIME, "zoned": "TIMESTAMP '{0}'"},
    float32=("float", "float4"),
    float_as_read="CAST(CAST({0} AS CHAR(80)) AS DOUBLE)",
    longest_name=64,
    bad_in_name=re.compile(r"^[\0- ]| $|[\U00010000-\U0010ffff]"),
)
_SPARK = Dialect(
    "spark",
    let="element_at(transform(array({0}), v -> {1}), 1)",
    nth=("get(sort_array(array({0}), false), {1})", ", "),
    identifier=spelling.spark_identifier,
    text=spelling.escaped_text,
    double="DOUBLE",
    is_nan="isnan({0})",
    views={"text": "CAST({0} AS STRING) COLLATE UTF8_BINARY"},
    float32=("float", "real"),
    longest_name=255,
    times={
        **_DATE,
        "timestamp": "TIMESTAMP_NTZ '{0}'",
        "zoned": "TIMESTAMP '{0}+00:00'",
        "duration": "INTERVAL '{0}' SECOND",
    },
)
_ALL = [
    Dialect(times=_STANDARD, keeps_case=True),
    Dialect(
        "postgres",
        let="(SELECT {1} FROM (SELECT {0} AS v OFFSET 0) t)",
        text=spelling.postgres_text,
        is_nan="{0} = 'NaN'",
        # A cast to text would strip the padding that a driver gives with CHAR(n).
        views={"text": 'CONCAT({0}) COLLATE "C"'},
        float_as_read="CAST(CAST({0} AS TEXT) AS DOUBLE PRECISION)",
        longest_name=63,
        counts_bytes=True,
        keeps_case=True,
        times={**_STANDARD, **_SECONDS},
    ),
    _MYSQL,
    replace(_MYSQL, name="mariadb"),
    Dialect(
        "sqlserver",
        remainder="({0} % {1})",
        identifier=spelling.bracketed,
        text=spelling.sqlserver_text,
        double="FLOAT",
        is_nan=None,
        booleans=("0", "1"),
        views={"text": "(CAST({0} AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_100_BIN2"},
        text_end="|",
        times={
            "date": "CAST('{0}' AS DATE)",
            "timestamp": "CAST('{0}' AS DATETIME2)",
            "zoned": "CAST('{0} +00:00' AS DATETIMEOFFSET)",
            "time": "CAST('{0}' AS TIME)",
        },
        decimals=dict.fromkeys(_NANOSECONDS, 7),
    ),
    Dialect(
        "oracle",
        let="(SELECT {1} FROM (SELECT {0} AS v FROM dual))",
        nth=(
            "(SELECT k FROM (SELECT {0} AS k FROM dual) ORDER BY k DESC "
            "OFFSET {1} ROWS FETCH FIRST 1 ROWS ONLY)",
            " AS k FROM dual UNION ALL SELECT ",
        ),
        bigint="NUMBER(19)",
        bound=spelling.oracle_double,
        double="BINARY_DOUBLE",
        is_nan="{0} = BINARY_DOUBLE_NAN",
        booleans=("0", "1"),
        times={**_NAIVE, "zoned": "TIMESTAMP '{0} +00:00'"},
        decimals=_NANOSECONDS,
        star="{0}.*",
        float32=("binary_float",),
        counts_bytes=True,
        keeps_case=True,
        bad_in_name=re.compile('"'),
    ),
    _SPARK,
    replace(
        _SPARK,
        name="hive",
        let=None,
        nth=("sort_array(array({0}))[{2}]", ", "),
        remainder="({0} % {1})",
        is_nan=Dialect.is_nan,
        views={"text": "CAST({0} AS STRING)"},
        padded="RPAD({0}, {1}, ' ')",
        longest_name=128,
        bad_in_name=re.compile("[.:]"),
        times=_NAIVE,
        decimals=_NANOSECONDS,
    ),
    replace(_SPARK, name="databricks"),
    Dialect(
        "bigquery",
        nth=("(SELECT k FROM UNNEST([{0}]) AS k ORDER BY k DESC LIMIT 1 OFFSET {1})", ", "),
        bigint="INT64",
        identifier=spelling.bigquery_identifier,
        text=spelling.escaped_text,
        double="FLOAT64",
        is_nan="IS_NAN({0})",
        longest_name=300,
        bad_in_name=re.compile(r"""[!"$()*,./;?@\[\\\]^`{}~]"""),
        views={"text": "COLLATE({0}, '')"},
        times={**_DATE, **_TIME, "timestamp": "DATETIME '{0}'", "zoned": "TIMESTAMP '{0}+00:00'"},
    ),
    Dialect(
        "snowflake",
        let=None,
        nth=("CAST(GET(ARRAY_SORT(ARRAY_CONSTRUCT({0}), FALSE), {1}) AS BIGINT)", ", "),
        text=spelling.escaped_text,
        bound=spelling.cast_double,
        is_nan="{0} = 'NaN'",
        views={"text": "COLLATE({0}, 'utf8')"},
        float32=(),
        longest_name=255,
        keeps_case=True,
        times={
            **_DATE,
            **_TIME,
            "timestamp": "CAST('{0}' AS TIMESTAMP_NTZ)",
            "zoned": "CAST('{0} +00:00' AS TIMESTAMP_TZ)",
        },
        decimals=_NANOSECONDS,
    ),
    Dialect(
        "redshift",
        let=None,
        nth=None,
        text=spelling.redshift_text,
        bound=spelling.cast_double,
        is_nan="{0} = 'NaN'",
        views={"text": "COLLATE({0} || '|', 'case_sensitive')"},
        text_end="|",
        times=_STANDARD,
        longest_name=127,
        counts_bytes=True,
    ),
    Dialect(
        "duckdb",
        let=None,
        nth=("list_reverse_sort([{0}])[{1} + 1]", ", "),
        double="DOUBLE",
        is_nan="isnan({0})",
        views={"text": 'CAST({0} AS VARCHAR) COLLATE "binary"', "time": "CAST({0} AS TIME_NS)"},
        times={
            **_STANDARD,
            **_SECONDS,
            "time": "CAST('{0}' AS TIME_NS)",
        },
        decimals={"timestamp": 9, "time": 9},
        fine_timestamp="CAST('{0}' AS TIMESTAMP_NS)",
        float32=("float", "real", "float4"),
        longest_name=_ANY_LENGTH,
    ),
    Dialect(
        "sqlite",
        nth=_BY_UNION,
        greatest="MAX",
        remainder="({0} % {1})",
        bigint="INTEGER",
        # In double quotes, a name that no column has would be read as text.
        identifier=spelling.backquoted,
        bound=spelling.sqlite_double,
        double="REAL",
        float32=(),
        longest_name=_ANY_LENGTH,
        is_nan=None,
        booleans=("0", "1"),
        views={
            "text": "CAST({0} AS TEXT) COLLATE BINARY",
            "date": "date({0})",
            "timestamp": _SQLITE_MOMENT,
            "zoned": _SQLITE_MOMENT,
        },
        times=dict.fromkeys(["date", "timestamp", "zoned"], "'{0}'"),
        decimals=_NANOSECONDS,
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _ALL}


def dialect_named(name: str) -> Dialect:
    if not isinstance(name, str) or name.lower() not in DIALECTS:
        hint = _core.nearest(str(name), list(DIALECTS))
        raise ValueError(f"`dialect` can't be {name!r}; choose one of {', '.join(DIALECTS)}{hint}")
    return DIALECTS[name.lower()]
