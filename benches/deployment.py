"""The cost of grades and reasons, and counterfactuals beside optbinning's.

Run it whole, or name parts: `python benches/deployment.py outputs counterfactuals`.
"""

import sys
import time
import warnings

import numpy as np
import optbin
import polars as pl
from timing import DATA, ms, report, seconds, times


def outputs():
    random = np.random.default_rng(0)
    x = random.standard_normal((20, 1_000_000))
    y = random.random(x.shape[1]) < 1 / (1 + np.exp(2.5 - np.linspace(0.1, 0.4, 20) @ x))
    data = pl.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"target": y})
    card = optbin.scorecard(optbin.obwoe(data, "target"), data, whole_points=True).with_grades(8)
    wanted, row, small = ["score", "grade", "reasons"], data.row(0, named=True), data[:1000]

    def calls(rows):
        return lambda: card.score(rows), lambda: (
            card.score(rows),
            card.grade(rows),
            card.reasons(rows),
        )

    ways = {
        "1M rows": calls(data),
        "1M rows of pandas": calls(data.to_pandas()),
        "1M rows, by expressions": (
            lambda: data.select(card.exprs()),
            lambda: data.select(card.exprs(wanted)),
        ),
        "1,000 rows": calls(small),
        "one row": (
            lambda: card.score_row(row),
            lambda: (card.score_row(row), card.grade_row(row), card.reasons_row(row)),
        ),
    }
    found = {name: [seconds(call) for call in both] for name, both in ways.items()}
    rows = [(name, ms(one), ms(three), times(three / one)) for name, (one, three) in found.items()]
    report(
        "A card of 20 features", ["input", "score", "score, grade and three reasons", "ratio"], rows
    )


def counterfactuals():
    from optbinning import BinningProcess, Scorecard
    from optbinning.scorecard import Counterfactual
    from sklearn.linear_model import LogisticRegression

    data = pl.read_parquet(DATA / "taiwan_default.parquet")
    card = optbin.scorecard(optbin.obwoe(data, "target"), data)
    names, x = card.features, data.select(card.features).to_pandas()
    theirs = Scorecard(BinningProcess(names), LogisticRegression()).fit(
        x, data["target"].to_numpy()
    )
    solver = Counterfactual(theirs).fit(x)
    declined = data.filter(card.probability(data) > 0.3)
    start = time.perf_counter()
    for row in declined[:20].select(names).iter_rows(named=True):
        solver.generate(
            row,
            y=0.2,
            outcome_type="probability",
            n_cf=1,
            max_changes=4,
            hard_constraints=["max_outcome"],
        )
    each = (time.perf_counter() - start) / 20
    cutoff = card.params["offset"] + card.params["factor"] * np.log(4)

    def rows():
        for size in (1, 20, declined.height):
            part, change = declined[:size], dict.fromkeys(names, "any")
            own = seconds(lambda: card.counterfactuals(part, cutoff, change)) / size  # noqa: B023
            yield size, ms(each), f"{own * 1e6:.1f} µs", times(each / own)

    header = ["applicants in a call", "optbinning, each", "optbin, each", "ratio"]
    report(f"Counterfactuals on Taiwan, with {len(names)} features free", header, rows())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (outputs, counterfactuals)}
    for name in sys.argv[1:] or parts:
        parts[name]()
