"""Bins and a joint card as one classifier."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from optbin._scorecard import scorecard
from optbin.sklearn._base import Binned


@dataclass(kw_only=True, repr=False, eq=False)
class ScorecardClassifier(ClassifierMixin, Binned):  # type: ignore[misc]
    """Bins each column and fits a joint scorecard, for a target of two classes.

    The parameters are those of `WoEEncoder` for a binary target, and these of `optbin.scorecard`:
    `points`, `odds`, `pdo`, `whole_points`, `higher_is`, `score_range`, `base_points`, `recut`,
    `pairs`, `max_features` and `keep`. Of two text labels the rarer is the event, unless `event`
    names one. So that no fold of a search fails, it also fits where the features separate the
    target or none has an effect.

    Attributes:
        card_: The fitted `optbin.Scorecard`, with its points, report and SQL.
        classes_: The two labels, in ascending order.
    """

    __module__ = "optbin.sklearn"
    _OWN = (
        "points",
        "odds",
        "pdo",
        "whole_points",
        "higher_is",
        "score_range",
        "base_points",
        "recut",
        "pairs",
        "max_features",
        "keep",
    )

    points: float = 600
    odds: float = 50
    pdo: float = 20
    whole_points: bool = False
    higher_is: Literal["safer", "riskier"] = "safer"
    score_range: tuple[float, float] | None = None
    base_points: bool = False
    recut: bool = True
    max_features: int | None = None
    keep: Any = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, stable_by: Any = None, cluster: Any = None
    ) -> ScorecardClassifier:
        """Fit the card. `sample_weight`, `stable_by` and `cluster` have one value per row."""
        classes = np.empty(0) if y is None else _classes(y)
        model, roles = self._binned(X, y, sample_weight, stable_by)
        options = self._options(X)
        self.card_ = scorecard(
            model,
            self._live(X),
            method="joint",
            target=roles.target,
            weights=roles.weights,
            cluster=self._unnamed(X, cluster, "cluster"),
            stable_by=roles.periods if self.recut else None,
            _always_fits=True,
            **{name: options[name] for name in self._OWN},
        )
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`."""
        rows = self._live(X)
        p = np.asarray(self.card_.probability(rows))
        is_first = self.card_.model[self.card_.features[0]].params["event"] == self.classes_[0]
        return np.column_stack([p, 1 - p] if is_first else [1 - p, p])

    def predict(self, X: Any) -> NDArray[Any]:
        """The more likely of `classes_`."""
        likelier = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likelier]
        return labels

    def _event_of(self, y: pl.Series) -> Any:
        """By the alphabet "good" would be the event, and the card would run backwards."""
        greater = super()._event_of(y)
        if not isinstance(greater, str):
            return greater
        others = y.filter(y != greater)
        return others[0] if 2 * len(others) < y.count() else greater

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _classes(y: Any) -> NDArray[Any]:
    labels = column_or_1d(y)
    check_classification_targets(labels)
    if len(classes := np.unique(labels)) > 2:
        raise ValueError(
            f"Only binary classification is supported, and y has {len(classes)} classes"
        )
    return classes
