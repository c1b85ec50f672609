//! Reads any layout into dense codes, one per distinct value.

use super::interner::Interner;
use super::keys::{KeyReader, MISSING, SIGN};
use super::{BLOCK, DataType, Piece, Value, Values};

/// The code of a missing row. Level `i` has the code `i + 1`.
pub(crate) const MISSING_CODE: u32 = 0;
const UNKNOWN: u32 = u32::MAX;

/// Gives each distinct value of one column a code, in order of first appearance.
pub(crate) struct LevelReader {
    interner: Interner,
    keys: KeyReader,
    codes: [u32; BLOCK],
    /// The chunk whose dictionary is in use, and the codes of its entries as far as known.
    dictionary: (Option<(u64, usize)>, Vec<u32>),
}

impl LevelReader {
    pub fn new(dtype: &DataType) -> Self {
        Self {
            interner: Interner::new(dtype.clone()),
            keys: KeyReader::new(dtype),
            codes: [0; BLOCK],
            dictionary: (None, Vec::new()),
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
                let (chunk_id, known) = &mut self.dictionary;
                if chunk_id.replace(piece.chunk_id) != Some(piece.chunk_id) {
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

    pub fn levels(&self) -> &[Value] {
        &self.interner.levels
    }

    pub fn into_levels(self) -> Vec<Value> {
        self.interner.levels
    }
}
