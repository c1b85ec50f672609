"""A card from a table of points."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any, Literal

from optbin import _core
from optbin._backends import reading
from optbin._input.arguments import WeightType, is_riskier
from optbin._input.frames import Frame
from optbin._input.points import read_points
from optbin._input.rows import Roles
from optbin._input.values import require_type, to_plain
from optbin._scorecard.card import Scorecard


def from_points(
    table: Any,
    base_points: float = 0,
    closed: Literal["right", "left"] | None = None,
    points: float = 600,
    odds: float = 50,
    pdo: float = 20,
    *,
    higher_is: Literal["safer", "riskier"] = "safer",
    data: Any = None,
    target: Any = None,
    event: Any = None,
    weights: Any = None,
    weight_type: WeightType = "auto",
    reason: str | None = None,
) -> Scorecard:
    """A card from a table with `feature, kind, lower, upper, categories, points`.

    Args:
        table: A row per bin, as `Scorecard.points` gives it. `kind` is "regular", "special",
            "missing", "unseen" or "base". A value that no row covers is an error when it is scored.
        base_points: The points that every score starts from, beside any row of kind "base".
        closed: "right" reads intervals as (a, b], which is the default, and "left" as [a, b).
        points: The score at `odds`. These three say which probability a score stands for.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        higher_is: Whether a higher score is "safer" or "riskier".
        data: Rows to take as the development sample, for PSI, mean points and calibration.
        target: The name of the target column, in `data` and in later samples.
        event: The label of the event in `data`, unless the target is 0/1 or boolean.
        weights: A column of `data`, or one weight per row.
        weight_type: What those weights stand for.
        reason: Where the table comes from, for `edits()`.
    """
    require_type("a number", base_points=base_points, points=points, odds=odds, pdo=pdo)
    require_type("text or None", reason=reason)
    frame = Frame(table)
    rows, base, stated = read_points(frame)
    sides = stated | ({closed} if closed else set())
    if len(sides) > 1 or not sides <= {"left", "right"}:
        raise ValueError(
            f"`closed` is {' and '.join(sorted(map(str, sides)))}; choose one of right, left"
        )
    if (data is not None and target is None) or (
        data is None and not (event is None and weights is None)
    ):
        raise ValueError("`data` needs a target=, and event= and weights= need `data`")
    if weight_type not in ("auto", "frequency", "sampling"):
        raise ValueError(
            f"`weight_type` can't be {weight_type!r}; choose one of auto, frequency, sampling"
        )
    arguments = {
        "rows": rows,
        "base": base + float(base_points),
        "closed_left": sides == {"left"},
        "scale": [float(points), float(odds), float(pdo)],
        "higher_is_riskier": is_riskier(higher_is),
        "target": target if isinstance(target, str) else None,
        "event": to_plain(event),
        "weight_type": weight_type,
        "frame": frame.library,
    }
    columns = list(dict.fromkeys(side["column"] for row in rows for side in row["sides"]))
    with (
        nullcontext() if data is None else reading(data, columns, Roles(target, weights)) as sample
    ):
        return Scorecard(_core.Scorecard.from_points(arguments, sample, reason))
