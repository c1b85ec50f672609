"""Seeded random damage to files and tables, and random frames for the joint fit.

Each case must work or be refused in words. `FUZZ_CASES` sets how many there are.
"""

import contextlib
import json
import math
import os
import pickle
import random

import numpy as np
import optbin
import polars as pl
import pytest
from cards import applicants, deployed

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
CASES = int(os.environ.get("FUZZ_CASES", "150"))
ODD = [None, 0, 1, -1, 2, 7, 70_000, 2**63, 0.5, -0.0, 1e308, -1e308, 5e-324, "", "x", True, [], {}]
CELLS = [
    *ODD[:-1],
    math.nan,
    math.inf,
    "[",
    "[1, 1]",
    "[null]",
    '[{"date": 1}]',
    "special",
    "unseen",
]


def use(card, rows):
    """A card that was accepted gives finite scores, and every other call works or is refused."""
    assert pickle.loads(pickle.dumps(card)) == card
    with contextlib.suppress(ValueError, TypeError):
        assert card.score(rows).is_finite().all()
    feature = card.features[0]
    for call in (
        lambda: repr(card),
        lambda: card.reasons(rows),
        lambda: card.with_reasons(card.params["points"] - 60).reason_codes(),
        lambda: card.to_sql("duckdb", output=["score", "reasons", "grade"]),
        card.to_pmml,
        card.test_deck,
        card.importance,
        card.coefficients,
        card.model.table,
        lambda: card.calibrate(0.1).set_points(feature, 0, 1).with_grades(3),
        lambda: card.validate({"new": rows}, target="y").findings(),
        lambda: card.counterfactuals(rows, 500, {card.model[feature].columns[0]: "any"}),
    ):
        with contextlib.suppress(ValueError, TypeError):
            call()


def damage(node, luck):
    """Changes one thing in a JSON document, at any depth."""
    key = luck.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if isinstance(node[key], dict | list) and node[key] and luck.random() < 0.9:
        damage(node[key], luck)
    elif luck.random() < 0.2:
        del node[key]
    elif isinstance(node, list) and luck.random() < 0.2:
        node.append(node[key])
    else:
        node[key] = luck.choice(ODD)


@pytest.mark.parametrize("kind", ["whole", "joint"])
def test_a_damaged_card_is_refused_or_usable(kind, tmp_path):
    path, opened = tmp_path / "card.json", 0
    deployed(kind).save(path)
    text = path.read_text("utf-8")
    for seed in range(CASES):
        document, luck = json.loads(text), random.Random(seed)
        damage(document["scorecard"] if seed % 3 else document["features"], luck)
        path.write_text(json.dumps(document))
        try:
            card = optbin.load(path)
        except ValueError:
            continue
        opened += 1
        use(card, applicants(200, 1))
    assert 0 < opened < CASES


def test_a_damaged_table_of_points_is_refused_or_usable():
    table, opened = deployed("joint").points(), 0
    for seed in range(CASES):
        rows, luck = table.to_dicts(), random.Random(seed)
        for _ in range(luck.randint(1, 3)):
            row, name = luck.choice(rows), luck.choice([*table.columns[:8], *table.columns])
            row[name] = luck.choice(CELLS) if luck.random() < 0.5 else luck.choice(rows)[name]
        if seed % 5 == 0:
            rows.pop(luck.randrange(len(rows)))
        try:
            card = optbin.from_points({name: [it[name] for it in rows] for name in table.columns})
        except (ValueError, TypeError):
            continue
        opened += 1
        use(card, applicants(200, 1))
    assert 0 < opened < CASES


def random_column(luck, signal):
    size = len(signal)
    values = signal * luck.choice([0, 1, 1, 50]) + luck.normal(size=size)
    column = pl.Series(values * luck.choice([1, 1, 1e-300, 1e300]))
    column = luck.choice(
        np.array(
            [column, column.sign(), column > 0, column.rank() // luck.integers(1, 40), None], object
        )[:-1]
    )
    column = column.cast(pl.String) + "a" if luck.random() < 0.25 else column
    return column.scatter(np.flatnonzero(luck.random(size) < luck.choice([0, 0, 0.1, 0.99])), None)


def test_any_frame_gives_a_sound_joint_card_or_a_refusal():
    fitted = 0
    for seed in range(CASES):
        luck = np.random.default_rng(seed)
        signal = luck.normal(size=luck.choice([5, 40, 300, 1500]))
        y = signal + luck.choice([0, 1, 3]) * luck.normal(size=len(signal)) > luck.choice([0, 2])
        data = pl.DataFrame(
            {f"x{at}": random_column(luck, signal) for at in range(luck.integers(1, 5))}
        )
        data = data.with_columns(y=y, w=luck.random(len(y)) ** luck.choice([1, 20]))
        weights, most = [None, "w"][seed % 2], int(luck.choice([2, 7, 30]))
        limits = {"max_bins": most, "bin_cutoff": [None, 0, 0.3][seed % 3], "weights": weights}
        missing = str(luck.choice(["separate", "nearest", "worst"]))
        try:
            model = optbin.obwoe(data, "y", data.columns[:-2], missing=missing, **limits)
            card = optbin.scorecard(model, data, method="joint", pairs=int(luck.choice([0, 2])))
        except ValueError:
            continue
        fitted += 1
        rates = [
            np.average(it, weights=weights and data["w"]) for it in (card.probability(data), y)
        ]
        assert rates[0] == pytest.approx(rates[1], abs=1e-3), seed
        assert card.model.table().filter(kind="regular")["feature"].unique_counts().max() <= most
        use(card, data)
    assert fitted > CASES / 4
