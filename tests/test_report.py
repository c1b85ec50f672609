"""The page and the workbook, read back as a browser and a spreadsheet would."""

import base64
import datetime as dt
import hashlib
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import optbin
import polars as pl
import pytest
from openpyxl.utils.escape import unescape
from optbin._present.report import page
from support import AWKWARD, N, rows

FEATURES = ["age", "bureau_score", "purpose", "noise"]
LEVELS = [*AWKWARD, "<r>rich</r>", "<script>alert(1)</script>"]
NAME, REASON = '=A1 <b>"é", ', "=2+2 <i>agreed</i>"


class Page(HTMLParser):
    """The tags of a page, the rows of its tables and its images."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self.images, self.codes, self.into = set(), [], [], [], None
        self.text = path.read_text("utf-8")
        self.feed(self.text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag == "img":
            self.images.append(base64.b64decode(dict(attrs)["src"].partition(",")[2]))
        elif tag in ("td", "code"):
            self.into = self.rows[-1] if tag == "td" else self.codes
            self.into.append("")

    def handle_endtag(self, tag):
        self.into = None

    def handle_data(self, data):
        if self.into is not None:
            self.into[-1] += data


def sheets(path):
    book = openpyxl.load_workbook(path)
    kinds = {cell.data_type for sheet in book for row in sheet for cell in row}
    assert kinds <= {"s", "n"} and not any(sheet._hyperlinks for sheet in book)
    return {sheet.title: list(sheet.values) for sheet in book}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """A card, its samples, and the folder of its reports."""
    train, test = (optbin.datasets.make_credit(6000, seed=seed) for seed in (1, 2))
    model = optbin.obwoe(train, "default", FEATURES, special_values={"bureau_score": [-999]})
    model = model.rebin("age", train, [25, 60], reason="bands of the credit policy")
    card = optbin.scorecard(model.merge("noise", [0, 1]), train, feature=FEATURES[:3])
    samples = {"test": test, "young": test.filter(pl.col("age") < 30)}
    folder = tmp_path_factory.mktemp("reports")
    for name in ("card.html", "card.xlsx"):
        card.report(folder / name, samples, title="Loans 2025")
    return card, samples, folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    data = rows({level: (20 + 4 * at, 220 - 4 * at) for at, level in enumerate(LEVELS)})
    data = data.rename({"x": NAME})
    groups = [LEVELS[at::3] for at in range(3)]
    with pytest.warns(optbin.OptbinWarning, match="differ only in case"):
        model = optbin.obwoe(data, "y", bin_cutoff=0.0)
    card = optbin.scorecard(model.rebin(NAME, data, groups=groups, reason=REASON), data)
    folder = tmp_path_factory.mktemp("awkward")
    for name in ("card.html", "card.xlsx"):
        card.report(folder / name, {"<b>$a^$</b>": data}, title="<b>title</b>")
    return card, folder


def test_the_page_holds_every_part(reported):
    card, samples, folder = reported
    found = Page(folder / "card.html")
    cells = {cell for row in found.rows for cell in row}
    wanted = {"bands of the credit policy", "not_chosen", "default", "6,000", "[-999]", "600"}
    wanted |= {f"{points:.2f}" for points in card.points()["points"]}
    wanted |= {f"{value:.4f}" for value in card.coefficients()["std_error"]}
    wanted |= {f"{value:.4f}" for value in card.model.table()["woe"]}
    wanted |= {f"{value:.4f}" for value in card.validate(samples).summary()["gini"]}
    wanted |= {f"{value:.2%}" for value in card.validate(samples).cutoffs()["bad_rate"]}
    card.save(folder / "card.json")
    wanted.add(hashlib.sha256((folder / "card.json").read_bytes()).hexdigest())
    assert wanted <= cells
    assert len(found.images) == len(FEATURES) + 4
    assert not re.search(r'(src|href)="(?!data:|#)', found.text)


def test_attention_goes_to_drift_and_not_to_dropped_features(reported):
    found = sheets(reported[2] / "card.xlsx")["Attention"][1:]
    assert any(row[0] == "age" and row[1].startswith("a major shift in young") for row in found)
    assert not {"test", "noise"} & {row[0] for row in found}


def test_the_workbook_holds_the_tables_as_numbers(reported):
    card, samples, folder = reported
    found, validation = sheets(folder / "card.xlsx"), card.validate(samples)
    tables = {
        "Points": card.points(),
        "Coefficients": card.coefficients(),
        "Dropped": card.dropped(),
        "Edits": card.model.edits(),
        "Validation": validation.summary(),
        "Cut-offs": validation.cutoffs(),
    }
    for name, table in tables.items():
        assert found[name][0] == tuple(table.columns)
        # The file keeps 16 digits.
        rounded = [
            [float(f"{x:.16g}") if isinstance(x, float) else x for x in row] for row in table.rows()
        ]
        assert list(map(list, found[name][1:])) == rounded
    assert ("scorecard", None, "pdo", 20) in found["Settings"]
    assert ("binning", "bureau_score", "special_values", "[-999]") in found["Settings"]


def test_text_stays_text_on_the_page(awkward):
    card, folder = awkward
    found = Page(folder / "card.html")
    assert not {"b", "i", "r", "script"} & found.tags
    assert sorted(found.codes) == sorted(LEVELS)
    assert {NAME, REASON, *card.points()["bin"]} <= {cell for row in found.rows for cell in row}
    for image in found.images:
        tags = {element.tag.split("}")[1] for element in ElementTree.fromstring(image).iter()}
        assert "text" in tags and not {"b", "script"} & tags


def test_text_stays_text_in_the_workbook(awkward):
    found = sheets(awkward[1] / "card.xlsx")
    # openpyxl undoes Excel's escape of an underscore itself.
    levels = [
        row[2] if row[2].startswith("_x") else unescape(row[2]) for row in found["Levels"][1:]
    ]
    assert sorted(levels) == sorted(LEVELS)
    assert (found["Edits"][1][0], found["Edits"][1][4]) == (NAME, REASON)


@pytest.mark.parametrize("kind", ["binary", "multiclass", "continuous"])
def test_a_model_has_a_report(tmp_path, kind):
    days = pl.lit(dt.date(2024, 1, 1)) + pl.duration(days="x")
    data = rows(N).with_columns(day=days)
    data = data if kind == "binary" else data.with_columns(y=pl.col("y") + (pl.col("x") == 3))
    model = optbin.obwoe(data.to_pandas(), "y", ["day"], target_type=kind)
    model.report(tmp_path / "bins.HTML", {"again": data.to_pandas()})
    model.report(tmp_path / "bins.xlsx")
    labels = list(model.table()["bin"])
    assert [row[2] for row in sheets(tmp_path / "bins.xlsx")["Bins"][1:]] == labels
    assert set(labels) <= {cell for row in Page(tmp_path / "bins.HTML").rows for cell in row}


def test_a_reloaded_card_reports_without_its_rows(tmp_path):
    optbin.scorecard(optbin.obwoe(rows(N), "y"), rows(N)).save(tmp_path / "card.json")
    optbin.load(tmp_path / "card.json").report(tmp_path / "card.html")
    assert "measured only on the rows of the fit" in Page(tmp_path / "card.html").text


def test_a_model_without_bins_reports_why(tmp_path):
    model = optbin.obwoe(rows(N).with_columns(x=dt.date(2024, 1, 1)), "y")
    model.report(tmp_path / "bins.html")
    model.report(tmp_path / "bins.xlsx")
    assert sheets(tmp_path / "bins.xlsx")["Dropped"][1][0] == "x"


def test_a_page_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_PLOTS", 1)
    data = rows({"a": (40, 60), **{f"level {k}": (0, 1) for k in range(1200)}})
    optbin.obwoe(data.with_columns(twin="x"), "y").report(tmp_path / "bins.html")
    found = Page(tmp_path / "bins.html")
    assert len(found.images) == 1
    assert "and 200 more" in found.text and "The first 1 features" in found.text


def test_a_failed_report_leaves_the_old_one(tmp_path):
    (path := tmp_path / "bins.xlsx").write_text("old")
    model = optbin.obwoe(rows({"a" * 40_000: (10, 90), "b": (40, 60)}), "y")
    with pytest.raises(ValueError, match="too long for a cell"):
        model.report(path)
    assert path.read_text() == "old"
    with pytest.raises(ValueError, match=r"end the name in \.html or \.xlsx"):
        model.report(tmp_path / "bins.pdf")
    with pytest.raises(FileNotFoundError, match="absent"):
        optbin.obwoe(rows(N), "y").report(tmp_path / "absent" / "bins.xlsx")


@pytest.mark.services
def test_the_page_in_a_browser(browser, reported, awkward):
    for path in (reported[2] / "card.html", awkward[1] / "card.html"):
        tab, complaints, requests = browser.new_page(), [], []
        tab.on("console", lambda message, into=complaints: into.append(message.text))
        tab.on("pageerror", lambda error, into=complaints: into.append(error))
        tab.on("request", lambda request, into=requests: into.append(request.url))
        tab.goto(path.as_uri(), wait_until="load")
        assert complaints == []
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 4 and min(widths) > 300
        # An A4 page within its margins.
        tab.emulate_media(media="print")
        tab.set_viewport_size({"width": 688, "height": 1000})
        assert tab.evaluate("document.documentElement.scrollWidth") <= 688
        tab.close()
