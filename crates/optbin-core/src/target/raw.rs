//! One batch of target, weight and period values, read but not yet coded.

use std::ops::Range;

use super::labels::Labels;
use super::magnitudes::Magnitudes;
use super::stats::{ClassWeights, NumericRange, TargetStats};
use super::{Coding, Target, TargetKind, TargetOptions};
use crate::data::keys::{KeyReader, key_float};
use crate::data::{Column, DataType, Value};
use crate::util::error::fail;
use crate::util::limits::{MAX_CLASSES, MAX_PERIODS};
use crate::util::messages::some_of;
use crate::util::simd::vectorised;
use crate::util::threads::{MORSEL, Share, Shares};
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
            for rows in threads::runs(weights.len(), MORSEL) {
                let (first, weights) = (rows.start, read(weights, rows));
                periods
                    .iter_mut()
                    .for_each(|(_, periods)| periods.drop_weightless(first, &weights));
                if let Response::Classes(classes) = &mut response {
                    classes.drop_weightless(first, &weights);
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
        let unknown = |name: &str, value: Value, known: &[Value]| {
            let known = some_of(known.iter().map(Value::quoted));
            let message =
                format!("{} is not one of the values of the fit ({known})", value.quoted());
            Error::new(ErrorKind::Target, message).in_column(name)
        };
        let of_null = |known: &[Value]| if self.keeps_unknown { known.len() as u16 } else { 0 };
        let units = coding.units;
        let raw = self.weights.as_ref();
        let (weights, squares) = match raw {
            None => (None, None),
            Some(raw) if coding.sampling => {
                let [weights, squares] = lanes(self.rows, |rows, [weights, squares]| {
                    let raw = read(raw, rows);
                    in_units(&raw, 1, units.weight, weights);
                    in_units(&raw, 2, units.square, squares);
                });
                (Some(weights), Some(squares))
            }
            Some(raw) => {
                let write =
                    |rows, weights: &mut _| in_units(&read(raw, rows), 1, units.weight, weights);
                (Some(threads::filled(self.rows, write)), None)
            }
        };
        let (classes, sums) = match self.response {
            Response::Classes(classes) => {
                let known = &coding.info.classes;
                (
                    classes
                        .positions_in(known, of_null(known))
                        .map_err(|value| unknown(&self.name, value, known))?,
                    None,
                )
            }
            Response::Amounts(amounts) => {
                let sums = lanes(self.rows, |rows, [sums, squares]| {
                    let (raw, amounts) =
                        (raw.map(|raw| read(raw, rows.clone())), read(&amounts, rows));
                    terms(&amounts, raw.as_deref(), &coding, (1, units.sum), sums);
                    terms(&amounts, raw.as_deref(), &coding, (2, units.sum_square), squares);
                });
                (threads::filled(self.rows, |_, _| {}), Some(sums))
            }
        };
        let periods = self.periods.map(|(name, periods)| {
            periods
                .positions_in(&coding.periods, of_null(&coding.periods))
                .map_err(|value| unknown(&name, value, &coding.periods))
        });
        Ok(Target { periods: periods.transpose()?, coding, classes, weights, squares, sums })
    }
}

/// The statistics of the amounts and the weights, taken while each run of rows is in the cache.
fn stats_of_numbers(response: &Response, weights: Option<&(String, Column)>) -> TargetStats {
    let rows = match (response, weights) {
        (Response::Amounts(numbers), _) | (_, Some((_, numbers))) => numbers.len(),
        _ => return TargetStats::default(),
    };
    let of_run = |rows: Range<usize>| {
        let mut stats = TargetStats::default();
        let own = weights.map(|(_, weights)| read(weights, rows.clone()));
        let classes = match response {
            Response::Classes(classes) => Some(classes.part(rows)),
            Response::Amounts(amounts) => {
                let amounts = read(amounts, rows);
                stats.amounts = NumericRange::of(&amounts, own.as_deref());
                stats.magnitudes = Magnitudes::of(&amounts, own.as_deref());
                None
            }
        };
        if let Some(((name, _), own)) = weights.zip(own) {
            stats.class_weights = ClassWeights::of(&own, classes.as_ref());
            stats.weights = Some((name.clone(), NumericRange::of(&own, Some(&own))));
        }
        stats
    };
    let runs = threads::map(threads::runs(rows, MORSEL), of_run);
    runs.into_iter().reduce(TargetStats::merge).unwrap_or_else(|| of_run(0..0))
}

