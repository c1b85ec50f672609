"""Planted failures come first, and sound samples raise no alarm."""

import datetime as dt

import numpy as np
import optbin
import polars as pl
import pytest
from optbin.datasets import make_credit

FEATURES = ["age", "income", "bureau_score", "utilisation", "housing", "inquiries", "prior_default"]
TRAIN = make_credit(30_000, seed=1)
SOUND = make_credit(300_000, seed=2).sample(fraction=1, shuffle=True, seed=0)
TEST, Y = SOUND[:5000], pl.col("default")

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw")


@pytest.fixture(scope="module")
def card():
    model = optbin.obwoe(TRAIN, "default", FEATURES, special_values={"bureau_score": [-999]})
    return optbin.scorecard(model, TRAIN)


def partly_erased(data):
    """Every fifth event and non-event has the features of a random row."""
    donors = SOUND[-len(data) :].with_columns(data["default"])
    is_erased = pl.int_range(pl.len()).over(Y) % 5 == 0
    return pl.concat([data.filter(~is_erased), donors.filter(is_erased)])


def with_events(data, factor):
    """Further events from other sound rows, so that the rate rises and the ranking stays."""
    more = SOUND[-100_000:].filter(Y == 1).head(int((factor - 1) * data["default"].sum()))
    return pl.concat([data, more])


def of_samples(found):
    return found.findings().drop_nulls("sample").filter(pl.col("subject") != "sample")


FAILURES = [
    (TEST.with_columns(Y.shuffle(0)), "discrimination", "no better than chance"),
    (TEST.with_columns(Y.shuffle(0)).filter(pl.col("age") < 40), "discrimination", "chance"),
    (partly_erased(TEST), "discrimination", "a loss of"),
    (TEST.with_columns(default=1 - Y), "discrimination", "the wrong way round"),
    (with_events(TEST, 2.2), "calibration", "understates the risk"),
    (TEST.with_columns(pl.col("utilisation").reverse()), "utilisation", "lost most of its power"),
    (
        TEST.with_columns(utilisation=0.7 - pl.col("utilisation")),
        "utilisation",
        "the other way round",
    ),
    (TEST.with_columns(income=None), "income", "feed may be broken"),
    (TEST.with_columns(pl.col("income") / 1000), "income", "feed may be broken"),
    (TEST.with_columns(prior_default=False), "prior_default", "feed may be broken"),
    (TEST.with_columns(pl.col("housing").str.to_uppercase()), "housing", "never saw"),
    (TEST.filter(pl.col("age") < 40), "age", "a major shift"),
]


@pytest.mark.parametrize(("data", "subject", "words"), FAILURES)
def test_a_planted_failure_is_the_first_finding(card, data, subject, words):
    first = card.validate({"sound": SOUND[5000:10_000], "new": data}).findings().row(0)
    assert first[:3] == ("high", "new", subject) and words in first[3]


@pytest.mark.parametrize("rows", [100, 500, 5000])
def test_sound_samples_seldom_have_a_grave_finding(card, rows):
    found = [card.validate({"new": SOUND[at * rows :][:rows]}).findings() for at in range(60)]
    assert sum("high" in it["severity"] for it in found) <= 3


def test_a_finding_needs_both_size_and_evidence(card):
    def severities(data):
        return of_samples(card.validate({"new": data})).filter(subject="calibration")["severity"]

    slight = with_events(SOUND[:200_000], 1.04)
    assert card.validate({"new": slight}).summary()["p_value"][1] < 1e-4
    assert severities(slight).is_empty() and severities(with_events(SOUND[:100], 1.5)).is_empty()
    assert severities(with_events(SOUND[:20_000], 1.5))[0] == "high"


def test_bands_can_fail_where_the_whole_does_not():
    random = np.random.default_rng(0)
    x = random.normal(size=20_000)
    data = {"p": 1 / (1 + np.exp(-2 * x)), "y": random.logistic(size=20_000) < x}
    ((severity, _, subject, text),) = optbin.validate(data, "p", "y").findings().rows()
    assert (severity, subject) == ("high", "calibration") and "8 of 10 bands" in text


def test_repeats_over_periods_are_one_finding(card):
    is_broken = pl.col("month") >= dt.date(2025, 9, 1)
    data = SOUND[:50_000].with_columns(pl.when(~is_broken).then("income")).sort("month")
    months = {f"{at:%Y-%m}": it for (at,), it in data.partition_by("month", as_dict=True).items()}
    for found in (card.validate({"new": data}, by="month"), card.validate(months)):
        ((severity, sample, _, text),) = of_samples(found).filter(subject="income").rows()
        named = [month for month in months if month in sample + text]
        assert severity == "high" and named == ["2025-09", "2025-10", "2025-11", "2025-12"]


def test_segments_may_differ_from_the_whole(card):
    data = SOUND[:50_000].with_columns(stage=pl.when(pl.col("age") < 30).then(pl.lit("young")))
    assert of_samples(card.validate({"new": data}, by="stage")).is_empty()
    assert of_samples(card.validate({"new": data}, by="prior_default")).is_empty()
    risky = data.with_columns((Y == 1) | (pl.col("stage").is_not_null() & (pl.col("noise") > 1.2)))
    texts = of_samples(card.validate({"new": risky}, by="stage")).filter(subject="calibration")
    assert "young" in texts["finding"][0]


def test_bins_that_change_places_are_named(card):
    is_hit = (pl.col("housing") == "own") & (pl.col("noise") > 1.6)
    data = SOUND[:100_000].with_columns((Y == 1) | is_hit.fill_null(False))
    texts = of_samples(card.validate({"new": data})).filter(subject="housing")["finding"]
    assert texts.str.contains("Two bins have changed places").any()


