"""A card from a table of points."""

import datetime as dt
import math

import optbin
import pandas as pd
import polars as pl
import pytest
from cards import applicants, deck_of, deployed

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
COLUMNS = ["feature", "kind", "lower", "upper", "categories", "points"]
ROWS = [
    ("age", "regular", None, 25, None, 10),
    ("age", "regular", 25, 40, None, 20),
    ("age", "regular", 40, None, None, 30),
    ("age", "special", None, None, "-1", 5),
    ("age", "missing", None, None, None, 7),
    ("home", "regular", None, None, "own, mortgage", 200),
    ("home", "regular", None, None, "rent", 100),
]
TRIPS = {
    "memory": lambda table, _: table,
    "polars csv": lambda table, path: table.write_csv(path) or pl.read_csv(path),
    "pandas csv": lambda table, path: table.to_pandas().to_csv(path) or pd.read_csv(path),
    "polars workbook": lambda table, path: table.write_excel(path) and pl.read_excel(path),
    "pandas workbook": lambda table, path: table.to_pandas().to_excel(path) or pd.read_excel(path),
}


def typed(rows=ROWS):
    return dict(zip(COLUMNS, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("kind", ["whole", "joint"])
def test_a_card_comes_back_from_its_points(kind, trip, tmp_path):
    card = deployed(kind)
    path = tmp_path / ("points.csv" if "csv" in trip else "points.xlsx")
    copy = optbin.from_points(TRIPS[trip](card.points(), path))
    rows, expected = deck_of(card)
    assert list(copy.score(rows)) == pytest.approx(expected["score"].to_list(), abs=1e-9)


@pytest.mark.parametrize("trip", TRIPS)
def test_dates_long_integers_and_numbered_levels_come_back(trip, tmp_path):
    data = applicants().select(
        "y",
        day=pl.lit(dt.date(2020, 1, 1)) + pl.duration(days="age"),
        long=2**60 + pl.col("z"),
        code=pl.col("home").str.len_bytes().cast(pl.String).str.zfill(3),
    )
    card = optbin.scorecard(optbin.obwoe(data, "y", data.columns[1:]), data, whole_points=True)
    path = tmp_path / ("points.csv" if "csv" in trip else "points.xlsx")
    copy = optbin.from_points(TRIPS[trip](card.points(), path))
    assert len(card.features) == 3 and list(copy.score(data)) == list(card.score(data))


@pytest.mark.parametrize(("closed", "at_cuts"), [("right", [10, 20]), ("left", [20, 30])])
def test_a_typed_table_scores_as_by_hand(closed, at_cuts, database, tmp_path):
    optbin.from_points(typed(), 400, closed).save(tmp_path / "card.json")
    card = optbin.load(tmp_path / "card.json")
    ages = [25, 40, math.nextafter(25, 0), math.nextafter(40, 99), -1, None]
    rows = pl.DataFrame({"age": pl.Series(ages, dtype=pl.Float64), "home": "mortgage"})
    expected = [600 + x for x in [*at_cuts, 10, 30, 5, 7]]
    assert card.score(rows).to_list() == expected
    assert optbin.from_points(card.points()).score(rows).to_list() == expected
    database.load(rows)
    assert database.run(card.to_sql(database.dialect, keep="row"))["score"].to_list() == expected
    assert card.reasons_row({"age": 30, "home": "rent"}, 1) == {
        "reason_1": "home",
        "points_lost_1": 100,
    }
    with pytest.raises(ValueError, match=r"home.*boat"):
        card.score_row({"age": 30, "home": "boat"})


@pytest.mark.parametrize("trip", TRIPS)
def test_the_scale_comes_back_with_the_points(trip, tmp_path):
    card, rows = deployed("fraud"), applicants(500, 2)
    path = tmp_path / ("points.csv" if "csv" in trip else "points.xlsx")
    copy = optbin.from_points(TRIPS[trip](card.points(), path))
    for name in ("offset", "factor"):
        assert copy.params[name] == pytest.approx(card.params[name], rel=1e-12)
    assert pl.Series(copy.probability(rows)).mean() == pytest.approx(0.04, abs=0.015)


def test_points_that_rank_backwards_are_named():
    table = deployed("fraud").points().drop("higher_is")
    with pytest.warns(optbin.OptbinWarning, match="backwards.*higher_is"):
        optbin.from_points(table, data=applicants(), target="y")


@pytest.mark.parametrize(
    ("levels", "values"),
    [
        (["12, 24.5", "36"], [24.5, 36.0]),
        (["12, 24", "36"], [12, 36]),
        (["TRUE", "False"], [True, False]),
        (["01, 2", "3"], ["2", "3"]),
        (["True", "unknown"], ["True", "unknown"]),
    ],
)
def test_typed_levels_match_their_column_in_sql(levels, values, database):
    rows = [("x", "regular", None, None, it, 10 * at) for at, it in enumerate(levels, 1)]
    card = optbin.from_points(typed([*rows, ("x", "unseen", None, None, None, 0)]))
    database.load(table := pl.DataFrame({"x": values}))
    assert card.score(table).to_list() == [10, 20]
    assert database.run(card.to_sql(database.dialect, keep="row"))["score"].to_list() == [10, 20]


def test_headers_names_and_dates_are_read_as_people_type_them():
    table = {
        "Feature": ["day", "day "],
        "LOWER": [" ", "2020-01-31"],
        " Upper": ["2020-01-31", None],
        "Points": [1, 2],
    }
    days = pl.DataFrame({"day": [dt.date(2020, 1, 31), dt.date(2020, 2, 1)]})
    assert optbin.from_points(table).score(days).to_list() == [1, 2]


def test_a_table_that_says_too_little_or_too_much_is_refused():
    with pytest.raises(ValueError, match="no column `lower`"):
        optbin.from_points({"feature": ["x", "x"], "bin": ["<=1", ">1"], "points": [1, 2]})
    with pytest.raises(ValueError, match="500 base points already"):
        optbin.from_points(typed([*ROWS, (None, "base", None, None, None, 500)]), 500)
    with pytest.raises(ValueError, match="row 1 has inf in `count`"):
        optbin.from_points(typed() | {"count": [math.inf] * 7})
    with pytest.raises(ValueError, match="row 7 has 40 in `scale_pdo`"):
        optbin.from_points(typed() | {"scale_pdo": [20] * 6 + [40]})


def test_an_imported_card_is_validated_and_reported(tmp_path):
    card, data, later = deployed("joint"), applicants(), applicants(3000, 2)
    expected = card.validate({"later": later}).summary().filter(sample="later")["gini"][0]
    for copy, target in [
        (optbin.from_points(card.points(), data=data, target="y"), {}),
        (optbin.from_points(card.points().select(pl.exclude("count"))), {"target": "y"}),
    ]:
        summary = copy.validate({"later": later}, **target).summary()
        assert summary.filter(sample="later")["gini"][0] == pytest.approx(expected, abs=1e-6)
        copy.report(tmp_path / "card.html", {"later": later}, **target)
        assert f"{expected:.4f}" in (tmp_path / "card.html").read_text()
        assert copy.calibrate(0.1, later).probability(later).mean() == pytest.approx(0.1, abs=1e-9)


@pytest.mark.parametrize(
    ("at", "row", "words"),
    [
        (1, ("age", "regular", 26, 40, None, 20), "age.*gap beside row 2"),
        (1, ("age", "regular", 20, 40, None, 20), "age.*rows 1 and 2 overlap"),
        (1, ("age", "regular", 25, "4O", None, 20), "age.*row 2.*4O"),
        (1, ("age", "regular", 25, 40, None, "12,5"), "age.*row 2.*12,5"),
        (1, ("age", "regular", 25, 40, None, None), "age.*row 2.*points"),
        (1, ("age", "usual", 25, 40, None, 20), "age.*row 2.*usual"),
        (3, ("age", "missing", None, None, None, 1), "age.*rows 4 and 5"),
        (6, ("home", "regular", None, None, "rent, own", 1), "home.*rows 6 and 7.*own"),
    ],
)
def test_a_faulty_table_is_refused(at, row, words):
    with pytest.raises(ValueError, match=words):
        optbin.from_points(typed([*ROWS[:at], row, *ROWS[at + 1 :]]))
