"""Engines as a user reaches them: parameters, functions, errors and the catalogue."""

import inspect
import itertools
import math
import runpy

import numpy as np
import optbin
import polars as pl
import pytest
from engine_cases import ENGINES, each_engine, fit, generated, label, target_for
from support import ROOT, K, N, expected, real, rows

#: For each parameter, a value far from its default, and one outside its range.
VALUES = {
    "divergence_method": ("sc", "cosine"),
    "bin_method": ("woe1", "woe2"),
    "max_iterations": (1, 0),
    "convergence_threshold": (0.5, 0),
    "polynomial_degree": (8, 11),
    "sketch_k": (10, 9),
    "init_method": ("equal_width", "width"),
    "chi_merge_threshold": (1e-12, 1),
    "use_chi2_algorithm": (True, "yes"),
    "nbins": (3, 1),
    "min_bin": (250, -1),
    "woe_delta": (0.8, -0.1),
    "alpha": (30, -1),
    "sketch_width": (100, 99),
    "sketch_depth": (3, 2),
    "initial_temperature": (1e-4, 0),
    "cooling_rate": (0.5, 1),
    "adaptive_cooling": (False, 0.5),
    "seed": (7, -1),
    "prior_strength": (30, 0),
    "credible_level": (0.5, 1),
    "bin_penalty": (10, -1),
    "criterion": ("evidence", "aic"),
    "se_rule": (3, -1),
}
#: Settings under which a parameter has something to decide.
SETTINGS = {
    "sketch_width": {"bin_cutoff": 0.01},
    "sketch_depth": {"bin_cutoff": 0.02, "sketch_width": 100},
    "adaptive_cooling": {"initial_temperature": 0.01, "cooling_rate": 0.95},
    "convergence_threshold": {"initial_temperature": 0.01},
}
OWN = [
    pytest.param(entry, own, id=f"{label(entry)}-{own['name']}")
    for entry in ENGINES
    if entry["algorithm"] != "optimal"
    for own in entry["parameters"]
]


def changes(engine, base, changed):
    columns = [*generated(engine["kind"], 9000).values(), *generated(engine["kind"], 300).values()]
    return any(
        not fit(engine, x, y, **base).table().equals(fit(engine, x, y, **base | changed).table())
        for x, y in columns
    )


@pytest.mark.parametrize(("engine", "parameter"), OWN)
def test_every_parameter_changes_the_result(engine, parameter):
    name = parameter["name"]
    base = SETTINGS.get(name, {}) if engine["kind"] == "categorical" else {}
    assert changes(engine, base, {name: VALUES[name][0]})
    x, y = generated(engine["kind"], 300)["missing"]
    assert fit(engine, x, y, **{name: VALUES[name][0]}).params[name] == VALUES[name][0]


@each_engine(lambda entry: entry["algorithm"] != "optimal")
def test_every_shared_limit_changes_the_result(engine):
    for changed in (
        {"max_bins": 2},
        {"bin_cutoff": 0.3},
        {"max_n_prebins": 3},
        {"laplace_smoothing": 5},
        {"monotonic_trend": "descending"},
    ):
        assert changes(engine, {}, changed), changed


@pytest.mark.parametrize(("engine", "parameter"), OWN)
def test_a_value_out_of_range_gets_the_range(engine, parameter):
    name = parameter["name"]
    for wrong in (VALUES[name][1], math.nan):
        with pytest.raises(ValueError, match=f"`{name}` must be {parameter['range']}, not"):
            fit(engine, [1, 2, 3, 4], [0, 1, 0, 1], **{name: wrong})


def test_an_unknown_parameter_gets_a_hint():
    data = rows(N)
    with pytest.raises(ValueError, match="did you mean `divergence_method`"):
        optbin.obwoe(data, "y", algorithm="dmiv", divergence="kl")
    with pytest.raises(ValueError, match="belongs to numerical `dmiv`, categorical `dmiv`"):
        optbin.obwoe(data, "y", algorithm="jedi", divergence_method="kl")
    with pytest.raises(ValueError, match="did you mean `monotonic_trend`"):
        optbin.engines.ob_numerical_bb(data["y"], data["x"], is_monotonic=False)
    with pytest.raises(ValueError, match="no algorithm `jedy`; did you mean `jedi`"):
        optbin.obwoe(data, "y", algorithm="jedy")


def test_parameters_that_contradict_each_other_are_refused():
    with pytest.raises(ValueError, match="`chi_merge_threshold` would do nothing"):
        optbin.obwoe(
            rows(N), "y", algorithm="cm", use_chi2_algorithm=True, chi_merge_threshold=0.05
        )
    with pytest.raises(ValueError, match=r"`alpha` \(1\) is another name for `laplace_smoothing`"):
        optbin.obwoe(rows(K), "y", algorithm="sblp", alpha=1, laplace_smoothing=2)
    assert optbin.obwoe(rows(N), "y", algorithm="cm")["x"].params["chi_merge_threshold"] == 0.05
    assert (
        optbin.obwoe(rows(K), "y", algorithm="sblp", alpha=2)["x"].params["laplace_smoothing"] == 2
    )


