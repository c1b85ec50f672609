"""The statistical defaults, judged on held-out rows and by simulation.

Run it whole, or name parts: `python benches/defaults.py levels sampling few_events search screening
memory`.
"""

import itertools
import multiprocessing
import resource
import sys
import time
import warnings

import numpy as np
import optbin
import polars as pl
from modelling import noise
from optbin.sklearn import WoEEncoder
from quality import columns, gain, our_woe, peer_woe
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from timing import ALL_BINARY_SETS, BINARY_SETS, DATA, folds_of, gini, report


def drawn(random, log_odds):
    return random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))


def dealers(levels, rows, spread, seed):
    """Training rows and 40,000 later ones, with one number and three columns of levels.

    The first of those has an effect of the given spread, and the others have none.
    """
    random, n = np.random.default_rng(seed), rows + 40_000
    codes, x = random.integers(0, levels, (3, n)), random.normal(size=n)
    y = drawn(random, -2.5 + 0.7 * x + random.normal(0, spread, levels)[codes[0]])
    names = pl.Series([f"d{at}" for at in range(levels)])
    table = pl.DataFrame(
        {"x": x, **{name: names.gather(it) for name, it in zip("abc", codes, strict=True)}, "y": y}
    )
    return table[:rows], table[rows:]


def piped(encoder, train, later, features):
    pipeline = make_pipeline(encoder, LogisticRegression()).fit(train[features], train["y"])
    return gini(later["y"], pipeline.predict_proba(later[features])[:, 1])


def with_noise(levels, rows, seed):
    """The Gini that three columns of noise cost a card, and a pipeline."""
    train, later = dealers(levels, rows, 0, seed)
    model = optbin.obwoe(train, "y")
    alone, card = (
        gini(later["y"], optbin.scorecard(model, train, feature=it).probability(later))
        for it in ("x", None)
    )
    return alone - card, alone - piped(WoEEncoder(), train, later, list("xabc"))


def with_effect(levels, rows, seed):
    """The lead of a card and a pipeline on TargetEncoder, and the worst bin's later rate."""
    train, later = dealers(levels, rows, 0.7, seed)
    model = optbin.obwoe(train, "y", ["x", "a"])
    p = optbin.scorecard(model, train).probability(later)
    encoders = make_column_transformer((WoEEncoder(), ["x"]), (TargetEncoder(), ["a"]))
    peer = piped(encoders, train, later, ["x", "a"])
    bins = (
        model.transform(later, "index")
        .with_columns(p=p, y=later["y"])
        .group_by("a_index")
        .agg(pl.sum("p", "y"))
    )
    # Two standard errors of the later count are allowed for.
    factor = np.exp(np.abs(np.log(bins["y"].clip(0.5) / bins["p"])) - 2 / np.sqrt(bins["p"])).max()
    return gini(later["y"], p) - peer, piped(WoEEncoder(), train, later, ["x", "a"]) - peer, factor


def levels(seeds=5):
    def rows():
        for count, size in itertools.product((30, 150, 500, 2000), (2000, 20_000, 100_000)):
            lost = np.mean([with_noise(count, size, seed) for seed in range(seeds)], axis=0)
            real = np.array([with_effect(count, size, seed) for seed in range(seeds)])
            yield (
                count,
                size,
                *(f"{x:.4f}" for x in (*lost, *real.mean(axis=0)[:2])),
                f"{real[:, 2].max():.2f}",
            )

    header = [
        "levels",
        "rows",
        "noise costs a card",
        "a pipeline",
        "a card leads TargetEncoder by",
        "a pipeline",
        "worst factor",
    ]
    report(f"Many levels: held-out Gini, as the mean of {seeds} seeds", header, rows())


def sampling(draws=300):
    """Every event is kept, with one in `rate` of the others."""

    def row(rate):
        random, n = np.random.default_rng(0), int(4000 * rate)
        x = random.normal(size=(n, 7))
        y = drawn(random, -np.log(rate) - 0.5 + x @ [0.7, 0.5, 0.3, 0.15, 0, 0, 0])
        kept = y | (random.random(n) < 1 / rate)
        data = pl.DataFrame(x[kept]).with_columns(y=y[kept], w=np.where(y[kept], 1, rate))
        model = optbin.obwoe(data, "y", weights="w")
        card = optbin.scorecard(model, data, stepwise=True)
        unweighted = optbin.scorecard(model, data, stepwise=True, weights=False)

        def again():
            rows = pl.concat(
                it.sample(len(it), with_replacement=True, seed=random.integers(1 << 30))
                for it in data.partition_by("y")
            )
            return optbin.scorecard(
                model, rows, feature=card.features, wrong_sign="keep"
            ).coefficients()["coefficient"]

        ratios = (
            card.coefficients()["std_error"] / np.std([again() for _ in range(draws)], axis=0)
        )[1:]
        return (
            f"1:{rate}",
            f"{ratios.min():.2f} to {ratios.max():.2f}",
            card.features == unweighted.features,
        )

    header = [
        "sampling",
        "standard errors over a stratified bootstrap's",
        "same features as unweighted",
    ]
    report("Oversampled events", header, map(row, (5, 14, 13.94, 50.5, 250)))


