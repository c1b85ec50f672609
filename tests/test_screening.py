"""`select` and `gains`."""

import math

import numpy as np
import optbin
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from support import BINARY_SETS, N, S, real, rows

SIZE = 4000


def labelled(seed=0, rate=0.2):
    random = np.random.default_rng(seed)
    return random, random.random(SIZE) < rate


def screen(columns, y, *recent, fit=None, **criteria):
    return optbin.obwoe(columns, y, **(fit or {})).select(columns, *recent, **criteria)


@pytest.mark.parametrize("name", BINARY_SETS)
def test_noise_and_an_id_go_and_a_leak_is_flagged(name):
    data, random = real(name), np.random.default_rng(0)
    n, y = data.height, data["target"].to_numpy()
    noise = {f"noise{at}": random.normal(size=n) for at in range(40)}
    noise |= {f"noise{at}": random.choice(list("abcdefgh"), n) for at in range(40, 50)}
    wide = data.with_columns(**noise, id=np.arange(n), leak=y + random.normal(0, 0.3, n))
    with pytest.warns(optbin.OptbinWarning, match="may leak"):
        model = optbin.obwoe(wide, "target")
        found, strict = model.select(wide), model.select(wide, alpha=0.01)
    assert len(set(noise) & set(found.features)) <= 0.1 * len(noise)
    assert not set(noise) & set(strict.features)
    assert found.dropped["id"] == "id"
    assert set(found.leaks) - {"duration"} == {"leak"} <= set(found.features)
    assert len(found.features) > 4


def test_strong_features_and_turns_stay():
    data = real("adult")
    found = optbin.obwoe(data, "target").select(data, max_correlation=None)
    assert {"relationship", "marital-status", "age", "capital-gain"} <= set(found.features)
    assert found.leaks == []


@pytest.mark.parametrize(
    "fit",
    [{}, {"monotonic_trend": "none"}, {"target_type": "multiclass"}, {"target_type": "continuous"}],
)
def test_p_values_of_noise_are_honest(fit):
    random = np.random.default_rng(1)
    y = random.integers(0, 3 if "target_type" in fit else 2, 600)
    columns = {f"x{at}": random.normal(size=600) for at in range(300)}
    columns |= {f"c{at}": random.choice(list("abcdefghijkl"), 600) for at in range(100)}
    found = screen(columns, y, fit=fit, min_iv=None, alpha=0.01)
    assert found.features == []
    assert (found.table()["p_value"] < 0.05).mean() <= 0.05


def test_a_flag_has_twice_the_likelihood_ratio_tests_p_value_and_the_bar_rises_with_the_columns():
    data = rows({0: (100, 400), 1: (150, 350)})
    test = stats.chi2_contingency([[100, 400], [150, 350]], False, lambda_="log-likelihood")
    alone = optbin.obwoe(data, "y").select(data)
    assert (alone.features, alone.table()["p_value"][0]) == (["x"], approx(2 * test.pvalue))
    wide = data.with_columns(**{f"c{at}": pl.lit(0) for at in range(99)})
    among = optbin.obwoe(wide, "y").select(wide, alpha=0.01)
    assert (among.dropped["x"], among.dropped["c0"]) == ("noise", "constant")
    assert "among 100 columns" in among.table()["note"][0]


def test_oversampled_events_keep_their_evidence():
    data = rows(N).with_columns(w=pl.when(y=1).then(0.019).otherwise(1))
    weighted = optbin.obwoe(data, "y", weights="w", bin_cutoff=0.05).select(data).table()
    plain = optbin.obwoe(data, "y", "x").select(data).table()
    assert weighted["kept"][0]
    assert weighted["p_value"][0] == approx(plain["p_value"][0])


