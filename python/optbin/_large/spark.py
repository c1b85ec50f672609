"""Reads a Spark DataFrame on its executors, and merges their counts in a tree."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

from pyspark.sql import DataFrame, functions

from optbin import _core
from optbin._frames import Frame
from optbin._large.source import Count, Merge, RoleNames, Source, Step, T, batch_rows
from optbin._large.spark_columns import SparkColumns, pa
from optbin._large.spark_expressions import summed

#: How many results one task merges.
FAN_IN = 16
#: Past this many tasks, partitions are joined until each has `TASK_ROWS`. A task sends a summary of
#: every column, which for a small partition of a wide table is as large as its rows.
MANY_TASKS = 1024
TASK_ROWS = 2_000_000


class SparkSource(SparkColumns, Source):
    def __init__(self, table: DataFrame) -> None:
        if table.isStreaming:
            raise TypeError("a streaming DataFrame has no end; pass a table from spark.read")
        super().__init__(table)
        self.table = table
        #: How many tasks the first pass had.
        self._tasks: int | None = None

    def fold(self, names: Sequence[str], count: Count[T], merge: Merge[T], step: Step) -> T:
        step.show()
        names, rows = list(dict.fromkeys(names)), step.rows
        # By position, since Spark reads dots in a name and ignores its case.
        alias = {name: f"c{at}" for at, name in enumerate(self.names)}
        table = self.table.toDF(*alias.values()).select([alias[name] for name in names])
        tasks = self._tasks or MANY_TASKS
        if rows is not None and tasks > max(MANY_TASKS, rows // TASK_ROWS):
            tasks = max(MANY_TASKS, rows // TASK_ROWS)
            table = table.coalesce(tasks)
        size = batch_rows(len(names))
        results = table.mapInArrow(partial(_count_rows, count, names, size), _RESULT)
        # Until the tasks have been counted, their results are small enough for one to merge.
        for width in _widths(tasks if self._tasks else FAN_IN):
            results = results.repartition(width, functions.spark_partition_id())
            results = results.mapInArrow(partial(_merge_results, merge), _RESULT)
        found = results.collect()
        self._tasks = self._tasks or sum(row.tasks for row in found)
        shares: list[T] = [_unpack(row.result) for row in found]
        return reduce(merge, shares or [count(iter([]))])

    def recount(self, counter: _core.Counter, roles: RoleNames) -> _core.Recount:
        target, weights, periods = roles
        if target is None and periods is None:
            return summed(self.table, counter, weights)
        return super().recount(counter, roles)

    def sample(self, size: int, rows: int) -> Source:
        return SparkSource(self.table.sample(fraction=min(1.0, size / rows), seed=0))


def _widths(tasks: int) -> Iterator[int]:
    """The number of tasks on each level of the tree, down to one."""
    while tasks > 1:
        tasks = math.ceil(tasks / FAN_IN)
        yield tasks


# All that a task counts leaves it as its one output row, which Spark takes from one attempt only.
_RESULT = "result binary, tasks long"


def _count_rows(
    count: Count[T], names: list[str], size: int, batches: Iterator[Any]
) -> Iterator[Any]:
    # Spark runs a task per core already.
    _core.set_max_threads(1)
    yield _row(_pack(lambda: count(_frames(batches, names, size))), 1)


def _frames(batches: Iterator[Any], names: list[str], size: int) -> Iterator[Frame]:
    """Spark's small batches in runs of `size` rows, over which a column's buckets stay cached."""
    run: list[Any] = []
    rows = 0
    for batch in batches:
        run.append(batch)
        rows += batch.num_rows
        if rows >= size:
            yield Frame(pa.Table.from_batches(run).rename_columns(names))
            run, rows = [], 0
    if rows:
        yield Frame(pa.Table.from_batches(run).rename_columns(names))


def _merge_results(merge: Merge[T], batches: Iterator[Any]) -> Iterator[Any]:
    tasks = 0

    def results() -> Iterator[T]:
        nonlocal tasks
        for batch in batches:
            tasks += sum(batch["tasks"].to_pylist())
            yield from (_unpack(result.as_buffer()) for result in batch["result"])

    rest = results()

    def merged() -> T | None:
        first = next(rest, None)
        return None if first is None else reduce(merge, rest, first)

    result = _pack(merged)
    if tasks:
        yield _row(result, tasks)


def _row(result: bytes, tasks: int) -> Any:
    return pa.record_batch({"result": pa.array([result], pa.binary()), "tasks": [tasks]})


def _pack(work: Callable[[], object]) -> bytes:
    """The result of `work`, or its complaint about the data, which a retry would only repeat."""
    try:
        return pickle.dumps(work())
    except (ValueError, TypeError) as error:
        return pickle.dumps(error)


def _unpack(packed: Any) -> Any:
    result = pickle.loads(packed)
    if isinstance(result, Exception):
        raise result
    return result
