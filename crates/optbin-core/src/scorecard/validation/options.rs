//! What to validate, and where to cut its scores.

use super::Scale;
use super::scores::Scores;
use crate::data::Value;
use crate::scorecard::{Scaling, Scorecard};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::some_of;

/// Where to cut the scores into bands, or where to try cut-offs.
#[derive(Clone, Debug, PartialEq)]
pub enum Edges {
    /// Into this many nearly equal parts of the base sample.
    Parts(usize),
    /// At these scores.
    Scores(Vec<f64>),
}

/// A score of each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Score {
    /// That of a card.
    Card(Box<Scorecard>),
    /// A column of the samples.
    Column(ScoreColumn),
}

/// A column that holds a score.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreColumn {
    /// Its name.
    pub name: String,
    /// Whether a higher score is riskier. If that is not said, scores within [0, 1] are taken for
    /// probabilities of the event, and any others are taken to rise with safety.
    pub higher_is_riskier: Option<bool>,
    /// The log-odds that its points stand for. This then also says which way is riskier.
    pub scaling: Option<Scaling>,
    /// The label of the event, needed unless the target holds 0 and 1. A benchmark needs none.
    pub event: Option<Value>,
}

/// The settings of a validation.
#[derive(Clone, Debug, PartialEq)]
pub struct ValidationOptions {
    /// The bands of the scores.
    pub bands: Edges,
    /// The cut-offs to try.
    pub cutoffs: Edges,
    /// The cut-off in use. It is tried too, and swap sets are then given for it alone.
    pub cutoff: Option<f64>,
    /// Another score to set against this one.
    pub benchmark: Option<Score>,
}

impl Default for ValidationOptions {
    fn default() -> Self {
        Self { bands: Edges::Parts(10), cutoffs: Edges::Parts(20), cutoff: None, benchmark: None }
    }
}

impl Score {
    pub(super) fn card(&self) -> Option<&Scorecard> {
        match self {
            Self::Card(card) => Some(card),
            Self::Column(_) => None,
        }
    }

    /// What its scores mean, unless only their range can tell.
    pub(super) fn scale(&self) -> Option<Scale> {
        match self {
            Self::Card(card) => Some(Scale::Points(card.parts().scaling)),
            Self::Column(column) => column.scaling.map(Scale::Points),
        }
    }
}

impl Edges {
    /// Refuses edges that are out of range, or that are no multiples of `step`.
    pub(super) fn check(&self, name: &str, step: Option<f64>) -> Result<()> {
        let advice = "give 2 to 1000 parts, or a list of at most 1000 scores";
        let scores = match self {
            Self::Parts(2..=1000) => return Ok(()),
            Self::Parts(parts) => fail!(Option, "`{name}` can't be {parts}; {advice}"),
            Self::Scores(scores) => scores,
        };
        if !(1..=1000).contains(&scores.len()) || !scores.iter().all(|x| x.is_finite()) {
            fail!(Option, "`{name}` can't be [{}]; {advice}", some_of(scores));
        }
        if let Some(step) = step
            && let Some(off) = scores.iter().find(|score| *score % step != 0.0)
        {
            fail!(Option, "`{name}` has the score {off}; give multiples of {step}");
        }
        Ok(())
    }

    pub(super) fn among(&self, base: &Scores) -> Vec<f64> {
        ascending(match self {
            Self::Parts(parts) => {
                base.quantiles((1..*parts).map(|part| part as f64 / *parts as f64), false)
            }
            Self::Scores(scores) => scores.clone(),
        })
    }
}

pub(super) fn ascending(scores: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut scores: Vec<f64> = scores.into_iter().collect();
    scores.sort_by(f64::total_cmp);
    scores.dedup();
    scores
}
