"""A report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib import resources
from typing import Any

import polars as pl

from optbin._notices import Progress, require
from optbin._present.report import figures
from optbin._present.report.cells import number_format
from optbin._present.report.contents import Report

#: Features that get a plot, and levels of one bin that are listed.
MAX_PLOTS, MAX_LEVELS = 200, 1000
#: Levels that a bin's label is sure to spell out.
_IN_A_LABEL = 10
_HEADINGS = {
    "count_pos": "events",
    "count_neg": "non-events",
    "cum_pos_share": "events so far",
    "cum_neg_share": "non-events so far",
    "p_value": "p-value",
    "n_bins": "bins",
}
_WORDS = {word.lower(): word for word in ("WoE", "IV", "KS", "PSI", "VIF", "Gini", "Brier")}


def render(report: Report) -> bytes:
    jinja = require("jinja2", "report")
    environment = jinja.Environment(
        autoescape=True, undefined=jinja.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    page: str = environment.from_string(template).render(
        title=report.title,
        tables=report.tables,
        features=list(_features(report)),
        plots=figures.of_validation(report.tables) if "Validation" in report.tables else {},
        heading=_heading,
        shown=_shown,
        is_text=lambda column: not column.dtype.is_numeric(),
        max_plots=MAX_PLOTS,
        max_levels=MAX_LEVELS,
    )
    return page.encode()


def _heading(column: str) -> str:
    words = _HEADINGS.get(column, column).split("_")
    return " ".join(_WORDS.get(word, word) for word in words)


def _shown(column: str, value: Any) -> str:
    if column == "p_value" and value is not None and value < 0.0001:
        return "<0.0001"
    if isinstance(value, int | float):
        return format(value, number_format(column, value)[0])
    return "" if value is None else str(value)


def _features(report: Report) -> Iterator[dict[str, Any]]:
    summaries = report.tables["Features"].rows_by_key("feature", named=True, unique=True)
    dropped = set(report.tables["Dropped"]["feature"])
    with Progress("features") as progress:
        for at, name in enumerate(report.features):
            binning = report.model[name]
            table: pl.DataFrame = binning.table(frame="polars")
            levels = table.select("bin_id", "categories").drop_nulls().rows()
            height = 3.0 if binning.type == "numerical" else 4.2
            card = report.card if at < MAX_PLOTS and name not in dropped else None
            yield {
                **summaries[name],
                "name": name,
                "dropped": name in dropped,
                "table": table.drop("feature", "kind", "lower", "upper", "categories"),
                "levels": [pair for pair in levels if len(pair[1]) > _IN_A_LABEL],
                "plot": figures.image(binning.plot, 8.8, height) if at < MAX_PLOTS else None,
                "points": card and figures.image(partial(card.plot, name), 8.8, height),
            }
            progress(at + 1, len(report.features))
