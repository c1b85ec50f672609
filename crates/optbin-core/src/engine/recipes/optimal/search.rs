//! Chooses a shape, and runs the programme over candidate cuts until no better ones are found.

use std::ops::RangeInclusive;

use super::candidates::{Effort, Proposer, quantiles};
use super::plain_iv::PlainIv;
use super::scoring::{Candidates, FEW_CELLS, Scoring};
use crate::engine::stages::programme::{Solution, beats, solve};
use crate::options::Trend;
use crate::stats::EVIDENCE_NATS;
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{ErrorKind, Result};

/// Rounds of new candidates, at most.
const ROUNDS: usize = 8;
/// The most periods times the square of the candidates, which take a few seconds to test.
const MOST_PERIOD_TESTS: usize = 50_000_000;

pub(super) struct Search<'s> {
    pub scoring: Scoring<'s>,
    pub proposer: Proposer<'s>,
    /// The only cuts to try among many cells, if a partition just needs mending.
    near: Option<Vec<usize>>,
}

impl<'s> Search<'s> {
    pub fn new(scoring: Scoring<'s>) -> Self {
        Self { scoring, proposer: Proposer::new(scoring), near: None }
    }

    /// A quick search for a partition that has small bins, and otherwise about these cuts.
    pub fn near(scoring: Scoring<'s>, cuts: &[usize]) -> Self {
        let (prefix, rows) = (scoring.prefix, scoring.task.min_rows);
        let ends = scoring.demands.small.concat().into_iter();
        let pressed =
            ends.flat_map(|end| [prefix.after(end, rows), prefix.before(end, rows).unwrap_or(0)]);
        Self { near: Some(pressed.chain(cuts.iter().copied()).collect()), ..Self::new(scoring) }
    }

    /// Moves the cuts of what such a search found, within the shape that it has.
    pub fn mended(&self, found: Solution, trend: Trend) -> Result<Solution> {
        let (scoring, bounds) = (self.scoring, self.scoring.bounds(&found.cuts));
        if scoring.prefix.len() <= FEW_CELLS || scoring.task.options.max_n_prebins.is_some() {
            return Ok(found);
        }
        let level = |&[from, to]: &[usize; 2]| scoring.segment(from, to, bounds.len() - 1).level;
        let shape = match trend {
            Trend::Auto | Trend::Monotonic => {
                Trend::of(&bounds.array_windows().map(level).collect::<Vec<_>>())
            }
            asked => asked,
        };
        Ok(self.polished(Some(found.clone()), shape, Effort::Quick)?.unwrap_or(found))
    }

    /// The best partition, or `None` if the constraints allow none.
    pub fn best(&self, trend: Trend) -> Result<Option<Solution>> {
        match trend {
            // Classes have no order, so no class's shape has a claim to be the one that counts.
            Trend::Auto if self.scoring.target() == TargetKind::Multiclass => {
                self.best_of(&[Trend::None], Effort::Full)
            }
            Trend::Auto => self.monotone_or_turning(),
            Trend::Monotonic => self.best_of(&[Trend::Ascending, Trend::Descending], Effort::Full),
            shape => self.best_of(&[shape], Effort::Full),
        }
    }

    fn monotone_or_turning(&self) -> Result<Option<Solution>> {
        let Some(monotone) = self.best_of(&[Trend::Ascending, Trend::Descending], Effort::Full)?
        else {
            // Kept cuts may force a shape, and "auto" promises none.
            return self.best_of(&[Trend::Peak, Trend::Valley], Effort::Full)?.map_or_else(
                || self.best_of(&[Trend::None], Effort::Full),
                |found| Ok(Some(found)),
            );
        };
        let bounds = self.scoring.bounds(&monotone.cuts);
        let base = self.scoring.log_likelihood(&bounds);
        let gain = |turning: &Solution| {
            self.scoring.log_likelihood(&self.scoring.bounds(&turning.cuts)) - base
        };
        // Only beside a heavy value does the quick search fall short by much.
        let may_miss = self.near.is_none()
            && self.scoring.prefix.len() > FEW_CELLS
            && self.scoring.task.options.max_n_prebins.is_none()
            && self.proposer.has_heavy_middle();
        let near_miss = if may_miss { 0.7 * EVIDENCE_NATS } else { f64::INFINITY };
        let mut best = None;
        for shape in self.likely_turns(&bounds) {
            let mut turning = self.best_of(&[shape], Effort::Quick)?;
            // A turn that just misses the bar starts again from the cuts that an explicit shape would.
            if turning.as_ref().is_some_and(|it| (near_miss..=EVIDENCE_NATS).contains(&gain(it))) {
                let start = self.over(self.proposer.seeds(shape, Effort::Full), shape)?;
                turning = self.better(turning, self.polished(start, shape, Effort::Quick)?);
            }
            best = self.better(best, turning.filter(|turning| gain(turning) > EVIDENCE_NATS));
        }
        Ok(best.or(Some(monotone)))
    }

