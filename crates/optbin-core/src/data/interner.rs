//! Gives each distinct number or text a code. This is the hot loop of a categorical column.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::levels::MISSING_CODE;
use super::{Chunk, DataType, Value, Values};

/// Text of up to this many bytes lies inside its Arrow view.
pub(super) const INLINE: usize = 12;
/// Text of up to this many bytes is told apart by four words and its length.
const MEDIUM: usize = 32;

pub(super) struct Interner {
    dtype: DataType,
    /// Level `i` has the code `i + 1`.
    pub levels: Vec<Value>,
    short: Table<2>,
    medium: Table<5>,
    long: foldhash::HashMap<Box<[u8]>, u32>,
}

impl Interner {
    pub fn new(dtype: DataType) -> Self {
        Self {
            dtype,
            levels: Vec::new(),
            short: Table::new(),
            medium: Table::new(),
            long: Default::default(),
        }
    }

    #[inline(always)]
    pub fn number(&mut self, key: u64) -> u32 {
        match self.short.find(&[key, 0]) {
            Some(code) => code,
            None => {
                self.short.insert([key, 0], add(&mut self.levels, self.dtype.value(key).plain()))
            }
        }
    }

    #[inline(always)]
    pub fn view(&mut self, view: &[u8; 16], buffers: &[&[u8]]) -> u32 {
        let bits = u128::from_le_bytes(*view);
        let len = bits as u32 as usize;
        if len <= INLINE {
            return self.inline(bits);
        }
        let (buffer, start) = ((bits >> 64) as u32 as usize, (bits >> 96) as usize);
        self.outside(&buffers[buffer][start..start + len])
    }

    /// The code of one element of a chunk of text.
    #[inline(always)]
    pub fn text_at(&mut self, chunk: &Chunk, at: usize) -> u32 {
        match &chunk.values {
            _ if chunk.valid.is_some_and(|valid| !valid.get(at)) => MISSING_CODE,
            Values::Views(views, buffers) => self.view(&views[at], buffers),
            Values::Offsets(ends, bytes) => self.between(ends[at], ends[at + 1], bytes),
            Values::Text(text) => text.get(at).map_or(MISSING_CODE, |text| self.text(text)),
            _ => MISSING_CODE,
        }
    }

    /// Short text is cut from one wide load, so that its length decides no branch.
    #[inline(always)]
    pub fn between(&mut self, start: i64, end: i64, bytes: &[u8]) -> u32 {
        let (rest, len) = (&bytes[start as usize..], (end - start) as usize);
        match rest.first_chunk() {
            Some(wide) if len <= INLINE => {
                let text = u128::from_le_bytes(*wide) & ((1 << (8 * len)) - 1);
                self.inline(text << 32 | len as u128)
            }
            _ => self.text(&rest[..len]),
        }
    }

    #[inline(always)]
    fn text(&mut self, text: &[u8]) -> u32 {
        if text.len() > INLINE {
            return self.outside(text);
        }
        self.inline(inline_bytes(text) << 32 | text.len() as u128)
    }

    #[inline(always)]
    fn inline(&mut self, view: u128) -> u32 {
        let key = [view as u64, (view >> 64) as u64];
        match self.short.find(&key) {
            Some(code) => code,
            None => self.short.insert(
                key,
                add_text(&mut self.levels, &view.to_le_bytes()[4..][..view as u8 as usize]),
            ),
        }
    }

    /// Text that is too long to lie in a view.
    #[inline(always)]
    fn outside(&mut self, text: &[u8]) -> u32 {
        if text.len() > MEDIUM {
            return self.long(text);
        }
        let word = |at: usize| {
            text[at.min(text.len() - 8)..]
                .first_chunk()
                .map_or(0, |bytes| u64::from_le_bytes(*bytes))
        };
        let key = [word(0), word(8), word(16), word(24), text.len() as u64];
        match self.medium.find(&key) {
            Some(code) => code,
            None => self.medium.insert(key, add_text(&mut self.levels, text)),
        }
    }

    fn long(&mut self, text: &[u8]) -> u32 {
        match self.long.get(text) {
            Some(code) => *code,
            None => *self.long.entry(text.into()).or_insert(add_text(&mut self.levels, text)),
        }
    }
}

#[cold]
fn add(levels: &mut Vec<Value>, level: Value) -> u32 {
    levels.push(level);
    levels.len() as u32
}

#[cold]
fn add_text(levels: &mut Vec<Value>, text: &[u8]) -> u32 {
    add(levels, Value::Text(String::from_utf8_lossy(text).into_owned()))
}

/// Codes by keys of a few words. Its slots are kept so sparse that nearly every row takes one
/// predictable comparison, which makes it twice as fast here as a general hash map.
struct Table<const N: usize> {
    /// A position in `entries`, or `u32::MAX`.
    slots: Vec<u32>,
    entries: Vec<([u64; N], u32)>,
    hasher: RandomState,
}

impl<const N: usize> Table<N> {
    fn new() -> Self {
        Self { slots: vec![u32::MAX], entries: Vec::new(), hasher: RandomState::default() }
    }

    #[inline(always)]
    fn home(&self, key: &[u64; N]) -> usize {
        let mut hasher = self.hasher.build_hasher();
        key.iter().for_each(|word| hasher.write_u64(*word));
        // Similar keys differ in few bits of this hash, so it is mixed once more.
        (hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
            & (self.slots.len() - 1)
    }

    #[inline(always)]
    fn find(&self, key: &[u64; N]) -> Option<u32> {
        let mut at = self.home(key);
        loop {
            let (known, code) = self.entries.get(self.slots[at] as usize)?;
            if known.iter().zip(key).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0 {
                return Some(*code);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[cold]
    fn insert(&mut self, key: [u64; N], code: u32) -> u32 {
        self.entries.push((key, code));
        let count = self.entries.len();
        let wanted = (64 * count).clamp(1024, 1 << 16).max(4 * count).next_power_of_two();
        let grows = wanted > self.slots.len();
        if grows {
            self.slots = vec![u32::MAX; wanted];
        }
        for entry in if grows { 0 } else { count - 1 }..count {
            let mut at = self.home(&self.entries[entry].0);
            while self.slots[at] != u32::MAX {
                at = (at + 1) & (wanted - 1);
            }
            self.slots[at] = entry as u32;
        }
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
