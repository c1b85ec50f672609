"""Reads a Polars LazyFrame in batches, on this machine."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import polars as pl

from optbin import _core
from optbin._backends.source import Source, batch_rows, show_scan
from optbin._input.columns import Buffers, Unusable
from optbin._input.frames import Frame
from optbin._input.rows import Rows
from optbin._notices import Progress


class LazySource(Source):
    def __init__(self, query: pl.LazyFrame) -> None:
        super().__init__(pl.DataFrame(schema=query.collect_schema()))
        self.query = query

    def buffers(self, name: str) -> Buffers:
        # The type of Python objects is known only from all of them.
        is_object = self.column(name).dtype == pl.Object
        return Unusable("Object", 0) if is_object else super().buffers(name)

    def attach(self, rows: Rows, progress: Progress) -> None:
        rows.read_batches = partial(self.read_batches, progress=progress)

    def read_batches(self, scan: _core.Scan, progress: Progress) -> Iterator[list[Buffers]]:
        columns, position = scan.columns, {name: at for at, name in enumerate(self.names)}
        # Columns are taken by position, since Polars reads some names as patterns.
        query = self.query.select(pl.nth([position[name] for name in dict.fromkeys(columns)]))
        if scan.sample:
            # Rows from further on would cost a text file or a filtered query another full reading.
            query = query.head(8 * scan.sample)
        size, done = batch_rows(len(columns)), 0
        # The core checks a later reading against the first one's count of rows.
        is_checked = scan.rows is not None and not scan.sample
        for batch in query.collect_batches(chunk_size=size) if is_checked else _whole(query, size):
            yield Frame(batch).inputs(columns)
            done += batch.height
            show_scan(progress, scan, done)


def _whole(query: pl.LazyFrame, size: int) -> Iterator[pl.DataFrame]:
    """All batches, or an error. If its reader panics, Polars ends the batches without one, so
    a marked row is put after the last."""
    mark = "end" + "_" * max(map(len, query.collect_schema()))
    parts = [query.with_columns(pl.lit(False).alias(mark)), pl.LazyFrame({mark: [True]})]
    ended, done = False, 0
    for batch in pl.concat(parts, how="diagonal").collect_batches(chunk_size=size):
        ended = batch.height > 0 and batch[mark][-1]
        done += batch.height
        yield batch.head(batch.height - ended)
    if not ended:
        raise ValueError(
            f"Polars stopped reading after {done:,} rows without saying why; "
            "check that the query can be collected"
        )
