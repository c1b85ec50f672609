//! The arguments of a validation, as the core's types.

use optbin_core::validation::{Edges, Score, ScoreColumn};
use optbin_core::{Scaling, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::classes::scorecard::Scorecard;
use crate::convert::arguments::Plain;

#[derive(FromPyObject)]
pub enum GivenEdges {
    Parts(usize),
    Scores(Vec<f64>),
}

impl From<GivenEdges> for Edges {
    fn from(given: GivenEdges) -> Self {
        match given {
            GivenEdges::Parts(parts) => Self::Parts(parts),
            GivenEdges::Scores(scores) => Self::Scores(scores),
        }
    }
}

/// A card, or what `optbin._scorecard.validation.ScoreColumn` holds.
#[derive(FromPyObject)]
pub enum GivenScore {
    Card(Py<Scorecard>),
    Column {
        name: String,
        higher_is_riskier: Option<bool>,
        /// The points, odds and PDO.
        scale: Option<[f64; 3]>,
        event: Plain<serde_json::Value>,
    },
}

impl GivenScore {
    pub fn resolve(self) -> PyResult<Score> {
        let (name, higher_is_riskier, scale, Plain(event)) = match self {
            Self::Card(card) => return Ok(Score::Card(Box::new(card.get().0.clone()))),
            Self::Column { name, higher_is_riskier, scale, event } => {
                (name, higher_is_riskier, scale, event)
            }
        };
        let label = Value::from_json(&event);
        if label.is_none() && !event.is_null() {
            return Err(PyValueError::new_err(format!(
                "`event` can't be {event}; give one label of the target"
            )));
        }
        let scaling = scale.map(|[points, odds, pdo]| Scaling {
            points,
            odds,
            pdo,
            higher_is_riskier: higher_is_riskier == Some(true),
            ..Scaling::default()
        });
        Ok(Score::Column(ScoreColumn { name, higher_is_riskier, scaling, event: label }))
    }
}
