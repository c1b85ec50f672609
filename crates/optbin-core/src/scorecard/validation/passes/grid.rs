//! Cells of scores, fine enough that counting their rows as tied hardly moves a Gini.

use serde::{Deserialize, Serialize};

use super::Steps;
use crate::score::Scorer;

/// The cells of a card's grid, at least.
const CELLS: f64 = (1 << 16) as f64;

/// Cells that cover every score, in ascending order.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Grid {
    /// Cells of equal width, which is a power of two.
    Even { per_point: f64, first: i64, cells: usize },
    /// A cell from each of these scores on, and one below them.
    Listed(Steps),
}

impl Grid {
    /// Over every score that a card can give. No cell straddles a multiple of `step`.
    pub fn over(scorer: &Scorer, step: f64) -> Self {
        let sum = |pick: fn(f64, f64) -> f64| -> f64 {
            scorer.terms().filter_map(|(_, term)| term.values.iter().copied().reduce(pick)).sum()
        };
        let base = scorer.total().map_or(0.0, |total| total.base);
        let (least, most) = (base + sum(f64::min), base + sum(f64::max));
        let per_point = (CELLS / (most - least).max(step)).log2().ceil().exp2();
        let [first, last] = [least, most].map(|score| (score * per_point).floor() as i64);
        Self::Even { per_point, first, cells: (last - first) as usize + 1 }
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Even { cells, .. } => *cells,
            Self::Listed(starts) => starts.len() + 1,
        }
    }

    #[inline]
    pub fn cell(&self, score: f64) -> usize {
        match self {
            Self::Even { per_point, first, cells } => {
                // On a portable build, `floor` is a call for each row.
                let (exact, whole) = (score * per_point, (score * per_point) as i64);
                let cell = whole.saturating_sub(*first + i64::from(whole as f64 > exact));
                (cell.max(0) as usize).min(cells - 1)
            }
            Self::Listed(starts) => starts.reached(score),
        }
    }
}
