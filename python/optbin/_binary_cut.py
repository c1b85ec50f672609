"""Causata's BinaryCut, as a call of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from optbin import _core
from optbin._input.columns import as_series, buffers, greater_of_two, is_pandas
from optbin._input.frames import same_index
from optbin._input.values import to_plain
from optbin._notices import require


class Cut(NamedTuple):
    """What `binary_cut` gives with `bins=True`."""

    #: The bin of each value, as an ordered categorical.
    fiv: Any
    #: The edges of the bins, with both ends.
    breaks: list[float]


def binary_cut(
    iv: Any,
    dv: Any,
    nbins: int = 10,
    min_bin: float | Callable[[Any, Any], float] | None = None,
    woe_delta: float = 0.1,
    bins: bool = False,
    debug: bool = False,
) -> Any:
    """Cut numbers at quantiles of the smaller class, and merge bins that are small or alike.

    Args:
        iv: The numbers to cut. Missing ones take no part and stay missing.
        dv: A target with any two values and none missing.
        nbins: The number of bins to start from.
        min_bin: The fewest rows of each class in a bin, or a function of `iv` and `dv` that gives
            it. By default 2% of the smaller class; 0 turns these merges off.
        woe_delta: Neighbours whose WoE differs by less are merged; 0 turns these merges off.
        bins: Give the named tuple `(fiv, breaks)` in place of `fiv` alone.
        debug: Print the first breaks and each merge.

    Returns:
        The bin of each value: an ordered categorical Series for pandas input, else a Polars Enum.
    """
    same_index(iv, dv, "target")
    name = str(getattr(iv, "name", None) or "iv")
    column, events = buffers(iv, name), _events(as_series(dv, "dv"))
    least = min_bin(iv, dv) if callable(min_bin) else min_bin
    params = to_plain({"nbins": nbins, "min_bin": least, "woe_delta": woe_delta})
    cut = _core.binary_cut(name, column, events, params)
    ids, labels = cut.bins, cut.labels
    if debug:
        print(*cut.steps, sep="\n")
    if is_pandas(iv, "Series"):
        pandas = require("pandas", "pandas")
        codes = pandas.Categorical.from_codes(ids, labels, ordered=True, validate=False)
        fiv = pandas.Series(codes, index=iv.index, name=iv.name)
    else:
        fiv = pl.Series(name, [*labels, None], dtype=pl.Enum(labels)).gather(ids)
    return Cut(fiv, cut.breaks) if bins else fiv


def _events(dv: pl.Series) -> pl.Series:
    """Whether each row has the greater of the target's two values."""
    dv = dv.fill_nan(None) if dv.dtype.is_float() else dv
    if dv.has_nulls():
        raise ValueError(f"`dv` is missing in {dv.null_count()} of its rows; drop them")
    if (event := greater_of_two(dv)) is None:
        values = dv.unique().sort()
        raise ValueError(
            f"`dv` must hold two values, and holds {len(values)}: {values.head(5).to_list()}; "
            "recode it to two"
        )
    events: pl.Series = dv == event
    return events
