//! Reads a column of class or period labels into small codes.

use std::ops::Range;

use crate::data::keys::zip_piece;
use crate::data::levels::LevelReader;
use crate::data::{Column, DataType, Piece, Value, Values};
use crate::util::simd::vectorised;
use crate::util::threads::{self, Share, Shares};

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
        if let Some(labels) = Self::of_small_numbers(column, most) {
            return Ok(labels);
        }
        let mut codes = vec![0; column.len()];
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

    /// Reads a column of nothing but whole numbers from 0 to below `most`, each its own code.
    fn of_small_numbers(column: &Column, most: usize) -> Option<Self> {
        const RUN: usize = 4 * threads::MORSEL;
        let dtype = column.dtype();
        if !dtype.is_number() && *dtype != DataType::Bool {
            return None;
        }
        let runs = || threads::runs(column.len(), RUN);
        let mut codes = Shares::new(runs().map(|rows| rows.len()));
        let copy = |(rows, codes): (Range<usize>, Share<u16>)| {
            let (start, codes, mut counts) = (rows.start, codes.fill(rows.len()), vec![0; 2]);
            for piece in column.pieces(rows) {
                piece.prefetch_later();
                copy_codes(
                    &piece,
                    most,
                    &mut codes[piece.row - start..][..piece.len],
                    &mut counts,
                )?;
            }
            Some(counts)
        };
        let mut counts = vec![0; 2];
        for run in threads::map(runs().zip(codes.each()), copy) {
            let run = run?;
            counts.resize(counts.len().max(run.len()), 0);
            counts.iter_mut().zip(run).for_each(|(all, rows)| *all += rows);
        }
        let value = |code: i64| match dtype {
            DataType::Bool => Some(Value::Bool(code == 1)),
            _ if counts.len() == 2 => Some(Value::Int(code.into())),
            _ => dtype.key(&Value::Int(code.into())).map(|key| dtype.value(key)),
        };
        let values = (0..counts.len() as i64).map(value).collect::<Option<_>>()?;
        Some(Self { codes: codes.into_vec(), values, counts, nulls: 0 })
    }

    /// Takes the rows of weight zero out of the counts. `weights` are of the rows from `first` on.
    pub fn drop_weightless(&mut self, first: usize, weights: &[f64]) {
        for (code, _) in
            self.codes[first..].iter_mut().zip(weights).filter(|(_, weight)| **weight == 0.0)
        {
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
            let recode = |(): &mut (), codes: &mut [u16]| {
                codes.iter_mut().for_each(|code| {
                    *code = map.get(usize::from(*code)).copied().unwrap_or(of_null)
                });
            };
            threads::fold(self.codes.chunks_mut(threads::MORSEL), || (), recode);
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

vectorised! {
    /// Copies and counts the numbers of a piece, unless one is not whole and from 0 to below `most`.
    fn copy_codes(piece: &Piece, most: usize, codes: &mut [u16], counts: &mut Vec<u64>) -> Option<()> {
        macro_rules! integers {
            ($buffer:expr) => {
                zip_piece($buffer, piece, codes.iter_mut(), |n, to| *to = u16::try_from(n).unwrap_or(NULL))
            };
        }
        #[inline(always)]
        fn float(x: f64, to: &mut u16) {
            // Adding 2^52 leaves a whole number in the low bits, and unlike a cast it vectorises.
            let code = (x + (1u64 << 52) as f64).to_bits() as u16;
            *to = if f64::from(code) == x { code } else { NULL };
        }
        match &piece.chunk.values {
            _ if piece.chunk.valid.is_some() => return None,
            Values::F64(x) => zip_piece(x, piece, codes.iter_mut(), float),
            Values::F32(x) => zip_piece(x, piece, codes.iter_mut(), |x, to| float(x.into(), to)),
            Values::I64(n) => integers!(n),
            Values::I32(n) => integers!(n),
            Values::I16(n) => integers!(n),
            Values::I8(n) => integers!(n),
            Values::U32(n) => integers!(n),
            Values::U8(n) => zip_piece(n, piece, codes.iter_mut(), |n, to| *to = n.into()),
            Values::Bool(n) => zip_piece(n, piece, codes.iter_mut(), |n, to| *to = n.into()),
            Values::Bits(bits) if piece.step == 1 => {
                for (at, codes) in codes.chunks_mut(32).enumerate() {
                    let word = bits.word(piece.first + at * 32) as u32;
                    codes.iter_mut().enumerate().for_each(|(i, to)| *to = (word >> i & 1) as u16);
                }
            }
            _ => return None,
        }
        let mut highest = 0;
        for code in codes.iter() {
            highest = highest.max(*code);
        }
        if usize::from(highest) >= most {
            return None;
        }
        counts.resize(counts.len().max(usize::from(highest) + 1), 0);
        counts[0] += codes.len() as u64;
        for own in 1..=highest {
            let mut rows = 0u16;
            for code in codes.iter() {
                rows += u16::from(*code == own);
            }
            counts[usize::from(own)] += u64::from(rows);
            counts[0] -= u64::from(rows);
        }
        Some(())
    }
}
