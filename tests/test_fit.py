"""The rules that hold for every fit: WoE, missing and special values, weights and targets."""

import math

import numpy as np
import optbin
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import BINARY_SETS, K, N, S, Z, real, rows, woe_and_iv

N_WOE = [-1.007641, -0.196710, 0.784119]


def close(expected):
    return pytest.approx(expected, abs=1e-6)


def test_woe_and_iv_follow_the_definition():
    table = optbin.obwoe(rows(N), "y").table()
    assert table["woe"].to_list() == close(N_WOE)
    assert table["iv"].sum() == close(0.506079)
    assert table.select("bin", "lower", "upper", "count_pos", "count_neg").rows() == [
        ("(-inf, 1]", -math.inf, 1, 10, 90),
        ("(1, 2]", 1, 2, 20, 80),
        ("(2, inf)", 2, math.inf, 40, 60),
    ]


def test_the_tables_have_their_documented_columns():
    model = optbin.obwoe(rows(N), "y")
    assert (
        " ".join(model.summary().columns)
        == "feature type algorithm n_bins total_iv iv_class ks gini trend status note"
    )
    assert " ".join(model.table().columns) == (
        "feature bin_id bin kind lower upper categories "
        "count count_pos count_neg event_rate share woe iv"
    )


@pytest.mark.parametrize("name", BINARY_SETS)
def test_the_table_equals_a_recount_of_the_transform(name):
    data = real(name)
    model = optbin.obwoe(data, "target", credibility=False)
    outputs = {"index": "bin_id", "bin": "bin", "woe": "woe", "event_rate": "event_rate"}
    frames = {output: model.transform(data, output) for output in outputs}
    for feature in model:
        found = data.select(
            "target", **{c: frames[o][f"{feature}_{o}"] for o, c in outputs.items()}
        )
        recount = found.group_by(*outputs.values()).agg(count=pl.len(), count_pos=pl.sum("target"))
        assert recount.sort("bin_id").rows() == model.table(feature).select(recount.columns).rows()


def test_ks_and_gini_are_those_of_the_woe_as_a_score():
    data = real("credit_approval")
    model, y = optbin.obwoe(data, "target"), data["target"].to_numpy()
    for feature, ks, gini in model.summary().select("feature", "ks", "gini").iter_rows():
        woe = model[feature].transform(data[feature])
        assert gini == pytest.approx(2 * roc_auc_score(y, woe) - 1, abs=1e-12)
        assert ks == pytest.approx(stats.ks_2samp(woe[y == 1], woe[y == 0]).statistic)


def test_missing_and_special_values_keep_their_measured_woe():
    found = optbin.obwoe(rows(S), "y", special_values=[-999, -888])["x"]
    assert found.transform([None, -999, -888, 1]) == close(
        [1.098612, 0.693147, 1.791759, -1.504077]
    )
    assert found.transform([math.nan]) == close([1.098612])
    assert found.table()["kind"].to_list() == ["regular"] * 3 + ["special"] * 2 + ["missing"]
    assert found.table()["count"].sum() == 420


@pytest.mark.parametrize(
    ("name", "feature", "special", "expected"),
    [
        ("adult", "workclass", [], (265, 2534, -1.101203)),
        ("bank_marketing", "pdays", [-1], (3384, 33570, -0.273276)),
    ],
)
def test_missing_and_special_values_of_real_data(name, feature, special, expected):
    table = optbin.obwoe(real(name), "target", feature, special_values=special).table()
    assert table.select("count_pos", "count_neg", "woe").row(-1) == close(expected)


def test_special_values_in_named_groups_and_among_levels():
    named = optbin.obwoe(rows(S), "y", special_values={"x": {"no file": [-999, -888]}})
    assert named.table().select("bin", "count_pos", "categories").row(3) == (
        "Special (no file)",
        40,
        ["-999", "-888"],
    )
    both = rows(S).with_columns(text=pl.col("x").cast(pl.String))
    table = optbin.obwoe(both, "y", special_values=[-999, "-888"]).table()
    assert table.filter(kind="special").select("feature", "count").rows() == [
        ("x", 50),
        ("text", 20),
    ]


@pytest.mark.parametrize("policy", ["nearest", "neutral", "worst"])
def test_missing_policies(policy):
    found = optbin.obwoe(rows({**N, None: (11, 39)}), "y", missing=policy)["x"]
    woe = {
        "nearest": woe_and_iv(20, 80, 81, 269)[0],
        "neutral": 0,
        "worst": woe_and_iv(40, 60, 81, 269)[0],
    }
    assert found.transform([None]) == close([woe[policy]])
    assert found.table().select("kind", "count_pos", "count_neg").row(-1) == ("missing", 11, 39)


