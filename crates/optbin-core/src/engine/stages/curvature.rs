//! The exact programme for convex and concave rates.
//!
//! Whether a bin may follow depends on the two before it, so those are the state. The partitions
//! that end in one bin are kept sorted by their last step with a running best: O(K·m³) in all.

use std::ops::RangeInclusive;

use super::programme::{Problem, Solution, best_count, too_large};
use crate::util::limits::MAX_PROGRAMME_BYTES;
use crate::util::{Result, Watch};

/// What rounding may take from a step that equals the one before, as a share of the rate.
const ROUNDING: f64 = 1e-13;

/// The partitions that end in one bin.
#[derive(Clone, Default)]
struct Ending {
    score: f64,
    rate: f64,
    /// The step in rate from each bin that may come before it, ascending, with that bin's start.
    steps: Vec<(f64, usize)>,
    /// For each of those, the best score with 1, 2, … bins of all up to it.
    best: Vec<f64>,
}

impl Ending {
    /// The best scores of the partitions after which the rate may go on to `next`.
    fn before(&self, next: f64, most: usize) -> &[f64] {
        let step = next - self.rate + ROUNDING * self.rate.abs();
        let allowed = self.steps.partition_point(|(own, _)| *own <= step);
        &self.best[allowed.saturating_sub(1) * most..allowed * most]
    }
}

/// As [`solve`](super::programme::solve), where the steps of `sign` times the rate never fall.
pub(super) fn solve(
    problem: &impl Problem,
    sign: f64,
    bins: RangeInclusive<usize>,
    watch: &Watch,
) -> Result<Option<Solution>> {
    let (cells, most) = (problem.cells(), problem.cells().min(*bins.end()));
    if cells.pow(3) / 6 * (most + 2) * size_of::<f64>() > MAX_PROGRAMME_BYTES {
        return too_large(most, cells);
    }
    let mut endings: Vec<Vec<Ending>> = vec![Vec::new()];
    for to in 1..=cells {
        watch.check()?;
        let ending = |from: usize| ending(problem, sign, &endings[from], [from, to], most);
        endings.push((0..to).map(ending).collect());
    }
    // The last of a bin's running best is that of every way to reach it.
    let last = |from: usize, count: usize| {
        endings[cells][from]
            .before(f64::INFINITY, most)
            .get(count - 1)
            .copied()
            .unwrap_or(f64::NEG_INFINITY)
    };
    let best: Vec<f64> = (1..=most)
        .map(|count| (0..cells).map(|from| last(from, count)).fold(f64::NEG_INFINITY, f64::max))
        .collect();
    let Some(count) = best_count(&best, bins) else { return Ok(None) };
    let mut from = (0..cells).find(|from| last(*from, count) == best[count - 1]).unwrap_or(0);
    let (mut cuts, mut to, mut score) = (vec![0; count - 1], cells, best[count - 1]);
    for k in (1..count).rev() {
        let own = &endings[to][from];
        let gave = own.best.chunks(most).position(|scores| scores[k] == score);
        let start = own.steps[gave.expect("some bin gave the score")].1;
        score = endings[from][start].before(own.rate, most)[k - 1];
        (cuts[k - 1], to, from) = (from, from, start);
    }
    Ok(Some(Solution { score: best[count - 1], cuts }))
}

/// The partitions that end in a bin, given those that end where it starts.
fn ending(
    problem: &impl Problem,
    sign: f64,
    earlier: &[Ending],
    [from, to]: [usize; 2],
    most: usize,
) -> Ending {
    let Some(segment) = problem.segment(from, to) else { return Ending::default() };
    let mut own =
        Ending { score: segment.score, rate: sign * problem.rate(from, to), ..Ending::default() };
    let mut best = vec![f64::NEG_INFINITY; most];
    if from == 0 {
        best[0] = own.score;
        return Ending { steps: vec![(f64::NEG_INFINITY, 0)], best, ..own };
    }
    let reached = earlier.iter().enumerate().filter(|(_, it)| !it.steps.is_empty());
    let mut steps: Vec<(f64, usize)> =
        reached.map(|(start, it)| (own.rate - it.rate, start)).collect();
    steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    for (step, start) in steps {
        let before = earlier[start].before(own.rate, most);
        let improves =
            best[1..].iter().zip(before).any(|(best, before)| before + own.score > *best);
        if improves && (!problem.checks_neighbours() || problem.may_follow(start, from, to)) {
            best[1..]
                .iter_mut()
                .zip(before)
                .for_each(|(best, before)| *best = best.max(before + own.score));
            own.steps.push((step, start));
            own.best.extend(&best);
        }
    }
    own
}
