"""The calls of a card that validate it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from optbin import _core
from optbin._backends import Scorers, reading
from optbin._input.arguments import WeightType
from optbin._input.rows import roles_of
from optbin._input.samples import DEVELOPMENT, each_sample
from optbin._model import Model
from optbin._scorecard.validation import Validation, checked_edges

if TYPE_CHECKING:
    from optbin._scorecard.card import Scorecard


class Validating:
    __slots__ = ()
    _core: _core.Scorecard
    _model: Model
    _scorers: Scorers

    def validate(
        self,
        samples: Any = None,
        *,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
    ) -> Validation:
        """Gini, KS, calibration, score bands, cut-offs and PSI, beside the development sample's.

        Args:
            samples: `{name: table}`. The card remembers its own rows' scores, so they need not be
                among them.
            target: A column's name; by default that of the fit. False stands for no target, which
                leaves the shares and the PSI. `{name: target}` gives a sample its own, or values.
            weights: Likewise. False counts each row once.
            weight_type: Likewise, what the weights stand for, if not what they did in the fit.
            bands: A number of equal parts of the development sample, or the scores between bands.
            cutoffs: Likewise, for the cut-off table.
        """
        edges = checked_edges("bands", bands), checked_edges("cutoffs", cutoffs)
        features = self._scorers.of("score").features()

        def validated(name: str, data: Any, **given: Any) -> _core.Validation:
            with reading(data, features, roles_of(self._core.origin(), data, **given)) as rows:
                return _core.Validation.of_card(self._core, name, rows, *edges)

        parts = [_core.Validation.of_card(self._core, DEVELOPMENT, None, *edges)]
        parts += each_sample(
            samples, validated, target=target, weights=weights, weight_type=weight_type
        )
        return Validation(_core.Validation(parts), self._model._library)

    def report(
        self,
        path: str | os.PathLike[str],
        samples: Any = None,
        *,
        title: str | None = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
    ) -> None:
        """Write all that a validator reads, as one ".html" page or one ".xlsx" workbook.

        The other arguments are those of `validate`.
        """
        from optbin._present import report

        def contents() -> report.Report:
            found = self.validate(
                samples,
                target=target,
                weights=weights,
                weight_type=weight_type,
                bands=bands,
                cutoffs=cutoffs,
            )
            return report.of_scorecard(cast("Scorecard", self), title, found, samples, weights)

        report.write(path, contents)
