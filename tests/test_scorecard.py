"""Scaling, scoring on every path, reasons and the file."""

import json
import math
import pickle
import subprocess
import sys

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import K, N, S, Z, rows

quietly = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
CODES = {"bureau_score": [-999], "months_since_late": [-1, -2]}


def card_of(counts, **options):
    data = rows(counts)
    return optbin.scorecard(optbin.obwoe(data, "y", **options), data)


@pytest.fixture(scope="module")
def loans():
    return optbin.datasets.make_credit(20_000, seed=3).drop("noise", "branch", "loan_amount")


@pytest.fixture(scope="module")
def model(loans):
    return optbin.obwoe(loans, "default", special_values=CODES)


@pytest.fixture(scope="module", params=[False, True], ids=["exact", "whole"])
def card(request, model, loans):
    return optbin.scorecard(model, loans, 500, 20, 40, whole_points=request.param)


@pytest.fixture
def on_every_path(database, tmp_path):
    """Asserts the scores of some values of `x`."""

    def check(card, values, scores):
        frame = database.load(pl.DataFrame({"x": values}))
        card.save(tmp_path / "card.json")
        found = [
            card.score(frame),
            card.score(frame.to_pandas()),
            card.score(frame.lazy()).collect()["score"],
            [card.score_row({"x": value}) for value in values],
            optbin.load(tmp_path / "card.json").score(frame),
            pickle.loads(pickle.dumps(card)).score(frame),
            database.run(card.to_sql(database.dialect))["score"],
        ]
        for path in found:
            assert list(path) == pytest.approx(scores, abs=1e-4)

    return check


def score_at(woe, events, others):
    """With one feature the regression gives back each bin's own odds."""
    return 600 - 20 * math.log2(50 * math.exp(woe) * events / others)


def test_missing_and_special_values_keep_their_measured_woe(on_every_path):
    card = card_of(S, special_values=[-999, -888])
    on_every_path(
        card, [None, 1, -999, -888, 3], [475.4236, 550.5214, 487.1229, 455.4236, 498.8221]
    )


@quietly
def test_unseen_values_follow_their_policy(on_every_path):
    on_every_path(card_of(K), ["z", None], [521.4470, 521.4470])
    on_every_path(card_of(N), [None, 3], [521.4470, 498.8221])
    on_every_path(card_of(K, unseen="worst"), ["z"], [498.8221])


def test_an_edit_reaches_every_path(on_every_path):
    data = rows(N)
    card = optbin.scorecard(optbin.obwoe(data, "y").rebin("x", data, [2], reason="policy"), data)
    on_every_path(card, [1], [537.1729])
    assert card.probability({"x": [1]})[0] == pytest.approx(0.15)
    assert card.model.edits()["reason"].to_list() == ["policy"]


def test_a_value_at_a_cut_and_its_float32(on_every_path):
    data = rows(dict(zip([0.1, 0.2, 0.3], N.values(), strict=True)))
    card = optbin.scorecard(optbin.obwoe(data, "y").rebin("x", data, [0.1, 0.2]), data)
    on_every_path(card, [0.1], [score_at(-1.007641, 70, 230)])
    narrow = data.cast({"x": pl.Float32})
    card = optbin.scorecard(optbin.obwoe(narrow, "y").rebin("x", narrow, [0.1, 0.2]), narrow)
    for values in ([0.1], np.float32([0.1]), np.float32([0.1]).tolist()):
        on_every_path(card, values, [score_at(-1.007641, 70, 230)])


@quietly
def test_awkward_level_names(on_every_path):
    names = ["owner's, joint", "missing", "007", None]
    card = card_of(dict(zip(names, [*K.values(), (30, 20)], strict=True)))
    woe = [-1.280934, -0.470004, 0.510826, 1.321756, 0]
    on_every_path(card, [*names, "7"], [score_at(x, 100, 250) for x in woe])


