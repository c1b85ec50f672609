"""The editor's Python side, given the intentions that its front end sends."""

import datetime as dt
import json
import math
import re
import subprocess
import sys
from zoneinfo import ZoneInfo

import numpy as np
import optbin
import polars as pl
import pytest
from optbin._editor.axis import roundest
from support import AWKWARD, K, N, S, drawn, rows, woe_and_iv

LOANS = optbin.datasets.make_credit(6_000)
DATA, TEST = LOANS[:4_000], LOANS[4_000:]
SPECIALS = {"bureau_score": [-999], "months_since_late": {"no record": [-1, -2]}}


@pytest.fixture(scope="module")
def model():
    return optbin.obwoe(DATA, "default", special_values=SPECIALS, pairs=[("age", "housing")])


class Browser:
    """Stands where the front end does."""

    def __init__(self, model, data, *test, **roles):
        self.model, self.data, self.editor = model, data, model.editor(data, *test, **roles)
        self.sent = 0

    @property
    def view(self):
        return json.loads(self.editor._view)

    @property
    def fine(self):
        return json.loads(self.editor._fine)

    def send(self, do, **intention):
        self.sent += 1
        intention = {"do": do, "id": self.sent, "revision": self.view["revision"], **intention}
        self.editor.set_state({"_intention": json.dumps(intention)})
        assert (self.view["answers"], self.view["fine"]) == (self.sent, self.fine["id"])
        return self.view

    def cut(self, text, replaces=None):
        return self.send("cut", text=text, replaces=replaces)

    def regroup(self, levels, into):
        return self.send("regroup", levels=list(map(self.fine["levels"].index, levels)), into=into)

    def assert_gives(self, wanted, **names):
        assert self.view.get("refusal") is None
        assert self.editor.model == wanted
        exec(self.editor.code(), names := {"model": self.model, "data": self.data, **names})
        assert names["edited"] == wanted


def test_the_view_has_the_figures_of_a_hand_calculation():
    data, test = rows(S), rows({1: (30, 70), 2: (20, 80), 3: (25, 25), -999: (10, 30)})
    view = Browser(optbin.obwoe(data, "y", special_values=[-999, -888]), data, test).view
    bins, (woe, iv) = view["bins"], woe_and_iv(10, 90, 140, 280)
    assert bins["bin"][:3] == ["(-inf, 1]", "(1, 2]", "(2, inf)"]
    assert (bins["count"][0], bins["count_pos"][0], bins["iv"][0]) == (100, 10, pytest.approx(iv))
    half = 1.959964 * math.sqrt(1 / 10 - 1 / 140 + 1 / 90 - 1 / 280)
    assert bins["woe"][0][0] == pytest.approx([woe, woe - half, woe + half])
    odds = [10 / 90 * math.exp(shift) for shift in (0, -half, half)]
    assert bins["rate"][0][0] == pytest.approx([it / (1 + it) for it in odds])
    homes = {it["text"]: bins["bin"][it["bin"]] for it in view["reserved"]}
    assert homes == {name: name for name in ("Special: -999", "Special: -888", "Missing")}
    assert view["test"]["bins"]["woe"][0][0][0] == pytest.approx(woe_and_iv(30, 70, 85, 205)[0])


def test_it_opens_on_the_strongest_feature_and_lists_all(model):
    browser, summary = Browser(model, DATA), model.summary()
    assert browser.view["name"] == max(model, key=lambda name: model[name].iv)
    features = json.loads(browser.editor._features)
    assert features["status"] == summary["status"].to_list()
    for name in features["name"]:
        view = browser.send("show", name=name)
        assert "note" not in browser.fine
        assert view["iv"] == model[name].iv if name in model else "skipped" in view["note"]
    assert browser.editor.model is model
    assert browser.editor.code("fitted") == "edited = fitted\n"


def test_the_fine_classing_counts_the_rows(model):
    browser = Browser(model, DATA)
    browser.send("show", name="income")
    bins = browser.fine["bins"]
    assert bins["kind"].count("regular") == len(browser.fine["edges"]) - 1 == 20
    upper = float(bins["bin"][0].split(", ")[1][:-1])
    lowest = DATA.filter(pl.col("income") <= upper)
    assert bins["rate"][0][0][0] == pytest.approx(lowest["default"].mean())
    assert lowest.height == pytest.approx(DATA["income"].count() / 20, rel=0.1)
    browser.send("show", name="housing")
    counts = dict(zip(browser.fine["levels"], browser.fine["bins"]["count"], strict=False))
    assert counts == dict(DATA["housing"].drop_nulls().value_counts().rows())


