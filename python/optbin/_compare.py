"""Ranks engines on a user's data by how their bins hold on rows that they did not see."""

from __future__ import annotations

import functools
import numbers
import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core
from optbin._backends import is_large
from optbin._binning import Binning
from optbin._catalogue import entries, parameter_names
from optbin._fit import bin_feature, obwoe
from optbin._input.arguments import fit_args
from optbin._input.columns import as_series, buffers
from optbin._input.frames import Frame, Table, names_of
from optbin._notices import OptbinWarning, Progress
from optbin._present.tables import in_library

_SCHEMA = {
    "feature": pl.String,
    "algorithm": pl.String,
    "n_bins": pl.Int64,
    "iv": pl.Float64,
    "held_out_iv": pl.Float64,
    "seconds": pl.Float64,
}
#: Options that `obwoe` settles for each feature.
_BY_FEATURE = ("categorical", "special_values", "monotonic_trend")
_OF_TARGET = ("event", "target_type", "weight_type")


def compare(
    data: Any,
    target: Any,
    feature: Any = None,
    algorithms: Any = None,
    folds: int = 5,
    *,
    weights: Any = None,
    seed: int = 0,
    **options: Any,
) -> Table:
    """Rank engines on each feature by their IV on held-out rows, the best first.

    The held-out IV is the mean WoE of held-out events less that of held-out non-events, with bins
    and WoE from the other folds. On the training rows that formula is the IV; on new rows it is
    near 0, or below, for bins that fit noise.

    Args:
        data: A table in memory, as for `obwoe`.
        target: A column's name, or one value per row.
        feature: The columns to try; by default those that `obwoe` would bin.
        algorithms: The engines to try; by default all that take the feature and the target.
        folds: The number of folds. Each has the same share of every class.
        weights: As for `obwoe`. Frequencies are dealt to the folds as repeated rows would be.
        seed: The seed of the folds.
        **options: Options of `obwoe`, for every engine. An engine's own parameter goes to the
            engines that have it.

    Returns:
        A row per feature and engine: `feature`, `algorithm`, and the `n_bins`, `iv` and `seconds`
        of a fit to all rows, beside `held_out_iv`.
    """
    _check(data, folds, options)
    own = {name for entry in entries() for name in parameter_names(entry)} & set(options)
    shared = {name: value for name, value in options.items() if name not in own}
    chosen = _chosen(algorithms)
    # One fit settles the features and the target, and gives the errors and warnings once.
    typed = dict(shared)
    if algorithms is not None and all(entry["targets"][0] == "multiclass" for entry in chosen):
        typed["algorithm"] = chosen[0]["algorithm"]
    model = obwoe(data, target, feature, weights=weights, **typed)
    shared.pop("exclude", None)
    jobs = _jobs([model[name] for name in model], chosen, own)

    frame = Frame(data)
    labels = as_series(frame.resolve_column(target, "target")[1], "target")
    given = (
        None
        if weights is None
        else as_series(frame.resolve_column(weights, "weights")[1], "weights")
    )
    rows = _Outcome(labels, given, model[jobs[0][0]].params, model._core.origin().weight_type)
    columns = {name: as_series(frame.column(name), name) for name in model}
    settings: dict[str, list[dict[str, Any]]] = {name: [] for name, _ in jobs}
    for name, entry in jobs:
        settled = {option: model[name].params[option] for option in _BY_FEATURE}
        params = {option: options[option] for option in parameter_names(entry) if option in own}
        # A level that only the held-out rows have is no error here.
        unseen = {"unseen": "neutral"} if options.get("unseen") == "error" else {}
        fit = {"algorithm": entry["algorithm"], **rows.options}
        settings[name].append({**shared, **settled, **params, **unseen, **fit})

    results: list[tuple[str, str, int, float, float, float]] = []
    held_out = {name: np.zeros(len(fits)) for name, fits in settings.items()}
    with warnings.catch_warnings(), Progress("fits") as progress:
        warnings.simplefilter("ignore", OptbinWarning)
        done, total = 0, (folds + 1) * len(jobs)
        for train, test in rows.folds(folds, seed):
            for name, fits in settings.items():
                progress(done, total)
                values = columns[name].filter(test.kept)
                binnings = train.fit_each(model[name], columns[name], fits)
                found = [test.separation(binning.transform(values)) for binning in binnings]
                held_out[name] += np.array(found) / folds
                done += len(fits)
        # These fits share nothing, as each is timed.
        for name, fits in settings.items():
            for fit, held in zip(fits, held_out[name], strict=True):
                progress(done + len(results), total)
                start = time.perf_counter()
                binning = bin_feature(columns[name], labels, name=name, weights=given, **fit)
                seconds = time.perf_counter() - start
                results.append((name, fit["algorithm"], binning.n_bins, binning.iv, held, seconds))
    position = {name: at for at, name in enumerate(model)}
    results.sort(key=lambda row: (position[row[0]], -row[4]))
    return in_library(pl.DataFrame(results, schema=_SCHEMA, orient="row"), frame.library)


def _check(data: Any, folds: Any, options: dict[str, Any]) -> None:
    if is_large(data):
        raise TypeError(
            "compare() fits many times, so it takes a table in memory; collect a sample"
        )
    if not isinstance(folds, numbers.Integral) or not 2 <= int(folds) <= 100:
        raise ValueError(f"`folds` must be a whole number from 2 to 100, not {folds!r}")
    if options.get("target_type") == "continuous":
        raise ValueError("only `optimal` takes a continuous target, so there is nothing to compare")
    for name in {"algorithm", "overrides", "pairs", "stable_by"} & set(options):
        raise TypeError(f"compare() does not take `{name}`; it tries each of algorithms= alike")


