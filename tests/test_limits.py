"""Input past a stated limit is refused, in a process whose memory and time are capped."""

import subprocess
import sys

import pytest

SCRIPT = """
import resource, sys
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
]


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
def test_each_limit_refuses(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "huge.json"]
    messages = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    for message, expected in zip(messages.splitlines(), REFUSALS, strict=True):
        assert expected in message
