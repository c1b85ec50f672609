"""The rows of a call: its features, with their target, weights and periods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from optbin import _core
from optbin._input.columns import Buffers, buffers
from optbin._input.frames import Frame, is_label, name_in
from optbin._input.values import require_type

#: The column that marks rows whose outcome is a guess of reject inference.
INFERRED = "inferred"


class Roles(NamedTuple):
    """The target, weights, periods and clusters of a call: each a name, values, or None."""

    target: Any = None
    weights: Any = None
    periods: Any = None
    cluster: Any = None
    #: What the weights stand for, if not what they did in the fit.
    weight_type: str | None = None


class Role(NamedTuple):
    """One of those, with no name if its values are no column of the data."""

    name: str | None
    values: Buffers


@dataclass
class Rows:
    """What the core reads. Unless the rows are in memory, the buffers give only their types."""

    names: Sequence[str]
    columns: Sequence[Buffers]
    target: Role | None = None
    weights: Role | None = None
    periods: Role | None = None
    cluster: Role | None = None
    weight_type: str | None = None
    #: Gives the batches of one scan, where this process reads them.
    read_batches: Callable[[_core.Scan], Iterable[list[Buffers]]] | None = None
    #: Runs a job where the rows lie, and gives its merged result.
    run_job: Callable[[_core.Scan, bytes], bytes] | None = None
    progress: Callable[[int, int], None] | None = None


def roles_of(
    origin: _core.Origin,
    data: Any,
    target: Any,
    weights: Any,
    weight_type: str | None = None,
    periods: Any = None,
    cluster: Any = None,
) -> Roles:
    """What the call gives, or else the columns of the fit. False stands for no such column."""
    if target is None and origin.target is None:
        raise ValueError("the target of the fit was not a column of its data; pass target=")
    if weights is None and origin.weighted and origin.weights is None:
        raise ValueError(
            "the weights of the fit were not a column of its data; pass weights=, or "
            "weights=False to count each row once"
        )
    target, weights = (
        of_fit if given is None else None if given is False else given
        for of_fit, given in ((origin.target, target), (origin.weights, weights))
    )
    require_type("text or None", weight_type=weight_type)
    target, weights, periods, cluster = (
        str(it) if is_label(it, data) else it for it in (target, weights, periods, cluster)
    )
    return Roles(target, weights, periods, cluster, weight_type)


def role_in(frame: Frame, given: Any, role: str) -> Role:
    """A role that is given as a column's name or as values."""
    name, column = frame.resolve_column(given, role)
    name = name or name_in(frame, column)
    return Role(name, buffers(column, name or role))


def rows_of(frame: Frame, features: Sequence[str], roles: Roles) -> Rows:
    """Some features of a table that a model is to read, with the roles of `roles_of`."""

    def resolved(role: str, given: Any) -> Role | None:
        if isinstance(given, str) and given not in frame and role in ("target", "weights"):
            optional = role == "weights" or roles.periods is not None
            way_out = f", or {role}=False to do without" if optional else ""
            raise ValueError(
                f"the data has no column `{given}` for the {role}; pass {role}={way_out}"
            )
        return None if given is None else role_in(frame, given, role)

    columns = frame.inputs(features)
    target, weights, periods, cluster = map(resolved, Roles._fields[:4], roles)
    return Rows(features, columns, target, weights, periods, cluster, roles.weight_type)
