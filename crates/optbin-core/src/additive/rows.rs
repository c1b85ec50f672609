//! Each row's odds under the model so far, and their sums per slot.
//!
//! Sums are of integers, so neither the order of the rows nor the number of threads can change them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Codes;
use crate::target::Target;
use crate::util::simd::vectorised;
use crate::util::threads;

/// Rows that are worked on at a time, few enough to stay in the cache.
const BLOCK: usize = 512;
/// Rows that a thread takes at a time.
pub(crate) const PART: usize = 1 << 14;
/// Neighbouring rows add to different copies of the sums, so that a heavy slot stalls nothing.
const COPIES: usize = 4;
/// Tables are at least this long, so that a slot of one byte needs no check of its bounds.
const BYTE: usize = 256;

/// The copies of one slot's two sums.
type Sums = [[u64; 2]; COPIES];

/// What the model expects of the rows in one slot.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    /// The sum of p.
    pub events: f64,
    /// The sum of p·(1 − p).
    pub variance: f64,
}

pub(crate) struct Rows {
    pub codes: Codes,
    pub target: Target,
    /// What the weights of the non-events and of the events are multiplied by.
    pub class_scales: [f64; 2],
    /// Each row's scaled weight, unless all are 1.
    weights: Option<Vec<f64>>,
    /// The integer that a weight of 1 adds to a sum.
    per_weight: f64,
    odds: Vec<f64>,
    /// A term, and what each of its slots' odds are yet to be multiplied by. The next sum does that.
    pending: Option<(usize, Vec<f64>)>,
}

/// The nearest integer to a number from 0 to 2^51, by arithmetic that any processor vectorises.
#[inline(always)]
pub(crate) fn rounded(x: f64) -> u64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    (x + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits())
}

impl Rows {
    pub fn new(codes: Codes, target: Target, class_scales: [f64; 2]) -> Self {
        let odds = vec![1.0; target.len()];
        let mut rows = Self {
            codes,
            target,
            class_scales,
            weights: None,
            per_weight: 1.0,
            odds,
            pending: None,
        };
        rows.weigh(class_scales);
        rows
    }

    /// Multiplies each class's weights by a factor from now on.
    pub fn weigh(&mut self, class_scales: [f64; 2]) {
        let target = &self.target;
        let weight = |row| target.weight(row) * class_scales[usize::from(target.classes[row])];
        self.weights = target.weights.as_ref().map(|_| (0..target.len()).map(weight).collect());
        self.class_scales = class_scales;
        let total: f64 = self.class_weights().iter().sum();
        self.per_weight = (50.0 - total.max(1e-200).log2().ceil()).exp2();
    }

    /// The scaled weight of the non-events and of the events.
    pub fn class_weights(&self) -> [f64; 2] {
        let (target, mut sums) = (&self.target, [0i64; 2]);
        for (row, class) in target.classes.iter().enumerate() {
            sums[usize::from(*class)] += target.weights.as_ref().map_or(1, |weights| weights[row]);
        }
        [0, 1].map(|at| sums[at] as f64 * target.coding.units.weight * self.class_scales[at])
    }

    /// The weights of some rows, in the integers of the sums.
    #[inline]
    pub fn write_weights(&self, rows: Range<usize>, out: &mut [f64]) {
        scaled(self.weights.as_ref().map(|all| &all[rows]), self.per_weight, out);
    }

    /// The weight that a sum of integers stands for.
    pub fn weight_of(&self, sum: u64) -> f64 {
        sum as f64 / self.per_weight
    }

    /// Gives the non-events and the events these odds.
    pub fn restart(&mut self, odds: [f64; 2]) {
        self.pending = None;
        let classes = self.odds.iter_mut().zip(&self.target.classes);
        classes.for_each(|(to, class)| *to = odds[usize::from(*class)]);
    }

    /// Each row's weighted residual y − p and variance p·(1 − p), in parts of `1 / per_weight`, as
    /// the high and the low half of one integer. Their sums must stay under 2^31.
    pub fn residuals(&mut self, per_weight: f64) -> Vec<i64> {
        self.sweep(None);
        let of_row = |row: usize| {
            let weight = per_weight * self.weights.as_ref().map_or(1.0, |all| all[row]);
            let other = 1.0 / (1.0 + self.odds[row]);
            let residual = f64::from(self.target.classes[row]) - (1.0 - other);
            let [residual, variance] =
                [residual, other * (1.0 - other)].map(|x| (x * weight).round() as i64);
            (residual << 32) + variance
        };
        threads::filled(self.odds.len(), |rows, out| {
            out.iter_mut().zip(rows).for_each(|(to, row)| *to = of_row(row))
        })
    }

