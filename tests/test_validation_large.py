"""Validation of samples that are counted on a grid: in memory, in batches and on Spark."""

import numpy as np
import optbin
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score
from validated import FEATURES, TABLES, TEST, TRAIN


@pytest.fixture(scope="module")
def large(cards):
    """More rows than are kept exactly, with weights and with outcomes that are not known yet."""
    data = optbin.datasets.make_credit(300_000, seed=3)
    known = pl.when(pl.col("month").dt.year() == 2024).then("default")
    return data.with_columns(known, w=1.5 + pl.col("inquiries") / 3, score=cards[0].score(data))


def validations(cards, data):
    given = {"by": "month", "weights": "w", "cutoff": 560}
    yield cards[0].validate({"all": data}, benchmark=cards[1], **given)
    yield optbin.validate(data, "noise", "default", benchmark="score", **given)


def assert_same_tables(cards, data, wanted):
    for pair in zip(validations(cards, data), validations(cards, wanted), strict=True):
        for name in TABLES:
            assert_frame_equal(*(getattr(it, name)() for it in pair), check_exact=True)


def test_a_grid_hardly_moves_the_gini(cards, large):
    def gini(rows, score):
        return 2 * roc_auc_score(rows["default"], -rows[score], sample_weight=rows["w"]) - 1

    known = large.drop_nulls("default")
    for found, score in zip(validations(cards, large), ("score", "noise"), strict=True):
        ginis = found.summary().filter(pl.col("sample") != "development")["gini"]
        assert ginis[0] == pytest.approx(gini(known, score), abs=1e-6)
        assert ginis[1] == pytest.approx(gini(known.partition_by("month")[0], score), abs=1e-4)


@pytest.mark.parametrize("lazy", [False, True])
def test_crowded_scores_are_parted_where_the_grid_would_tie_them(lazy):
    """A knock-out rule stretches the grid, until all other scores share one cell."""
    bins = [("x", at or None, at + 1 if at < 9 else None, at / 1000) for at in range(10)]
    bins += [("out", None, 0.5, 0.0), ("out", 0.5, None, -9999.0)]
    table = pl.DataFrame(bins, ["feature", "lower", "upper", "points"], orient="row")
    card = optbin.from_points(table.with_columns(kind=pl.lit("regular")))
    random = np.random.default_rng(0)
    data = pl.DataFrame({"x": random.uniform(0, 10, 200_000), "out": 0.0})
    data = data.with_columns(y=random.logistic(size=len(data)) > data["x"].to_numpy() / 3)
    found = card.validate({"all": data.lazy() if lazy else data}, target="y").summary()
    wanted = 2 * roc_auc_score(data["y"], -card.score(data)) - 1
    assert wanted > 0.4 and found["gini"][0] == pytest.approx(wanted, abs=1e-6)


def test_a_lazy_frame_in_any_order_gives_the_same_tables(cards, large):
    assert_same_tables(cards, large.sample(fraction=1, shuffle=True, seed=0).lazy(), large)


@pytest.mark.services
def test_spark_gives_the_same_tables(cards, large, spark):
    assert_same_tables(cards, spark.createDataFrame(large.to_arrow()).repartition(3), large)


GRADES = {"A": 0.03, "B": 0.08, "C": 0.2, "D": 1}


@pytest.mark.parametrize("whole_points", [False, True])
@pytest.mark.parametrize("higher_is", ["safer", "riskier"])
def test_grades_and_cutoffs_hold_in_both_directions(cards, large, higher_is, whole_points):
    model = optbin.obwoe(TRAIN, "default", FEATURES, pairs=[("age", "income")])
    scale = {"higher_is": higher_is, "whole_points": whole_points, "base_points": True}
    card = optbin.scorecard(model, TRAIN, **scale).with_grades(GRADES)
    samples, sign = {"test": TEST, "large": large}, 1 if higher_is == "safer" else -1
    found = card.validate(samples)
    for name, data in (samples | ({"development": TRAIN} if whole_points else {})).items():
        rows = data.select("default", grade=card.grade(data).cast(str), score=card.score(data))
        wanted = rows.group_by("grade").agg(count=pl.len(), count_pos=pl.sum("default"))
        grades = found.grades().filter(sample=name).select(wanted.columns)
        assert_frame_equal(grades, wanted.sort("grade"), check_dtypes=False)
        known, summary = rows.drop_nulls(), found.summary().filter(sample=name)
        gini = 2 * roc_auc_score(known["default"], -sign * known["score"]) - 1
        assert summary["gini"][0] == pytest.approx(gini, abs=1e-6)
        assert summary["mean_score"][0] == pytest.approx(rows["score"].mean())
        for row in found.cutoffs().filter(sample=name).rows(named=True):
            is_approved = (rows["score"] >= row["cutoff"]) == (sign > 0)
            assert row["approval_rate"] == pytest.approx(is_approved.mean())
        assert found.calibration().filter(sample=name)["expected_rate"].is_sorted(descending=True)
