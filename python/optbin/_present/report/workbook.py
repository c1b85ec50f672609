"""A report as an Excel workbook, with a sheet per table."""

from __future__ import annotations

import io
import math
from functools import cache
from typing import Any

import polars as pl

from optbin._notices import require
from optbin._present.report.cells import number_format, shown
from optbin._present.report.contents import Report

# Excel's limits.
_ROWS, _CHARACTERS = 1_048_576, 32_767
#: Characters across a column, an upright page, and a page on its side at 60%.
_WIDEST, _PORTRAIT, _LANDSCAPE = 80, 95, 240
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
    cell = {"valign": "top"}
    style = cache(
        lambda code: book.add_format({**cell, "num_format": code, "text_wrap": code == "@"})
    )
    head = book.add_format({"bold": True, "bottom": 1, "bg_color": "#e8eef4"})
    for name, table in report.tables.items():
        sheet, widths = book.add_worksheet(name), [_width(column) for column in table]
        for at, (column, width) in enumerate(zip(table, widths, strict=True)):
            sheet.set_column(at, at, width)
            _text(sheet, 0, at, column.name, head)
            _column(sheet, at, column, style)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        _set_up_printing(sheet, sum(widths))
    book.close()
    return content.getvalue()


def _width(column: pl.Series) -> int:
    """In characters. Longer text is wrapped."""
    if column.dtype.is_numeric():
        values = [column.min(), column.max()]
    else:
        values = column.head(_MEASURED).to_list()
    longest = max((len(shown(column.name, value)) for value in values), default=0)
    # The heading shares its cell with the filter's button.
    return min(max(longest + 2, len(column.name) + 3, 24 * (column.name in _BY_HAND)), _WIDEST)


def _set_up_printing(sheet: Any, width: int) -> None:
    """A4, with the headings on every page. A sheet too wide to be read on one page takes more."""
    sheet.set_paper(9)
    sheet.set_margins(0.5, 0.5, 0.6, 0.7)
    if width > _PORTRAIT:
        sheet.set_landscape()
    sheet.fit_to_pages(math.ceil(width / _LANDSCAPE), 0)
    sheet.repeat_rows(0)
    if width > _LANDSCAPE:
        sheet.repeat_columns(0, 1)
    sheet.set_footer("&L&A&RPage &P of &N")


def _column(sheet: Any, at: int, column: pl.Series, style: Any) -> None:
    for row, value in enumerate(column, start=1):
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            continue
        if isinstance(value, bool):
            sheet.write_boolean(row, at, value, style("General"))
        # Excel holds only floats, so a longer integer would lose its last digits.
        elif isinstance(value, float) or (type(value) is int and abs(value) <= 2**53):
            sheet.write_number(row, at, value, style(number_format(column.name, value)[1]))
        else:
            _text(sheet, row, at, str(value), style("@"))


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