def test_sql_gives_pythons_scores(database, card, loans):
    frame = database.load(loans[:1500])
    wanted = {"score": card.score(frame).to_frame(), "points": card.contributions(frame)}
    for output, table in {**wanted, "probability": card.probability(frame).to_frame()}.items():
        found = database.run(card.to_sql(database.dialect, output=output, keep="row"))
        assert_frame_equal(found, table, rel_tol=0, abs_tol=1e-12)


@pytest.mark.services
def test_a_spark_frame_is_scored_by_spark(spark, card, loans):
    frame = loans[:500].with_row_index("row").cast({"row": pl.Int64})
    table = spark.createDataFrame(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))
    for call in (card.score, card.probability, card.contributions):
        found = pl.from_arrow(call(table, keep="row").toArrow()).sort("row")
        assert_frame_equal(found, call(frame, "row"), check_dtypes=False, rel_tol=0, abs_tol=1e-12)


def test_unseen_values_warn_once_or_raise(tmp_path):
    with pytest.warns(optbin.OptbinWarning, match='column `x`.*2 rows: "z"') as caught:
        card_of(K).score({"x": ["z", "a", "z"]})
    assert len(caught) == 1
    card_of(K, unseen="error").save(tmp_path / "card.json")
    strict = optbin.load(tmp_path / "card.json")
    for call in (strict.score, strict.probability, strict.reasons):
        with pytest.raises(ValueError, match=r"column `x`.*never saw"):
            call({"x": ["z"]})
    assert "unseen" not in strict.points()["kind"]


def test_points_add_up_to_the_score(card, loans):
    points, ids = card.points(), card.model.transform(loans, "index")
    total = 0
    for name in card.features:
        own = points.filter(feature=name)
        total = total + ids[f"{name}_index"].replace_strict(own["bin_id"], own["points"])
    assert total.to_list() == card.score(loans).to_list()
    assert card.contributions(loans).sum_horizontal().to_list() == pytest.approx(total.to_list())


def test_pdo_points_double_the_odds(card, loans):
    probability = card.probability(loans).to_numpy()
    exact = 500 + 40 * np.log2((1 - probability) / probability / 20)
    whole = card.params["whole_points"]
    assert np.abs(card.score(loans) - exact).max() < (len(card.features) / 2 if whole else 1e-9)
    assert card.score(loans).dtype == (pl.Int64 if whole else pl.Float64)


def test_whole_points_are_the_exact_ones_rounded(model, loans):
    exact, whole = (optbin.scorecard(model, loans, whole_points=flag) for flag in (False, True))
    both = whole.points().with_columns(exact=exact.points()["points"])
    assert (both["points"] - both["exact"]).abs().max() < 1
    for own in both.sort("exact").partition_by("feature"):
        assert own["points"].is_sorted()
    assert whole.probability(loans).equals(exact.probability(loans))


def test_every_interface_agrees_to_the_last_bit(card, loans):
    some = loans.sample(300, seed=0)
    scores = card.score(some)
    assert [card.score_row(row) for row in some.iter_rows(named=True)] == scores.to_list()
    assert_frame_equal(some.select(card.exprs()), scores.to_frame(), check_exact=True)
    for call in (card.score, card.probability, card.contributions):
        assert_frame_equal(call(some.lazy(), keep="age").collect(), call(some, keep="age"))


def test_one_applicant_at_a_time():
    card = card_of(S, special_values=[-999, -888])
    values = [3, None, -888, 1, -999, 2]
    alone = [card.score(pl.DataFrame({"x": [value]})).item() for value in values]
    assert alone == card.score(pl.DataFrame({"x": values})).to_list()
    assert alone[:2] == pytest.approx([498.8221, 475.4236], abs=1e-4)


def test_pandas_keeps_its_index():
    data = rows(N).to_pandas().set_axis(range(1000, 700, -1))
    card = optbin.scorecard(optbin.obwoe(data, "y"), data)
    assert isinstance(card.points(), pd.DataFrame)
    assert isinstance(card.validate().bands(), pd.DataFrame)
    for result in (card.score(data), card.reasons(data), card.score(data, keep=True)):
        assert result.index.equals(data.index)


