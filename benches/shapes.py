"""Fit and transform on awkward columns, through each interface, beside one read of the data.

Give row counts to run only those, or `wide`, `levels` or `import` for those tables.
"""

import subprocess
import sys
import warnings

import numpy as np
import optbin
import pandas as pd
import polars as pl
from timing import ms, report, seconds, times


def cases(n):
    """Each case's name, and a function that makes its column and options."""
    random = np.random.default_rng(1)
    x = random.normal(size=n)
    y = random.random(n) < 1 / (1 + np.exp(2 - x))
    ranks = ((x + 4) * 4).astype(np.int64).clip(0, 31)
    words = np.array([f"level {k}" for k in range(32)], dtype=object)
    series = pl.Series(x)
    makers = {
        "NumPy Float64": lambda: x,
        "Polars Float64": lambda: series,
        "pandas Float64": lambda: pd.Series(x),
        "Float32": lambda: x.astype(np.float32),
        "Int8": lambda: ranks.astype(np.int8),
        "Int64, long tail": lambda: np.exp(8 + 2 * x).astype(np.int64),
        "dates": lambda: pl.Series((19_000 + 200 * x).astype(np.int32)).cast(pl.Date),
        "nanosecond timestamps": lambda: pl.Series((1.7e18 + 1e16 * x).astype(np.int64)).cast(
            pl.Datetime("ns")
        ),
        "decimals": lambda: (series * 100).cast(pl.Decimal(12, 2)),
        "30% nulls": lambda: series.set(pl.Series(random.random(n) < 0.3), None),
        "pandas Int64 with nulls": lambda: pd.Series(ranks, dtype="Int64").mask(
            random.random(n) < 0.3
        ),
        "1,000 chunks": lambda: pl.concat(
            [series[at : at + n // 1000] for at in range(0, n, n // 1000)], rechunk=False
        ),
        "stride of 4": lambda: np.repeat(x, 4)[::4],
        "one far outlier": lambda: np.append(x[:-1], 1e300),
        "tiny range": lambda: 1 + x * 1e-11,
        "imputed mean": lambda: np.where(random.random(n) < 0.3, 0.0123, x),
        "booleans": lambda: pl.Series(x > 0),
        "Polars text": lambda: pl.Series(words.tolist()).gather(ranks),
        "Polars categorical": lambda: pl.Series(words.tolist(), dtype=pl.Categorical).gather(ranks),
        "pandas object text": lambda: pd.Series(words[ranks], dtype=object),
        "NumPy text": lambda: words.astype(str)[ranks],
    }
    options = {
        "whole weights": {"weights": random.integers(1, 4, n)},
        "fractional weights": {"weights": random.random(n)},
        "text target": {"target": pl.Series(["good", "bad"]).gather(y.astype(int)), "event": "bad"},
        "continuous target": {"target": x + random.normal(size=n), "target_type": "continuous"},
        "5 classes": {
            "target": (ranks + random.integers(0, 9, n)) // 8,
            "target_type": "multiclass",
        },
        "stable over 24 periods": {"stable_by": random.integers(0, 24, n)},
    }
    yield from ((name, make(), {"target": y}) for name, make in makers.items())
    yield from ((name, x, {"target": y, **extra}) for name, extra in options.items())


def single(n):
    x, y = np.ones(n), np.ones(n, dtype=np.int8)
    read = seconds(lambda: (x.max(), y.max()), 0.02)

    def row(name, column, options):
        binning = optbin.bin_feature(column, **options)
        fit = seconds(lambda: optbin.bin_feature(column, **options), 0.05, least=2)
        return (
            name,
            ms(fit),
            times(fit / read),
            ms(seconds(lambda: binning.transform(column), 0.02, least=2)),
        )

    header = ["column", "fit", f"of one read ({ms(read)})", "transform"]
    report(f"{n:,} rows", header, (row(*case) for case in cases(n)))


def calls(model, data):
    import pickle

    saved = pickle.dumps(model)
    yield "transform", lambda: model.transform(data)
    yield "transform to labels", lambda: model.transform(data, "bin")
    yield "summary", model.summary
    yield "table", model.table
    yield "pickle", lambda: pickle.dumps(model)
    yield "unpickle", lambda: pickle.loads(saved)
    yield "psi", lambda: model.psi(data)
    yield "to_sql", lambda: model.to_sql("postgres", table="t")


def time_calls(title, data, y):
    def rows():
        yield "obwoe", ms(seconds(lambda: optbin.obwoe(data, y), 0, least=1))
        for name, call in calls(optbin.obwoe(data, y), data):
            yield name, ms(seconds(call, 0, least=1))

    report(title, ["call", "time"], rows())


def wide(columns=5000, n=1000):
    random = np.random.default_rng(2)
    y = random.random(n) < 0.2
    matrix = random.normal(size=(n, columns)) + 0.3 * y[:, None]
    time_calls(f"{columns:,} Polars columns of {n:,} rows", pl.DataFrame(matrix), y)
    time_calls(f"{columns:,} pandas columns of {n:,} rows", pd.DataFrame(matrix), y)


def levels(count=1_000_000, n=3_000_000):
    random = np.random.default_rng(3)
    data = pl.DataFrame({"x": random.permutation(n) % count}).select(
        x="ID-" + pl.col("x").cast(pl.String)
    )
    time_calls(f"{count:,} levels in {n:,} rows", data, random.random(n) < 0.2)
    print(f"\nPolars' group_by count of it: {ms(seconds(lambda: data.group_by('x').len(), 0))}")


def importing():
    script = (
        "from time import *; import numpy, polars; t = time(); import optbin; print(time() - t)"
    )
    cost = np.median(
        [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)]
    )
    print(f"\n`import optbin` after NumPy and Polars: {ms(cost)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", optbin.OptbinWarning)
    tables = {"wide": wide, "levels": levels, "import": importing}
    for name in sys.argv[1:] or ["1000", "100000", "10000000", *tables]:
        tables[name]() if name in tables else single(int(name))
