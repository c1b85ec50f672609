"""The calls that change a card. Each gives a new one, and is logged."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, TypeVar

from optbin._backends import Scorers, reading
from optbin._core import Scorecard as CoreCard
from optbin._input.arguments import checked_bin_id, checked_count
from optbin._input.frames import Library, Table, names_of
from optbin._input.rows import Rows, roles_of
from optbin._input.values import require_type
from optbin._model import Model

Card = TypeVar("Card", bound="Editing")


class Editing:
    __slots__ = ("_core", "_model", "_scorers")
    _core: CoreCard
    _model: Model
    _scorers: Scorers

    def __init__(self, core: CoreCard) -> None:
        self._core, self._model = core, Model(core.model())
        self._scorers = Scorers(core)

    def calibrate(
        self: Card,
        rate: float | None = None,
        data: Any = None,
        *,
        prior: float | None = None,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
    ) -> Card:
        """A card whose scores all move alike, so that the scale's anchor holds for another rate.

        Args:
            rate: The mean probability that `data`, or else the development sample, is to have.
            data: Other rows than the development sample. For `rate` they need no target. `prior`
                takes them only for an imported card that has no sample.
            prior: In place of `rate`: the event rate of the population from which the rows were
                sampled by their outcome. That sampling is undone.
            reason: Why, for `edits()`, the report and the file.
            target: In place of the fit's.
            weights: In place of the fit's; False counts each row once.
        """
        if (rate is None) == (prior is None):
            raise ValueError("give either rate=, a long-run rate, or prior=, to undo an oversample")
        given: Any = prior if rate is None else rate
        require_type("a number", **{"prior" if rate is None else "rate": given})
        with self._rows(data, target if rate is None else False, weights, reason) as rows:
            return type(self)(self._core.calibrate(float(given), rate is None, rows, reason))

    def set_points(
        self: Card,
        feature: Any,
        bin_id: int,
        points: float | Literal["neutral"],
        data: Any = None,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
    ) -> Card:
        """A card in which one bin has these points, or with "neutral" its feature's mean points.

        `bin_id` -1 stands for unseen values. `edits()` has the Gini before and after on `data`, or
        else an estimate of it on the development sample.
        """
        if points != "neutral" and (
            isinstance(points, bool) or not isinstance(points, numbers.Number)
        ):
            raise TypeError(
                f'column `{feature}`: `points` must be a number or "neutral", not {points!r}'
            )
        at, number = (
            checked_bin_id(feature, bin_id, "points()"),
            None if points == "neutral" else float(points),
        )
        with self._rows(data, target, weights, reason) as rows:
            return type(self)(self._core.set_points(str(feature), at, number, rows, reason))

    def with_grades(
        self: Card,
        grades: Mapping[Any, float] | int,
        data: Any = None,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
    ) -> Card:
        """A card with a rating scale.

        `grades` gives each grade's highest probability, as in `{"A": 0.005, "B": 0.02, "C": 1}`.
        A number lets `optimal` find so many on the scores of `data`, or of the development sample.
        """
        if not isinstance(grades, Mapping | numbers.Number):
            raise TypeError(
                f'`grades` must be a number or like {{"A": 0.02, "B": 1}}, not {grades!r}'
            )
        if not isinstance(grades, Mapping):
            with self._rows(data, target, weights, reason) as rows:
                return type(self)(
                    self._core.find_grades(checked_count("grades", grades), rows, reason)
                )
        if data is not None:
            raise ValueError(
                "grades with given bounds need no data; leave it out, or give a number"
            )
        require_type("text or None", reason=reason)
        require_type("a number", **{f"grades[{name!r}]": bound for name, bound in grades.items()})
        bounds = [(str(name), float(bound)) for name, bound in grades.items()]
        return type(self)(self._core.with_grades(bounds, reason))

    def with_reasons(
        self: Card,
        baseline: Literal["mean", "best"] | float | None = None,
        codes: Mapping[Any, str | int] | None = None,
        exclude: Any = None,
        *,
        reason: str | None = None,
    ) -> Card:
        """A card with other rules for its reasons. What is not given stays as it is.

        Args:
            baseline: What a feature's loss is measured from: its "mean" points in development, its
                "best" bin, or its mean points among the rows that just pass a cut-off score.
            codes: `{feature: text}`. Features that share a text are one reason, with their sum.
            exclude: Features that are never a reason. A column also excludes its pairs.
            reason: Why, for `edits()`.
        """
        require_type("text or None", reason=reason)
        if codes is not None and not isinstance(codes, Mapping):
            raise TypeError(f"`codes` must be {{feature: text}}, not {codes!r}")
        words = {name: it for name, it in (codes or {}).items() if type(it) is not int}
        require_type("text", **{f"codes[{name!r}]": text for name, text in words.items()})
        texts = None if codes is None else [(str(name), str(it)) for name, it in codes.items()]
        given = None if baseline is None else str(baseline)
        return type(self)(
            self._core.with_reasons(
                given, texts, None if exclude is None else names_of(exclude), reason
            )
        )

    def edits(self, *, frame: Library | None = None) -> Table:
        """A row per change since the fit, with its reason and the Gini before and after.

        The edits of its bins are in `card.model.edits()`.
        """
        return self._model._table(self._core.edits(), frame)

    def _rows(
        self, data: Any, target: Any, weights: Any, reason: Any
    ) -> AbstractContextManager[Rows | None]:
        require_type("text or None", reason=reason)
        if data is None:
            return nullcontext()
        roles = roles_of(self._core.origin(), data, target, weights)
        return reading(data, self._scorers.of("score").features(), roles)
