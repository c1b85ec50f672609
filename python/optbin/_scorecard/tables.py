"""The tables of a scorecard."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from optbin import _core, _tables
from optbin._scorecard.regression import p_value
from optbin._scorecard.rows import Floats


def points(binnings: Sequence[_core.Binning], tables: Sequence[Sequence[float]]) -> pl.DataFrame:
    bins = _tables.bins(binnings).select("feature", "bin_id", "count", "share", "event_rate")
    slots = []
    for binning, table in zip(binnings, tables, strict=True):
        kinds = [row[1] for row in binning.rows()]
        # Under this policy an unseen value has no points, as it has no score.
        kinds += ["unseen"] * (json.loads(binning.options())["unseen"] != "error")
        ids, woe = (binning.slot_values(output, 0) for output in ("index", "woe"))
        own = zip(map(int, ids), binning.labels(), kinds, woe, table, strict=False)
        slots += [(binning.feature, *slot) for slot in own]
    names = ["feature", "bin_id", "bin", "kind", "woe", "points"]
    return (
        pl.DataFrame(slots, names, orient="row", schema_overrides={"bin_id": pl.Int32})
        .join(bins, ["feature", "bin_id"], "left", maintain_order="left")
        .select(*names[:4], "count", "share", "event_rate", *names[4:])
    )


def coefficients(record: dict[str, Any]) -> pl.DataFrame:
    rows = []
    intercept = {"feature": "(intercept)", "estimate": record["intercept"], "vif": None}
    for term in [intercept, *record["terms"]]:
        value, error = term["estimate"]["coefficient"], term["estimate"]["std_error"]
        z = value / error
        rows.append((term["feature"], value, error, z, p_value(z), term["vif"]))
    names = ["feature", "coefficient", "std_error", "z", "p_value", "vif"]
    return pl.DataFrame(rows, names, orient="row")


def dropped(record: dict[str, Any], model: _core.Model) -> pl.DataFrame:
    rows = [(it["feature"], it["reason"], it["note"]) for it in record["dropped"]]
    rows += [(name, status, note) for name, _, status, note in model.skipped()]
    return pl.DataFrame(rows, dict.fromkeys(["feature", "reason", "note"], pl.String), orient="row")


def reasons(lost: Floats, features: list[str], top: int, dtype: pl.DataType) -> dict[str, Any]:
    """Each row's largest losses, which are taken out of `lost`. Ties go to the first feature."""
    names, rows = pl.Series([*features, None], dtype=pl.String), np.arange(len(lost))
    columns = {}
    for rank in range(1, min(top, len(features)) + 1):
        worst = lost.argmax(axis=1)
        amount = lost[rows, worst]
        lost[rows, worst] = 0
        columns[f"reason_{rank}"] = names.gather(np.where(amount > 0, worst, -1))
        amounts = pl.Series(np.where(amount > 0, amount, np.nan), nan_to_null=True)
        columns[f"points_lost_{rank}"] = amounts.cast(dtype)
    return columns
