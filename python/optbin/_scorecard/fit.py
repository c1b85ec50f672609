"""From a model and its rows to a scorecard."""

from __future__ import annotations

from typing import Any, Literal

from optbin import _core
from optbin._backends import reading
from optbin._input.arguments import WeightType, checked_count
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
    feature: Any = None,
    target: Any = None,
    weights: Any = None,
    weight_type: WeightType | None = None,
    cluster: Any = None,
    wrong_sign: Literal["drop", "keep"] = "drop",
    stepwise: bool | Literal["forward", "backward"] = False,
    p_value: float | None = None,
    max_features: int | None = None,
) -> Scorecard:
    """Fit an unpenalised logistic regression to a model's WoE, and scale it to points.

    Args:
        model: The bins, from `obwoe`, with any edits.
        data: The rows to fit. A LazyFrame or a Spark frame is read in batches, several times.
        points: The score at `odds`. A higher score is a lower risk.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        whole_points: Whether to round each bin's points, in a way that keeps the mean score.
        feature: The candidates; by default every binned feature.
        target: A column's name or one value per row; by default the column of the model's fit.
        weights: Likewise. False counts each row once.
        weight_type: What the weights stand for, if not what they did in the model's fit.
        cluster: A column, such as the customer, whose rows are not independent. Standard errors
            and stepwise tests allow for that. It needs the rows in memory.
        wrong_sign: What to do with a feature whose coefficient would be negative.
        stepwise: Select step by step, from none ("forward" or True) or from all ("backward").
        p_value: With `stepwise`, the p-value below which a feature enters and stays; 0.05 if unset.
        max_features: With `stepwise`, the most features.

    Raises:
        ValueError: If the features separate the target perfectly, or none is left.
    """
    if not isinstance(model, Model):
        raise TypeError(f"`model` must be what obwoe() returns, not a {type(model).__name__}")
    require_type("a number", points=points, odds=odds, pdo=pdo)
    require_type("True or False", whole_points=whole_points)
    if p_value is not None:
        require_type("a number", p_value=p_value)
    roles = model._roles(data, target, weights, weight_type, cluster=cluster)
    features = model._only(feature).features()
    if feature is None and isinstance(roles.cluster, str):
        features = [name for name in features if name != roles.cluster]
    arguments = {
        "features": features,
        "points": float(points),
        "odds": float(odds),
        "pdo": float(pdo),
        "whole_points": bool(whole_points),
        "wrong_sign": to_plain(wrong_sign),
        "stepwise": "forward" if to_plain(stepwise) is True else to_plain(stepwise) or None,
        "p_value": None if p_value is None else float(p_value),
        "max_features": None
        if max_features is None
        else checked_count("max_features", max_features),
    }
    with reading(data, features, roles) as rows:
        return Scorecard(_core.Scorecard.fit(model._core, rows, arguments))
