"""The page and the workbook, read back as a browser and a spreadsheet would."""

import base64
import datetime as dt
import hashlib
import math
import re
import warnings
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import optbin
import pandas as pd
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
    assert kinds <= {"s", "n", "b"} and not any(sheet._hyperlinks for sheet in book)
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
    assert len(found.images) == len(FEATURES) + 7
    assert not re.search(r'(src|href)="(?!data:|#)', found.text)


def test_findings_lead_with_drift_and_leave_out_dropped_features(reported):
    found = sheets(reported[2] / "card.xlsx")
    assert next(iter(found)) == "Findings"
    assert found["Findings"][1][:3] == ("high", "young", "age")
    assert not {"test", "noise"} & {cell for row in found["Findings"] for cell in row}
    assert Page(reported[2] / "card.html").rows[1] == list(found["Findings"][1])


def test_a_models_report_has_findings(tmp_path, reported):
    card, samples, _ = reported
    card.model.report(tmp_path / "bins.xlsx", samples)
    found = sheets(tmp_path / "bins.xlsx")["Findings"][1:]
    assert found[0][:3] == ("high", "young", "age")
    assert any(row[2] == "noise" and "without a reason" in row[3] for row in found)


def test_the_page_has_each_bins_rate_on_every_sample(reported):
    card, samples, folder = reported
    rates = card.validate(samples).characteristics().filter(feature="bureau_score", bin_id=0)
    wanted = ["0", *(f"{100 * rate:.1f}" for rate in rates["event_rate"])]
    assert len(wanted) == 4 and wanted in Page(folder / "card.html").rows


def test_the_author_adds_sections_and_a_sign_off(tmp_path, reported):
    card, own = (
        reported[0],
        {"sections": {"<b>Purpose": "=1\n\n<i>loans"}, "sign_off": ["Validator"]},
    )
    for name in ("card.html", "card.xlsx"):
        card.report(tmp_path / name, **own)
    found = Page(tmp_path / "card.html")
    assert "&lt;b&gt;Purpose" in found.text and "&lt;i&gt;loans" in found.text
    assert found.rows[-1] == ["Validator", "", "", ""]
    assert sheets(tmp_path / "card.xlsx")["Notes"][1] == ("<b>Purpose", "=1\n\n<i>loans")
    with pytest.raises(TypeError, match="must map headings to texts"):
        card.report(tmp_path / "card.html", sections=["Purpose"])


def test_a_deployed_card_reports_its_grades_reasons_and_edits(tmp_path, reported):
    card = reported[0].with_grades({"<A>": 0.05, "B": 1}).with_reasons(codes={"age": "Age <b>"})
    card = card.set_points("age", 0, "neutral", reason="fair lending")
    imported = optbin.from_points(card.points()).with_grades({"<A>": 0.05, "B": 1})
    card.report(tmp_path / "card.html", reported[1])
    cells = {cell for row in Page(tmp_path / "card.html").rows for cell in row}
    assert {"<A>", "Age <b>", "fair lending", f"{card.correlations().row(0)[2]:.2f}"} <= cells
    for samples in (None, reported[1]):
        for name in ("old.xlsx", "old.html"):
            imported.report(tmp_path / name, samples, target="default")
        cells = {cell for row in Page(tmp_path / "old.html").rows for cell in row}
        assert {f"{points:.2f}" for points in card.points()["points"]} <= cells
        assert not {"development", "nan", "nan%", "Unpredictive", "given as values"} & cells


def test_real_rows_stand_beside_weighted_ones(tmp_path):
    data = rows(N).with_columns(w=10 - 9 * pl.col("y"))
    card = optbin.scorecard(optbin.obwoe(data, "y", weights="w"), data)
    card.report(tmp_path / "card.html", {"again": data})
    assert ["again", "2,370", "300", "70", "70"] in [
        row[:5] for row in Page(tmp_path / "card.html").rows
    ]


def test_samples_that_show_little_still_have_a_page(tmp_path, reported):
    card, test = reported[0], reported[1]["test"]
    samples = {"empty": test[:0], "pending": test.with_columns(default=None), "one": test[:1]}
    for own in (samples, {"empty": test[:0]}):
        card.report(tmp_path / "card.html", own, by="term", benchmark="age", cutoff=550)
        assert "has no rows" in Page(tmp_path / "card.html").text


