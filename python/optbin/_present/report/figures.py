"""The plots of a page, as SVG images that need no other file."""

from __future__ import annotations

import base64
import io
import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from optbin._notices import require
from optbin._scorecard import Validation
from optbin.plots import _validation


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
    return address(text.getvalue())


def address(svg: str) -> str:
    # XML allows no control characters, which a name may hold.
    svg = re.sub(r"[\0-\x08\x0b-\x1f]", " ", svg)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def of_validation(validation: Validation, labels: Sequence[str]) -> dict[str, str]:
    """Each chart that the samples allow, by its kind. `labels` are the places of trends, if any."""
    features = min(validation.features(frame="polars")["feature"].n_unique(), 30)
    sizes: dict[Any, tuple[float, float]] = dict.fromkeys(
        ["roc", "cap", "ks", "scores", "calibration", "cutoffs", "bands"], (5.2, 3.4)
    )
    if labels:
        # Long labels are slanted, and take room from the chart.
        room = 0.04 * min(max(map(len, labels)), 20)
        sizes |= dict.fromkeys(["gini", "rate", "psi", "approval"], (5.2, 2.4 + room))
        sizes |= dict.fromkeys(["features", "shift"], (10.4, 0.8 + room + 0.16 * features))
    return {
        kind: image(partial(validation.plot, kind), *size)
        for kind, size in sizes.items()
        if _validation.can_draw(validation, kind)
    }
