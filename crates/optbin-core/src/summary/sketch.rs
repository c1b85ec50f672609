//! The quantile sketch of Karnin, Lang and Liberty (KLL): one reading, bounded memory, mergeable.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pass::{Accumulator, Counted, Partial};
use crate::data::Column;
use crate::data::keys::{FIRST_NUMBER, KeyReader};
use crate::target::Target;
use crate::util::Result;

const SMALLEST_LEVEL: usize = 8;
/// Rows between compactions. Waiting saves many small sorts, and only lowers the error.
const WAITING: usize = 1024;
/// Bits kept of a weight. Rounding the rest moves a rank far less than the sketch does.
const WEIGHT_BITS: u32 = 12;

/// A weighted sample of a column's regular values, whose ranks are close to the column's.
///
/// Unlike every other summary, it depends on the order of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// The capacity of the top level.
    k: usize,
    /// Keys; one on level `h` weighs 2^h.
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
            self.level(h).extend(keys);
        }
        self.coin = self.coin.wrapping_add(other.coin);
        self.compact();
        self
    }

    fn level(&mut self, h: usize) -> &mut Vec<u64> {
        if h >= self.levels.len() {
            self.levels.resize(h + 1, Vec::new());
        }
        &mut self.levels[h]
    }

    /// Enters a key on the levels of the set bits of its weight.
    fn insert(&mut self, key: u64, weight: u64) {
        let dropped = (u64::BITS - weight.leading_zeros()).saturating_sub(WEIGHT_BITS);
        let mut bits = (weight + (1 << dropped >> 1)) >> dropped << dropped;
        while bits != 0 {
            self.level(bits.trailing_zeros() as usize).push(key);
            bits &= bits - 1;
        }
    }

    /// The capacity of each level, from the top down.
    fn capacities(&self) -> impl Iterator<Item = (usize, usize)> {
        let sizes = std::iter::successors(Some(self.k), |above| Some((2 * above).div_ceil(3)));
        (0..self.levels.len()).rev().zip(sizes.map(|size| size.max(SMALLEST_LEVEL)))
    }

    /// Halves the lowest full level, until the sketch is within its total capacity.
    fn compact(&mut self) {
        let mut coin = fastrand::Rng::with_seed(self.coin);
        while self.levels.iter().map(Vec::len).sum::<usize>()
            > self.capacities().map(|(_, size)| size).sum()
            && let Some((h, _)) =
                self.capacities().filter(|(h, size)| self.levels[*h].len() >= *size).last()
        {
            let mut keys = std::mem::take(&mut self.levels[h]);
            keys.sort_unstable();
            let leftover = keys.len() % 2;
            self.level(h + 1).extend(keys[leftover + usize::from(coin.bool())..].iter().step_by(2));
            keys.truncate(leftover);
            self.levels[h] = keys;
        }
        self.coin = coin.get_seed();
    }
}

pub(super) struct Sketcher {
    reader: KeyReader,
    sketch: Sketch,
    waiting: usize,
}

impl Sketcher {
    pub fn new(reader: KeyReader, k: usize) -> Self {
        Self { reader, sketch: Sketch { k, levels: vec![Vec::new()], coin: 0 }, waiting: 0 }
    }
}

impl Accumulator for Sketcher {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        // Shares that flipped the same coins would all err to the same side.
        self.sketch.coin = self.sketch.coin.wrapping_add(rows.start as u64);
        for piece in column.pieces(rows) {
            let block = self.reader.read(&piece);
            let rows = block.places.iter().zip(block.keys).zip(piece.rows());
            for ((_, key), row) in rows.filter(|((place, _), _)| **place >= FIRST_NUMBER) {
                match &target.weights {
                    Some(weights) => self.sketch.insert(*key, weights[row] as u64),
                    None => self.sketch.levels[0].push(*key),
                }
                self.waiting += 1;
                if self.waiting.is_multiple_of(WAITING) {
                    self.sketch.compact();
                }
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Partial> {
        self.sketch.compact();
        Ok(Partial(Counted::Sketch(self.sketch)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_stays_bounded_and_no_weight_is_lost() {
        let mut sketch = Sketch { k: 200, levels: Vec::new(), coin: 0 };
        for share in 0..200 {
            let mut part = Sketch { k: 200, levels: Vec::new(), coin: share };
            (0..5000).for_each(|key| part.insert(key * 200 + share, 1 + key % 3));
            sketch = sketch.merge(part);
            assert!(sketch.levels.iter().map(Vec::len).sum::<usize>() < 700);
        }
        let weight: usize = sketch.levels.iter().zip(0..).map(|(keys, h)| keys.len() << h).sum();
        assert_eq!(weight, 200 * 9999);
    }
}
