"""Data as people save it gives the clean result, or a message that names the cause."""

import io
import unicodedata

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from support import BINARY_SETS, K, real, rows, shared

RANDOM = np.random.default_rng(0)
AMOUNTS = np.round(RANDOM.lognormal(7, 1.2, 500), 2)
Y = RANDOM.random(500) < 0.3


def warned(data, target=Y, **options):
    with pytest.warns(optbin.OptbinWarning) as caught:
        model = optbin.obwoe(data, target, **options)
    return model, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: f"{x}".replace(".", ","),
        lambda x: f"{x:,.2f}",
        lambda x: f"{x:,.2f}".replace(",", "\N{NO-BREAK SPACE}").replace(".", ","),
        lambda x: f"{x:,.2f}".replace(",", "'"),
        lambda x: f" {x} ",
        lambda x: f"${x:,.2f}",
        lambda x: f"({x})",
        lambda x: f"{x} %",
    ],
)
def test_numbers_as_text_are_skipped_with_examples(spell):
    text = [spell(x) for x in AMOUNTS]
    model, message = warned({"amount": text, "other": AMOUNTS})
    assert model.summary()["status"].to_list() == ["skipped_text", "ok"]
    assert any(value in message for value in text) and "Cast it" in message
    with pytest.raises(ValueError, match=r"`amount`.*numbers as text.*categorical="):
        optbin.obwoe({"amount": text}, Y, "amount")
    assert optbin.obwoe({"amount": text}, Y, categorical=["amount"]).features == ["amount"]


@pytest.mark.parametrize("stray", ["?", "N/A", "#DIV/0!"])
@pytest.mark.parametrize("values", [AMOUNTS, np.arange(500) % 4], ids=["many", "few"])
def test_a_stray_word_among_numbers_is_named(values, stray):
    for column in ([stray, *map(str, values[1:])], pd.Series([stray, *values[1:]], dtype=object)):
        assert f'not plain numbers: "{stray}"' in warned({"x": column})[1]


def test_few_plain_numbers_as_text_are_codes():
    assert optbin.obwoe({"x": [f"0{row % 7}" for row in range(500)]}, Y)["x"].type == "categorical"


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%b %d, %Y", "%FT%H:%M"]
)
@pytest.mark.parametrize("days", [400, 12])
def test_dates_as_text_are_named(form, days):
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(500) % days, unit="D")
    assert "dates as text" in warned({"opened": dates.strftime(form)})[1]


@pytest.mark.parametrize("first", [45_300, 20_240_101])
def test_dates_as_numbers_are_named(first):
    numbers = first + np.arange(500) % 28
    assert "dates as numbers" in warned({"open_date": numbers})[1]
    assert optbin.obwoe({"mandate": numbers}, Y).summary()["note"].to_list() == [""]


def test_points_between_thousands_are_named():
    text = "x\n" + "\n".join(f"{x:,.0f}".replace(",", ".") for x in AMOUNTS)
    assert (
        "separate thousands" in warned(pl.read_csv(io.StringIO(text), infer_schema_length=None))[1]
    )


@pytest.mark.parametrize("name", [*BINARY_SETS, "wine_quality"])
def test_clean_data_gets_no_warning(name):
    data = real(name)
    model = optbin.obwoe(data.drop("target"), data["target"] > data["target"].mean())
    assert len(model) == data.width - 1


@pytest.mark.parametrize(
    "twin",
    [
        "CAFÉ BAR",
        " café bar ",
        "café  bar",
        "café\xa0bar",
        "café bar.",
        unicodedata.normalize("NFD", "café bar"),
    ],
)
def test_lookalike_levels_are_reported_at_fit_and_at_transform(twin):
    model, message = warned(rows({"café bar": (10, 90), twin: (40, 60)}), "y")
    assert model["x"].n_bins == 2 and "differ only in case or padding" in message
    clean = optbin.obwoe(rows({"café bar": (10, 90), **K}), "y")
    with pytest.warns(optbin.OptbinWarning, match='differs from "café bar" only in case'):
        clean.transform({"x": [twin]})


READERS = [
    lambda path, separator=",": pl.read_csv(path, separator=separator),
    lambda path, separator=",": pd.read_csv(path, sep=separator),
]


@pytest.mark.parametrize("read", READERS, ids=["polars", "pandas"])
def test_files_as_they_are_found(read):
    bank = read(shared("data/raw/bank_semicolons.csv"), ";")
    with pytest.raises(ValueError, match=r'"no".*"yes".*event='):
        optbin.obwoe(bank, "y")
    assert len(optbin.obwoe(bank, "y", event="yes")) == 16
    with pytest.raises(ValueError, match=r"default payment next month.*second header"):
        optbin.obwoe(read(shared("data/raw/taiwan_two_headers.csv")), "Y")
    with pytest.raises(ValueError, match='holds " <=50K'):
        optbin.obwoe(read(shared("data/raw/adult_question_marks.csv")), "target", event=">50K.")


def test_blank_lines_are_named():
    with pytest.raises(ValueError, match=r"null in 1 row.*blank lines"):
        optbin.obwoe(pl.read_csv(b"x,y\n1,0\n,\n2,1\n"), "y")
