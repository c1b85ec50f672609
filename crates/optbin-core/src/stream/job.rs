//! One reading of a table, and its mergeable result over any share of the rows.

use serde::{Deserialize, Serialize};

use super::Worker;
use super::sample::Sample;
use super::trace::Trace;
use crate::error::fail;
use crate::summary::{Partial, Pass};
use crate::target::{Coding, Survey};
use crate::{DataType, Error, ErrorKind, Result, TargetOptions};

/// What to take from one reading of a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) target: TargetOptions,
    pub(super) features: Vec<(String, DataType)>,
    pub(super) work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Work {
    /// Looks at the target, weights and periods.
    Survey,
    /// Draws values from which to lay out buckets.
    Sample,
    /// Makes one pass for each feature.
    Count { survey: Box<Survey>, coding: Coding, orders: Vec<Order> },
}

/// What to count in one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub pass: Pass,
    /// An empty trace of the kind to keep; levels are read once and need none.
    pub trace: Option<Trace>,
    /// Whether a limit ends the whole fit, and does not just skip the column.
    pub required: bool,
}

impl Job {
    /// The features that each batch must bring, in this order, beside the outcome.
    pub fn features(&self) -> impl ExactSizeIterator<Item = &str> {
        self.features.iter().map(|(name, _)| name.as_str())
    }

    /// How many rows are enough, if the job does not need them all. Any rows give the same bins;
    /// rows drawn from all over the table save passes.
    pub fn sample_size(&self) -> Option<usize> {
        matches!(self.work, Work::Sample).then_some(Sample::SIZE)
    }

    /// A worker that has seen no rows.
    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self)
    }

    /// What the job found in both sets of rows.
    ///
    /// # Errors
    /// If the shares are of another job, or take a column that the user named past a limit.
    pub fn merge(&self, a: Share, b: Share) -> Result<Share> {
        let mut merged = Share {
            survey: a.survey.merge(b.survey),
            samples: a.samples.into_iter().zip(b.samples).map(|(a, b)| a.merge(b)).collect(),
            columns: Vec::new(),
        };
        if a.columns.len() != self.orders().len() || b.columns.len() != self.orders().len() {
            fail!(Data, "counts of different passes can't be merged");
        }
        for (at, pair) in a.columns.into_iter().zip(b.columns).enumerate() {
            merged.columns.push(match pair {
                (Ok(a), Ok(b)) => self.survive(at, a.merge(b))?,
                (Err(limit), _) | (_, Err(limit)) => Err(limit),
            });
        }
        Ok(merged)
    }

    pub(super) fn orders(&self) -> &[Order] {
        match &self.work {
            Work::Count { orders, .. } => orders,
            _ => &[],
        }
    }

    /// Sets aside the error of a column that may be skipped, so that the others go on.
    pub(super) fn survive<T>(&self, at: usize, result: Result<T>) -> Result<Limited<T>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(error) if error.kind() == ErrorKind::Limit && !self.orders()[at].required => {
                Ok(Err(PastLimit(error.message().to_owned())))
            }
            Err(error) => Err(error.in_column(&self.features[at].0)),
        }
    }
}

/// What a [`Job`] found in some of the rows. It grows with their levels and gathered
/// values, not with their number.
#[derive(Debug, Serialize, Deserialize)]
pub struct Share {
    pub(super) survey: Survey,
    pub(super) samples: Vec<Sample>,
    pub(super) columns: Vec<Limited<Counted>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Counted {
    pub partial: Partial,
    pub trace: Option<Trace>,
}

impl Counted {
    fn merge(self, other: Self) -> Result<Self> {
        let trace = self.trace.zip(other.trace).map(|(a, b)| a.merge(b)).transpose()?;
        Ok(Self { partial: self.partial.merge(other.partial)?, trace })
    }
}

/// Why a column is no longer counted.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PastLimit(String);

pub(super) type Limited<T> = std::result::Result<T, PastLimit>;

impl PastLimit {
    pub fn into_error(self) -> Error {
        Error::new(ErrorKind::Limit, self.0)
    }
}
