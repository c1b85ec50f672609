"""The default engine finds the best partition, and chooses shapes on evidence."""

import itertools

import numpy as np
import optbin
import polars as pl
import pytest
from oracle import best_iv, has_shape, unpruned_iv, weighted
from support import Z, real, rows, woe_and_iv

TRENDS = ["ascending", "descending", "monotonic", "peak", "valley", "none"]


def fit(counts, **options):
    x, y, weights = weighted(counts)
    return optbin.bin_feature(x, y, weights=weights, weight_type="frequency", **options)


def pure_only_beyond_chance(bounds, bins, woe):
    """A bin of one class must hold all of that class, or have a chance under e^-6."""
    totals = bins.sum(axis=0)
    pure = [(one.sum(), totals[one.argmax()]) for one in bins if one.min() == 0]
    return all(size == all_ or (all_ / totals.sum()) ** size <= np.exp(-6) for size, all_ in pure)


@pytest.mark.parametrize("smoothing", [0.0, 0.7])
@pytest.mark.parametrize("trend", TRENDS)
def test_equals_brute_force(trend, smoothing):
    random = np.random.default_rng(1)
    for _ in range(60):
        counts = random.integers(0, random.choice([4, 40]), (random.integers(2, 10), 2))
        counts[counts.sum(axis=1) == 0] = 1
        counts[0] += 1
        max_bins, cutoff = random.integers(1, 8), random.choice([0.0, 0.05, 0.2])
        min_bins = random.integers(1, max_bins + 1)
        limits = {"min_bins": min_bins, "max_bins": max_bins, "bin_cutoff": cutoff}
        allow = pure_only_beyond_chance if random.random() < 0.5 else None
        limits |= {} if allow else {"min_events": 0, "min_non_events": 0}
        found = fit(counts, monotonic_trend=trend, laplace_smoothing=smoothing, **limits)
        best = best_iv(counts, trend, max_bins, cutoff, min_bins, allow, smoothing)
        assert found.iv == pytest.approx(best, abs=1e-10), (counts, limits)
        assert has_shape(found.table()["woe"].to_numpy(), trend)


def effect_counts(seed):
    random = np.random.default_rng(seed)
    u = np.linspace(0, 1, 500)
    effect = [
        2 * u,
        -0.6 * np.log(u + 0.02),
        6 * (u - 0.4) ** 2,
        -5 * (u - 0.6) ** 2,
        np.sin(9 * u),
    ]
    sizes = 1 + random.poisson([12, 60, 250][seed % 3], 500)
    events = random.binomial(sizes, 1 / (1 + np.exp(1.5 - effect[seed % 5])))
    return np.column_stack([events, sizes - events])


@pytest.mark.parametrize("trend", TRENDS)
@pytest.mark.parametrize("seed", range(5))
def test_reaches_an_unpruned_programme_on_500_values(trend, seed):
    counts = effect_counts(seed)
    found = fit(counts, monotonic_trend=trend, bin_cutoff=0.05, min_bins=1)
    assert found.iv >= 0.995 * unpruned_iv(counts, trend, 7, 0.05) - 1e-12


@pytest.mark.parametrize(("trend", "max_bins"), [("peak", 7), ("descending", 12), ("none", 30)])
def test_all_candidates_equal_an_unpruned_programme(trend, max_bins):
    counts = effect_counts(1)[:150]
    options = {"max_bins": max_bins, "bin_cutoff": 0.02, "max_n_prebins": 1000}
    found = fit(counts, monotonic_trend=trend, **options)
    assert found.iv == pytest.approx(unpruned_iv(counts, trend, max_bins, 0.02), rel=1e-10)


def test_best_increasing_binning():
    model = optbin.obwoe(rows(Z), "y", monotonic_trend="ascending", max_bins=6, bin_cutoff=0.05)
    assert model["x"].cutpoints == [1, 3, 5]
    assert model["x"].iv == pytest.approx(0.582975, abs=1e-6)


def test_levels_equal_the_best_of_all_groupings():
    random = np.random.default_rng(2)
    for _ in range(25):
        counts = random.integers(10, 90, (6, 2))
        totals = counts.sum(axis=0)

        def iv(groups, counts=counts, totals=totals):
            bins = [counts[np.array(groups) == group].sum(axis=0) for group in set(groups)]
            return sum(woe_and_iv(*one, *totals)[1] for one in bins)

        best = max(iv((0, *rest)) for rest in itertools.product(range(3), repeat=5))
        assert fit(counts, categorical=True, max_bins=3, bin_cutoff=0.0).iv == pytest.approx(best)


def test_auto_turns_only_on_evidence():
    loans = optbin.datasets.make_credit(30_000, seed=3)
    model = optbin.obwoe(loans, "default", special_values={"bureau_score": [-999]})
    assert model["age"].trend == "valley"
    assert model["bureau_score"].trend == "descending"
    random = np.random.default_rng(0)
    noise = {f"x{i}": random.normal(size=3000) for i in range(100)}
    trends = optbin.obwoe(noise, random.random(3000) < 0.2).summary()["trend"]
    assert trends.is_in(["peak", "valley"]).sum() <= 10


def test_max_n_prebins_cuts_at_quantiles():
    x = np.arange(1000)
    y = np.random.default_rng(0).random(1000) < x / 1000
    assert optbin.bin_feature(x, y, max_n_prebins=4).cutpoints == [249, 499, 749]


def test_min_bins_is_met_where_the_data_allows():
    random = np.random.default_rng(4)
    x = random.normal(size=5000)
    y = random.random(5000) < 0.1 + 0.3 * (x > 0)
    found = optbin.bin_feature(x, y, min_bins=18, max_bins=20, monotonic_trend="none")
    assert found.n_bins >= 18


def test_the_default_cutoff_yields_only_to_a_real_difference():
    flagged = rows({0: (1000, 8800), 1: (90, 110)})
    found = optbin.obwoe(flagged, "y")["x"]
    assert (found.cutpoints, found.status) == ([0], "bin_cutoff_yielded")
    given = optbin.obwoe(flagged, "y", bin_cutoff=0.05)["x"]
    assert (given.cutpoints, given.status) == ([], "min_bins_yielded")
    assert optbin.obwoe(flagged, "y", monotonic_trend="descending")["x"].cutpoints == []
    assert optbin.obwoe(rows({0: (1000, 8800), 1: (24, 176)}), "y")["x"].cutpoints == []


def test_capital_loss_keeps_its_rare_bin():
    found = optbin.obwoe(real("adult"), "target", "capital-loss")["capital-loss"]
    assert found.n_bins > 1
    assert found.status == "bin_cutoff_yielded"


@pytest.mark.parametrize("rows_per_level", [1, 5, 50])
def test_ids_and_noise_levels_have_no_iv(rows_per_level):
    random = np.random.default_rng(5)
    ids = pl.Series([f"id-{row // rows_per_level}" for row in range(50_000)])
    assert optbin.bin_feature(ids, random.random(50_000) < 0.2).iv < 0.002


def test_many_levels_with_real_effects_are_ranked():
    random = np.random.default_rng(6)
    codes, effect = random.integers(0, 1000, 100_000), random.normal(size=1000)
    y = random.random(100_000) < 1 / (1 + np.exp(1.5 - effect[codes]))
    woe = optbin.bin_feature(codes, y, categorical=True).transform(np.arange(1000))
    assert np.corrcoef(woe, effect)[0, 1] > 0.9
