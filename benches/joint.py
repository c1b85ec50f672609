"""The joint card beside optbinning's card, EBM and LightGBM, on held-out rows.

Run it whole, or name parts: `python benches/joint.py accuracy calibration noise speed`. EBM takes
most of the time.
"""

import sys
import time
import warnings

import numpy as np
import optbin
import polars as pl
from modelling import noise as noise_columns
from scorecard import as_pandas, generated, peer_card
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from timing import ALL_BINARY_SETS, DATA, folds_of, gini, ms, report, seconds, times

MOST_ROWS = 40_000
FINE = {"bin_cutoff": 0.01, "max_bins": 10}


def folds(name):
    """Three folds, three times over for a small set."""
    data = pl.read_parquet(DATA / f"{name}.parquet")
    data = data.sample(MOST_ROWS, seed=0) if len(data) > MOST_ROWS else data
    return folds_of(data, repeats=3 if len(data) < 2000 else 1)


def card_of(train, limits=None, **options):
    # Some sets have codes of digits, which every peer also takes as levels.
    levels = train.select(pl.col(pl.String)).columns
    model = optbin.obwoe(train, "target", categorical=levels, **limits or {})
    return optbin.scorecard(model, train, **options)


def ours(limits=None, **options):
    return lambda train, test: card_of(train, limits, **options).probability(test)


def optbinning(train, test):
    card = peer_card(as_pandas(train), metric_missing="empirical")
    return card.predict_proba(as_pandas(test))[:, 1]


def fitted_ebm(train):
    from interpret.glassbox import ExplainableBoostingClassifier

    x = as_pandas(train.drop("target"))
    return ExplainableBoostingClassifier(interactions=0, n_jobs=-1).fit(x, train["target"])


def ebm(train, test):
    return fitted_ebm(train).predict_proba(as_pandas(test.drop("target")))[:, 1]


def lightgbm(train, test):
    """15 leaves at a rate of 0.03, stopped early on every fifth row."""
    import lightgbm

    both = pl.concat([train, test]).with_columns(pl.col(pl.String).rank("dense"))
    x, y = both.drop("target").cast(pl.Float64).to_numpy(), train["target"].to_numpy()
    levels = [at for at, dtype in enumerate(train.dtypes) if dtype == pl.String]
    held, own = np.arange(len(y)) % 5 == 0, x[: len(y)]
    model = lightgbm.LGBMClassifier(
        num_leaves=15, learning_rate=0.03, n_estimators=3000, verbose=-1
    )
    model.fit(
        own[~held],
        y[~held],
        eval_set=[(own[held], y[held])],
        categorical_feature=levels,
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    )
    return model.predict_proba(x[len(y) :])[:, 1]


MODELS = {
    "optbinning": optbinning,
    "WoE card": ours(),
    "joint": ours(method="joint"),
    "joint, 10 bins of 1%": ours(FINE, method="joint"),
    "joint, 5 pairs": ours(method="joint", pairs=5),
    "joint, 5 pairs, bins of 1%": ours({"bin_cutoff": 0.01}, method="joint", pairs=5),
    "stepwise, 10 features": ours(stepwise=True, max_features=10),
    "joint, 10 features": ours(method="joint", max_features=10),
    "EBM": ebm,
    "LightGBM": lightgbm,
}


def held_out(name, model):
    return np.mean([100 * gini(test["target"], model(train, test)) for train, test in folds(name)])


def with_mean(row_of, digits=2):
    rows = []
    for name in ALL_BINARY_SETS:
        rows.append(row_of(name))
        yield name, *(f"{x:.{digits}f}" for x in rows[-1])
    yield "mean", *(f"{x:.{digits}f}" for x in np.mean(rows, axis=0))


def accuracy():
    rows = with_mean(lambda name: [held_out(name, model) for model in MODELS.values()])
    report("Held-out Gini, in points", ["data", *MODELS], rows)


def calibration():
    def row(name):
        found = [
            (test["target"], MODELS["WoE card"](train, test), MODELS["joint"](train, test))
            for train, test in folds(name)
        ]
        y, woe, joint = map(np.concatenate, zip(*found, strict=True))
        slope = LogisticRegression(C=1e9).fit(np.log(joint / (1 - joint))[:, None], y).coef_.item()
        return log_loss(y, woe), log_loss(y, joint), slope

    header = ["data", "log-loss of the WoE card", "of the joint card", "its calibration slope"]
    report("Held-out calibration", header, with_mean(row, 4))


def with_noise(name):
    found = []
    for seed, (train, test) in enumerate(folds(name)):
        random = np.random.default_rng(seed)
        wide = [it.with_columns(**noise_columns(random, 100, len(it))) for it in (train, test)]
        plain, card = card_of(train, method="joint"), card_of(wide[0], method="joint")
        before, after = (
            100 * gini(test["target"], it.probability(wide[1])) for it in (plain, card)
        )
        found.append((before - after, sum(it.startswith("noise_") for it in card.features)))
    return *np.mean(found, axis=0), max(count for _, count in found)


def noise():
    header = ["data", "points of Gini lost", "noise columns on the card", "at most"]
    report("With 100 columns of noise", header, with_mean(with_noise))


def once(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def speed():
    def own(data):
        return seconds(lambda: card_of(data, method="joint"), least=2)

    def rows():
        for name in ("taiwan_default", "adult", "bank_marketing"):
            data = pl.read_parquet(DATA / f"{name}.parquet")
            yield name, own(data), "EBM", once(lambda data=data: fitted_ebm(data))
        data, tenth = generated(), own(generated(100_000))
        peer_card(as_pandas(data[:1000]))  # Its imports are not timed.
        frame, time = as_pandas(data), own(data)
        yield "1M x 30", time, "optbinning", once(lambda: peer_card(frame))
        yield "100,000 x 30", tenth, "ten times the rows", time
        yield "100,000 x 30", tenth, "ten times the columns", own(generated(100_000, 300))

    shown = ((name, ms(a), other, ms(b), times(b / a)) for name, a, other, b in rows())
    report("From a frame to a joint card", ["data", "time", "beside", "its time", "ratio"], shown)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (accuracy, calibration, noise, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
