"""The bins of a whole table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from optbin import _backends, _core, plots
from optbin._backends import Scorers, memory, open_table, plugin, reading
from optbin._binning import Binning, Output, library_of
from optbin._export import sql
from optbin._input.arguments import (
    WeightType,
    checked_bin_id,
    checked_limit,
    given_rule,
    plain_options,
)
from optbin._input.columns import is_declared_categorical
from optbin._input.frames import Frame, Library, Table, names_of
from optbin._input.rows import Roles, roles_of, rows_of
from optbin._input.values import plain_in, require_type
from optbin._notices import require
from optbin._present import display, tables
from optbin._selection import Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin._editor import Editor
    from optbin.plots._bins import Metric


class Model:
    """The bins of every feature, from `obwoe` or `load`. It never changes."""

    __module__ = "optbin"
    __slots__ = ("_core", "_library", "_scorers")

    def __init__(self, core: _core.Model) -> None:
        self._core, self._library = core, library_of(core)
        self._scorers = Scorers(core)

    @property
    def features(self) -> list[str]:
        """The names of the features that have bins."""
        return self._core.features()

    def summary(self, *, frame: Library | None = None) -> Table:
        """A row per feature, with its IV, KS, Gini, trend, and a status and note."""
        return self._table(self._core.summary(), frame)

    def table(
        self, feature: Any = None, *, p_values: bool = False, frame: Library | None = None
    ) -> Table:
        """A row per bin, of every feature or of those named.

        `p_values` adds the test of each regular bin against the one before it.
        """
        require_type("True or False", p_values=p_values)
        return self._table(tables.bins(self._only(feature), p_values), frame)

    def transform(self, data: Any, output: Output = "woe", keep: bool | Any = False) -> Table:
        """A column `<feature>_<output>` per feature, in the library, order and index of `data`.

        Args:
            data: A table with the model's features. A LazyFrame or Spark frame stays lazy.
            output: "woe", the "bin" label, its "index" (the `bin_id`, or -1 for an unseen value),
                or its "event_rate".
            keep: Columns of `data` to carry along, or True for all.
        """
        return _backends.evaluate(self._scorers.of(output), data, keep)

    def transform_row(self, row: Mapping[Any, Any], output: Output = "woe") -> dict[str, Any]:
        """The columns of `transform` for one row, as a dict. None and NaN are missing."""
        outputs: dict[str, Any] = memory.evaluate_row(self._scorers.of(output), row)
        return outputs

    def exprs(self, output: Output = "woe") -> list[pl.Expr]:
        """The columns of `transform` as elementwise expressions, for lazy and streaming plans."""
        return plugin.expressions(self._scorers.of(output))

    def to_sql(
        self,
        dialect: str = "ansi",
        table: str | tuple[str, ...] = "data",
        *,
        output: Output = "woe",
        keep: bool | Any = True,
        names: Mapping[str, str] | None = None,
        types: Mapping[Any, str] | None = None,
    ) -> str:
        """One SELECT with the columns of `transform`. Under `unseen="error"`, unseen gives NULL.

        Args:
            dialect: ansi, postgres, mysql, mariadb, sqlserver, oracle, spark, hive, databricks,
                bigquery, snowflake, redshift, duckdb or sqlite.
            table: A name such as "risk.loans", or a tuple of its parts. Each part gets quoted.
            output: As in `transform`.
            keep: Columns of the table to carry along: True for all, or False for none.
            names: Other names for output columns, as in `{"age_woe": "w1"}`.
            types: The SQL type of any columns, as in `{"ltv": "REAL"}`.
        """
        return sql.select(
            [self._scorers.of(output)], dialect, self._source(table, types), keep, names
        )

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
        weight_type: WeightType | None = None,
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
            weight_type: What the weights stand for, if not what they did in the fit.
        """
        if (cutpoints is None) == (groups is None):
            raise ValueError(f"column `{feature}`: give either cutpoints= or groups=")
        require_type("text or None", reason=reason)
        name, columns = self[feature].feature, self[feature].columns
        given = ("groups", groups) if cutpoints is None else ("cutpoints", cutpoints)
        with reading(data, columns, self._editing(data, target, weights, weight_type)) as rows:
            return Model(self._core.rebin(name, given_rule(name, *given), rows, reason))

    def merge(self, feature: Any, bin_ids: Iterable[int], *, reason: str | None = None) -> Model:
        """A model in which these bins are one. Missing and special bins may join any others."""
        if not isinstance(bin_ids, Iterable) or isinstance(bin_ids, str):
            raise TypeError(f"column `{feature}`: `bin_ids` must be a list of ids, not {bin_ids!r}")
        require_type("text or None", reason=reason)
        ids = [checked_bin_id(feature, given) for given in bin_ids]
        return Model(self._core.merge(str(feature), ids, reason))

    def split(
        self,
        feature: Any,
        data: Any,
        bin_id: int,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
    ) -> Model:
        """A model in which one bin is cut in two where that gains most IV on `data`.

        A cut that keeps the size limit and the trend is preferred to one that breaks them.
        """
        require_type("text or None", reason=reason)
        name = self[feature].feature
        roles = self._editing(data, target, weights, weight_type)
        rows = rows_of(Frame(data), self[name].columns, roles)
        return Model(self._core.split(name, checked_bin_id(name, bin_id), rows, reason))

    def move(
        self, feature: Any, value: Any, *, into: int | None, reason: str | None = None
    ) -> Model:
        """A model in which missing or special values belong to the regular bin `into`.

        `value` is None for the missing values, a special value, or the name of a group of them.
        `into=None` gives them their own bin back.
        """
        plain = plain_in(f"column `{feature}`", value)
        if isinstance(plain, list):
            raise TypeError(f"column `{feature}`: move one value at a time, not {value!r}")
        require_type("text or None", reason=reason)
        plain = None if plain == {"float": "nan"} else plain
        bin_id = None if into is None else checked_bin_id(feature, into)
        return Model(self._core.move_into(str(feature), plain, bin_id, reason))

    def refit(
        self,
        data: Any,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
    ) -> Model:
        """A model with the same bins, whose counts and WoE are those of `data`."""
        require_type("text or None", reason=reason)
        with reading(
            data, self._columns, self._editing(data, target, weights, weight_type)
        ) as rows:
            return Model(self._core.refit(rows, reason))

    def update(
        self,
        data: Any,
        feature: Any,
        *,
        reason: str | None = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        stable_by: Any = None,
        **options: Any,
    ) -> Model:
        """A model in which one feature is searched again, or added. All other bins and edits stay.

        `feature` is a column, a pair of the model, or a tuple of two columns. `options` are
        those of `bin_feature`; for the others, a feature keeps its own. `stable_by=False` drops
        the periods.
        """
        require_type("text or None", reason=reason)
        frame = open_table(data)
        is_pair = isinstance(feature, tuple | list) and str(feature) not in frame
        columns = [str(name) for name in (feature if is_pair else [feature])]
        if feature in self:
            columns = self[feature].columns
        elif not is_pair and is_declared_categorical(frame.column(columns[0])):
            options.setdefault("categorical", True)
        periods = (self._core.origin().periods or None) if stable_by is None else stable_by
        roles = self._roles(
            data, target, weights, weight_type, periods=None if periods is False else periods
        )
        if isinstance(roles.target, str) and roles.target in columns:
            raise ValueError(f"`{roles.target}` is the target and can't be a feature too")
        with reading(data, columns, roles) as rows:
            return Model(self._core.update(rows, plain_options(options), reason))

    def editor(
        self,
        data: Any,
        test: Any = None,
        *,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
    ) -> Editor:
        """A notebook widget in which to edit the bins on `data`, with `test` shown beside them.

        Its `model` is the edited model, and its `code()` repeats the edits.
        """
        require("anywidget", "editor")
        from optbin._editor import Editor

        return Editor(self, data, test, target=target, weights=weights, weight_type=weight_type)

    def edits(self, *, frame: Library | None = None) -> Table:
        """A row per edit: what changed and why, the IV before and after, and what it breaks."""
        return self._table(self._core.edits(), frame)

    def select(
        self,
        data: Any,
        recent: Any = None,
        *,
        min_iv: float | None = 0.02,
        max_missing: float | None = 0.95,
        max_correlation: float | None = 0.7,
        max_psi: float | None = 0.25,
        alpha: float | Literal["auto"] | None = "auto",
        keep: Any = None,
        cluster: Any = None,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
    ) -> Selection:
        """Drop ids, noise and weak, empty, drifting or redundant features, and flag likely leaks.

        Args:
            data: The rows of the fit, which show ids and correlations.
            recent: Later rows, for the PSI.
            min_iv: The least IV. This and each other limit is turned off by None.
            max_missing: The largest share of missing rows.
            max_correlation: The most that a WoE column may correlate with a stronger kept one.
            max_psi: The largest PSI on `recent`.
            alpha: The accepted chance that any column of pure noise is kept. "auto" bounds the
                expected share of noise among the kept features instead.
            keep: Features that stay whatever the rules say.
            cluster: A column, such as the customer, whose rows are not independent.
            target: In place of the fit's. It is read only with weights or clusters.
            weights: In place of the fit's; False counts each row once. Values are those of `data`,
                and `recent` then keeps the fit's column.
            weight_type: What the weights stand for, if not what they did in the fit.
        """
        by_default = isinstance(alpha, str) and alpha == "auto"
        given = {
            "min_iv": min_iv,
            "max_missing": max_missing,
            "max_correlation": max_correlation,
            "max_psi": max_psi,
            "alpha": None if by_default else alpha,
        }
        limits = {name: checked_limit(name, value) for name, value in given.items()}
        kept = [] if keep is None else names_of(keep)
        # The target says what kind the weights are, and how alike the rows of a cluster are.
        if cluster is None and self._roles(data, False, weights, None).weights is None:
            target = False
        roles = self._roles(data, target, weights, weight_type, cluster=cluster)
        rows = rows_of(Frame(data), self._columns, roles)
        later = (
            nullcontext() if recent is None else reading(recent, self._columns, self._later(roles))
        )
        with later as recent_rows:
            found = self._core.select(rows, recent_rows, keep=kept, by_default=by_default, **limits)
        return Selection(Model(found.model()), found.table(), found.correlations())

    def gains(
        self, feature: Any = None, *, confidence: float = 0.95, frame: Library | None = None
    ) -> Table:
        """Bins from the highest WoE down, with cumulative shares, lift, KS and a WoE interval."""
        require_type("a number", confidence=confidence)
        if not (chosen := self._only(feature)).features():
            raise ValueError("there is no feature with bins; summary() says why each has none")
        return self._table(tables.with_class_labels(chosen.gains(confidence), chosen), frame)

    def psi(
        self,
        data: Any,
        *,
        bins: bool = False,
        weights: Any = None,
        weight_type: WeightType | None = None,
        frame: Library | None = None,
    ) -> Table:
        """A row per feature with the PSI of `data` against the rows of the fit; no target needed.

        `bins=True` gives each bin's term, with rows for missing, special and unseen values.
        """
        require_type("True or False", bins=bins)
        with reading(data, self._columns, self._roles(data, False, weights, weight_type)) as rows:
            return self._table(self._core.psi(rows, bins), frame)

    def stability(
        self,
        data: Any,
        by: Any = None,
        *,
        bins: bool = False,
        target: Any = None,
        weights: Any = None,
        weight_type: WeightType | None = None,
        frame: Library | None = None,
    ) -> Table:
        """A row per feature and period, with its PSI, IV and reversals of neighbouring bins.

        Args:
            data: A table with the model's features.
            by: The periods, as a column's name or values; by default the fit's `stable_by`.
            bins: Give a row per feature, period and bin.
            target: In place of the fit's. False, for rows with no outcome yet, gives PSI alone.
            weights: In place of the fit's; False counts each row once.
            weight_type: What the weights stand for, if not what they did in the fit.
            frame: "polars" or "pandas".
        """
        require_type("True or False", bins=bins)
        periods = (self._core.origin().periods or None) if by is None else by
        roles = self._roles(data, target, weights, weight_type, periods=periods)
        if roles.periods is None:
            raise ValueError("stability needs periods; name their column with by=")
        with reading(data, self._columns, roles) as rows:
            found = self._core.stability(rows, bins)
        return self._table(tables.stability(found, self._core), frame)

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
        from optbin._present import report

        report.write(path, lambda: report.of_model(self, title, samples, weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file for `optbin.load`. If that fails, an older file stays whole."""
        self._core.save(os.path.expanduser(path))

    def __getitem__(self, feature: Any) -> Binning:
        return Binning(self._core.binning(str(feature)), self._library)

    def __contains__(self, feature: object) -> bool:
        return str(feature) in self._core

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    @property
    def _columns(self) -> list[str]:
        return self._core.columns()

    def _source(self, table: Any, types: Any) -> sql.Source:
        """A table in a database, which is taken to have the columns of the fit."""
        origin = self._core.origin()
        columns = [
            *self._core.summary()["feature"].values,
            *self._columns,
            origin.target,
            origin.weights,
        ]
        return sql.Source.checked(table, filter(None, columns), types)

    def _only(self, feature: Any) -> _core.Model:
        return self._core if feature is None else self._core.only(names_of(feature))

    def _table(self, columns: tables.Columns, frame: Library | None) -> Table:
        return tables.as_frame(columns, frame or self._library)

    def _roles(
        self, data: Any, target: Any, weights: Any, weight_type: str | None, **more: Any
    ) -> Roles:
        return roles_of(self._core.origin(), data, target, weights, weight_type, **more)

    def _editing(self, data: Any, target: Any, weights: Any, weight_type: str | None) -> Roles:
        """The roles of an edit, with the fit's periods if `data` has them."""
        name = self._core.origin().periods
        periods = name if name and name in open_table(data) else None
        return self._roles(data, target, weights, weight_type, periods=periods)

    def _later(self, roles: Roles) -> Roles:
        """The roles of `recent` in `select`. Weights that are given as values belong to `data`."""
        if roles.weights is None or isinstance(roles.weights, str):
            return Roles(weights=roles.weights, weight_type=roles.weight_type)
        if (name := self._core.origin().weights) is None:
            raise ValueError(
                "`weights` holds values for the rows of `data`, and the fit has no column of "
                "weights to read from `recent`; add the weights to both tables, and pass that "
                "column's name"
            )
        return Roles(weights=name)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        summary = self.summary(frame="polars").drop("algorithm", "note")
        target = f" against {name}" if (name := self._core.origin().target) else ""
        return f"optbin model: {len(self)} of {summary.height} features binned{target}", summary

    def __repr__(self) -> str:
        return display.text(*self._shown())

    def _repr_html_(self) -> str:
        return display.page(*self._shown())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._core == other._core

    def __hash__(self) -> int:
        return hash(tuple(self.features))

    def __getstate__(self) -> str:
        return self._core.to_json()

    def __setstate__(self, state: str) -> None:
        core = _core.loads(state)
        assert isinstance(core, _core.Model)
        Model.__init__(self, core)
