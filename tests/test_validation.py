"""Validation tables against scikit-learn, SciPy and plain filters of the rows."""

import math
import pickle
from typing import get_args

import numpy as np
import optbin
import polars as pl
import pytest
from matplotlib.figure import Figure
from optbin.plots._validation import Kind
from polars.testing import assert_frame_equal
from scipy import stats
from scipy.integrate import trapezoid
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve
from statsmodels.stats.proportion import proportion_confint
from support import N, rows
from validated import FEATURES, TABLES, TEST, TRAIN


@pytest.fixture(scope="module", params=[{}, {"whole_points": True}, {"pdo": 1}, {"pdo": 300}])
def card(request):
    return optbin.scorecard(optbin.obwoe(TRAIN, "default", FEATURES), TRAIN, **request.param)


def scored(card, data):
    log_odds = (card.params["offset"] - pl.col("score")) / card.params["factor"]
    return card.score(data, keep="default").with_columns(p=1 / (1 + (-log_odds).exp()))


def test_summary(card):
    summary = card.validate({"test": TEST}).summary()
    assert summary["sample"].to_list() == ["development", "test"]
    for row, data in zip(summary.rows(named=True), (TRAIN, TEST), strict=True):
        y, score, p = (column.to_numpy() for column in scored(card, data))
        assert (row["count"], row["count_pos"]) == (len(y), y.sum())
        assert row["gini"] == pytest.approx(2 * roc_auc_score(y, -score) - 1)
        assert row["ks"] == pytest.approx(stats.ks_2samp(score[y == 1], score[y == 0]).statistic)
        assert row["brier"] == pytest.approx(brier_score_loss(y, p))
        assert row["expected_rate"] == pytest.approx(p.mean())


def test_bands_and_calibration(card):
    found, data = card.validate({"test": TEST}), scored(card, TEST)
    assert found.bands().filter(sample="development")["share"].to_list() == pytest.approx(
        [0.1] * 10, abs=0.025
    )
    tables = (table.filter(sample="test") for table in (found.bands(), found.calibration()))
    for band, check in zip(*(table.rows(named=True) for table in tables), strict=True):
        own = data.filter(pl.col("score").is_between(band["lower"], band["upper"], "left"))
        assert (band["count"], band["count_pos"]) == (len(own), own["default"].sum())
        assert check["expected_rate"] == pytest.approx(own["p"].mean())
        observed = [own["default"].sum(), len(own) - own["default"].sum()]
        expected = [own["p"].sum(), len(own) - own["p"].sum()]
        assert check["p_value"] == pytest.approx(stats.chisquare(observed, expected).pvalue)


def test_cutoffs(card):
    table, data = card.validate({"test": TEST}).cutoffs(), scored(card, TEST)
    assert table.filter(sample="test").height == 19
    for row in table.filter(sample="test").rows(named=True):
        approved = data.filter(pl.col("score") >= row["cutoff"])["default"]
        rejected = data.filter(pl.col("score") < row["cutoff"])["default"]
        assert row["approval_rate"] == pytest.approx(len(approved) / len(data))
        assert row["bad_rate"] == pytest.approx(approved.mean())
        assert row["rejected_bad_rate"] == pytest.approx(rejected.mean())
        assert row["bads_rejected"] == pytest.approx(rejected.sum() / data["default"].sum())


def test_the_remembered_sample_equals_the_rows_themselves(card):
    found = card.validate({"again": TRAIN.lazy()})
    for table in (found.summary(), found.bands(), found.calibration(), found.cutoffs()):
        assert_frame_equal(*table.partition_by("sample", include_key=False))


def test_weights_equal_repeats(card):
    times = np.random.default_rng(0).integers(0, 4, len(TEST))
    samples = {"weighted": TEST, "repeated": TEST[np.arange(len(TEST)).repeat(times)]}
    found = card.validate(samples, weights={"weighted": times}, weight_type="frequency")
    for table in (found.summary(), found.calibration(), found.cutoffs()):
        assert_frame_equal(*table.partition_by("sample", include_key=False)[1:])


@pytest.fixture(scope="module")
def small():
    """It scores 1, 2 and 3 as 550.5, 527.1 and 498.8."""
    return optbin.scorecard(optbin.obwoe(rows(N), "y"), rows(N))


