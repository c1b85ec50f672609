"""The result of screening a model's features."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core
from optbin._input.frames import Library, Table
from optbin._present import display

if TYPE_CHECKING:
    from optbin._model import Model


class Selection:
    """What `Model.select` decided."""

    __module__ = "optbin"
    __slots__ = ("_correlations", "_model", "_verdicts")

    def __init__(
        self,
        model: Model,
        verdicts: Mapping[str, _core.Cells],
        correlations: tuple[list[str], NDArray[np.float64]] | None,
    ) -> None:
        self._correlations = correlations
        self._model = model
        self._verdicts = verdicts

    @property
    def model(self) -> Model:
        """The model of the kept features. Its summary still lists the others, with the reason."""
        return self._model

    @property
    def features(self) -> list[str]:
        """The names of the kept features."""
        return self._model.features

    @property
    def dropped(self) -> dict[str, str]:
        """The reason for each feature that is not kept, as one word."""
        return {
            name: why for name, kept, why in self._rows("feature", "kept", "reason") if not kept
        }

    @property
    def leaks(self) -> list[str]:
        """The features that are likely to leak the target. None is dropped for that."""
        return [name for name, leak in self._rows("feature", "leak") if leak]

    def table(self, *, frame: Library | None = None) -> Table:
        """A row per feature, with what was measured, whether it is kept, and why."""
        return self._model._table(self._verdicts, frame)

    def correlations(self, *, frame: Library | None = None) -> Table:
        """The `correlation` of the WoE of each `feature` with each `other`, the largest first.

        It has the features that passed all other rules, and each two of them once.
        """
        if self._correlations is None:
            raise ValueError("no correlations were computed; give select() a max_correlation")
        names, values = pl.Series(self._correlations[0], dtype=pl.String), self._correlations[1]
        order = np.argsort(-np.abs(values), kind="stable")
        weaker, stronger = (side[order] for side in np.tril_indices(len(names), -1))
        table = {"feature": names.gather(stronger), "other": names.gather(weaker)}
        return self._model._table(table | {"correlation": pl.Series(values[order])}, frame)

    def _rows(self, *columns: str) -> Iterator[tuple[Any, ...]]:
        return zip(*(self._verdicts[name].values for name in columns), strict=True)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        table = self.table(frame="polars")
        title = f"optbin selection: {len(self.features)} of {table.height} features kept"
        return title, table.drop("note")

    def __repr__(self) -> str:
        return display.text(*self._shown())

    def _repr_html_(self) -> str:
        return display.page(*self._shown())
