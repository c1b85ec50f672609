//! What a run of cells is worth as a bin, and which runs the programme may use.

use super::demands::Demands;
use crate::engine::Task;
use crate::engine::stages::Prefix;
use crate::engine::stages::programme::{Problem, Segment};
use crate::options::{Objective, Trend};
use crate::target::TargetKind;

/// Ordered cells of one column, under some constraints.
#[derive(Clone, Copy)]
pub(super) struct Scoring<'s> {
    pub task: &'s Task<'s>,
    pub prefix: &'s Prefix,
    pub demands: &'s Demands,
}

impl Scoring<'_> {
    pub fn target(&self) -> TargetKind {
        self.task.atoms.coding().info.kind
    }

    /// A bin's part of the objective, and its WoE: the last class's, if there are several.
    #[inline(always)]
    pub fn segment(&self, from: usize, to: usize, bins: usize) -> Segment {
        let measure = &self.task.measure;
        if self.target() == TargetKind::Binary {
            let evidence = measure.evidence(
                &[self.prefix.lane(from, to, 0), self.prefix.lane(from, to, 1)],
                0,
                bins,
            );
            return Segment { score: evidence.iv, level: evidence.woe };
        }
        self.prefix.with_lanes(from, to, |lanes| {
            let level = measure.evidence(lanes, measure.outputs() - 1, bins).woe;
            let score = match (self.target(), self.task.options.constraints.objective) {
                (TargetKind::Continuous, Some(Objective::Variance)) => lanes[0] * level * level,
                (TargetKind::Continuous, _) => level.abs(),
                _ => measure.iv(lanes, bins),
            };
            Segment { score, level }
        })
    }

    /// The log-likelihood of the rows under the bins that `bounds` delimit.
    pub fn log_likelihood(&self, bounds: &[usize]) -> f64 {
        let of_bin = |pair: &[usize]| {
            self.prefix
                .with_lanes(pair[0], pair[1], |lanes| self.task.measure.log_likelihood(lanes))
        };
        bounds.windows(2).map(of_bin).sum()
    }

    /// Inner cuts with both ends added.
    pub fn bounds(&self, cuts: &[usize]) -> Vec<usize> {
        [&[0], cuts, &[self.prefix.len()]].concat()
    }
}

/// The programme's view of the cells between some boundaries.
pub(super) struct Candidates<'c> {
    pub scoring: Scoring<'c>,
    pub boundaries: &'c [usize],
    pub shape: Trend,
    pub min_rows: f64,
    /// The number of bins under smoothing.
    pub bins: usize,
    /// Whether neighbours are tested.
    pub pairs: bool,
}

impl Candidates<'_> {
    /// Whether all neighbours of a partition pass their tests.
    pub fn passes(&self, cuts: &[usize]) -> bool {
        self.scoring.demands.list.is_empty()
            || [&[0], cuts, &[self.cells()]]
                .concat()
                .windows(3)
                .all(|run| self.may_follow(run[0], run[1], run[2]))
    }
}

impl Problem for Candidates<'_> {
    fn cells(&self) -> usize {
        self.boundaries.len() - 1
    }

    #[inline(always)]
    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let Scoring { task, prefix, demands } = self.scoring;
        let lone = from == 0 && to == self.cells();
        let (from, to) = (self.boundaries[from], self.boundaries[to]);
        if (prefix.rows(from, to) < self.min_rows && !lone)
            || !demands.allow_bin(task, prefix, from, to)
        {
            return None;
        }
        Some(self.scoring.segment(from, to, self.bins))
    }

    fn gap(&self) -> f64 {
        self.scoring.demands.gap()
    }

    #[inline(always)]
    fn checks_pairs(&self) -> bool {
        self.pairs
    }

    fn may_follow(&self, from: usize, middle: usize, to: usize) -> bool {
        let Scoring { task, prefix, demands } = self.scoring;
        let bounds = [from, middle, to].map(|at| self.boundaries[at]);
        let level =
            |bin: usize| self.scoring.segment(bounds[bin], bounds[bin + 1], self.bins).level;
        demands.allow_pair(task, prefix, bounds)
            && (self.shape != Trend::None
                || self.gap() == 0.0
                || (level(0) - level(1)).abs() >= self.gap())
    }
}
