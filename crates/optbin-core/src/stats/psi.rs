//! The population stability index (PSI).

use crate::util::choices;

choices! {
    /// The customary word for a PSI.
    ShiftSize {
        /// Under 0.1.
        #[default]
        Stable = "stable",
        /// Under 0.25.
        Moderate = "moderate",
        /// From 0.25 on.
        Major = "major",
    }
}

impl ShiftSize {
    /// The word for a PSI.
    pub fn of(psi: f64) -> Self {
        match psi {
            ..0.1 => Self::Stable,
            ..0.25 => Self::Moderate,
            _ => Self::Major,
        }
    }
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
}
