"""Any library's column as buffers that the core can borrow."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Set
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core
from optbin._input.objects import from_times, in_zone, typed
from optbin._input.values import fixed_zone

#: A NumPy array of numbers, an Arrow stream, or one of the three records below, known by its name.
Buffers: TypeAlias = Any


class Coded(NamedTuple):
    """Codes into one chunk of text. A code that is out of range is missing."""

    codes: NDArray[Any]
    levels: pl.Series


class Masked(NamedTuple):
    """Adjacent numbers, and a packed bit for each that is set unless it is missing."""

    values: NDArray[Any]
    valid: NDArray[np.uint8]


class Unusable(NamedTuple):
    """A column whose type can't be binned."""

    kind: str
    rows: int


def is_pandas(value: object, *classes: str) -> bool:
    """Whether `value` is of one of pandas' classes, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, _classes_of(pandas, classes))


@cache
def _classes_of(module: ModuleType, names: tuple[str, ...]) -> tuple[type, ...]:
    return tuple(getattr(module, name) for name in names)


def is_pyarrow(value: object) -> bool:
    """Whether `value` is one of pyarrow's objects, without importing pyarrow."""
    return type(value).__module__.startswith("pyarrow")


def is_spark(value: object) -> bool:
    """Whether `value` is a Spark DataFrame, without importing PySpark."""
    sql = sys.modules.get("pyspark.sql")
    return sql is not None and isinstance(value, sql.DataFrame)


def buffers(values: Any, name: str) -> Buffers:
    """One column's buffers, shared with `values` wherever the layout allows."""
    if isinstance(values, np.ndarray):
        return _from_numpy(values, name)
    if isinstance(values, pl.Series):
        return _from_polars(values, name)
    if is_pandas(values, "Series", "Index"):
        plain = isinstance(values.dtype, np.dtype)
        return _from_numpy(values.values, name) if plain else _from_pandas(values.array, name)
    if (pandas := sys.modules.get("pandas")) and isinstance(
        values, pandas.api.extensions.ExtensionArray
    ):
        return _from_pandas(values, name)
    if hasattr(values, "columns") or isinstance(values, str | bytes | Mapping | Set | pl.Expr):
        kind = type(values).__name__
        raise TypeError(
            f"`{name}` must be one column of values, not a {kind}; pass a Series or array"
        )
    if is_pyarrow(values) and hasattr(values, "null_count"):
        return _from_pyarrow(values)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return _from_polars(pl.Series(values), name)
    if isinstance(values, Iterable):
        return _from_objects(np.fromiter(values, object), name)
    raise TypeError(f"`{name}` must be a column of values, not {values!r}; pass a Series or array")


def is_declared_categorical(values: Any) -> bool:
    """Whether the column's own type says that its values are levels."""
    if is_pyarrow(values):
        return hasattr(getattr(values, "type", None), "index_type")
    dtype = getattr(values, "dtype", None)
    return not isinstance(dtype, np.dtype) and (
        type(dtype) in (pl.Categorical, pl.Enum)
        or is_pandas(dtype, "CategoricalDtype")
        or hasattr(getattr(dtype, "pyarrow_dtype", None), "index_type")
    )


def as_series(values: Any, name: str) -> pl.Series:
    """Any library's column as a Polars one."""
    return _series(values if isinstance(values, pl.Series) else buffers(values, name), name)


def greater_of_two(labels: pl.Series) -> Any:
    """The greater label if there are exactly two, and otherwise None."""
    if isinstance(labels.dtype, pl.Categorical | pl.Enum):
        labels = labels.cast(pl.String)
    least, greatest = labels.min(), labels.max()
    two = least != greatest and ((labels == least) | (labels == greatest)).all()
    return greatest if two else None


def _series(found: Buffers, name: str) -> pl.Series:
    match found:
        case Unusable(kind):
            raise TypeError(
                f"column `{name}`: type {kind} can't be used; cast it to numbers or text"
            )
        case Coded(codes, levels):
            return _gather(levels, codes).alias(name)
        case Masked(values, valid):
            present = np.unpackbits(valid, count=len(values), bitorder="little").view(bool)
            return pl.select(pl.when(pl.Series(present)).then(pl.Series(name, values))).to_series()
    if is_pyarrow(found) and fixed_zone(getattr(found.type, "tz", None) or ""):
        found = found.cast(sys.modules["pyarrow"].timestamp(found.type.unit, "UTC"))
    return pl.Series(name, found)