def test_ids_are_known_by_their_structure_whatever_their_iv():
    random = np.random.default_rng(0)
    y = random.random(SIZE) < np.linspace(0.02, 0.6, SIZE)
    order = np.arange(SIZE)
    ids = {
        "row": order,
        "as floats": order + 1e6,
        "counting down": -order,
        "sampled": np.sort(random.choice(4 * SIZE, SIZE, replace=False)),
        "by thousands": 1000 * order + 7,
        "by year": order + 10**9 * (order // 1500),
        "past 2^53": 2**60 + order,
        "text": [f"A{at}" for at in order],
    }
    sparse = {"sparse": np.sort(random.integers(0, 2**50, SIZE))}
    found = screen(ids | sparse, y)
    assert found.dropped == dict.fromkeys(ids | sparse, "id")
    assert found.table()["iv"][0] > 0.5
    shuffled = pl.DataFrame({**ids, "y": y}).sample(fraction=0.7, shuffle=True, seed=0)
    assert screen(shuffled, "y").dropped == dict.fromkeys(ids, "id")


def test_measurements_without_repeats_are_no_ids_even_when_sorted():
    random, y = labelled()
    columns = {
        "cents": random.lognormal(20 + y / 2, 1).astype(np.int64),
        "dollars": random.lognormal(10 + y / 2, 1).astype(np.int64),
        "ratio": random.normal(y / 2),
    }
    for name, values in columns.items():
        data = pl.DataFrame({name: values, "y": y}).sort(name)
        assert screen(data, "y").features == [name]


def test_each_rule_gives_its_reason_and_the_model_keeps_it(tmp_path):
    random, y = labelled()
    good = random.normal(y)
    columns = {
        "good": good,
        "twin": good + random.normal(0, 0.5, SIZE),
        "weak": random.normal(0.3 * y),
        "empty": np.where(random.random(SIZE) < 0.97, np.nan, good),
        "drifting": random.normal(0.7 * y),
        "day": np.datetime64("2024-01-01") + np.arange(SIZE),
    }
    recent = {**columns, "drifting": columns["drifting"] + 1}
    found = screen(columns, y, recent, min_iv=0.2)
    assert found.dropped == {
        "twin": "correlation",
        "weak": "low_iv",
        "empty": "missing",
        "drifting": "psi",
        "day": "skipped_date",
    }
    found.model.save(tmp_path / "model.json")
    model = optbin.load(tmp_path / "model.json")
    assert model.transform({"good": good}).columns == ["good_woe"]
    assert model.summary()["status"][1] == "dropped_correlation"
    assert "that of `good`, over max_correlation=0.7" in model.summary()["note"][1]
    off = dict.fromkeys(["min_iv", "max_missing", "max_correlation", "max_psi", "alpha"])
    assert list(screen(columns, y, recent, **off).dropped) == ["day"]
    forced = screen(columns, y, keep="twin")
    assert ("twin" in forced.features, forced.dropped["good"]) == (True, "correlation")


@pytest.mark.parametrize("weighted", [False, True])
def test_correlations_are_those_of_the_woe_columns(weighted):
    random = np.random.default_rng(0)
    y, shared = random.random(40_000) < 0.3, random.normal(size=40_000)
    columns = {f"x{at}": random.normal(0.4 * y + shared * (at % 5) / 3) for at in range(70)}
    data = pl.DataFrame({**columns, "y": y, "w": random.lognormal(shared) if weighted else 1})
    model = optbin.obwoe(data, "y", weights="w")
    table = model.select(data, max_correlation=1, alpha=None, min_iv=None).table()
    covariance = np.cov(model.transform(data).to_numpy().T, aweights=data["w"].to_numpy())
    expected = covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2))
    for at, row in enumerate(table.iter_rows(named=True)):
        stronger = expected[at, table["iv"].to_numpy() > row["iv"]]
        assert row["correlation"] == (
            approx(max(stronger, key=abs), abs=1e-4) if len(stronger) else None
        )


def test_a_leak_of_some_events_is_flagged_and_displaces_nothing():
    random, y = labelled()
    score = random.normal(y)
    fee = np.where(y & (random.random(SIZE) < 0.4), random.lognormal(size=SIZE), np.nan)
    columns = {"score": score, "fee": fee, "copy": score + 3 * y}
    with pytest.warns(optbin.OptbinWarning, match="may leak"):
        found = screen(columns, y, max_correlation=0.3)
    assert (found.leaks, found.features) == (["fee", "copy"], list(columns))
    assert found.model["fee"].status == "likely_leak"


