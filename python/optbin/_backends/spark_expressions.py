"""Evaluates a scorer with Spark's own expressions, so that no row leaves the JVM."""

from __future__ import annotations

from typing import Any

from pyspark.sql import DataFrame, functions

from optbin import _core
from optbin._backends.spark_columns import SparkColumns
from optbin._export import sql
from optbin._input.frames import kept_names

_SPARK = sql.dialect_named("spark")


def evaluate(scorer: _core.Scorer, table: DataFrame, keep: bool | Any) -> DataFrame:
    features = scorer.features()
    # The plan refuses a column of a type that SQL would convert without a word.
    plan = scorer.plan(dict(zip(features, SparkColumns(table).inputs(features), strict=True)))
    new = sql.Printer(_SPARK, _refusal).columns(plan)
    kept = [functions.col(_SPARK.identifier(name)) for name in kept_names(keep, table.columns, new)]
    return table.select(*kept, *(functions.expr(text).alias(name) for name, text in new.items()))


def _refusal(feature: str) -> str:
    parts = [
        _SPARK.text(f"column `{feature}`: a value that training never saw: "),
        f"coalesce(CAST({_SPARK.identifier(feature)} AS STRING), 'null')",
        _SPARK.text('. Clean it, or fit with unseen="neutral" or "worst"'),
    ]
    return f"raise_error(concat({', '.join(parts)}))"
