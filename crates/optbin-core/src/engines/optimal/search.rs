//! Chooses a shape, and runs the programme over candidate cuts until no better ones are found.

use super::candidates;
use crate::binning::Finding;
use crate::stages::Prefix;
use crate::stages::programme::{Problem, Segment, Solution, beats, solve};
use crate::{Bins, Partition, Result, Task, Trend};

/// A turn, or a bin under the default size, must gain this much log-likelihood. Chosen on
/// held-out rows.
pub(super) const EVIDENCE_NATS: f64 = 6.0;
/// Up to this many cells, every boundary is a candidate.
const FEW_CELLS: usize = 64;

pub(super) struct Found {
    cuts: Vec<usize>,
    small_bin: Option<f64>,
}

impl Found {
    pub fn into_partition(self, bins: impl FnOnce(Vec<usize>) -> Bins) -> Partition {
        let finding = self.small_bin.map(|share| {
            let note = format!("the default bin_cutoff of 5% yielded to a bin of {:.2}% that differs beyond chance", 100.0 * share);
            Finding::new("bin_cutoff_yielded", note)
        });
        Partition {
            cutoff_yielded: finding.is_some(),
            findings: finding.into_iter().collect(),
            ..bins(self.cuts).into()
        }
    }
}

pub(super) struct Search<'s> {
    pub task: &'s Task<'s>,
    pub prefix: &'s Prefix,
    /// Log-likelihood that each cell of a small bin gains merely by having been ranked.
    pub ranking_nats: f64,
}

impl<'s> Search<'s> {
    pub fn new(task: &'s Task<'s>, prefix: &'s Prefix) -> Self {
        Self { task, prefix, ranking_nats: 0.0 }
    }

    pub fn best(&self, trend: Trend) -> Result<Found> {
        let cuts = match trend {
            Trend::Monotonic => self.best_of(&[Trend::Ascending, Trend::Descending])?,
            Trend::Auto => {
                let monotone = self.best_of(&[Trend::Ascending, Trend::Descending])?;
                let turning = self.best_of(&[Trend::Peak, Trend::Valley])?;
                let gain = self.log_likelihood(&turning) - self.log_likelihood(&monotone);
                if gain > EVIDENCE_NATS { turning } else { monotone }
            }
            shape => self.best_of(&[shape])?,
        };
        let options = self.task.options;
        if cuts.is_empty() && options.bin_cutoff.is_none() && options.max_bins > 1 {
            return Ok(self.small_bin(trend));
        }
        Ok(Found { cuts, small_bin: None })
    }

    fn best_of(&self, shapes: &[Trend]) -> Result<Vec<usize>> {
        let mut best = None;
        for shape in shapes {
            best = self.better(best, self.polished(*shape)?);
        }
        Ok(best.map_or_else(Vec::new, |solution| solution.cuts))
    }

    /// Reaching `min_bins` comes first, then the score.
    fn better(&self, first: Option<Solution>, second: Option<Solution>) -> Option<Solution> {
        let reach = |solution: &Solution| (solution.cuts.len() + 1).min(self.task.options.min_bins);
        match (first, second) {
            (Some(a), Some(b))
                if reach(&b) > reach(&a) || (reach(&b) == reach(&a) && beats(b.score, a.score)) =>
            {
                Some(b)
            }
            (first, second) => first.or(second),
        }
    }

    fn polished(&self, shape: Trend) -> Result<Option<Solution>> {
        let cells = self.prefix.len();
        match self.task.options.max_n_prebins {
            Some(prebins) if prebins < cells => {
                return self.over(candidates::quantiles(self.prefix, prebins), shape);
            }
            None if cells > FEW_CELLS => {}
            _ => return self.over((1..cells).collect(), shape),
        }
        let mut best = self.over(candidates::seeds(self, shape), shape)?;
        for _ in 0..8 {
            let Some(last) = best.clone() else { break };
            best = self.better(best, self.over(candidates::around(self, &last.cuts), shape)?);
            if best.as_ref() == Some(&last) {
                break;
            }
        }
        Ok(best)
    }

