//! The second step: a few bins per feature that together imitate the smooth model.
//!
//! The outcomes are replaced by that model's probabilities, which hold what it found and none of the
//! noise. Each feature in turn is then cut by the dynamic programme, given the others.

use super::additive::Additive;
use super::candidate::Candidate;
use super::cells::Cells;
use super::limits::Limits;
use crate::additive::Moments;
use crate::data::Value;
use crate::engine::stages::programme::{Problem, Segment, solve};
use crate::model::Source;
use crate::options::Trend;
use crate::util::{Result, Watch};

pub(super) const SWEEPS: usize = 6;
/// What a cut must gain, in units of twice the log-likelihood.
const CUT_COST: f64 = 0.01;
/// A longer step in a bin's log-odds is cut short, since Newton's method may overshoot.
const LONGEST_STEP: f64 = 1.5;

/// One feature on its way to a term of the card.
pub(super) struct Imitation {
    /// The feature's position.
    pub at: usize,
    /// The events that each of its slots is to expect.
    pub events: Vec<f64>,
    /// The cells to cut, with their limits, unless the bins are settled.
    search: Option<(Cells, Limits)>,
    pub bins: Cells,
}

/// Weighted least squares of the slots' working responses on runs of cells.
struct Squares<'s> {
    precisions: Vec<f64>,
    pulls: Vec<f64>,
    limits: Option<&'s Limits>,
}

impl Squares<'_> {
    fn level(&self, from: usize, to: usize) -> f64 {
        (self.pulls[to] - self.pulls[from]) / (self.precisions[to] - self.precisions[from] + 1e-9)
    }

    /// The inner boundaries of the best runs that have the shape.
    fn best(&self, trend: Trend, bins: [usize; 2], watch: &Watch) -> Result<Option<Vec<usize>>> {
        let under = |trend| solve(self, trend, bins[0]..=bins[1], watch);
        let found = match trend {
            Trend::Monotonic => [under(Trend::Descending)?, under(Trend::Ascending)?],
            trend => [under(trend)?, None],
        };
        Ok(found.into_iter().flatten().max_by_key(|it| Value::Float(it.score)).map(|it| it.cuts))
    }
}

impl Problem for Squares<'_> {
    fn cells(&self) -> usize {
        self.pulls.len() - 1
    }

    #[inline(always)]
    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let level = self.level(from, to);
        let gain = level * (self.pulls[to] - self.pulls[from]);
        match self.limits {
            Some(limits) => limits
                .allow_bin(from, to, gain / 2.0)
                .then_some(Segment { score: gain - CUT_COST, level }),
            None => Some(Segment { score: gain, level }),
        }
    }

    fn checks_neighbours(&self) -> bool {
        self.limits.is_some_and(Limits::test_neighbours)
    }

    fn may_follow(&self, from: usize, middle: usize, to: usize) -> bool {
        let rise = self.level(middle, to) - self.level(from, middle);
        self.limits.is_none_or(|limits| limits.allow_neighbours([from, middle, to], rise))
    }
}

impl Imitation {
    /// Takes what `smooth` expects of one feature as its aim.
    pub fn new(smooth: &mut Additive, at: usize) -> Self {
        let feature = &smooth.features[at];
        let search = (!feature.is_fixed).then(|| {
            let cells = Cells::finest(feature, &smooth.values[at]);
            let limits = Limits::new(feature, &cells);
            (cells, limits)
        });
        Self { at, events: smooth.expected(at), search, bins: Cells::of_binning(feature) }
    }

    /// From now on only the bins' values change.
    pub fn settle(&mut self) {
        self.search = None;
    }

