"""The editor's tables, each with the arguments that calls on it take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from optbin._input.frames import Frame, is_label
from optbin._input.rows import Roles, rows_of
from optbin._model import Model


class Sample(NamedTuple):
    """A table, with the `target=`, `weights=` and `weight_type=` that the user gave."""

    data: Any
    arguments: dict[str, Any]
    #: The same, filled in from the fit.
    roles: Roles

    def is_named(self, role: str) -> bool:
        """Whether an argument is a name or a flag, and not a value for each row."""
        return self.arguments[role] is False or is_label(self.arguments[role], self.data)


def checked_sample(model: Model, data: Any, arguments: Mapping[str, Any]) -> Sample:
    """A sample that has every column which an edit may need."""
    given = {role: value for role, value in arguments.items() if value is not None}
    if given.get("target") is False:
        raise ValueError("the editor needs the target; pass its column's name or its values")
    roles = model._roles(data, given.get("target"), given.get("weights"), given.get("weight_type"))
    frame = Frame(data)
    rows_of(frame, [], roles)
    others = [name for name in model.features if name not in frame]
    frame.require(column for name in others for column in model[name].columns)
    return Sample(data, given, roles)


def checked_test(model: Model, test: Any, sample: Sample) -> Sample:
    """Values belong to the rows of `sample`, so in their place `test` uses the fit's columns."""
    named = {role: value for role, value in sample.arguments.items() if sample.is_named(role)}
    origin = model._core.origin()
    for role, of_fit in (("target", origin.target), ("weights", origin.weights)):
        if role in sample.arguments and role not in named and of_fit is None:
            raise ValueError(
                f"`{role}` holds values for the rows of `data`, so `test` has none; add them to "
                "both tables as a column, and pass its name"
            )
    try:
        return checked_sample(model, test, named)
    except (TypeError, ValueError) as error:
        raise type(error)(f"`test`: {error}") from None
