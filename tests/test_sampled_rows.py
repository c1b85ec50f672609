"""Oversampled and clustered rows, against statsmodels and against the unweighted sample."""

import numpy as np
import optbin
import polars as pl
import pytest
import statsmodels.api as sm
from support import assert_same_card, drawn

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")


def sample(weight, n=3000):
    random = np.random.default_rng(0)
    x = random.normal(size=(n, 5))
    y = drawn(random, x @ [0.7, 0.4, 0.2, 0, 0] - 0.5)
    return pl.DataFrame(x).with_columns(y=y, w=np.where(y, 1, weight))


def design(card, data):
    woe = card.model.transform(data).select(f"{name}_woe" for name in card.features)
    return sm.add_constant(woe.to_numpy())


@pytest.mark.parametrize("weight", [5, 14, 13.94, 250])
def test_scaling_one_class_changes_no_test(weight):
    data = sample(weight)
    model, plain = optbin.obwoe(data, "y", weights="w"), optbin.obwoe(data.drop("w"), "y")
    assert model.select(data).features == plain.select(data).features
    cards = [optbin.scorecard(model, data, stepwise=True, weights=it) for it in ("w", False)]
    assert cards[0].features == cards[1].features
    table = optbin.obwoe(data, "y", "column_0", weights="w", min_events=200).table()
    assert table["real_rows"].sum() == pytest.approx(len(data))
    assert table["real_events"].min() >= 200
    assert table["count"].sum() == pytest.approx(data["w"].sum())


def test_a_missing_bin_of_few_weighted_rows_is_measured_by_its_real_rows():
    data = sample(250).with_columns(
        pl.when(~pl.col("y") | (pl.int_range(pl.len()) > 700)).then("column_0")
    )
    assert optbin.obwoe(data, "y", "column_0", weights="w").table()["woe"][-1] > 3


def test_errors_under_sampling_weights_are_sandwich_errors():
    data = sample(13.94)
    data = data.with_columns(pl.col("w") * np.random.default_rng(1).uniform(0.5, 2, len(data)))
    model = optbin.obwoe(data, "y", weights="w")
    card = optbin.scorecard(model, data)
    fit = sm.GLM(
        data["y"].to_numpy(), design(card, data), sm.families.Binomial(), var_weights=data["w"]
    ).fit(cov_type="HC0", tol=1e-13)
    assert card.coefficients()["std_error"][1:].to_list() == pytest.approx(fit.bse[1:], rel=0.01)
    assert_same_card(optbin.scorecard(model, data.lazy()), card)


def test_whole_weights_that_could_be_counts_or_amounts_need_their_type():
    data = sample(1).with_columns(w=pl.int_range(pl.len()) % 4)
    with pytest.raises(ValueError, match=r"`w`.*frequency.*sampling"):
        optbin.obwoe(data, "y", weights="w")
    filtered = optbin.obwoe(data.with_columns(pl.col("w") % 2), "y", weights="w")
    assert filtered.table().equals(optbin.obwoe(data[1::2].drop("w"), "y").table())


def test_rows_of_one_customer_count_as_one():
    once = sample(1, 1500).drop("w")
    noise = {f"noise{at}": np.random.default_rng(at).normal(size=1500) for at in range(20)}
    data = pl.concat([once.with_columns(**noise, customer=pl.int_range(pl.len()))] * 6)
    model = optbin.obwoe(data.drop("customer"), "y")
    kept = model.select(data, cluster="customer").features
    assert {"column_0", "column_1"} <= set(kept)
    assert len(set(kept) & set(noise)) <= 2 < len(set(model.select(data).features) & set(noise))
    card = optbin.scorecard(model, data, feature=kept, cluster="customer")
    fit = sm.Logit(data["y"].to_numpy(), design(card, data)).fit(
        cov_type="cluster", cov_kwds={"groups": data["customer"].to_numpy()}, disp=False
    )
    assert card.coefficients()["std_error"].to_list() == pytest.approx(fit.bse, rel=0.01)
