"""Single values, to and from the plain form that the core takes: JSON, with tagged times."""

from __future__ import annotations

import datetime as dt
import math
import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)
_PLAIN = (str, bool, type(None))
_KINDS: dict[str, Any] = {
    "text": str,
    "text or None": str | None,
    "a number": numbers.Real | Decimal,
    "True or False": bool | np.bool_,
}


def require_type(kind: str, **arguments: Any) -> None:
    """Refuse an argument of another type by its name, which the bindings' own error lacks."""
    for name, value in arguments.items():
        if not isinstance(value, _KINDS[kind]) or (kind == "a number" and type(value) is bool):
            raise TypeError(f"`{name}` must be {kind}, not {reprlib.repr(value)}")


def plain_in(place: str, value: Any) -> Any:
    """`to_plain`, with an error that says where the value was given."""
    try:
        return to_plain(value)
    except TypeError as error:
        raise TypeError(f"{place}: {error}") from None


def to_plain(value: Any) -> Any:
    """A value, or lists and mappings of values, in the core's form."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _numpy_time(value)
    if isinstance(value, np.generic):
        return to_plain(float(value) if isinstance(value, np.floating) else value.item())
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return _integer(int(value))
    if isinstance(value, numbers.Real | Decimal):
        return float(value) if math.isfinite(value) else {"float": str(float(value))}
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return _python_time(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [to_plain(item) for item in items]
    raise TypeError(f"{value!r} can't be used as a value; give a number, text, boolean or date")


def _integer(value: int) -> Any:
    """An integer that no column of integers can hold is compared as a float."""
    if -(2**63) <= value < 2**64:
        return value
    return to_plain(float(Decimal(value)))


def _ticks(tag: str, nanoseconds: int) -> dict[str, Any]:
    return {tag: list(divmod(nanoseconds, 10**9))}


def _numpy_time(value: np.datetime64 | np.timedelta64) -> Any:
    plain = value.item()
    if isinstance(plain, dt.datetime):
        # NumPy's times can't carry a zone, so they suit any column, and are taken as UTC.
        return _ticks("timestamp", _since_epoch(plain))
    if not isinstance(plain, int):
        return to_plain(plain)
    tag = "timestamp" if isinstance(value, np.datetime64) else "duration"
    return _ticks(tag, int(value.astype(f"{value.dtype.char}8[ns]").astype(np.int64)))


def _python_time(value: dt.date | dt.time | dt.timedelta) -> Any:
    if value != value:  # pandas' NaT
        return None
    if isinstance(value, dt.datetime):
        return {**_ticks("timestamp", _since_epoch(value)), "zoned": value.tzinfo is not None}
    if hasattr(value, "to_numpy"):  # A pandas Timedelta carries nanoseconds.
        return _numpy_time(value.to_numpy())
    if isinstance(value, dt.date):
        return {"date": (value - _EPOCH.date()).days}
    if isinstance(value, dt.time):
        span = dt.datetime.combine(_EPOCH, value, tzinfo=None) - _EPOCH
        return _ticks("time", span // _MICROSECOND * 1000)
    return _ticks("duration", value // _MICROSECOND * 1000)


def _since_epoch(moment: dt.datetime) -> int:
    """Nanoseconds in UTC. A pandas Timestamp has some beyond its microseconds."""
    wall = dt.datetime.combine(moment.date(), moment.time())
    span = wall - _EPOCH - (moment.utcoffset() or dt.timedelta())
    return span // _MICROSECOND * 1000 + int(getattr(moment, "nanosecond", 0))


def from_plain(plain: Any, dtype: Any = None) -> Any:
    """The reverse of `to_plain`. `dtype` is the column's type, for the zone of its timestamps.

    Times come back as Python's own types, or as NumPy's where those can't hold them.
    """
    match plain:
        case list():
            return [from_plain(item, dtype) for item in plain]
        case {"float": str(word)}:
            return float(word)
        case {"date": int(days)}:
            return _exact(np.datetime64(days, "D"), dt.date)
        case {"timestamp": [seconds, nanos]}:
            return _in_zone(_exact(_numpy("M8", seconds, nanos), dt.datetime), dtype)
        case {"duration": [seconds, nanos]}:
            return _exact(_numpy("m8", seconds, nanos), dt.timedelta)
        case {"time": [seconds, nanos]}:
            span = _exact(_numpy("m8", seconds, nanos), dt.timedelta)
            return (_EPOCH + span).time() if isinstance(span, dt.timedelta) else span
        case dict():
            return {name: from_plain(item, dtype) for name, item in plain.items()}
    return plain


def _numpy(kind: str, seconds: int, nanos: int) -> Any:
    ticks, unit = (seconds * 10**9 + nanos, "ns")
    if nanos % 1000 == 0:
        ticks, unit = (ticks // 1000, "us") if abs(ticks) < 2**63 * 1000 else (ticks // 10**6, "ms")
    return np.int64(ticks).astype(f"{kind}[{unit}]")


def _exact(value: Any, wanted: type) -> Any:
    plain = value.item()
    return plain if isinstance(plain, wanted) else value


def _in_zone(moment: Any, dtype: Any) -> Any:
    match dtype:
        case {"timestamp": [_, str(zone)]} if isinstance(moment, dt.datetime):
            from zoneinfo import ZoneInfo

            # The last moments of the year 9999 have no local time east of Greenwich.
            moment = moment.replace(tzinfo=dt.timezone.utc)
            with suppress(OverflowError):
                return moment.astimezone(fixed_zone(zone) or ZoneInfo(zone))
    return moment


def fixed_zone(zone: str) -> dt.timezone | None:
    """The zone of a name such as "+05:30" or "GMT+8", which Polars does not know."""
    if not (found := re.fullmatch(r"Z|(?:GMT|UTC?)?([+-])(\d\d?):?(\d\d)?", zone)):
        return None
    offset = dt.timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return dt.timezone(-offset if found[1] == "-" else offset)