def test_an_engine_names_those_that_take_what_it_cannot():
    numbers, levels = rows(N), rows(K)
    with pytest.raises(TypeError, match=r"`ewb` can't bin a categorical feature; use one of .*gmb"):
        optbin.bin_feature(levels["x"], levels["y"], algorithm="ewb")
    with pytest.raises(TypeError, match=r"`sab` can't bin a numerical feature; use one of .*ewb"):
        optbin.bin_feature(numbers["x"], numbers["y"], algorithm="sab")
    with pytest.raises(TypeError, match="use ob_categorical_jedi"):
        optbin.engines.ob_numerical_jedi(levels["y"], levels["x"])
    with pytest.raises(
        ValueError, match=r"can't take a multiclass target; use optimal, jedi_mwoe, quantile$"
    ):
        optbin.bin_feature(numbers["y"], numbers["x"], algorithm="mob", target_type="multiclass")
    with pytest.raises(ValueError, match=r"3 classes.*jedi_mwoe"):
        optbin.bin_feature(numbers["y"], numbers["x"], algorithm="mob")
    with pytest.raises(ValueError, match=r"can't take a continuous target; use optimal, quantile$"):
        optbin.bin_feature(numbers["y"], numbers["x"], algorithm="ir", target_type="continuous")


def test_columns_of_the_other_kind_use_optimal():
    data = rows(N).with_columns(level=rows(K)["x"])
    model = optbin.obwoe(data, "y", algorithm="kmb", max_iterations=5)
    assert model.summary()["algorithm"].to_list() == ["kmb", "optimal"]


def test_the_catalogue_lists_every_engine():
    catalogue = optbin.algorithms()
    assert catalogue.columns[:5] == ["algorithm", "kind", "mechanism", "exact", "parameters"]
    ported = catalogue.filter(~pl.col("algorithm").is_in(["optimal", "binary_cut", "quantile"]))
    assert dict(ported["kind"].value_counts().rows()) == {"numerical": 22, "categorical": 17}
    names = {f"ob_{kind}_{name}" for name, kind in ported.select("algorithm", "kind").rows()}
    assert names == set(optbin.engines.__all__)
    holding = {"jedi", "jedi_mwoe", "oslp", "mblp", "ir", "udt", "fast_mdlp", "kmb", "ldb", "lpdb"}
    assert set(catalogue.filter("needs_distinct")["algorithm"]) == holding
    assert optbin.algorithms(frame="pandas").shape == catalogue.shape


@pytest.mark.parametrize("kind", ["numerical", "categorical"])
def test_only_engines_that_the_catalogue_calls_the_same_agree_everywhere(kind):
    def results(engine):
        settings = [{}, {"min_bins": 3, "max_bins": 4, "bin_cutoff": 0.02}]
        cases = itertools.product(generated(kind, 9000).values(), settings)
        fits = [fit(engine, x, y, **limits) for (x, y), limits in cases]
        return [(found.cutpoints, found.groups) for found in fits]

    found = {entry["algorithm"]: results(entry) for entry in ENGINES if entry["kind"] == kind}
    same = {(a, b) for a, b in itertools.combinations(found, 2) if found[a] == found[b]}
    declared = {
        (e["same_as"], e["algorithm"]) for e in ENGINES if e["kind"] == kind and e["same_as"]
    }
    # With two classes there is only one to make monotone.
    assert same == declared | ({("jedi", "jedi_mwoe")} if kind == "numerical" else set())


def test_dmiv_with_the_j_divergence_is_bb():
    for x, y in generated("numerical", 9000).values():
        dmiv = optbin.bin_feature(x, y, algorithm="dmiv", divergence_method="klj")
        assert dmiv.cutpoints == optbin.bin_feature(x, y, algorithm="bb").cutpoints


def test_generated_files_are_up_to_date():
    for path, text in runpy.run_path(ROOT / "scripts/generate_engines.py")["files"]().items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/generate_engines.py"


