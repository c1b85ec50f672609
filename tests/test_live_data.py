"""Rows of a fit score again, however a reader types them, and codes are told from numbers."""

import io
import multiprocessing
import sys
import warnings

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from support import K, N, drawn, rows, woe_and_iv

quietly = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
READERS = [pd.read_csv, lambda text: pl.read_csv(text, infer_schema_length=None)]


@quietly
@pytest.mark.parametrize("read", READERS)
def test_each_row_of_a_file_scores_alone_as_it_did_in_the_whole(read):
    columns = [["1", "2", "B"], ["1.5", "", "7"], ["True", "False", ""], ["3", "none", "9"]]
    lines = [",".join(values) for values in zip(*columns, strict=True)]
    header = "grade,amount,flag,months,y\n"
    body = [f"{line},{int(n < 10 + 30 * at)}\n" for at, line in enumerate(lines) for n in range(99)]
    whole = read(io.StringIO(header + "".join(body)))
    model = optbin.obwoe(whole, "y", special_values={"months": ["none"]})
    assert model["months"].type == "numerical"
    wanted = model.transform(whole).to_numpy()
    for at in (0, 99, 198):
        alone = model.transform(read(io.StringIO(header + body[at]))).to_numpy()
        assert alone[0].tolist() == wanted[at].tolist()


def test_a_word_among_numbers_is_a_special_value_on_every_path():
    data = rows({"1": (10, 90), "2.5": (20, 80), "10": (40, 60), "refused": (30, 20)})
    model = optbin.obwoe(data, "y", special_values=["refused"])
    assert model["x"].n_bins == 3
    assert model.transform_row({"x": "refused"})["x_woe"] == pytest.approx(
        woe_and_iv(30, 20, 100, 250)[0]
    )
    assert model == optbin.obwoe(data.lazy(), "y", special_values=["refused"])
    assert data.select(model.exprs()).equals(model.transform(data))


def test_a_named_group_may_hold_null():
    data = rows({**N, None: (30, 20), -9: (10, 40)})
    found = optbin.bin_feature(*data, special_values={"no file": [None, -9]})
    assert found.transform([None, -9]).tolist() == pytest.approx(
        [woe_and_iv(40, 60, 110, 290)[0]] * 2
    )


def test_bytes_are_to_be_decoded():
    with pytest.raises((TypeError, ValueError), match="decode"):
        optbin.obwoe(pd.DataFrame({"x": [b"a", b"b"] * 20, "y": [0, 1] * 20}), "y", "x")


@pytest.mark.parametrize("code", [-9, 99_999_999])
def test_an_undeclared_code_is_named(code):
    random = np.random.default_rng(0)
    x, is_code = random.integers(0, 200, 5000), random.random(5000) < 0.05
    y = drawn(random, np.where(is_code, 0.5, -2))
    with pytest.warns(optbin.OptbinWarning, match=f"{code} may be a code.*special_values"):
        optbin.bin_feature(np.where(is_code, code, x), y)
    assert "code" not in optbin.bin_feature(np.where(is_code, code, x), y[::-1]).note


@pytest.mark.parametrize("missing", ["nearest", "neutral", "worst"])
def test_iv_is_that_of_the_measured_woe(missing):
    counts = {**N, None: (2, 198)}
    wanted = sum(woe_and_iv(*pair, 72, 428)[1] for pair in counts.values())
    assert optbin.bin_feature(*rows(counts), missing=missing).iv == pytest.approx(wanted)


@quietly
def test_refit_does_not_trust_a_bin_of_one_row():
    model = optbin.obwoe(rows(N), "y").refit(rows({**N, 3: (1, 0)}))
    assert model.table()["woe"][2] == 0


@quietly
def test_whole_points_keep_the_mean_score_and_reasons_start_from_the_mean():
    loans = optbin.datasets.make_credit(5000)
    model = optbin.obwoe(loans, "default")
    card, whole = (optbin.scorecard(model, loans, whole_points=it) for it in (False, True))
    assert whole.score(loans).mean() == pytest.approx(card.score(loans).mean(), abs=0.25)
    points = card.contributions(loans).to_numpy()
    lost = card.reasons(loans, top=1)["points_lost_1"].fill_null(0)
    assert lost.to_list() == pytest.approx((points.mean(axis=0) - points).max(axis=1).clip(0))


@quietly
def test_a_rank_is_no_id_and_a_rare_flag_is_not_constant():
    random = np.random.default_rng(0)
    x, flag = random.normal(size=5000), random.random(5000) < 0.02
    y = drawn(random, x + 2.5 * flag - 2)
    data = pl.DataFrame({"rank": pl.Series(x).rank("ordinal"), "flag": flag, "y": y})
    assert optbin.obwoe(data, "y").select(data).features == ["rank", "flag"]


def test_a_zone_that_is_an_offset_shows_in_tables():
    times = pd.Series(pd.date_range("2024-01-01", periods=400, tz="+05:30"))
    found = optbin.obwoe(pd.DataFrame({"t": times, "y": np.arange(400) > 250}), "y", "t")
    assert found.table("t")["upper"][0] == found["t"].cutpoints[0]


def test_warnings_of_unseen_levels_leave_no_growing_record():
    model = optbin.obwoe(rows(K), "y")
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("default")
        for at in range(3000):
            model.transform_row({"x": f"new{at}"})
        assert len(globals().get("__warningregistry__", {})) < 1500


def rows_of_table(model):
    return len(model.table())


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_pandas_table_is_made_in_a_forked_worker():
    model = optbin.obwoe(rows(K).to_pandas(), "y")
    assert rows_of_table(model) == 3
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(rows_of_table, (model,)).get(30) == 3
