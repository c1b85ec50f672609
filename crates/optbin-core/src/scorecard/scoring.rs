//! Every output of a card, as a scorer.

use super::{CardParts, Scorecard};
use crate::data::Scalar;
use crate::model::{Model, TableColumn, pick_columns};
use crate::score::{Link, Scorer, Term, Total, ValueType};
use crate::util::{Result, choices};

choices! {
    /// What a card gives for each row.
    CardOutput {
        /// The sum of its points.
        #[default]
        Score = "score",
        /// The probability of the event. No rounding of points enters it.
        Probability = "probability",
        /// Each feature's points.
        Points = "points",
    }
}

impl CardParts {
    pub(super) fn scorer(&self, model: &Model, output: CardOutput) -> Scorer {
        let of_points = output != CardOutput::Probability;
        let terms = self.terms_in(model).map(|(binning, term)| {
            let values = if of_points { &term.points } else { &term.log_odds }.clone();
            (binning.term_map(), Term { name: format!("{}_points", term.feature), values })
        });
        let total = |base, link| Some(Total { name: output.to_string(), base, link });
        let total = match output {
            CardOutput::Score => total(0.0, Link::Identity),
            CardOutput::Probability => total(self.intercept, Link::Logistic),
            CardOutput::Points => None,
        };
        let is_whole = of_points && self.scaling.whole_points;
        Scorer::new(terms, total, if is_whole { ValueType::Whole } else { ValueType::Float })
    }
}

pub(super) fn totals(model: &Model, parts: &CardParts) -> [Scorer; 2] {
    [CardOutput::Score, CardOutput::Probability].map(|output| parts.scorer(model, output))
}

impl Scorecard {
    /// The scorer of one output.
    #[doc(hidden)]
    pub fn scorer(&self, output: CardOutput) -> Scorer {
        self.parts().scorer(self.model(), output)
    }

    /// The score of each row, and a warning for each column that held unseen values. `columns`
    /// have names, or are those of [`Scorecard::features`] in their order.
    ///
    /// # Errors
    /// As [`Model::transform`].
    pub fn score(&self, columns: &[impl TableColumn]) -> Result<(Vec<f64>, Vec<String>)> {
        total_of_columns(&self.totals[0], columns)
    }

    /// The probability of the event in each row, in the form of [`Scorecard::score`].
    ///
    /// # Errors
    /// As [`Model::transform`].
    pub fn probability(&self, columns: &[impl TableColumn]) -> Result<(Vec<f64>, Vec<String>)> {
        total_of_columns(&self.totals[1], columns)
    }

    /// The score of one row, whose values are those of [`Scorecard::features`].
    ///
    /// # Errors
    /// As [`Binning::slot`].
    pub fn score_row<'a>(&self, values: impl AsRef<[Scalar<'a>]>) -> Result<f64> {
        total_of_row(&self.totals[0], values.as_ref())
    }

    /// The probability of the event in one row.
    ///
    /// # Errors
    /// As [`Binning::slot`].
    pub fn probability_row<'a>(&self, values: impl AsRef<[Scalar<'a>]>) -> Result<f64> {
        total_of_row(&self.totals[1], values.as_ref())
    }
}

fn total_of_columns(
    scorer: &Scorer,
    columns: &[impl TableColumn],
) -> Result<(Vec<f64>, Vec<String>)> {
    let columns = pick_columns(columns, scorer.features())?;
    let (mut outputs, warnings) = scorer.evaluate(&columns, |_, total| total, false)?;
    Ok((outputs.swap_remove(0), warnings))
}

fn total_of_row(scorer: &Scorer, row: &[Scalar]) -> Result<f64> {
    let mut total = [0.0];
    scorer.evaluate_row(row, &mut total, |_, _| ()).map(|()| total[0])
}
