"""Applies binnings to a Spark DataFrame with Spark's own expressions, so no row leaves the JVM."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame, functions

from optbin import _core, _sql
from optbin._frames import kept_names
from optbin._large.spark import SparkColumns
from optbin._outputs import output_tables

SPARK = _sql.dialect_named("spark")


def transform(
    table: DataFrame, binnings: Sequence[_core.Binning], output: str, keep: bool | Any
) -> DataFrame:
    check_types(table, binnings)
    new = {
        name: looked_up(binning, values)
        for binning in binnings
        for name, values in output_tables(binning, output).items()
    }
    return with_columns(table, new, keep)


def check_types(table: DataFrame, binnings: Sequence[_core.Binning]) -> None:
    """Refuse an absent feature, or one of a type that SQL would convert without a word."""
    columns = SparkColumns(table)
    columns.require(binning.feature for binning in binnings)
    _core.transform(binnings, [columns.buffers(binning.feature) for binning in binnings], "index")


def looked_up(binning: _core.Binning, values: Sequence[Any]) -> Column:
    """The entry of `values` for each row's slot."""
    found = functions.expr(_sql.case(binning, values, SPARK))
    if json.loads(binning.options())["unseen"] != "error":
        return found
    message = functions.concat(
        functions.lit(f"column `{binning.feature}`: a value that training never saw: "),
        functions.coalesce(column(binning.feature).cast("string"), functions.lit("null")),
        functions.lit('. Clean it, or fit with unseen="neutral" or "worst"'),
    )
    return functions.coalesce(found, functions.raise_error(message))


def column(name: str) -> Column:
    return functions.col(SPARK.identifier(name))


def with_columns(table: DataFrame, new: Mapping[str, Column], keep: bool | Any) -> DataFrame:
    kept = kept_names(keep, table.columns, new)
    return table.select(*map(column, kept), *(values.alias(name) for name, values in new.items()))