def _chosen(algorithms: Any) -> list[dict[str, Any]]:
    if algorithms is None:
        return entries()
    known = [entry["algorithm"] for entry in entries()]
    names = ["optimal" if name == "auto" else name for name in names_of(algorithms)]
    if not names:
        raise ValueError("`algorithms` is empty; name some, or leave it out to try them all")
    for name in names:
        if name not in known:
            raise ValueError(f"there is no algorithm `{name}`{_core.nearest(name, known)}")
    return [entry for entry in entries() if entry["algorithm"] in names]


def _jobs(
    binnings: list[Binning], chosen: list[dict[str, Any]], parameters: set[str]
) -> list[tuple[str, dict[str, Any]]]:
    """Each feature with each engine that takes it."""

    def takes(entry: dict[str, Any], binning: Binning) -> bool:
        return entry["kind"] == binning.type and binning.params["target_type"] in entry["targets"]

    jobs = [(each.feature, entry) for each in binnings for entry in chosen if takes(entry, each)]
    if not jobs:
        able = [e["algorithm"] for e in entries() if any(takes(e, each) for each in binnings)]
        raise ValueError(
            "none of the algorithms takes these features and this target; "
            + (f"use {', '.join(dict.fromkeys(able))}" if able else "no column can be binned")
        )
    for name in parameters.difference(*(parameter_names(entry) for _, entry in jobs)):
        raise ValueError(f"`{name}` is not a parameter of any engine that is compared")
    return jobs


class _Side:
    """The rows on one side of a fold."""

    def __init__(self, rows: _Outcome, weights: NDArray[Any]) -> None:
        self._rows, self.kept = rows, pl.Series(weights > 0)
        self._weights = pl.Series(weights).filter(self.kept) if rows.weighted else None

    def fit_each(
        self, like: Binning, column: pl.Series, fits: list[dict[str, Any]]
    ) -> list[Binning]:
        """A binning of these rows for each set of options. Engines share what they can."""
        arguments = [
            fit_args(
                {name: value for name, value in fit.items() if name not in _OF_TARGET},
                {},
                **{name: fit[name] for name in _OF_TARGET if name in fit},
            )
            for fit in fits
        ]
        values = buffers(column.filter(self.kept), like.feature)
        weights = None if self._weights is None else buffers(self._weights, "weights")
        found = _core.fit_each(
            like._core, values, buffers(self._labels, "target"), weights, arguments
        )
        return [Binning(each, "polars") for each in found]

    def separation(self, woe: NDArray[np.float64]) -> float:
        """The mean WoE of a class's rows less that of the others, summed over the WoE's classes."""
        columns = enumerate(woe.T) if woe.ndim == 2 else [(1, woe)]
        found = 0.0
        for own, column in columns:
            weighted = column if self._weights is None else column * self._weights.to_numpy()
            inside, totals = weighted.take(self._members[own]).sum(), self._totals
            found += inside / totals[own] - (weighted.sum() - inside) / (totals.sum() - totals[own])
        return found

    @functools.cached_property
    def _labels(self) -> pl.Series:
        return self._rows.labels.filter(self.kept)

    @functools.cached_property
    def _members(self) -> list[NDArray[np.intp]]:
        classes = pl.Series(self._rows.classes).filter(self.kept).to_numpy()
        return [np.flatnonzero(classes == own) for own in range(self._rows.count)]

    @functools.cached_property
    def _totals(self) -> NDArray[Any]:
        weights = self._weights
        return np.array([len(at) if weights is None else weights[at].sum() for at in self._members])


class _Outcome:
    """The target and weights of all rows, which it deals to folds."""

    def __init__(
        self, labels: pl.Series, weights: pl.Series | None, params: dict[str, Any], weight_type: str
    ) -> None:
        self.labels, self.weighted = labels, weights is not None
        self._weights = np.ones(len(labels)) if weights is None else weights.cast(float).to_numpy()
        whole = weight_type != "sampling"
        self._repeats = self.weighted and whole
        #: What the whole data decided, which no fold may decide otherwise.
        self.options = {"target_type": params["target_type"]}
        if self.weighted:
            self.options["weight_type"] = "frequency" if whole else "sampling"
        plain = labels.cast(pl.String) if labels.dtype in (pl.Categorical, pl.Enum) else labels
        values = plain.filter(self._weights > 0).unique().sort().to_list()
        if params["target_type"] == "binary":
            values.sort(key=lambda value: value == params["event"])
        self.count = len(values)
        self.classes = plain.replace_strict(values, range(self.count), default=0).to_numpy()

    def folds(self, count: int, seed: int) -> Iterator[tuple[_Side, _Side]]:
        """The training and the held-out rows of each fold."""
        random = np.random.default_rng(seed)
        units = (self._weights if self._repeats else self._weights > 0).astype(np.int64)
        if (fewest := int(np.bincount(self.classes, units).min())) < count:
            raise ValueError(
                f"the smallest class has {fewest} rows, too few for folds={count}; "
                "give fewer folds or more rows"
            )
        for fold in range(count):
            drawn = self._drawn(units, count - fold, random)
            units = units - drawn
            held = drawn.astype(float) if self._repeats else drawn * self._weights
            yield _Side(self, self._weights - held), _Side(self, held)

    def _drawn(self, left: NDArray[Any], folds: int, random: np.random.Generator) -> NDArray[Any]:
        """How often each row is in the next fold: an even share of what is left of each class."""
        drawn = np.zeros_like(left)
        for own in range(self.count):
            at = np.flatnonzero(self.classes == own)
            total = int(left[at].sum())
            if total < 10**9:
                drawn[at] = random.multivariate_hypergeometric(left[at], total // folds)
            else:  # past NumPy's limit, where the two laws no longer differ
                drawn[at] = random.binomial(left[at], 1 / folds)
        return drawn