def test_every_sheet_prints_across_few_pages_under_its_headings(reported):
    for sheet in openpyxl.load_workbook(reported[2] / "card.xlsx"):
        assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToHeight == 0
        assert sheet.print_title_rows == "$1:$1"
        assert sheet.max_column < 12 or sheet.page_setup.orientation == "landscape"


def test_wrapped_text_gets_room_in_the_workbook(reported):
    sheet = openpyxl.load_workbook(reported[2] / "card.xlsx")["Findings"]
    width = sheet.column_dimensions["D"].width
    long = [cell for cell in sheet["D"] if len(cell.value) > width]
    assert long
    for cell in long:
        assert sheet.row_dimensions[cell.row].height >= 15 * math.ceil(len(cell.value) / width)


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
        # The file keeps 16 digits, and leaves open ends empty.
        table = table.with_columns(pl.selectors.float().replace([-math.inf, math.inf], None))
        rounded = [
            [float(f"{x:.16g}") if isinstance(x, float) else x for x in row] for row in table.rows()
        ]
        assert list(map(list, found[name][1:])) == rounded
    assert ("scorecard", None, "pdo", 20) in found["Settings"]
    assert ("binning", "bureau_score", "special_values", "[-999]") in found["Settings"]


def test_the_workbooks_points_give_the_card_back(reported):
    card, samples, folder = reported
    again = optbin.from_points(pd.read_excel(folder / "card.xlsx", "Points"))
    assert again.score(samples["test"]).to_list() == pytest.approx(
        list(card.score(samples["test"]))
    )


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
        assert_nothing_is_clipped(tab)
        tab.close()


# The tables that reach past their box or the page, and the short words that span two lines.
CLIPPED = """() => {
    const found = [...document.querySelectorAll(".wide")]
        .filter(box => box.scrollWidth > box.clientWidth + 1)
        .map(box => box.innerText.slice(0, 60));
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\b\\w{2,20}\\b/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(word[0]);
        }
    }
    return found;
}"""


def assert_nothing_is_clipped(tab):
    # The last is an A4 page within its margins.
    for media, width in (("screen", 1280), ("screen", 800), ("print", 688)):
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 1000})
        assert tab.evaluate(CLIPPED) == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.services
@pytest.mark.parametrize("method", ["woe", "joint"])
@pytest.mark.parametrize("as_samples", [False, True])
def test_twelve_features_and_eighteen_months_print_on_twenty_pages(
    browser, tmp_path, method, as_samples
):
    train, new = (optbin.datasets.make_credit(40_000, seed=seed) for seed in (1, 2))
    new = new.filter(pl.col("month") < dt.date(2025, 7, 1))
    names = train.drop("application_date", "month", "noise", "default").columns
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optbin.OptbinWarning)
        card = optbin.scorecard(
            optbin.obwoe(train, "default", names), train, method=method, keep=names
        )
    months = {str(at): it for (at,), it in new.partition_by("month", as_dict=True).items()}
    assert (len(card.features), len(months)) == (12, 18)
    samples, by = (months, None) if as_samples else ({"recent": new}, "month")
    card.report(tmp_path / "card.html", samples, by=by, benchmark="bureau_score", cutoff=540)
    tab = browser.new_page()
    tab.goto((tmp_path / "card.html").as_uri(), wait_until="load")
    assert_nothing_is_clipped(tab)
    assert 5 < len(re.findall(rb"/Type /Page\b", tab.pdf(prefer_css_page_size=True))) <= 20
    tab.close()


def test_the_page_leaves_out_the_columns_that_only_from_points_reads(tmp_path):
    data = optbin.datasets.make_credit(3000, seed=0)
    model = optbin.obwoe(data, "default", ["age", "income"])
    optbin.scorecard(model, data, pdo=40, higher_is="riskier").report(tmp_path / "card.html")
    head = (tmp_path / "card.html").read_text().split('class="points"')[1].split("</thead>")[0]
    assert re.findall("<span>(.*?)</span>", head) == [
        "feature",
        "bin",
        "share",
        "event rate",
        "points",
    ]
