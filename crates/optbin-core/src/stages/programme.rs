//! The exact dynamic programme: the best partition of ordered cells into runs, under a limit on
//! their number and on the shape of their levels.
//!
//! The state is the last bin, the number of bins, and whether the shape has turned. The bins that
//! end at one boundary are kept sorted by level with a running best, so a following bin finds its
//! best predecessor by one search: O(K·m²) in all for K bins over m cells.

use std::ops::RangeInclusive;

use crate::{Result, Trend, Watch};

/// A run of cells as a bin.
#[derive(Clone, Copy, Debug)]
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

    /// The least difference between the levels of neighbours under a shape.
    fn gap(&self) -> f64 {
        0.0
    }

    /// Whether [`Problem::may_follow`] is to be asked, which costs O(K·m³).
    fn checks_pairs(&self) -> bool {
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
/// with as many bins as possible below that. `shape` is ascending, descending, peak or valley;
/// any other leaves the shape free.
///
/// # Errors
/// If `watch` stops the work.
pub fn solve(
    problem: &impl Problem,
    shape: Trend,
    bins: RangeInclusive<usize>,
    watch: &Watch,
) -> Result<Option<Solution>> {
    match (*bins.end()).min(problem.cells()) {
        ..=8 => Programme::<_, 8>::new(problem, shape).solve(bins, watch),
        9..=24 => Programme::<_, 24>::new(problem, shape).solve(bins, watch),
        25..=64 => Programme::<_, 64>::new(problem, shape).solve(bins, watch),
        _ => Programme::<_, { crate::limits::MAX_BINS }>::new(problem, shape).solve(bins, watch),
    }
}

/// The best score with 1, 2, … bins.
type Scores<const K: usize> = [f64; K];

fn best_of<const K: usize>(a: &Scores<K>, b: &Scores<K>) -> Scores<K> {
    std::array::from_fn(|k| if b[k] > a[k] { b[k] } else { a[k] })
}

/// For each boundary, the bins that end there, by ascending level.
#[derive(Default)]
struct Stairs<const K: usize> {
    /// Where each boundary's steps begin and end.
    spans: Vec<(usize, usize)>,
    levels: Vec<f64>,
    starts: Vec<usize>,
    /// The best of this step and all below it; or of this step alone, if pairs are checked.
    scores: Vec<Scores<K>>,
}

impl<const K: usize> Stairs<K> {
    /// Adds the next boundary. `ending` holds each bin's level, start and scores.
    fn push<'s>(
        &mut self,
        ending: impl Iterator<Item = (f64, usize, &'s Scores<K>)>,
        running: bool,
    ) {
        let (first, mut best) = (self.levels.len(), [f64::NEG_INFINITY; K]);
        for (level, start, scores) in ending {
            let improves =
                scores.iter().zip(&best).fold(false, |any, (score, best)| any | (score > best));
            if improves {
                best = if running { best_of(&best, scores) } else { best };
                self.levels.push(level);
                self.starts.push(start);
                self.scores.push(if running { best } else { *scores });
            }
        }
        self.spans.push((first, self.levels.len()));
    }

    /// The steps at a boundary whose level is at most `level`.
    #[inline]
    fn up_to(&self, boundary: usize, level: f64) -> std::ops::Range<usize> {
        let (first, end) = self.spans[boundary];
        first..first + self.levels[first..end].partition_point(|other| *other <= level)
    }
}

/// Every shape is solved as a rise, or a rise then a fall, of levels multiplied by `sign`.
struct Programme<'p, P, const K: usize> {
    problem: &'p P,
    sign: f64,
    gap: f64,
    turns: bool,
    /// Partitions that only rise; and any partitions, by negated level.
    stairs: [Stairs<K>; 2],
}

impl<'p, P: Problem, const K: usize> Programme<'p, P, K> {
    fn new(problem: &'p P, shape: Trend) -> Self {
        let sign = match shape {
            Trend::Ascending | Trend::Peak => 1.0,
            Trend::Descending | Trend::Valley => -1.0,
            _ => 0.0,
        };
        let gap = if sign == 0.0 { 0.0 } else { problem.gap() };
        Self {
            problem,
            sign,
            gap,
            turns: matches!(shape, Trend::Peak | Trend::Valley),
            stairs: Default::default(),
        }
    }

