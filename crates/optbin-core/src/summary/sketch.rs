//! The quantile sketch of Karnin, Lang and Liberty (KLL): one reading, bounded memory, mergeable.

use std::hint::select_unpredictable;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pass::{Accumulator, Counted, Partial};
use super::sorted_rows::{Row, sort};
use crate::data::keys::{FIRST_NUMBER, KeyReader};
use crate::data::{BLOCK, Column};
use crate::target::Target;
use crate::util::Result;
use crate::util::simd::vectorised;

const SMALLEST_LEVEL: usize = 8;
/// Rows between compactions. Waiting saves many small sorts, and only lowers the error.
const WAITING: usize = 1024;
const _: () = assert!(WAITING >= BLOCK);
/// Bits kept of a weight. Rounding the rest moves a rank far less than the sketch does.
const WEIGHT_BITS: u32 = 12;

/// A weighted sample of a column's regular values, whose ranks are close to the column's.
///
/// Unlike every other summary, it depends on the order of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// The capacity of the top level.
    k: usize,
    /// Sorted keys; one on level `h` weighs 2^h.
    levels: Vec<Vec<u64>>,
    /// The state of the coin.
    coin: u64,
}

impl Sketch {
    /// The keys at the shares `1/parts`, `2/parts`, … of the weight.
    pub fn quantiles(&self, parts: usize) -> Vec<u64> {
        let weighted = self.levels.iter().zip(0..);
        let mut items: Vec<(u64, u128)> =
            weighted.flat_map(|(keys, h)| keys.iter().map(move |key| (*key, 1 << h))).collect();
        items.sort_unstable();
        let mut total = 0;
        for (_, weight) in &mut items {
            total += *weight;
            *weight = total;
        }
        let first_to_reach = |part: u128| {
            items.get(items.partition_point(|(_, sum)| sum * (parts as u128) < total * part))
        };
        (1..parts as u128).filter_map(first_to_reach).map(|(key, _)| *key).collect()
    }

    /// The sketch of both sets of rows.
    pub(super) fn merge(mut self, other: Self) -> Self {
        for (h, keys) in other.levels.into_iter().enumerate() {
            self.add(h, &keys);
        }
        self.coin = self.coin.wrapping_add(other.coin);
        self.compact();
        self
    }

    /// Adds sorted keys to one level.
    fn add(&mut self, h: usize, keys: &[u64]) {
        if h >= self.levels.len() {
            self.levels.resize(h + 1, Vec::new());
        }
        self.levels[h] = merged(&self.levels[h], keys);
    }

    /// Enters each key on the levels of the set bits of its weight.
    fn insert(&mut self, rows: &mut Vec<Row>) {
        sort(rows);
        let mut bits = rows.iter().fold(0, |bits, (_, weight)| bits | weight);
        let mut keys = vec![0; rows.len()];
        let top = u64::BITS - bits.leading_zeros();
        while bits != 0 {
            let h = bits.ilog2();
            if top - h == WEIGHT_BITS + 3 {
                // Only the lightest rows have a bit this low.
                rows.retain(|(_, weight)| weight.trailing_zeros() <= h);
            }
            let len = with_bit(rows, h, &mut keys);
            self.add(h as usize, &keys[..len]);
            bits ^= 1 << h;
        }
        rows.clear();
    }

    /// Halves the lowest full level, until the sketch is within its total capacity.
    fn compact(&mut self) {
        let mut coin = fastrand::Rng::with_seed(self.coin);
        // The capacity of each level, from the top down.
        let sizes = std::iter::successors(Some(self.k), |above| Some((2 * above).div_ceil(3)));
        let (mut sizes, mut capacities) = (sizes.map(|size| size.max(SMALLEST_LEVEL)), Vec::new());
        loop {
            capacities.extend(sizes.by_ref().take(self.levels.len() - capacities.len()));
            let is_over = self.levels.iter().map(Vec::len).sum::<usize>() > capacities.iter().sum();
            let mut levels = self.levels.iter().zip(capacities.iter().rev());
            let Some(h) = levels.position(|(keys, size)| is_over && keys.len() >= *size) else {
                break;
            };
            let leftover = self.levels[h].len() % 2;
            self.add(h + 1, &halved(&self.levels[h][leftover..], coin.bool()));
            self.levels[h].truncate(leftover);
        }
        self.coin = coin.get_seed();
    }
}

vectorised! {
    /// Writes the keys whose weight has one bit set, and gives their number.
    fn with_bit(rows: &[Row], bit: u32, keys: &mut [u64]) -> usize {
        let mut len = 0;
        // Bits are set at random, so each key is written and only the position depends on it.
        for (key, weight) in rows {
            keys[len] = *key;
            len += (weight >> bit & 1) as usize;
        }
        len
    }

    /// The first or the second of each two keys.
    fn halved(keys: &[u64], second: bool) -> Vec<u64> {
        let pairs = keys.as_chunks().0;
        let mut half = vec![0; pairs.len()];
        for (to, [a, b]) in half.iter_mut().zip(pairs) {
            *to = if second { *b } else { *a };
        }
        half
    }
}

