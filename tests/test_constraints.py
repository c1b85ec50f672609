"""Constraints of the default engine, stability over periods, and other kinds of target."""

import itertools

import numpy as np
import optbin
import polars as pl
import pytest
from oracle import best_iv, has_shape, partitions, weighted
from scipy import stats
from support import Z, real, rows, woe_and_iv


def p_values(bins):
    pairs = itertools.pairwise(bins)
    return [stats.chi2_contingency(pair, correction=False).pvalue for pair in pairs]


# Each option's value, and its test on (bounds, bins, woe). A cut at v is the boundary v + 1.
CONSTRAINTS = {
    "min_events": (30, lambda _, bins, __: bins[:, 0].min() >= 30),
    "min_non_events": (45, lambda _, bins, __: bins[:, 1].min() >= 45),
    "max_bin_share": (0.45, lambda _, bins, __: bins.sum(axis=1).max() <= 0.45 * bins.sum()),
    "min_woe_gap": (0.3, lambda _, __, woe: (np.abs(np.diff(woe)) >= 0.3).all()),
    "max_p_value": (0.1, lambda _, bins, __: all(p <= 0.1 for p in p_values(bins))),
    "keep_cuts": ([3], lambda bounds, *_: 4 in bounds),
    "cut_step": (3, lambda bounds, *_: all((b - 1) % 3 == 0 for b in bounds[1:-1])),
    "allowed_cuts": ([1, 2, 3, 6], lambda bounds, *_: set(bounds[1:-1]) <= {2, 3, 4, 7}),
}
COMBINED = [
    ["min_events", "max_bin_share"],
    ["min_woe_gap", "max_p_value", "min_non_events"],
    ["keep_cuts", "allowed_cuts", "min_woe_gap"],
    [name for name in CONSTRAINTS if name != "allowed_cuts"],
]


@pytest.mark.parametrize("trend", ["ascending", "monotonic", "valley", "none"])
@pytest.mark.parametrize("names", [[name] for name in CONSTRAINTS] + COMBINED, ids="+".join)
def test_constraints_equal_brute_force(names, trend):
    random = np.random.default_rng(7)
    options = {name: CONSTRAINTS[name][0] for name in names}
    for _ in range(6):
        counts = random.integers(3, 40, (8, 2)) + np.outer(np.arange(8), [4, 0])
        x, y, weights = weighted(counts)
        found = optbin.bin_feature(
            x,
            y,
            weights=weights,
            weight_type="frequency",
            monotonic_trend=trend,
            max_bins=4,
            bin_cutoff=0.05,
            **options,
        )
        best = best_iv(
            counts, trend, 4, 0.05, 2, lambda *a: all(CONSTRAINTS[n][1](*a) for n in names)
        )
        if best is None:
            assert any(found.status == f"{name}_yielded" and name in found.note for name in names)
        else:
            assert found.iv == pytest.approx(best, abs=1e-10)


def test_constraints_hold_on_many_values():
    loans = optbin.datasets.make_credit(100_000, seed=1)
    demands = {"min_events": 700, "max_bin_share": 0.25, "min_woe_gap": 0.1, "max_p_value": 0.001}
    overrides = {"utilisation": {**demands, "keep_cuts": [0.333], "cut_step": 0.05}}
    found = optbin.obwoe(loans, "default", "utilisation", overrides=overrides)["utilisation"]
    table = found.table()
    assert found.status == "ok" and found.n_bins >= 5
    assert table["count_pos"].min() >= 700 and table["share"].max() <= 0.25
    assert table["woe"].diff().abs().min() >= 0.1
    assert max(p_values(table.select("count_pos", "count_neg").to_numpy())) <= 0.001
    assert set(found.cutpoints) - {k / 20 for k in range(25)} == {0.333}
    recount = np.bincount(np.searchsorted(found.cutpoints, loans["utilisation"].to_numpy()))
    assert recount.tolist() == table["count"].to_list()


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"min_events": 10_000}, "min_events_yielded"),
        ({"max_bin_share": 0.1}, "max_bin_share_yielded"),
        ({"keep_cuts": [3, 50]}, "keep_cuts_yielded"),
        ({"keep_cuts": [1, 2, 3], "monotonic_trend": "ascending"}, "keep_cuts_yielded"),
        ({"min_woe_gap": 9}, "min_bins_yielded_to_min_woe_gap"),
        ({"max_p_value": 1e-200}, "min_bins_yielded_to_max_p_value"),
        ({"cut_step": 100}, "min_bins_yielded_to_cut_step"),
    ],
)
def test_a_constraint_that_cannot_be_met_names_itself(options, status):
    found = optbin.obwoe(rows(Z), "y", **options)["x"]
    assert found.status == status
    assert next(iter(options)) in found.note


