//! The first pass over a numerical column: counts and bounds per bucket.

use std::ops::Range;

use cmov::Cmov;

use super::cells::Cells;
use super::distinct::Gathered;
use super::layout::{Layout, Router};
use super::pass::{Accumulator, Partial};
use crate::data::keys::{Block, KeyReader, MISSING};
use crate::data::{BLOCK, Column};
use crate::target::Target;
use crate::util::Result;
use crate::util::simd::vectorised;

pub(super) struct BucketCounter {
    reader: KeyReader,
    router: Router,
    settles: bool,
    cells: Cells,
}

impl BucketCounter {
    pub fn new(layout: &Layout, reader: KeyReader, width: usize) -> Self {
        let cells = Cells::new(width, layout.buckets);
        Self { reader, router: layout.router(), settles: layout.settles, cells }
    }
}

impl Accumulator for BucketCounter {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        let mut slots = [0; BLOCK];
        for piece in column.pieces(rows) {
            let block = self.reader.read(&piece);
            if target.is_plain() {
                let classes = &target.classes[piece.rows()];
                count_plain(&block, classes, &self.router, self.settles, &mut self.cells);
                continue;
            }
            let weights = target.weights.as_ref().map(|weights| &weights[piece.rows()]);
            route(&block, weights, &self.router, &mut self.cells.bounds, &mut slots);
            self.cells.tally.count(&slots[..piece.len], target, piece.rows());
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        let width = self.cells.tally.width;
        Ok(Partial::numbers(self.cells, Gathered::new(width)))
    }
}

vectorised! {
    /// The hot loop of a fit.
    fn count_plain(block: &Block, classes: &[u16], router: &Router, settles: bool, cells: &mut Cells) {
        let bounds = &mut cells.bounds[..];
        let counts = &mut cells.tally.data.as_chunks_mut::<2>().0[..bounds.len()];
        let rows = block.places.iter().zip(block.keys).zip(classes);
        if settles {
            // Tied rows would each wait for the last one's store, so bounds are only compared.
            for ((place, key), class) in rows {
                let at = router.bucket(*place) as usize;
                if *key < bounds[at][0] || *key > bounds[at][1] {
                    std::hint::cold_path();
                    widen(&mut bounds[at], *key);
                }
                counts[at][usize::from(*class & 1)] += 1;
            }
        } else {
            for ((place, key), class) in rows {
                let at = router.bucket(*place) as usize;
                widen(&mut bounds[at], *key);
                counts[at][usize::from(*class & 1)] += 1;
            }
        }
    }

    /// Finds each row's bucket. A row of no weight goes with the missing ones and adds nothing.
    fn route(block: &Block, weights: Option<&[i64]>, router: &Router, bounds: &mut [[u64; 2]], slots: &mut [u32]) {
        for (row, ((place, key), slot)) in block.places.iter().zip(block.keys).zip(slots).enumerate() {
            let dropped = weights.is_some_and(|weights| weights[row] == 0);
            *slot = router.bucket(if dropped { MISSING } else { *place });
            widen(&mut bounds[*slot as usize], *key);
        }
    }
}

/// Takes `key` into the bounds without a branch, which a bucket's first rows would mispredict.
#[inline(always)]
pub(super) fn widen(bounds: &mut [u64; 2], key: u64) {
    // The compiler would turn `min` and `max` into branches.
    let [mut low, mut high] = *bounds;
    low.cmovnz(&key, u8::from(key < low));
    high.cmovnz(&key, u8::from(key > high));
    *bounds = [low, high];
}
