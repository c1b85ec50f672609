"""The tables of drift and stability."""

from __future__ import annotations

import json
from typing import Any

import polars as pl

from optbin import _core
from optbin._recount import Roles, count
from optbin._tables import exact_series, from_rows, with_target_names
from optbin._values import from_json, require_type


def psi(model: _core.Model, data: Any, roles: Roles, bins: bool) -> pl.DataFrame:
    require_type("True or False", bins=bins)
    counter = _core.Counter(model, False)
    rows = _core.psi(model, counter, count(counter, data, roles), bins)
    return from_rows(rows, counts=["fit_count", "count"] if bins else [])


def stability(model: _core.Model, data: Any, roles: Roles, bins: bool) -> pl.DataFrame:
    if roles.periods is None:
        raise ValueError("stability needs periods; name their column with by=")
    require_type("True or False", bins=bins)
    counter = _core.Counter(model, roles.target is not None)
    recount = count(counter, data, roles)
    table = from_rows(_core.stability(model, counter, recount, bins), counts=["count"])
    table = table.with_columns(
        pl.col("^.*reversals$").cast(pl.Int64),
        period=_periods(*recount.periods()).gather(table["period"]),
    )
    return with_target_names(table, model.binnings()[0])


def _periods(labels: str, dtype: str) -> pl.Series:
    if json.loads(dtype) in ("float", "text", "bool"):
        return pl.Series(from_json(labels), strict=False)
    return exact_series(labels, dtype)
