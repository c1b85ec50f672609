//! The rows of one bin.

use crate::target::{Coding, TargetInfo};

/// The rows of one bin, in the weights' own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    /// The weight of each class; or the weight, sum and sum of squares of a continuous target.
    pub lanes: Vec<f64>,
    /// The sum of squared sampling weights. Otherwise it equals the weight.
    pub squares: f64,
}

impl Counts {
    /// The counts of no rows.
    pub fn zero(target: &TargetInfo) -> Self {
        Self { lanes: vec![0.0; target.lanes()], squares: 0.0 }
    }

    pub(crate) fn from_raw(raw: &[i64], coding: &Coding) -> Self {
        let mut lanes = coding.lane_units();
        lanes.iter_mut().zip(raw).for_each(|(unit, count)| *unit *= *count as f64);
        let squares = if coding.sampling {
            lanes[lanes.len() - 1]
        } else {
            lanes[..coding.info.weight_lanes()].iter().sum()
        };
        lanes.truncate(coding.info.lanes());
        Self { lanes, squares }
    }

    /// Adds other rows.
    pub fn add(&mut self, other: &Self) {
        self.lanes.iter_mut().zip(&other.lanes).for_each(|(to, count)| *to += count);
        self.squares += other.squares;
    }

    /// The sum of several sets of rows.
    pub(crate) fn sum<'c>(target: &TargetInfo, all: impl IntoIterator<Item = &'c Self>) -> Self {
        let mut total = Self::zero(target);
        all.into_iter().for_each(|counts| total.add(counts));
        total
    }

    /// The weight of the events of a binary target.
    pub fn events(&self) -> f64 {
        self.lanes[1]
    }

    /// The weight of the non-events of a binary target.
    pub fn non_events(&self) -> f64 {
        self.lanes[0]
    }

    /// The total weight, which without weights is the number of rows.
    pub fn weight(&self, target: &TargetInfo) -> f64 {
        self.lanes[..target.weight_lanes()].iter().sum()
    }

    /// Effective rows per unit of weight (Kish): 1 unless the weights are sampling weights.
    pub fn rows_per_weight(&self, target: &TargetInfo) -> f64 {
        if self.squares > 0.0 { self.weight(target) / self.squares } else { 1.0 }
    }

    /// The effective number of rows.
    pub fn rows(&self, target: &TargetInfo) -> f64 {
        self.weight(target) * self.rows_per_weight(target)
    }
}
