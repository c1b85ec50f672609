//! Reads weights and amounts as floats.

use std::ops::Range;

use crate::data::keys::{KeyReader, key_float, zip_piece};
use crate::data::{Column, DataType, Piece, Values};
use crate::util::simd::vectorised;
use crate::util::{Error, ErrorKind, Result, threads};

/// A column as floats, with NaN for null. `role` is what an error calls it.
pub(crate) fn numbers(named: &(String, Column), role: &str) -> Result<Vec<f64>> {
    let column = of_numbers(named, role)?;
    Ok(threads::filled(column.len(), |rows, numbers| {
        let mut reader = NumberReader::new(column);
        // Adding zero turns -0.0 into 0.0.
        numbers.iter_mut().zip(reader.read(rows)).for_each(|(to, x)| *to = x + 0.0);
    }))
}

/// The column, if it holds numbers.
pub(super) fn of_numbers<'c, 'a>(
    (name, column): &'c (String, Column<'a>),
    role: &str,
) -> Result<&'c Column<'a>> {
    if !column.dtype().matches(&DataType::Float) && *column.dtype() != DataType::Bool {
        let message = format!("{role} must be numbers, not {}; cast the column", column.dtype());
        return Err(Error::new(ErrorKind::Type, message).in_column(name));
    }
    Ok(column)
}

pub(super) struct NumberReader<'c> {
    pub column: &'c Column<'c>,
    keys: KeyReader,
    floats: Vec<f64>,
}

impl<'c> NumberReader<'c> {
    pub fn new(column: &'c Column) -> Self {
        Self { column, keys: KeyReader::new(column.dtype()), floats: Vec::new() }
    }

    /// Some rows as floats, with NaN for null. Those that are such already are not copied.
    pub fn read(&mut self, rows: Range<usize>) -> &[f64] {
        if let Some(Piece { chunk, first, step: 1, .. }) = self.column.pieces(rows.clone()).next()
            && let (Values::F64(floats), None) = (&chunk.values, chunk.valid)
            && first + rows.len() <= chunk.len
        {
            return &floats[first..][..rows.len()];
        }
        self.floats.resize(rows.len(), 0.0);
        for piece in self.column.pieces(rows.clone()) {
            convert(
                &piece,
                &mut self.keys,
                &mut self.floats[piece.row - rows.start..][..piece.len],
            );
        }
        &self.floats
    }
}

vectorised! {
    fn convert(piece: &Piece, keys: &mut KeyReader, floats: &mut [f64]) {
        let floats = floats.iter_mut();
        match (&piece.chunk.values, piece.chunk.valid) {
            (Values::I64(n), None) => zip_piece(n, piece, floats, |n, to| *to = n as f64),
            // The missing place reads as NaN.
            _ => floats.zip(keys.read(piece).places).for_each(|(to, place)| *to = key_float(*place)),
        }
    }
}
