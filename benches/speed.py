"""optbin beside fastbinning and optbinning, in one run. Name sections to run only those."""

import functools
import subprocess
import sys

import numpy as np
import optbin
import polars as pl
from peers import ALL_SHAPES, SHAPES, column, fastbinning_for, optbinning_fit
from timing import DATA, ms, report, seconds, times


def real_binning(x, y):
    binning = optbin.bin_feature(x, y)
    assert binning.n_bins > 1
    return binning


def fit(sizes=(1_000_000, 10_000_000)):
    def row(n, shape):
        x, y = column(shape, n)
        real_binning(x, y)
        peer, coded = fastbinning_for(x, y)
        own, other = (
            seconds(lambda: optbin.bin_feature(x, y), 0.2),
            seconds(lambda: peer.fit(x, coded), 0.2),
        )
        read = seconds(lambda: (x.max(), y.max()), 0.05)
        return f"{n:,}", shape, ms(own), ms(other), times(other / own), times(own / read)

    header = ["rows", "column", "optbin", "fastbinning", "speed-up", "of one read"]
    report("bin_feature", header, (row(n, shape) for n in sizes for shape in ALL_SHAPES))


def targets(n=10_000_000):
    (x, y), random = column("normal", n), np.random.default_rng(1)
    cases = {
        "binary": {},
        "5 classes": {"target": 2 * y + random.integers(0, 3, n), "target_type": "multiclass"},
        "whole weights": {"weights": random.integers(1, 4, n), "weight_type": "frequency"},
        "fractional weights": {"weights": random.random(n)},
        "continuous": {"target": x + random.normal(size=n), "target_type": "continuous"},
    }
    found = {
        name: seconds(lambda own=own: optbin.bin_feature(x, **{"target": y, **own}), 0.3)
        for name, own in cases.items()
    }
    rows = ((name, ms(time), times(time / found["binary"])) for name, time in found.items())
    report(f"Other targets, {n:,} rows", ["target", "optbin", "of the plain fit"], rows)


def other_peers():
    """Both are installed apart, as neither is in the group `bench`."""
    import pandas as pd
    import polars_ds
    from toad.transform import Combiner

    def chi_merge(n):
        x, y = column("normal", n)
        peer = functools.partial(
            Combiner().fit, pd.Series(x, name="x"), y, method="chi", n_bins=7, min_samples=0.05
        )
        assert len(peer().export()["x"]) > 0
        yield f"toad's ChiMerge, {n:,} rows", peer, lambda: real_binning(x, y)
        yield "the same, beside `cm`", peer, lambda: optbin.bin_feature(x, y, algorithm="cm")

    def iv():
        x, y = column("normal", 1_000_000)
        data = pl.DataFrame({"x": x, "y": y, "g": np.arange(len(x)) % 1000})
        peer, own = polars_ds.info_value("x", "y", n_bins=10), pl.col("x").optbin.iv("y")
        assert data.select(peer).item() > 0.1
        yield "polars-ds's IV, 1,000,000 rows", lambda: data.select(peer), lambda: data.select(own)
        groups = data.group_by("g")
        yield "the same in 1,000 groups", lambda: groups.agg(peer), lambda: groups.agg(own)

    def row(label, peer, own):
        own, other = seconds(own, 0.2), seconds(peer, 0.2, least=1)
        return label, ms(own), ms(other), times(other / own)

    cases = (*chi_merge(10_000), *iv())
    report(
        "Beside toad and polars-ds",
        ["work", "optbin", "peer", "speed-up"],
        (row(*it) for it in cases),
    )


