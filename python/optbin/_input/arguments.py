"""Keyword arguments, as the core reads them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from optbin._input.values import plain_in, to_plain

WeightType = Literal["auto", "frequency", "sampling"]


def fit_args(
    options: Mapping[str, Any],
    overrides: Mapping[str, Mapping[str, Any]],
    *,
    named: bool = True,
    keep_copies: bool = False,
    or_counts: bool = False,
    frame: str | None = None,
    event: Any = None,
    target_type: str | None = None,
    weight_type: str = "auto",
) -> dict[str, Any]:
    """All that a fit is told, apart from its rows.

    Args:
        options: Those for every feature.
        overrides: Those for single features, by feature.
        named: Whether the user named the features, so that none may be skipped.
        keep_copies: Whether a column that equals the target or the weights is a feature.
        or_counts: Whether whole weights that could be counts or amounts are counts.
        frame: The library in which the model gives its tables.
    """
    return {
        "options": plain_options(options),
        "overrides": {name: plain_options(own) for name, own in overrides.items()},
        "named": named,
        "keep_copies": keep_copies,
        "or_counts": or_counts,
        "frame": frame,
        "event": to_plain(event),
        "target_type": to_plain(target_type),
        "weight_type": to_plain(weight_type),
    }


def own_options(
    overrides: Any, special_values: Any, categorical: Iterable[str]
) -> dict[str, dict[str, Any]]:
    """The options that are given for single features, by feature."""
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


def given_rule(feature: str, kind: str, values: Any) -> dict[str, Any]:
    """One feature's "cutpoints" or "groups"."""
    return {kind: plain_in(f"column `{feature}`", values)}


def checked_pairs(given: Any) -> int | list[list[str]]:
    """A number of pairs to find, or the two names of each."""
    if given is None or (isinstance(given, numbers.Integral) and not isinstance(given, bool)):
        return checked_count("pairs", given) if given else 0

    def is_list(items: Any) -> bool:
        return isinstance(items, Iterable) and not isinstance(items, str | Mapping)

    pairs: list[list[Any]] = (
        [list(it) if is_list(it) else [] for it in given] if is_list(given) else [[]]
    )
    if any(len(pair) != 2 for pair in pairs):
        raise TypeError(
            f'`pairs` can\'t be {given!r}; give a number, or a list such as [("age", "income")]'
        )
    return [[str(name) for name in pair] for pair in pairs]


def is_riskier(higher_is: Any) -> bool:
    if higher_is not in ("safer", "riskier"):
        raise ValueError(f"`higher_is` can't be {higher_is!r}; choose one of safer, riskier")
    return bool(higher_is == "riskier")


def checked_bin_id(feature: Any, given: Any, listing: str = "table()") -> int:
    if not isinstance(given, numbers.Integral) or isinstance(given, bool):
        raise TypeError(
            f"column `{feature}`: {given!r} is not a bin id; use the whole numbers of {listing}"
        )
    if int(given).bit_length() > 62:
        raise ValueError(f"column `{feature}`: there is no bin {given}; {listing} lists the ids")
    return int(given)


def checked_count(name: str, given: Any) -> int:
    if not (isinstance(given, numbers.Integral) and int(given) >= 1):
        raise ValueError(f"`{name}` ({given!r}) must be a whole number of at least 1")
    return min(int(given), 2**31)


def checked_limit(name: str, given: Any) -> float | None:
    if given is None:
        return None
    if not isinstance(given, numbers.Real) or isinstance(given, bool):
        raise TypeError(f"`{name}` must be a number, or None to turn it off, not {given!r}")
    if not math.isfinite(given):
        raise ValueError(f"`{name}` ({given}) must be finite, or None to turn it off")
    return float(given)


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: plain_in(f"`{name}`", _special_groups(value) if name == "special_values" else value)
        for name, value in options.items()
    }


def _special_groups(special_values: Any) -> Any:
    """A list of values, or a mapping of names to values, as a list."""
    if isinstance(special_values, Mapping):
        named = special_values.items()
        return [{"name": str(name), "values": _listed(values)} for name, values in named]
    return None if special_values is None else _listed(special_values)


def _listed(values: Any) -> Any:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
