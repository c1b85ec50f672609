"""Tables on which a fit in batches could go wrong, for the lazy and the Spark tests."""

import numpy as np
import optbin
import polars as pl


def awkward(rows=12_000, seed=0):
    """Columns of many shapes and types, a target `y`, and other outcomes to go with it."""
    random = np.random.default_rng(seed)
    risk = random.normal(size=rows)
    position = np.arange(rows)

    def noisy():
        return risk + random.normal(size=rows)

    grade = np.array(list("ABCDEFG"), dtype=object)[np.digitize(noisy(), np.arange(-2.5, 3))]
    grade[position >= rows - rows // 70] = "only at the end"
    grade[random.random(rows) < 0.03] = None
    return pl.DataFrame(
        {
            "normal": noisy(),
            "sorted": np.sort(np.exp(3 * noisy())),
            "zeros": np.where(random.random(rows) < 0.8, 0, np.exp(noisy())),
            "single": np.where(random.random(rows) < 0.2, np.nan, noisy()).astype(np.float32),
            "late": pl.Series(noisy()).scatter(position[: rows // 2], None),
            "days": np.where(random.random(rows) < 0.1, -999, (30 * noisy()).astype(np.int32)),
            "huge": 2**60 + (1000 * noisy()).astype(np.int64),
            "price": pl.Series(np.round(100 * noisy(), 2)).cast(pl.Decimal(12, 2)),
            "grade": pl.Series(grade.tolist(), dtype=pl.String),
            "flag": noisy() > 1,
            "y": (random.random(rows) < 1 / (1 + np.exp(1 - risk))).astype(np.int8),
            "w": random.integers(0, 4, rows),
            "share": random.random(rows) + 0.01,
            "loss": np.exp(noisy()),
            "stage": np.array(["current", "late", "lost"])[np.digitize(noisy(), [0, 1.5])],
            "month": position * 4 // rows,
        }
    )


FEATURES = awkward(100).columns[:10]
OUTCOMES = {
    "plain": {"target": "y", "special_values": [-999]},
    "whole weights": {"target": "y", "weights": "w"},
    "sampling weights": {"target": "y", "weights": "share"},
    "named event": {"target": "flag", "event": False, "feature": FEATURES[:-1]},
    "continuous": {"target": "loss", "target_type": "continuous", "weights": "w"},
    "multiclass": {"target": "stage", "target_type": "multiclass"},
    "periods": {"target": "y", "stable_by": "month"},
}


def fit(data, **options):
    kind = {"weight_type": "frequency"} if str(options.get("weights")) == "w" else {}
    return optbin.obwoe(data, **{"target": "y", "feature": FEATURES, **kind, **options})


def engines():
    """Each engine, with the features that it takes."""
    columns = {"numerical": ["normal", "sorted", "zeros", "days"], "categorical": ["grade", "flag"]}
    listed = optbin.algorithms().select("algorithm", "kind").rows()
    return [(name, kind, columns[kind]) for name, kind in listed]


def assert_counts_are_exact(model, data):
    """Whatever the cuts, each bin must count the rows that fall in it."""
    ids = model.transform(data, "index", keep="y")
    for feature in model:
        found = ids.group_by(f"{feature}_index").agg(pl.len(), pl.col("y").sum())
        table = model.table(feature).filter(pl.col("count") > 0)
        assert sorted(found.rows()) == table.select("bin_id", "count", "count_pos").rows()


def drifted():
    """Later rows, with values, nulls and levels that a fit on `awkward()` has not seen."""
    return awkward(9_000, seed=1).with_columns(
        pl.col("normal") + 0.5,
        pl.col("zeros").replace(0, None),
        pl.col("grade").replace("A", "new"),
    )


#: Each call that counts rows again, as a function of a model and the rows.
RECOUNTS = {
    "psi": lambda model, data: model.psi(data, bins=True),
    "psi with whole weights": lambda model, data: model.psi(data, weights="w"),
    "psi with sampling weights": lambda model, data: model.psi(data, bins=True, weights="share"),
    "stability": lambda model, data: model.stability(
        data, "month", weights="w", weight_type="frequency"
    ),
    "stability with no target": lambda model, data: model.stability(data, "stage", target=False),
    "rebin at cuts": lambda model, data: model.rebin("normal", data, [-1, 0.5]).table(),
    "rebin in groups": lambda model, data: model.rebin(
        "flag", data, groups=[[True, False]]
    ).table(),
    "refit": lambda model, data: model.refit(data, weights="share").table(),
}
