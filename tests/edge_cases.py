"""One model over every column type, and rows at and beside each of its boundaries."""

import math
from decimal import Decimal

import numpy as np
import optbin
import polars as pl

LONG = "a level of more than twelve bytes"
LEVELS = ["own", "", LONG, "Missing", "zero\0byte", "é"]
ROWS = 150


def _ticks(dtype, start):
    return pl.Series([start + 1000 * step for step in range(6)]).cast(dtype)


# Six values of each type, in rising order of risk.
VALUES = {
    "f64": pl.Series([-1e300, -0.1, 0.0, 0.1, math.nextafter(0.1, 1), 1e300]),
    "f32": pl.Series([-2.5, 0.1, 0.2, 0.3, 7.0, 1e30], dtype=pl.Float32),
    "i8": pl.Series([-128, -3, 0, 1, 50, 127], dtype=pl.Int8),
    "i16": pl.Series([-300, -3, 0, 1, 50, 300], dtype=pl.Int16),
    "i32": pl.Series([-(2**31), -3, 0, 1, 50, 2**31 - 1], dtype=pl.Int32),
    "i64": pl.Series([-(2**63), 0, 2**53, 2**53 + 1, 2**53 + 2, 2**63 - 1]),
    "u8": pl.Series([0, 1, 2, 100, 200, 255], dtype=pl.UInt8),
    "u32": pl.Series([0, 1, 2, 100, 2**31, 2**32 - 1], dtype=pl.UInt32),
    "u64": pl.Series([0, 1, 2**63, 2**63 + 1, 2**64 - 2, 2**64 - 1], dtype=pl.UInt64),
    "decimal": pl.Series([Decimal(x) for x in ["-1.10", "0.10", "0.11", "0.30", "9.99", "1e6"]]),
    "date": _ticks(pl.Date, -1000),
    "nanoseconds": _ticks(pl.Datetime("ns"), 10**18),
    "zoned": _ticks(pl.Datetime("ms", "Europe/Paris"), 10**12),
    "duration": _ticks(pl.Duration("us"), -2000),
    "time": _ticks(pl.Time, 10**12),
    "flag": pl.Series([False] * 3 + [True] * 3),
    "text": pl.Series(LEVELS),
    "categorical": pl.Series(LEVELS, dtype=pl.Categorical),
    "enum": pl.Series(LEVELS, dtype=pl.Enum([*LEVELS, "boat"])),
    "codes": pl.Series([7, 3, 2**53 + 1, 2**53, -1, 0]),
}
SPECIALS = {"f64": [-999.0, -888.0], "i32": [-999, -888], "text": ["n/a", "refused"]}


def training():
    """Each value and, in most columns, null and the first special value, with their own rates."""
    columns = {}
    for name, values in VALUES.items():
        special = pl.Series([SPECIALS.get(name, [None])[0]], dtype=values.dtype)
        last = values[:1] if name in ("u8", "enum") else special.clear(1)
        whole = pl.concat([values, values[5:] if name in ("u8", "enum") else special, last])
        columns[name] = whole.gather(np.repeat(np.arange(8), ROWS))
    events = [row < count for count in (5, 20, 45, 75, 105, 135, 120, 12) for row in range(ROWS)]
    return pl.DataFrame(columns).with_columns(y=pl.Series(events))


def model(**options):
    return optbin.obwoe(
        training(), "y", list(VALUES), special_values=SPECIALS, categorical="codes", **options
    )


def probes(fitted):
    """Training values, cuts and their neighbours, extremes, and missing, special and new values."""
    columns = {name: _probes(name, values, fitted[name]) for name, values in VALUES.items()}
    height = max(map(len, columns.values()))
    return pl.DataFrame({name: c.gather(np.arange(height) % len(c)) for name, c in columns.items()})


def _probes(name, values, binning):
    dtype, more = values.dtype, [None, *SPECIALS.get(name, [])]
    if dtype.is_float():
        cuts = np.array(binning.cutpoints, "f4" if dtype == pl.Float32 else "f8")
        more += np.concatenate(
            [cuts, *(np.nextafter(cuts, end) for end in (-np.inf, np.inf))]
        ).tolist()
        more += [math.nan, math.inf, -math.inf, -0.0]
    elif dtype.is_decimal():
        more += [
            Decimal(f"{cut:.2f}") + Decimal(k) / 100
            for cut in binning.cutpoints
            for k in (-1, 0, 1)
        ]
    elif dtype.is_integer():
        more += [cut + 1 for cut in binning.cutpoints] + [5]
    elif dtype.is_temporal():
        step = 1000 if name in ("nanoseconds", "time") else 1  # Python's own types stop at µs
        values = pl.concat([(values.to_physical() + k * step).cast(dtype) for k in (-1, 0, 1)])
    elif dtype != pl.Boolean:
        more += ["boat"]
    return pl.concat([values, pl.Series(more, dtype=dtype)])


def expected_ids(binning, values):
    """Each value's bin by plain comparison with the published cuts and groups; -1 if unseen."""
    table = binning.table(frame="polars")
    ids = dict(zip(table["bin"], table["bin_id"], strict=True))
    cuts = binning.cutpoints
    cuts = np.float32(cuts).tolist() if values.dtype == pl.Float32 else cuts

    def bin_of(value):
        if value is None or value != value:
            return ids.get("Missing", -1)
        if value in binning.params["special_values"]:
            return ids.get(f"Special: {value}".removesuffix(".0"), -1)
        if binning.type == "categorical":
            return next((at for at, group in enumerate(binning.groups) if value in group), -1)
        value = float(value) if isinstance(value, Decimal) else value
        return sum(cut < value for cut in cuts)

    return [bin_of(value) for value in values]
