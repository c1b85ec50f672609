"""Reads a Polars LazyFrame in batches, on this machine."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing

import polars as pl

from optbin._columns import Buffers
from optbin._frames import Frame
from optbin._large.files import naming_the_file
from optbin._large.source import Count, Merge, Source, Step, T, batch_rows


class LazySource(Source):
    def __init__(self, query: pl.LazyFrame) -> None:
        self.query = query
        self._was_read = False
        with naming_the_file(query):
            super().__init__(pl.DataFrame(schema=query.collect_schema()))

    def buffers(self, name: str) -> Buffers:
        # The type of Python objects is known only from all of them.
        return ("Object", 0) if self.column(name).dtype == pl.Object else super().buffers(name)

    def fold(self, names: Sequence[str], count: Count[T], merge: Merge[T], step: Step) -> T:
        with closing(self._batches(list(dict.fromkeys(names)), step)) as batches:
            return count(batches)

    def sample(self, size: int, rows: int) -> Source:
        # Rows from further on would cost a text file or a filtered query another full reading.
        return LazySource(self.query.head(8 * size))

    def _batches(self, names: Sequence[str], step: Step) -> Generator[Frame, None, None]:
        position = {name: at for at, name in enumerate(self.names)}
        # By position, since Polars reads some names as patterns.
        query, done = self.query.select(pl.nth([position[name] for name in names])), 0
        # If its reader panics, Polars ends the batches with no error. So the first reading has a
        # last row that marks its end, and the core checks later ones against its count of rows.
        mark, ended = "end" + "_" * max(map(len, names)), self._was_read
        if not ended:
            parts = [query.with_columns(pl.lit(False).alias(mark)), pl.LazyFrame({mark: [True]})]
            query = pl.concat(parts, how="diagonal")
        with naming_the_file(self.query):
            for batch in query.collect_batches(chunk_size=batch_rows(len(names))):
                if not self._was_read:
                    ended = batch.height > 0 and batch[mark][-1]
                    batch = batch.head(batch.height - ended).drop(mark)
                yield Frame(batch)
                done += batch.height
                step.show(done)
        if not ended:
            raise ValueError(
                f"Polars stopped reading after {done:,} rows without saying why; "
                "check that the query can be collected"
            )
        self._was_read = True
