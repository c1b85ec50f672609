"""The cells of a table of points, as the core reads them."""

from __future__ import annotations

import ast
import datetime as dt
import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from optbin._input.frames import Frame
from optbin._input.values import to_plain

KINDS = ("regular", "special", "missing", "unseen", "base")
_SUFFIXES = ("", "_2")
_OF_A_SIDE = ("column", "lower", "upper", "exact_bounds", "categories", "missing")
#: The columns that say how to read the whole table, and the argument that each stands for.
_SETTINGS = {
    "closed": "closed",
    "higher_is": "higher_is",
    **{f"scale_{name}": name for name in ("points", "odds", "pdo")},
}
_NAMES = {
    *("feature", "bin_id", "kind", "points", "count", *_SETTINGS),
    *(name + it for it in _SUFFIXES for name in _OF_A_SIDE),
}


class _Typed(str):
    """A level that was typed without quotes, so it may stand for a number or a flag."""


def read_points(frame: Frame) -> tuple[list[dict[str, Any]], float | None, dict[str, Any]]:
    """The rows of the features, the sum of any base rows, and the settings that it states."""
    columns = _columns(frame)
    rows, base, stated = [], None, dict[str, Any]()
    for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
        row = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        if not row:
            continue
        try:
            read = _row(row)
            _state(row, stated)
        except ValueError as error:
            place = f"column `{row['feature']}`: " if "feature" in row else ""
            raise ValueError(f"{place}row {number} {error}") from None
        if read["kind"] == "base":
            base = (base or 0.0) + read["points"]
        else:
            rows.append({"number": number, **read})
    _read_typed_levels(rows)
    return rows, base, stated


def _columns(frame: Frame) -> dict[str, list[Any]]:
    """The known columns, whatever the case and padding of their headers."""
    headers = {name.strip().lower(): name for name in frame.names}
    headers |= {name: name for name in frame.names}
    frame.require(headers.get(name, name) for name in ("feature", "points"))
    columns = {it: _cells(frame.column(name)) for it, name in headers.items() if it in _NAMES}
    if not columns.keys() & {"lower", "upper", "exact_bounds", "categories"}:
        raise ValueError(
            "the table has no column `lower`, `upper` or `categories`; "
            "give each bin's ends or levels there, as labels are not read"
        )
    # A table from points() has ids, and names its columns exactly.
    if "bin_id" not in columns:
        columns["feature"] = [
            it.strip() if isinstance(it, str) else it for it in columns["feature"]
        ]
    return columns


def _state(row: Mapping[str, Any], stated: dict[str, Any]) -> None:
    for name in row.keys() & _SETTINGS:
        value = _number(row, name) if "scale" in name else str(row[name]).strip().lower()
        if (before := stated.setdefault(_SETTINGS[name], value)) != value:
            raise ValueError(f"has {value} in `{name}`, and a row before it {before}; choose one")


def _read_typed_levels(rows: list[dict[str, Any]]) -> None:
    """Where all of a column's levels are numbers or flags, SQL must compare them as such."""
    lists = defaultdict[tuple[str, str], list[list[Any]]](list)
    for row in rows:
        for side in row["sides"]:
            lists[row["feature"], side["column"]].append(side["values"])
    for own in lists.values():
        read = [[_meant(it) for it in values] for values in own]
        kinds = {type(it) for values in read for it in values}
        is_meant = kinds <= {int, float} or kinds == {bool}
        for values, meant in zip(own, read, strict=True):
            values[:] = meant if is_meant else to_plain(values)


def _meant(level: Any) -> Any:
    if not isinstance(level, _Typed):
        return level
    # A code such as 007 is no number in JSON, and stays text.
    with suppress(ValueError):
        if re.fullmatch(r"true|false|[-\d.]{1,18}", level.lower()):
            return json.loads(level.lower())
    return level


def _cells(column: Any) -> list[Any]:
    """Plain values, with None for every way in which a reader shows an empty cell."""
    if hasattr(column, "isna"):
        column = column.astype(object).where(column.notna(), None)
    values = to_plain(column.to_pylist() if hasattr(column, "to_pylist") else column)
    blanks = ("", {"float": "nan"})
    return [None if (it.strip() if isinstance(it, str) else it) in blanks else it for it in values]


