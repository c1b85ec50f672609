"""What the drivers of large tables have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from optbin._frames import Frame

T = TypeVar("T")
#: Reduces some of the batches. It may run on another machine.
Count = Callable[[Iterator[Frame]], T]
Merge = Callable[[T, T], T]

#: A batch has about this many values, within the bounds on its rows.
BATCH_VALUES = 1 << 22
BATCH_ROWS = (1 << 13, 1 << 18)


def batch_rows(columns: int) -> int:
    least, most = BATCH_ROWS
    return min(max(BATCH_VALUES // columns, least), most)


class Source(Frame, ABC):
    """A table whose rows are never all at hand. As a `Frame` it has its columns and no rows."""

    def beside(self, given: Any, role: str) -> tuple[str | None, Any]:
        if not isinstance(given, str | int | np.integer):
            raise TypeError(
                f"the {role} of a lazy or Spark frame must be the name of one of its columns, not "
                f"a {type(given).__name__}; add it as a column first"
            )
        return super().beside(given, role)

    @abstractmethod
    def fold(
        self,
        names: Sequence[str],
        count: Count[T],
        merge: Merge[T],
        *,
        rows: int | None = None,
        show: Callable[[str], None],
    ) -> T:
        """Read some columns once, and merge what `count` makes of each part of the table.

        `rows` is the length of the table if that is known, and `show` is told the progress.
        """

    @abstractmethod
    def sample(self, size: int, rows: int) -> Source:
        """At least about `size` of the table's `rows` rows, from as far apart as is cheap."""
