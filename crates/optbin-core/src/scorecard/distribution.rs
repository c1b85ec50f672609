//! One sample's scores, reduced to what validation needs, in memory that does not grow with the rows.

use serde::{Deserialize, Serialize};

use super::Scaling;
use crate::bins::{Sweep, UnseenRows};
use crate::count::{CodedTable, Job};
use crate::data::Column;
use crate::score::Scorer;
use crate::stats::logistic::logistic;
use crate::stats::{Counts, Discrimination};
use crate::target::Target;
use crate::util::{Result, threads};

/// Up to this many rows, every distinct score is kept. Beyond, scores are counted on a grid.
const EXACT_ROWS: u64 = 1 << 17;
/// The cells of that grid, at least. It moves a Gini by less than 1e-6.
const GRID_CELLS: f64 = (1 << 16) as f64;
/// Rows that are scored at a time.
const RUN: usize = 1 << 18;

/// The scores of one sample. What needs a target is `None` or empty for a sample without one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// The number of real rows.
    pub rows: f64,
    /// How many of them are events, if the sample has sampling weights and a target.
    pub event_rows: Option<f64>,
    /// The Gini and KS of the score, if both classes have rows.
    pub discrimination: Option<Discrimination>,
    /// The mean squared error of the probability that the score implies.
    pub brier: Option<f64>,
    /// The lower end of each cell of scores that holds rows, ascending.
    pub scores: Vec<f64>,
    /// The weight in each cell.
    pub counts: Vec<f64>,
    /// That of the events.
    pub events: Vec<f64>,
    /// That which the scores predict for the events.
    pub expected: Vec<f64>,
}

impl Distribution {
    /// Scores a table. Also gives a warning for each column that held unseen values.
    pub(super) fn of(
        table: &CodedTable,
        scorer: &Scorer,
        scaling: &Scaling,
    ) -> Result<(Self, Vec<String>)> {
        let (coding, has_target) = (table.coding(), table.table.target().is_some());
        // Rows with no outcome may not have been counted yet, so they always take the grid.
        let grid = (!has_target || coding.rows > EXACT_ROWS).then(|| Grid::over(scorer, scaling));
        let found = table.run(&CountScores { scorer: scorer.clone(), grid }, "scoring")?;
        let weights = |tie: &Tie| tie.weights.map(|weight| weight as f64 * coding.units.weight);
        let (log_odds, width) = (scaling.log_odds(), scaling.cell_width());
        let (mut all, mut squared_errors) = (Self::default(), 0.0);
        for tie in &found.ties {
            let ([non_events, events], cell) = (weights(tie), (tie.low / width).floor() * width);
            let probability = logistic(log_odds(tie.low.midpoint(tie.high)));
            squared_errors +=
                events * (1.0 - probability).powi(2) + non_events * probability.powi(2);
            all.add(cell, [non_events + events, events, (non_events + events) * probability]);
        }
        let total: f64 = all.counts.iter().sum();
        let events: f64 = all.events.iter().sum();
        let squares = found
            .squares
            .iter()
            .filter(|_| coding.sampling)
            .map(|sum| *sum as f64 * coding.units.square);
        let counts = Counts {
            lanes: vec![total - events, events],
            squares: squares.collect(),
            periods: Vec::new(),
        };
        all.rows = counts.rows(&coding.info);
        all.event_rows = (coding.sampling && has_target).then(|| counts.class_rows(1));
        all.discrimination = Discrimination::of(found.ties.iter().map(weights));
        all.brier = has_target.then_some(squared_errors / total);
        if !has_target {
            all.events.clear();
        }
        Ok((all, scorer.maps().warnings(&found.unseen)?))
    }

    fn add(&mut self, cell: f64, amounts: [f64; 3]) {
        let is_new = self.scores.last() != Some(&cell);
        self.scores.extend(is_new.then_some(cell));
        for (sums, amount) in
            [&mut self.counts, &mut self.events, &mut self.expected].into_iter().zip(amounts)
        {
            match sums.last_mut() {
                Some(sum) if !is_new => *sum += amount,
                _ => sums.push(amount),
            }
        }
    }

    /// Whether it could be of the rows that a card was fitted on.
    pub(super) fn is_sound(&self) -> bool {
        let cells = self.scores.len();
        let part_of_counts = |part: &Vec<f64>| {
            part.len() == cells
                && part.iter().zip(&self.counts).all(|(x, all)| (0.0..=all * 1.000_001).contains(x))
        };
        self.rows > 0.0
            && cells > 0
            && self.scores.is_sorted_by(|a, b| a < b)
            && self.counts.len() == cells
            && self.counts.iter().all(|count| *count > 0.0)
            && part_of_counts(&self.events)
            && part_of_counts(&self.expected)
    }
}

