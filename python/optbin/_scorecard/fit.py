"""From a model and its rows to a scorecard."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from optbin import _core
from optbin._backends import reading
from optbin._input.arguments import WeightType, checked_count, checked_pairs, is_riskier
from optbin._input.frames import names_of
from optbin._input.values import require_type, to_plain
from optbin._model import Model
from optbin._scorecard.card import Scorecard


def scorecard(
    model: Model,
    data: Any,
    points: float = 600,
    odds: float = 50,
    pdo: float = 20,
    whole_points: bool = False,
    *,
    higher_is: Literal["safer", "riskier"] = "safer",
    score_range: tuple[float, float] | None = None,
    base_points: bool = False,
    method: Literal["woe", "joint"] = "woe",
    recut: bool = True,
    pairs: Any = 0,
    feature: Any = None,
    keep: Any = None,
    target: Any = None,
    weights: Any = None,
    weight_type: WeightType | None = None,
    cluster: Any = None,
    stable_by: Any = None,
    wrong_sign: Literal["drop", "keep"] = "drop",
    stepwise: bool | Literal["forward", "backward"] = False,
    p_value: float | None = None,
    max_features: int | None = None,
    _always_fits: bool = False,
) -> Scorecard:
    """Fit points for the bins of a model's features.

    Args:
        model: The bins, from `obwoe`, with any edits.
        data: The rows to fit. A LazyFrame or a Spark frame is read in batches, several times.
        points: The score at `odds`.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        whole_points: Whether to round each bin's points, in a way that keeps the mean score.
        higher_is: Whether a higher score is "safer", or "riskier" as for fraud and churn.
        score_range: The least and the greatest possible score, which decide `points` and `pdo`.
        base_points: Whether the offset and the intercept are a row of their own.
        method: "woe" is a logistic regression on the model's WoE. "joint" chooses all cuts and
            points together and shrinks them by the evidence, which is more accurate.
        recut: Whether a joint fit may choose new cuts and groups. Edited ones stay anyway.
        pairs: For a joint fit, the most terms of two features to find, or a list of such pairs.
        feature: The candidates; by default every binned feature.
        keep: Those of them that must be on the card.
        target: A column's name or one value per row; by default the column of the model's fit.
        weights: Likewise. False counts each row once.
        weight_type: What the weights stand for, if not what they did in the model's fit.
        cluster: A column, such as the customer, whose rows are not independent. Errors, tests
            and shrinkage allow for that. It needs the rows in memory.
        stable_by: The periods over which new cuts must hold; by default those of the model's fit.
        wrong_sign: What to do with a feature whose coefficient would be negative.
        stepwise: Select step by step, from none ("forward" or True) or from all ("backward").
        p_value: With `stepwise`, the p-value below which a feature enters and stays; 0.05 if unset.
        max_features: The most features.

    Raises:
        ValueError: If the features separate the target perfectly, or none is left.
    """
    if not isinstance(model, Model):
        raise TypeError(f"`model` must be what obwoe() returns, not a {type(model).__name__}")
    require_type("a number", points=points, odds=odds, pdo=pdo)
    require_type("True or False", whole_points=whole_points, recut=recut, base_points=base_points)
    if score_range is not None:
        if np.shape(score_range) != (2,) or (points, pdo) != (600, 20):
            raise ValueError(
                f"`score_range` ({score_range!r}) must be like (300, 850), "
                "with no `points` or `pdo`"
            )
        require_type(
            "a number", **dict(zip(("score_range[0]", "score_range[1]"), score_range, strict=True))
        )
    if p_value is not None:
        require_type("a number", p_value=p_value)
    if method not in ("woe", "joint"):
        raise ValueError(f"`method` can't be {method!r}; choose one of woe, joint")
    if method == "joint" and recut:
        stable_by = (model._core.origin().periods or None) if stable_by is None else stable_by
    elif stable_by is not None:
        raise ValueError('`stable_by` is for the new cuts of method="joint"; pass it to obwoe()')
    if (pairs := checked_pairs(pairs)) and method != "joint":
        raise ValueError('`pairs` is for method="joint"; for a regression, pass it to obwoe()')
    roles = model._roles(data, target, weights, weight_type, periods=stable_by, cluster=cluster)
    features = model._only(feature).features()
    if feature is None and isinstance(roles.cluster, str):
        features = [name for name in features if name != roles.cluster]
    arguments = {
        "features": features,
        "keep": [] if keep is None else list(dict.fromkeys(names_of(keep))),
        "joint": method == "joint",
        "recut": bool(recut),
        "pairs": pairs,
        "always_fits": _always_fits,
        "points": float(points),
        "odds": float(odds),
        "pdo": float(pdo),
        "whole_points": bool(whole_points),
        "higher_is_riskier": is_riskier(higher_is),
        "base_points": bool(base_points),
        "score_range": None if score_range is None else list(map(float, score_range)),
        "wrong_sign": to_plain(wrong_sign),
        "stepwise": "forward" if to_plain(stepwise) is True else to_plain(stepwise) or None,
        "p_value": None if p_value is None else float(p_value),
        "max_features": None
        if max_features is None
        else checked_count("max_features", max_features),
    }
    listed = [name for pair in ([] if isinstance(pairs, int) else pairs) for name in pair]
    columns = model._only(list(dict.fromkeys(features + listed))).columns()
    with reading(data, columns, roles) as rows:
        return Scorecard(_core.Scorecard.fit(model._core, rows, arguments))
