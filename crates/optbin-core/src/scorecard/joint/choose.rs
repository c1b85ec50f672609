//! The third step: which features go on the card.
//!
//! They enter one by one, by how much of the full card's log-odds they explain in weighted least
//! squares. A feature leaves again if later ones have taken its place.

use nalgebra::DMatrix;

use super::additive::Additive;
use crate::data::Value;
use crate::scorecard::pivot::Pivoted;
use crate::scorecard::regression::information;
use crate::util::messages::rounded_to;

/// A feature that explains fewer nats adds nothing.
pub(super) const LEAST_GAIN: f64 = 0.1;

/// The positions in the list of features that entered or left, with the nats gained.
pub(super) type Moves = Vec<(usize, f64)>;

/// Least squares on the values of some features. Column 0 is the intercept.
pub(super) struct Explained {
    pivoted: Pivoted,
    /// What the intercept leaves of each column.
    spreads: Vec<f64>,
    /// The products of the columns, weighted by each row's variance.
    pub products: DMatrix<f64>,
    /// Whether every row's own class is the more likely one.
    pub separates: bool,
}

impl Explained {
    pub fn new(model: &Additive, among: &[usize]) -> Self {
        let values = among.iter().map(|at| model.values[*at].clone()).collect();
        let rows = &model.rows;
        let (products, separates) = information(
            (&rows.codes, &rows.target),
            among,
            model.intercept,
            values,
            rows.class_scales,
        );
        // The last column is the sum of all, which is what they are to explain.
        let (size, sums) = (products.nrows(), products.column_sum());
        let mut matrix: DMatrix<f64> = products.clone().resize(size + 1, size + 1, 0.0);
        matrix.view_mut((0, size), (size, 1)).copy_from(&sums);
        matrix.view_mut((size, 0), (1, size)).tr_copy_from(&sums);
        let mut pivoted = Pivoted::new(matrix);
        pivoted.toggle(0);
        Self {
            spreads: pivoted.matrix.diagonal().as_slice().to_vec(),
            pivoted,
            products,
            separates,
        }
    }

    /// The nats that a feature would add, or that it holds if it is in. Its sign is the slope's.
    pub fn gain(&self, at: usize) -> f64 {
        let matrix = &self.pivoted.matrix;
        let (own, slope) = (matrix[(at + 1, at + 1)].abs(), matrix[(at + 1, matrix.ncols() - 1)]);
        if !self.has(at) && own <= 1e-9 * self.spreads[at + 1] + 1e-20 {
            return 0.0;
        }
        // The last digits depend on the order of the rows.
        rounded_to(slope * slope.abs() / own / 2.0, 6)
    }

    pub fn has(&self, at: usize) -> bool {
        self.pivoted.inside[at + 1]
    }

    fn toggle(&mut self, at: usize, moves: &mut Moves) {
        let gain = self.gain(at);
        moves.push((at, if self.has(at) { -gain } else { gain }));
        if gain != 0.0 || self.has(at) {
            self.pivoted.toggle(at + 1);
        }
    }

    /// Chooses at most `most` features, beginning with those that must be `kept`.
    pub fn choose(&mut self, kept: &[usize], most: usize) -> Moves {
        let (count, mut moves) = (self.spreads.len() - 2, Moves::new());
        kept.iter().for_each(|at| self.toggle(*at, &mut moves));
        let free: Vec<usize> = (0..count).filter(|at| !kept.contains(at)).collect();
        for _ in 0..3 * count {
            let (inside, outside): (Vec<usize>, Vec<usize>) =
                free.iter().partition(|at| self.has(**at));
            let by_gain = |at: &usize| Value::Float(self.gain(*at));
            let best = outside.into_iter().rev().max_by_key(by_gain);
            let Some(best) = best.filter(|at| self.gain(*at) >= LEAST_GAIN) else { break };
            self.toggle(best, &mut moves);
            if inside.len() + kept.len() >= most {
                let weakest = inside.into_iter().min_by_key(|at| Value::Float(self.gain(*at)));
                let leaving = weakest.filter(|at| self.gain(*at) < self.gain(best)).unwrap_or(best);
                self.toggle(leaving, &mut moves);
                if leaving == best {
                    moves.truncate(moves.len() - 2);
                    break;
                }
            }
        }
        moves
    }

    /// Each feature's variance inflation factor among them all.
    pub fn inflation_factors(mut self) -> Vec<f64> {
        let count = self.spreads.len() - 2;
        (0..count).for_each(|at| self.toggle(at, &mut Moves::new()));
        let vif = |at: usize| match self.has(at) {
            true => rounded_to(-self.pivoted.matrix[(at + 1, at + 1)] * self.spreads[at + 1], 4),
            false => 1.0,
        };
        (0..count).map(vif).collect()
    }
}
