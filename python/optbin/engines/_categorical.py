"""The categorical engines."""

# Written by scripts/generate_engines.py from the catalogue; edit that, not this.

from __future__ import annotations

from typing import Any

from optbin._binning import Binning
from optbin._fit import Trend
from optbin.engines._call import call


def ob_categorical_jedi(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `jedi`.

    Pools all rare levels, then merges neighbours by least loss of IV.

    When to pick it: To follow the R package's default; one pool is safe for many small levels.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "jedi", locals())


def ob_categorical_jedi_mwoe(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `jedi_mwoe`.

    Pools all rare levels, then merges in turn the two groups with the closest mix of classes and
    the neighbours of least loss of IV.

    When to pick it: Several classes with no natural order.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "jedi_mwoe", locals())


def ob_categorical_gmb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `gmb`.

    Pools each run of rare levels in the order of their rates, then merges neighbours by least loss
    of IV.

    When to pick it: Rare levels that have enough rows to rank.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "gmb", locals())


def ob_categorical_mba(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `mba`.

    Merges groups that are short of rows or of events into the closest rate, then neighbours by
    least loss of IV.

    When to pick it: Every bin should hold a fair share of the events.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "mba", locals())


def ob_categorical_milp(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `milp`.

    Merges rare groups into the closest rate, then the two groups that hold least IV. It solves no
    integer programme.

    When to pick it: The extreme levels should stay apart and the middle be lumped.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "milp", locals())


def ob_categorical_mob(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `mob`.

    Merges rare levels into the closest rate, then the neighbours of closest WoE.

    When to pick it: Groups should be far apart in WoE.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "mob", locals())


def ob_categorical_swb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `swb`.

    Pools all rare levels, then merges the two groups closest in Jensen-Shannon divergence, with a
    preference for neighbours. It slides no window.

    When to pick it: Groups should be alike in size as well as in rate.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "swb", locals())


def ob_categorical_udt(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `udt`.

    Pools all rare levels, then merges the two groups closest in Jensen-Shannon divergence, with a
    preference for neighbours. It slides no window.

    When to pick it: Groups should be alike in size as well as in rate.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "udt", locals())


def ob_categorical_ivb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `ivb`.

    Pools all rare levels, orders by event rate and maximises IV by a dynamic programme.

    When to pick it: The best grouping when rare levels should share one bin.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "ivb", locals())


def ob_categorical_dp(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `dp`.

    As ivb, but rare levels are packed by rising count into groups just large enough.

    When to pick it: The best grouping when rare levels hold many rows in all.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "dp", locals())


def ob_categorical_sblp(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    alpha: float | None = None,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `sblp`.

    As ivb, but rare levels pool with those within 0.1 of their event rate. It fits no logistic
    regression.

    When to pick it: The best grouping when rare levels differ widely in rate.

    Args:
        target: One class per row.
        feature: One value per row.
        alpha: Another name for `laplace_smoothing`. It takes a number from 0 to 1000000000.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "sblp", locals())


def ob_categorical_cm(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    chi_merge_threshold: float | None = None,
    use_chi2_algorithm: bool = False,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `cm`.

    ChiMerge: merges the neighbours of lowest χ² down to `max_bins`, and on while they don't differ
    significantly.

    When to pick it: Neighbouring bins should differ significantly.

    Args:
        target: One class per row.
        feature: One value per row.
        chi_merge_threshold: The significance level that neighbours must pass to stay apart; 0.05
            unless given. It takes a number above 0 and below 1.
        use_chi2_algorithm: Lower the level from 0.5 to 0.001, until the bins would misclassify 5%
            more of the rows. It takes true or false.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "cm", locals())


def ob_categorical_fetb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `fetb`.

    Pools all rare levels, then merges the neighbours with the highest p-value in Fisher's exact
    test.

    When to pick it: Few rows or few events, where χ² is unreliable.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "fetb", locals())


def ob_categorical_dmiv(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    divergence_method: str = "l2",
    bin_method: str = "woe",
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `dmiv`.

    Merges the two groups, neighbours or not, that a chosen divergence finds closest. The three
    norms all compare event rates, and "kl" is symmetrised into "klj".

    When to pick it: To see whether the bins depend on the measure of separation.

    Args:
        target: One class per row.
        feature: One value per row.
        divergence_method: Hellinger, Kullback-Leibler, triangular, J-divergence, symmetric chi-
            square, Jensen-Shannon, or the L1, L2 or maximum norm. It takes one of he, kl, tr, klj,
            sc, js, l1, l2, ln.
        bin_method: "woe1" reports each bin's log-odds as its WoE; the bins and the IV stay the
            same. It takes one of woe, woe1.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "dmiv", locals())


def ob_categorical_sketch(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    sketch_width: int = 2000,
    sketch_depth: int = 5,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `sketch`.

    Pools the levels that a Count-Min sketch finds light, then merges in turns by Jensen-Shannon
    divergence and by least IV. Counts stay exact.

    When to pick it: To follow a system that finds its frequent levels from sketches.

    Args:
        target: One class per row.
        feature: One value per row.
        sketch_width: Counters per row of the sketch; with fewer, more light levels pass as heavy.
            It takes a whole number from 100 to 10000000.
        sketch_depth: Rows of the sketch, each with its own hash. It takes a whole number from 3 to
            100.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "sketch", locals())


def ob_categorical_sab(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    initial_temperature: float = 1.0,
    cooling_rate: float = 0.995,
    adaptive_cooling: bool = True,
    seed: int = 0,
    max_iterations: int = 1000,
    convergence_threshold: float = 1e-06,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `sab`.

    Simulated annealing of the IV over all assignments of levels to bins, within the limits.

    When to pick it: To try groups that are not runs in the order of rates, which `bin_cutoff` can
    favour.

    Args:
        target: One class per row.
        feature: One value per row.
        initial_temperature: The loss of IV that is at first accepted about one time in three. It
            takes a number above 0.
        cooling_rate: What each step multiplies the temperature by. It takes a number above 0 and
            below 1.
        adaptive_cooling: Cool more slowly after 30 steps with no gain. It takes true or false.
        seed: The seed of the random moves. It takes a whole number of 0 or more.
        max_iterations: The most moves to try. It takes a whole number of 1 or more.
        convergence_threshold: Stop at a restart if the best IV has risen by less since the last. It
            takes a number above 0.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "sab", locals())


def ob_categorical_orbe(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 200,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    prior_strength: int = 1,
    credible_level: float = 0.95,
    bin_penalty: int = 0,
    criterion: str = "predictive",
    se_rule: int = 0,
    **options: Any,
) -> Binning:
    """Bin one categorical feature with `orbe`.

    Orders levels by their posterior rate, then the same programme with no term for the order.

    When to pick it: Small samples, where the number of bins should follow the evidence and each WoE
    needs an interval.

    Args:
        target: One class per row.
        feature: One value per row.
        prior_strength: The rows of the rarer class that the prior counts as. It takes a number from
            0.01 to 1000000.
        credible_level: The chance that a WoE lies in the interval which the table gives. It takes a
            number above 0 and below 1.
        bin_penalty: The nats that each further bin must gain. It takes a number of 0 or more.
        criterion: A bin's score: the leave-one-out log-probability of its rows, or their marginal
            likelihood. It takes one of predictive, evidence.
        se_rule: Take the most bins whose score is within so many standard errors of the best. It
            takes a number of 0 or more.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("categorical", "orbe", locals())
