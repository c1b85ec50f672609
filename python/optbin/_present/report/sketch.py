"""A feature's small chart, written straight as SVG.

A report may have thousands, and matplotlib takes longer over one than this takes over a hundred.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from optbin._notices import require
from optbin._present.report.figures import address
from optbin.plots import _style

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 360, 170, 44, 354, 30, 144
_DASHES = {"-": "none", "--": "5 3", ":": "1.5 2.5"}


class Line(NamedTuple):
    name: str
    #: A value or None for each bin.
    values: Sequence[float | None]


def chart(shares: Sequence[float], joined: int, lines: Sequence[Line], measure: str) -> str:
    """Bars of the bins' shares, under lines that join the first `joined` bins."""
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", width=f"{_WIDTH}")
    svg.attrib.update(height=f"{_HEIGHT}", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    svg.set("style", "font: 10px system-ui, sans-serif")
    step = (_RIGHT - _LEFT) / max(len(shares), 1)
    across = [_LEFT + step * (at + 0.5) for at in range(len(shares))]
    for at, (x, share) in enumerate(zip(across, shares, strict=True)):
        height = (_BOTTOM - _TOP) * share / (max(shares) or 1)
        box = {"x": x - 0.4 * step, "y": _BOTTOM - height, "width": 0.8 * step, "height": height}
        _add(svg, "rect", None, fill="#dde6ee" if at < joined else "#ececec", **box)
        if at % math.ceil(len(shares) / 16) == 0:
            _add(svg, "text", str(at), x=x, y=_BOTTOM + 11, text_anchor="middle")
    caption = f"{measure} by bin id; bars show the shares"
    _add(
        svg,
        "text",
        caption,
        x=(_LEFT + _RIGHT) / 2,
        y=_HEIGHT - 3,
        text_anchor="middle",
        fill="#555",
    )
    values = [x for line in lines for x in line.values if x is not None and math.isfinite(x)]
    low, high = min([0, *values]), max([0, *values])
    locator = require("matplotlib.ticker", "report").MaxNLocator(4, steps=[1, 2, 5, 10])
    ticks = locator.tick_values(low, high if high > low else 1)

    def height_of(value: float) -> float:
        return float(_BOTTOM - (_BOTTOM - _TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]))

    for tick in ticks:
        y, text = height_of(tick), f"{100 * tick:.4g}%" if "rate" in measure else f"{tick:.4g}"
        _add(svg, "line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, stroke="#999", stroke_width=0.3)
        _add(svg, "text", text, x=_LEFT - 4, y=y + 3, text_anchor="end")
    styles, named = _style.series_styles([line.name for line in lines]), 0
    to_hex = require("matplotlib.colors", "report").to_hex
    for line, (style, label) in sorted(
        zip(lines, styles, strict=True), key=lambda it: bool(it[1][1])
    ):
        colour = to_hex(style["color"])
        pen = {"stroke": colour, "stroke_width": style.get("linewidth", 1.4), "fill": "none"}
        pen["stroke_dasharray"] = _DASHES[style.get("linestyle", "-")]
        points = [
            (at, across[at], height_of(value))
            for at, value in enumerate(line.values)
            if value is not None and math.isfinite(value)
        ]
        path = " ".join(f"{x:.1f},{y:.1f}" for at, x, y in points if at < joined)
        _add(svg, "polyline", points=path, **pen)
        for at, x, y in points:
            if "linewidth" not in style or at >= joined:
                _add(svg, "circle", cx=x, cy=y, r=1.2 if "linewidth" in style else 2.2, fill=colour)
        if label and len(lines) > 1:
            x, y = 8 + 118 * (named % 3), 8 + 12 * (named // 3)
            _add(svg, "line", x1=x, x2=x + 16, y1=y, y2=y, **pen)
            _add(svg, "text", _style.shortened(label, 17), x=x + 19, y=y + 3)
            named += 1
    return address(ElementTree.tostring(svg, "unicode"))


def _add(svg: ElementTree.Element, tag: str, text: str | None = None, **attributes: Any) -> None:
    shown = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    ElementTree.SubElement(svg, tag, shown).text = text
