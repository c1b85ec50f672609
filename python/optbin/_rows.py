"""Looks up one row at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from optbin import _core
from optbin._columns import buffers
from optbin._frames import require_columns
from optbin._notices import warn


class RowLookup:
    """Maps a row to a dict. Each entry is a key, a binning, and the value for each of its slots."""

    __slots__ = ("_core", "_features")

    def __init__(self, entries: Iterable[tuple[str, _core.Binning, Sequence[Any]]]) -> None:
        entries = list(entries)
        self._core = _core.RowLookup(entries, _converted)
        self._features = list(dict.fromkeys(binning.feature for _, binning, _ in entries))

    def __call__(self, row: Any) -> dict[str, Any]:
        try:
            result, warnings = self._core.look_up(row if type(row) is dict else self._by_name(row))
        except KeyError:
            result, warnings = self._core.look_up(self._by_name(row))
        if warnings:
            warn(warnings)
        return result

    def _by_name(self, row: Any) -> dict[str, Any]:
        if not hasattr(row, "items") or hasattr(row, "columns"):
            raise TypeError(
                f"a row must be a mapping of column names to values, not a {type(row).__name__}; "
                "pass a dict, or use the call for whole tables"
            )
        by_name = {str(name): value for name, value in row.items()}
        require_columns(self._features, by_name)
        return by_name


def _converted(value: Any, name: str) -> Any:
    """A value as a plain one where that is quick, and else as a column of one row."""
    if isinstance(value, np.generic) and value.dtype.kind in "ib":
        return value.item()
    return float(value) if isinstance(value, np.floating | Decimal) else buffers([value], name)
