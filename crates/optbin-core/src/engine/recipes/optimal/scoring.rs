//! What a run of cells is worth as a bin, and which runs the programme may use.

use super::demands::Demands;
use super::plain_iv::PlainIv;
use crate::engine::Task;
use crate::engine::stages::programme::{Problem, Segment};
use crate::engine::stages::{Prefix, objective};
use crate::options::{Objective, Trend};
use crate::stats::EVIDENCE_NATS;
use crate::target::TargetKind;

/// Up to this many cells, every boundary is a candidate.
pub(super) const FEW_CELLS: usize = 64;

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
        let (measure, objective) = (&self.task.measure, self.task.options.constraints.objective);
        if self.maximises_binary_iv() {
            let lanes = [self.prefix.lane(from, to, 0), self.prefix.lane(from, to, 1)];
            let evidence = measure.evidence(&lanes, 0, bins);
            return Segment { score: evidence.iv, level: evidence.woe };
        }
        self.prefix
            .with_lanes(from, to, |lanes| objective::segment(measure, objective, lanes, bins))
    }

    #[inline(always)]
    pub fn maximises_binary_iv(&self) -> bool {
        self.target() == TargetKind::Binary
            && matches!(self.task.options.constraints.objective, None | Some(Objective::Iv))
    }

    /// The real rows between two boundaries.
    pub fn real_rows(&self, from: usize, to: usize) -> f64 {
        self.task.measure.real_rows(|lane| self.prefix.lane(from, to, lane))
    }

    /// Whether a run of cells may be a bin, whatever its size.
    #[inline(always)]
    pub fn allows(&self, from: usize, to: usize) -> bool {
        !self.is_pure_by_chance(from, to)
            && self.demands.allow_bin(self.task, self.prefix, from, to)
    }

    /// Whether a run lacks a class as chance might have it. Maximising IV seeks such runs when
    /// events are few, and later rows belie their WoE. A given least count replaces this rule.
    #[inline(always)]
    fn is_pure_by_chance(&self, from: usize, to: usize) -> bool {
        let Self { task, prefix, .. } = *self;
        if self.target() != TargetKind::Binary {
            return false;
        }
        // Among many possible cuts, chance finds longer runs, and as easily those with one such row.
        let is_wide = prefix.len() > FEW_CELLS && task.options.bin_cutoff.is_none();
        let real = |from, to, class| prefix.lane(from, to, class) * task.measure.real_factor(class);
        let lacks = |class| {
            if is_wide { real(from, to, class) < 1.5 } else { real(from, to, class) == 0.0 }
        };
        if !(lacks(0) || lacks(1)) {
            return false;
        }
        (0..2).any(|class| {
            lacks(class) && {
                let (rows, all) = (real(from, to, 1 - class), real(0, prefix.len(), 1 - class));
                let (expected, constraints) = (
                    rows * (real(0, prefix.len(), class) / all).ln_1p(),
                    &task.options.constraints,
                );
                let nats = expected - real(from, to, class) * expected.ln_1p();
                [constraints.min_non_events, constraints.min_events][class].is_none()
                    && rows < all
                    && real(from, to, class) < rows
                    && nats < EVIDENCE_NATS + if is_wide { (prefix.len() as f64).ln() } else { 0.0 }
            }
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
    pub plain: Option<PlainIv>,
}

impl Candidates<'_> {
    /// The bin between two boundaries of the cells, if it is allowed at whatever size.
    #[inline(never)]
    fn scored(&self, from: usize, to: usize) -> Option<Segment> {
        self.scoring.allows(from, to).then(|| self.scoring.segment(from, to, self.bins))
    }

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
        let Scoring { prefix, demands, .. } = self.scoring;
        let lone = from == 0 && to == self.cells();
        let (start, end) = (self.boundaries[from], self.boundaries[to]);
        if prefix.rows(start, end) < self.min_rows
            && !lone
            && !demands.small.contains(&[start, end])
        {
            return None;
        }
        if let Some(plain) = &self.plain
            && let Some(segment) = plain.segment(from, to)
        {
            debug_assert_eq!(Some(segment), self.scored(start, end));
            return Some(segment);
        }
        self.scored(start, end)
    }

    fn rate(&self, from: usize, to: usize) -> f64 {
        let Scoring { task, prefix, .. } = self.scoring;
        prefix.with_lanes(self.boundaries[from], self.boundaries[to], |lanes| {
            task.measure.rate(lanes)
        })
    }

    fn gap(&self) -> f64 {
        self.scoring.demands.gap()
    }

    #[inline(always)]
    fn checks_neighbours(&self) -> bool {
        self.pairs
    }

    fn may_follow(&self, from: usize, middle: usize, to: usize) -> bool {
        let Scoring { task, prefix, demands } = self.scoring;
        let bounds = [from, middle, to].map(|at| self.boundaries[at]);
        let level =
            |bin: usize| self.scoring.segment(bounds[bin], bounds[bin + 1], self.bins).level;
        demands.allow_neighbours(task, prefix, bounds)
            && (!(self.shape == Trend::None || self.shape.is_curved())
                || self.gap() == 0.0
                || (level(0) - level(1)).abs() >= self.gap())
    }
}