def test_a_better_benchmark_is_a_finding(card):
    weak = optbin.scorecard(card.model, TRAIN, feature=["age", "income"])
    assert weak.validate({"new": TEST}, benchmark=card).findings().row(0)[::2] == (
        "high",
        "benchmark",
    )
    assert "benchmark" not in card.validate({"new": TEST}, benchmark=weak).findings()["subject"]


def test_a_score_that_runs_the_other_way_is_a_finding():
    assert (
        "wrong way round" in optbin.validate(TEST, "inquiries", "default").findings()["finding"][0]
    )
    assert optbin.validate(TEST, "inquiries", "default", higher_is="riskier").findings().is_empty()


def test_weak_and_overlapping_features_and_edits_are_findings():
    noise = np.random.default_rng(0).normal(0, 4, len(TRAIN))
    data = TRAIN.with_columns(twin=pl.col("bureau_score") + noise).filter(pl.col("twin") > 0)
    model = optbin.obwoe(data, "default", ["bureau_score", "twin", "noise"])
    card = optbin.scorecard(model.rebin("noise", data, [0]), data, keep=model.features)
    said = dict(
        card.validate().findings().group_by("subject").agg(pl.col("finding").str.join()).rows()
    )
    assert "overlaps" in said["twin"] and "only on the rows of the fit" in said["score"]
    assert "not significant" in said["noise"] and "without a reason" in said["noise"]


def test_a_calibration_is_no_fault(card):
    calibrated = card.calibrate(rate=0.04, reason="the long-run rate")
    assert "calibration" not in calibrated.validate().findings()["subject"]
    ((severity, _, _, text),) = of_samples(calibrated.validate({"new": TEST})).rows()
    assert severity == "low" and "as intended" in text
    assert calibrated.validate({"new": with_events(TEST, 2)}).findings()["severity"][0] == "high"


def test_overrides_and_crowded_grades_are_findings(card):
    edited = card.set_points("age", 0, "neutral", reason="fair lending")
    edited = edited.set_points("housing", 0, "neutral")
    edited = edited.with_grades({"A": 0.01, "B": 0.015, "C": 0.3, "D": 1})
    found = {row[2]: row for row in edited.validate({"new": TEST}).findings().rows()}
    assert found["age"][0] == "low" and "fair lending" in found["age"][3]
    assert found["housing"][0] == "medium" and "No reason" in found["housing"][3]
    assert "Grade C holds" in found["grades"][3]


def test_a_feature_with_one_bin_is_not_stuck():
    bins = [
        ("utilisation", None, 0.4, 300),
        ("utilisation", 0.4, None, 280),
        ("age", None, None, 270),
    ]
    table = pl.DataFrame(bins, ["feature", "lower", "upper", "points"], orient="row")
    card = optbin.from_points(table.with_columns(kind=pl.lit("regular")))
    found = card.validate({"old": TRAIN, "new": TEST}, target="default")
    assert "age" in found.features()["feature"] and "age" not in found.findings()["subject"]


def test_a_weak_feature_that_has_reversed_is_called_so(card):
    def first(rows):
        opposite = pl.col("inquiries").rank("ordinal") - 1
        rows = rows.with_columns(pl.col("inquiries").sort(descending=True).gather(opposite))
        return card.validate({"new": rows}).findings().row(0)

    found = [first(SOUND[at * 5000 :][:5000]) for at in range(40)]
    assert sum(it[::2] == ("high", "inquiries") and "other way" in it[3] for it in found) >= 38


def test_undoing_an_oversample_is_no_drift():
    sample = TRAIN.filter((Y == 1) | (pl.int_range(pl.len()) % 12 == 0))
    model = optbin.obwoe(sample, "default", FEATURES, special_values={"bureau_score": [-999]})
    card = optbin.scorecard(model, sample).calibrate(prior=TRAIN["default"].mean())
    found = card.validate({"new": SOUND[:50_000]})
    assert found.summary()["shift"][1] != "stable"
    ((severity, _, _, text),) = of_samples(found).filter(subject="score").rows()
    assert severity == "low" and "calibration explains" in text
    safer = card.validate({"new": SOUND[:50_000].filter(pl.col("bureau_score") > 700)})
    assert of_samples(safer).filter(subject="score")["severity"].to_list() == ["high"]


def test_a_miss_that_the_card_has_on_its_own_rows_is_laid_on_its_form():
    def drawn(seed, factor=1.0):
        """Only two faults together raise the risk, which no sum of points can say."""
        random = np.random.default_rng(seed)
        a, b = random.random((2, 40_000)) < 0.4
        rate = np.where(a & b, 0.3 * factor, 0.05)
        return pl.DataFrame({"a": a, "b": b, "y": random.random(40_000) < rate})

    card = optbin.scorecard(optbin.obwoe(drawn(0), "y"), drawn(0))
    for factor, is_inherited in ((1.0, True), (1.5, False)):
        texts = of_samples(card.validate({"new": drawn(1, factor)}))["finding"]
        assert texts.str.contains("The event rate is off").any()
        assert texts.str.contains("the cause is its form").any() == is_inherited


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_overfitting_is_told_from_a_change_in_the_rows():
    subjects = []
    for at in range(1, 21):
        train = SOUND[-1500 * at :][:1500]
        model = optbin.obwoe(train, "default", special_values={"bureau_score": [-999]})
        card = optbin.scorecard(model, train)
        subjects += of_samples(card.validate({"new": SOUND[:50_000]}))["subject"].to_list()
        broken = card.validate({"new": TEST.with_columns(Y.shuffle(at))})
        assert "overfitting" not in broken.findings()["subject"]
    assert subjects.count("overfitting") >= 10 and subjects.count("discrimination") <= 2