def test_psi_needs_no_target(small):
    later = {"moved": {"x": [1] * 50 + [2] * 100 + [3] * 150}, "gap": {"x": [1, 2] * 50}}
    summary = small.validate(later, target=False).summary()
    gap = 2 * (1 / 2 - 1 / 3) * math.log(3 / 2) + (0.005 - 1 / 3) * math.log(0.005 * 3)
    assert summary["psi"].to_list() == pytest.approx([0, 0.183102, gap], abs=1e-6)
    assert summary["shift"].to_list() == ["stable", "moderate", "major"]
    assert summary["gini"].null_count() == summary["event_rate"].null_count() == 2


def test_given_bands_and_cutoffs(small):
    found = small.validate(bands=[500, 600], cutoffs=[700, 527, 528])
    assert found.bands()["count"].to_list() == [100, 200, 0]
    assert found.cutoffs()["approval_rate"].to_list() == pytest.approx([2 / 3, 1 / 3, 0])
    assert found.cutoffs()["bad_rate"].to_list() == [0.15, 0.1, None]


def test_a_sample_of_one_class_has_no_gini(small):
    row = small.validate({"good": rows(N).filter(y=0)}).summary().row(1, named=True)
    assert (row["gini"], row["ks"], row["event_rate"]) == (None, None, 0)


def test_bad_arguments_are_named(small):
    with pytest.raises(TypeError, match="must name each table"):
        small.validate(rows(N))
    with pytest.raises(ValueError, match=r"sample `new`: .*no column `y` for the target"):
        small.validate({"new": rows(N).drop("y")})
    with pytest.raises(ValueError, match=r"sample `new`: .*no column `month`"):
        small.validate({"new": rows(N)}, by="month")
    with pytest.raises(TypeError, match="a card or a column's name, not a list"):
        small.validate({"new": rows(N)}, benchmark=[1, 2])
    with pytest.raises(ValueError, match="with benchmark="):
        small.validate({"new": rows(N)}).swap_sets()
    with pytest.raises(TypeError, match="`cutoff` must be a number"):
        small.validate(cutoff="540")
    with pytest.raises(ValueError, match="`target` names `old`"):
        small.validate({"new": rows(N)}, target={"old": False})
    with pytest.raises(ValueError, match="the rows of the fit"):
        small.validate({"development": rows(N)})
    with pytest.raises(ValueError, match="`bands` can't be 1;"):
        small.validate(bands=1)
    with pytest.raises(ValueError, match=r"500\.5; give multiples of 1"):
        small.validate(cutoffs=[500.5])


def result_of(found, test, sample="test"):
    return found.tests().filter(sample=sample, test=test).row(0, named=True)


def placements(y, score):
    """DeLong's components, from every pair of an event and a non-event."""
    in_order = (1 + np.sign(score[y == 0][None] - score[y == 1][:, None])) / 2
    return in_order.mean(axis=1), in_order.mean(axis=0)


def gini_error(parts):
    return 2 * math.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))


def test_the_gini_has_delongs_interval_and_tests(cards):
    found, y = cards[0].validate({"test": TEST}, benchmark=cards[1]), TEST["default"].to_numpy()
    own, other = (placements(y, card.score(TEST).to_numpy()) for card in cards)
    before, row = found.summary().rows(named=True)
    interval = stats.norm.interval(0.95, row["gini"], gini_error(own))
    assert (row["gini_low"], row["gini_high"]) == pytest.approx(interval)
    z = (before["gini"] - row["gini"]) / gini_error(own)
    assert result_of(found, "gini_change")["p_value"] == pytest.approx(stats.norm.sf(z))
    gain = 2 * (own[0].mean() - other[0].mean())
    z = gain / gini_error([a - b for a, b in zip(own, other, strict=True)])
    paired = result_of(found, "benchmark")
    assert [paired["estimate"], paired["statistic"]] == pytest.approx([gain, z])
    assert paired["p_value"] == pytest.approx(2 * stats.norm.sf(abs(z)))