def test_no_rows_give_no_scores(card, loans):
    assert len(card.score(loans[:0])) == len(card.reasons(loans[:0])) == 0
    assert card.contributions(loans[:0]).width == len(card.features)


def test_reasons_are_the_largest_losses(card, loans):
    best = dict(card.points().drop_nulls("count").group_by("feature").agg(pl.max("points")).rows())
    reasons = card.with_reasons("best").reasons(loans[:200], top=4)
    for parts, found in zip(card.contributions(loans[:200]).rows(), reasons.rows(), strict=True):
        lost = [(name, best[name] - x) for name, x in zip(card.features, parts, strict=True)]
        lost = [pair if pair[1] else (None, None) for pair in sorted(lost, key=lambda p: -p[1])]
        # A loss is kept to 2^-34 points, so that every path breaks ties alike.
        expected = tuple(item for pair in lost[:4] for item in pair)
        assert found == pytest.approx(expected, abs=2**-34)


def test_the_best_row_has_no_reason():
    found = card_of(N).with_reasons("best").reasons({"x": [1, 3]}).rows()
    assert found == [(None, None), ("x", pytest.approx(20 * math.log2(6)))]


def test_reasons_are_measured_from_the_mean_points_of_the_cards_own_rows(model, loans, tmp_path):
    young = loans.filter(pl.col("age") < 40)
    card = optbin.scorecard(model, young, feature=["age", "utilisation"])
    lost = card.contributions(young).mean().to_numpy() - card.contributions(loans).to_numpy()
    found = card.reasons(loans, top=1)["points_lost_1"].fill_null(0).to_numpy()
    assert found == pytest.approx(lost.max(axis=1).clip(0), abs=1e-9)
    card.with_reasons("best").save(tmp_path / "card.json")
    assert optbin.load(tmp_path / "card.json").params["baseline"] == "best"


def test_weights_equal_repeats():
    data = rows(Z)
    packed = data.group_by("x", "y", maintain_order=True).len("w")
    full = optbin.scorecard(optbin.obwoe(data, "y", bin_cutoff=0.2), data)
    short = optbin.scorecard(
        optbin.obwoe(packed, "y", bin_cutoff=0.2, weights="w", weight_type="frequency"), packed
    )
    assert_frame_equal(short.coefficients(), full.coefficients(), rel_tol=1e-9, abs_tol=1e-9)
    assert_frame_equal(short.points(), full.points())
    assert_frame_equal(short.validate().bands(), full.validate().bands())


def test_a_row_of_weight_0_is_not_even_looked_up():
    data = rows({**K, "z": (1, 1)}).with_columns(w=(pl.col("x") != "z").cast(int))
    card = optbin.scorecard(optbin.obwoe(data, "y", weights="w", unseen="error"), data)
    assert_frame_equal(card.coefficients(), card_of(K).coefficients())


def test_the_event_label_and_other_sources_of_the_target():
    data = rows(N).with_columns(pl.col("y").replace_strict({1: "bad", 0: "good"}))
    model, wanted = optbin.obwoe(data, "y", event="bad"), card_of(N).points()
    assert_frame_equal(optbin.scorecard(model, data.lazy()).points(), wanted)
    assert_frame_equal(optbin.scorecard(model, data[["x"]], target=data["y"]).points(), wanted)
    with pytest.raises(ValueError, match="pass target="):
        optbin.scorecard(model, data, target=data["y"].to_list()).validate({"again": data})
    renamed = data.rename({"y": "outcome"})
    card = optbin.scorecard(model, renamed, target="outcome")
    assert card.validate({"again": renamed}).summary()["gini"].n_unique() == 1


