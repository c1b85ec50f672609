"""The tests that a database runs on one column."""

from __future__ import annotations

import datetime as dt
import re
import sys
from typing import Any

from optbin._export.plan import Axis, Branch
from optbin._export.sql.dialects import Dialect

_EPOCH = dt.datetime(1970, 1, 1)
_INFINITY, _MINUS_INFINITY = {"float": "inf"}, {"float": "-inf"}
# The longest list that Oracle takes.
_LISTED = 1000


class Column:
    """One feature's column in one dialect."""

    def __init__(self, axis: Axis, dialect: Dialect, declared: str | None) -> None:
        self._dialect = dialect
        self._name = dialect.identifier(axis["feature"])
        match axis["dtype"]:
            case "float" | "float32" | "int" | "uint":
                self._type = "number"
            case {"timestamp": [_, zone]}:
                self._type = "zoned" if zone else "timestamp"
            case dict(tagged):
                self._type = next(iter(tagged))
            case plain:
                self._type = plain
        # A column may be narrower in the database than it was in training, so it is widened.
        view = f"CAST({{0}} AS {dialect.double})" if self._type == "number" else "{0}"
        view = dialect.views.get(self._type, view)
        if axis["dtype"] == "float" and declared is None:
            view = dialect.float_as_read or view
        if dialect.padded and (
            length := re.fullmatch(r"char(?:acter)? *\((\d+)\)", declared or "")
        ):
            view = dialect.padded.format(view, length[1])
        self._view = view.format(self._name)

    def condition(self, branch: Branch) -> str | None:
        """None if no value that the database can hold passes the branch's test."""
        match branch["test"]:
            case "missing":
                return self._is_missing()
            case "among":
                return self._is_among(branch["values"])
            case "below":
                return f"{self._side(branch['cut'])} < {self._literal(branch['cut'])}"
        return self._at_most(branch["cut"])

    def _is_missing(self) -> str:
        nan = self._dialect.is_nan if self._type == "number" else None
        return f"{self._name} IS NULL" + (f" OR {nan.format(self._view)}" if nan else "")

    def _at_most(self, cut: Any) -> str:
        if cut == _INFINITY:
            return f"{self._view} IS NOT NULL"
        if cut == _MINUS_INFINITY:
            return self._is_infinite(cut)
        return f"{self._side(cut)} <= {self._literal(cut)}"

    def _is_among(self, values: list[Any]) -> str | None:
        tests: list[str] = []
        lists: dict[str, list[str]] = {}
        for value in values:
            if value in (_INFINITY, _MINUS_INFINITY):
                tests.append(self._is_infinite(value))
            elif not self._is_too_fine(value):
                lists.setdefault(self._side(value), []).append(self._literal(value))
        for side, literals in lists.items():
            for at in range(0, len(literals), _LISTED):
                tests.append(f"{side} IN ({', '.join(literals[at : at + _LISTED])})")
        return " OR ".join(tests) or None

    def _is_infinite(self, value: Any) -> str:
        """Not every dialect can spell infinity."""
        if value == _INFINITY:
            return f"{self._view} > {self._dialect.bound(sys.float_info.max)}"
        return f"{self._view} < {self._dialect.bound(-sys.float_info.max)}"

    def _side(self, value: Any) -> str:
        if isinstance(value, str) and self._type == "number":
            return self._dialect.views.get("text", "{0}").format(self._name)
        return self._name if _is_long(value) else self._view

    @property
    def _decimals(self) -> int:
        return self._dialect.decimals.get(self._type, 6)

    def _is_too_fine(self, value: Any) -> bool:
        match value:
            case {"timestamp": [_, nanos]} | {"time": [_, nanos]} | {"duration": [_, nanos]}:
                return bool(nanos % 10 ** (9 - self._decimals))
        return False

    def _literal(self, value: Any) -> str:
        dialect = self._dialect
        match value:
            case bool():
                return dialect.booleans[value]
            case int() | float():
                return str(value) if _is_long(value) else dialect.bound(float(value))
            case str():
                return dialect.text(value + dialect.text_end)
        if self._type not in dialect.times:
            kind = "timestamp with a zone" if self._type == "zoned" else self._type
            raise ValueError(f"{dialect.name} has no exact {kind} type; bin it as a number")
        # A literal in nanoseconds would make the column one too, and far dates don't fit those.
        is_fine = self._type == "timestamp" and value["timestamp"][1] % 1000
        template = (is_fine and dialect.fine_timestamp) or dialect.times[self._type]
        try:
            return template.format(self._time(value))
        except OverflowError:
            raise ValueError("SQL has only the years 1 to 9999; bin it as a number") from None

    def _time(self, value: dict[str, Any]) -> str:
        """Rounded down to what the column can hold, which keeps every `<=` as it was."""
        if self._type == "date":
            return (_EPOCH + dt.timedelta(days=value["date"])).date().isoformat()
        ((seconds, nanos),) = value.values()
        scale = 10**self._decimals
        ticks = nanos * scale // 10**9
        if self._type == "duration":
            whole, rest = divmod(abs(seconds * scale + ticks), scale)
            return f"{'-' if seconds < 0 else ''}{whole}.{rest:0{self._decimals}}"
        moment = _EPOCH + dt.timedelta(seconds=seconds)
        return f"{moment.time() if self._type == 'time' else moment}.{ticks:0{self._decimals}}"


def _is_long(value: Any) -> bool:
    """Whether this is an integer that would share a float with its neighbours."""
    return isinstance(value, int) and abs(value) >= 2**53