def optbinning():
    from optbinning import BinningProcess

    def row(label, own, other):
        own, other = seconds(own, 0.2), seconds(other, 0, least=1)
        return label, ms(own), ms(other), times(other / own)

    def of_shape(shape):
        x, y = column(shape, 1_000_000)

        def peer():
            assert len(optbinning_fit(x, y).splits) > 0

        return row(f"1,000,000 rows, {shape}", lambda: real_binning(x, y), peer)

    def rows():
        yield from map(of_shape, SHAPES)
        if (DATA / "german_credit.parquet").exists():
            german = pl.read_parquet(DATA / "german_credit.parquet")
            x, y = german.drop("target").to_pandas(), german["target"].to_numpy()
            peer = BinningProcess(list(x.columns), max_n_bins=7, min_bin_size=0.05)
            yield row(
                "German credit, 20 columns",
                lambda: optbin.obwoe(german, "target"),
                lambda: peer.fit(x, y),
            )

    report("Beside optbinning", ["data", "optbin", "optbinning", "speed-up"], rows())


def wide(columns=500, n=20_000):
    random = np.random.default_rng(0)
    y = (random.random(n) < 0.15).astype(np.int32)

    def row(label, effect):
        data = {f"x{i}": random.normal(size=n) + y * effect(i) for i in range(columns)}
        frame = pl.DataFrame({**data, "y": y})
        peers = [(x, *fastbinning_for(x, y)) for x in data.values()]
        own = seconds(lambda: optbin.obwoe(frame, "y"))
        other = seconds(lambda: [peer.fit(x, coded) for x, peer, coded in peers], 0)
        return label, ms(own), ms(other), times(other / own)

    effects = {"effects from none to strong": lambda i: i / columns, "all noise": lambda _: 0}
    header = ["columns", "obwoe", "fastbinning loop", "speed-up"]
    report(f"{columns} columns of {n:,} rows", header, (row(*item) for item in effects.items()))


def text(n=1_000_000):
    def row(levels, name):
        random = np.random.default_rng(0)
        codes = random.integers(0, levels, n)
        y = random.random(n) < random.uniform(0.05, 0.4, levels)[codes]
        frame = pl.DataFrame({"x": [name.format(code) for code in codes], "y": y})
        real_binning(frame["x"], frame["y"])
        own = seconds(lambda: optbin.bin_feature(frame["x"], frame["y"]), 0.2)
        other = seconds(lambda: frame.group_by("x").len(), 0.2)
        return f"{levels:,}", name.format(7), ms(own), ms(other), times(other / own)

    rows = (
        row(levels, name)
        for levels in (20, 10_000)
        for name in ("level {}", "a much longer level {}")
    )
    report(
        f"Text of {n:,} rows", ["levels", "such as", "optbin", "Polars group_by", "speed-up"], rows
    )


def transform(sizes=(1_000_000, 10_000_000)):
    def row(n, shape):
        x, y = column(shape, n)
        binning, (peer, _) = real_binning(x, y), fastbinning_for(x, y)
        own, other, copy = (
            seconds(call, 0.1)
            for call in (lambda: binning.transform(x), lambda: peer.transform(x), x.copy)
        )
        return f"{n:,}", shape, ms(own), times(other / own), times(own / copy)

    header = ["rows", "column", "optbin", "speed-up on fastbinning", "of a copy"]
    report("transform", header, (row(n, shape) for n in sizes for shape in SHAPES))


PEAK = """
import numpy as np, optbin, pathlib, re
def kilobytes(field):
    return int(re.search(field + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
random = np.random.default_rng(0)
data = {{f"x{{i}}": random.normal(size=10_000_000) for i in range({columns})}}
y = data["x0"] + random.normal(size=10_000_000) > 1
optbin.bin_feature(data["x0"][:1000], y[:1000])
pathlib.Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
optbin.obwoe(data, y)
print(kilobytes("VmHWM") - before)
"""


def memory():
    def row(columns):
        extra = 1024 * int(
            subprocess.check_output([sys.executable, "-c", PEAK.format(columns=columns)])
        )
        return columns, f"{extra / 1e6:.0f} MB", f"{extra / 80e6:.2f}"

    if sys.platform == "linux":
        report(
            "Extra memory in a fit of 10,000,000 rows",
            ["columns", "peak", "in columns"],
            map(row, (1, 8)),
        )


if __name__ == "__main__":
    usual = (fit, targets, optbinning, wide, text, transform, memory)
    sections = {section.__name__: section for section in (*usual, other_peers)}
    for section in [sections[name] for name in sys.argv[1:]] or usual:
        section()