def _row(row: Mapping[str, Any]) -> dict[str, Any]:
    kind = str(row.get("kind", "regular")).strip().lower()
    if kind not in KINDS:
        raise ValueError(f"has the kind {row['kind']!r}; choose one of {', '.join(KINDS)}")
    if "feature" not in row and kind != "base":
        raise ValueError("has no feature; repeat its name in each row")
    if (points := _number(row, "points")) is None or not math.isfinite(points):
        raise ValueError("has no finite `points`; give a number")
    suffixes = () if kind in ("unseen", "base") else _SUFFIXES[: 1 + ("column_2" in row)]
    # In a pair, the kind is that of the whole bin and says nothing of each side.
    sides = [_side(row, it, kind if len(suffixes) == 1 else "regular") for it in suffixes]
    bin_id = _number(row, "bin_id") if len(sides) == 2 else None
    if bin_id is not None and not abs(bin_id) < 2**31:
        raise ValueError(f"has {bin_id} in `bin_id`; number the bins of a pair from 0")
    if not 0 <= (count := _number(row, "count") or 0) < 1e100:
        raise ValueError(f"has {count} in `count`; give its number of rows, or nothing")
    return {
        "feature": str(row.get("feature")),
        "kind": kind,
        "bin_id": None if bin_id is None else int(bin_id),
        "sides": sides,
        "points": float(points),
        "count": count,
    }


def _side(row: Mapping[str, Any], suffix: str, kind: str) -> dict[str, Any]:
    values = _listed(row.get(f"categories{suffix}"))
    missing = kind == "missing" or str(row.get(f"missing{suffix}")).lower() in ("true", "1", "1.0")
    ends = _listed(row.get(f"exact_bounds{suffix}")) or [
        _end(row, f"lower{suffix}", -math.inf),
        _end(row, f"upper{suffix}", math.inf),
    ]
    has_end = any(name + suffix in row for name in ("lower", "upper", "exact_bounds"))
    if kind == "special" and has_end and not values and ends[0] == ends[1]:
        values = ends[:1]
    if kind == "special" and not values:
        raise ValueError("is special and has no values; list them in `categories`")
    return {
        "column": str(row.get(f"column{suffix}", row["feature"])),
        "interval": ends if kind == "regular" and (has_end or not (values or missing)) else None,
        "values": [it for it in values if it is not None],
        "missing": missing or None in values,
    }


def _number(row: Mapping[str, Any], name: str) -> int | float | None:
    cell = row.get(name)
    if cell is None or type(cell) in (int, float):
        return cell
    with suppress(ValueError, TypeError, KeyError):
        # A spreadsheet's minus sign is not Python's.
        number = (
            float(
                (cell["float"] if isinstance(cell, dict) else cell).replace("\N{MINUS SIGN}", "-")
            )
            if not isinstance(cell, bool | list)
            else math.nan
        )
        if not math.isnan(number):
            return number
    raise ValueError(
        f"has {cell!r} in `{name}`, which is no number; "
        "write it with a decimal point and nothing else"
    )


def _end(row: Mapping[str, Any], name: str, open_end: float) -> Any:
    """None for an open end."""
    if isinstance(cell := row.get(name), dict) and "float" not in cell:
        return cell
    if isinstance(cell, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", cell.strip()):
        with suppress(ValueError):
            return to_plain(dt.date.fromisoformat(cell.strip()))
    number = _number(row, name)
    if number == -open_end:
        raise ValueError(f"has {number} in `{name}`, so it holds no value; swap its bounds")
    return None if number == open_end else number


def _listed(cell: Any) -> list[Any]:
    """A list, its text in JSON or Python, or plain values with commas between them."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [] if cell is None else [cell]
    if not cell.lstrip().startswith("["):
        return [_Typed(item.strip()) for item in cell.split(",")]
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, RecursionError):
            items = read(cell.strip())
            if isinstance(items, list) and not any(isinstance(it, list | tuple) for it in items):
                return items
    raise ValueError(
        f'has the list {cell[:60]!r}, which can\'t be read; write it like ["own", "rent"]'
    )
