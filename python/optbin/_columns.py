"""Any library's column as buffers that the core can borrow."""

from __future__ import annotations

import datetime as dt
import numbers
import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

#: A NumPy array of numbers; an Arrow stream; a pair of codes and their text; or a pair of the name
#: of a type that can't be binned and the number of rows.
Buffers: TypeAlias = Any


def is_pandas(value: object, *classes: str) -> bool:
    """Whether `value` is of one of pandas' classes, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, c) for c in classes))


def buffers(values: Any, name: str) -> Buffers:
    """One column's buffers, shared with `values` wherever the layout allows."""
    if isinstance(values, np.ndarray):
        return _from_numpy(values, name)
    if isinstance(values, pl.Series):
        return _from_polars(values)
    if is_pandas(values, "Series", "Index"):
        return _from_pandas(values.array, name)
    if is_pandas(values, "Categorical") or hasattr(values, "_from_sequence"):
        return _from_pandas(values, name)
    if hasattr(values, "columns") or isinstance(values, str | bytes | Mapping | Set):
        kind = type(values).__name__
        raise TypeError(
            f"`{name}` must be one column of values, not a {kind}; pass a Series or array"
        )
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return _from_arrow(values, name)
    if isinstance(values, Iterable):
        return _from_objects(list(values))
    raise TypeError(f"`{name}` must be a column of values, not {values!r}; pass a Series or array")


def is_declared_categorical(values: Any) -> bool:
    """Whether the column's own type says that its values are levels."""
    dtype = getattr(values, "dtype", None)
    return isinstance(dtype, pl.Categorical | pl.Enum) or is_pandas(dtype, "CategoricalDtype")


def as_series(values: Any, name: str) -> pl.Series:
    """Any library's column as a Polars one."""
    match values if isinstance(values, pl.Series) else buffers(values, name):
        case (str(kind), _):
            raise TypeError(
                f"column `{name}`: type {kind} can't be used; cast it to numbers or text"
            )
        case (codes, entries):
            return _gather(pl.Series(entries), codes).alias(name)
        case found:
            return pl.Series(name, found)


def _from_polars(series: pl.Series) -> Buffers:
    dtype = series.dtype
    if dtype == pl.Object:
        return _from_objects(series.to_list())
    return (dtype.base_type().__name__, len(series)) if dtype.is_nested() else series


def _from_arrow(array: Any, name: str) -> Buffers:
    if type(array).__module__.startswith("pyarrow"):
        import pyarrow as pa

        kind = array.type
        if pa.types.is_dictionary(kind) and "string" not in str(kind.value_type):
            return _from_arrow(array.cast(kind.value_type), name)
        if pa.types.is_date64(kind):
            return _from_arrow(array.cast(pa.date32()), name)
        if pa.types.is_nested(kind):
            return (str(kind), len(array))
        if isinstance(array, pa.Array):
            return pa.chunked_array([array])
    return array if hasattr(array, "__arrow_c_stream__") else _from_polars(pl.Series(array))


def _from_numpy(array: NDArray[Any], name: str) -> Buffers:
    if array.ndim != 1:
        if array.ndim != 2 or array.shape[1] != 1:
            raise ValueError(f"`{name}` has shape {array.shape}; pass one column of values")
        array = array.reshape(-1)
    if type(array) is not np.ndarray:
        mask = getattr(array, "mask", False)
        plain = np.asarray(array).reshape(-1)
        return (
            _with_nulls(as_series(plain, name), mask) if np.any(mask) else _from_numpy(plain, name)
        )
    dtype = array.dtype
    if dtype.kind in "fiub":
        if dtype.kind == "f" and dtype.itemsize not in (4, 8):
            return array.astype(np.float64)
        borrowable = dtype.isnative and array.flags.aligned and array.strides[0] >= 0
        return array if borrowable else array.astype(dtype.newbyteorder("="), order="C")
    if dtype.kind in "Mm":
        unit = np.datetime_data(dtype)[0]
        days = dtype.kind == "M" and unit in ("Y", "M", "W", "D")
        unit = "D" if days else unit if unit in ("ns", "us") else "ms"
        return pl.Series(array.astype(f"{dtype.kind}8[{unit}]", copy=False))
    if dtype.kind == "O" and "pandas" in sys.modules:
        return _factorized(array)
    return _from_objects(array.tolist()) if dtype.kind in "OUT" else (str(dtype), len(array))


