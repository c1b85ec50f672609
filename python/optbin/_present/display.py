"""Tables as a terminal and a notebook show them."""

from __future__ import annotations

import html

import polars as pl

_ROWS = 60


def text(title: str, table: pl.DataFrame, rows: int = _ROWS) -> str:
    with _style(rows):
        lines = [line.rstrip() for line in str(table).splitlines()]
    return "\n".join([title, *filter(None, lines)])


def page(title: str, table: pl.DataFrame, rows: int = _ROWS) -> str:
    def cell(value: object) -> str:
        shown = "" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
        align = "left" if isinstance(value, str) else "right"
        return f'<td style="text-align:{align}">{html.escape(shown)}</td>'

    head = "".join(f"<th>{html.escape(name)}</th>" for name in table.columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in table.head(rows).iter_rows())
    more = f"<p>… {table.height - rows} more rows</p>" if table.height > rows else ""
    grid = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f"<p>{html.escape(title)}</p>{grid}{more}"


def _style(rows: int) -> pl.Config:
    return pl.Config(
        tbl_formatting="NOTHING",
        tbl_hide_dataframe_shape=True,
        tbl_hide_column_data_types=True,
        tbl_cell_numeric_alignment="RIGHT",
        tbl_rows=rows,
        tbl_cols=-1,
        tbl_width_chars=200,
        float_precision=4,
        fmt_str_lengths=48,
    )