/// Merges two sorted lists from both ends at once, so that two comparisons are always under way.
fn merged(mut a: &[u64], mut b: &[u64]) -> Vec<u64> {
    const FEW: usize = 8;
    let mut all = vec![0; a.len() + b.len()];
    let mut room = &mut all[..];
    // Each step takes two keys, so in these many neither list runs out.
    while let steps @ FEW.. = a.len().min(b.len()) / 2 {
        let (front, rest) = room.split_at_mut(steps);
        let (middle, back) = rest.split_at_mut(rest.len() - steps);
        let (mut i, mut j, mut p, mut q) = (0, 0, a.len() - 1, b.len() - 1);
        for (least, most) in front.iter_mut().zip(back.iter_mut().rev()) {
            let (low, high) = (a[i] <= b[j], a[p] > b[q]);
            *least = select_unpredictable(low, a[i], b[j]);
            *most = select_unpredictable(high, a[p], b[q]);
            (i, j) = (i + usize::from(low), j + usize::from(!low));
            (p, q) = (p - usize::from(high), q - usize::from(!high));
        }
        (a, b, room) = (&a[i..p + 1], &b[j..q + 1], middle);
    }
    let (few, mut many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    for key in few {
        let below = many.split_off(..many.partition_point(|other| other < key)).unwrap_or_default();
        let (own, rest) = room.split_at_mut(below.len() + 1);
        own[..below.len()].copy_from_slice(below);
        (own[below.len()], room) = (*key, rest);
    }
    room.copy_from_slice(many);
    all
}

fn rounded(weight: u64) -> u64 {
    let dropped = (u64::BITS - weight.leading_zeros()).saturating_sub(WEIGHT_BITS);
    (weight + (1 << dropped >> 1)) >> dropped << dropped
}

pub(super) struct Sketcher {
    reader: KeyReader,
    sketch: Sketch,
    /// Keys with their weights.
    waiting: Vec<Row>,
}

impl Sketcher {
    pub fn new(reader: KeyReader, k: usize) -> Self {
        Self {
            reader,
            sketch: Sketch { k, levels: vec![Vec::new()], coin: 0 },
            waiting: Vec::new(),
        }
    }
}

impl Accumulator for Sketcher {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        // Shares that flipped the same coins would all err to the same side.
        self.sketch.coin = self.sketch.coin.wrapping_add(rows.start as u64);
        let mut regular = [(0, 0); BLOCK];
        for piece in column.pieces(rows) {
            piece.prefetch_later();
            let block = self.reader.read(&piece);
            let weights = target.weights.as_ref().map(|weights| &weights[piece.rows()]);
            let mut kept = 0;
            // Missing rows come at random, so each row is written, and only some are kept.
            for (row, (place, key)) in block.places.iter().zip(block.keys).enumerate() {
                regular[kept % BLOCK] = (*key, weights.map_or(1, |it| rounded(it[row] as u64)));
                kept += usize::from(*place >= FIRST_NUMBER);
            }
            let (now, later) = regular[..kept].split_at(kept.min(WAITING - self.waiting.len()));
            self.waiting.extend_from_slice(now);
            if self.waiting.len() == WAITING {
                self.sketch.insert(&mut self.waiting);
                self.sketch.compact();
            }
            self.waiting.extend_from_slice(later);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Partial> {
        self.sketch.insert(&mut self.waiting);
        self.sketch.compact();
        Ok(Partial(Counted::Sketch(self.sketch)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_sorts() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..500 {
            let [a, b] = [(); 2].map(|()| {
                let (least, values) = (random.u64(..50), random.u64(1..100));
                let mut keys: Vec<u64> =
                    (0..random.usize(..90)).map(|_| least + random.u64(..values)).collect();
                keys.sort_unstable();
                keys
            });
            let mut expected = [&a[..], &b[..]].concat();
            expected.sort_unstable();
            assert_eq!(merged(&a, &b), expected);
        }
    }

    #[test]
    fn memory_stays_bounded_and_no_weight_is_lost() {
        let mut sketch = Sketch { k: 200, levels: Vec::new(), coin: 0 };
        for share in 0..200 {
            let mut part = Sketch { k: 200, levels: Vec::new(), coin: share };
            part.insert(&mut (0..5000).map(|key| (key * 200 + share, 1 + key % 3)).collect());
            sketch = sketch.merge(part);
            assert!(sketch.levels.iter().map(Vec::len).sum::<usize>() < 700);
        }
        let weight: usize = sketch.levels.iter().zip(0..).map(|(keys, h)| keys.len() << h).sum();
        assert_eq!(weight, 200 * 9999);
    }
}
