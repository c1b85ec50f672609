"""Files that a release saved open whole, and score as they did. Never rewrite tests/formats."""

import json
import warnings

import optbin
import polars as pl
import pytest
from support import ROOT

FILES = sorted((ROOT / "tests/formats").glob("*/*.optbin.json"))


def outputs(saved, rows):
    """All that a file must go on giving, as JSON."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optbin.OptbinWarning)
        if isinstance(saved, optbin.Scorecard):
            tables = {"points": saved.points(), "rows": saved.score(rows).to_frame()}
        else:
            outputs = [saved.transform(rows, output) for output in ("woe", "index", "bin")]
            table = saved.table().select("feature", "bin", "kind", "categories", "count", "iv")
            tables = {
                "table": table,
                "edits": saved.edits(),
                "rows": outputs[0].hstack(outputs[1]).hstack(outputs[2]),
            }
    return {name: table.to_dict(as_series=False) for name, table in tables.items()}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_file_still_opens(path, tmp_path):
    rows = pl.read_parquet(path.with_name("rows.parquet"))
    expected = json.loads(path.with_name(path.name.replace("optbin", "expected")).read_text())
    saved = optbin.load(path)
    found = outputs(saved, rows)
    assert found["rows"] == expected["rows"]
    for name, table in expected.items():
        for column, values in table.items():
            close = all(isinstance(value, float) for value in values)
            assert found[name][column] == (pytest.approx(values, rel=1e-12) if close else values)
    saved.save(tmp_path / "again.json")
    assert optbin.load(tmp_path / "again.json") == saved


def test_every_kind_of_model_is_kept():
    kinds = {path.name.split(".")[0] for path in FILES if path.parent.name == "1"}
    assert kinds == {"binary", "continuous", "edited", "multiclass", "scorecard"}
