//! The exact dynamic programme: the best partition of ordered cells into runs, under a limit on
//! their number and on the shape of their levels.
//!
//! The state is the last bin, the number of bins, and whether the shape has turned. The bins that
//! end at one boundary are kept sorted by level with a running best, so a following bin finds its
//! best predecessor by one search: O(K·m²) in all for K bins over m cells. Where cells are few, a
//! scan of the predecessors in vector registers is quicker than sorting them.

use std::ops::RangeInclusive;

use super::curvature;
use crate::options::Trend;
use crate::util::error::fail;
use crate::util::limits::MAX_PROGRAMME_BYTES;
use crate::util::simd::vectorised;
use crate::util::{Result, Watch};

/// A run of cells as a bin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// What the bin adds to the objective.
    pub score: f64,
    /// What the shape is about, such as the WoE.
    pub level: f64,
}

/// What to partition. Boundary `i` lies before cell `i`.
pub trait Problem {
    /// The number of cells.
    fn cells(&self) -> usize;

    /// The bin between two boundaries, or `None` if it is not allowed.
    fn segment(&self, from: usize, to: usize) -> Option<Segment>;

    /// What a convex or concave shape is about, for a bin that is allowed.
    fn rate(&self, from: usize, to: usize) -> f64 {
        self.segment(from, to).map_or(f64::NAN, |segment| segment.level)
    }

    /// The least difference between the levels of neighbours under a shape.
    fn gap(&self) -> f64 {
        0.0
    }

    /// Whether [`Problem::may_follow`] is to be asked, which costs O(K·m³).
    fn checks_neighbours(&self) -> bool {
        false
    }

    /// Whether the bins `from..middle` and `middle..to` may be neighbours.
    fn may_follow(&self, _from: usize, _middle: usize, _to: usize) -> bool {
        true
    }
}

/// The best partition.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The sum of its bins' scores.
    pub score: f64,
    /// Its inner boundaries, in ascending order.
    pub cuts: Vec<usize>,
}

/// Scores that differ by less than this share are ties, which go to fewer bins.
const TIE: f64 = 1e-12;

/// Whether a score beats another by more than rounding.
pub fn beats(score: f64, other: f64) -> bool {
    score > other + TIE * other.abs().min(f64::MAX) + 1e-18
}

/// Finds the best partition whose number of bins is in `bins` or, if none is allowed, the best
/// with as many bins as possible below that. `shape` is ascending, descending, peak, valley,
/// convex or concave; any other leaves the shape free.
///
/// # Errors
/// If `watch` stops the work, or it would take more memory than a column may.
pub fn solve(
    problem: &impl Problem,
    shape: Trend,
    bins: RangeInclusive<usize>,
    watch: &Watch,
) -> Result<Option<Solution>> {
    match shape {
        Trend::Convex => curvature::solve(problem, 1.0, bins, watch),
        Trend::Concave => curvature::solve(problem, -1.0, bins, watch),
        _ => Ok(solutions(problem, shape, bins, false, watch)?.pop()),
    }
}

/// The best partition into each number of bins up to `most` that is allowed, the fewest first.
///
/// # Errors
/// As [`solve`].
pub(crate) fn solve_each(
    problem: &impl Problem,
    shape: Trend,
    most: usize,
    watch: &Watch,
) -> Result<Vec<Solution>> {
    solutions(problem, shape, 1..=most, true, watch)
}

fn solutions(
    problem: &impl Problem,
    shape: Trend,
    bins: RangeInclusive<usize>,
    each: bool,
    watch: &Watch,
) -> Result<Vec<Solution>> {
    match (*bins.end()).min(problem.cells()) {
        ..=8 => solve_for::<_, 8>(problem, shape, bins, each, watch),
        9..=24 => solve_for::<_, 24>(problem, shape, bins, each, watch),
        25..=64 => solve_for::<_, 64>(problem, shape, bins, each, watch),
        _ => solve_for::<_, { crate::util::limits::MAX_BINS }>(problem, shape, bins, each, watch),
    }
}

/// The number of bins to take, given the best score with 1, 2, … of them.
pub(super) fn best_count(best: &[f64], bins: RangeInclusive<usize>) -> Option<usize> {
    let allowed = |count: &usize| best.get(count - 1).is_some_and(|score| score.is_finite());
    let better = |fewer: usize, more: usize| {
        if beats(best[more - 1], best[fewer - 1]) { more } else { fewer }
    };
    let within = bins.clone().filter(allowed).reduce(better);
    within.or_else(|| (1..*bins.start()).rev().find(allowed))
}

vectorised! {
    fn solve_for<P: Problem, const K: usize>(problem: &P, shape: Trend, bins: RangeInclusive<usize>, each: bool, watch: &Watch) -> Result<Vec<Solution>> {
        let mut programme = Programme::<P, K>::new(problem, shape);
        for to in 0..=problem.cells() {
            if to % 64 == 63 {
                watch.check()?;
            }
            programme.advance(to);
            if programme.stairs.iter().map(|it| size_of_val(&it.steps[..])).sum::<usize>() > MAX_PROGRAMME_BYTES {
                return too_large(*bins.end(), problem.cells());
            }
        }
        Ok(programme.best(bins, each))
    }
}

