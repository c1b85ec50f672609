"""Tables that are read in batches: a Polars LazyFrame, or a Spark DataFrame."""

from __future__ import annotations

from typing import Any

import polars as pl

from optbin._columns import is_spark
from optbin._large.source import Source


def as_source(data: Any) -> Source | None:
    """The way to read `data` in batches, or None if it lies in memory."""
    if isinstance(data, pl.LazyFrame):
        from optbin._large.lazy import LazySource

        return LazySource(data)
    if is_spark(data):
        from optbin._large.spark import SparkSource

        return SparkSource(data)
    return None
