"""What a report says, whatever its format."""

from __future__ import annotations

import datetime as dt
import hashlib
import inspect
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from optbin import _core
from optbin._input.samples import DEVELOPMENT, each_sample
from optbin._model import Model
from optbin._scorecard import Scorecard, Validation

_REAL = {"real_rows": "Real rows", "real_events": "Real events"}
#: The sheet of each table of a validation.
_SHEETS = {
    "Validation": "summary",
    "Tests": "tests",
    "Bands": "bands",
    "Calibration": "calibration",
    "Grade tests": "grades",
    "Cut-offs": "cutoffs",
    "Swap sets": "swap_sets",
    "Feature PSI": "features",
    "Characteristics": "characteristics",
}


@dataclass(frozen=True)
class Report:
    title: str
    model: Model
    #: The binned features, those of a card first.
    features: list[str]
    #: By the name of their sheet, in order. Some exist only for a card, or only with samples.
    tables: dict[str, pl.DataFrame]
    card: Scorecard | None = None
    validation: Validation | None = None


def authored(sections: Any, sign_off: Any) -> dict[str, pl.DataFrame]:
    """The tables of what the author adds."""
    sections = {} if sections is None else sections
    if not isinstance(sections, Mapping) or not all(
        isinstance(text, str) for pair in sections.items() for text in pair
    ):
        raise TypeError('`sections` must map headings to texts, as in {"Purpose": "..."}')
    is_list = isinstance(sign_off, Iterable) and not isinstance(sign_off, str | Mapping)
    roles = list(sign_off) if is_list else [sign_off]
    if not all(isinstance(role, str) for role in roles):
        raise TypeError(
            '`sign_off` must list the roles that sign, as in ["Developer", "Validator"]'
        )
    notes = ((heading, inspect.cleandoc(text)) for heading, text in sections.items())
    lines = ((role, None, None, None) for role in roles)
    return _filled(
        {
            "Notes": _text(["section", "text"], notes),
            "Sign-off": _text(["role", "name", "date", "signature"], lines),
        }
    )


def of_model(model: Model, title: str | None, samples: Any, weights: Any) -> Report:
    shifts = _shifts(model, samples, weights)
    columns = ["feature", "psi", "shift", "top_bin", "unseen_share"]
    rows = [(name, table.select(columns).rows()) for name, table in shifts]
    named = [table.select(pl.lit(name).alias("sample"), pl.all()) for name, table in shifts]
    tables = {
        "Findings": model._table(_core.Validation.model_findings(model._core, rows), "polars"),
        "Data": _facts([*_data(model), *_source(model._core.to_json())]),
        "Settings": _settings(model, {}),
        **_features(model),
        "Dropped": model._table(model._core.skipped(), "polars"),
        **({"Feature PSI": pl.concat(named)} if named else {}),
    }
    return Report(title or "Binning report", model, model.features, tables)


def of_scorecard(
    card: Scorecard, title: str | None, validation: Validation, own: dict[str, pl.DataFrame]
) -> Report:
    model = card.model
    found = {sheet: validation._table(name, "polars") for sheet, name in _SHEETS.items()}
    facts = [*_data(model), *_fit(card, found["Validation"]), *_source(card._core.to_json())]
    settings = _settings(model, card.params)
    if card.params["method"] == "imported":
        settings = settings.filter(step="scorecard")
    tables = {
        "Findings": validation.findings(frame="polars"),
        **own,
        "Data": _facts(facts),
        "Settings": settings,
        **_method(card),
        "Points": card.points(frame="polars"),
        **_filled(
            {
                "Grades": card.grades(frame="polars"),
                "Reasons": card.reason_codes(frame="polars"),
                "Correlations": card.correlations(frame="polars"),
                "Card edits": card.edits(frame="polars"),
            }
        ),
        "Dropped": card.dropped(frame="polars"),
        **_filled(found),
        **_features(model),
    }
    features = list(dict.fromkeys([*card.features, *model.features]))
    return Report(title or "Scorecard report", model, features, tables, card, validation)


def _filled(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    return {name: table for name, table in tables.items() if table.height}


def _fit(card: Scorecard, summary: pl.DataFrame) -> Iterator[tuple[str, Any]]:
    yield "Features on the card", len(card.features)
    origin = card._core.origin()
    for row in summary.filter(sample=DEVELOPMENT).iter_rows(named=True):
        yield "Target of the card's fit", origin.target or "given as values"
        yield "Weights of the card's fit", _weights(origin)
        yield "Rows of the card's fit", row["count"]
        yield "Events of the card's fit", row["count_pos"]
        yield from ((f"{_REAL[it]} of the card's fit", round(row[it])) for it in _REAL if it in row)


def _method(card: Scorecard) -> dict[str, pl.DataFrame]:
    """How the points were found, and the steps by which the features were chosen, if any."""
    if card.params["method"] == "imported":
        return {}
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
    # An imported card may have seen no rows, and then no target or weights either.
    has_rows = all(model[it].table(frame="polars")["count"].sum() for it in model.features[:1])
    if has_rows:
        yield "Target", origin.target or "given as values"
    for name in model.features[:1]:
        params, table = model[name].params, model[name].table(frame="polars")
        yield "Type of target", params["target_type"]
        if "event" in params:
            yield "Event", str(params["event"])
        if not has_rows:
            break
        yield "Rows binned", table["count"].sum()
        if "count_pos" in table:
            yield "Events binned", table["count_pos"].sum()
        yield from ((f"{_REAL[it]} binned", round(table[it].sum())) for it in _REAL if it in table)
    if has_rows:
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

    if ends := of_card.get("score_range"):
        of_card = {**of_card, "score_range": f"{ends[0]:,.6g} to {ends[1]:,.6g}"}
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
    summary = model.summary(frame="polars")
    if bins.height and not bins["count"].sum():
        # Without rows an IV of 0 would read as a measurement.
        summary = summary.select("feature", "type", "n_bins", "note")
    return {
        "Features": summary,
        "Bins": bins.drop("categories"),
        "Levels": levels,
        "Edits": model.edits(frame="polars"),
    }


def _shifts(model: Model, samples: Any, weights: Any) -> list[tuple[str, pl.DataFrame]]:
    def psi(name: str, data: Any, weights: Any) -> tuple[str, pl.DataFrame]:
        return name, model.psi(data, weights=weights, frame="polars")

    return each_sample(samples, psi, weights=weights)
