"""What fitting a card costs: time beside optbinning, stepwise selection, and memory.

Run it whole, or name parts: `python benches/card_cost.py correlated stepwise memory`.
"""

import multiprocessing
import re
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import optbin
import polars as pl
from scorecard import as_pandas, our_card, peer_card
from timing import ms, report, seconds, times


def correlated_table(rows, width, seed=0):
    """Columns share one of six factors, and correlate at 0.6 within it and 0.2 across.

    Every third column has no effect of its own, and every fourth is skewed.
    """
    random = np.random.default_rng(seed)
    common, factors = random.standard_normal(rows), random.standard_normal((6, rows))
    columns, log_odds = {}, np.full(rows, -2.3)
    for at in range(width):
        x = 0.45 * common + 0.63 * factors[at % 6] + 0.63 * random.standard_normal(rows)
        log_odds += 0 if at % 3 == 2 else random.normal(0, 1.8 / width**0.5) * np.tanh(x)
        columns[f"x{at}"] = np.exp(x) if at % 4 == 3 else x
    target = (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(np.int8)
    return pl.DataFrame(columns).with_columns(target=target)


def correlated():
    peer_card(as_pandas(correlated_table(1000, 30)))  # Neither tool's imports are timed.
    frame = correlated_table(1_000_000, 30)
    data, start = as_pandas(frame), time.perf_counter()
    peer_card(data)
    peer = time.perf_counter() - start

    def rows():
        for library, table in (("pandas", data), ("Polars", frame)):
            own = seconds(lambda table=table: our_card(table), budget=2)
            yield library, ms(own), ms(peer), times(peer / own)

    title = "From a frame of 1M rows and 30 correlated columns to a card"
    report(title, ["frame", "optbin", "optbinning", "ratio"], rows())


def stepwise():
    data = correlated_table(200_000, 300)
    model = optbin.obwoe(data, "target")

    def rows():
        plain = None
        for way in (False, "forward", "backward"):
            kept = len(optbin.scorecard(model, data, stepwise=way).features)
            own = seconds(lambda way=way: optbin.scorecard(model, data, stepwise=way))
            plain = plain or own
            yield way or "plain", kept, ms(own), times(own / plain)

    report("200,000 rows and 300 candidates", ["fit", "features", "time", "of plain"], rows())


def extra_bytes(paths, lazy):
    """How far a card's fit raises this process's resident memory."""

    def status(field):
        return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    warnings.simplefilter("ignore")
    query = pl.scan_parquet(paths)
    model = optbin.obwoe(query.head(50_000).collect(), "target")
    data = query if lazy else query.collect()
    time.sleep(2)  # The allocators give their spare pages back.
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    optbin.scorecard(model, data)
    return status("VmHWM") - before


def memory():
    def rows(path):
        correlated_table(1_000_000, 30).write_parquet(path, row_group_size=100_000)
        for lazy, millions in ((False, 1), (False, 4), (True, 1), (True, 4), (True, 12)):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                extra = pool.apply(extra_bytes, ([path] * millions, lazy))
            each = f"{extra / (30e6 * millions):.2f}"
            yield "LazyFrame" if lazy else "memory", f"{millions}M", f"{extra / 1e6:.0f} MB", each

    with tempfile.TemporaryDirectory() as folder:
        header = ["source", "rows", "extra memory", "bytes per row and candidate"]
        report("A card of 30 candidates", header, rows(f"{folder}/rows.parquet"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (correlated, stepwise, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
