"""Each engine's mechanism, against a source that shares no code with it."""

import functools
import itertools
import math

import numpy as np
import optbin
import polars as pl
import pytest
from engine_cases import counts, prebins, target_for
from scipy import signal, special, stats
from sklearn.cluster import KMeans
from sklearn.isotonic import IsotonicRegression
from support import rows, woe_and_iv

SEEDS = range(12)


def random_cells(seed, count=9, most=60):
    """The events and non-events of the values 0, 1, 2, ..."""
    random = np.random.default_rng(seed)
    return [tuple(pair) for pair in random.integers(1, most, (count, 2)).tolist()]


def equal_cells(seed, count=9, size=60):
    """Cells of one size, so that quantiles and blocks part them all."""
    return [(events, size - events) for events, _ in random_cells(seed, count, size)]


def fit(cells, algorithm, **options):
    """A fit under loose limits, from weighted rows."""
    x, y = np.repeat(np.arange(len(cells)), 2), np.tile([1, 0], len(cells))
    return prebins(algorithm, x, y, weights=np.ravel(cells), **options)


def union(cells):
    return tuple(map(sum, zip(*cells, strict=True)))


def by_rate(cells):
    return sorted(cells, key=lambda cell: cell[0] / sum(cell))


def merged(cells, cost, floor, limit=math.inf):
    """Merge the cheapest neighbours, one pair at a time."""
    cells = list(cells)
    while len(cells) > floor:
        costs = [cost(a, b) for a, b in itertools.pairwise(cells)]
        at = int(np.argmin(costs))
        if costs[at] >= limit:
            break
        cells[at : at + 2] = [union(cells[at : at + 2])]
    return cells


def chi_square(a, b):
    return stats.chi2_contingency([a, b], correction=True).statistic


def bits(cell):
    return sum(cell) * stats.entropy(cell, base=2)


def iv(cells, smoothing=0.0):
    cells = [(events + smoothing, others + smoothing) for events, others in cells]
    return sum(woe_and_iv(*cell, *union(cells))[1] for cell in cells)


def partitions(cells):
    for count in range(len(cells)):
        for cuts in itertools.combinations(range(1, len(cells)), count):
            yield [union(cells[a:b]) for a, b in itertools.pairwise([0, *cuts, len(cells)])]


def has_shape(cells, trend):
    steps = np.sign(np.diff([events / others for events, others in cells]))
    signs = [sign for sign, _ in itertools.groupby(steps[steps != 0])]
    allowed = {"ascending": [[1]], "descending": [[-1]], "peak": [[1], [-1], [1, -1]]}
    return trend == "none" or signs in [[], *allowed[trend]]


def best_iv(cells, trend="none", smoothing=0.0):
    """The highest IV of 3 or 4 bins of 12% each, or else of as many as are possible."""
    least = 0.12 * sum(union(cells))
    fine = [bins for bins in partitions(cells) if min(map(sum, bins)) >= least]
    fine = [bins for bins in fine if len(bins) <= 4 and has_shape(bins, trend)]
    return max((min(len(bins), 3), iv(bins, smoothing)) for bins in fine)[1]


EXACT_LIMITS = {"min_bins": 3, "max_bins": 4, "bin_cutoff": 0.12}


@pytest.mark.parametrize("level", [0.5, 0.05, 0.001])
@pytest.mark.parametrize("categorical", [False, True])
def test_chi_merge_follows_scipy(level, categorical):
    for seed in SEEDS:
        cells = by_rate(random_cells(seed)) if categorical else equal_cells(seed)
        expected = merged(merged(cells, chi_square, 7), chi_square, 1, stats.chi2.isf(level, 1))
        found = fit(cells, "cm", max_bins=7, chi_merge_threshold=level, categorical=categorical)
        assert counts(found) == expected


def test_chi2_lowers_its_level_until_inconsistency_grows():
    stopped_early = 0
    for seed in range(40):
        cells = expected = equal_cells(seed, size=24)
        allowed = sum(map(min, cells)) + 0.05 * 24 * 9
        for level in (0.5, 0.25, 0.1, 0.05, 0.01, 0.005, 0.001):
            fewer = merged(expected, chi_square, 1, stats.chi2.isf(level, 1))
            if sum(map(min, fewer)) > allowed:
                stopped_early += 1
                break
            expected = fewer
        assert counts(fit(cells, "cm", use_chi2_algorithm=True)) == expected
    assert 0 < stopped_early < 40


