"""The core's result tables as Polars or pandas frames."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from optbin import _core
from optbin._input.frames import Table, for_pandas
from optbin._input.values import fixed_zone, from_plain
from optbin._notices import require

#: A table's columns by name. One of users' own values, such as periods, is a Series.
Columns: TypeAlias = Mapping[str, _core.Cells | pl.Series]

DTYPES: dict[str, Any] = {
    "text": pl.String,
    "texts": pl.List(pl.String),
    "float": pl.Float64,
    "int": pl.Int64,
    "id": pl.Int32,
    "flag": pl.Boolean,
}
_NUMPY = {"float": np.float64, "int": np.int64, "id": np.int32, "flag": np.bool_}
#: Polars has no unit of seconds.
_UNITS: dict[str, Literal["ms", "us", "ns"]] = {"s": "ms", "ms": "ms", "us": "us", "ns": "ns"}


def as_frame(columns: Columns, library: str) -> Table:
    """A table in the library that the user wants. Counts are integers if all of them are whole."""
    if library not in ("polars", "pandas"):
        raise ValueError(f"`frame` can't be {library!r}; choose one of polars, pandas")
    of_counts = [
        it for it in columns.values() if isinstance(it, _core.Cells) and it.kind == "count"
    ]
    whole = all(x is None or (x % 1 == 0 and x < 2**53) for it in of_counts for x in it.values)

    def column(cells: _core.Cells | pl.Series) -> Any:
        if isinstance(cells, pl.Series):
            return cells if library == "polars" else for_pandas(cells)
        kind, values = cells.kind, cells.values
        if kind == "count":
            kind = "int" if whole else "float"
            values = [x if x is None or not whole else int(x) for x in values]
        return (
            pl.Series(values, dtype=DTYPES[kind]) if library == "polars" else _array(kind, values)
        )

    made = {name: column(cells) for name, cells in columns.items()}
    return (
        pl.DataFrame(made) if library == "polars" else require("pandas", "pandas").DataFrame(made)
    )


def in_library(table: pl.DataFrame, library: str) -> Table:
    return as_frame(table.to_dict(), library)


def _array(kind: str, values: list[Any]) -> Any:
    """A column for pandas. Polars is kept out of it, since its threads don't survive a fork."""
    if kind == "float" or (kind in _NUMPY and None not in values):
        return np.array(values, _NUMPY[kind])
    if kind in ("int", "id"):
        return require("pandas", "pandas").array(values, "Int64" if kind == "int" else "Int32")
    return np.fromiter(values, object, len(values))


def bins(model: _core.Model, p_values: bool = False) -> Columns:
    """A row per bin. A single feature's bounds take its own type if no float can hold them."""
    columns, features = model.bins(p_values), model.features()
    if len(features) != 1:
        return columns
    binning = model.binning(features[0])
    if all(
        isinstance(cut, int | float) and float(cut) == cut for cut in from_plain(binning.cuts())
    ):
        return columns
    cuts = _exact_series(binning.cuts(), binning.dtype())
    padded = cuts.extend_constant(None, len(columns["upper"].values) - len(cuts))
    return {**columns, "lower": padded.shift(1), "upper": padded}


def with_class_labels(columns: Columns, model: _core.Model) -> Columns:
    """The table with labels in place of the positions in its column `class`, if it has one."""
    if not isinstance(positions := columns.get("class"), _core.Cells):
        return columns
    labels = from_plain(model.binning(model.features()[0]).classes())
    return {**columns, "class": pl.Series([labels[at] for at in positions.values], strict=False)}


def stability(found: _core._Stability, model: _core.Model) -> Columns:
    labels = [found["periods"][at] for at in found["table"]["period"].values]
    if found["dtype"] in ("float", "float32", "text", "bool"):
        periods = pl.Series(from_plain(labels), strict=False)
    else:
        periods = _exact_series(labels, found["dtype"])
    return with_class_labels({**found["table"], "period": periods}, model)


def series_of(items: list[Any], dtype: Any) -> pl.Series:
    """Plain values, or None, as a Series of a column's own type."""
    simple = {"float": pl.Float64, "float32": pl.Float32, "text": pl.String, "bool": pl.Boolean}
    if any(isinstance(item, str) for item in items):
        return pl.Series(
            [None if it is None else str(from_plain(it)) for it in items], dtype=pl.String
        )
    if isinstance(dtype, str) and dtype in simple:
        return pl.Series(from_plain(items), dtype=simple[dtype], strict=False)
    known = _exact_series([item for item in items if item is not None], dtype)
    places = iter(range(len(known)))
    return known.gather(
        pl.Series([None if it is None else next(places) for it in items], dtype=pl.UInt32)
    )


def _exact_series(items: list[Any], dtype: Any) -> pl.Series:
    """Plain integers or times as a Series that rounds none of them."""
    match dtype:
        case "date":
            return pl.Series([item["date"] for item in items], dtype=pl.Int32).cast(pl.Date)
        case {"timestamp": [unit, zone]}:
            zone = "UTC" if zone and fixed_zone(zone) else zone
            return _ticks(items, unit).cast(pl.Datetime(_UNITS[unit], zone))
        case {"duration": unit}:
            return _ticks(items, unit).cast(pl.Duration(_UNITS[unit]))
        case {"time": _}:
            return _ticks(items, "ns").cast(pl.Time)
        case "uint":
            return pl.Series(items, dtype=pl.UInt64, strict=False)
    return pl.Series(items, dtype=pl.Int64, strict=False)


def _ticks(items: list[dict[str, list[int]]], unit: str) -> pl.Series:
    nanos = [seconds * 10**9 + rest for item in items for seconds, rest in item.values()]
    return pl.Series(
        [n // {"ms": 10**6, "us": 1000, "ns": 1}[_UNITS[unit]] for n in nanos], dtype=pl.Int64
    )
