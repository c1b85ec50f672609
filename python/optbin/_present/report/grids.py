"""Tables as the page lays them out: cells of text, in pieces that fit across A4."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from optbin._present.report.cells import heading, shown

#: The characters that fit across a printed page, and those that a cell's margins take.
_PAGE, _MARGINS = 124, 2
#: A longer word may be broken, since it could push its table off the page.
_LONGEST_WORD = 24
#: Text wraps, but a column of it gets at least this much room if it has the use for it.
_TEXT = 20
#: The columns of one piece of a matrix.
_ACROSS = 21


class Cell(NamedTuple):
    text: str
    #: Its classes in the style sheet.
    style: str


class Grid(NamedTuple):
    heads: list[Cell]
    rows: list[list[Cell]]
    style: str = ""


def _cell(text: str, is_number: bool, mark: str = "") -> Cell:
    is_long = len(text) > _LONGEST_WORD and max(map(len, text.split()), default=0) > _LONGEST_WORD
    is_short = len(text) <= 12
    style = "n" if is_number else "t long" if is_long else "t short" if is_short else "t"
    return Cell(text, f"{style} {mark}".rstrip())


def grids(table: pl.DataFrame, keys: int = 1, keep_empty: bool = False) -> list[Grid]:
    """A table without its empty columns. One too wide is cut, and repeats its first `keys`."""
    columns = []
    for column in table.fill_nan(None):
        is_idle = column.name == "count_unknown" and not column.sum()
        if keep_empty or (column.null_count() < len(column) and not is_idle):
            is_number, name = column.dtype.is_numeric(), column.name
            marks = column if name in ("severity", "shift") else [""] * len(column)
            pairs = zip(column, marks, strict=True)
            cells = [_cell(shown(name, value), is_number, mark or "") for value, mark in pairs]
            # A heading of one word is not broken at its hyphen.
            style = ("n" if is_number else "t") + ("" if " " in heading(name) else " word")
            columns.append([Cell(heading(name), style), *cells])
    if not table.height or not columns:
        return []
    fixed, rest = columns[:keys], columns[keys:]
    room = _PAGE - sum(map(_width, fixed))
    # Pieces of like width read better than a full one and a stub.
    count = -(-sum(map(_width, rest)) // max(room, _TEXT))
    share, pieces, used = sum(map(_width, rest)) / max(count, 1), [list(fixed)], 0
    for cells in rest:
        if used and (used + _width(cells) > room or (used >= share and count > 1)):
            pieces.append(list(fixed))
            used = 0
        pieces[-1].append(cells)
        used += _width(cells)
    rows_of = (list(map(list, zip(*piece, strict=True))) for piece in pieces)
    return [Grid(rows[0], rows[1:]) for rows in rows_of]


def _width(cells: Sequence[Cell]) -> int:
    """The characters that a column needs."""
    words = (len(word) for cell in cells for word in cell.text.split())
    longest = max(len(cell.text) for cell in cells[1:])
    return max(min(max(words, default=0), _LONGEST_WORD), min(longest, _TEXT)) + _MARGINS


def matrix(
    rows: Iterable[Mapping[str, Any]],
    down: str,
    text: Callable[[Mapping[str, Any]], str],
    mark: Callable[[Mapping[str, Any]], str] = lambda _: "",
) -> list[Grid]:
    """A row for each value of the column `down`, and a column for each `label` with any text."""
    cells = {(row[down], row["label"]): _cell(text(row), True, mark(row)) for row in rows}
    names, labels = (
        (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True)) if cells else ([], [])
    )
    filled = {label for (_, label), cell in cells.items() if cell.text}
    labels = [label for label in labels if label in filled]
    longest = max((len(cell.text) for cell in cells.values()), default=0)
    across = _ACROSS if longest <= 4 else _ACROSS * 5 // (longest + 1)
    size = -(-len(labels) // -(-len(labels) // across)) if labels else 1
    pieces = []
    for start in range(0, len(labels), size):
        own, empty = labels[start : start + size], Cell("", "n")
        heads = [Cell(heading(down), "t"), *(Cell(label, "n") for label in own)]
        body = [
            [Cell(shown(down, name), "t long"), *(cells.get((name, it), empty) for it in own)]
            for name in names
        ]
        is_crowded = sum(len(label) + _MARGINS for label in own) > _PAGE // 2
        pieces.append(Grid(heads, body, "matrix many" if is_crowded else "matrix"))
    return pieces
