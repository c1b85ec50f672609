"""Features of two columns: their tilings against brute force, and all that they reach."""

import functools
import pickle
import sqlite3
import warnings

import duckdb
import numpy as np
import optbin
import polars as pl
import pytest
from cards import applicants
from support import drawn, woe_and_iv

NAME = "a:b"


def grid_rows(seed, shape=(4, 4), slope=0.0):
    """Events and non-events of each cell, and their rows."""
    random = np.random.default_rng(seed)
    lean = slope * np.add.outer(np.arange(shape[0]), -np.arange(shape[1]))
    counts = random.integers(30, 150, shape)
    events = random.binomial(
        counts - 2, 1 / (1 + np.exp(0.7 - lean - random.normal(0, 0.6, shape)))
    )
    cells = [
        (a, b, y, n)
        for (a, b), e in np.ndenumerate(events + 1)
        for y, n in ((1, e), (0, counts[a, b] - e))
    ]
    table = pl.DataFrame(cells, ["a", "b", "y", "n"], orient="row")
    return events + 1, counts - events - 1, table


@functools.cache
def tilings(box, most):
    """Every tiling of a box by straight cuts into at most so many rectangles."""
    top, bottom, left, right = box
    halves = [((top, at, left, right), (at, bottom, left, right)) for at in range(top + 1, bottom)]
    halves += [((top, bottom, left, at), (top, bottom, at, right)) for at in range(left + 1, right)]
    found = {frozenset([box])}
    for first, second in halves if most > 1 else []:
        for own in tilings(first, most - 1):
            found |= {own | rest for rest in tilings(second, most - len(own))}
    return found


def has_trends(woe):
    return (np.diff(woe, axis=0) >= -1e-12).all() and (np.diff(woe, axis=1) <= 1e-12).all()


def brute_force(events, others, most, cutoff, trends=False):
    best, totals = 0.0, (events.sum(), others.sum())
    for tiling in tilings((0, events.shape[0], 0, events.shape[1]), most):
        boxes = [np.s_[a:b, c:d] for a, b, c, d in tiling]
        counts = [(events[box].sum(), others[box].sum()) for box in boxes]
        found = [woe_and_iv(*own, *totals) for own in counts]
        if (iv := sum(it[1] for it in found)) > best and min(map(sum, counts)) >= cutoff * sum(
            totals
        ):
            woe = np.zeros(events.shape)
            for box, (own, _) in zip(boxes, found, strict=True):
                woe[box] = own
            best = iv if not trends or has_trends(woe) else best
    return best


def pair_of(table, **options):
    options = {"weights": "n", "weight_type": "frequency", "min_bins": 1, **options}
    return optbin.obwoe(table, "y", [], pairs=[("a", "b")], **options)[NAME]


@pytest.mark.parametrize("seed", range(12))
def test_a_free_pair_is_the_best_of_all_tilings(seed):
    events, others, table = grid_rows(seed, [(4, 4), (3, 5), (5, 2)][seed % 3])
    most, cutoff = 3 + seed % 4, [0.02, 0.1][seed % 2]
    found = pair_of(table, max_bins=most, bin_cutoff=cutoff)
    assert found.iv == pytest.approx(brute_force(events, others, most, cutoff), abs=1e-12)


def test_trends_always_hold_and_cost_little():
    shares = []
    for seed in range(30):
        events, others, table = grid_rows(seed, slope=[0.3, 0.1, -0.1][seed % 3])
        own = {NAME: {"monotonic_trend": ["ascending", "descending"]}}
        found = pair_of(table, max_bins=5, bin_cutoff=0.03, overrides=own)
        cells = table.filter(y=1)
        assert has_trends(found.transform(cells).reshape(4, 4))
        best = brute_force(events, others, 5, 0.03, trends=True)
        shares.append(found.iv / best if best else 1)
    assert max(shares) < 1 + 1e-9 and min(shares) > 0.95 and np.mean(shares) > 0.995


def test_weights_act_as_repeated_rows():
    table = grid_rows(1)[2]
    repeated = table[np.repeat(np.arange(len(table)), table["n"])]
    assert pair_of(table).table().equals(pair_of(repeated, weights=None).table())


def loans(seed=0, n=12_000, effect=1.5):
    random = np.random.default_rng(seed)
    a, b = random.integers(18, 80, n).astype(float), random.normal(size=n).round(2)
    c = random.choice(["own", "rent", "it's, odd", "free"], n)
    a[random.random(n) < 0.2], b[random.random(n) < 0.04] = np.nan, -9
    log_odds = -1.5 + effect * ((a < 40) & (b > 0)) + (np.isnan(a) & (b > 0.5)) * effect
    log_odds += 0.3 * (c == "rent") + 0.3 * b.clip(-3)
    return pl.DataFrame({"a": a, "b": b, "c": c, "y": drawn(random, log_odds)}).fill_nan(None)


