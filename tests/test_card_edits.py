"""Calibration, scales, overrides, grades, counterfactuals and reject inference."""

import itertools
import math

import numpy as np
import optbin
import polars as pl
import pytest
from cards import applicants, deck_of, deployed, fitted
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
DATA = applicants()


def gini(card, data=DATA):
    return 2 * roc_auc_score(data["y"], -card.score(data).to_numpy()) - 1


def implied(card, scores):
    return expit((card.params["offset"] - np.asarray(scores)) / card.params["factor"])


@pytest.mark.parametrize("method", ["woe", "joint"])
@pytest.mark.parametrize("rate", [1e-4, 0.02, 0.9])
def test_the_mean_probability_is_the_rate_and_the_anchor_holds(method, rate):
    other = applicants(5000, 3).drop("y")
    for card, rows in [
        (fitted(method).calibrate(rate), DATA),
        (fitted(method).calibrate(0.5).calibrate(rate, other), other),
        (fitted(method).calibrate(rate, other.lazy()), other),
    ]:
        found = card.probability(rows).to_numpy()
        assert found.mean() == pytest.approx(rate, abs=1e-9)
        assert found == pytest.approx(
            1 / (1 + 50 * 2 ** ((card.score(rows) - 600) / 20).to_numpy())
        )


def test_whole_points_come_as_near_to_the_rate_as_they_can():
    card = fitted(whole_points=True).calibrate(0.03)
    scores = card.score(DATA).to_numpy()
    misses = [abs(implied(card, scores + k).mean() - 0.03) for k in (0, -1, 1)]
    assert scores.dtype == np.int64 and np.argmin(misses) == 0


def test_a_prior_undoes_an_oversample():
    card = fitted()
    moved = logit(card.calibrate(prior=0.01).probability(DATA)) - logit(card.probability(DATA))
    assert moved.to_numpy() == pytest.approx(logit(0.01) - logit(DATA["y"].mean()))


def test_scales():
    plain, base, fraud = fitted(), fitted(base_points=True), fitted(higher_is="riskier")
    assert base.score(DATA).to_numpy() == pytest.approx(plain.score(DATA).to_numpy())
    assert base.points()["kind"][0] == "base"
    log_odds = logit(plain.probability(DATA).to_numpy())
    assert np.polyfit(log_odds, fraud.score(DATA), 1)[0] == pytest.approx(20 / math.log(2))
    for whole in (False, True):
        ranged = fitted(score_range=(300, 850), whole_points=whole).points()
        ends = ranged.group_by("feature").agg(low=pl.min("points"), high=pl.max("points"))
        assert [ends["low"].sum(), ends["high"].sum()] == pytest.approx(
            [300, 850], abs=3 * whole + 1e-9
        )
        assert ends["low"].sum() >= 300 - 1e-9 and ends["high"].sum() <= 850 + 1e-9


@pytest.mark.parametrize("feature", ["x", "age", "home"])
def test_an_override_moves_one_bin_and_logs_the_gini(feature):
    card = fitted()
    old = card.points().filter(feature=feature, bin_id=1)["points"][0]
    new = card.set_points(feature, 1, old - 25, DATA, reason="policy")
    inside = card.model.transform(DATA, "index")[f"{feature}_index"] == 1
    assert (card.score(DATA) - new.score(DATA)).to_numpy() == pytest.approx(25 * inside.to_numpy())
    assert new.probability(DATA).to_numpy() == pytest.approx(implied(new, new.score(DATA)))
    logged = new.edits().select("reason", "gini_before", "gini_after").row(0)
    assert logged == pytest.approx(("policy", gini(card), gini(new)), abs=1e-6)
    estimate = card.set_points(feature, 1, old - 25).edits()["gini_after"][0]
    assert estimate == pytest.approx(gini(new), abs=0.002)


