"""How soon the bin editor opens and answers, in Python: `python benches/editor.py`.

An answer runs from the arrival of the browser's message to the text of the reply. The notebook's
own transport is not in it.
"""

import itertools
import json
import time

import numpy as np
import optbin
import polars as pl
from timing import ms, report, seconds, times

ROWS = 1_000_000
IDS = itertools.count()


def send(editor, do, **intention):
    """The time that one intention takes."""
    revision = json.loads(editor._view)["revision"]
    message = json.dumps({"do": do, "id": next(IDS), "revision": revision, **intention})
    start = time.perf_counter()
    editor.set_state({"_intention": message})
    spent = time.perf_counter() - start
    assert "refusal" not in json.loads(editor._view), editor._view
    return spent


def beside(editor, intention, rebin, runs):
    """The median times of an edit and of a `rebin`, which take turns to meet the same caches."""
    pairs = []
    for _ in range(runs):
        answer = send(editor, **intention)
        send(editor, "undo")
        start = time.perf_counter()
        rebin()
        pairs.append((answer, time.perf_counter() - start))
    answer, call = np.median(pairs, axis=0)
    return ms(answer), ms(call), times(answer / call)


def answers():
    data, test = optbin.datasets.make_credit(ROWS), optbin.datasets.make_credit(ROWS // 4, seed=1)
    model = optbin.obwoe(data, "default", ["income", "purpose"])
    cuts, groups = [15_000, *model["income"].cutpoints[1:]], model["purpose"].groups
    rebins = {
        "income": lambda: model.rebin("income", data, cuts),
        "purpose": lambda: model.rebin("purpose", data, groups=groups),
    }
    edits = [
        ("move a cut", "income", {"do": "cut", "text": "15000", "replaces": 0}),
        ("merge", "income", {"do": "merge", "bins": [0, 1]}),
        ("move a level", "purpose", {"do": "regroup", "levels": [0], "into": 1}),
        ("split", "income", {"do": "split", "bin": 1}),
        ("search again", "income", {"do": "search", "options": {"max_bins": 5}}),
    ]
    for (name, feature, intention), held_out in itertools.product(edits, [None, test]):
        editor = model.editor(data, held_out)
        send(editor, "show", name=feature)
        rows = "none" if held_out is None else f"{len(test):,}"
        yield name, rows, *beside(editor, intention, rebins[feature], runs=200)


def wide(rows, random):
    y = random.random(rows) < 0.1
    columns = {
        f"x{at}": random.standard_normal(rows, np.float32) + y * at / 4_000 for at in range(2_000)
    }
    return pl.DataFrame({**columns, "y": y})


def many_levels(rows, random):
    level = random.permutation(np.arange(rows) % 10_000)
    y = random.random(rows) < random.beta(2, 12, 10_000)[level]
    return pl.DataFrame({"x": level, "y": y}).with_columns(x=pl.format("shop {}", "x"))


def filled(model, data):
    """An editor with its levels, which the browser asks for once it has drawn their bins."""
    editor = model.editor(data)
    if json.loads(editor._fine).get("is_to_come"):
        send(editor, "find", query="")
    return editor


def opening(name, data, intention):
    model = optbin.obwoe(data, "y")
    fit = seconds(lambda: optbin.obwoe(data, "y"))
    stages = [seconds(lambda: model.editor(data)), seconds(lambda: filled(model, data))]
    opens = [f"{ms(stage)} ({times(stage / fit)})" for stage in stages]
    editor = filled(model, data)
    sent = len(editor._features + editor._fine + editor._view)
    edit, _ = np.median([(send(editor, **intention), send(editor, "undo")) for _ in range(9)], 0)
    return name, f"{len(data):,}", ms(fit), *opens, ms(edit), f"{sent // 1000} kB"


def openings():
    random = np.random.default_rng(0)
    for rows in (10_000, 100_000):
        yield opening(
            "2,000 features", wide(rows, random), {"do": "cut", "text": "9", "replaces": 0}
        )
    for rows in (100_000, ROWS):
        move = {"do": "regroup", "levels": [0], "into": 1}
        yield opening("10,000 levels", many_levels(rows, random), move)


if __name__ == "__main__":
    header = ["edit", "test rows", "answer", "one `rebin`", "ratio"]
    report(f"Answers on {ROWS:,} rows", header, answers())
    header = ["table", "rows", "fit", "opening", "with the levels", "an edit", "sent"]
    report("Opening", header, openings())
