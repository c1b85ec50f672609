"""A table of any library, and new columns for it in that same library."""

from __future__ import annotations

import datetime as dt
import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from optbin import _core
from optbin._input.columns import Buffers, as_series, buffers, is_pandas, is_pyarrow, is_spark
from optbin._notices import require

Library: TypeAlias = Literal["polars", "pandas"]
#: A Polars or pandas DataFrame, whichever the call or the fit asked for.
Table: TypeAlias = Any


def names_of(names: Any) -> list[str]:
    """One column name or several, as text."""
    several = isinstance(names, Iterable) and not isinstance(names, str | tuple)
    if several or (isinstance(names, tuple) and all(isinstance(name, str) for name in names)):
        return [str(name) for name in names]
    return [str(names)]


def is_label(given: Any, data: Any) -> bool:
    """Whether `given` names a column rather than holding values. A tuple may do either."""
    if isinstance(given, tuple):
        any_labels = isinstance(data, Mapping) or is_pandas(data, "DataFrame")
        return any_labels and str(given) in map(str, data)
    return isinstance(given, str | int | np.integer | float | dt.date) and type(given) is not bool


class Frame:
    """The columns of a table that lies in memory, by their names as text.

    A column is fetched when it is first asked for, so a few of thousands cost little.
    """

    def __init__(self, data: Any) -> None:
        self.data = data
        self.library: Library = "pandas" if is_pandas(data, "DataFrame") else "polars"
        labels, self._fetch = _labels_and_getter(data)
        self._positions = {str(label): at for at, label in enumerate(labels)}
        if len(self._positions) < len(labels):
            ((name, _),) = Counter(map(str, labels)).most_common(1)
            raise ValueError(f"two columns are named `{name}`; rename or drop one")
        self._columns: dict[str, Any] = {}
        # The rows' index is that of the table, or of the first pandas Series of a dict.
        self._indexed = data
        if isinstance(data, Mapping):
            series = {name: it for name, it in data.items() if is_pandas(it, "Series")}
            self._indexed = next(iter(series.values()), None)
            for name, column in series.items():
                same_index(self._indexed, column, f"column `{name}`")

    @property
    def names(self) -> list[str]:
        return list(self._positions)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def require(self, names: Iterable[str]) -> None:
        """Raise an error that lists the absent columns, if there are any."""
        require_columns(names, self._positions)

    def column(self, name: str) -> Any:
        """A column as its own library has it."""
        if name not in self._columns:
            self.require([name])
            self._columns[name] = self._fetch(self._positions[name])
        return self._columns[name]

    def buffers(self, name: str) -> Buffers:
        return buffers(self.column(name), name)

    def inputs(self, names: Sequence[str]) -> list[Buffers]:
        """The buffers of several columns."""
        self.require(names)
        return [self.buffers(name) for name in names]

    def resolve_column(self, given: Any, role: str) -> tuple[str | None, Any]:
        """A column that is given by name or as values: its name if it is ours, and itself."""
        if isinstance(given, bool | np.bool_):
            none = "" if role == "target" else ", or None for none"
            raise TypeError(
                f"the {role} can't be {given}; give a column's name or one value per row{none}"
            )
        if is_label(given, self.data):
            return str(given), self.column(str(given))
        same_index(self._indexed, given, role)
        return None, given

    def with_columns(self, new: Mapping[str, Any], keep: bool | Any = False) -> Table:
        """New columns in the data's library, row order and index, after those that are kept."""
        if self.library == "pandas":
            return self.with_block(
                {name: for_pandas(it) for name, it in new.items()}, list(new), keep
            )
        kept = kept_names(keep, self._positions, new)
        columns = {name: pl.Series(name, values) for name, values in new.items()}
        if is_pyarrow(self.data):
            arrays = {name: column.rechunk().to_arrow() for name, column in columns.items()}
            return self.data.from_pydict({name: self.column(name) for name in kept} | arrays)
        columns = {name: _carried(self.column(name), name) for name in kept} | columns
        if len(set(map(len, columns.values()))) > 1:
            lengths = [f"`{name}` has {len(column)}" for name, column in columns.items()]
            raise ValueError(
                f"the columns differ in their number of rows: {', '.join(lengths[:20])}"
            )
        return pl.DataFrame(columns)

    def with_block(self, values: Any, names: list[str], keep: bool | Any) -> Table:
        """`with_columns` for pandas data, of anything that a pandas frame can be made of."""
        kept = kept_names(keep, self._positions, names)
        pandas = require("pandas", "pandas")
        added = pandas.DataFrame(values, index=self.data.index, columns=names, copy=False)
        if not kept:
            return added
        positions = [self._positions[name] for name in kept]
        return pandas.concat([self.data.iloc[:, positions], added], axis=1)


def _carried(values: Any, name: str) -> pl.Series:
    """A kept column as a Polars one, even if it is of a type that can't be binned."""
    try:
        return as_series(values, name)
    except TypeError:
        return pl.Series(name, values, strict=False)


