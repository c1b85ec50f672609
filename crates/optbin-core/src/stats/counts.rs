//! The rows of one bin.

use crate::target::{Coding, TargetInfo};

/// The rows of one bin, in the weights' own units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    /// The weight of each class; or the weight, sum and sum of squares of a continuous target.
    pub lanes: Vec<f64>,
    /// The sum of each class's squared sampling weights. It is empty for other weights.
    pub squares: Vec<f64>,
    /// The lanes again for each period, if the rows had periods.
    pub periods: Vec<f64>,
}

impl Counts {
    /// The counts of no rows.
    pub fn zero(target: &TargetInfo) -> Self {
        Self::of(vec![0.0; target.lanes()])
    }

    /// Rows with these lanes, and no sampling weights or periods.
    pub(crate) fn of(lanes: Vec<f64>) -> Self {
        Self { lanes, ..Self::default() }
    }

    pub(crate) fn from_raw(raw: &[i64], coding: &Coding) -> Self {
        let mut lanes = coding.lane_units();
        lanes.iter_mut().zip(raw).for_each(|(unit, count)| *unit *= *count as f64);
        let squares = lanes.split_off(coding.first_square());
        let periods = lanes.split_off(coding.info.lanes());
        Self { lanes, squares, periods }
    }

    /// Adds other rows.
    pub fn add(&mut self, other: &Self) {
        self.lanes.iter_mut().zip(&other.lanes).for_each(|(to, count)| *to += count);
        for (own, more) in
            [(&mut self.squares, &other.squares), (&mut self.periods, &other.periods)]
        {
            own.resize(own.len().max(more.len()), 0.0);
            own.iter_mut().zip(more).for_each(|(to, sum)| *to += sum);
        }
    }

    /// Takes the sums of a continuous target about a centre that lies `shift` lower.
    pub(crate) fn recentre(&mut self, shift: f64) {
        if shift != 0.0 {
            let blocks =
                self.lanes.as_chunks_mut().0.iter_mut().chain(self.periods.as_chunks_mut().0);
            for [weight, sum, squares] in blocks {
                *squares += shift * (2.0 * *sum + shift * *weight);
                *sum += shift * *weight;
            }
        }
    }

    /// One lane of all rows or, past those, of each period in turn.
    pub(crate) fn lane(&self, at: usize) -> f64 {
        let of_period = || self.periods.get(at - self.lanes.len());
        self.lanes.get(at).or_else(of_period).copied().unwrap_or(0.0)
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

    /// Real rows per unit of one class's weight (Kish): 1 unless they are sampling weights.
    pub fn rows_per_class_weight(&self, class: usize) -> f64 {
        self.squares.get(class).filter(|it| **it > 0.0).map_or(1.0, |it| self.lanes[class] / it)
    }

    /// The real rows of one class. Under sampling weights that is their effective number, which
    /// is their count if they all weigh the same.
    pub fn class_rows(&self, class: usize) -> f64 {
        self.lanes[class] * self.rows_per_class_weight(class)
    }

    /// The real rows of all classes.
    pub fn rows(&self, target: &TargetInfo) -> f64 {
        (0..target.weight_lanes()).map(|class| self.class_rows(class)).sum()
    }

    /// Real rows per unit of weight, over all classes.
    pub fn rows_per_weight(&self, target: &TargetInfo) -> f64 {
        let weight = self.weight(target);
        if self.squares.is_empty() || weight == 0.0 { 1.0 } else { self.rows(target) / weight }
    }

    /// The lanes, each multiplied by a factor.
    pub(crate) fn scaled(&self, factor: f64) -> Vec<f64> {
        self.lanes.iter().map(|count| count * factor).collect()
    }
}
