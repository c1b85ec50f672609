//! One batch of target, weight and period values, read but not yet coded.

use super::labels::Labels;
use super::magnitudes::Magnitudes;
use super::stats::{ClassWeights, NumericRange, TargetStats};
use super::{Coding, Target, TargetKind, TargetOptions};
use crate::data::keys::{KeyReader, key_float};
use crate::data::{Column, DataType, Value};
use crate::util::error::fail;
use crate::util::limits::{MAX_CLASSES, MAX_PERIODS};
use crate::util::messages::some_of;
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

enum Response {
    Classes(Labels),
    Amounts(Vec<f64>),
}

/// The values of an [`Outcome`].
pub struct RawTarget {
    name: String,
    rows: usize,
    response: Response,
    weights: Option<(String, Vec<f64>)>,
    periods: Option<(String, Labels)>,
    keeps_unknown: bool,
}

impl RawTarget {
    /// Reads one batch.
    ///
    /// # Errors
    /// If the lengths differ, a type doesn't suit, or there are too many classes or periods.
    pub fn new(outcome: &Outcome, options: &TargetOptions) -> Result<Self> {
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
            Response::Amounts(numbers(&outcome.target, "a continuous target")?)
        } else {
            let advice = "pass target_type=\"continuous\" for an amount";
            Response::Classes(labels(&outcome.target, MAX_CLASSES, "target", advice)?)
        };
        let weights =
            outcome.weights.as_ref().map(|named| Ok((named.0.clone(), numbers(named, "weights")?)));
        let periods = outcome.periods.as_ref().map(|named| {
            let advice = "use coarser periods, such as months";
            Ok((named.0.clone(), labels(named, MAX_PERIODS, "period column", advice)?))
        });
        let (weights, mut periods) = (weights.transpose()?, periods.transpose()?);
        if let Some((_, weights)) = &weights {
            periods.iter_mut().for_each(|(_, periods)| periods.drop_weightless(weights));
            match &mut response {
                Response::Classes(classes) => classes.drop_weightless(weights),
                Response::Amounts(_) => {}
            }
        }
        let (rows, keeps_unknown) = (target.len(), options.keeps_unknown);
        Ok(Self { name: name.clone(), rows, response, weights, periods, keeps_unknown })
    }

    /// What the batch holds.
    pub fn stats(&self) -> TargetStats {
        let mut stats = TargetStats {
            target: self.name.clone(),
            rows: self.rows as u64,
            ..TargetStats::default()
        };
        let weights = self.weights.as_ref().map(|(_, weights)| weights);
        match &self.response {
            Response::Classes(classes) => stats.classes = classes.into(),
            Response::Amounts(amounts) => {
                stats.amounts = NumericRange::of(amounts, weights.map(Vec::as_slice));
                stats.magnitudes = Magnitudes::of(amounts, weights.map(Vec::as_slice));
            }
        }
        if let Some(weights) = weights {
            let classes =
                if let Response::Classes(classes) = &self.response { Some(classes) } else { None };
            stats.class_weights = ClassWeights::of(weights, classes);
        }
        let range = |weights: &[f64]| NumericRange::of(weights, Some(weights));
        stats.weights = self.weights.as_ref().map(|(name, weights)| (name.clone(), range(weights)));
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
        let raw = self.weights.as_ref().map(|(_, weights)| weights);
        let weights = raw.map(|raw| in_units(raw, 1, units.weight));
        let squares = raw.filter(|_| coding.sampling).map(|raw| in_units(raw, 2, units.square));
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
                let lane = |power: i32, unit: f64| -> Vec<i64> {
                    let term = |row: usize| {
                        raised(amounts[row] - coding.info.centre, power) * (1.0 / unit)
                    };
                    let weighted = |row: usize| match raw {
                        None => nearest(term(row)),
                        // A dropped row's amount may be anything, even NaN.
                        Some(raw) if raw[row] == 0.0 => 0,
                        Some(raw) if coding.sampling => nearest(term(row) * raw[row]),
                        Some(raw) => nearest(term(row)).wrapping_mul(raw[row] as i64),
                    };
                    threads::filled(self.rows, |rows, lane| {
                        lane.iter_mut().zip(rows).for_each(|(to, row)| *to = weighted(row))
                    })
                };
                (vec![0; self.rows], Some([lane(1, units.sum), lane(2, units.sum_square)]))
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

/// A power of each weight in whole units. Rounding up to one keeps a tiny weight's row.
fn in_units(weights: &[f64], power: i32, unit: f64) -> Vec<i64> {
    threads::filled(weights.len(), |rows, counts| {
        for (to, weight) in counts.iter_mut().zip(&weights[rows]) {
            *to = nearest(raised(*weight, power) * (1.0 / unit)).max(i64::from(*weight > 0.0));
        }
    })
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
pub(crate) fn numbers((name, column): &(String, Column), role: &str) -> Result<Vec<f64>> {
    if !column.dtype().matches(&DataType::Float) && *column.dtype() != DataType::Bool {
        let message = format!("{role} must be numbers, not {}; cast the column", column.dtype());
        return Err(Error::new(ErrorKind::Type, message).in_column(name));
    }
    Ok(threads::filled(column.len(), |rows, numbers| {
        let (mut reader, start) = (KeyReader::new(column.dtype()), rows.start);
        for piece in column.pieces(rows) {
            // The missing place reads as NaN.
            let places = reader.read(&piece).places.iter();
            numbers[piece.row - start..]
                .iter_mut()
                .zip(places)
                .for_each(|(to, place)| *to = key_float(*place));
        }
    }))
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
