"""Each interface against its peer. Name the tables to run, or none for all."""

import sys

import numpy as np
import optbin
import pandas as pd
import peers
import polars as pl
from optbin.sklearn import WoEEncoder
from timing import ms, report, seconds, times


def table(rows, columns):
    """Columns of every shape in turn, and a target that follows the first."""
    shapes = list(peers.SHAPES)
    made = [peers.column(shapes[at % len(shapes)], rows, seed=at) for at in range(columns)]
    return pl.DataFrame({f"x{at}": x for at, (x, _) in enumerate(made)}), made[0][1]


def native(binning):
    """The WoE of the same intervals as two Polars expressions, which ignore missing values."""
    x, cuts = pl.col("x"), [float(cut) for cut in binning.cutpoints]
    woe = binning.table()["woe"][: len(cuts) + 1]
    chain = pl
    for cut, value in zip(cuts, woe, strict=False):
        chain = chain.when(x <= cut).then(value)
    index = x.bin_intervals(cuts, labels=False, right_closed=True)
    return pl.lit(woe).gather(index), chain.otherwise(woe[-1])


def expressions():
    def measure(shape):
        x, y = peers.column(shape, 10_000_000)
        data = pl.DataFrame({"x": x})
        model = optbin.obwoe(data, y)
        transform = seconds(lambda: model.transform(data), 0.2)
        for engine, run in [
            ("eager", data.select),
            ("streaming", lambda exprs: data.lazy().select(exprs).collect(engine="streaming")),
        ]:
            plans = [model.exprs(), *native(model["x"])]
            ours, *theirs = (seconds(lambda e=e, run=run: run(e), 0.2) for e in plans)
            timings = map(ms, (ours, *theirs, transform))
            yield shape, engine, *timings, times(min(theirs) / ours), times(ours / transform)

    header = ["shape", "engine", "exprs()", "bin_intervals", "when/then", "transform"]
    report(
        "WoE of 10M rows",
        [*header, "faster than Polars' best", "time over transform's"],
        (row for shape in ("normal", "20% missing", "small integers") for row in measure(shape)),
    )


def groups():
    def measure(shape):
        x, y = peers.column(shape, 1_000_000)
        data = pl.DataFrame({"x": x, "y": y, "g": np.arange(len(x)) % 1000})
        peer, target = peers.fastbinning_for(x, y)
        theirs = data.with_columns(y=target)

        def loop():
            parts = theirs.partition_by("g")
            return [peer.fit(part["x"].to_numpy(), part["y"].to_numpy()) for part in parts]

        ours = seconds(lambda: data.group_by("g").agg(pl.col("x").optbin.iv("y")))
        other = seconds(loop)
        floor = seconds(lambda: data.group_by("g").agg("x", "y"), 0.1)
        return shape, ms(ours), ms(other), times(other / ours), ms(floor)

    report(
        "IV of 1,000 groups of 1,000 rows",
        ["shape", ".optbin.iv", "fastbinning loop", "faster", "Polars' grouping alone"],
        map(measure, peers.ALL_SHAPES),
    )


def frames():
    def measure(rows):
        data, y = table(rows, 20)
        model = optbin.obwoe(data, y)
        frame = pd.DataFrame({column.name: column.to_numpy() for column in data})
        calls = {"obwoe, Polars": (lambda: optbin.obwoe(data, y), lambda: model.transform(data))}
        for name, X in {"pandas": frame, "nullable pandas": frame.astype("Float64")}.items():
            calls[f"obwoe, {name}"] = (
                lambda X=X: optbin.obwoe(X, y),
                lambda X=X: model.transform(X),
            )
        arrays = {f"{order}-order array": data.to_numpy(order=order) for order in ("fortran", "c")}
        for name, X in {"Polars": data, "pandas": frame, **arrays}.items():
            encoder = WoEEncoder().fit(X, y)
            calls[f"WoEEncoder, {name}"] = (
                lambda X=X: WoEEncoder().fit(X, y),
                lambda X=X, encoder=encoder: encoder.transform(X),
            )
        timed = {name: [seconds(call, 0.25) for call in pair] for name, pair in calls.items()}
        base_fit, base_transform = timed["obwoe, Polars"]
        for name, (fit, transform) in timed.items():
            ratios = times(fit / base_fit), times(transform / base_transform)
            yield f"{rows:,}", name, ms(fit), ms(transform), *ratios

    report(
        "20 numerical columns",
        ["rows", "interface", "fit", "transform", "fit over Polars'", "transform over Polars'"],
        (row for rows in (10_000, 1_000_000) for row in measure(rows)),
    )


def text():
    random = np.random.default_rng(0)
    levels = ["own", "rent", "free", "with relatives or friends"]
    column, y = pl.Series(random.choice(levels, 1_000_000)), random.integers(0, 2, 1_000_000)
    binning, default = optbin.bin_feature(column, y), pd.Series(column.to_list())
    columns = {
        "Polars String": column,
        "Polars Categorical": column.cast(pl.Categorical),
        "pandas str": default,
        "pandas category": default.astype("category"),
        "pandas object": default.astype(object),
    }
    report(
        "1M rows of text",
        ["column", "fit", "transform"],
        (
            (
                name,
                ms(seconds(lambda x=x: optbin.bin_feature(x, y), 0.1)),
                ms(seconds(lambda x=x: binning.transform(x), 0.1)),
            )
            for name, x in columns.items()
        ),
    )


def one_row():
    from optbinning import BinningProcess

    data, y = table(5000, 16)
    levels = {f"c{at}": pl.col(f"x{at}").cast(pl.Int32).cast(pl.String) + "a" for at in range(4)}
    data = data.with_columns(**levels)
    frame, row = pd.DataFrame(data.to_dict(as_series=False)), data.row(0, named=True)
    model = optbin.obwoe(data, y)
    peer, first = BinningProcess(data.columns, categorical_variables=list(levels)), frame[:1]
    peer.fit(frame, y)
    ours = seconds(lambda: [model.transform_row(row) for _ in range(100)]) / 100
    theirs = seconds(lambda: peer.transform(first))
    report(
        "One row of 20 features",
        ["transform_row", "optbinning", "faster"],
        [(f"{1e6 * ours:.1f} µs", ms(theirs), times(theirs / ours))],
    )


if __name__ == "__main__":
    tables = {run.__name__: run for run in (expressions, groups, frames, text, one_row)}
    for name in sys.argv[1:] or tables:
        tables[name]()