def test_kept_cuts_override_the_automatic_shape():
    assert optbin.obwoe(rows(Z), "y", keep_cuts=[1, 2, 3, 4, 5])["x"].cutpoints == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("trend", ["ascending", "descending", "peak", "none"])
def test_levels_in_a_given_order_equal_brute_force(trend):
    counts = np.random.default_rng(8).integers(2, 60, (7, 2))
    order = list("gcafbed")
    data = rows(dict(zip(order, map(tuple, counts), strict=True)))
    found = optbin.obwoe(data, "y", level_order=order, monotonic_trend=trend, bin_cutoff=0.05)["x"]
    assert found.iv == pytest.approx(best_iv(counts, trend, 7, 0.05, 2))
    assert [level for group in found.groups for level in group] == order


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level_order": [1, 2, 3], "categorical": "x"}, "omits 4, 5, 6"),
        ({"level_order": [1, 1], "categorical": "x"}, "lists 1 twice"),
        ({"cut_step": 0}, "a number above 0"),
        ({"cut_step": 1, "allowed_cuts": [1]}, "give one of them"),
        ({"keep_cuts": [float("inf")]}, "not finite"),
        ({"keep_cuts": ["a"]}, "not a value of a column of type integer"),
        ({"max_bin_share": 0.1, "bin_cutoff": 0.2}, "below `bin_cutoff`"),
        ({"objective": "variance"}, "for a binary target; choose iv"),
        ({"min_events": 3, "target_type": "continuous"}, "no meaning"),
    ],
)
def test_wrong_constraints_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        optbin.obwoe(rows(Z), "y", **options)


def months(reverse):
    """Six values of rising risk over 24 months; from month 18 on, 2 and 3 may swap their risk."""
    random = np.random.default_rng(9)
    x, month = random.integers(0, 6, 240_000), random.integers(0, 24, 240_000)
    risk = np.where(reverse & (month >= 18) & np.isin(x, [2, 3]), 5 - x, x)
    y = random.random(len(x)) < 0.05 + 0.06 * risk
    return pl.DataFrame({"x": x, "jitter": x + random.random(len(x)), "month": month, "y": y})


def test_a_stable_feature_keeps_its_iv():
    free = optbin.obwoe(months(False), "y", ["x", "jitter"])
    stable = optbin.obwoe(months(False), "y", stable_by="month")
    assert stable.features == ["x", "jitter"]
    assert all(stable[name].iv >= 0.95 * free[name].iv for name in stable)


def test_a_planted_reversal_is_merged_away():
    assert optbin.obwoe(months(True), "y")["x"].cutpoints == [0, 1, 2, 3, 4]
    stable = optbin.obwoe(months(True), "y", stable_by="month")
    assert stable["x"].cutpoints == [0, 1, 3, 4]
    cuts = np.array(stable["jitter"].cutpoints)
    assert all(np.abs(cuts - kept).min() < 0.05 for kept in (1, 2, 4, 5))
    assert not (np.abs(cuts - 3) < 0.5).any()


def test_stability_equals_brute_force():
    random = np.random.default_rng(10)
    for _ in range(15):
        counts = random.integers(5, 60, (3, 7, 2))

        def holds(bounds, _, woe, counts=counts):
            for period in np.add.reduceat(counts, bounds[:-1], axis=1):
                against = np.diff(period[:, 0] / period.sum(axis=1)) * np.diff(woe) < 0
                if (against & (np.array(p_values(period)) < 2 * stats.norm.sf(1.96))).any():
                    return False
            return True

        x, y, weights = (
            np.concatenate(parts) for parts in zip(*map(weighted, counts), strict=True)
        )
        options = {"monotonic_trend": "none", "max_bins": 4, "bin_cutoff": 0.05}
        found = optbin.bin_feature(
            x,
            y,
            weights=weights,
            weight_type="frequency",
            stable_by=np.repeat([0, 1, 2], 14),
            **options,
        )
        assert found.iv == pytest.approx(best_iv(counts.sum(axis=0), "none", 4, 0.05, 2, holds))


