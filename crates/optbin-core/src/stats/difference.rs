//! Whether two bins differ beyond chance.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Measure;
use crate::target::TargetKind;

/// A period may reverse two neighbours by this many standard errors: its 95% sampling noise.
pub const NOISE_Z: f64 = 1.96;

/// A turn, a bin under the default size or a bin that lacks a class must gain this much
/// log-likelihood. It was chosen on held-out rows.
pub const EVIDENCE_NATS: f64 = 6.0;

/// The two-sided p-value of a standard normal statistic.
pub fn two_sided_p(z: f64) -> f64 {
    // The error function of `statrs` is right to only ten digits.
    libm::erfc(z.abs() / std::f64::consts::SQRT_2)
}

/// The chance that a standard normal variable exceeds `z`.
pub fn upper_tail(z: f64) -> f64 {
    if z > 0.0 { two_sided_p(z) / 2.0 } else { 1.0 - two_sided_p(z) / 2.0 }
}

/// The value that a standard normal variable stays under with this chance.
pub fn normal_quantile(chance: f64) -> f64 {
    Normal::standard().inverse_cdf(chance)
}

/// The size that a standard normal statistic needs for this two-sided p-value.
pub fn critical_z(p_value: f64) -> f64 {
    -normal_quantile(p_value / 2.0)
}

impl Measure {
    /// The standard errors by which the second bin's rate exceeds the first's: the pooled
    /// two-proportion test on their real rows, or Welch's for means.
    #[inline]
    pub fn z_score(
        &self,
        first: impl Fn(usize) -> f64,
        second: impl Fn(usize) -> f64,
        output: usize,
    ) -> f64 {
        let (difference, variance) = if self.kind() == TargetKind::Continuous {
            let (m, n) = (first(0), second(0));
            let (a, b) = (first(1) / m, second(1) / n);
            let variance = (first(2) / m - a * a).max(0.0) / (m - 1.0)
                + (second(2) / n - b * b).max(0.0) / (n - 1.0);
            (b - a, variance)
        } else {
            let ((a, others), (b, more)) =
                (self.real_sides(first, output), self.real_sides(second, output));
            let (m, n) = (a + others, b + more);
            let pooled = (a + b) / (m + n);
            (b / n - a / m, pooled * (1.0 - pooled) * (1.0 / m + 1.0 / n))
        };
        // An empty bin, or two bins with no spread at all, say nothing.
        Some(difference / variance.sqrt()).filter(|z| !z.is_nan()).unwrap_or(0.0)
    }

    /// The largest size of that statistic for any class.
    #[inline]
    pub(crate) fn largest_z(
        &self,
        first: impl Fn(usize) -> f64,
        second: impl Fn(usize) -> f64,
    ) -> f64 {
        (0..self.outputs())
            .map(|output| self.z_score(&first, &second, output).abs())
            .fold(0.0, f64::max)
    }

    /// A period that reverses the order of two bins by over `allowed` standard errors, if there is
    /// one. The lanes of all rows are followed by those of each period.
    #[inline]
    pub(crate) fn reversal(
        &self,
        first: impl Fn(usize) -> f64,
        second: impl Fn(usize) -> f64,
        periods: impl Iterator<Item = usize> + Clone,
        allowed: f64,
    ) -> Option<usize> {
        (0..self.outputs()).find_map(|output| {
            let direction = self.z_score(&first, &second, output).signum();
            let reverses = |period: &usize| {
                let start = (period + 1) * self.totals().len();
                let (a, b) = (|lane| first(start + lane), |lane| second(start + lane));
                // Most periods follow the direction, which takes no division to see.
                let follows = self.kind() == TargetKind::Binary
                    && direction * (b(1) * a(0) - a(1) * b(0)) >= 0.0;
                !follows && direction * self.z_score(a, b, output) < -allowed
            };
            periods.clone().find(reverses)
        })
    }
}
