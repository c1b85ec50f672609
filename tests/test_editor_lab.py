"""The editor in a real JupyterLab, driven in Chromium with the mouse and the keyboard."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import optbin
import pytest
from services import LOOPBACK
from support import AWKWARD

pytestmark = pytest.mark.services

# JupyterLab would otherwise ask the internet for updates, news and extensions.
OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    "notebook-extension/tracker": {"kernelShutdown": True},
}
LOANS = """
import optbin
loans = optbin.datasets.make_credit(20_000)
data, test = loans[:14_000], loans[14_000:]
model = optbin.obwoe(
    data, "default", special_values={"bureau_score": [-999]}, pairs=[("age", "housing")]
)
"""


class Lab(NamedTuple):
    address: str
    token: str
    folder: Path


@contextlib.contextmanager
def jupyter_lab(folder):
    """A JupyterLab on loopback, which keeps all its files in `folder`."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    for name, settings in SETTINGS.items():
        path = folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    homes += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    token, log = secrets.token_hex(), folder / "log"
    environment = {**os.environ, "JUPYTER_TOKEN": token, **{it: str(folder / it) for it in homes}}
    command = [sys.executable, "-m", "jupyterlab", f"--ip={LOOPBACK}", f"--port={port}", *OFFLINE]
    command += ["--port-retries=0", "--no-browser", "--allow-root", "--expose-app-in-browser"]
    with log.open("w") as out:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + 60
        while "is running at" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Lab(f"http://{LOOPBACK}:{port}", token, folder)
    finally:
        process.terminate()
        process.wait()


class Screen:
    """A new notebook whose one cell runs `code` and shows the `editor` that it makes."""

    def __init__(self, browser, lab, code, height=1100, **context):
        self.lab, self.foreign, self.errors, self.intentions = lab, [], [], 0
        self.page = page = browser.new_page(viewport={"width": 1280, "height": height}, **context)
        page.route(lambda url: not url.startswith(lab.address), self.refuse)
        page.on("websocket", lambda it: it.on("framesent", self.count))
        name = secrets.token_hex(4)
        cell = {"cell_type": "code", "source": f"{code}\neditor", "outputs": []}
        cell |= {"execution_count": None, "metadata": {"jupyter": {"source_hidden": True}}}
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
        (lab.folder / f"{name}.ipynb").write_text(json.dumps(notebook))
        page.goto(f"{lab.address}/lab/workspaces/{name}/tree/{name}.ipynb?token={lab.token}")
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        page.wait_for_function(f"{session}?.kernel?.status === 'idle'", timeout=90_000)
        page.on("pageerror", lambda error: self.errors.append(error))
        page.evaluate("jupyterapp.shell.collapseLeft()")
        self.command("notebook:run-cell")
        self.root = page.locator(".optbin-editor")
        self.root.or_(page.locator("[data-mime-type$=stderr]", has_text="Traceback")).wait_for()
        assert self.root.count(), page.locator(".jp-OutputArea").inner_text()

    def refuse(self, route):
        self.foreign.append(route.request.url)
        route.abort()

    def count(self, frame):
        self.intentions += b"_intention" in (frame.encode() if isinstance(frame, str) else frame)

    def command(self, name, **arguments):
        self.page.evaluate("([a, b]) => void jupyterapp.commands.execute(a, b)", [name, arguments])

    def run(self, code):
        reply = self.page.evaluate(
            """async (code) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                return (await kernel.requestExecute({ code }).done).content;
            }""",
            code,
        )
        assert reply["status"] == "ok", reply

    def result(self):
        """`editor.model` and `editor.code()`."""
        self.settle()
        self.run("editor.model.save('edited.json'); open('edited.txt', 'w').write(editor.code())")
        folder = self.lab.folder
        return optbin.load(folder / "edited.json"), (folder / "edited.txt").read_text()

    def settle(self):
        self.page.wait_for_selector(".optbin-editor[aria-busy=false]")

    def get(self, role, name):
        return self.root.get_by_role(role, name=name, exact=isinstance(name, str))

    def click(self, role, name):
        self.get(role, name).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, label, text):
        self.root.get_by_label(label, exact=True).fill(text)
        self.press("Enter")

    def show(self, feature):
        self.root.locator(".ob-lines").get_by_title(feature, exact=True).click()
        self.settle()

    def row(self, bin_id):
        return self.root.locator(".ob-table tbody tr").nth(bin_id)

    def chip(self, text):
        return self.root.locator(".ob-chip").get_by_text(text, exact=True)

    def tab_to(self, selector):
        """Reach an element with the Tab key alone."""
        for _ in range(80):
            if self.page.evaluate("(it) => document.activeElement.matches(it)", selector):
                return
            self.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture
