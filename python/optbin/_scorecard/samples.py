"""Validates a card, or any column of scores, on named samples."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from optbin import _core
from optbin._backends import attached, open_table
from optbin._input.arguments import WeightType
from optbin._input.columns import is_pandas
from optbin._input.frames import is_label
from optbin._input.rows import INFERRED, Roles, rows_of
from optbin._input.samples import each_sample, is_named
from optbin._input.values import require_type, to_plain
from optbin._scorecard.validation import Validation


class ScoreColumn(NamedTuple):
    """A column of scores, as the core reads it."""

    name: str
    higher_is_riskier: bool | None = None
    #: The points, odds and PDO.
    scale: tuple[float, float, float] | None = None
    event: Any = None


def validate(
    data: Any,
    score: Any,
    target: Any,
    *,
    higher_is: Literal["safer", "riskier"] | None = None,
    points: float | None = None,
    odds: float | None = None,
    pdo: float | None = None,
    event: Any = None,
    weights: Any = None,
    weight_type: WeightType | None = None,
    by: Any = None,
    benchmark: Any = None,
    bands: int | Iterable[float] = 10,
    cutoffs: int | Iterable[float] = 20,
    cutoff: float | None = None,
) -> Validation:
    """The tables and findings of `Scorecard.validate`, for any column of scores.

    Args:
        data: A table, or `{name: table}`. The first is the base of the bands and comparisons.
        score: The column's name.
        target: The name of the target's column, or False for none. `{name: target}` gives each
            sample its own.
        higher_is: Which way the score runs. By default, scores within [0, 1] are probabilities of
            the event, and others are safer when higher.
        points: With `odds` and `pdo`, the scale of the score, as in `scorecard`. Without a scale,
            only probabilities can be tested for calibration.
        odds: Non-events per event at `points`.
        pdo: The points that double the odds.
        event: The label of the event, unless the target holds 0 and 1.
        weights: As in `Scorecard.validate`, like all later arguments.
    """
    if not is_label(score, data):
        raise TypeError(f"`score` must be a column's name, not a {type(score).__name__}")
    if higher_is not in (None, "safer", "riskier"):
        raise ValueError(f"`higher_is` can't be {higher_is!r}; choose one of safer, riskier")
    scale = None
    if (points, odds, pdo) != (None, None, None):
        scale = _number("points", points), _number("odds", odds), _number("pdo", pdo)
    is_riskier = None if higher_is is None else higher_is == "riskier"
    column = ScoreColumn(str(score), is_riskier, scale, to_plain(event))

    def roles(_: Any, target: Any, weights: Any, weight_type: Any, periods: Any) -> Roles:
        if target is None:
            raise ValueError("it has no target; name a column, or give False to do without")
        require_type("text or None", weight_type=weight_type)
        target, weights = (None if it is False else it for it in (target, weights))
        return Roles(target, weights, periods=periods, weight_type=weight_type)

    samples = data if is_named(data) else {"data": data}
    given = {"target": target, "weights": weights, "weight_type": weight_type, "by": by}
    found = validated(column, samples, roles, given, benchmark, (bands, cutoffs, cutoff))
    is_of_pandas = is_pandas(next(iter(samples.values())), "DataFrame")
    return Validation(found, "pandas" if is_of_pandas else "polars")


def validated(
    score: _core.Scorecard | ScoreColumn,
    samples: Any,
    roles: Callable[..., Roles],
    given: dict[str, Any],
    benchmark: Any,
    edges: tuple[Any, Any, Any],
) -> _core.Validation:
    """`roles(data, target, weights, weight_type, periods)` reads one sample's part of `given`."""
    other, (bands, cutoffs, cutoff) = _benchmark(benchmark), edges
    cutoff = None if cutoff is None else _number("cutoff", cutoff)
    found = _core.Validation(
        score, other, _edges("bands", bands), _edges("cutoffs", cutoffs), cutoff
    )
    columns = [name for it in (score, other) if it is not None for name in _columns(it)]

    def add(name: str, data: Any, target: Any, weights: Any, weight_type: Any, by: Any) -> None:
        own = roles(data, target, weights, weight_type, None if by is False else by)
        frame = open_table(data)
        if isinstance(by, list | tuple) and by and all(str(it) in frame for it in by):
            raise TypeError("`by` takes one column; join several into one first")
        names = dict.fromkeys([*columns, *([INFERRED] if INFERRED in frame else [])])
        # The way out that `rows_of` names for an absent target depends on the periods.
        if isinstance(own.target, str) and own.target not in frame:
            raise ValueError(
                f"the data has no column `{own.target}` for the target; pass target=, or "
                "target=False to do without"
            )
        with attached(frame, rows_of(frame, list(names), own)) as rows:
            found.add(name, rows)

    each_sample(samples, add, **given)
    return found


def _benchmark(given: Any) -> _core.Scorecard | ScoreColumn | None:
    if isinstance(core := getattr(given, "_core", None), _core.Scorecard):
        return core
    if given is not None and not is_label(given, None):
        raise TypeError(
            f"`benchmark` must be a card or a column's name, not a {type(given).__name__}"
        )
    return None if given is None else ScoreColumn(str(given))


def _columns(score: _core.Scorecard | ScoreColumn) -> list[str]:
    return [score.name] if isinstance(score, ScoreColumn) else score.scorer("score").features()


def _number(name: str, given: Any) -> float:
    if isinstance(given, bool) or not isinstance(given, Real):
        together = "" if name == "cutoff" else "; give `points`, `odds` and `pdo` together"
        raise TypeError(f"`{name}` must be a number, not {given!r}{together}")
    if not np.isfinite(float(given)):
        raise ValueError(f"`{name}` can't be {given}; give a finite number")
    return float(given)


def _edges(name: str, given: Any) -> int | list[float]:
    """A number of parts, or the scores between them. The core checks their range."""
    if isinstance(given, int | np.integer) and 0 <= given < 2**32 and type(given) is not bool:
        return int(given)
    scores = np.array(list(given) if isinstance(given, Iterable) else [])
    if not (scores.size and scores.dtype.kind in "iuf" and scores.ndim == 1):
        raise ValueError(f"`{name}` can't be {given!r}; give 2 to 1000 parts, or a list of scores")
    return [float(score) for score in scores]
