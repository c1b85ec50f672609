"""Single values between Python and the JSON that the core reads and writes."""

from __future__ import annotations

import datetime as dt
import json
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from optbin import _core

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)
_PLAIN = (str, int, bool, type(None))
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


def to_json(value: Any) -> Any:
    """A value, or lists and mappings of values, in the core's form."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _numpy_time(value)
    if isinstance(value, np.generic):
        return to_json(float(value) if isinstance(value, np.floating) else value.item())
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value) if math.isfinite(value) else {"float": str(float(value))}
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return _python_time(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [to_json(item) for item in items]
    raise TypeError(f"{value!r} can't be used as a value; give a number, text, boolean or date")


def refuse_other_zones(
    model: _core.Model, shared: Mapping[str, Any], own: Mapping[str, Mapping[str, Any]]
) -> None:
    """`refuse_other_zone` for the special values and cuts among the options of a fit."""
    if has_datetimes([shared, own]):
        for binning in model.binnings():
            name = binning.feature
            refuse_other_zone(name, binning.dtype(), {**shared, **own.get(name, {})})


def refuse_other_zone(feature: str, dtype: str, values: Any) -> None:
    """Refuse a datetime with no zone for a column that has one, and the other way round."""
    match json.loads(dtype):
        case {"timestamp": [_, zone]}:
            for moment in _moments(values):
                if (getattr(moment, "tzinfo", None) is None) != (zone is None):
                    own, wanted = ("no", f"is in {zone}") if zone else ("a", "has none")
                    raise TypeError(
                        f"column `{feature}`: {moment} has {own} time zone but the column "
                        f"{wanted}; give a datetime {'with' if zone else 'without'} tzinfo"
                    )


def has_datetimes(values: Any) -> bool:
    """Whether there is anything for `refuse_other_zone` to check, at any depth."""
    return any(_moments(values))


def _moments(values: Any) -> Iterator[Any]:
    # NumPy's times can't carry a zone, so they are taken as UTC, as `from_json` gives them.
    if isinstance(values, dt.datetime) and values == values:
        yield values
    elif type(values) not in _PLAIN and np.iterable(values) and not isinstance(values, str | bytes):
        for item in values.values() if isinstance(values, Mapping) else values:
            yield from _moments(item)


def _ticks(tag: str, nanoseconds: int) -> dict[str, Any]:
    return {tag: list(divmod(nanoseconds, 10**9))}


def _numpy_time(value: np.datetime64 | np.timedelta64) -> Any:
    plain = value.item()
    if not isinstance(plain, int):
        return to_json(plain)
    tag = "timestamp" if isinstance(value, np.datetime64) else "duration"
    return _ticks(tag, int(value.astype(f"{value.dtype.char}8[ns]").astype(np.int64)))


def _python_time(value: dt.date | dt.time | dt.timedelta) -> Any:
    if value != value:  # pandas' NaT
        return None
    if hasattr(value, "to_numpy"):  # pandas' own types carry nanoseconds
        return _numpy_time(value.to_numpy())
    if isinstance(value, dt.datetime):
        span = value.replace(tzinfo=None) - _EPOCH - (value.utcoffset() or dt.timedelta())
        return _ticks("timestamp", span // _MICROSECOND * 1000)
    if isinstance(value, dt.date):
        return {"date": (value - _EPOCH.date()).days}
    if isinstance(value, dt.time):
        span = dt.datetime.combine(_EPOCH, value, tzinfo=None) - _EPOCH
        return _ticks("time", span // _MICROSECOND * 1000)
    return _ticks("duration", value // _MICROSECOND * 1000)


def from_json(text: str, dtype: str = '"null"') -> Any:
    """Read the core's JSON. `dtype` is the column's type, for the zone of its timestamps.

    Times come back as Python's own types, or as NumPy's where those can't hold them.
    """

    def tagged(item: dict[str, Any]) -> Any:
        match item:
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
        return item

    return json.loads(text, object_hook=tagged)


def _numpy(kind: str, seconds: int, nanos: int) -> Any:
    ticks, unit = (seconds * 10**9 + nanos, "ns")
    if nanos % 1000 == 0:
        ticks, unit = (ticks // 1000, "us") if abs(ticks) < 2**63 * 1000 else (ticks // 10**6, "ms")
    return np.int64(ticks).astype(f"{kind}[{unit}]")


def _exact(value: Any, wanted: type) -> Any:
    plain = value.item()
    return plain if isinstance(plain, wanted) else value


def _in_zone(moment: Any, dtype: str) -> Any:
    match json.loads(dtype):
        case {"timestamp": [_, str(zone)]} if isinstance(moment, dt.datetime):
            from zoneinfo import ZoneInfo

            fixed = dt.datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else None
            return moment.replace(tzinfo=dt.timezone.utc).astimezone(fixed or ZoneInfo(zone))
    return moment
