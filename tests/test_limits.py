"""Input past a stated limit is refused, in a process whose memory and time are capped."""

import subprocess
import sys

import pytest

SCRIPT = """
import itertools, resource, sys
import numpy as np, optbin, polars as pl

resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
x = np.arange(200_000)
y = x % 3 == 0

def huge_file():
    with open(sys.argv[1], "wb") as file:
        file.truncate(1 << 36)
    optbin.load(sys.argv[1])

def many_levels():
    ids = np.arange(10_100_000)
    optbin.bin_feature(ids, ids % 2, categorical=True)

def wide(count):
    columns = np.random.default_rng(0).normal(size=(count, 300)) + y[:300]
    return {f"x{at}": column for at, column in enumerate(columns)} | {"y": y[:300]}

def table(names, ends):
    rows = [(name, *bounds, 1) for name in names for bounds in zip([None, *ends], [*ends, None])]
    return pl.DataFrame(rows, ["feature", "lower", "upper", "points"], orient="row")

def diagonal(count):
    at, names = x[:count], {"feature": "a:b", "column": "a", "column_2": "b", "points": 1}
    return pl.DataFrame(names | {"lower": at, "upper": at + 1, "lower_2": at, "upper_2": at + 1})

def frustrated(count=40):
    # Each pair pays if just one of its columns moves, so the best moves are a maximum cut.
    halves = [(None, 0), (0, None)]
    rows = [
        (f"{a}:{b}", f"x{a}", *halves[i], f"x{b}", *halves[j], int(i != j))
        for a in range(count) for b in range(a) for i in (0, 1) for j in (0, 1)
    ]
    names = ["feature", "column", "lower", "upper", "column_2", "lower_2", "upper_2", "points"]
    card = optbin.from_points(pl.DataFrame(rows, names, orient="row"))
    row = {f"x{at}": [0] * 100_000 for at in range(count)}
    card.counterfactuals(row, count**2 / 4 + 1, dict.fromkeys(row, "any"))

for call in [
    lambda: optbin.bin_feature(x, y, max_bins=10**12),
    lambda: optbin.bin_feature(x, y, max_n_prebins=10**12, algorithm="mob"),
    lambda: optbin.bin_feature(x, x, target_type="multiclass"),
    lambda: optbin.bin_feature(x, y, stable_by=x),
    lambda: optbin.bin_feature(x, y, special_values=range(5000)),
    lambda: optbin.bin_feature(x, y, keep_cuts=range(5000)),
    lambda: optbin.bin_feature(x, y, weights=np.full(len(x), 1e15), weight_type="frequency"),
    huge_file,
    many_levels,
    lambda: optbin.obwoe(wide(50), "y", pairs=[*itertools.combinations([*wide(50)][:-1], 2)]),
    lambda: optbin.obwoe(wide(2001), "y", pairs=1),
    lambda: optbin.scorecard(optbin.obwoe(wide(2001), "y"), wide(2001), method="joint"),
    lambda: optbin.from_points(table(map(str, range(2001)), [0])),
    lambda: optbin.from_points(table("x", range(300))),
    lambda: optbin.from_points(diagonal(250)),
    lambda: optbin.from_points(table("x", [0])).with_grades({at: at / 300 for at in range(1, 301)}),
    lambda: optbin.from_points(table("x", [0])).with_grades(65),
    frustrated,
]:
    try:
        call()
    except ValueError as error:
        print(error)
"""
REFUSALS = [
    "from 1 to 256",
    "to 1000",
    "over 100 distinct",
    "over 500 distinct",
    "the limit is 1000",
    "at most 256 bins",
    "past 2^50",
    "past the limit of 1073741824",
    "over 10000000 levels",
    "1225 pairs, past the limit of 1000",
    "among 2001 features, past the limit of 2000",
    "2001 candidates, past the limit of 2000",
    "bins of 1 to 2000",
    "give it 1 to 256",
    "over 60000 cells",
    "300 grades; the limit is 256",
    "ask for 2 to 64",
    "limit of 100000 branches",
]


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
def test_each_limit_refuses(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "huge.json"]
    messages = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    for message, expected in zip(messages.splitlines(), REFUSALS, strict=True):
        assert expected in message
