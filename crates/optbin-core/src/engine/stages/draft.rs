//! The bins of a recipe as they stand between two stages.

use smallvec::SmallVec;

use crate::data::Kind;
use crate::engine::{Bins, Task};
use crate::options::Trend;
use crate::stats::Measure;

/// One bin of a [`Draft`].
#[derive(Clone, Debug)]
pub struct Part {
    /// Its first atom: its lowest values, or its smallest label.
    pub first: usize,
    /// The rows of each class. The last class is the event.
    pub lanes: SmallVec<[f64; 2]>,
}

impl Part {
    /// Its rows.
    #[inline]
    pub fn rows(&self) -> f64 {
        self.lanes.iter().sum()
    }

    /// The rows of one class, and those of all others.
    #[inline]
    pub fn sides(&self, class: usize) -> (f64, f64) {
        let lanes = &self.lanes[..];
        (lanes[class], lanes[..class].iter().chain(&lanes[class + 1..]).sum())
    }

    /// Its events and non-events.
    #[inline]
    pub fn outcomes(&self) -> (f64, f64) {
        self.sides(self.lanes.len() - 1)
    }

    /// Its event rate.
    #[inline]
    pub fn rate(&self) -> f64 {
        self.outcomes().0 / self.rows()
    }

    /// The bin that it would make with another.
    #[must_use]
    pub fn with(&self, other: &Self) -> Self {
        let mut union = self.clone();
        union.add(other);
        union
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.first = self.first.min(other.first);
        self.lanes.iter_mut().zip(&other.lanes).for_each(|(to, rows)| *to += rows);
    }
}

/// Measures a bin as one of a given number, which matters under smoothing.
#[derive(Clone, Copy)]
pub struct Scale<'t> {
    measure: &'t Measure,
    bins: usize,
}

impl<'t> Scale<'t> {
    /// For a partition of `bins` regular bins.
    pub fn new(task: &'t Task, bins: usize) -> Self {
        Self { measure: &task.measure, bins: bins + task.reserved_bins }
    }

    /// A bin's IV, summed over the classes of a multiclass target.
    #[inline]
    pub fn iv(self, part: &Part) -> f64 {
        self.measure.iv(&part.lanes, self.bins)
    }

    /// A bin's real events and non-events, for a test.
    #[inline]
    pub fn real_outcomes(self, part: &Part) -> (f64, f64) {
        self.measure.real_sides(|lane| part.lanes[lane], self.measure.outputs() - 1)
    }

    /// A bin's WoE as it would be reported.
    #[inline]
    pub fn woe(self, part: &Part) -> f64 {
        self.measure.evidence(&part.lanes, self.measure.outputs() - 1, self.bins).woe
    }

    /// A bin's shares of all events and of all non-events. Neither is zero.
    #[inline]
    pub fn shares(self, part: &Part) -> (f64, f64) {
        self.measure.shares(&part.lanes, self.measure.outputs() - 1, self.bins)
    }
}

/// Bins in order: intervals from the left, or groups of levels by ascending odds.
///
/// Each stage takes a draft and gives the next. Ties go to the leftmost bin or pair. A stage that
/// is interrupted returns early, and [`Draft::run`] reports it.
#[derive(Clone)]
pub struct Draft<'t> {
    /// The column and its limits.
    pub task: &'t Task<'t>,
    /// The trend that was asked for; never `Monotonic`, which is run once in each direction.
    pub trend: Trend,
    /// The class that the trend is about.
    pub class: usize,
    pub(super) parts: Vec<Part>,
    /// For each level, itself or an earlier level of its bin. Empty for a numerical column.
    joined: Vec<usize>,
}

impl<'t> Draft<'t> {
    /// Intervals that begin at the given atoms, which may repeat and come in any order.
    pub fn of_intervals(task: &'t Task, starts: &[usize], trend: Trend) -> Self {
        let count = task.atoms.len();
        let mut edges: Vec<usize> = starts.iter().map(|start| count.min(*start)).collect();
        edges.extend([0, count]);
        edges.sort_unstable();
        edges.dedup();
        let classes = task.measure.totals().len();
        let part = |pair: &[usize]| Part {
            first: pair[0],
            lanes: task.atoms.sum_between(pair[0], pair[1]).take(classes).collect(),
        };
        let parts = edges.windows(2).map(part).collect();
        Self { task, trend, class: classes - 1, parts, joined: Vec::new() }
    }

