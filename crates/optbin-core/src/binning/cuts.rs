//! Where between two neighbouring values a cut goes.

use crate::{DataType, Value};

/// The cut between two adjacent values, given as keys: the left value if both are whole, and else
/// the shortest decimal in the middle half of the gap.
pub fn cut_between(dtype: &DataType, left: u64, right: u64) -> Value {
    if *dtype != DataType::Float {
        return dtype.value(left);
    }
    let (left, right) = (dtype.number(left), dtype.number(right));
    Value::Float(match (left.is_finite(), right.is_finite()) {
        (true, true) if left.fract() == 0.0 && right.fract() == 0.0 => left,
        (true, true) => shortest_decimal(left, right),
        (true, false) => left,
        // Only minus infinity lies to the left, so any number below the right value will do.
        (false, true) => (right.ceil() - 1.0).min(right.next_down()),
        (false, false) => 0.0,
    })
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

/// The first multiple of `step` from `x` on, as the decimal that it is meant to be.
pub fn multiple_from(x: f64, step: f64) -> Option<f64> {
    let decimal = |count: f64| match count * step {
        product if step.fract() == 0.0 => Some(product),
        product => format!("{product:.14e}").parse().ok(),
    };
    let count = (x / step).round();
    [count, count + 1.0]
        .into_iter()
        .filter_map(decimal)
        .find(|multiple| *multiple >= x && multiple.is_finite())
        .map(|multiple| multiple + 0.0)
}

/// A number as a float for a column of floats, and as an integer otherwise, where that is exact.
pub fn in_type(cut: &Value, dtype: &DataType) -> Value {
    dtype.key(cut).map_or_else(|| cut.clone(), |key| dtype.value(key))
}
