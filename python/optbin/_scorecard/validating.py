"""The calls of a card that validate it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from optbin import _core
from optbin._input.arguments import WeightType
from optbin._input.rows import roles_of
from optbin._input.samples import DEVELOPMENT
from optbin._model import Model
from optbin._scorecard.samples import validated
from optbin._scorecard.validation import Validation

if TYPE_CHECKING:
    from optbin._scorecard.card import Scorecard


class Validating:
    __slots__ = ()
    _core: _core.Scorecard
    _model: Model

    def validate(
        self,
        samples: Any = None,
        *,
        by: Any = None,
        benchmark: Any = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
        cutoff: float | None = None,
    ) -> Validation:
        """Findings, tests and tables of each sample, beside the development sample's.

        Args:
            samples: `{name: table}`. The card remembers its own rows' scores, so they need not be
                among them. Rows with a null target count for shares and not for rates.
            by: A column of periods or segments, each of which is then validated too.
            benchmark: Another card, or the name of a column of scores, to compare with.
            target: A column's name; by default that of the fit. False stands for no target, which
                leaves the shares and the PSI. `{name: target}` gives a sample its own, or values.
            weights: Likewise. False counts each row once.
            weight_type: Likewise, what the weights stand for, if not what they did in the fit.
            bands: A number of equal parts of the development sample, or the scores between bands.
            cutoffs: Likewise, for the cut-off table.
            cutoff: The cut-off in use, for the summary's approval rates and the swap sets.
        """
        if isinstance(samples, Mapping) and DEVELOPMENT in samples:
            raise ValueError(f'"{DEVELOPMENT}" is the name of the rows of the fit; choose another')
        roles = partial(roles_of, self._core.origin())
        given = {"target": target, "weights": weights, "weight_type": weight_type, "by": by}
        found = validated(self._core, samples, roles, given, benchmark, (bands, cutoffs, cutoff))
        return Validation(found, self._model._library)

    def report(
        self,
        path: str | os.PathLike[str],
        samples: Any = None,
        *,
        title: str | None = None,
        sections: Mapping[str, str] | None = None,
        sign_off: Iterable[str] = (),
        by: Any = None,
        benchmark: Any = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
        cutoff: float | None = None,
    ) -> None:
        """Write all that a validator reads, as one ".html" page or one ".xlsx" workbook.

        `sections` is `{heading: text}` in your own words, such as the purpose and the definition
        of default. `sign_off` lists the roles that sign. The rest is as in `validate`.
        """
        from optbin._present import report

        def contents() -> report.Report:
            authored = report.authored(sections, sign_off)
            found = self.validate(
                samples,
                by=by,
                benchmark=benchmark,
                target=target,
                weights=weights,
                weight_type=weight_type,
                bands=bands,
                cutoffs=cutoffs,
                cutoff=cutoff,
            )
            return report.of_scorecard(cast("Scorecard", self), title, found, authored)

        report.write(path, contents)
