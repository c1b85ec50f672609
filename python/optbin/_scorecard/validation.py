"""How a scorecard does on named samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from optbin import _core, _display
from optbin._frames import Library, Table, in_library
from optbin._scorecard.distribution import Distribution, cell_width
from optbin._scorecard.regression import p_value
from optbin._scorecard.rows import Floats
from optbin._scorecard.samples import DEVELOPMENT
from optbin._tables import typed_counts

_COUNTS = ("count", "count_pos")


class Validation:
    """The tables of `Scorecard.validate`. The first sample is the card's own, "development".

    Whatever needs a target is null for a sample that has none.
    """

    def __init__(
        self,
        samples: Mapping[str, Distribution],
        bands: int | Iterable[float],
        cutoffs: int | Iterable[float],
        scale: _core.Scale,
        library: Library,
    ) -> None:
        self._samples, self._library = dict(samples), library
        self._edges = _edges("bands", bands, samples[DEVELOPMENT], scale)
        self._cutoffs = _edges("cutoffs", cutoffs, samples[DEVELOPMENT], scale)

    def summary(self, *, frame: Library | None = None) -> Table:
        """A row per sample: its event rate against the expected one, Gini, KS, Brier and PSI."""

        def row(sample: Distribution) -> dict[str, Any]:
            count, events, expected = sample.in_bands(self._edges[:0])
            psi = self._psi_terms(sample).sum()
            return {
                **_calibration(sample, count, events, expected),
                **{name: [getattr(sample, name)] for name in ("gini", "ks", "brier")},
                "psi": [psi],
                "shift": [_core.shift_word(psi)],
            }

        return self._stacked(row, frame)

    def bands(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band [lower, upper), from the riskiest, with its term of the PSI."""

        def rows(sample: Distribution) -> dict[str, Any]:
            count, events, _ = sample.in_bands(self._edges)
            others = count - events
            return {
                **self._bounds(),
                "count": count,
                "share": count / count.sum(),
                "count_pos": events,
                "event_rate": events / count,
                "cum_pos_share": events.cumsum() / events.sum(),
                "cum_neg_share": others.cumsum() / others.sum(),
                "psi": self._psi_terms(sample),
            }

        return self._stacked(rows, frame)

    def calibration(self, *, frame: Library | None = None) -> Table:
        """A row per sample and band: the event rate, that which the scores imply, a z-test."""
        return self._stacked(
            lambda it: {**self._bounds(), **_calibration(it, *it.in_bands(self._edges))}, frame
        )

    def cutoffs(self, *, frame: Library | None = None) -> Table:
        """A row per sample and cut-off, where the scores at or above it are approved."""

        def rows(sample: Distribution) -> dict[str, Any]:
            count, events, expected = sample.in_bands(self._cutoffs)
            approved, bad, forecast = (x[::-1].cumsum()[-2::-1] for x in (count, events, expected))
            return {
                "cutoff": self._cutoffs,
                "approval_rate": approved / count.sum(),
                "bad_rate": bad / approved,
                "expected_bad_rate": forecast / approved,
                "rejected_bad_rate": events.cumsum()[:-1] / count.cumsum()[:-1],
                "bads_rejected": events.cumsum()[:-1] / events.sum(),
            }

        return self._stacked(rows, frame)

    def _bounds(self) -> dict[str, Any]:
        return {
            "band": np.arange(1, len(self._edges) + 2),
            "lower": np.r_[-math.inf, self._edges],
            "upper": np.r_[self._edges, math.inf],
        }

    def _psi_terms(self, sample: Distribution) -> Floats:
        """An empty side counts as half a row."""
        both = (self._samples[DEVELOPMENT], sample)
        counts = [it.in_bands(self._edges)[0] for it in both]
        before, now = (
            np.where(count > 0, count / count.sum(), 0.5 / it.rows)
            for it, count in zip(both, counts, strict=True)
        )
        return np.where(counts[0] + counts[1] > 0, (now - before) * np.log(now / before), 0.0)

    def _stacked(
        self, columns: Callable[[Distribution], dict[str, Any]], frame: Library | None
    ) -> Table:
        with np.errstate(invalid="ignore", divide="ignore"):
            parts = {name: pl.DataFrame(columns(it)) for name, it in self._samples.items()}
        table = pl.concat(
            part.insert_column(0, pl.Series("sample", [name] * len(part), pl.String))
            for name, part in parts.items()
        ).fill_nan(None)
        counts = typed_counts(table, [name for name in _COUNTS if name in table])
        return in_library(table.with_columns(counts), frame or self._library)

    def __repr__(self) -> str:
        return _display.text("Validation", self.summary(frame="polars"))

    def _repr_html_(self) -> str:
        return _display.page("Validation", self.summary(frame="polars"))


def _calibration(
    sample: Distribution, count: Floats, events: Floats, expected: Floats
) -> dict[str, Any]:
    observed, implied = events / count, expected / count
    rows = count * (sample.rows / count.sum())
    z = (observed - implied) / np.sqrt(implied * (1 - implied) / rows)
    return {
        "count": count,
        "count_pos": events,
        "event_rate": observed,
        "expected_rate": implied,
        "p_value": [p_value(one) for one in z],
    }


def _edges(name: str, given: Any, development: Distribution, scale: _core.Scale) -> Floats:
    if isinstance(given, int | np.integer) and 2 <= given <= 1000:
        return development.quantiles(int(given))
    edges = np.array(list(given) if isinstance(given, Iterable) else [])
    if not (edges.size and edges.dtype.kind in "iuf" and np.isfinite(edges).all()):
        raise ValueError(f"`{name}` can't be {given!r}; give 2 to 1000 parts, or a list of scores")
    width = cell_width(scale)
    if (off := edges[edges % width != 0]).size:
        raise ValueError(f"`{name}` has the score {off[0]}; give multiples of {width:g}")
    return np.unique(edges).astype(float)