@pytest.mark.parametrize(("counts", "value", "shown"), [(K, "z", '"z"'), (N, None, "null")])
def test_values_that_training_never_saw(counts, value, shown, tmp_path):
    def reloaded(policy):
        optbin.obwoe(rows(counts), "y", unseen=policy).save(tmp_path / "model.json")
        return optbin.load(tmp_path / "model.json")

    new = pl.DataFrame({"x": [value, value]})
    for policy, woe in [("neutral", 0.0), ("worst", 0.784119)]:
        with pytest.warns(optbin.OptbinWarning, match=f"`x`.*2 rows: {shown}") as caught:
            assert reloaded(policy).transform(new)["x_woe"].to_list() == close([woe, woe])
        assert len(caught) == 1 and caught[0].filename == __file__
    with pytest.warns(optbin.OptbinWarning):
        assert reloaded("neutral").transform(new, "index")["x_index"].to_list() == [-1, -1]
    with pytest.raises(ValueError, match=f"`x`.*{shown}"):
        reloaded("error").transform(new)


def test_a_special_value_that_training_never_saw_is_unseen():
    found = optbin.obwoe(rows(N), "y", special_values=[-999])["x"]
    with pytest.warns(optbin.OptbinWarning, match="-999"):
        assert found.transform(np.array([-999.0] * 40 + [-998])) == close([0] * 40 + [N_WOE[0]])


def test_one_defaulted_null_is_too_few_to_measure():
    data = rows({**N, None: (1, 0)})
    found = optbin.obwoe(data, "y")["x"]
    assert found.table().select("count", "woe").row(-1) == (1, 0.0)
    assert "too few to measure" in found.note
    worst = optbin.obwoe(data, "y", unseen="worst")["x"]
    assert worst.transform([None]) == worst.transform([3])
    heavy = np.where(data["x"].is_null(), 500.5, 1.0)
    assert optbin.obwoe(data, "y", weights=heavy)["x"].transform([None]) == [0.0]


def test_bins_with_one_class_have_a_finite_woe():
    no_events = optbin.obwoe(rows({"a": (0, 50), "b": (20, 80), "c": (40, 60)}), "y")["x"]
    assert no_events.n_bins == 3
    assert no_events.transform(["a"]) == close([-3.483666])
    table = optbin.obwoe(rows({**N, None: (20, 0)}), "y").table()
    assert table.select("event_rate", "woe").row(-1) == close((1, 4.636884))


def test_smoothing_adds_rows_to_every_bin():
    woe = optbin.obwoe(rows(N), "y", laplace_smoothing=2).table()["woe"].to_list()
    assert woe == close([woe_and_iv(e + 2, n + 2, 76, 236)[0] for e, n in N.values()])


@pytest.mark.parametrize(
    ("values", "status", "n_bins"),
    [([5.0] * 100, "constant", 1), ([None] * 100, "all_missing", 0), (["a"] * 100, "constant", 1)],
)
def test_columns_that_say_nothing(values, status, n_bins):
    found = optbin.bin_feature(pl.Series(values), np.arange(100) < 30)
    assert (found.status, found.n_bins, found.iv) == (status, n_bins, 0.0)
    assert (found.transform(values) == 0).all()


def test_a_separating_column_is_finite_and_flagged():
    found = optbin.bin_feature(np.arange(100), np.arange(100) >= 70)
    assert (found.cutpoints, found.status) == ([69], "separates")
    assert found.transform([0, 99]) == close(
        [woe_and_iv(0, 70, 30, 70)[0], woe_and_iv(30, 0, 30, 70)[0]]
    )


def test_fractional_weights_keep_shares_and_woe():
    data = rows(N).with_columns(w=pl.when(y=1).then(0.19).otherwise(1.0))
    table = optbin.obwoe(data, "y", weights="w").table()
    assert table["feature"].unique().to_list() == ["x"]
    assert table["count_pos"].to_list() == pytest.approx([1.9, 3.8, 7.6], rel=1e-11)
    assert table["woe"].to_list() == close(N_WOE)


def test_sampling_weights_count_as_their_effective_size():
    data = rows({**N, None: (5, 5)}).with_columns(w=1000)
    assert (
        optbin.obwoe(data, "y", weights="w", weight_type="frequency")["x"].transform([None])[0] > 1
    )
    assert optbin.obwoe(data, "y", weights="w", weight_type="sampling")["x"].transform([None]) == [
        0
    ]


