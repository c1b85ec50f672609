"""A report as an Excel workbook, with a sheet per table."""

from __future__ import annotations

import io
import math
from functools import cache
from typing import Any

import polars as pl

from optbin._notices import require
from optbin._present.report.cells import number_format
from optbin._present.report.contents import Report

# Excel's limits.
_ROWS, _CHARACTERS = 1_048_576, 32_767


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
    style = cache(lambda code: book.add_format({"num_format": code}))
    head = book.add_format({"bold": True, "bottom": 1, "bg_color": "#e8eef4"})
    for name, table in report.tables.items():
        sheet = book.add_worksheet(name)
        for at, column in enumerate(table):
            _text(sheet, 0, at, column.name, head)
            _column(sheet, at, column, style)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        sheet.autofit(600)
    book.close()
    return content.getvalue()


def _column(sheet: Any, at: int, column: pl.Series, style: Any) -> None:
    for row, value in enumerate(column, start=1):
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            continue
        # Excel holds only floats, so a longer integer would lose its last digits.
        if isinstance(value, float) or (type(value) is int and abs(value) <= 2**53):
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
