//! A hash of a numerical column's rows that ignores their order, to tell whether two passes read
//! the same ones. It can also estimate how many distinct values they have.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::Column;
use crate::data::keys::{Block, KeyReader, MISSING};
use crate::summary::too_many_values;
use crate::target::Target;
use crate::util::Result;
use crate::util::limits::MAX_DISTINCT;
use crate::util::simd::vectorised;

/// One distinct value in this many is kept, chosen by its hash.
const ONE_IN: u64 = 1 << 13;
/// The estimate past which a column is refused: eight standard errors above the limit.
const SURELY_TOO_MANY: u64 = MAX_DISTINCT as u64 / 10 * 11;
/// The mark of a row of no weight.
const DROPPED: u64 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    /// The sum of a hash of each row's value and outcome.
    pub sum: u64,
    kept: Option<BTreeSet<u64>>,
}

impl Fingerprint {
    /// That of no rows. If it `estimates`, it also refuses a column that has too many values.
    pub fn new(estimates: bool) -> Self {
        Self { sum: 0, kept: estimates.then(BTreeSet::new) }
    }

    /// About how many distinct values there are.
    pub fn distinct(&self) -> Option<u64> {
        self.kept.as_ref().map(|kept| kept.len() as u64 * ONE_IN)
    }

    pub fn add(&mut self, column: &Column, marks: &[u64], rows: Range<usize>) -> Result<()> {
        let mut reader = KeyReader::new(column.dtype());
        for piece in column.pieces(rows) {
            let (block, marks) = (reader.read(&piece), &marks[piece.rows()]);
            self.sum = self.sum.wrapping_add(fingerprint(&block, marks));
            if let Some(kept) = &mut self.kept {
                for ((key, place), mark) in block.keys.iter().zip(block.places).zip(marks) {
                    if mix(mix(*key)) < u64::MAX / ONE_IN && *place != MISSING && *mark != DROPPED {
                        kept.insert(*key);
                    }
                }
            }
        }
        self.within_limit()
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.sum = self.sum.wrapping_add(other.sum);
        if let (Some(kept), Some(more)) = (&mut self.kept, other.kept) {
            kept.extend(more);
        }
        self.within_limit().map(|()| self)
    }

    fn within_limit(&self) -> Result<()> {
        if self.distinct() > Some(SURELY_TOO_MANY) { Err(too_many_values()) } else { Ok(()) }
    }
}

/// A hash of all that each row adds to a summary.
pub(super) fn row_marks(target: &Target) -> Vec<u64> {
    let mut marks = class_marks(&target.classes);
    for (mark, period) in marks.iter_mut().zip(target.periods.iter().flatten()) {
        *mark = mix(*mark ^ u64::from(*period));
    }
    for (mark, sum) in marks.iter_mut().zip(target.sums.iter().flat_map(|[sums, _]| sums)) {
        *mark = mix(*mark ^ *sum as u64);
    }
    for (mark, weight) in marks.iter_mut().zip(target.weights.iter().flatten()) {
        *mark = if *weight == 0 { DROPPED } else { mix(*mark ^ *weight as u64) };
    }
    marks
}

/// Spreads each bit over the word, in steps that vector units have.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

vectorised! {
    fn class_marks(classes: &[u16]) -> Vec<u64> {
        classes.iter().map(|class| mix(u64::from(*class) + 1)).collect()
    }

    fn fingerprint(block: &Block, marks: &[u64]) -> u64 {
        let rows = block.keys.iter().zip(block.places).zip(marks);
        rows.fold(0, |sum: u64, ((key, place), mark)| {
            // What lies under a null is arbitrary.
            let value = if *place == MISSING { MISSING } else { *key };
            sum.wrapping_add(mix(value ^ mark))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evenly_spaced_values_do_not_mislead_the_estimate() {
        const ROWS: usize = 4_000_000;
        let estimate = |column: Column| {
            let mut found = Fingerprint::new(true);
            found.add(&column, &vec![1; ROWS], 0..ROWS).unwrap();
            found.distinct().unwrap() as f64 / ROWS as f64
        };
        for step in [1, 1000, 1 << 20, (1 << 32) + 1] {
            let whole: Vec<i64> = (0..ROWS as i64).map(|row| row * step).collect();
            let floats: Vec<f64> = whole.iter().map(|n| *n as f64 / 4.0).collect();
            // Four standard errors.
            for ratio in [estimate((&whole).into()), estimate((&floats).into())] {
                assert!((ratio - 1.0).abs() < 0.18, "step {step}: {ratio}");
            }
        }
    }
}
