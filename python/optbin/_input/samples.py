"""Named samples, each with its own target and weights."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import polars as pl

from optbin._input.columns import is_spark

T = TypeVar("T")
DEVELOPMENT = "development"


def is_named(data: Any) -> bool:
    """Whether `data` is `{name: table}`, and not one table that is a dict of columns."""

    def is_table(value: Any) -> bool:
        is_frame = isinstance(value, Mapping | pl.DataFrame | pl.LazyFrame) or is_spark(value)
        return is_frame or len(getattr(value, "shape", ())) == 2

    return isinstance(data, Mapping) and any(map(is_table, data.values()))


def each_sample(samples: Any, work: Callable[..., T], **roles: Any) -> list[T]:
    """`work(name, data, **roles)` for each sample. A role may be a mapping by sample."""
    samples = {} if samples is None else samples
    if not isinstance(samples, Mapping):
        kind = type(samples).__name__
        raise TypeError(f'`samples` must name each table, as in {{"test": data}}, not be a {kind}')
    if len(set(map(str, samples))) < len(samples):
        raise ValueError("two samples have the same name as text; rename one")
    for role, given in roles.items():
        if isinstance(given, Mapping) and (unknown := [key for key in given if key not in samples]):
            raise ValueError(f"`{role}` names `{unknown[0]}`, which is not one of the samples")
    found = []
    for name, data in samples.items():
        own = {role: x.get(name) if isinstance(x, Mapping) else x for role, x in roles.items()}
        try:
            found.append(work(str(name), data, **own))
        except (TypeError, ValueError) as error:
            kind_of_error = TypeError if isinstance(error, TypeError) else ValueError
            raise kind_of_error(f"sample `{name}`: {error}") from None
    return found
