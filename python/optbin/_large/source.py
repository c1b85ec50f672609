"""What the drivers of large tables have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from optbin import _core
from optbin._frames import Frame
from optbin._notices import Progress

T = TypeVar("T")
#: Reduces some of the batches. It may run on another machine.
Count = Callable[[Iterator[Frame]], T]
Merge = Callable[[T, T], T]
#: The columns of the target, the weights and the periods.
RoleNames = tuple[str | None, str | None, str | None]

#: A batch has about this many values, within the bounds on its rows. With fewer rows, fetching a
#: column's buckets into the cache would cost more than counting.
BATCH_VALUES = 1 << 22
BATCH_ROWS = (1 << 16, 1 << 18)


def batch_rows(columns: int) -> int:
    least, most = BATCH_ROWS
    return min(max(BATCH_VALUES // columns, least), most)


@dataclass(frozen=True)
class Step:
    """One reading of a table, with the number of its rows if that is known."""

    progress: Progress
    name: str
    rows: int | None = None

    def show(self, done: int | None = None) -> None:
        of_all = "" if self.rows is None else f" of {self.rows:,}"
        self.progress.show(self.name if done is None else f"{self.name}, {done:,}{of_all} rows")


class Source(Frame, ABC):
    """A table whose rows are never all at hand. As a `Frame` it has its columns and no rows."""

    def beside(self, given: Any, role: str) -> tuple[str | None, Any]:
        if not isinstance(given, str | int | np.integer):
            raise TypeError(
                f"the {role} of a lazy or Spark frame must be the name of one of its columns, not "
                f"a {type(given).__name__}; add it as a column first"
            )
        return super().beside(given, role)

    def recount(self, counter: _core.Counter, roles: RoleNames) -> _core.Recount:
        """The rows in each of the counter's bins."""
        batched, features = _core.BatchCounter.of(counter), counter.features()
        beside = [name for name in roles if name is not None]

        def rows(names: list[str], batches: Iterator[Frame]) -> Iterator[_core._Rows]:
            for batch in batches:
                target, weights, periods = (
                    None if name is None else (name, batch.buffers(name)) for name in roles
                )
                yield [batch.buffers(name) for name in names], target, weights, periods

        def merge(a: _core.Batches, b: _core.Batches) -> _core.Batches:
            return a.merge(b)

        surveyed = None
        with Progress() as progress:
            if beside:
                step = Step(progress, "first look")
                surveyed = self.fold(
                    beside, lambda part: batched.survey(rows([], part)), merge, step
                )
            counted = self.fold(
                beside + features,
                lambda part: batched.count(rows(features, part), surveyed),
                merge,
                Step(progress, "counting", surveyed.rows() if surveyed else None),
            )
        return batched.complete(counted, surveyed)

    @abstractmethod
    def fold(self, names: Sequence[str], count: Count[T], merge: Merge[T], step: Step) -> T:
        """Read some columns once, and merge what `count` makes of each part of the table."""

    @abstractmethod
    def sample(self, size: int, rows: int) -> Source:
        """At least about `size` of the table's `rows` rows, from as far apart as is cheap."""
