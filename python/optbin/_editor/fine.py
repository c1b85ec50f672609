"""The fine classing behind a feature's bins: quantiles of numbers, or single levels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl

from optbin._backends.plugin import column
from optbin._editor.axis import Axis
from optbin._editor.figures import Feature, Listed, bins_of, notices
from optbin._editor.samples import Sample
from optbin._editor.values import text_of
from optbin._fit import obwoe
from optbin._input.columns import as_series
from optbin._input.frames import Frame

_KNOTS = 200
#: The fine bins of a small table, and of one with `_MANY_ROWS`.
_FINE_BINS, _MANY_ROWS = (20, 40), 20_000
#: The most levels that are all shown.
_MOST_LEVELS = 56
#: Of more levels than that, so many are shown, and a search finds the others.
_FREQUENT = 28
_MANY_LEVELS = 1_000
#: Rows that are looked at to choose the frequent levels.
_PEEK = 4_000


class Fine:
    """What a pair has, or a feature with no bins: nothing."""

    def __init__(self) -> None:
        self.summary: dict[str, Any] = {}

    def placed(self, feature: Feature) -> dict[str, Any]:
        """How a feature's present bins lie on the fine classing."""
        return {}

    def suits(self, feature: Feature | None) -> bool:
        return True


class Quantiles(Fine):
    def __init__(self, feature: Feature, sample: Sample) -> None:
        def fitted(bins: int) -> Listed:
            options = _same_target(feature, sample)
            model = obwoe(feature=[name], algorithm="quantile", max_bins=bins, **options)
            return Listed(model._core)

        name = feature.name
        try:
            with notices():
                model = fitted(_KNOTS)
                knots, counts = model[name].cutpoints, model.table()["count"]
                wanted = _FINE_BINS[len(Frame(sample.data).column(name)) >= _MANY_ROWS]
                model = fitted(wanted) if len(knots) >= wanted else model
        except (TypeError, ValueError) as error:
            knots = feature.binning.cutpoints
            self.axis = Axis(knots, [1.0] * (len(knots) + 1), [])
            self.summary = {"note": str(error)}
        else:
            self.axis = Axis(knots, counts[: len(knots) + 1], feature.binning.cutpoints)
            edges = [0.0, *map(self.axis.place, model[name].cutpoints), 1.0]
            self.summary = {"bins": bins_of(model), "edges": edges}
        self.summary["stops"] = self.axis.stops(feature.options)

    def placed(self, feature: Feature) -> dict[str, Any]:
        cuts = feature.binning.cutpoints
        return {"cuts": [{"text": text_of(cut), "at": self.axis.place(cut)} for cut in cuts]}


class Levels(Fine):
    """The most frequent levels of each bin, among those whose text contains `query`."""

    def __init__(self, feature: Feature, sample: Sample, query: str) -> None:
        groups, wanted = feature.groups, query.casefold()
        if wanted:
            groups = [[it for it in group if wanted in text_of(it).casefold()] for group in groups]
        found, self.total = sum(map(len, groups)), sum(feature.sizes)
        if found <= _MOST_LEVELS:
            self.levels = [level for group in groups for level in group]
        else:
            searched = groups if wanted else []
            named = [it for group in searched for it in group if text_of(it).casefold() == wanted]
            self.levels = _taking_turns(groups, named + _commonest(sample, feature.name))
        self.summary = {"query": query, "found": found, "levels": list(map(text_of, self.levels))}
        try:
            with notices():
                self.summary["bins"] = self._counted(feature, sample)
        except (TypeError, ValueError) as error:
            self.summary["note"] = str(error)

    def _counted(self, feature: Feature, sample: Sample) -> dict[str, Any]:
        """A fit gives each special value its own bin, and needs no list of the other levels."""
        name, apart = feature.name, {str(at): [level] for at, level in enumerate(self.levels)}
        options = {**_same_target(feature, sample), "special_values": {name: apart}}
        data = sample.data
        is_long = self.total > _MANY_LEVELS and feature.binning._core.dtype() == "text"
        if isinstance(data, pl.DataFrame) and data.schema[name] == pl.String and is_long:
            # The other levels count only toward the totals, so they may as well be missing.
            shown = column(name).cast(pl.Enum(self.levels), strict=False)
            options["data"] = data.lazy().with_columns(shown).collect(engine="streaming")
        model = obwoe(feature=[name], categorical=[name], min_bins=1, max_bins=1, **options)
        bins = bins_of(Listed(model._core))
        ids = {label: bin_id for bin_id, label in enumerate(bins["bin"])}
        own = [ids.get(f"Special ({at})") for at in apart]

        def of_levels(column: list[Any], absent: Any) -> list[Any]:
            return [absent if bin_id is None else column[bin_id] for bin_id in own]

        return {
            **{key: of_levels(bins[key], 0) for key in ("count", "share")},
            **{key: [of_levels(it, [None] * 3) for it in bins[key]] for key in ("woe", "rate")},
        }

    def placed(self, feature: Feature) -> dict[str, Any]:
        position = {level: at for at, level in enumerate(self.levels)}
        shown = [sorted(position[it] for it in position.keys() & group) for group in feature.groups]
        return {"levels": shown, "sizes": feature.sizes}

    def suits(self, feature: Feature | None) -> bool:
        """A search on other rows than the fit's may find other levels."""
        return feature is not None and sum(feature.sizes) == self.total


class LevelsToCome(Fine):
    """Counting thousands of levels takes longer than the fit did, so their bins are shown first."""

    def __init__(self) -> None:
        self.summary = {"is_to_come": True}

    def placed(self, feature: Feature) -> dict[str, Any]:
        return {"levels": [[] for _ in feature.sizes], "sizes": feature.sizes}


def fine_classing(feature: Feature | None, sample: Sample) -> Fine:
    if feature is None or feature.binning.type == "pair":
        return Fine()
    if feature.binning.type == "numerical":
        return Quantiles(feature, sample)
    return LevelsToCome() if sum(feature.sizes) > _MANY_LEVELS else Levels(feature, sample, "")


def _commonest(sample: Sample, name: str) -> list[Any]:
    """The levels that are most frequent among some of the rows, in that order."""
    values = as_series(Frame(sample.data).column(name), name)
    seen = Counter(values.gather_every(len(values) // _PEEK + 1).to_list())
    return sorted(seen, key=seen.__getitem__, reverse=True)[: 10 * _FREQUENT]


def _taking_turns(groups: Iterable[list[Any]], first: list[Any]) -> list[Any]:
    """Some levels of each group, those in `first` before any others."""
    rank = {level: at for at, level in reversed(list(enumerate(first)))}
    ranked = [
        list(
            dict.fromkeys([*sorted(rank.keys() & group, key=rank.__getitem__), *group[:_FREQUENT]])
        )
        for group in groups
    ]
    turns = [group[at] for at in range(_FREQUENT) for group in ranked if at < len(group)]
    return turns[:_FREQUENT]


def _same_target(feature: Feature, sample: Sample) -> dict[str, Any]:
    """The arguments under which a new fit measures what the model does, with none of its limits."""
    options, roles = feature.options, sample.roles
    weight_type = roles.weight_type or feature.model._core.origin().weight_type
    return {
        "data": sample.data,
        "target": roles.target,
        "weights": roles.weights,
        "weight_type": "auto" if roles.weights is None else weight_type,
        "special_values": {feature.name: options["special_values"]},
        **{name: options.get(name) for name in ("target_type", "event")},
    }
