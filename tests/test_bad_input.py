"""Bad input gets an error that names the cause, and loses nothing."""

import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from optbin._notices import Progress
from support import K, N, S, rows

DATA = rows(N)
ONES = np.ones(300)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": [0, 1]}, "`x`: it has 300 rows but the target has 2"),
        ({"data": {"x": [1, 2, 3], "y": [0, 1]}}, "`x`: it has 3 rows"),
        ({"data": DATA.clear()}, "no rows"),
        ({"data": DATA.select("y")}, "no column to bin"),
        ({"data": DATA.with_columns(DATA["y"].clone().scatter(5, None))}, "`y`.*null in 1 row"),
        ({"target": np.where(np.arange(300) < 2, np.nan, DATA["y"])}, "null in 2 rows"),
        ({"data": DATA.filter(y=1)}, r"`y`.*only one class, 1 \(70 rows\)"),
        ({"target": "x"}, "3 classes.*target_type="),
        ({"target": np.arange(300) / 7}, "over 100 distinct.*continuous"),
        ({"target": "Y"}, "no column `Y`; did you mean `y`"),
        ({"feature": ["x", "y"]}, "`y` is the target"),
        ({"event": "bad"}, 'event="bad" is not a value'),
        ({"min_bins": 6, "max_bins": 5}, r"`min_bins` \(6\) exceeds `max_bins` \(5\)"),
        ({"max_bins": 10**9}, "from 1 to 256"),
        ({"max_bins": 2.5}, "whole number"),
        ({"max_n_prebins": 10**6}, "to 1000"),
        ({"bin_cutoff": 5}, "5% is 0.05"),
        ({"bin_cutoff": float("nan")}, "finite number"),
        ({"laplace_smoothing": -1}, "laplace_smoothing"),
        ({"monotonic_trend": "up"}, "ascending, descending"),
        ({"data": rows(K), "monotonic_trend": "peak"}, "no meaning for levels"),
        ({"max_bin": 3}, "did you mean `max_bins`"),
        ({"algorithm": "optimum"}, "did you mean `optimal`"),
        ({"overrides": {"z": {"max_bins": 3}}}, "`z`, which is not among the features"),
        ({"overrides": {"x": {"maxbins": 3}}}, "`x`.*did you mean `max_bins`"),
        ({"special_values": ["-999"]}, 'special value "-999"'),
        ({"special_values": [float("nan")]}, "missing bin already"),
        ({"special_values": [1, 1.0]}, "listed twice"),
        ({"weights": -ONES}, "weight -1 is negative"),
        ({"weights": ONES * np.nan}, "missing or infinite in 300 rows"),
        ({"weights": ONES * 0}, "every weight is zero"),
        ({"weights": ONES[:5]}, "5 rows but the target `y` has 300"),
        ({"weights": DATA["y"].alias("w")}, "only one class"),
        ({"weights": ONES / 2, "weight_type": "frequency"}, "0.5 is not a whole number"),
        ({"weights": ["a"] * 300}, "must be numbers"),
        ({"data": "loans.csv"}, "read a file with Polars or pandas"),
        ({"data": DATA.to_pandas(), "target": DATA["y"].to_pandas()[::-1]}, "index of the target"),
    ],
)
def test_a_bad_fit_names_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        optbin.obwoe(**{"data": DATA, "target": "y", **arguments})


def test_a_bad_transform_names_its_cause():
    model = optbin.obwoe(DATA, "y")
    with pytest.raises(ValueError, match="no column `x`; did you mean `X`"):
        model.transform(DATA.rename({"x": "X"}))
    with pytest.raises(ValueError, match="woe, bin, index, event_rate"):
        model.transform(DATA, "score")
    with pytest.raises(ValueError, match="`x_woe` already"):
        model.transform(DATA.with_columns(x_woe=1), keep=True)
    assert model.transform(DATA.clear(), keep="y").shape == (0, 2)


def test_a_saved_model_reloads_bit_for_bit(tmp_path):
    loans = optbin.datasets.make_credit(5000)
    weights = np.random.default_rng(0).random(5000)
    model = optbin.obwoe(loans, "default", weights=weights, special_values=[-999, -1, -2])
    model.save(tmp_path / "a.json")
    loaded = optbin.load(tmp_path / "a.json")
    loaded.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert loaded.summary().equals(model.summary()) and loaded.table().equals(model.table())
    assert (
        loaded.transform(loans).to_numpy().tobytes() == model.transform(loans).to_numpy().tobytes()
    )


