"""A CASE expression per feature, and the SELECT around them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from optbin import _core
from optbin._frames import names_of
from optbin._outputs import output_tables
from optbin._sql.conditions import Column
from optbin._sql.dialects import Dialect
from optbin._sql.spelling import with_exponent


def case(binning: _core.Binning, values: Sequence[float | str | None], dialect: Dialect) -> str:
    """An expression that gives `values[slot]`, where the slots are the bins and then the unseen.

    Under `unseen="error"`, the unseen slot gives NULL.
    """
    try:
        results = [_result(value, dialect) for value in values]
        if json.loads(binning.options())["unseen"] == "error":
            results[-1] = "NULL"
        *tests, (_, otherwise) = _branches(binning, Column(binning, dialect))
    except ValueError as error:
        raise ValueError(f"column `{binning.feature}`: {error}") from None
    lines = [f"WHEN {test} THEN {results[slot]}" for test, slot in tests if test]
    text = "\n    ".join(["CASE", *lines, f"ELSE {results[otherwise]}"]) + "\n  END"
    return f"CAST({text} AS {dialect.double})" if isinstance(values[0], float) else text


def _branches(binning: _core.Binning, column: Column) -> Iterator[tuple[str | None, int]]:
    """Each test with its slot, in the order in which they must be tried. The last is the ELSE."""

    def slot(found: int | None) -> int:
        return -1 if found is None else found

    yield column.is_missing(), slot(binning.missing_bin)
    specials = json.loads(binning.options())["special_values"]
    for special, found in zip(specials, binning.special_bins(), strict=True):
        yield column.is_among(special["values"]), slot(found)
    for found, levels in enumerate(json.loads(binning.groups())):
        yield column.is_among(levels), found
    intervals = binning.summary()[3] if binning.kind == "numerical" else 0
    for found, cut in enumerate(json.loads(binning.cuts())):
        yield column.at_most(cut), found
    yield None, intervals - 1


def _result(value: float | str | None, dialect: Dialect) -> str:
    if isinstance(value, str):
        return dialect.text(value)
    if isinstance(value, float):
        return with_exponent(value)
    return "NULL" if value is None else str(value)


def model_columns(
    binnings: Iterable[_core.Binning], output: str, dialect: Dialect
) -> dict[str, str]:
    """The expression of each column that `transform` makes, by name."""
    return {
        name: case(binning, table, dialect)
        for binning in binnings
        for name, table in output_tables(binning, output).items()
    }


def select(
    columns: Mapping[str, str], dialect: Dialect, table: str | Sequence[str], keep: bool | Any
) -> str:
    """One statement, with the kept columns first and no closing semicolon."""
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
