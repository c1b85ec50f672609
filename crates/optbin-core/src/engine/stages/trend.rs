//! Stages that give the WoE a shape: a rule reads the direction, and a repair merges to it.

use super::costs::{iv_sum, loss, woe_gap};
use super::{Draft, Part, Scale, Span, lowest};
use crate::options::Trend;
use crate::util::threads;

/// Gives the bin that is next to merge with the one after it, if the trend does not hold yet.
pub type Repair = fn(&Draft, Trend) -> Option<usize>;

/// What a trend is tested on.
type Level = fn(&Draft, &Part) -> f64;

impl Draft<'_> {
    /// The trend that was asked for or, under `Auto`, the one that `rule` reads.
    pub fn direction(&self, rule: impl FnOnce(&Self) -> Trend) -> Trend {
        if self.trend == Trend::Auto { rule(self) } else { self.trend }
    }

    /// Whether the odds go against a direction from one bin to the next.
    pub fn breaks(&self, direction: Trend, a: &Part, b: &Part) -> bool {
        goes_against(direction, self.odds(a), self.odds(b))
    }

    /// Whether merging a bin with the next would break a direction on their left, and on their right.
    pub fn union_breaks(&self, direction: Trend, left: usize) -> [bool; 2] {
        let union = self.parts[left].with(&self.parts[left + 1]);
        [
            left > 0 && self.breaks(direction, &self.parts[left - 1], &union),
            self.parts.get(left + 2).is_some_and(|next| self.breaks(direction, &union, next)),
        ]
    }

    /// Merges until the trend holds. Under `Auto` it stops at `min_bins`, monotone or not.
    #[must_use]
    pub fn repair(self, step: Repair, rule: impl FnOnce(&Self) -> Trend) -> Self {
        let floor = if self.trend == Trend::Auto { self.task.options.min_bins } else { 1 };
        match self.direction(rule) {
            Trend::None => self,
            shape @ (Trend::Peak | Trend::Valley) => self.pool_to(shape, |bins, at| bins.odds(at)),
            direction => self.merge_while(floor, |bins| step(bins, direction)),
        }
    }

    /// Isotonic regression of the event rates: pools adjacent violators, whatever `min_bins` is.
    #[must_use]
    pub fn pava(self, rule: impl FnOnce(&Self) -> Trend) -> Self {
        let shape = self.direction(rule);
        self.pool_to(shape, |bins, part| bins.odds(part))
    }

    /// Makes an explicit trend hold on the WoE as it is reported.
    pub(super) fn hold_trend(self) -> Self {
        let shape = self.trend;
        if shape.holds(&woe(&self)) {
            return self;
        }
        self.pool_to(shape, |bins, part| bins.scale().woe(part))
    }

    /// Pools adjacent violators; for a peak or valley, on each side of the turn that keeps most IV.
    fn pool_to(mut self, shape: Trend, level: Level) -> Self {
        let (first, second, turns) = match shape {
            Trend::Peak => (Trend::Ascending, Trend::Descending, 0..=self.count()),
            Trend::Valley => (Trend::Descending, Trend::Ascending, 0..=self.count()),
            _ => (shape, shape, 0..=0),
        };
        let turning_at = |turn| {
            let (before, after) = self.parts.split_at(turn);
            let parts = [self.pooled(before, first, level), self.pooled(after, second, level)];
            let (parts, task) = (parts.concat(), self.task);
            (-parts.iter().map(|part| Scale::new(task, parts.len()).iv(part)).sum::<f64>(), parts)
        };
        self.parts = lowest(turns.map(turning_at)).expect("there is a turn");
        self
    }

    fn pooled(&self, parts: &[Part], direction: Trend, level: Level) -> Vec<Part> {
        let mut stack: Vec<Part> = Vec::new();
        for mut part in parts.iter().cloned() {
            while let Some(top) =
                stack.pop_if(|top| goes_against(direction, level(self, top), level(self, &part)))
            {
                part = top.with(&part);
            }
            stack.push(part);
        }
        stack
    }
}

fn goes_against(direction: Trend, a: f64, b: f64) -> bool {
    (direction == Trend::Ascending && b < a) || (direction == Trend::Descending && b > a)
}

fn woe(bins: &Draft) -> Vec<f64> {
    bins.parts.iter().map(|part| bins.scale().woe(part)).collect()
}

/// Ascending if the condition holds, else descending.
pub fn ascending_if(condition: bool) -> Trend {
    if condition { Trend::Ascending } else { Trend::Descending }
}

