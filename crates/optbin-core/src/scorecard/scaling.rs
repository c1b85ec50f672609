//! How log-odds become points.

use crate::util::Result;
use crate::util::error::fail;

/// Every sum of points stays within this, so that whole ones fit 32 bits.
const MAX_SCORE: f64 = 2e9;

/// The scale of a score.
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
    /// Whether the score rises with the risk, as for fraud and churn.
    pub higher_is_riskier: bool,
    /// Whether the offset and the intercept are points of their own, and not shared among the terms.
    pub base_points: bool,
}

impl Default for Scaling {
    fn default() -> Self {
        Self {
            points: 600.0,
            odds: 50.0,
            pdo: 20.0,
            whole_points: false,
            higher_is_riskier: false,
            base_points: false,
        }
    }
}

impl Scaling {
    /// The points that a unit of log-odds costs. It is negative if the score rises with the risk.
    pub fn factor(&self) -> f64 {
        self.sign() * self.pdo / std::f64::consts::LN_2
    }

    /// The least score that passes a cut-off, times [`Scaling::sign`]. Where higher is riskier, a score
    /// passes only if it is below the cut-off.
    pub(crate) fn least_passing(&self, cutoff: f64) -> f64 {
        if self.higher_is_riskier { (-cutoff).next_up() } else { cutoff }
    }

    /// 1 if more points are safer, and else -1.
    pub(crate) fn sign(&self) -> f64 {
        if self.higher_is_riskier { -1.0 } else { 1.0 }
    }

    /// The score that stands for these log-odds of the event.
    pub(crate) fn score(&self, log_odds: f64) -> f64 {
        self.offset() - self.factor() * log_odds
    }

    /// The scale on which log-odds between two ends have scores between two others.
    pub(super) fn spanning(self, [safest, riskiest]: [f64; 2], [low, high]: [f64; 2]) -> Self {
        let scale =
            Self { pdo: (high - low) / (riskiest - safest) * std::f64::consts::LN_2, ..self };
        let of_safest = if self.higher_is_riskier { low } else { high };
        Self { points: scale.points + of_safest - scale.score(safest), ..scale }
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

    /// The points of each slot of one of a card's `terms`, before any rounding. Without base points,
    /// the offset and the intercept are shared equally among the terms.
    pub(crate) fn exact_points(
        &self,
        intercept: f64,
        terms: usize,
        log_odds: &[f64],
    ) -> Result<Vec<f64>> {
        let share = if self.base_points { 0.0 } else { self.score(intercept) / terms as f64 };
        let points: Vec<f64> = log_odds.iter().map(|x| share - self.factor() * x).collect();
        if !points.iter().all(|x| x.abs() * (terms as f64) < MAX_SCORE) {
            fail!(Limit, "its points are too large to add; use a smaller `pdo`");
        }
        Ok(points)
    }
}
