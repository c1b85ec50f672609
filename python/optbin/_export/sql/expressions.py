"""A CASE expression for each term of a plan, and their sum."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from optbin._export.plan import Axis, Plan, Ranks, Term, axes_of
from optbin._export.sql.conditions import Column
from optbin._export.sql.dialects import Dialect
from optbin._export.sql.spelling import with_exponent


@dataclass(frozen=True)
class Printer:
    dialect: Dialect
    #: The expression for an unseen value of a feature that refuses them. None scores it anyway.
    refusal: Callable[[str], str] | None = lambda feature: "NULL"
    #: The SQL type of the columns for which it is known, in lower case.
    types: Mapping[str, str] = field(default_factory=dict)

    def columns(self, plan: Plan) -> dict[str, str]:
        """The expression of each output, by name."""
        if (ranks := plan["ranks"]) is not None:
            return self._reasons(plan["terms"], ranks)
        if (total := plan["total"]) is None:
            return {term["name"]: self._term(term) for term in plan["terms"]}
        is_whole = all(isinstance(term["values"][0], int) for term in plan["terms"])
        base = int(total["base"]) if is_whole and total["base"].is_integer() else total["base"]
        text = "\n  + ".join(
            [*([self._result(base)] if base else []), *map(self._term, plan["terms"])]
        )
        if total["steps"] is not None:
            results = total["labels"] or range(len(total["steps"]) + 1)
            text = self._stepped(f"({text})", total["steps"], list(map(self._result, results)))
        return {total["name"]: text if total["link"] == "identity" else f"1 / (1 + EXP(-({text})))"}

    def _stepped(self, value: str, steps: Sequence[float], results: Sequence[str]) -> str:
        """The result at the number of `steps` that the value has reached. NULL stays NULL."""
        dialect, bounds = self.dialect, list(map(self.dialect.bound, steps))
        if dialect.steps and bounds:
            whens = " ".join(f"WHEN {at} THEN {result}" for at, result in enumerate(results))
            return f"CASE {dialect.steps.format(value, ', '.join(bounds))} {whens} END"
        name = "v" if dialect.let else value
        tests = [*(f"{name} < {bound}" for bound in bounds), f"{name} IS NOT NULL"]
        whens = " ".join(f"WHEN {a} THEN {b}" for a, b in zip(tests, results, strict=True))
        return (dialect.let or "{1}").format(value, f"CASE {whens} END")

    def _reasons(self, terms: Sequence[Term], ranks: Ranks) -> dict[str, str]:
        dialect, radix, count = self.dialect, int(ranks["radix"]), len(ranks["groups"])
        if dialect.nth is None:
            raise ValueError(f"{dialect.name} can't rank reasons in a query; ask for the points")

        def whole(term: Term) -> str:
            return f"CAST({self._term(term)} AS {dialect.bigint})"

        keys = [" + ".join(whole(terms[at]) for at in group) for group in ranks["groups"]]
        # A refused value leaves the row with no reasons, as it does with no score.
        guards = "".join(
            f" + {self._term({**term, 'values': [0] * len(term['values'])})}"
            for term in terms
            if any(axis["refuses_unseen"] for axis in axes_of(term))
        )
        whens = [
            f"WHEN {count - at} THEN {dialect.text(it)}" for at, it in enumerate(ranks["texts"])
        ]
        columns = []
        for rank in range(len(ranks["names"]) // 2):
            key = dialect.nth[0].format(dialect.nth[1].join(keys), rank, count - 1 - rank)
            # Keys under the radix are no loss, and become NULL.
            floored = f"{dialect.greatest}({key if rank < count else 0}, {radix})"
            key = f"(NULLIF({floored}, {radix}){guards})"
            code = dialect.remainder.format(key, radix)
            units = f"FLOOR(CAST({key} AS {dialect.double}) / {radix})"
            lost = f"{units} / {with_exponent(ranks['per_point'])}"
            columns.append(f"CASE {code} {' '.join(whens)} END")
            columns.append(f"CAST({units} AS {dialect.bigint})" if ranks["is_whole"] else lost)
        return dict(zip(ranks["names"], columns, strict=True))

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
        if axis["refuses_unseen"] and self.refusal is not None:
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
