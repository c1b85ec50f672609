"""What validation finds and misses in simulation, how its intervals cover, and what it costs.

Name any of `planted`, `sound`, `coverage` and `speed` to run only those.
"""

import sys
import tempfile
import warnings

import numpy as np
import optbin
import polars as pl
from optbin.datasets import make_credit
from timing import ALL_BINARY_SETS, DATA, folds_of, ms, report, seconds, times

CODES = {"bureau_score": [-999], "months_since_late": [-1, -2]}
UNUSED = ["application_date", "month", "noise", "branch", "default"]
FEATURES = [name for name in make_credit(1).columns if name not in UNUSED]


def card_of(rows, seed, **options):
    train = make_credit(rows, seed=seed)
    model = optbin.obwoe(train, "default", FEATURES, special_values=CODES)
    return optbin.scorecard(model, train, **options)


def shuffled(data, random, share=1.0, column="default"):
    """Shuffling the outcomes of a share of the rows loses that share of the Gini."""
    order = np.arange(len(data))
    chosen = np.flatnonzero(random.random(len(data)) < share)
    order[chosen] = random.permutation(chosen)
    return data.with_columns(data[column].gather(order))


def doubled(data, random):
    """The same rows, of which each defaults twice as often."""
    events = np.flatnonzero(data["default"].to_numpy())
    odds = 2 * (1 - data["default"].mean()) / (1 - 2 * data["default"].mean())
    weights = np.ones(len(data))
    weights[events] = odds
    return data[random.choice(len(data), 5000, replace=False, p=weights / weights.sum())]


def reversed_order(data, column):
    """Each row gets the value of the opposite rank, so the column's distribution stays."""
    return data.with_columns(
        pl.col(column).sort(descending=True).gather(pl.col(column).rank("ordinal") - 1)
    )


FIFTH = "a fifth of the Gini lost"
#: Each failure's subject, and how it is made from 50,000 sound rows.
FAILURES = {
    "shuffled outcomes": ("discrimination", lambda data, random: shuffled(data[:5000], random)),
    FIFTH: (
        "discrimination",
        lambda data, random: shuffled(data[:5000], random, 0.2),
    ),
    "a doubled default rate": ("calibration", doubled),
    "a strong feature reversed": (
        "bureau_score",
        lambda data, _: reversed_order(data[:5000], "bureau_score"),
    ),
    "a weaker feature reversed": (
        "inquiries",
        lambda data, _: reversed_order(data[:5000], "inquiries"),
    ),
    "a feed of nulls": (
        "income",
        lambda data, _: data[:5000].with_columns(income=pl.lit(None, pl.Float64)),
    ),
    "a feed in other units": (
        "utilisation",
        lambda data, _: data[:5000].with_columns(pl.col("utilisation") * 100),
    ),
    "a feed with new codes": (
        "housing",
        lambda data, _: data[:5000].with_columns(pl.col("housing").str.to_uppercase()),
    ),
    "a feed joined to the wrong rows": (
        "bureau_score",
        lambda data, random: shuffled(data[:5000], random, column="bureau_score"),
    ),
}


def planted(runs=300):
    sizes = (5000, 20_000, 100_000)
    found = {name: dict.fromkeys(sizes, 0) for name in FAILURES}
    ginis = {size: [] for size in sizes}
    for seed in range(runs):
        random, sound = np.random.default_rng(seed), make_credit(50_000, seed=10_000 + seed)
        samples = {name: make(sound, random) for name, (_, make) in FAILURES.items()}
        for size in sizes:
            card = card_of(size, seed)
            for name, (subject, _) in FAILURES.items():
                validation = card.validate({"new": samples[name]})
                if name == FIFTH:
                    ginis[size].append(validation.summary().select("gini", "gini_low", "gini_high"))
                first = validation.findings().head(1)
                found[name][size] += first.select("severity", "subject").rows() == [
                    ("high", subject)
                ]
    report(
        f"Planted in 5,000 rows, and first with high severity, of {runs} runs",
        ["failure", *(f"card of {size:,} rows" for size in sizes)],
        ([name, *counts.values()] for name, counts in found.items()),
    )
    limits = [limits_of_power(np.array([it.to_numpy() for it in own])) for own in ginis.values()]
    report(
        "The most that a test of two Ginis can find when a fifth is lost",
        ["", *(f"card of {size:,} rows" for size in sizes)],
        ([name, *(own[name] for own in limits)] for name in limits[0]),
    )