def kept_names(keep: bool | Any, present: Collection[str], new: Iterable[str]) -> list[str]:
    """The input columns that `keep` asks for, none of which may share a name with a new one."""
    if keep is False or keep is None:
        return []
    keep = [keep] if isinstance(keep, tuple) and str(keep) in present else keep
    kept = list(present if keep is True else dict.fromkeys(names_of(keep)))
    require_columns(kept, present)
    if clashes := set(kept).intersection(new):
        raise ValueError(
            f"the data has a column `{min(clashes)}` already; rename it, or don't keep it"
        )
    return kept


def require_columns(names: Iterable[str], present: Iterable[str]) -> None:
    known = present if isinstance(present, dict) else dict.fromkeys(present)
    if absent := [name for name in names if name not in known]:
        listed = ", ".join(f"`{name}`" for name in absent[:10])
        more = f" and {len(absent) - 10} more" if len(absent) > 10 else ""
        hint = _misreading(absent[0], known)
        hint = hint or (_core.nearest(absent[0], list(known)) if len(absent) == 1 else "")
        raise ValueError(f"the data has no column {listed}{more}{hint}")


def _misreading(absent: str, known: Collection[str]) -> str:
    """What the names say about how the data's file was read."""
    for name, mark in itertools.product(known, ";\t|,"):
        if absent in (part.strip(' "') for part in name.split(mark)) and mark in name:
            return f", but one named `{name[:60]}`; read its file with the separator {mark!r}"
    if sum(name.startswith(("Unnamed: ", "_duplicated_")) for name in known) > 1:
        return "; its columns have no names, so skip the title rows above its file's header"
    return ""


def same_index(data: Any, given: Any, role: str) -> None:
    """Refuse a pandas column whose rows are labelled otherwise than the data's."""
    labelled = is_pandas(data, "DataFrame", "Series") and is_pandas(given, "Series")
    if labelled and len(given) == len(data) and not given.index.equals(data.index):
        raise ValueError(
            f"the index of the {role} differs from the data's, so their rows may not match; "
            "align it with .loc[data.index], or pass .to_numpy() to match rows by position"
        )


def _labels_and_getter(data: Any) -> tuple[list[Any], Callable[[int], Any]]:
    """A table's column labels, and the call that gives a column by its position."""
    if isinstance(data, pl.DataFrame):
        return data.columns, data.to_series
    if is_pandas(data, "DataFrame"):
        labels = data.columns.tolist()
        # A label of text is found faster than a position.
        return labels, lambda at: data[labels[at]] if type(labels[at]) is str else data.iloc[:, at]
    if isinstance(data, Mapping):
        return list(data), list(data.values()).__getitem__
    if isinstance(data, pl.LazyFrame) or is_spark(data):
        way = "toArrow" if is_spark(data) else "collect"
        raise TypeError(
            f"this call needs its rows in memory; select the columns that it reads, take a sample "
            f"if they are too many, and call .{way}()"
        )
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _labels_and_getter({name: data[name] for name in data.dtype.names})
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return [f"x{at}" for at in range(data.shape[1])], lambda at: data[:, at]
    if is_pyarrow(data) and hasattr(data, "column_names"):
        return data.column_names, data.column
    if hasattr(data, "__arrow_c_stream__") and not (
        isinstance(data, pl.Series) or is_pandas(data, "Series") or hasattr(data, "null_count")
    ):
        return _labels_and_getter(pl.DataFrame(data))
    raise TypeError(
        f"data must be a Polars, pandas or Arrow table, a dict of columns or a 2-D array, not a "
        f"{type(data).__name__}; read a file with Polars or pandas first, and bin one column "
        "with bin_feature()"
    )


def for_pandas(values: Any) -> Any:
    if not isinstance(values, pl.Series):
        return values
    if values.dtype.is_nested() or (values.dtype == pl.Boolean and values.has_nulls()):
        return np.fromiter(values.to_list(), dtype=object, count=len(values))
    if values.dtype.is_integer() and values.has_nulls():
        # NumPy would need floats for the nulls, and those round large integers.
        numbers, absent = values.fill_null(0), values.is_null()
        return require("pandas", "pandas").arrays.IntegerArray(
            numbers.to_numpy(writable=True), absent.to_numpy(writable=True)
        )
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        moments = require("pandas", "pandas").array(values.to_numpy())
        return moments.tz_localize("UTC").tz_convert(values.dtype.time_zone)
    return values.to_numpy(writable=True)


def name_in(frame: Frame, column: Any) -> str | None:
    """The name of a Series that was taken from the frame, as in `obwoe(df, df["y"])`."""
    name = getattr(column, "name", getattr(column, "_name", None))  # The second is pyarrow's.
    if name is None or str(name) not in frame:
        return None
    own = frame.column(str(name))
    return str(name) if type(own) is type(column) and own.equals(column) else None
