//! Where between two neighbouring values a cut goes.

use crate::data::{DataType, Value};

/// The cut between two adjacent values, given as keys: the left value if both are whole, and else
/// the shortest decimal in the middle half of the gap.
pub fn cut_between(dtype: &DataType, left: u64, right: u64) -> Value {
    if !dtype.is_float() {
        return dtype.value(left);
    }
    let written = |key| dtype.value(key).as_f64().unwrap_or_default();
    let cut = Value::Float(between(written(left), written(right)));
    // Between two neighbouring Float32 values, a cut may round to the right one.
    let parts_them = dtype.key_at_most(&cut).is_some_and(|key| (left..right).contains(&key));
    if parts_them { cut } else { dtype.value(left) }
}

fn between(left: f64, right: f64) -> f64 {
    match (left.is_finite(), right.is_finite()) {
        (true, true) if left.fract() == 0.0 && right.fract() == 0.0 => left,
        (true, true) => shortest_decimal(left, right),
        (true, false) => left,
        // Only minus infinity lies to the left, so any number below the right value will do.
        (false, true) => (right.ceil() - 1.0).min(right.next_down()),
        (false, false) => 0.0,
    }
}

fn shortest_decimal(left: f64, right: f64) -> f64 {
    let (middle, quarter) = (left / 2.0 + right / 2.0, right / 4.0 - left / 4.0);
    let fits = |x: &f64| (left + quarter..=right - quarter).contains(x) && *x < right;
    // If a decimal of some length lies in the range, so does the one nearest its middle. Few can
    // be much shorter than the gap is narrow, so the search walks down from there.
    let rounded = |digits: usize| format!("{middle:.digits$e}").parse::<f64>().ok().filter(fits);
    let enough = ((middle.abs().log10().floor() - (2.0 * quarter).log10().floor()).clamp(0.0, 16.0))
        as usize;
    let shorter = (0..=enough).rev().map_while(rounded).last();
    Some(0.0).filter(fits).or(shorter).or_else(|| (enough..17).find_map(rounded)).unwrap_or(left)
}

/// A number as a float for a column of floats, and as an integer otherwise, where that is exact.
pub fn in_type(cut: &Value, dtype: &DataType) -> Value {
    // A Float32 column keeps a cut as it was written, and rounds it only to compare.
    let dtype = if dtype.is_float() { &DataType::Float } else { dtype };
    dtype.key(cut).map_or_else(|| cut.clone(), |key| dtype.value(key))
}
