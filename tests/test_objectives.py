"""The other objectives, curved trends, strict periods and ORBE, each against brute force."""

import itertools
import math

import numpy as np
import optbin
import polars as pl
import pytest
from scipy import integrate, special, stats
from scipy.spatial.distance import jensenshannon
from support import rows

SCORES = {
    "iv": lambda p, q, e, n: ((p - q) * np.log(p / q)).sum(),
    "js": lambda p, q, e, n: jensenshannon(p, q) ** 2,
    "hellinger": lambda p, q, e, n: ((np.sqrt(p) - np.sqrt(q)) ** 2).sum() / 2,
    "triangular": lambda p, q, e, n: ((p - q) ** 2 / (p + q)).sum(),
    "likelihood": lambda p, q, e, n: (e * np.log(e / (e + n)) + n * np.log(n / (e + n))).sum(),
}
SHAPES = {
    "none": lambda rates: True,
    "ascending": lambda rates: (np.diff(rates) >= 0).all(),
    "convex": lambda rates: (np.diff(rates, 2) >= -1e-14).all(),
    "concave": lambda rates: (np.diff(rates, 2) <= 1e-14).all(),
}


def counts(seed, values=9):
    """The events and non-events of each value."""
    random = np.random.default_rng(seed)
    sizes = random.integers(30, 120, values)
    events = 1 + random.binomial(
        sizes - 2, random.uniform(0.1, 0.3, values) + np.linspace(0, 0.3, values)
    )
    return np.column_stack([events, sizes - events])


def frame(cells):
    return rows(dict(enumerate(cells.tolist())))


def partitions(cells, most, cutoff):
    """The cuts of each partition that meets the size limit, and its bins' counts."""
    for count in range(most):
        for cuts in itertools.combinations(range(len(cells) - 1), count):
            bins = np.add.reduceat(cells, [0, *np.add(cuts, 1).astype(int)])
            if bins.sum(axis=1).min() >= cutoff * cells.sum():
                yield cuts, bins


def score(objective, bins):
    events, others = bins.T
    return SCORES[objective](events / events.sum(), others / others.sum(), events, others)


def counted(binning):
    return binning.table().select("count_pos", "count_neg").to_numpy()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("objective", SCORES)
def test_each_objective_and_shape_equals_brute_force(objective, shape):
    for seed in range(6):
        cells, most = counts(seed), 3 + seed
        allowed = [b for _, b in partitions(cells, most, 0.06) if SHAPES[shape](b[:, 0] / b.sum(1))]
        options = {"objective": objective, "monotonic_trend": shape, "max_bins": most}
        found = counted(optbin.bin_feature(*frame(cells), min_bins=1, bin_cutoff=0.06, **options))
        assert SHAPES[shape](found[:, 0] / found.sum(1))
        assert score(objective, found) == pytest.approx(max(score(objective, b) for b in allowed))


def periods(seed):
    cells = [counts(10 * seed + period, 8) // 2 + 1 for period in range(3)]
    parts = [frame(own).with_columns(month=at) for at, own in enumerate(cells)]
    return cells, pl.concat(parts)


@pytest.mark.parametrize("seed", range(8))
def test_strict_periods_equal_brute_force(seed):
    cells, data = periods(seed)
    kept = [
        {cuts for cuts, b in partitions(own, 5, 0.1) if SHAPES["ascending"](b[:, 0] / b.sum(1))}
        for own in [*cells, sum(cells)]
    ]
    allowed = [b for cuts, b in partitions(sum(cells), 5, 0.1) if all(cuts in it for it in kept)]
    options = {"min_bins": 1, "max_bins": 5, "bin_cutoff": 0.1, "monotonic_trend": "ascending"}
    model = optbin.obwoe(data, "y", stable_by="month", strict=True, **options)
    assert model["x"].iv == pytest.approx(max(score("iv", bins) for bins in allowed), abs=1e-12)


def test_periods_are_checked_again_after_an_edit(tmp_path):
    early = rows({1: (10, 190), 2: (20, 180), 3: (120, 80), 4: (150, 50)})
    late = rows({1: (10, 190), 2: (80, 120), 3: (30, 170), 4: (150, 50)})
    data = pl.concat(
        [early.with_columns(month=pl.lit("May")), late.with_columns(month=pl.lit("June"))]
    )
    model = optbin.obwoe(data, "y", stable_by="month")
    split = model.rebin("x", data, [1, 2, 3])
    assert split.edits()["breaks"][-1] == "stable_by is broken: bins 1 and 2 are reversed in June"
    split.save(tmp_path / "model.json")
    split = optbin.load(tmp_path / "model.json")
    assert split.merge("x", [1, 2]).edits()["breaks"][-1] is None
    assert "reversed in June" in split.move("x", None, into=0).edits()["breaks"][-1]
    assert "not checked" in model.rebin("x", data.drop("month"), [2]).edits()["breaks"][-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strict": True}, "stable_by="),
        ({"objective": "variance"}, "for a binary target"),
        ({"objective": "js", "target_type": "continuous"}, "for a continuous target"),
        ({"monotonic_trend": "convex", "algorithm": "mob"}, "use `optimal`"),
        ({"monotonic_trend": "convex", "categorical": True}, "no order"),
    ],
)
def test_options_that_have_no_meaning_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        optbin.bin_feature(*frame(counts(0)), **options)


