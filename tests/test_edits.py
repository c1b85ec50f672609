"""Edits by hand: exact counts, the same on every path, and recorded."""

import datetime as dt
import math
import pickle
import sqlite3
from contextlib import closing
from zoneinfo import ZoneInfo

import numpy as np
import optbin
import polars as pl
import pytest
from pytest import approx
from support import K, N, S, Z, real, rows, woe_and_iv

WOE_OF_N = [-1.007641, -0.196710, 0.784119]


def cut(counts, cutpoints, dtype=None, **options):
    data = rows(counts, dtype)
    return optbin.obwoe(data, "y", "x", **options).rebin("x", data, cutpoints=cutpoints)


def grouped(counts, groups, **options):
    data = rows(counts)
    return optbin.obwoe(data, "y", **options).rebin("x", data, groups=groups)


def with_specials():
    return cut(S, [1, 2], special_values=[-999, -888])


def counts_of(model, feature="x"):
    return model.table(feature).select("count_pos", "count_neg").rows()


def woe_on_every_path(model, values, tmp_path, dtype=None):
    data = pl.DataFrame({"x": pl.Series(values, dtype=dtype)})
    woe = model.transform(data)["x_woe"].to_list()
    model.save(tmp_path / "model.json")
    for again in (optbin.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert again.transform(data)["x_woe"].to_list() == woe
        assert again.edits().equals(model.edits())
    assert data.lazy().select(model.exprs()).collect()["x_woe"].to_list() == woe
    alone = np.float32(values) if dtype == pl.Float32 else data["x"]
    assert [model.transform_row({"x": value})["x_woe"] for value in alone] == woe
    assert model.table()["woe"].gather(model.transform(data, "index")["x_index"]).to_list() == woe
    return woe


def test_statistics_follow_an_edit():
    data = real("german_credit")
    model = optbin.obwoe(data, "target").rebin("duration", data, cutpoints=[12, 24])
    assert counts_of(model, "duration") == [(76, 283), (122, 289), (102, 128)]
    woe = model.table("duration")["woe"].to_list()
    assert woe == approx([-0.467416, -0.015108, 0.620240], abs=1e-6)
    assert model.summary().filter(feature="duration")["total_iv"][0] == approx(0.168117, abs=1e-6)


def test_an_edit_reaches_every_path_and_leaves_the_original(tmp_path):
    original = cut(N, [1, 2])
    edited = original.rebin("x", rows(N), cutpoints=[2], reason="policy")
    assert woe_on_every_path(edited, [1], tmp_path) == approx([-0.545017], abs=1e-6)
    assert woe_on_every_path(original, [1, 2, 3], tmp_path) == approx(WOE_OF_N, abs=1e-6)
    assert edited["x"].status == "edited"
    assert "cut at [2] (policy)" in edited.summary()["note"][0]
    last = edited.edits().row(-1, named=True)
    assert (last["step"], last["action"], last["reason"]) == (2, "rebin", "policy")
    assert (last["iv_before"], last["iv_after"]) == (original["x"].iv, edited["x"].iv)
    assert last["breaks"] is None


def test_manual_cuts_are_final_and_say_that_they_break_the_trend():
    model = cut(Z, [1, 2, 3, 4, 5], monotonic_trend="ascending")
    assert (model["x"].n_bins, model["x"].iv) == (6, approx(0.638922, abs=1e-6))
    assert model["x"].status == "breaks_limits"
    assert model.edits()["breaks"].to_list() == ["the ascending trend is broken"]
    mended = model.merge("x", [1, 2]).merge("x", [2, 3])
    assert (mended["x"].status, mended["x"].iv) == ("edited", approx(0.582975, abs=1e-6))


def test_the_trend_that_the_fit_found_is_watched_through_later_edits():
    model = cut(Z, [1, 2, 3, 4, 5]).merge("x", [3, 4])
    assert model.edits()["breaks"].to_list() == ["the ascending trend is broken"] * 2


@pytest.mark.parametrize(
    ("options", "cutpoints", "words"),
    [
        ({"max_bins": 2}, [1, 2], "max_bins=2 is broken: 3 bins"),
        ({}, [], "min_bins=2 is broken: 1 bin"),
        ({"bin_cutoff": 0.4}, [1], "bin_cutoff=0.4 is broken: bin 0 has 33.33%"),
        ({}, [1, 9], "bin 2 has 0.00%"),
    ],
)
def test_a_broken_limit_is_named(options, cutpoints, words):
    model = cut(N, cutpoints, **options)
    assert model["x"].cutpoints == cutpoints
    assert words in model["x"].note
    assert words in model.edits()["breaks"][0]


def test_a_group_without_events_stays_and_is_finite():
    model = grouped({"a": (0, 50), "b": (20, 80), "c": (40, 60)}, [["a"], ["b"], ["c"]])
    assert model.table()["woe"][0] == approx(-3.483666, abs=1e-6)


def test_labels_of_close_cuts_tell_the_truth(tmp_path):
    counts = dict(zip([0.0101, 0.0102, 0.0103], N.values(), strict=True))
    model = cut(counts, [0.0101, 0.0102])
    assert model.table()["bin"].to_list() == ["(-inf, 0.0101]", "(0.0101, 0.0102]", "(0.0102, inf)"]
    assert model.table()["count"].to_list() == [100] * 3
    assert woe_on_every_path(model, [0.0102], tmp_path) == approx([-0.196710], abs=1e-6)
    card = optbin.scorecard(model, rows(counts))
    score = 600 + 20 * math.log2(80 / 20 / 50)
    assert card.score({"x": [0.0102]}).to_list() == approx([score], abs=1e-4)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data (x REAL)")
        database.execute("INSERT INTO data VALUES (?)", [0.0102])
        for fitted, wanted in ((model, -0.196710), (card, score)):
            found = database.execute(fitted.to_sql("sqlite", keep=False)).fetchall()
            assert found == [(approx(wanted, abs=1e-6),)]


def test_float32_meets_a_given_cut_at_its_own_width(tmp_path):
    model = cut(dict(zip([0.1, 0.2, 0.3], N.values(), strict=True)), [0.1, 0.2])
    assert woe_on_every_path(model, [0.1], tmp_path, pl.Float32) == approx([-1.007641], abs=1e-6)
    assert woe_on_every_path(model, [0.1], tmp_path) == approx([-1.007641], abs=1e-6)


def test_missing_and_special_bins_survive_a_rebin(tmp_path):
    woe = woe_on_every_path(with_specials(), [None, -999, -888, 1], tmp_path)
    assert woe == approx([1.098612, 0.693147, 1.791759, -1.504077], abs=1e-6)


def test_awkward_levels_are_regrouped_as_they_are(tmp_path):
    names = ["owner's, joint", "missing", "007"]
    model = grouped({**dict(zip(names, K.values(), strict=True)), None: (30, 20)}, names)
    woe = woe_on_every_path(model, [*names, None], tmp_path)
    assert woe == approx([-1.280934, -0.470004, 0.510826, 1.321756], abs=1e-6)


def test_numbers_can_be_regrouped_as_levels_and_cut_again():
    model = grouped(N, [[1, 3], [2.0]])
    assert (model["x"].type, counts_of(model)) == ("categorical", [(50, 150), (20, 80)])
    assert counts_of(model.rebin("x", rows(N), cutpoints=[2])) == [(30, 170), (40, 60)]


def test_integers_past_2_to_the_53_are_cut_exactly():
    model = cut({2**60 + value: counts for value, counts in N.items()}, [2**60 + 1])
    assert (model["x"].cutpoints, counts_of(model)) == ([2**60 + 1], [(10, 90), (60, 140)])


def test_fractional_weights_reach_an_edit():
    data = rows(N).with_columns(w=pl.when(y=1).then(0.19).otherwise(1))
    model = optbin.obwoe(data, "y", weights="w").rebin("x", data, cutpoints=[1, 2])
    assert model.table()["count_pos"].to_list() == approx([1.9, 3.8, 7.6])
    assert model.table()["woe"].to_list() == approx(WOE_OF_N, abs=1e-6)
    with pytest.raises(ValueError, match=r"no column `w`.*weights=False"):
        model.rebin("x", rows(N), cutpoints=[1])
    assert counts_of(model.rebin("x", rows(N), cutpoints=[1], weights=False))[0] == (10, 90)


def test_a_target_or_weights_that_had_no_name_must_be_given_again():
    data, y = rows(N).drop("y"), rows(N)["y"].to_numpy()
    model = optbin.obwoe(data, y, weights=np.full(300, 2))
    with pytest.raises(ValueError, match="pass target="):
        model.rebin("x", data, cutpoints=[1])
    with pytest.raises(ValueError, match="pass weights="):
        model.rebin("x", data, cutpoints=[1], target=y)
    with pytest.raises(ValueError, match="has 300 rows but the target has 299"):
        model.rebin("x", data, cutpoints=[1], target=y[1:], weights=False)
    edited = model.rebin("x", data, cutpoints=[1], target=y, weights=np.full(300, 2))
    assert counts_of(edited)[0] == (20, 180)


def test_an_edit_on_other_rows_says_so():
    model = cut(N, [1, 2]).rebin("x", rows(Z), cutpoints=[3])
    assert model.edits()["change"][-1] == "cut at [3], counted on 600 rows in place of 300"


def test_merge_adds_counts_and_takes_a_missing_bin_along(tmp_path):
    model = with_specials().merge("x", [5, 2, 1], reason="alike")
    assert counts_of(model) == [(10, 90), (90, 160), (25, 25), (15, 5)]
    assert model.table()["bin"][1] == "(1, inf) + Missing"
    expected = woe_and_iv(90, 160, 140, 280)[0]
    assert woe_on_every_path(model, [2, 3, None], tmp_path) == approx([expected] * 3)


def test_groups_that_are_not_neighbours_merge():
    model = grouped({**K, "d": (5, 5), None: (9, 21)}, list("abcd")).move("x", None, into=1)
    merged = model.merge("x", [3, 0, 2])
    assert merged["x"].groups == [["a", "c", "d"], ["b"]]
    assert counts_of(merged) == [(55, 155), (29, 101)]


def test_special_values_move_into_a_bin_and_back(tmp_path):
    model = with_specials()
    moved = model.move("x", -999, into=0, reason="never asked")
    assert counts_of(moved) == [(35, 115), (20, 80), (40, 60), (15, 5), (30, 20)]
    expected = woe_and_iv(35, 115, 140, 280)[0]
    assert woe_on_every_path(moved, [1, -999], tmp_path) == approx([expected] * 2)
    assert moved.move("x", -999, into=None).table().equals(model.table())
    named = cut(S, [1, 2], special_values={"x": {"codes": [-999, -888]}})
    assert counts_of(named.move("x", "codes", into=2))[2] == (80, 90)


@pytest.mark.parametrize(
    ("bins", "groups", "value", "words"),
    [
        ([3, 4], {"-999, -888": [-999, -888]}, -888, "-999, -888 were merged"),
        ([4, 5], {"-999": [-999], "-888": [-888, None]}, None, "and the missing values were"),
    ],
)
def test_merged_special_values_stay_one_group(bins, groups, value, words):
    merged = with_specials().merge("x", bins)
    assert merged["x"].params["special_values"] == groups
    assert counts_of(cut(S, [1, 2], special_values={"x": groups})) == counts_of(merged)
    with pytest.raises(ValueError, match=f"column `x`.*{words}.*update"):
        merged.move("x", value, into=None)
    back = merged.move("x", value, into=0).move("x", value, into=None)
    assert counts_of(back) == counts_of(merged)
    parted = merged.update(rows(S), "x", special_values=[-999, -888])
    assert counts_of(parted)[-3:] == [(25, 25), (15, 5), (30, 20)]


def test_missing_values_that_the_fit_never_saw_can_be_given_a_bin(tmp_path):
    model = cut(N, [1, 2], unseen="error").move("x", math.nan, into=2).refit(rows(N))
    assert woe_on_every_path(model, [None, 3], tmp_path) == approx([0.784119] * 2, abs=1e-6)


def test_a_move_sticks_through_later_edits():
    model, data = with_specials().move("x", None, into=2), rows(S)
    assert model.merge("x", [0, 1]).table()["bin"][1] == "(2, inf) + Missing"
    wider = model.rebin("x", data, cutpoints=[1])
    assert counts_of(wider)[:2] == [(10, 90), (90, 160)]
    assert "with the missing values in (1, inf)" in wider.edits()["change"][-1]
    assert counts_of(wider.split("x", data, 1)) == counts_of(model)
    assert counts_of(model.refit(data)) == counts_of(model)


@pytest.mark.parametrize("seed", range(5))
def test_split_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=6000).round(3)
    y = random.random(6000) < 0.3 + 0.1 * np.sin(3 * x)
    data = {"x": x, "y": y}
    model = optbin.from_bins(data, "y", cutpoints={"x": [-0.5, 1]}, monotonic_trend="none")
    inside = (x > -0.5) & (x <= 1)

    def gain(at):
        parts = [y[inside & (x <= at)], y[inside & (x > at)]]
        if min(map(len, parts)) < 300:
            return 0
        return sum(woe_and_iv(p.sum(), (~p).sum(), y.sum(), (~y).sum())[1] for p in parts)

    split = model.split("x", data, 1)
    assert split["x"].cutpoints[::2] == [-0.5, 1]
    assert split.table()["iv"][1:3].sum() == approx(max(map(gain, np.unique(x[inside]))))


