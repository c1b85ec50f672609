"""The rows of a fit or of a validation sample, and numbers looked up for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core
from optbin._columns import Buffers, as_series, is_spark
from optbin._frames import Frame
from optbin._notices import warn
from optbin._recount import Roles, rows_of

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Rows:
    """Those of positive weight."""

    columns: list[Buffers]
    #: None if the outcome is not known.
    events: NDArray[np.bool_] | None
    weights: Floats | None
    #: How many rows they count as: their effective number under sampling weights.
    size: float


def read(model: _core.Model, features: list[str], data: Any, roles: Roles) -> Rows:
    if is_spark(data):
        raise TypeError(
            "these rows must lie in memory; pass a sample, as in .sample(0.1).toArrow()"
        )
    if isinstance(data, pl.LazyFrame):
        named = [role for role in (roles.target, roles.weights) if isinstance(role, str)]
        data = data.select(pl.selectors.by_name(features + named, require_all=False)).collect()
    frame = Frame(data)
    given = rows_of(features, frame, roles)
    used = _core.Model(model.origin(), [model.binning(name) for name in features])
    flags, amounts, sampling = _core.outcomes(_core.Counter(used, roles.target is not None), given)
    columns, events = list(given[0]), None if roles.target is None else flags
    if amounts is None:
        return Rows(columns, events, None, len(flags))
    size = amounts.sum() ** 2 / (amounts @ amounts) if sampling else amounts.sum()
    if not (counted := amounts > 0).all():
        columns = [as_series(frame.column(name), name).filter(counted) for name in features]
        events, amounts = None if events is None else events[counted], amounts[counted]
    return Rows(columns, events, amounts, float(size))


def look_up(
    binnings: Sequence[_core.Binning],
    tables: Sequence[Sequence[float]],
    columns: Sequence[Buffers],
    *,
    summed: bool,
    quiet: bool = False,
) -> Floats:
    """Each row's number in each table: their sum, or a matrix with a column per table."""
    values, warnings = _core.look_up_rows(binnings, tables, columns, summed)
    warn([] if quiet else warnings)
    return values if summed else values.reshape(-1, len(tables))


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-700))))
