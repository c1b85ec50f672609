"""Where the values of a numerical feature lie on the chart, and where a dragged cut stops."""

from __future__ import annotations

import bisect
import datetime as dt
import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from optbin._editor.values import number_of, text_of

#: The least width of each open end, which leaves room for a cut in the far tail.
_END = 0.025
_STOPS = 100
#: With at most so many knots, each is likely a value of the column, and better than a round one.
_DISCRETE = 30
_ROUNDEST = 1000


class Axis:
    """An axis from 0 to 1 through the cuts of many quantiles, which a long tail can't squeeze.

    A step's width grows with the root of its rows, so that a value that most rows share leaves room
    for the others.
    """

    def __init__(self, knots: Sequence[Any], counts: Sequence[float], cuts: Sequence[Any]) -> None:
        """`counts` are the rows between the knots. Any `cuts` beyond those become knots too."""
        ends = [number_of(knot) for knot in [*knots[:1], *knots[-1:]]] or [math.inf] * 2
        below = [cut for cut in cuts if number_of(cut) < ends[0]]
        above = [cut for cut in cuts if number_of(cut) > ends[1]]
        self.knots = [*below, *knots, *above]
        self.numbers = [number_of(knot) for knot in self.knots]
        widths = [math.sqrt(count) or 1.0 for count in counts]
        least = _END * sum(widths)
        for end in (0, -1):
            widths[end] = max(widths[end], least)
        widths = [least] * len(below) + widths + [least] * len(above)
        total = sum(widths)
        self.edges = [edge / total for edge in itertools.accumulate(widths, initial=0.0)]

    def place(self, cut: Any) -> float:
        numbers, x = self.numbers, number_of(cut)
        if not numbers:
            return 0.5 + math.atan(x) / 4
        at = bisect.bisect_left(numbers, x)
        if 0 < at < len(numbers):
            part = (x / 2 - numbers[at - 1] / 2) / (numbers[at] / 2 - numbers[at - 1] / 2 or 1)
        else:
            # An open end holds any distance, by drawing ever closer to its edge.
            step = (numbers[-1] / 2 - numbers[0] / 2) / len(numbers) * 2 or 1
            out = 0.9 - 0.9 / (1 + abs(x - numbers[min(at, len(numbers) - 1)]) / step)
            part = out if at else 1 - out
        return float(self.edges[at] + part * (self.edges[at + 1] - self.edges[at]))

    def stops(self, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The cuts that a drag offers, in order. Of two that lie close, the rounder is taken."""
        if allowed := options.get("allowed_cuts"):
            found = dict.fromkeys(allowed, 0)
        elif step := options.get("cut_step"):
            found = {_multiple(knot, Decimal(str(step))): 0 for knot in self.knots}
        elif len(self.knots) <= _DISCRETE:
            found = dict.fromkeys(self.knots, 0)
        else:
            ends = [*self.knots[: -1 : math.ceil(len(self.knots) / _STOPS)], self.knots[-1]]
            found = dict(itertools.starmap(roundest, itertools.pairwise(ends)))
            found[ends[-1]] = -_ROUNDEST
        cuts = sorted(found, key=number_of)
        return [{"text": text_of(it), "at": self.place(it), "round": found[it]} for it in cuts]


def roundest(low: Any, high: Any) -> tuple[Any, int]:
    """The roundest value in [low, high), and a rank that grows with its roundness."""
    if isinstance(low, int | float):
        return _roundest_number(low, high)
    ranked = enumerate(_round_times(high))
    return next(((it, -rank) for rank, it in ranked if low <= it < high), (low, -_ROUNDEST))


def _roundest_number(low: float, high: float) -> tuple[Any, int]:
    if low <= 0 < high:
        return 0, _ROUNDEST
    start, end = Decimal(repr(low)), Decimal(repr(high))
    powers = itertools.count((end - start).adjusted() + 1, -1)
    steps = (Decimal(digit).scaleb(power) for power in powers for digit in (5, 1))
    value = next(it for step in steps if (it := math.ceil(start / step) * step) < end)
    _, digits, exponent = value.normalize().as_tuple()
    return _plain(value), 2 * int(exponent) + (digits[-1] == 5)


def _round_times(value: Any) -> list[Any]:
    """The last end of a year, a month, a day and so on up to `value`, the roundest first."""
    match value:
        case dt.datetime():
            starts = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "microsecond": 0}
            fields: list[Any] = [dict(list(starts.items())[at:]) for at in range(len(starts))]
            return [value.replace(**it) for it in fields]
        case dt.date() if value.year > dt.MINYEAR:
            # A cut belongs to the bin below it, so a month's last day keeps the month whole.
            return [
                it - dt.timedelta(1) for it in (value.replace(month=1, day=1), value.replace(day=1))
            ]
        case dt.time():
            minute = value.replace(second=0, microsecond=0)
            return [minute.replace(minute=0), minute]
        case dt.timedelta():
            return [value - value % dt.timedelta(seconds=unit) for unit in (86400, 3600, 60, 1)]
    return []


def _multiple(knot: Any, step: Decimal) -> Any:
    return (
        _plain(round(Decimal(repr(knot)) / step) * step) if isinstance(knot, int | float) else knot
    )


def _plain(number: Decimal) -> int | float:
    return int(number) if abs(number) < 2**64 and number % 1 == 0 else float(number)
