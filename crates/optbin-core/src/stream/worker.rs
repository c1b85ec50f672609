//! Feeds batches of rows to the accumulators of a job.

use super::changed;
use super::job::{Counted, Job, Limited, Share, Work};
use super::sample::Sample;
use super::trace::{Trace, row_marks};
use crate::error::fail;
use crate::study::same_length;
use crate::summary::{Accumulator, Partial};
use crate::target::{Reading, Survey};
use crate::{Column, DataType, Outcome, Result, Target, threads};

/// Counts batches of rows for one [`Job`], a column to a thread.
pub struct Worker<'j> {
    job: &'j Job,
    survey: Survey,
    samples: Vec<Sample>,
    columns: Vec<Limited<Counting<'j>>>,
}

struct Counting<'j> {
    accumulator: Box<dyn Accumulator + 'j>,
    trace: Option<Trace>,
}

impl<'j> Worker<'j> {
    pub(super) fn new(job: &'j Job) -> Self {
        let sampled = if job.sample_size().is_some() { job.features.len() } else { 0 };
        let columns = job.orders().iter().map(|order| {
            Ok(Counting { accumulator: order.pass.accumulator(), trace: order.trace.clone() })
        });
        let samples = vec![Sample::default(); sampled];
        Self { job, survey: Survey::default(), samples, columns: columns.collect() }
    }

    /// Counts one batch, with a column for each of [`Job::features`].
    ///
    /// # Errors
    /// If the outcome can't be read, the batch can't be of the table that earlier jobs read, or it
    /// takes a column that the user named past a limit.
    pub fn add(&mut self, outcome: &Outcome, columns: &[Column]) -> Result<()> {
        let job = self.job;
        if columns.len() != job.features.len() {
            fail!(Data, "a batch has {} features, not {}", columns.len(), job.features.len());
        }
        for ((name, dtype), column) in job.features.iter().zip(columns) {
            if !same_keys(dtype, column.dtype()) {
                let how = format!("its type was {dtype} and is now {}", column.dtype());
                return Err(changed(how).in_column(name));
            }
        }
        self.samples.iter_mut().zip(columns).for_each(|(sample, column)| sample.add(column));
        let reading = Reading::new(outcome, &job.target)?;
        let found = reading.survey();
        if let Work::Count { survey, coding, .. } = &job.work {
            if !survey.could_hold(&found) {
                return Err(changed("the target, weights or periods have new values"));
            }
            self.count(columns, &reading.encode(coding.clone())?)?;
        }
        self.survey = std::mem::take(&mut self.survey).merge(found);
        Ok(())
    }

    fn count(&mut self, columns: &[Column], target: &Target) -> Result<()> {
        let (job, marks) = (self.job, row_marks(target));
        let count = |(at, (state, column)): (usize, (&mut Limited<Counting>, &Column))| {
            if let Ok(counting) = state
                && let Err(limit) = job.survive(at, counting.add(column, target, &marks))?
            {
                *state = Err(limit);
            }
            Ok(())
        };
        threads::map(self.columns.iter_mut().zip(columns).enumerate(), count).into_iter().collect()
    }

    /// Whether every column is past a limit, so that further rows need not be read.
    pub fn is_spent(&self) -> bool {
        !self.columns.is_empty() && self.columns.iter().all(Limited::is_err)
    }

    /// What the batches held.
    ///
    /// # Errors
    /// If they take a column that the user named past a limit.
    pub fn finish(self) -> Result<Share> {
        let finish = |(at, state): (usize, Limited<Counting>)| match state {
            Ok(Counting { accumulator, trace }) => {
                let partial = accumulator.finish().and_then(Partial::compact);
                self.job.survive(at, partial.map(|partial| Counted { partial, trace }))
            }
            Err(limit) => Ok(Err(limit)),
        };
        let columns = threads::map(self.columns.into_iter().enumerate(), finish);
        let columns = columns.into_iter().collect::<Result<_>>()?;
        Ok(Share { survey: self.survey, samples: self.samples, columns })
    }
}

impl Counting<'_> {
    fn add(&mut self, column: &Column, target: &Target, marks: &[u64]) -> Result<()> {
        same_length(column, target)?;
        for rows in threads::runs(column.len(), threads::MORSEL) {
            if let Some(trace) = &mut self.trace {
                trace.add(column, marks, rows.clone())?;
            }
            self.accumulator.add(column, target, rows)?;
        }
        self.accumulator.end_batch();
        Ok(())
    }
}

/// Whether equal keys stand for equal values. A time zone only says how to show them.
fn same_keys(a: &DataType, b: &DataType) -> bool {
    match (a, b) {
        (DataType::Timestamp(unit, _), DataType::Timestamp(other, _)) => {
            unit == other && a.matches(b)
        }
        _ => a == b,
    }
}
