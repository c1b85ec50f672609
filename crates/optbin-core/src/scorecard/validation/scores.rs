//! The scores of one sample in cells, and what follows from their order.

use std::f64::consts::SQRT_2;

use super::passes::Tie;
use super::rates::Z_95;
use super::sums::{Sums, UNKNOWN, ratio};
use super::{Rates, Scale};
use crate::stats::ranking::{gini_error, placements};
use crate::stats::{Discrimination, normal_quantile};
use crate::target::Coding;

/// With fewer real rows than this in a class, a Gini's interval is formed on the logit of the AUC.
/// The plain one then covers too seldom.
const FEW_ROWS: f64 = 100.0;
/// The share of the spread of two normal classes that few rows are taken to have at least.
/// Measured in simulation.
const LEAST_SPREAD: f64 = 0.8;
/// A curve gains a point whenever either class, or all rows, have grown by this share.
const CURVE_STEP: f64 = 0.005;

/// Rows that count as having the same score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// The least of their scores.
    pub low: f64,
    pub sums: Sums,
    /// The events that the scores imply: for the rows with an outcome, and for those without.
    pub expected: [f64; 2],
}

/// How well a score ranks the events of one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranking {
    /// The Gini coefficient, 2·AUC − 1.
    pub gini: f64,
    /// The Kolmogorov–Smirnov statistic.
    pub ks: f64,
    /// DeLong's standard error of the Gini. It needs two rows of each class.
    pub std_error: Option<f64>,
    /// The real rows of the rarer class.
    rarer: f64,
    /// The least standard error that an interval takes, where that class has few rows.
    least_error: f64,
}

impl Ranking {
    /// The 95% interval of the Gini.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let (gini, reach) = (self.gini, Z_95 * self.std_error?.max(self.least_error));
        if gini.abs() >= 1.0 - 1e-12 {
            // Each row of the rarer class and one of the other are in order with the chance AUC.
            let least = 2.0 * 0.025f64.powf(1.0 / self.rarer) - 1.0;
            return Some(if gini > 0.0 { [least, 1.0] } else { [-1.0, -least] });
        }
        let end = |reach: f64| match self.rarer < FEW_ROWS {
            true => (gini.atanh() + reach / (1.0 - gini * gini)).tanh(),
            false => (gini + reach).clamp(-1.0, 1.0),
        };
        Some([end(-reach), end(reach)])
    }
}

/// The rows of a sample on the risky side of a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The score, whose own rows are among them.
    pub score: f64,
    /// Their share of all rows.
    pub share: f64,
    /// Their share of the non-events, and of the events.
    pub class_shares: [Option<f64>; 2],
}

/// The scores of one sample.
#[derive(Clone, Debug)]
pub(super) struct Scores {
    /// In ascending order.
    pub cells: Vec<Cell>,
    pub total: Sums,
    pub scale: Scale,
    pub ranking: Option<Ranking>,
    pub brier: Option<f64>,
    pub mean: Option<f64>,
}

impl Scores {
    pub fn of(ties: &[Tie], coding: &Coding, scale: Scale) -> Self {
        let (probability, mut errors, mut sum) = (scale.probability(), 0.0, 0.0);
        let cell = |tie: &Tie| {
            let (sums, score) = (tie.sums.in_units(coding), tie.low.midpoint(tie.high));
            let p = probability(score);
            errors += sums.weights[0] * p.powi(2) + sums.weights[1] * (1.0 - p).powi(2);
            sum += sums.count() * score;
            Cell { low: tie.low, sums, expected: [sums.known() * p, sums.weights[UNKNOWN] * p] }
        };
        let scores = Self::from_cells(ties.iter().map(cell).collect(), scale);
        let brier = ratio(errors, scores.total.known()).filter(|_| scale.is_calibrated());
        Self { brier, mean: ratio(sum, scores.total.count()), ..scores }
    }

    pub fn from_cells(cells: Vec<Cell>, scale: Scale) -> Self {
        let total = cells.iter().map(|cell| cell.sums).sum();
        let mut scores = Self { cells, total, scale, ranking: None, brier: None, mean: None };
        scores.ranking = scores.rank();
        scores
    }

    fn riskiest_first(&self) -> impl Iterator<Item = &Cell> + Clone {
        let (count, is_reversed) = (self.cells.len(), self.scale.higher_is_riskier());
        (0..count).map(move |at| &self.cells[if is_reversed { count - 1 - at } else { at }])
    }

    fn classes(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.riskiest_first().map(|cell| cell.sums.classes())
    }

    fn rank(&self) -> Option<Ranking> {
        let Discrimination { gini, ks } = Discrimination::of(self.classes())?;
        let (auc, mut spreads) = (gini.midpoint(1.0), [0.0; 2]);
        for (cell, placement) in self.riskiest_first().zip(placements(self.classes())) {
            spreads = [0, 1]
                .map(|it| spreads[it] + cell.sums.squares[it] * (placement[it] - auc).powi(2));
        }
        let (std_error, rare) = (self.gini_error(spreads), self.total.rarer_class());
        let (rarer, mut least_error) = (self.total.rows(rare), 0.0);
        if rarer < FEW_ROWS {
            spreads[rare] = LEAST_SPREAD * self.normal_spread(rare, auc);
            least_error = self.gini_error(spreads).unwrap_or(0.0);
        }
        Some(Ranking { gini, ks, std_error, rarer, least_error })
    }

