"""BinaryCut, against Causata's own results and by hand."""

import functools
import json

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from engine_cases import generated
from support import Z, expected, real, rows


def sizes(fiv):
    return np.bincount(fiv.drop_nulls().to_physical(), minlength=len(fiv.dtype.categories)).tolist()


@pytest.mark.parametrize(("scope", "calls"), [("german_credit", 9), ("all", 129)])
def test_every_recorded_call_of_causata_matches(scope, calls):
    cases = list(map(json.loads, expected("binary_cut.jsonl", scope).read_text().splitlines()))
    read = functools.cache(real)
    assert len(cases) == calls
    for case in cases:
        x, y = read(case["data"]).select(case["feature"], "target").drop_nulls()
        fiv, breaks = optbin.binary_cut(
            x, y, case["nbins"], case["min_bin"], case["woe_delta"], True
        )
        assert breaks == pytest.approx(case["breaks"], rel=1e-9), case
        assert sizes(fiv) == case["counts"], case


def test_breaks_are_numpys_quantiles_of_the_smaller_class_on_a_long_column():
    random = np.random.default_rng(0)
    x, y = random.lognormal(size=300_000), random.random(300_000) < 0.8
    cut = optbin.binary_cut(x, y, min_bin=0, woe_delta=0, bins=True)
    inner = np.quantile(x[~y], np.arange(1, 10) / 10)
    assert cut.breaks == pytest.approx([x.min(), *inner, x.max()], rel=1e-12)
    assert (cut.fiv.to_physical().to_numpy() == np.searchsorted(cut.breaks[1:-1], x)).all()


def test_the_result_is_an_ordered_categorical_with_nulls_left_null():
    x, y = [1, 2, None, 3, 1, 3, 2, 3], ["no", "yes", "no", "yes", "no", "no", "yes", "yes"]
    labels = ["[0, 1]", "(1, 2]", "(2, 3]"]
    fiv = optbin.binary_cut(pl.Series("age", x), y, min_bin=0)
    assert (fiv.name, fiv.dtype) == ("age", pl.Enum(labels))
    assert fiv.to_list() == [None if value is None else labels[value - 1] for value in x]
    index = list("abcdefgh")
    series = optbin.binary_cut(
        pd.Series(x, index, name="age"), pd.Series(y, index, "category"), min_bin=0
    )
    assert series.cat.ordered and list(series.index) == index and series.name == "age"
    assert series.cat.codes.tolist() == [0, 1, -1, 2, 0, 2, 1, 2]


def test_min_bin_may_be_a_function_of_the_whole_input():
    data, calls = rows({**Z, None: (5, 5)}), []

    def quarter_of_events(iv, dv):
        calls.append((len(iv), iv.name, dv.name))
        return dv.sum() / 4

    cut = optbin.binary_cut(data["x"], data["y"], min_bin=quarter_of_events, bins=True)
    assert calls == [(610, "x", "y")]
    assert cut.breaks == [0, 4, 6]


def test_debug_prints_each_merge(capsys):
    data = rows(Z)
    optbin.binary_cut(data["x"], data["y"])
    assert capsys.readouterr().out == ""
    optbin.binary_cut(data["x"], data["y"], min_bin=15, woe_delta=0.05, debug=True)
    assert capsys.readouterr().out.splitlines() == [
        "first breaks: 0, 1, 2, 3, 4, 5, 6",
        "removed 1: 10 events, under 15",
        "removed 2: WoE 0.0000 apart, under 0.05",
        "final breaks: 0, 3, 4, 5, 6",
    ]


def test_labels_drop_rounding_noise_unless_a_row_lies_within_it():
    x, y = [0.0, 0.1, 0.2, 0.4, 0.5, 0.6], [0, 0, 1, 1, 0, 0]
    fiv, breaks = optbin.binary_cut(x, y, 2, bins=True)
    assert (breaks[1], fiv[0]) == (0.1 + 0.2, "[0, 0.3]")
    assert optbin.binary_cut([*x, 0.1 + 0.2], [*y, 0], 2)[-1] == "[0, 0.30000000000000004]"


def test_a_constant_gets_two_bins_of_which_one_is_empty():
    fiv, breaks = optbin.binary_cut([7, 7, 7], [0, 1, 0], bins=True)
    assert (breaks, sizes(fiv)) == ([6, 6.5, 7], [0, 3])


@pytest.mark.parametrize("nbins", [2, 10, 1000])
def test_every_value_lands_between_its_breaks(nbins):
    for size in (300, 9000):
        for name, (x, y) in generated("numerical", size).items():
            if name == "huge integers":
                continue
            fiv, breaks = optbin.binary_cut(x, y, nbins, min_bin=0, woe_delta=0, bins=True)
            assert breaks == sorted(set(breaks)), name
            assert fiv.null_count() == x.cast(float).is_nan().sum()
            for value, at in zip(x.to_list()[:300], fiv.to_physical()[:300], strict=True):
                assert at is None or at == sum(value > edge for edge in breaks[1:-1]), name


def test_as_an_algorithm_it_makes_the_same_bins_under_loose_limits():
    x, y = generated("numerical", 9000)["missing"]
    binning = optbin.bin_feature(x, y, algorithm="binary_cut", max_bins=10, bin_cutoff=0)
    assert binning.table().filter(kind="regular")["count"].to_list() == sizes(
        optbin.binary_cut(x, y)
    )


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"nbins": 1}, ValueError, "`nbins` must be a whole number from 2 to 1000, not 1"),
        ({"nbins": 2.5}, ValueError, "`nbins` must be a whole number"),
        ({"min_bin": 4}, ValueError, r"`min_bin` \(4\) must be from 0 to below the 4 rows"),
        ({"min_bin": lambda iv, dv: [1, 2]}, ValueError, "`min_bin` must be a number of 0 or more"),
        ({"woe_delta": -1}, ValueError, "`woe_delta` must be a number of 0 or more"),
        ({"dv": [0, 1, None, 1]}, ValueError, "`dv` is missing in 1 of its rows"),
        ({"dv": [0, 1, np.nan, 1]}, ValueError, "`dv` is missing in 1 of its rows"),
        ({"dv": [0, 1, 2, 1]}, ValueError, "`dv` must hold two values, and holds 3"),
        ({"dv": [1, 1, 1, 1]}, ValueError, "`dv` must hold two values, and holds 1"),
        ({"dv": [0, 1]}, ValueError, "4 rows but the target has 2"),
        ({"iv": [], "dv": []}, ValueError, "`dv` must hold two values, and holds 0"),
        ({"iv": list("abcd")}, TypeError, "takes numbers, not text"),
        ({"iv": [2**62 + at for at in range(4)]}, ValueError, "subtract a constant"),
        ({"iv": [None] * 4}, ValueError, "every value is missing"),
    ],
)
def test_bad_input_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        optbin.binary_cut(**{"iv": [1, 2, 3, 4], "dv": [0, 1, 0, 1], **arguments})
