"""The charts of a validation that run over its groups, or over its samples if it has none."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from optbin.plots import _periods, _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_FEATURES = 30


class Trend:
    """Rows in the order of a chart's places, each with its `label` and `place`."""

    def __init__(self, rows: pl.DataFrame, base: dict[str, Any], has_periods: bool) -> None:
        self.base, self.noun = base, "sample"
        if "group" in rows and rows["group"].count():
            rows, self.noun = rows.drop_nulls("group"), "period" if has_periods else "segment"
        # Periods that recur in several samples need their sample's name too.
        keys = ["sample"] if self.noun == "sample" else ["group"]
        if rows.select(keys).n_unique() < rows.select({"sample", *keys}).n_unique():
            keys = ["sample", "group"]
        places = rows.select(keys).unique(maintain_order=True).with_row_index("place")
        names = [_style.without_days(pl.col(key)) for key in keys]
        self.labels = places.select(pl.concat_str(names, separator=" ")).to_series()
        self.rows = rows.join(places, keys, maintain_order="left")

    def line(self, ax: Axes, column: str, at: int, ends: str | None = None) -> Any:
        style = {**_style.series_style(at), "markersize": 4 if len(self.labels) <= 60 else 1.5}
        if self.noun == "segment" or len(self.labels) < 4:
            style["linestyle"] = "none"
        if ends:
            low, high = (self.rows[f"{ends}_{end}"].to_numpy() for end in ("low", "high"))
            ax.vlines(self.rows["place"], low, high, style["color"], linewidth=0.8)
        return ax.plot(self.rows["place"], self.rows[column].to_numpy(), **style)[0]

    def finish(self, ax: Axes, title: str, entries: list[tuple[Any, str]]) -> None:
        ax.set_xlim(-0.5, len(self.labels) - 0.5)
        _style.label_columns(
            ax, self.labels, every=self.noun == "segment" and len(self.labels) < 40
        )
        _style.title(ax, f"{title} by {self.noun}")
        if entries:
            _style.legend(ax, entries)


def gini(ax: Axes, trend: Trend) -> None:
    entries = [(trend.line(ax, "gini", 0, "gini"), "Gini")]
    if "benchmark_gini" in trend.rows:
        entries.append((trend.line(ax, "benchmark_gini", 1), "benchmark"))
    if trend.base["gini"] is not None:
        level = ax.axhline(trend.base["gini"], color="grey", linewidth=0.8, linestyle="--")
        entries.append((level, _style.shortened(trend.base["sample"], 24)))
    ax.set_ylim(bottom=min(0, ax.get_ylim()[0]))
    ax.set_ylabel("Gini, 95% interval")
    trend.finish(ax, "Gini", entries)


def rate(ax: Axes, trend: Trend) -> None:
    entries = [(trend.line(ax, "event_rate", 0, "rate"), "observed")]
    if trend.rows["expected_rate"].count():
        entries.append((trend.line(ax, "expected_rate", 1), "expected"))
    ax.set_ylim(bottom=0)
    _style.percentages(ax.yaxis)
    ax.set_ylabel("event rate, 95% interval")
    trend.finish(ax, "Event rate", entries)


def psi(ax: Axes, trend: Trend) -> None:
    trend.line(ax, "psi", 0)
    _periods.psi_limits(ax, np.nanmax(trend.rows["psi"].to_numpy()))
    trend.finish(ax, "PSI of the score", [])


def approval(ax: Axes, trend: Trend) -> None:
    trend.line(ax, "approval_rate", 0)
    ax.set_ylim(0, 1.03)
    _style.percentages(ax.yaxis)
    trend.finish(ax, "Approval rate", [])


def features(ax: Axes, trend: Trend) -> None:
    _by_feature(ax, trend, "psi", "PSI", "PSI of {}")


def shift(ax: Axes, trend: Trend) -> None:
    _by_feature(ax, trend, "points_shift", "points", "Shift of the mean score through {}")


def _by_feature(ax: Axes, trend: Trend, column: str, word: str, title: str) -> None:
    peaks = trend.rows.group_by("feature", maintain_order=True).agg(pl.col(column).abs().max())
    ranked = peaks.sort(column, descending=True, nulls_last=True, maintain_order=True)
    names = ranked["feature"].head(_MOST_FEATURES)
    rows = trend.rows.filter(pl.col("feature").is_in(names.implode()))
    grid = np.full((len(names), len(trend.labels)), np.nan)
    grid[rows["feature"].cast(pl.Enum(names)).to_physical(), rows["place"]] = rows[
        column
    ].to_numpy()
    _periods.heat_map(ax, grid, names.to_list(), word)
    shown = "each feature" if len(names) == len(ranked) else f"the top {len(names)} features"
    trend.finish(ax, title.format(shown), [])
