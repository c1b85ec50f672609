"""The columns that a transform makes of a feature, and their value for each slot.

A value's slot is the id of its bin, or the number of bins if training never saw it.
"""

from __future__ import annotations

from typing import Any, Literal

from optbin import _core
from optbin._values import require_type

Output = Literal["woe", "bin", "index", "event_rate"]


def output_names(binning: _core.Binning, output: str) -> list[str]:
    """The columns that `transform` makes of one feature."""
    require_type("text", output=output)
    suffixes = binning.suffixes() if output in ("woe", "event_rate") else [""]
    return [f"{binning.feature}_{output}{suffix}" for suffix in suffixes]


def output_tables(binning: _core.Binning, output: str) -> dict[str, list[Any]]:
    """Each of those columns, with its value for each slot."""
    names = output_names(binning, output)
    if output == "bin":
        return {names[0]: binning.labels()}
    if output == "index":
        return {names[0]: [int(bin_id) for bin_id in binning.slot_values(output, 0)]}
    return {name: binning.slot_values(output, at) for at, name in enumerate(names)}
