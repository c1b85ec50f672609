"""A transformer that encodes columns by their weight of evidence."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from optbin._backends import memory
from optbin._binning import Binning, Output
from optbin._fit import TargetType, bin_feature
from optbin._input.columns import as_series
from optbin._input.frames import Frame
from optbin._notices import OptbinWarning
from optbin.sklearn._base import Binned

_FOLDS = 5


@dataclass(kw_only=True, repr=False, eq=False)
class WoEEncoder(TransformerMixin, Binned):  # type: ignore[misc]
    """Bins each column against the target and replaces its values by their bin's WoE.

    The parameters are those of `optbin.obwoe`, with these differences.

    Args:
        event: The label of the event; by default the greater of the two.
        output: "woe", the "bin" label, its "index" or its "event_rate".
        weight_type: Under "auto", whole weights that could be counts or amounts are counts.
        engine_params: The engine's own parameters, as a dict.
        feature, pairs, categorical, special_values, overrides: These name a column by its label
            or its position.

    Attributes:
        model_: The fitted `optbin.Model`, with its tables, plots and SQL.
        n_features_in_: The number of input columns.
        feature_names_in_: Their names, if all are text. Otherwise they are called x0, x1, ...
    """

    __module__ = "optbin.sklearn"
    _OWN = ("output",)

    target_type: TargetType | None = None
    output: Output = "woe"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, stable_by: Any = None) -> WoEEncoder:
        """Fit the bins. `sample_weight` and `stable_by` have one value per row."""
        self._fit(X, y, sample_weight, stable_by)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, stable_by: Any = None
    ) -> NDArray[Any]:
        """`fit` and `transform`, but a feature of many thin levels is encoded out of fold.

        Its own rows bear its WoE out far better than new rows will, so the next step of a pipeline
        would trust it too much.
        """
        y, weights = self._fit(X, y, sample_weight, stable_by)
        frame = Frame(self._live(X))
        encoded, first = self._encoded(frame), 0
        for binning in map(self.model_.__getitem__, self.model_):
            width = len(binning._scorers.of(self.output).names())
            if binning._core.is_flattered and self.output in ("woe", "event_rate"):
                values = as_series(frame.column(binning.feature), binning.feature)
                encoded[:, first : first + width] = self._out_of_fold(binning, values, y, weights)
            first += width
        return encoded

    def _out_of_fold(
        self, binning: Binning, values: pl.Series, y: Any, weights: Any
    ) -> NDArray[Any]:
        options = {
            **binning.params,
            "unseen": "neutral",
            "weight_type": self.model_._core.origin().weight_type,
        }
        if self.bin_cutoff is None and options["bin_cutoff"] == 0.05:
            del options["bin_cutoff"]
        # Dealing the rows in the order of their outcomes gives each fold its share of every class.
        shuffled = np.random.default_rng(0).permutation(len(y))
        folds = np.empty(len(y), int)
        folds[shuffled[y.gather(shuffled).arg_sort()]] = np.arange(len(y)) % _FOLDS
        encoded = binning.transform(values, self.output).reshape(len(y), -1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OptbinWarning)
            for held in (folds == fold for fold in range(_FOLDS)):
                own = None if weights is None else weights.filter(~held)
                fitted = bin_feature(values.filter(~held), y.filter(~held), weights=own, **options)
                found = fitted.transform(values.filter(held), self.output).reshape(held.sum(), -1)
                if found.shape[1] == encoded.shape[1]:  # A class of one row is in one fold only.
                    encoded[held] = found
        return encoded

    def _fit(self, X: Any, y: Any, sample_weight: Any, stable_by: Any) -> tuple[Any, Any]:
        """Gives the target and the weights as Series."""
        model, roles = self._binned(X, y, sample_weight, stable_by)
        model._scorers.of(self.output)  # An unknown output is refused now.
        self.model_ = model
        return roles.target, roles.weights

    def transform(self, X: Any) -> NDArray[Any]:
        """A column for each binned feature, or for each of its classes."""
        return self._encoded(Frame(self._live(X)))

    def _encoded(self, frame: Frame) -> NDArray[Any]:
        scorer = self.model_._scorers.of(self.output)
        return memory.matrix(scorer, frame.inputs(scorer.features()))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The names of the output columns, such as `age_woe`."""
        check_is_fitted(self, "model_")
        given = dict(zip(self._names(), _check_feature_names_in(self, input_features), strict=True))
        names = [
            ":".join(given[it] for it in self.model_[feature].columns) + name.removeprefix(feature)
            for feature in self.model_
            for name in self.model_[feature]._scorers.of(self.output).names()
        ]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.target_type != "continuous":
            tags.classifier_tags = ClassifierTags(multi_class=self.target_type == "multiclass")
        if self.output in ("bin", "index"):
            tags.transformer_tags.preserves_dtype = []
        return tags
