"""The joint card, against known effects, statsmodels, held-out rows and recounts by hand."""

import pickle
import subprocess
import sys

import numpy as np
import optbin
import polars as pl
import pytest
import statsmodels.api as sm
from matplotlib.figure import Figure
from sklearn.metrics import log_loss, roc_auc_score
from statsmodels.stats.proportion import proportions_ztest
from support import N, drawn, real, rows

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
FACTOR = 20 / np.log(2)


def table(n=20_000, seed=0):
    """`a` and `b` are correlated, `c` has a valley and gaps, `d` has levels and `noise` nothing."""
    random = np.random.default_rng(seed)
    a, b, c, noise = random.normal(size=(4, n))
    b, level, is_gap = 0.7 * (a + b), random.integers(0, 8, n), random.random(n) < 0.1
    log_odds = -2 + 0.6 * a + 0.8 * (b > 0.5) + np.where(is_gap, 1, 0.2 * c * c) + 0.15 * level - 1
    columns = {"a": a, "b": b, "c": np.where(is_gap, np.nan, c), "noise": noise}
    names = pl.Series(list("stuvwxyz")).gather(level)
    return pl.DataFrame({**columns, "d": names, "y": drawn(random, log_odds)})


def joint(data, binning=None, **options):
    model = optbin.obwoe(data, "y", **binning or {})
    return optbin.scorecard(model, data, method="joint", **options)


def points(card, feature, kind="regular"):
    return card.points().filter(feature=feature, kind=kind)["points"].to_numpy()


def test_it_beats_the_regression_on_later_rows_and_is_calibrated():
    data, later = table(), table(200_000, 1)
    card, plain = joint(data), optbin.scorecard(optbin.obwoe(data, "y"), data)
    assert card.features == ["a", "b", "c", "d"]
    assert card.dropped().select("feature", "reason").rows() == [("noise", "not_significant")]
    p = card.probability(later).to_numpy()
    assert log_loss(later["y"], p) < log_loss(later["y"], plain.probability(later))
    slope = sm.Logit(later["y"].to_numpy(), sm.add_constant(np.log(p / (1 - p)))).fit(disp=False)
    assert slope.params[1] == pytest.approx(1, abs=0.07)
    assert card.probability(data).mean() == pytest.approx(data["y"].mean(), rel=1e-6)
    # Alone, b looks like a slope. Given a, it is one step.
    steps = -np.diff(points(card, "b")) / FACTOR
    assert card.model["b"].cutpoints[steps.argmax()] == pytest.approx(0.5, abs=0.1)
    assert steps.max() == pytest.approx(0.8, abs=0.25)


def test_it_leads_the_regression_on_real_data():
    data = real("taiwan_default").rename({"target": "y"})
    train, test = data[::2], data[1::2]
    cards = joint(train), optbin.scorecard(optbin.obwoe(train, "y"), train)
    own, plain = (roc_auc_score(test["y"], card.probability(test)) for card in cards)
    assert own > plain + 0.005


def test_with_many_rows_and_given_cuts_it_is_the_regression_on_dummies():
    data = table(300_000)
    model = optbin.from_bins(data, "y", cutpoints={"a": [-1, 0, 1], "b": [0.5]})
    card = optbin.scorecard(model, data, method="joint")
    assert card.model == model
    dummies = model.transform(data, "index").to_dummies(drop_first=True).to_numpy()
    wanted = sm.Logit(data["y"].to_numpy(), sm.add_constant(dummies)).fit(disp=False).predict()
    assert np.abs(card.probability(data).to_numpy() / wanted - 1).max() < 0.02


