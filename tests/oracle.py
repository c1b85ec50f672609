"""The best partition by enumeration, as a check on the dynamic programme."""

import itertools

import numpy as np
from support import woe_and_iv


def has_shape(woe, trend):
    steps = np.sign(np.round(np.diff(woe), 11))
    steps = steps[steps != 0]
    rising, falling = (steps > 0).all(), (steps < 0).all()
    return {
        "ascending": rising,
        "descending": falling,
        "monotonic": rising or falling,
        "peak": (np.diff(steps) <= 0).all(),
        "valley": (np.diff(steps) >= 0).all(),
        "none": True,
    }[trend]


def partitions(cells, max_bins):
    """Every list of boundaries, with both ends, that makes up to `max_bins` runs."""
    for count in range(min(max_bins, cells)):
        for cuts in itertools.combinations(range(1, cells), count):
            yield [0, *cuts, cells]


def best_iv(counts, trend, max_bins, cutoff, min_bins=1, allow=None, smoothing=0.0):
    """The highest IV over runs of `counts`, rows of (events, non-events); None if none is allowed.

    `allow(bounds, bins, woe)` adds further constraints.
    """
    counts = np.asarray(counts)
    totals, found = counts.sum(axis=0), []
    for bounds in partitions(len(counts), max_bins):
        bins = np.add.reduceat(counts, bounds[:-1])
        if len(bins) > 1 and bins.sum(axis=1).min() < cutoff * totals.sum() - 1e-9:
            continue
        smoothed = totals + smoothing * len(bins)
        woe, iv = np.array([woe_and_iv(*(one + smoothing), *smoothed) for one in bins]).T
        if has_shape(woe, trend) and (allow is None or allow(bounds, bins, woe)):
            found.append((min(len(bins), min_bins), iv.sum()))
    return max(found)[1] if found else None


def unpruned_iv(counts, trend, max_bins, cutoff):
    """The highest IV by a plain programme over every boundary, for bins with both classes."""
    if trend == "monotonic":
        return max(unpruned_iv(counts, t, max_bins, cutoff) for t in ("ascending", "descending"))
    running = np.vstack([[0, 0], np.cumsum(counts, axis=0)])
    events, others = np.moveaxis(running[None] - running[:, None], 2, 0)
    with np.errstate(all="ignore"):
        p, q = events / running[-1, 0], others / running[-1, 1]
        woe = np.log(p / q)
    allowed = (events + others >= cutoff * running[-1].sum()) & np.isfinite(woe)
    iv = np.where(allowed, (p - q) * np.where(allowed, woe, 0), -np.inf)
    sign = {"ascending": 1, "peak": 1, "descending": -1, "valley": -1, "none": 0}[trend]
    level = sign * np.where(allowed, woe, 0)
    rising = np.full_like(iv, -np.inf)
    rising[0] = iv[0]
    turned, best = rising.copy(), rising[0, -1]

    def best_below(scores, levels, limits):
        order = np.argsort(levels)
        peaks = np.concatenate([[-np.inf], np.maximum.accumulate(scores[order])])
        return peaks[np.searchsorted(levels[order], limits, side="right")]

    for _ in range(max_bins - 1):
        middles = range(len(iv))
        up = iv + [best_below(rising[:, m], level[:, m], level[m]) for m in middles]
        if trend in ("peak", "valley"):
            down = iv + [best_below(turned[:, m], -level[:, m], -level[m]) for m in middles]
            turned = np.maximum(up, down)
        rising = up
        best = max(best, rising[:, -1].max(), turned[:, -1].max())
    return best


def weighted(counts):
    """Values 0, 1, …, a target and weights that stand for `counts`."""
    x = np.repeat(np.arange(len(counts)), 2)
    return x, np.tile([1, 0], len(counts)), np.asarray(counts).ravel()
