"""Writes `optbin.engines` and the tables of docs/engines.md from the catalogue.

Run it after any change to an engine's entry. A test fails while the files are out of date.
"""

import json
import re
import textwrap
from pathlib import Path

from optbin._catalogue import entries

ROOT = Path(__file__).resolve().parents[1]
KINDS = ("numerical", "categorical")
NOTICE = "# Written by scripts/generate_engines.py from the catalogue; edit that, not this."


def has_function(entry):
    """Whether the R package has the engine."""
    return entry["algorithm"] not in ("optimal", "binary_cut", "quantile")


def name_of(entry):
    return f"ob_{entry['kind']}_{entry['algorithm']}"


def literal(value):
    return json.dumps(value) if isinstance(value, str) else repr(value)


def argument(parameter):
    default = parameter["default"]
    annotation = "float | None" if default is None else type(default).__name__
    return f"{parameter['name']}: {annotation} = {literal(default)}"


def wrapped(text, first, rest):
    plain = text.replace("\N{EN DASH}", "-")
    return textwrap.fill(plain, 100, initial_indent=" " * first, subsequent_indent=" " * rest)


def function(entry):
    arguments = [
        "target: Any",
        "feature: Any",
        f"min_bins: int = {2 if entry['algorithm'] == 'fast_mdlp' else 3}",
        "max_bins: int = 5",
        "bin_cutoff: float = 0.05",
        f"max_n_prebins: int | None = {entry['max_n_prebins']}",
        "*",
        'monotonic_trend: Trend = "auto"',
        "laplace_smoothing: float = 0.0",
        *map(argument, entry["parameters"]),
        "**options: Any",
    ]
    helps = [
        "target: One class per row.",
        "feature: One value per row.",
        *(f"{own['name']}: {own['help']}. It takes {own['range']}." for own in entry["parameters"]),
        "**options: These and the limits are as for `optbin.bin_feature`.",
    ]
    lines = [
        f"def {name_of(entry)}(",
        *(f"    {each}," for each in arguments),
        ") -> Binning:",
        f'    """Bin one {entry["kind"]} feature with `{entry["algorithm"]}`.',
        "",
        wrapped(f"{entry['mechanism']}.", 4, 4),
        "",
        wrapped(f"When to pick it: {entry['advice']}.", 4, 4),
        "",
        "    Args:",
        *(wrapped(text, 8, 12) for text in helps),
        '    """',
        f'    return call("{entry["kind"]}", "{entry["algorithm"]}", locals())',
    ]
    return "\n".join(lines)


def module(kind, engines):
    head = f'''"""The {kind} engines."""

{NOTICE}

from __future__ import annotations

from typing import Any

from optbin._binning import Binning
from optbin._fit import Trend
from optbin.engines._call import call'''
    return (
        "\n\n\n".join([head, *(function(each) for each in engines if each["kind"] == kind)]) + "\n"
    )


def package(engines):
    names = sorted(map(name_of, engines))
    lines = ['"""A function for each engine, with the names and limits of the R package."""', ""]
    lines += [NOTICE, ""]
    for kind in sorted(KINDS):
        own = (f"    {name}," for name in names if name.startswith(f"ob_{kind}"))
        lines += [f"from optbin.engines._{kind} import (", *own, ")"]
    return "\n".join([*lines, "", "__all__ = [", *(f'    "{name}",' for name in names), "]", ""])


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def engine_table(kind):
    def row(entry):
        mechanism = f"The same recipe as `{entry['same_as']}`" if entry["same_as"] else None
        flags = ["exact", "needs_distinct"] if kind == "numerical" else ["exact"]
        marks = ["yes" if entry[flag] else "" for flag in flags]
        does = mechanism or entry["mechanism"]
        return [f"`{entry['algorithm']}`", does, *marks, entry["cost"], entry["advice"]]

    holds = ["holds every value"] if kind == "numerical" else []
    header = ["engine", "what it does", "exact", *holds, "cost", "when to pick it"]
    return table(header, [row(entry) for entry in entries() if entry["kind"] == kind])


def parameter_table():
    owners = {}
    for entry in entries():
        for own in entry["parameters"]:
            default = "" if own["default"] is None else f"`{literal(own['default'])}`"
            row = (
                f"`{entry['algorithm']}`",
                f"`{own['name']}`",
                default,
                own["range"],
                own["help"],
            )
            owners.setdefault(row, []).append(entry["kind"])
    shared = [entry["algorithm"] for entry in entries()]

    def owner(engine, kinds):
        needs_kind = len(kinds) == 1 and shared.count(engine.strip("`")) > 1
        return f"{engine}, {kinds[0]}" if needs_kind else engine

    rows = [[owner(row[0], kinds), *row[1:]] for row, kinds in owners.items()]
    return table(["engine", "parameter", "default", "takes", "meaning"], rows)


def page(text):
    tables = {**{kind: engine_table(kind) for kind in KINDS}, "parameters": parameter_table()}
    between = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return between.sub(lambda found: found[1] + tables[found[2]] + found[3], text)


def files():
    """The text that each generated file should have."""
    engines, folder = list(filter(has_function, entries())), ROOT / "python/optbin/engines"
    docs = ROOT / "docs/engines.md"
    return {
        folder / "__init__.py": package(engines),
        **{folder / f"_{kind}.py": module(kind, engines) for kind in KINDS},
        docs: page(docs.read_text(encoding="utf-8")),
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
