"""Chooses the chart of a validation, and the rows that it shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, get_args

import polars as pl

from optbin._input.frames import names_of
from optbin.plots import _curves, _style, _trends

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._scorecard import Validation

Kind = Literal[
    "roc",
    "cap",
    "ks",
    "scores",
    "calibration",
    "cutoffs",
    "bands",
    "gini",
    "rate",
    "psi",
    "approval",
    "features",
    "shift",
    "characteristic",
]

_OUTCOMES, _CARD = "a sample with both events and non-events", "a card and a sample with rows"
# Each kind's table, the columns that must have values, what it then needs, and its function.
_KINDS: dict[str, tuple[str, list[str], str, Any]] = {
    "roc": ("curves", ["cum_pos_share", "cum_neg_share"], _OUTCOMES, _curves.roc),
    "cap": ("curves", ["cum_pos_share", "cum_neg_share"], _OUTCOMES, _curves.cap),
    "ks": ("curves", ["cum_pos_share", "cum_neg_share"], _OUTCOMES, _curves.ks),
    "scores": ("curves", ["cum_pos_share", "cum_neg_share"], _OUTCOMES, _curves.scores),
    "calibration": (
        "calibration",
        ["event_rate", "expected_rate"],
        "outcomes, and scores that stand for probabilities",
        _curves.calibration,
    ),
    "cutoffs": ("cutoffs", ["bad_rate"], "outcomes", _curves.cutoffs),
    "bands": ("bands", ["share"], "a sample with rows", _curves.bands),
    "characteristic": ("characteristics", ["event_rate"], "outcomes", _curves.characteristic),
    "gini": ("summary", ["gini"], _OUTCOMES, _trends.gini),
    "rate": ("summary", ["event_rate"], "outcomes", _trends.rate),
    "psi": ("summary", ["psi"], "a sample with rows", _trends.psi),
    "approval": ("summary", ["approval_rate"], "cutoff= in validate()", _trends.approval),
    "features": ("features", ["psi"], _CARD, _trends.features),
    "shift": ("features", ["points_shift"], _CARD, _trends.shift),
}
_OF_ONE_SAMPLE = ("ks", "scores")


def can_draw(validation: Validation, kind: str) -> bool:
    table, needed, *_ = _KINDS[kind]
    rows: pl.DataFrame = validation._table(table, "polars")
    return set(needed) <= set(rows.columns) and not rows.drop_nulls(needed).is_empty()


def draw(validation: Validation, kind: str, sample: Any, feature: Any, ax: Axes | None) -> Axes:
    if kind not in get_args(Kind):
        raise ValueError(f"`kind` can't be {kind!r}; choose one of {', '.join(get_args(Kind))}")
    if (feature is None) == (kind == "characteristic"):
        raise ValueError('feature= and the kind "characteristic" go together')
    table, needed, need, function = _KINDS[kind]
    summary: pl.DataFrame = validation.summary(frame="polars")
    rows = _only(validation._table(table, "polars"), "feature", feature)
    if sample is not None:
        rows = rows.filter(
            pl.col("sample").is_in(_only(summary, "sample", sample)["sample"].implode())
        )
    if not set(needed) <= set(rows.columns) or rows.drop_nulls(needed).is_empty():
        raise ValueError(f'there is nothing to plot: "{kind}" needs {need}')
    if function.__module__ == _trends.__name__:
        trend = _trends.Trend(rows, summary.row(0, named=True), validation._has_periods)
        height = 1.8 + 0.22 * min(rows["feature"].n_unique(), 30) if "feature" in rows else 3.6
        function(ax := _style.axes(ax, 8, height), trend)
        return ax
    rows = _whole(rows).drop_nulls(needed)
    if kind in _OF_ONE_SAMPLE:
        rows = rows.filter(pl.col("sample") == pl.col("sample").last())
    function(ax := _style.axes(ax, 5.4, 4.4), rows, _whole(summary))
    return ax


def _whole(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("group").is_null()) if "group" in rows else rows


def _only(rows: pl.DataFrame, column: str, given: Any) -> pl.DataFrame:
    if given is None:
        return rows
    names = names_of(given) if column == "sample" else [str(given)]
    if absent := [name for name in names if name not in rows[column]]:
        raise ValueError(f"the validation has no {column} `{absent[0]}`")
    return rows.filter(pl.col(column).is_in(names))
