"""The numerical engines."""

# Written by scripts/generate_engines.py from the catalogue; edit that, not this.

from __future__ import annotations

from typing import Any

from optbin._binning import Binning
from optbin._fit import Trend
from optbin.engines._call import call


def ob_numerical_jedi(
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
    """Bin one numerical feature with `jedi`.

    Cuts at even ranks of the distinct values, repairs the trend that most neighbours show, then
    merges the neighbours that hold least IV. It computes no entropy.

    When to pick it: To follow the R package's default.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "jedi", locals())


def ob_numerical_jedi_mwoe(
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
    """Bin one numerical feature with `jedi_mwoe`.

    jedi with a WoE for each class against all others, repaired until every class is monotone.

    When to pick it: Several classes that should each be monotone.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "jedi_mwoe", locals())


def ob_numerical_mob(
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
    """Bin one numerical feature with `mob`.

    Cuts blocks of rows, repairs the trend of the first two bins with a look at both sides of each
    merge, then merges by least loss of IV.

    When to pick it: A column with one heavy value and a clear start to its trend.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "mob", locals())


def ob_numerical_mrblp(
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
    """Bin one numerical feature with `mrblp`.

    Cuts blocks of rows, repairs the trend that most neighbours show, then merges the neighbours
    whose IV is closest. It uses no likelihood ratio.

    When to pick it: A column with one heavy value and a noisy start.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "mrblp", locals())


def ob_numerical_oslp(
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
    """Bin one numerical feature with `oslp`.

    As jedi, but rare bins merge by least loss of IV and the repair looks back a bin. It solves no
    linear programme.

    When to pick it: Only to follow earlier work that used it.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "oslp", locals())


def ob_numerical_mblp(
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
    """Bin one numerical feature with `mblp`.

    Cuts at even ranks of the distinct values, merges by least loss of IV where that keeps the
    trend, then repairs it. It solves no linear programme.

    When to pick it: A column of few distinct values.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "mblp", locals())


def ob_numerical_bb(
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
    """Bin one numerical feature with `bb`.

    Cuts at quantiles, repairs in the direction that keeps more IV, then folds the bin of least IV
    into its left neighbour. It neither branches nor bounds.

    When to pick it: A quick monotone binning when the direction is unclear.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "bb", locals())


def ob_numerical_dp(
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
    """Bin one numerical feature with `dp`.

    Dynamic programme that maximises IV over quantile cuts, monotone in the direction of the
    feature's correlation with the target.

    When to pick it: The best monotone bins whose cuts are quantiles.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "dp", locals())


def ob_numerical_dmiv(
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
    """Bin one numerical feature with `dmiv`.

    As bb, with a chosen divergence in place of the IV; with "klj" it is bb.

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
    return call("numerical", "dmiv", locals())


def ob_numerical_ewb(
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
    """Bin one numerical feature with `ewb`.

    Cuts intervals of equal width, repairs the trend of the first two bins, then merges by least
    loss of IV.

    When to pick it: Evenly spread values with no long tail.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "ewb", locals())


def ob_numerical_kmb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    max_iterations: int = 1000,
    convergence_threshold: float = 1e-06,
    **options: Any,
) -> Binning:
    """Bin one numerical feature with `kmb`.

    Cuts between the clusters of Lloyd's k-means, repairs the trend of the first two bins, then
    merges the neighbours whose IV is closest.

    When to pick it: Values that fall in clusters.

    Args:
        target: One class per row.
        feature: One value per row.
        max_iterations: The most Lloyd steps. It takes a whole number of 1 or more.
        convergence_threshold: Stop once no centre moves by more than this share of the range. It
            takes a number above 0.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "kmb", locals())


def ob_numerical_ubsd(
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
    """Bin one numerical feature with `ubsd`.

    Cuts at the mean, at one and two standard deviations and at equal widths, repairs the trend,
    then merges the neighbours that hold least IV.

    When to pick it: Roughly normal values.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "ubsd", locals())


