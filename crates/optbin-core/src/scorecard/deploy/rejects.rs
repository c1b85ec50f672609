//! Outcomes for applicants who were turned down, as a study of sensitivity.

use crate::count::{CodedTable, Table};
use crate::data::Value;
use crate::scorecard::{Distribution, Scorecard};
use crate::util::error::fail;
use crate::util::{Result, choices};

/// The bands of the accepts' scores within which rejects are parcelled.
const BANDS: usize = 10;

choices! {
    /// How rejects get their outcomes.
    Inference {
        /// Each becomes an event and a non-event, weighted by its odds times the uplift.
        #[default]
        Fuzzy = "fuzzy",
        /// Within each band of scores, a share of them are events: the accepts' rate times the uplift.
        Parcelling = "parcelling",
    }
}

/// The rows that stand for the rejects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inferred {
    /// The position of each one's reject.
    pub rows: Vec<usize>,
    /// Whether it is an event.
    pub events: Vec<bool>,
    /// Its weight.
    pub weights: Vec<f64>,
}

impl Scorecard {
    /// The scores and outcomes of the accepts, as [`Scorecard::infer_rejects`] takes them.
    ///
    /// # Errors
    /// If they lack a class, and as [`Scorecard::score`].
    pub fn accepted(&self, accepts: &Table) -> Result<Distribution> {
        let known = self.scored(Some(accepts))?.0;
        if known.discrimination.is_none() {
            fail!(Target, "the accepts need their outcomes, with rows of both classes");
        }
        Ok(known)
    }

    /// Infers outcomes for `rejects`, which lie in memory. Also gives the warnings that are due.
    ///
    /// # Errors
    /// If the uplift is not positive, and as [`Scorecard::score`].
    pub fn infer_rejects(
        &self,
        known: &Distribution,
        rejects: &Table,
        method: Inference,
        uplift: f64,
    ) -> Result<(Inferred, Vec<String>)> {
        if !(uplift > 0.0 && uplift.is_finite()) {
            fail!(Option, "`uplift` ({uplift}) must be above 0; 2 doubles the rejects' risk");
        }
        let rejects = rejects.without_outcome();
        let coded = CodedTable::like(&rejects, self.model(), &self.parts().origin)?;
        let (columns, target) = coded.require_memory(self.totals[0].features())?;
        let rows = 0..target.len();
        if method == Inference::Fuzzy {
            let (risks, warnings) = self.probability(&columns)?;
            let raised =
                |row: usize| uplift * risks[row] / (uplift * risks[row] + 1.0 - risks[row]);
            let weights = rows
                .clone()
                .flat_map(|row| [raised(row), 1.0 - raised(row)].map(|it| it * target.weight(row)))
                .collect();
            let inferred = Inferred {
                rows: rows.flat_map(|row| [row; 2]).collect(),
                events: [true, false].repeat(risks.len()),
                weights,
            };
            return Ok((inferred, warnings));
        }
        let (total, mut below, mut bands) =
            (known.counts.iter().sum::<f64>(), 0.0, Vec::<(f64, [f64; 2])>::new());
        for (cell, score) in known.scores.iter().enumerate() {
            if below >= total * bands.len() as f64 / BANDS as f64 {
                bands.push((*score, [0.0; 2]));
            }
            below += known.counts[cell];
            bands.last_mut().into_iter().for_each(|(_, sums)| {
                *sums = [sums[0] + known.counts[cell], sums[1] + known.events[cell]]
            });
        }
        let (scores, warnings) = self.score(&columns)?;
        let mut order: Vec<usize> = rows.clone().collect();
        order.sort_by_key(|row| Value::Float(scores[*row]));
        // Events are dealt out evenly along the scores, which meets each band's rate with no luck in it.
        let (mut events, mut owed) = (vec![false; scores.len()], vec![0.0; bands.len()]);
        for row in order {
            let band = bands.partition_point(|(lower, _)| *lower <= scores[row]).saturating_sub(1);
            let ([all, bad], weight) = (bands[band].1, target.weight(row));
            owed[band] += weight * (uplift * bad / all).min(1.0);
            events[row] = owed[band] > weight / 2.0;
            owed[band] -= weight * f64::from(events[row]);
        }
        Ok((
            Inferred {
                weights: rows.clone().map(|row| target.weight(row)).collect(),
                rows: rows.collect(),
                events,
            },
            warnings,
        ))
    }
}
