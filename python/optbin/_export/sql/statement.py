"""The SELECT around a scorer's expressions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from optbin import _core
from optbin._export.sql.dialects import Dialect, dialect_named
from optbin._export.sql.expressions import Printer
from optbin._input.frames import names_of


class Source(NamedTuple):
    """The table that a statement reads."""

    parts: Sequence[str]
    #: The columns that it is known to have.
    columns: list[str]
    #: The SQL type of some of them, in lower case.
    types: dict[str, str]

    @classmethod
    def checked(cls, table: Any, columns: Iterable[str], types: Any) -> Source:
        parts = table.split(".") if isinstance(table, str) else table
        if not (
            isinstance(parts, Sequence) and parts and all(isinstance(p, str) and p for p in parts)
        ):
            raise ValueError(
                f'`table` can\'t be {table!r}; give a name such as "loans" or "risk.loans", '
                "or a tuple of its parts"
            )
        types = {name: kind.strip().lower() for name, kind in _texts("types", types).items()}
        return cls(parts, [*columns, *types], types)


def select(
    scorers: Sequence[_core.Scorer],
    dialect_name: str,
    source: Source,
    keep: bool | Any,
    names: Any,
    prefix: str = "",
) -> str:
    """One statement, with the kept columns first and no closing semicolon."""
    dialect, names = dialect_named(dialect_name), _texts("names", names)
    narrow = [name for name, kind in source.types.items() if kind in dialect.float32]
    printer = Printer(dialect, types=source.types)
    outputs: dict[str, str] = {}
    for scorer in scorers:
        plan = scorer.plan({name: np.empty(0, np.float32) for name in narrow})
        # The flag is there to show the values that would be refused.
        is_flag = plan["total"] is not None and scorer.names() == ["unseen"]
        outputs |= (replace(printer, refusal=None) if is_flag else printer).columns(plan)
    for name in names.keys() - outputs.keys():
        hint = _core.nearest(name, list(outputs))
        raise ValueError(f"`names` renames `{name}`, which is no output column{hint}")
    kept = [] if keep is None or isinstance(keep, bool) else list(dict.fromkeys(names_of(keep)))
    names = {name: names.get(name, prefix + name) for name in outputs}
    _check_names(names, source.columns if keep is True else kept, dialect)
    table = ".".join(map(dialect.identifier, source.parts))
    items = [dialect.star.format(table)] if keep is True else list(map(dialect.identifier, kept))
    items += [f"{text} AS {dialect.identifier(names[name])}" for name, text in outputs.items()]
    if not items:
        raise ValueError("the model has no feature with bins, so there is nothing to select")
    return "SELECT\n  " + ",\n  ".join(items) + f"\nFROM {table}"


def _texts(argument: str, given: Any) -> dict[str, str]:
    if given is not None and not (
        isinstance(given, Mapping) and all(isinstance(it, str) for it in given.values())
    ):
        raise TypeError(f"`{argument}` must be {{column: text}}, not {given!r}")
    return {str(name): text for name, text in (given or {}).items()}


def _check_names(outputs: Mapping[str, str], kept: Iterable[str], dialect: Dialect) -> None:
    """Refuse a name that the database would confuse with another, cut short or reject."""
    folded = str if dialect.keeps_case else str.casefold
    taken = {folded(name): name for name in kept}
    for output, name in outputs.items():
        size = len(name.encode() if dialect.counts_bytes else name)
        if folded(name) in taken:
            fault = f"would be a second column `{taken[folded(name)]}`; don't keep that one, or"
        elif size > dialect.longest_name:
            fault = f"is longer than the {dialect.longest_name} that {dialect.name} allows;"
        elif not name:
            fault = "is empty;"
        elif found := dialect.bad_in_name and dialect.bad_in_name.search(name):
            fault = f"holds {found[0]!r}, which {dialect.name} allows in no name;"
        else:
            taken[folded(name)] = name
            continue
        raise ValueError(f"the output `{name}` {fault} rename it with names={{{output!r}: ...}}")