def open_editor(browser, lab):
    """Gives a screen on the `model` of some code, with that model and its data as made here."""
    screens = []

    def opened(code, arguments="data, test"):
        screens.append(Screen(browser, lab, f"{code}\neditor = model.editor({arguments})"))
        exec(code, names := {})
        return screens[-1], names["model"], names["data"]

    yield opened
    for screen in screens:
        screen.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        screen.page.close()
        assert (screen.foreign, screen.errors) == ([], [])


def assert_gives(screen, wanted, model, data):
    edited, code = screen.result()
    assert edited.edits().rows() == wanted.edits().rows()
    assert edited == wanted
    exec(code, names := {"model": model, "data": data})
    assert names["edited"] == wanted


def test_edits_with_the_mouse_equal_those_by_calls(open_editor):
    screen, model, data = open_editor(LOANS)
    mouse = screen.page.mouse

    screen.show("income")
    handle, cuts = screen.get("slider", "Cut 2"), model["income"].cutpoints
    box, sent = handle.bounding_box(), screen.intentions
    assert sent == 1
    mouse.move(box["x"] + 6, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 46, box["y"] + 100, steps=10)
    dragged = int(handle.get_attribute("aria-valuetext"))
    assert cuts[1] < dragged < cuts[2] and dragged % 500 == 0
    assert screen.intentions == sent
    mouse.up()
    screen.settle()
    cuts[1] = dragged
    screen.type("Reason for edit 1", "a round income")
    wanted = model.rebin("income", data, cuts, reason="a round income")
    assert screen.root.locator(".ob-figures").inner_text().split("\n")[0] == (
        f"IV {model['income'].iv:.4f} → {wanted['income'].iv:.4f}"
    )

    screen.type("Upper end of bin 0", "9000")
    wanted = wanted.rebin("income", data, [9000, *cuts[1:]])
    assert wanted.edits()["breaks"][-1] in screen.root.locator(".ob-breaks").inner_text()

    screen.type("Upper end of bin 0", "lots")
    assert "'lots' is not a cut" in screen.root.get_by_role("alert").inner_text()

    screen.row(3).get_by_role("checkbox").check()
    screen.click("button", "Split")
    wanted = wanted.split("income", data, 3)

    screen.root.locator(".ob-bin").nth(1).click()
    screen.row(0).get_by_role("checkbox").check()
    screen.click("button", "Merge")
    wanted = wanted.merge("income", [0, 1])

    screen.chip("Missing").drag_to(screen.row(0))
    screen.settle()
    wanted = wanted.move("income", None, into=0)

    screen.show("purpose")
    groups = model["purpose"].groups
    source = next(at for at, group in enumerate(groups) if at and len(group) > 1)
    groups[0].append(level := groups[source].pop())
    screen.chip(level).drag_to(screen.row(0))
    screen.settle()
    wanted = wanted.rebin("purpose", data, groups=groups)

    screen.show("age:housing")
    for bin_id in "02":
        screen.root.locator(".ob-grid td b").get_by_text(bin_id, exact=True).first.click()
    screen.click("button", "Merge")
    wanted = wanted.merge("age:housing", [0, 2])

    screen.show("age")
    screen.root.locator(".ob-trend").select_option("descending")
    screen.root.get_by_label("Most bins").fill("3")
    screen.click("button", "Search again")
    assert_gives(
        screen, wanted.update(data, "age", monotonic_trend="descending", max_bins=3), model, data
    )
    for name in ("Undo", "Undo", "Redo"):
        screen.click("button", name)
    assert_gives(screen, wanted, model, data)


