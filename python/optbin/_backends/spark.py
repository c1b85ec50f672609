"""Runs the core's jobs on a Spark DataFrame's executors, and merges their results in a tree."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, functions

from optbin import _core
from optbin._backends.source import Source, batch_rows, show_scan
from optbin._backends.spark_columns import SparkColumns, pa
from optbin._input.columns import Buffers
from optbin._input.frames import Frame
from optbin._input.rows import Rows
from optbin._notices import Progress

#: How many results one task merges.
FAN_IN = 16
#: Past this many tasks, partitions are joined until each has `TASK_ROWS`. A task sends a summary of
#: every column, which for a small partition of a wide table is as large as its rows.
MANY_TASKS = 1024
TASK_ROWS = 2_000_000

# All that a task counts leaves it as its one output row, which Spark takes from one attempt only.
_RESULT = "result binary"


class _Result(NamedTuple):
    """What a job found, and how many tasks read the rows that it found it in."""

    found: bytes
    tasks: int


class SparkSource(SparkColumns, Source):
    def __init__(self, table: DataFrame) -> None:
        if table.isStreaming:
            raise TypeError("a streaming DataFrame has no end; pass a table from spark.read")
        super().__init__(table)
        self.table = table
        #: How many tasks the first pass had.
        self._tasks: int | None = None

    def attach(self, rows: Rows, progress: Progress) -> None:
        rows.run_job = partial(self.run_job, progress=progress)

    def run_job(self, scan: _core.Scan, job: bytes, progress: Progress) -> bytes:
        show_scan(progress, scan)
        names = list(dict.fromkeys(scan.columns))
        # Columns are taken by position, since Spark reads dots in a name and ignores its case.
        alias = {name: f"c{at}" for at, name in enumerate(self.names)}
        table = self.table.toDF(*alias.values()).select([alias[name] for name in names])
        if scan.sample and scan.rows:
            table = table.sample(fraction=min(1.0, scan.sample / scan.rows), seed=0)
        # Until the tasks have been counted, their results are small enough for one to merge.
        tasks = self._tasks or FAN_IN
        if scan.rows and tasks > (most := max(MANY_TASKS, scan.rows // TASK_ROWS)):
            table, tasks = table.coalesce(most), most
        size = batch_rows(len(names))
        results = table.mapInArrow(partial(_run_task, job, names, size), _RESULT)
        for width in _widths(tasks):
            results = results.repartition(width, functions.spark_partition_id())
            results = results.mapInArrow(partial(_merge_task, job), _RESULT)
        if not (packed := [row.result for row in results.collect()]):
            return _core.run_job(job, lambda _: [])
        result = _merged(job, packed)
        self._tasks = self._tasks or result.tasks
        return result.found


def _widths(tasks: int) -> Iterator[int]:
    """The number of tasks on each level of the tree, down to one."""
    while tasks > 1:
        tasks = math.ceil(tasks / FAN_IN)
        yield tasks


def _run_task(job: bytes, names: list[str], size: int, batches: Iterator[Any]) -> Iterator[Any]:
    def read_batches(scan: _core.Scan) -> Iterator[list[Buffers]]:
        return (frame.inputs(scan.columns) for frame in _frames(batches, names, size))

    # Spark runs a task per core already.
    _core.set_max_threads(1)
    yield _packed(lambda: _Result(_core.run_job(job, read_batches), 1))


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


def _merge_task(job: bytes, batches: Iterator[Any]) -> Iterator[Any]:
    packed = (result.as_buffer() for batch in batches for result in batch["result"])
    if (first := next(packed, None)) is not None:
        yield _packed(lambda: _merged(job, chain([first], packed)))


def _merged(job: bytes, packed: Iterable[Any]) -> _Result:
    tasks = 0

    def each() -> Iterator[bytes]:
        nonlocal tasks
        for result in map(pickle.loads, packed):
            if isinstance(result, Exception):
                raise result
            tasks += result.tasks
            yield result.found

    return _Result(_core.merge_results(job, each()), tasks)


def _packed(work: Callable[[], _Result]) -> Any:
    """A row with the result of `work`, or with its error, which a retry would only repeat."""
    result: _Result | Exception
    try:
        result = work()
    except (ValueError, TypeError) as error:
        result = error
    return pa.record_batch({"result": pa.array([pickle.dumps(result)], pa.binary())})
