"""Many levels, few events and the search, judged on later rows and by simulation."""

import numpy as np
import optbin
import polars as pl
import pytest
from optbin.sklearn import WoEEncoder
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from support import drawn, rows, woe_and_iv

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")


def dealers(levels, n, spread, seed=0):
    """Training rows and later ones. Only the levels of `a` can have an effect."""
    random, size = np.random.default_rng(seed), n + 60_000
    codes, x = random.integers(0, levels, (3, size)), random.normal(size=size)
    y = drawn(random, -2.5 + 0.7 * x + random.normal(0, spread, levels)[codes[0]])
    columns = {
        name: "d" + pl.Series(it).cast(pl.String) for name, it in zip("abc", codes, strict=True)
    }
    table = pl.DataFrame({"x": x, **columns, "y": y})
    return table[:n], table[n:]


@pytest.mark.parametrize(("levels", "n"), [(30, 2000), (150, 3000), (2000, 20_000)])
def test_levels_of_noise_cost_a_card_and_a_pipeline_nothing(levels, n):
    train, later = dealers(levels, n, 0)
    model = optbin.obwoe(train, "y")
    alone = roc_auc_score(later["y"], model["x"].transform(later["x"]))
    pipeline = make_pipeline(WoEEncoder(), LogisticRegression()).fit(train.drop("y"), train["y"])
    assert max(model[name].iv for name in "abc") < 0.02
    for p in (
        optbin.scorecard(model, train).probability(later),
        pipeline.predict_proba(later.drop("y"))[:, 1],
    ):
        assert roc_auc_score(later["y"], p) > alone - 0.005
    assert optbin.obwoe(train, "y", "a", credibility=False, min_count=1)["a"].iv > 0.05


@pytest.mark.parametrize(("levels", "n"), [(150, 10_000), (3000, 60_000)])
def test_a_real_effect_is_kept_and_holds_on_later_rows(levels, n):
    train, later = dealers(levels, n, 0.7)
    model = optbin.obwoe(train, "y")
    assert model.select(train).features == ["x", "a"]
    p = optbin.scorecard(model, train, feature=["x", "a"]).probability(later)
    bins = later.with_columns(p=p, bin=model["a"].transform(later["a"], "index")).group_by("bin")
    sums = bins.agg(pl.sum("p", "y"))
    assert len(sums) > 3
    assert (sums["y"] / sums["p"]).log().abs().max() < np.log(1.5)


def test_counts_stay_observed_and_edits_keep_the_credible_woe(tmp_path):
    train, _ = dealers(150, 5000, 0.7)
    model = optbin.obwoe(train, "y", "a")
    table, events = model.table(), train["y"].sum()
    observed = train.group_by(bin=model.transform(train, "index")["a_index"]).agg(pl.sum("y"))
    assert table["count_pos"].to_list() == observed.sort("bin")["y"].to_list()
    top = woe_and_iv(table["count_pos"][-1], table["count_neg"][-1], events, 5000 - events)[0]
    assert 0 < table["woe"][-1] < 0.9 * top
    assert "credib" in model["a"].note
    assert model == optbin.obwoe(train.reverse().lazy(), "y", "a")
    model.save(tmp_path / "model.json")
    merged = optbin.load(tmp_path / "model.json").merge("a", [0, 1])
    assert merged.table()["woe"][-1] == pytest.approx(table["woe"][-1])


def test_twenty_levels_keep_the_measured_woe():
    data, _ = dealers(20, 5000, 0.7)
    table, events = optbin.obwoe(data, "y", "a").table(), data["y"].sum()
    for pos, neg, woe in table.select("count_pos", "count_neg", "woe").rows():
        assert woe == pytest.approx(woe_and_iv(pos, neg, events, 5000 - events)[0])


@pytest.mark.parametrize("target_type", ["multiclass", "continuous"])
def test_levels_of_noise_say_nothing_of_other_targets(target_type):
    random = np.random.default_rng(0)
    x, y = random.integers(0, 300, 6000), random.integers(0, 3, 6000)
    assert optbin.bin_feature(x, y, categorical=True, target_type=target_type).iv < 0.01


def test_a_bin_lacks_events_only_beyond_chance():
    for seed in range(50):
        random = np.random.default_rng(seed)
        x, y = random.normal(size=2000), random.permutation(2000) < 40
        assert optbin.bin_feature(x, y).table()["count_pos"].min() > 0
    found = optbin.bin_feature(*rows({1: (0, 1000), 2: (20, 480), 3: (20, 480)}))
    assert found.table()["count_pos"][0] == 0


def test_the_default_floor_yields_to_a_strong_small_group_beside_other_cuts():
    data = rows({1: (200, 4800), 2: (300, 4700), 3: (80, 20)})
    found = optbin.bin_feature(*data)
    assert (found.cutpoints, found.status) == ([1, 2], "bin_cutoff_yielded")
    assert optbin.bin_feature(*data, bin_cutoff=0.05).cutpoints == [1]


def log_likelihood(binning):
    counts = binning.table().select("count_pos", "count_neg").to_numpy()
    return np.sum(counts * np.log(np.maximum(counts, 1e-9) / counts.sum(axis=1, keepdims=True)))


@pytest.mark.parametrize("seed", range(25))
def test_heavy_values_hide_no_turn_and_looser_limits_lose_nothing(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=20_000)
    log_odds = -2 + random.normal(0, 0.3) * x
    for value in random.normal(size=2):
        heavy = random.random(len(x)) < random.choice([0.03, 0.1, 0.3])
        x[heavy], log_odds[heavy] = value, -2 + random.normal()
    y = drawn(random, log_odds)

    def fit(trend, cutoff=0.05):
        return optbin.bin_feature(x, y, monotonic_trend=trend, bin_cutoff=cutoff)

    turn = max(log_likelihood(fit(it)) for it in ("peak", "valley")) - log_likelihood(fit("auto"))
    assert turn <= 6 or fit("auto").trend in ("peak", "valley")
    for trend in ("ascending", "descending", "peak", "none"):
        iv = np.array([fit(trend, cutoff).iv for cutoff in (0.1, 0.05, 0.01, 0)])
        assert (iv >= 0.99 * np.maximum.accumulate(iv)).all()