@pytest.mark.parametrize("digits", [1, 8])
@pytest.mark.parametrize("target_type", ["binary", "continuous"])
def test_a_split_of_many_rows_counts_them_exactly(target_type, digits):
    random = np.random.default_rng(digits)
    x, weights = random.normal(size=90_000).round(digits), random.integers(0, 4, 90_000)
    y = (random.random(len(x)) < 0.3 + 0.1 * np.sin(3 * x)) + 5 * (target_type == "continuous")
    x[:900], x[900:1500] = np.nan, -999
    data = pl.DataFrame({"x": x, "y": y, "w": weights})
    options = {"weight_type": "frequency", "target_type": target_type, "special_values": [-999]}
    model = optbin.obwoe(data, "y", weights="w", **options)
    model = model.rebin("x", data, cutpoints=[-0.51234, 1.01234, 3.21])
    split = model.split("x", data, 1)
    cuts = split["x"].cutpoints
    bins = np.select([np.isnan(x), x == -999], [6, 5], np.searchsorted(cuts, x))
    assert -0.51234 < cuts[1] < 1.01234
    assert split.table()["count"].to_list() == np.bincount(bins, weights).tolist()
    assert split.table().equals(model.rebin("x", data, cutpoints=cuts).table())


def test_split_prefers_a_cut_that_keeps_the_trend():
    counts = {1: (20, 80), 2: (5, 95), 3: (45, 55), 4: (50, 50), 5: (80, 20)}
    free = cut(counts, [1, 4], monotonic_trend="none").split("x", rows(counts), 1)
    held = cut(counts, [1, 4], monotonic_trend="ascending").split("x", rows(counts), 1)
    assert (free["x"].cutpoints, held["x"].cutpoints) == ([1, 2, 4], [1, 3, 4])
    assert held.edits().row(-1)[2:4] == ("split", "split at 3")


