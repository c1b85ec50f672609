"""Edits by hand, and their table."""

from __future__ import annotations

import json
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from optbin import _core
from optbin._frames import Frame
from optbin._notices import warn_of_new
from optbin._recount import Roles, count, rows_of
from optbin._values import refuse_other_zone, require_type, to_json

_EDITS: dict[str, Any] = {
    "feature": pl.String,
    "step": pl.Int64,
    "action": pl.String,
    "change": pl.String,
    "reason": pl.String,
    "iv_before": pl.Float64,
    "iv_after": pl.Float64,
    "breaks": pl.String,
}


def counter_for(
    model: _core.Model, cutpoints: Mapping[str, Any], groups: Mapping[str, Any]
) -> _core.Counter:
    """A counter for the given cuts of some features, and the given groups of others."""
    rules = [
        (name, are_groups, _encoded(model, name, values))
        for are_groups, given in ((False, cutpoints), (True, groups))
        for name, values in given.items()
    ]
    return _core.counter_for(model, json.dumps(rules))


def counter_for_split(
    model: _core.Model, feature: str, bin_id: Any, data: Any, roles: Roles
) -> _core.Counter:
    rows = rows_of([model.binning(feature).feature], Frame(data), roles)
    return _core.counter_for_split(model, feature, _bin_id(feature, bin_id), rows)


def recounted(
    model: _core.Model,
    counter: _core.Counter,
    data: Any,
    roles: Roles,
    action: str,
    reason: str | None,
) -> _core.Model:
    """The model with the counter's bins, counted on `data`."""
    require_type("text or None", reason=reason)
    origin = json.loads(model.origin())
    if action == "refit":
        origin.update(roles.origin())
    recount = count(counter, data, roles)
    edited = _core.recounted(model, counter, recount, action, reason, json.dumps(origin))
    warn_of_new(model.warnings(), edited.warnings())
    return edited


def merge(model: _core.Model, feature: str, bin_ids: Any, reason: str | None) -> _core.Model:
    if not isinstance(bin_ids, Iterable) or isinstance(bin_ids, str):
        raise TypeError(f"column `{feature}`: `bin_ids` must be a list of ids, not {bin_ids!r}")
    require_type("text or None", reason=reason)
    return _core.merge(model, feature, [_bin_id(feature, item) for item in bin_ids], reason)


def move(
    model: _core.Model, feature: str, value: Any, into: Any, reason: str | None
) -> _core.Model:
    encoded = _encoded(model, feature, value)
    if isinstance(encoded, list):
        raise TypeError(f"column `{feature}`: move one value at a time, not {value!r}")
    text = json.dumps(None if encoded == {"float": "nan"} else encoded)
    bin_id = None if into is None else _bin_id(feature, into)
    require_type("text or None", reason=reason)
    return _core.move_into(model, feature, text, bin_id, reason)


def table(model: _core.Model) -> pl.DataFrame:
    rows = [
        {**edit, "feature": binning.feature, "step": step, "breaks": "; ".join(edit["breaks"])}
        for binning in model.binnings()
        for step, edit in enumerate(json.loads(_core.edits(binning)), start=1)
    ]
    return pl.DataFrame(rows, schema=_EDITS).with_columns(pl.col("breaks").replace("", None))


def _encoded(model: _core.Model, feature: str, values: Any) -> Any:
    dtype = model.binning(feature).dtype()
    values = list(values) if hasattr(values, "__next__") else values
    refuse_other_zone(feature, dtype, values)
    try:
        return to_json(values)
    except TypeError as error:
        raise TypeError(f"column `{feature}`: {error}") from None


def _bin_id(feature: str, given: Any) -> int:
    if not isinstance(given, numbers.Integral) or isinstance(given, bool):
        raise TypeError(
            f"column `{feature}`: {given!r} is not a bin id; use the whole numbers of table()"
        )
    if int(given).bit_length() > 62:
        raise ValueError(f"column `{feature}`: there is no bin {given}; table() lists the ids")
    return int(given)
