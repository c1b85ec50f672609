"""Files that a release saved open whole, and score as they did. Never rewrite tests/formats."""

import json
import pickle
import warnings

import optbin
import polars as pl
import pytest
from support import ROOT, real

FILES = sorted((ROOT / "tests/formats").glob("*/*.optbin.json"))
PICKLES = sorted((ROOT / "tests/formats").glob("*/*.pickle"))


def outputs(saved, rows):
    """All that a file must go on giving, as JSON."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optbin.OptbinWarning)
        if isinstance(saved, optbin.Scorecard):
            wanted = ["probability", "reasons", "unseen", *["grade"] * len(saved.grades())]
            tables = {
                "points": saved.points(),
                "rows": saved.score(rows).to_frame(),
                "outputs": rows.select(saved.exprs(wanted)),
                "edits": saved.edits(),
                "edits of bins": saved.model.edits(),
            }
        else:
            outputs = [saved.transform(rows, output) for output in ("woe", "index", "bin")]
            table = saved.table().select("feature", "bin", "kind", "categories", "count", "iv")
            tables = {
                "table": table,
                "edits": saved.edits(),
                "rows": outputs[0].hstack(outputs[1]).hstack(outputs[2]),
            }
    return {name: table.to_dict(as_series=False) for name, table in tables.items()}


def unpickled_outputs(saved):
    """What an object that was fitted on German credit gives, as flat lists."""
    rows = real("german_credit").drop("target").head(40)
    if isinstance(saved, optbin.Binning):
        tables = {"table": saved.table(), "rows": {"woe": saved.transform(rows[saved.feature])}}
    elif isinstance(saved, optbin.Model):
        tables = {"summary": saved.summary(), "edits": saved.edits(), "rows": saved.transform(rows)}
    elif isinstance(saved, optbin.Scorecard):
        tables = {
            "points": saved.points().select("feature", "bin", "woe", "points"),
            "coefficients": saved.coefficients(),
            "dropped": saved.dropped(),
            "validation": saved.validate().summary().select("count", "gini", "ks", "brier"),
            "rows": {"score": saved.score(rows), "probability": saved.probability(rows)},
        }
    elif hasattr(saved, "predict_proba"):
        tables = {"rows": {"probability": saved.predict_proba(rows)[:, 1]}}
    else:
        names = saved.get_feature_names_out()
        tables = {"rows": dict(zip(names, saved.transform(rows).T, strict=True))}
    return {
        f"{name}.{column.name}": column.to_list()
        for name, table in tables.items()
        for column in pl.DataFrame(table)
    }


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_file_still_opens(path, tmp_path):
    rows = pl.read_parquet(path.with_name("rows.parquet"))
    expected = json.loads(path.with_name(path.name.replace("optbin", "expected")).read_text())
    saved = optbin.load(path)
    found = outputs(saved, rows)
    assert found["rows"] == expected["rows"]
    # Where a policy sets a missing bin's WoE, its IV is now that of the measured one.
    for at, kind in enumerate(expected.get("table", {}).get("kind", [])):
        policy = saved[found["table"]["feature"][at]].params["missing"]
        if kind == "missing" and policy != "separate":
            assert found["table"]["iv"][at] >= 0
            expected["table"]["iv"][at] = found["table"]["iv"][at]
    for name, table in expected.items():
        for column, values in table.items():
            close = all(isinstance(value, float) for value in values)
            assert found[name][column] == (pytest.approx(values, rel=1e-12) if close else values)
    saved.save(tmp_path / "again.json")
    assert optbin.load(tmp_path / "again.json") == saved


@pytest.mark.parametrize("path", PICKLES, ids=lambda path: f"{path.parent.name}/{path.name}")
# scikit-learn warns of any estimator that another of its releases pickled.
@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_released_pickle_still_opens(path):
    found = unpickled_outputs(pickle.loads(path.read_bytes()))
    expected = json.loads(path.with_suffix(".pickled.json").read_text())
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        close = [pytest.approx(x, rel=1e-12) if isinstance(x, float) else x for x in values]
        assert found[name] == close, name


def test_every_kind_of_model_is_kept():
    models = {"binary", "continuous", "edited", "multiclass", "scorecard"}
    objects = {"binning", "encoder", "model", "scorecard"}
    newer = {"pairs", "joint", "deployed", "imported"}, {"classifier", "deployed", "pairs"}
    for version, (more_files, more_pickles) in {"1": (set(), set()), "2": newer}.items():
        kinds = {path.name.split(".")[0] for path in FILES if path.parent.name == version}
        assert kinds == models | more_files
        pickled = {path.stem for path in PICKLES if path.parent.name == version}
        assert pickled == objects | more_pickles


@pytest.mark.parametrize("path", PICKLES, ids=lambda path: f"{path.parent.name}/{path.name}")
@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_new_pickle_names_only_public_paths(path):
    opened = pickle.loads(path.read_bytes())
    again = pickle.dumps(opened)
    assert b"optbin._" not in again
    assert unpickled_outputs(pickle.loads(again)) == unpickled_outputs(opened)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_an_old_encoder_has_the_default_of_each_newer_parameter():
    (path,) = (path for path in PICKLES if path.match("1/encoder.pickle"))
    assert pickle.loads(path.read_bytes()).get_params()["min_events"] is None
