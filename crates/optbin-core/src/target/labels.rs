//! Reads a column of class or period labels into small codes.

use std::ops::Range;

use crate::data::keys::zip_piece;
use crate::data::levels::LevelReader;
use crate::data::{Column, DataType, Piece, Value, Values};
use crate::util::simd::vectorised;
use crate::util::threads;

/// The code of a null label.
pub(super) const NULL: u16 = u16::MAX;

/// A column as codes into its distinct values.
pub(super) struct Labels {
    pub codes: Vec<u16>,
    pub values: Vec<Value>,
    /// Rows per value.
    pub counts: Vec<u64>,
    pub nulls: u64,
}

impl Labels {
    /// Reads the column, or returns some of its values once they number more than `most`.
    pub fn read(column: &Column, most: usize) -> Result<Self, Vec<Value>> {
        let mut codes = vec![0; column.len()];
        if let Some(ones) = read_flags(column, &mut codes) {
            let values = match column.dtype() {
                DataType::Bool => vec![false.into(), true.into()],
                _ => vec![0.into(), 1.into()],
            };
            return Ok(Self {
                counts: vec![codes.len() as u64 - ones, ones],
                codes,
                values,
                nulls: 0,
            });
        }
        let mut reader = LevelReader::new(column.dtype());
        let mut counts = vec![0; most + 1];
        for piece in column.pieces(0..column.len()) {
            let (found, values) = reader.read(&piece);
            if values.len() > most {
                return Err(values.to_vec());
            }
            for (code, to) in found.iter().zip(&mut codes[piece.rows()]) {
                counts[*code as usize] += 1;
                *to = (*code as u16).wrapping_sub(1);
            }
        }
        let values = reader.into_levels();
        Ok(Self { nulls: counts[0], counts: counts[1..=values.len()].to_vec(), codes, values })
    }

    /// Takes the rows of weight zero out of the counts.
    pub fn drop_weightless(&mut self, weights: &[f64]) {
        for (code, _) in self.codes.iter_mut().zip(weights).filter(|(_, weight)| **weight == 0.0) {
            match *code {
                NULL => self.nulls -= 1,
                code => self.counts[usize::from(code)] -= 1,
            }
            *code = NULL;
        }
    }

    /// The values that some row has.
    pub fn present(&self) -> impl Iterator<Item = (&Value, u64)> {
        self.values.iter().zip(self.counts.iter().copied()).filter(|(_, count)| *count > 0)
    }

    /// Each row's position in `known`, or a value that is not there. Nulls get `of_null`.
    pub fn positions_in(mut self, known: &[Value], of_null: u16) -> Result<Vec<u16>, Value> {
        let position = |value: &Value| known.iter().position(|other| same_label(value, other));
        if let Some((value, _)) = self.present().find(|(value, _)| position(value).is_none()) {
            return Err(value.clone());
        }
        let map: Vec<u16> =
            self.values.iter().map(|value| position(value).unwrap_or(0) as u16).collect();
        let in_place = map.iter().zip(0..).all(|(to, from)| *to == from);
        if !in_place || self.counts.iter().sum::<u64>() < self.codes.len() as u64 {
            self.codes
                .iter_mut()
                .for_each(|code| *code = map.get(usize::from(*code)).copied().unwrap_or(of_null));
        }
        Ok(self.codes)
    }
}

/// Equality under which true is 1 and false is 0.
pub(crate) fn same_label(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Bool(flag), other) | (other, Value::Bool(flag)) => {
            *other == Value::Bool(*flag) || *other == Value::Int((*flag).into())
        }
        _ => a == b,
    }
}

/// Copies a column of nothing but zeros and ones, and counts the ones.
fn read_flags(column: &Column, codes: &mut [u16]) -> Option<u64> {
    const RUN: usize = 4 * threads::MORSEL;
    if !column.dtype().is_number() && *column.dtype() != DataType::Bool {
        return None;
    }
    let copy = |(rows, codes): (Range<usize>, &mut [u16])| -> Option<u64> {
        let start = rows.start;
        let piece_ones =
            |piece: Piece| copy_flags(&piece, &mut codes[piece.row - start..][..piece.len]);
        column.pieces(rows).map(piece_ones).sum()
    };
    threads::map(threads::runs(column.len(), RUN).zip(codes.chunks_mut(RUN)), copy)
        .into_iter()
        .sum()
}

vectorised! {
    fn copy_flags(piece: &Piece, codes: &mut [u16]) -> Option<u64> {
        #[inline(always)]
        fn copy<T: Copy + PartialEq + From<bool>>(buffer: &[T], piece: &Piece, codes: &mut [u16]) {
            zip_piece(buffer, piece, codes.iter_mut(), |x, to| {
                *to = if x == T::from(true) { 1 } else if x == T::from(false) { 0 } else { 2 };
            });
        }
        match &piece.chunk.values {
            _ if piece.chunk.valid.is_some() => return None,
            Values::F64(x) => copy(x, piece, codes),
            Values::F32(x) => copy(x, piece, codes),
            Values::I64(x) => copy(x, piece, codes),
            Values::I32(x) => copy(x, piece, codes),
            Values::I16(x) => copy(x, piece, codes),
            Values::I8(x) => copy(x, piece, codes),
            Values::U32(x) => copy(x, piece, codes),
            Values::U8(x) => copy(x, piece, codes),
            Values::Bool(x) => copy(x, piece, codes),
            Values::Bits(bits) if piece.step == 1 => {
                for (at, codes) in codes.chunks_mut(32).enumerate() {
                    let word = bits.word(piece.first + at * 32) as u32;
                    codes.iter_mut().enumerate().for_each(|(i, to)| *to = (word >> i & 1) as u16);
                }
            }
            _ => return None,
        }
        let (mut ones, mut any) = (0u16, 0);
        for code in codes {
            (ones, any) = (ones + *code, any | *code);
        }
        (any < 2).then_some(ones.into())
    }
}