def test_each_intention_is_the_public_call(model):
    browser = Browser(model, DATA, TEST)
    browser.send("show", name="bureau_score")
    cuts = model["bureau_score"].cutpoints
    browser.cut(" 900 ", replaces=0)
    wanted = model.rebin("bureau_score", DATA, [*cuts[1:], 900])
    assert browser.view["breaks"] == wanted.edits()["breaks"][0] != ""
    browser.cut("500.5")
    wanted = wanted.rebin("bureau_score", DATA, [500.5, *cuts[1:], 900])
    browser.send("merge", bins=[1, 0])
    browser.send("split", bin=0)
    browser.send("move", reserved=0, into=1)
    wanted = wanted.merge("bureau_score", [0, 1]).split("bureau_score", DATA, 0)
    wanted = wanted.move("bureau_score", -999, into=1)
    assert browser.view["reserved"][0] == {"text": "Special: -999", "bin": 1}
    browser.send("show", name="months_since_late")
    browser.send("move", reserved=0, into=0)
    browser.send("move", reserved=1, into=1)
    browser.send("move", reserved=0, into=None)
    for value, into in [("no record", 0), (None, 1), ("no record", None)]:
        wanted = wanted.move("months_since_late", value, into=into)
    browser.send("show", name="age")
    browser.send("search", options={"monotonic_trend": "convex", "max_bins": 4})
    wanted = wanted.update(DATA, "age", monotonic_trend="convex", max_bins=4)
    assert browser.view["options"] == {"monotonic_trend": "convex", "max_bins": 4}
    browser.assert_gives(wanted)


def test_a_pair_is_shown_merged_and_searched_again(model):
    browser = Browser(model, DATA, TEST)
    view = browser.send("show", name="age:housing")
    assert view["grid"]["ids"] == model["age:housing"].grid()[2].tolist()
    assert sum(view["test"]["bins"]["count"]) == TEST.height
    browser.send("search", options={**view["options"], "max_bins": 4})
    browser.send("merge", bins=[0, 2])
    wanted = model.update(DATA, "age:housing", **{**view["options"], "max_bins": 4})
    browser.assert_gives(wanted.merge("age:housing", [0, 2]))


def test_levels_move_between_groups_and_into_new_ones():
    data = rows(K)
    browser = Browser(model := optbin.obwoe(data, "y"), data)
    assert browser.fine["bins"]["woe"][0][0][0] == pytest.approx(woe_and_iv(10, 90, 70, 230)[0])
    assert browser.send("find", query="z")["levels"] == [[], [], []]
    browser.send("find", query="")
    browser.regroup(["a"], into=2)
    browser.regroup(["c", "b"], into=None)
    wanted = model.rebin("x", data, groups=[["b"], ["c", "a"]])
    browser.assert_gives(wanted.rebin("x", data, groups=[["a"], ["c", "b"]]))
    assert browser.editor.code(data="loans").splitlines()[1] == (
        'edited = edited.rebin("x", loans, groups=[["b"], ["c", "a"]])'
    )


def test_a_gesture_that_changes_nothing_is_not_logged():
    data = rows(S).with_columns(level=pl.col("x").cast(pl.String))
    browser = Browser(model := optbin.obwoe(data, "y", special_values={"x": [-999, -888]}), data)
    browser.send("show", name="x")
    browser.cut("1.0", replaces=0)
    browser.send("move", reserved=0, into=None)
    browser.send("show", name="level")
    browser.regroup(model["level"].groups[0], into=0)
    browser.regroup(model["level"].groups[0], into=None)
    browser.assert_gives(model)


def test_undo_redo_and_reasons(model):
    browser = Browser(model, DATA)
    for name in ("age", "income", "age"):
        browser.send("show", name=name)
        browser.send("merge", bins=[0, 1])
    browser.send("undo")
    assert browser.send("undo")["name"] == "income"
    browser.send("reason", step=0, text=' the "youth" product ')
    first = model.merge("age", [0, 1], reason='the "youth" product')
    browser.assert_gives(first)
    for _ in range(3):
        browser.send("redo")
    browser.assert_gives(first.merge("income", [0, 1]).merge("age", [0, 1]))
    browser.send("undo")
    assert not browser.send("split", bin=0)["can_redo"]
    for _ in range(4):
        browser.send("undo")
    browser.assert_gives(model)


