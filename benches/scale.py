"""Time and extra memory at the usual size, at ten times that, and at each limit (Linux only)."""

import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import optbin
import polars as pl
from timing import ms, report

ROWS = 1_000_000
SIZES = {
    "max_bins": (7, 70, 256),
    "max_n_prebins": (20, 200, 1000),
    "levels": (1000, 10_000, 1_000_000),
    "classes": (5, 50, 100),
    "periods": (24, 240, 500),
    "special values": (3, 30, 1000),
}


def kilobytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(what, size):
    random = np.random.default_rng(0)
    x, codes = random.normal(size=ROWS), random.permutation(ROWS) % size
    y = random.random(ROWS) < 1 / (1 + np.exp(2 - x))
    classes = ((np.tanh(x + random.normal(size=ROWS)) + 1) / 2.001 * size).astype(int)
    arguments = {
        "max_bins": lambda: {"max_bins": size, "bin_cutoff": 0.001},
        "max_n_prebins": lambda: {"max_n_prebins": size},
        "levels": lambda: {"values": "L" + pl.Series(codes).cast(pl.String)},
        "classes": lambda: {"target": classes, "target_type": "multiclass"},
        "periods": lambda: {"stable_by": codes},
        "special values": lambda: {"special_values": list(range(-size, 0))},
    }[what]()
    optbin.bin_feature(x[:100], y[:100])
    Path("/proc/self/clear_refs").write_text("5")
    before, start = kilobytes("VmRSS"), time.perf_counter()
    optbin.bin_feature(**{"values": x, "target": y, **arguments})
    print(
        f"{size:,}: {ms(time.perf_counter() - start)}, {(kilobytes('VmHWM') - before) / 1e3:.0f} MB"
    )


def in_own_process(what, size):
    return subprocess.check_output([sys.executable, __file__, what, str(size)], text=True).strip()


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        rows = ((what, *(in_own_process(what, size) for size in SIZES[what])) for what in SIZES)
        report(f"A fit of {ROWS:,} rows", ["", "usual", "ten times", "far more"], rows)