def _from_pandas(array: Any, name: str) -> Buffers:
    dtype = array.dtype
    if is_pandas(dtype, "CategoricalDtype"):
        levels = array.categories
        named = is_pandas(levels, "IntervalIndex", "PeriodIndex")
        return _coded(array.codes, buffers(levels.astype(str) if named else levels, name))
    if getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(array.__arrow_array__(), name)
    if is_pandas(dtype, "DatetimeTZDtype"):
        utc = _from_numpy(array.tz_convert(None).to_numpy(), name).dt.replace_time_zone("UTC")
        zone = getattr(dtype.tz, "key", None) or getattr(dtype.tz, "zone", None)
        return utc.dt.convert_time_zone(zone) if zone else utc
    if is_pandas(dtype, "PeriodDtype"):
        return _from_numpy(array.to_timestamp().to_numpy(), name)
    if dtype.kind in "fiub" and dtype.na_value is sys.modules["pandas"].NA:
        if dtype.kind == "f":
            return array.to_numpy(dtype.numpy_dtype, na_value=np.nan)
        return _with_nulls(pl.Series(array.to_numpy(dtype.numpy_dtype, na_value=0)), array.isna())
    return _from_numpy(np.asarray(array), name)


def _with_nulls(series: pl.Series, mask: Any) -> pl.Series:
    return pl.select(pl.when(pl.Series(~np.asarray(mask))).then(series)).to_series()


def _gather(entries: pl.Series, codes: NDArray[Any]) -> pl.Series:
    """Entries by code, where -1 is missing."""
    return entries.extend_constant(None, 1).gather(codes.astype(np.int64, copy=False))


def _coded(codes: NDArray[Any], entries: Buffers) -> Buffers:
    if isinstance(entries, tuple) and isinstance(entries[0], str):
        return (entries[0], len(codes))
    levels = (
        as_series(entries, "")
        if not isinstance(entries, tuple)
        else _gather(entries[1], entries[0])
    )
    return (codes, levels.rechunk()) if levels.dtype == pl.String else _gather(levels, codes)


def _factorized(array: NDArray[Any]) -> Buffers:
    try:
        codes, distinct = sys.modules["pandas"].factorize(array)
    except TypeError:  # lists and other things that have no hash
        return _from_objects(array.tolist())
    return _coded(codes, _from_objects(distinct.tolist()))


def _sort_of(kind: type) -> str:
    sorts: list[tuple[Any, str]] = [
        (str, "text"),
        (bool | np.bool_, "boolean"),
        (dt.timedelta | np.timedelta64, "duration"),
        (numbers.Integral, "integer"),
        (numbers.Real | Decimal, "float"),
        (dt.datetime | np.datetime64, "timestamp"),
        (dt.date, "date"),
        (dt.time, "time"),
    ]
    return next(
        (sort for base, sort in sorts if issubclass(kind, base)), f"object ({kind.__name__})"
    )


def _from_objects(items: list[Any]) -> Buffers:
    """Python objects, of which None, NaN and pandas' NA and NaT are missing."""
    kinds = set(map(type, items)) - {type(None)}
    if kinds == {float}:
        return np.array(items, dtype=np.float64)
    if kinds - {str, int, bool}:
        nan_like = (float, np.floating, Decimal, dt.datetime, np.datetime64, np.timedelta64)
        items = [
            None if type(x).__name__ == "NAType" or (isinstance(x, nan_like) and x != x) else x
            for x in items
        ]
        kinds = set(map(type, items)) - {type(None)}
    sorts = set(map(_sort_of, kinds))
    if sorts == {"text"} or ("text" in sorts and sorts <= {"text", "integer", "float"}):
        # Numbers among text are what a reader makes of a column with a stray word in it.
        text = items if kinds == {str} else [x if x is None else str(x) for x in items]
        return pl.Series(text, dtype=pl.String)
    if sorts == {"integer"}:
        return _integers([x if x is None else int(x) for x in items] if kinds != {int} else items)
    if sorts and sorts <= {"integer", "float"}:
        return np.array(items, dtype=np.float64)
    if len(sorts) > 1 or any(sort.startswith("object") for sort in sorts):
        return (" mixed with ".join(sorted(sorts)), len(items))
    return pl.Series([x.item() if isinstance(x, np.generic) else x for x in items])


def _integers(items: list[Any]) -> Buffers:
    for dtype in (pl.Int64, pl.UInt64):
        try:
            return pl.Series(items, dtype=dtype)
        except (OverflowError, TypeError):
            continue
    return np.array(items, dtype=np.float64)