/// Two counts for each row, written in parallel by `write(rows, counts)`.
fn lanes(rows: usize, write: impl Fn(Range<usize>, [&mut [i64]; 2]) + Sync) -> [Vec<i64>; 2] {
    // The numbers of a run and both of its lanes fit in the second-level cache.
    let runs = || threads::runs(rows, MORSEL / 4);
    let [mut first, mut second] = [(); 2].map(|()| Shares::new(runs().map(|rows| rows.len())));
    let fill = |(): &mut (), (rows, (first, second)): (Range<usize>, (Share<i64>, Share<i64>))| {
        write(rows.clone(), [first.fill(rows.len()), second.fill(rows.len())]);
    };
    threads::fold(runs().zip(first.each().zip(second.each())), || (), fill);
    [first.into_vec(), second.into_vec()]
}

vectorised! {
    /// A power of each weight in whole units. Rounding up to one keeps a tiny weight's row.
    fn in_units(weights: &[f64], power: i32, unit: f64, counts: &mut [i64]) {
        for (to, weight) in counts.iter_mut().zip(weights) {
            *to = nearest(raised(*weight, power) * (1.0 / unit)).max(i64::from(*weight > 0.0));
        }
    }

    /// A power of each amount about the centre, times its weight, in whole units.
    fn terms(amounts: &[f64], weights: Option<&[f64]>, coding: &Coding, lane: (i32, f64), counts: &mut [i64]) {
        let ((power, unit), centre, sampling) = (lane, coding.info.centre, coding.sampling);
        let terms = amounts.iter().map(|amount| raised(amount - centre, power) * (1.0 / unit));
        let Some(weights) = weights else {
            for (to, term) in counts.iter_mut().zip(terms) {
                *to = nearest(term);
            }
            return;
        };
        for ((to, term), weight) in counts.iter_mut().zip(terms).zip(weights) {
            let weighted = if sampling { nearest(term * weight) } else { nearest(term).wrapping_mul(nearest(*weight)) };
            // A dropped row's amount may be anything, even NaN.
            *to = if *weight == 0.0 { 0 } else { weighted };
        }
    }

    fn extend(numbers: &mut Vec<f64>, places: &[u64]) {
        // The missing place reads as NaN.
        numbers.extend(places.iter().map(|place| key_float(*place)));
    }
}

#[inline(always)]
fn raised(x: f64, power: i32) -> f64 {
    if power == 2 { x * x } else { x }
}

/// The nearest integer to a number below 2^51, which adding 1.5 × 2^52 leaves in the low bits.
#[inline(always)]
fn nearest(x: f64) -> i64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    ((x + SHIFT).to_bits() as i64).wrapping_sub(SHIFT.to_bits() as i64)
}

/// A column as floats, with NaN for null. `role` is what an error calls it.
pub(crate) fn numbers(named: &(String, Column), role: &str) -> Result<Vec<f64>> {
    let column = of_numbers(named, role)?;
    Ok(threads::filled(column.len(), |rows, numbers| numbers.copy_from_slice(&read(column, rows))))
}

/// The column, if it holds numbers.
fn of_numbers<'c, 'a>(
    (name, column): &'c (String, Column<'a>),
    role: &str,
) -> Result<&'c Column<'a>> {
    if !column.dtype().matches(&DataType::Float) && *column.dtype() != DataType::Bool {
        let message = format!("{role} must be numbers, not {}; cast the column", column.dtype());
        return Err(Error::new(ErrorKind::Type, message).in_column(name));
    }
    Ok(column)
}

/// Some rows as floats, with NaN for null.
fn read(column: &Column, rows: Range<usize>) -> Vec<f64> {
    let (mut reader, mut numbers) =
        (KeyReader::new(column.dtype()), Vec::with_capacity(rows.len()));
    for piece in column.pieces(rows) {
        piece.prefetch_later();
        extend(&mut numbers, reader.read(&piece).places);
    }
    numbers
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
