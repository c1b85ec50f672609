//! Passes that look inside cells: by finer buckets, or value by value.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::distinct::Gatherer;
use super::layout::{Grid, Layout, Router};
use super::pass::{Accumulator, Partial};
use super::sorted_rows::tag;
use crate::data::keys::{FIRST_NUMBER, KeyReader};
use crate::data::{BLOCK, Column, DataType};
use crate::target::Target;
use crate::util::Result;

/// A range of keys to read again: into the buckets of a grid, or else value by value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Opening {
    pub keys: [u64; 2],
    pub grid: Option<Grid>,
}

/// Reads the rows that lie in some openings.
pub(super) struct Refiner<'p> {
    reader: KeyReader,
    router: Router,
    openings: &'p [Opening],
    /// For each bucket of the first pass and one more, the number of openings before it.
    before: Vec<u32>,
    cells: Cells,
    gatherer: Gatherer,
}

impl<'p> Refiner<'p> {
    pub fn new(
        layout: &Layout,
        openings: &'p [Opening],
        dtype: &DataType,
        reader: KeyReader,
        gatherer: Gatherer,
    ) -> Self {
        let mut before = Vec::with_capacity(layout.buckets + 1);
        for (opening, count) in openings.iter().zip(0..) {
            before.resize(layout.bucket(dtype.place(opening.keys[0])) as usize + 1, count);
        }
        before.resize(layout.buckets + 1, openings.len() as u32);
        let buckets: u32 =
            openings.iter().filter_map(|opening| opening.grid).map(|grid| grid.len()).sum();
        let cells = Cells::new(gatherer.width(), buckets as usize);
        Self { reader, router: layout.router(), openings, before, cells, gatherer }
    }
}

impl Accumulator for Refiner<'_> {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        let (mut hits, mut clamped) = ([(0, 0); BLOCK], [0; BLOCK]);
        let (mut split, mut gathered, is_plain) = (Vec::new(), Vec::new(), target.is_plain());
        for piece in column.pieces(rows) {
            piece.prefetch_later();
            let block = self.reader.read(&piece);
            let mut found = 0;
            self.router.clamp(block.places, &mut clamped[..piece.len]);
            for (i, place) in clamped[..piece.len].iter().enumerate() {
                let bucket = self.router.bucket(*place);
                hits[found % BLOCK] = (i as u32, bucket);
                found +=
                    usize::from(self.before[bucket as usize] != self.before[bucket as usize + 1]);
            }
            for (i, bucket) in
                hits[..found].iter().map(|(i, bucket)| (*i as usize, *bucket as usize))
            {
                let (key, row) = (block.keys[i], piece.row + i);
                let near =
                    &self.openings[self.before[bucket] as usize..self.before[bucket + 1] as usize];
                let opening = &near[near[1..].partition_point(|opening| opening.keys[0] <= key)];
                if key < opening.keys[0] || key > opening.keys[1] || is_dropped(target, row) {
                    continue;
                }
                match opening.grid.map(|grid| grid.bucket(block.places[i])) {
                    Some(slot) => {
                        let bounds = &mut self.cells.bounds[slot as usize];
                        *bounds = [key.min(bounds[0]), key.max(bounds[1])];
                        split.push((slot, row));
                    }
                    None => gathered.push((key, tag(is_plain, target.classes[row], row))),
                }
            }
            self.cells.tally.count_each(split.iter().copied(), target);
            split.clear();
            self.gatherer.extend(&gathered);
            gathered.clear();
        }
        self.gatherer.end_batch(target)
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        Ok(Partial::numbers(self.cells, self.gatherer.finish()))
    }
}

/// Reads every row value by value, which for few rows is quicker than laying out buckets.
pub(super) struct ValueCounter {
    reader: KeyReader,
    reserved: Cells,
    gatherer: Gatherer,
}

impl ValueCounter {
    pub fn new(reader: KeyReader, reserved: usize, gatherer: Gatherer) -> Self {
        Self { reader, reserved: Cells::new(gatherer.width(), reserved), gatherer }
    }
}

impl Accumulator for ValueCounter {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        let (mut numbers, mut others) = ([(0, 0); BLOCK], [(0, 0); BLOCK]);
        self.gatherer.reserve(rows.len());
        for piece in column.pieces(rows) {
            piece.prefetch_later();
            let block = self.reader.read(&piece);
            let (mut kept, mut set_aside, is_plain) = (0, 0, target.is_plain());
            let rows = target.classes[piece.rows()].iter().zip(piece.rows());
            // Missing rows come at random, so each row is written, and only some are kept.
            for ((place, key), (class, row)) in block.places.iter().zip(block.keys).zip(rows) {
                numbers[kept % BLOCK] = (*key, tag(is_plain, *class, row));
                kept +=
                    usize::from((*place >= FIRST_NUMBER) & (is_plain || !is_dropped(target, row)));
            }
            if kept < piece.len {
                for (place, row) in block.places.iter().zip(piece.rows()) {
                    others[set_aside % BLOCK] = (*place as u32, row);
                    set_aside += usize::from(*place < FIRST_NUMBER);
                }
            }
            self.gatherer.extend(&numbers[..kept]);
            self.reserved.tally.count_each(others[..set_aside].iter().copied(), target);
        }
        self.gatherer.end_batch(target)
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        Ok(Partial::numbers(self.reserved, self.gatherer.finish()))
    }
}

#[inline]
fn is_dropped(target: &Target, row: usize) -> bool {
    target.weights.as_ref().is_some_and(|weights| weights[row] == 0)
}
