"""One feature's bins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core, plots
from optbin._backends import Scorers, memory
from optbin._input.columns import buffers
from optbin._input.frames import Frame, Library, Table
from optbin._input.values import from_plain, require_type
from optbin._present import display, tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin.plots._bins import Metric

Output = Literal["woe", "bin", "index", "event_rate"]


class Binning:
    """The bins of one feature, from `bin_feature` or `model[feature]`. It never changes."""

    __module__ = "optbin"
    __slots__ = ("_core", "_library", "_scorers")

    def __init__(self, core: _core.Binning, library: Library) -> None:
        self._core, self._library = core, library
        self._scorers = Scorers(core)

    @property
    def feature(self) -> str:
        """The name of the column."""
        return self._core.feature

    @property
    def type(self) -> str:
        """One of "numerical", "categorical" and "pair"."""
        return self._core.kind

    @property
    def columns(self) -> list[str]:
        """The columns that it reads: its own, or the two of a pair."""
        return self._core.columns()

    @property
    def cutpoints(self) -> list[Any]:
        """The inner cuts, in the column's type. Intervals are (a, b]. Empty if categorical."""
        return list(from_plain(self._core.cuts(), self._core.dtype()))

    @property
    def groups(self) -> list[list[Any]]:
        """The levels of each regular bin. Empty if numerical."""
        return list(from_plain(self._core.groups(), self._core.dtype()))

    @property
    def iv(self) -> float:
        """The information value, with missing and special bins."""
        return self._core.iv

    @property
    def n_bins(self) -> int:
        """The number of regular bins."""
        return self._core.n_bins

    @property
    def trend(self) -> str:
        """The shape that the WoE has: ascending, descending, peak, valley or none.

        A pair has one along each column, as in "ascending:none".
        """
        return self._core.trend

    @property
    def status(self) -> str:
        """Either "ok", or a word for what yielded."""
        return self._core.status

    @property
    def note(self) -> str:
        """What yielded, and what else is worth knowing."""
        return self._core.note

    @property
    def params(self) -> dict[str, Any]:
        """Every setting as resolved, with the engine's own parameters."""
        options: dict[str, Any] = from_plain(self._core.params(), self._core.dtype())
        specials = options["special_values"]
        groups = [it["values"] + [None] * it["missing"] for it in specials]
        if all(it["name"] is None for it in specials) and all(len(it) == 1 for it in groups):
            options["special_values"] = [value for (value,) in groups]
        else:
            # Only a named group can hold several values, so a merged one is named by them.
            names = [
                ", ".join(map(str, it["values"])) if it["name"] is None else it["name"]
                for it in specials
            ]
            options["special_values"] = dict(zip(names, groups, strict=True))
        return options

    def table(self, *, p_values: bool = False, frame: Library | None = None) -> Table:
        """A row per bin. `p_values` adds the test of each regular bin against the one before it."""
        require_type("True or False", p_values=p_values)
        return tables.as_frame(tables.bins(self._alone(), p_values), frame or self._library)

    def grid(self) -> tuple[list[str], list[str], NDArray[np.int64]]:
        """A pair's cells: the labels along its first and its second column, and each `bin_id`."""
        if (grid := self._core.grid()) is None:
            raise ValueError(f"`{self.feature}` is one column, and only a pair has a grid")
        return grid[0], grid[1], np.array(grid[2])

    def transform(self, values: Any, output: Output = "woe") -> NDArray[Any]:
        """The WoE of each value, or its "bin", "index" or "event_rate", as a NumPy array.

        For a multiclass target, WoE and rates have a column per class. A pair takes a table.
        """
        scorer, is_pair = self._scorers.of(output), self.type == "pair"
        if is_pair and not isinstance(values, Mapping) and np.ndim(values) == 1:
            raise TypeError(f"the pair `{self.feature}` takes a table with both of its columns")
        inputs = Frame(values).inputs(self.columns) if is_pair else [buffers(values, self.feature)]
        if output != "bin" and self._core.target_type != "multiclass":
            return scorer.evaluate(inputs)[0]
        outputs = memory.matrix(scorer, inputs)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def plot(self, metric: Metric = "woe", *, ax: Axes | None = None) -> Axes:
        """Bars of each bin's count, under a line of its "woe", "event_rate" or "mean".

        A pair is a heat map of that figure.
        """
        return plots.bins(self, metric, ax=ax)

    def _alone(self) -> _core.Model:
        """A model of this one feature, which is also the form in which it is pickled."""
        return _core.Model(self._core, self._library)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        title = f"Binning of {self.feature} ({self.type}, {self._core.algorithm}): "
        title += f"IV {self.iv:.4f}, trend {self.trend}"
        table = self.table(frame="polars").drop("feature", "kind", "lower", "upper", "categories")
        return f"{title}. Note: {self.note}" if self.note else title, table

    def __repr__(self) -> str:
        return display.text(*self._shown())

    def _repr_html_(self) -> str:
        return display.page(*self._shown())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binning) and self._core == other._core

    def __hash__(self) -> int:
        return hash((self.feature, self.iv))

    def __getstate__(self) -> str:
        return self._alone().to_json()

    def __setstate__(self, state: str) -> None:
        model = _core.loads(state)
        assert isinstance(model, _core.Model)
        Binning.__init__(self, model.binning(*model.features()), library_of(model))


def library_of(model: _core.Model) -> Library:
    """The library of the fit's data, in which its tables come."""
    return "pandas" if model.origin().frame == "pandas" else "polars"