    /// The best partition whose cuts are among `cuts`.
    fn over(&self, mut cuts: Vec<usize>, shape: Trend) -> Result<Option<Solution>> {
        let (task, cells) = (self.task, self.prefix.len());
        cuts.retain(|cut| {
            (1..cells).contains(cut)
                && self.prefix.rows(0, *cut).min(self.prefix.rows(*cut, cells)) >= task.min_rows
        });
        cuts.extend([0, cells]);
        cuts.sort_unstable();
        cuts.dedup();
        let most = task
            .options
            .max_bins
            .min(cuts.len() - 1)
            .min((task.rows / task.min_rows) as usize)
            .max(1);
        let least = task.options.min_bins.min(most);
        let run = |bins: std::ops::RangeInclusive<usize>| {
            solve(
                &Candidates {
                    search: self,
                    boundaries: &cuts,
                    bins: bins.end() + task.reserved_bins,
                },
                shape,
                bins,
                task.watch,
            )
        };
        let mut best = None;
        if task.measure.smoothing() == 0.0 {
            best = run(least..=most)?;
        } else {
            // Smoothed shares depend on the number of bins, so each number is its own problem.
            for count in 1..=most {
                best = self.better(
                    best,
                    run(count..=count)?.filter(|found| found.cuts.len() + 1 == count),
                );
            }
        }
        Ok(best.map(|found| Solution {
            cuts: found.cuts.iter().map(|at| cuts[*at]).collect(),
            ..found
        }))
    }

    #[inline]
    pub fn segment(&self, from: usize, to: usize, bins: usize) -> Segment {
        let measure = &self.task.measure;
        self.prefix.with_lanes(from, to, |lanes| {
            let last = measure.evidence(lanes, measure.outputs() - 1, bins);
            let others: f64 = (0..measure.outputs() - 1)
                .map(|output| measure.evidence(lanes, output, bins).iv)
                .sum();
            Segment { score: last.iv + others, level: last.woe }
        })
    }

    fn log_likelihood(&self, cuts: &[usize]) -> f64 {
        let ends = cuts.iter().copied().chain([self.prefix.len()]);
        let bins = [0].iter().chain(cuts).zip(ends);
        bins.map(|(from, to)| {
            self.prefix.with_lanes(*from, to, |lanes| self.task.measure.log_likelihood(lanes))
        })
        .sum()
    }

    /// The one cut, if any, that sets a bin under the default size apart beyond chance.
    fn small_bin(&self, trend: Trend) -> Found {
        let (cells, bins) = (self.prefix.len(), 2 + self.task.reserved_bins);
        let smaller = |cut: usize| self.prefix.rows(0, cut).min(self.prefix.rows(cut, cells));
        let allowed = |cut: &usize| {
            smaller(*cut) >= self.task.options.min_count as f64
                && trend.holds(&[
                    self.segment(0, *cut, bins).level,
                    self.segment(*cut, cells, bins).level,
                ])
        };
        let gain = |cut: usize| {
            self.log_likelihood(&[cut]) - self.ranking_nats * (cut.min(cells - cut) - 1) as f64
        };
        let tried: Vec<_> = (1..cells).filter(allowed).map(|cut| (gain(cut), cut)).collect();
        // The best of many cuts gains more by chance than one cut does.
        let bar = self.log_likelihood(&[]) + EVIDENCE_NATS + 0.5 * (tried.len() as f64).ln();
        let best = tried
            .into_iter()
            .reduce(|a, b| if b.0 > a.0 { b } else { a })
            .filter(|(gain, _)| *gain > bar);
        let small_bin = best.map(|(_, cut)| smaller(cut)).filter(|rows| *rows < self.task.min_rows);
        Found {
            cuts: best.iter().map(|(_, cut)| *cut).collect(),
            small_bin: small_bin.map(|rows| rows / self.task.rows),
        }
    }
}

/// The programme's view of the cells between some boundaries.
struct Candidates<'c> {
    search: &'c Search<'c>,
    boundaries: &'c [usize],
    bins: usize,
}

impl Problem for Candidates<'_> {
    fn cells(&self) -> usize {
        self.boundaries.len() - 1
    }

    #[inline]
    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let lone = from == 0 && to == self.cells();
        let (from, to) = (self.boundaries[from], self.boundaries[to]);
        (lone || self.search.prefix.rows(from, to) >= self.search.task.min_rows)
            .then(|| self.search.segment(from, to, self.bins))
    }
}