def test_a_group_splits_by_the_rates_of_its_levels():
    counts = {"a": (10, 90), "b": (50, 50), "c": (12, 88), "d": (45, 55), "e": (70, 30)}
    model = grouped(counts, [["e"], list("abcd")]).split("x", rows(counts), 1)
    assert model["x"].groups == [["e"], ["a", "c"], ["b", "d"]]
    assert model.edits()["change"][-1] == "split into a, c | b, d"


def test_a_model_from_given_bins_alone():
    data = rows(N).with_columns(level=rows(K)["x"], y=pl.col("y") + 1)
    model = optbin.from_bins(
        data, "y", cutpoints={"x": [1, 2]}, groups={"level": ["a", "b", "c"]}, event=2, reason="v3"
    )
    assert model.table()["woe"].to_list() == approx(WOE_OF_N * 2, abs=1e-6)
    assert model.summary()["algorithm"].to_list() == ["manual"] * 2
    assert model.edits().select("action", "reason", "iv_before").row(0) == ("given", "v3", None)
    with pytest.raises(ValueError, match="`x` has both"):
        optbin.from_bins(data, "y", cutpoints={"x": [1]}, groups={"x": [1, 2, 3]})
    with pytest.raises(TypeError, match="`cutpoints` must be"):
        optbin.from_bins(data, "y", cutpoints=[1])


