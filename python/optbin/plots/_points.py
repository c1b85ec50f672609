"""One feature's points on a card."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from optbin.plots import _style
from optbin.plots._pair import heat_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._scorecard import Scorecard

_ROUND_RATES = [step / 10**digits for digits in (4, 3, 2, 1) for step in (1, 2, 5)] + [0.8, 0.9]


def points(card: Scorecard, feature: Any, *, ax: Axes | None = None) -> Axes:
    """Each bin's points, with a joint card's intervals and smooth shape, and the observed rates.

    A rate is drawn at the points that it alone would earn, and is read on the right.
    """
    binning = card.model[feature]
    if binning.feature not in card.features:
        raise ValueError(f"`{binning.feature}` is not on the card; dropped() says why")
    table: pl.DataFrame = card.points(frame="polars")
    table = table.filter(pl.col("bin_id") >= 0, feature=binning.feature)
    table = table.unique("bin_id", keep="first", maintain_order=True)
    title = f"Points of {_style.shortened(binning.feature, 50)}"
    if binning.type == "pair":
        values = table["points"].to_numpy()
        texts = [f"bin {at}\n{x:.4g}" for at, x in enumerate(values)]
        shares = table["share"].fill_null(1 / len(values)).to_numpy()
        scale: dict[str, Any] = {"centre": values @ shares, "reverse": card.params["factor"] > 0}
        return heat_map(binning, values, texts, label="points", title=title, ax=ax, **scale)
    longest = max(len(_style.shortened(label)) for label in table["bin"])
    ax = _style.axes(ax, min(16, max(7, 2 + 0.4 * table.height)), 3.4 + 0.06 * longest)
    places = np.arange(table.height)
    steps = ax.hlines(table["points"], places - 0.5, places + 0.5, _style.DARK, linewidth=2.5)
    entries: list[tuple[Any, str]] = [(steps, "points")]
    if "points_low" in table:
        low, high = (table[end].fill_null(table["points"]) for end in ("points_low", "points_high"))
        bands = ax.bar(places, high - low, 1, low, color=_style.LIGHT, linewidth=0, alpha=0.6)
        ax.use_sticky_edges = False
        entries += [(bands, "95% interval"), (_smooth(ax, card, binning.feature), "smooth shape")]
    entries.append((_rates(ax, table, card.params["factor"]), "observed rate"))
    if 0 < binning.n_bins < table.height:
        ax.axvline(binning.n_bins - 0.5, color="grey", linestyle=":", linewidth=1)
    ax.set(xlim=(-0.6, table.height - 0.4), ylabel="points")
    _style.label_columns(ax, table["bin"], every=table.height <= 80)
    _style.title(ax, title)
    _style.legend(ax, entries)
    return ax


def _rates(ax: Any, table: pl.DataFrame, factor: float) -> Any:
    # Half a row keeps a bin of one class on the plot.
    margin = 0.5 / table["count"].cast(pl.Float64).clip(1)
    rates = np.clip(table["event_rate"].to_numpy(), margin.to_numpy(), 1 - margin.to_numpy())
    below = factor * np.log(rates / (1 - rates))
    even = np.nansum((table["points"].to_numpy() + below) * table["share"].to_numpy())

    def as_rate(points: Any) -> Any:
        return 1 / (1 + np.exp(np.clip((points - even) / factor, -50, 50)))

    def as_points(rate: Any) -> Any:
        rate = np.clip(rate, 1e-12, 1 - 1e-12)
        return even - factor * np.log(rate / (1 - rate))

    axis = ax.secondary_yaxis("right", functions=(as_rate, as_points), ylabel="event rate")
    marks = ax.plot(even - below, **{**_style.series_style(1), "linestyle": "none"})[0]
    # Even steps of the rate would leave the safe end of a wide range bare.
    least, most = sorted(as_rate(np.array(ax.get_ylim())))
    if len(ticks := [rate for rate in _ROUND_RATES if least <= rate <= most]) >= 4:
        axis.set_yticks(ticks)
    axis.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.4g}%")
    return marks


def _smooth(ax: Axes, card: Scorecard, feature: str) -> Any:
    """Within each bin, a point lies at its rows' rank among the bin's."""
    shape = card.model._table(card._core.shape(card.features.index(feature)), "polars")
    weight = pl.col("weight")
    rank = ((weight.cum_sum() - weight / 2) / weight.sum()).over("bin_id")
    places = shape.select(pl.col("bin_id") - 0.5 + rank).to_series()
    # Levels have no order, so no line joins them.
    marks = "." if card.model[feature].type == "categorical" else ".-"
    return ax.plot(places, shape["points"], marks, color="dimgrey", linewidth=1, markersize=3)[0]
