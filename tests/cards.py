"""Cards that use every kind of term and edit, for the tests of each way to deploy one."""

import functools
import warnings

import numpy as np
import optbin
import polars as pl
from scipy.special import expit

LEVELS = ["own", "Own", "o'wn", 'say "no"', "a\\b", "*/ <x> & --", " lead", "租", "a, b", "=1+1"]
TEXTS = {"x": "It's <too> high & */", "z": "It's <too> high & */", "home": '住宅 \\ "kind"'}
OUTPUTS = ["score", "probability", "grade", "reasons", "unseen"]


@functools.cache
def applicants(n=12_000, seed=0):
    rng = np.random.default_rng(seed)
    x, z, age = rng.normal(size=n), rng.integers(0, 9, n), rng.integers(18, 80, n)
    level, owns = rng.integers(0, len(LEVELS), n), rng.random(n) < 0.4
    risk = 0.7 * x + 0.15 * z - 0.02 * age + 0.15 * level - 0.5 * owns + 1.5 * (x > 0) * (z < 4)
    luck = rng.random(n)
    return pl.DataFrame(
        {
            "x": np.where(luck < 0.06, -999, np.where(luck > 0.94, np.nan, x)),
            "z": z,
            "age": age,
            "home": pl.Series(LEVELS).gather(level).scatter(np.arange(0, n, 17), None),
            "owns": owns,
            "y": rng.random(n) < expit(risk - 2),
        }
    )


@functools.cache
def fitted(method="woe", **scale):
    data = applicants()
    model = optbin.obwoe(data, "y", special_values={"x": [-999]}, pairs=[("x", "z")])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optbin.OptbinWarning)
        return optbin.scorecard(model, data, method=method, keep=model.features, **scale)


@functools.cache
def deployed(kind):
    """A wide PDO makes few whole points, and so many ties between reasons."""
    scale = {
        "whole": {"whole_points": True, "pdo": 4},
        "joint": {"method": "joint", "base_points": True},
        "fraud": {"higher_is": "riskier", "whole_points": True, "score_range": (0, 100)},
    }[kind]
    return (
        fitted(**scale)
        .calibrate(0.04, reason="long run")
        .set_points("age", 0, "neutral", reason="policy")
        .with_grades({"A'": 0.01, "<B>": 0.03, "C": 0.08, "D": 1})
        .with_reasons(codes=TEXTS, exclude=["age"])
    )


def deck_of(card):
    """The deck's rows and some real ones, with what the card gives in memory."""
    deck = card.test_deck().select(pl.exclude("^expected_.*$"))
    rows = pl.concat([deck, applicants(300, 1).select(deck.columns)], how="vertical_relaxed")
    return rows, rows.select(card.exprs(OUTPUTS))
