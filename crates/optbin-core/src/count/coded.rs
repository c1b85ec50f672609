//! Runs jobs on a table whose outcome has been checked and coded once for all of them.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::table::outcome;
use super::{Batches, Clusters, Job, Scan, Source, Table, pack, unpack};
use crate::data::Column;
use crate::fit::same_length;
use crate::model::{Model, Origin};
use crate::target::{
    Coding, LazyTarget, RawTarget, Target, TargetOptions, TargetStats, WeightType,
};
use crate::util::error::fail;
use crate::util::messages::counted;
use crate::util::{Error, ErrorKind, Result};

/// A table that is ready for jobs.
pub(crate) struct CodedTable<'t> {
    pub table: &'t Table<'t>,
    reader: OutcomeReader,
    /// The coded outcome of all rows, if they are in memory.
    target: Option<LazyTarget<'t>>,
}

/// How to read and code the outcome of a batch.
#[derive(Clone, Serialize, Deserialize)]
struct OutcomeReader {
    /// The names of the target, the weights and the periods.
    roles: [Option<String>; 3],
    options: TargetOptions,
    /// What the first look found. Rows with no outcome need none.
    stats: Option<TargetStats>,
    /// `None` during the first look.
    coding: Option<Coding>,
}

impl<'t> CodedTable<'t> {
    /// Reads the table's outcome as `options` asks.
    pub fn new(table: &'t Table, options: TargetOptions) -> Result<Self> {
        let options = match table.target() {
            Some(_) => options,
            // With no outcome there is no test that the kind of weights could mislead.
            None => TargetOptions {
                or_counts: true,
                keeps_unknown: options.keeps_unknown,
                ..Coding::of_bare_rows().info.options(options.weight_type)
            },
        };
        let reader =
            OutcomeReader { roles: table.role_names(), options, stats: None, coding: None };
        let mut coded = Self { table, reader, target: None };
        let coding = if let Source::Memory = table.source {
            let roles = table.roles.iter().flatten().map(|role| role.values.clone());
            let rows = table.columns.first().map_or(0, |(_, column)| column.len());
            let outcome = outcome(&coded.reader.roles, roles, rows);
            coded.target.insert(LazyTarget::new(&outcome, &coded.reader.options)?).coding().clone()
        } else if table.roles.iter().all(Option::is_none) {
            Coding::of_bare_rows()
        } else {
            let (stats, ()) = coded.scan(&FirstLook, "first look")?;
            coded.reader.stats.insert(stats).coding(&coded.reader.options)?
        };
        coded.reader.coding = Some(coding);
        Ok(coded)
    }

    /// Reads the table's outcome as a model's fit read its own.
    pub fn like(table: &'t Table, model: &Model, origin: &Origin) -> Result<Self> {
        Self::new(table, model.target()?.options(table.weight_type.unwrap_or(origin.weight_type)))
    }

    /// What a fit on these rows remembers, so that later calls find and read the same columns.
    pub fn origin(&self, before: &Origin) -> Origin {
        let [target, weights, periods] =
            self.table.roles.each_ref().map(|role| role.as_ref()?.name.clone());
        let (weighted, options) = (self.table.weights().is_some(), &self.reader.options);
        let weight_type = match options.weight_type {
            _ if self.coding().sampling => WeightType::Sampling,
            WeightType::Auto if weighted && options.or_counts => WeightType::Frequency,
            given => given,
        };
        let periods = periods.or_else(|| before.periods.clone());
        let periods = periods.or_else(|| self.table.periods().map(|_| String::new()));
        Origin { target, weights, weighted, weight_type, periods, ..before.clone() }
    }

    /// The rows of each cluster, if the table has clusters.
    pub fn clusters(&self) -> Result<Option<Clusters>> {
        let Some((name, column)) = &self.table.clusters else { return Ok(None) };
        let target = self.require_memory(&[] as &[&str])?.1;
        Clusters::new(column, target).map(Some).map_err(|error| error.in_column(name))
    }

    pub fn coding(&self) -> &Coding {
        self.reader.coding.as_ref().expect("`new` settled the coding")
    }

