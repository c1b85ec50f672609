//! What one pair's cells show beyond the effects of its two features, under an additive model.

use super::grid::Worth;
use super::sums::Sums;
use crate::engine::stages::programme::Segment;
use crate::engine::stages::tiling::Rectangle;

/// The prior precision of a bin's log-odds.
const RIDGE: f64 = 1.0;
/// The nats that each bin must gain.
const BIN_COST: f64 = 1.25;
/// What a bin under the default size must gain beyond that. The pair itself is beyond chance already.
const SMALL_BIN: f64 = 4.0;
const ROUNDS: usize = 8;

/// The summed residual y − p and variance p·(1 − p) of each cell, row by row.
#[derive(Clone)]
pub(super) struct Residuals {
    pub size: [usize; 2],
    pub cells: Vec<[f64; 2]>,
}

impl Residuals {
    /// Takes out what a value for each group of cells explains, and gives those values.
    fn remove(
        &mut self,
        groups: usize,
        group_of: impl Fn(usize) -> usize,
        ridge: impl Fn(usize) -> [f64; 2],
    ) -> Vec<f64> {
        let mut sums: Vec<[f64; 2]> = (0..groups).map(ridge).collect();
        for (cell, [residual, variance]) in self.cells.iter().enumerate() {
            let sum = &mut sums[group_of(cell)];
            *sum = [sum[0] + residual, sum[1] + variance];
        }
        let values: Vec<f64> =
            sums.iter().map(|[residual, variance]| residual / variance).collect();
        for (cell, [residual, variance]) in self.cells.iter_mut().enumerate() {
            *residual -= *variance * values[group_of(cell)];
        }
        values
    }

    /// Takes out what each feature explains by itself.
    pub fn without_main_effects(mut self, rounds: usize) -> Self {
        let [height, width] = self.size;
        for _ in 0..rounds {
            self.remove(height, |cell| cell / width, |_| [0.0, 1e-9]);
            self.remove(width, |cell| cell % width, |_| [0.0, 1e-9]);
        }
        self
    }

    /// Fits a value to each bin beside the main effects. Gives those values, and the residuals
    /// that the main effects alone then leave, for the next tiling.
    pub fn fit(mut self, bin_of: &[usize], bins: usize) -> (Vec<f64>, Self) {
        let mut values = vec![0.0; bins];
        for _ in 0..4 * ROUNDS {
            let steps = self.remove(bins, |cell| bin_of[cell], |bin| [-RIDGE * values[bin], RIDGE]);
            values.iter_mut().zip(steps).for_each(|(value, step)| *value += step);
            self = self.without_main_effects(1);
        }
        self.cells
            .iter_mut()
            .zip(bin_of)
            .for_each(|([residual, variance], bin)| *residual += *variance * values[*bin]);
        (values, self)
    }

    /// Twice the nats that a value for each cell would gain, in standard deviations above chance.
    pub fn spread(&self) -> f64 {
        let (mut sum, mut expected) = (0.0, 0.0);
        for [residual, variance] in &self.cells {
            sum += residual * residual / (variance + 2.0 * RIDGE);
            expected += variance / (variance + 2.0 * RIDGE);
        }
        let (width, is_filled) = (self.size[1], |cell: &[f64; 2]| cell[1] > 0.0);
        let down = self.cells.chunks(width).filter(|row| row.iter().any(is_filled)).count() as f64;
        let across = (0..width)
            .filter(|at| self.cells[*at..].iter().step_by(width).any(is_filled))
            .count() as f64;
        let freedom = (expected * (1.0 - 1.0 / down) * (1.0 - 1.0 / across)).max(1.0);
        // The cube root of a chi-square is nearly normal (Wilson and Hilferty).
        ((sum / freedom).cbrt() - 1.0 + 2.0 / (9.0 * freedom)) / (2.0 / (9.0 * freedom)).sqrt()
    }

    /// Minus the logarithm of a bound on the chance that an additive truth shows as much. The main
    /// effects must be out. `ordered` is the number of each axis's slots that are in order.
    pub fn evidence(&self, ordered: [usize; 2]) -> f64 {
        let sums = self.sums();
        let sets = |axis: usize| {
            let below = (1..ordered[axis]).map(|cut| (0, cut));
            below.chain((ordered[axis]..self.size[axis]).map(|slot| (slot, slot + 1)))
        };
        let (mut best, mut tried) = (0f64, 0.0);
        for (down, across) in sets(0).flat_map(|down| sets(1).map(move |across| (down, across))) {
            let of = |(a, b): (usize, usize), (c, d), lane| {
                sums.of(Rectangle { from: [a, c], to: [b, d] }, lane)
            };
            let all = self.size.map(|slots| (0, slots));
            let [own, row, column] =
                [of(down, across, 1), of(down, all[1], 1), of(all[0], across, 1)];
            let quarters =
                [own, row - own, column - own, of(all[0], all[1], 1) - row - column + own];
            let variance = 1.0 / quarters.iter().map(|it| 1.0 / it.max(1e-9)).sum::<f64>();
            // Bennett's bound, since a few events in a small corner are far from normal.
            let ratio = of(down, across, 0).abs() / (variance + 0.25);
            best = best.max((variance + 0.25) * ((1.0 + ratio) * ratio.ln_1p() - ratio));
            tried += 1.0;
        }
        let of_corner =
            best + (1.0 + std::f64::consts::PI * best).ln() / 2.0 - f64::max(tried, 1.0).ln();
        of_corner.max(self.spread().max(0.0).powi(2) / 2.0)
    }

    pub fn sums(&self) -> Sums {
        Sums::new(self.size, 2, |cell, lane| self.cells[cell][lane])
    }

    pub fn settled(self) -> Self {
        self.without_main_effects(ROUNDS)
    }
}

/// Sums of residuals score a rectangle by the nats that its own value gains.
impl Worth for Sums {
    #[inline]
    fn segment(&self, rectangle: Rectangle, _: &[f64]) -> Option<Segment> {
        let residual = self.of(rectangle, 0);
        let level = residual / (self.of(rectangle, 1) + RIDGE);
        Some(Segment { score: level * residual / 2.0 - BIN_COST, level })
    }

    fn outweighs_size(&self, segment: Segment) -> bool {
        segment.score > SMALL_BIN
    }
}