    /// The spread that a rare class would have if both classes' scores were normal.
    ///
    /// A few rows often lack the heavy, misplaced ones that make most of the variance. The rows of
    /// the other class show what a row weighs at each score, and are tilted to stand in for them.
    fn normal_spread(&self, rare: usize, auc: f64) -> f64 {
        let distance = SQRT_2 * normal_quantile(auc.clamp(0.01, 0.99));
        let (mut weights, mut squares) = ([0.0; 2], [0.0; 3]);
        for (cell, placement) in self.riskiest_first().zip(placements(self.classes())) {
            let place = placement[rare].clamp(1e-9, 1.0 - 1e-9);
            let tilt = (distance * normal_quantile(place)).exp();
            let add = |sums: &mut [f64], own: f64| {
                sums.iter_mut().zip(0..).for_each(|(sum, it)| *sum += own * tilt * place.powi(it));
            };
            add(&mut weights, cell.sums.weights[1 - rare]);
            add(&mut squares, cell.sums.squares[1 - rare]);
        }
        let mean = weights[1] / weights[0];
        let variance = (squares[2] - 2.0 * mean * squares[1]) / squares[0] + mean * mean;
        self.total.squares[rare] * variance.max(0.0)
    }

    /// The standard error that each class's weighted squared deviations of placement give.
    pub fn gini_error(&self, spreads: [f64; 2]) -> Option<f64> {
        gini_error(spreads, self.total.classes(), [0, 1].map(|class| self.total.squares[class]))
    }

    /// For each cell, how far the placements of its two classes lie from the AUC.
    pub fn deviations(&self) -> Vec<[f64; 2]> {
        let Some(auc) = self.ranking.map(|it| it.gini.midpoint(1.0)) else { return Vec::new() };
        let mut all: Vec<_> = placements(self.classes()).map(|it| it.map(|x| x - auc)).collect();
        if self.scale.higher_is_riskier() {
            all.reverse();
        }
        all
    }

    /// The same rows in one cell between each two edges, which ascend.
    pub fn merged(&self, edges: &[f64]) -> Self {
        let starts = edges.iter().map(|edge| self.cells.partition_point(|cell| cell.low < *edge));
        let ends: Vec<usize> = [0].into_iter().chain(starts).chain([self.cells.len()]).collect();
        let runs = ends.array_windows().map(|[from, to]| &self.cells[*from..*to]);
        let joined = |run: &[Cell]| Some(Cell { low: run.first()?.low, ..join(run.iter()) });
        Self { cells: runs.filter_map(joined).collect(), ..*self }
    }

    /// The same rows in cells of this width, each of which starts at a multiple of it.
    pub fn in_steps(&self, width: f64) -> Self {
        let start = |cell: &Cell| (cell.low / width).floor() * width;
        let runs = self.cells.chunk_by(|a, b| start(a) == start(b));
        let cells = runs.map(|run| Cell { low: start(&run[0]), ..join(run.iter()) });
        Self { cells: cells.collect(), ..*self }
    }

    /// The rows of the cells whose least score passes a test.
    pub fn rates(&self, is_in: impl Fn(f64) -> bool) -> Rates {
        self.rates_of(self.cells.iter().filter(|cell| is_in(cell.low)))
    }

    /// The rows of the cells whose least score lies in [lower, upper).
    pub fn rates_between(&self, ends: [f64; 2]) -> Rates {
        let [from, to] = ends.map(|end| self.cells.partition_point(|cell| cell.low < end));
        self.rates_of(self.cells[from..to].iter())
    }

    fn rates_of<'c>(&self, cells: impl Iterator<Item = &'c Cell>) -> Rates {
        let Cell { sums, expected, .. } = join(cells);
        Rates::new(&sums, self.scale.is_calibrated().then_some(expected), &self.total)
    }

    /// For each share, the start of the cell below which the nearest share of the rows lies. Only
    /// with `ends` may that be none of the rows or all of them.
    pub fn quantiles(&self, shares: impl Iterator<Item = f64>, ends: bool) -> Vec<f64> {
        let (total, mut sum) = (self.total.count(), 0.0);
        let mut starts = Vec::with_capacity(self.cells.len() + 1);
        for cell in &self.cells {
            starts.push((sum / total, cell.low));
            sum += cell.sums.count();
        }
        starts.push((1.0, f64::INFINITY));
        let starts =
            if ends { &starts[..] } else { starts.get(1..starts.len() - 1).unwrap_or(&[]) };
        let middles: Vec<f64> = starts.array_windows().map(|[a, b]| a.0.midpoint(b.0)).collect();
        let nearest = |share: f64| starts.get(middles.partition_point(|middle| *middle < share));
        shares.filter_map(nearest).map(|(_, score)| *score).collect()
    }

    /// Enough points to draw the cumulative shares, from the riskiest score.
    pub fn curve(&self) -> Vec<CurvePoint> {
        let [non_events, events] = self.total.classes();
        let (totals, last) = ([non_events, events, self.total.count()], self.cells.len());
        let (mut sums, mut drawn, mut points) = ([0.0; 3], [0.0; 3], Vec::new());
        for (cell, number) in self.riskiest_first().zip(1..) {
            let own = [cell.sums.weights[0], cell.sums.weights[1], cell.sums.count()];
            sums = [0, 1, 2].map(|at| sums[at] + own[at]);
            let has_grown = (0..3).any(|at| sums[at] - drawn[at] > CURVE_STEP * totals[at]);
            if has_grown || number == 1 || number == last {
                let class_shares = [0, 1].map(|class| ratio(sums[class], totals[class]));
                points.push(CurvePoint {
                    score: cell.low,
                    share: sums[2] / totals[2],
                    class_shares,
                });
                drawn = sums;
            }
        }
        points
    }
}

fn join<'c>(cells: impl Iterator<Item = &'c Cell>) -> Cell {
    let mut expected = [0.0; 2];
    let each = |cell: &Cell| {
        expected = [0, 1].map(|at| expected[at] + cell.expected[at]);
        cell.sums
    };
    Cell { low: 0.0, sums: cells.map(each).sum(), expected }
}