    /// The outcome, if the rows are in memory.
    pub fn lazy_target(&self) -> Option<&LazyTarget<'t>> {
        self.target.as_ref()
    }

    /// The columns of some features with the coded outcome, if the rows are in memory.
    pub fn in_memory(
        &self,
        features: &[impl AsRef<str>],
    ) -> Result<Option<(Vec<Column<'t>>, &Target)>> {
        let Some(target) = self.lazy_target().map(LazyTarget::whole) else { return Ok(None) };
        let columns = self.table.pick(features)?;
        check_lengths(features, &columns, target).map(|()| Some((columns, target)))
    }

    /// As [`CodedTable::in_memory`], for calls that have no other way to read the rows.
    pub fn require_memory(
        &self,
        features: &[impl AsRef<str>],
    ) -> Result<(Vec<Column<'t>>, &Target)> {
        match self.in_memory(features)? {
            Some(found) => Ok(found),
            None => fail!(Type, "this call needs its rows in memory; collect them, or a sample"),
        }
    }

    /// What the job finds in all rows. `step` names the reading in a report of progress.
    pub fn run<J: Job>(&self, job: &J, step: &str) -> Result<J::Output> {
        self.table.watch.check()?;
        if let Some((columns, target)) = self.in_memory(job.features())? {
            let mut state = job.start();
            job.add(&mut state, &columns, target)?;
            return job.finish(state);
        }
        let (stats, output) = self.scan(job, step)?;
        match &self.reader.stats {
            _ if job.sample_size().is_some() || stats.is_cut_short() => {}
            Some(first) => same_outcomes(first, &stats)?,
            None => drop(stats.coding(&self.reader.options)?),
        }
        Ok(output)
    }

    fn scan<J: Job>(&self, job: &J, step: &str) -> Result<(TargetStats, J::Output)> {
        let order = Order { job, reader: self.reader.clone() };
        let rows = self.reader.stats.as_ref().map(TargetStats::rows);
        let scan = Scan { columns: &order.columns(), step, rows, sample: job.sample_size() };
        match self.table.source {
            Source::Batches(batches) => order.work(batches, &scan),
            Source::Cluster(cluster) => unpack(&cluster.run(&scan, &pack(&(J::NAME, &order))?)?),
            Source::Memory => unreachable!("rows in memory are one batch, which needs no scan"),
        }
    }
}

/// A job with all that a worker must know to run it. `R` is the job or a reference to it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order<R> {
    job: R,
    reader: OutcomeReader,
}

impl<R> Order<R> {
    pub fn borrowed(&self) -> Order<&R> {
        Order { job: &self.job, reader: self.reader.clone() }
    }
}

impl<J: Job> Order<&J> {
    /// The columns of the roles, and then those of the job.
    pub fn columns(&self) -> Vec<String> {
        self.reader.roles.iter().flatten().chain(self.job.features()).cloned().collect()
    }

    /// Runs the job over some batches, and describes their outcomes.
    pub fn work(&self, batches: &dyn Batches, scan: &Scan) -> Result<(TargetStats, J::Output)> {
        let (job, OutcomeReader { roles, options, stats: first, coding }) =
            (self.job, &self.reader);
        let (mut state, mut stats) = (job.start(), TargetStats::default());
        batches.read(scan, &mut |batch| {
            let (of_roles, columns) = batch.split_at(roles.iter().flatten().count());
            let rows = batch.first().map_or(0, Column::len);
            let raw = RawTarget::new(&outcome(roles, of_roles.iter().cloned(), rows), options)?;
            let found = raw.stats();
            if first.as_ref().is_some_and(|first| !first.could_hold(&found)) {
                return Err(changed("the target, weights or periods have new values"));
            }
            if let Some(coding) = coding {
                let target = raw.encode(coding.clone())?;
                check_lengths(job.features(), columns, &target)?;
                job.add(&mut state, columns, &target)?;
            }
            stats = std::mem::take(&mut stats).merge(found);
            if J::is_spent(&state) {
                stats.cut_short();
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((stats, job.finish(state)?))
    }

    /// The result of [`Order::work`] for both sets of rows.
    pub fn merge(
        &self,
        a: (TargetStats, J::Output),
        b: (TargetStats, J::Output),
    ) -> Result<(TargetStats, J::Output)> {
        Ok((a.0.merge(b.0), self.job.merge(a.1, b.1)?))
    }
}

/// The job that reads no feature, since every scan describes the outcome anyway.
#[derive(Serialize, Deserialize)]
pub(crate) struct FirstLook;

impl Job for FirstLook {
    const NAME: &str = "first look";
    type State<'j> = ();
    type Output = ();

    fn features(&self) -> &[String] {
        &[]
    }

    fn start(&self) {}

    fn add(&self, (): &mut (), _: &[Column], _: &Target) -> Result<()> {
        Ok(())
    }

    fn finish(&self, (): ()) -> Result<()> {
        Ok(())
    }

    fn merge(&self, (): (), (): ()) -> Result<()> {
        Ok(())
    }
}

fn check_lengths(features: &[impl AsRef<str>], columns: &[Column], target: &Target) -> Result<()> {
    features.iter().zip(columns).try_for_each(|(name, column)| {
        same_length(column, target.len()).map_err(|error| error.in_column(name.as_ref()))
    })
}

/// Refuses a pass whose rows have other outcomes than those of the first.
fn same_outcomes(first: &TargetStats, now: &TargetStats) -> Result<()> {
    if first.rows() != now.rows() {
        let [first, now] = [first, now].map(|stats| counted(stats.rows(), "row"));
        return Err(changed(format!("it had {first} and now has {now}")));
    }
    if !first.agrees_with(now) {
        return Err(changed("the target, weights or periods differ"));
    }
    Ok(())
}

/// The error for a source that did not give the same rows twice.
pub(crate) fn changed(how: impl std::fmt::Display) -> Error {
    let message = format!(
        "the data changed between two passes: {how}. Read files that nothing writes to, and \
         save the result of a query that samples, draws random numbers or sums floats first"
    );
    Error::new(ErrorKind::Data, message)
}
