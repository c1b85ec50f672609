"""The charts of a validation that have a line per sample. Each takes its rows and the summary."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from optbin.plots import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GUIDE: dict[str, Any] = {"color": "grey", "linewidth": 0.7, "zorder": 1}
_RATE_TICKS = np.array([1e-4, 1e-3, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99])
#: With more samples than this, intervals would hide each other.
_MOST_INTERVALS = 3


def roc(ax: Axes, rows: pl.DataFrame, summary: pl.DataFrame) -> None:
    _cumulative(ax, "ROC curve", rows, summary, "cum_neg_share")
    ax.set_xlabel("non-events, from the riskiest score")


def cap(ax: Axes, rows: pl.DataFrame, summary: pl.DataFrame) -> None:
    _cumulative(ax, "Cumulative accuracy profile", rows, summary, "cum_share")
    # The best possible curve depends on the event rate, and none lies above that of the lowest.
    rate = summary.join(rows, "sample", "semi")["event_rate"].min()
    ax.plot(np.array([0, rate, 1]), [0, 1, 1], linestyle=":", **_GUIDE)
    ax.set_xlabel("rows, from the riskiest score")


def ks(ax: Axes, rows: pl.DataFrame, summary: pl.DataFrame) -> None:
    name = rows["sample"][0]
    entries: list[tuple[Any, str]] = []
    for at, (column, label) in enumerate(_CLASSES):
        style = _style.series_style(at)
        style.update(marker="", drawstyle="steps-post")
        entries.append((ax.plot(rows["score"], rows[column], **style)[0], label))
    widest = rows.sort((pl.col("cum_pos_share") - pl.col("cum_neg_share")).abs()).row(
        -1, named=True
    )
    gap = ax.vlines(widest["score"], widest["cum_neg_share"], widest["cum_pos_share"], _style.DARK)
    entries.append((gap, f"KS {summary.filter(sample=name)['ks'][0]:.3f}"))
    ax.set(xlabel="score", ylabel="cumulative share")
    _finish(ax, f"KS in {_style.shortened(name, 30)}", entries, ax.yaxis)


def scores(ax: Axes, rows: pl.DataFrame, _: pl.DataFrame) -> None:
    ascending, entries = rows.sort("score"), []
    is_reversed = rows["score"][0] > rows["score"][-1]
    # The bars leave out the far tails, where an outlier would squeeze all other scores into one.
    least, most = pl.min_horizontal(dict(_CLASSES).keys()), pl.max_horizontal(dict(_CLASSES).keys())
    inner = rows.filter(most > 0.004, least < 0.996)
    edges = np.histogram_bin_edges((inner if inner.height > 25 else rows)["score"], 25)
    for at, (column, label) in enumerate(_CLASSES):
        if inner.height > 25:
            shares = np.diff(np.interp(edges, ascending["score"], ascending[column]))
            shares *= -1 if is_reversed else 1
        else:
            shares = np.histogram(rows["score"], edges, weights=np.diff(rows[column], prepend=0))[0]
        fill = {"fill": True, "color": _style.LIGHT} if at == 0 else {"color": "#d55e00"}
        entries.append((ax.stairs(shares, edges, linewidth=1.5 * at, **fill), label))
    ax.set(xlabel="score", ylabel="share of the class")
    _finish(ax, f"Scores in {_style.shortened(rows['sample'][0], 30)}", entries, ax.yaxis)


def calibration(ax: Axes, rows: pl.DataFrame, _: pl.DataFrame) -> None:
    both = np.clip(np.r_[rows["expected_rate"], rows["event_rate"]], 0, 1)
    inner = both[(both > 1e-6) & (both < 1 - 1e-6)]
    odds = inner / (1 - inner) if inner.size else np.ones(1)
    ends = np.array([odds.min() / 1.6, odds.max() * 1.6])
    ends, entries = ends / (1 + ends), []
    # Log-odds have no place for a rate of 0 or 1, which is drawn on the edge.
    rows = rows.with_columns(pl.col("^.*_rate$", "^rate_.*$").clip(*ends))
    has_intervals = rows["sample"].n_unique() <= _MOST_INTERVALS
    for at, (own, style, label) in enumerate(_series(rows)):
        if has_intervals or (label and at != 1):
            ends_of_rates = own["rate_low"], own["rate_high"]
            ax.vlines(own["expected_rate"], *ends_of_rates, style["color"], linewidth=0.8)
        style = {**style, "linestyle": "none", "markersize": 4, "clip_on": False}
        entries.append((ax.plot(own["expected_rate"], own["event_rate"], **style)[0], label))
    ax.plot(ends, ends, **_GUIDE)
    ax.set(xscale="logit", yscale="logit", xlim=ends, ylim=ends)
    ax.set(xlabel="expected rate", ylabel="event rate, 95% interval")
    ticks = _RATE_TICKS[(ends[0] <= _RATE_TICKS) & (ends[1] >= _RATE_TICKS)]
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks[:: 1 + len(ticks) // 9] if len(ticks) > 1 else ends.round(4))
        axis.set_ticks([], minor=True)
    _finish(ax, "Calibration by band", entries, ax.xaxis, ax.yaxis)


def cutoffs(ax: Axes, rows: pl.DataFrame, _: pl.DataFrame) -> None:
    entries = _lines(ax, rows, "approval_rate", "bad_rate")
    ax.set(xlabel="approval rate", ylabel="bad rate of the approved")
    _finish(ax, "Approval rate against bad rate", entries, ax.xaxis, ax.yaxis)


def bands(ax: Axes, rows: pl.DataFrame, _: pl.DataFrame) -> None:
    entries = _lines(ax, rows, "band", "share")
    ax.locator_params("x", integer=True)
    ax.set(xlabel="band, from the riskiest", ylabel="share of the rows")
    _finish(ax, "Rows by band", entries, ax.yaxis)


def characteristic(ax: Axes, rows: pl.DataFrame, _: pl.DataFrame) -> None:
    bins = rows.unique("bin_id").sort(pl.col("bin_id") < 0, "bin_id")
    rows = rows.with_columns(
        place=pl.col("bin_id").replace_strict(bins["bin_id"], range(len(bins)))
    )
    entries = []
    for own, style, label in _series(rows):
        # Special, missing and unseen values have no place in the order, so no line joins them.
        regular, others = own.filter(kind="regular"), own.filter(pl.col("kind") != "regular")
        (line,) = ax.plot(regular["place"], regular["event_rate"], markersize=3.5, **style)
        style = {**style, "linestyle": "none"}
        ax.plot(others["place"], others["event_rate"], markersize=3.5, **style)
        entries.append((line, label))
    ax.set(ylabel="event rate", xlim=(-0.5, len(bins) - 0.5), ylim=(0, 1.1 * ax.dataLim.y1 or 1))
    _style.label_columns(ax, bins["bin"], every=len(bins) <= 40)
    _finish(ax, f"Event rates of {_style.shortened(rows['feature'][0], 30)}", entries, ax.yaxis)


_CLASSES = [("cum_neg_share", "non-events"), ("cum_pos_share", "events")]


def _series(rows: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, dict[str, Any], str | None]]:
    parts = rows.partition_by("sample")
    styles = _style.series_styles([part["sample"][0] for part in parts])
    return ((part, *style) for part, style in zip(parts, styles, strict=True))


def _lines(ax: Axes, rows: pl.DataFrame, x: str, y: str) -> list[tuple[Any, str | None]]:
    entries = [
        (ax.plot(own[x], own[y], markersize=3.5, **style)[0], label)
        for own, style, label in _series(rows)
    ]
    ax.set_ylim(0, 1.1 * ax.dataLim.y1 or 1)
    return entries


def _cumulative(ax: Axes, title: str, rows: pl.DataFrame, summary: pl.DataFrame, x: str) -> None:
    ginis, entries = dict(summary.select("sample", "gini").rows()), []
    for own, style, label in _series(rows):
        style.update(marker="")
        (line,) = ax.plot([0, *own[x]], [0, *own["cum_pos_share"]], **style)
        entries.append((line, label and f"{label}, Gini {ginis[own['sample'][0]]:.2f}"))
    ax.plot([0, 1], [0, 1], **_GUIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1.01), ylabel="events")
    _finish(ax, title, entries, ax.xaxis, ax.yaxis)


def _finish(ax: Axes, title: str, entries: list[Any], *of_shares: Any) -> None:
    for axis in of_shares:
        _style.percentages(axis)
    _style.title(ax, title)
    _style.legend(ax, [(handle, label) for handle, label in entries if label])
