"""Polars expressions that run in the extension module."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from typing import Any

import polars as pl
from polars.plugins import register_plugin_function

from optbin import _core
from optbin._input.frames import kept_names, require_columns

# Numbers the expressions, so that each warns once however many batches it sees.
_numbers = itertools.count()


def column(name: str) -> pl.Expr:
    """The column of exactly this name, which `pl.col` might read as a pattern."""
    pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return pl.col(f"^{pl.escape_regex(name)}$" if pattern else name)


def expressions(scorer: _core.Scorer, values: pl.Expr | None = None) -> list[pl.Expr]:
    """An elementwise expression for each of the scorer's outputs.

    `values` stand in for the scorer's one feature. A single output then keeps their name.
    """
    if values is not None and len(scorer.features()) > 1:
        raise ValueError("a pair reads two columns, and this is one; use its model's exprs()")
    # The outputs share a number, so a feature's unseen values warn once for them all.
    number = next(_numbers)

    parts = scorer.split()
    calls = [_applied(part, number, values) for part in parts]
    if scorer.value_type == "reasons":
        return [calls[0].struct[at].alias(name) for at, name in enumerate(scorer.names())]
    if values is not None and len(parts) == 1:
        return calls
    return [call.alias(*part.names()) for call, part in zip(calls, parts, strict=True)]


def _applied(scorer: _core.Scorer, number: int, values: pl.Expr | None = None) -> pl.Expr:
    inputs = list(map(column, scorer.features())) if values is None else [values]
    arguments = {
        "scorer": scorer.serialised(),
        "value_type": scorer.value_type,
        "ranks": scorer.ranks,
    }
    return _call("apply", inputs, {"expression": number, **arguments}, is_elementwise=True)


def fitted(
    function: str, values: pl.Expr, roles: Mapping[str, pl.Expr], fit_args: Mapping[str, Any]
) -> pl.Expr:
    """The "woe", "bin" or "iv" of bins that are fitted inside the query."""
    inputs = [values, *(expr.alias(f"optbin {role}") for role, expr in roles.items())]
    if not values.meta.has_multiple_outputs():
        # Polars spreads groups over its threads only for a function of one input.
        inputs = [pl.struct(inputs)]
    names = {role: _name_of(expr) or role for role, expr in roles.items()}
    arguments = {"expression": next(_numbers), "fit_args": json.dumps(fit_args), **names}
    return _call(function, inputs, arguments, returns_scalar=function == "iv")


def select_lazy(scorer: _core.Scorer, data: pl.LazyFrame, keep: bool | Any) -> pl.LazyFrame:
    """A scorer's columns, after those that are kept. Only the schema is read now."""
    present = data.collect_schema().names()
    require_columns(scorer.features(), present)
    kept = kept_names(keep, present, scorer.names())
    if scorer.value_type == "reasons":
        # One struct holds all ranks, so that the rows are read once.
        names = scorer.names()
        ranks = _applied(scorer, next(_numbers)).struct.rename_fields(names).alias(names[0])
        return data.select(*map(column, kept), ranks).unnest(names[0])
    return data.select(*map(column, kept), *expressions(scorer))


def _call(
    function: str, inputs: list[pl.Expr], arguments: dict[str, Any], **flags: bool
) -> pl.Expr:
    return register_plugin_function(
        plugin_path=_core.__file__,
        function_name=function,
        args=inputs,
        kwargs=arguments,
        pass_name_to_apply=True,
        **flags,
    )


def _name_of(expr: pl.Expr) -> str:
    return expr.meta.output_name(raise_if_undetermined=False) or ""