/// Cells of equal width over every score that a card can give.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Grid {
    /// A power of two, so that no cell straddles the end of a band.
    per_point: f64,
    first: i64,
    cells: usize,
}

impl Grid {
    fn over(scorer: &Scorer, scaling: &Scaling) -> Self {
        let sum = |pick: fn(f64, f64) -> f64| -> f64 {
            scorer.terms().filter_map(|(_, term)| term.values.iter().copied().reduce(pick)).sum()
        };
        let base = scorer.total().map_or(0.0, |total| total.base);
        let (least, most) = (base + sum(f64::min), base + sum(f64::max));
        let per_point =
            (GRID_CELLS / (most - least).max(scaling.cell_width())).log2().ceil().exp2();
        let [first, last] = [least, most].map(|score| (score * per_point).floor() as i64);
        Self { per_point, first, cells: (last - first) as usize + 1 }
    }

    #[inline]
    fn cell(&self, score: f64) -> usize {
        (((score * self.per_point).floor() as i64 - self.first).max(0) as usize).min(self.cells - 1)
    }
}

/// Rows that count as having the same score: an exact one, or any in one cell of the grid.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tie {
    low: f64,
    high: f64,
    /// Those of the non-events and of the events, in the coding's units.
    weights: [i64; 2],
}

impl Tie {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, weights: [0; 2] };

    #[inline]
    fn add(&mut self, other: &Self) {
        self.low = if other.low < self.low { other.low } else { self.low };
        self.high = if other.high > self.high { other.high } else { self.high };
        self.weights = [self.weights[0] + other.weights[0], self.weights[1] + other.weights[1]];
    }
}

/// The job that counts the rows of each class at each score.
#[derive(Serialize, Deserialize)]
pub(crate) struct CountScores {
    scorer: Scorer,
    grid: Option<Grid>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ScoreCounts {
    ties: Vec<Tie>,
    /// The sum of each class's squared sampling weights.
    squares: [i64; 2],
    unseen: UnseenRows,
}

impl Job for CountScores {
    const NAME: &str = "count scores";
    type State<'j> = ScoreCounts;
    type Output = ScoreCounts;

    fn features(&self) -> &[String] {
        self.scorer.features()
    }

    fn start(&self) -> ScoreCounts {
        let ties = vec![Tie::EMPTY; self.grid.map_or(0, |grid| grid.cells)];
        ScoreCounts { ties, squares: [0; 2], unseen: UnseenRows::default() }
    }

    fn add(&self, all: &mut ScoreCounts, columns: &[Column], target: &Target) -> Result<()> {
        let sweep = Sweep::new(self.scorer.maps(), columns)?.of_target(target);
        for rows in threads::runs(sweep.rows(), RUN) {
            let (scores, unseen) = self.scorer.totals(&sweep, rows.clone(), |score| score);
            all.unseen.add(unseen);
            let tie = |(score, row): (f64, usize)| {
                let weight = target.weights.as_ref().map_or(1, |weights| weights[row]);
                let events = weight * i64::from(target.classes[row]);
                (weight != 0).then_some(Tie {
                    low: score,
                    high: score,
                    weights: [weight - events, events],
                })
            };
            let ties = scores.into_iter().zip(rows).filter_map(tie);
            match self.grid {
                Some(grid) => ties.for_each(|tie| all.ties[grid.cell(tie.low)].add(&tie)),
                None => all.ties.extend(ties),
            }
        }
        for (square, class) in target.squares.iter().flatten().zip(&target.classes) {
            all.squares[usize::from(*class)] += square;
        }
        Ok(())
    }

    fn finish(&self, mut all: ScoreCounts) -> Result<ScoreCounts> {
        all.ties.retain(|tie| tie.low <= tie.high);
        all.ties.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        all.ties.dedup_by(|next, tie| {
            let same = self
                .grid
                .map_or(next.low == tie.low, |grid| grid.cell(next.low) == grid.cell(tie.low));
            if same {
                tie.add(next);
            }
            same
        });
        Ok(all)
    }

    fn merge(&self, mut a: ScoreCounts, b: ScoreCounts) -> Result<ScoreCounts> {
        a.ties.extend(b.ties);
        a.squares = [0, 1].map(|class| a.squares[class] + b.squares[class]);
        a.unseen.add(b.unseen);
        self.finish(a)
    }
}