@pytest.fixture(scope="module")
def data():
    return loans()


@pytest.fixture(scope="module")
def model(data):
    return optbin.obwoe(data, "y", pairs=[("a", "b"), ("c", "a")], special_values={"b": [-9]})


def test_counts_are_those_of_the_rows_and_missing_values_are_crossed(model, data):
    table = model.table(NAME)
    ids = model.transform(data, "index")[f"{NAME}_index"]
    counted = data.group_by(ids).agg(pl.len(), pl.sum("y")).sort(ids.name)
    assert counted.rows() == table.select("bin_id", "count", "count_pos").rows()
    strips = table.filter(pl.col("bin").str.starts_with("a: Missing & b: ("))
    assert strips.height > 1 and set(strips["kind"]) == {"missing"}
    assert strips["share"].min() >= 0.05
    assert table.filter(pl.col("bin").str.ends_with("Special: -9")).height == 2
    assert model[NAME].n_bins <= 7 and table["bin"].is_unique().all()
    assert model.summary()["type"].to_list()[-2:] == ["pair", "pair"]


@pytest.mark.parametrize("output", ["woe", "bin", "index"])
def test_every_path_gives_the_same(model, data, output, tmp_path):
    rows = pl.concat([data.head(400), data.head(3).with_columns(c=pl.lit("new"))]).drop("y")
    model = model.merge(NAME, [0, 3])
    model.save(tmp_path / "model.json")
    lite = sqlite3.connect(":memory:")
    lite.execute("CREATE TABLE rows (a REAL, b REAL, c TEXT)")
    lite.executemany("INSERT INTO rows VALUES (?, ?, ?)", rows.rows())
    with pytest.warns(optbin.OptbinWarning, match="never saw"):
        wanted = model.transform(rows, output)
        found = [
            rows.select(model.exprs(output)),
            pl.DataFrame([model.transform_row(row, output) for row in rows.rows(named=True)]),
            optbin.load(tmp_path / "model.json").transform(rows, output),
            pickle.loads(pickle.dumps(model)).transform(rows, output),
            duckdb.sql(model.to_sql("duckdb", "rows", output=output, keep=False)).pl(),
        ]
    for table in found:
        assert table.rows() == wanted.rows()
    in_lite = lite.execute(model.to_sql("sqlite", "rows", output=output, keep=False)).fetchall()
    assert in_lite == [pytest.approx(row) for row in wanted.rows()]
    assert wanted[-1, f"c:a_{output}"] == {"woe": 0, "bin": "Unseen", "index": -1}[output]


def test_a_lazy_frame_and_another_order_give_the_same_pairs(model, data):
    for other in (data.lazy(), data.reverse()):
        found = optbin.obwoe(other, "y", pairs=[("a", "b"), ("c", "a")], special_values={"b": [-9]})
        assert found == model


def test_edits_monitoring_and_screening(model, data):
    before, merged = model.table(NAME), model.merge(NAME, [1, 2], reason="alike")
    assert merged.table(NAME)["count"][1] == before["count"][1:3].sum()
    assert merged.edits()["reason"].to_list() == ["alike"]
    later = loans(1)
    ids = model.transform(later, "index")[f"{NAME}_index"].to_numpy()
    p, q = np.bincount(ids) / len(ids), before["share"].to_numpy()
    assert model.psi(later).filter(feature=NAME)["psi"][0] == pytest.approx((p - q) @ np.log(p / q))
    assert model.refit(later).table(NAME)["count"].to_list() == np.bincount(ids).tolist()
    assert model.update(data, NAME, max_bins=3)[NAME].n_bins == 3
    assert model.update(data, ("b", "c")).features[-1] == "b:c"
    chosen, woe = model.select(data), model.transform(data)
    assert NAME in chosen.features
    for first, second, found in chosen.correlations().rows():
        wanted = np.corrcoef(woe[f"{first}_woe"], woe[f"{second}_woe"])[0, 1]
        assert found == pytest.approx(wanted, abs=1e-4)
    for edit in (
        lambda: model.rebin(NAME, data, [1]),
        lambda: model.split(NAME, data, 0),
        lambda: model.move(NAME, None, into=0),
    ):
        with pytest.raises(ValueError, match="is a pair, for which"):
            edit()


@pytest.mark.filterwarnings("ignore:dropped from the scorecard")
@pytest.mark.parametrize("method", ["woe", "joint"])
def test_a_pair_is_a_term_of_a_card(model, data, method, tmp_path):
    card = optbin.scorecard(model, data, method=method)
    assert NAME in card.features
    assert card.contributions(data).sum_horizontal().to_numpy() == pytest.approx(card.score(data))
    assert NAME in card.reasons(data)["reason_1"]
    card.report(tmp_path / "card.html", {"later": loans(1)})
    assert (
        model[NAME].table()["bin"][0].replace("&", "&amp;") in (tmp_path / "card.html").read_text()
    )