    /// A bin for each level.
    pub fn of_levels(task: &'t Task) -> Self {
        let (atoms, classes) = (task.atoms, task.measure.totals().len());
        let part = |first| Part {
            first,
            lanes: (0..classes).map(|class| atoms.lane(first, class)).collect(),
        };
        let (parts, joined) = ((0..atoms.len()).map(part).collect(), (0..atoms.len()).collect());
        Self { task, trend: Trend::None, class: classes - 1, parts, joined }.sorted()
    }

    /// The bins.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.parts.len()
    }

    /// The measure for the present number of bins.
    pub fn scale(&self) -> Scale<'t> {
        Scale::new(self.task, self.count())
    }

    /// The IV of the regular bins.
    pub fn iv(&self) -> f64 {
        self.parts.iter().map(|part| self.scale().iv(part)).sum()
    }

    /// A bin's smoothed odds, by which stages order bins and test trends.
    #[inline]
    pub fn odds(&self, part: &Part) -> f64 {
        let ((events, others), smoothing) = (part.sides(self.class), self.task.measure.smoothing());
        (events + smoothing) / (others + smoothing)
    }

    /// Whether a bin has fewer rows than `bin_cutoff` asks.
    #[inline]
    pub fn is_rare(&self, part: &Part) -> bool {
        part.rows() < self.task.min_rows
    }

    /// The first atom of each bin after the first.
    pub fn starts(&self) -> Vec<usize> {
        self.parts[1..].iter().map(|part| part.first).collect()
    }

    /// The position of each level's bin.
    pub fn bin_of_levels(&self) -> Vec<usize> {
        let mut bins = vec![0; self.joined.len()];
        self.parts.iter().enumerate().for_each(|(at, part)| bins[part.first] = at);
        self.joined.iter().enumerate().for_each(|(level, earlier)| bins[level] = bins[*earlier]);
        bins
    }

    /// The choice as the fit takes it.
    pub fn into_bins(self) -> Bins {
        if self.task.atoms.kind() == Kind::Numerical {
            return Bins::Starts(self.starts());
        }
        let mut groups = vec![Vec::new(); self.count()];
        self.bin_of_levels().iter().enumerate().for_each(|(level, bin)| groups[*bin].push(level));
        Bins::Groups(groups)
    }

    /// Merges the bins at two positions, of which `left` is the lower.
    #[must_use]
    pub fn merge(mut self, left: usize, right: usize) -> Self {
        self.merge_into(right, left);
        self.parts.remove(right);
        self.sorted()
    }

    /// While there are more than `floor` bins, merges the bin that `pick` gives with the next.
    #[must_use]
    pub fn merge_while(mut self, floor: usize, pick: impl Fn(&Self) -> Option<usize>) -> Self {
        while self.count() > floor
            && let Some(left) = pick(&self)
        {
            self = self.merge(left, left + 1);
        }
        self
    }

    /// Merges the bins that share a number, given for each bin. Intervals must be neighbours.
    #[must_use]
    pub fn regroup(mut self, groups: &[usize]) -> Self {
        let mut leaders = vec![None; groups.iter().max().map_or(0, |last| last + 1)];
        for (at, group) in groups.iter().enumerate() {
            match leaders[*group] {
                Some(leader) => self.merge_into(at, leader),
                None => leaders[*group] = Some(at),
            }
        }
        self.keep(|at| leaders[groups[at]] == Some(at))
    }

    /// Adds one bin to an earlier one. The caller then drops it.
    #[inline]
    pub(super) fn merge_into(&mut self, from: usize, into: usize) {
        let (before, rest) = self.parts.split_at_mut(from);
        let (into, from) = (&mut before[into], &rest[0]);
        if let Some(later) = self.joined.get_mut(into.first.max(from.first)) {
            *later = into.first.min(from.first);
        }
        into.add(from);
    }

    pub(super) fn keep(mut self, wanted: impl Fn(usize) -> bool) -> Self {
        let mut positions = 0..;
        self.parts.retain(|_| positions.next().is_some_and(&wanted));
        self.sorted()
    }

    fn sorted(mut self) -> Self {
        if !self.joined.is_empty() {
            let mut parts = std::mem::take(&mut self.parts);
            // Odds are never negative, so their bits sort as they do.
            parts.sort_by_cached_key(|part| (self.odds(part).to_bits(), part.first));
            self.parts = parts;
        }
        self
    }
}

/// The first item with the lowest score.
pub fn lowest<T>(scored: impl IntoIterator<Item = (f64, T)>) -> Option<T> {
    scored.into_iter().reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|at| at.1)
}
