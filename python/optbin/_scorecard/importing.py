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

_DEFAULTS = {"closed": "right", "higher_is": "safer", "points": 600, "odds": 50, "pdo": 20}


def from_points(
    table: Any,
    base_points: float = 0,
    closed: Literal["right", "left"] | None = None,
    points: float | None = None,
    odds: float | None = None,
    pdo: float | None = None,
    *,
    higher_is: Literal["safer", "riskier"] | None = None,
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
        base_points: The points that every score starts from, if no row is of kind "base".
        closed: "right" reads intervals as (a, b], which is the default, and "left" as [a, b).
        points: The score at `odds`. These three say which probability a score stands for. They
            default to what the table states, and else to 600, 50 and 20.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        higher_is: Whether a higher score is "safer" or "riskier", in place of the table's word.
        data: Rows to take as the development sample, for PSI, mean points and calibration.
        target: The name of the target column, in `data` and in later samples.
        event: The label of the event in `data`, unless the target is 0/1 or boolean.
        weights: A column of `data`, or one weight per row.
        weight_type: What those weights stand for.
        reason: Where the table comes from, for `edits()`.
    """
    require_type("text or None", reason=reason)
    frame = Frame(table)
    rows, base, stated = read_points(frame)
    given = {"closed": closed, "higher_is": higher_is, "points": points, "odds": odds, "pdo": pdo}
    settings = _DEFAULTS | stated | {name: it for name, it in given.items() if it is not None}
    scale: dict[str, Any] = {name: settings[name] for name in ("points", "odds", "pdo")}
    require_type("a number", base_points=base_points, **scale)
    if settings["closed"] not in ("left", "right"):
        raise ValueError(f"`closed` can't be {settings['closed']!r}; choose one of right, left")
    if stated.get("closed", settings["closed"]) != settings["closed"]:
        raise ValueError(f"the table is closed on the {stated['closed']}; leave out `closed`")
    if base is not None and base_points:
        raise ValueError(f"the table has {base:g} base points already; leave out `base_points`")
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
        "base": float(base or base_points),
        "closed_left": settings["closed"] == "left",
        "scale": list(map(float, scale.values())),
        "higher_is_riskier": is_riskier(settings["higher_is"]),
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
