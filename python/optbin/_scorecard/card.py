"""A fitted scorecard."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from optbin import _core, _display, _plugin
from optbin._columns import is_spark
from optbin._frames import Frame, Library, Table, in_library
from optbin._model import Model
from optbin._recount import roles_of
from optbin._rows import RowLookup
from optbin._scorecard import tables
from optbin._scorecard.distribution import Distribution
from optbin._scorecard.rows import Floats, logistic, look_up, read
from optbin._scorecard.samples import DEVELOPMENT, each_sample
from optbin._scorecard.validation import Validation

if TYPE_CHECKING:
    from optbin._sql import Dialect

Output = Literal["score", "probability", "points"]


class Scorecard:
    """Points per bin that add up to a score, from `scorecard` or `load`. It never changes."""

    __slots__ = ("_binnings", "_core", "_model", "_points", "_record", "_row_lookup", "_scale")

    def __init__(self, core: _core.Scorecard) -> None:
        self._core, self._model = core, Model(core.model())
        self._record: dict[str, Any] = json.loads(core.record())
        self._scale = _core.Scale(**self._record["scaling"])
        number = int if self._record["scaling"]["whole_points"] else float
        self._points = [list(map(number, term["points"])) for term in self._record["terms"]]
        self._binnings = [self._model._core.binning(name) for name in self.features]
        self._row_lookup = RowLookup(zip(self.features, self._binnings, self._points, strict=True))

    @property
    def model(self) -> Model:
        """The bins, also of the features that were dropped."""
        return self._model

    @property
    def features(self) -> list[str]:
        """The names of the features on the card."""
        return [term["feature"] for term in self._record["terms"]]

    @property
    def params(self) -> dict[str, Any]:
        """Every setting, and the `offset` and `factor` of score = offset - factor * log-odds."""
        derived = {"offset": self._scale.offset, "factor": self._scale.factor}
        return {**self._record["scaling"], **derived, **self._record["selection"]}

    def points(self, *, frame: Library | None = None) -> Table:
        """A row per bin with its points, and per feature one for unseen values (`bin_id` -1)."""
        return self._table(tables.points(self._binnings, self._points), frame)

    def coefficients(self, *, frame: Library | None = None) -> Table:
        """The intercept and a row per feature, with its standard error, Wald test and VIF."""
        return self._table(tables.coefficients(self._record), frame)

    def dropped(self, *, frame: Library | None = None) -> Table:
        """A row per column of the model that is not on the card, with a `reason` and a `note`."""
        return self._table(tables.dropped(self._record, self._model._core), frame)

    def score(self, data: Any, keep: bool | Any = False) -> Table:
        """Each row's score, as a Series in the library, order and index of `data`.

        With `keep` (columns of `data`, or True for all) the result is a table with a column
        `score`. A LazyFrame or a Spark frame always gives a table, and stays lazy.
        """
        return self._applied(data, "score", keep)

    def probability(self, data: Any, keep: bool | Any = False) -> Table:
        """Each row's probability of the event, in the form of `score`. No rounding enters it."""
        return self._applied(data, "probability", keep)

    def contributions(self, data: Any, keep: bool | Any = False) -> Table:
        """A column `<feature>_points` per feature. They add up to the score."""
        return self._applied(data, "points", keep)

    def score_row(self, row: Mapping[Any, Any]) -> float:
        """The score of one row, to the last bit as in a table. None and NaN are missing."""
        # `sum` would add with compensation, and so differ from every other path.
        score: float = reduce(operator.add, self._row_lookup(row).values())
        return score

    def reasons(self, data: Any, top: int = 3, keep: bool | Any = False) -> Table:
        """The features that cost each row most, against the best bin of each.

        The columns are `reason_1`, `points_lost_1` and so on; both are null where nothing more
        was lost. `data` must lie in memory.
        """
        if not (isinstance(top, int | np.integer) and top >= 1):
            raise ValueError(f"`top` ({top!r}) must be a whole number of at least 1")
        frame = Frame(data)
        losses = [[max(points[:-1]) - x for x in points] for points in self._points]
        lost = self._looked_up(frame, losses, summed=False)
        return frame.with_columns(tables.reasons(lost, self.features, top, self._dtype), keep)

    def exprs(self, output: Output = "score") -> list[pl.Expr]:
        """The "score", the "probability" or each feature's "points" as elementwise expressions."""
        parts = [_plugin.looked_up(it, {"": table})[0] for it, table in self._pairs(output)]
        dtype = pl.Float64() if output == "probability" else self._dtype
        columns = self._combined(output, parts, pl.Expr.exp)
        return [column.cast(dtype).alias(name) for name, column in columns.items()]

    def to_sql(
        self,
        dialect: str = "ansi",
        table: str | tuple[str, ...] = "data",
        *,
        output: Output = "score",
        keep: bool | Any = True,
    ) -> str:
        """One SELECT with the columns of `exprs`. The other arguments are `Model.to_sql`'s."""
        from optbin import _sql

        known = _sql.dialect_named(dialect)
        return _sql.select(self._sql_columns(output, known), known, table, keep)

    def validate(
        self,
        samples: Any = None,
        *,
        target: Any = None,
        weights: Any = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
    ) -> Validation:
        """Gini, KS, calibration, score bands, cut-offs and PSI, beside the development sample's.

        Args:
            samples: `{name: table}`. The card remembers its own rows' scores, so they need not be
                among them.
            target: A column's name; by default that of the fit. False stands for no target, which
                leaves the shares and the PSI. `{name: target}` gives a sample its own, or values.
            weights: Likewise. False counts each row once.
            bands: A number of equal parts of the development sample, or the scores between bands.
            cutoffs: Likewise, for the cut-off table.
        """

        def distribution(data: Any, **given: Any) -> Distribution:
            roles = roles_of(self._core, data, **given)
            rows = read(self._model._core, self.features, data, roles)
            scores = look_up(self._binnings, self._points, rows.columns, summed=True)
            return Distribution.of(scores, rows, self._scale)

        found = {DEVELOPMENT: Distribution.from_json(self._record["development"])}
        found |= each_sample(samples, distribution, target=target, weights=weights)
        return Validation(found, bands, cutoffs, self._scale, self._model._library)

    def report(
        self,
        path: str | os.PathLike[str],
        samples: Any = None,
        *,
        title: str | None = None,
        target: Any = None,
        weights: Any = None,
        bands: int | Iterable[float] = 10,
        cutoffs: int | Iterable[float] = 20,
    ) -> None:
        """Write all that a validator reads, as one ".html" page or one ".xlsx" workbook.

        The other arguments are those of `validate`.
        """
        from optbin import _report

        def contents() -> _report.Report:
            found = self.validate(
                samples, target=target, weights=weights, bands=bands, cutoffs=cutoffs
            )
            return _report.of_scorecard(self, title, found, samples, weights)

        _report.write(path, contents)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file for `optbin.load`. If that fails, an older file stays whole."""
        self._core.save(os.path.expanduser(path))

    @property
    def _dtype(self) -> pl.DataType:
        return pl.Int64() if self._record["scaling"]["whole_points"] else pl.Float64()

    def _table(self, table: pl.DataFrame, frame: Library | None) -> Table:
        return in_library(table, frame or self._model._library)

    def _names(self, output: str) -> list[str]:
        if output not in ("score", "probability", "points"):
            raise ValueError(
                f"`output` can't be {output!r}; choose one of score, probability, points"
            )
        return [f"{name}_points" for name in self.features] if output == "points" else [output]

    def _tables(self, output: str) -> list[list[Any]]:
        """Each feature's part of the score, or of the log-odds, for each slot."""
        if output != "probability":
            return self._points
        share = self._record["intercept"]["coefficient"] / len(self._binnings)
        return [
            [share + term["estimate"]["coefficient"] * woe for woe in binning.slot_values("woe", 0)]
            for binning, term in zip(self._binnings, self._record["terms"], strict=True)
        ]

    def _pairs(self, output: str) -> Iterable[tuple[_core.Binning, list[Any]]]:
        return zip(self._binnings, self._tables(output), strict=True)

    def _combined(self, output: str, parts: list[Any], exp: Callable[[Any], Any]) -> dict[str, Any]:
        """The columns of an output, from each feature's part as a Polars or Spark expression."""
        names = self._names(output)
        if output == "points":
            return dict(zip(names, parts, strict=True))
        total = reduce(operator.add, parts)
        return {output: total if output == "score" else 1 / (1 + exp(-total))}

    def _looked_up(self, frame: Frame, numbers: list[list[Any]], summed: bool) -> Floats:
        frame.require(self.features)
        columns = [frame.buffers(name) for name in self.features]
        return look_up(self._binnings, numbers, columns, summed=summed)

    def _applied(self, data: Any, output: Output, keep: bool | Any) -> Table:
        if isinstance(data, pl.LazyFrame):
            return _plugin.lazily(data, self.features, self.exprs(output), keep)
        if is_spark(data):
            from pyspark.sql.functions import exp

            from optbin._large import spark_expressions as spark

            spark.check_types(data, self._binnings)
            parts = [spark.looked_up(*pair) for pair in self._pairs(output)]
            return spark.with_columns(data, self._combined(output, parts, exp), keep)
        frame = Frame(data)
        values: Any = self._looked_up(frame, self._tables(output), summed=output != "points")
        if output == "probability":
            values = logistic(values)
        elif self._dtype == pl.Int64:
            values = values.astype(np.int64)
        columns = dict(zip(self._names(output), np.atleast_2d(values.T), strict=True))
        table = frame.with_columns(columns, keep)
        return table[output] if output != "points" and (keep is False or keep is None) else table

    def _sql_columns(self, output: str, dialect: Dialect) -> dict[str, str]:
        from optbin._sql import case

        names, parts = self._names(output), [case(*pair, dialect) for pair in self._pairs(output)]
        if output == "points":
            return dict(zip(names, parts, strict=True))
        total = "\n  + ".join(parts)
        return {output: total if output == "score" else f"1 / (1 + EXP(-({total})))"}

    def _shown(self) -> tuple[str, pl.DataFrame]:
        scale = "{points:g} points at odds of {odds:g}, PDO {pdo:g}".format(**self.params)
        gini, dropped = self._record["development"]["gini"], len(self._record["dropped"])
        title = f"optbin scorecard: {scale}. Gini {gini:.4f} on its own rows"
        title += f". Features dropped: {dropped}, see dropped()" if dropped else ""
        return title, tables.coefficients(self._record)

    def __repr__(self) -> str:
        return _display.text(*self._shown())

    def _repr_html_(self) -> str:
        return _display.page(*self._shown())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scorecard) and self._core == other._core

    def __hash__(self) -> int:
        return hash(tuple(self.features))

    def __getstate__(self) -> str:
        return self._core.to_json()

    def __setstate__(self, state: str) -> None:
        core = _core.loads(state)
        assert isinstance(core, _core.Scorecard)
        Scorecard.__init__(self, core)
