"""Validation tables against scikit-learn, SciPy and plain filters of the rows."""

import math

import numpy as np
import optbin
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score
from support import N, rows

FEATURES = ["age", "income", "bureau_score", "utilisation", "housing"]
TRAIN, TEST = optbin.datasets.make_credit(6000, seed=1), optbin.datasets.make_credit(3000, seed=2)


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
    with pytest.raises(ValueError, match=r"sample `new`: .*no rows"):
        small.validate({"new": rows(N)[:0]})
    with pytest.raises(ValueError, match="`target` names `old`"):
        small.validate({"new": rows(N)}, target={"old": False})
    with pytest.raises(ValueError, match="the rows of the fit"):
        small.validate({"development": rows(N)})
    with pytest.raises(ValueError, match="`bands` can't be 1;"):
        small.validate(bands=1)
    with pytest.raises(ValueError, match=r"500\.5; give multiples of 1"):
        small.validate(cutoffs=[500.5])
