"""A model of bins that the user gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from optbin import _core
from optbin._backends import attached
from optbin._fit import prepared
from optbin._input.arguments import given_rule
from optbin._input.frames import names_of
from optbin._input.values import require_type
from optbin._model import Model


def from_bins(
    data: Any,
    target: Any,
    *,
    cutpoints: Mapping[Any, Any] | None = None,
    groups: Mapping[Any, Any] | None = None,
    reason: str | None = None,
    **options: Any,
) -> Model:
    """A model of given bins, whose counts and WoE are measured on `data`.

    Args:
        data: A table with the features.
        target: A column's name, or one value per row.
        cutpoints: `{feature: inner cuts}`. Intervals are (a, b].
        groups: `{feature: lists of levels}`.
        reason: Where the bins come from, for `edits()`.
        **options: Those of `obwoe`. Limits move no cut; `edits()` says which of them are broken.
    """
    cuts, levels = _by_feature("cutpoints", cutpoints), _by_feature("groups", groups)
    if not cuts and not levels:
        raise ValueError("there are no bins; give cutpoints={feature: cuts}, groups=, or both")
    if both := cuts.keys() & levels.keys():
        raise ValueError(f"column `{min(both)}` has both cutpoints and groups; give it one")
    declared = options.pop("categorical", None)
    categorical = [*levels, *([] if declared is None else names_of(declared))]
    require_type("text or None", reason=reason)
    rules = [given_rule(name, "cutpoints", values) for name, values in cuts.items()]
    rules += [given_rule(name, "groups", values) for name, values in levels.items()]
    fit = prepared(data, target, [*cuts, *levels], categorical=categorical, **options)
    with attached(fit.frame, fit.rows) as rows:
        return Model(_core.Model.from_bins(rows, rules, fit.arguments, reason))


def _by_feature(name: str, given: Any) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"`{name}` must be {{feature: list}}, not {given!r}")
    return {str(feature): values for feature, values in (given or {}).items()}