    /// A monotone fit pools a real turn into a bin or two, where it shows as a split against the
    /// trend.
    fn likely_turns(&self, bounds: &[usize]) -> Vec<Trend> {
        let last = bounds.len() - 1;
        if last == 1 || !self.scoring.demands.small.is_empty() {
            return vec![Trend::Peak, Trend::Valley];
        }
        let level = |bin: usize| self.scoring.segment(bounds[bin], bounds[bin + 1], last).level;
        let rises = level(last - 1) >= level(0);
        let reversal = |from: usize, to: usize| {
            let gain = |cut: usize| {
                self.scoring.log_likelihood(&[from, cut, to])
                    - self.scoring.log_likelihood(&[from, to])
            };
            self.proposer.split(from, to, if rises { -1.0 } else { 1.0 }).map_or(0.0, gain)
        };
        let reverses = |from, to| reversal(from, to) > EVIDENCE_NATS / 2.0;
        let mut at_start = (1..=2).any(|bins| reverses(0, bounds[bins]));
        let mut at_end = (1..=2).any(|bins| reverses(bounds[last - bins], bounds[last]));
        // A value that stands out in the middle can turn the shape either way.
        let in_middle =
            || bounds.array_windows().any(|&[from, to]| reversal(from, to) > EVIDENCE_NATS);
        if !(at_start && at_end) && (self.proposer.has_heavy_middle() || in_middle()) {
            (at_start, at_end) = (true, true);
        }
        let (peak, valley) = if rises { (at_end, at_start) } else { (at_start, at_end) };
        peak.then_some(Trend::Peak).into_iter().chain(valley.then_some(Trend::Valley)).collect()
    }

    fn best_of(&self, shapes: &[Trend], effort: Effort) -> Result<Option<Solution>> {
        let (cells, prebins) = (self.scoring.prefix.len(), self.scoring.task.options.max_n_prebins);
        let fixed = match prebins {
            Some(prebins) if prebins < cells => Some(quantiles(self.scoring.prefix, prebins)),
            None if cells > FEW_CELLS => self.near.clone(),
            _ => Some((1..cells).collect()),
        };
        let start = |shape: &Trend| {
            self.over(fixed.clone().unwrap_or_else(|| self.proposer.seeds(*shape, effort)), *shape)
        };
        let starts = shapes.iter().map(start).collect::<Result<Vec<_>>>()?;
        let lead =
            starts.iter().flatten().map(|start| start.score).fold(f64::NEG_INFINITY, f64::max);
        let mut best = None;
        for (shape, start) in shapes.iter().zip(starts) {
            // A shape that is far behind is not worth polishing.
            let worth_it =
                fixed.is_none() && start.as_ref().is_some_and(|start| start.score >= 0.75 * lead);
            best = self
                .better(best, if worth_it { self.polished(start, *shape, effort)? } else { start });
        }
        let too_few = best.as_ref().is_none_or(|best| best.cuts.len() + 1 < *self.bins().start());
        // If any one cut is allowed, the hull has it.
        let demanding = *self.bins().start() > 2 || !self.scoring.demands.list.is_empty();
        if too_few && demanding && fixed.is_none() {
            // The proposals seek IV alone. To meet `min_bins` or a constraint, try cuts all over.
            for shape in shapes {
                let cuts =
                    quantiles(self.scoring.prefix, (2 * self.bins().start()).max(2 * FEW_CELLS));
                best = self.better(best, self.polished(self.over(cuts, *shape)?, *shape, effort)?);
            }
        }
        Ok(best)
    }

