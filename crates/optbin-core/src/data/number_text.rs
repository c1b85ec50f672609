//! Reads a column of text that holds numbers and a few known words as a column of numbers.

use std::ops::Range;

use super::levels::LevelReader;
use super::{Column, DataType, Value};
use crate::util::Result;
use crate::util::error::fail;

/// The number that stands for the word at a position. No measurement comes near these.
pub(crate) fn stand_in(position: usize) -> f64 {
    f64::from_bits(f64::MIN.to_bits() - 1 - position as u64)
}

/// Calls `work` with the column, or with its numbers if it is text and there are `words`.
pub(crate) fn as_numbers<T>(
    column: &Column,
    words: &[Value],
    work: impl FnOnce(&Column) -> Result<T>,
) -> Result<T> {
    if words.is_empty() || *column.dtype() != DataType::Text {
        return work(column);
    }
    work(&Column::from(&read(column, 0..column.len(), words)?))
}

/// The numbers of some rows, with NaN for null and a [`stand_in`] for each of `words`.
///
/// # Errors
/// If a row holds anything else.
pub(crate) fn read(column: &Column, rows: Range<usize>, words: &[Value]) -> Result<Vec<f64>> {
    let (mut reader, mut known, mut numbers) =
        (LevelReader::new(column.dtype()), vec![f64::NAN], Vec::new());
    for piece in column.pieces(rows) {
        let (codes, levels) = reader.read(&piece);
        for level in &levels[known.len() - 1..] {
            let number = || {
                if let Value::Text(text) = level {
                    Value::of_number_text(text)?.as_f64()
                } else {
                    None
                }
            };
            match words.iter().position(|word| word == level).map(stand_in).or_else(number) {
                Some(number) => known.push(number),
                None => fail!(
                    Data,
                    "{} is neither a number nor one of its special values; clean it",
                    level.quoted()
                ),
            }
        }
        numbers.extend(codes.iter().map(|code| known[*code as usize]));
    }
    Ok(numbers)
}
