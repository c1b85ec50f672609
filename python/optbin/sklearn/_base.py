"""What the estimators share: the options of `obwoe`, and scikit-learn's ways with columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import (
    _check_feature_names_in,
    _get_feature_names,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from optbin._fit import Objective, OnlyFeatures, Trend, obwoe
from optbin._input.arguments import WeightType, checked_pairs
from optbin._input.columns import as_series, greater_of_two, is_pandas
from optbin._input.frames import Frame, same_index
from optbin._input.rows import Roles
from optbin._model import Model
from optbin._notices import warn


@dataclass(kw_only=True, repr=False, eq=False)
class Binned(BaseEstimator):  # type: ignore[misc]
    """An estimator that begins by binning each column."""

    #: The parameters that are not `obwoe`'s.
    _OWN: ClassVar[tuple[str, ...]] = ()

    feature: Any = None
    exclude: Any = None
    pairs: Any = None
    algorithm: str = "auto"
    min_bins: int = 2
    max_bins: int = 7
    bin_cutoff: float | None = None
    max_n_prebins: int | None = None
    monotonic_trend: Trend = "auto"
    laplace_smoothing: float = 0.0
    event: Any = None
    categorical: Any = None
    weight_type: WeightType = "auto"
    special_values: Any = None
    missing: Literal["separate", "nearest", "neutral", "worst"] = "separate"
    unseen: Literal["neutral", "worst", "error"] = "neutral"
    min_count: int = 20
    credibility: bool = True
    min_events: float | None = None
    min_non_events: float | None = None
    max_bin_share: float | None = None
    min_woe_gap: float | None = None
    max_p_value: float | None = None
    objective: Objective | None = None
    strict: bool = False
    keep_cuts: Any = None
    cut_step: float | None = None
    allowed_cuts: Any = None
    level_order: Any = None
    overrides: Mapping[Any, Mapping[str, Any]] | None = None
    engine_params: Mapping[str, Any] | None = None

    def _binned(self, X: Any, y: Any, sample_weight: Any, stable_by: Any) -> tuple[Model, Roles]:
        """The bins, and the target, weights and periods as Series."""
        X = _table(X)
        self._check_columns(X, y=y, reset=True)
        if not (isinstance(y, pl.Series) or is_pandas(y, "Series")):
            y = column_or_1d(y, warn=True)
        y, weights = self._unnamed(X, y, "target"), self._unnamed(X, sample_weight, "weights")
        periods, options = self._unnamed(X, stable_by, "periods"), self._options(X)
        options = {name: value for name, value in options.items() if name not in self._OWN}
        if self.event is None and options.get("target_type") in (None, "binary"):
            options["event"] = self._event_of(y)
        model = obwoe(
            OnlyFeatures(self._named(X)), y, weights=weights, stable_by=periods, **options
        )
        skipped = list(
            zip(*(cells.values for cells in model._core.skipped().values()), strict=True)
        )
        if not model.features:
            notes = "; ".join(f"`{name}` {note}" for name, _, note in skipped[:5])
            raise ValueError(f"no column could be binned: {notes}")
        warn(f"column `{name}`: {note}" for name, why, note in skipped if why == "skipped_date")
        return model, Roles(y, weights, periods)

    def _event_of(self, y: pl.Series) -> Any:
        return greater_of_two(y)

    def _live(self, X: Any) -> Any:
        """Later rows, under the names of the fit."""
        check_is_fitted(self)
        X = _table(X, least_rows=0)
        self._check_columns(X, reset=False)
        return self._named(X)

    def _check_columns(self, X: Any, **arguments: Any) -> None:
        # Before 1.9, scikit-learn reads names in a way that Polars and pyarrow have dropped.
        if (
            hasattr(X, "columns")
            and _get_feature_names(X) is None
            and not is_pandas(X, "DataFrame")
        ):
            X = _Named(X.shape, _labels(X))
        validate_data(self, X, skip_check_array=True, **arguments)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle holds only the parameters that its release had.
        super().__setstate__(type(self)().get_params() | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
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
        """The parameters, with every column under its name."""
        names = self._names()
        known = {**dict(enumerate(names)), **dict(zip(_labels(X), names, strict=False))}
        options: dict[str, Any] = self.get_params(deep=False)
        for option in ("feature", "exclude", "categorical", "keep"):
            if (given := options.get(option)) is not None:
                listed = [given] if np.ndim(given) == 0 and not isinstance(given, set) else given
                options[option] = [known.get(column, column) for column in listed]
        for option in ("special_values", "overrides"):
            if isinstance(given := options[option], Mapping):
                options[option] = {known.get(column, column): it for column, it in given.items()}
        if isinstance(checked_pairs(given := options["pairs"]), list):
            options["pairs"] = [[known.get(column, column) for column in pair] for pair in given]
        del options["engine_params"]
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
