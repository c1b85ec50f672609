"""Tables that are larger than memory, and Spark.

    python benches/large.py [parquet] [growth] [passes] [sketch] [spark] [--folder FOLDER]

The data takes 5 GB, in a temporary folder unless one is given. Peak memory is read from /proc.
"""

import argparse
import multiprocessing
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import optbin
import polars as pl
from optbin import _core
from optbin._backends.lazy import LazySource
from peers import SHAPES
from timing import report, seconds, times

FILE_ROWS = 1_000_000
COLUMNS = {
    **SHAPES,
    "amount": lambda random, n: np.round(random.lognormal(8, 1, n), 2),
    "count": lambda random, n: random.poisson(random.lognormal(3, 1, n)),
    "score": lambda random, n: random.normal(650, 50, n).astype(np.float32),
    "ratio": lambda random, n: random.random(n),
}


def part(number):
    """A million rows, whose event rate depends on every column."""
    random = np.random.default_rng(number)
    columns = {name: draw(random, FILE_ROWS) for name, draw in COLUMNS.items()}
    signal = sum(
        np.nan_to_num(np.tanh((x - np.nanmean(x)) / np.nanstd(x))) for x in columns.values()
    )
    # Like a time stamp, this one rises through all files.
    columns["sorted"] = columns["sorted"] + 12 * number
    y = random.random(FILE_ROWS) < 1 / (1 + np.exp(2 - signal / 2))
    return pl.DataFrame({**columns, "y": y.astype(np.int8)})


def files(folder, millions):
    paths = [folder / f"{number:03}.parquet" for number in range(millions)]
    for number, path in enumerate(paths):
        if not path.exists():
            part(number).write_parquet(path)
    return paths


