"""Loads a Polars frame into each SQL engine, and runs a statement on it."""

import datetime as dt
import sqlite3

import duckdb
import polars as pl
import pytest

MYSQL = ("mariadb", "mysql")
SERVERS = ("postgres", *MYSQL, "spark")
ENGINES = [
    "duckdb",
    "sqlite",
    *(pytest.param(name, marks=pytest.mark.services) for name in SERVERS),
]
# Each type in PostgreSQL, MariaDB or MySQL, and SQLite. Text gets a collation that ignores case.
TYPES = {
    pl.Float64: ("FLOAT8", "DOUBLE", "REAL"),
    pl.Float32: ("FLOAT4", "FLOAT", "REAL"),
    pl.Int64: ("BIGINT", "BIGINT", "INTEGER"),
    pl.Int8: ("SMALLINT", "TINYINT", "INTEGER"),
    pl.Decimal: ("NUMERIC(12, 3)", "DECIMAL(12, 3)", "REAL"),
    pl.Boolean: ("BOOLEAN", "BOOLEAN", "INTEGER"),
    pl.String: ("TEXT", "TEXT", "TEXT COLLATE NOCASE"),
    pl.Date: ("DATE", "DATE", "TEXT"),
    pl.Datetime: ("TIMESTAMP", "DATETIME(6)", "TEXT"),
    "zoned": ("TIMESTAMPTZ", "DATETIME(6)", "TEXT"),
    pl.Time: ("TIME", "TIME(6)", None),
    pl.Duration: ("INTERVAL", None, None),
}


def quoted(name, mark):
    return mark + name.replace(mark, mark * 2) + mark


class Database:
    """An engine whose table `data` is the frame of the last `load`."""

    def __init__(self, dialect, request):
        self.dialect = dialect
        local = {"duckdb": duckdb.connect, "sqlite": lambda: sqlite3.connect(":memory:")}
        self.link = local[dialect]() if dialect in local else request.getfixturevalue(dialect)

    def load(self, frame):
        """Returns the rows that the engine can hold, with their number in a column `row`."""
        if self.dialect in MYSQL:
            floats = [c for c, dtype in frame.schema.items() if dtype.is_float()]
            frame = frame.filter(True, *(pl.col(c).is_finite().fill_null(True) for c in floats))
        frame = frame.with_columns(row=pl.int_range(pl.len()))
        if self.dialect == "duckdb":
            self.link.register("source", frame.to_arrow())
            self.link.execute("CREATE OR REPLACE TABLE data AS FROM source")
        elif self.dialect == "spark":
            arrow = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
            made = self.link.createDataFrame(arrow)
            for name, dtype in frame.schema.items():
                if dtype == pl.Datetime and not dtype.time_zone:
                    made = made.withColumn(name, made[name].cast("timestamp_ntz"))
            made.createOrReplaceTempView("data")
        else:
            self._insert(frame)
        return frame

    def _insert(self, frame):
        at = {"postgres": 0, "mariadb": 1, "mysql": 1, "sqlite": 2}[self.dialect]
        mark, place = '"`"'[at], ["%s", "%s", "?"][at]

        def declared(name, dtype):
            kind = "zoned" if getattr(dtype, "time_zone", None) else dtype.base_type()
            return f"{quoted(name, mark)} {TYPES[kind][at]}"

        def stored(value):
            if self.dialect == "sqlite" and isinstance(value, dt.date):
                return value.isoformat()
            if self.dialect in MYSQL and getattr(value, "tzinfo", None):
                return value.astimezone(dt.timezone.utc)
            return value

        columns = ", ".join(declared(*column) for column in frame.schema.items())
        if self.dialect == "sqlite":
            frame = frame.with_columns(pl.col(pl.Decimal).cast(pl.String))
        self.execute("DROP TABLE IF EXISTS data")
        self.execute(f"CREATE TABLE data ({columns})")
        rows = [tuple(map(stored, row)) for row in frame.rows()]
        places = ", ".join([place] * frame.width)
        self.link.cursor().executemany(f"INSERT INTO data VALUES ({places})", rows)

    def execute(self, statement):
        if self.dialect == "spark":
            return self.link.sql(statement)
        cursor = self.link if self.dialect == "duckdb" else self.link.cursor()
        cursor.execute(statement)
        return cursor

    def run(self, statement):
        """The result of a statement that keeps `row`, in that order and without it."""
        result = self.execute(statement)
        if self.dialect == "spark":
            names, rows = result.columns, result.collect()
        else:
            names, rows = [column[0] for column in result.description], result.fetchall()
        rows = list(map(tuple, rows))
        frame = pl.DataFrame(rows, schema=names, orient="row", infer_schema_length=None)
        return frame.sort("row").drop("row")


@pytest.fixture(params=ENGINES)
def database(request):
    return Database(request.param, request)