@pytest.mark.parametrize("most", [12, 200, 20_000])
def test_fetb_merges_the_highest_p_value_of_scipy(most):
    def cost(a, b):
        return -round(math.log(stats.fisher_exact([a, b]).pvalue), 9)

    for seed in SEEDS:
        random = np.random.default_rng(seed)
        sizes = random.integers(most // 2, most, 9)
        events = np.clip(random.binomial(sizes, 0.3), 1, sizes - 1)
        cells = by_rate(list(zip(events.tolist(), (sizes - events).tolist(), strict=True)))
        for floor in (8, 6, 3):
            found = fit(cells, "fetb", max_bins=floor, categorical=True)
            assert counts(found) == merged(cells, cost, floor)
    cells = equal_cells(most)
    assert counts(fit(cells, "fetb", max_bins=4)) == merged(cells, cost, 4)


def test_fetb_still_ranks_p_values_too_small_for_a_float():
    for scale in (10**5, 10**9):
        cells = [(scale * events, scale * (10 - events)) for events in (1, 5, 6, 9)]
        assert fit(cells, "fetb", max_bins=3).cutpoints == [0, 2]


@pytest.mark.parametrize("trend", ["ascending", "descending"])
def test_ir_is_scikit_learns_isotonic_regression(trend):
    for seed in SEEDS:
        data = rows(dict(enumerate(random_cells(seed, 15))))
        found = prebins("ir", data["x"], data["y"], monotonic_trend=trend)
        model = IsotonicRegression(increasing=trend == "ascending")
        expected = model.fit_transform(data["x"].to_numpy() * 1.0, data["y"].to_numpy())
        assert found.transform(data["x"], "event_rate") == pytest.approx(expected)


@pytest.mark.parametrize("steps", [1, 3, 1000])
def test_kmb_is_scikit_learns_lloyd(steps):
    for seed in range(4):
        random = np.random.default_rng(seed)
        x = (random.beta(2, 3, 3000) * 100).round(2)
        start = x.min() + (np.arange(6) + 0.5) * np.ptp(x) / 6
        model = KMeans(6, init=start[:, None], n_init=1, max_iter=steps, tol=0).fit(x[:, None])
        options = {"max_n_prebins": 6, "max_iterations": steps, "convergence_threshold": 1e-15}
        found = prebins("kmb", x, target_for(x / 50, random), **options)
        assert found.transform(x, "index").tolist() == model.labels_.tolist()


def three_modes(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=20_000) + random.choice([0, 4.5, 10], 20_000)
    return x, target_for(x / 5, random)


@pytest.mark.parametrize("seed", range(3))
def test_ldb_cuts_at_the_minima_of_scipys_density(seed):
    x, y = three_modes(seed)
    bandwidth = 0.9 * min(x.std(), stats.iqr(x) / 1.34) * len(x) ** -0.2
    grid = np.linspace(x.min(), x.max(), 700)
    density = stats.gaussian_kde(x, bandwidth / x.std(ddof=1))(grid)
    minima = grid[signal.argrelmin(density)[0]]
    assert len(minima) == 2
    assert prebins("ldb", x, y).cutpoints == pytest.approx(minima, abs=1.5 * np.ptp(x) / 511)


@pytest.mark.parametrize("degree", [1, 2, 3, 6, 10])
def test_lpdb_cuts_where_numpys_local_polynomial_turns(degree):
    x, y = three_modes(degree)
    place = (x - x.min()) / np.ptp(x) * 511
    below = np.minimum(place.astype(int), 510)
    gridded = np.bincount(below, below + 1 - place, 512) + np.bincount(below + 1, place - below)
    bandwidth, terms = 0.9 * place.std() * len(x) ** -0.2, []
    for point in range(512):
        u = (np.arange(512) - point) / bandwidth
        near = abs(u) <= 4
        weights = np.exp(-(u[near] ** 2) / 4)
        terms.append(np.polynomial.polynomial.polyfit(u[near], gridded[near], degree, w=weights))
    slope = np.array(terms)[:, 1]
    bend = (
        np.array(terms)[:, 2]
        if degree > 1
        else np.convolve(np.pad(slope, 1, "edge"), [1, 0, -1], "valid")
    )

    def zeros(values, sign):
        at = np.flatnonzero((values[:-1] * values[1:] < 0) & (sign * values[:-1] >= 0))
        return [(place <= zero).sum() for zero in at + values[at] / (values[at] - values[at + 1])]

    expected = []
    for rank in zeros(slope, -1) + zeros(bend, 0) + zeros(slope, 1):
        if 200 <= rank <= len(x) - 200 and all(abs(rank - other) >= 100 for other in expected):
            expected.append(rank)
    found = prebins("lpdb", x, y, polynomial_degree=degree, max_n_prebins=100, bin_cutoff=0.01)
    ranks = [(x <= cut).sum() for cut in found.cutpoints]
    assert len(ranks) >= 8 and set(ranks) <= set(expected)
    # The rest bounded rare bins.
    sizes = np.diff([0, *sorted(expected), len(x)])
    assert len(expected) - len(ranks) <= (sizes < 200).sum()


@pytest.mark.parametrize("smoothing", [0.0, 4.0])
@pytest.mark.parametrize("trend", ["none", "ascending", "descending", "peak"])
@pytest.mark.parametrize("algorithm", ["dp", "sketch"])
def test_numerical_programmes_match_brute_force(algorithm, trend, smoothing):
    for seed in SEEDS:
        cells = equal_cells(seed)
        options = {"monotonic_trend": trend, "laplace_smoothing": smoothing, **EXACT_LIMITS}
        assert fit(cells, algorithm, **options).iv == pytest.approx(
            best_iv(cells, trend, smoothing)
        )


@pytest.mark.parametrize("smoothing", [0.0, 4.0])
@pytest.mark.parametrize("algorithm", ["ivb", "dp", "sblp"])
def test_categorical_programmes_match_brute_force(algorithm, smoothing):
    for seed in SEEDS:
        cells = [(events + 40, others + 40) for events, others in random_cells(seed, 6, 25)]
        cells.sort(key=lambda cell: (cell[0] + smoothing) / (cell[1] + smoothing))
        assert min(map(sum, cells)) >= 0.12 * sum(union(cells))
        found = fit(cells, algorithm, categorical=True, laplace_smoothing=smoothing, **EXACT_LIMITS)
        assert found.iv == pytest.approx(best_iv(cells, "none", smoothing))


def test_dp_goes_the_way_of_the_correlation():
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        x = random.normal(size=20_000)
        y = target_for(abs(x), random)
        # One row moves the covariance to just either side of 0.
        x[y.argmax()] -= (x[y == 1].mean() - x[y == 0].mean()) * y.sum() + (-1) ** seed * 0.01
        expected = "ascending" if np.corrcoef(x, y)[0, 1] > 0 else "descending"
        assert optbin.bin_feature(x, y, algorithm="dp").trend == expected


def best_cut(x, y, least=1):
    """The gain in bits and the size of the left side, for sorted rows."""
    events, sizes = np.cumsum(y)[:-1], np.arange(1, len(y))

    def entropy(events, size):
        return (special.entr(events / size) + special.entr(1 - events / size)) / math.log(2)

    sides = sizes * entropy(events, sizes) + sizes[::-1] * entropy(y.sum() - events, sizes[::-1])
    gains = entropy(y.sum(), len(y)) - sides / len(y)
    allowed = (x[1:] > x[:-1]) & (sizes >= least) & (sizes[::-1] >= least)
    return sorted(zip(-gains[allowed], sizes[allowed], strict=True))


def fayyad_irani(x, y, least):
    """The sizes of the bins of the published recursion."""
    if not (cuts := best_cut(x, y, least)):
        return [len(y)]
    gain, at = -cuts[0][0], cuts[0][1]
    whole, left, right = (
        len(set(part)) * stats.entropy(np.bincount(part), base=2) for part in (y, y[:at], y[at:])
    )
    if (
        gain * len(y)
        <= math.log2(len(y) - 1) + math.log2(3 ** len(set(y)) - 2) - whole + left + right
    ):
        return [len(y)]
    return fayyad_irani(x[:at], y[:at], least) + fayyad_irani(x[at:], y[at:], least)


def wavy(seed, size=6000):
    random = np.random.default_rng(seed)
    x = np.sort(random.normal(size=size).round(2 + seed % 3))
    return x, target_for(2 * np.sin(3 * x), random).astype(int)


@pytest.mark.parametrize("cutoff", [0.0, 0.05])
def test_fast_mdlp_is_a_plain_fayyad_irani(cutoff):
    for seed in SEEDS:
        x, y = wavy(seed)
        expected = fayyad_irani(x, y, cutoff * len(x))
        assert len(expected) > 4
        assert list(map(sum, counts(prebins("fast_mdlp", x, y, bin_cutoff=cutoff)))) == expected


def test_fast_mdlp_tops_up_without_losing_its_cuts_and_can_keep_to_quantiles():
    x, y = wavy(0)
    accepted = prebins("fast_mdlp", x, y).cutpoints
    more = prebins("fast_mdlp", x, y, min_bins=len(accepted) + 4).cutpoints
    assert len(more) == len(accepted) + 3 and set(accepted) < set(more)
    coarse = prebins("fast_mdlp", x, y, max_n_prebins=12).cutpoints
    assert coarse and set(coarse) <= set(prebins("bb", x, y, max_n_prebins=12).cutpoints)


def test_udt_takes_the_boundaries_of_highest_gain():
    for seed in SEEDS:
        x, y = wavy(seed)
        found = np.cumsum([sum(cell) for cell in counts(prebins("udt", x, y))])[:-1]
        assert found.tolist() == sorted(size for _, size in best_cut(x, y)[:19])


def test_mdlp_merges_by_description_length():
    def cost(a, b):
        return bits(union([a, b])) - bits(a) - bits(b)

    once = 0
    for seed in range(30):
        cells = equal_cells(seed)
        assert counts(fit(cells, "mdlp", max_bins=4)) == merged(cells, cost, 4)
        expected = merged(cells, cost, 8, math.log2(8 / 7))
        assert counts(fit(cells, "mdlp")) == expected
        once += len(expected) == 8
    assert 0 < once < 30


@pytest.mark.parametrize("k", [30, 200, 1000])
@pytest.mark.parametrize("order", ["shuffled", "sorted", "weighted"])
def test_the_sketch_keeps_within_its_rank_error(k, order):
    random = np.random.default_rng(k)
    x = random.lognormal(size=400_000)
    x = np.sort(x) if order == "sorted" else x
    weights = random.lognormal(size=len(x)) * (1 + x) if order == "weighted" else None
    options = {"sketch_k": k, "max_n_prebins": 10, "min_bins": 10, "weights": weights}
    table = prebins("sketch", x, target_for(np.log(x), random), **options).table()
    errors = abs(table["share"].cum_sum().to_numpy() - np.arange(1, 11) / 10)
    assert 1e-6 < errors.max() <= 3 / k


@pytest.mark.parametrize("digits", [1, 3, 12])
def test_first_cuts_are_exact_on_a_long_column(digits):
    random = np.random.default_rng(digits)
    x = np.where(random.random(200_000) < 0.3, 1, random.lognormal(size=200_000)).round(digits)
    y, ordered, values = target_for(np.tanh(x), random), np.sort(x), np.unique(x)
    ends, parts = [0], np.arange(1, 20)
    while len(ends) < 20 and ends[-1] + 10_000 <= len(x):
        ends.append(np.searchsorted(ordered, ordered[ends[-1] + 9_999], side="right"))
    cuts = {
        "bb": np.quantile(x, parts / 20),
        "mob": ordered[np.array(ends[1:]) - 1],
        "jedi": values[parts * (len(values) - 1) // 20],
        "ewb": x.min() + parts * np.ptp(x) / 20,
    }
    for algorithm, edges in cuts.items():
        sizes = np.diff([0, *np.searchsorted(ordered, edges, side="right"), len(x)])
        assert list(map(sum, counts(prebins(algorithm, x, y)))) == sizes[sizes > 0].tolist()


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("weighted", [False, True])
def test_ubsd_cuts_at_standard_deviations_however_far_the_mean_is_from_zero(offset, weighted):
    random = np.random.default_rng(0)
    # The outlier puts every equal-width cut in one gap, so no bin has to merge.
    z = np.append(random.normal(size=50_000), 150)
    x, y = z + offset, target_for(z, random)
    edges = [*(x.mean() + np.arange(-2, 3) * x.std(ddof=1)), offset + 100]
    found = prebins("ubsd", x, y, max_bins=7, weights=np.ones(len(x)) if weighted else None)
    assert [(x <= cut).sum() for cut in found.cutpoints] == [(x <= edge).sum() for edge in edges]


DIVERGENCES = {
    "he": lambda p, q: (p**0.5 - q**0.5) ** 2 / 2,
    "kl": special.rel_entr,
    "tr": lambda p, q: (p - q) ** 2 / (p + q),
    "klj": lambda p, q: special.rel_entr(p, q) + special.rel_entr(q, p),
    "sc": lambda p, q: (p - q) ** 2 / p + (p - q) ** 2 / q,
    "js": lambda p, q: (special.rel_entr(p, (p + q) / 2) + special.rel_entr(q, (p + q) / 2)) / 2,
    "l1": lambda p, q: abs(p - q),
    "l2": lambda p, q: (p - q) ** 2,
    "ln": lambda p, q: abs(p - q),
}


@pytest.mark.parametrize("method", DIVERGENCES)
def test_numerical_dmiv_folds_the_bin_of_least_divergence_leftwards(method):
    for seed in SEEDS:
        cells = equal_cells(seed, size=5000)
        expected, totals = list(cells), union(cells)
        while len(expected) > 3:
            terms = [abs(DIVERGENCES[method](*np.divide(cell, totals))) for cell in expected]
            at = max(int(np.argmin(terms)), 1)
            expected[at - 1 : at + 1] = [union(expected[at - 1 : at + 1])]
        assert counts(fit(cells, "dmiv", max_bins=3, divergence_method=method)) == expected


def merged_anywhere(cells, cost, floor):
    cells = by_rate(cells)
    for turn in range(len(cells) - floor):
        pairs = itertools.combinations(range(len(cells)), 2)
        a, b = min(pairs, key=lambda at: cost(cells[at[0]], cells[at[1]], at[1] - at[0] == 1, turn))
        rest = [cell for at, cell in enumerate(cells) if at not in (a, b)]
        cells = by_rate([*rest, union([cells[a], cells[b]])])
    return cells


@pytest.mark.parametrize("seed", SEEDS)
def test_greedy_categorical_engines_merge_by_their_own_cost(seed):
    cells = random_cells(seed, 12, 3000)
    totals = union(cells)

    def own_iv(cell):
        return woe_and_iv(*cell, *totals)[1]

    def loss(a, b, adjacent, _):
        return own_iv(a) + own_iv(b) - own_iv(union([a, b])) if adjacent else math.inf

    def between(method, a, b, *_):
        return DIVERGENCES[method](np.divide(a, totals), np.divide(b, totals)).sum()

    def mix(a, b, adjacent, _):
        terms = DIVERGENCES["js"](np.divide(a, sum(a)), np.divide(b, sum(b)))
        return terms.sum() * (0.95 if adjacent else 1)

    costs = {
        "jedi": loss,
        "gmb": loss,
        "mba": loss,
        "milp": lambda a, b, *_: own_iv(a) + own_iv(b),
        "mob": lambda a, b, *_: abs(math.log(a[0] / a[1] / (b[0] / b[1]))),
        "swb": lambda a, b, adjacent, _: between("js", a, b) * (0.95 if adjacent else 1),
        "jedi_mwoe": lambda *pair: loss(*pair) if pair[3] % 2 else mix(*pair),
        "sketch": lambda *pair: between("js", *pair) if pair[3] % 10 < 5 else costs["milp"](*pair),
        "dmiv": lambda a, b, *_: abs(a[0] / sum(a) - b[0] / sum(b)),
    }
    for algorithm, cost in costs.items():
        found = fit(cells, algorithm, max_bins=3, categorical=True)
        assert counts(found) == merged_anywhere(cells, cost, 3), algorithm
    for method in ("he", "tr", "klj", "sc", "js"):
        found = fit(cells, "dmiv", max_bins=3, categorical=True, divergence_method=method)
        assert counts(found) == merged_anywhere(cells, functools.partial(between, method), 3)


def test_many_levels_merge_as_a_few_do():
    cells = by_rate(random_cells(0, 300, 10**6))
    expected = merged(cells, lambda a, b: b[0] / sum(b) - a[0] / sum(a), 10)
    assert counts(fit(cells, "milp", categorical=True, max_n_prebins=10)) == expected


@pytest.mark.parametrize(
    ("algorithm", "groups"),
    [
        ("jedi", [["a", "b", "d", "e"], ["c"], ["f"]]),
        ("gmb", [["a", "b"], ["c"], ["d", "e"], ["f"]]),
        ("dp", [["a", "d"], ["b", "e"], ["c"], ["f"]]),
        ("sblp", [["a", "b"], ["c"], ["d", "e"], ["f"]]),
        ("sketch", [["a", "b", "d", "e"], ["c"], ["f"]]),
    ],
)
def test_each_way_of_pooling_rare_levels(algorithm, groups):
    cells = {
        "a": (1, 19),
        "b": (3, 21),
        "c": (80, 120),
        "d": (11, 11),
        "e": (14, 10),
        "f": (160, 40),
    }
    data = rows(cells)
    cutoff = 0.15 if algorithm == "sketch" else 0.08
    found = prebins(algorithm, data["x"], data["y"], bin_cutoff=cutoff, min_bins=3)
    assert sorted(found.groups) == groups


def test_mba_merges_a_level_with_few_events_while_min_bins_allows():
    data = rows({"a": (1, 99), "b": (20, 80), "c": (40, 60), "d": (60, 40)})
    groups = functools.partial(optbin.bin_feature, data["x"], data["y"], algorithm="mba")
    assert groups().groups == [["a", "b"], ["c"], ["d"]]
    assert groups(min_bins=4).n_bins == 4


def test_annealing_finds_the_best_assignment_where_no_run_is_best():
    beat_runs = 0
    for seed in SEEDS:
        cells = by_rate(random_cells(seed, 7))
        least, scores = 0.42 * sum(union(cells)), {True: [0], False: [0]}
        for slots in itertools.product(range(2), repeat=7):
            groups = [
                [c for c, s in zip(cells, slots, strict=True) if s == at] for at in set(slots)
            ]
            if min(sum(union(group)) for group in groups) >= least:
                scores[list(slots) == sorted(slots)].append(iv(list(map(union, groups))))
        options = {"min_bins": 2, "max_bins": 2, "bin_cutoff": 0.42, "categorical": True}
        tries = [
            fit(cells, "sab", seed=at, initial_temperature=0.05, **options) for at in range(30)
        ]
        assert max(found.iv for found in tries) == pytest.approx(max(scores[True] + scores[False]))
        beat_runs += max(scores[False]) > max(scores[True]) + 1e-9
    assert beat_runs > 0


@pytest.mark.parametrize(
    ("algorithm", "events", "cuts"),
    [
        # 45 then 20 breaks the rise, and their union would break it against 40.
        ("jedi", [10, 40, 45, 20, 70, 80], [0, 3, 4]),
        ("mrblp", [10, 40, 45, 20, 70, 80], [0, 1, 2, 4]),
        # The union of 50 and 40 would break the rise against 42, which only mob looks at.
        ("mob", [10, 20, 50, 40, 42, 80], [0, 1, 4]),
        # The first step falls, so ewb follows it where a vote would rise.
        ("ewb", [50, 10, 20, 30, 40], [0]),
        ("jedi", [50, 10, 20, 30, 40], [2, 3]),
        # 60 and 20 lie on either side of the mean, so their union would lose nearly all their IV.
        ("mdlp", [5, 60, 20, 90, 95], [0, 3]),
    ],
)
def test_repairs_and_directions_by_hand(algorithm, events, cuts):
    cells = [(count, 100 - count) for count in events]
    options = (
        {"min_bins": len(cells), "monotonic_trend": "ascending"} if algorithm == "mdlp" else {}
    )
    assert fit(cells, algorithm, **{"monotonic_trend": "auto", **options}).cutpoints == cuts


def test_an_automatic_repair_stops_at_min_bins_and_an_explicit_one_does_not():
    data = rows({0: (10, 90), 1: (60, 40), 2: (20, 80)})
    fit = functools.partial(optbin.bin_feature, data["x"], data["y"], algorithm="jedi", min_bins=3)
    assert (fit().n_bins, fit().trend) == (3, "peak")
    held = fit(monotonic_trend="ascending")
    assert (held.cutpoints, held.status) == ([0], "min_bins_yielded")


def test_rare_merges_keep_a_cut_where_one_is_possible():
    x = np.array([0] * 920 + list(range(1, 81)))
    y = np.where(x > 0, x % 2, np.arange(1000) % 10 == 0)
    for algorithm in ("bb", "fetb", "dmiv"):
        assert optbin.bin_feature(x, y, algorithm=algorithm, bin_cutoff=0.06).cutpoints == [0]


def test_jedi_mwoe_makes_every_class_monotone():
    random = np.random.default_rng(0)
    x = random.normal(size=9000)
    grade = np.digitize(x + random.normal(size=9000), [-0.5, 0.5])
    model = optbin.obwoe({"x": x, "y": grade}, "y", algorithm="jedi_mwoe", min_bins=1)
    steps = np.diff(model["x"].transform(np.sort(x)), axis=0)
    assert model["x"].n_bins > 1
    assert ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).all()
    free = optbin.obwoe(
        pl.DataFrame({"x": x, "y": grade}), "y", algorithm="jedi_mwoe", monotonic_trend="none"
    )
    middle = np.diff(free["x"].transform(np.sort(x))[:, 1])
    assert middle.min() < 0 < middle.max()
