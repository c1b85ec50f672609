"""Polars expressions that run in the extension module: the `optbin` namespace of `pl.Expr`."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl
from polars.plugins import register_plugin_function

from optbin import _core
from optbin._binning import Binning
from optbin._frames import kept_names, require_columns
from optbin._outputs import Output, output_tables
from optbin._request import request
from optbin._values import has_datetimes, refuse_other_zone

# Numbers the expressions, so that each warns once however many batches it sees.
_numbers = itertools.count()


def column(name: str) -> pl.Expr:
    """The column of exactly this name, which `pl.col` might read as a pattern."""
    pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return pl.col(f"^{pl.escape_regex(name)}$" if pattern else name)


def looked_up(
    binning: _core.Binning, tables: Mapping[str, Sequence[Any]], values: pl.Expr | None = None
) -> list[pl.Expr]:
    """An elementwise expression per named table, which holds a value for each slot.

    A table of text gives String, one of integers Int32, and any other Float64. `values` defaults
    to the binning's own column. Unseen values warn once for all the tables.
    """
    values = column(binning.feature) if values is None else values
    shared = _shared(binning)
    return [_applied(values, shared, table).alias(name) for name, table in tables.items()]


def _shared(binning: _core.Binning) -> dict[str, Any]:
    return {"expression": next(_numbers), "binning": binning.to_json()}


def _applied(values: pl.Expr, shared: Mapping[str, Any], table: Sequence[Any]) -> pl.Expr:
    if all(isinstance(value, str) for value in table):
        typed: dict[str, Any] = {"text": list(table)}
    elif all(type(value) is int for value in table):
        typed = {"int": list(table)}
    else:
        typed = {"float": [float(value) for value in table]}
    return _call("apply", [values], {**shared, "table": typed}, is_elementwise=True)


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


def lazily(
    data: pl.LazyFrame, features: Sequence[str], new: Sequence[pl.Expr], keep: bool | Any = False
) -> pl.LazyFrame:
    """New columns of `features`, after those that are kept. Only the schema is read now."""
    present = data.collect_schema().names()
    require_columns(features, present)
    names = map(_name_of, new)
    return data.select(*map(column, kept_names(keep, present, names)), *new)


@pl.api.register_expr_namespace("optbin")
class Namespace:
    """`pl.col("x").optbin`, present once `optbin` is imported.

    `woe`, `bin` and `iv` fit bins inside the query, once for the column or once per group. They
    take the options of `bin_feature` except `name`; the target, `weights` and `stable_by` are
    column names or expressions. `apply` uses bins that were fitted before.
    """

    def __init__(self, values: pl.Expr) -> None:
        self._values = values

    def woe(self, target: str | pl.Expr, **options: Any) -> pl.Expr:
        """The WoE of each row, under bins fitted to these same rows."""
        return self._fitted("woe", target, **options)

    def bin(self, target: str | pl.Expr, **options: Any) -> pl.Expr:
        """The label of each row's bin, under bins fitted to these same rows."""
        return self._fitted("bin", target, **options)

    def iv(self, target: str | pl.Expr, **options: Any) -> pl.Expr:
        """The information value of the fitted bins, as one number."""
        return self._fitted("iv", target, **options)

    def apply(self, binning: Binning, output: Output = "woe") -> pl.Expr:
        """Each row's WoE under a fitted binning, or its "bin", "index" or "event_rate".

        It is elementwise and keeps the column's name. For a multiclass target, WoE and rates are
        a struct with a field per class.
        """
        if not isinstance(binning, Binning):
            raise TypeError(
                f"apply() takes one feature's Binning, not a {type(binning).__name__}; "
                'pass model["feature"], or use model.exprs() for all features'
            )
        tables = output_tables(binning._core, output)
        if len(tables) > 1:
            return pl.struct(looked_up(binning._core, tables, self._values)).name.keep()
        return _applied(self._values, _shared(binning._core), *tables.values())

    def _fitted(
        self,
        function: str,
        target: Any,
        /,
        *,
        weights: Any = None,
        stable_by: Any = None,
        event: Any = None,
        target_type: str | None = None,
        weight_type: str = "auto",
        **options: Any,
    ) -> pl.Expr:
        given = {"target": target, "weights": weights, "stable_by": stable_by}
        roles = {
            role: _input(role, values)
            for role, values in given.items()
            if values is not None or role == "target"
        }
        values = self._values
        if has_datetimes(options):
            # The column's zone is known only in the query, and the core reads all times as UTC.
            check = partial(_in_same_zone, options)
            values = values.map_batches(check, pl.self_dtype(), is_elementwise=True)
        inputs = [values, *(expr.alias(f"optbin {role}") for role, expr in roles.items())]
        if not self._values.meta.has_multiple_outputs():
            # Polars spreads groups over its threads only for a function of one input.
            inputs = [pl.struct(inputs)]
        wishes = request(
            options,
            {},
            named=True,
            origin={},
            event=event,
            target_type=target_type,
            weight_type=weight_type,
        )
        names = {role: _name_of(expr) or role for role, expr in roles.items()}
        arguments = {"expression": next(_numbers), "wishes": wishes, **names}
        return _call(function, inputs, arguments, returns_scalar=function == "iv")


def _in_same_zone(options: Mapping[str, Any], values: pl.Series) -> pl.Series:
    if isinstance(dtype := values.dtype, pl.Datetime):
        timestamp = json.dumps({"timestamp": [dtype.time_unit, dtype.time_zone]})
        refuse_other_zone(values.name, timestamp, options)
    return values


def _input(role: str, given: Any) -> pl.Expr:
    if not isinstance(given, str | pl.Expr):
        raise TypeError(
            f"`{role}` must be a column's name or an expression, not a {type(given).__name__}; "
            "add the values to the frame first"
        )
    return column(given) if isinstance(given, str) else given


def _name_of(expr: pl.Expr) -> str:
    return expr.meta.output_name(raise_if_undetermined=False) or ""
