//! The first pass over a numerical column: counts and bounds per bucket.

use std::ops::Range;

use super::cells::Cells;
use super::distinct::Gathered;
use super::layout::{LAST_NUMBER, Layout, Router};
use super::pass::{Accumulator, Partial};
use crate::data::keys::{KeyReader, MISSING, SIGN};
use crate::data::{BLOCK, Column, Piece};
use crate::stats::tally::{add, wide_lanes, with_adder};
use crate::target::{Blocks, Target};
use crate::util::Result;
use crate::util::simd::{Later, vectorised};

/// Spare buckets that the rows of a heavy value take turns in. In one, each row would wait for
/// the last one's store.
const TURNS: usize = 8;

pub(super) struct BucketCounter<'p> {
    layout: &'p Layout,
    reader: KeyReader,
    router: Router,
    width: usize,
    /// Each bucket's [`ends`] and then its lanes, so that a row touches one cache line.
    buckets: Vec<i64>,
    routes: [u64; BLOCK],
}

/// A key and its complement. The least of each gives both bounds, in one vector instruction.
#[inline(always)]
fn ends(key: u64) -> [i64; 2] {
    [key ^ SIGN, !key ^ SIGN].map(u64::cast_signed)
}

#[inline(always)]
fn lower(bounds: &mut [i64; 2], ends: [i64; 2]) {
    *bounds = [bounds[0].min(ends[0]), bounds[1].min(ends[1])];
}

impl<'p> BucketCounter<'p> {
    pub fn new(layout: &'p Layout, reader: KeyReader, width: usize) -> Self {
        let mut empty = vec![0; 2 + width];
        empty[..2].fill(i64::MAX);
        let buckets = empty.repeat(layout.buckets + TURNS * layout.heavy.len());
        Self { layout, reader, router: layout.router(), width, buckets, routes: [0; BLOCK] }
    }

    /// As [`Accumulator::add`], for a target that is coded on the way.
    pub fn add_coding(&mut self, column: &Column, blocks: &mut Blocks, rows: Range<usize>) {
        for piece in column.pieces(rows) {
            let later = later(&piece, blocks.later(piece.rows()));
            self.add_piece(&piece, blocks.code(piece.rows()), 0..piece.len, later);
        }
    }

    /// Counts a piece, whose outcomes are the rows `own` of `target`.
    fn add_piece(&mut self, piece: &Piece, target: &Target, own: Range<usize>, later: [Later; 3]) {
        let block = self.reader.read(piece);
        let (routes, router) = (&mut self.routes[..piece.len], &self.router);
        let weights = target.weights.as_ref().map(|weights| &weights[own.clone()]);
        router.clamp(block.places, routes);
        divert(block.places, weights, &self.layout.heavy, routes);
        let (rows, buckets) = (Rows { routes, keys: block.keys, later }, &mut self.buckets);
        with_adder!(target, own.clone(), |width, add| match self.layout.is_ordered {
            true => count::<true, _, _>(rows, router, buckets, width, add),
            false => count::<false, _, _>(rows, router, buckets, width, add),
        });
    }
}

impl Accumulator for BucketCounter<'_> {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        for piece in column.pieces(rows) {
            let lanes = wide_lanes(target).map(|lane| Later::of(lane, piece.row, 1));
            self.add_piece(&piece, target, piece.rows(), later(&piece, lanes));
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        let (width, size, mut own) = (self.width, 2 + self.width, self.buckets);
        let spare = own.split_off(self.layout.buckets * size);
        for (turn, spare) in spare.chunks_exact(size).enumerate() {
            let home = self.layout.bucket(self.layout.heavy[turn / TURNS]) as usize;
            let (bounds, lanes) = split(&mut own[home * size..][..size]);
            lower(bounds, [spare[0], spare[1]]);
            add(lanes, &spare[2..]);
        }
        let mut cells = Cells::new(width, self.layout.buckets);
        let counted = own.chunks_exact(size);
        for (bounds, bucket) in cells.bounds.iter_mut().zip(counted.clone()) {
            *bounds = [bucket[0], !bucket[1]].map(|end| end.cast_unsigned() ^ SIGN);
        }
        for lane in 0..width {
            let slots = cells.tally.data.chunks_exact_mut(width);
            slots.zip(counted.clone()).for_each(|(slot, bucket)| slot[lane] = bucket[2 + lane]);
        }
        Ok(Partial::numbers(cells, Gathered::new(width)))
    }
}

#[inline(always)]
fn split(bucket: &mut [i64]) -> (&mut [i64; 2], &mut [i64]) {
    bucket.split_first_chunk_mut().expect("a bucket starts with its bounds")
}

/// One piece, ready to be counted.
struct Rows<'r> {
    routes: &'r [u64],
    keys: &'r [u64],
    later: [Later; 3],
}

/// The later rows of the column, and of the target's lanes if they are as wide.
fn later(piece: &Piece, mut lanes: impl Iterator<Item = Later>) -> [Later; 3] {
    [Some(piece.later()), lanes.next(), lanes.next()].map(|later| later.unwrap_or(piece.later()))
}

#[inline(always)]
fn widen<const ORDERED: bool>(bounds: &mut [i64; 2], key: u64) {
    if !ORDERED {
        return lower(bounds, ends(key));
    }
    // Neighbours share a bucket, and a vector's store is slow to reach the next load.
    for (bound, end) in bounds.iter_mut().zip(ends(key)) {
        if end < *bound {
            std::hint::cold_path();
            *bound = end;
        }
    }
}

vectorised! {
    /// Sends heavy values to their spare buckets, and rows of no weight to the missing ones.
    fn divert(places: &[u64], weights: Option<&[i64]>, heavy: &[u64], routes: &mut [u64]) {
        for (first, heavy) in (LAST_NUMBER + 1..).step_by(TURNS).zip(heavy) {
            for (row, (route, place)) in routes.iter_mut().zip(places).enumerate() {
                *route = if place == heavy { first + (row % TURNS) as u64 } else { *route };
            }
        }
        for (route, weight) in routes.iter_mut().zip(weights.unwrap_or_default()) {
            *route = if *weight == 0 { MISSING } else { *route };
        }
    }

    /// The hot loop of a fit.
    fn count<const ORDERED: bool, W: Fn() -> usize, A: Fn(&mut [i64], usize)>(rows: Rows, router: &Router, buckets: &mut [i64], width: W, add: A) {
        /// Rows between two requests for the memory ahead: a cache line of the widest values.
        const RUN: usize = 8;
        let (Rows { routes, keys, later }, size) = (rows, 2 + width());
        macro_rules! count {
            ($route:expr, $key:expr, $row:expr) => {
                let at = router.bucket($route) as usize * size;
                let (bounds, lanes) = split(&mut buckets[at..at + size]);
                widen::<ORDERED>(bounds, $key);
                add(lanes, $row);
            };
        }
        let runs = routes.as_chunks::<RUN>().0.iter().zip(keys.as_chunks::<RUN>().0);
        for (run, (routes, keys)) in runs.enumerate() {
            // The loop is long enough for memory to fall idle, so it asks for later rows meanwhile.
            for later in later {
                later.prefetch(run * RUN);
            }
            for at in 0..RUN {
                count!(routes[at], keys[at], run * RUN + at);
            }
        }
        for row in routes.len() / RUN * RUN..routes.len() {
            count!(routes[row], keys[row], row);
        }
    }
}