    fn polished(
        &self,
        mut best: Option<Solution>,
        shape: Trend,
        effort: Effort,
    ) -> Result<Option<Solution>> {
        let mut tried = Vec::new();
        for _ in 0..ROUNDS {
            let Some(last) = best.take_if(|best| best.cuts != tried || tried.is_empty()) else {
                break;
            };
            tried.clone_from(&last.cuts);
            best = self
                .better(Some(last), self.over(self.proposer.around(&tried, shape, effort), shape)?);
            if best.as_ref().is_some_and(|best| best.cuts.is_empty()) {
                break;
            }
        }
        Ok(best)
    }

    /// Reaching `min_bins` comes first, then the score.
    pub fn better(&self, first: Option<Solution>, second: Option<Solution>) -> Option<Solution> {
        let reach =
            |solution: &Solution| (solution.cuts.len() + 1).min(self.scoring.task.options.min_bins);
        match (first, second) {
            (Some(a), Some(b))
                if reach(&b) > reach(&a) || (reach(&b) == reach(&a) && beats(b.score, a.score)) =>
            {
                Some(b)
            }
            (first, second) => first.or(second),
        }
    }

    /// The numbers of bins that are wanted and that the size limit leaves room for.
    fn bins(&self) -> RangeInclusive<usize> {
        let Scoring { task, prefix, demands } = self.scoring;
        let most = task
            .options
            .max_bins
            .min(
                ((prefix.rows(0, prefix.len()) / task.min_rows) as usize)
                    .saturating_add(demands.small.len()),
            )
            .max(1);
        task.options.min_bins.min(most)..=most
    }

    /// The best partition whose cuts are among `cuts`.
    fn over(&self, mut cuts: Vec<usize>, shape: Trend) -> Result<Option<Solution>> {
        let Scoring { task, prefix, demands } = self.scoring;
        let cells = prefix.len();
        cuts.retain(|cut| {
            (1..cells).contains(cut)
                && prefix.rows(0, *cut).min(prefix.rows(*cut, cells)) >= task.min_rows
        });
        cuts.sort_unstable();
        cuts.dedup();
        loop {
            let mut boundaries = cuts.clone();
            boundaries.extend(demands.kept().chain(demands.small.concat()).chain([0, cells]));
            boundaries.sort_unstable();
            boundaries.dedup();
            match self.between(&boundaries, shape) {
                // Candidates that the user did not ask for are thinned until the programme fits.
                Err(error)
                    if error.kind() == ErrorKind::Limit
                        && task.options.max_n_prebins.is_none()
                        && cuts.len() > 1 =>
                {
                    cuts = cuts.into_iter().step_by(2).collect();
                }
                found => return found,
            }
        }
    }

    fn between(&self, cuts: &[usize], shape: Trend) -> Result<Option<Solution>> {
        let task = self.scoring.task;
        if task.measure.smoothing() == 0.0 {
            return self.solve(cuts, shape, task.min_rows, self.bins());
        }
        // Smoothed shares depend on the number of bins, so each number is its own problem.
        let mut best = None;
        for count in 1..=*self.bins().end().min(&(cuts.len() - 1)) {
            let found = self.solve(cuts, shape, task.min_rows, count..=count)?;
            best = self.better(best, found.filter(|found| found.cuts.len() + 1 == count));
        }
        Ok(best)
    }

    fn solve(
        &self,
        boundaries: &[usize],
        shape: Trend,
        min_rows: f64,
        bins: RangeInclusive<usize>,
    ) -> Result<Option<Solution>> {
        let task = self.scoring.task;
        let mut problem = Candidates {
            scoring: self.scoring,
            pairs: false,
            plain: PlainIv::new(self.scoring, boundaries),
            boundaries,
            shape,
            min_rows,
            bins: bins.end() + task.reserved_bins,
        };
        // Testing neighbours costs a factor of m, and the best partition often passes untested.
        let mut found = solve(&problem, shape, bins.clone(), task.watch)?;
        problem.pairs = found.as_ref().is_some_and(|found| !problem.passes(&found.cuts));
        if problem.pairs {
            let (cells, periods) = (boundaries.len() - 1, task.atoms.coding().periods.len());
            if cells * cells * periods > MOST_PERIOD_TESTS {
                fail!(
                    Limit,
                    "{cells} pre-bins take too long to test in {periods} periods; lower `max_n_prebins`, or give `stable_by` longer periods"
                );
            }
            found = solve(&problem, shape, bins, task.watch)?;
        }
        found.iter_mut().flat_map(|found| &mut found.cuts).for_each(|cut| *cut = boundaries[*cut]);
        Ok(found)
    }
}
