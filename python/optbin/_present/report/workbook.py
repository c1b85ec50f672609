"""A report as an Excel workbook, with a sheet per table."""

from __future__ import annotations

import io
import itertools
import math
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from optbin._notices import require
from optbin._present.report.cells import number_format, shown
from optbin._present.report.contents import Report

# Excel's limits.
_ROWS, _CHARACTERS = 1_048_576, 32_767
#: Characters across an upright page, and across a page on its side at 60%.
_PORTRAIT, _LANDSCAPE = 95, 240
#: The most characters across a column, and across one of a sheet that is too wide for a page.
_WIDEST, _CRAMPED = 80, 32
#: The height of a line, and Excel's greatest of a row, in points.
_LINE, _TALLEST = 15, 409
_HEAD = {"bold": True, "bottom": 1, "bg_color": "#e8eef4"}
#: Columns that are filled in with a pen.
_BY_HAND = ("name", "date", "signature")
#: Rows by which the width of a column of text is judged.
_MEASURED = 2000


def render(report: Report) -> bytes:
    for name, table in report.tables.items():
        if table.height >= _ROWS:
            raise ValueError(
                f"the sheet {name} would have {table.height:,} rows, past Excel's limit; "
                "leave out the features with most levels, or write the report as .html"
            )
    content = io.BytesIO()
    book = require("xlsxwriter", "report").Workbook(content, {"in_memory": True})
    book.set_properties({"title": report.title})
    style = cache(lambda **own: book.add_format({"valign": "top", **own}))
    for name, table in report.tables.items():
        sheet, widths = book.add_worksheet(name), _widths(table)
        heights: dict[int, float] = {}
        for at, (column, width) in enumerate(zip(table, widths, strict=True)):
            sheet.set_column(at, at, width)
            _text(sheet, 0, at, column.name, style(**_HEAD, **_side(column)))
            _column(sheet, at, column, style)
            for row, lines in _wrapped(column, width):
                heights[row] = max(heights.get(row, 0), min(_LINE * lines, _TALLEST))
        if name == "Sign-off":
            heights = dict.fromkeys(range(1, table.height + 1), 3 * _LINE)
            for row, at in itertools.product(heights, range(1, table.width)):
                sheet.write_blank(row, at, None, style(border=1))
        for row, height in heights.items():
            sheet.set_row(row, height)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        _set_up_printing(sheet, sum(widths))
    book.close()
    return content.getvalue()


def _side(column: pl.Series) -> dict[str, Any]:
    """The indent keeps a column clear of its neighbour, and a heading of the filter's button."""
    return {"align": "right" if column.dtype.is_numeric() else "left", "indent": 1}


def _widths(table: pl.DataFrame) -> list[int]:
    widths = [_width(column) for column in table]
    return widths if sum(widths) <= _LANDSCAPE else [min(it, _CRAMPED) for it in widths]


def _wrapped(column: pl.Series, width: int) -> Iterator[tuple[int, int]]:
    """The rows whose text takes several lines, with their number. Not every program makes room."""
    if column.dtype in (pl.String, pl.Object):
        for row, text in enumerate(column, start=1):
            if isinstance(text, str) and (len(text) > width - 3 or "\n" in text):
                parts = text.split("\n")
                yield row, sum(len(textwrap.wrap(part, width - 3)) or 1 for part in parts)


def _width(column: pl.Series) -> int:
    """In characters. Longer text is wrapped."""
    if column.dtype.is_numeric():
        values = [column.min(), column.max()]
    else:
        values = column.head(_MEASURED).to_list()
    longest = max((len(shown(column.name, value)) for value in values), default=0)
    # The heading shares its cell with the filter's button.
    return min(max(longest + 3, len(column.name) + 4, 24 * (column.name in _BY_HAND)), _WIDEST)


def _set_up_printing(sheet: Any, width: int) -> None:
    """A4, with the headings on every page. A sheet too wide to be read on one page takes more."""
    sheet.set_paper(9)
    sheet.set_margins(0.5, 0.5, 0.6, 0.7)
    if width > _PORTRAIT:
        sheet.set_landscape()
    sheet.fit_to_pages(math.ceil(width / _LANDSCAPE), 0)
    sheet.repeat_rows(0)
    sheet.hide_gridlines(0)
    if width > _LANDSCAPE:
        sheet.repeat_columns(0, 1)
    sheet.set_footer("&L&A&RPage &P of &N")


def _column(sheet: Any, at: int, column: pl.Series, style: Any) -> None:
    side = _side(column)
    for row, value in enumerate(column, start=1):
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            continue
        if isinstance(value, bool):
            sheet.write_boolean(row, at, value, style(**side))
        # Excel holds only floats, so a longer integer would lose its last digits.
        elif isinstance(value, float) or (type(value) is int and abs(value) <= 2**53):
            code = number_format(column.name, value)[1]
            sheet.write_number(row, at, value, style(num_format=code, **side))
        else:
            _text(sheet, row, at, str(value), style(num_format="@", text_wrap=True, **side))


def _text(sheet: Any, row: int, at: int, text: str, style: Any) -> None:
    """Never a formula, a link or a number."""
    if len(text) > _CHARACTERS:
        raise ValueError(
            f"the text {text[:40]!r}… is too long for a cell; write the report as .html"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # As a plain string, XlsxWriter would take this for its own XML.
        sheet.write_rich_string(row, at, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, at, text, style)
