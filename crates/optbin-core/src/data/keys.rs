//! Reads any numerical layout into order-preserving integers, so that the passes over the rows
//! are written for one type.
//!
//! A row has a *key*, which identifies its value exactly, and a *place*, the key of the nearest
//! float. Places give 3 and 3.0 the same buckets, and the lowest of them, which no number has,
//! mark missing and special rows.

use super::{BLOCK, Bits, DataType, Piece, Value, Values};
use crate::util::simd::vectorised;

pub(crate) const SIGN: u64 = 1 << 63;
/// The place of a missing row. Special group `i` has the place `i + 1`.
pub(crate) const MISSING: u64 = 0;
/// The place of minus infinity.
pub(crate) const FIRST_NUMBER: u64 = (1 << 52) - 1;

#[inline(always)]
pub(crate) fn float_key(x: f64) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = (x + 0.0).to_bits();
    if x.is_nan() { MISSING } else { bits ^ ((bits as i64 >> 63) as u64 | SIGN) }
}

#[inline(always)]
pub(crate) fn key_float(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | SIGN))
}

/// The keys and places of one piece.
pub(crate) struct Block<'r> {
    pub keys: &'r [u64],
    pub places: &'r [u64],
}

/// Decodes pieces of one column into blocks.
pub(crate) struct KeyReader {
    keys: [u64; BLOCK],
    places: [u64; BLOCK],
    floats: bool,
    /// The key and the place of each special value.
    specials: Vec<(u64, u64)>,
}

impl KeyReader {
    pub fn new(dtype: &DataType) -> Self {
        let floats = dtype.is_float();
        Self { keys: [0; BLOCK], places: [0; BLOCK], floats, specials: Vec::new() }
    }

    /// A reader that gives the values of the `i`-th group the place `i + 1`.
    pub fn with_specials<'v>(
        dtype: &DataType,
        groups: impl IntoIterator<Item = &'v [Value]>,
    ) -> Self {
        let mut reader = Self::new(dtype);
        for (group, place) in groups.into_iter().zip(1..) {
            reader
                .specials
                .extend(group.iter().filter_map(|value| Some((dtype.key(value)?, place))));
        }
        reader
    }

    pub fn read(&mut self, piece: &Piece) -> Block<'_> {
        self.read_values(&piece.chunk.values, piece)
    }

    /// Reads other buffers, such as a dictionary's codes, at the rows of `piece`.
    pub fn read_values(&mut self, values: &Values, piece: &Piece) -> Block<'_> {
        let (keys, places) = (&mut self.keys[..piece.len], &mut self.places[..piece.len]);
        decode(values, piece, keys, places);
        if let Some(valid) = &piece.chunk.valid {
            mark_nulls(valid, piece, places);
        }
        for &(key, place) in &self.specials {
            mark_special((!self.floats).then_some(keys), key, place, places);
        }
        Block { keys: if self.floats { places } else { keys }, places }
    }
}

/// Calls `each` on the piece's elements of `buffer`, in a loop that the compiler can vectorise
/// where they are adjacent.
#[inline(always)]
pub(crate) fn zip_piece<T: Copy, O>(
    buffer: &[T],
    piece: &Piece,
    outputs: impl Iterator<Item = O>,
    mut each: impl FnMut(T, O),
) {
    if piece.step == 1 {
        let elements = &buffer[piece.first..piece.first + piece.len];
        elements.iter().zip(outputs).for_each(|(x, out)| each(*x, out));
    } else {
        piece.elements().zip(outputs).for_each(|(at, out)| each(buffer[at], out));
    }
}

/// The nearest float to `digits / 10^scale`, where `divisor` is that power if a float holds it.
#[inline(always)]
fn decimal(digits: i128, scale: u8, divisor: Option<f64>) -> f64 {
    match divisor {
        // Both operands are exact, so the quotient is rounded once.
        Some(divisor) if digits.unsigned_abs() <= 1 << 53 => digits as i64 as f64 / divisor,
        _ => format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN),
    }
}

vectorised! {
    fn decode(values: &Values, piece: &Piece, keys: &mut [u64], places: &mut [u64]) {
        #[inline(always)]
        fn int(n: i64, (key, place): (&mut u64, &mut u64)) {
            (*key, *place) = (n as u64 ^ SIGN, float_key(n as f64));
        }
        let both = keys.iter_mut().zip(places.iter_mut());
        match values {
            Values::F64(x) => zip_piece(x, piece, places.iter_mut(), |x, to| *to = float_key(x)),
            Values::F32(x) => zip_piece(x, piece, places.iter_mut(), |x, to| *to = float_key(x.into())),
            Values::I64(n) => zip_piece(n, piece, both, int),
            Values::I32(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::I16(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::I8(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::U32(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::U16(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::U8(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::Bool(n) => zip_piece(n, piece, both, |n, to| int(n.into(), to)),
            Values::U64(n) => {
                zip_piece(n, piece, both, |n, (key, place)| (*key, *place) = (n, float_key(n as f64)));
            }
            Values::Bits(bits) if piece.step == 1 => {
                for (at, (keys, places)) in keys.chunks_mut(64).zip(places.chunks_mut(64)).enumerate() {
                    let word = bits.word(piece.first + at * 64);
                    keys.iter_mut().zip(places).enumerate().for_each(|(i, to)| int((word >> i & 1) as i64, to));
                }
            }
            Values::Bits(bits) => piece.elements().zip(both).for_each(|(at, to)| int(bits.get(at).into(), to)),
            Values::Decimal(digits, scale) => {
                let divisor = (*scale <= 22).then(|| 10u128.pow((*scale).into()) as f64);
                zip_piece(digits, piece, places.iter_mut(), |n, to| *to = float_key(decimal(n, *scale, divisor)));
            }
            Values::Floats(at) => piece.elements().zip(places).for_each(|(i, to)| *to = float_key(at(i))),
            Values::Ints(at) => piece.elements().zip(both).for_each(|(i, to)| match at(i) {
                Some(n) => int(n, to),
                None => *to.1 = MISSING,
            }),
            Values::Null | Values::Views(..) | Values::Offsets(..) | Values::Text(_) | Values::Dictionary(..) => places.fill(MISSING),
        }
    }

    fn mark_nulls(valid: &Bits, piece: &Piece, places: &mut [u64]) {
        if piece.step != 1 {
            return piece.elements().zip(places).for_each(|(at, place)| *place *= u64::from(valid.get(at)));
        }
        for (at, places) in places.chunks_mut(64).enumerate() {
            let word = valid.word(piece.first + at * 64);
            for (i, place) in places.iter_mut().enumerate() {
                *place = if word >> i & 1 == 1 { *place } else { MISSING };
            }
        }
    }

    fn mark_special(keys: Option<&[u64]>, special: u64, mark: u64, places: &mut [u64]) {
        match keys {
            None => places.iter_mut().for_each(|place| *place = if *place == special { mark } else { *place }),
            Some(keys) => {
                for (key, place) in keys.iter().zip(places) {
                    *place = if (*key == special) & (*place != MISSING) { mark } else { *place };
                }
            }
        }
    }
}