def test_the_card_is_the_same_in_any_order_in_batches_and_after_a_reload(tmp_path):
    data = table(70_000).with_columns(w=np.random.default_rng(0).uniform(1, 3, 70_000))
    for binning in ({"feature": list("abcd")}, {"weights": "w"}):
        card = joint(data, binning)
        assert joint(data.sample(fraction=1, shuffle=True, seed=0), binning) == card
        assert joint(pl.concat([data[:999].lazy(), data[999:].lazy()]), binning) == card
    card.save(tmp_path / "card.json")
    assert optbin.load(tmp_path / "card.json") == card == pickle.loads(pickle.dumps(card))
    data.write_parquet(tmp_path / "data.parquet")
    script = (
        "import optbin, polars; data = polars.read_parquet('data.parquet');"
        "card = optbin.scorecard(optbin.obwoe(data, 'y', weights='w'), data, method='joint');"
        "assert card == optbin.load('card.json')"
    )
    env = {"POLARS_MAX_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)


@pytest.mark.parametrize("seed", range(8))
def test_limits_and_constraints_hold_on_the_new_bins(seed):
    data, random = table(8000, seed), np.random.default_rng(seed)
    most, least = int(random.integers(3, 7)), random.choice([0.02, 0.08])
    own = {"monotonic_trend": "ascending", "cut_step": 0.25, "keep_cuts": [0.1]}
    binning = {"max_bins": most, "bin_cutoff": least, "min_events": 30, "max_p_value": 0.05}
    card = joint(data, {**binning, "min_woe_gap": 0.1, "overrides": {"a": own}})
    for name in card.features:
        bins = data.group_by(bin=card.model.transform(data, "index")[f"{name}_index"])
        bins = bins.agg(pl.len(), pl.sum("y")).sort("bin")
        assert bins["y"].to_list() == card.model.table(name)["count_pos"].to_list()
        bins = bins[: card.model[name].n_bins]
        assert len(bins) <= most and bins["len"].min() >= least * 8000 and bins["y"].min() >= 30
        assert np.abs(np.diff(np.log(bins["y"] / (bins["len"] - bins["y"])))).min() >= 0.1
        for pair in (bins[at : at + 2] for at in range(len(bins) - 1)):
            assert proportions_ztest(pair["y"].to_numpy(), pair["len"].to_numpy())[1] <= 0.05
    cuts = card.model["a"].cutpoints
    assert 0.1 in cuts and all(cut % 0.25 == 0 for cut in cuts if cut != 0.1)
    assert card.model["a"].trend == "ascending" and (np.diff(points(card, "a")) <= 0).all()


def test_points_follow_each_trend_and_cuts_are_short():
    card = joint(table())
    assert (np.diff(points(card, "a")) < 0).all()
    assert (np.diff(np.sign(np.diff(points(card, "c")))) != 0).sum() == 1
    assert all(round(cut, 5) == cut for it in "abc" for cut in card.model[it].cutpoints)


def test_new_cuts_are_stable_over_the_periods():
    data = table(60_000).with_columns(month=pl.int_range(pl.len()) % 6)
    data = data.with_columns(
        a=pl.when(pl.col("month") == 0, pl.col("a") > 0).then(3 - pl.col("a")).otherwise("a")
    )
    free, stable = joint(data.drop("month")), joint(data, {"stable_by": "month"})
    found = [card.model.stability(data, "month").filter(feature="a") for card in (free, stable)]
    assert found[0]["significant_reversals"].sum() > 0 == found[1]["significant_reversals"].sum()
    with pytest.raises(ValueError, match="pass stable_by="):
        joint(data.drop("month"), {"stable_by": data["month"].to_numpy()})


def test_edited_cuts_stay_and_recut_false_keeps_all():
    data = table()
    model = optbin.obwoe(data, "y").rebin("b", data, [-1, 0, 1], reason="policy")
    card = optbin.scorecard(model, data, method="joint")
    assert card.model["b"] == model["b"] and card.model["a"] != model["a"]
    assert (np.diff(points(card, "b")) <= 0).all()
    assert optbin.scorecard(model, data, method="joint", recut=False).model == model


def test_policies_and_special_values_hold():
    data = table().with_columns(a=pl.when(pl.col("noise") > 1.5).then(-9).otherwise("a"))
    card = joint(data, {"missing": "worst", "unseen": "worst", "special_values": [-9]})
    assert points(card, "c", "missing") == points(card, "c").min() == points(card, "c", "unseen")
    assert card.model.table("a").filter(kind="special")["count"][0] == (data["a"] == -9).sum()
    card = joint(data, {"missing": "neutral"})
    mean = card.contributions(data)["c_points"].mean()
    assert points(card, "c", "missing") == pytest.approx(mean) == points(card, "c", "unseen")
    card = joint(data, {"missing": "nearest"})
    bins = card.model.table("c")
    assert points(card, "c", "missing") == points(card, "c")[bins["woe"].index_of(bins["woe"][-1])]


@pytest.mark.parametrize("method", ["woe", "joint"])
def test_max_features_and_keep(method):
    data = table()
    model = optbin.obwoe(data, "y")
    card = optbin.scorecard(model, data, method=method, max_features=2)
    assert "a" in card.features and len(card.features) == 2
    inside = set()
    for action, feature in card.steps().select("action", "feature").rows():
        assert (feature in inside) == (action == "leave")
        inside ^= {feature}
    assert inside == set(card.features)
    assert card.dropped()["reason"].to_list().count("max_features") >= 2
    card = optbin.scorecard(model, data, method=method, max_features=2, keep="noise")
    assert card.features == ["a", "noise"]
    with pytest.raises(ValueError, match="more than `max_features`"):
        optbin.scorecard(model, data, method=method, max_features=1, keep=["a", "b"])
    with pytest.raises(ValueError, match="`nose`"):
        optbin.scorecard(model, data, method=method, keep="nose")


@pytest.mark.parametrize("method", ["woe", "joint"])
def test_both_methods_meet_leaks_copies_and_constants_alike(method):
    data = table(5000).with_columns(copy="d", one=1, flag=pl.col("y") & (pl.col("noise") > 0))
    with pytest.warns(optbin.OptbinWarning, match="as duplicates|for separation"):
        card = optbin.scorecard(optbin.obwoe(data, "y"), data, method=method)
    reasons = dict(card.dropped().select("feature", "reason").rows())
    assert [reasons[it] for it in ("copy", "one", "flag")] == [
        "duplicate",
        "constant",
        "separation",
    ]
    with pytest.raises(ValueError, match="`one` can't be kept"):
        optbin.scorecard(card.model, data, method=method, keep="one")
    with pytest.raises(ValueError, match="no feature is left"):
        optbin.scorecard(card.model, data, method=method, feature="one")
    with pytest.raises(ValueError, match="class"):
        optbin.scorecard(card.model, data.filter("y"), method=method)
    leaky = data.with_columns(leak="y")
    with pytest.raises(ValueError, match=r"`leak`.* separates the target perfectly"):
        optbin.scorecard(optbin.obwoe(leaky, "y"), leaky, method=method)


def test_options_of_the_other_method_are_refused():
    with pytest.raises(ValueError, match='are for method="woe"'):
        joint(rows(N), stepwise=True)


def test_importance_is_what_a_recount_without_the_feature_gives():
    data = table()
    card = joint(data)
    parts, y = card.contributions(data), data["y"]

    def measured(scores):
        p = 1 / (1 + np.exp((scores.to_numpy().round(6) - card.params["offset"]) / FACTOR))
        return np.array([-log_loss(y, p, normalize=False), 2 * roc_auc_score(y, p) - 1])

    for name, *found in card.importance().select("feature", "likelihood_lost", "gini_lost").rows():
        own = parts[f"{name}_points"]
        wanted = measured(card.score(data)) - measured(card.score(data) - own + own.mean())
        assert found == pytest.approx(wanted, rel=0.01, abs=2e-4)


def test_intervals_cover_the_true_points():
    covered = []
    for seed in range(40):
        data = table(6000, seed).with_columns(level=pl.col("d").rank("dense") - 1)
        card = joint(data.drop("level"))
        truth = data.with_columns(bin_id=card.model.transform(data, "index")["d_index"].cast(int))
        truth = truth.select("bin_id", true=-FACTOR * 0.15 * (pl.col("level") - pl.mean("level")))
        truth = truth.group_by("bin_id").mean()
        bins = card.points().filter(feature="d").join(truth, "bin_id")
        true = bins["true"] + card.contributions(data)["d_points"].mean()
        covered += true.is_between(bins["points_low"], bins["points_high"]).to_list()
    assert 0.9 < np.mean(covered) < 0.995


def test_points_that_go_against_the_observed_rates_are_named(tmp_path):
    random = np.random.default_rng(0)
    a = random.normal(size=20_000)
    group = a + random.normal(size=20_000) > 0
    data = pl.DataFrame({"a": a, "group": group, "y": drawn(random, 1.5 * a - 0.6 * group - 1)})
    card = joint(data)
    notes = dict(card.importance().select("feature", "note").rows())
    assert notes["a"] is None and "against the observed rates" in notes["group"]
    card.report(tmp_path / "card.html")
    card.report(tmp_path / "card.xlsx")
    page = (tmp_path / "card.html").read_text()
    assert notes["group"] in page and 'alt="The points of a"' in page
    ax = card.plot("a", ax=Figure().add_subplot())
    heights = [line[0][1] for line in ax.collections[0].get_segments()]
    assert heights == points(card, "a").tolist()


def test_counts_act_as_repeated_rows_and_oversampling_moves_only_the_intercept():
    data = table(6000).with_columns(w=pl.int_range(pl.len()) % 3)
    counted = joint(data, {"weights": "w", "weight_type": "frequency"})
    repeated = joint(data[np.repeat(np.arange(6000), data["w"])].drop("w"))
    assert counted.score(data).to_numpy() == pytest.approx(repeated.score(data), abs=1e-4)
    data = data.with_columns(w=pl.when("y").then(1).otherwise(14))
    model = optbin.obwoe(data, "y", weights="w")
    sampled, plain = (
        optbin.scorecard(model, data, method="joint", recut=False, weights=it)
        for it in ("w", False)
    )
    assert (sampled.score(data) - plain.score(data)).std() < 0.1
    expected = np.average(sampled.probability(data), weights=data["w"])
    assert expected == pytest.approx(np.average(data["y"], weights=data["w"]))


def test_clusters_keep_noise_off_the_card():
    random = np.random.default_rng(0)
    once = table(2000).with_columns(**{f"n{at}": random.normal(size=2000) for at in range(30)})
    data = pl.concat([once.with_row_index("customer")] * 6)
    model = optbin.obwoe(data.drop("customer"), "y")
    naive, card = (
        optbin.scorecard(model, data, method="joint", cluster=it) for it in (None, "customer")
    )
    assert len(card.features) <= 8 and len(naive.features) > 20


@pytest.mark.parametrize("recut", [True, False])
def test_many_thin_levels_hold_on_later_rows(recut):
    random = np.random.default_rng(0)
    codes = random.integers(0, 1000, (2, 120_000))
    y = drawn(random, random.normal(-2, 0.7, 1000)[codes[0]])
    data = pl.DataFrame({"dealer": codes[0], "noise": codes[1], "y": y})
    card = joint(data[:15_000], {"categorical": ["dealer", "noise"]}, recut=recut)
    assert card.features == ["dealer"]
    sums = data[15_000:].group_by(p=card.probability(data[15_000:])).agg(pl.mean("y"))
    assert len(sums) > 3 and (sums["y"] / sums["p"]).log().abs().max() < np.log(1.3)


@pytest.mark.services
def test_spark_cuts_a_sample_and_takes_points_from_all_rows(spark, tmp_path):
    data = table(700_000).select("a", "d", "y")
    model = optbin.obwoe(data, "y")
    for size in (5000, len(data)):
        data[:size].write_parquet(tmp_path / f"{size}.parquet")
    small, card = (
        optbin.scorecard(model, spark.read.parquet(f"{tmp_path}/{it}.parquet"), method="joint")
        for it in (5000, len(data))
    )
    assert small.points().equals(optbin.scorecard(model, data[:5000], method="joint").points())
    assert card.params["sample"] == pytest.approx(500_000, rel=0.01)
    bins = card.model.transform(data, "index").with_columns(p=card.probability(data), y=data["y"])
    for name in ("a_index", "d_index"):
        sums = bins.group_by(name).agg(pl.sum("p", "y"))
        assert (sums["p"] / sums["y"] - 1).abs().max() < 2e-4


def test_the_order_of_the_columns_does_not_move_the_points():
    data = optbin.datasets.make_credit(3000, seed=0).select(
        "age", "utilisation", "housing", "loan_amount", "purpose", "default"
    )
    first, second = (
        optbin.scorecard(optbin.obwoe(table, "default"), table, method="joint")
        for table in (data, data[:, ::-1])
    )
    assert first.features == second.features[::-1]
    assert first.score(data).to_list() == pytest.approx(second.score(data).to_list(), abs=1e-6)
