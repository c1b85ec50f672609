"""A card does not depend on how its rows arrive."""

import numpy as np
import optbin
import polars as pl
import pytest
import statsmodels.api as sm
from optbin import _core
from optbin._backends import source
from polars.testing import assert_frame_equal
from support import assert_same_card

pytestmark = pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
OPTIONS = [
    {},
    {"weights": "w"},
    {"wrong_sign": "keep"},
    {"stepwise": "forward"},
    {"stepwise": "backward", "weights": "w", "max_features": 5},
]


@pytest.fixture(scope="module", params=[3_000, 150_000])
def data(request):
    loans = optbin.datasets.make_credit(request.param, seed=5)
    return loans.with_columns(w=np.random.default_rng(0).uniform(0.2, 3, len(loans)))


@pytest.fixture(scope="module")
def model(data):
    return optbin.obwoe(data.drop("w"), "default")


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_any_order_thread_count_and_batching_gives_the_same_card(data, model, options, monkeypatch):
    card = optbin.scorecard(model, data, **options)
    for rows in (data.sample(fraction=1, shuffle=True, seed=1), data.sort("default", "income")):
        assert_same_card(optbin.scorecard(model, rows, **options), card)
    monkeypatch.setattr(source, "BATCH_ROWS", (len(data) // 7,) * 2)
    assert_same_card(optbin.scorecard(model, data.lazy(), **options), card)
    _core.set_max_threads(1)
    try:
        assert optbin.scorecard(model, data, **options) == card
    finally:
        _core.set_max_threads(pl.thread_pool_size())


def test_coefficients_are_those_of_statsmodels_to_nine_digits(data, model):
    card = optbin.scorecard(model, data)
    woe = model.transform(data).select(f"{name}_woe" for name in card.features).to_numpy()
    wanted = sm.Logit(data["default"].to_numpy(), sm.add_constant(woe)).fit(disp=0, tol=1e-13)
    found = card.coefficients()
    assert found["coefficient"].to_numpy() == pytest.approx(wanted.params, abs=1e-9)
    assert found["std_error"].to_numpy() == pytest.approx(wanted.bse, abs=1e-9)


def test_a_lazy_frame_is_validated_as_in_memory(data, model, monkeypatch):
    card = optbin.scorecard(model, data[::2])
    monkeypatch.setattr(source, "BATCH_ROWS", (len(data) // 7,) * 2)
    found, wanted = (card.validate({"all": rows}, weights="w") for rows in (data.lazy(), data))
    for table in ("summary", "bands", "calibration", "cutoffs"):
        assert_frame_equal(getattr(found, table)(), getattr(wanted, table)(), rel_tol=1e-9)


def test_a_feature_may_have_more_slots_than_a_byte_holds():
    random = np.random.default_rng(0)
    x = random.integers(0, 256, 60_000)
    data = pl.DataFrame({"x": x, "y": random.random(len(x)) < 0.2 + x / 500})
    data = data.with_columns(pl.when(pl.int_range(pl.len()) >= 500).then("x"))
    model = optbin.from_bins(data, "y", cutpoints={"x": range(255)})
    assert model.table().height == 257
    rates = data.select(pl.col("y").mean().over("x"))["y"].to_numpy()
    assert optbin.scorecard(model, data).probability(data).to_numpy() == pytest.approx(rates)