def test_refit_keeps_the_bins_and_measures_anew():
    later = {1: (15, 35), 2: (20, 80), 3: (15, 135), None: (10, 20)}
    model = cut(N, [1, 2]).refit(rows(later).rename({"y": "bad"}), target="bad", reason="2025")
    assert (model["x"].cutpoints, counts_of(model)) == ([1, 2], list(later.values()))
    expected = [woe_and_iv(*counts, 60, 270)[0] for counts in later.values()]
    assert model.table()["woe"].to_list() == approx(expected)
    assert model.edits()["breaks"][-1] == "the ascending trend is broken"
    assert model.psi(rows(later))["psi"][0] == 0
    assert counts_of(model.refit(rows(N).rename({"y": "bad"}))) == list(N.values())


def test_refit_tells_of_levels_that_have_no_bin():
    later = rows({**K, "z": (3, 4)})
    with pytest.warns(optbin.OptbinWarning, match='left out 7 rows.*"z"'):
        model = grouped(K, list("abc")).refit(later)
    assert counts_of(model) == list(K.values())
    assert "left out" not in model.refit(rows(K))["x"].note
    with pytest.raises(ValueError, match='"z"'):
        grouped(K, list("abc"), unseen="error").refit(later)


def test_edits_of_a_continuous_target_follow_a_shifted_mean():
    random = np.random.default_rng(0)
    x = np.repeat([1, 2, 3, 4], 100)
    data = pl.DataFrame({"x": x, "y": 1000 + x**2 + random.normal(size=400), "w": 1 + x % 2})
    model = optbin.obwoe(data, "y", target_type="continuous", weights="w", weight_type="frequency")
    later = data.with_columns(pl.col("y") - 3000)
    for edited, source in [
        (model.rebin("x", data, cutpoints=[1, 2]).merge("x", [0, 1]), data),
        (model.rebin("x", data, cutpoints=[]).split("x", data, 0).refit(later), later),
    ]:
        parts = [source[:200], source[200:]]
        means = [np.average(part["y"], weights=part["w"]) for part in parts]
        assert edited["x"].cutpoints == [2]
        assert edited.table()["mean"].to_list() == approx(means, rel=1e-12)


