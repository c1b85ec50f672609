//! The logistic function and its log-likelihood.
//!
//! They are plain arithmetic, because the compiler can't vectorise a loop that calls the maths
//! library. They also give the same bits on every platform.

/// `1/n!` for `n` from 0 to 13.
const EXP_SERIES: [f64; 14] = {
    let (mut series, mut n) = ([1.0; 14], 1);
    while n < series.len() {
        series[n] = series[n - 1] / n as f64;
        n += 1;
    }
    series
};

/// e^-|x|, to within two units in the last place. It never falls below e^-700.
#[inline(always)]
fn decay(x: f64) -> f64 {
    // Adding this constant leaves the nearest integer in a float's low bits.
    const ROUND: f64 = (3u64 << 51) as f64;
    // ln 2 in two parts, of which the first is short enough for an exact product.
    const LN_2: [f64; 2] = [0.693_359_375, -2.121_944_400_546_905_8e-4];
    let x = if x.abs() < 700.0 { -x.abs() } else { -700.0 };
    let rounded = x * std::f64::consts::LOG2_E + ROUND;
    let doublings = rounded - ROUND;
    let rest = x - doublings * LN_2[0] - doublings * LN_2[1];
    let series = EXP_SERIES.iter().rev().fold(0.0, |sum, term| sum * rest + term);
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
}

/// ln(1 + x) for x from 0 to 1, by the series of atanh.
#[inline(always)]
fn ln_1p(x: f64) -> f64 {
    const SERIES: [f64; 16] = {
        let (mut series, mut n) = ([0.0; 16], 0);
        while n < series.len() {
            series[n] = 2.0 / (2 * n + 1) as f64;
            n += 1;
        }
        series
    };
    let s = x / (2.0 + x);
    s * SERIES.iter().rev().fold(0.0, |sum, term| sum * (s * s) + term)
}

/// The probability that these log-odds stand for.
#[inline(always)]
pub fn logistic(log_odds: f64) -> f64 {
    let decay = decay(log_odds);
    (if log_odds > 0.0 { 1.0 } else { decay }) / (1.0 + decay)
}

/// The log-odds of a probability.
pub fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// How one row's outcome compares with its log-odds.
pub struct RowFit {
    /// The outcome less its probability p.
    pub residual: f64,
    /// p·(1 − p).
    pub variance: f64,
    /// The logarithm of the outcome's probability.
    pub log_likelihood: f64,
}

impl RowFit {
    /// Each figure keeps its relative precision, however near p is to 0 or 1.
    #[inline(always)]
    pub fn new(log_odds: f64, is_event: bool) -> Self {
        let decay = decay(log_odds);
        let likelier = 1.0 / (1.0 + decay);
        let (rarer, is_surprise) = (decay * likelier, is_event != (log_odds > 0.0));
        let miss = if is_surprise { likelier } else { rarer };
        Self {
            residual: if is_event { miss } else { -miss },
            variance: likelier * rarer,
            log_likelihood: -ln_1p(decay) - if is_surprise { log_odds.abs() } else { 0.0 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_maths_library() {
        let close = |found: f64, wanted: f64| (found / wanted - 1.0).abs() < 2e-15;
        for x in (-60_000..60_000).map(|step| f64::from(step) / 97.0) {
            let (p, q) = (1.0 / (1.0 + (-x).exp()), 1.0 / (1.0 + x.exp()));
            let row = RowFit::new(x, true);
            assert!(close(logistic(x), p) && close(row.residual, q), "{x}");
            assert!(close(row.variance, p * q), "{x}");
            assert!(close(row.log_likelihood, -(-x).exp().ln_1p()), "{x}");
        }
    }
}
