//! Running totals over a grid, from which the sums of any rectangle take three subtractions.

use crate::engine::stages::tiling::Rectangle;

pub(super) struct Sums {
    /// The corners in one row.
    across: usize,
    lanes: usize,
    totals: Vec<f64>,
}

impl Sums {
    /// `value` gives one lane of one cell. Cells are numbered row by row.
    pub fn new(size: [usize; 2], lanes: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        let (across, mut totals) = (size[1] + 1, vec![0.0; (size[0] + 1) * (size[1] + 1) * lanes]);
        for a in 0..size[0] {
            for lane in 0..lanes {
                let mut in_row = 0.0;
                for b in 0..size[1] {
                    in_row += value(a * size[1] + b, lane);
                    let above = (a * across + b + 1) * lanes + lane;
                    totals[above + across * lanes] = totals[above] + in_row;
                }
            }
        }
        Self { across, lanes, totals }
    }

    #[inline]
    pub fn of(&self, Rectangle { from, to }: Rectangle, lane: usize) -> f64 {
        let at = |a: usize, b: usize| self.totals[(a * self.across + b) * self.lanes + lane];
        (at(to[0], to[1]) - at(from[0], to[1])) - (at(to[0], from[1]) - at(from[0], from[1]))
    }
}
