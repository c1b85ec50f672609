"""The bins of a whole table."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from optbin import _core, _display, _plugin, _tables
from optbin._binning import Binning
from optbin._frames import Frame, Library, Table, in_library, labelled, names_of
from optbin._notices import warn
from optbin._outputs import Output, output_names, output_tables
from optbin._rows import RowLookup


class Model:
    """The bins of every feature, from `obwoe` or `load`. It never changes."""

    __slots__ = ("_core", "_origin", "_row_lookups")

    def __init__(self, core: _core.Model) -> None:
        self._core = core
        self._origin: dict[str, Any] = json.loads(core.origin())
        self._row_lookups: dict[str, RowLookup] = {}

    @property
    def _library(self) -> Library:
        return "pandas" if self._origin["frame"] == "pandas" else "polars"

    @property
    def features(self) -> list[str]:
        """The names of the features that have bins."""
        return [binning.feature for binning in self._core.binnings()]

    def summary(self, *, frame: Library | None = None) -> Table:
        """A row per feature, with its IV, KS, Gini, trend, and a status and note."""
        return in_library(_tables.summary(self._core), frame or self._library)

    def table(self, feature: Any = None, *, frame: Library | None = None) -> Table:
        """A row per bin, of every feature or of those named."""
        names = self.features if feature is None else names_of(feature)
        table = _tables.bins([self._core.binning(name) for name in names])
        return in_library(table, frame or self._library)

    def transform(self, data: Any, output: Output = "woe", keep: bool | Any = False) -> Table:
        """A column `<feature>_<output>` per feature, in the library, order and index of `data`.

        Args:
            data: A table with the model's features. A LazyFrame gives a LazyFrame.
            output: "woe", the "bin" label, its "index" (the `bin_id`, or -1 for an unseen value),
                or its "event_rate".
            keep: Columns of `data` to carry along, or True for all.
        """
        if isinstance(data, pl.LazyFrame):
            return _plugin.lazily(data, self.features, self.exprs(output), keep)
        frame, binnings = Frame(data), self._core.binnings()
        frame.require(binning.feature for binning in binnings)
        columns = [frame.buffers(binning.feature) for binning in binnings]
        arrays, warnings = _core.transform(binnings, columns, output)
        if output == "bin":
            pairs = zip(arrays, binnings, strict=True)
            arrays = [labelled(ids, binning.labels(), frame.library) for ids, binning in pairs]
        names = [name for binning in binnings for name in output_names(binning, output)]
        result = frame.with_columns(dict(zip(names, arrays, strict=True)), keep)
        warn(warnings)
        return result

    def transform_row(self, row: Mapping[Any, Any], output: Output = "woe") -> dict[str, Any]:
        """The columns of `transform` for one row, as a dict. None and NaN are missing."""
        if output not in self._row_lookups:
            self._row_lookups[output] = RowLookup(
                (name, binning, table)
                for binning in self._core.binnings()
                for name, table in output_tables(binning, output).items()
            )
        return self._row_lookups[output](row)

    def exprs(self, output: Output = "woe") -> list[pl.Expr]:
        """The columns of `transform` as elementwise expressions, for lazy and streaming plans."""
        return [
            expr
            for binning in self._core.binnings()
            for expr in _plugin.looked_up(binning, output_tables(binning, output))
        ]

    def to_sql(
        self,
        dialect: str = "ansi",
        table: str | tuple[str, ...] = "data",
        *,
        output: Output = "woe",
        keep: bool | Any = True,
    ) -> str:
        """One SELECT with the columns of `transform`. Under `unseen="error"`, unseen gives NULL.

        Args:
            dialect: ansi, postgres, mysql, mariadb, sqlserver, oracle, spark, hive, databricks,
                bigquery, snowflake, redshift, duckdb or sqlite.
            table: A name such as "risk.loans", or a tuple of its parts. Each part gets quoted.
            output: As in `transform`.
            keep: Columns of the table to carry along: True for all, or False for none.
        """
        from optbin import _sql

        known = _sql.dialect_named(dialect)
        columns = _sql.model_columns(self._core.binnings(), output, known)
        return _sql.select(columns, known, table, keep)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file for `optbin.load`. If that fails, an older file stays whole."""
        self._core.save(os.path.expanduser(path))

    def __getitem__(self, feature: Any) -> Binning:
        return Binning(self._core.binning(str(feature)), self._library)

    def __contains__(self, feature: object) -> bool:
        return str(feature) in self.features

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        summary = _tables.summary(self._core).drop("algorithm", "note")
        target = f" against {self._origin['target']}" if self._origin["target"] else ""
        return f"optbin model: {len(self)} of {summary.height} features binned{target}", summary

    def __repr__(self) -> str:
        return _display.text(*self._shown())

    def _repr_html_(self) -> str:
        return _display.page(*self._shown())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._core == other._core

    def __hash__(self) -> int:
        return hash(tuple(self.features))

    def __getstate__(self) -> str:
        return self._core.to_json()

    def __setstate__(self, state: str) -> None:
        Model.__init__(self, _core.Model.from_json(state))