def limits_of_power(ginis):
    """`ginis` has each run's Gini and interval, in development and in the sample that lost a fifth.

    The ideal test knows exactly what overfitting adds. Like a finding of high severity, it needs a
    fall that is both beyond chance and a tenth of the Gini.
    """
    from scipy.stats import norm

    sound = ginis[:, 1, 0].mean() / 0.8
    error = np.hypot(*(ginis[..., 2] - ginis[..., 1]).mean(axis=0) / (2 * norm.isf(0.025)))

    def power(alarms):
        return f"{norm.cdf((sound / 5 - max(norm.isf(alarms) * error, sound / 10)) / error):.0%}"

    return {
        "the fall in Gini": f"{sound / 5:.3f}",
        "its standard error": f"{error:.3f}",
        "power at 2.5% false alarms, this check's share": power(0.025),
        "power at 5%, with none left for other checks": power(0.05),
    }


def severities(validation):
    """Whether there is a high finding, a high or medium one, and such a one that does not lay the
    fault on the card itself: on its overfitting, or on rates that it misses on its own rows too."""
    found = validation.findings().drop_nulls("sample").filter(pl.col("severity") != "low")
    is_of_card = (pl.col("subject") == "overfitting") | pl.col("finding").str.contains("its form")
    return np.array(
        ["high" in found["severity"], len(found) > 0, len(found.remove(is_of_card)) > 0]
    )


def sound(runs=400):
    """Each sample has its own card, since a card's luck on its own rows causes most alarms."""
    population = make_credit(2_000_000, seed=99_999).sample(fraction=1, shuffle=True, seed=0)
    kinds = {
        "2,000 rows": (2000, {}),
        "20,000 rows": (20_000, {}),
        "joint, 5,000": (5000, {"method": "joint"}),
    }
    cards = {
        name: [card_of(size, seed, **how) for seed in range(runs)]
        for name, (size, how) in kinds.items()
    }

    def row(rows, by=None):
        starts = np.random.default_rng(rows).integers(0, len(population) - rows, runs)
        yield f"{rows:,} rows" + (" by 24 months" if by else "")
        for own in cards.values():
            found = [
                severities(card.validate({"new": population.slice(int(start), rows)}, by=by))
                for card, start in zip(own, starts, strict=True)
            ]
            yield "{:.1%} / {:.1%} / {:.1%}".format(*np.mean(found, axis=0))

    cases = [
        (100,),
        (300,),
        (1000,),
        (5000,),
        (100_000,),
        (1_000_000,),
        (2400, "month"),
        (240_000, "month"),
    ]
    report(
        f"Sound samples with a finding that is high / high or medium / that, and not laid on the "
        f"card itself, in {runs} runs",
        ["sample", *(f"card of {name}" for name in cards)],
        (list(row(*case)) for case in cases),
    )

    def real(name):
        found = 0
        for train, test in folds_of(pl.read_parquet(DATA / f"{name}.parquet"), repeats=5):
            model = optbin.obwoe(train, "target").select(train).model
            found += severities(optbin.scorecard(model, train).validate({"test": test}))
        return name, *found

    if DATA.exists():
        report(
            "Held-out thirds of real data, of 15",
            ["data", "high", "high or medium", "that, and not laid on the card itself"],
            map(real, ALL_BINARY_SETS),
        )


