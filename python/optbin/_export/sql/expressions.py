"""A CASE expression for each term of a plan, and their sum."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from optbin._export.plan import Axis, Plan, Term
from optbin._export.sql.conditions import Column
from optbin._export.sql.dialects import Dialect
from optbin._export.sql.spelling import with_exponent


@dataclass(frozen=True)
class Printer:
    dialect: Dialect
    #: The expression for an unseen value of a feature that refuses them.
    refusal: Callable[[str], str] = lambda feature: "NULL"
    #: The SQL type of the columns for which it is known, in lower case.
    types: Mapping[str, str] = field(default_factory=dict)

    def columns(self, plan: Plan) -> dict[str, str]:
        """The expression of each output, by name."""
        if (total := plan["total"]) is None:
            return {term["name"]: self._term(term) for term in plan["terms"]}
        base = [with_exponent(total["base"])] if total["base"] else []
        text = "\n  + ".join([*base, *map(self._term, plan["terms"])])
        return {total["name"]: text if total["link"] == "identity" else f"1 / (1 + EXP(-({text})))"}

    def _term(self, term: Term) -> str:
        results, term_map = list(map(self._result, term["values"])), term["map"]
        if term_map["kind"] == "single":
            text = self._case(term_map["axis"], results)
        else:
            outer, inner = term_map["axes"]
            cells, width = [results[slot] for slot in term_map["cells"]], inner["slots"]
            rows = [self._case(inner, cells[at : at + width]) for at in range(0, len(cells), width)]
            text = self._case(outer, rows)
        is_float = isinstance(term["values"][0], float)
        return f"CAST({text} AS {self.dialect.double})" if is_float else text

    def _case(self, axis: Axis, results: Sequence[str]) -> str:
        """An expression that gives `results[slot]`."""
        if axis["refuses_unseen"]:
            results = [*results[:-1], self.refusal(axis["feature"])]
        *branches, otherwise = axis["branches"]
        try:
            column = Column(axis, self.dialect, self.types.get(axis["feature"]))
            tests = list(map(column.condition, branches))
        except ValueError as error:
            raise ValueError(f"column `{axis['feature']}`: {error}") from None
        pairs = zip(tests, branches, strict=True)
        lines = [f"WHEN {test} THEN {results[branch['slot']]}" for test, branch in pairs if test]
        return "\n    ".join(["CASE", *lines, f"ELSE {results[otherwise['slot']]}"]) + "\n  END"

    def _result(self, value: float | str) -> str:
        if isinstance(value, str):
            return self.dialect.text(value)
        return with_exponent(value) if isinstance(value, float) else str(value)