    /// The best partitions that a bin may follow by a rise (side 0) or a fall (side 1).
    #[inline]
    fn before(&self, side: usize, from: usize, to: usize, level: f64) -> Scores<K> {
        let stairs = &self.stairs[side];
        let steps = stairs.up_to(from, if side == 0 { level } else { -level } - self.gap);
        let none = [f64::NEG_INFINITY; K];
        if !self.problem.checks_pairs() {
            return steps.last().map_or(none, |step| stairs.scores[step]);
        }
        steps.rev().fold(none, |best, step| {
            let better = best_of(&best, &stairs.scores[step]);
            if better != best && self.problem.may_follow(stairs.starts[step], from, to) {
                better
            } else {
                best
            }
        })
    }

    /// A bin's level, and the best partitions that end with it: those that only rise, and all.
    #[inline]
    fn ending_with(&self, from: usize, to: usize) -> Option<(f64, [Scores<K>; 2])> {
        if from > 0 && self.stairs.iter().all(|stairs| stairs.spans[from].0 == stairs.spans[from].1)
        {
            return None;
        }
        let Segment { score, level } = self.problem.segment(from, to)?;
        let level = self.sign * level + 0.0;
        let add = |before: Scores<K>| -> Scores<K> {
            std::array::from_fn(|k| {
                score
                    + if k > 0 {
                        before[k - 1]
                    } else if from == 0 {
                        0.0
                    } else {
                        f64::NEG_INFINITY
                    }
            })
        };
        let rising = add(self.before(0, from, to, level));
        let all = if self.turns {
            best_of(&rising, &add(self.before(1, from, to, level)))
        } else {
            rising
        };
        Some((level, [rising, all]))
    }

    fn solve(mut self, bins: RangeInclusive<usize>, watch: &Watch) -> Result<Option<Solution>> {
        let (cells, running) = (self.problem.cells(), !self.problem.checks_pairs());
        let (mut ending, mut order) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        for to in 0..=cells {
            if to % 64 == 63 {
                watch.check()?;
            }
            ending.clear();
            order.clear();
            for from in 0..to {
                if let Some((level, scores)) = self.ending_with(from, to) {
                    order.push((level, ending.len()));
                    ending.push((from, scores));
                }
            }
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let step =
                |side: usize, level: f64, at: usize| (level, ending[at].0, &ending[at].1[side]);
            self.stairs[0].push(order.iter().map(|(level, at)| step(0, *level, *at)), running);
            let falling = order.iter().rev().filter(|_| self.turns);
            self.stairs[1].push(falling.map(|(level, at)| step(1, -level, *at)), running);
        }
        let best = ending
            .iter()
            .fold([f64::NEG_INFINITY; K], |best, (_, scores)| best_of(&best, &scores[1]));
        let allowed = |count: &usize| best.get(count - 1).is_some_and(|score| score.is_finite());
        let within = bins.clone().filter(allowed).reduce(|fewer, more| {
            if beats(best[more - 1], best[fewer - 1]) { more } else { fewer }
        });
        let count = within.or_else(|| (1..*bins.start()).rev().find(allowed));
        Ok(count.map(|count| Solution {
            score: best[count - 1],
            cuts: self.trace(count, best[count - 1]),
        }))
    }

    /// Walks back from the last bin, finding at each step a bin that gave the score.
    fn trace(&self, count: usize, mut score: f64) -> Vec<usize> {
        let (mut cuts, mut to) = (Vec::new(), self.problem.cells());
        // The bin after the one sought: its end, its level, and the side that it followed by.
        let mut next: Option<(usize, f64, usize)> = None;
        for k in (1..count).rev() {
            let fits = |from: usize| {
                let (level, scores) = self.ending_with(from, to)?;
                let side = next.map_or(1, |(_, _, side)| side);
                let follows = next.is_none_or(|(end, after, side)| {
                    let in_order = if side == 0 {
                        level <= after - self.gap
                    } else {
                        -level <= -after - self.gap
                    };
                    in_order
                        && (!self.problem.checks_pairs() || self.problem.may_follow(from, to, end))
                });
                (follows && scores[side][k] == score).then_some((
                    from,
                    level,
                    usize::from(scores[0][k] != score),
                ))
            };
            let (from, level, side) =
                (1..to).find_map(fits).expect("the score came from one of these bins");
            score = self.before(side, from, to, level)[k - 1];
            cuts.push(from);
            (next, to) = (Some((to, level, side)), from);
        }
        cuts.reverse();
        cuts
    }
}
