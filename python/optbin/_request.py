"""A fit's keyword arguments, as the core reads them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from optbin._values import to_json


def special_groups(special_values: Any) -> Any:
    """A list of values, or a mapping of names to values, as a list."""
    if isinstance(special_values, Mapping):
        named = special_values.items()
        return [{"name": str(name), "values": _listed(values)} for name, values in named]
    return None if special_values is None else _listed(special_values)


def is_float32(column: Any) -> bool:
    kind = str(getattr(column, "dtype", None) or getattr(column, "type", "")).lower()
    return kind.startswith(("float32", "float[")) or kind == "float"


def with_float32(special_values: Any, shared: bool = False) -> list[Any]:
    """The special values, each joined by what a Float32 column holds in its place, or nothing if
    all are held exactly. Of `shared` ones, only the numbers are meant for such a column."""
    groups, changed = [], False
    for item in special_groups(special_values) or []:
        group: Any = item if isinstance(item, Mapping) else {"name": None, "values": [item]}
        values = list(group["values"])
        numbers = [x for x in values if isinstance(x, Real) and not isinstance(x, bool)]
        held = {float(np.float32(float(x))) for x in numbers if 1e-37 < abs(float(x)) < 3e38}
        twins = sorted(held - set(map(float, numbers)))
        changed = changed or bool(twins)
        if numbers or not shared:
            groups.append({**group, "values": [*values, *twins]})
    return groups if changed else []


def _listed(values: Any) -> Any:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def own_options(
    overrides: Any, special_values: Any, categorical: Iterable[str]
) -> dict[str, dict[str, Any]]:
    """All that is said of single features, by feature."""
    own: dict[str, dict[str, Any]] = {name: {"categorical": True} for name in categorical}
    if isinstance(special_values, Mapping):
        for name, values in special_values.items():
            own.setdefault(str(name), {})["special_values"] = values
    if overrides is not None:
        if not isinstance(overrides, Mapping) or not all(
            isinstance(o, Mapping) for o in overrides.values()
        ):
            raise TypeError(
                f"`overrides` must be {{feature: {{parameter: value}}}}, not {overrides!r}"
            )
        for name, options in overrides.items():
            own.setdefault(str(name), {}).update(options)
    return own


def request(
    options: Mapping[str, Any],
    overrides: Mapping[str, Mapping[str, Any]],
    *,
    named: bool,
    origin: Mapping[str, Any],
    event: Any = None,
    target_type: str | None = None,
    weight_type: str = "auto",
) -> str:
    """The JSON that `_core.fit` takes."""
    return json.dumps(
        {
            "options": _encoded(options),
            "overrides": {name: _encoded(own) for name, own in overrides.items()},
            "named": named,
            "event": to_json(event),
            "target_type": to_json(target_type),
            "weight_type": to_json(weight_type),
            "origin": origin,
        }
    )


def _encoded(options: Mapping[str, Any]) -> dict[str, Any]:
    encoded = {}
    for name, value in options.items():
        try:
            encoded[name] = to_json(special_groups(value) if name == "special_values" else value)
        except TypeError as error:
            raise TypeError(f"`{name}`: {error}") from None
    return encoded
