"""Reads a Spark DataFrame on its executors, and merges their counts in a tree."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain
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
        names = list(dict.fromkeys(names))
        # By position, since Spark reads dots in a name and ignores its case.
        alias = {name: f"c{at}" for at, name in enumerate(self.names)}
        table = self.table.toDF(*alias.values()).select([alias[name] for name in names])
        # Until the tasks have been counted, their results are small enough for one to merge.
        tasks = self._tasks or FAN_IN
        if step.rows and tasks > (most := max(MANY_TASKS, step.rows // TASK_ROWS)):
            table, tasks = table.coalesce(most), most

        def with_tasks(a: tuple[int, T], b: tuple[int, T]) -> tuple[int, T]:
            return a[0] + b[0], merge(a[1], b[1])

        size = batch_rows(len(names))
        results = table.mapInArrow(partial(_count_rows, count, names, size), _RESULT)
        for width in _widths(tasks):
            results = results.repartition(width, functions.spark_partition_id())
            results = results.mapInArrow(partial(_merge_results, with_tasks), _RESULT)
        found: list[tuple[int, T]] = [_unpack(row.result) for row in results.collect()]
        tasks, result = reduce(with_tasks, found) if found else (0, count(iter([])))
        self._tasks = self._tasks or tasks
        return result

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
_RESULT = "result binary"


def _count_rows(
    count: Count[T], names: list[str], size: int, batches: Iterator[Any]
) -> Iterator[Any]:
    # Spark runs a task per core already.
    _core.set_max_threads(1)
    yield _packed(lambda: (1, count(_frames(batches, names, size))))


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
    results = (result.as_buffer() for batch in batches for result in batch["result"])
    if (first := next(results, None)) is not None:
        yield _packed(lambda: reduce(merge, map(_unpack, chain([first], results))))


def _packed(work: Callable[[], object]) -> Any:
    """A row with the result of `work`, or with its complaint, which a retry would only repeat."""
    try:
        result = work()
    except (ValueError, TypeError) as error:
        result = error
    return pa.record_batch({"result": pa.array([pickle.dumps(result)], pa.binary())})


def _unpack(packed: Any) -> Any:
    result = pickle.loads(packed)
    if isinstance(result, Exception):
        raise result
    return result
