"""A report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from importlib import resources

import polars as pl

from optbin._notices import require
from optbin._present.report import features, figures
from optbin._present.report.contents import Report
from optbin._present.report.grids import grids
from optbin._present.report.samples import Samples

#: Features that get a chart, and levels of one bin that are listed.
MAX_PLOTS, MAX_LEVELS = 1000, 1000


def render(report: Report) -> bytes:
    jinja = require("jinja2", "report")
    environment = jinja.Environment(
        autoescape=True, undefined=jinja.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    samples, validation = Samples(report.tables), report.validation
    edits = report.tables.get("Card edits")
    page: str = environment.from_string(template).render(
        title=report.title,
        tables=report.tables,
        grids=grids,
        samples=samples,
        points=_points(report.tables["Points"]) if report.card else None,
        params=report.card.params if report.card else {},
        is_calibrated=edits is not None and "calibrate" in edits["action"],
        has_segments=samples.has_groups and not (validation and validation._has_periods),
        features=list(features.parts(report, samples, MAX_PLOTS)),
        plots=figures.of_validation(validation, samples.trend_labels) if validation else {},
        shapes=features.shapes(report),
        max_plots=MAX_PLOTS,
        max_levels=MAX_LEVELS,
        most_drawn=features.MOST_DRAWN,
    )
    return page.encode()


def _points(table: pl.DataFrame) -> pl.DataFrame:
    """The card as people read it, with each bin once and each feature's name once."""
    names = ["feature", "bin", "share", "event_rate", "points_low", "points_high", "points"]
    table = table.select(pl.selectors.by_name(names, require_all=False))
    table = table.unique(["feature", "bin"], keep="first", maintain_order=True)
    return table.with_columns(pl.when(pl.col("feature").is_first_distinct()).then("feature"))
