//! Reads any layout into dense codes, one per distinct value.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::keys::{KeyReader, MISSING, SIGN};
use super::{BLOCK, Chunk, DataType, Piece, Value, Values};

/// The code of a missing row. Level `i` has the code `i + 1`.
pub(crate) const MISSING_CODE: u32 = 0;
/// Text of up to this many bytes lies inside its Arrow view.
pub(super) const INLINE: usize = 12;
const UNKNOWN: u32 = u32::MAX;

/// Gives each distinct value of one column a code, in order of first appearance.
pub(crate) struct LevelReader {
    interner: Interner,
    keys: KeyReader,
    codes: [u32; BLOCK],
    /// The address of the dictionary in use, and the codes of its entries as far as known.
    dictionary: (usize, Vec<u32>),
}

impl LevelReader {
    pub fn new(dtype: &DataType) -> Self {
        Self {
            interner: Interner::new(dtype.clone()),
            keys: KeyReader::new(dtype),
            codes: [0; BLOCK],
            dictionary: (0, Vec::new()),
        }
    }

    /// The piece's codes, and every level so far.
    pub fn read(&mut self, piece: &Piece) -> (&[u32], &[Value]) {
        let (interner, codes) = (&mut self.interner, &mut self.codes[..piece.len]);
        match &piece.chunk.values {
            Values::Views(views, buffers) if piece.chunk.valid.is_none() => {
                piece
                    .elements()
                    .zip(&mut *codes)
                    .for_each(|(at, to)| *to = interner.view(&views[at], buffers));
            }
            Values::Offsets(ends, bytes) if piece.chunk.valid.is_none() => {
                piece
                    .elements()
                    .zip(&mut *codes)
                    .for_each(|(at, to)| *to = interner.between(ends[at], ends[at + 1], bytes));
            }
            Values::Views(..) | Values::Offsets(..) | Values::Text(_) => {
                piece
                    .elements()
                    .zip(&mut *codes)
                    .for_each(|(at, to)| *to = interner.text_at(piece.chunk, at));
            }
            Values::Dictionary(indices, entries) => {
                let (address, known) = &mut self.dictionary;
                if *address != std::ptr::from_ref(&**entries).addr() {
                    *address = std::ptr::from_ref(&**entries).addr();
                    *known = vec![UNKNOWN; entries.len];
                }
                let block = self.keys.read_values(indices, piece);
                let sign = if matches!(**indices, Values::U64(_)) { 0 } else { SIGN };
                for ((key, place), to) in block.keys.iter().zip(block.places).zip(&mut *codes) {
                    let at = if *place == MISSING { usize::MAX } else { (key ^ sign) as usize };
                    *to = known.get_mut(at).map_or(MISSING_CODE, |code| {
                        if *code == UNKNOWN {
                            *code = interner.text_at(entries, at * entries.step);
                        }
                        *code
                    });
                }
            }
            _ => {
                let block = self.keys.read(piece);
                for ((key, place), to) in block.keys.iter().zip(block.places).zip(&mut *codes) {
                    *to = if *place == MISSING { MISSING_CODE } else { interner.number(*key) };
                }
            }
        }
        (codes, &interner.levels)
    }

    /// Forgets the dictionary, whose address the next batch of rows may use for another.
    pub fn end_batch(&mut self) {
        self.dictionary.0 = 0;
    }

    pub fn levels(&self) -> &[Value] {
        &self.interner.levels
    }

    pub fn into_levels(self) -> Vec<Value> {
        self.interner.levels
    }
}

struct Interner {
    dtype: DataType,
    levels: Vec<Value>,
    /// Numbers and short text, by their bits, in open addressing that is at most a quarter full
    /// while small: nearly every row then takes one predictable comparison.
    short: Vec<([u64; 2], u32)>,
    shorts: usize,
    /// Long text: its hash, and its code.
    long: HashTable<(u64, u32)>,
    hasher: RandomState,
}

impl Interner {
    fn new(dtype: DataType) -> Self {
        let short = vec![([0; 2], UNKNOWN); 256];
        let (long, hasher) = (HashTable::new(), RandomState::default());
        Self { dtype, levels: Vec::new(), short, shorts: 0, long, hasher }
    }

    #[inline(always)]
    fn number(&mut self, key: u64) -> u32 {
        self.short([key, 0])
    }

    #[inline(always)]
    fn view(&mut self, view: &[u8; 16], buffers: &[&[u8]]) -> u32 {
        let bits = u128::from_le_bytes(*view);
        let len = bits as u32 as usize;
        if len <= INLINE {
            return self.short([bits as u64, (bits >> 64) as u64]);
        }
        let (buffer, start) = ((bits >> 64) as u32 as usize, (bits >> 96) as usize);
        self.long(&buffers[buffer][start..start + len])
    }

