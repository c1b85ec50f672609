"""The SELECT around a scorer's expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from optbin import _core
from optbin._export.sql.dialects import dialect_named
from optbin._export.sql.expressions import Printer
from optbin._input.frames import names_of


def select(
    scorer: _core.Scorer, dialect_name: str, table: str | Sequence[str], keep: bool | Any
) -> str:
    """One statement, with the kept columns first and no closing semicolon."""
    dialect = dialect_named(dialect_name)
    columns = Printer(dialect).columns(scorer.plan({}))
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, Sequence) and parts and all(isinstance(p, str) and p for p in parts)):
        raise ValueError(
            f'`table` can\'t be {table!r}; give a name such as "loans" or "risk.loans", '
            "or a tuple of its parts"
        )
    source = ".".join(map(dialect.identifier, parts))
    kept = [] if keep is None or isinstance(keep, bool) else names_of(keep)
    if clash := next((name for name in kept if name in columns), None):
        raise ValueError(f"the statement makes a column `{clash}` itself; don't keep it")
    items = [dialect.star.format(source)] if keep is True else list(map(dialect.identifier, kept))
    items += [f"{text} AS {dialect.identifier(name)}" for name, text in columns.items()]
    if not items:
        raise ValueError("the model has no feature with bins, so there is nothing to select")
    return "SELECT\n  " + ",\n  ".join(items) + f"\nFROM {source}"