def binning(document, at=0):
    return document["features"][at]["binned"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=99), "version 99, newer"),
        (lambda d: d.pop("format"), "not an optbin model"),
        (lambda d: binning(d)["rule"]["cuts"].reverse(), "not in ascending order"),
        (lambda d: binning(d)["rule"]["cuts"].pop(), "counts for 3 bins"),
        (lambda d: binning(d, 1)["rule"]["groups"][0].append("3"), '"3" is in two bins'),
        (lambda d: binning(d)["woe"][0].__setitem__(0, 0.5), "saved WoE is not"),
        (lambda d: binning(d)["regular"][0].update(lanes=[-1, 5]), "negative"),
        (lambda d: binning(d)["reserved"][0].update(special=9), "point to nothing"),
        (lambda d: d["features"].append(d["features"][0]), "two columns are named `x`"),
    ],
)
def test_an_inconsistent_file_is_refused(damage, message, tmp_path):
    path, data = tmp_path / "model.json", rows(S).with_columns(text=pl.col("x").cast(pl.String))
    optbin.obwoe(data, "y", special_values=[-999, -888]).save(path)
    document = json.loads(path.read_text())
    damage(document)
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=message):
        optbin.load(path)


def test_a_cut_off_or_absent_file_is_refused(tmp_path):
    path = tmp_path / "model.json"
    with pytest.raises(FileNotFoundError, match=r"model\.json"):
        optbin.load(path)
    optbin.obwoe(DATA, "y").save(path)
    whole = path.read_bytes()
    for size in range(0, len(whole) - 1, 37):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"model\.json.*cut off"):
            optbin.load(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_failed_save_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "model.json"
    optbin.obwoe(DATA, "y").save(path)
    before = path.read_bytes()
    script = """
import optbin, resource, sys
model = optbin.obwoe(optbin.datasets.make_credit(1000), "default")
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
model.save(sys.argv[1])
"""
    result = subprocess.run(
        [sys.executable, "-B", "-c", script, path], capture_output=True, text=True
    )
    assert "OSError: can't write" in result.stderr
    assert path.read_bytes() == before
    assert os.listdir(tmp_path) == ["model.json"]


def long_fit():
    """Thousands of views of one column, which would take minutes."""
    x = np.random.default_rng(0).normal(size=5_000_000)
    optbin.obwoe({f"x{i}": x for i in range(20_000)}, x > 1)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to itself")
def test_a_long_fit_shows_progress_and_stops_at_ctrl_c(monkeypatch, capsys):
    show = Progress.show

    def show_then_interrupt(self, text):
        show(self, text)
        if not started:
            started.append(threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)))
            started[0].start()

    started = []
    monkeypatch.setattr(Progress, "DELAY", 0)
    monkeypatch.setattr(Progress, "show", show_then_interrupt)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(KeyboardInterrupt):
        long_fit()
    assert "of 20,000 columns" in capsys.readouterr().err


def test_the_series_of_a_dict_must_share_their_index_with_each_other_and_the_roles():
    x, y, ones = (pd.Series(it) for it in (*DATA.to_numpy().T, ONES))
    model = optbin.obwoe({"bare": ONES, "x": x}, y, "x", weights=ones)
    assert model["x"].iv == pytest.approx(0.506079, abs=1e-6)
    for culprit, call in [
        ("target", lambda: optbin.obwoe({"bare": ONES, "x": x}, y[::-1])),
        ("weights", lambda: optbin.obwoe({"x": x}, y, weights=ones[::-1])),
        ("column `y`", lambda: optbin.obwoe({"x": x, "y": y[::-1]}, "y")),
        ("column `y`", lambda: model.transform({"x": x, "y": y[::-1]}, keep=True)),
        ("target", lambda: model.refit({"x": x}, target=y[::-1], weights=False)),
    ]:
        with pytest.raises(ValueError, match=f"index of the {culprit} differs"):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: optbin.obwoe(DATA, "y", weights=False), "weights can't be False.*None"),
        (lambda _: optbin.obwoe(DATA.lazy(), "y", stable_by=True), "periods can't be True"),
        (lambda model: model.refit(DATA, target=True), "target can't be True"),
        (lambda model: model.transform(DATA, True), "`output` must be text, not True"),
        (lambda model: model.transform(DATA.lazy(), True), "`output`"),
        (lambda model: model.transform_row({"x": 1}, None), "`output`"),
        (lambda model: model.to_sql(output=1), "`output`"),
        (lambda model: model["x"].transform([1], True), "`output`"),
        (lambda model: optbin.scorecard(model, DATA, pdo=None), "`pdo` must be a number"),
        (lambda model: optbin.scorecard(model, DATA, "y"), "`points` must be a number"),
        (lambda model: optbin.scorecard(model, DATA, whole_points="no"), "`whole_points`"),
        (lambda model: model.gains(confidence=None), "`confidence`"),
        (lambda model: model.psi(DATA, bins=10), "`bins`"),
        (lambda model: model.stability(DATA, "x", bins=10), "`bins`"),
        (lambda model: model.merge("x", [0, 1], reason=1), "`reason`"),
        (lambda model: model.move("x", None, into=0, reason=1), "`reason`"),
        (lambda model: model.refit(DATA, reason=1), "`reason`"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call(optbin.obwoe(DATA, "y"))