def test_edits_of_a_multiclass_target():
    data = pl.DataFrame(
        {"x": np.repeat([1, 2, 3], 60), "y": list("aab" * 20 + "abc" * 20 + "bcc" * 20)}
    )
    model = optbin.obwoe(data, "y", target_type="multiclass").rebin("x", data, cutpoints=[2])
    assert model.table().select("count_a", "count_b", "count_c").rows() == [
        (60, 40, 20),
        (0, 20, 40),
    ]
    assert model.split("x", data, 0)["x"].cutpoints == [1, 2]
    with pytest.raises(ValueError, match="lack a class"):
        model.refit(data.filter(pl.col("y") != "c"))


@pytest.mark.parametrize(
    ("edit", "error", "words"),
    [
        (
            lambda m, d: m.rebin("x", d, cutpoints=[2, 1]),
            ValueError,
            "2 and 1 are not in ascending",
        ),
        (lambda m, d: m.rebin("x", d, cutpoints=[1, 1.0]), ValueError, "1 and 1 are repeated"),
        (lambda m, d: m.rebin("x", d, cutpoints=[1, math.inf]), ValueError, "inf is not finite"),
        (lambda m, d: m.rebin("x", d, cutpoints=[math.nan]), ValueError, "nan is not a finite"),
        (lambda m, d: m.rebin("x", d, cutpoints=[None]), ValueError, "None is not a finite"),
        (lambda m, d: m.rebin("x", d, cutpoints=["1"]), TypeError, '"1" is not of the column'),
        (lambda m, d: m.rebin("x", d, cutpoints=2), TypeError, "must be a list, not 2"),
        (lambda m, d: m.rebin("x", d, cutpoints=range(300)), ValueError, "limit is 256"),
        (lambda m, d: m.rebin("x", d), ValueError, "either cutpoints= or groups="),
        (lambda m, d: m.rebin("x", d, groups=[[1, 2], [2, 3]]), ValueError, "2 is in two bins"),
        (lambda m, d: m.rebin("x", d, groups=[[1], [3]]), ValueError, "omit 2"),
        (lambda m, d: m.rebin("x", d, groups=[[1, 2, 3], []]), ValueError, "group 1 has no level"),
        (lambda m, d: m.rebin("x", d, groups=[[1, 2], [3, None]]), ValueError, r"move\(\)"),
        (lambda m, d: m.rebin("x", d, groups=[[1, 2], [3, -999]]), ValueError, "-999 is a special"),
        (lambda m, d: m.merge("x", [0, 2]), ValueError, "0 and 2 are not neighbours"),
        (lambda m, d: m.merge("x", [0, 9]), ValueError, "no bin 9"),
        (lambda m, d: m.merge("x", [0, -1]), ValueError, "no bin -1"),
        (lambda m, d: m.merge("x", [0, 10**30]), ValueError, "no bin 1000"),
        (lambda m, d: m.merge("x", [1, 1]), ValueError, "bin 1 is listed twice"),
        (lambda m, d: m.merge("x", [1]), ValueError, "two bins or more"),
        (lambda m, d: m.merge("x", [0, 1.5]), TypeError, "1.5 is not a bin id"),
        (lambda m, d: m.split("x", d, 0), ValueError, "bin 0.*no two values"),
        (lambda m, d: m.split("x", d, 5), ValueError, r"bin 5 \(Missing\) is not a regular"),
        (lambda m, d: m.move("x", 2, into=0), ValueError, "2 is not one of its special values"),
        (lambda m, d: m.move("x", None, into=3), ValueError, "bin 3.*not a regular"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(edit, error, words):
    model = with_specials()
    with pytest.raises(error, match=f"`x`.*{words}"):
        edit(model, rows(S))
    assert model == with_specials()


def test_an_unknown_feature_and_a_level_left_out_of_the_groups_are_named():
    model = grouped(K, list("abc"))
    with pytest.raises(ValueError, match="no feature `xx`; did you mean `x`"):
        model.merge("xx", [0, 1])
    with pytest.raises(ValueError, match='omit "c"'):
        model.rebin("x", rows({"a": (5, 5), "b": (1, 9)}), groups=["a", "b"])
    with pytest.raises(TypeError, match="text has no cuts"):
        model.rebin("x", rows(K), cutpoints=["a"])


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_cut_in_time_must_match_the_columns_zone(zone):
    own, other = (ZoneInfo(zone), None) if zone else (None, dt.timezone.utc)
    counts = {dt.datetime(2024, 1, 1, hour, tzinfo=own): pair for hour, pair in N.items()}
    dtype, moment = pl.Datetime("us", zone), dt.datetime(2024, 1, 1, 2)
    model = cut(counts, [moment.replace(tzinfo=own)], dtype)
    assert counts_of(model) == [(30, 170), (40, 60)]
    with pytest.raises(TypeError, match=r"`x`.*time zone"):
        cut(counts, [moment.replace(tzinfo=other)], dtype)
    with pytest.raises(TypeError, match="2024-01-01 is a date"):
        cut(counts, [moment.date()], dtype)
    for options in (
        {"special_values": [moment.replace(tzinfo=other)]},
        {"keep_cuts": [moment.replace(tzinfo=other)]},
    ):
        with pytest.raises(TypeError, match=r"`x`.*time zone"):
            optbin.obwoe(rows(counts, dtype), "y", "x", **options)


@pytest.mark.parametrize(
    ("options", "cutpoints", "breaks"),
    [
        ({"min_events": 15}, [1, 2], "min_events=15 is broken: bin 0 has 10"),
        ({"min_non_events": 70}, [1, 2], "min_non_events=70 is broken: bin 2 has 60"),
        ({"max_bin_share": 0.5}, [1], "max_bin_share=0.5 is broken: bin 1 has 66.67%"),
        ({"min_woe_gap": 0.9}, [1, 2], "min_woe_gap=0.9 is broken: bins 0 and 1 differ by 0.811"),
        ({"max_p_value": 0.01}, [1, 2], "max_p_value=0.01 is broken: bins 0 and 1 have p = 0.048"),
        ({"keep_cuts": [1]}, [2], "keep_cuts is broken: no cut at 1"),
        ({"cut_step": 2}, [1, 2], "cut_step=2 is broken: a cut at 1"),
        ({"allowed_cuts": [1.5]}, [1.5, 2], "allowed_cuts is broken: a cut at 2"),
        ({"min_events": 10, "cut_step": 0.1, "max_p_value": 0.05}, [1.3, 2], None),
    ],
)
def test_a_broken_constraint_is_named(options, cutpoints, breaks):
    assert cut(N, cutpoints, **options).edits()["breaks"][0] == breaks


def test_a_given_order_of_levels_is_watched_and_guides_a_split():
    model = grouped(K, [["a", "c"], ["b"]], level_order=list("abc"), monotonic_trend="none")
    assert model.edits()["breaks"][0] == 'level_order is broken: "b" comes after "c"'
    model = grouped(K, [list("bac")], level_order=list("acb"), monotonic_trend="none")
    assert model.split("x", rows(K), 0)["x"].groups == [["a"], ["b", "c"]]


def test_a_split_keeps_to_round_values():
    data = optbin.datasets.make_credit()
    model = optbin.obwoe(data, "default", "income", max_bins=2, cut_step=5000)
    cuts = model.split("income", data, 1)["income"].cutpoints
    assert [cut % 5000 for cut in cuts] == [0, 0]


def test_a_column_that_was_all_missing_can_be_given_bins():
    model = optbin.obwoe(rows({math.nan: (5, 5)}), "y").rebin("x", rows(N), cutpoints=[])
    assert counts_of(model) == [(70, 230)]


@pytest.mark.parametrize("label", [int, np.int64, float, lambda at: ("loan", at)])
def test_a_refit_and_a_scorecard_remember_columns_whose_labels_are_not_text(label):
    x, y = rows(N).to_numpy().T
    data = {"x": x, label(2): y, label(3): np.full(300, 2)}
    model, roles = cut(N, [1, 2]), {"target": label(2), "weights": label(3)}
    again = model.refit(data, **roles).refit(data)
    assert counts_of(again) == [(20, 180), (40, 160), (80, 120)]
    summary = optbin.scorecard(model, data, **roles).validate({"again": data}).summary()
    assert summary["count_pos"].to_list() == [140, 140]
