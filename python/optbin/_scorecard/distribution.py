"""One sample's scores, reduced to what validation needs."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from optbin import _core
from optbin._scorecard.rows import Floats, Rows, logistic


def cell_width(scale: _core.Scale) -> float:
    """A round step of at most a twentieth of the PDO. A float holds each multiple exactly."""
    step = scale.pdo / 20
    return float(
        10 ** math.floor(math.log10(step)) if step >= 1 else 2 ** math.floor(math.log2(step))
    )


@dataclass(frozen=True)
class Distribution:
    """The statistics are of the exact scores; the counts are per cell. NaN stands for unknown."""

    rows: float
    gini: float
    ks: float
    brier: float
    #: The lower end of each cell that holds rows.
    scores: Floats
    counts: Floats
    events: Floats
    expected: Floats

    @classmethod
    def of(cls, scores: Floats, rows: Rows, scale: _core.Scale) -> Distribution:
        weights = np.ones(len(scores)) if rows.weights is None else rows.weights
        events = weights * (math.nan if rows.events is None else rows.events)
        order = pl.Series(scores).arg_sort().to_numpy()
        scores, counts, events = _totals(scores[order], weights[order], events[order])
        probability = logistic((scale.offset - scores) / scale.factor)
        others = counts - events
        brier = (events @ (1 - probability) ** 2 + others @ probability**2) / counts.sum()
        gini = ks = math.nan
        if events.sum() > 0 and others.sum() > 0:
            bad, good = events / events.sum(), others / others.sum()
            # Rows with the same score count as half in order and half out of it.
            gini = 2 * good @ (bad.cumsum() - bad / 2) - 1
            ks = np.abs((bad - good).cumsum()).max()
        width = cell_width(scale)
        cells = _totals(np.floor(scores / width) * width, counts, events, counts * probability)
        return cls(rows.size, gini, ks, brier, *cells)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Distribution:
        fields: dict[str, Any] = {
            name: np.array(x) if isinstance(x, list) else x for name, x in saved.items()
        }
        return cls(**fields)

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(x).tolist() for name, x in asdict(self).items()}

    def quantiles(self, parts: int) -> Floats:
        """The cell ends that come nearest to cutting the rows into equal parts."""
        below = self.counts.cumsum()[:-1] / self.counts.sum()
        middles = (below[1:] + below[:-1]) / 2
        nearest = np.searchsorted(middles, np.arange(1, parts) / parts)
        return np.unique(self.scores[1:][nearest]) if len(below) else below

    def in_bands(self, edges: Floats) -> tuple[Floats, ...]:
        """The counts, events and expected events from each edge up to the next, with open ends."""
        band = np.searchsorted(edges, self.scores, side="right")
        parts = (self.counts, self.events, self.expected)
        return tuple(np.bincount(band, part, len(edges) + 1).astype(float) for part in parts)


def _totals(ascending: Floats, *amounts: Floats) -> list[Floats]:
    """The distinct keys, and each amount's total for each."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    return [ascending[starts], *(np.add.reduceat(amount, starts) for amount in amounts)]
