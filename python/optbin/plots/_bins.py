"""One feature's bins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from optbin.plots import _style
from optbin.plots._pair import heat_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._binning import Binning

Metric = Literal["woe", "event_rate", "mean"]


def bins(binning: Binning, metric: Metric = "woe", *, ax: Axes | None = None) -> Axes:
    """Bars of each bin's count, under a line of its "woe", "event_rate" or continuous "mean".

    Missing and special bins are hatched and stand apart. The line is on a twin of `ax`. A pair is
    a heat map; for a multiclass target, of the last class.
    """
    table: pl.DataFrame = binning.table(frame="polars")
    target_type = binning._core.target_type
    metrics = ["woe", "mean" if target_type == "continuous" else "event_rate"]
    if metric not in metrics:
        raise ValueError(
            f"`metric` can't be {metric!r} for a {target_type} target; "
            f"choose one of {', '.join(metrics)}"
        )
    title = f"{_style.shortened(binning.feature, 50)}: IV {binning.iv:.3f}"
    if binning.type == "pair":
        suffix = binning._core.suffixes()[-1]
        values, shares = table[metric + suffix].to_numpy(), table["share"].to_numpy()
        spec = ".1%" if metric == "event_rate" else ".3g" if metric == "mean" else ".2f"
        texts = [f"bin {at}: {x:{spec}}\n{shares[at]:.0%} of rows" for at, x in enumerate(values)]
        centre = 0.0 if metric == "woe" else np.nansum(values * shares)
        label = {"woe": "WoE"}.get(metric, metric.replace("_", " ")) + suffix.replace("_", " ", 1)
        return heat_map(binning, values, texts, centre=centre, label=label, title=title, ax=ax)
    longest = max(len(_style.shortened(label)) for label in table["bin"])
    ax = _style.axes(ax, min(16, max(7, 2 + 0.32 * table.height)), 3.4 + 0.06 * longest)
    entries = _bars(ax, table, binning.n_bins)
    entries += _lines(ax.twinx(), table, binning, metric)
    if 0 < binning.n_bins < table.height:
        ax.axvline(binning.n_bins - 0.5, color="grey", linestyle=":", linewidth=1)
    ax.set_xlim(-0.6, table.height - 0.4)
    _style.label_columns(ax, table["bin"], every=table.height <= 80)
    _style.title(ax, title)
    _style.legend(ax, entries, 5)
    return ax


def _bars(ax: Axes, table: pl.DataFrame, regular: int) -> list[tuple[Any, str]]:
    places, entries = np.arange(table.height), []
    layers = [("count", _style.LIGHT, "all rows")]
    if "count_pos" in table.columns:
        layers = [("count", _style.LIGHT, "non-events"), ("count_pos", _style.DARK, "events")]
    for column, colour, label in layers:
        bars = ax.bar(places, table[column], 0.78, color=colour, edgecolor="white", linewidth=0)
        for bar in bars[regular:]:
            bar.set_hatch("//")
        entries.append((bars, label))
    ax.set_ylabel("count")
    return list(entries)


def _lines(twin: Any, table: pl.DataFrame, binning: Binning, metric: str) -> list[tuple[Any, str]]:
    name, regular = {"woe": "WoE"}.get(metric, metric.replace("_", " ")), binning.n_bins
    places, entries = np.arange(table.height), []
    for at, suffix in enumerate(binning._core.suffixes()):
        values, style = table[metric + suffix].to_numpy(), _style.series_style(at)
        (line,) = twin.plot(places[:regular], values[:regular], **style)
        twin.plot(places[regular:], values[regular:], **{**style, "linestyle": "none"})
        entries.append((line, f"class {_style.shortened(suffix[1:], 20)}" if suffix else name))
    if metric == "woe":
        twin.axhline(0, color="grey", linewidth=0.7, zorder=1)
    elif metric == "event_rate":
        twin.set_ylim(bottom=0)
        twin.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.4g}%")
    twin.set_ylabel(name)
    twin.spines["top"].set_visible(False)
    return entries
