//! Whether two bins differ beyond chance.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::target::{TargetInfo, TargetKind};

/// A period may reverse two neighbours by this many standard errors: its 95% sampling noise.
pub const NOISE_Z: f64 = 1.96;

/// The two-sided p-value of a standard normal statistic.
pub fn two_sided_p(z: f64) -> f64 {
    // The error function of `statrs` is right to only ten digits.
    libm::erfc(z.abs() / std::f64::consts::SQRT_2)
}

/// The size that a standard normal statistic needs for this two-sided p-value.
pub fn critical_z(p_value: f64) -> f64 {
    -Normal::standard().inverse_cdf(p_value / 2.0)
}

impl TargetInfo {
    /// The standard errors by which the second bin's rate exceeds the first's: the pooled
    /// two-proportion test, or Welch's for means. Each bin gives its lanes in effective rows.
    #[inline]
    pub fn z_score(
        &self,
        first: impl Fn(usize) -> f64,
        second: impl Fn(usize) -> f64,
        output: usize,
    ) -> f64 {
        let response = if self.kind == TargetKind::Multiclass { output } else { 1 };
        let m: f64 = (0..self.weight_lanes()).map(&first).sum();
        let n: f64 = (0..self.weight_lanes()).map(&second).sum();
        let (a, b) = (first(response) / m, second(response) / n);
        let variance = if self.kind == TargetKind::Continuous {
            (first(2) / m - a * a).max(0.0) / (m - 1.0)
                + (second(2) / n - b * b).max(0.0) / (n - 1.0)
        } else {
            let pooled = (a * m + b * n) / (m + n);
            pooled * (1.0 - pooled) * (1.0 / m + 1.0 / n)
        };
        // An empty bin, or two bins with no spread at all, say nothing.
        Some((b - a) / variance.sqrt()).filter(|z| !z.is_nan()).unwrap_or(0.0)
    }
}
