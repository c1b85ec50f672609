"""The encoder keeps scikit-learn's conventions and gives the values of `obwoe`."""

import pickle
import warnings

import numpy as np
import optbin
import pandas as pd
import polars as pl
import pytest
from optbin.sklearn import ScorecardClassifier, WoEEncoder
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks as checks
from support import K, N, Z, real, rows

N_WOE = [-1.007641, -0.196710, 0.784119]


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(4)
    age, home = random.integers(18, 80, 3000), random.choice(["own", "rent", "free"], 3000)
    income = np.where(random.random(3000) < 0.1, np.nan, random.lognormal(size=3000))
    y = random.random(3000) < 1 / (1 + np.exp(age / 20 - 1 - (home == "rent")))
    return pd.DataFrame({"age": age, "home": home, "income": income}), y.astype(int)


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@checks.parametrize_with_checks([WoEEncoder(), WoEEncoder(min_count=1, output="event_rate")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_global_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_dataframe_column_names_consistency",
    ],
)
def test_the_checks_that_check_estimator_omits(name):
    getattr(checks, name)("WoEEncoder", WoEEncoder())


def test_it_has_every_option_of_obwoe_with_the_same_default():
    shared = dict(optbin.obwoe.__kwdefaults__)
    del shared["weights"], shared["stable_by"]  # these go to fit()
    params = WoEEncoder().get_params()
    assert {name: params.get(name, "absent") for name in shared} == shared


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (-1, 1), (False, True), ("bad", "good")])
@pytest.mark.parametrize(
    "box", [np.array, list, pl.Series, lambda y: pd.Series(y, dtype="category")]
)
def test_the_greater_label_is_the_event(labels, box):
    data = rows(N)
    y = box([labels[flag] for flag in data["y"]])
    X, probe = data.select("x").to_numpy(), [[1], [2], [3]]
    assert WoEEncoder().fit(X, y).transform(probe)[:, 0] == pytest.approx(N_WOE, abs=1e-6)
    other = WoEEncoder(event=labels[0]).fit(X, y)
    assert -other.transform(probe)[:, 0] == pytest.approx(N_WOE, abs=1e-6)


def test_sample_weights_act_as_repeated_rows():
    data = rows(Z)
    short = data.group_by("x", "y").len()
    weighted = WoEEncoder(bin_cutoff=0.15).fit(short[["x"]], short["y"], short["len"])
    repeated = WoEEncoder(bin_cutoff=0.15).fit(data[["x"]], data["y"])
    assert len(repeated.model_["x"].cutpoints) > 1
    assert np.array_equal(weighted.transform(data[["x"]]), repeated.transform(data[["x"]]))


def test_sample_weights_are_routed_through_a_pipeline(loans):
    X, y = loans
    weights = np.where(y == 1, 1.0, X["age"] / 10)
    with config_context(enable_metadata_routing=True):
        steps = [
            s.set_fit_request(sample_weight=True) for s in (WoEEncoder(), LogisticRegression())
        ]
        pipeline = make_pipeline(*steps).fit(X, y, sample_weight=weights)
    assert pipeline[0].model_["age"] == optbin.obwoe(X, y, weights=weights)["age"]


def test_a_grid_search_in_two_processes_equals_one_in_this(loans):
    X, y = loans
    columns = ColumnTransformer(
        [("woe", WoEEncoder(), ["home", "income"]), ("scaled", StandardScaler(), ["age"])]
    )
    pipeline = make_pipeline(columns, LogisticRegression())
    grid = {"columntransformer__woe__max_bins": [2, 5]}
    one, two = (
        GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc", n_jobs=jobs, error_score="raise").fit(
            X, y
        )
        for jobs in (1, 2)
    )
    scores = two.cv_results_["mean_test_score"]
    assert scores == pytest.approx(one.cv_results_["mean_test_score"], abs=1e-9)
    assert scores.min() > 0.7 and scores[0] != scores[1]
    names = two.best_estimator_[0].get_feature_names_out()
    assert list(names) == ["woe__home_woe", "woe__income_woe", "scaled__age"]