def test_errors_under_sampling_weights_equal_a_bootstrap(cards):
    random = np.random.default_rng(0)
    y, w = TEST["default"].to_numpy(), random.lognormal(0, 0.7, len(TEST))
    found = cards[0].validate({"test": TEST}, weights=w, benchmark=cards[1])
    scores, draws = [-card.score(TEST).to_numpy() for card in cards], []
    for _ in range(400):
        own = w * random.poisson(size=len(w))
        first, second = (2 * roc_auc_score(y, it, sample_weight=own) - 1 for it in scores)
        draws.append([first, first - second, np.average(y, weights=own)])
    row, paired = found.summary().row(1, named=True), result_of(found, "benchmark")
    widths = [row["gini_high"] - row["gini_low"], paired["high"] - paired["low"]]
    widths.append(row["rate_high"] - row["rate_low"])
    assert widths == pytest.approx(2 * 1.96 * np.std(draws, axis=0), rel=0.1)
    assert row["gini"] == pytest.approx(2 * roc_auc_score(y, scores[0], sample_weight=w) - 1)


def test_undoing_an_oversample_changes_no_test():
    random = np.random.default_rng(0)
    odds = np.exp(random.normal(size=2000))
    y = random.random(2000) < 1.1 * odds / (1 + odds)
    data = {"y": y, "p": odds / (1 + odds), "rare": odds / (10 + odds), "w": np.where(y, 1, 10)}
    plain = optbin.validate(data, "p", "y", bands=[0.3, 0.5])
    weighted = optbin.validate(data, "rare", "y", weights="w", bands=[3 / 73, 1 / 11])
    assert weighted.summary()["real_rows"][0] == pytest.approx(2000)
    assert_frame_equal(*(it.summary().select("^gini.*$") for it in (plain, weighted)))
    # The weighted expected rate is an estimate of its own, so the tests agree only closely.
    z = [stats.norm.isf(it.grades()["jeffreys_p"][1]) for it in (plain, weighted)]
    assert z[0] > 1 and z[1] == pytest.approx(z[0], abs=0.1)


@pytest.mark.parametrize("repeats", [1, 40_000])
def test_grades_have_the_tests_of_scipy(cards, repeats):
    data = scored(cards[0], TEST).with_columns(w=repeats)
    if repeats > 1:
        # Expected rates within an error of the observed ones, where a p-value is hardest to get.
        rate = data["default"].mean()
        data = data.with_columns(p=rate + 1e-5 + 1e-9 * (pl.col("score") > 560))
    bands = 10 if repeats == 1 else [0.5]
    found = optbin.validate(data, "p", "default", weights="w", weight_type="frequency", bands=bands)
    for row in found.grades().filter(pl.col("count") > 0).rows(named=True):
        events, count, p = row["count_pos"], row["count"], row["expected_rate"]
        jeffreys = stats.beta.cdf(p, events + 0.5, count - events + 0.5)
        assert row["jeffreys_p"] == pytest.approx(jeffreys)
        assert row["binomial_p"] == pytest.approx(stats.binom.sf(events - 1, count, p))
        interval = proportion_confint(events, count, method="wilson")
        assert (row["rate_low"], row["rate_high"]) == pytest.approx(interval)


def test_fit_drift_and_concentration(cards):
    found = cards[0].validate({"test": TEST})
    before, now = found.calibration().partition_by("sample")
    expected = now["count"] * now["expected_rate"]
    observed = np.r_[now["count_pos"], now["count"] - now["count_pos"]]
    fit = stats.chisquare(observed, np.r_[expected, now["count"] - expected], ddof=9)
    assert result_of(found, "hosmer_lemeshow")["p_value"] == pytest.approx(fit.pvalue)
    drift = stats.chi2_contingency([before["count"], now["count"]], lambda_="log-likelihood")
    assert result_of(found, "psi")["p_value"] == pytest.approx(drift.pvalue)
    shares, crowding = now["count"].to_numpy() / len(TEST), result_of(found, "concentration")
    assert crowding["estimate"] == pytest.approx((shares**2).sum())
    assert crowding["statistic"] == pytest.approx(stats.variation(shares))


def test_a_small_sound_sample_is_seldom_shifted(cards):
    parts = {str(at): TEST.sample(100, seed=at) for at in range(100)}
    summary = cards[0].validate(parts).summary()
    assert (summary["psi"] > 0.1).sum() > 30 and (summary["shift"] != "stable").sum() <= 4


