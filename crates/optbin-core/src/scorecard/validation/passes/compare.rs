//! Reads two scores of the same rows together, once each has been counted on its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Reader, Steps};
use crate::count::Job;
use crate::data::Column;
use crate::scorecard::validation::sums::{RawSums, UNKNOWN};
use crate::target::{Coding, Target};
use crate::util::{Result, threads};

/// Squared deviations are at most 4, and are summed as whole multiples of this.
const UNIT: f64 = 1.0 / (1u64 << 60) as f64;
/// Rows that are looked up and then counted at a time, few enough to stay in the cache.
const RUN: usize = 1 << 12;

/// What the first reading found out about one of the two scores.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rival {
    /// The least score of each tie, ascending.
    pub lows: Steps,
    /// How far the placement of a non-event and of an event in each tie lies from the AUC.
    pub deviations: Vec<[f64; 2]>,
    /// Its cut-offs, ascending.
    pub cutoffs: Steps,
    pub higher_is_riskier: bool,
}

impl Rival {
    /// The deviations of the tie that a score is in.
    #[inline]
    fn tie(&self, score: f64) -> [f64; 2] {
        let tie = self.lows.reached(score).saturating_sub(1);
        self.deviations.get(tie).copied().unwrap_or_default()
    }

    /// How many of the cut-offs approve a score. They are the most lenient ones.
    #[inline]
    fn passed(&self, score: f64) -> usize {
        let reached = self.cutoffs.reached(score);
        if self.higher_is_riskier { self.cutoffs.len() - reached } else { reached }
    }
}

/// The job that gives the paired test and the swap sets.
#[derive(Serialize, Deserialize)]
pub(crate) struct CompareScores {
    pub reader: Reader,
    pub rivals: [Rival; 2],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Compared {
    /// For each class, squared weights times squared differences of the two deviations.
    spreads: [i128; 2],
    /// The rows by how many cut-offs approve them: by the first score, the second, and both.
    passed: [Vec<RawSums>; 3],
}

impl Compared {
    fn add(&mut self, other: &Self) {
        self.spreads = [0, 1].map(|class| self.spreads[class] + other.spreads[class]);
        let pairs = self.passed.iter_mut().flatten().zip(other.passed.iter().flatten());
        pairs.for_each(|(own, more)| *own = *own + *more);
    }

    pub fn spreads(&self, coding: &Coding) -> [f64; 2] {
        self.spreads.map(|sum| sum as f64 * UNIT * coding.units.square)
    }

    /// At the cut-off that so many others are more lenient than, the rows that are approved by
    /// both scores, by the first alone, by the second alone, and by neither.
    pub fn quadrants(&self, rank: usize) -> [RawSums; 4] {
        let from = |rows: &[RawSums]| rows.iter().copied().sum::<RawSums>();
        let [first, second, both] = self.passed.each_ref().map(|rows| from(&rows[rank + 1..]));
        [both, first - both, second - both, from(&self.passed[0]) - first - (second - both)]
    }
}

impl Job for CompareScores {
    const NAME: &str = "compare scores";
    type State<'j> = Compared;
    type Output = Compared;

    fn features(&self) -> &[String] {
        &self.reader.features
    }

    fn start(&self) -> Compared {
        let none = vec![RawSums::default(); self.rivals[0].cutoffs.len() + 1];
        Compared { spreads: [0; 2], passed: [none.clone(), none.clone(), none] }
    }

    fn add(&self, all: &mut Compared, columns: &[Column], target: &Target) -> Result<()> {
        let (outcomes, [own, other]) = (self.reader.outcomes(columns, target)?, &self.rivals);
        let runs = self.reader.each_run(columns, target, |rows, scores| {
            let add_run = |sums: &mut Compared, run: Range<usize>| {
                // In loops of their own, the look-ups of many rows wait for memory at once.
                let ties = [0, 1].map(|side| {
                    let ties = scores[side][run.clone()].iter().map(|x| self.rivals[side].tie(*x));
                    ties.collect::<Vec<_>>()
                });
                for (at, ties) in run.zip(ties[0].iter().zip(&ties[1])) {
                    let row = rows.start + at;
                    let (first, second) = (own.passed(scores[0][at]), other.passed(scores[1][at]));
                    let passed = [first, second, first.min(second)];
                    for (rows, passed) in sums.passed.iter_mut().zip(passed) {
                        outcomes.add(row, &mut rows[passed]);
                    }
                    let class = usize::from(outcomes.classes[row]);
                    if class != UNKNOWN {
                        let square = target.squares.as_ref();
                        let square = square.map_or(outcomes.weight(row), |it| it[row]);
                        let gap = ties.0[class] - ties.1[class];
                        sums.spreads[class] +=
                            i128::from(square) * i128::from((gap * gap / UNIT) as i64);
                    }
                }
            };
            let runs = threads::runs(rows.len(), RUN);
            threads::fold(runs, || self.start(), add_run).iter().for_each(|part| all.add(part));
        });
        runs.map(drop)
    }

    fn finish(&self, all: Compared) -> Result<Compared> {
        Ok(all)
    }

    fn merge(&self, mut a: Compared, b: Compared) -> Result<Compared> {
        a.add(&b);
        Ok(a)
    }
}
