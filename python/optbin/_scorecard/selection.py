"""Chooses the features of a card, and says why each of the others is left out.

A feature's position is that of its coefficient, so the first one's is 1.
"""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from optbin._scorecard.regression import NoFiniteFit, Point, Regression, p_value
from optbin._scorecard.rows import Floats

#: A column is a duplicate when the others leave less than this share of its variance.
_UNEXPLAINED = 1e-9
#: A feature has a part in a separation from this share of the largest part.
_INVOLVED = 0.2


@dataclass(frozen=True)
class Rules:
    wrong_sign: str
    stepwise: str | None
    p_value: float | None
    max_features: int | None

    @classmethod
    def checked(
        cls, wrong_sign: str, stepwise: bool | str, p_value: float | None, most: int | None
    ) -> Rules:
        if wrong_sign not in ("drop", "keep"):
            raise ValueError(f"`wrong_sign` can't be {wrong_sign!r}; choose one of drop, keep")
        if stepwise not in (False, None, True, "forward", "backward"):
            raise ValueError(f"`stepwise` can't be {stepwise!r}; choose one of forward, backward")
        if not stepwise:
            if p_value is not None or most is not None:
                raise ValueError("`p_value` and `max_features` need stepwise=True")
            return cls(wrong_sign, None, None, None)
        p_value = 0.05 if p_value is None else p_value
        if not (isinstance(p_value, numbers.Real) and 0 < float(p_value) <= 1):
            raise ValueError(f"`p_value` ({p_value!r}) must be above 0 and at most 1")
        if most is not None and not (isinstance(most, int | np.integer) and most >= 1):
            raise ValueError(f"`max_features` ({most!r}) must be a whole number of at least 1")
        way = stepwise if isinstance(stepwise, str) else "forward"
        return cls(wrong_sign, way, float(p_value), most and int(most))