@pytest.mark.parametrize(
    ("do", "intention", "message"),
    [
        ("cut", {"text": "1,5", "replaces": 0}, "column `x`: '1,5' is not a cut; type a number"),
        ("cut", {"text": "inf", "replaces": None}, "is not a cut"),
        ("cut", {"text": "2", "replaces": 0}, "column `x`.* 2"),
        ("merge", {"bins": [0, 2]}, "bins 0 and 2 are not neighbours"),
        ("split", {"bin": 0}, "has no two values"),
        ("search", {"options": {"max_bins": 0}}, "max_bins"),
        ("merge", {"bins": [0, 1], "revision": -1}, "the bins changed"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(do, intention, message):
    browser = Browser(model := optbin.obwoe(rows(N), "y"), rows(N))
    before, after = browser.view, browser.send(do, **intention)
    assert re.search(message, after["refusal"])
    assert {name: after[name] for name in before} == before
    assert browser.editor.model is model
    browser.send("merge", bins=[0, 1])
    browser.assert_gives(model.merge("x", [0, 1]))


def test_an_interrupted_edit_is_answered(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    browser = Browser(model := optbin.obwoe(rows(N), "y"), rows(N))
    monkeypatch.setattr(optbin.Model, "merge", interrupt)
    with pytest.raises(KeyboardInterrupt):
        browser.send("merge", bins=[0, 1])
    assert browser.view["answers"] == 1 and browser.editor.model is model


def test_special_and_missing_values_that_were_merged_move_as_one():
    model = optbin.obwoe(rows(S), "y", special_values=[-999, -888])
    browser = Browser(model, rows(S), rows(S))
    view = browser.send("merge", bins=[4, 5])
    assert view["reserved"][1:] == [{"text": "Special: -888 + Missing", "bin": 4}]
    view = browser.send("move", reserved=1, into=0)
    assert view["bins"]["count"][0] == view["test"]["bins"]["count"][0] == 100 + 20 + 50
    browser.assert_gives(model.merge("x", [4, 5]).move("x", -888, into=0))


PARIS = ZoneInfo("Europe/Paris")
STEPS = np.arange(2_000)
TYPES = {
    "date": (pl.Series(STEPS + 18_000).cast(pl.Date), "2020-02-29", dt.date(2020, 2, 29)),
    "zoned": (
        pl.Series(STEPS * 25 * 10**6 + 1577 * 10**9).cast(pl.Datetime("ms", "Europe/Paris")),
        "2020-03-01 12:30",
        dt.datetime(2020, 3, 1, 12, 30, tzinfo=PARIS),
    ),
    "nanoseconds": (
        pl.Series(STEPS * 7).cast(pl.Datetime("ns")),
        "1970-01-01T00:00:00.000000123",
        np.datetime64(123, "ns"),
    ),
    "time": (pl.Series(STEPS * 41 * 10**9).cast(pl.Time), "01:30", dt.time(1, 30)),
    "duration": (
        pl.Series((STEPS - 500) * 10**6).cast(pl.Duration("ms")),
        "2 days, 6:00",
        dt.timedelta(hours=54),
    ),
    "wide integers": (pl.Series(STEPS + 2**62), str(2**62 + 3), 2**62 + 3),
    "float32": (pl.Series(STEPS / 1_000, dtype=pl.Float32), "0.1", 0.1),
    "huge": (pl.Series((STEPS - 1_000) * 1.7e305), "1e300", 1e300),
}


@pytest.mark.parametrize("kind", TYPES)
def test_cuts_of_each_type_are_typed_dragged_and_written(kind):
    column, text, cut = TYPES[kind]
    data = pl.DataFrame({"x": column, "y": drawn(np.random.default_rng(0), STEPS / 500 - 2)})
    browser = Browser(model := optbin.obwoe(data, "y", "x"), data)
    browser.cut(text)
    cuts = [*model["x"].cutpoints, cut]
    browser.assert_gives(
        model.rebin("x", data, sorted(cuts, key=np.datetime64 if kind == "nanoseconds" else None))
    )
    stops = browser.fine["stops"]
    places = [stop["at"] for stop in stops]
    assert len(stops) > 50 and places == sorted(set(places)) and places[0] > 0 and places[-1] < 1
    taken = [it["at"] for it in browser.view["cuts"]]
    for stop in (it for it in stops[::9] if it["at"] not in taken):
        assert stop["at"] in [it["at"] for it in browser.cut(stop["text"])["cuts"]]
    browser.assert_gives(browser.editor.model)
    assert "is not a cut" in browser.cut("soon")["refusal"]


def test_the_roundest_value_equals_a_search_through_all():
    def roundness(number):
        digits = str(abs(number)).rstrip("0")
        return 2 * (len(str(abs(number))) - len(digits)) + digits.endswith("5") if number else 99

    random = np.random.default_rng(0)
    for low, width in random.integers([-3_000, 1], [3_000, 300], (500, 2)).tolist():
        best = max(map(roundness, range(low, low + width)))
        found, _ = roundest(low, low + width)
        assert low <= found < low + width and roundness(found) == best
    assert roundest(0.0731, 0.0789)[0] == 0.075
    assert roundest(dt.date(2020, 2, 20), dt.date(2020, 3, 9))[0] == dt.date(2020, 2, 29)


def test_a_drag_keeps_to_the_cuts_that_the_fit_allows():
    def stops(**options):
        browser = Browser(optbin.obwoe(DATA, "default", "income", **options), DATA)
        return [int(stop["text"]) for stop in browser.fine["stops"]]

    assert stops(allowed_cuts=[60_000, 20_000]) == [20_000, 60_000]
    assert {it % 7_000 for it in stops(cut_step=7_000)} == {0}


def test_many_levels_are_searched_and_neither_sent_nor_written_in_full():
    random = np.random.default_rng(0)
    shop = np.concatenate([np.arange(30_000) % 10_000, np.full(500, 7_777)])
    data = pl.DataFrame({"x": [f"s{it}" for it in shop], "y": drawn(random, 4.0 * (shop % 2) - 2)})
    browser = Browser(model := optbin.obwoe(data, "y"), data)
    assert browser.fine["is_to_come"] and sum(browser.view["sizes"]) == 10_000
    browser.send("find", query="")
    assert len(browser.editor._fine + browser.editor._view) < 30_000
    assert browser.fine["bins"]["count"][browser.fine["levels"].index("s7777")] == 503
    at, own = browser.fine["levels"].index("s7777"), data.filter(x="s7777")["y"]
    assert browser.fine["bins"]["share"][at] == pytest.approx(503 / len(data))
    assert browser.fine["bins"]["rate"][0][at][0] == pytest.approx(own.mean())
    browser.send("find", query="no such shop")
    assert browser.fine["found"] == 0 and "note" not in browser.fine
    wanted = model
    for level, into in [("s1", None), ("s42", 0)]:
        browser.send("find", query=level.upper())
        assert browser.fine["found"] == sum(level in f"s{it}" for it in range(10_000))
        browser.regroup([level], into=into if into is None else len(wanted["x"].groups) - 1)
        groups = [[it for it in group if it != level] for group in wanted["x"].groups]
        groups = [*groups, [level]] if into is None else [*groups[:-1], [*groups[-1], level]]
        wanted = wanted.rebin("x", data, groups=groups)
    browser.assert_gives(wanted)
    assert len(browser.editor.code()) < 1_000


def test_what_is_sent_does_not_grow_with_the_rows():
    def size(data):
        editor = optbin.obwoe(data, "default", "utilisation").editor(data, data)
        return len(editor._features + editor._fine + editor._view)

    assert size(optbin.datasets.make_credit(200_000)) < 1.2 * size(
        optbin.datasets.make_credit(20_000)
    )


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_code_keeps_awkward_names_levels_and_reasons():
    name = 'a "b"\n\\ 年齢'
    data = {name: AWKWARD * 40, "y": [at % 2 for at in range(len(AWKWARD))] * 40}
    browser = Browser(optbin.obwoe(data, "y"), data)
    assert len(set(browser.fine["levels"])) == len(AWKWARD)
    browser.regroup(['""', '"two\\nlines"', "😀"], into=None)
    browser.send("reason", step=0, text='it\'s\n"so"')
    assert set(browser.editor.model[name].groups[-1]) == {"", "two\nlines", "😀"}
    browser.assert_gives(browser.editor.model)


@pytest.mark.parametrize(
    "fit",
    [
        {"target": "loan_amount", "target_type": "continuous"},
        {"target": "housing", "target_type": "multiclass"},
        {"target": "prior_default", "event": False},
        {"target": "default", "weights": "fraction"},
        {"target": "default", "weights": "term", "weight_type": "frequency"},
        {"target": "default", "unseen": "error", "missing": "worst", "stable_by": "month"},
    ],
)
@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_other_targets_weights_and_policies(fit, library):
    data = DATA.drop_nulls("housing").with_columns(fraction=pl.col("age") / 50.5)
    data = data.to_pandas() if library == "pandas" else data
    model = optbin.obwoe(data, feature=["income", "purpose"], **fit)
    browser, wanted = Browser(model, data, data), model
    for name in model:
        view, table = browser.send("show", name=name), model.table(name, frame="polars")
        columns = table.select(pl.selectors.starts_with("woe")).to_numpy().T
        for bins in (view["bins"], view["test"]["bins"]):
            assert np.allclose(np.array(bins["woe"], float)[:, :, 0], columns, atol=1e-9)
        # Fine or coarse, the bins' rates have the same weighted mean. No `purpose` is missing.
        fine, coarse = (
            np.nan_to_num(np.array(it["rate"], float)[:, :, 0]) @ it["count"]
            for it in (browser.fine["bins"], view["bins"])
        )
        assert fine == pytest.approx(coarse)
        browser.send("search", options={"max_bins": 3})
        wanted = wanted.update(data, name, max_bins=3)
    browser.assert_gives(wanted)


def test_a_target_and_weights_that_are_given_reach_each_call():
    target, weights = DATA["default"].to_numpy(), DATA["age"].to_numpy() / 50.5
    data = DATA.select("income")
    model = optbin.obwoe(data, target, weights=weights)
    roles = {"target": target, "weights": weights}
    browser = Browser(model, data, **roles)
    browser.send("split", bin=1)
    browser.assert_gives(model.split("income", data, 1, **roles), **roles)
    with pytest.raises(ValueError, match=r"`target` holds values .* both tables"):
        model.editor(data, data, **roles)
    roles = {"target": "default", "weights": False}
    browser = Browser(model, DATA, TEST, **roles)
    browser.send("split", bin=1)
    browser.assert_gives(model.split("income", DATA, 1, **roles))


def test_rows_that_do_not_fit_the_bins_are_explained_in_the_widget():
    more = rows({**K, "new": (5, 5)})
    model = optbin.obwoe(rows(K), "y")
    assert "left out 10 rows" in Browser(model, rows(K), more).view["test"]["notes"][-1]
    strict = optbin.obwoe(rows(K), "y", unseen="error")
    assert "new" in Browser(strict, rows(K), more).view["test"]["notes"][0]
    browser = Browser(model, more)
    assert 'omit "new"' in browser.regroup(["a"], into=1)["refusal"]
    browser.send("merge", bins=[0, 1])
    browser.assert_gives(model.merge("x", [0, 1]))
    browser.send("search", options={})
    assert "new" in browser.fine["levels"]
    fewer = Browser(model, rows({"a": (10, 90), "c": (5, 5)}))
    assert fewer.fine["bins"]["count"] == [100, 0, 10]


@pytest.mark.parametrize("values", [[1.0], [None], ["a"], [True, False], [1.0, None]])
@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_columns_with_next_to_nothing_open(values):
    data = pl.DataFrame({"x": values * (100 // len(values)), "y": [0, 0, 1, 1] * 25})
    model = optbin.obwoe(data, "y")
    assert Browser(model, data, data).view["bins"]["count"] == model.table()["count"].to_list()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ([DATA.drop("age")], ValueError, "no column `age`"),
        ([DATA.drop("default")], ValueError, "no column `default` for the target"),
        ([DATA, TEST.drop("income")], ValueError, "`test`: the data has no column `income`"),
        ([DATA.lazy()], TypeError, "in memory"),
    ],
)
def test_tables_that_cannot_serve_are_refused_at_once(model, arguments, error, message):
    with pytest.raises(error, match=message):
        model.editor(*arguments)


def test_without_the_extra_the_call_says_what_to_install():
    code = """
import sys; sys.modules["anywidget"] = None
import optbin
data = {"x": [1, 2] * 50, "y": [0, 1, 1, 1] * 25}
optbin.obwoe(data, "y").editor(data)
"""
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'install optbin with its "editor" extra' in found.stderr