def test_each_group_equals_its_rows_as_a_sample(cards):
    found = cards[0].validate({"test": TEST}, by="purpose", cutoff=560)
    parts = {name: part for (name,), part in TEST.partition_by("purpose", as_dict=True).items()}
    apart = cards[0].validate(dict(sorted(parts.items())), cutoff=560)
    for name in TABLES[:8]:
        wanted = getattr(apart, name)().filter(pl.col("sample") != "development")
        groups = getattr(found, name)().drop_nulls("group").with_columns(sample="group")
        assert_frame_equal(groups.select(wanted.columns), wanted)
    groups = found.summary().drop_nulls("group")
    for ratio, column in (("gini_ratio", "gini"), ("approval_ratio", "approval_rate")):
        assert groups[ratio].to_list() == pytest.approx(list(groups[column] / groups[column].max()))


def test_rows_with_no_group_are_one(cards):
    summary = cards[0].validate({"test": TEST}, by="housing", target=False).summary()
    assert summary.row(-1)[1:3] == ("(missing)", TEST["housing"].null_count())


def test_pandas_gives_the_same_groups(cards):
    found, wanted = (cards[0].validate({"test": it}, by="month") for it in (TEST.to_pandas(), TEST))
    assert_frame_equal(found.summary(), wanted.summary())


def test_the_features_share_out_the_shift_of_the_mean_score(cards):
    young = TEST.filter(pl.col("age") < 30)
    found = cards[0].validate({"young": young})
    before, now = (np.array(cards[0].contributions(it).mean().row(0)) for it in (TRAIN, young))
    features = found.features().filter(sample="young")
    assert features["points_shift"].to_numpy() == pytest.approx(now - before)
    assert features["shift_share"].to_numpy() == pytest.approx((now - before) / sum(now - before))
    assert found.summary()["mean_score"].to_list() == pytest.approx([sum(before), sum(now)])
    assert features["psi"].to_list() == pytest.approx(list(cards[0].model.psi(young)["psi"]))
    ivs = found.features().filter(sample="development")["iv"]
    assert ivs.to_list() == pytest.approx([cards[0].model[name].iv for name in FEATURES])
    labels = cards[0].model["income"].transform(young["income"], output="bin")
    wanted = young.group_by(pl.Series("bin", list(labels))).agg(
        count=pl.len(), event_rate=pl.mean("default")
    )
    bins = found.characteristics().filter(sample="young", feature="income").select(wanted.columns)
    assert_frame_equal(bins, wanted, check_row_order=False, check_dtypes=False)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("other_sign", [1, -1])
def test_swap_sets_equal_filters_of_the_rows(cards, sign, other_sign):
    data = TEST.with_columns(new=sign * cards[0].score(TEST), old=other_sign * cards[1].score(TEST))
    higher_is = "safer" if sign > 0 else "riskier"
    found = optbin.validate(data, "new", "default", higher_is=higher_is, benchmark="old", cutoffs=4)
    sides = {"both approve": (1, 1), "swap in": (1, 0), "swap out": (0, 1), "both reject": (0, 0)}
    assert found.swap_sets().height == 12
    for row in found.swap_sets().rows(named=True):
        new = (data["new"] >= row["cutoff"]) == (sign > 0)
        old = (data["old"] >= row["benchmark_cutoff"]) == (other_sign > 0)
        assert new.mean() == pytest.approx(old.mean(), abs=0.02)
        is_new, is_old = map(bool, sides[row["set"]])
        own = data.filter(new == is_new, old == is_old)
        assert (row["count"], row["count_pos"]) == (len(own), own["default"].sum())
    wanted = cards[0].validate({"data": TEST}, benchmark=cards[1])
    assert result_of(found, "benchmark", "data") == pytest.approx(
        result_of(wanted, "benchmark", "data")
    )


def test_a_benchmarks_direction_holds_for_samples_without_outcomes(cards):
    samples = {"test": TEST, "pending": TEST.with_columns(default=None)}
    swaps = cards[0].validate(samples, benchmark="inquiries", cutoff=560).swap_sets()
    known, pending = swaps.partition_by("sample")
    assert known["count"].to_list() == pending["count"].to_list()