/// Rule: the way that most neighbours go.
pub fn vote(bins: &Draft) -> Trend {
    let against =
        |way| bins.parts.windows(2).filter(|two| bins.breaks(way, &two[0], &two[1])).count();
    ascending_if(against(Trend::Ascending) <= against(Trend::Descending))
}

/// Rule: the way from the first bin to the second.
pub fn first_step(bins: &Draft) -> Trend {
    way_to(bins, 1.min(bins.count() - 1))
}

/// Rule: the way from the first bin to the last.
pub fn ends(bins: &Draft) -> Trend {
    way_to(bins, bins.count() - 1)
}

fn way_to(bins: &Draft, at: usize) -> Trend {
    ascending_if(!bins.breaks(Trend::Ascending, &bins.parts[0], &bins.parts[at]))
}

/// Rule: the sign of the WoE's slope on the bins' positions.
pub fn slope(bins: &Draft) -> Trend {
    slope_on(bins, (0..bins.count()).map(|at| at as f64).collect())
}

/// Rule: the sign of the WoE's slope on the bins' mean values. It needs every distinct value.
pub fn centres(bins: &Draft) -> Trend {
    let (atoms, Some(span)) = (bins.task.atoms, Span::of(bins.task.atoms)) else {
        return slope(bins);
    };
    let mean = |(part, end): (&Part, usize)| {
        let weighted = |(value, rows): (f64, f64)| span.share(value).clamp(0.0, 1.0) * rows;
        atoms.points(part.first..end).map(weighted).sum::<f64>() / part.rows()
    };
    let ends = [&bins.starts()[..], &[atoms.len()]].concat();
    slope_on(bins, threads::map_if_long(atoms.len(), bins.parts.iter().zip(ends), mean))
}

fn slope_on(bins: &Draft, x: Vec<f64>) -> Trend {
    let (mean, woe) = (x.iter().sum::<f64>() / x.len() as f64, woe(bins));
    ascending_if(x.iter().zip(&woe).map(|(x, y)| (x - mean) * (y - woe[0])).sum::<f64>() >= 0.0)
}

/// Rule: the direction whose whole repair by [`left`] keeps more of `total`. A repair that stopped
/// at `min_bins` could win with bins that go the other way.
pub fn better_by(bins: &Draft, total: impl Fn(&Draft) -> f64) -> Trend {
    let kept = |direction| total(&bins.clone().merge_while(1, |bins| left(bins, direction)));
    ascending_if(kept(Trend::Ascending) >= kept(Trend::Descending))
}

/// Repair: merges the leftmost pair that breaks the trend.
pub fn left(bins: &Draft, direction: Trend) -> Option<usize> {
    bins.parts.windows(2).position(|two| bins.breaks(direction, &two[0], &two[1]))
}

/// Repair: as [`left`], or the pair after it if their union would break the trend on its left.
pub fn look_back(bins: &Draft, direction: Trend) -> Option<usize> {
    left_unless(bins, direction, |at| bins.union_breaks(direction, at)[0])
}

/// Repair: as [`look_back`], on both sides of the union.
pub fn look_around(bins: &Draft, direction: Trend) -> Option<usize> {
    left_unless(bins, direction, |at| bins.union_breaks(direction, at).contains(&true))
}

/// Repair: as [`left`], or the pair after it if their union would lose over half their IV.
pub fn keep_half(bins: &Draft, direction: Trend) -> Option<usize> {
    let excess = |at| bins.cost_of(at, at + 1, |pair| loss(pair) - iv_sum(pair) / 2.0);
    left_unless(bins, direction, |at| excess(at) > 0.0)
}

fn left_unless(bins: &Draft, direction: Trend, is_bad: impl Fn(usize) -> bool) -> Option<usize> {
    left(bins, direction).map(|at| at + usize::from(at + 2 < bins.count() && is_bad(at)))
}

/// Repair: merges the neighbours of closest WoE until it is strictly monotone; either way under
/// `Monotonic`.
pub fn closest(bins: &Draft, direction: Trend) -> Option<usize> {
    let direction = if direction == Trend::Monotonic { ends(bins) } else { direction };
    if bins.parts.windows(2).all(|two| bins.breaks(direction, &two[1], &two[0])) {
        return None;
    }
    lowest((0..bins.count() - 1).map(|at| (bins.cost_of(at, at + 1, woe_gap), at)))
}