    /// Short text is cut from one wide load, so that its length decides no branch.
    #[inline(always)]
    fn between(&mut self, start: i64, end: i64, bytes: &[u8]) -> u32 {
        let (rest, len) = (&bytes[start as usize..], (end - start) as usize);
        match rest.first_chunk() {
            Some(wide) if len <= INLINE => {
                let bits =
                    (u128::from_le_bytes(*wide) & ((1 << (8 * len)) - 1)) << 32 | len as u128;
                self.short([bits as u64, (bits >> 64) as u64])
            }
            _ => self.text(&rest[..len]),
        }
    }

    #[inline]
    fn text_at(&mut self, chunk: &Chunk, at: usize) -> u32 {
        match &chunk.values {
            _ if chunk.valid.is_some_and(|valid| !valid.get(at)) => MISSING_CODE,
            Values::Views(views, buffers) => self.view(&views[at], buffers),
            Values::Offsets(ends, bytes) => self.between(ends[at], ends[at + 1], bytes),
            Values::Text(text) => text(at).map_or(MISSING_CODE, |text| self.text(text)),
            _ => MISSING_CODE,
        }
    }

    #[inline]
    fn text(&mut self, text: &[u8]) -> u32 {
        if text.len() > INLINE {
            return self.long(text);
        }
        let bits = inline_bytes(text) << 32 | text.len() as u128;
        self.short([bits as u64, (bits >> 64) as u64])
    }

    #[inline(always)]
    fn slot(&self, bits: [u64; 2]) -> usize {
        let mask = self.short.len() - 1;
        let mut at =
            self.hasher.hash_one(u128::from(bits[0]) << 64 | u128::from(bits[1])) as usize & mask;
        while self.short[at].0 != bits && self.short[at].1 != UNKNOWN {
            at = (at + 1) & mask;
        }
        at
    }

    #[inline(always)]
    fn short(&mut self, bits: [u64; 2]) -> u32 {
        let at = self.slot(bits);
        match self.short[at].1 {
            UNKNOWN => self.add_short(at, bits),
            code => code,
        }
    }

    #[cold]
    fn add_short(&mut self, at: usize, bits: [u64; 2]) -> u32 {
        self.levels.push(if self.dtype == DataType::Text {
            let view = (u128::from(bits[1]) << 64 | u128::from(bits[0])).to_le_bytes();
            Value::Text(String::from_utf8_lossy(&view[4..4 + usize::from(view[0])]).into_owned())
        } else {
            self.dtype.value(bits[0]).plain()
        });
        let code = self.levels.len() as u32;
        self.short[at] = (bits, code);
        self.shorts += 1;
        let room = if self.shorts < 256 {
            32
        } else if self.shorts < 16_384 {
            4
        } else {
            2
        };
        if self.shorts * room > self.short.len() {
            let larger = vec![([0; 2], UNKNOWN); self.short.len() * 2];
            for entry in std::mem::replace(&mut self.short, larger) {
                if entry.1 != UNKNOWN {
                    let at = self.slot(entry.0);
                    self.short[at] = entry;
                }
            }
        }
        code
    }

    #[inline]
    fn long(&mut self, text: &[u8]) -> u32 {
        let hash = self.hasher.hash_one(text);
        let levels = &self.levels;
        let same = |(other, code): &(u64, u32)| {
            *other == hash
                && matches!(&levels[*code as usize - 1], Value::Text(known) if known.as_bytes() == text)
        };
        if let Some((_, code)) = self.long.find(hash, same) {
            return *code;
        }
        self.levels.push(Value::Text(String::from_utf8_lossy(text).into_owned()));
        let code = self.levels.len() as u32;
        self.long.insert_unique(hash, (hash, code), |(hash, _)| *hash);
        code
    }
}

/// Up to 12 bytes as a little-endian integer, by overlapping loads in place of a `memcpy` call.
#[inline(always)]
fn inline_bytes(text: &[u8]) -> u128 {
    let four = |at: usize| {
        let bytes = [text[at], text[at + 1], text[at + 2], text[at + 3]];
        u128::from(u32::from_le_bytes(bytes)) << (8 * at)
    };
    let one = |at: usize| u128::from(text[at]) << (8 * at);
    match text.len() {
        0 => 0,
        len @ 1..4 => one(0) | one(len / 2) | one(len - 1),
        len => four(0) | four((len - 4) / 2) | four(len - 4),
    }
}
