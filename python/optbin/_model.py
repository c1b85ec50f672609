"""The bins of a whole table."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from optbin import _core, _display, _edits, _monitor, _plugin, _screen, _tables, plots
from optbin._binning import Binning
from optbin._columns import is_spark
from optbin._frames import Frame, Library, Table, in_library, labelled, names_of
from optbin._notices import warn, warn_of_new
from optbin._outputs import Output, output_names, output_tables
from optbin._recount import roles_of
from optbin._rows import RowLookup
from optbin._screen import Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin.plots._bins import Metric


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
            data: A table with the model's features. A LazyFrame or Spark frame stays lazy.
            output: "woe", the "bin" label, its "index" (the `bin_id`, or -1 for an unseen value),
                or its "event_rate".
            keep: Columns of `data` to carry along, or True for all.
        """
        if isinstance(data, pl.LazyFrame):
            return _plugin.lazily(data, self.features, self.exprs(output), keep)
        if is_spark(data):
            from optbin._large import spark_expressions

            return spark_expressions.transform(data, self._core.binnings(), output, keep)
        frame, binnings = Frame(data), self._core.binnings()
        frame.require(binning.feature for binning in binnings)
        columns = [frame.buffers(binning.feature) for binning in binnings]
        names = [name for binning in binnings for name in output_names(binning, output)]
        block = frame.library == "pandas" and output != "bin" and bool(names)
        arrays, warnings = _core.transform(binnings, columns, output, stacked=block)
        if output == "bin":
            pairs = zip(arrays, binnings, strict=True)
            arrays = [labelled(ids, binning.labels(), frame.library) for ids, binning in pairs]
        if block:
            result = frame.with_block(arrays[0].T, names, keep)
        else:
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

    def rebin(
        self,
        feature: Any,
        data: Any,
        cutpoints: Any = None,
        groups: Any = None,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
    ) -> Model:
        """A model in which one feature has exactly these bins, counted on `data`.

        Args:
            feature: Its name.
            data: A table with the feature, and with the target and weights of the fit.
            cutpoints: Inner cuts in ascending order. Intervals are (a, b].
            groups: The levels of each bin.
            reason: Why, for `edits()`, the summary and the file.
            target: Another column's name or values, in place of the fit's.
            weights: The same for weights; False counts each row once.
        """
        if (cutpoints is None) == (groups is None):
            raise ValueError(f"column `{feature}`: give either cutpoints= or groups=")
        cuts, levels = ({} if x is None else {str(feature): x} for x in (cutpoints, groups))
        counter = _edits.counter_for(self._core, cuts, levels)
        roles = roles_of(self._core, data, target, weights)
        return Model(_edits.recounted(self._core, counter, data, roles, "rebin", reason))

    def merge(self, feature: Any, bin_ids: Iterable[int], *, reason: str | None = None) -> Model:
        """A model in which these bins are one. A missing or special bin may join regular ones."""
        return Model(_edits.merge(self._core, str(feature), bin_ids, reason))

    def split(
        self,
        feature: Any,
        data: Any,
        bin_id: int,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
    ) -> Model:
        """A model in which one bin is cut in two where that gains most IV on `data`.

        A cut that keeps the size limit and the trend is preferred to one that breaks them.
        """
        roles = roles_of(self._core, data, target, weights)
        counter = _edits.counter_for_split(self._core, str(feature), bin_id, data, roles)
        return Model(_edits.recounted(self._core, counter, data, roles, "split", reason))

    def move(
        self, feature: Any, value: Any, *, into: int | None, reason: str | None = None
    ) -> Model:
        """A model in which missing or special values belong to the regular bin `into`.

        `value` is None for the missing values, a special value, or the name of a group of them.
        `into=None` gives them their own bin back.
        """
        return Model(_edits.move(self._core, str(feature), value, into, reason))

    def refit(
        self, data: Any, *, reason: str | None = None, target: Any = None, weights: Any = None
    ) -> Model:
        """A model with the same bins, whose counts and WoE are those of `data`."""
        counter, roles = (
            _core.Counter(self._core, True),
            roles_of(self._core, data, target, weights),
        )
        return Model(_edits.recounted(self._core, counter, data, roles, "refit", reason))

    def edits(self, *, frame: Library | None = None) -> Table:
        """A row per edit: what changed and why, the IV before and after, and what it breaks."""
        return in_library(_edits.table(self._core), frame or self._library)

    def select(
        self,
        data: Any,
        recent: Any = None,
        *,
        min_iv: float | None = 0.02,
        max_missing: float | None = 0.95,
        max_correlation: float | None = 0.7,
        max_psi: float | None = 0.25,
        alpha: float | None = 0.01,
        keep: Any = None,
        target: Any = None,
        weights: Any = None,
    ) -> Selection:
        """Drop ids, noise and weak, empty, drifting or redundant features, and flag likely leaks.

        Args:
            data: The rows of the fit, which show ids and correlations.
            recent: Later rows, for the PSI.
            min_iv: The least IV. This and each other limit is turned off by None.
            max_missing: The largest share of missing rows.
            max_correlation: The most that a WoE column may correlate with a stronger kept one.
            max_psi: The largest PSI on `recent`.
            alpha: The accepted chance that any column of pure noise is kept.
            keep: Features that stay whatever the rules say.
            target: In place of the fit's. It is read only with weights.
            weights: In place of the fit's; False counts each row once. Values are those of `data`,
                and `recent` then keeps the fit's column.
        """
        limits = {
            "min_iv": min_iv,
            "max_missing": max_missing,
            "max_correlation": max_correlation,
            "max_psi": max_psi,
            "alpha": alpha,
        }
        selected, verdicts = _screen.select(self._core, data, recent, target, weights, keep, limits)
        warn_of_new(self._core.warnings(), selected.warnings())
        return Selection(Model(selected), verdicts)

    def gains(
        self, feature: Any = None, *, confidence: float = 0.95, frame: Library | None = None
    ) -> Table:
        """Bins from the highest WoE down, with cumulative shares, lift, KS and a WoE interval."""
        names = self.features if feature is None else names_of(feature)
        table = _screen.gains([self._core.binning(name) for name in names], confidence)
        return in_library(table, frame or self._library)

    def psi(
        self, data: Any, *, bins: bool = False, weights: Any = None, frame: Library | None = None
    ) -> Table:
        """A row per feature with the PSI of `data` against the rows of the fit; no target needed.

        `bins=True` gives each bin's term, with rows for missing, special and unseen values.
        """
        table = _monitor.psi(self._core, data, roles_of(self._core, data, False, weights), bins)
        return in_library(table, frame or self._library)

    def stability(
        self,
        data: Any,
        by: Any = None,
        *,
        bins: bool = False,
        target: Any = None,
        weights: Any = None,
        frame: Library | None = None,
    ) -> Table:
        """A row per feature and period, with its PSI, IV and reversals of neighbouring bins.

        Args:
            data: A table with the model's features.
            by: The periods, as a column's name or values; by default the fit's `stable_by`.
            bins: Give a row per feature, period and bin.
            target: In place of the fit's. False, for rows with no outcome yet, gives PSI alone.
            weights: In place of the fit's; False counts each row once.
            frame: "polars" or "pandas".
        """
        roles = roles_of(
            self._core, data, target, weights, self._origin["periods"] if by is None else by
        )
        return in_library(_monitor.stability(self._core, data, roles, bins), frame or self._library)

    def plot(self, feature: Any = None, metric: Metric = "woe", *, ax: Axes | None = None) -> Axes:
        """One feature's bins, or with no feature the ranking by IV. See `optbin.plots`."""
        return plots.iv(self, ax=ax) if feature is None else self[feature].plot(metric, ax=ax)

    def report(
        self,
        path: str | os.PathLike[str],
        samples: Any = None,
        *,
        title: str | None = None,
        weights: Any = None,
    ) -> None:
        """Write the settings, bins, plots and edits as one ".html" page or ".xlsx" workbook.

        `samples` is `{name: table}`, and adds each feature's PSI on each; `weights` is as in `psi`.
        """
        from optbin import _report

        _report.write(path, lambda: _report.of_model(self, title, samples, weights))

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
