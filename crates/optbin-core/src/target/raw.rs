//! One batch of target, weight and period values, read but not yet coded.

use std::ops::Range;
use std::sync::OnceLock;

use super::labels::Labels;
use super::numbers::{NumberReader, of_numbers};
use super::stats::{NumericRange, TargetStats};
use super::{Coding, LazyTarget, Target, TargetKind, TargetOptions};
use crate::data::{Column, DataType, Value};
use crate::util::error::fail;
use crate::util::limits::{MAX_CLASSES, MAX_PERIODS};
use crate::util::messages::some_of;
use crate::util::threads::MORSEL;
use crate::util::{Error, ErrorKind, Result, threads};

/// The columns that say what happened to each row, each with its name.
#[derive(Clone)]
pub struct Outcome<'a> {
    /// The target.
    pub target: (String, Column<'a>),
    /// Row weights.
    pub weights: Option<(String, Column<'a>)>,
    /// Period labels, for counts per period.
    pub periods: Option<(String, Column<'a>)>,
}

impl<'a> Outcome<'a> {
    /// A target alone.
    pub fn new(name: &str, values: impl Into<Column<'a>>) -> Self {
        Self { target: (name.to_owned(), values.into()), weights: None, periods: None }
    }

    /// Adds row weights.
    #[must_use]
    pub fn weighted(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        Self { weights: Some((name.to_owned(), values.into())), ..self }
    }

    /// Adds period labels.
    #[must_use]
    pub fn by_period(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        Self { periods: Some((name.to_owned(), values.into())), ..self }
    }
}

enum Response<'a> {
    Classes(Labels),
    Amounts(Column<'a>),
}

/// The values of an [`Outcome`]. Numbers stay where they are, as reading them twice is quicker
/// than a copy.
pub struct RawTarget<'a> {
    name: String,
    rows: usize,
    response: Response<'a>,
    weights: Option<Column<'a>>,
    /// What the amounts and the weights hold.
    of_numbers: TargetStats,
    periods: Option<(String, Labels)>,
    keeps_unknown: bool,
}

impl<'a> RawTarget<'a> {
    /// Reads one batch.
    ///
    /// # Errors
    /// If the lengths differ, a type doesn't suit, or there are too many classes or periods.
    pub fn new(outcome: &Outcome<'a>, options: &TargetOptions) -> Result<Self> {
        let (name, target) = &outcome.target;
        for (other, column) in outcome.weights.iter().chain(&outcome.periods) {
            if column.len() != target.len() {
                let (own, wanted) = (column.len(), target.len());
                fail!(
                    Data,
                    "`{other}` has {own} rows but the target `{name}` has {wanted}; give one value per row"
                );
            }
        }
        let mut response = if options.kind == TargetKind::Continuous {
            Response::Amounts(of_numbers(&outcome.target, "a continuous target")?.clone())
        } else {
            let advice = "pass target_type=\"continuous\" for an amount";
            Response::Classes(labels(&outcome.target, MAX_CLASSES, "target", advice)?)
        };
        let weights = outcome.weights.as_ref().map(|named| of_numbers(named, "weights").cloned());
        let periods = outcome.periods.as_ref().map(|named| {
            let advice = "use coarser periods, such as months";
            Ok((named.0.clone(), labels(named, MAX_PERIODS, "period column", advice)?))
        });
        let (weights, mut periods) = (weights.transpose()?, periods.transpose()?);
        let of_numbers = stats_of_numbers(&response, outcome.weights.as_ref());
        let counted =
            of_numbers.weights.as_ref().map_or(0, |(_, range)| range.count + range.unusable);
        if let Some(weights) = weights.as_ref().filter(|_| counted < target.len() as u64) {
            let mut reader = NumberReader::new(weights);
            for rows in threads::runs(weights.len(), MORSEL) {
                let (first, weights) = (rows.start, reader.read(rows));
                periods.iter_mut().for_each(|(_, periods)| periods.drop_weightless(first, weights));
                if let Response::Classes(classes) = &mut response {
                    classes.drop_weightless(first, weights);
                }
            }
        }
        let (rows, keeps_unknown) = (target.len(), options.keeps_unknown);
        Ok(Self { name: name.clone(), rows, response, weights, of_numbers, periods, keeps_unknown })
    }

    /// What the batch holds.
    pub fn stats(&self) -> TargetStats {
        let mut stats = TargetStats {
            target: self.name.clone(),
            rows: self.rows as u64,
            ..self.of_numbers.clone()
        };
        if let Response::Classes(classes) = &self.response {
            stats.classes = classes.into();
        }
        stats.periods = self.periods.as_ref().map(|(name, periods)| (name.clone(), periods.into()));
        stats
    }

    /// Codes the batch.
    ///
    /// # Errors
    /// If the batch holds a class, a period or a weight that was not in the statistics behind the coding.
    pub fn encode(self, coding: Coding) -> Result<Target> {
        self.encode_labels(coding).map(LazyTarget::into_whole)
    }

    /// As [`RawTarget::encode`], but leaves the weights and the amounts for later.
    pub(super) fn encode_labels(self, coding: Coding) -> Result<LazyTarget<'a>> {
        let unknown = |name: &str, value: Value, known: &[Value]| {
            let known = some_of(known.iter().map(Value::quoted));
            let message =
                format!("{} is not one of the values of the fit ({known})", value.quoted());
            Error::new(ErrorKind::Target, message).in_column(name)
        };
        let of_null = |known: &[Value]| if self.keeps_unknown { known.len() as u16 } else { 0 };
        let (classes, amounts) = match self.response {
            Response::Classes(classes) => {
                let known = &coding.info.classes;
                let positions = classes.positions_in(known, of_null(known));
                (positions.map_err(|value| unknown(&self.name, value, known))?, None)
            }
            Response::Amounts(amounts) => (Vec::new(), Some(amounts)),
        };
        let periods = self.periods.map(|(name, periods)| {
            periods
                .positions_in(&coding.periods, of_null(&coding.periods))
                .map_err(|value| unknown(&name, value, &coding.periods))
        });
        let periods = periods.transpose()?;
        let (labels, whole) = (Target::of_labels(coding, classes, periods), OnceLock::new());
        Ok(LazyTarget { rows: self.rows, labels, numbers: [self.weights, amounts], whole })
    }
}

