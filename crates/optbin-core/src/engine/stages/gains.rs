//! Cuts by information gain, found without scoring every boundary.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::costs::bits;
use super::{Prefix, Totals, lowest};

/// A boundary, and the bits that cutting there saves within its interval: rows times gain.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The bits saved.
    pub saved: f64,
    /// The boundary.
    pub at: usize,
}

/// The non-events and events between two boundaries.
pub fn classes(cells: &Prefix<impl Totals>, from: usize, to: usize) -> [f64; 2] {
    [0, 1].map(|lane| cells.lane(from, to, lane))
}

/// The cuts between two boundaries that leave `min_rows` on each side, by falling gain.
///
/// The gain is convex in the class counts to the left of a cut, so over a range of boundaries it
/// is at most its value at the corners of their box. Only ranges that may hold the next best cut
/// are halved.
pub fn by_gain(
    cells: &Prefix<impl Totals>,
    from: usize,
    to: usize,
    min_rows: f64,
) -> impl Iterator<Item = Cut> {
    let whole = bits(&classes(cells, from, to));
    let counts = move |at: usize| [0, 1].map(|lane| cells.count(at, lane));
    let (start, end) = (counts(from), counts(to));
    let saved = move |at: [f64; 2]| {
        let left = [0, 1].map(|lane| (at[lane] - start[lane]) * cells.unit(lane));
        let right = [0, 1].map(|lane| (end[lane] - at[lane]) * cells.unit(lane));
        (whole - (bits(&left) + bits(&right))).max(0.0)
    };
    // Gains are never negative, so their bits sort as they do.
    let range = move |low: usize, high: usize| {
        let (least, most) = (counts(low), counts(high));
        let corners = || [least, [least[0], most[1]], [most[0], least[1]], most].map(saved);
        let bound = || corners().into_iter().fold(0.0, f64::max) + 1e-13 * whole;
        let most = if low == high { saved(least) } else { bound() };
        ((most + 0.0).to_bits(), Reverse(low), high)
    };
    let low = cells.after(from, min_rows).max(from + 1);
    let high = cells.before(to, min_rows).map_or(0, |high| high.min(to - 1));
    let mut ranges: BinaryHeap<_> = (low <= high).then(|| range(low, high)).into_iter().collect();
    std::iter::from_fn(move || {
        loop {
            let (most, Reverse(low), high) = ranges.pop()?;
            if low == high {
                return Some(Cut { saved: f64::from_bits(most), at: low });
            }
            let middle = low.midpoint(high);
            ranges.extend([range(low, middle), range(middle + 1, high)]);
        }
    })
}

/// Adds cuts to `cuts` until there are `bins` bins. Each interval proposes its best cut that
/// leaves `min_rows` on each side; of those that `accepts(from, cut, to)`, the best is made.
pub fn split(
    cells: &Prefix<impl Totals>,
    mut cuts: Vec<usize>,
    bins: usize,
    min_rows: f64,
    accepts: impl Fn(usize, Cut, usize) -> bool,
) -> Vec<usize> {
    let propose = |from, to| {
        let best = by_gain(cells, from, to, min_rows).next();
        best.filter(|cut| accepts(from, *cut, to)).map(|cut| (from, cut, to))
    };
    let mut fresh = [&[0], &cuts[..], &[cells.len()]].concat();
    let mut proposals = Vec::new();
    while cuts.len() + 1 < bins {
        proposals.extend(fresh.windows(2).filter_map(|ends| propose(ends[0], ends[1])));
        proposals.sort_by_key(|(from, ..)| *from);
        let Some(best) = lowest(proposals.iter().map(|(_, cut, _)| -cut.saved).zip(0..)) else {
            break;
        };
        let (from, cut, to) = proposals.remove(best);
        cuts.push(cut.at);
        fresh = vec![from, cut.at, to];
    }
    cuts.sort_unstable();
    cuts
}