def test_reload_in_a_fresh_process_without_scikit_learn(tmp_path):
    card_of(S, special_values=[-999, -888]).save(tmp_path / "card.json")
    script = (
        "import sys, json, optbin; card = optbin.load(sys.argv[1]); x = {'x': [1, -999, -888]};"
        "found = [*card.score(x), *card.probability(x), card.params['pdo']]; card.validate();"
        "assert not {'sklearn', 'scipy'} & set(sys.modules); print(json.dumps(found))"
    )
    found = json.loads(
        subprocess.check_output([sys.executable, "-c", script, tmp_path / "card.json"])
    )
    assert found == pytest.approx([550.5214, 487.1229, 455.4236, 0.1, 0.5, 0.75, 20], abs=1e-4)


def test_levels_keep_their_woe_in_a_fresh_process(tmp_path):
    card_of(K).save(tmp_path / "card.json")
    script = "import sys, optbin; print(*optbin.load(sys.argv[1]).model['x'].transform(['c']))"
    found = subprocess.check_output([sys.executable, "-c", script, tmp_path / "card.json"])
    assert float(found) == pytest.approx(0.784119, abs=1e-6)


def test_saving_changes_nothing(card, tmp_path):
    card.save(tmp_path / "card.json")
    assert optbin.load(tmp_path / "card.json") == card != card_of(N)


@pytest.mark.parametrize(
    "damage",
    [
        lambda card: card["terms"][0]["points"].pop(),
        lambda card: card["terms"][0]["points"].reverse(),
        lambda card: card["terms"][0]["log_odds"].reverse(),
        lambda card: card["method"]["woe"]["slopes"][0].update(coefficient=2),
        lambda card: card["terms"][0].update(feature="other"),
        lambda card: card["terms"].append(card["terms"][0]),
        lambda card: card["terms"].clear(),
        lambda card: card["scaling"].update(pdo=21),
        lambda card: card["scaling"].update(whole_points=True),
        lambda card: card["method"]["woe"]["intercept"].update(std_error=0),
        lambda card: card["development"]["counts"].pop(),
        lambda card: card["development"]["scores"].reverse(),
        lambda card: card.pop("intercept"),
        lambda card: card.update(extra=1),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, damage):
    card_of(N).save(path := tmp_path / "card.json")
    document = json.loads(path.read_text())
    damage(document["scorecard"])
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=r"card\.json.*inconsistent"):
        optbin.load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pdo": 0}, r"`pdo` \(0\) must be from"),
        ({"pdo": -20}, "`pdo`"),
        ({"odds": 0}, "`odds`"),
        ({"points": math.nan}, "`points`"),
        ({"wrong_sign": "flip"}, "choose one of drop, keep"),
        ({"stepwise": "sideways"}, "choose one of forward, backward"),
        ({"p_value": 0.01}, "needs stepwise=True"),
        ({"stepwise": True, "p_value": 5}, "`p_value`"),
        ({"stepwise": True, "max_features": 0}, "`max_features`"),
        ({"feature": "z"}, "no feature `z`"),
        ({"feature": []}, "no feature is left"),
        ({"target": "z"}, "no column `z` for the target"),
        ({"target": [0] * 300}, "both classes"),
        ({"target": [0, 1]}, "the target has 2"),
        ({"weights": [-1] * 300}, "negative"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        optbin.scorecard(optbin.obwoe(rows(N), "y"), rows(N), **options)


def test_bad_input_is_named(card, loans):
    amounts = optbin.obwoe(loans, "age", "income", target_type="continuous")
    with pytest.raises(ValueError, match="needs a binary target"):
        optbin.scorecard(amounts, loans)
    with pytest.raises(TypeError, match="what obwoe"):
        optbin.scorecard(loans, "default")
    with pytest.raises(ValueError, match="no column `age`"):
        card.score(loans.drop("age"))
    with pytest.raises(TypeError, match=r"column `age`.*now text"):
        card.score(loans.cast({"age": pl.String}))
    with pytest.raises(ValueError, match="`income` has 1 rows"):
        card.score({**loans.to_dict(), "income": [1.0]})
    with pytest.raises(ValueError, match="choose one of score, probability, points"):
        card.exprs("woe")
