"""Finds the columns that a target given as values came from, which must not be features."""

from __future__ import annotations

from typing import Any, NamedTuple

import polars as pl

from optbin import _core
from optbin._columns import as_series
from optbin._frames import Frame
from optbin._notices import warn


class OnlyFeatures(NamedTuple):
    """A table of which no column is the target, whatever its values, as scikit-learn's X."""

    table: Any


def name_in(frame: Frame, column: Any) -> str | None:
    """The name of a Series that was taken from the frame, as in `obwoe(df, df["y"])`."""
    name = getattr(column, "name", getattr(column, "_name", None))  # the second is pyarrow's
    if name is None or str(name) not in frame:
        return None
    own = frame.column(str(name))
    return str(name) if type(own) is type(column) and own.equals(column) else None


def without_copies_of(target: Any, model: _core.Model, frame: Frame) -> _core.Model:
    """The model with copies of the target skipped. If it has nothing else, they were meant."""
    copies = _copies_of(target, model, frame)
    if len(copies) in (0, len(model.binnings())):
        return model
    note = "skipped: it equals the target. Name it in feature= to bin it"
    warn(f"column `{name}`: {note}" for name in copies)
    return model.skipping(copies, "skipped_target", note)


def _copies_of(target: Any, model: _core.Model, frame: Frame) -> list[str]:
    """The features that equal a target which was given as values, and so would leak it."""
    binnings = model.binnings()
    if binnings and binnings[0].target_type == "continuous":
        suspects = [max(binnings, key=lambda binning: binning.iv).feature]
    else:
        suspects = [row[0] for row in map(_core.Binning.summary, binnings) if row[9] == "separates"]

    def values(column: Any, name: str) -> pl.Series:
        series = as_series(column, name)
        is_number = series.dtype.is_numeric() or series.dtype == pl.Boolean
        return series.cast(pl.Float64 if is_number else pl.String, strict=False)

    return [
        name
        for name in suspects
        if values(frame.column(name), name).equals(values(target, "target"))
    ]
