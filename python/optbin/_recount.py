"""Reads data again: the one way in for edits, screening and monitoring."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from optbin import _core
from optbin._columns import buffers
from optbin._frames import Frame, is_label
from optbin._large import as_source
from optbin._notices import Progress


@dataclass(frozen=True)
class Roles:
    """The target, weights and periods of a call: each a column's name, values, or None."""

    target: Any = None
    weights: Any = None
    periods: Any = None

    def origin(self) -> dict[str, Any]:
        """What a fit on these rows remembers, so that later calls find the same columns."""
        target, weights = (x if isinstance(x, str) else None for x in (self.target, self.weights))
        return {"target": target, "weights": weights, "weighted": self.weights is not None}


def roles_of(
    model: _core.Model | _core.Scorecard, data: Any, target: Any, weights: Any, periods: Any = None
) -> Roles:
    """What the call gives, or else the columns of the fit. False stands for no such column."""
    origin = json.loads(model.origin())
    if target is None and origin["target"] is None:
        raise ValueError("the target of the fit was not a column of its data; pass target=")
    if weights is None and origin["weighted"] and origin["weights"] is None:
        raise ValueError(
            "the weights of the fit were not a column of its data; pass weights=, or "
            "weights=False to count each row once"
        )
    target, weights = (
        origin[role] if given is None else None if given is False else given
        for role, given in (("target", target), ("weights", weights))
    )
    return Roles(*(str(it) if is_label(it, data) else it for it in (target, weights, periods)))


def count(counter: _core.Counter, data: Any, roles: Roles) -> _core.Recount:
    """The rows of `data` in each bin of each of the counter's features, per period."""
    source = as_source(data)
    rows = rows_of(counter.features(), source or Frame(data), roles)
    if source:
        target, weights, periods = (named[0] if named else None for named in rows[1:])
        return source.recount(counter, (target, weights, periods))
    with Progress() as progress:
        return counter.count(rows, progress)


def rows_of(features: list[str], frame: Frame, roles: Roles) -> _core._Rows:
    """The buffers of some features of a table, and of its roles."""
    frame.require(features)

    def named(role: str, given: Any) -> _core._Named | None:
        if given is None:
            return None
        if isinstance(given, str) and given not in frame and role != "periods":
            optional = role == "weights" or roles.periods is not None
            way_out = f", or {role}=False to do without" if optional else ""
            raise ValueError(
                f"the data has no column `{given}` for the {role}; pass {role}={way_out}"
            )
        name, column = frame.beside(given, role)
        return name or role, buffers(column, name or role)

    return (
        [frame.buffers(name) for name in features],
        named("target", roles.target),
        named("weights", roles.weights),
        named("periods", roles.periods),
    )
