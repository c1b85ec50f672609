//! The population stability index (PSI).

use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::util::choices;

/// A PSI counts as a shift only if chance gives one as large less often than this.
const CHANCE: f64 = 0.01;

choices! {
    /// The customary word for a PSI that is beyond chance.
    ShiftSize {
        /// Under 0.1, or within chance.
        #[default]
        Stable = "stable",
        /// Under 0.25.
        Moderate = "moderate",
        /// From 0.25 on.
        Major = "major",
    }
}

impl ShiftSize {
    /// The word for the PSI of two very large samples.
    pub fn of(psi: f64) -> Self {
        match psi {
            ..0.1 => Self::Stable,
            ..0.25 => Self::Moderate,
            _ => Self::Major,
        }
    }
}

/// A PSI, with what the sizes of its two samples say of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    /// The PSI.
    pub psi: f64,
    /// The word for it.
    pub shift: ShiftSize,
    /// The G statistic of the two samples' counts.
    pub statistic: f64,
    /// The chance of one as large between two samples of one population.
    pub p_value: f64,
}

/// The chance that a χ² variable exceeds `statistic`. With no degree of freedom it is 1.
pub(crate) fn chi_squared_p(statistic: f64, degrees: usize) -> f64 {
    ChiSquared::new(degrees as f64).map_or(1.0, |law| law.sf(statistic))
}

/// How one sample is spread over some bins.
pub struct Shares {
    /// Each bin's share of the weight.
    pub shares: Vec<f64>,
    /// The sample's effective number of rows.
    pub rows: f64,
}

impl Shares {
    pub fn of(weights: impl IntoIterator<Item = f64>, rows: f64) -> Self {
        let weights: Vec<f64> = weights.into_iter().collect();
        let total: f64 = weights.iter().sum();
        Self { shares: weights.iter().map(|weight| weight / total).collect(), rows }
    }

    /// Each bin's term of the PSI against an earlier sample. An empty side counts as half a row.
    pub fn psi_terms(&self, before: &Self) -> Vec<f64> {
        let or_half_a_row = |share: f64, rows: f64| if share > 0.0 { share } else { 0.5 / rows };
        let term = |(now, then): (&f64, &f64)| {
            let (p, q) = (or_half_a_row(*now, self.rows), or_half_a_row(*then, before.rows));
            if now + then > 0.0 { (p - q) * (p / q).ln() } else { 0.0 }
        };
        self.shares.iter().zip(&before.shares).map(term).collect()
    }

    /// The PSI against an earlier sample, judged by the sizes of both.
    ///
    /// By chance alone it is about (1/n + 1/m)·χ², with one degree less than the bins. That law
    /// fails in the tail where bins are nearly empty, so the test is that of the likelihood ratio.
    pub fn drift(&self, before: &Self) -> Drift {
        let (psi, n, m) = (self.psi_terms(before).iter().sum(), self.rows, before.rows);
        let held = self.shares.iter().zip(&before.shares).filter(|(now, then)| *now + *then > 0.0);
        let term = |(now, then): (&f64, &f64)| {
            let pooled = (n * now + m * then) / (n + m);
            let nats = |share: f64| if share > 0.0 { share * (share / pooled).ln() } else { 0.0 };
            2.0 * (n * nats(*now) + m * nats(*then))
        };
        let statistic = held.clone().map(term).sum::<f64>().max(0.0);
        let p_value = chi_squared_p(statistic, held.count().saturating_sub(1));
        let shift = if p_value < CHANCE { ShiftSize::of(psi) } else { ShiftSize::Stable };
        Drift { psi, shift, statistic, p_value }
    }
}