class Selection:
    """The fit of the chosen features as `point`, and a reason and a note for each in `dropped`."""

    def __init__(self, regression: Regression, features: Sequence[str], rules: Rules) -> None:
        self._regression, self._rules = regression, rules
        self._names = ["", *features]
        self._signed = rules.wrong_sign == "drop"
        self.dropped: dict[str, tuple[str, str]] = {}
        self._candidates = self._independent()
        while True:
            try:
                self.point = self._choose()
                break
            except NoFiniteFit as error:
                self._drop_separating(error)
        values, errors = self.point.estimates()
        for at in sorted(set(self._candidates) - set(self.point.active)):
            self.dropped[self._names[at]] = self._why_not(values[at], errors[at])

    def _independent(self) -> list[int]:
        """The columns that vary and that earlier ones don't determine, by a growing Cholesky."""
        from scipy.linalg import solve_triangular

        covariance, means = self._regression.covariance, self._regression.means
        kept: list[int] = []
        root = np.zeros_like(covariance)
        for at in range(1, len(covariance)):
            variance, known = covariance[at, at], root[: len(kept), : len(kept)]
            if variance <= _UNEXPLAINED * means[at] ** 2 + 1e-24:
                self.dropped[self._names[at]] = ("constant", "every row has the same WoE")
                continue
            row = solve_triangular(known, covariance[kept, at], lower=True) if kept else means[:0]
            if variance - row @ row > _UNEXPLAINED * variance:
                root[len(kept), : len(kept) + 1] = [*row, np.sqrt(variance - row @ row)]
                kept.append(at)
                continue
            parts = solve_triangular(known.T, row) ** 2 * covariance.diagonal()[kept] / variance
            others = self._listed(np.array(kept)[parts > 1e-6])
            self.dropped[self._names[at]] = ("duplicate", f"its WoE follows from that of {others}")
        return kept

    def _choose(self) -> Point:
        regression = self._regression
        if self._rules.stepwise == "forward" or not self._candidates:
            point = regression.fit([], np.zeros(len(self._names)))
        elif self._signed:
            point = self._best_with_right_signs(regression.guess(self._candidates))
        else:
            point = regression.fit(
                self._candidates, regression.guess(self._candidates).coefficients
            )
        return self._stepwise(point) if self._rules.stepwise else point

    def _best_with_right_signs(self, point: Point) -> Point:
        """The most likely card with no negative coefficient. There is only one, so it depends
        neither on the order of the features nor on the first guess."""
        tried: set[tuple[int, ...]] = set()
        while True:
            start = self._non_negative_step(point)
            active = tuple(at for at in self._candidates if start[at] > 1e-9)
            if active in tried:
                # The search has settled, or circles among coefficients that are all but 0.
                active = tuple(at for at in point.active if point.coefficients[at] > 0)
                if active == point.active:
                    return point
            tried.add(active)
            point = self._regression.fit(active, start)

    def _non_negative_step(self, point: Point) -> Floats:
        """Newton's step over all candidates, as a least-squares problem with bounds."""
        from scipy.optimize import nnls

        free, information, gradient = self._candidates, point.information, point.gradient
        means = information[0, free] / information[0, 0]
        curvature = information[np.ix_(free, free)] - np.outer(means, information[0, free])
        root = np.linalg.cholesky(curvature + 1e-12 * np.diag(information.diagonal()[free]))
        slope = np.linalg.solve(root, gradient[free] - means * gradient[0])
        now, step = point.coefficients, np.zeros(len(gradient))
        step[free] = nnls(root.T, root.T @ now[free] + slope)[0]
        step[0] = now[0] + gradient[0] / information[0, 0] - means @ (step[free] - now[free])
        return step

    def _stepwise(self, point: Point) -> Point:
        """Features leave by their Wald test and enter by their score test, one at a time."""
        level, most = self._rules.p_value or 1.0, self._rules.max_features or len(self._names)
        tried = {point.active}
        while True:
            values, errors = point.estimates()
            z = values / errors if self._signed else np.abs(values / errors)
            strong = {at for at in self._candidates if z[at] > 0 and p_value(z[at]) < level}
            inside = set(point.active)
            if inside - strong or len(inside) > most:
                active = tuple(sorted(inside - {min(point.active, key=z.item)}))
            else:
                entrants = sorted(strong - inside, key=z.item, reverse=True)
                options = (tuple(sorted({*inside, at})) for at in entrants if len(inside) < most)
                active = next((option for option in options if option not in tried), ())
                if not active:
                    return point
            tried.add(active)
            point = self._regression.fit(active, point.coefficients)

    def _drop_separating(self, error: NoFiniteFit) -> None:
        direction = error.direction / np.abs(error.direction).max()
        involved = self._listed(np.flatnonzero(np.abs(direction) > _INVOLVED))
        if error.complete:
            raise ValueError(
                f"the WoE of {involved} separates the target perfectly, so the regression has no "
                "finite fit. Look for a leak or add rows, and name the other features in feature="
            ) from None
        # Of features that separate together, one that would get the wrong sign goes first.
        at = int(direction.argmin() if direction.min() < -_INVOLVED else direction.argmax())
        self._candidates.remove(at)
        note = (
            f"the WoE of {involved} sets apart rows of only one class, so its coefficient would "
            "be infinite; look for a leak, or make those rows a rule outside the card"
        )
        self.dropped[self._names[at]] = ("separation", note)

    def _why_not(self, value: float, error: float) -> tuple[str, str]:
        p = p_value(value / error)
        note = f"added to the card, its coefficient would be about {value:.2g} (p = {p:.2g})"
        if self._rules.p_value is not None and p >= self._rules.p_value:
            return "not_significant", note
        if not self._rules.stepwise or (self._signed and value < 0):
            return "wrong_sign", note
        if len(self.point.active) == self._rules.max_features:
            return "max_features", note
        return "unstable", f"{note}, but it or another feature then fails its test"

    def _listed(self, positions: Iterable[int]) -> str:
        return ", ".join(f"`{self._names[at]}`" for at in positions)
