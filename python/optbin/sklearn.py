"""A scikit-learn transformer that encodes columns by their weight of evidence."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin._backends import memory
from optbin._binning import Binning, Output
from optbin._fit import Objective, OnlyFeatures, TargetType, Trend, bin_feature, obwoe
from optbin._input.arguments import WeightType
from optbin._input.columns import as_series, greater_of_two, is_pandas
from optbin._input.frames import Frame, same_index
from optbin._model import Model
from optbin._notices import OptbinWarning, require, warn

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils import ClassifierTags, Tags  # noqa: E402
from sklearn.utils.validation import (  # noqa: E402
    _check_feature_names_in,
    _get_feature_names,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

__all__ = ["WoEEncoder"]

_FOLDS = 5


class WoEEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Bins each column against the target and replaces its values by their bin's WoE.

    The parameters are those of `optbin.obwoe`, with these differences.

    Args:
        event: The label of the event; by default the greater of the two.
        output: "woe", the "bin" label, its "index" or its "event_rate".
        weight_type: Under "auto", whole weights that could be counts or amounts are counts.
        engine_params: The engine's own parameters, as a dict.
        feature, categorical, special_values, overrides: These name a column by its label or its
            position.

    Attributes:
        model_: The fitted `optbin.Model`, with its tables, plots and SQL.
        n_features_in_: The number of input columns.
        feature_names_in_: Their names, if all are text. Otherwise they are called x0, x1, ...
    """

    model_: Model

    def __init__(
        self,
        *,
        feature: Any = None,
        algorithm: str = "auto",
        min_bins: int = 2,
        max_bins: int = 7,
        bin_cutoff: float | None = None,
        max_n_prebins: int | None = None,
        monotonic_trend: Trend = "auto",
        laplace_smoothing: float = 0.0,
        event: Any = None,
        target_type: TargetType | None = None,
        categorical: Any = None,
        weight_type: WeightType = "auto",
        special_values: Any = None,
        missing: Literal["separate", "nearest", "neutral", "worst"] = "separate",
        unseen: Literal["neutral", "worst", "error"] = "neutral",
        min_count: int = 20,
        credibility: bool = True,
        min_events: float | None = None,
        min_non_events: float | None = None,
        max_bin_share: float | None = None,
        min_woe_gap: float | None = None,
        max_p_value: float | None = None,
        objective: Objective | None = None,
        keep_cuts: Any = None,
        cut_step: float | None = None,
        allowed_cuts: Any = None,
        level_order: Any = None,
        overrides: Mapping[Any, Mapping[str, Any]] | None = None,
        engine_params: Mapping[str, Any] | None = None,
        output: Output = "woe",
    ) -> None:
        self.feature = feature
        self.algorithm = algorithm
        self.min_bins = min_bins
        self.max_bins = max_bins
        self.bin_cutoff = bin_cutoff
        self.max_n_prebins = max_n_prebins
        self.monotonic_trend = monotonic_trend
        self.laplace_smoothing = laplace_smoothing
        self.event = event
        self.target_type = target_type
        self.categorical = categorical
        self.weight_type = weight_type
        self.special_values = special_values
        self.missing = missing
        self.unseen = unseen
        self.min_count = min_count
        self.credibility = credibility
        self.min_events = min_events
        self.min_non_events = min_non_events
        self.max_bin_share = max_bin_share
        self.min_woe_gap = min_woe_gap
        self.max_p_value = max_p_value
        self.objective = objective
        self.keep_cuts = keep_cuts
        self.cut_step = cut_step
        self.allowed_cuts = allowed_cuts
        self.level_order = level_order
        self.overrides = overrides
        self.engine_params = engine_params
        self.output = output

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
        frame = Frame(self._named(_table(X)))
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
        X = _table(X)
        self._check_columns(X, y=y, reset=True)
        if not (isinstance(y, pl.Series) or is_pandas(y, "Series")):
            y = column_or_1d(y, warn=True)
        y, weights = self._unnamed(X, y, "target"), self._unnamed(X, sample_weight, "weights")
        periods, options = self._unnamed(X, stable_by, "periods"), self._options(X)
        if self.event is None and self.target_type in (None, "binary"):
            options["event"] = greater_of_two(y)
        model = obwoe(
            OnlyFeatures(self._named(X)), y, weights=weights, stable_by=periods, **options
        )
        skipped = list(
            zip(*(cells.values for cells in model._core.skipped().values()), strict=True)
        )
        if not model.features:
            notes = "; ".join(f"`{name}` {note}" for name, _, note in skipped[:5])
            raise ValueError(f"no column could be binned: {notes}")
        model._scorers.of(self.output)  # An unknown output is refused now.
        warn(f"column `{name}`: {note}" for name, why, note in skipped if why == "skipped_date")
        self.model_ = model
        return y, weights

    def transform(self, X: Any) -> NDArray[Any]:
        """A column for each binned feature, or for each of its classes."""
        check_is_fitted(self, "model_")
        X = _table(X, least_rows=0)
        self._check_columns(X, reset=False)
        return self._encoded(Frame(self._named(X)))

    def _encoded(self, frame: Frame) -> NDArray[Any]:
        scorer = self.model_._scorers.of(self.output)
        return memory.matrix(scorer, frame.inputs(scorer.features()))

    def _check_columns(self, X: Any, **arguments: Any) -> None:
        # Before 1.9, scikit-learn reads names in a way that Polars and pyarrow have dropped.
        if (
            hasattr(X, "columns")
            and _get_feature_names(X) is None
            and not is_pandas(X, "DataFrame")
        ):
            X = _Named(X.shape, _labels(X))
        validate_data(self, X, skip_check_array=True, **arguments)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The names of the output columns, such as `age_woe`."""
        check_is_fitted(self, "model_")
        given = dict(zip(self._names(), _check_feature_names_in(self, input_features), strict=True))
        names = [
            f"{given[feature]}{name.removeprefix(feature)}"
            for feature in self.model_
            for name in self.model_[feature]._scorers.of(self.output).names()
        ]
        return np.array(names, dtype=object)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle holds only the parameters that its release had.
        super().__setstate__(WoEEncoder().get_params() | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        if self.target_type != "continuous":
            tags.classifier_tags = ClassifierTags(multi_class=self.target_type == "multiclass")
        if self.output in ("bin", "index"):
            tags.transformer_tags.preserves_dtype = []
        return tags

    def _names(self) -> list[str]:
        return list(_check_feature_names_in(self))

    def _named(self, X: Any) -> Any:
        """The table under the names of the fit. scikit-learn matches columns by position."""
        names = self._names()
        if isinstance(X, np.ndarray):
            return dict(zip(names, X.T, strict=True))
        if _labels(X) == names:
            return X
        if is_pandas(X, "DataFrame"):
            return X.set_axis(names, axis=1)
        frame = Frame(X)
        return dict(zip(names, map(frame.column, frame.names), strict=True))

    def _unnamed(self, X: Any, values: Any, role: str) -> Any:
        """Values that `obwoe` can't take for a column of X, which it would then leave out."""
        if values is None:
            return None
        same_index(X, values, role)
        if hasattr(values, "__array__") and not hasattr(values, "dtype"):
            values = np.asarray(values)
        name, taken = "", self._names()
        while name in taken:
            name += " "
        return as_series(values, role).alias(name)

    def _options(self, X: Any) -> dict[str, Any]:
        """The keywords of `obwoe`, with every column under its name."""
        names = self._names()
        known = {**dict(enumerate(names)), **dict(zip(_labels(X), names, strict=False))}
        options: dict[str, Any] = self.get_params(deep=False)
        for option in ("feature", "categorical"):
            if (given := options[option]) is not None:
                listed = [given] if np.ndim(given) == 0 and not isinstance(given, set) else given
                options[option] = [known.get(column, column) for column in listed]
        for option in ("special_values", "overrides"):
            if isinstance(given := options[option], Mapping):
                options[option] = {known.get(column, column): it for column, it in given.items()}
        del options["output"], options["engine_params"]
        return {**options, **(self.engine_params or {})}


@dataclass
class _Named:
    """A table's shape and names, in the form of the dataframe interchange protocol."""

    shape: tuple[int, int]
    names: list[Any]

    def __len__(self) -> int:
        return self.shape[0]

    def __dataframe__(self) -> _Named:
        return self

    def column_names(self) -> list[Any]:
        return self.names


def _labels(X: Any) -> list[Any]:
    return list(X.column_names if hasattr(X, "column_names") else getattr(X, "columns", []))


def _table(X: Any, least_rows: int = 1) -> Any:
    """A frame as it is, so that each column keeps its type, and all else as a 2-D array."""
    if isinstance(X, pl.LazyFrame):
        raise TypeError("X is a LazyFrame; collect it, or use optbin.obwoe() and model.exprs()")
    if hasattr(X, "columns"):
        return X
    # NumPy would turn the numbers in a list of mixed rows into text.
    dtype = object if isinstance(X, list | tuple) else None
    return check_array(X, dtype=dtype, ensure_all_finite=False, ensure_min_samples=least_rows)
