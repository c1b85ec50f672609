"""A crate outside the workspace builds on optbin-core and agrees with Python."""

import json
import shutil
import subprocess

import edge_cases
import optbin
import polars as pl
import pytest
from optbin._input.values import to_plain
from support import ROOT

pytestmark = pytest.mark.cargo
CRATE = ROOT / "tests" / "outside"


@pytest.fixture(scope="module", autouse=True)
def _the_workspaces_versions():
    shutil.copy(ROOT / "Cargo.lock", CRATE)


def cargo(*arguments, given=None):
    command = ["cargo", "--config", f"build.target-dir='{ROOT / 'target'}'", *arguments]
    done = subprocess.run(command, cwd=CRATE, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_pulls_in_neither_python_nor_polars():
    names = {line.split()[0] for line in cargo("tree", "--prefix=none").splitlines()}
    assert "optbin-core" in names
    assert not [name for name in names if name.startswith(("pyo3", "polars", "numpy"))]


def test_it_adds_an_engine():
    assert cargo("run", "--bin=engine").startswith("(-inf, 34] and (34, inf)")


def test_the_manuals_examples_run():
    blocks = (ROOT / "docs" / "rust.md").read_text(encoding="utf-8").count("```rust")
    assert f"{blocks} passed" in cargo("test", "--doc")


def test_a_model_fitted_in_rust_loads_in_python(tmp_path):
    cargo("run", "--bin=fit", tmp_path / "model.json")
    row = {"age": None, "home": "rent"}
    printed = cargo("run", "--bin=score", tmp_path / "model.json", json.dumps(row))
    woe = optbin.load(tmp_path / "model.json").transform_row(row)
    assert printed.splitlines() == [
        f"age: Missing, WoE {woe['age_woe']:.3f}",
        f"home: rent, WoE {woe['home_woe']:.3f}",
    ]


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
def test_rust_gives_the_values_of_transform_on_every_type(tmp_path):
    model = edge_cases.model(unseen="worst")
    model.save(tmp_path / "model.json")
    data = edge_cases.probes(model)
    given = json.dumps(to_plain(data.with_columns(pl.col("f64", "f32").fill_nan(None)).rows()))
    printed = cargo("run", "--bin=rows", tmp_path / "model.json", given=given)
    assert [tuple(json.loads(line)) for line in printed.splitlines()] == model.transform(
        data
    ).rows()


def test_rust_gives_the_values_of_an_edited_model(tmp_path):
    data = optbin.datasets.make_credit().select("income", "housing", "default")
    model = optbin.obwoe(data, "default").rebin("income", data, cutpoints=[30_000, 60_000])
    model = model.split("income", data, 0).move("income", None, into=0).merge("housing", [0, 1])
    model.save(tmp_path / "model.json")
    given = json.dumps(data.drop("default").rows())
    printed = cargo("run", "--bin=rows", tmp_path / "model.json", given=given)
    found = [tuple(json.loads(line)) for line in printed.splitlines()]
    assert found == model.transform(data).rows()
