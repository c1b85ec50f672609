//! Decides what yields when the limits and constraints can't all be met, and says so.

use super::demands::{Demand, Demands};
use super::scoring::Scoring;
use super::search::Search;
use super::small_groups::with_small_groups;
use crate::engine::stages::Prefix;
use crate::engine::stages::programme::Solution;
use crate::engine::{Bins, Partition, Task};
use crate::options::Trend;
use crate::util::messages::counted;
use crate::util::{Finding, Limit, Result, Status};

/// A partition of ordered cells, with what had to yield for it.
pub(super) struct Found {
    pub solution: Solution,
    pub findings: Vec<Finding>,
    cutoff_yielded: bool,
}

impl Found {
    pub fn into_partition(self, bins: Bins) -> Partition {
        Partition { cutoff_yielded: self.cutoff_yielded, findings: self.findings, ..bins.into() }
    }
}

/// Ordered cells to partition under a trend.
pub(super) struct OrderedCells<'o> {
    pub task: &'o Task<'o>,
    pub prefix: &'o Prefix,
    pub trend: Trend,
    /// Log-likelihood that a cell gains merely by having been ranked on the target.
    pub ranking_nats: f64,
}

impl OrderedCells<'_> {
    /// The best partition under as many of the constraints as can be met. Kept cuts that are lost
    /// are left for the caller to name.
    pub fn partition(&self, wanted: &Demands) -> Result<Found> {
        let (met, mut found) = match self.under(wanted)? {
            Some(found) => (wanted.clone(), found),
            None => self.as_many_as_fit(wanted)?,
        };
        let bins = found.solution.cuts.len() + 1;
        if bins < self.task.options.min_bins {
            for demand in met.list.iter().filter(|demand| !matches!(demand, Demand::Keep(_))) {
                let others = Demands::of(
                    met.list.iter().filter(|other| *other != demand).cloned().collect(),
                );
                if self.under(&others)?.is_some_and(|found| found.solution.cuts.len() + 1 > bins) {
                    let note = format!("{} leaves only {}", demand.shown(), counted(bins, "bin"));
                    found
                        .findings
                        .push(Finding::new(Status::MinBinsYieldedTo(demand.limit()), note));
                }
            }
        }
        Ok(found)
    }

    /// Takes the constraints one by one, and leaves out each that the ones before don't allow.
    fn as_many_as_fit(&self, wanted: &Demands) -> Result<(Demands, Found)> {
        let mut met = Demands::default();
        let (mut best, mut findings) =
            (self.under(&met)?.expect("one bin is always allowed"), Vec::new());
        for demand in &wanted.list {
            met.list.push(demand.clone());
            match self.under(&met)? {
                Some(found) => best = found,
                None => {
                    met.list.pop();
                    let note = format!(
                        "{} yielded: no bins meet it together with the other limits",
                        demand.shown()
                    );
                    let named = !matches!(demand, Demand::Keep(_));
                    findings
                        .extend(named.then(|| Finding::new(Status::Yielded(demand.limit()), note)));
                }
            }
        }
        best.findings.splice(..0, findings);
        Ok((met, best))
    }

    fn under(&self, demands: &Demands) -> Result<Option<Found>> {
        let Self { task, prefix, trend, ranking_nats } = *self;
        let search = Search::new(Scoring { task, prefix, demands });
        let Some(solution) = search.best(trend)? else { return Ok(None) };
        let may_yield = task.options.bin_cutoff.is_none()
            && task.options.max_bins > 1
            && task.options.constraints.strict != Some(true);
        let solution = if may_yield {
            with_small_groups(&search, solution, trend, ranking_nats)?
        } else {
            solution
        };
        let bounds = search.scoring.bounds(&solution.cuts);
        let smallest =
            bounds.array_windows().map(|[from, to]| prefix.rows(*from, *to)).reduce(f64::min);
        let finding = smallest.filter(|rows| bounds.len() > 2 && *rows < task.min_rows).map(|rows| {
            let share = 100.0 * rows / task.rows;
            let note = format!("the default bin_cutoff of 5% yielded to a bin of {share:.2}% that differs beyond chance");
            Finding::new(Status::Yielded(Limit::BinCutoff), note)
        });
        Ok(Some(Found {
            solution,
            cutoff_yielded: finding.is_some(),
            findings: finding.into_iter().collect(),
        }))
    }
}
