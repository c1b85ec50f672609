"""Where the work runs: in memory, in a Polars query, or on Spark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from optbin import _core
from optbin._backends import memory, plugin
from optbin._backends.lazy import LazySource
from optbin._backends.source import Source
from optbin._input.arguments import checked_count
from optbin._input.columns import is_spark
from optbin._input.frames import Frame, Table
from optbin._input.rows import Roles, Rows, rows_of
from optbin._input.values import require_type
from optbin._notices import Progress


class Scorers:
    """The scorer of each output of a binning, a model or a card, made when first asked for."""

    def __init__(self, owner: _core.Binning | _core.Model | _core.Scorecard) -> None:
        self._owner = owner
        self._made: dict[str, _core.Scorer] = {}

    def of(self, output: str, top: int = 3) -> _core.Scorer:
        """`top` is the number of a card's reasons."""
        if output == "reasons" and isinstance(self._owner, _core.Scorecard):
            key = f"{checked_count('top', top)} reasons"
            if key not in self._made:
                self._made[key] = self._owner.scorer(output, min(top, 2**31))
            return self._made[key]
        try:
            return self._made[output]
        except (KeyError, TypeError):
            pass
        require_type("text", output=output)
        return self._made.setdefault(output, self._owner.scorer(output))


def is_large(data: Any) -> bool:
    """Whether the rows of `data` are read in batches."""
    return isinstance(data, pl.LazyFrame) or is_spark(data)


def open_table(data: Any) -> Frame:
    """The columns of any table. Those of a large one hold no rows."""
    if is_spark(data):
        from optbin._backends.spark import SparkSource

        return SparkSource(data)
    return LazySource(data) if isinstance(data, pl.LazyFrame) else Frame(data)


@contextmanager
def attached(frame: Frame, rows: Rows) -> Iterator[Rows]:
    """`rows`, with the way to read them from `frame` and to show progress."""
    with Progress() as progress:
        if isinstance(frame, Source):
            frame.attach(rows, progress)
        else:
            rows.progress = progress
        yield rows


@contextmanager
def reading(data: Any, features: Sequence[str], roles: Roles) -> Iterator[Rows]:
    """The rows of any table, for one call into the core."""
    if roles.cluster is not None and isinstance(data, pl.LazyFrame):
        # A cluster's rows must be summed together, wherever they lie.
        names = [*features, *(role for role in roles[:4] if isinstance(role, str))]
        data = data.select(pl.selectors.by_name(names, require_all=False)).collect()
    frame = open_table(data) if roles.cluster is None else Frame(data)
    with attached(frame, rows_of(frame, features, roles)) as rows:
        yield rows


def evaluate(scorer: _core.Scorer, data: Any, keep: bool | Any) -> Table:
    """A scorer's columns after those that are kept, in the library of `data`."""
    if isinstance(data, pl.LazyFrame):
        return plugin.select_lazy(scorer, data, keep)
    if is_spark(data):
        from optbin._backends import spark_expressions

        return spark_expressions.evaluate(scorer, data, keep)
    return memory.evaluate(scorer, Frame(data), keep)
