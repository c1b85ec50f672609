"""Data and hand calculations that the tests share."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
DATA = ROOT / "tests" / "data"
BINARY_SETS = [
    "german_credit",
    "taiwan_default",
    "adult",
    "bank_marketing",
    "polish_bankruptcy",
    "credit_approval",
]

# Value: (events, non-events).
N = {1: (10, 90), 2: (20, 80), 3: (40, 60)}
K = {"a": (10, 90), "b": (20, 80), "c": (40, 60)}
S = {**N, None: (30, 20), -999: (25, 25), -888: (15, 5)}
Z = {1: (10, 90), 2: (30, 70), 3: (20, 80), 4: (50, 50), 5: (35, 65), 6: (60, 40)}


def shared(path):
    """A file that lies beside the checkout. The test is skipped without it."""
    if not (SHARED / path).exists():
        pytest.skip(f"{path} is not in a folder `shared` beside the checkout")
    return SHARED / path


def real(name):
    """One of the public data sets; its target column is `target`."""
    own = DATA / f"{name}.parquet"
    return pl.read_parquet(own if own.exists() else shared(f"data/{name}.parquet"))


def expected(name, scope):
    """A file of the R packages' results: on "german_credit" alone, or on "all" data sets."""
    return shared(f"expected/{name}") if scope == "all" else DATA / "expected" / name


def rows(counts, dtype=None):
    """A frame of `x` and `y` from {value: (events, non-events)}."""
    x = [value for value, (events, others) in counts.items() for _ in range(events + others)]
    y = [flag for events, others in counts.values() for flag in [1] * events + [0] * others]
    return pl.DataFrame({"x": pl.Series(x, dtype=dtype), "y": y})


def drawn(random, log_odds):
    """An outcome for each of the log-odds."""
    return random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))


def woe_and_iv(events, others, all_events, all_others):
    """One bin's WoE and term of the IV, with half a row for a class that it lacks."""
    half = 0.5 / all_events if events == 0 else 0.5 / all_others if others == 0 else 0.0
    p, q = events / all_events + half, others / all_others + half
    return math.log(p / q), (p - q) * math.log(p / q)


# Text that trips quoting, collations, markup or spreadsheets.
AWKWARD = [
    *["a", "A", "a ", " a", "á", "", "a,b", "owner's", 'say "no"', "`tick`", "[x]", "50%"],
    *["back\\slash", "ends\\", "\\'", "two\nlines", "tab\t", "日本", "😀", "😁", "ß", "ss"],
    *["select", "NULL", "Missing", "007", "7", "--", "/* c */", "a;b", "${x}", "{0}", "?", ":a"],
    *["=1+1", "{=1+1}", "+1", "@a", "<b>bold</b>", "&amp;", "$a^b$", "mailto:a", "_x0041_"],
]


def assert_same_card(found, wanted):
    """The same features, with coefficients and their errors to 1e-9."""
    assert found.features == wanted.features
    assert found.dropped()["reason"].equals(wanted.dropped()["reason"])
    for column in ("coefficient", "std_error"):
        gaps = found.coefficients()[column] - wanted.coefficients()[column]
        assert gaps.abs().max() < 1e-9, column


def as_counts(options):
    """The option that reads a call's weights as counts of rows, if they are integers."""
    is_whole = np.asarray(options.get("weights", 0.0)).dtype.kind in "iu"
    return {"weight_type": "frequency"} if is_whole else {}