def few_events(draws=3):
    def row(name):
        (y, features), random, totals = columns(name), np.random.default_rng(0), np.zeros(2)
        for _ in range(draws):
            events, others = (random.permutation(np.flatnonzero(y == it)) for it in (1, 0))
            size = min(2500, len(others) * 2 // 3)
            train, test = np.r_[events[:50], others[:size]], np.r_[events[50:], others[size:]]
            # The held-out rows are weighted to the rate of the sample.
            prior, share = np.log(50 / size), [size / (len(others) - size), 50 / (len(events) - 50)]
            for at, woe_of in enumerate((our_woe, peer_woe)):
                for x in features:
                    woe = woe_of(x[train], y[train], x[test])
                    totals[at] += sum(
                        share[it] * gain(woe[y[test] == it], y[test][y[test] == it], prior)
                        for it in (0, 1)
                    )
        return name, *(f"{total / draws:.1f}" for total in totals)

    title = "50 events among up to 2,550 rows: held-out gain in nats, summed over columns"
    report(title, ["data", "optbin", "optbinning"], map(row, BINARY_SETS))


def heavy_column(seed):
    """A column with a smooth effect, and up to three heavy values with rates of their own."""
    random = np.random.default_rng(seed)
    n = random.choice([3000, 20_000, 100_000])
    x = random.normal(size=n)
    log_odds = -2 + random.normal(0, 0.3) * x + random.choice([0, 0, 0.1, -0.1]) * x * x
    for value in random.normal(size=random.integers(0, 4)):
        heavy = random.random(n) < random.choice([0.01, 0.03, 0.1, 0.3])
        x[heavy], log_odds[heavy] = value, -2 + random.normal()
    return np.round(x, random.choice([1, 2, 9])), drawn(random, log_odds)


def nats(binning):
    counts = binning.table().select("count_pos", "count_neg").to_numpy()
    return np.sum(counts * np.log(np.maximum(counts, 1e-9) / counts.sum(axis=1, keepdims=True)))


def faults_of_search(seed):
    """The nats of a turn that "auto" missed, and per trend the IV that looser limits kept."""
    x, y = heavy_column(seed)

    def fit(trend, cutoff=0.05):
        return optbin.bin_feature(x, y, monotonic_trend=trend, bin_cutoff=cutoff)

    auto, kept = fit("auto"), []
    turn = max(nats(fit("peak")), nats(fit("valley"))) - nats(auto)
    for trend in ("ascending", "descending", "peak", "valley", "none"):
        iv = np.array([fit(trend, cutoff).iv for cutoff in (0.1, 0.05, 0.02, 0.005, 0)]) + 1e-12
        kept.append((iv / np.maximum.accumulate(iv)).min())
    return 0 if auto.trend in ("peak", "valley") else turn, kept


def search(count=600):
    missed, kept = map(np.array, zip(*map(faults_of_search, range(count)), strict=True))
    rows = [
        (
            '"auto" is monotone though a turn gains over 6 nats',
            (missed > 6).sum(),
            f"{missed.max():.1f} nats",
        ),
        (
            "a looser bin_cutoff keeps under 99% of the IV",
            (kept < 0.99).sum(),
            f"{kept.min():.1%}",
        ),
    ]
    report(
        f"The search on {count} columns with heavy values, under five trends",
        ["fault", "cases", "worst"],
        rows,
    )


def screening():
    def row(name):
        data, lost, kept = pl.read_parquet(DATA / f"{name}.parquet"), [], []
        for seed, (train, test) in enumerate(folds_of(data, repeats=3)):
            model = optbin.obwoe(train, "target")
            cards = (optbin.scorecard(it, train) for it in (model, model.select(train).model))
            before, after = (100 * gini(test["target"], card.probability(test)) for card in cards)
            wide = train.with_columns(**noise(np.random.default_rng(seed), 50, len(train)))
            features = optbin.obwoe(wide, "target").select(wide).features
            lost.append(before - after)
            kept.append(sum(it.startswith("noise_") for it in features) / 50)
        return np.mean(lost), np.mean(kept)

    found = {name: row(name) for name in ALL_BINARY_SETS}
    found["mean"] = np.mean(list(found.values()), axis=0)
    rows = ((name, f"{lost:.2f}", f"{kept:.1%}") for name, (lost, kept) in found.items())
    report("select() and then a card", ["data", "points of Gini lost", "noise columns kept"], rows)


def peak_of(options):
    random, n = np.random.default_rng(0), 200_000
    x = random.normal(size=n)
    y, periods = drawn(random, x - 2), options.pop("periods", None)
    start, outcome = time.perf_counter(), "bins"
    try:
        optbin.bin_feature(x, y, stable_by=periods and random.integers(0, periods, n), **options)
    except ValueError:
        outcome = "refused"
    return (
        outcome,
        f"{time.perf_counter() - start:.1f} s",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    )


def memory():
    many = {"max_bins": 256, "bin_cutoff": 0.001}
    demands = {"max_p_value": 0.05, "cut_step": 1e-9, "min_woe_gap": 0.05, "min_events": 50}
    settings = [
        *({**many, "monotonic_trend": trend} for trend in ("auto", "none", "peak")),
        {**many, "keep_cuts": [-1, 0, 1], "max_p_value": 0.5},
        {**many, "max_n_prebins": 1000, "monotonic_trend": "valley", "max_p_value": 0.5},
        {"periods": 500, **demands},
        {"periods": 500, **many},
        {"periods": 24, "max_n_prebins": 1000, "max_p_value": 0.05},
        {"periods": 500, "max_n_prebins": 1000, "max_p_value": 0.05},
    ]

    def row(options):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return options, *pool.apply(peak_of, (options,))

    report(
        "One column of 200,000 rows",
        ["settings", "outcome", "time", "peak MB of the process"],
        map(row, settings),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {
        part.__name__: part for part in (levels, sampling, few_events, search, screening, memory)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
