//! Fits a table that is read in batches, with the bins that it would get in memory.
//!
//! A [`StreamFit`] hands out one [`Job`] at a time. Whoever holds some of the rows feeds them to
//! the job's [`Worker`]; the resulting [`Share`]s are merged in any order and handed back. Jobs
//! and shares are serde types, so the rows may lie on other machines.
//!
//! ```
//! use optbin_core::stream::StreamFit;
//! use optbin_core::{Column, DataType, Outcome, Request, TargetOptions, Watch};
//!
//! let age: Vec<f64> = (0..1000).map(|row| f64::from(20 + row % 50)).collect();
//! let bad: Vec<bool> = (0..1000).map(|row| row / 50 < if row % 50 < 10 { 8 } else { 2 }).collect();
//!
//! let schema = vec![("age".to_owned(), DataType::Float)];
//! let mut fit = StreamFit::new(schema, Request::default(), TargetOptions::default())?;
//! while let Some(job) = fit.next_job() {
//!     let mut worker = job.worker();
//!     for (age, bad) in age.chunks(300).zip(bad.chunks(300)) {
//!         let columns: Vec<Column> = job.features().map(|_| age.into()).collect();
//!         worker.add(&Outcome::new("bad", bad), &columns)?;
//!     }
//!     fit.absorb(&job, worker.finish()?, &Watch::default())?;
//! }
//! assert_eq!(fit.finish()?.binning("age")?.cuts(), [29.into()]);
//! # Ok::<(), optbin_core::Error>(())
//! ```

mod fit;
mod job;
mod recount;
mod sample;
mod trace;
mod worker;

pub use fit::StreamFit;
pub use job::{Job, Share};
pub use recount::Batches;
pub use worker::Worker;

use crate::target::Survey;
use crate::wording::counted;
use crate::{Error, ErrorKind, Result};

/// Refuses a pass whose rows have other outcomes than those of the first.
fn same_outcomes(first: &Survey, now: &Survey) -> Result<()> {
    if first.rows() != now.rows() {
        let [first, now] = [first, now].map(|survey| counted(survey.rows(), "row"));
        return Err(changed(format!("it had {first} and now has {now}")));
    }
    if !first.agrees_with(now) {
        return Err(changed("the target, weights or periods differ"));
    }
    Ok(())
}

/// The error for a source that did not give the same rows twice.
fn changed(how: impl std::fmt::Display) -> Error {
    let message = format!(
        "the data changed between two passes: {how}. Read files that nothing writes to, and \
         save the result of a query that samples, draws random numbers or sums floats first"
    );
    Error::new(ErrorKind::Data, message)
}
