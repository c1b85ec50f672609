//! What `stable_by` demands of bins. The search, the joint fit and the check of edits all ask it.
//!
//! A bin comes as a function of its lanes: those of all rows, and then those of each period.

use super::constraints::SLACK;
use super::{Bound, Options};
use crate::stats::{Counts, Measure, NOISE_Z};
use crate::target::TargetInfo;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PeriodRules {
    /// All rows of each period.
    rows: Vec<f64>,
    /// Under `strict`, the least share of a bin in each period, and its other bounds there.
    sizes: Option<(f64, Vec<Bound>)>,
}

impl PeriodRules {
    /// `None` if the rows have no periods.
    pub fn new(options: &Options, target: &TargetInfo, total: &Counts) -> Option<Self> {
        let scale = total.rows_per_weight(target);
        let of_period = |lanes: &[f64]| scale * lanes[..target.weight_lanes()].iter().sum::<f64>();
        let rows: Vec<f64> = total.periods.chunks(target.lanes()).map(of_period).collect();
        let strict = options.constraints.strict == Some(true);
        let sizes = strict.then(|| (options.rare_share(), options.constraints.bounds().collect()));
        (!rows.is_empty()).then_some(Self { rows, sizes })
    }

    pub fn is_strict(&self) -> bool {
        self.sizes.is_some()
    }

    /// A period in which a bin breaks a size limit, if there is one.
    #[inline]
    pub fn wrong_size(&self, measure: &Measure, lane: impl Fn(usize) -> f64) -> Option<usize> {
        let (least, bounds) = self.sizes.as_ref()?;
        (0..self.rows.len()).find(|period| {
            let own = |at| lane((period + 1) * measure.totals().len() + at);
            let share = measure.rows_by(own) / self.rows[*period];
            let breaks = |bound: &Bound| match bound {
                Bound::MaxBinShare(most) => share * SLACK > *most,
                _ => bound.broken_by_bin(measure, own).is_some(),
            };
            share < *least || bounds.iter().any(breaks)
        })
    }

    /// A period that reverses two neighbours by more than it may. `likely` is tried first.
    #[inline]
    pub fn reversal(
        &self,
        measure: &Measure,
        first: impl Fn(usize) -> f64,
        second: impl Fn(usize) -> f64,
        likely: usize,
    ) -> Option<usize> {
        let allowed = if self.is_strict() { 1e-9 } else { NOISE_Z };
        measure.reversal(first, second, (likely..self.rows.len()).chain(0..likely), allowed)
    }
}
