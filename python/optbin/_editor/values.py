"""Cuts and levels as the text that the browser shows, and typed cuts as values."""

from __future__ import annotations

import datetime as dt
import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from optbin._binning import Binning
from optbin._input.values import from_plain, to_plain

_DURATION = re.compile(r"(?:(-?\d+) days?,? ?)?(?:(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")


def text_of(value: Any) -> str:
    """Text is quoted where a reader could not see all of it."""
    if isinstance(value, str):
        is_plain = value and value.isprintable() and value == value.strip()
        return value if is_plain else json.dumps(value, ensure_ascii=False)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def number_of(cut: Any) -> Any:
    """A number that orders the cuts of any type: itself, or its days or nanoseconds."""
    if isinstance(cut, int | float):
        return cut
    ticks = next(iter(to_plain(cut).values()))
    return ticks if isinstance(ticks, int) else ticks[0] * 10**9 + ticks[1]


def typed_cut(text: str, binning: Binning) -> Any:
    """A cut in the column's type. A time without a zone is in that of the column."""
    dtype = binning._core.dtype()
    readers: dict[str, tuple[Callable[[str], Any], str]] = {
        "date": (dt.date.fromisoformat, "a date, such as 2024-12-31"),
        "timestamp": (lambda it: _timestamp(it, dtype), "a time, such as 2024-12-31 18:00"),
        "time": (dt.time.fromisoformat, "a time of day, such as 18:30"),
        "duration": (_duration, "a duration, such as 3 days, 12:00"),
    }
    kind = dtype if isinstance(dtype, str) else next(iter(dtype))
    read, wanted = readers.get(kind, (_number, "a number, such as 2500 or 0.75"))
    try:
        return read(text.strip())
    except (ValueError, ArithmeticError):
        message = f"column `{binning.feature}`: {text!r} is not a cut; type {wanted}"
        raise ValueError(message) from None


def _number(text: str) -> int | float:
    number = Decimal(text)
    if not np.isfinite(float(number)):
        raise ValueError(text)
    return int(number) if abs(number) < 2**64 and number % 1 == 0 else float(number)


def _timestamp(text: str, dtype: Any) -> Any:
    if re.search(r"\.\d{7,9}$", text):  # Only NumPy's times hold nanoseconds.
        return np.datetime64(text)
    moment = dt.datetime.fromisoformat(text)
    zone = from_plain({"timestamp": [0, 0]}, dtype).tzinfo
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _duration(text: str) -> Any:
    if found := re.fullmatch(r"(-?\d+) nanoseconds", text):
        return np.timedelta64(int(found[1]), "ns")
    if not (text and (found := _DURATION.fullmatch(text))):
        raise ValueError(text)
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return dt.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
