"""From a model and its rows to a scorecard."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any, Literal

from optbin import _core
from optbin._frames import names_of
from optbin._model import Model
from optbin._notices import warn
from optbin._recount import roles_of
from optbin._scorecard.card import Scorecard
from optbin._scorecard.distribution import Distribution
from optbin._scorecard.regression import Regression, p_value
from optbin._scorecard.rows import Rows, look_up, read
from optbin._scorecard.selection import Rules, Selection
from optbin._values import require_type

MAX_FEATURES = 2000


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
    wrong_sign: Literal["drop", "keep"] = "drop",
    stepwise: bool | Literal["forward", "backward"] = False,
    p_value: float | None = None,
    max_features: int | None = None,
) -> Scorecard:
    """Fit an unpenalised logistic regression to a model's WoE, and scale it to points.

    Args:
        model: The bins, from `obwoe`, with any edits.
        data: The rows to fit. Of a LazyFrame, the columns in use are collected.
        points: The score at `odds`. A higher score is a lower risk.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        whole_points: Whether to round each bin's points.
        feature: The candidates; by default every binned feature.
        target: A column's name or one value per row; by default the column of the model's fit.
        weights: Likewise. False counts each row once.
        wrong_sign: What to do with a feature whose coefficient would be negative.
        stepwise: Select step by step, from none ("forward" or True) or from all ("backward").
        p_value: With `stepwise`, the p-value below which a feature enters and stays; 0.05 if unset.
        max_features: With `stepwise`, the most features.

    Raises:
        ValueError: If the features separate the target perfectly, or none is left.
    """
    binnings = _candidates(model, feature)
    names = [binning.feature for binning in binnings]
    require_type("a number", points=points, odds=odds, pdo=pdo)
    require_type("True or False", whole_points=whole_points)
    scale = _core.Scale(points, odds, pdo, whole_points)
    rules = Rules.checked(wrong_sign, stepwise, p_value, max_features)
    roles = roles_of(model._core, data, target, weights)
    rows = read(model._core, names, data, roles)
    regression = _regression(binnings, rows)
    selection = Selection(regression, names, rules)
    active = selection.point.active
    if not active:
        reasons = [f"`{name}`: {note}" for name, (_, note) in selection.dropped.items()]
        raise ValueError(f"no feature is left for the scorecard. {_some(reasons)}")

    values, errors = selection.point.estimates()
    estimates = [{"coefficient": b, "std_error": s} for b, s in zip(values, errors, strict=True)]
    tables = scale.points(model._core, values[0], [(names[at - 1], values[at]) for at in active])
    columns = [rows.columns[at - 1] for at in active]
    scores = look_up([binnings[at - 1] for at in active], tables, columns, summed=True, quiet=True)
    unnamed = set(model.features).difference(names)
    dropped = dict.fromkeys(unnamed, ("not_chosen", "it was not in feature=")) | selection.dropped
    record = {
        "origin": model._origin | roles.origin(),
        "scaling": json.loads(scale.to_json()),
        "selection": asdict(rules),
        "intercept": estimates[0],
        "terms": [
            {"feature": names[at - 1], "estimate": estimates[at], "vif": vif, "points": table}
            for at, vif, table in zip(active, regression.vif(active), tables, strict=True)
        ],
        "dropped": [
            {"feature": name, "reason": dropped[name][0], "note": dropped[name][1]}
            for name in model.features
            if name in dropped
        ],
        "development": Distribution.of(scores, rows, scale).to_json(),
    }
    warn(_warnings(record))
    return Scorecard(_core.Scorecard(model._core, json.dumps(record)))


def _candidates(model: Model, feature: Any) -> list[_core.Binning]:
    if not isinstance(model, Model):
        raise TypeError(f"`model` must be what obwoe() returns, not a {type(model).__name__}")
    names = model.features if feature is None else dict.fromkeys(names_of(feature))
    binnings = [model._core.binning(name) for name in names]
    if not binnings:
        raise ValueError("no feature is left for the scorecard: none was given that has bins")
    if len(binnings) > MAX_FEATURES:
        raise ValueError(
            f"there are {len(binnings)} candidates, past the limit of {MAX_FEATURES}; "
            "screen them with model.select() first"
        )
    if (kind := binnings[0].target_type) != "binary":
        raise ValueError(f"a scorecard needs a binary target, and this model's is {kind}")
    return binnings


def _regression(binnings: list[_core.Binning], rows: Rows) -> Regression:
    if rows.events is None or rows.events.all() or not rows.events.any():
        raise ValueError("a scorecard needs a target with rows of both classes")
    tables = [binning.slot_values("woe", 0) for binning in binnings]
    woe = look_up(binnings, tables, rows.columns, summed=False)
    weights = None if rows.weights is None else rows.weights * (rows.size / rows.weights.sum())
    return Regression(woe, rows.events, weights)


def _warnings(record: dict[str, Any]) -> list[str]:
    """Of what the user did not ask for."""
    messages = []
    unasked = {"duplicate": "as duplicates", "separation": "for separation"}
    if not record["selection"]["stepwise"]:
        unasked["wrong_sign"] = "for the wrong sign"
    for reason, words in unasked.items():
        if found := [it for it in record["dropped"] if it["reason"] == reason]:
            notes = _some([f"`{it['feature']}`: {it['note']}" for it in found])
            messages.append(f"dropped from the scorecard {words}: {notes}. See dropped()")
    for term in record["terms"]:
        value, error = term["estimate"].values()
        if value < 0:
            messages.append(
                f"column `{term['feature']}`: its coefficient has the wrong sign ({value:.3g}, "
                f"p = {p_value(value / error):.2g}), so its riskier bins get more points"
            )
    return messages


def _some(notes: list[str]) -> str:
    return "; ".join(notes[:5]) + (f"; and {len(notes) - 5} more" if len(notes) > 5 else "")