def posterior(bins, strength):
    prior = strength * bins.sum(axis=0) / bins.sum(axis=0).min()
    return prior, (prior + bins).T


def orbe_score(bins, criterion, strength):
    prior, (a, b) = posterior(bins, strength)
    if criterion == "evidence":
        return (special.betaln(a, b) - special.betaln(*prior)).sum()
    return (bins * np.log(np.column_stack([a - 1, b - 1]) / (a + b - 1)[:, None])).sum()


def order_term(bins, strength):
    rates, below = np.linspace(0, 1, 20_001), 1.0
    for a, b in posterior(bins, strength)[1].T:
        below = integrate.cumulative_trapezoid(
            below * stats.beta.pdf(rates, a, b), rates, initial=0
        )
    return math.log(below[-1] * math.factorial(len(bins)))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("criterion", ["predictive", "evidence"])
def test_orbe_equals_brute_force_on_scipys_scores(criterion, seed):
    cells, strength, penalty = counts(seed), [1, 4][seed % 2], [0, 0, 1][seed % 3]
    best = {}
    for cuts, bins in partitions(cells, 7, 0.05):
        a, b = posterior(bins, strength)[1]
        if (np.diff(special.digamma(a) - special.digamma(b)) > 0).all():
            own = (orbe_score(bins, criterion, strength), cuts, bins)
            best[len(bins)] = max(best.get(len(bins), own), own, key=lambda it: it[0])
    _, cuts, bins = max(
        best.values(), key=lambda it: it[0] + order_term(it[2], strength) - penalty * len(it[1])
    )
    options = {"criterion": criterion, "prior_strength": strength, "bin_penalty": penalty}
    found = optbin.bin_feature(
        *frame(cells),
        algorithm="orbe",
        monotonic_trend="ascending",
        min_bins=1,
        credible_level=0.9,
        **options,
    )
    assert found.cutpoints == list(cuts)
    table, (a, b) = found.table(), posterior(bins, strength)[1]
    overall = math.log(bins[:, 0].sum() / bins[:, 1].sum())
    wanted = {
        "woe": special.digamma(a) - special.digamma(b) - overall,
        "woe_se": np.sqrt(special.polygamma(1, a) + special.polygamma(1, b)),
        "woe_low": special.logit(stats.beta.ppf(0.05, a, b)) - overall,
        "woe_high": special.logit(stats.beta.ppf(0.95, a, b)) - overall,
    }
    for column, values in wanted.items():
        assert table[column].to_numpy() == pytest.approx(values, abs=2e-5), column
    assert found.iv == pytest.approx(score("iv", bins))


def test_orbes_rule_of_standard_errors_takes_more_bins_and_levels_follow_their_rates():
    def bins(seed, **options):
        return optbin.bin_feature(
            *frame(counts(seed)), algorithm="orbe", criterion="evidence", **options
        )

    gains = [bins(seed, se_rule=3).n_bins - bins(seed).n_bins for seed in range(8)]
    assert min(gains) >= 0 < max(gains)
    data = rows({"a": (40, 60), "b": (10, 90), "c": (41, 59), "d": (11, 89)})
    assert optbin.bin_feature(*data, algorithm="orbe").groups == [["b", "d"], ["a", "c"]]
