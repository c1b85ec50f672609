//! The hot loop of a transform: from a block of keys to each row's value.

use crate::data::keys::Block;
use crate::util::simd::vectorised;

/// Rows whose results stay in registers while every cut is compared.
const GROUP: usize = 32;
/// Past this many cuts, a search per row is quicker than comparing them all.
const COMPARED: usize = 48;

/// A numerical map in the keys of one column type.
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

#[inline(always)]
fn least(places: &[u64]) -> u64 {
    let mut least = u64::MAX;
    for place in places {
        least = least.min(*place);
    }
    least
}

vectorised! {
    fn look_up<T: Copy, F: Fn(u32) -> T>(intervals: &Intervals, block: &Block, value: F, unseen: u32, out: &mut [T]) -> bool {
        let Intervals { first, edges, reserved } = intervals;
        let grouped = if edges.len() > COMPARED { 0 } else { out.len() / GROUP };
        let groups = block.keys.as_chunks::<GROUP>().0.iter().zip(block.places.as_chunks::<GROUP>().0);
        // Nearly always no row is unseen, and then the places of such rows need no comparing.
        let any_unseen = reserved.contains(&unseen) && least(block.places) < reserved.len() as u64;
        for (out, (keys, places)) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(groups).take(grouped) {
            let mut found = [value(*first); GROUP];
            for (edge, slot) in edges.iter().zip(first + 1..) {
                let above = value(slot);
                for row in 0..GROUP {
                    found[row] = if keys[row] > *edge { above } else { found[row] };
                }
            }
            for (slot, mark) in reserved.iter().zip(0..) {
                if any_unseen || *slot != unseen {
                    let marked = value(*slot);
                    for row in 0..GROUP {
                        found[row] = if places[row] == mark { marked } else { found[row] };
                    }
                }
            }
            *out = found;
        }
        for (row, out) in out.iter_mut().enumerate().skip(grouped * GROUP) {
            let interval = || first + edges.partition_point(|edge| *edge < block.keys[row]) as u32;
            let mark = usize::try_from(block.places[row]).ok().and_then(|place| reserved.get(place));
            *out = value(mark.copied().unwrap_or_else(interval));
        }
        any_unseen && reserved.iter().zip(0..).any(|(slot, mark)| *slot == unseen && block.places.contains(&mark))
    }

    pub(super) fn holds(slots: &[u32], wanted: u32) -> bool {
        slots.iter().fold(false, |found, slot| found | (*slot == wanted))
    }
}