def wide(seed, effect, n=20_000, width=40):
    """Correlated features with curved effects, two of which may interact."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, width)) + 0.6 * random.normal(size=(n, 1))
    log_odds = -2 + 0.7 * x[:, 0] + 0.4 * np.abs(x[:, 1]) - 0.5 * np.tanh(x[:, 2:6]).sum(axis=1)
    log_odds += effect * np.sign(x[:, 17]) * np.sign(x[:, 31])
    return pl.DataFrame(x).with_columns(y=drawn(random, log_odds))


def test_the_search_finds_a_planted_pair_and_none_in_additive_data():
    def found(data):
        return [it for it in optbin.obwoe(data, "y", pairs=3).features if ":" in it]

    assert found(wide(0, 0.25)) == ["column_17:column_31"]
    assert sum(bool(found(wide(seed, 0))) for seed in range(20)) <= 1


def test_a_joint_card_gains_by_real_pairs_only():
    def card(data, **options):
        model = optbin.obwoe(data, "y", special_values={"b": [-9]})
        return optbin.scorecard(model, data, method="joint", **options)

    train, test = loans(), loans(1)
    plain, paired = card(train), card(train, pairs=5)
    assert [it for it in paired.features if ":" in it] == [NAME]
    gini = [it.validate({"test": test}).summary()["gini"][1] for it in (plain, paired)]
    assert gini[1] > gini[0] + 0.015
    assert card(train.reverse(), pairs=5) == paired == pickle.loads(pickle.dumps(paired))
    assert NAME in card(train, pairs=[("a", "b")]).features
    additive = loans(effect=0)
    assert card(additive, pairs=5) == card(additive)


def test_an_explicit_trend_holds_on_a_cards_pair(data):
    own = {"a": {"monotonic_trend": "descending"}, "b": {"monotonic_trend": "ascending"}}
    model = optbin.obwoe(data, "y", special_values={"b": [-9]}, overrides=own)
    card = optbin.scorecard(model, data, method="joint", pairs=[("a", "b")], keep="a")
    assert NAME in card.features
    a, b = np.meshgrid(np.arange(18.0, 80), np.linspace(-3, 3, 61), indexing="ij")
    scores = card.score({"a": a.ravel(), "b": b.ravel(), "c": ["own"] * a.size})
    assert has_trends(scores.to_numpy().reshape(a.shape))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": [("a", "a")]}, "one column twice"),
        ({"pairs": [("a", "bb")]}, "no column `bb`"),
        ({"pairs": [("a", "y")]}, "is the target"),
        ({"pairs": [("a", "b"), ("b", "a")]}, "listed twice"),
        ({"pairs": [("b", "c")]}, "name of a column"),
        ({"pairs": ("a", "b")}, "a list such as"),
        ({"pairs": -1}, "at least 1"),
        ({"pairs": [("a", "none")]}, "no values of its own"),
        ({"pairs": [("a", "b")], "overrides": {NAME: {"cut_step": 5}}}, "no meaning for a pair"),
        (
            {"pairs": [("a", "c")], "overrides": {"a:c": {"monotonic_trend": ["none", "peak"]}}},
            "have no order",
        ),
    ],
)
def test_bad_pairs_are_refused(data, options, message):
    data = data.with_columns(pl.lit(1).alias("b:c"), none=pl.lit(None, pl.Float64))
    with pytest.raises((ValueError, TypeError), match=message):
        optbin.obwoe(data, "y", special_values={"b": [-9]}, **options)


def test_a_limit_between_neighbours_yields_aloud_in_a_pair():
    data = applicants().select("age", "z", "y")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optbin.OptbinWarning)
        model = optbin.obwoe(data, "y", pairs=[("age", "z")], max_p_value=0.01)
    assert model["age:z"].status == "max_p_value_yielded"


def test_a_listed_pair_can_be_kept():
    data, pairs = applicants().select("age", "z", "y"), [("age", "z")]
    model = optbin.obwoe(data, "y")
    card = optbin.scorecard(model, data, method="joint", pairs=pairs, keep="age:z", max_features=1)
    assert card.features == ["age:z"]


@pytest.mark.parametrize("seed", range(4))
def test_a_dropped_copy_is_in_no_pair(seed):
    data = applicants(seed=seed).filter(pl.col("x").is_between(-9, 9)).select("x", "z", "y")
    data = data.with_columns(minus_x=-pl.col("x").round(1), x=pl.col("x").round(1))
    with pytest.warns(optbin.OptbinWarning, match="duplicates: `minus_x`"):
        card = optbin.scorecard(optbin.obwoe(data, "y"), data, method="joint", pairs=3)
    assert "x:z" in card.features and "minus_x" not in " ".join(card.features)