#[cold]
pub(super) fn too_large<T>(bins: usize, cells: usize) -> Result<T> {
    fail!(
        Limit,
        "the best {bins} bins of {cells} pre-bins take too much memory to find; lower `max_bins` or `max_n_prebins`"
    )
}

/// Up to this many cells, predecessors are scanned and not sorted.
const SCANNED_CELLS: usize = 96;

/// The best score with 1, 2, … bins.
type Scores<const K: usize> = [f64; K];

#[inline(always)]
fn raise<const K: usize>(best: &mut Scores<K>, scores: &Scores<K>, penalty: f64) {
    for k in 0..K {
        let score = scores[k] + penalty;
        best[k] = if score > best[k] { score } else { best[k] };
    }
}

/// A bin, with the best partitions that end in it.
#[derive(Clone, Copy)]
#[repr(C)]
struct Step<const K: usize> {
    /// The score with no bins, which is minus infinity. It lies here so that `shifted` is one load.
    of_none: f64,
    scores: Scores<K>,
    level: f64,
    start: usize,
}

impl<const K: usize> Step<K> {
    #[inline(always)]
    fn new(scores: Scores<K>, level: f64, start: usize) -> Self {
        Self { of_none: f64::NEG_INFINITY, scores, level, start }
    }

    /// The best score with 0, 1, … bins, to which a following bin adds its own.
    #[inline(always)]
    fn shifted(&self) -> Scores<K> {
        std::array::from_fn(|k| if k == 0 { self.of_none } else { self.scores[k - 1] })
    }
}

/// For each boundary, the bins that end there.
struct Stairs<const K: usize> {
    /// Where each boundary's steps begin, and where the last one's end.
    firsts: Vec<usize>,
    steps: Vec<Step<K>>,
}

impl<const K: usize> Stairs<K> {
    fn new(cells: usize) -> Self {
        let scanned = cells.min(SCANNED_CELLS);
        let mut firsts = Vec::with_capacity(cells + 2);
        firsts.push(0);
        Self { firsts, steps: Vec::with_capacity(scanned * (scanned + 1) / 2) }
    }

    #[inline(always)]
    fn at(&self, boundary: usize) -> &[Step<K>] {
        &self.steps[self.firsts[boundary]..self.firsts[boundary + 1]]
    }

    /// Adds a step to the open boundary, unless no partition ends in it.
    #[inline(always)]
    fn push(&mut self, step: Step<K>) {
        // Such steps come at random, so each is written and only the length depends on it.
        let is_reached = step.scores.iter().fold(false, |any, it| any | (*it != f64::NEG_INFINITY));
        self.steps.push(step);
        self.steps.truncate(self.steps.len() - usize::from(!is_reached));
    }

    /// Leaves the open boundary one step, with the best of all. A free shape needs no more.
    #[inline(always)]
    fn merge_last(&mut self) {
        let first = self.firsts[self.firsts.len() - 1];
        if let [best, others @ ..] = &mut self.steps[first..] {
            others.iter().for_each(|step| raise(&mut best.scores, &step.scores, 0.0));
            self.steps.truncate(first + 1);
        }
    }

    /// Sorts the steps of the open boundary by level, gives each the best of all below it, and
    /// drops those that add nothing.
    #[inline(always)]
    fn sort_last(&mut self) {
        let ending = self.steps.split_off(self.firsts[self.firsts.len() - 1]);
        let mut order: Vec<&Step<K>> = ending.iter().collect();
        order.sort_unstable_by(|a, b| a.level.total_cmp(&b.level));
        let mut best = [f64::NEG_INFINITY; K];
        for step in order {
            let before = best;
            raise(&mut best, &step.scores, 0.0);
            if best != before {
                self.steps.push(Step { scores: best, ..*step });
            }
        }
    }
}

/// Every shape is solved as a rise, or a rise then a fall, of levels multiplied by `sign`.
struct Programme<'p, P, const K: usize> {
    problem: &'p P,
    sign: f64,
    gap: f64,
    turns: bool,
    sorted: bool,
    /// Partitions that only rise; and, if the shape turns, all partitions, by negated level.
    stairs: [Stairs<K>; 2],
    /// The bins that end at the boundary in hand, with their starts.
    ending: Vec<(usize, Segment)>,
}

impl<'p, P: Problem, const K: usize> Programme<'p, P, K> {
    fn new(problem: &'p P, shape: Trend) -> Self {
        let sign = match shape {
            Trend::Ascending | Trend::Peak => 1.0,
            Trend::Descending | Trend::Valley => -1.0,
            _ => 0.0,
        };
        let (cells, turns) = (problem.cells(), matches!(shape, Trend::Peak | Trend::Valley));
        let gap = if sign == 0.0 { 0.0 } else { problem.gap() };
        let sorted = !problem.checks_neighbours() && (cells > SCANNED_CELLS || K > 24);
        let stairs = [Stairs::new(cells), Stairs::new(if turns { cells } else { 0 })];
        Self { problem, sign, gap, turns, sorted, stairs, ending: Vec::with_capacity(cells) }
    }

