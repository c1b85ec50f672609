"""The regression against statsmodels, and the choice of features against plain searches."""

import itertools
import re

import numpy as np
import optbin
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import BINARY_SETS, N, real, rows

quietly = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")


def design(model, data, features):
    woe = model.transform(data)
    return np.column_stack([np.ones(len(data)), *(woe[f"{name}_woe"] for name in features)])


def direct(model, data, features, weights=None):
    x, y = design(model, data, features), data["target"].to_numpy()
    return sm.GLM(y, x, sm.families.Binomial(), freq_weights=weights).fit(tol=1e-13)


def assert_equal_to_statsmodels(card, data, weights=None):
    found, wanted = card.coefficients(), direct(card.model, data, card.features, weights)
    for column, values in [
        ("coefficient", wanted.params),
        ("std_error", wanted.bse),
        ("p_value", wanted.pvalues),
    ]:
        assert found[column].to_list() == pytest.approx(values, abs=1e-6)


def correlated(seed, n=1500, width=7):
    """Features that share one cause, some of which act against it."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 1)) + 0.6 * random.normal(size=(n, width))
    log_odds = x @ (0.15 + 0.35 * random.normal(size=width)) + 0.4 * x[:, 0] - 1
    target = (random.random(n) < 1 / (1 + np.exp(-log_odds))).astype(int)
    data = pl.DataFrame(x).with_columns(target=target)
    return optbin.obwoe(data, "target"), data


def flags(counts):
    """Two flags from {(u, v): (events, non-events)}."""
    data = rows({2 * u + v: pair for (u, v), pair in counts.items()})
    return data.select(u=pl.col("x") // 2, v=pl.col("x") % 2, target="y")


@quietly
@pytest.mark.parametrize("name", BINARY_SETS)
def test_estimates_equal_statsmodels_on_real_data(name):
    data = real(name)
    card = optbin.scorecard(optbin.obwoe(data, "target"), data)
    assert_equal_to_statsmodels(card, data)
    assert card.coefficients()["coefficient"][1:].min() > 0
    assert sorted([*card.features, *card.dropped()["feature"]]) == sorted(data.columns[:-1])


@quietly
def test_estimates_equal_statsmodels_when_the_guess_is_from_a_sample():
    model, data = correlated(0, n=150_000)
    assert_equal_to_statsmodels(optbin.scorecard(model, data.sort("column_0")), data)


@quietly
def test_weights_and_vif():
    model, data = correlated(1)
    random = np.random.default_rng(0)
    whole, fractions = random.integers(1, 5, len(data)), random.lognormal(size=len(data))
    card = optbin.scorecard(model, data, weights=whole, weight_type="frequency", wrong_sign="keep")
    assert_equal_to_statsmodels(card, data, whole)
    repeated = design(model, data, card.features).repeat(whole, axis=0)
    wanted = [variance_inflation_factor(repeated, at) for at in range(1, 8)]
    assert card.coefficients()["vif"][1:].to_list() == pytest.approx(wanted)
    sampled = optbin.scorecard(model, data, weights=1e6 * fractions, weight_type="sampling")
    wanted = direct(model, data, sampled.features, fractions).params
    assert sampled.coefficients()["coefficient"].to_list() == pytest.approx(wanted, abs=1e-6)


def test_coefficients_and_p_values_of_given_cuts():
    data = real("german_credit")
    model = optbin.obwoe(data, "target", ["duration", "age"])
    model = model.rebin("duration", data, [12, 24]).rebin("age", data, [25, 35])
    found = optbin.scorecard(model, data).coefficients()
    assert list(found["coefficient"]) == pytest.approx([-0.848283, 1.017194, 1.032105], abs=1e-6)
    assert list(found["std_error"]) == pytest.approx([0.071231, 0.171791, 0.239192], abs=1e-6)
    assert found["p_value"][2] == pytest.approx(1.596e-5, rel=4e-4)


def test_a_wrong_sign_is_visible():
    data = flags({(0, 0): (10, 90), (0, 1): (1, 19), (1, 0): (10, 10), (1, 1): (40, 60)})
    model = optbin.obwoe(data, "target")
    with pytest.warns(optbin.OptbinWarning, match="wrong sign: `v`"):
        card = optbin.scorecard(model, data)
    assert card.features == ["u"]
    assert card.dropped().select("feature", "reason").rows() == [("v", "wrong_sign")]
    assert "dropped: 1" in repr(card)
    with pytest.warns(optbin.OptbinWarning, match="`v`.*wrong sign"):
        kept = optbin.scorecard(model, data, wrong_sign="keep").coefficients()
    assert list(kept["coefficient"][1:]) == pytest.approx([1.164913, -0.492137], abs=1e-6)
    assert kept["p_value"][2] == pytest.approx(0.285608, abs=1e-6)


@quietly
@pytest.mark.parametrize("seed", range(5))
def test_the_card_is_the_most_likely_of_those_with_right_signs(seed):
    model, data = correlated(seed, width=6)
    subsets = (s for k in range(1, 7) for s in itertools.combinations(model.features, k))
    x, y = design(model, data, model.features), data["target"].to_numpy()
    fits = {
        s: sm.Logit(y, x[:, [0, *(1 + model.features.index(f) for f in s)]]).fit(disp=False)
        for s in subsets
    }
    best = max((s for s in fits if fits[s].params[1:].min() > 0), key=lambda s: fits[s].llf)
    assert len(best) < 6
    assert optbin.scorecard(model, data).features == list(best)
    assert optbin.scorecard(model, data, feature=model.features[::-1]).features == list(best[::-1])


@quietly
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("way", ["forward", "backward"])
def test_stepwise_ends_where_no_feature_would_leave_or_enter(seed, way):
    model, data = correlated(seed)
    card = optbin.scorecard(model, data, stepwise=way, p_value=0.01)
    assert_equal_to_statsmodels(card, data)
    fit = direct(model, data, card.features)
    assert fit.pvalues[1:].max() < 0.01 and fit.params[1:].min() > 0
    assert card.dropped().height > 0
    for name, reason, note in card.dropped().rows():
        extra = design(model, data, [name])[:, 1:]
        p = np.ravel(fit.score_test(exog_extra=extra)[1])[0]
        assert float(re.search(r"\(p = (.+)\)", note)[1]) == float(f"{p:.2g}")
        assert reason == ("not_significant" if p >= 0.01 else "wrong_sign")


def test_max_features_keeps_the_strongest():
    data = optbin.datasets.make_credit(8000).rename({"default": "target"})
    model = optbin.obwoe(data, "target", ["age", "bureau_score", "term", "income"])
    best = max(model.features, key=lambda name: direct(model, data, [name]).llf)
    for way in (True, "backward"):
        card = optbin.scorecard(model, data, stepwise=way, max_features=1)
        assert card.features == [best]
        assert set(card.dropped()["reason"]) == {"max_features"}


def test_duplicate_constant_and_unchosen_features_are_listed():
    data = rows(N).with_columns(twin=-10 * pl.col("x"), flat=1, spare=pl.col("x") > 1)
    with pytest.warns(optbin.OptbinWarning, match="duplicates: `twin`.*that of `x`"):
        card = optbin.scorecard(optbin.obwoe(data, "y"), data, feature=["x", "twin", "flat"])
    reasons = dict(card.dropped().select("feature", "reason").rows())
    assert reasons == {"twin": "duplicate", "flat": "constant", "spare": "not_chosen"}
    assert card.coefficients()["coefficient"][1] == pytest.approx(1)


@pytest.mark.parametrize("options", [{}, {"wrong_sign": "keep"}, {"stepwise": True}])
def test_perfect_separation_is_refused(options):
    alone = rows(N).with_columns(leak="y")
    with pytest.raises(ValueError, match="WoE of `leak` separates the target perfectly"):
        optbin.scorecard(optbin.obwoe(alone, "y"), alone, **options)
    joint = flags({(0, 0): (0, 90), (0, 1): (0, 50), (1, 0): (0, 60), (1, 1): (40, 0)})
    model = optbin.obwoe(joint, "target")
    with pytest.raises(ValueError, match=r"`u`, `v` separates|no feature is left.*one class"):
        optbin.scorecard(model, joint, **options)


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("pure", [(30, 0), (0, 30)])
def test_a_flag_of_one_class_is_dropped_with_a_warning(pure, scale):
    counts = {(0, 0): (10, 90), (1, 0): (40, 60), (0, 1): pure, (1, 1): pure}
    data = flags({key: (scale * a, scale * b) for key, (a, b) in counts.items()})
    with pytest.warns(optbin.OptbinWarning, match="separation: `v`"):
        card = optbin.scorecard(optbin.obwoe(data, "target"), data)
    assert card.features == ["u"]
    assert_equal_to_statsmodels(card, data)


def test_one_event_in_a_large_bin_is_no_separation():
    data = flags({(0, 0): (1, 200_000), (1, 0): (400, 30_000)}).drop("v")
    found = optbin.scorecard(optbin.obwoe(data, "target"), data).coefficients()
    assert found["coefficient"][1] == pytest.approx(1, abs=1e-6)


def test_no_feature_left_says_why():
    data = rows({1: (10, 90), 2: (11, 89)})
    model = optbin.obwoe(data, "y")
    with pytest.raises(ValueError, match=r"no feature is left.*`x`.*p = 0\.82"):
        optbin.scorecard(model, data, stepwise=True)
    with pytest.raises(ValueError, match=r"no feature is left.*`x`.*about -"):
        optbin.scorecard(model, data, target=1 - data["y"])
    with pytest.raises(ValueError, match=r"no feature is left.*`x`: every row has the same WoE"):
        optbin.scorecard(model, data.with_columns(x=1))
