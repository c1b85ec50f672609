"""One feature's bins."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core, _display, _tables, plots
from optbin._columns import buffers
from optbin._frames import Library, Table, in_library, labelled
from optbin._notices import warn
from optbin._values import from_json, require_type

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from optbin.plots._bins import Metric


class Binning:
    """The bins of one feature, from `bin_feature` or `model[feature]`. It never changes."""

    __slots__ = ("_core", "_library")

    def __init__(self, core: _core.Binning, library: Library) -> None:
        self._core = core
        self._library = library

    @property
    def feature(self) -> str:
        """The name of the column."""
        return self._core.feature

    @property
    def type(self) -> str:
        """Either "numerical" or "categorical"."""
        return self._core.kind

    @property
    def cutpoints(self) -> list[Any]:
        """The inner cuts, in the column's type. Intervals are (a, b]. Empty if categorical."""
        return list(from_json(self._core.cuts(), self._core.dtype()))

    @property
    def groups(self) -> list[list[Any]]:
        """The levels of each regular bin. Empty if numerical."""
        return list(from_json(self._core.groups(), self._core.dtype()))

    @property
    def iv(self) -> float:
        """The information value, with missing and special bins."""
        return self._core.iv

    @property
    def n_bins(self) -> int:
        """The number of regular bins."""
        return self._core.summary()[3]

    @property
    def trend(self) -> str:
        """The shape that the WoE has: ascending, descending, peak, valley or none."""
        return self._core.summary()[8]

    @property
    def status(self) -> str:
        """Either "ok", or a word for what yielded."""
        return self._core.summary()[9]

    @property
    def note(self) -> str:
        """What yielded, and what else is worth knowing."""
        return self._core.summary()[10]

    @property
    def params(self) -> dict[str, Any]:
        """Every setting as resolved, with the engine's own parameters."""
        options: dict[str, Any] = from_json(self._core.options(), self._core.dtype())
        specials = options["special_values"]
        if any(special["name"] is not None for special in specials):
            options["special_values"] = {special["name"]: special["values"] for special in specials}
        else:
            options["special_values"] = [
                value for special in specials for value in special["values"]
            ]
        if options["bin_cutoff"] is None:
            options["bin_cutoff"] = _core.DEFAULT_CUTOFF
        options.update(options.pop("params"), target_type=self._core.target_type)
        if self._core.target_type == "binary":
            options["event"] = from_json(self._core.classes())[1]
        return options

    def table(self, *, frame: Library | None = None) -> Table:
        """A row per bin."""
        return in_library(_tables.bins([self._core]), frame or self._library)

    def transform(self, values: Any, output: str = "woe") -> NDArray[Any]:
        """The WoE of each value, or its "bin", "index" or "event_rate", as a NumPy array.

        For a multiclass target, WoE and rates have a column per class.
        """
        require_type("text", output=output)
        arrays, warnings = _core.transform([self._core], [buffers(values, self.feature)], output)
        warn(warnings)
        if output == "bin":
            return np.asarray(labelled(arrays[0], self._core.labels(), "polars"))
        return arrays[0] if len(arrays) == 1 else np.array(arrays).T

    def plot(self, metric: Metric = "woe", *, ax: Axes | None = None) -> Axes:
        """Bars of each bin's count, under a line of its "woe", "event_rate" or "mean"."""
        return plots.bins(self, metric, ax=ax)

    def _shown(self) -> tuple[str, pl.DataFrame]:
        _, kind, algorithm, _, iv, _, _, _, trend, _, note = self._core.summary()
        title = f"Binning of {self.feature} ({kind}, {algorithm}): IV {iv:.4f}, trend {trend}"
        table = _tables.bins([self._core]).drop("feature", "kind", "lower", "upper", "categories")
        return f"{title}. Note: {note}" if note else title, table

    def __repr__(self) -> str:
        return _display.text(*self._shown())

    def _repr_html_(self) -> str:
        return _display.page(*self._shown())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binning) and self._core == other._core

    def __hash__(self) -> int:
        return hash((self.feature, self.iv))

    def __getstate__(self) -> str:
        return _core.Model(json.dumps({"frame": self._library}), [self._core]).to_json()

    def __setstate__(self, state: str) -> None:
        model = _core.Model.from_json(state)
        self._core, self._library = model.binnings()[0], json.loads(model.origin())["frame"]
