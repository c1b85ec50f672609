"""What the readers of large tables have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from optbin import _core
from optbin._input.frames import Frame
from optbin._input.rows import Rows
from optbin._notices import Progress

#: A batch has about this many values, within the bounds on its rows. With fewer rows, fetching a
#: column's buckets into the cache would cost more than counting.
BATCH_VALUES = 1 << 22
BATCH_ROWS = (1 << 16, 1 << 18)


def batch_rows(columns: int) -> int:
    least, most = BATCH_ROWS
    return min(max(BATCH_VALUES // columns, least), most)


def show_scan(progress: Progress, scan: _core.Scan, done: int | None = None) -> None:
    of_all = "" if scan.rows is None or scan.sample else f" of {scan.rows:,}"
    progress.show(scan.step if done is None else f"{scan.step}, {done:,}{of_all} rows")


class Source(Frame, ABC):
    """A table whose rows are never all at hand. As a `Frame` it has its columns and no rows."""

    def resolve_column(self, given: Any, role: str) -> tuple[str | None, Any]:
        if not isinstance(given, str | int | np.integer):
            raise TypeError(
                f"the {role} of a lazy or Spark frame must be the name of one of its columns, not "
                f"a {type(given).__name__}; add it as a column first"
            )
        return super().resolve_column(given, role)

    @abstractmethod
    def attach(self, rows: Rows, progress: Progress) -> None:
        """Give `rows` the call through which the core reads this table."""