@pytest.mark.parametrize("output", ["woe", "bin", "index", "event_rate"])
def test_pandas_output_is_that_of_transform(loans, output):
    X, y = loans
    X = X.set_axis(X.index[::-1] * 2)
    encoded = WoEEncoder(output=output).set_output(transform="pandas").fit_transform(X, y)
    pd.testing.assert_frame_equal(
        encoded, optbin.obwoe(X, y).transform(X, output), check_dtype=False
    )


@pytest.mark.parametrize("output", ["woe", "bin"])
def test_polars_output_is_that_of_transform(loans, output):
    X, y = pl.DataFrame(loans[0].to_dict("list")), loans[1]
    encoded = WoEEncoder(output=output).set_output(transform="polars").fit_transform(X, y)
    assert encoded.rows(named=True) == optbin.obwoe(X, y).transform(X, output).rows(named=True)


def test_mixed_rows_keep_each_columns_type(loans):
    X, y = loans
    expected = WoEEncoder().fit_transform(X, y)
    for mixed in (X.to_numpy(), X.to_numpy().tolist(), X.set_axis([5, 0, 1], axis=1)):
        assert np.array_equal(WoEEncoder().fit_transform(mixed, y), expected)


@pytest.mark.parametrize("unseen", ["neutral", "error"])
def test_a_row_major_matrix_gives_the_values_and_notices_of_its_columns(unseen):
    random = np.random.default_rng(1)
    X = random.normal(size=(9001, 3))
    encoder = WoEEncoder(unseen=unseen).fit(X, X.sum(axis=1) > random.normal(size=9001))
    assert np.array_equal(encoder.transform(X), encoder.transform(np.asfortranarray(X)))
    X[[5, 9000], 1] = np.nan
    with pytest.raises((optbin.OptbinWarning, ValueError), match=r"`x1`.*2 rows: null") as caught:
        encoder.transform(X)
    assert (caught.type is ValueError) == (unseen == "error")


def test_options_name_columns_by_label_or_position(loans):
    X, y = loans
    for table, age in ((X, "age"), (X, 0), (X.to_numpy(), 0), (X.set_axis([2, 0, 1], axis=1), 2)):
        encoder = WoEEncoder(special_values={age: [18]}, overrides={age: {"max_bins": 2}})
        first = encoder.fit(table, y).model_[encoder.model_.features[0]]
        assert (first.n_bins, first.params["special_values"]) == (2, [18])
        model = WoEEncoder(categorical=[age], feature=age).fit(table, y).model_
        assert [model[name].type for name in model] == ["categorical"]


def test_a_skipped_column_is_announced_and_has_no_output(loans):
    X, y = loans
    X = X.assign(opened=pd.date_range("2020-01-01", periods=len(X)))
    with pytest.warns(optbin.OptbinWarning, match="`opened`.*feature="):
        encoder = WoEEncoder().fit(X, y)
    assert list(encoder.get_feature_names_out()) == ["age_woe", "home_woe", "income_woe"]
    assert encoder.transform(X).shape == (len(X), 3)
    assert WoEEncoder(feature=["opened"]).fit_transform(X, y).shape == (len(X), 1)
    with pytest.raises(ValueError, match=r"no column could be binned.*`opened`"):
        WoEEncoder().fit(X[["opened"]], y)


def test_a_multiclass_target_gives_a_column_per_class(loans):
    X, y = loans
    y = y + (X["age"] > 60)
    y[:100] = 2
    encoder = WoEEncoder(target_type="multiclass", feature="age").fit(X, y)
    assert list(encoder.get_feature_names_out()) == ["age_woe_0", "age_woe_1", "age_woe_2"]
    assert np.array_equal(encoder.transform(X), encoder.model_.transform(X))
    with pytest.raises(ValueError, match=r"3 classes.*target_type"):
        WoEEncoder().fit(X, y)


