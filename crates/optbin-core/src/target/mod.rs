//! The target, weights and periods, checked and coded once for all features.
//!
//! Each batch of rows is read into a [`RawTarget`], which gives its [`TargetStats`]. The merged
//! statistics decide the [`Coding`], which turns each raw batch into a [`Target`]. For rows in
//! memory, [`Target::new`] takes all three steps.

mod coding;
mod labels;
mod lazy;
mod magnitudes;
mod numbers;
mod raw;
mod stats;

pub use coding::{Coding, TargetInfo, TargetKind, TargetOptions, WeightType};
pub(crate) use labels::same_label;
pub(crate) use lazy::{Blocks, LazyTarget};
pub(crate) use numbers::numbers;
pub use raw::{Outcome, RawTarget};
pub use stats::TargetStats;

use crate::data::Column;
use crate::util::Result;

/// What each row adds to a summary.
///
/// Weights and sums are integers in the coding's units, so their totals are exact and no order
/// of addition can move a cut.
pub struct Target {
    pub(crate) coding: Coding,
    /// Each row's class, or zeros for a continuous target.
    pub(crate) classes: Vec<u16>,
    pub(crate) periods: Option<Vec<u16>>,
    pub(crate) weights: Option<Vec<i64>>,
    /// Squared weights, for sampling weights.
    pub(crate) squares: Option<Vec<i64>>,
    /// Weight times value and times squared value, for a continuous target.
    pub(crate) sums: Option<[Vec<i64>; 2]>,
}

impl Target {
    /// A 0/1 or boolean target with no weights.
    ///
    /// # Errors
    /// If the target has no rows, has nulls, or holds anything but both 0 and 1.
    pub fn binary<'a>(values: impl Into<Column<'a>>) -> Result<Self> {
        Self::new(&Outcome::new("target", values), &TargetOptions::default())
    }

    /// Any target that lies in memory, with its weights and periods.
    ///
    /// # Errors
    /// If the target or the weights can't be used as `options` asks; the message says why.
    pub fn new(outcome: &Outcome, options: &TargetOptions) -> Result<Self> {
        LazyTarget::new(outcome, options).map(LazyTarget::into_whole)
    }

    fn of_labels(coding: Coding, classes: Vec<u16>, periods: Option<Vec<u16>>) -> Self {
        Self { coding, classes, periods, weights: None, squares: None, sums: None }
    }

    /// How the rows were coded.
    pub fn coding(&self) -> &Coding {
        &self.coding
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether there are no rows, as in an empty batch.
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The weight of one row.
    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row] as f64 * self.coding.units.weight)
    }

    /// Whether each row only adds one to one of two classes.
    pub(crate) fn is_plain(&self) -> bool {
        self.weights.is_none()
            && self.periods.is_none()
            && self.coding.info.kind == TargetKind::Binary
    }
}
