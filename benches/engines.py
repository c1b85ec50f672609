"""Every engine: its IV against the R package's, its time, and how that time grows.

Run with any of `quality`, `numbers`, `comparing`, `levels` and `growth`; by default all.
"""

import functools
import sys
import timeit

import numpy as np
import optbin
import polars as pl
from peers import column, fastbinning_for
from timing import DATA, ms, report, seconds, times

ROWS = 1_000_000
CATALOGUE = optbin.algorithms()


def engines(kind):
    return CATALOGUE.filter(kind=kind).rows(named=True)


def fit_time(engine, x, y, **options):
    options["algorithm"] = engine["algorithm"]
    return seconds(lambda: optbin.bin_feature(x, y, **options), budget=0.08)


def verdict(met):
    return "met" if met else "MISSED"


def quality():
    """Summed IV over the fits in which the R package held its limits."""
    fits = pl.read_csv(DATA.parent / "expected/reference_engines.csv").filter("limits_held")
    read = functools.cache(lambda name: pl.read_parquet(DATA / f"{name}.parquet"))
    limits = {"min_bins": 2, "max_bins": 5, "bin_cutoff": 0.05, "max_n_prebins": 20}

    def iv(fit):
        rows = read(fit["data"]).drop_nulls(fit["feature"])
        engine = getattr(optbin.engines, f"ob_{fit['kind']}_{fit['algorithm']}")
        return engine(rows["target"], rows[fit["feature"]], **limits).iv

    fits = fits.with_columns(ours=np.array([iv(fit) for fit in fits.rows(named=True)]))
    sums = fits.group_by("kind", "algorithm").agg(pl.len(), pl.sum("iv", "ours"))
    report(
        "Summed IV against the R package (target: 95%)",
        ["kind", "engine", "fits", "R", "optbin", "share", "target"],
        (
            [*names, f"{r:.3f}", f"{ours:.3f}", f"{ours / r:.1%}", verdict(ours >= 0.95 * r)]
            for *names, r, ours in sums.sort("kind", "algorithm").rows()
        ),
    )


def numbers():
    shapes = ["normal", "log-normal", "small integers", "80% zeros", "20% missing"]
    columns = [column(shape, ROWS) for shape in shapes]
    peers, weights = [], np.random.default_rng(1).random(ROWS)
    for x, y in columns:
        peer, target = fastbinning_for(x, y)
        peers.append(seconds(functools.partial(peer.fit, x, target), budget=0.1))

    def row(engine):
        ours = [fit_time(engine, x, y) for x, y in columns]
        ratios = [peer / time for peer, time in zip(peers, ours, strict=True)]
        least = 5 if engine["needs_distinct"] or engine["algorithm"] == "sketch" else 8
        cells = [f"{ms(time)}, {times(ratio)}" for time, ratio in zip(ours, ratios, strict=True)]
        weighted = fit_time(engine, *columns[0], weights=weights)
        cells.append(f"{ms(weighted)}, {times(peers[0] / weighted)}")
        # With weights it may take twice the time.
        met = min(*ratios, 2 * peers[0] / weighted) >= least
        return [engine["algorithm"], *cells, f"{least}x {verdict(met)}"]

    rows = [["fastbinning", *map(ms, peers), "", ""], *map(row, engines("numerical"))]
    report(
        "A million numbers, against fastbinning",
        ["engine", *shapes, "normal, weighted", "target"],
        rows,
    )


def comparing():
    shapes = ["normal", "log-normal", "small integers"]
    data = pl.DataFrame({shape: column(shape, ROWS)[0] for shape in shapes})
    y = column("normal", ROWS)[1]
    time = seconds(lambda: optbin.compare(data, y), 0, least=1)
    report(
        "compare() of all engines in 5 folds",
        ["columns", "rows", "time"],
        [(3, f"{ROWS:,}", ms(time))],
    )


def text_column(count, rows=ROWS):
    random = np.random.default_rng(0)
    codes = random.integers(0, count, rows)
    names = pl.Series([f"level {code}" for code in range(count)])
    return names.gather(codes), random.random(rows) < random.beta(2, 10, count)[codes]


def levels():
    columns = [text_column(20), text_column(10_000)]

    def row(engine):
        pairs = [(fit_time(engine, *each), fit_time(optimal, *each)) for each in columns]
        cells = [f"{ms(ours)}, {times(ours / default)}" for ours, default in pairs]
        met = all(ours <= 2 * default for ours, default in pairs)
        return [engine["algorithm"], *cells, verdict(met)]

    optimal, *others = engines("categorical")
    title = "A million levels as text, against `optimal` (target: within 2x)"
    report(title, ["engine", "20 levels", "10,000 levels", "target"], map(row, others))


def growth():
    steps = [
        ("numerical", "100,000 to 1M rows", column("normal", ROWS // 10), column("normal", ROWS)),
        ("numerical", "1M to 10M rows", column("normal", ROWS), column("normal", 10 * ROWS)),
        ("categorical", "1M to 10M rows", text_column(20), text_column(20, 10 * ROWS)),
        ("categorical", "10,000 to 100,000 levels", text_column(10_000), text_column(100_000)),
    ]

    def ratio(name, small, large):
        # Best times, since one disturbed median would decide the highest of forty ratios.
        def best(x, y, runs):
            fit = functools.partial(optbin.bin_feature, x, y, algorithm=name)
            return min(timeit.repeat(fit, number=1, repeat=runs))

        return best(*large, 5) / best(*small, 10)

    def row(kind, step, small, large):
        found = {e["algorithm"]: ratio(e["algorithm"], small, large) for e in engines(kind)}
        worst = sorted(found, key=found.get, reverse=True)[:4]
        listed = ", ".join(f"{name} {times(found[name])}" for name in worst)
        median = times(np.median(list(found.values())))
        return [kind, step, median, listed, verdict(found[worst[0]] <= 12)]

    title = "Ten times the input (target: about 12 times the time)"
    report(title, ["kind", "step", "median", "highest", "target"], (row(*step) for step in steps))


if __name__ == "__main__":
    for part in (quality, numbers, comparing, levels, growth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
