"""An edit as a call of `Model`, which can be made, or written as Python."""

from __future__ import annotations

import datetime as dt
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from optbin._editor.samples import Sample
from optbin._model import Model

_READ_ROWS = ("rebin", "split", "update")
#: With more levels than this, code names only those that move.
_LISTED_LEVELS = 50


class Regrouping(NamedTuple):
    """Levels that move into a bin, or with None into a new one."""

    levels: list[Any]
    into: int | None

    def applied_to(self, groups: list[list[Any]]) -> list[list[Any]]:
        moved = set(self.levels)
        rest = [[level for level in group if level not in moved] for group in [*groups, []]]
        rest[-1 if self.into is None else self.into] += self.levels
        return [group for group in rest if group]


class Call(NamedTuple):
    method: str
    feature: str
    arguments: dict[str, Any]
    reason: str | None = None
    #: How `groups=` came about.
    regrouping: Regrouping | None = None

    def applied_to(self, model: Model, sample: Sample) -> Model:
        rows = {"data": sample.data, **sample.arguments} if self.method in _READ_ROWS else {}
        method = getattr(model, self.method)
        edited: Model = method(feature=self.feature, reason=self.reason, **self.arguments, **rows)
        return edited


def script(calls: Sequence[Call], sample: Sample, model: str, data: str) -> str:
    writer = _Writer(sample, data)
    lines = [f"edited = {model}", *(line for call in calls for line in writer.lines(call))]
    imports = [f"import {module}" for module in sorted(writer.modules)]
    return "\n".join([*imports, "", *lines] if imports else lines) + "\n"


class _Writer:
    """Writes calls, and notes the modules that their values need."""

    def __init__(self, sample: Sample, data: str) -> None:
        self.sample, self.data = sample, data
        self.modules: set[str] = set()

    def lines(self, call: Call) -> list[str]:
        feature, before = self.literal(call.feature), []
        if call.regrouping and sum(map(len, call.arguments["groups"])) > _LISTED_LEVELS:
            before = self.regrouping(feature, call.regrouping)
            keywords = {"groups": "[group for group in groups if group]"}
        else:
            keywords = {name: self.literal(value) for name, value in call.arguments.items()}
        first = [feature]
        if call.method in _READ_ROWS:
            first.insert(0 if call.method == "update" else 1, self.data)
            for role, given in self.sample.arguments.items():
                name = given if given is False else str(given)
                keywords[role] = self.literal(name) if self.sample.is_named(role) else role
        if call.reason is not None:
            keywords["reason"] = self.literal(call.reason)
        arguments = ", ".join([*first, *(f"{name}={text}" for name, text in keywords.items())])
        return [*before, f"edited = edited.{call.method}({arguments})"]

    def regrouping(self, feature: str, change: Regrouping) -> list[str]:
        groups = f"edited[{feature}].groups"
        return [
            f"moved = {self.literal(change.levels)}",
            f"groups = [[level for level in group if level not in moved] for group in {groups}]",
            "groups.append(moved)" if change.into is None else f"groups[{change.into}] += moved",
        ]

    def literal(self, value: Any) -> str:
        match value:
            case list():
                return f"[{', '.join(map(self.literal, value))}]"
            case str() if value.isprintable():
                return json.dumps(value, ensure_ascii=False)
            case float() if not math.isfinite(value):
                return f'float("{value}")'
            case np.datetime64() | np.timedelta64():
                self.modules.add("numpy")
                ticks, unit = value.astype(np.int64), np.datetime_data(value.dtype)[0]
                return f'numpy.{type(value).__name__}({ticks}, "{unit}")'
            case dt.date() | dt.time() | dt.timedelta():
                self.modules.update(it for it in ("datetime", "zoneinfo") if it in repr(value))
        return repr(value)
