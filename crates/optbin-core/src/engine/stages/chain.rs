//! The loop under every stage that merges neighbours: O(log K) a merge.

use std::hint::select_unpredictable;

use super::{Draft, Part, Scale};

/// The key of a bin that is not to be merged.
pub(super) const NEVER: f64 = f64::INFINITY;
/// Smoothing ties every cost, and the order of levels, to the merges so far. Up to this many bins
/// they are renewed after each merge, and beyond it whenever an eighth of the bins have gone.
const ALWAYS_RENEWED: usize = 256;

impl Draft<'_> {
    /// While there are more than `floor` bins, merges the one with the lowest `key` into a
    /// neighbour. `key` also sees the next bin, and `goes_left` a bin between its neighbours.
    pub(super) fn merge_by(
        mut self,
        floor: usize,
        key: impl Fn(Scale, &Part, Option<&Part>) -> f64,
        goes_left: impl Fn(Scale, [&Part; 3]) -> bool,
    ) -> Self {
        while self.count() > floor.max(1) && self.task.watch.check().is_ok() {
            let (count, scale) = (self.count(), self.scale());
            let merges = match count {
                _ if self.task.measure.smoothing() == 0.0 => count,
                ..=ALWAYS_RENEWED => 1,
                _ => count / 8,
            };
            // Positions past the end stand for no neighbour.
            let mut before: Vec<usize> = (0..=count).map(|at| at.wrapping_sub(1)).collect();
            let mut after: Vec<usize> = (1..=count).collect();
            let key_at = |parts: &[Part], at: usize, next| key(scale, &parts[at], parts.get(next));
            let mut keys = Tournament::new((0..count).map(|at| key_at(&self.parts, at, at + 1)));
            for _ in 0..merges.min(count - floor.max(1)) {
                let Some(at) = keys.winner() else { break };
                let left = match (self.parts.get(before[at]), self.parts.get(after[at])) {
                    (Some(a), Some(b)) if goes_left(scale, [a, &self.parts[at], b]) => before[at],
                    (_, None) => before[at],
                    _ => at,
                };
                let right = after[left];
                self.merge_into(right, left);
                after[left] = std::mem::replace(&mut after[right], right);
                before[after[left]] = left;
                keys.set(right, NEVER);
                for at in [before[left], left].into_iter().filter(|at| *at < count) {
                    keys.set(at, key_at(&self.parts, at, after[at]));
                }
            }
            self = self.keep(|at| after[at] != at);
            if self.count() == count {
                break;
            }
        }
        self
    }
}

/// A tree in which each node holds the lowest key below it, with its position.
struct Tournament(Vec<(f64, usize)>);

impl Tournament {
    fn new(keys: impl ExactSizeIterator<Item = f64>) -> Self {
        let leaves = keys.len().next_power_of_two();
        let mut nodes = vec![(NEVER, 0); 2 * leaves];
        keys.enumerate().for_each(|(at, key)| nodes[leaves + at] = (key, at));
        for node in (1..leaves).rev() {
            let (left, right) = (nodes[2 * node], nodes[2 * node + 1]);
            nodes[node] = select_unpredictable(right.0 < left.0, right, left);
        }
        Self(nodes)
    }

    fn winner(&self) -> Option<usize> {
        (self.0[1].0 < NEVER).then_some(self.0[1].1)
    }

    #[inline]
    fn set(&mut self, at: usize, key: f64) {
        let (mut node, mut best) = (self.0.len() / 2 + at, (key, at));
        // What lies above a node that stays the same stays the same.
        while node > 0 && self.0[node] != best {
            self.0[node] = best;
            let rival = self.0[node ^ 1];
            let wins = (rival.0 < best.0) | ((rival.0 == best.0) & (node & 1 == 1));
            (node, best) = (node / 2, select_unpredictable(wins, rival, best));
        }
    }
}
