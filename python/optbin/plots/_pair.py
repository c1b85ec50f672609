"""The bins of a pair, as a heat map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from optbin.plots import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._binning import Binning


def heat_map(
    binning: Binning,
    values: NDArray[Any],
    texts: list[str],
    *,
    centre: float,
    reverse: bool = False,
    label: str,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Each bin in the colour of its value, with its text. Red is riskier: above `centre`, unless
    `reverse`."""
    down, across, ids = binning.grid()
    ax = _style.axes(ax, min(14, max(7, 3.5 + 0.9 * len(across))), max(4, 2.2 + 0.55 * len(down)))
    reach = np.nanmax(np.abs(values - centre), initial=1e-9)
    colours = "RdBu" if reverse else "RdBu_r"
    limits = {"vmin": centre - reach, "vmax": centre + reach}
    image = ax.imshow(values[ids], colours, aspect="auto", interpolation="nearest", **limits)
    rows, columns = np.nonzero(ids[:, 1:] != ids[:, :-1])
    ax.vlines(columns + 0.5, rows - 0.5, rows + 0.5, _style.INK, linewidth=1)
    rows, columns = np.nonzero(ids[1:] != ids[:-1])
    ax.hlines(rows + 0.5, columns - 0.5, columns + 0.5, _style.INK, linewidth=1)
    for bin_id, text in enumerate(texts):
        cells = np.argwhere(ids == bin_id)
        middle = cells.mean(axis=0)
        if len(cells) < np.prod(np.ptp(cells, axis=0) + 1):
            # The middle of a bin that is no rectangle may lie in another.
            middle = cells[np.abs(cells - middle).sum(axis=1).argmin()]
        colour = "white" if abs(values[bin_id] - centre) > 0.6 * reach else _style.INK
        ax.text(middle[1], middle[0], text, ha="center", va="center", size="x-small", color=colour)
    ax.figure.colorbar(image, ax=ax, pad=0.02).set_label(label)
    ax.spines[:].set_visible(True)
    _style.label_rows(ax, down)
    _style.label_columns(ax, across)
    ax.set_ylabel(_style.shortened(binning.columns[0]), parse_math=False)
    ax.set_xlabel(_style.shortened(binning.columns[1]), parse_math=False)
    _style.title(ax, title)
    return ax
