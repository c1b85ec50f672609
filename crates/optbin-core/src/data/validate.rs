//! Checks that a chunk's buffers suit the column's type and hold its rows.

use super::{Bits, Chunk, DataType, Values};
use crate::util::Result;
use crate::util::error::fail;

impl Chunk<'_> {
    pub(super) fn check(&self, dtype: &DataType) -> Result<()> {
        if !self.values.suit(dtype) {
            fail!(Type, "a chunk's buffers can't be read as a column of type {dtype}");
        }
        let Some(last) = self.len.checked_sub(1) else { return Ok(()) };
        let held = self.values.capacity().min(self.valid.map_or(usize::MAX, Bits::capacity));
        if last.saturating_mul(self.step) >= held {
            let (rows, step) = (self.len, self.step);
            fail!(
                Data,
                "a chunk has {rows} rows, {step} apart, but its buffers hold {held} values"
            );
        }
        if let Values::Dictionary(_, entries) = &self.values {
            entries.check(&DataType::Text)?;
        }
        let present = |at: &usize| self.valid.is_none_or(|valid| valid.get(*at));
        let mut elements = (0..self.len).map(|row| row * self.step).filter(present);
        let stray = match &self.values {
            Values::Views(views, buffers) => elements.find(|at| !is_within(&views[*at], buffers)),
            Values::Offsets(ends, bytes) => {
                elements.find(|at| bytes.get(ends[*at] as usize..ends[at + 1] as usize).is_none())
            }
            _ => None,
        };
        match stray {
            Some(at) => {
                fail!(Data, "the text at position {at} of a chunk lies outside its buffers")
            }
            None => Ok(()),
        }
    }
}

fn is_within(view: &[u8; 16], buffers: &[&[u8]]) -> bool {
    let word = |at: u32| (u128::from_le_bytes(*view) >> (32 * at)) as u32 as usize;
    let (len, buffer, start) = (word(0), word(2), word(3));
    len <= super::interner::INLINE
        || buffers.get(buffer).is_some_and(|bytes| start.saturating_add(len) <= bytes.len())
}

impl Bits<'_> {
    fn capacity(self) -> usize {
        self.bytes.len().saturating_mul(8).saturating_sub(self.offset)
    }
}

impl Values<'_> {
    fn suit(&self, dtype: &DataType) -> bool {
        use DataType as T;
        match self {
            Self::Null => true,
            Self::F64(_) | Self::F32(_) | Self::Decimal(..) | Self::Floats(_) => dtype.is_float(),
            Self::U64(_) => *dtype == T::Uint,
            Self::Bool(_) | Self::Bits(_) => *dtype == T::Bool,
            Self::Views(..) | Self::Offsets(..) | Self::Text(_) => *dtype == T::Text,
            Self::Dictionary(codes, entries) => {
                *dtype == T::Text
                    && (codes.suit(&T::Int) || codes.suit(&T::Uint))
                    && !matches!(entries.values, Self::Dictionary(..))
            }
            Self::U8(bytes) if *dtype == T::Bool => bytes.iter().all(|byte| *byte < 2),
            _ => matches!(dtype, T::Int | T::Date | T::Timestamp(..) | T::Duration(_) | T::Time(_)),
        }
    }

    /// How many elements there are to read.
    fn capacity(&self) -> usize {
        match self {
            Self::F64(all) => all.len(),
            Self::F32(all) => all.len(),
            Self::I64(all) => all.len(),
            Self::I32(all) => all.len(),
            Self::I16(all) => all.len(),
            Self::I8(all) => all.len(),
            Self::U64(all) => all.len(),
            Self::U32(all) => all.len(),
            Self::U16(all) => all.len(),
            Self::U8(all) => all.len(),
            Self::Bool(all) => all.len(),
            Self::Decimal(all, _) => all.len(),
            Self::Views(all, _) => all.len(),
            Self::Offsets(ends, _) => ends.len().saturating_sub(1),
            Self::Bits(bits) => bits.capacity(),
            Self::Dictionary(codes, _) => codes.capacity(),
            Self::Floats(_) | Self::Ints(_) | Self::Text(_) | Self::Null => usize::MAX,
        }
    }
}