    /// Cuts the feature anew given the others, and gives its slots their values.
    pub fn update(&mut self, model: &mut Additive) -> Result<()> {
        let (moments, old) = (model.moments(self.at)?, &model.values[self.at]);
        let feature = &model.features[self.at];
        let mut pace = 1.0;
        loop {
            let pull = |slot: usize| {
                let Moments { events, variance } = moments[slot];
                variance * old[slot] + pace * (self.events[slot] - events)
            };
            let pulls: Vec<f64> = (0..old.len()).map(pull).collect();
            let values = self.cut(feature, &moments, &pulls, model.watch)?;
            let step = |slots: &[usize]| {
                let gradient: f64 =
                    slots.iter().map(|it| self.events[*it] - moments[*it].events).sum();
                gradient.abs() / (slots.iter().map(|it| moments[*it].variance).sum::<f64>() + 1e-9)
            };
            let reserved =
                (feature.atoms()..old.len()).filter(|it| feature.sources[*it] == Source::Measured);
            let longest = self
                .bins
                .iter()
                .map(step)
                .chain(reserved.map(|it| step(&[it])))
                .fold(0.0, f64::max);
            if pace * longest <= 2.0 * LONGEST_STEP {
                model.replace(self.at, values);
                return Ok(());
            }
            pace = LONGEST_STEP / longest;
        }
    }

    fn cut(
        &mut self,
        feature: &Candidate,
        moments: &[Moments],
        pulls: &[f64],
        watch: &Watch,
    ) -> Result<Vec<f64>> {
        let squares = |cells: &Cells, limits| Squares {
            precisions: cells.running(|atom| moments[atom].variance),
            pulls: cells.running(|atom| pulls[atom]),
            limits,
        };
        let (options, trend) = (feature.binning.options(), feature.trend());
        let mut is_cut = false;
        if let Some((cells, limits)) = &self.search {
            let shape = if feature.binning.is_ordered() { trend } else { Trend::Ascending };
            let found = squares(cells, Some(limits)).best(
                shape,
                [options.min_bins, options.max_bins],
                watch,
            )?;
            is_cut = found.is_some();
            // If no bins meet the limits with this shape, the binning's own do with flat steps.
            self.bins =
                found.map_or_else(|| Cells::of_binning(feature), |cuts| cells.joined(&cuts));
        }
        let mut runs = self.bins.clone();
        if !is_cut && trend != Trend::None && runs.len() > 1 {
            let cuts = squares(&runs, None).best(trend, [1, runs.len()], watch)?;
            runs = runs.joined(&cuts.unwrap_or_default());
        }
        let (sums, mut values) = (squares(&runs, None), vec![0.0; pulls.len()]);
        for (run, atoms) in runs.iter().enumerate() {
            atoms.iter().for_each(|atom| values[*atom] = sums.level(run, run + 1));
        }
        for slot in feature.atoms()..pulls.len() {
            values[slot] = pulls[slot] / (moments[slot].variance + 1e-9);
        }
        feature.pool_against_trends(moments, &mut values);
        self.apply_policies(feature, &mut values);
        Ok(values)
    }

    /// Gives their values to the slots that a policy speaks for.
    fn apply_policies(&self, feature: &Candidate, values: &mut [f64]) {
        let (mean, slots) = (feature.mean(values), 0..values.len());
        let measured = slots.clone().filter(|slot| feature.sources[*slot] == Source::Measured);
        let worst = measured.map(|slot| values[slot]).fold(mean, f64::max);
        let rate = |slots: &[usize]| feature.binning.rate(&feature.sum(slots.iter().copied()), 0);
        for slot in slots {
            values[slot] = match feature.sources[slot] {
                Source::Measured => continue,
                Source::Neutral => mean,
                Source::Worst => worst,
                Source::Nearest => {
                    let gaps = self.bins.iter().map(|bin| ((rate(bin) - rate(&[slot])).abs(), bin));
                    let nearest =
                        gaps.filter(|it| it.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
                    nearest.map_or(mean, |(_, bin)| values[bin[0]])
                }
            };
        }
    }
}

/// Updates each feature in turn, so many times over.
pub(super) fn sweep(model: &mut Additive, terms: &mut [Imitation], sweeps: usize) -> Result<()> {
    for _ in 0..sweeps {
        terms.iter_mut().try_for_each(|term| term.update(model))?;
        model.watch.advance();
    }
    Ok(())
}
