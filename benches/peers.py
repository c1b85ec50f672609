"""Generated columns, and the peers set up so that each returns a real binning."""

import numpy as np

SHAPES = {
    "normal": lambda random, n: random.normal(size=n),
    "log-normal": lambda random, n: random.lognormal(size=n),
    "small integers": lambda random, n: random.integers(0, 20, n).astype(float),
    "80% zeros": lambda random, n: np.where(random.random(n) < 0.8, 0, random.lognormal(size=n)),
    "20% missing": lambda random, n: np.where(
        random.random(n) < 0.2, np.nan, random.normal(size=n)
    ),
    "sorted": lambda random, n: np.sort(random.normal(size=n)),
}
#: These too are timed in fits, but are not among the columns of generated tables.
ALL_SHAPES = {
    **SHAPES,
    "whole amounts": lambda random, n: random.lognormal(8, 1, n).round(),
    "cents": lambda random, n: random.lognormal(4, 1, n).round(2),
    "ages, 20% missing": lambda random, n: np.where(
        random.random(n) < 0.2, np.nan, random.normal(45, 12, n).round()
    ),
    "60% missing": lambda random, n: np.where(random.random(n) < 0.6, np.nan, random.random(n)),
}


def column(shape, n, seed=0):
    """Values of one shape, and a 0/1 target whose rate rises with them."""
    random = np.random.default_rng(seed)
    x = ALL_SHAPES[shape](random, n)
    signal = np.nan_to_num(np.tanh((x - np.nanmean(x)) / np.nanstd(x)))
    return x, (random.random(n) < 1 / (1 + np.exp(2 - signal))).astype(np.int32)


def fastbinning_for(x, y):
    """fastbinning at 10 bins of 5% to 15%, and the coding of the target under which it bins.

    The maximum is raised where ties leave no real binning under it.
    """
    from fastbinning import NumericalBinning

    for largest in (0.15, 0.3, 0.6, 0.85, 1.0):
        for target in (y, 1 - y):
            peer = NumericalBinning(10, 0.05, largest)
            if sum(not found.is_missing for found in peer.fit(x, target)) > 1:
                return peer, target
    raise AssertionError("fastbinning returned a single bin at every setting")


def optbinning_fit(x, y, **options):
    """optbinning at optbin's default limits."""
    from optbinning import OptimalBinning

    return OptimalBinning(**{"max_n_bins": 7, "min_bin_size": 0.05, **options}).fit(x, y)
