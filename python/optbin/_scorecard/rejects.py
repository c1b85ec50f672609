"""One table of accepts and of rejects with inferred outcomes."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import polars as pl

from optbin._input.columns import as_series
from optbin._input.frames import Frame, Table
from optbin._input.rows import INFERRED, Roles, roles_of, rows_of
from optbin._input.values import require_type
from optbin._notices import warn
from optbin._present.tables import in_library
from optbin._scorecard.card import Scorecard


def infer_rejects(
    card: Scorecard,
    accepts: Any,
    rejects: Any,
    method: Literal["fuzzy", "parcelling"] = "fuzzy",
    uplift: float = 2,
) -> Table:
    """The accepts, followed by the rejects with inferred outcomes, as a study of sensitivity.

    The result has a column of weights, which is the fit's or else `weight`, and a column
    `inferred`. `Scorecard.validate` takes the rows that it marks as having no outcome. A column
    that only one of the tables has is left out.

    Args:
        card: A card that was fitted on accepts.
        accepts: A table in memory, with the target under the name of the fit.
        rejects: A table in memory. Its rows weigh 1, unless it has the fit's column of weights.
        method: "fuzzy" makes each reject an event and a non-event, weighted by its probabilities.
            "parcelling" makes a share of the rejects in each band of scores events.
        uplift: The factor on a reject's odds, or on its band's event rate among the accepts.
    """
    if not isinstance(card, Scorecard):
        raise TypeError(f"`card` must be what scorecard() returns, not a {type(card).__name__}")
    require_type("a number", uplift=uplift)
    require_type("text", method=method)
    known, unknown, columns = Frame(accepts), Frame(rejects), card._scorers.of("score").features()
    roles = roles_of(card._core.origin(), accepts, None, None)
    weight = roles.weights or "weight"
    for name in (INFERRED, *[weight] * (roles.weights is None)):
        if name in known or name in unknown:
            raise ValueError(f"the data has a column `{name}` already; rename or drop it")
    of_rejects = Roles(weights=roles.weights if weight in unknown else None)
    found = card._core.infer_rejects(
        rows_of(known, columns, roles), rows_of(unknown, columns, of_rejects), method, float(uplift)
    )
    # A column that the rejects lack would tell the next fit which rows they are.
    shared = [it for it in known.names if it in unknown or it in (roles.target, roles.weights)]
    if left := ", ".join(f"`{name}`" for name in known.names if name not in shared):
        warn([f"only the accepts have {left}, so the result leaves that out"])
    first, second = (
        pl.DataFrame([as_series(frame.column(name), name) for name in shared if name in frame])
        for frame in (known, unknown)
    )
    labels = first[roles.target].drop_nulls().unique()
    is_event = labels.to_numpy() == card.model[card.features[0]].params["event"]
    outcomes = labels.gather(np.where(found["events"], is_event.argmax(), is_event.argmin()))
    real = first.with_columns(
        (pl.col(weight) if roles.weights else pl.lit(1)).cast(pl.Float64).alias(weight),
        pl.lit(False).alias(INFERRED),
    )
    inferred = second[found["rows"]].with_columns(
        outcomes, pl.Series(weight, found["weights"]), pl.lit(True).alias(INFERRED)
    )
    return in_library(pl.concat([real, inferred], how="diagonal_relaxed"), known.library)