def ob_numerical_ldb(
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
    """Bin one numerical feature with `ldb`.

    Cuts at the minima of a Gaussian kernel density, repairs the trend, then merges by least loss of
    IV.

    When to pick it: Several modes that mean different populations.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "ldb", locals())


def ob_numerical_lpdb(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    polynomial_degree: int = 3,
    **options: Any,
) -> Binning:
    """Bin one numerical feature with `lpdb`.

    Cuts at the minima, inflections and maxima of a local polynomial density, repairs the trend,
    then merges by least loss of IV.

    When to pick it: A density with shoulders as well as modes, and no far outliers.

    Args:
        target: One class per row.
        feature: One value per row.
        polynomial_degree: The degree of the polynomial fitted about each grid point. It takes a
            whole number from 1 to 10.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "lpdb", locals())


def ob_numerical_udt(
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
    """Bin one numerical feature with `udt`.

    Takes the boundaries of highest information gain, each scored alone, merges by least loss of IV,
    and splits up to `min_bins`. It builds no tree and by default repairs no trend.

    When to pick it: One sharp threshold; raise `min_bins` for more.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "udt", locals())


def ob_numerical_sketch(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    sketch_k: int = 200,
    **options: Any,
) -> Binning:
    """Bin one numerical feature with `sketch`.

    Cuts at the quantiles of a KLL sketch, counts them exactly, maximises IV by the dynamic
    programme, then repairs the trend.

    When to pick it: To follow a system that bins from sketches; the other quantile engines are
    exact in bounded memory too.

    Args:
        target: One class per row.
        feature: One value per row.
        sketch_k: Items on the sketch's top level; a quantile's rank errs by up to about 3/k. It
            takes a whole number from 10 to 1000.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "sketch", locals())


def ob_numerical_cm(
    target: Any,
    feature: Any,
    min_bins: int = 3,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = 20,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    init_method: str = "equal_frequency",
    chi_merge_threshold: float | None = None,
    use_chi2_algorithm: bool = False,
    **options: Any,
) -> Binning:
    """Bin one numerical feature with `cm`.

    ChiMerge: merges the neighbours of lowest χ² down to `max_bins`, and on while they don't differ
    significantly; then repairs the trend.

    When to pick it: Neighbouring bins should differ significantly.

    Args:
        target: One class per row.
        feature: One value per row.
        init_method: Whether pre-bins have equally many rows or equal widths. It takes one of
            equal_frequency, equal_width.
        chi_merge_threshold: The significance level that neighbours must pass to stay apart; 0.05
            unless given. It takes a number above 0 and below 1.
        use_chi2_algorithm: Lower the level from 0.5 to 0.001, until the bins would misclassify 5%
            more of the rows. It takes true or false.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "cm", locals())


def ob_numerical_fetb(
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
    """Bin one numerical feature with `fetb`.

    Cuts at quantiles, repairs the trend of the WoE's slope, then merges the neighbours with the
    highest p-value in Fisher's exact test.

    When to pick it: Few rows or few events, where χ² is unreliable.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "fetb", locals())


def ob_numerical_mdlp(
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
    """Bin one numerical feature with `mdlp`.

    Cuts blocks of rows and merges upwards by description length, then repairs the trend. It does
    not use the Fayyad-Irani test.

    When to pick it: Bins that keep the most information about the class.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "mdlp", locals())


def ob_numerical_fast_mdlp(
    target: Any,
    feature: Any,
    min_bins: int = 2,
    max_bins: int = 5,
    bin_cutoff: float = 0.05,
    max_n_prebins: int | None = None,
    *,
    monotonic_trend: Trend = "auto",
    laplace_smoothing: float = 0.0,
    **options: Any,
) -> Binning:
    """Bin one numerical feature with `fast_mdlp`.

    Splits recursively by information gain, best cut first, while the Fayyad-Irani test accepts;
    then merges the closest WoE until it is monotone. With `max_n_prebins` only quantiles are tried.

    When to pick it: The data should decide how many bins there are.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "fast_mdlp", locals())


def ob_numerical_ir(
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
    """Bin one numerical feature with `ir`.

    Isotonic regression of the event rate over pre-bins at even ranks of the distinct values, then
    merges of the closest rates.

    When to pick it: The WoE must be monotone, even at the cost of `min_bins`.

    Args:
        target: One class per row.
        feature: One value per row.
        **options: These and the limits are as for `optbin.bin_feature`.
    """
    return call("numerical", "ir", locals())


def ob_numerical_orbe(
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
    """Bin one numerical feature with `orbe`.

    Dynamic programme that maximises a Beta prior's leave-one-out score or evidence for each number
    of bins, then takes the number whose order is most credible. Its WoE is shrunk.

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
    return call("numerical", "orbe", locals())