def test_the_size_limit_counts_weight():
    collapsed = rows(Z).group_by("x", "y").len()
    weighted = optbin.obwoe(collapsed, "y", weights="len", weight_type="frequency", bin_cutoff=0.2)
    assert weighted.table().equals(optbin.obwoe(rows(Z), "y", bin_cutoff=0.2).table())


@pytest.mark.parametrize(("labels", "event"), [(["good", "bad"], "bad"), ([1, 2], 2), ([1, 0], 0)])
def test_targets_are_never_guessed(labels, event):
    data = rows(N).with_columns(pl.col("y").replace_strict([0, 1], labels))
    assert optbin.obwoe(data, "y", event=event).table()["woe"].to_list() == close(N_WOE)
    if event != 0:
        with pytest.raises(ValueError, match=r"`y`.*event="):
            optbin.obwoe(data, "y")


@pytest.mark.parametrize("dtype", [pl.Boolean, pl.Float32, pl.UInt64, pl.Int8, pl.Decimal(3, 1)])
def test_any_type_of_zero_and_one_is_a_target(dtype):
    data = rows(N).with_columns(pl.col("y").cast(dtype))
    assert optbin.obwoe(data, "y").table()["woe"].to_list() == close(N_WOE)


def test_a_target_taken_from_the_frame_is_no_feature():
    data = rows(N)
    for frame in (data, data.to_pandas(), data.to_arrow()):
        assert optbin.obwoe(frame, frame["y"]).features == ["x"]
    y = data["y"].to_numpy()
    for frame in (data, data.to_pandas(), data.to_arrow(), {"x": data["x"].to_numpy(), "y": y}):
        for target, kind in ((y, None), (y.astype(bool), None), (y.tolist(), "continuous")):
            with pytest.warns(optbin.OptbinWarning, match="`y`: skipped: it equals the target"):
                assert optbin.obwoe(frame, target, target_type=kind).features == ["x"]
    assert optbin.obwoe(data, y[::-1]).features == ["x", "y"]
    assert optbin.obwoe(data, y, ["x", "y"])["y"].status == "separates"


@pytest.mark.parametrize("code", [-999.9, 99_999_999])
def test_a_special_value_is_found_in_a_float32_column(code):
    data = rows({**{float(x): n for x, n in N.items()}, float(code): (25, 25)}, pl.Float32)
    woe = woe_and_iv(25, 25, 95, 255)[0]
    fits = [
        optbin.bin_feature(data["x"].to_numpy(), data["y"], special_values=[code]),
        *(
            optbin.obwoe(d, "y", special_values=[code])["x"]
            for d in (data, data.lazy(), data.to_arrow())
        ),
        optbin.obwoe(data.to_pandas(), "y", special_values={"x": {"code": code}})["x"],
    ]
    for found in fits:
        assert found.table(frame="polars").select("kind", "count").row(-1) == ("special", 50)
        assert [found.transform(x)[0] for x in (np.float32([code]), [code])] == close([woe, woe])


def test_levels_are_data():
    names = ["a,b", "", "nan", "Missing", "a", "b"]
    counts = {name: (10 + 12 * at, 90) for at, name in enumerate(names)}
    found = optbin.obwoe(rows({**counts, None: (30, 20)}), "y")["x"]
    assert found.groups == [[name] for name in names]
    assert found.table()["bin"].n_unique() == 7
    assert found.transform([*names, None], "index").tolist() == list(range(7))


def test_overrides_and_shared_options_reach_their_columns():
    loans = optbin.datasets.make_credit(5000)
    model = optbin.obwoe(
        loans,
        "default",
        monotonic_trend="valley",
        categorical=["term"],
        special_values=[-999],
        overrides={"income": {"max_bins": 2}},
    )
    assert (model["income"].params["max_bins"], model["age"].params["max_bins"]) == (2, 7)
    assert model["income"].n_bins == 2
    assert model["age"].trend == "valley"
    assert model["purpose"].params["monotonic_trend"] == "auto"
    assert sorted(level for group in model["term"].groups for level in group) == [
        12,
        24,
        36,
        48,
        60,
    ]


def test_models_print_and_escape():
    model = optbin.obwoe(rows({"<b>": (10, 90), "c": (40, 60)}), "y")
    assert "<b>" in repr(model["x"]) and f"{model['x'].iv:.4f}" in repr(model)
    assert "&lt;b&gt;" in model["x"]._repr_html_() and "<table>" in model._repr_html_()