@pytest.mark.parametrize("objective", ["deviation", "variance"])
@pytest.mark.parametrize("trend", ["ascending", "valley", "none"])
def test_a_continuous_target_equals_brute_force(trend, objective):
    random = np.random.default_rng(11)
    x = random.integers(0, 8, 500)
    y = 1000 + random.normal(size=8)[x] + random.normal(size=500)

    def score(bounds):
        bins = np.searchsorted(bounds[1:-1], x, side="right")
        sizes = np.bincount(bins)
        woe = np.bincount(bins, y) / sizes - y.mean()
        value = np.abs(woe).sum() if objective == "deviation" else (sizes * woe**2).sum()
        return value if has_shape(woe, trend) else -1

    options = {"monotonic_trend": trend, "max_bins": 4, "objective": objective}
    found = optbin.bin_feature(x, y, target_type="continuous", **options)
    chosen = [0, *(cut + 1 for cut in found.cutpoints), 8]
    assert score(chosen) == pytest.approx(max(map(score, partitions(8, 4))))
    bins = found.transform(x, "index")
    means = np.bincount(bins, y) / np.bincount(bins)
    np.testing.assert_allclose(found.table()["mean"], means, rtol=1e-12)
    np.testing.assert_allclose(found.transform(x), means[bins] - y.mean(), atol=1e-9)


def test_a_multiclass_target_equals_brute_force():
    counts = np.random.default_rng(12).integers(0, 40, (8, 3))
    totals = counts.sum(axis=0)

    def evidence(bounds):
        bins = np.add.reduceat(counts, bounds[:-1])
        rest = totals.sum() - totals
        return np.array(
            [[woe_and_iv(b[c], b.sum() - b[c], totals[c], rest[c]) for c in range(3)] for b in bins]
        )

    data = {"x": np.repeat(np.arange(8), 3), "y": list("abc") * 8, "w": counts.ravel()}
    model = optbin.obwoe(
        data,
        "y",
        weights="w",
        weight_type="frequency",
        target_type="multiclass",
        max_bins=4,
        bin_cutoff=0,
    )
    best = max(partitions(8, 4), key=lambda bounds: evidence(bounds)[..., 1].sum())
    assert model["x"].cutpoints == [bound - 1 for bound in best[1:-1]]
    woe = model.transform({"x": best[:-1]})
    assert woe.columns == ["x_woe_a", "x_woe_b", "x_woe_c"]
    np.testing.assert_allclose(woe.to_numpy(), evidence(best)[..., 0], atol=1e-12)


@pytest.mark.parametrize("target_type", ["continuous", "multiclass"])
def test_other_targets_survive_the_file(target_type, tmp_path):
    wine = real("wine_quality")
    model = optbin.obwoe(wine, "target", target_type=target_type)
    model.save(tmp_path / "wine.json")
    loaded = optbin.load(tmp_path / "wine.json")
    assert loaded.table().equals(model.table())
    assert loaded.transform(wine).equals(model.transform(wine))


def test_stability_and_a_p_value_hold_together():
    found = optbin.obwoe(months(False), "y", "x", stable_by="month", max_p_value=0.01)["x"]
    assert found.cutpoints == [0, 1, 2, 3, 4]


def test_one_far_amount_leaves_the_other_means_exact():
    x = np.arange(300_000) % 4
    y = 0.1 * (1 + x)
    y[3] = 999_999_999
    found = optbin.bin_feature(x, y, target_type="continuous", keep_cuts=[0, 1, 2])
    assert found.table()["mean"][:3].to_list() == pytest.approx([0.1, 0.2, 0.3], abs=1e-6)


def test_shared_round_cuts_pass_by_columns_of_another_type():
    data = rows(Z).with_columns(wait=pl.duration(days="x"))
    model = optbin.obwoe(data, "y", cut_step=2, keep_cuts=[3])
    assert set(model["x"].cutpoints) <= {2, 3, 4} and model["wait"].n_bins == 4
