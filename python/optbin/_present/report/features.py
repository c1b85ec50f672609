"""Each feature's part of the page: its bins, its charts and its rates on every sample."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from optbin._binning import Binning
from optbin._notices import Progress
from optbin._present.report import figures, sketch
from optbin._present.report.contents import Report
from optbin._present.report.grids import grids, matrix
from optbin._present.report.samples import Samples, rate_in_percent

#: Levels that a bin's label is sure to spell out.
_IN_A_LABEL = 10
#: Charts of points and of pairs, which matplotlib draws. Each takes a tenth of a second.
MOST_DRAWN = 20
#: What a label says already, or only a program needs.
_FOR_PROGRAMS = pl.selectors.matches("^(kind|lower|upper|categories|missing|column)(_2)?$")


def parts(report: Report, samples: Samples, most_charts: int) -> Iterator[dict[str, Any]]:
    summaries = report.tables["Features"].rows_by_key("feature", named=True, unique=True)
    dropped, pairs = set(report.tables["Dropped"]["feature"]), 0
    rates: dict[Any, list[dict[str, Any]]] = {}
    if "Characteristics" in report.tables:
        rows = samples.across("Characteristics")
        # A segment's bins are often too thin to tell much, and the workbook has them.
        has_periods = report.validation and report.validation._has_periods
        rows = rows if has_periods else rows.filter(group="")
        is_parted = (pl.col("group") == "") & (pl.col("group") != "").any().over("sample")
        rates = rows.with_columns(is_parted=is_parted).rows_by_key("feature", named=True)
    with Progress("features") as progress:
        for at, name in enumerate(report.features):
            binning, own = report.model[name], rates.get(name, [])
            table: pl.DataFrame = binning.table(frame="polars")
            levels = table.select("bin_id", "categories").drop_nulls().rows()
            # An imported card may have no rows, and then no statistics either.
            is_counted = table["count"].sum() > 0
            columns = table.columns if is_counted else ["bin_id", "bin"]
            is_drawn = is_counted and binning.type == "pair" and pairs < MOST_DRAWN
            pairs += is_drawn
            has_samples = len({row["label"] for row in own if row["event_rate"] is not None}) > 1
            yield {
                **summaries[name],
                "name": name,
                "dropped": name in dropped,
                "bins": grids(
                    table[columns].drop("feature", "count_neg", _FOR_PROGRAMS, strict=False), 2
                ),
                "rates": matrix(own, "bin_id", rate_in_percent) if has_samples else [],
                "levels": [pair for pair in levels if len(pair[1]) > _IN_A_LABEL],
                "chart": _chart(binning, table, own) if at < most_charts else None,
                "heat_map": figures.image(binning.plot, 6, 3.4) if is_drawn else None,
            }
            progress(at + 1, len(report.features))


def shapes(report: Report) -> dict[str, str]:
    """The charts of a joint card's points, by feature."""
    if report.card is None or "Importance" not in report.tables:
        return {}
    names = [name for name in report.card.features if report.model[name].type != "pair"]
    return {it: figures.image(partial(report.card.plot, it), 5.6, 3) for it in names[:MOST_DRAWN]}


def _chart(binning: Binning, table: pl.DataFrame, rates: list[dict[str, Any]]) -> str | None:
    """The event rates on each sample, or else on the binned rows."""
    by_sample: dict[str, list[float | None]] = {}
    for row in rates:
        if row["bin_id"] >= 0 and row["event_rate"] is not None and not row["is_parted"]:
            values = by_sample.setdefault(row["label"], [None] * table.height)
            values[row["bin_id"]] = row["event_rate"]
    lines = [sketch.Line(*pair) for pair in by_sample.items()]
    measure = "mean" if "mean" in table else "event_rate"
    if not lines:
        names = [name for name in table.columns if name.startswith(measure)]
        lines = [
            sketch.Line(f"class {it[len(measure) + 1 :]}", table[it].to_list()) for it in names
        ]
    shares = table["share"].fill_nan(0).fill_null(0).to_list()
    if rates and not any(shares):
        first = {row["bin_id"]: row["share"] for row in rates if row["label"] == rates[0]["label"]}
        shares = [first.get(at) or 0 for at in range(table.height)]
    joined = 0 if binning.type == "pair" else binning.n_bins
    return (
        sketch.chart(shares, joined, lines, measure.replace("_", " "))
        if any(shares) or by_sample
        else None
    )
