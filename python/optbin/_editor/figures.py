"""A model's tables, in the shape that the browser draws."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from optbin._editor.samples import Sample
from optbin._editor.values import text_of
from optbin._input.frames import Library, Table
from optbin._input.values import from_plain
from optbin._model import Model
from optbin._notices import OptbinWarning
from optbin._present.tables import Columns

#: The columns of `table()` that are shown, of those that a target and its weights have.
_COLUMNS = ("bin", "kind", "count", "real_rows", "count_pos", "share", "iv", "p_value")


class Listed(Model):
    """A model whose tables are dicts of lists. Making frames would take as long as an edit."""

    __slots__ = ()

    def _table(self, columns: Columns, frame: Library | None) -> Table:
        return {
            name: cells.to_list() if isinstance(cells, pl.Series) else cells.values
            for name, cells in columns.items()
        }


class Reserved(NamedTuple):
    """The missing values, a special value, or a group of them."""

    text: str
    #: What `move` calls it.
    name: Any
    example: Any


def _special(name: str | None, values: list[Any], missing: bool) -> Reserved:
    example = values[0] if values else None
    text = (
        f"Special ({name})" if name is not None else f"Special: {', '.join(map(text_of, values))}"
    )
    return Reserved(text + " + Missing" * missing, example if name is None else name, example)


class Feature:
    """One feature at one step."""

    def __init__(self, model: Model, name: str) -> None:
        self.name, self.binning, self.model = name, model[name], Listed(model._only(name))
        self.options = self.binning.params

    @cached_property
    def groups(self) -> list[list[Any]]:
        """Text needs no converting, which for thousands of levels would take most of the time."""
        core = self.binning._core
        return list(core.groups()) if core.dtype() == "text" else self.binning.groups

    @cached_property
    def sizes(self) -> list[int]:
        return list(map(len, self.groups))

    @cached_property
    def bins(self) -> dict[str, Any]:
        return bins_of(self.model, p_values=self.binning.type != "pair")

    @cached_property
    def entry(self) -> dict[str, Any]:
        """Its line in the list of features."""
        return {"name": self.name, "iv": self.binning.iv, "status": self.binning.status}

    @cached_property
    def last_edit(self) -> dict[str, Any]:
        edits = self.model.edits()
        wanted = ("change", "iv_before", "breaks")
        return {name: edits[name][-1] for name in wanted} if edits["step"] else {}

    @cached_property
    def reserved(self) -> list[Reserved]:
        if self.binning.type == "pair":
            return []
        # `params` names every group once a merge has made one, and `move` knows no such name.
        core = self.binning._core
        specials = from_plain(core.params()["special_values"], core.dtype())
        groups = [_special(**special) for special in specials]
        has_missing = any(special["missing"] for special in specials)
        return groups if has_missing else [*groups, Reserved("Missing", None, None)]

    def bin_of(self, value: Any) -> int | None:
        """The bin of a value, unless it has none."""
        with notices():
            try:
                (index,) = self.model.transform_row({self.name: value}, "index").values()
            except ValueError:  # The value is unseen, under `unseen="error"`.
                return None
        return None if index < 0 else int(index)

    def on_test(self, test: Sample) -> dict[str, Any]:
        """The same bins on other rows, or the reason why they can't be counted there."""
        with notices() as notes:
            try:
                counted = self.model.refit(test.data, **test.arguments)
            except (TypeError, ValueError) as error:
                return {"notes": [str(error)]}
        bins = bins_of(Listed(counted._core))
        return {"iv": counted[self.name].iv, "bins": bins, "notes": notes}


def bins_of(model: Listed, p_values: bool = False) -> dict[str, Any]:
    """The columns of a model of one feature. `woe` and `rate` are by class, and then by bin.

    Each of those figures is a value with the ends of its interval.
    """
    table, gains = model.table(p_values=p_values), model.gains()
    bins = {name: _finite(table[name]) for name in _COLUMNS if name in table}
    size, is_mean = len(table["bin"]), "mean" in gains
    classes = range(len(gains["bin_id"]) // size)
    bins["woe"], bins["rate"] = ([[None] * size for _ in classes] for _ in range(2))
    names = ("bin_id", "mean" if is_mean else "event_rate", "woe", "woe_low", "woe_high")
    rows = zip(*(_finite(gains[name]) for name in names), strict=True)
    for at, (bin_id, rate, woe, low, high) in enumerate(rows):
        bins["woe"][at // size][bin_id] = (woe, low, high)
        bins["rate"][at // size][bin_id] = (rate, *_around(rate, woe, low, high, is_mean))
    if "class" in gains:
        bins["classes"] = [text_of(label) for label in gains["class"][::size]]
    return bins


def _around(rate: Any, woe: Any, low: Any, high: Any, is_mean: bool) -> tuple[Any, Any]:
    """The WoE's interval on the axis of rates, since a WoE is a shifted log-odds or mean."""
    if None in (rate, low, high) or not (is_mean or 0 < rate < 1):
        return None, None
    if is_mean:
        return rate + low - woe, rate + high - woe
    against = (1 - rate) / rate
    return 1 / (1 + against * math.exp(woe - low)), 1 / (1 + against * math.exp(woe - high))


def _finite(values: list[Any]) -> list[Any]:
    """JSON has no NaN, which is the rate of an empty bin."""
    return [None if type(it) is float and not math.isfinite(it) else it for it in values]


@contextmanager
def notices() -> Iterator[list[str]]:
    """Collects warnings, which a notebook would show nowhere or far from the widget."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OptbinWarning)
        yield messages
    messages += [str(it.message) for it in caught if it.category is OptbinWarning]