def once(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def in_new_process(call, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(call, arguments)


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def watched_fit(query, **options):
    """The features and the bytes of the summaries of each pass, as Spark would send them."""
    readings = []

    def attach(self, rows, progress):
        def run_job(scan, job):
            result = _core.run_job(job, lambda _: self.read_batches(scan, progress))
            readings.append((len(scan.columns) - 1, len(result)))
            return result

        rows.run_job = run_job

    with mock.patch.object(LazySource, "attach", attach):
        optbin.obwoe(query, "y", **options)
    return readings[2:]


def timed_with_peak(work, paths):
    query = pl.scan_parquet(paths)
    calls = {
        "sum": lambda: query.sum().collect(engine="streaming"),
        "fit": lambda: optbin.obwoe(query, "y"),
    }
    return seconds(calls[work]), peak_megabytes()


def parquet(folder):
    def row(millions):
        paths = files(folder, millions)
        scan, scan_peak = in_new_process(timed_with_peak, "sum", paths)
        fit, peak = in_new_process(timed_with_peak, "fit", paths)
        timings = [f"{scan:.2f} s", f"{fit:.2f} s", times(fit / scan)]
        return [f"{millions}M", *timings, f"{scan_peak:.0f} MB", f"{peak:.0f} MB"]

    header = ["rows", "scan and sum", "fit", "ratio", "peak of the scan", "peak of the fit"]
    report("Parquet files of 10 features", header, map(row, [10, 30, 100]))


def bounded_engines():
    listed = optbin.algorithms().filter(pl.col("kind") == "numerical", ~pl.col("needs_distinct"))
    return listed["algorithm"].to_list()


def bytes_and_peak(algorithm, paths):
    readings = watched_fit(pl.scan_parquet(paths), feature="normal", algorithm=algorithm)
    return f"{max(size for _, size in readings) / 1000:.0f} kB, {peak_megabytes():.0f} MB"


def growth(folder):
    sizes = [1, 10, 100]
    rows = (
        [name, *(in_new_process(bytes_and_peak, name, files(folder, size)) for size in sizes)]
        for name in bounded_engines()
    )
    header = ["engine", *(f"{size}M rows" for size in sizes)]
    report("One column: its largest summary, and peak memory", header, rows)


def passes(folder):
    query = pl.scan_parquet(files(folder, 10))
    rows = (
        [name, ", ".join(str(count) for count, _ in watched_fit(query, algorithm=name))]
        for name in bounded_engines()
    )
    report("10M rows of 10 features", ["engine", "features read in each pass"], rows)


def sketch(folder):
    from optbinning import BinningProcessSketch

    query = pl.scan_parquet(files(folder, 2))
    names = ["normal", "log-normal", "80% zeros"]

    def peer_fit():
        peer = BinningProcessSketch(names, max_n_bins=7, min_bin_size=0.05)
        for batch in query.select(*names, "y").collect_batches(chunk_size=250_000):
            peer.add(batch.select(names).to_pandas(), batch["y"].to_numpy())
        peer.solve()
        return {name: peer.get_binned_variable(name).splits for name in names}

    own = seconds(lambda: optbin.obwoe(query, "y", names))
    theirs, cuts = once(peer_fit)
    # The peer's own IV comes from its sketch, so its cuts are measured on the rows.
    models = optbin.obwoe(query, "y", names), optbin.from_bins(query, "y", cutpoints=cuts)
    rows = [["time", f"{own:.3f} s", f"{theirs:.1f} s", times(theirs / own)]]
    for name in names:
        a, b = (model[name].iv for model in models)
        rows.append([f"IV of {name}", f"{a:.5f}", f"{b:.5f}", f"{a / b:.3f}"])
    report("2M rows of 3 features", ["", "optbin", "BinningProcessSketch", "ratio"], rows)


def spark(folder):
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    from pyspark.ml.feature import QuantileDiscretizer
    from pyspark.sql import SparkSession, functions

    names, wide = [f"x{at}" for at in range(20)], folder / "wide"
    if not wide.exists():
        wide.mkdir()
        paths = files(folder, 20)
        for number in range(10):
            more = pl.read_parquet(paths[10 + number]).select(pl.exclude("y").name.suffix("2"))
            table = more.hstack(pl.read_parquet(paths[number]))
            table.columns = [*names, "y"]
            table.write_parquet(wide / f"{number}.parquet")

    def discretize_and_count(table):
        outputs = [f"{name}_bin" for name in names]
        discretizer = QuantileDiscretizer(
            numBuckets=20, inputCols=names, outputCols=outputs, handleInvalid="keep"
        )
        bins = functions.posexplode(functions.array(*outputs)).alias("feature", "bin")
        rows = discretizer.fit(table).transform(table).select(bins, "y")
        return (
            rows.groupBy("feature", "bin").agg(functions.count("*"), functions.sum("y")).collect()
        )

    settings = {
        "spark.master": "local-cluster[2,1,2048]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.executorEnv.PYTHONPATH": os.path.dirname(optbin.__path__[0]),
    }
    with SparkSession.Builder().config(map=settings).create() as session:
        table = session.read.parquet(str(wide))
        model = optbin.obwoe(pl.scan_parquet(wide), "y")
        calls = {
            "obwoe": lambda table: optbin.obwoe(table, "y"),
            "QuantileDiscretizer and a count per bin": discretize_and_count,
            "psi": model.psi,
            "transform": lambda t: model.transform(t).write.mode("overwrite").format("noop").save(),
        }
        few = session.read.parquet(*map(str, sorted(wide.iterdir())[:2])).sample(0.1, seed=0)
        rows = []
        for name, call in calls.items():
            call(few)
            took, result = once(lambda call=call: call(table))
            assert name != "obwoe" or result == model
            rows.append([name, f"{took:.1f} s", f"{200 / took / 2:.1f}M"])
    header = ["call", "time", "values per second and core"]
    report("Spark with two executors, on 10M rows of 20 features", header, rows)


def main():
    parts = {call.__name__: call for call in (parquet, growth, passes, sketch, spark)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.parts:
            parts[name](given.folder or Path(scratch))


if __name__ == "__main__":
    main()