@pytest.mark.parametrize("scale", [{}, {"whole_points": True}, {"higher_is": "riskier"}])
def test_grades_follow_the_probability_that_a_score_stands_for(scale):
    bounds = {"A": 0.05, "B": 0.2, "C": 0.5, "D": 1}
    card = fitted(**scale).with_grades(bounds)
    expected = np.searchsorted(list(bounds.values()), implied(card, card.score(DATA)))
    assert card.grade(DATA).to_list() == ["ABCD"[at] for at in expected]


def test_found_grades_have_rising_rates():
    card = fitted().with_grades(6)
    rates = dict(DATA.group_by(card.grade(DATA)).agg(pl.mean("y")).rows())
    found = [rates[name] for name in card.grades()["grade"]]
    assert len(found) == 6 and found == sorted(found)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda card: card.calibrate(2), r"rate.*\(2\).*0\.02"),
        (lambda card: card.calibrate(prior=0), "prior"),
        (lambda card: card.calibrate(math.nan), "rate"),
        (lambda card: card.calibrate(), "either"),
        (lambda card: card.with_grades({"A": 0.2, "B": 0.1, "C": 1}), "B"),
        (lambda card: card.with_grades({"A": 0, "B": 1}), "A"),
        (lambda card: card.with_grades({"A": 0.2, "B": 5}), "B"),
        (lambda card: card.grade(DATA), "with_grades"),
        (lambda card: card.set_points("agee", 0, 1), "agee.*age"),
        (lambda card: card.set_points("age", 99, 1), "age.*99"),
        (lambda card: card.set_points("age", 0, math.inf), "age.*inf"),
        (lambda card: card.with_reasons(exclude=["nope"]), "nope"),
        (lambda card: card.counterfactuals(DATA, 500, {"home": "up"}), "home"),
        (lambda card: card.counterfactuals(DATA, 500, {"x": "left"}), "x.*left"),
        (lambda card: optbin.infer_rejects(card, DATA, DATA, uplift=0), "uplift"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call(fitted())


@pytest.mark.parametrize("kind", ["whole", "joint", "fraud"])
def test_counterfactuals_equal_brute_force(kind):
    card, rows = deployed(kind), applicants(400, 5).filter(pl.col("x").is_between(-9, 9))[:60]
    sign = -1 if kind == "fraud" else 1
    cutoff = card.score(DATA).quantile(0.5 + sign * 0.42)
    found = card.counterfactuals(rows, cutoff, {"x": "down", "z": "any", "age": "up"})
    xs = [x for x in deck_of(card)[0]["x"].unique() if x is not None and -9 < x < 9]
    for row, (changes, score) in zip(
        rows.rows(named=True), found.select("changes", "new_score").rows(), strict=True
    ):
        own = (row["x"], row["z"], row["age"])
        lower = [x for x in xs if x < row["x"]]
        tried = list(itertools.product([row["x"], *lower], range(9), range(row["age"], 81)))
        table = pl.DataFrame(tried, ["x", "z", "age"], orient="row").with_columns(
            home=pl.lit(row["home"], pl.String), owns=row["owns"]
        )
        moved = (np.array(tried) != own).sum(axis=1)
        scores = card.score(table).to_numpy()
        passes = scores >= cutoff if sign > 0 else scores < cutoff
        assert changes == (moved[passes].min() if passes.any() else None)
        assert changes is None or score in scores[passes & (moved == changes)]
    assert set(found["changes"]) >= {0, 1, 2}


@pytest.mark.parametrize("seed", range(8))
def test_counterfactuals_equal_brute_force_among_many_pairs(seed):
    rng, names = np.random.default_rng(seed), list("abcdefg")
    grid = np.array(list(itertools.product(range(4), repeat=len(names))))
    table = pl.DataFrame(grid, names, orient="row")
    pairs = rng.permutation(list(itertools.combinations(range(6), 2)))[: 2 + 2 * seed]
    risk = sum(rng.normal(size=(4, 4))[grid[:, a], grid[:, b]] for a, b in pairs) / len(pairs)
    y = rng.random(len(grid)) < expit(2 * risk + rng.normal(size=4)[grid[:, 6]] / 2)
    table = table.with_columns(y=y)
    model = optbin.obwoe(table, "y", pairs=[(names[a], names[b]) for a, b in pairs])
    sign, side = [(1, "safer"), (-1, "riskier")][seed % 2]
    scale = {"whole_points": seed % 4 > 1, "higher_is": side}
    card = optbin.scorecard(model, table, wrong_sign="keep", **scale)
    read = {name for term in card.features for name in term.split(":")}
    ways = {name: str(rng.choice(["any", "any", "up", "down"])) for name in sorted(read)}
    way = np.array([ways.get(name, "") for name in names])
    scores, rows = sign * card.score(table).to_numpy(), rng.choice(len(grid), 100)
    cutoff = np.quantile(scores, 0.99, method="lower")
    passes = scores >= cutoff if sign > 0 else scores > cutoff
    found = card.counterfactuals(table[rows], sign * cutoff, ways)["changes"]
    for row, changes in zip(rows, found, strict=True):
        steps = grid[passes] - grid[row]
        allowed = (steps == 0) | (way == "any") | (way == np.where(steps > 0, "up", "down"))
        assert changes == min((steps[allowed.all(axis=1)] != 0).sum(axis=1), default=None)
    assert found.max() >= 3


def test_fuzzy_inference_splits_each_reject_by_its_raised_odds():
    card, rejects = fitted(), applicants(500, 7).drop("y")
    both = optbin.infer_rejects(card, DATA, rejects, uplift=3)
    assert both.filter(~pl.col("inferred")).drop("inferred", "weight").equals(DATA)
    inferred = both.filter("inferred")
    assert inferred["weight"].sum() == pytest.approx(500)
    expected = expit(logit(card.probability(rejects).to_numpy()) + math.log(3))
    assert inferred.filter("y")["weight"].to_numpy() == pytest.approx(expected)
    assert "inferred" not in optbin.obwoe(both, "y", weights="weight").features
    with pytest.raises(ValueError, match='weights="weight"'):
        optbin.obwoe(both, "y")


def test_a_column_that_the_rejects_lack_does_not_mark_them():
    accepts = DATA.with_columns(months_on_book=12)
    with pytest.warns(optbin.OptbinWarning, match="only the accepts have `months_on_book`"):
        both = optbin.infer_rejects(fitted(), accepts, DATA[:50].drop("y"))
    assert both.columns == [*DATA.columns, "weight", "inferred"]


@pytest.mark.parametrize("scale", [{}, {"whole_points": True}, {"higher_is": "riskier"}])
def test_found_grades_keep_their_rows_through_a_calibration(scale):
    card = fitted(**scale).with_grades(6)
    moved = card.calibrate(0.01)
    assert moved.grade(DATA).equals(card.grade(DATA))
    bounds = dict(moved.grades().select("grade", "max_pd").rows())
    limits = np.array([bounds[grade] for grade in moved.grade(DATA)])
    assert (implied(moved, moved.score(DATA)) <= limits + 1e-12).all() and bounds["A"] < 0.01


def test_slips_between_scores_rates_and_priors_are_named():
    with pytest.raises(ValueError, match="leave out `data`, or give `rate`"):
        fitted().calibrate(prior=0.03, data=DATA)
    with pytest.warns(optbin.OptbinWarning, match="`cutoff` .0.1. is a score"):
        fitted().counterfactuals(DATA[:3], 0.1, {"x": "any"})


def test_parcelling_raises_the_rate_of_each_band():
    safe = DATA.filter(fitted().probability(DATA) < 0.2)
    both = optbin.infer_rejects(fitted(), safe, safe.drop("y"), "parcelling", 2)
    rates = dict(both.group_by("inferred").agg(pl.mean("y")).rows())
    assert both.height == 2 * safe.height
    assert rates[True] == pytest.approx(2 * rates[False], abs=0.003)
