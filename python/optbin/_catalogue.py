"""The catalogue of engines."""

from __future__ import annotations

from typing import Any

import polars as pl

from optbin import _core
from optbin._input.frames import Library, Table
from optbin._present.tables import in_library


def entries() -> list[dict[str, Any]]:
    """Every engine. Each of its `parameters` has a name, default, range and help."""
    return _core.catalogue()


def parameter_names(entry: dict[str, Any]) -> list[str]:
    return [parameter["name"] for parameter in entry["parameters"]]


def algorithms(*, frame: Library = "polars") -> Table:
    """A row for each engine and kind of feature.

    The columns are `algorithm`, `kind`, `mechanism`, `exact` (whether it finds the best partition
    of its pre-bins), `parameters` (the names of its own), `targets`, `same_as` (an engine with the
    same recipe), `order_dependent`, `needs_distinct` (whether it holds every distinct number in
    memory), `cost` and `advice`.
    """
    rows = [{**entry, "parameters": parameter_names(entry)} for entry in entries()]
    texts = dict.fromkeys(("algorithm", "kind", "mechanism"), pl.String)
    schema: dict[str, Any] = {
        **texts,
        "exact": pl.Boolean,
        **dict.fromkeys(("parameters", "targets"), pl.List(pl.String)),
        "same_as": pl.String,
        **dict.fromkeys(("order_dependent", "needs_distinct"), pl.Boolean),
        **dict.fromkeys(("cost", "advice"), pl.String),
    }
    return in_library(pl.DataFrame(rows, schema=schema), frame)
