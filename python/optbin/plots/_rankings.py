"""Features by their IV, and engines by what they keep on held-out rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from optbin.plots import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._model import Model


def iv(model: Model, *, top: int | None = 30, ax: Axes | None = None) -> Axes:
    """A bar per feature, from the highest IV down; `top=None` shows them all."""
    summary: pl.DataFrame = model.summary(frame="polars").drop_nulls("total_iv")
    ranked = summary.sort("total_iv", descending=True, maintain_order=True)
    shown, rest = _style.first(ranked, top, "features")
    ax = _style.axes(ax, 7, 1.2 + 0.22 * shown.height)
    bars = ax.barh(range(shown.height), shown["total_iv"], 0.72, color=_style.DARK)
    _style.label_rows(ax, shown["feature"].to_list())
    ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=ax.get_yticklabels()[0].get_fontsize())
    ax.margins(x=0.1)
    ax.set_xlabel("IV")
    _style.title(ax, f"Information value{rest}")
    return ax


def comparison(table: Any, *, top: int | None = None, ax: Axes | None = None) -> Axes:
    """Each engine's IV on the fit's and on held-out rows, with its bins and time.

    `table` is that of `optbin.compare`. With several features, an engine's IV is shown as a share
    of the best held-out IV on the same features, since not every engine takes every feature.
    """
    names = ["feature", "algorithm", "n_bins", "iv", "held_out_iv", "seconds"]
    rows = _style.columns_of(table, names).drop_nulls(["iv", "held_out_iv"])
    best = pl.col("held_out_iv").max().over("feature").clip(lower_bound=0)
    rows, features = rows.with_columns(best=best), rows["feature"].n_unique()
    reach = rows.group_by("algorithm").agg(pl.col("best").sum())["best"]
    relative = features > 1 and bool((reach > 0).all())
    engines = rows.group_by("algorithm", maintain_order=True).agg(
        pl.col("iv", "held_out_iv").sum() / (pl.col("best").sum() if relative else pl.len()),
        pl.col("n_bins", "seconds").mean(),
    )
    ranked = engines.sort("held_out_iv", descending=True, maintain_order=True)
    shown, rest = _style.first(ranked, top, "engines")
    ax, places = _style.axes(ax, 7, 1.6 + 0.22 * shown.height), range(shown.height)
    ax.hlines(places, shown["held_out_iv"], shown["iv"], color=_style.LIGHT, linewidth=2.5)
    (fitted,) = ax.plot(shown["iv"], places, "s", color=_style.DARK, markerfacecolor="white")
    (held_out,) = ax.plot(shown["held_out_iv"], places, "o", color=_style.INK)
    _style.label_rows(ax, shown["algorithm"].to_list())
    costs = shown.select("n_bins", "seconds").iter_rows()
    side = ax.secondary_yaxis("right")
    side.set_ticks(places, [f"{bins:.1f} bins, {1000 * time:,.2f} ms" for bins, time in costs])
    side.tick_params(length=0, labelsize=ax.get_yticklabels()[0].get_fontsize())
    side.spines["right"].set_visible(False)
    ax.grid(axis="x", color="#e6e6e6")
    ax.set_axisbelow(True)
    ax.set_xlabel("IV, as a share of the best held-out IV" if relative else "IV")
    subject = _style.shortened(rows["feature"][0]) if features == 1 else f"{features} features"
    _style.title(ax, f"Engines on {subject}{rest}")
    _style.legend(ax, [(held_out, "held-out rows"), (fitted, "rows of the fit")])
    return ax
