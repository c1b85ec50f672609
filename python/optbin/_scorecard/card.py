"""A fitted scorecard."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from optbin import _backends, _core
from optbin._backends import Scorers, memory, plugin
from optbin._export import sql
from optbin._input.arguments import checked_count
from optbin._input.frames import Frame, Library, Table
from optbin._input.values import to_plain
from optbin._model import Model
from optbin._present import display
from optbin._scorecard.validating import Validating

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Output = Literal["score", "probability", "points"]


class Scorecard(Validating):
    """Points per bin that add up to a score, from `scorecard` or `load`. It never changes."""

    __module__ = "optbin"
    __slots__ = ("_core", "_model", "_scorers")

    def __init__(self, core: _core.Scorecard) -> None:
        self._core, self._model = core, Model(core.model())
        self._scorers = Scorers(core)

    @property
    def model(self) -> Model:
        """The bins, also of the features that were dropped."""
        return self._model

    @property
    def features(self) -> list[str]:
        """The names of the features on the card."""
        return self._core.features()

    @property
    def params(self) -> dict[str, Any]:
        """Every setting, and the `offset` and `factor` of score = offset - factor * log-odds."""
        return self._core.params()

    def points(self, *, frame: Library | None = None) -> Table:
        """A row per bin with its points, and per feature one for unseen values (`bin_id` -1).

        A joint card also gives a 95% interval, from `points_low` to `points_high`.
        """
        return self._model._table(self._core.points(), frame)

    def coefficients(self, *, frame: Library | None = None) -> Table:
        """The intercept and a row per feature, with its standard error, Wald test and VIF.

        A joint card has coefficients of 1 and no tests: see `importance`.
        """
        return self._model._table(self._core.coefficients(), frame)

    def importance(self, *, frame: Library | None = None) -> Table:
        """What a joint card loses on its own rows when a feature's points give way to their mean.

        The `note` says where points go against the observed rates.
        """
        if self.params["method"] != "joint":
            raise ValueError('importance() is for method="joint"; see coefficients() and steps()')
        return self._model._table(self._core.importance(), frame)

    def steps(self, *, frame: Library | None = None) -> Table:
        """A row for each feature that entered or left, with about how many nats that gained."""
        return self._model._table(self._core.steps(), frame)

    def plot(self, feature: Any, *, ax: Axes | None = None) -> Axes:
        """One feature's points and observed rates, with a joint card's smooth shape."""
        from optbin import plots

        return plots.points(self, feature, ax=ax)

    def dropped(self, *, frame: Library | None = None) -> Table:
        """A row per column of the model that is not on the card, with a `reason` and a `note`."""
        return self._model._table(self._core.dropped(), frame)

    def score(self, data: Any, keep: bool | Any = False) -> Table:
        """Each row's score, as a Series in the library, order and index of `data`.

        With `keep` (columns of `data`, or True for all) the result is a table with a column
        `score`. A LazyFrame or a Spark frame always gives a table, and stays lazy.
        """
        return self._total(data, "score", keep)

    def probability(self, data: Any, keep: bool | Any = False) -> Table:
        """Each row's probability of the event, in the form of `score`. No rounding enters it."""
        return self._total(data, "probability", keep)

    def contributions(self, data: Any, keep: bool | Any = False) -> Table:
        """A column `<feature>_points` per feature. They add up to the score."""
        return _backends.evaluate(self._scorers.of("points"), data, keep)

    def score_row(self, row: Mapping[Any, Any]) -> float:
        """The score of one row, to the last bit as in a table. None and NaN are missing."""
        score: float = memory.evaluate_row(self._scorers.of("score"), row)
        return score

    def reasons(self, data: Any, top: int = 3, keep: bool | Any = False) -> Table:
        """The features that cost each row most, against the development sample's mean points.

        The columns are `reason_1`, `points_lost_1` and so on; both are null where nothing more
        was lost. `data` must lie in memory. `with_reasons` sets another baseline.
        """
        frame, names = Frame(data), [*self.features, None]
        inputs, columns = frame.inputs(self._scorers.of("score").features()), {}
        is_whole = self.params["whole_points"] and self.params["baseline"] == "best"
        for rank, reason in enumerate(self._core.reasons(inputs, checked_count("top", top)), 1):
            lost: Any = np.where(reason["terms"] < 0, np.nan, reason["lost"])
            if is_whole or frame.library == "polars":
                lost = pl.Series(lost, nan_to_null=True).cast(pl.Int64 if is_whole else pl.Float64)
            columns[f"reason_{rank}"] = memory.labelled(reason["terms"], names, frame.library)
            columns[f"points_lost_{rank}"] = lost
        return frame.with_columns(columns, keep)

    def with_reasons(self, baseline: Literal["mean", "best"] = "mean") -> Scorecard:
        """The same card, with reasons measured from each feature's "mean" points or "best" bin."""
        return Scorecard(self._core.with_reasons(to_plain(baseline)))

    def exprs(self, output: Output = "score") -> list[pl.Expr]:
        """The "score", the "probability" or each feature's "points" as elementwise expressions."""
        return plugin.expressions(self._scorers.of(output))

    def to_sql(
        self,
        dialect: str = "ansi",
        table: str | tuple[str, ...] = "data",
        *,
        output: Output = "score",
        keep: bool | Any = True,
        names: Mapping[str, str] | None = None,
        types: Mapping[Any, str] | None = None,
    ) -> str:
        """One SELECT with the columns of `exprs`. The other arguments are `Model.to_sql`'s."""
        source = self._model._source(table, types)
        return sql.select(self._scorers.of(output), dialect, source, keep, names)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file for `optbin.load`. If that fails, an older file stays whole."""
        self._core.save(os.path.expanduser(path))

    def _total(self, data: Any, output: Output, keep: bool | Any) -> Table:
        table = _backends.evaluate(self._scorers.of(output), data, keep)
        is_series = (keep is False or keep is None) and not _backends.is_large(data)
        return table[output] if is_series else table

    def _shown(self) -> tuple[str, pl.DataFrame]:
        scale = "{points:g} points at odds of {odds:g}, PDO {pdo:g}".format(**self.params)
        gini, dropped = self._core.gini, self._core.n_dropped
        title = f"optbin scorecard: {scale}. Gini {gini:.4f} on its own rows"
        title += f". Features dropped: {dropped}, see dropped()" if dropped else ""
        if self.params["method"] == "joint":
            return title, self.importance(frame="polars").drop("note")
        return title, self.coefficients(frame="polars")

    def __repr__(self) -> str:
        return display.text(*self._shown())

    def _repr_html_(self) -> str:
        return display.page(*self._shown())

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
