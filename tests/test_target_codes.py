"""Small whole numbers are their own codes, which must not show in any result."""

import numpy as np
import optbin
import polars as pl
import pytest

ROWS = 300_000
X = np.arange(ROWS) % 2


def rows_per_class(target):
    table = optbin.bin_feature(X, target, target_type="multiclass").table()
    return table.select(pl.selectors.starts_with("count_").sum()).row(0, named=True)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "i8", "f4", "f8"])
@pytest.mark.parametrize("last", [1, 99, 100, 127, -1, 2.5, 65_539])
def test_a_late_class_is_counted_under_its_own_label(dtype, last):
    target = np.random.default_rng(0).choice([0, 3, 7], ROWS).astype(dtype)
    target[-5:] = np.array(last).astype(dtype)
    labels, counts = np.unique(target, return_counts=True)
    found = {
        float(name.removeprefix("count_")): rows for name, rows in rows_per_class(target).items()
    }
    assert found == dict(zip(labels.tolist(), counts.tolist(), strict=True))


def test_a_class_is_dropped_with_its_late_rows_of_no_weight():
    target, weights = np.arange(ROWS) // 2 % 2, np.ones(ROWS)
    target[-4:], weights[-4:] = 2, 0
    table = optbin.bin_feature(X, target, weights=weights).table()
    assert table["count_pos"].sum() == table["count_neg"].sum() == ROWS // 2 - 2
