//! Counts that a query engine has summed per slot, so that the rows need not come here.

use super::{Counter, Recount};
use crate::binning::UnseenValues;
use crate::error::fail;
use crate::summary::Tally;
use crate::target::{Spread, Survey};
use crate::{Binning, Result};

/// The rows, with no target, in one slot of one of [`Counter::sieves`].
#[derive(Clone, Debug)]
pub struct SlotSums {
    /// The position of the sieve.
    pub feature: usize,
    /// The id of its bin, or the number of its bins for unseen values.
    pub slot: usize,
    /// The number of rows.
    pub rows: u64,
    /// The name of their weights, the extent of those other than 0, and the sum of their squares.
    pub weights: Option<(String, Spread, f64)>,
}

impl Counter {
    /// The bins that it counts each feature into.
    pub fn sieves(&self) -> &[Binning] {
        &self.sieves
    }

    /// The counts that these sums stand for.
    ///
    /// # Errors
    /// If the counter needs a target, there are no rows, or the weights can't be used.
    pub fn summed(&self, sums: &[SlotSums]) -> Result<Recount> {
        if self.target.is_some() {
            fail!(Target, "these counts need the target of each row");
        }
        let survey = |sums: &SlotSums| {
            let weights = sums.weights.clone().map(|(name, spread, _)| (name, spread));
            Survey::of_weights(sums.rows, weights)
        };
        let of_first = sums.iter().filter(|sums| sums.feature == 0);
        let coding = self.coding(&of_first.map(survey).fold(Survey::default(), Survey::merge))?;
        let empty = |sieve: &Binning| Tally::new(coding.width(), sieve.bins().len() + 1);
        let mut tallies: Vec<Tally> = self.sieves.iter().map(empty).collect();
        let units = coding.lane_units();
        for SlotSums { feature, slot, rows, weights } in sums {
            let Some(tally) = tallies.get_mut(*feature).filter(|tally| *slot < tally.len()) else {
                fail!(Data, "these counts were made for other bins");
            };
            // Rows without a target are non-events; only sampling weights have the third lane.
            let lanes = match weights {
                Some((_, spread, squares)) => [spread.sum, 0.0, *squares],
                None => [*rows as f64, 0.0, 0.0],
            };
            let counts = lanes.iter().zip(&units).map(|(sum, unit)| (sum / unit).ceil() as i64);
            tally.add_to(*slot, &counts.collect::<Vec<_>>());
        }
        let features = tallies.into_iter().map(|tally| (tally, UnseenValues::default())).collect();
        Ok(Recount { coding, target: None, period_type: None, features })
    }
}
