"""A card gives the same scores, grades and reasons wherever it runs."""

import hashlib
import math
import pickle
import re
import xml.etree.ElementTree as ET

import optbin
import polars as pl
import pytest
import sqlglot
from cards import OUTPUTS, TEXTS, applicants, deck_of, deployed, fitted
from polars.testing import assert_frame_equal

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")


@pytest.fixture(params=["whole", "joint", "fraud"])
def card(request):
    return deployed(request.param)


def assert_same(found, expected):
    """Only the probability may differ, since each engine has its own exponential."""
    found = found.cast(dict(expected.schema))
    close = {"check_exact": False, "rel_tol": 1e-12, "abs_tol": 0}
    assert_frame_equal(found.select("probability"), expected.select("probability"), **close)
    assert_frame_equal(found.drop("probability"), expected.drop("probability"), check_exact=True)


def by_hand(card, rows):
    """Each row's reasons from its points and the table of codes."""
    sign = 1 if card.params["higher_is"] == "safer" else -1
    codes = card.reason_codes().drop_nulls("reason").select("feature", "reason", "baseline").rows()
    for points in card.contributions(rows).iter_rows(named=True):
        lost = {}
        for feature, text, baseline in codes:
            lost[text] = lost.get(text, 0) + sign * (baseline - points[f"{feature}_points"])
        ranked = sorted(lost.items(), key=lambda it: -round(it[1], 9))
        yield [it for it in ranked if it[1] > 1e-9][:3]


@pytest.mark.parametrize("baseline", ["mean", "best"])
def test_reasons_are_the_largest_sums_of_each_text(card, baseline):
    card = card.with_reasons(baseline)
    rows, found = deck_of(card)
    for expected, row in zip(by_hand(card, rows), found.iter_rows(named=True), strict=True):
        texts = [row[f"reason_{k}"] for k in (1, 2, 3)]
        assert texts == [text for text, _ in expected] + [None] * (3 - len(expected))
        lost = [row[f"points_lost_{k + 1}"] for k in range(len(expected))]
        assert lost == pytest.approx([x for _, x in expected], abs=1e-9)
    assert set(found["reason_1"]) >= set(TEXTS.values()) and "age" not in found["reason_1"]


def test_a_cut_off_as_baseline_is_the_mean_of_those_who_just_pass():
    card, data = fitted(), applicants()
    scores = card.score(data)
    cutoff = scores.quantile(0.3)
    found = dict(card.with_reasons(cutoff).reason_codes().select("feature", "baseline").rows())
    assert cutoff <= sum(found.values()) <= cutoff + 20
    near = card.contributions(data).filter(scores.is_between(cutoff, cutoff + 10)).mean()
    assert list(found.values()) == pytest.approx(near.row(0), abs=1.5)


def test_every_path_in_python_agrees(card, tmp_path):
    rows, expected = deck_of(card)
    card.save(tmp_path / "card.json")
    for copy in (card, optbin.load(tmp_path / "card.json"), pickle.loads(pickle.dumps(card))):
        assert copy == card and copy.edits().equals(card.edits())
        totals = [copy.score(rows), copy.probability(rows), copy.grade(rows)]
        table = pl.DataFrame(totals).hstack(copy.reasons(rows))
        assert_same(table, expected.drop("unseen"))
    assert card.reasons(rows.lazy()).collect().equals(card.reasons(rows))
    assert list(card.grade(rows.to_pandas())) == expected["grade"].to_list()
    for row, out in zip(rows.rows(named=True), expected.rows(named=True), strict=True):
        one = {name: getattr(card, f"{name}_row")(row) for name in OUTPUTS[:3]}
        assert {**one, **card.reasons_row(row), "unseen": out["unseen"]} == out


def test_the_deck_reaches_every_bin_and_both_sides_of_every_cut(card):
    deck = card.test_deck()
    reached = card.model.transform(deck, "index")
    for name in card.features:
        assert set(reached[f"{name}_index"]) >= set(card.model.table(name)["bin_id"])
    for cut in card.model["x"].cutpoints:
        assert {cut, math.nextafter(cut, math.inf)} <= set(deck["x"])
    assert set(deck["expected_unseen"]) == {0, 1}
    assert deck["expected_score"].to_list() == card.score(deck).to_list()


@pytest.mark.parametrize("baseline", ["mean", "best"])
def test_sql_agrees(card, database, baseline):
    card = card.with_reasons(baseline)
    rows = database.load(deck_of(card)[0].fill_nan(None))
    found = database.run(card.to_sql(database.dialect, output=OUTPUTS, keep="row"))
    assert_same(found, rows.select(card.exprs(OUTPUTS)))


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "tsql", "oracle", "hive", "mysql"])
def test_other_dialects_parse(dialect):
    ours = {"tsql": "sqlserver"}.get(dialect, dialect)
    statement = deployed("whole").to_sql(ours, output=OUTPUTS, keep=False, prefix="pd_")
    names = sqlglot.parse_one(statement, dialect).named_selects
    assert names == [f"pd_{name}" for name in deck_of(deployed("whole"))[1].columns]


def test_sql_and_pmml_name_the_hash_of_the_file(card, tmp_path):
    card.save(tmp_path / "card.json")
    digest = hashlib.sha256((tmp_path / "card.json").read_bytes()).hexdigest()
    assert re.fullmatch(rf"/\* [^*]*{digest} \*/", card.to_sql().splitlines()[0])
    root = ET.fromstring(card.to_pmml())
    assert digest in root.find("{*}Header").get("description")
    codes = {it.get("reasonCode") for it in root.iterfind(".//{*}Characteristic")}
    assert codes >= set(TEXTS.values())


@pytest.mark.services
def test_spark_agrees(card, spark):
    rows, expected = deck_of(card)
    frame = spark.createDataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))
    parts = [getattr(card, name)(frame).toArrow() for name in OUTPUTS[:4]]
    found = pl.concat([pl.from_arrow(part) for part in parts], how="horizontal")
    assert_same(found, expected.drop("unseen"))


def on_pypmml(path, rows):
    from pypmml import Model

    model = Model.load(str(path))
    return [dict(model.predict(row)) for row in rows]


def on_jpmml(path, rows):
    from jpmml_evaluator import make_evaluator

    evaluator = make_evaluator(str(path), backend="py4j").verify()
    return [evaluator.evaluate(row) for row in rows]


@pytest.mark.services
@pytest.mark.parametrize("baseline", ["mean", "best"])
@pytest.mark.parametrize("evaluate", [on_pypmml, on_jpmml])
def test_pmml_agrees(card, evaluate, baseline, tmp_path):
    card = card.with_reasons(baseline)
    rows, expected = deck_of(card)
    (tmp_path / "card.pmml").write_text(card.to_pmml(), "utf-8")
    found = evaluate(tmp_path / "card.pmml", rows.rows(named=True))
    assert [it["score"] for it in found] == pytest.approx(expected["score"].to_list(), abs=1e-9)
    for name in ("grade", "reason_1", "reason_2", "reason_3"):
        assert [it[name] for it in found] == expected[name].to_list()
    name, wanted = "probability", expected["probability"]
    if card.params["whole_points"]:
        assert name not in found[0]
        odds = ((expected["score"] - card.params["offset"]) / card.params["factor"]).exp()
        name, wanted = "probability_of_score", 1 / (1 + odds)
    assert [it[name] for it in found] == pytest.approx(wanted.to_list(), rel=1e-9)
