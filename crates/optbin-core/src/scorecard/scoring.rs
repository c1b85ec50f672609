//! Every output of a card, as a scorer.

use super::{CardParts, CardTerm, Scorecard};
use crate::bins::TermMap;
use crate::data::Scalar;
use crate::model::{Model, TableColumn, pick_columns};
use crate::score::{Link, Scorer, Term, Total, ValueType};
use crate::util::error::fail;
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
        /// The grade of its score.
        Grade = "grade",
        /// What cost it most.
        Reasons = "reasons",
        /// 1 if it has a value that training never saw, and else 0.
        Unseen = "unseen",
    }
}

impl CardParts {
    fn terms_of(
        &self,
        model: &Model,
        values: impl Fn(&CardTerm) -> Vec<f64>,
    ) -> Vec<(TermMap, Term)> {
        let term = |term: &CardTerm| Term {
            name: format!("{}_points", term.feature),
            values: values(term),
        };
        self.terms_in(model).map(|(binning, own)| (binning.term_map(), term(own))).collect()
    }

    /// The scorer of any output but the reasons.
    pub(super) fn scorer(&self, model: &Model, output: CardOutput) -> Scorer {
        let mut points = self.terms_of(model, |term| term.points.clone());
        let of_points = if self.scaling.whole_points { ValueType::Whole } else { ValueType::Float };
        let sum = |base, link| Total::new(output.as_str(), base, link);
        match output {
            CardOutput::Score | CardOutput::Reasons => {
                Scorer::new(points, Some(sum(self.base, Link::Identity)), of_points)
            }
            CardOutput::Probability => {
                let total = sum(self.intercept + self.calibration, Link::Logistic);
                Scorer::new(
                    self.terms_of(model, |term| term.log_odds.clone()),
                    Some(total),
                    ValueType::Float,
                )
            }
            CardOutput::Points => {
                if self.base != 0.0 {
                    let values = vec![self.base; points[0].1.values.len()];
                    points.insert(
                        0,
                        (points[0].0.clone(), Term { name: "base_points".to_owned(), values }),
                    );
                }
                Scorer::new(points, None, of_points)
            }
            CardOutput::Grade => {
                let (steps, labels) = super::grades::steps(&self.grades, &self.scaling);
                Scorer::new(
                    points,
                    Some(Total { steps: Some(steps), labels, ..sum(self.base, Link::Identity) }),
                    ValueType::Label,
                )
            }
            CardOutput::Unseen => {
                let flags = |term: &CardTerm| {
                    (1..=term.points.len()).map(|at| f64::from(at == term.points.len())).collect()
                };
                let total = Total { steps: Some(vec![1.0]), ..sum(0.0, Link::Identity) };
                Scorer::new(self.terms_of(model, flags), Some(total), ValueType::Whole)
            }
        }
    }
}

pub(super) fn totals(model: &Model, parts: &CardParts) -> [Scorer; 2] {
    [CardOutput::Score, CardOutput::Probability].map(|output| parts.scorer(model, output))
}

impl Scorecard {
    /// The scorer of one output. `top` is the number of reasons.
    ///
    /// # Errors
    /// If it is the grade, and the card has none.
    #[doc(hidden)]
    pub fn scorer(&self, output: CardOutput, top: usize) -> Result<Scorer> {
        match output {
            CardOutput::Grade if self.parts().grades.is_empty() => {
                fail!(Option, "the card has no grades; give it some with with_grades()")
            }
            CardOutput::Reasons => self.reason_scorer(top),
            _ => Ok(self.parts().scorer(self.model(), output)),
        }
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
