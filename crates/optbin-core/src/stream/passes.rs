//! The job that makes the next pass of each column of a fit.

use serde::{Deserialize, Serialize};

use super::fingerprint::{Fingerprint, row_marks};
use crate::count::{Job, changed};
use crate::data::{Column, DataType, Value, number_text};
use crate::summary::{Accumulator, Partial, Pass};
use crate::target::Target;
use crate::util::{ErrorKind, Result, threads};

#[derive(Serialize, Deserialize)]
pub(crate) struct Passes {
    pub features: Vec<String>,
    pub columns: Vec<ColumnPass>,
}

/// What to count in one column.
#[derive(Serialize, Deserialize)]
pub(crate) struct ColumnPass {
    pub dtype: DataType,
    /// The special words of a column of numbers, which may come as text.
    pub words: Vec<Value>,
    pub pass: Pass,
    /// An empty fingerprint of the kind to keep. Levels are read once and need none.
    pub fingerprint: Option<Fingerprint>,
    /// Whether a limit ends the whole fit, and does not just skip the column.
    pub required: bool,
}

/// How far the count of one column has come.
#[derive(Serialize, Deserialize)]
pub(crate) enum Progress<T> {
    Counted(T, Option<Fingerprint>),
    /// It is past a limit, as this message says, and is no longer counted.
    OverLimit(String),
}

impl Passes {
    /// Sets aside the error of a column that may be skipped, so that the others go on.
    fn skip_if_over_limit<T>(&self, at: usize, result: Result<Progress<T>>) -> Result<Progress<T>> {
        result.or_else(|error| match error.kind() {
            ErrorKind::Limit if !self.columns[at].required => {
                Ok(Progress::OverLimit(error.message().to_owned()))
            }
            _ => Err(error.in_column(&self.features[at])),
        })
    }
}

type Counting<'j> = Progress<Box<dyn Accumulator + 'j>>;

impl Job for Passes {
    const NAME: &str = "passes";
    type State<'j> = Vec<Counting<'j>>;
    type Output = Vec<Progress<Partial>>;

    fn features(&self) -> &[String] {
        &self.features
    }

    fn start(&self) -> Vec<Counting<'_>> {
        let columns = self.columns.iter();
        columns.map(|it| Progress::Counted(it.pass.accumulator(), it.fingerprint.clone())).collect()
    }

    fn add<'j>(
        &'j self,
        states: &mut Vec<Counting<'j>>,
        columns: &[Column],
        target: &Target,
    ) -> Result<()> {
        let marks = row_marks(target);
        let count = |(at, (state, column)): (usize, (&mut Counting, &Column))| {
            let (name, own) = (&self.features[at], &self.columns[at]);
            let add = |column: &Column| {
                let (before, now) = (&own.dtype, column.dtype());
                if !same_keys(before, now) {
                    return Err(changed(format!("its type was {before} and is now {now}")));
                }
                state.add(column, target, &marks)
            };
            if let Err(error) = number_text::as_numbers(column, &own.words, add) {
                *state = self.skip_if_over_limit(at, Err(error.in_column(name)))?;
            }
            Ok(())
        };
        threads::map(states.iter_mut().zip(columns).enumerate(), count).into_iter().collect()
    }

    fn is_spent(states: &Vec<Counting<'_>>) -> bool {
        states.iter().all(|state| matches!(state, Progress::OverLimit(_)))
    }

    fn finish<'j>(&'j self, states: Vec<Counting<'j>>) -> Result<Self::Output> {
        let finish = |(at, state)| match state {
            Counting::Counted(accumulator, fingerprint) => {
                let partial = accumulator.finish().and_then(Partial::compact);
                self.skip_if_over_limit(at, partial.map(|it| Progress::Counted(it, fingerprint)))
            }
            Counting::OverLimit(message) => Ok(Progress::OverLimit(message)),
        };
        threads::map(states.into_iter().enumerate(), finish).into_iter().collect()
    }

    fn merge(&self, a: Self::Output, b: Self::Output) -> Result<Self::Output> {
        let merged = |pair: (Progress<Partial>, Progress<Partial>)| match pair {
            (Progress::Counted(a, first), Progress::Counted(b, second)) => {
                let fingerprint = first.zip(second).map(|(a, b)| a.merge(b)).transpose()?;
                Ok(Progress::Counted(a.merge(b)?, fingerprint))
            }
            (over @ Progress::OverLimit(_), _) | (_, over) => Ok(over),
        };
        let pairs = a.into_iter().zip(b).enumerate();
        pairs.map(|(at, pair)| self.skip_if_over_limit(at, merged(pair))).collect()
    }
}

impl Counting<'_> {
    fn add(&mut self, column: &Column, target: &Target, marks: &[u64]) -> Result<()> {
        let Self::Counted(accumulator, fingerprint) = self else { return Ok(()) };
        for rows in threads::runs(column.len(), threads::MORSEL) {
            if let Some(fingerprint) = fingerprint {
                fingerprint.add(column, marks, rows.clone())?;
            }
            accumulator.add(column, target, rows)?;
        }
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
