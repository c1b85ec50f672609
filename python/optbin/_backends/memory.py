"""Evaluates a scorer on a table in memory, or on one row."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from optbin import _core
from optbin._input.columns import Buffers, buffers
from optbin._input.frames import Frame, Library, Table, require_columns
from optbin._notices import require


def evaluate(scorer: _core.Scorer, frame: Frame, keep: bool | Any) -> Table:
    inputs, names = frame.inputs(scorer.features()), scorer.names()
    if scorer.value_type == "label":
        pairs = zip(scorer.evaluate(inputs), scorer.labels(), strict=True)
        columns = [labelled(ids, labels, frame.library) for ids, labels in pairs]
    elif scorer.value_type == "reasons":
        columns = _reasons(scorer.evaluate(inputs), [*scorer.labels()[0], None], frame.library)
    elif frame.library == "pandas" and names:
        # pandas takes one block without a copy.
        return frame.with_block(matrix(scorer, inputs), names, keep)
    else:
        columns = scorer.evaluate(inputs)
    return frame.with_columns(dict(zip(names, columns, strict=True)), keep)


def matrix(scorer: _core.Scorer, inputs: Sequence[Buffers]) -> NDArray[Any]:
    """A column for each of the scorer's outputs."""
    (outputs,) = scorer.evaluate(inputs, stacked=True)
    if scorer.value_type == "label":
        pairs = zip(scorer.labels(), outputs, strict=True)
        outputs = np.stack([np.array(labels, object)[ids] for labels, ids in pairs])
    return outputs.T


def labelled(ids: Any, labels: Sequence[str | None], library: Library) -> Any:
    """The label of each id, where -1 takes the last."""
    if library == "pandas":
        return require("pandas", "pandas").Series(labels).array.take(ids)
    # Polars takes unsigned positions without converting them.
    positions = np.add(ids, 1, dtype=np.uint32, casting="unsafe")
    return pl.Series([*labels[-1:], *labels], dtype=pl.String)[positions]


def _reasons(arrays: Sequence[Any], texts: Sequence[str | None], library: Library) -> list[Any]:
    """Each rank's text and loss."""
    columns, ranks = [], zip(arrays[::2], arrays[1::2], strict=True)
    if library == "pandas":
        for codes, lost in ranks:
            columns += [labelled(codes, texts, library), or_null(lost, codes >= 0)]
        return columns
    # In one query, Polars makes the columns side by side.
    labels = pl.lit(pl.Series(texts, dtype=pl.String))
    for codes, lost in (map(pl.Series, rank) for rank in ranks):
        columns += [labels.gather(codes), pl.when(pl.lit(codes) >= 0).then(lost)]
    return pl.select(it.alias(str(at)) for at, it in enumerate(columns)).get_columns()


def or_null(values: NDArray[Any], known: NDArray[np.bool_]) -> pl.Series:
    """The values where they are known."""
    column = pl.Series(values)
    return column.zip_with(pl.Series(known), column.clear(1))


def evaluate_row(scorer: _core.Scorer, row: Any) -> Any:
    """A number if the scorer adds its terms up, and otherwise a dict of its outputs."""
    if type(row) is dict:
        try:
            return scorer.evaluate_row(row, _converted)
        except KeyError:
            pass  # Its keys may not be text, or a feature may be absent.
    if not hasattr(row, "items") or hasattr(row, "columns"):
        raise TypeError(
            f"a row must be a mapping of column names to values, not a {type(row).__name__}; "
            "pass a dict, or use the call for whole tables"
        )
    by_name = {str(name): value for name, value in row.items()}
    require_columns(scorer.features(), by_name)
    return scorer.evaluate_row(by_name, _converted)


def _converted(value: Any, name: str) -> Any:
    """A value as a plain one where that is quick, and else as a column of one row."""
    if isinstance(value, np.float32):
        return np.array([value])
    if isinstance(value, np.generic) and value.dtype.kind in "ib":
        return value.item()
    return float(value) if isinstance(value, np.floating | Decimal) else buffers([value], name)
