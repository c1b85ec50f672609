"""A card as a PMML 4.4 Scorecard."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from optbin._export.plan import Axis, Branch, Plan, Term, Total, axes_of

_TYPES = {"text": "string", "bool": "boolean"} | dict.fromkeys(
    ["float", "float32", "int", "uint", "null"], "double"
)
_OPERATORS = {"at_most": "lessOrEqual", "below": "lessThan"}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
#: Each baseline is lowered by a multiple of this. An evaluator then gives no reason for a loss of
#: 0, and breaks ties as optbin does.
_NUDGE = 1e-11


class Card(NamedTuple):
    """What the document says."""

    score: Plan
    #: The steps and labels of the grade, if there is one.
    grade: Total | None
    #: For each term: its reason, or None if it is never one, and the points that its loss is from.
    reasons: Sequence[tuple[str | None, float]]
    top: int
    #: The score is `offset - factor * log-odds`.
    offset: float
    factor: float
    is_rounded: bool
    version: str
    description: str


def document(card: Card) -> str:
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    _add(
        _add(root, "Header", description=card.description),
        "Application",
        name="optbin",
        version=card.version,
    )
    axes = {axis["feature"]: axis for term in card.score["terms"] for axis in axes_of(term)}
    fields = _add(root, "DataDictionary", numberOfFields=len(axes))
    total = card.score["total"]
    model = _add(
        root,
        "Scorecard",
        functionName="regression",
        initialScore=total["base"] if total else 0.0,
        useReasonCodes=True,
        reasonCodeAlgorithm="pointsBelow" if card.factor > 0 else "pointsAbove",
        baselineMethod="other",
    )
    schema = _add(model, "MiningSchema")
    for name, axis in axes.items():
        _field(fields, axis)
        _add(schema, "MiningField", name=name, invalidValueTreatment="asIs")
    outputs = _outputs(_add(model, "Output"), card)
    for name in axes.keys() & outputs:
        raise ValueError(f"column `{name}` has the name of an output of the PMML; rename it")
    _characteristics(_add(model, "Characteristics"), card)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return SubElement(parent, tag, {name: _text(value) for name, value in attributes.items()})


def _text(value: Any) -> str:
    if isinstance(value, str) and _NOT_IN_XML.search(value):
        raise ValueError(f"{value!r} holds a control character, which XML can't; clean it first")
    if isinstance(value, dict):
        return {"inf": "INF", "-inf": "-INF"}[value["float"]]
    return str(value).lower() if isinstance(value, bool) else str(value)


def _field(parent: Element, axis: Axis) -> None:
    kind = _TYPES.get(str(axis["dtype"]))
    values = [it for branch in axis["branches"] for it in branch.get("values", [branch.get("cut")])]
    is_inexact = any(isinstance(it, str) or (type(it) is int and abs(it) >= 2**53) for it in values)
    if kind is None or (kind == "double" and is_inexact):
        raise ValueError(
            f"column `{axis['feature']}`: PMML has no exact type for times, integers past 2^53 or "
            "words among numbers; bin it as a plain number"
        )
    is_number = kind == "double"
    optype = "continuous" if is_number else "categorical"
    field = _add(parent, "DataField", name=axis["feature"], optype=optype, dataType=kind)
    if is_number:
        _add(field, "Value", value="NaN", property="missing")


def _outputs(parent: Element, card: Card) -> set[str]:
    def output(name: str, kind: str, feature: str = "transformedValue", **more: Any) -> Element:
        optype = "continuous" if kind == "double" else "categorical"
        return _add(
            parent, "OutputField", name=name, optype=optype, dataType=kind, feature=feature, **more
        )

    def applied(parent: Element, function: str, first: float) -> Element:
        call = _add(parent, "Apply", function=function)
        _add(call, "Constant", dataType="double").text = _text(first)
        return call

    def where(parent: Element, test: str, *fields: str) -> Element:
        choice = _add(parent, "Apply", function="if")
        call = _add(choice, "Apply", function=test)
        for field in fields:
            _add(call, "FieldRef", field=field)
        return choice

    output("score", "double", "predictedValue")
    # A sum of rounded points does not give the card's own probability, so it has another name.
    probability = output("probability_of_score" if card.is_rounded else "probability", "double")
    odds = _add(applied(applied(probability, "/", 1.0), "+", 1.0), "Apply", function="exp")
    _add(applied(applied(odds, "*", -1 / card.factor), "-", card.offset), "FieldRef", field="score")
    if card.grade is not None:
        bands = _add(output("grade", "string"), "Discretize", field="score", dataType="string")
        bounds = [-sys.float_info.max, *(card.grade["steps"] or []), sys.float_info.max]
        for (low, high), name in zip(itertools.pairwise(bounds), card.grade["labels"], strict=True):
            band = _add(bands, "DiscretizeBin", binValue=name)
            _add(band, "Interval", closure="closedOpen", leftMargin=low, rightMargin=high)
    before = "reason_1"
    output(before, "string", "reasonCode", rank=1)
    for rank in range(2, min(card.top, len(card.reasons)) + 1):
        # Some evaluators repeat a row's last reason to fill the ranks, and a repeat is no reason.
        own = f"ranked_{rank}"
        output(own, "string", "reasonCode", rank=rank, isFinalResult=False)
        known = where(output(f"reason_{rank}", "string"), "isNotMissing", own)
        _add(where(known, "notEqual", own, before), "FieldRef", field=own)
        before = own
    return {field.attrib["name"] for field in parent}


def _characteristics(parent: Element, card: Card) -> None:
    texts = list(dict.fromkeys(text for text, _ in card.reasons if text is not None))
    sign, nudged = (1 if card.factor > 0 else -1), set()
    for term, (text, baseline) in zip(card.score["terms"], card.reasons, strict=True):
        name = term["name"].removesuffix("_points")
        if text is None:
            # No bin lies on the wrong side of this baseline.
            baseline = (min if sign > 0 else max)(term["values"]) - sign
        elif text not in nudged:
            nudged.add(text)
            baseline -= sign * _NUDGE * (1 + texts.index(text))
        code = f"{name} (excluded)" if text is None else text
        own = _add(parent, "Characteristic", name=name, reasonCode=code, baselineScore=baseline)
        for tests, points in _attributes(term):
            _add(own, "Attribute", partialScore=points).append(_joined("and", tests))


def _attributes(term: Term) -> Iterator[tuple[list[Element], Any]]:
    """The tests and the points of each cell, in the order in which they must be tried."""
    term_map, axes = term["map"], axes_of(term)
    for cell in itertools.product(*map(_tests, axes)):
        slot = cell[0][1]
        if term_map["kind"] == "pair":
            slot = term_map["cells"][slot * axes[1]["slots"] + cell[1][1]]
        yield [test for tests, _ in cell for test in tests], term["values"][slot]


def _tests(axis: Axis) -> Iterator[tuple[list[Element], int]]:
    """A value that is refused passes no test, so that the evaluator gives it no score."""
    guards: list[Element] = []
    for branch in axis["branches"]:
        if not (axis["refuses_unseen"] and branch["slot"] == axis["slots"] - 1):
            yield [*guards, *_predicate(axis["feature"], branch)], branch["slot"]
        else:
            guards += _predicate(axis["feature"], branch, negated=True)


def _predicate(field: str, branch: Branch, negated: bool = False) -> list[Element]:
    def simple(operator: str, **value: Any) -> Element:
        return _add(Element(""), "SimplePredicate", field=field, operator=operator, **value)

    match branch["test"]:
        case "otherwise":
            return []
        case "missing":
            return [simple("isNotMissing" if negated else "isMissing")]
        case "among":
            # An Array would need its own quoting, which evaluators read in different ways.
            tests = [
                simple("notEqual" if negated else "equal", value=it) for it in branch["values"]
            ]
            return [_joined("and" if negated else "or", tests)]
    return [simple(_OPERATORS[branch["test"]], value=branch["cut"])]


def _joined(operator: str, tests: list[Element]) -> Element:
    if len(tests) < 2:
        return tests[0] if tests else Element("True")
    joined = Element("CompoundPredicate", booleanOperator=operator)
    joined.extend(tests)
    return joined
