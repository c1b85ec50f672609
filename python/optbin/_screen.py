"""Screening of features, and their gains."""

from __future__ import annotations

import json
import math
import numbers
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from optbin import _core, _display
from optbin._frames import Frame, Library, Table, in_library, names_of
from optbin._recount import Roles, count, roles_of, rows_of
from optbin._tables import from_rows, with_target_names
from optbin._values import require_type

if TYPE_CHECKING:
    from optbin._model import Model

_VERDICTS: dict[str, Any] = {
    "feature": pl.String,
    "kept": pl.Boolean,
    "reason": pl.String,
    "leak": pl.Boolean,
    **dict.fromkeys(["iv", "p_value", "missing_share", "psi", "correlation"], pl.Float64),
    "correlated_with": pl.String,
    "note": pl.String,
}


class Selection:
    """What `Model.select` decided."""

    __slots__ = ("_model", "_verdicts")

    def __init__(self, model: Model, verdicts: pl.DataFrame) -> None:
        self._model = model
        self._verdicts = verdicts

    @property
    def model(self) -> Model:
        """The model of the kept features. Its summary still lists the others, with the reason."""
        return self._model

    @property
    def features(self) -> list[str]:
        """The names of the kept features."""
        return self._model.features

    @property
    def dropped(self) -> dict[str, str]:
        """The reason for each feature that is not kept, as one word."""
        return dict(self._verdicts.filter(kept=False).select("feature", "reason").iter_rows())

    @property
    def leaks(self) -> list[str]:
        """The features that are likely to leak the target. None is dropped for that."""
        return self._verdicts.filter("leak")["feature"].to_list()

    def table(self, *, frame: Library | None = None) -> Table:
        """A row per feature, with what was measured, whether it is kept, and why."""
        return in_library(self._verdicts.clone(), frame or self._model._library)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        title = f"optbin selection: {len(self.features)} of {self._verdicts.height} features kept"
        return title, self._verdicts.drop("note")

    def __repr__(self) -> str:
        return _display.text(*self._shown())

    def _repr_html_(self) -> str:
        return _display.page(*self._shown())


def select(
    model: _core.Model,
    data: Any,
    recent: Any,
    target: Any,
    weights: Any,
    keep: Any,
    limits: Mapping[str, Any],
) -> tuple[_core.Model, pl.DataFrame]:
    criteria = {name: _limit(name, value) for name, value in limits.items()}
    wishes = json.dumps({**criteria, "keep": [] if keep is None else names_of(keep)})
    counter, roles = _core.Counter(model, False), roles_of(model, data, False, weights)
    if roles.weights is not None:
        roles = roles_of(model, data, target, weights)
    later = None
    if recent is not None:
        later = counter, count(counter, recent, Roles(weights=_recent_weights(model, roles)))
    selected, verdicts = _core.select(
        model, rows_of(counter.features(), Frame(data), roles), later, wishes
    )
    return selected, pl.read_json(verdicts, schema=_VERDICTS)


def _recent_weights(model: _core.Model, roles: Roles) -> str | None:
    """Weights that are given as values belong to `data`, so `recent` takes the fit's column."""
    if roles.weights is None or isinstance(roles.weights, str):
        return roles.weights
    name: str | None = json.loads(model.origin())["weights"]
    if name is None:
        raise ValueError(
            "`weights` holds values for the rows of `data`, and the fit has no column of weights "
            "to read from `recent`; add the weights to both tables, and pass that column's name"
        )
    return name


def _limit(name: str, value: Any) -> float | None:
    if value is not None and (not isinstance(value, numbers.Real) or isinstance(value, bool)):
        raise TypeError(f"`{name}` must be a number, or None to turn it off, not {value!r}")
    if value is not None and not math.isfinite(value):
        raise ValueError(f"`{name}` ({value}) must be finite, or None to turn it off")
    return None if value is None else float(value)


def gains(binnings: list[_core.Binning], confidence: float) -> pl.DataFrame:
    if not binnings:
        raise ValueError("there is no feature with bins; summary() says why each has none")
    require_type("a number", confidence=confidence)
    table = from_rows(_core.gains(binnings, confidence), counts=["count"])
    if binnings[0].target_type == "continuous":
        table = table.drop("cum_share_pos", "cum_share_neg", "ks")
    return with_target_names(table, binnings[0])
