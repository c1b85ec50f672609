"""The plan of a scorer: all that a printer needs to know of it.

Cuts and levels are in the plain form of `optbin._input.values`.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict


class Branch(TypedDict, total=False):
    """The slot of the values that pass a test, unless an earlier branch has taken them."""

    test: Literal["missing", "among", "at_most", "below", "otherwise"]
    #: For "among".
    values: list[Any]
    #: For "at_most" and "below".
    cut: Any
    slot: int


class Axis(TypedDict):
    """How the values of one column find their slots."""

    feature: str
    dtype: Any
    #: In the order in which they must be tried. The last is "otherwise".
    branches: list[Branch]
    #: The last slot is that of values which training never saw.
    slots: int
    refuses_unseen: bool


class Single(TypedDict):
    kind: Literal["single"]
    axis: Axis


class Pair(TypedDict):
    kind: Literal["pair"]
    axes: list[Axis]
    #: The term's slot for each slot of the first axis, and within that for each of the second.
    cells: list[int]


class Term(TypedDict):
    name: str
    map: Single | Pair
    #: One for each slot.
    values: list[Any]


class Total(TypedDict):
    """One output that adds the terms to `base`, from the first to the last."""

    name: str
    base: float
    link: Literal["identity", "logistic"]
    #: If not None, the output is the number of these ascending values that the sum has reached.
    steps: list[float] | None
    #: What each such number stands for, if it is shown as a label.
    labels: list[str]


class Ranks(TypedDict):
    """Reasons: the largest sums of some groups of terms, whose values are whole keys."""

    #: A reason and its loss for each rank.
    names: list[str]
    #: The text and the terms of each reason.
    texts: list[str]
    groups: list[list[int]]
    #: A key is this times its loss in units, plus the number of texts less its reason's position.
    radix: float
    #: The units in a point.
    per_point: float
    is_whole: bool


class Plan(TypedDict):
    terms: list[Term]
    #: None if each term is an output of its own.
    total: Total | None
    ranks: Ranks | None


def axes_of(term: Term) -> list[Axis]:
    term_map = term["map"]
    return [term_map["axis"]] if term_map["kind"] == "single" else term_map["axes"]
