//! Runs of atoms: those that a search may join, and the bins that it makes of them.

use super::candidate::Candidate;
use crate::data::Value;

/// Levels that are more than this many are searched in about as many runs.
const MOST_CELLS: usize = 64;

/// A feature's atoms in some order, cut into runs.
#[derive(Clone)]
pub(super) struct Cells {
    order: Vec<usize>,
    /// Where each run begins in that order, and where the last one ends.
    bounds: Vec<usize>,
}

impl Cells {
    /// The cells to search. Levels are put in the order of their smooth values.
    pub fn finest(feature: &Candidate, smooth: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..feature.atoms()).collect();
        if !feature.binning.is_ordered() {
            order.sort_by_key(|atom| Value::Float(smooth[*atom]));
        }
        let mut bounds: Vec<usize> = (0..=order.len()).collect();
        if order.len() > MOST_CELLS && !feature.binning.is_ordered() {
            // Half of the cuts part equal rows, and half equal steps of the value.
            let total: f64 = order.iter().map(|atom| feature.weight(*atom)).sum();
            let (least, most) = (smooth[order[0]], smooth[order[order.len() - 1]]);
            let (mut below, mut last) = (0.0, None);
            bounds.retain(|at| {
                let Some(atom) = order.get(*at) else { return true };
                let shares = [below / total, (smooth[*atom] - least) / (most - least)];
                let place = Some(shares.map(|share| (share * MOST_CELLS as f64 / 2.0) as usize));
                below += feature.weight(*atom);
                std::mem::replace(&mut last, place) != place
            });
        }
        Self { order, bounds }
    }

    /// The binning's own regular bins.
    pub fn of_binning(feature: &Candidate) -> Self {
        let mut order: Vec<usize> = (0..feature.atoms()).collect();
        order.sort_by_key(|atom| feature.home[*atom]);
        let start = |bin| order.partition_point(|atom| feature.home[*atom] < bin);
        let bounds = (0..=feature.binning.regular_bins().len()).map(start).collect();
        Self { order, bounds }
    }

    /// The runs between some inner boundaries of these.
    pub fn joined(&self, cuts: &[usize]) -> Self {
        let bounds =
            [&[0], cuts, &[self.len()]].concat().iter().map(|at| self.bounds[*at]).collect();
        Self { order: self.order.clone(), bounds }
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The atoms of each run.
    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.bounds.array_windows().map(|[from, to]| &self.order[*from..*to])
    }

    /// The sum of a figure per atom, before each boundary.
    pub fn running(&self, figure: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sum = 0.0;
        let add = |atoms: &[usize]| {
            sum += atoms.iter().map(|atom| figure(*atom)).sum::<f64>();
            sum
        };
        [0.0].into_iter().chain(self.iter().map(add)).collect()
    }
}