def test_a_column_of_scores_gives_the_tables_of_its_card(cards):
    samples = {"first": scored(cards[0], TRAIN), "test": scored(cards[0], TEST)}
    edges = {"bands": [540, 560, 580], "cutoffs": [550]}
    found = optbin.validate(samples, "score", "default", points=600, odds=50, pdo=20, **edges)
    wanted = cards[0].validate({"test": TEST}, **edges)
    for name in TABLES[:6]:
        assert_frame_equal(*(getattr(it, name)().filter(sample="test") for it in (found, wanted)))
    columns = ["gini", "ks", "brier", "expected_rate"]
    of_probabilities = optbin.validate(samples, "p", "default")
    assert_frame_equal(*(it.summary().select(columns) for it in (of_probabilities, wanted)))
    assert of_probabilities.bands()["upper"][0] == math.inf
    bare = optbin.validate(samples["test"].to_pandas(), "score", "default").summary()
    assert bare["gini"][0] == pytest.approx(wanted.summary()["gini"][1])
    assert bare["expected_rate"].isna().all()


def test_bad_columns_of_scores_are_named():
    data = pl.DataFrame({"s": [0.1, 0.4, 0.7, None], "y": ["good", "bad", "bad", "good"]})
    with pytest.raises(ValueError, match="column `s`: the score is null"):
        optbin.validate(data, "s", "y", event="bad")
    with pytest.raises(ValueError, match="say which is the event"):
        optbin.validate(data[:3], "s", "y")
    with pytest.raises(TypeError, match="column `y`: a score must be numbers"):
        optbin.validate(data, "y", False)
    with pytest.raises(TypeError, match="give `points`, `odds` and `pdo` together"):
        optbin.validate(data, "s", False, pdo=20)
    with pytest.raises(ValueError, match=r"sample `b`: .*put all samples on one scale"):
        optbin.validate({"a": data[:3], "b": data[:3].with_columns(s=500)}, "s", False)
    with pytest.raises(ValueError, match="the first sample is the base"):
        optbin.validate(data[:0], "s", False)
    found = optbin.validate({"a": data[:3], "b": data[1:3], "c": data[:1]}, "s", "y", event="bad")
    assert found.summary()["count_pos"].to_list() == [2, 2, 0]


def test_curves_lie_on_the_roc_curve(cards):
    curve = cards[0].validate({"test": TEST}).curves().filter(sample="test")
    wanted = roc_curve(TEST["default"], -cards[0].score(TEST), drop_intermediate=False)
    at = np.searchsorted(-wanted[2], curve["score"])
    assert curve["cum_neg_share"].to_numpy() == pytest.approx(wanted[0][at])
    assert curve["cum_pos_share"].to_numpy() == pytest.approx(wanted[1][at])
    assert 100 < len(curve) < 600 and curve.row(-1)[2:] == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("how", ["null", "inferred"])
def test_unknown_outcomes_count_for_shares_and_not_for_rates(cards, how):
    is_late = pl.col("age") > 45
    unknown = pl.when(~is_late).then("default") if how == "null" else is_late.alias("inferred")
    samples = {"part": TEST.with_columns(unknown), "all": TEST, "known": TEST.filter(~is_late)}
    found = cards[0].validate(samples)
    _, part, whole, known = found.summary().partition_by("sample")
    assert part["count_unknown"][0] == len(TEST) - len(samples["known"])
    of_outcomes = pl.col("count_pos", "^.*rate.*$", "^gini.*$", "ks", "brier", "p_value")
    assert_frame_equal(part.select(of_outcomes), known.select(of_outcomes))
    assert_frame_equal(*(it.select("count", "psi", "mean_score") for it in (part, whole)))
    _, part, whole, known = found.bands().partition_by("sample")
    assert_frame_equal(part.select("share"), whole.select("share"))
    assert_frame_equal(*(it.select("event_rate", "^cum.*$") for it in (part, known)))