@each_engine(lambda entry: entry["algorithm"] not in ("optimal", "binary_cut", "quantile"))
def test_each_function_runs_its_engine_under_the_r_defaults(engine):
    function = getattr(optbin.engines, f"ob_{engine['kind']}_{engine['algorithm']}")
    x, y = generated("numerical", 9000)["small integers"]
    least = 2 if engine["algorithm"] == "fast_mdlp" else 3
    expected = fit(engine, x, y, min_bins=least, max_bins=5, bin_cutoff=0.05, special_values=[0])
    found = function(target=y, feature=x, special_values=[0])
    assert found.params == expected.params and found.table().equals(expected.table())
    for parameter in engine["parameters"]:
        assert (
            inspect.signature(function).parameters[parameter["name"]].default
            == parameter["default"]
        )
        assert parameter["name"] in function.__doc__


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_woe1_reports_log_odds_on_every_path(smoothing, tmp_path):
    data = rows({**K, None: (30, 20)})
    options = {"algorithm": "dmiv", "laplace_smoothing": smoothing}
    plain, model = (optbin.obwoe(data, "y", bin_method=way, **options) for way in ("woe", "woe1"))
    expected = [math.log((e + smoothing) / (n + smoothing)) for e, n in [*K.values(), (30, 20)]]
    assert model.table()["woe"].to_list() == pytest.approx(expected)
    assert model.table().drop("woe").equals(plain.table().drop("woe"))
    model.save(tmp_path / "model.json")
    with pytest.warns(optbin.OptbinWarning, match="They get the overall log-odds"):
        scored = optbin.load(tmp_path / "model.json")["x"].transform(["a", None, "new"])
    overall = math.log((100 + 4 * smoothing) / (250 + 4 * smoothing))
    assert scored == pytest.approx([expected[0], expected[3], overall])


@pytest.mark.parametrize("kind", ["numerical", "categorical"])
def test_jedi_mwoe_gives_a_woe_per_class_on_every_path(kind, tmp_path):
    random = np.random.default_rng(0)
    x = random.integers(0, 12, 6000)
    grade = np.array(["high", "low", "mid"])[np.digitize(x + random.normal(0, 4, 6000), [6, 12])]
    data = pl.DataFrame({"x": x if kind == "numerical" else [f"v{v}" for v in x], "grade": grade})
    optbin.obwoe(data, "grade", algorithm="jedi_mwoe", min_bins=3).save(tmp_path / "model.json")
    model = optbin.load(tmp_path / "model.json")
    ids, woe, table = model["x"].transform(data["x"], "index"), model.transform(data), model.table()
    assert model["x"].n_bins >= 3
    for name in ("high", "low", "mid"):
        own, others = (
            np.bincount(ids, side) / side.sum() for side in (grade == name, grade != name)
        )
        assert table[f"woe_{name}"].to_list() == pytest.approx(np.log(own / others))
        assert woe[f"x_woe_{name}"].to_list() == pytest.approx(np.log(own / others)[ids])
    function = getattr(optbin.engines, f"ob_{kind}_jedi_mwoe")
    assert function(grade, data["x"], max_bins=7).table().equals(table)


@pytest.mark.parametrize(
    "trend", ["auto", "ascending", "descending", "monotonic", "peak", "valley"]
)
def test_jedi_mwoe_holds_its_limits_on_wine_grades(trend):
    wine = real("wine_quality")
    model = optbin.obwoe(wine, "target", algorithm="jedi_mwoe", monotonic_trend=trend, max_bins=5)
    assert model.summary()["n_bins"].max() <= 5 and model.table()["share"].min() >= 0.05
    if trend in ("ascending", "descending"):
        numerical = model.summary().filter(pl.col("n_bins") > 1, type="numerical")
        for name in numerical["feature"]:
            steps = np.diff(model.table(name)["woe_9"]) * (1 if trend == "ascending" else -1)
            assert steps.min() >= -1e-12


def test_grouping_levels_too_small_to_measure_is_noted():
    random = np.random.default_rng(0)
    x, y = [f"id{at}" for at in random.integers(0, 900, 2000)], target_for(np.zeros(2000), random)
    assert "chance may inflate the IV" in optbin.bin_feature(x, y, algorithm="mob").note
    assert optbin.obwoe(rows(K), "y", algorithm="mob")["x"].note == ""


# German credit has only a few fits per engine, so one unlucky merge weighs more there.
@pytest.mark.parametrize(
    ("scope", "engines", "floor"), [("german_credit", 36, 0.8), ("all", 37, 0.95)]
)
def test_each_engine_comes_near_the_r_packages_iv(scope, engines, floor):
    fits = pl.read_csv(expected("reference_engines.csv", scope)).filter("limits_held")
    limits, ours = {"min_bins": 2, "max_bins": 5, "bin_cutoff": 0.05, "max_n_prebins": 20}, []
    data = {name: real(name) for name in fits["data"].unique()}
    for name, feature, kind, algorithm in fits.select(
        "data", "feature", "kind", "algorithm"
    ).rows():
        x, y = data[name].select(feature, "target").drop_nulls()
        ours.append(getattr(optbin.engines, f"ob_{kind}_{algorithm}")(y, x, **limits).iv)
    sums = (
        fits.with_columns(ours=np.array(ours))
        .group_by("kind", "algorithm")
        .agg(pl.sum("iv", "ours"))
    )
    assert sums.height == engines
    assert sums.filter(pl.col("ours") < floor * pl.col("iv")).rows() == []
    assert sums["ours"].sum() >= 0.95 * sums["iv"].sum()
