"""What a report says, whatever its format."""

from __future__ import annotations

import datetime as dt
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from optbin import _core
from optbin._input.rows import roles_of
from optbin._input.samples import each_sample
from optbin._model import Model
from optbin._present.report.attention import with_attention
from optbin._scorecard import Scorecard, Validation

_REAL = {"real_rows": "Real rows", "real_events": "Real events"}


@dataclass(frozen=True)
class Report:
    title: str
    model: Model
    #: The binned features, those of a card first.
    features: list[str]
    #: By the name of their sheet, in order. Some exist only for a card, or only with samples.
    tables: dict[str, pl.DataFrame]
    #: A joint card, whose points are plotted.
    card: Scorecard | None = None


def of_model(model: Model, title: str | None, samples: Any, weights: Any) -> Report:
    tables = {
        "Data": _facts([*_data(model), *_source(model._core.to_json())]),
        "Settings": _settings(model, {}),
        **_features(model),
        "Dropped": model._table(model._core.skipped(), "polars"),
        **_feature_psi(model, model._core.origin(), samples, weights),
    }
    return Report(title or "Binning report", model, model.features, with_attention(tables))


def of_scorecard(
    card: Scorecard, title: str | None, validation: Validation, samples: Any, weights: Any
) -> Report:
    model, origin = card.model, card._core.origin()
    development = validation.summary(frame="polars").row(0, named=True)
    regression = [
        ("Features on the card", len(card.features)),
        ("Target of the regression", origin.target or "given as values"),
        ("Weights of the regression", _weights(origin)),
        ("Rows of the regression", development["count"]),
        ("Events of the regression", development["count_pos"]),
        *(
            (f"{_REAL[it]} of the regression", round(development[it]))
            for it in _REAL
            if it in development
        ),
    ]
    tables = {
        "Data": _facts([*_data(model), *regression, *_source(card._core.to_json())]),
        "Settings": _settings(model, card.params),
        **_method(card),
        "Points": card.points(frame="polars"),
        "Dropped": card.dropped(frame="polars"),
        "Validation": validation.summary(frame="polars"),
        "Bands": validation.bands(frame="polars"),
        "Calibration": validation.calibration(frame="polars"),
        "Cut-offs": validation.cutoffs(frame="polars"),
        **_feature_psi(Model(model._only(card.features)), origin, samples, weights),
        **_features(model),
    }
    features = list(dict.fromkeys([*card.features, *model.features]))
    joint = card if "Importance" in tables else None
    return Report(title or "Scorecard report", model, features, with_attention(tables), joint)


def _method(card: Scorecard) -> dict[str, pl.DataFrame]:
    """How the points were found, and the steps by which the features were chosen, if any."""
    if card.params["method"] == "joint":
        tables = {"Importance": card.importance(frame="polars")}
    else:
        tables = {"Coefficients": card.coefficients(frame="polars")}
    return tables | ({"Steps": steps} if len(steps := card.steps(frame="polars")) else {})


def _text(names: list[str], rows: Iterable[tuple[Any, ...]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), dict.fromkeys(names, pl.String), orient="row")


def _facts(pairs: list[tuple[str, Any]]) -> pl.DataFrame:
    values = pl.Series([value for _, value in pairs], dtype=pl.Object)
    return pl.DataFrame({"item": [item for item, _ in pairs], "value": values})


def _weights(origin: _core.Origin) -> str:
    kind = "sampling weights" if origin.weight_type == "sampling" else "counts of rows"
    return f"{origin.weights or 'given as values'} ({kind})" if origin.weighted else "none"


def _data(model: Model) -> Iterator[tuple[str, Any]]:
    origin = model._core.origin()
    yield "Target", origin.target or "given as values"
    for name in model.features[:1]:
        params, table = model[name].params, model[name].table(frame="polars")
        yield "Type of target", params["target_type"]
        if "event" in params:
            yield "Event", str(params["event"])
        yield "Rows binned", table["count"].sum()
        if "count_pos" in table:
            yield "Events binned", table["count_pos"].sum()
        yield from ((f"{_REAL[it]} binned", round(table[it].sum())) for it in _REAL if it in table)
    yield "Weights", _weights(origin)
    if origin.periods:
        yield "Periods", origin.periods
    yield "Columns", len(model._core.summary()["feature"].values)
    yield "Features with bins", len(model)


def _source(saved: str) -> Iterator[tuple[str, Any]]:
    yield "Written", f"{dt.datetime.now(dt.timezone.utc):%Y-%m-%d %H:%M} UTC"
    yield "Version of optbin", _core.__version__
    yield "SHA-256 of the saved file", hashlib.sha256(saved.encode()).hexdigest()


def _settings(model: Model, of_card: Mapping[str, Any]) -> pl.DataFrame:
    """Each setting's usual value once, and then the features that have another."""

    def shown(value: Any) -> Any:
        if value is None or value in ([], {}):
            return "none"
        plain = isinstance(value, int | float | str) and not isinstance(value, bool)
        return value if plain else json.dumps(value, default=str, ensure_ascii=False)

    rows = [("scorecard", None, name, shown(value)) for name, value in of_card.items()]
    params = {feature: model[feature].params for feature in model}
    names = dict.fromkeys(name for own in params.values() for name in own)
    exceptions: list[tuple[Any, ...]] = []
    for name in (name for name in names if name not in ("event", "target_type", "categorical")):
        values = {feature: shown(own.get(name)) for feature, own in params.items()}
        ((usual, _),) = Counter(values.values()).most_common(1)
        rows.append(("binning", None, name, usual))
        exceptions += [("binning", feature, name, x) for feature, x in values.items() if x != usual]
    rows += exceptions
    table = _text(["step", "feature", "setting"], (row[:3] for row in rows))
    return table.with_columns(pl.Series("value", [row[3] for row in rows], pl.Object))


def _features(model: Model) -> dict[str, pl.DataFrame]:
    bins = model.table(frame="polars")
    levels = bins.select("feature", "bin_id", level="categories").drop_nulls().explode("level")
    return {
        "Features": model.summary(frame="polars"),
        "Bins": bins.drop("categories"),
        "Levels": levels,
        "Edits": model.edits(frame="polars"),
    }


def _feature_psi(
    model: Model, origin: _core.Origin, samples: Any, weights: Any
) -> dict[str, pl.DataFrame]:
    """`origin` gives the column of weights that the samples have, unless `weights` does."""

    def psi(name: str, data: Any, weights: Any) -> pl.DataFrame:
        own = roles_of(origin, data, False, weights).weights
        table: pl.DataFrame = model.psi(data, weights=False if own is None else own, frame="polars")
        return table.select(pl.lit(name).alias("sample"), pl.all())

    tables = each_sample(samples, psi, weights=weights)
    return {"Feature PSI": pl.concat(tables)} if tables else {}
