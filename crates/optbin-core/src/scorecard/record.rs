//! The facts that define a scorecard, as its file holds them beside the model.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::fail;
use crate::model::Origin;

/// How log-odds become a score. A higher score is a lower risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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

impl Scaling {
    /// Points per unit of log-odds.
    pub fn factor(&self) -> f64 {
        self.pdo / std::f64::consts::LN_2
    }

    /// The score at even odds.
    pub fn offset(&self) -> f64 {
        self.points - self.factor() * self.odds.ln()
    }

    /// Refuses a scale on which scores would lose their meaning or their digits.
    ///
    /// # Errors
    /// Names the setting and its range.
    pub fn check(&self) -> Result<()> {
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
}

/// A coefficient of the regression for the log-odds of the event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    /// Its value.
    pub coefficient: f64,
    /// Its standard error.
    pub std_error: f64,
}

/// One feature of the card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// Its name.
    pub feature: String,
    /// The coefficient of its WoE.
    pub estimate: Estimate,
    /// Its variance inflation factor.
    pub vif: f64,
    /// The points of each bin, then of an unseen value.
    pub points: Vec<f64>,
}

/// A binned feature that is not on the card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dropped {
    /// Its name.
    pub feature: String,
    /// A word for why.
    pub reason: String,
    /// The details.
    pub note: String,
}

/// How the features were chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// "drop" or "keep", for a negative coefficient.
    pub wrong_sign: String,
    /// "forward" or "backward", if features were selected step by step.
    pub stepwise: Option<String>,
    /// The p-value below which a feature entered and stayed.
    pub p_value: Option<f64>,
    /// The most features.
    pub max_features: Option<usize>,
}

/// The scores of the rows that the card was fitted on, which later samples are compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Development {
    /// The number of rows, or the effective number under sampling weights.
    pub rows: f64,
    /// The Gini coefficient of the score.
    pub gini: f64,
    /// Its Kolmogorov-Smirnov statistic.
    pub ks: f64,
    /// The mean squared error of the probability.
    pub brier: f64,
    /// The lower end of each narrow cell of scores, ascending.
    pub scores: Vec<f64>,
    /// The weight in each cell.
    pub counts: Vec<f64>,
    /// That of the events.
    pub events: Vec<f64>,
    /// That which the scores predict for the events.
    pub expected: Vec<f64>,
}

impl Development {
    pub(super) fn is_sound(&self) -> bool {
        let cells = self.scores.len();
        let part_of_counts = |part: &Vec<f64>| {
            part.len() == cells
                && part.iter().zip(&self.counts).all(|(x, all)| (0.0..=all * 1.000_001).contains(x))
        };
        self.rows > 0.0
            && cells > 0
            && self.scores.is_sorted_by(|a, b| a < b)
            && self.counts.len() == cells
            && self.counts.iter().all(|count| *count > 0.0)
            && part_of_counts(&self.events)
            && part_of_counts(&self.expected)
    }
}

/// All that a [`Scorecard`](super::Scorecard) adds to its model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Where the rows of the regression came from.
    pub origin: Origin,
    /// The scale of the score.
    pub scaling: Scaling,
    /// How the features were chosen.
    pub selection: Selection,
    /// The intercept.
    pub intercept: Estimate,
    /// The features, in the order in which their points are added.
    pub terms: Vec<Term>,
    /// The other binned features.
    pub dropped: Vec<Dropped>,
    /// The scores of the rows of the regression.
    pub development: Development,
}
