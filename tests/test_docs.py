"""The manual's examples run, its links lead somewhere, and it names every public call."""

import re

import matplotlib
import matplotlib.pyplot as plt
import optbin
import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python( services)?\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run(page, services):
    """Run a page's examples in order, in one namespace."""
    matplotlib.use("agg")
    names = {"__name__": "__main__"}
    for needs_services, code in BLOCK.findall(page.read_text()):
        if services or not needs_services:
            exec(compile(code, str(page), "exec"), names)
    plt.close("all")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda page: page.name
)
def test_examples_run(page):
    run(page, services=False)


@pytest.mark.services
@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python services" in p.read_text()], ids=lambda page: page.name
)
def test_examples_run_on_spark(page):
    run(page, services=True)


def test_the_readme_shows_what_its_example_prints(capsys):
    run(PAGES[0], services=False)
    shown = re.search(r"^```text\n(.*?)^```", PAGES[0].read_text(), re.DOTALL | re.MULTILINE)[1]
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_names_every_public_call():
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text()))
    public = [*optbin.__all__, *dir(optbin.Model), *dir(optbin.Binning), *dir(optbin.Scorecard)]
    assert [name for name in public if not name.startswith("_") and name not in words] == []
