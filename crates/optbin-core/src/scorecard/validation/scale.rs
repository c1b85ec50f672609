//! What a score means: which way is safer, and the probability that it stands for.

use crate::scorecard::Scaling;
use crate::stats::logistic::logistic;

/// What a score means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Points, which stand for log-odds.
    Points(Scaling),
    /// The probability of the event.
    Probability,
    /// An order alone, so nothing can be said of calibration.
    Order {
        /// Whether a higher score is a higher risk.
        higher_is_riskier: bool,
    },
}

impl Scale {
    /// Whether a higher score is a higher risk.
    pub fn higher_is_riskier(&self) -> bool {
        match self {
            Self::Points(scaling) => scaling.factor() < 0.0,
            Self::Probability => true,
            Self::Order { higher_is_riskier } => *higher_is_riskier,
        }
    }

    /// Whether scores stand for probabilities.
    pub fn is_calibrated(&self) -> bool {
        !matches!(self, Self::Order { .. })
    }

    /// The probability that a score stands for, which is 0 on a scale that has none.
    pub(super) fn probability(&self) -> Box<dyn Fn(f64) -> f64> {
        match self {
            Self::Points(scaling) => {
                let log_odds = scaling.log_odds();
                Box::new(move |score| logistic(log_odds(score)))
            }
            Self::Probability => Box::new(|score| score),
            Self::Order { .. } => Box::new(|_| 0.0),
        }
    }

    /// The scale of a column with scores from `least` to `most`. Those within [0, 1] are
    /// probabilities of the event, unless higher ones are said to be safer.
    pub(super) fn of_range([least, most]: [f64; 2], higher_is_riskier: Option<bool>) -> Self {
        match higher_is_riskier {
            None | Some(true) if least >= 0.0 && most <= 1.0 => Self::Probability,
            given => Self::Order { higher_is_riskier: given.unwrap_or(false) },
        }
    }
}
