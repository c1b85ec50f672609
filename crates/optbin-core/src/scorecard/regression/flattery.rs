//! Keeps the regression from undoing credibility.
//!
//! Levels that were grouped by their rates look more extreme on those same rows than their shrunken
//! WoE says, and a plain regression would stretch the WoE until it matched them. The likelihood is
//! linear in the outcomes, so that excess can be taken off the feature's gradient.

use std::sync::Arc;

use super::design::Design;
use crate::count::{CodedTable, Recount};
use crate::model::{Binning, Output};
use crate::stats::Counts;
use crate::stats::logistic::{logistic, logit};
use crate::util::Result;

/// A feature whose WoE the rows of its own fit flatter, as the card's rows show it.
pub(super) struct Flattered {
    column: usize,
    woe: Vec<f64>,
    counts: Vec<Counts>,
}

impl Flattered {
    pub fn among(candidates: &[&Arc<Binning>], table: &CodedTable) -> Result<Vec<Self>> {
        let found: Vec<_> =
            candidates.iter().zip(1..).filter(|(it, _)| it.is_flattered()).collect();
        if found.is_empty() {
            return Ok(Vec::new());
        }
        let maps: Vec<_> = found.iter().map(|(binning, _)| binning.map().clone()).collect();
        let recount = Recount::new(table, maps.clone(), None)?;
        let describe = |(at, (binning, column)): (usize, (&&Arc<Binning>, usize))| Self {
            column,
            woe: binning.slot_values(Output::Woe, 0),
            counts: recount.slots(at),
        };
        Ok(found.into_iter().enumerate().map(describe).collect())
    }

    /// Takes off what would raise the feature's coefficient past 1 if it were alone. `variance` is
    /// the sum of p·(1 − p) under the whole card, since the other features explain part of the excess.
    pub fn correct(&self, design: &mut Design, variance: Option<f64>) {
        let [of_others, of_events] = design.class_scales;
        let sums = |intercept: f64| {
            let (mut residual, mut gradient, mut own_variance) = (0.0, 0.0, 0.0);
            for (counts, woe) in self.counts.iter().zip(&self.woe) {
                let (events, p) = (counts.events() * of_events, logistic(intercept + woe));
                let rows = events + counts.non_events() * of_others;
                residual += events - rows * p;
                gradient += woe * (events - rows * p);
                own_variance += rows * p * (1.0 - p);
            }
            (residual, gradient, own_variance)
        };
        let mut intercept = logit(design.with_target[0] / design.rows());
        for _ in 0..30 {
            let (residual, _, own_variance) = sums(intercept);
            intercept += (residual / own_variance).clamp(-1.0, 1.0);
        }
        let (_, excess, own_variance) = sums(intercept);
        design.flattery[self.column] =
            excess.max(0.0) * variance.map_or(1.0, |all| (all / own_variance).min(1.0));
    }
}