    /// Adds to the log-odds of each slot of one term.
    pub fn shift(&mut self, term: usize, changes: impl Iterator<Item = f64>) {
        if self.pending.is_some() {
            self.sweep(None);
        }
        let mut factors: Vec<f64> = changes.map(f64::exp).collect();
        factors.resize(factors.len().max(BYTE), 1.0);
        self.pending = Some((term, factors));
    }

    /// What the model expects of each of a term's slots.
    pub fn moments(&mut self, term: usize, slots: usize) -> Vec<Moments> {
        let sums = self.sweep(Some((term, slots)));
        let of_slot = |copies: &Sums| {
            let sum = |at: usize| self.weight_of(copies.iter().map(|copy| copy[at]).sum());
            Moments { events: sum(0), variance: sum(1) }
        };
        sums.iter().map(of_slot).collect()
    }

    fn sweep(&mut self, summed: Option<(usize, usize)>) -> Vec<Sums> {
        let (pending, codes, weights) = (self.pending.take(), &self.codes, &self.weights);
        let slots = summed.map_or(0, |(_, slots)| slots);
        let start = || vec![Sums::default(); slots.max(BYTE)];
        let add = |sums: &mut Vec<Sums>, (part, odds): (usize, &mut [f64])| {
            let (mut buffer, mut added) = ([self.per_weight; BLOCK], [[0; 2]; BLOCK]);
            for (block, odds) in odds.chunks_mut(BLOCK).enumerate() {
                let first = part * PART + block * BLOCK;
                let rows = first..first + odds.len();
                if let Some((term, factors)) = &pending {
                    match codes.bytes(*term, rows.clone()) {
                        Some(bytes) => multiply(odds, bytes, factors),
                        None => codes.each(*term, rows.clone(), &mut *odds, |_, slot, to| {
                            *to *= factors[slot]
                        }),
                    }
                }
                let Some((term, _)) = summed else { continue };
                if let Some(weights) = weights {
                    scaled(Some(&weights[rows.clone()]), self.per_weight, &mut buffer);
                }
                moments_of(odds, &buffer, &mut added);
                match codes.bytes(term, rows.clone()).filter(|bytes| bytes.len() == BLOCK) {
                    Some(bytes) => add_block(sums, bytes, &added),
                    None => codes.each(term, rows, &added, |row, slot, added| {
                        add_to(&mut sums[slot][row % COPIES], added)
                    }),
                }
            }
        };
        let parts = threads::fold(self.odds.chunks_mut(PART).enumerate(), start, add);
        parts.into_iter().fold(vec![Sums::default(); slots], |mut all, part| {
            let pairs = all.iter_mut().flatten().flatten().zip(part.iter().flatten().flatten());
            pairs.for_each(|(sum, more)| *sum += more);
            all
        })
    }
}

#[inline(always)]
fn add_to(sum: &mut [u64; 2], added: &[u64; 2]) {
    *sum = [sum[0] + added[0], sum[1] + added[1]];
}

vectorised! {
    fn multiply(odds: &mut [f64], slots: &[u8], factors: &[f64]) {
        let factors = &factors[..BYTE];
        odds.iter_mut().zip(slots).for_each(|(to, slot)| *to *= factors[usize::from(*slot)]);
    }

    fn add_block(sums: &mut [Sums], slots: &[u8], added: &[[u64; 2]; BLOCK]) {
        let sums = &mut sums[..BYTE];
        for (slots, added) in slots.as_chunks::<COPIES>().0.iter().zip(added.as_chunks::<COPIES>().0) {
            for copy in 0..COPIES {
                add_to(&mut sums[usize::from(slots[copy])][copy], &added[copy]);
            }
        }
    }

    fn scaled(weights: Option<&[f64]>, scale: f64, out: &mut [f64]) {
        match weights {
            Some(weights) => out.iter_mut().zip(weights).for_each(|(to, x)| *to = x * scale),
            None => out.fill(scale),
        }
    }

    fn moments_of(odds: &[f64], weights: &[f64], out: &mut [[u64; 2]]) {
        for ((to, odds), weight) in out.iter_mut().zip(odds).zip(weights) {
            let odds = if *odds < 1e100 { *odds } else { 1e100 };
            let other = 1.0 / (1.0 + odds);
            let events = weight * odds * other;
            *to = [rounded(events), rounded(events * other)];
        }
    }
}
