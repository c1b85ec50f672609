"""What the plots share: axes, marks that need no colour vision, and users' text as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from optbin._input.columns import as_series
from optbin._input.frames import Frame
from optbin._notices import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIGHT, DARK, INK = "#c9d7e4", "#3f76a6", "#1a1a1a"
# The colours of Okabe and Ito. Markers and dashes repeat with other periods than they do.
_COLOURS = [INK, "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_MARKERS = "osD^vPX*<>"
_DASHES = ["-", "--", ":"]
#: More series than this would crush a plot under their legend.
_MOST_NAMED = 5


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        pyplot = require("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def series_style(at: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[at % len(_COLOURS)],
        "marker": _MARKERS[at % len(_MARKERS)],
        "linestyle": _DASHES[at % len(_DASHES)],
    }


def series_styles(names: Sequence[str]) -> list[tuple[dict[str, Any], str | None]]:
    """The style and legend entry of each series. Many get shades of one colour after the first,
    and only the ends of that run are named."""
    if len(names) <= _MOST_NAMED:
        return [(series_style(at), shortened(name, 24)) for at, name in enumerate(names)]
    shades, last = require("matplotlib", "plot").colormaps["Blues"], len(names) - 1
    styles: list[tuple[dict[str, Any], str | None]] = []
    for at, name in enumerate(names):
        shade = {"color": shades(0.3 + 0.6 * at / last), "marker": ".", "linewidth": 0.8}
        style = {**series_style(at > 0), "zorder": 3} if at in (0, last) else shade
        styles.append((style, shortened(name, 24) if at in (0, 1, last) else None))
    return styles


def percentages(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def shortened(text: Any, most: int = 36) -> str:
    """One line that keeps both ends, since names often differ only in the last letters."""
    line = " ".join(str(text).splitlines())
    tail = most // 3
    return line if len(line) <= most else f"{line[: most - tail - 1]}…{line[-tail:]}"


def without_days(labels: pl.Expr) -> pl.Expr:
    """Dates as months, if each is the first of its month."""
    is_month = labels.str.contains(r"^\d{4}-\d\d-01$")
    are_months = (is_month | (labels == "(missing)")).all()
    return pl.when(are_months & is_month).then(labels.str.head(7)).otherwise(labels)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize="medium", fontweight="bold", parse_math=False)


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], most_columns: int = 4) -> None:
    """Above the axes and under the title, where it hides nothing."""
    handles, labels = zip(*entries, strict=True)
    room = int(_inches(ax)[0] * 14)
    columns = min(most_columns, max(1, room // (max(map(len, labels)) + 6)))
    if len(labels) <= most_columns and sum(len(label) + 6 for label in labels) <= room:
        columns = len(labels)
    box = ax.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize="small",
        borderaxespad=0.1,
    )
    for text in box.get_texts():
        text.set_parse_math(False)
    lines = -(-len(labels) // columns)
    heading = ax.get_title("left")
    ax.set_title(
        heading, loc="left", fontsize="medium", fontweight="bold", pad=8 + 13 * lines
    ).set_parse_math(False)


def label_columns(ax: Axes, labels: Iterable[Any], every: bool = True) -> None:
    """Label the places 0, 1, ... level where they fit, else slanted; `every` forbids skipping."""
    width, height = _inches(ax)
    texts = [shortened(label) for label in labels]
    step = 1 if every else -(-len(texts) // max(1, int(width * 2.5)))
    places, texts = range(0, len(texts), step), texts[::step]
    room = max(1, int(13 * width / len(texts)) - 1)
    wrapped = [
        textwrap.wrap(t, room, break_long_words=False, break_on_hyphens=False) for t in texts
    ]
    style: dict[str, Any] = {"fontsize": "small", "parse_math": False}
    if all(len(lines) <= 3 and all(len(line) <= room for line in lines) for lines in wrapped):
        texts = ["\n".join(lines) for lines in wrapped]
    else:
        # Slanted labels take their room from the chart.
        texts = [shortened(text, max(20, int(9 * height))) for text in texts]
        style.update(rotation=40 if room > 2 else 90, ha="right", rotation_mode="anchor")
        style.update(va="top" if room > 2 else "center")
    ax.set_xticks(places, texts, **style)


def label_rows(ax: Axes, labels: Sequence[Any]) -> None:
    """Label the places 0, 1, ... from the top."""
    size = min(9.0, max(4.0, 0.85 * 72 * _inches(ax)[1] / len(labels)))
    ax.set_yticks(range(len(labels)), map(shortened, labels), fontsize=size, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def _inches(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def first(table: pl.DataFrame, top: int | None, noun: str) -> tuple[pl.DataFrame, str]:
    """The first `top` rows, and what the title must add if others are left out."""
    if top is not None and top < 1:
        raise ValueError(f"`top` ({top}) must be at least 1, or None for all")
    if table.is_empty():
        raise ValueError(f"there are no {noun} to plot")
    if top is None or top >= table.height:
        return table, ""
    return table.head(top), f": the top {top} of {table.height} {noun}"


def columns_of(table: Any, names: Sequence[str]) -> pl.DataFrame:
    """Some columns of a Polars or pandas table, with null for NaN."""
    frame = Frame(table)
    frame.require(names)
    return pl.DataFrame([as_series(frame.column(name), name) for name in names]).fill_nan(None)