def test_the_keyboard_alone_makes_each_edit(open_editor):
    screen, model, data = open_editor(LOANS)
    keyboard = screen.page.keyboard
    screen.root.locator(".ob-find").focus()
    keyboard.type("ag")
    screen.press("Enter", "ArrowDown")
    assert screen.root.get_by_role("heading").inner_text() == "age"

    cuts = model["age"].cutpoints
    screen.tab_to(".ob-cut")
    screen.press("ArrowLeft", "Escape", "ArrowRight", "Enter")
    wanted = model.rebin("age", data, [cuts[0] + 1, *cuts[1:]])
    screen.press("Tab", "Delete", "r")
    keyboard.type("too similar")
    screen.press("Enter")
    wanted = wanted.merge("age", [1, 2], reason="too similar")

    screen.tab_to(".ob-cut")
    keyboard.type("21")
    screen.press("Enter")
    wanted = wanted.rebin("age", data, [21, *cuts[2:]])
    screen.tab_to("[aria-label^='Choose bin 1']")
    screen.press("Space", "s")
    wanted = wanted.split("age", data, 1)
    screen.press("Space")
    screen.tab_to("[aria-label^='Choose bin 2']")
    screen.press("Space", "m", "Control+z", "Control+z", "Control+Shift+z", "/")

    keyboard.type("bureau")
    screen.press("Enter")
    screen.tab_to(".ob-chip")
    screen.press("Space")
    screen.tab_to(".ob-here")
    screen.press("Enter")
    assert_gives(screen, wanted.move("bureau_score", -999, into=0), model, data)
    # M would have made the cell Markdown, had the notebook seen it.
    assert screen.page.locator(".jp-CodeCell").count() == 1


def test_thousands_of_features_and_levels_are_searched(open_editor):
    screen, model, data = open_editor(
        """
import numpy as np, optbin, polars as pl
random = np.random.default_rng(0)
shop = random.permutation(np.arange(30_000) % 10_000)
data = {f"x{at}": random.integers(0, 9, 30_000, np.int8) for at in range(2_000)}
data = pl.DataFrame({**data, "shop": [f"s{it}" for it in shop]})
data = data.with_columns(y=random.random(30_000) < 0.1 + 0.6 * (shop % 2))
model = optbin.obwoe(data, "y")
""",
        "data",
    )
    assert screen.root.locator("*").count() < 2_000
    screen.root.locator(".ob-lines").focus()
    screen.press("End")
    last = model.summary().sort("total_iv", descending=True, maintain_order=True)["feature"][-1]
    assert screen.root.get_by_role("heading").inner_text() == last
    screen.type("Search features by name or status", "shop")
    screen.type("Search levels", "s9876")
    screen.chip("s9876").click()
    screen.click("button", "Move to a new bin")
    groups = [[it for it in group if it != "s9876"] for group in model["shop"].groups]
    assert_gives(screen, model.rebin("shop", data, groups=[*groups, ["s9876"]]), model, data)


@pytest.mark.filterwarnings("ignore:.*differ only in case")
def test_names_and_levels_stay_text(open_editor):
    screen, _, _ = open_editor(
        f"""
import optbin
levels = {AWKWARD!r}
data = {{"<i>name</i>": levels * 40, "y": [at % 2 for at in range(len(levels))] * 40}}
model = optbin.obwoe(data, "y")
""",
        "data",
    )
    screen.chip("<b>bold</b>").click()
    screen.click("button", "Move to a new bin")
    screen.type("Reason for edit 1", "<u>why</u>")
    assert screen.root.get_by_role("heading").inner_text() == "<i>name</i>"
    assert screen.chip("&amp;").count() == 1
    assert screen.root.locator(".ob-chip:not(.ob-reserved)").count() == len(AWKWARD)
    assert screen.root.locator("u, bdi :not(span), .ob-change > b ~ *").count() == 0
