"""Fine classing, `update`, `exclude`, joined special bins and the p-values of neighbours."""

import numpy as np
import optbin
import polars as pl
import pytest
from statsmodels.stats.proportion import proportions_ztest
from support import S, rows


@pytest.fixture(scope="module")
def loans():
    return optbin.datasets.make_credit(8_000).select("age", "income", "housing", "default")


def test_quantile_bins_have_equal_rows_whatever_the_target():
    x = np.random.default_rng(0).lognormal(size=5_000)
    found = optbin.bin_feature(x, x > 3, algorithm="quantile", max_bins=50)
    assert found.table()["count"].to_list() == [100] * 50
    floored = optbin.bin_feature(x, x > 3, algorithm="quantile", max_bins=50, bin_cutoff=0.1)
    assert floored.table()["share"].min() >= 0.1


def test_update_searches_one_feature_and_keeps_the_rest(loans):
    model = optbin.obwoe(loans, "default", exclude="housing", bin_cutoff=0.1)
    assert model.features == ["age", "income"]
    edited = model.merge("income", [0, 1]).merge("age", [0, 1])
    updated = edited.update(loans, "age", max_bins=3, reason="fewer").update(loans, "housing")
    fresh = optbin.obwoe(loans, "default", max_bins=3, bin_cutoff=0.1)
    assert updated["age"].table().equals(fresh["age"].table())
    assert updated["age"].status == "ok" and updated["income"] == edited["income"]
    assert updated["housing"].groups == optbin.obwoe(loans, "default")["housing"].groups
    log = updated.edits().filter(action="update").select("change", "reason").rows()
    assert log == [("searched again with max_bins=3", "fewer"), ("added", None)]
    assert updated.update(loans.lazy(), "age", algorithm="mob")["age"].params["algorithm"] == "mob"
    with pytest.raises(ValueError, match="no column `hosing`"):
        optbin.obwoe(loans, "default", exclude="hosing")
    with pytest.raises(ValueError, match="is the target"):
        model.update(loans, "default")


def test_update_keeps_the_means_of_a_continuous_target_on_other_rows(loans):
    loans = loans.drop_nulls()
    model = optbin.obwoe(loans, "income", ["age", "housing"], target_type="continuous")
    rich = loans.filter(pl.col("income") > pl.col("income").median())
    wanted = optbin.obwoe(rich, "income", "age", target_type="continuous").table()["mean"]
    assert model.update(rich, "age").table("age")["mean"].to_numpy() == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("ids", "values", "counts"),
    [
        ([3, 4], [-999, -888], (40, 30)),
        ([4, 5], [-888, None], (45, 25)),
        ([3, 4, 5], [-999, None], (70, 50)),
    ],
)
def test_special_bins_can_be_merged(ids, values, counts, tmp_path):
    data = rows(S)
    optbin.obwoe(data, "y", special_values=[-999, -888]).merge("x", ids).save(tmp_path / "m.json")
    merged = optbin.load(tmp_path / "m.json")
    for model in (merged, merged.refit(data)):
        assert model.table().select("count_pos", "count_neg").row(ids[0]) == counts
        assert model["x"].transform(values, "index").tolist() == [ids[0]] * 2


def test_the_p_values_of_neighbours_are_statsmodels(loans):
    table = optbin.obwoe(loans, "default", "age").table(p_values=True)
    wanted = [
        proportions_ztest(table["count_pos"][at - 1 : at + 1], table["count"][at - 1 : at + 1])[1]
        for at in range(1, table.height)
    ]
    assert table["p_value"][0] is None
    assert table["p_value"][1:].to_list() == pytest.approx(wanted)
