//! Finds the slot of each row of one column.

use std::ops::Range;

use super::intervals::{Intervals, holds};
use super::{BinMap, UnseenValues};
use crate::data::keys::{Block, FIRST_NUMBER, KeyReader, MISSING};
use crate::data::levels::LevelReader;
use crate::data::{BLOCK, Column, DataType, Kind, Piece, Value};

/// One thread's state for looking up one column in one map.
pub(crate) struct Locator<'a> {
    map: &'a BinMap,
    column: &'a Column<'a>,
    /// Rows of no weight take no part in a count, so they are never reported as unseen.
    weights: Option<&'a [i64]>,
    finder: Finder,
    unseen: UnseenValues,
}

enum Finder {
    Numbers(Box<KeyReader>, Intervals),
    /// With the slot of each level's code so far.
    Levels(Box<LevelReader>, Vec<u32>),
}

impl<'a> Locator<'a> {
    /// The column's type must have passed [`BinMap::check_readable`].
    pub fn new(map: &'a BinMap, column: &'a Column, weights: Option<&'a [i64]>) -> Self {
        let (dtype, missing) = (column.dtype(), map.reserved_slot(None) as u32);
        let finder = if map.rule.kind() == Kind::Categorical
            || *dtype == DataType::Text
            || !map.is_native(dtype)
        {
            Finder::Levels(Box::new(LevelReader::new(dtype)), vec![missing])
        } else {
            let specials = map.specials_for(dtype);
            let reader = KeyReader::with_specials(dtype, specials.iter().map(Vec::as_slice));
            let cuts = map.rule.cuts();
            // The cut has its width already, and rounding it again would undo a step below it.
            let wide = if dtype.is_float() { &DataType::Float } else { dtype };
            let edge = |cut| wide.key_at_most(&map.cut_for(cut, dtype));
            let edges: Vec<u64> = cuts.iter().filter_map(edge).collect();
            let first = if map.regular == 0 { map.bins } else { cuts.len() - edges.len() } as u32;
            let reserved = [&[missing], &map.reserved[..specials.len()]].concat();
            Finder::Numbers(Box::new(reader), Intervals { first, edges, reserved })
        };
        Self { map, column, weights, finder, unseen: UnseenValues::default() }
    }

    /// Writes `value(slot)` for each of the rows.
    pub fn write<T: Copy>(&mut self, rows: Range<usize>, value: impl Fn(u32) -> T, out: &mut [T]) {
        let start = rows.start;
        for piece in self.column.pieces(rows) {
            self.write_piece(&piece, &value, &mut out[piece.row - start..][..piece.len]);
        }
    }

    /// The unseen rows so far.
    pub fn into_unseen(self) -> UnseenValues {
        self.unseen
    }

    fn write_piece<T: Copy>(&mut self, piece: &Piece, value: impl Fn(u32) -> T, out: &mut [T]) {
        let (map, dtype, unseen_slot) = (self.map, self.column.dtype(), self.map.bins as u32);
        let counts = |row: usize| self.weights.is_none_or(|weights| weights[piece.row + row] != 0);
        match &mut self.finder {
            Finder::Numbers(reader, intervals) => {
                let block = reader.read(piece);
                if intervals.look_up(&block, value, unseen_slot, out) {
                    let slots = &mut [0; BLOCK][..piece.len];
                    intervals.look_up(&block, |slot| slot, unseen_slot, slots);
                    for row in
                        (0..piece.len).filter(|row| slots[*row] == unseen_slot && counts(*row))
                    {
                        self.unseen.add_row(value_at(&block, row, dtype, map).as_ref());
                    }
                }
            }
            Finder::Levels(reader, known) => {
                let (codes, levels) = reader.read(piece);
                let new = levels[known.len() - 1..].iter();
                let is_native = map.is_native(dtype);
                known.extend(new.map(|level| {
                    let slot = if is_native {
                        Some(map.slot_of_level(level, dtype))
                    } else {
                        map.foreign_slot(level)
                    };
                    if slot.is_none() {
                        self.unseen
                            .misfit
                            .get_or_insert_with(|| Box::new((dtype.clone(), level.clone())));
                    }
                    slot.map_or(unseen_slot, |slot| slot as u32)
                }));
                let slots = &mut [0; BLOCK][..piece.len];
                slots.iter_mut().zip(codes).for_each(|(slot, code)| *slot = known[*code as usize]);
                out.iter_mut().zip(&*slots).for_each(|(to, slot)| *to = value(*slot));
                if holds(slots, unseen_slot) {
                    for row in
                        (0..piece.len).filter(|row| slots[*row] == unseen_slot && counts(*row))
                    {
                        self.unseen
                            .add_row(codes[row].checked_sub(1).map(|at| &levels[at as usize]));
                    }
                }
            }
        }
    }
}

fn value_at(block: &Block, row: usize, dtype: &DataType, map: &BinMap) -> Option<Value> {
    match block.places[row] {
        MISSING => None,
        // A float's key has been overwritten by its place, so the group's first value stands in.
        place if place < FIRST_NUMBER && dtype.is_float() => {
            map.specials[place as usize - 1].values.first().cloned()
        }
        _ => Some(dtype.value(block.keys[row])),
    }
}
