"""The `optbin` namespace of a Polars expression."""

from __future__ import annotations

from typing import Any

import polars as pl

from optbin._backends import plugin
from optbin._binning import Binning, Output
from optbin._input.arguments import fit_args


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
        outputs = plugin.expressions(binning._scorers.of(output), self._values)
        return outputs[0] if len(outputs) == 1 else pl.struct(outputs).name.keep()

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
        arguments = fit_args(
            options, {}, event=event, target_type=target_type, weight_type=weight_type
        )
        return plugin.fitted(function, self._values, roles, arguments)


def _input(role: str, given: Any) -> pl.Expr:
    if not isinstance(given, str | pl.Expr):
        raise TypeError(
            f"`{role}` must be a column's name or an expression, not a {type(given).__name__}; "
            "add the values to the frame first"
        )
    return plugin.column(given) if isinstance(given, str) else given
