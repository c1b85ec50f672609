"""Ranking engines by held-out IV."""

import numpy as np
import optbin
import polars as pl
import pytest
from engine_cases import target_for
from support import N, rows


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    age = random.normal(size=4000)
    ids = [f"id{at}" for at in random.integers(0, 800, 4000)]
    return pl.DataFrame({"age": age, "id": ids, "y": target_for(age * age - 1, random)})


def test_every_engine_is_ranked_on_the_features_that_it_takes(loans):
    ranking = optbin.compare(loans, "y")
    assert ranking.columns == ["feature", "algorithm", "n_bins", "iv", "held_out_iv", "seconds"]
    for feature, kind in (("age", "numerical"), ("id", "categorical")):
        own = ranking.filter(feature=feature)
        assert sorted(own["algorithm"]) == sorted(
            optbin.algorithms().filter(kind=kind)["algorithm"]
        )
        assert own["held_out_iv"].is_sorted(descending=True) and own["seconds"].min() > 0
    for feature, algorithm, n_bins, iv, *_ in ranking.rows():
        binning = optbin.bin_feature(loans[feature], loans["y"], algorithm=algorithm)
        assert (n_bins, iv) == (binning.n_bins, binning.iv)


def test_held_out_iv_sees_through_noise_and_rewards_a_real_turn(loans):
    ranking = optbin.compare(loans, "y", algorithms=["auto", "mob"])
    noise = ranking.row(by_predicate=(pl.col("feature") == "id") & (pl.col("algorithm") == "mob"))
    assert noise[3] > 1 and abs(noise[4]) < 0.25
    age = ranking.filter(feature="age")
    assert age["algorithm"].to_list() == ["optimal", "mob"]
    assert age["held_out_iv"].to_list() == pytest.approx(age["iv"].to_list(), rel=0.15)


def test_held_out_iv_by_hand():
    # Whatever the folds, each trains on 80 rows of each pure value and meets only those again.
    data = rows({0: (0, 100), 1: (100, 0)})
    assert optbin.compare(data, "y", algorithms="bb")["held_out_iv"][0] == pytest.approx(
        2 * np.log(161)
    )


def test_the_seed_alone_moves_the_folds(loans):
    def held_out(**options):
        return optbin.compare(loans, "y", "age", ["cm"], **options)["held_out_iv"][0]

    assert held_out() == held_out(seed=0) != held_out(seed=1)
    assert held_out() != held_out(folds=3)


def test_frequencies_are_dealt_as_rows_and_sampling_weights_stay_whole():
    grouped = rows(N).group_by("x", "y").len().with_columns(pl.col("len") * 50).sort("x", "y")
    found = optbin.compare(
        grouped, "y", algorithms=["jedi"], weights="len", weight_type="frequency"
    )
    assert found["held_out_iv"][0] == pytest.approx(0.506079, abs=0.005)
    many = pl.concat([rows(N)] * 30).with_columns(w=0.19 + pl.col("x") * pl.col("y"))
    found = optbin.compare(many, "y", algorithms=["jedi"], weights="w")
    assert found["held_out_iv"][0] == pytest.approx(found["iv"][0], rel=0.02)
    assert found["iv"][0] > 0.6


def test_options_and_labels_reach_every_fit(loans):
    data = loans.with_columns(y=pl.col("y").replace_strict({1: "bad", 0: "good"})).to_pandas()
    options = {"event": "bad", "max_bins": 3, "monotonic_trend": "valley", "unseen": "error"}
    ranking = optbin.compare(data, "y", algorithms=["dp", "sketch"], sketch_k=10, **options)
    assert type(ranking) is type(data) and ranking["n_bins"].max() == 3
    expected = optbin.obwoe(data, "y", "age", algorithm="sketch", sketch_k=10, **options)["age"].iv
    age = ranking[ranking["feature"] == "age"].set_index("algorithm")
    assert age.loc["sketch", "iv"] == expected and age["held_out_iv"].min() > 0.8 * expected


def test_several_classes_are_summed(loans):
    noise = np.random.default_rng(1).normal(0, 2, 4000)
    data = loans.with_columns(y=np.digitize(loans["age"].to_numpy() + noise, [-1, 1]))
    ranking = optbin.compare(data, "y", "age", target_type="multiclass")
    assert sorted(ranking["algorithm"]) == ["jedi_mwoe", "optimal", "quantile"]
    assert ranking["held_out_iv"].to_list() == pytest.approx(ranking["iv"].to_list(), rel=0.25)
    assert optbin.compare(data, "y", "age", ["jedi_mwoe"]).height == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"folds": 1}, ValueError, "`folds` must be a whole number from 2 to 100"),
        ({"folds": 71}, ValueError, "the smallest class has 70 rows, too few for folds=71"),
        ({"algorithms": ["jedy"]}, ValueError, "did you mean `jedi`"),
        ({"algorithms": []}, ValueError, "`algorithms` is empty"),
        ({"algorithms": ["sab"]}, ValueError, "none of the algorithms takes .* use optimal, jedi"),
        ({"algorithms": ["bb"], "sketch_k": 20}, ValueError, "`sketch_k` is not a parameter"),
        ({"max_bin": 3}, ValueError, "did you mean `max_bins`"),
        ({"target_type": "continuous"}, ValueError, "nothing to compare"),
        ({"algorithm": "bb"}, TypeError, "does not take `algorithm`"),
        ({"data": rows(N).lazy()}, TypeError, "takes a table in memory"),
    ],
)
def test_bad_input_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        optbin.compare(**{"data": rows(N), "target": "y", **options})
