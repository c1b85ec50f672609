"""Python objects as one typed column."""

from __future__ import annotations

import datetime as dt
import numbers
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_SORTS: list[tuple[Any, str]] = [
    (str, "text"),
    (bool | np.bool_, "boolean"),
    (dt.timedelta | np.timedelta64, "duration"),
    (numbers.Integral, "integer"),
    (numbers.Real | Decimal, "float"),
    (dt.datetime | np.datetime64, "timestamp"),
    (dt.date, "date"),
    (dt.time, "time"),
]
_MAY_BE_NAN = (float, np.floating, Decimal, dt.datetime, np.datetime64, np.timedelta64)


def typed(items: list[Any], name: str) -> pl.Series | str:
    """The items as a Series, or the name of their type if it can't be binned.

    None, NaN and pandas' NA and NaT are missing.
    """
    kinds = set(map(type, items)) - {type(None)}
    if kinds == {float}:
        return pl.Series(items, dtype=pl.Float64)
    if kinds - {str, int, bool, dt.date}:
        items = [None if _is_missing(item) else item for item in items]
        kinds = set(map(type, items)) - {type(None)}
    sorts = set(map(_sort_of, kinds))
    if "text" in sorts and sorts <= {"text", "integer", "float"}:
        # Numbers among text are what a reader makes of a column with a stray word in it.
        return _text(items if kinds == {str} else list(map(_spelled, items)), name)
    if sorts and sorts <= {"integer", "float"}:
        return _numbers(items, name, whole="float" not in sorts)
    if len(sorts) > 1 or any(sort.startswith("object") for sort in sorts):
        return " mixed with ".join(sorted(sorts))
    if sorts & {"timestamp", "duration"}:
        return _times(items, plain=kinds <= {dt.datetime, dt.timedelta})
    return pl.Series([x.item() if isinstance(x, np.generic) else x for x in items])


def from_times(array: NDArray[Any]) -> pl.Series:
    """NumPy's timestamps or durations, in the nearest unit that Polars has."""
    kind, unit = array.dtype.kind, np.datetime_data(array.dtype)[0]
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        unit = "D"
    elif unit != "us":
        unit = "ns" if unit in ("ns", "ps", "fs", "as") else "ms"
    return pl.Series(np.ascontiguousarray(array, f"{kind}8[{unit}]"))


def in_zone(utc: pl.Series, zone: Any) -> pl.Series:
    """Timestamps in UTC, shown in `zone` if it is one with a name."""
    named = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(named)


def _is_missing(item: Any) -> bool:
    return type(item).__name__ == "NAType" or (isinstance(item, _MAY_BE_NAN) and item != item)


def _sort_of(kind: type) -> str:
    found = (sort for base, sort in _SORTS if issubclass(kind, base))
    return next(found, f"object ({kind.__name__})")


def _spelled(item: Any) -> str | None:
    if isinstance(item, str):
        return str.__str__(item)  # an enum's own `str` gives its name, not its value
    return None if item is None else str(item).removesuffix(".0")


def _text(items: list[Any], name: str) -> pl.Series:
    try:
        return pl.Series(items, dtype=pl.String)
    except UnicodeEncodeError as error:
        raise ValueError(
            f"column `{name}`: {error.object!r} is not valid text; read it with its true encoding"
        ) from None


def _numbers(items: list[Any], name: str, *, whole: bool) -> pl.Series:
    if whole:
        items = [x if x is None else int(x) for x in items]
        present = [x for x in items if x is not None]
        least, most = min(present), max(present)
        if least >= -(2**63) and most < 2**63:
            return pl.Series(items, dtype=pl.Int64)
        if least >= 0 and most < 2**64:
            return pl.Series(items, dtype=pl.UInt64)
    try:
        return pl.Series(np.array(items, dtype=np.float64))
    except OverflowError:
        raise ValueError(f"column `{name}`: a number is past 1.8e308; rescale it") from None


def _times(items: list[Any], *, plain: bool) -> pl.Series | str:
    zones = [getattr(item, "tzinfo", None) for item in items if item is not None]
    zoned = sum(zone is not None for zone in zones)
    if 0 < zoned < len(zones):
        return "timestamp with a zone mixed with timestamp without"
    if plain and not zoned:
        return pl.Series(items)
    ticks = [None if item is None else _ticks(item) for item in items]
    dtype = np.result_type(*{tick.dtype for tick in ticks if tick is not None})
    series = from_times(np.array(ticks, dtype))
    return in_zone(series, zones[0]) if zoned else series


def _ticks(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas' own types carry nanoseconds
        return item.to_numpy()
    if isinstance(item, dt.datetime):
        return np.datetime64(item.replace(tzinfo=None) - (item.utcoffset() or dt.timedelta()))
    return np.timedelta64(item) if isinstance(item, dt.timedelta) else item