@pytest.mark.parametrize("lazy", [False, True])
def test_a_sample_says_what_it_cannot_show(cards, lazy):
    samples = {
        "empty": TEST[:0],
        "pending": TEST.with_columns(default=None),
        "good": TEST.filter(default=0),
        "single": TEST[:1],
    }
    samples = {name: it.lazy() if lazy else it for name, it in samples.items()}
    found = cards[0].validate(samples, by="term", benchmark=cards[1], cutoff=560)
    summary = found.summary().filter(pl.col("group").is_null())[1:]
    assert summary["count"].to_list() == [0, 3000, 3000 - TEST["default"].sum(), 1]
    assert summary["psi"].is_null().to_list() == [True, False, False, False]
    assert summary["gini"].null_count() == 4
    said = dict(found.findings().filter(subject="sample").select("sample", "finding").rows())
    assert "no rows" in said["empty"] and "No outcome" in said["pending"]
    assert "no events" in said["good"]
    for name in TABLES:
        floats = getattr(found, name)().select(pl.selectors.float())
        assert not any(column.is_nan().any() for column in floats), name


def test_few_events_of_uneven_weight_get_an_interval_that_covers():
    """Safe rows were thinned, so a sample often lacks the heavy events among them."""
    random, gini, hits = np.random.default_rng(0), 2 * stats.norm.cdf(0.5**0.5) - 1, []
    for _ in range(1000):
        y = random.random(400) < 0.1
        score = random.normal(size=400) - y
        data = pl.DataFrame({"y": y, "score": score, "w": np.where(score > 0, 4.5, 1.5)})
        data = data.filter(random.random(400) < 1.5 / data["w"].to_numpy())
        summary = optbin.validate(data, "score", "y", weights="w").summary()
        hits.append(summary["gini_low"][0] <= gini <= summary["gini_high"][0])
    assert 0.93 <= np.mean(hits) <= 0.97


def test_a_few_rows_in_perfect_order_leave_the_gini_in_doubt():
    data = {"score": range(50), "y": [1] * 3 + [0] * 47}
    row = optbin.validate(pl.DataFrame(data), "score", "y").summary().row(0, named=True)
    least = stats.binomtest(3, 3).proportion_ci().low
    assert (row["gini_low"], row["gini_high"]) == pytest.approx((2 * least - 1, 1))


def test_every_plot_is_drawn_or_says_what_it_needs(cards):
    found = cards[0].validate({"test": TEST}, by="month", benchmark=cards[1], cutoff=560)
    bare = optbin.validate(TEST, "age", False)
    for kind in get_args(Kind):
        feature = "age" if kind == "characteristic" else None
        ax = found.plot(kind, feature=feature, ax=Figure().add_subplot())
        assert ax.get_title("left") and ax.has_data()
        if kind not in ("bands", "psi", "characteristic"):
            with pytest.raises(ValueError, match=f'"{kind}" needs'):
                bare.plot(kind)
    (line, _) = found.plot("roc", sample="test", ax=Figure().add_subplot()).lines
    area = trapezoid(line.get_ydata(), line.get_xdata())
    assert 2 * area - 1 == pytest.approx(found.summary()["gini"][1], abs=1e-3)
    with pytest.raises(ValueError, match="no sample `tset`"):
        found.plot("roc", sample="tset")
    with pytest.raises(ValueError, match="`kind` can't be 'lift'"):
        found.plot("lift")


def test_a_validation_can_be_pickled_and_printed(cards):
    found = cards[0].validate({"<b>": TEST.with_columns(pl.col("default").reverse())})
    assert_frame_equal(pickle.loads(pickle.dumps(found)).findings(), found.findings())
    assert "high: discrimination in <b>" in repr(found) and "<b>" not in found._repr_html_()


def test_an_imported_card_takes_the_first_sample_as_its_base(cards):
    imported = optbin.from_points(cards[0].points(), points=600, odds=50, pdo=20)
    edges = {"bands": [540, 560, 580], "cutoffs": [550], "target": "default"}
    found = imported.validate({"train": TRAIN, "test": TEST}, **edges)
    wanted = cards[0].validate({"test": TEST}, **edges)
    assert found.summary()["sample"].to_list() == ["train", "test"]
    for name in ("summary", "bands", "features"):
        assert_frame_equal(*(getattr(it, name)().drop("sample") for it in (found, wanted)))
    assert imported.validate().summary().is_empty()
    by_default = imported.validate({"train": TRAIN}, target="default").cutoffs()["cutoff"]
    assert by_default.to_list() == cards[0].validate().cutoffs()["cutoff"].to_list()
