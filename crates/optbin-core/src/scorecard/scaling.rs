//! How log-odds become points.

use crate::util::Result;
use crate::util::error::fail;

/// Every sum of points stays within this, so that whole ones fit 32 bits.
const MAX_SCORE: f64 = 2e9;

/// The scale of a score. A higher score is a lower risk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// The score at `odds`.
    pub points: f64,
    /// Non-events per event at `points`.
    pub odds: f64,
    /// The points that double the odds.
    pub pdo: f64,
    /// Whether each bin's points are rounded.
    pub whole_points: bool,
}

impl Default for Scaling {
    fn default() -> Self {
        Self { points: 600.0, odds: 50.0, pdo: 20.0, whole_points: false }
    }
}

impl Scaling {
    /// Points per unit of log-odds.
    pub fn factor(&self) -> f64 {
        self.pdo / std::f64::consts::LN_2
    }

    /// The score at even odds.
    pub fn offset(&self) -> f64 {
        self.points - self.factor() * self.odds.ln()
    }

    /// The log-odds of the event that a score stands for.
    pub(crate) fn log_odds(&self) -> impl Fn(f64) -> f64 + use<> {
        let (offset, factor) = (self.offset(), self.factor());
        move |score| (offset - score) / factor
    }

    /// A round step of at most a twentieth of the PDO, of which a float holds each multiple
    /// exactly. Validation counts scores in cells of this width.
    pub(crate) fn cell_width(&self) -> f64 {
        let step = self.pdo / 20.0;
        if step >= 1.0 { 10f64.powf(step.log10().floor()) } else { step.log2().floor().exp2() }
    }

    /// Refuses a scale on which scores would lose their meaning or their digits.
    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("points", self.points, -1e6, 1e6),
            ("odds", self.odds, 1e-9, 1e9),
            ("pdo", self.pdo, if self.whole_points { 1.0 } else { 1e-3 }, 1e6),
        ];
        for (name, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                fail!(Option, "`{name}` ({value}) must be from {least} to {most}");
            }
        }
        Ok(())
    }

    /// The points of each slot of one of a card's `terms`, before any rounding. The offset and the
    /// intercept are shared equally among the terms.
    pub(crate) fn exact_points(
        &self,
        intercept: f64,
        terms: usize,
        log_odds: &[f64],
    ) -> Result<Vec<f64>> {
        let share = (self.offset() - self.factor() * intercept) / terms as f64;
        let points: Vec<f64> = log_odds.iter().map(|x| share - self.factor() * x).collect();
        if !points.iter().all(|x| x.abs() * (terms as f64) < MAX_SCORE) {
            fail!(Limit, "its points are too large to add; use a smaller `pdo`");
        }
        Ok(points)
    }
}