    /// The best partitions of 0, 1, … bins that a bin may follow by a rise (side 0) or a fall (side 1).
    #[inline(always)]
    fn before(&self, side: usize, from: usize, to: usize, level: f64) -> Scores<K> {
        let steps = self.stairs[side].at(from);
        let highest = if side == 0 { level } else { -level } - self.gap;
        let mut best = [f64::NEG_INFINITY; K];
        if from == 0 {
            return std::array::from_fn(|k| if k == 0 { 0.0 } else { f64::NEG_INFINITY });
        }
        if self.sorted {
            let below = steps.partition_point(|step| step.level <= highest);
            return steps[..below].last().map_or(best, Step::shifted);
        }
        if self.problem.checks_neighbours() {
            for step in steps {
                let mut better = best;
                raise(&mut better, &step.shifted(), 0.0);
                if step.level <= highest
                    && better != best
                    && self.problem.may_follow(step.start, from, to)
                {
                    best = better;
                }
            }
            return best;
        }
        for step in steps {
            // Looking the penalty up keeps an unpredictable branch out of the loop.
            let penalty = [f64::NEG_INFINITY, 0.0][usize::from(step.level <= highest)];
            raise(&mut best, &step.shifted(), penalty);
        }
        best
    }

    /// The best partitions that end with a bin and reach it on the given side.
    #[inline(always)]
    fn ending_with(&self, side: usize, from: usize, to: usize, segment: Segment) -> Scores<K> {
        let mut scores = self.before(side, from, to, segment.level);
        for score in &mut scores {
            *score += segment.score;
        }
        scores
    }

    #[inline(always)]
    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        if from > 0 && self.stairs[usize::from(self.turns)].at(from).is_empty() {
            return None;
        }
        let segment = self.problem.segment(from, to)?;
        Some(Segment { level: self.sign * segment.level + 0.0, ..segment })
    }

    /// Adds the bins that end at the next boundary.
    #[inline(always)]
    fn advance(&mut self, to: usize) {
        // Scoring calls the maths library, so it gets a loop of its own, apart from the vectors.
        self.ending.clear();
        for start in 0..to {
            if let Some(segment) = self.segment(start, to) {
                self.ending.push((start, segment));
            }
        }
        for &(start, segment) in &self.ending {
            let mut scores = self.ending_with(0, start, to, segment);
            self.stairs[0].push(Step::new(scores, segment.level, start));
            if self.turns {
                raise(&mut scores, &self.ending_with(1, start, to, segment), 0.0);
                self.stairs[1].push(Step::new(scores, -segment.level, start));
            }
        }
        for stairs in &mut self.stairs[..=usize::from(self.turns)] {
            if self.sorted && self.sign == 0.0 {
                stairs.merge_last();
            } else if self.sorted {
                stairs.sort_last();
            }
            stairs.firsts.push(stairs.steps.len());
        }
    }

    fn best(&self, bins: RangeInclusive<usize>, each: bool) -> Vec<Solution> {
        let mut best = [f64::NEG_INFINITY; K];
        for step in self.stairs[usize::from(self.turns)].at(self.problem.cells()) {
            raise(&mut best, &step.scores, 0.0);
        }
        let solution = |count: usize| Solution {
            score: best[count - 1],
            cuts: self.trace(count, best[count - 1]),
        };
        if each {
            return bins
                .filter(|count| *count <= K && best[count - 1].is_finite())
                .map(solution)
                .collect();
        }
        best_count(&best, bins).map(solution).into_iter().collect()
    }

    /// Walks back from the last bin, finding at each boundary the bin that gave the score.
    fn trace(&self, count: usize, mut score: f64) -> Vec<usize> {
        let (mut cuts, mut to) = (vec![0; count - 1], self.problem.cells());
        // Of the bin after the one sought: the side that it follows on, its end and its level.
        let (mut side, mut after) = (usize::from(self.turns), None::<(usize, f64)>);
        for k in (1..count).rev() {
            let gave = |step: &&Step<K>| {
                step.scores[k] == score
                    && after.is_none_or(|(end, level)| {
                        step.level <= if side == 0 { level } else { -level } - self.gap
                            && (!self.problem.checks_neighbours()
                                || self.problem.may_follow(step.start, to, end))
                    })
            };
            let gives = |from: &usize| {
                self.segment(*from, to)
                    .is_some_and(|it| self.ending_with(0, *from, to, it)[k] == score)
            };
            // A merged step does not say which bin gave each of its scores.
            let from = match self.sorted && self.sign == 0.0 {
                true => (0..to).find(gives),
                false => self.stairs[side].at(to).iter().find(gave).map(|step| step.start),
            };
            let from = from.expect("some bin gave the score");
            let segment = self.segment(from, to).expect("the bin was allowed before");
            side = usize::from(self.ending_with(0, from, to, segment)[k] != score && side == 1);
            score = self.before(side, from, to, segment.level)[k];
            (cuts[k - 1], after, to) = (from, Some((to, segment.level)), from);
        }
        cuts
    }
}
