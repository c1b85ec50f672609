"""Scorecards beside optbinning's: the time to build and to score.

Run it whole, or name parts: `python benches/scorecard.py speed interfaces agreement`.
"""

import sys
import tempfile
import time
import warnings

import numpy as np
import optbin
import polars as pl
from peers import SHAPES
from sklearn.linear_model import LogisticRegression
from timing import BINARY_SETS, DATA, ms, report, seconds, times


def our_card(data):
    return optbin.scorecard(optbin.obwoe(data, "target", bin_cutoff=0.05), data)


def peer_card(data, **options):
    """At the same limits, with scikit-learn's default regression, which is slightly penalised."""
    from optbinning import BinningProcess, Scorecard

    x = data.drop(columns="target")
    process = BinningProcess(list(x), max_n_bins=7, min_bin_size=0.05)
    scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = Scorecard(process, LogisticRegression(), "pdo_odds", scaling)
    return card.fit(x, data["target"], **options)


def as_pandas(frame):
    return frame.to_pandas().astype(dict.fromkeys(frame.select(pl.col(pl.String)).columns, object))


def generated(rows=1_000_000, width=30):
    """Every fifth column is noise, and every sixth echoes two others, so some signs go wrong."""
    random, shapes = np.random.default_rng(0), list(SHAPES.values())[:5]
    columns, log_odds = [], -2.0
    for at in range(width):
        x = shapes[at % 5](random, rows)
        effect = 0 if at % 5 == 2 else random.uniform(0.1, 0.5)
        if at % 6 == 5:
            x, effect = np.nan_to_num(columns[0] + columns[at - 1]) + 0.5 * x, -0.1
        log_odds += effect * np.nan_to_num(np.tanh(x - np.nanmean(x)))
        columns.append(x)
    target = (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(np.int8)
    return pl.DataFrame(columns).with_columns(target=target)


def speed():
    peer_card(as_pandas(generated(1000)))  # Neither tool's imports are timed.
    frame = generated()
    data = as_pandas(frame)
    start = time.perf_counter()
    peer = peer_card(data)
    building, card = time.perf_counter() - start, our_card(frame)
    scoring = seconds(lambda: peer.score(data))

    def rows():
        for library, table in (("pandas", data), ("Polars", frame)):
            own = seconds(lambda table=table: our_card(table))
            yield f"frame to scorecard, {library}", ms(own), ms(building), times(building / own)
            own = seconds(lambda table=table: card.score(table))
            yield f"score, {library}", ms(own), ms(scoring), times(scoring / own)

    title = f"1M rows of 30 columns, of which {len(card.features)} stay on optbin's card"
    report(title, ["step", "optbin", "optbinning", "ratio"], rows())


def interfaces():
    def rows(size, folder):
        data = optbin.datasets.make_credit(size).rename({"default": "target"})
        model = optbin.obwoe(data, "target")
        card, row = optbin.scorecard(model, data), data.row(0, named=True)
        calls = {
            "scorecard": lambda: optbin.scorecard(model, data),
            "scorecard, stepwise": lambda: optbin.scorecard(model, data, stepwise=True),
            "score": lambda: card.score(data),
            "score, lazy": lambda: card.score(data.lazy()).collect(),
            "probability": lambda: card.probability(data),
            "reasons": lambda: card.reasons(data),
            "validate": lambda: card.validate({"test": data}).summary(),
        }
        if size < 100_000:
            calls["score_row, 1,000 times"] = lambda: [card.score_row(row) for _ in range(1000)]
            calls["to_sql"] = card.to_sql
            calls["report, HTML"] = lambda: card.report(f"{folder}/card.html")
            calls["report, xlsx"] = lambda: card.report(f"{folder}/card.xlsx")
        return ((name, f"{size:,}", ms(seconds(call, least=1))) for name, call in calls.items())

    with tempfile.TemporaryDirectory() as folder:
        found = (row for size in (10_000, 1_000_000) for row in rows(size, folder))
        report("Each call on make_credit's 13 features", ["call", "rows", "time"], found)


def agreement():
    """What the tests bound, as measured. They also run the SQL on servers and Spark."""
    import duckdb
    import statsmodels.api as sm

    def rows():
        for name in BINARY_SETS:
            data = pl.read_parquet(DATA / f"{name}.parquet")
            card = our_card(data)
            woe = card.model.transform(data).select(f"{feature}_woe" for feature in card.features)
            x = sm.add_constant(woe.to_numpy())
            fit = sm.Logit(data["target"].to_numpy(), x).fit(disp=False, tol=1e-12)
            own = card.coefficients().select("coefficient", "std_error", "p_value").to_numpy()
            scores, p = card.score(data).to_numpy(), card.probability(data).to_numpy()
            gaps = [
                own - np.column_stack([fit.params, fit.bse, fit.pvalues]),
                scores - card.contributions(data).to_numpy().sum(axis=1),
                scores - (600 + 20 * np.log2((1 - p) / p / 50)),
                scores - duckdb.sql(card.to_sql("duckdb", keep=False)).fetchnumpy()["score"],
            ]
            yield name, *(f"{np.abs(gap).max():.0e}" for gap in gaps)

    header = ["data", "from statsmodels", "sum of points", "doubling of odds", "DuckDB"]
    report("The largest gaps", header, rows())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (speed, interfaces, agreement)}
    for name in sys.argv[1:] or parts:
        parts[name]()
