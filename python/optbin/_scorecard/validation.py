"""How a scorecard does on named samples."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from optbin import _core
from optbin._input.frames import Library, Table
from optbin._present import display
from optbin._present.tables import as_frame


class Validation:
    """The tables of `Scorecard.validate`. The first sample is the card's own, "development".

    Whatever needs a target is null for a sample that has none.
    """

    __module__ = "optbin"

    def __init__(self, core: _core.Validation, library: Library) -> None:
        self._summary, self._bands = core.summary(), core.bands()
        self._calibration, self._cutoffs = core.calibration(), core.cutoffs()
        self._library = library

    def summary(self, *, frame: Library | None = None) -> Table:
        """A row per sample: its event rate against the expected one, Gini, KS, Brier and PSI."""
        return as_frame(self._summary, frame or self._library)

    def bands(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band [lower, upper), from the riskiest, with its term of the PSI."""
        return as_frame(self._bands, frame or self._library)

    def calibration(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band: the event rate, that which the scores imply, a z-test."""
        return as_frame(self._calibration, frame or self._library)

    def cutoffs(self, *, frame: Library | None = None) -> Table:
        """A row per sample and cut-off, where the scores at or above it are approved."""
        return as_frame(self._cutoffs, frame or self._library)

    def __repr__(self) -> str:
        return display.text("Validation", self.summary(frame="polars"))

    def _repr_html_(self) -> str:
        return display.page("Validation", self.summary(frame="polars"))


def checked_edges(name: str, given: Any) -> int | list[float]:
    """A number of parts, or the scores between them. The core checks their range."""
    if isinstance(given, int | np.integer) and 0 <= given < 2**32 and type(given) is not bool:
        return int(given)
    scores = np.array(list(given) if isinstance(given, Iterable) else [])
    if not (scores.size and scores.dtype.kind in "iuf" and scores.ndim == 1):
        raise ValueError(f"`{name}` can't be {given!r}; give 2 to 1000 parts, or a list of scores")
    return [float(score) for score in scores]
