"""The plots of a page, as SVG images that need no other file."""

from __future__ import annotations

import base64
import io
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from optbin._notices import require
from optbin.plots import _style


def image(draw: Callable[..., object], width: float, height: float) -> str:
    """The data address of what `draw(ax=)` draws. pyplot is left alone, so no window opens."""
    settings = {"svg.fonttype": "none", "svg.hashsalt": "optbin", "font.size": 9}
    text = io.StringIO()
    # The browser draws the text, so it is no matter which glyphs matplotlib's font lacks.
    with (
        require("matplotlib.style", "report").context(["default", settings]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        figure = require("matplotlib.figure", "report").Figure(
            (width, height), layout="constrained"
        )
        draw(ax=figure.add_subplot())
        figure.savefig(text, format="svg", metadata={"Date": None})
    # XML allows no control characters, which a name may hold.
    svg = re.sub(r"[\0-\x08\x0b-\x1f]", " ", text.getvalue())
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def of_validation(tables: Mapping[str, pl.DataFrame]) -> dict[str, str]:
    """Each plot by its title."""
    cutoffs = tables["Cut-offs"].with_columns(rejected=1 - pl.col("approval_rate"))
    plots = {
        "Bads among the lowest scores": (cutoffs, "rejected", "bads_rejected", True),
        "Approval rate against bad rate": (cutoffs, "approval_rate", "bad_rate", False),
        "Calibration by band": (tables["Calibration"], "expected_rate", "event_rate", True),
        "Rows by band": (tables["Bands"], "band", "share", False),
    }
    return {title: image(_curves(title, *plot), 4.4, 3.3) for title, plot in plots.items()}


def _curves(title: str, table: pl.DataFrame, x: str, y: str, diagonal: bool) -> Callable[..., None]:
    def draw(ax: Any) -> None:
        _style.axes(ax, 0, 0)
        entries = []
        for at, ((name,), own) in enumerate(table.group_by("sample", maintain_order=True)):
            if own[y].count():
                (line,) = ax.plot(own[x].to_numpy(), own[y].to_numpy(), **_style.series_style(at))
                entries.append((line, _style.shortened(name, 24)))
        if diagonal:
            ax.axline((0, 0), slope=1, color="grey", linewidth=0.7, zorder=1)
        for axis, column in ((ax.xaxis, x), (ax.yaxis, y)):
            axis.set_label_text(column.replace("_", " "))
            if column == "band":
                axis.get_major_locator().set_params(integer=True)
            else:
                axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
        ax.set_ylim(0, 1.1 * ax.dataLim.y1 if entries and ax.dataLim.y1 > 0 else 1)
        _style.title(ax, title)
        if entries:
            _style.legend(ax, entries)

    return draw
