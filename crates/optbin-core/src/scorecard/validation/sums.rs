//! The weight of some rows by their outcome, with what tests need to count the real rows.

use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::stats::Counts;
use crate::target::Coding;

/// The class of a row whose outcome is not known. Non-events are 0 and events 1.
pub(super) const UNKNOWN: usize = 2;

/// Weights and squared weights by class, in the units of a coding, so that they add exactly.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RawSums {
    pub weights: [i64; 3],
    /// They are zero unless the weights are sampling weights.
    pub squares: [i64; 3],
}

impl Add for RawSums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let both = |a: [i64; 3], b: [i64; 3]| [0, 1, 2].map(|class| a[class] + b[class]);
        Self {
            weights: both(self.weights, other.weights),
            squares: both(self.squares, other.squares),
        }
    }
}

impl Sub for RawSums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let rest = |a: [i64; 3], b: [i64; 3]| [0, 1, 2].map(|class| a[class] - b[class]);
        Self {
            weights: rest(self.weights, other.weights),
            squares: rest(self.squares, other.squares),
        }
    }
}

impl Sum for RawSums {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

impl RawSums {
    pub fn in_units(&self, coding: &Coding) -> Sums {
        let weights = self.weights.map(|sum| sum as f64 * coding.units.weight);
        let squares = self.squares.map(|sum| sum as f64 * coding.units.square);
        Sums { weights, squares: if coding.sampling { squares } else { weights } }
    }
}

/// Weights and squared weights by class. A row that stands for several counts as that many of
/// weight 1, so the same formulas serve every kind of weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sums {
    pub weights: [f64; 3],
    pub squares: [f64; 3],
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let both = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|class| a[class] + b[class]);
        all.fold(Self::default(), |sum, it| Self {
            weights: both(sum.weights, it.weights),
            squares: both(sum.squares, it.squares),
        })
    }
}

impl From<&Counts> for Sums {
    fn from(counts: &Counts) -> Self {
        let own = |lanes: &[f64]| [0, 1, 2].map(|class| lanes.get(class).copied().unwrap_or(0.0));
        let squares = if counts.squares.is_empty() { &counts.lanes } else { &counts.squares };
        Self { weights: own(&counts.lanes), squares: own(squares) }
    }
}

impl Sums {
    pub fn count(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The weights of the non-events and of the events.
    pub fn classes(&self) -> [f64; 2] {
        [self.weights[0], self.weights[1]]
    }

    /// The weight of the rows whose outcome is known.
    pub fn known(&self) -> f64 {
        self.weights[0] + self.weights[1]
    }

    /// Real rows per unit of one class's weight, if it has any.
    pub fn rows_per_weight(&self, class: usize) -> Option<f64> {
        ratio(self.weights[class], self.squares[class])
    }

    /// The effective number of rows of one class (Kish).
    pub fn rows(&self, class: usize) -> f64 {
        self.weights[class] * self.rows_per_weight(class).unwrap_or(0.0)
    }

    /// The known class that has fewer effective rows.
    pub fn rarer_class(&self) -> usize {
        usize::from(self.rows(1) <= self.rows(0))
    }

    /// The effective number of rows behind a share of all classes together.
    pub fn pooled_rows(&self) -> f64 {
        ratio(self.count(), self.squares.iter().sum()).unwrap_or(0.0) * self.count()
    }
}

pub(super) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