/// The statistics of the amounts and the weights, taken while each run of rows is in the cache.
fn stats_of_numbers(response: &Response, weights: Option<&(String, Column)>) -> TargetStats {
    let (classes, amounts) = match response {
        Response::Classes(classes) => (Some(classes), None),
        Response::Amounts(amounts) => (None, Some(amounts)),
    };
    let columns = [weights.map(|(_, weights)| weights), amounts];
    let Some(rows) = columns.iter().flatten().map(|column| column.len()).next() else {
        return TargetStats::default();
    };
    // The name is there even if no row is.
    let weights = weights.map(|(name, _)| (name.clone(), NumericRange::default()));
    let none = TargetStats { weights, ..Default::default() };
    // Weights alone are best read within the first-level cache. Magnitudes cost much per run.
    let size = if amounts.is_some() { MORSEL } else { 1 << 11 };
    let start = || (columns.map(|column| column.map(NumberReader::new)), none.clone());
    let add = |(readers, all): &mut ([Option<NumberReader>; 2], TargetStats), own: Range<usize>| {
        for first in own.clone().step_by(size) {
            let rows = first..own.end.min(first + size);
            let [weights, amounts] =
                readers.each_mut().map(|it| Some(it.as_mut()?.read(rows.clone())));
            all.add_numbers(amounts, weights, classes, first);
        }
    };
    let shares = threads::fold(threads::runs(rows, MORSEL), start, add).into_iter();
    shares.map(|(_, stats)| stats).reduce(TargetStats::merge).unwrap_or(none)
}

fn labels(
    (name, column): &(String, Column),
    most: usize,
    role: &str,
    advice: &str,
) -> Result<Labels> {
    if let DataType::Other(dtype) = column.dtype() {
        let message = format!("a {role} can't be of type {dtype}; {}", column.dtype().remedy());
        return Err(Error::new(ErrorKind::Type, message).in_column(name));
    }
    Labels::read(column, most).map_err(|values| {
        let examples = some_of(values.iter().take(3).map(Value::quoted));
        let message =
            format!("the {role} has over {most} distinct values, such as {examples}; {advice}");
        Error::new(ErrorKind::Target, message).in_column(name)
    })
}
