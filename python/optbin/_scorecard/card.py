"""A fitted scorecard."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from optbin import _backends, _core
from optbin._backends import memory, plugin
from optbin._export import pmml, sql
from optbin._input.arguments import checked_count
from optbin._input.frames import Frame, Library, Table, names_of
from optbin._input.rows import Roles, rows_of
from optbin._input.values import require_type
from optbin._model import Model
from optbin._notices import OptbinWarning
from optbin._present import display, tables
from optbin._scorecard.editing import Editing
from optbin._scorecard.validating import Validating

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Output = Literal["score", "probability", "points", "grade", "reasons", "unseen"]
_SHOWN_BINS = 300


class Scorecard(Editing, Validating):
    """Points per bin that add up to a score, from `scorecard` or `load`. It never changes."""

    __module__ = "optbin"
    __slots__ = ()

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

        `lower`, `upper`, `categories` and `missing` say in full which values a bin holds, as
        `optbin.from_points` reads them. A joint card also gives a 95% interval,
        from `points_low` to `points_high`.
        """
        return self._model._table(self._core.points(), frame)

    def coefficients(self, *, frame: Library | None = None) -> Table:
        """The intercept and a row per feature, with its standard error, Wald test and VIF.

        A joint card has coefficients of 1 and no tests: see `importance`.
        """
        if self.params["method"] == "imported":
            raise ValueError("an imported card has points and no coefficients; see points()")
        return self._model._table(self._core.coefficients(), frame)

    def correlations(self, *, frame: Library | None = None) -> Table:
        """The 20 strongest correlations between two features' points, on the rows of the fit."""
        return self._model._table(self._core.correlations(), frame)

    def grades(self, *, frame: Library | None = None) -> Table:
        """A row per grade, from the safest, with its highest probability and its riskiest score."""
        return self._model._table(self._core.grades(), frame)

    def reason_codes(self, *, frame: Library | None = None) -> Table:
        """A row per feature: the text of its reason, unless it is excluded, and its baseline."""
        return self._model._table(self._core.reason_codes(), frame)

    def importance(self, *, frame: Library | None = None) -> Table:
        """What a joint card loses on its own rows when a feature's points give way to their mean.

        The `note` says where points go against the observed rates.
        """
        if self.params["method"] != "joint":
            other = "points()" if self.params["method"] == "imported" else "coefficients()"
            raise ValueError(f'importance() is for method="joint"; see {other}')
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
        """Any `base_points`, and `<feature>_points` for each feature. They add up to the score."""
        return _backends.evaluate(self._scorers.of("points"), data, keep)

    def grade(self, data: Any, keep: bool | Any = False) -> Table:
        """Each row's grade, in the form of `score`. The card needs `with_grades` first."""
        return self._total(data, "grade", keep)

    def reasons(self, data: Any, top: int = 3, keep: bool | Any = False) -> Table:
        """What cost each row most, against the baseline and with the texts of `with_reasons`.

        The columns are `reason_1`, `points_lost_1` and so on; both are null where nothing more
        was lost. A LazyFrame or a Spark frame stays lazy.
        """
        return _backends.evaluate(self._scorers.of("reasons", top), data, keep)

    def score_row(self, row: Mapping[Any, Any]) -> float:
        """The score of one row, to the last bit as in a table. None and NaN are missing."""
        score: float = memory.evaluate_row(self._scorers.of("score"), row)
        return score

    def probability_row(self, row: Mapping[Any, Any]) -> float:
        """The probability of the event in one row."""
        return float(memory.evaluate_row(self._scorers.of("probability"), row))

    def grade_row(self, row: Mapping[Any, Any]) -> str:
        """The grade of one row."""
        return str(memory.evaluate_row(self._scorers.of("grade"), row))

    def reasons_row(self, row: Mapping[Any, Any], top: int = 3) -> dict[str, Any]:
        """The columns of `reasons` for one row, as a dict."""
        return dict(memory.evaluate_row(self._scorers.of("reasons", top), row))

    def counterfactuals(
        self,
        data: Any,
        cutoff: float,
        change: Mapping[Any, Literal["up", "down", "any"]],
        keep: bool | Any = False,
    ) -> Table:
        """For each row of a table in memory, the fewest changes of bin that reach a cut-off.

        `change` says which columns may move, and which way. The result has the `score`, the number
        of `changes` and the `new_score`, which are null where nothing would do, and for each such
        column the bin that it moves `<column>_to`.
        """
        require_type("a number", cutoff=cutoff)
        if not isinstance(change, Mapping):
            raise TypeError(f'`change` must be like {{"utilisation": "down"}}, not {change!r}')
        frame, ways = Frame(data), [(str(name), str(way)) for name, way in change.items()]
        with _backends.attached(
            frame, rows_of(frame, self._scorers.of("score").features(), Roles())
        ) as rows:
            found = self._core.counterfactuals(rows, float(cutoff), ways)
        solved, kind = (
            found["changes"] >= 0,
            np.int64 if self.params["whole_points"] else np.float64,
        )
        columns = {
            "score": found["scores"].astype(kind),
            "changes": memory.or_null(found["changes"], solved),
            "new_score": memory.or_null(np.nan_to_num(found["new_scores"]).astype(kind), solved),
        }
        for (name, _), (labels, ids) in zip(ways, found["moves"], strict=True):
            columns[f"{name}_to"] = memory.labelled(ids, [*labels, None], frame.library)
        return frame.with_columns(columns, keep)

    def exprs(self, output: Output | Iterable[Output] = "score", *, top: int = 3) -> list[pl.Expr]:
        """Elementwise expressions of one output or several: see `to_sql`."""
        return [it for scorer in self._outputs(output, top) for it in plugin.expressions(scorer)]

    def to_sql(
        self,
        dialect: str = "ansi",
        table: str | tuple[str, ...] = "data",
        *,
        output: Output | Iterable[Output] = "score",
        keep: bool | Any = True,
        names: Mapping[str, str] | None = None,
        types: Mapping[Any, str] | None = None,
        prefix: str = "",
        top: int = 3,
    ) -> str:
        """One SELECT, under a comment with the SHA-256 of the file that `save` writes.

        `output` is any of "score", "probability", "grade", the `top` "reasons", each feature's
        "points", and "unseen", which is 1 for a row with a value that training never saw. `prefix`
        goes before each new column's name. The other arguments are `Model.to_sql`'s.
        """
        require_type("text", prefix=prefix)
        source = self._model._source(table, types)
        statement = sql.select(self._outputs(output, top), dialect, source, keep, names, prefix)
        return f"/* {self._described()} */\n{statement}"

    def to_pmml(self, *, top: int = 3) -> str:
        """A PMML 4.4 `Scorecard` with the score, the probability, any grade and the reasons."""
        codes, params = self._core.reason_codes(), self.params
        is_graded = bool(self._core.grades()["grade"].values)
        card = pmml.Card(
            score=self._scorers.of("score").plan({}),
            grade=self._scorers.of("grade").plan({})["total"] if is_graded else None,
            reasons=list(zip(codes["reason"].values, codes["baseline"].values, strict=True)),
            top=checked_count("top", top),
            offset=params["offset"],
            factor=params["factor"],
            is_rounded=params["whole_points"] and params["method"] != "imported",
            version=_core.__version__,
            description=self._described(),
        )
        return pmml.document(card)

    def test_deck(self, *, top: int = 3, frame: Library | None = None) -> Table:
        """Rows that reach every bin and both sides of every cut, for whoever deploys the card.

        Each output of `to_sql` but the points follows them, as `expected_score` and so on.
        """
        given = zip(self._scorers.of("score").features(), self._core.test_rows(), strict=True)
        rows = pl.DataFrame(
            {name: tables.series_of(values, dtype) for name, (dtype, values) in given}
        )
        outputs = [
            "score",
            "probability",
            *["grade"] * bool(self._core.grades()["grade"].values),
            "reasons",
            "unseen",
        ]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OptbinWarning)
            found = [memory.evaluate(it, Frame(rows), False) for it in self._outputs(outputs, top)]
        expected = [column.alias(f"expected_{column.name}") for part in found for column in part]
        return tables.in_library(rows.hstack(expected), frame or self._model._library)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file for `optbin.load`. If that fails, an older file stays whole."""
        self._core.save(os.path.expanduser(path))

    def _total(self, data: Any, output: Output, keep: bool | Any) -> Table:
        table = _backends.evaluate(self._scorers.of(output), data, keep)
        is_series = (keep is False or keep is None) and not _backends.is_large(data)
        return table[output] if is_series else table

    def _outputs(self, output: Any, top: int) -> list[_core.Scorer]:
        return [self._scorers.of(name, top) for name in dict.fromkeys(names_of(output))]

    def _described(self) -> str:
        digest = hashlib.sha256(self._core.to_json().encode()).hexdigest()
        return f"Scorecard of optbin {_core.__version__}. SHA-256 of its file: {digest}"

    def _shown(self) -> tuple[str, pl.DataFrame]:
        scale = "{points:g} points at odds of {odds:g}, PDO {pdo:g}".format(**self.params)
        gini, dropped = self._core.gini, self._core.n_dropped
        title = f"optbin scorecard: {scale}"
        title += ", higher is riskier" if self.params["higher_is"] == "riskier" else ""
        title += "" if gini is None else f". Gini {gini:.4f} on its own rows"
        title += f". Features dropped: {dropped}, see dropped()" if dropped else ""
        points = self.points(frame="polars").unique(
            ["feature", "bin_id"], keep="first", maintain_order=True
        )
        return title, points.select("feature", "bin_id", "bin", "share", "event_rate", "points")

    def __repr__(self) -> str:
        return display.text(*self._shown(), rows=_SHOWN_BINS)

    def _repr_html_(self) -> str:
        return display.page(*self._shown(), rows=_SHOWN_BINS)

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
