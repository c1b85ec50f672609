//! The hot loop of a transform: from a block of keys to each row's value.

use crate::data::keys::Block;
use crate::simd::vectorised;

/// Rows whose results stay in registers while every cut is compared.
const GROUP: usize = 32;
/// Past this many cuts, a search per row is quicker than comparing them all.
const COMPARED: usize = 48;

/// A numerical binning in the keys of one column type.
pub(super) struct Intervals {
    /// The slot of the least key. Cuts below the range of the column's type are counted here.
    pub first: u32,
    /// The greatest key at or below each other cut.
    pub edges: Vec<u64>,
    /// The slots of the missing place and of each special one.
    pub reserved: Vec<u32>,
}

impl Intervals {
    /// Writes `value(slot)` for each row, and tells whether some row may have the slot `unseen`.
    pub fn look_up<T: Copy>(
        &self,
        block: &Block,
        value: impl Fn(u32) -> T,
        unseen: u32,
        out: &mut [T],
    ) -> bool {
        look_up(self, block, value, unseen, out) || self.first == unseen
    }
}

vectorised! {
    fn look_up<T: Copy, F: Fn(u32) -> T>(intervals: &Intervals, block: &Block, value: F, unseen: u32, out: &mut [T]) -> bool {
        let Intervals { first, edges, reserved } = intervals;
        let grouped = if edges.len() > COMPARED { 0 } else { out.len() / GROUP };
        let groups = out.as_chunks_mut::<GROUP>().0.iter_mut().zip(block.keys.as_chunks::<GROUP>().0);
        for (out, keys) in groups.take(grouped) {
            let mut found = [value(*first); GROUP];
            for (edge, slot) in edges.iter().zip(first + 1..) {
                let above = value(slot);
                for row in 0..GROUP {
                    found[row] = if keys[row] > *edge { above } else { found[row] };
                }
            }
            *out = found;
        }
        for (out, key) in out.iter_mut().zip(block.keys).skip(grouped * GROUP) {
            *out = value(first + edges.partition_point(|edge| edge < key) as u32);
        }
        let mut any_unseen = false;
        if block.places.iter().fold(u64::MAX, |least, place| least.min(*place)) < reserved.len() as u64 {
            for (slot, mark) in reserved.iter().zip(0..) {
                let (marked, mut any) = (value(*slot), false);
                for (out, place) in out.iter_mut().zip(block.places) {
                    *out = if *place == mark { marked } else { *out };
                    any |= *place == mark;
                }
                any_unseen |= any && *slot == unseen;
            }
        }
        any_unseen
    }

    pub(super) fn count_equal(slots: &[u32], wanted: u32) -> u64 {
        slots.iter().map(|slot| u32::from(*slot == wanted)).sum::<u32>().into()
    }
}
