//! The mean and spread of a column, summed in integers so that order can't change them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pass::{Accumulator, Partial};
use crate::data::Column;
use crate::data::keys::{KeyReader, key_float};
use crate::target::Target;
use crate::util::Result;
use crate::util::simd::vectorised;

/// Values are rounded to this many bits of their range.
const BITS: i32 = 36;

/// Moments of a feature's finite values, missing and special ones aside.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// The number of rows, or the effective number under sampling weights.
    pub rows: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with the number of rows as the divisor.
    pub sd: f64,
    /// The mean within each class; NaN for a class with no rows.
    pub class_means: Vec<f64>,
}

/// Maps the finite values of a column to whole steps from their least.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ruler {
    least: f64,
    /// A power of two, so that whole numbers stay exact.
    step: f64,
}

impl Ruler {
    pub fn new(least: f64, most: f64) -> Self {
        let half_range =
            f64::from_bits((most / 2.0 - least / 2.0).to_bits() & f64::INFINITY.to_bits());
        Self { least, step: (half_range * 2f64.powi(2 - BITS)).max(f64::MIN_POSITIVE) }
    }

    /// A row's whole steps, and whether it counts: missing and special rows read as NaN.
    #[inline(always)]
    fn steps(self, place: u64) -> (u64, bool) {
        // Adding 2^52 leaves the nearest whole number in a float's lowest bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let x = key_float(place);
        let steps = (x / 2.0 - self.least / 2.0) * (2.0 / self.step);
        ((steps + ROUNDER).to_bits() & ((2 << BITS) - 1), x.is_finite())
    }

    /// Reads the sums of a pass, in which one unit of weight is `unit` rows.
    pub fn moments(&self, sums: &[[i128; 3]], unit: f64) -> Moments {
        let [weight, sum, squares] =
            [0, 1, 2].map(|power| sums.iter().map(|class| class[power]).sum::<i128>());
        let mean = |weight: i128, sum: i128| {
            2.0 * (self.least / 2.0 + sum as f64 / weight as f64 * (self.step / 2.0))
        };
        // Taking the whole part of the mean out in integers avoids cancellation.
        let whole = sum / weight.max(1);
        let rest = (sum - whole * weight) as f64 / weight as f64;
        let variance =
            (squares - whole * (2 * sum - whole * weight)) as f64 / weight as f64 - rest * rest;
        Moments {
            rows: weight as f64 * unit,
            mean: mean(weight, sum),
            sd: variance.max(0.0).sqrt() * self.step,
            class_means: sums.iter().map(|class| mean(class[0], class[1])).collect(),
        }
    }
}

pub(super) struct MomentCounter {
    reader: KeyReader,
    ruler: Ruler,
    /// Per class: the weight, and the weighted sums of the steps and of their squares.
    sums: Vec<[i128; 3]>,
}

impl MomentCounter {
    pub fn new(reader: KeyReader, ruler: Ruler, classes: usize) -> Self {
        Self { reader, ruler, sums: vec![[0; 3]; classes] }
    }
}

impl Accumulator for MomentCounter {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        for piece in column.pieces(rows) {
            let places = self.reader.read(&piece).places;
            if target.is_plain() {
                add_plain(places, &target.classes[piece.rows()], self.ruler, &mut self.sums);
                continue;
            }
            for (place, row) in places.iter().zip(piece.rows()) {
                let (steps, is_finite) = self.ruler.steps(*place);
                let weight = target.weights.as_ref().map_or(1, |weights| weights[row])
                    * i64::from(is_finite);
                let weighted = i128::from(weight) * i128::from(steps);
                let sums = &mut self.sums[usize::from(target.classes[row])];
                *sums = [
                    sums[0] + i128::from(weight),
                    sums[1] + weighted,
                    sums[2] + weighted * i128::from(steps),
                ];
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        Ok(Partial::moments(self.sums))
    }
}

vectorised! {
    /// Sums one block. Steps are split in halves, whose products are small enough for vectors.
    fn add_plain(places: &[u64], classes: &[u16], ruler: Ruler, sums: &mut [[i128; 3]]) {
        const HALF: i32 = BITS / 2;
        for (own, sums) in (0..).zip(sums) {
            let [mut rows, mut sum, mut highs, mut mixed, mut lows] = [0u64; 5];
            for (place, class) in places.iter().zip(classes) {
                let (steps, is_finite) = ruler.steps(*place);
                let counts = u64::from(is_finite & (*class == own));
                let steps = steps & counts.wrapping_neg();
                let (high, low) = (u64::from((steps >> HALF) as u32), steps & ((1 << HALF) - 1));
                (rows, sum) = (rows + counts, sum + steps);
                (highs, mixed, lows) = (highs + high * high, mixed + high * low, lows + low * low);
            }
            let squares = (i128::from(highs) << BITS) + (i128::from(mixed) << (HALF + 1)) + i128::from(lows);
            *sums = [sums[0] + i128::from(rows), sums[1] + i128::from(sum), sums[2] + squares];
        }
    }
}
