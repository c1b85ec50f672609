"""Logistic regression on WoE columns. scikit-learn fits; the inference is the usual one.

A vector of coefficients has the intercept first and then every column, with 0 for those left out.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optbin._notices import require
from optbin._scorecard.rows import Floats, logistic

#: Rows of each class that give the first guess.
_SAMPLE = 30_000
#: Rows that are weighted at a time, few enough to stay in the cache.
_BLOCK = 2048


class NoFiniteFit(Exception):
    """Some rows' classes are told apart without error, so the likelihood has no maximum."""

    def __init__(self, direction: Floats, complete: bool) -> None:
        #: How much each coefficient has to do with it.
        self.direction = direction
        #: Whether that holds for all rows.
        self.complete = complete


@dataclass(frozen=True)
class Point:
    """Coefficients, with the slope and the curvature of the log-likelihood there."""

    #: The positions that were fitted, apart from the intercept's.
    active: tuple[int, ...]
    coefficients: Floats
    gradient: Floats
    information: Floats

    def estimates(self) -> tuple[Floats, Floats]:
        """Every coefficient and its standard error.

        For a column that is left out they are the one-step estimates of adding it alone, whose
        ratio is the score test.
        """
        inside = np.array([0, *self.active])
        outside = np.setdiff1d(np.arange(len(self.gradient)), inside)
        covariance = np.linalg.inv(self.information[np.ix_(inside, inside)])
        cross = self.information[np.ix_(outside, inside)]
        own = self.information.diagonal()[outside] - ((cross @ covariance) * cross).sum(axis=1)
        values, variances = self.coefficients.copy(), np.empty(len(self.gradient))
        variances[inside], variances[outside] = covariance.diagonal(), 1 / np.maximum(own, 1e-300)
        values[outside] = self.gradient[outside] * variances[outside]
        return values, np.sqrt(variances)


def p_value(z: float) -> float:
    """Two-sided, for a standard normal."""
    return math.erfc(abs(z) / math.sqrt(2))


class Regression:
    """The rows of a regression. Weights count as rows."""

    def __init__(self, woe: Floats, events: Any, weights: Floats | None) -> None:
        self._linear = require("sklearn.linear_model", "scorecard")
        self._woe, self._events, self._weights = woe, events, weights
        self._products = self._cross_products(weights)
        self._rows = self._products[0, 0]
        #: The mean and covariance of the columns, at the positions of their coefficients.
        self.means = self._products[0] / self._rows
        self.covariance = self._products / self._rows - np.outer(self.means, self.means)

    def vif(self, active: Sequence[int]) -> Floats:
        covariance = self.covariance[np.ix_(active, active)]
        return np.asarray(np.linalg.inv(covariance).diagonal() * covariance.diagonal())

    def guess(self, active: Sequence[int]) -> Point:
        """A start near the fit, from a sample of each class. A slight penalty keeps it finite."""
        rows, weights = [], []
        for flag in (False, True):
            own = np.flatnonzero(self._events == flag)
            amounts = np.ones(len(own)) if self._weights is None else self._weights[own]
            taken = slice(None, None, math.ceil(len(own) / _SAMPLE))
            rows.append(own[taken])
            weights.append(amounts[taken] * (amounts.sum() / amounts[taken].sum()))
        sample, scaled = np.concatenate(rows), np.concatenate(weights)
        start = np.zeros(len(self.means))
        settings = {"C": len(sample) / self._rows, "tol": 1e-6}
        found = self._solve(
            self._woe[sample], self._events[sample], scaled, active, start, settings
        )
        return self._at(tuple(active), found)[0]

    def fit(self, active: Sequence[int], start: Floats) -> Point:
        """The maximum of the likelihood over some columns.

        Raises:
            NoFiniteFit: If there is none.
        """
        if not active:
            odds = (rate := np.average(self._events, weights=self._weights)) / (1 - rate)
            return self._at((), np.r_[math.log(odds), np.zeros(len(start) - 1)])[0]
        settings = {"C": np.inf, "tol": 1e-12}
        found = self._solve(self._woe, self._events, self._weights, active, start, settings)
        point, worst = self._at(tuple(active), found)
        self._check_finite(point, complete=worst < 0.5)
        return point

    def _solve(
        self,
        woe: Floats,
        events: Any,
        weights: Floats | None,
        active: Sequence[int],
        start: Floats,
        settings: dict[str, float],
    ) -> Floats:
        solver = self._linear.LogisticRegression(
            solver="newton-cholesky", warm_start=True, **settings
        )
        solver.intercept_, solver.coef_ = start[:1], start[np.newaxis, active]
        columns = woe if len(active) == woe.shape[1] else woe.take(np.subtract(active, 1), axis=1)
        # Its warnings can't name a feature. `_check_finite` judges the result instead.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            solver.fit(columns, events, weights)
        found = np.zeros(len(start))
        found[[0, *active]] = np.r_[solver.intercept_, solver.coef_[0]]
        return found

    def _at(self, active: tuple[int, ...], coefficients: Floats) -> tuple[Point, float]:
        """Also the largest error of a row's probability."""
        probability = logistic(self._woe @ coefficients[1:] + coefficients[0])
        errors, variances = self._events - probability, probability * (1 - probability)
        worst = float(np.abs(errors).max())
        if self._weights is not None:
            errors, variances = errors * self._weights, variances * self._weights
        gradient = np.r_[errors.sum(), errors @ self._woe]
        return Point(active, coefficients, gradient, self._cross_products(variances)), worst

    def _cross_products(self, weights: Floats | None) -> Floats:
        """X'WX, where X has a first column of ones."""
        rows, width = self._woe.shape
        roots = np.ones(rows) if weights is None else np.sqrt(weights)
        total = np.zeros((width + 1, width + 1))
        for at in range(0, rows, _BLOCK):
            root = roots[at : at + _BLOCK]
            block = self._woe[at : at + _BLOCK] * root[:, np.newaxis]
            total[1:, 1:] += block.T @ block
            total[0, 1:] += root @ block
        total[0, 0], total[1:, 0] = roots @ roots, total[0, 1:]
        return total

    def _check_finite(self, point: Point, complete: bool) -> None:
        """At a maximum, one more Newton step moves nothing. Under separation it moves the log-odds
        of the separated rows by about 1, until their variance is lost in rounding."""
        from scipy.linalg import eigh

        inside = [0, *point.active]
        square = np.ix_(inside, inside)
        variances, axes = eigh(point.information[square], self._products[square])
        if variances[0] > 1e-10 and not complete:
            step = np.zeros(len(point.gradient))
            step[inside] = axes @ (point.gradient[inside] @ axes / variances)
            if np.abs(self._woe @ step[1:] + step[0]).max() < 0.1:
                return
        direction = point.coefficients.copy()
        if not complete:
            flattest = axes[:, 0]
            direction[inside] = flattest * (flattest @ self._products[square] @ direction[inside])
        raise NoFiniteFit(direction * np.sqrt(self.covariance.diagonal().clip(0)), complete)
