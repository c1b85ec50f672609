//! A column as it lies in the caller's memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::levels::LevelReader;
use super::{DataType, Value};
use crate::util::Result;
use crate::util::simd::Later;

/// Rows that a reader decodes at a time: few enough to stay in the first-level cache.
pub(crate) const BLOCK: usize = 512;

/// A borrowed bitmap, least significant bit first.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// The packed bits.
    pub bytes: &'a [u8],
    /// The position of the first row's bit.
    pub offset: usize,
}

impl Bits<'_> {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> bool {
        let at = self.offset + row;
        self.bytes[at / 8] >> (at % 8) & 1 == 1
    }

    /// The 64 bits from `row` on, with zeros past the end.
    #[inline]
    pub(crate) fn word(&self, row: usize) -> u64 {
        let at = self.offset + row;
        let rest = &self.bytes[at / 8..];
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        (u128::from_le_bytes(bytes) >> (at % 8)) as u64
    }
}

/// The buffers of one chunk, in any of the layouts that NumPy and Arrow use.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Values<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
    I64(&'a [i64]),
    I32(&'a [i32]),
    I16(&'a [i16]),
    I8(&'a [i8]),
    U64(&'a [u64]),
    U32(&'a [u32]),
    U16(&'a [u16]),
    U8(&'a [u8]),
    Bool(&'a [bool]),
    /// Booleans packed into bits.
    Bits(Bits<'a>),
    /// Integers, and the number of their digits that lie after the point.
    Decimal(&'a [i128], u8),
    /// Floats by row, with NaN for missing.
    Floats(Arc<dyn Fn(usize) -> f64 + Send + Sync + 'a>),
    /// Integers by row, with `None` for missing.
    Ints(Arc<dyn Fn(usize) -> Option<i64> + Send + Sync + 'a>),
    /// Where each text starts and the last one ends, and the UTF-8 that they lie in.
    Offsets(&'a [i64], &'a [u8]),
    /// Arrow string views, and the buffers that the long ones point into.
    Views(&'a [[u8; 16]], Vec<&'a [u8]>),
    /// UTF-8 by row, as [`Values::text`] makes it.
    Text(Arc<dyn TextByRow + 'a>),
    /// Integer codes into a chunk of text. A code that is out of range is missing.
    Dictionary(Box<Values<'a>>, Box<Chunk<'a>>),
    /// Nothing but nulls.
    Null,
}

/// Text that is fetched a row at a time. With a plain function in its place, a column could not be
/// lent for less than its own lifetime.
pub trait TextByRow: Send + Sync {
    /// The UTF-8 of one row, or `None` if it is missing.
    fn get(&self, row: usize) -> Option<&[u8]>;
}

impl<'a> Values<'a> {
    /// UTF-8 by row, with `None` for missing.
    pub fn text(by_row: impl Fn(usize) -> Option<&'a [u8]> + Send + Sync + 'a) -> Self {
        struct Function<'a, F>(F, PhantomData<&'a [u8]>);
        impl<'a, F: Fn(usize) -> Option<&'a [u8]> + Send + Sync> TextByRow for Function<'a, F> {
            fn get(&self, row: usize) -> Option<&[u8]> {
                self.0(row)
            }
        }
        Self::Text(Arc::new(Function(by_row, PhantomData)))
    }
}

/// A run of rows that lie together in memory.
#[derive(Clone)]
pub struct Chunk<'a> {
    /// The buffers.
    pub values: Values<'a>,
    /// The number of rows.
    pub len: usize,
    /// Row `i` is element `i * step` of the buffers and of `valid`.
    pub step: usize,
    /// Which rows are not null.
    pub valid: Option<Bits<'a>>,
}

impl<'a> Chunk<'a> {
    /// Adjacent rows with no nulls.
    pub fn new(values: Values<'a>, len: usize) -> Self {
        Self { values, len, step: 1, valid: None }
    }
}

/// A borrowed column. It copies nothing; NaN and null are both missing.
///
/// ```
/// use optbin_core::Column;
///
/// assert_eq!(Column::from(&[1.5, f64::NAN, 3.0]).len(), 3);
/// assert_eq!(Column::from(&[Some("rent"), None]).len(), 2);
/// ```
#[derive(Clone)]
pub struct Column<'a> {
    dtype: DataType,
    chunks: Vec<Chunk<'a>>,
    /// The row after each chunk's last.
    ends: Vec<usize>,
    /// Only a clone has the same number, so a reader can tell which buffers it has seen before.
    serial: u64,
}

/// Up to [`BLOCK`] rows of one chunk.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'c, 'a> {
    pub chunk: &'c Chunk<'a>,
    /// The column's serial number and the chunk's position, which no other chunk shares.
    pub chunk_id: (u64, usize),
    /// The first row's element in the chunk's buffers.
    pub first: usize,
    pub step: usize,
    pub len: usize,
    /// The first row's position in the column.
    pub row: usize,
}

impl Piece<'_, '_> {
    /// The rows' positions in the column.
    pub fn rows(&self) -> Range<usize> {
        self.row..self.row + self.len
    }

    /// The values that will be read soon after these.
    pub fn later(&self) -> Later {
        let (first, step) = (self.first, self.step);
        match &self.chunk.values {
            Values::F64(x) => Later::of(x, first, step),
            Values::I64(n) => Later::of(n, first, step),
            Values::U64(n) => Later::of(n, first, step),
            Values::F32(x) => Later::of(x, first, step),
            Values::I32(n) => Later::of(n, first, step),
            Values::U32(n) => Later::of(n, first, step),
            // Narrower values arrive in time, so these ask only for what the cache holds.
            _ => Later::of(std::slice::from_ref(self.chunk), 0, 0),
        }
    }

    /// Asks for as many later values as the piece has, so that they arrive while it is worked on.
    #[inline]
    pub fn prefetch_later(&self) {
        let later = self.later();
        (0..self.len).step_by(8).for_each(|row| later.prefetch(row));
    }

    /// The rows' elements in the chunk's buffers.
    pub fn elements(&self) -> impl Iterator<Item = usize> + use<> {
        let (first, step) = (self.first, self.step);
        (0..self.len).map(move |i| first + i * step)
    }
}

impl<'a> Column<'a> {
    /// A column of the given chunks.
    ///
    /// ```
    /// use optbin_core::data::{Chunk, Column, DataType, Values};
    ///
    /// let matrix = [1.0, 10.0, 2.0, 20.0, 3.0, 30.0];
    /// let second = |len| Chunk { step: 2, ..Chunk::new(Values::F64(&matrix[1..]), len) };
    /// assert!(Column::new(DataType::Float, vec![second(3)]).is_ok());
    /// assert!(Column::new(DataType::Float, vec![second(4)]).is_err());
    /// assert!(Column::new(DataType::Text, vec![second(3)]).is_err());
    /// ```
    ///
    /// # Errors
    /// If a chunk's buffers don't suit `dtype` or don't hold its rows.
    pub fn new(dtype: DataType, chunks: Vec<Chunk<'a>>) -> Result<Self> {
        chunks.iter().try_for_each(|chunk| chunk.check(&dtype))?;
        Ok(Self::trusted(dtype, chunks))
    }

    /// [`Column::new`] without its checks, which read every row of text. It is for buffers
    /// that an Arrow library or NumPy vouches for: with unsound ones, a later call may panic.
    #[doc(hidden)]
    pub fn trusted(dtype: DataType, mut chunks: Vec<Chunk<'a>>) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let is_narrow = |chunk: &Chunk| matches!(chunk.values, Values::F32(_));
        let narrow = dtype.is_float() && !chunks.is_empty() && chunks.iter().all(is_narrow);
        let dtype = if narrow { DataType::Float32 } else { dtype };
        chunks.retain(|chunk| chunk.len > 0);
        let add = |rows: &mut usize, chunk: &Chunk| {
            *rows += chunk.len;
            Some(*rows)
        };
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Self { dtype, ends: chunks.iter().scan(0, add).collect(), chunks, serial }
    }

    /// The same buffers read as another type, such as `i32` days as dates.
    ///
    /// # Errors
    /// If the buffers don't suit `dtype`.
    pub fn with_dtype(self, dtype: DataType) -> Result<Self> {
        Self::new(dtype, self.chunks)
    }

    /// What the values mean.
    pub fn dtype(&self) -> &DataType {
        &self.dtype
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Whether its rows lie apart in memory, as those of a row-major matrix do.
    pub(crate) fn is_strided(&self) -> bool {
        self.chunks.iter().all(|chunk| chunk.step > 1)
    }

    /// The values of some rows, with `None` for missing. It is too slow for a hot loop.
    #[doc(hidden)]
    pub fn values(&self, rows: Range<usize>) -> Vec<Option<Value>> {
        let (mut reader, mut values) = (LevelReader::new(&self.dtype), Vec::new());
        for piece in self.pieces(rows) {
            let (codes, levels) = reader.read(&piece);
            let level = |code: &u32| code.checked_sub(1).map(|at| levels[at as usize].clone());
            values.extend(codes.iter().map(level));
        }
        values
    }

    /// The chunks that hold rows.
    #[doc(hidden)]
    pub fn into_chunks(self) -> Vec<Chunk<'a>> {
        self.chunks
    }

    /// The given rows, a block at a time.
    pub(crate) fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = Piece<'_, 'a>> {
        self.every(1, rows)
    }

    /// Every `gap`-th of the given rows, a block at a time.
    pub(crate) fn every(
        &self,
        gap: usize,
        rows: Range<usize>,
    ) -> impl Iterator<Item = Piece<'_, 'a>> {
        let mut row = rows.start;
        let mut at = self.ends.partition_point(|end| *end <= row);
        std::iter::from_fn(move || {
            if row >= rows.end {
                return None;
            }
            while self.ends[at] <= row {
                at += 1;
            }
            let (chunk, end) = (&self.chunks[at], self.ends[at]);
            let len = (end.min(rows.end) - row).div_ceil(gap).min(BLOCK);
            let first = (row + chunk.len - end) * chunk.step;
            let chunk_id = (self.serial, at);
            let piece = Piece { chunk, chunk_id, first, step: chunk.step * gap, len, row };
            row += len * gap;
            Some(piece)
        })
    }
}

macro_rules! column_from {
    ($($item:ty => $dtype:ident, $values:expr;)*) => {$(
        impl<'a> From<&'a [$item]> for Column<'a> {
            fn from(rows: &'a [$item]) -> Self {
                let values: fn(&'a [$item]) -> Values<'a> = $values;
                Self::trusted(DataType::$dtype, vec![Chunk::new(values(rows), rows.len())])
            }
        }
    )*};
}

column_from! {
    f64 => Float, Values::F64;
    f32 => Float32, Values::F32;
    i64 => Int, Values::I64;
    i32 => Int, Values::I32;
    i16 => Int, Values::I16;
    i8 => Int, Values::I8;
    u64 => Uint, Values::U64;
    u32 => Int, Values::U32;
    u16 => Int, Values::U16;
    u8 => Int, Values::U8;
    bool => Bool, Values::Bool;
    Option<f64> => Float, |rows| Values::Floats(Arc::new(|i| rows[i].unwrap_or(f64::NAN)));
    Option<f32> => Float32, |rows| Values::Floats(Arc::new(|i| rows[i].map_or(f64::NAN, f64::from)));
    Option<i64> => Int, |rows| Values::Ints(Arc::new(|i| rows[i]));
    Option<i32> => Int, |rows| Values::Ints(Arc::new(|i| rows[i].map(i64::from)));
    Option<u32> => Int, |rows| Values::Ints(Arc::new(|i| rows[i].map(i64::from)));
    Option<bool> => Bool, |rows| Values::Ints(Arc::new(|i| rows[i].map(i64::from)));
    &'a str => Text, |rows| Values::text(|i| Some(rows[i].as_bytes()));
    String => Text, |rows| Values::text(|i| Some(rows[i].as_bytes()));
    Option<&'a str> => Text, |rows| Values::text(|i| rows[i].map(str::as_bytes));
    Option<String> => Text, |rows| Values::text(|i| rows[i].as_deref().map(str::as_bytes));
}

impl<'a, T> From<&'a Vec<T>> for Column<'a>
where
    Self: From<&'a [T]>,
{
    fn from(rows: &'a Vec<T>) -> Self {
        rows.as_slice().into()
    }
}

impl<'a, T, const N: usize> From<&'a [T; N]> for Column<'a>
where
    Self: From<&'a [T]>,
{
    fn from(rows: &'a [T; N]) -> Self {
        rows.as_slice().into()
    }
}
