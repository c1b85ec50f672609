"""Applies binnings to a Spark DataFrame with Spark's own expressions, so no row leaves the JVM."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame, functions

from optbin import _core, _sql
from optbin._frames import kept_names
from optbin._large.spark_columns import SparkColumns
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


def summed(table: DataFrame, counter: _core.Counter, weights: str | None) -> _core.Recount:
    """The rows in each of the counter's bins, from one aggregation."""
    sieves = _core.sieves(counter)
    check_types(table, sieves)
    slots = functions.posexplode(functions.array(*map(_slot, sieves))).alias("feature", "slot")
    if weights is None:
        weight = sums = functions.lit(None)
    else:
        # The core words what is wrong with their type.
        empty = (weights, SparkColumns(table).buffers(weights))
        _core.BatchCounter.of(counter).survey([([], None, empty, None)])
        weight, sums = column(weights).cast("double"), _weight_sums(functions.col("weight"))
    groups = table.select(slots, weight.alias("weight")).groupBy("feature", "slot")
    found = groups.agg(functions.count("*"), sums).collect()
    return _core.summed(counter, [tuple(row) for row in found], weights)


def _slot(sieve: _core.Binning) -> Column:
    slots = range(len(sieve.labels()))
    found = functions.expr(_sql.case(sieve, slots, SPARK))
    return functions.coalesce(found, functions.lit(slots[-1]))


def _weight_sums(weight: Column) -> Column:
    # In Spark, NaN is greater than infinity.
    finite = functions.coalesce(functions.abs(weight) < math.inf, functions.lit(False))
    usable = functions.when(finite & (weight != 0), weight)
    sums = {
        "least": (functions.min(usable), math.inf),
        "most": (functions.max(usable), -math.inf),
        "least_fraction": (functions.min(functions.when(usable % 1 != 0, usable)), math.inf),
        "total": (functions.sum(usable), 0.0),
        "squares": (functions.sum(usable * usable), 0.0),
        "usable": (functions.count(usable), 0),
        "unusable": (functions.count_if(~finite), 0),
    }
    return functions.struct(
        *(
            functions.coalesce(found, functions.lit(of_none)).alias(name)
            for name, (found, of_none) in sums.items()
        )
    )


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