def _from_polars(series: pl.Series, name: str) -> Buffers:
    dtype = series.dtype
    if isinstance(dtype, pl.Object):
        return buffers(series.to_list(), name)
    if isinstance(dtype, pl.Categorical) and len(series) > 10_000:
        # Polars' own export hashes every row, to drop the levels that only other columns use.
        codes = series.to_physical()
        if isinstance(highest := codes.max(), int) and highest < len(series) // 64:
            levels = pl.Series(
                [dtype.categories[code] for code in range(highest + 1)], dtype=pl.String
            )
            codes = codes.cast(pl.UInt32).fill_null(highest + 1) if codes.has_nulls() else codes
            return Coded(codes.to_numpy(), levels)
    return Unusable(dtype.base_type().__name__, len(series)) if dtype.is_nested() else series


def _from_pyarrow(array: Any) -> Buffers:
    pa, kind = sys.modules["pyarrow"], array.type
    if pa.types.is_dictionary(kind) and "string" not in str(kind.value_type):
        return _from_pyarrow(array.cast(kind.value_type))
    if pa.types.is_date64(kind):
        return _from_pyarrow(array.cast(pa.date32()))
    if pa.types.is_decimal(kind) and kind.bit_width != 128:
        wanted = pa.decimal128(38, kind.scale) if kind.precision <= 38 else pa.float64()
        return _from_pyarrow(array.cast(wanted))
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return Unusable(str(kind), len(array))
    chunked = pa.chunked_array([array]) if isinstance(array, pa.Array) else array
    return chunked if hasattr(chunked, "__arrow_c_stream__") else pl.Series(chunked)  # before 16


def _from_numpy(array: NDArray[Any], name: str) -> Buffers:
    if array.ndim != 1:
        if array.ndim != 2 or array.shape[1] != 1:
            raise ValueError(f"`{name}` has shape {array.shape}; pass one column of values")
        array = array.reshape(-1)
    if type(array) is not np.ndarray:
        mask = np.reshape(getattr(array, "mask", False), -1)
        return _masked(np.asarray(array).reshape(-1), mask, name)
    dtype = array.dtype
    if dtype.kind in "fiub":
        if dtype.kind == "f" and dtype.itemsize not in (4, 8):
            return array.astype(np.float64)
        borrowable = dtype.isnative and array.flags.aligned and array.strides[0] >= 0
        return array if borrowable else array.astype(dtype.newbyteorder("="), order="C")
    if dtype.kind in "Mm":
        return from_times(array)
    if dtype.kind == "U" and dtype.itemsize:
        rows = (
            np.require(array, requirements=["C", "A"])
            .view(np.uint32)
            .reshape(-1, dtype.itemsize // 4)
        )
        codes, firsts = _core.factorize_rows(rows)
        return _coded(codes, pl.Series(array[firsts].tolist(), dtype=pl.String))
    if dtype.kind in "OUT":
        return _from_objects(np.require(array, object, "A"), name)
    return Unusable(str(dtype), len(array))


def _from_pandas(array: Any, name: str) -> Buffers:
    dtype = array.dtype
    if is_pandas(dtype, "CategoricalDtype"):
        levels = array.categories
        named = is_pandas(levels, "IntervalIndex", "PeriodIndex")
        found = buffers(list(map(str, levels)) if named else levels, name)
        return _coded(
            array.codes, found.kind if isinstance(found, Unusable) else _series(found, "")
        )
    if str(getattr(dtype, "storage", "")).startswith("pyarrow"):
        return _from_pyarrow(array.__arrow_array__())
    if is_pandas(dtype, "DatetimeTZDtype"):
        return in_zone(from_times(array.tz_convert(None).to_numpy()), dtype.tz)
    if is_pandas(dtype, "PeriodDtype"):
        return from_times(array.to_timestamp().to_numpy())
    arrays = sys.modules["pandas"].arrays
    if isinstance(array, arrays.IntegerArray | arrays.FloatingArray | arrays.BooleanArray):
        return _masked(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna(), name)
    return _from_numpy(np.asarray(array), name)


def _masked(array: NDArray[Any], mask: NDArray[np.bool_], name: str) -> Buffers:
    if not mask.any():
        return _from_numpy(array, name)
    if array.dtype.kind not in "fiub":
        return buffers((None if hidden else x for x, hidden in zip(array, mask, strict=True)), name)
    values = np.ascontiguousarray(_from_numpy(array, name))
    return Masked(values, ~np.packbits(mask, bitorder="little"))


def _from_objects(items: NDArray[Any], name: str) -> Buffers:
    codes, distinct = _core.factorize(items)
    return _coded(codes, typed(distinct, name))


def _coded(codes: NDArray[Any], levels: pl.Series | str) -> Buffers:
    if isinstance(levels, str):
        return Unusable(levels, len(codes))
    if levels.dtype == pl.String:
        return Coded(_from_numpy(codes, ""), levels.rechunk())
    return _gather(levels, codes)


def _gather(levels: pl.Series, codes: NDArray[Any]) -> pl.Series:
    """Levels by code, where -1 and the code after the last are missing."""
    return levels.extend_constant(None, 1).rechunk().gather(codes.astype(np.int64, copy=False))