@pytest.mark.parametrize("target_type", ["multiclass", "continuous"])
def test_other_targets_are_screened(target_type):
    random = np.random.default_rng(0)
    y = random.integers(0, 3, SIZE)
    good = random.normal(0.4 * y)
    columns = {
        "good": good,
        "twin": random.normal(good, 0.4),
        "noise": random.random(SIZE),
        "leak": y,
    }
    with pytest.warns(optbin.OptbinWarning, match="`leak`.*explains 100%"):
        found = screen(columns, 1e20 * y, fit={"target_type": target_type})
    assert found.dropped == {"twin": "correlation", "noise": "noise"}


@pytest.mark.parametrize(
    ("criteria", "error", "words"),
    [
        ({"max_correlation": 70}, ValueError, r"`max_correlation` \(70\) must be from 0 to 1"),
        ({"min_iv": math.nan}, ValueError, "`min_iv`"),
        ({"alpha": "5%"}, TypeError, "`alpha` must be a number"),
        ({"keep": ["xx"]}, ValueError, "no feature `xx`"),
    ],
)
def test_bad_criteria_are_named(criteria, error, words):
    with pytest.raises(error, match=words):
        screen(rows(N), "y", **criteria)


def test_gains_equal_a_hand_calculation():
    model = optbin.from_bins(rows(N), "y", cutpoints={"x": [1, 2]})
    gains = model.gains(confidence=0.9)
    assert gains["bin_id"].to_list() == [2, 1, 0]
    assert gains["cum_share_pos"].to_list() == approx([4 / 7, 6 / 7, 1])
    assert gains["cum_share_neg"].to_list() == approx([6 / 23, 14 / 23, 1])
    assert gains["lift"].to_list() == approx([12 / 7, 6 / 7, 3 / 7])
    assert gains["cum_lift"].to_list() == approx([12 / 7, 9 / 7, 1])
    assert gains["ks"].max() == approx(model.summary()["ks"][0]) == 4 / 7 - 6 / 23
    katz = stats.contingency.relative_risk(40, 70, 60, 230).confidence_interval(0.9)
    assert gains.select("woe_low", "woe_high").row(0) == approx(tuple(np.log(katz)))
    with pytest.raises(ValueError, match=r"95% is 0\.95"):
        model.gains(confidence=95)


def test_a_woe_that_a_policy_set_has_no_interval():
    gains = optbin.obwoe(rows(S), "y", missing="neutral").gains()
    assert gains.filter(pl.col("woe_low").is_null())["bin"].to_list() == ["Missing"]


@pytest.mark.parametrize("target_type", ["multiclass", "continuous"])
def test_intervals_of_other_targets_cover_the_truth(target_type):
    random, x, covered = np.random.default_rng(0), np.tile([0, 1, 1, 1], 150), []
    # In bin 0, class 0 has odds of 1 against 1/3 elsewhere, and the mean is 0.75 against 1.25.
    truth = {"multiclass": math.log(1 / (5 / 11)), "continuous": -0.375}[target_type]
    for _ in range(300):
        draw = random.random(600)
        y = (draw > np.where(x, 0.25, 0.5)).astype(int) + (draw > np.where(x, 0.5, 0.75))
        model = optbin.from_bins({"x": x}, y, cutpoints={"x": [0]}, target_type=target_type)
        low, high = (
            model.gains(confidence=0.8).filter(bin_id=0).select("woe_low", "woe_high").row(0)
        )
        covered.append(low <= truth <= high)
    assert np.mean(covered) == approx(0.8, abs=0.06)


@pytest.mark.parametrize("label", ["w", 2, ("loan", "w")])
def test_recent_rows_are_weighted_however_the_weights_are_given(label):
    x, y = rows(N).to_numpy().T
    data = {"x": x, "y": y, label: np.where(x == 1, 20, 1)}
    model, by_values = (
        optbin.obwoe(data, "y", "x", weights=w, weight_type="frequency")
        for w in (label, tuple(data[label]))
    )
    for fit, weights in [(model, None), (model, label), (model, data[label]), (by_values, label)]:
        found = fit.select(data, data, weights=weights, min_iv=None, alpha=None)
        assert (found.features, found.table()["psi"][0]) == (["x"], approx(0, abs=1e-12))
    assert model.select(data, data, weights=False).table()["psi"][0] > 1
    with pytest.raises(ValueError, match=r"`recent`.*column's name"):
        by_values.select(data, data, weights=data[label])
