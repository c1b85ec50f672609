"""The summary and the bin table."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Literal

import polars as pl
import polars.selectors as cs

from optbin import _core
from optbin._values import from_json

_SUMMARY: dict[str, Any] = {
    "feature": pl.String,
    "type": pl.String,
    "algorithm": pl.String,
    "n_bins": pl.Int64,
    "total_iv": pl.Float64,
    "iv_class": pl.String,
    "ks": pl.Float64,
    "gini": pl.Float64,
    "trend": pl.String,
    "status": pl.String,
    "note": pl.String,
}
#: Polars has no unit of seconds.
_UNITS: dict[str, Literal["ms", "us", "ns"]] = {"s": "ms", "ms": "ms", "us": "us", "ns": "ns"}
_BINS: dict[str, Any] = {
    "feature": pl.String,
    "bin_id": pl.Int32,
    "bin": pl.String,
    "kind": pl.String,
    "lower": pl.Float64,
    "upper": pl.Float64,
}


def summary(model: _core.Model) -> pl.DataFrame:
    rows: dict[str, tuple[Any, ...]] = {b.feature: b.summary() for b in model.binnings()}
    for name, kind, status, note in model.skipped():
        rows[name] = (name, kind, None, 0, None, None, None, None, None, status, note)
    return pl.DataFrame([rows[name] for name in model.names()], schema=_SUMMARY, orient="row")


def bins(binnings: Sequence[_core.Binning]) -> pl.DataFrame:
    """A row per bin. The binnings share one target."""
    heads: list[tuple[Any, ...]] = []
    members: list[list[str] | None] = []
    numbers: list[list[float]] = []
    for binning in binnings:
        rows, name = binning.rows(), binning.feature
        total = sum(row[4] for row in rows)
        members += [levels or None for levels in binning.members()]
        for bin_id, (label, kind, lower, upper, count, lanes, rates, woe, iv) in enumerate(rows):
            heads.append((name, bin_id, label, kind, lower, upper))
            counts = {"binary": lanes[::-1], "multiclass": lanes}.get(binning.target_type, [])
            numbers.append([count, *counts, *rates, count / total, *woe, iv])
    table = pl.DataFrame(heads, schema=_BINS, orient="row")
    if len(binnings) == 1 and binnings[0].kind == "numerical":
        table = _with_own_bounds(table, binnings[0])
    measures = _measures(numbers, binnings[0] if binnings else None)
    return table.with_columns(pl.Series("categories", members, pl.List(pl.String)), *measures)


def _measures(numbers: list[list[float]], binning: _core.Binning | None) -> pl.DataFrame:
    suffixes = binning.suffixes() if binning else [""]
    counts, rates = {
        "binary": (["count_pos", "count_neg"], ["event_rate"]),
        "multiclass": ([f"count{s}" for s in suffixes], [f"event_rate{s}" for s in suffixes]),
        "continuous": ([], ["mean"]),
    }[binning.target_type if binning else "binary"]
    counts = ["count", *counts]
    names = [*counts, *rates, "share", *(f"woe{s}" for s in suffixes), "iv"]
    measures = pl.DataFrame(numbers, schema=dict.fromkeys(names, pl.Float64), orient="row")
    return measures.with_columns(typed_counts(measures, counts), pl.col(rates).fill_nan(None))


def typed_counts(table: pl.DataFrame, names: Sequence[str]) -> pl.Expr:
    """The columns of counts: integers, unless weights have made any of them fractional."""
    counts = (count for name in names for count in table[name].to_list() if count is not None)
    whole = all(count % 1 == 0 and count < 2**53 for count in counts)
    return pl.col(names).cast(pl.Int64 if whole else pl.Float64)


def _with_own_bounds(table: pl.DataFrame, binning: _core.Binning) -> pl.DataFrame:
    """Bounds that no float can hold take their own type, with null at the open ends."""
    cuts = from_json(binning.cuts(), binning.dtype())
    if all(isinstance(cut, int | float) and float(cut) == cut for cut in cuts):
        return table
    typed = exact_series(binning.cuts(), binning.dtype())
    padded = typed.extend_constant(None, table.height - len(typed))
    return table.with_columns(lower=padded.shift(1), upper=padded)


def from_rows(rows: bytes, counts: Sequence[str] = ()) -> pl.DataFrame:
    """The core's JSON list of rows, in which the columns `counts` hold counts."""
    table = pl.read_json(rows, infer_schema_length=None)
    return table.with_columns(
        typed_counts(table, counts),
        cs.by_name("bin_id", require_all=False).cast(pl.Int32),
        cs.by_dtype(pl.Null).cast(pl.Float64),
    )


def with_target_names(table: pl.DataFrame, binning: _core.Binning) -> pl.DataFrame:
    """Name `rate` for the target. `class` gets its labels if there are several, and else goes."""
    if binning.target_type != "multiclass":
        table = table.drop("class", strict=False)
    elif "class" in table.columns:
        labels = pl.Series("class", from_json(binning.classes()), strict=False)
        table = table.with_columns(labels.gather(table["class"]))
    else:
        return table.drop("rate")
    return table.rename({"rate": "mean" if binning.target_type == "continuous" else "event_rate"})


def exact_series(values: str, dtype: str) -> pl.Series:
    """A JSON list of integers or times as a Series that rounds none of them."""
    items = json.loads(values)
    match json.loads(dtype):
        case "date":
            return pl.Series([item["date"] for item in items], dtype=pl.Int32).cast(pl.Date)
        case {"timestamp": [unit, zone]}:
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
