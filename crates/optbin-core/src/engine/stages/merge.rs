//! Stages that bring the bins within their limits by merging.

use super::chain::NEVER;
use super::costs::{Pair, loss};
use super::{Draft, Part, Scale, lowest};

/// Comparing all pairs is cubic, so only neighbours merge while there are more bins than this.
pub const ALL_PAIRS: usize = 100;

/// Which of the rare bins goes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    /// The leftmost.
    First,
    /// The one with the fewest rows.
    Smallest,
}

impl Pick {
    fn key(self, part: &Part) -> f64 {
        if self == Self::First { 0.0 } else { part.rows() }
    }
}

impl Draft<'_> {
    /// `max_n_prebins`, or no limit.
    pub fn most_prebins(&self) -> usize {
        self.task.options.max_n_prebins.unwrap_or(usize::MAX)
    }

    /// Merges the cheapest neighbours down to `floor` bins, while they cost less than `limit`.
    #[must_use]
    pub fn merge_below(self, floor: usize, limit: f64, cost: impl Fn(&Pair) -> f64) -> Self {
        let key = |scale: Scale, a: &Part, next: Option<&Part>| {
            let cost = next.map(|b| cost(&Pair::neighbours(scale, a, b)));
            cost.filter(|cost| *cost < limit).unwrap_or(NEVER)
        };
        self.merge_by(floor, key, |_, _| false)
    }

    /// Merges the cheapest neighbours down to `max_bins`.
    #[must_use]
    pub fn reduce(self, cost: impl Fn(&Pair) -> f64) -> Self {
        let floor = self.task.options.max_bins;
        self.merge_below(floor, NEVER, cost)
    }

    /// Merges the cheapest neighbours down to `max_n_prebins`.
    #[must_use]
    pub fn cap(self, cost: impl Fn(&Pair) -> f64) -> Self {
        let floor = self.most_prebins();
        self.merge_below(floor, NEVER, cost)
    }

    /// Merges the bin with the lowest score into its left neighbour, down to `max_bins`.
    #[must_use]
    pub fn reduce_lowest(self, score: impl Fn(Scale, &Part) -> f64) -> Self {
        let floor = self.task.options.max_bins;
        self.merge_by(floor, |scale, part, _| score(scale, part).abs(), |_, _| true)
    }

    /// Merges bins that are `unfit` into their cheaper neighbour, down to `floor` bins.
    #[must_use]
    pub fn absorb(
        self,
        floor: usize,
        unfit: impl Fn(&Part) -> bool,
        pick: Pick,
        cost: impl Fn(&Pair) -> f64,
    ) -> Self {
        self.merge_by(
            floor,
            |_, part, _| if unfit(part) { pick.key(part) } else { NEVER },
            |scale, [left, part, right]| {
                cost(&Pair::neighbours(scale, left, part))
                    <= cost(&Pair::neighbours(scale, part, right))
            },
        )
    }

    /// Merges each rare bin into its cheaper neighbour. Where that would leave one bin, against
    /// `min_bins`, the best cut that leaves neither side rare is kept.
    #[must_use]
    pub fn rare(self, pick: Pick, cost: impl Fn(&Pair) -> f64) -> Self {
        let min_rows = self.task.min_rows;
        if !self.parts.iter().any(|part| self.is_rare(part)) {
            return self;
        }
        let merged = self.clone().absorb(1, |part| part.rows() < min_rows, pick, cost);
        if merged.count() == 1 && self.task.options.min_bins > 1 {
            self.best_halves()
        } else {
            merged
        }
    }

    /// A test of whether a bin has under `bin_cutoff` of all rows, or of all events.
    pub fn sparse_test(&self) -> impl Fn(&Part) -> bool + use<> {
        let (task, min_rows) = (self.task, self.task.min_rows);
        let cutoff = task.options.rare_share();
        let min_events = cutoff * task.measure.totals()[self.class];
        move |part| part.rows() < min_rows || part.outcomes().0 < min_events
    }

    /// The cost of merging the bins at two positions, of which `left` is the lower.
    pub fn cost_of(&self, left: usize, right: usize, cost: impl Fn(&Pair) -> f64) -> f64 {
        let pair = Pair::neighbours(self.scale(), &self.parts[left], &self.parts[right]);
        cost(&Pair { adjacent: left + 1 == right, ..pair })
    }

    /// Merges the cheapest pair of groups of levels, neighbours or not, down to `floor` bins.
    /// `cost` is also told how many such merges came before.
    #[must_use]
    pub fn merge_any(mut self, floor: usize, cost: impl Fn(usize, &Pair) -> f64) -> Self {
        self = self.merge_below(floor.max(ALL_PAIRS), NEVER, |pair| cost(0, pair));
        for turn in 0..self.count().saturating_sub(floor) {
            let count = self.count();
            let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
            let priced = |(a, b)| (self.cost_of(a, b, |pair| cost(turn, pair)), (a, b));
            match lowest(pairs.map(priced)).filter(|_| self.task.watch.check().is_ok()) {
                Some((a, b)) => self = self.merge(a, b),
                None => break,
            }
        }
        self
    }

    /// [`Draft::reduce`] over all pairs.
    #[must_use]
    pub fn reduce_any(self, cost: impl Fn(&Pair) -> f64) -> Self {
        let floor = self.task.options.max_bins;
        self.merge_any(floor, |_, pair| cost(pair))
    }

    /// [`Draft::cap`] over all pairs.
    #[must_use]
    pub fn cap_any(self, cost: impl Fn(&Pair) -> f64) -> Self {
        let floor = self.most_prebins();
        self.merge_any(floor, |_, pair| cost(pair))
    }

    /// Merges the first group of levels that is `unfit` into the cheapest other, neighbour or
    /// not, down to `floor` bins.
    #[must_use]
    pub fn absorb_any(
        mut self,
        floor: usize,
        unfit: impl Fn(&Part) -> bool,
        cost: impl Fn(&Pair) -> f64,
    ) -> Self {
        while self.count() > floor
            && let Some(at) = self.parts.iter().position(&unfit)
            && let others = (0..self.count()).filter(|other| *other != at)
            && let pairs = others.map(|other| (at.min(other), at.max(other)))
            && let Some((a, b)) = lowest(pairs.map(|(a, b)| (self.cost_of(a, b, &cost), (a, b))))
        {
            self = self.merge(a, b);
        }
        self
    }

    /// Ends every recipe: whatever came before, the hard limits hold after it.
    #[must_use]
    pub fn finish(self) -> Self {
        self.rare(Pick::Smallest, loss).reduce(loss).hold_trend()
    }
}
