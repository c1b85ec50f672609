//! The scores of a card's own rows, reduced to what validation needs.

use super::Scaling;
use super::validation::development;
use crate::count::CodedTable;
use crate::score::Scorer;
use crate::stats::Discrimination;
use crate::util::Result;

/// The scores of the rows that a card was fitted on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// The number of real rows.
    pub rows: f64,
    /// How many of them are events, if the sample has sampling weights.
    pub event_rows: Option<f64>,
    /// The Gini and KS of the score, if both classes have rows.
    pub discrimination: Option<Discrimination>,
    /// The standard error of that Gini. Where a file lacks it, it is estimated from the cells.
    pub gini_error: Option<f64>,
    /// The mean squared error of the probability that the score implies.
    pub brier: Option<f64>,
    /// The lower end of each cell of scores that holds rows, ascending.
    pub scores: Vec<f64>,
    /// The weight in each cell.
    pub counts: Vec<f64>,
    /// That of the events.
    pub events: Vec<f64>,
    /// That which the scores predict for the events.
    pub expected: Vec<f64>,
}

impl Distribution {
    /// Scores a table. Also gives a warning for each column that held unseen values.
    pub(super) fn of(
        table: &CodedTable,
        scorer: &Scorer,
        scaling: &Scaling,
    ) -> Result<(Self, Vec<String>)> {
        development::counted(table, scorer, scaling)
    }

    /// Whether it could be of the rows that a card was fitted on.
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