def test_pickle_keeps_the_fit_and_its_unseen_policy():
    data = rows(K)
    encoder = WoEEncoder(unseen="worst").fit(data[["x"]], data["y"])
    copy = pickle.loads(pickle.dumps(encoder))
    with pytest.warns(optbin.OptbinWarning, match='`x`.*"z"'):
        woe = copy.transform(pl.DataFrame({"x": ["a", "z"]}))
    assert woe[:, 0] == pytest.approx([-1.007641, 0.784119], abs=1e-6)
    assert not hasattr(clone(encoder), "model_")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"output": "odds"}, "`output` can't be"),
        ({"max_bins": 0}, "`max_bins`"),
        ({"engine_params": {"max_bin": 3}}, "max_bin"),
        ({"categorical": ["hom"]}, "did you mean `home`"),
    ],
)
def test_bad_parameters_are_refused_at_the_fit(loans, params, message):
    with pytest.raises(ValueError, match=message):
        WoEEncoder(**params).fit(*loans)


def test_reordered_columns_are_refused(loans):
    X, y = loans
    encoder = WoEEncoder().fit(X, y)
    with pytest.raises(ValueError, match="same order"):
        encoder.transform(X[X.columns[::-1]])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert np.array_equal(encoder.transform(X.to_numpy()), encoder.transform(X))


@pytest.mark.filterwarnings("ignore::optbin.OptbinWarning")
@pytest.mark.parametrize("role", ["y", "sample_weight", "stable_by"])
@pytest.mark.parametrize("form", [lambda it: it, lambda it: it.to_numpy(), lambda it: it.to_list()])
@pytest.mark.parametrize(("library", "name"), [(pd, "a"), (pl, "a"), (pl, "")])
def test_a_column_stays_a_feature_when_it_has_another_role_too(library, name, form, role):
    x, y = rows(N).to_numpy().T
    X = library.DataFrame({"x": x, name: y if role == "y" else np.arange(300) % 2 + 1})
    encoder = WoEEncoder().fit(X, **{"y": y, role: form(X[name])})
    assert list(encoder.get_feature_names_out()) == ["x_woe", f"{name}_woe"]


@pytest.mark.parametrize("role", ["y", "sample_weight", "stable_by"])
def test_values_in_another_order_than_x_are_refused(loans, role):
    X, y = loans
    with pytest.raises(ValueError, match="index of the"):
        WoEEncoder().fit(X, **{"y": y, role: pd.Series(np.asarray(y))[::-1]})


@pytest.mark.filterwarnings("ignore")
def test_the_classifier_passes_check_estimator():
    from sklearn.utils.estimator_checks import check_estimator

    results = check_estimator(ScorecardClassifier(), on_fail=None)
    assert [(it["check_name"], it["exception"]) for it in results if it["status"] == "failed"] == []
    assert len(results) > 40


def test_the_classifier_is_the_joint_card_and_can_be_searched():
    data = real("german_credit")
    X, y = data.drop("target").to_pandas(), np.where(data["target"], "bad", "good")
    card = optbin.scorecard(optbin.obwoe(data, "target"), data, method="joint")
    fitted = ScorecardClassifier(event="bad").fit(X, y)
    assert fitted.predict_proba(X)[:, 0].tolist() == card.probability(data).to_list()
    assert (fitted.predict(X) == "bad").tolist() == (card.probability(data) > 0.5).to_list()
    grid = {"max_features": [1, None]}
    search = GridSearchCV(ScorecardClassifier(keep=[0]), grid, scoring="roc_auc").fit(X, y)
    assert search.best_params_ == {"max_features": None} and search.best_score_ > 0.77


@pytest.mark.parametrize("labels", [("good", "bad"), ("no", "yes")])
def test_the_rarer_text_label_is_the_event_of_the_card(labels):
    data = optbin.datasets.make_credit(3000, seed=0)
    X, events = data.select("age", "utilisation"), data["default"].to_numpy() == 1
    card = ScorecardClassifier().fit(X, np.array(labels)[events.astype(int)]).card_
    assert card.probability(X).mean() == pytest.approx(events.mean())
