//! The side of a [`Cluster`](crate::count::Cluster) that holds the rows.

use crate::count::{Batches, CountSlots, FirstLook, Job, Order, Scan, pack, unpack};
use crate::scorecard::validation::{CompareScores, CountScores, SurveyScores};
use crate::scorecard::{CountProfile, GatherCodes, NewtonStep, SumMoments};
use crate::stream::{DrawSamples, FindNumbers, Passes};
use crate::util::Result;
use crate::util::error::fail;

/// Calls a generic function with the type of the job that some bytes hold.
macro_rules! by_name {
    ($function:ident($job:expr, $argument:expr)) => {
        by_name!($function, $job, $argument; FirstLook, FindNumbers, DrawSamples, Passes, CountSlots, NewtonStep, CountScores, SurveyScores, CompareScores, GatherCodes, SumMoments, CountProfile)
    };
    ($function:ident, $job:expr, $argument:expr; $($type:ty),*) => {
        match unpack::<String>($job)?.as_str() {
            $(<$type>::NAME => $function::<$type>($job, $argument),)*
            name => fail!(Data, "there is no job `{name}`"),
        }
    };
}

/// Runs a job over the batches that this machine holds.
///
/// # Errors
/// If the job comes from another release, or fails on these rows.
pub fn work(job: &[u8], batches: &dyn Batches) -> Result<Vec<u8>> {
    fn of<J: Job>(job: &[u8], batches: &dyn Batches) -> Result<Vec<u8>> {
        let (_, order): (String, Order<J>) = unpack(job)?;
        let order = order.borrowed();
        let scan = Scan { columns: &order.columns(), step: J::NAME, rows: None, sample: None };
        pack(&order.work(batches, &scan)?)
    }
    by_name!(of(job, batches))
}

/// Merges one or more results of [`work`] or of this function.
///
/// # Errors
/// If there is none, or together they take a column that the user named past a limit.
pub fn merge(job: &[u8], results: &mut dyn Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
    fn of<J: Job>(job: &[u8], results: &mut dyn Iterator<Item = Vec<u8>>) -> Result<Vec<u8>> {
        let (_, order): (String, Order<J>) = unpack(job)?;
        let (order, mut results) = (order.borrowed(), results.map(|bytes| unpack(&bytes)));
        let Some(first) = results.next() else { fail!(Data, "there is no result to merge") };
        pack(&results.try_fold(first?, |all, more| order.merge(all, more?))?)
    }
    by_name!(of(job, results))
}
