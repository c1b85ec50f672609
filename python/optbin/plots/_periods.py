"""Features, or the bins of one, from period to period."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin._input.frames import Frame, names_of
from optbin.plots import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: More series than this are drawn as a heat map.
_MOST_LINES = 10
_WORDS = {"psi": "PSI", "iv": "IV", "woe": "WoE"}


def stability(
    table: Any,
    metric: str | None = None,
    *,
    feature: Any = None,
    top: int | None = 30,
    ax: Axes | None = None,
) -> Axes:
    """One column of `Model.stability` by period: lines for a few series, else a heat map.

    Args:
        table: From `Model.stability`. With `bins=True` each bin is a series, else each feature.
        metric: The column to show; by default "psi", or for bins their "woe".
        feature: The features to show. A table of bins takes one.
        top: The most features, those with the highest values first; None shows all.
        ax: Where to draw.
    """
    present = Frame(table)
    by_bin = "bin" in present
    metric = metric or ("woe" if by_bin else "psi")
    keys = [name for name in ("bin", "class") if name in present]
    rows = _style.columns_of(table, ["feature", "period", *keys, metric])
    if feature is not None:
        known = set(rows["feature"])
        if absent := [name for name in names_of(feature) if name not in known]:
            raise ValueError(f"the table has no feature `{absent[0]}`")
        rows = rows.filter(pl.col("feature").is_in(names_of(feature)))
    if rows[metric].is_null().all():
        raise ValueError(f"`{metric}` has no value to plot; without a target, choose psi")
    word = _WORDS.get(metric, metric.replace("_", " "))
    if by_bin:
        if rows["feature"].n_unique() > 1:
            raise ValueError("a plot of bins shows one feature; name it with feature=")
        rows = rows.with_columns(series=pl.concat_str(keys, separator=", class "))
        names = rows["series"].unique(maintain_order=True)
        heading = f"{_style.shortened(rows['feature'][0], 50)}: {word} of each bin by period"
    else:
        rows = rows.with_columns(series="feature")
        peaks = rows.group_by("series", maintain_order=True).agg(pl.col(metric).max())
        ranked = peaks.sort(metric, descending=True, nulls_last=True, maintain_order=True)
        shown, rest = _style.first(ranked, top, "features")
        names, heading = shown["series"], f"{word} by period{rest}"
    periods = rows["period"].unique().sort()
    grid = _grid(rows, names, periods, metric)
    as_lines = len(names) <= _MOST_LINES
    ax = _style.axes(ax, 8, 4.2 if as_lines else 1.8 + 0.22 * len(names))
    _style.title(ax, heading)
    (_lines if as_lines else heat_map)(ax, grid, names.to_list(), word)
    _style.label_columns(ax, periods, every=False)
    return ax


def _grid(rows: pl.DataFrame, names: pl.Series, periods: pl.Series, metric: str) -> NDArray[Any]:
    rows = rows.filter(pl.col("series").is_in(names.implode()))
    grid = np.full((len(names), len(periods)), np.nan)
    down = rows["series"].cast(pl.Enum(names)).to_physical()
    grid[down, periods.search_sorted(rows["period"])] = rows[metric].to_numpy()
    return grid


def _lines(ax: Axes, grid: NDArray[Any], names: list[str], word: str) -> None:
    size = 5 if grid.shape[1] <= 60 else 0
    drawn = [
        ax.plot(values, markersize=size, linewidth=1.3, **_style.series_style(at))[0]
        for at, values in enumerate(grid)
    ]
    if word == "PSI":
        psi_limits(ax, np.nanmax(grid))
    ax.set_ylabel(word, parse_math=False)
    labels = [_style.shortened(name, 28) for name in names]
    _style.legend(ax, list(zip(drawn, labels, strict=True)))


def psi_limits(ax: Axes, highest: float) -> None:
    for level, name in ((0.1, "moderate"), (0.25, "major")):
        if level == 0.1 or highest > 0.1:
            ax.axhline(level, color="grey", linewidth=0.8, linestyle="--", zorder=1)
            place = ax.get_yaxis_transform()
            ax.text(1.01, level, name, color="dimgrey", size=8, va="center", transform=place)
    ax.set_ylim(0, 1.12 * ax.get_ylim()[1])


def heat_map(ax: Axes, grid: NDArray[Any], names: list[str], word: str) -> None:
    # A scale that always reaches the customary limit keeps a quiet table from looking alarming.
    scale: dict[str, Any] = {"vmin": 0, "vmax": 0.25} if word == "PSI" else {}
    if word == "points":
        reach = max(float(np.nanmax(np.abs(grid))), 1.0)
        scale = {"vmin": -reach, "vmax": reach, "cmap": "PuOr"}
    ax.set_facecolor("#bdbdbd")
    image = ax.imshow(grid, aspect="auto", interpolation="nearest", **{"cmap": "Blues", **scale})
    beyond = "max" if word == "PSI" and np.nanmax(grid) > 0.25 else "neither"
    bar = ax.figure.colorbar(image, ax=ax, extend=beyond, pad=0.02, aspect=max(20, len(names)))
    bar.set_label(word, parse_math=False)
    _style.label_rows(ax, names)