def coverage(runs=2000):
    """Scores are normal and one apart between the classes. A tenth of the rows are events."""
    from scipy.stats import norm

    gini, other = (2 * norm.cdf(gap / np.sqrt(2)) - 1 for gap in (1, 1 / np.sqrt(1.5)))

    def drawn(random, rows, weights):
        share = 0.5 if weights == "events oversampled" else 0.1
        y = random.random(2 * rows) < share
        score = random.normal(size=2 * rows) - y
        w = np.where(y, 0.1 / share, 0.9 / (1 - share))
        if weights == "uneven":
            w = random.lognormal(0, 0.7, 2 * rows)
        if weights == "by score":
            w = np.where(score > 0, 4.5, 1.5)
        table = pl.DataFrame({"y": y, "score": score, "w": w})
        table = table.with_columns(old=score + random.normal(0, np.sqrt(0.5), 2 * rows))
        return (
            table.filter(random.random(2 * rows) < 1.5 / w)
            if weights == "by score"
            else table[:rows]
        )

    def row(rows, weights):
        random, hits = np.random.default_rng(rows), []
        for _ in range(runs):
            given = None if weights == "none" else "w"
            found = optbin.validate(
                drawn(random, rows, weights), "score", "y", weights=given, benchmark="old", cutoff=0
            )
            summary = found.summary().row(0, named=True)
            if summary["gini_low"] is not None:
                paired = found.tests().filter(test="benchmark").row(0, named=True)
                hits.append(
                    [
                        summary["gini_low"] <= gini <= summary["gini_high"],
                        summary["rate_low"] <= 0.1 <= summary["rate_high"],
                        paired["low"] <= gini - other <= paired["high"],
                    ]
                )
        return f"{rows:,}", weights, *(f"{share:.1%}" for share in np.mean(hits, axis=0))

    kinds = ["none", "events oversampled", "uneven", "by score"]
    report(
        f"Coverage of the 95% intervals, in {runs:,} runs",
        ["rows", "weights", "Gini", "event rate", "difference from a benchmark"],
        (row(rows, weights) for rows in (200, 1000, 5000) for weights in kinds),
    )


def speed():
    card, data = card_of(50_000, 0), make_credit(1_000_000, seed=1)
    other, small = card_of(50_000, 2), card_of(50_000, 0, max_features=5)
    scored, scoring = card.score(data, keep=True), seconds(lambda: card.score(data))
    calls = {
        "`score`": lambda: card.score(data),
        "`validate`": lambda: card.validate({"new": data}).summary(),
        "by 24 months": lambda: card.validate({"new": data}, by="month").summary(),
        "the same, from a LazyFrame": lambda: card.validate(
            {"new": data.lazy()}, by="month"
        ).summary(),
        "the same, with a benchmark card": lambda: card.validate(
            {"new": data}, by="month", benchmark=other
        ).summary(),
        "`optbin.validate` by 24 months": lambda: optbin.validate(
            scored, "score", "default", by="month"
        ).summary(),
    }
    timed = ((name, seconds(call)) for name, call in calls.items())
    report(
        f"1M rows, {len(card.features)} features",
        ["call", "time", "against scoring"],
        ((name, ms(time), times(time / scoring)) for name, time in timed),
    )

    timed = seconds(lambda: small.validate({"new": data}, by="month").summary())
    report(
        "1M rows, 5 features, whose scores crowd and may be read twice",
        ["call", "time", "against scoring"],
        [("by 24 months", ms(timed), times(timed / seconds(lambda: small.score(data))))],
    )

    from optbin._present.report.figures import image

    random = np.random.default_rng(0)
    wide = pl.DataFrame(random.normal(size=(20_000, 200)))
    wide = wide.with_columns(y=wide.sum_horizontal() / 10 + random.logistic(size=20_000) > 2)
    model = optbin.obwoe(wide, "y")
    wide_card = optbin.scorecard(model, wide)
    plot = seconds(lambda: image(model["column_0"].plot, 8.8, 3))
    with tempfile.TemporaryDirectory() as folder:
        calls = {
            "a model's page": lambda: model.report(f"{folder}/bins.html"),
            "a card's page, with a sample": lambda: wide_card.report(
                f"{folder}/card.html", {"test": wide}
            ),
            "its workbook": lambda: wide_card.report(f"{folder}/card.xlsx", {"test": wide}),
        }
        timed = ((name, seconds(call, least=2)) for name, call in calls.items())
        report(
            f"Reports of 200 features; one plot takes {ms(plot)}",
            ["report", "time", "in plots"],
            ((name, ms(time), f"{time / plot:.0f}") for name, time in timed),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", optbin.OptbinWarning)
    for part in (planted, sound, coverage, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
