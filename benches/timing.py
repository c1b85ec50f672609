"""Timing and reporting that the benchmarks share."""

import time
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
BINARY_SETS = [
    "german_credit",
    "taiwan_default",
    "adult",
    "bank_marketing",
    "polish_bankruptcy",
    "credit_approval",
]
ALL_BINARY_SETS = [*BINARY_SETS, "card_applications", "mlc_churn", "attrition"]


def gini(y, risk):
    from sklearn.metrics import roc_auc_score

    return 2 * roc_auc_score(np.asarray(y), np.asarray(risk)) - 1


def folds_of(data, count=3, repeats=1):
    """The training and the held-out rows of stratified folds of a Polars frame."""
    y = data["target"].to_numpy()
    for seed in range(repeats):
        fold = np.empty(len(y), int)
        fold[np.lexsort([np.random.default_rng(seed).random(len(y)), y])] = (
            np.arange(len(y)) % count
        )
        yield from ((data.filter(fold != at), data.filter(fold == at)) for at in range(count))


def seconds(call, budget=0.5, least=3):
    """The median time of `call` after one warm-up, over `least` runs or `budget` seconds."""
    call()
    times = []
    while len(times) < least or (sum(times) < budget and len(times) < 1000):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def report(title, header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def ms(time):
    return f"{1000 * time:,.{0 if time >= 0.1 else 1 if time >= 0.01 else 2}f} ms"


def times(ratio):
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 2 else 2}f}x"
