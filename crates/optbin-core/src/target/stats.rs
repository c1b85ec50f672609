//! What the target, weights and periods hold over all batches.

use std::collections::BTreeMap;
use std::mem::take;

use serde::{Deserialize, Serialize};

use super::labels::Labels;
use super::magnitudes::Magnitudes;
use crate::data::Value;
use crate::data::keys::{float_key, key_float};
use crate::util::simd::vectorised;

/// Facts about a set of rows that merge exactly, in any order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetStats {
    pub(super) target: String,
    pub(super) rows: u64,
    pub(super) classes: LabelCounts,
    pub(super) amounts: NumericRange,
    pub(super) magnitudes: Magnitudes,
    pub(super) weights: Option<(String, NumericRange)>,
    pub(super) class_weights: ClassWeights,
    pub(super) periods: Option<(String, LabelCounts)>,
    /// Whether reading stopped before the last row.
    pub(super) is_cut_short: bool,
}

impl TargetStats {
    /// The number of rows, whatever their weight.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub(crate) fn cut_short(&mut self) {
        self.is_cut_short = true;
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// Whether both could be of the same rows, read in any order.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        // Sums of floats vary with their order.
        let unsummed = |stats: &Self| {
            let mut stats = stats.clone();
            stats.amounts.sum = 0.0;
            stats.weights.iter_mut().for_each(|(_, weights)| weights.sum = 0.0);
            stats
        };
        // No rows may come as an empty batch, which names its columns, or as none.
        self.rows + other.rows == 0 || unsummed(self) == unsummed(other)
    }

    /// Whether `part` could be of some of these rows, so that their coding can count it.
    pub(crate) fn could_hold(&self, part: &Self) -> bool {
        let mut weights = self.weights.iter().zip(&part.weights);
        let mut periods = self.periods.iter().zip(&part.periods);
        self.classes.could_hold(&part.classes)
            && self.amounts.could_hold(&part.amounts)
            && weights.all(|((_, all), (_, part))| all.could_hold(part))
            && periods.all(|((_, all), (_, part))| all.could_hold(part))
    }

    /// Takes in the amounts and weights of some rows of `classes`, from `first` on.
    pub(super) fn add_numbers(
        &mut self,
        amounts: Option<&[f64]>,
        weights: Option<&[f64]>,
        classes: Option<&Labels>,
        first: usize,
    ) {
        if let Some(amounts) = amounts {
            self.amounts = self.amounts.merge(range_of(amounts, weights));
            self.magnitudes = take(&mut self.magnitudes).merge(Magnitudes::of(amounts, weights));
        }
        if let Some((weights, (_, range))) = weights.zip(self.weights.as_mut()) {
            *range = range.merge(range_of(weights, Some(weights)));
            if !self.class_weights.vary {
                let own = ClassWeights::of(weights, classes, first);
                self.class_weights = take(&mut self.class_weights).merge(own);
            }
        }
    }

    /// Adds the statistics of other rows.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        fn both<T>(
            a: Option<(String, T)>,
            b: Option<(String, T)>,
            merge: fn(T, T) -> T,
        ) -> Option<(String, T)> {
            match (a, b) {
                (Some((name, a)), Some((_, b))) => Some((name, merge(a, b))),
                (a, b) => a.or(b),
            }
        }
        self.target = self.target.max(other.target);
        self.rows += other.rows;
        self.is_cut_short |= other.is_cut_short;
        self.classes = self.classes.merge(other.classes);
        self.amounts = self.amounts.merge(other.amounts);
        self.magnitudes = self.magnitudes.merge(other.magnitudes);
        self.weights = both(self.weights, other.weights, NumericRange::merge);
        self.class_weights = self.class_weights.merge(other.class_weights);
        self.periods = both(self.periods, other.periods, LabelCounts::merge);
        self
    }
}

/// The one weight that the rows of each class have, as they do after oversampling.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ClassWeights {
    weights: BTreeMap<Value, f64>,
    /// Whether some class has several. Then none is listed.
    pub vary: bool,
}

impl ClassWeights {
    const VARIED: Self = Self { weights: BTreeMap::new(), vary: true };

    /// Rows of a continuous target have no `classes`, and count as one class. `weights` are of
    /// the rows from `first` on.
    pub fn of(weights: &[f64], classes: Option<&Labels>, first: usize) -> Self {
        let labels = classes.map_or(&[Value::Bool(false)][..], |classes| &classes.values);
        let mut found = vec![0.0; labels.len()];
        for (row, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let class = classes.map_or(0, |classes| usize::from(classes.codes[first + row]));
            match found.get_mut(class) {
                Some(known) if *known == 0.0 => *known = *weight,
                Some(known) if *known != *weight => return Self::VARIED,
                _ => {}
            }
        }
        let pairs = labels.iter().cloned().zip(found).filter(|(_, weight)| *weight != 0.0);
        Self { weights: pairs.collect(), vary: false }
    }

    fn merge(mut self, other: Self) -> Self {
        let mut more = other.weights.into_iter();
        let agree =
            more.all(|(class, weight)| *self.weights.entry(class).or_insert(weight) == weight);
        if self.vary || other.vary || !agree { Self::VARIED } else { self }
    }
}

/// Rows per label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LabelCounts {
    pub counts: BTreeMap<Value, u64>,
    pub nulls: u64,
}

impl From<&Labels> for LabelCounts {
    fn from(labels: &Labels) -> Self {
        let counts = labels.present().map(|(value, count)| (value.clone(), count)).collect();
        Self { counts, nulls: labels.nulls }
    }
}

impl LabelCounts {
    fn could_hold(&self, part: &Self) -> bool {
        part.nulls <= self.nulls && part.counts.keys().all(|label| self.counts.contains_key(label))
    }

    fn merge(mut self, other: Self) -> Self {
        other
            .counts
            .into_iter()
            .for_each(|(value, count)| *self.counts.entry(value).or_default() += count);
        self.nulls += other.nulls;
        self
    }
}

/// The extent of a column of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct NumericRange {
    /// Finite values.
    pub count: u64,
    /// Values that are null, NaN or infinite.
    pub unusable: u64,
    /// The least, or infinity if there are none.
    pub least: f64,
    /// The greatest, or minus infinity if there are none.
    pub most: f64,
    /// The least value that is not whole, or infinity.
    pub least_fraction: f64,
    /// Their sum, which is exact only for whole numbers.
    pub sum: f64,
}

impl Default for NumericRange {
    fn default() -> Self {
        let (least, most) = (f64::INFINITY, f64::NEG_INFINITY);
        Self { count: 0, unusable: 0, least, most, least_fraction: least, sum: 0.0 }
    }
}

impl NumericRange {
    fn could_hold(&self, part: &Self) -> bool {
        part.unusable <= self.unusable && part.least >= self.least && part.most <= self.most
    }

    #[inline]
    fn merge(self, other: Self) -> Self {
        let lower = |a: f64, b: f64| if b < a { b } else { a };
        Self {
            count: self.count + other.count,
            unusable: self.unusable + other.unusable,
            least: lower(self.least, other.least),
            most: if other.most > self.most { other.most } else { self.most },
            least_fraction: lower(self.least_fraction, other.least_fraction),
            sum: self.sum + other.sum,
        }
    }
}

vectorised! {
    /// The range of the values whose weight is not zero. It works on integer keys, since the
    /// compiler may not reorder minima and sums of floats.
    fn range_of(values: &[f64], weights: Option<&[f64]>) -> NumericRange {
        let (top, bottom) = (float_key(f64::INFINITY), float_key(f64::NEG_INFINITY));
        let (mut count, mut unusable, mut least, mut most, mut least_fraction) = (0, 0, top, bottom, top);
        let mut sums = [0.0; 16];
        for (x, weight) in values.iter().zip(weights.unwrap_or(values)) {
            let counts = weights.is_none() | (*weight != 0.0);
            let (usable, key) = (counts & x.is_finite(), float_key(*x));
            count += u64::from(usable);
            unusable += u64::from(counts & !x.is_finite());
            least = least.min(if usable { key } else { top });
            most = most.max(if usable { key } else { bottom });
            least_fraction = least_fraction.min(if usable & (x.trunc() != *x) { key } else { top });
        }
        let (runs, rest) = values.as_chunks::<16>();
        for run in runs {
            sums = std::array::from_fn(|at| sums[at] + run[at]);
        }
        sums.iter_mut().zip(rest).for_each(|(sum, x)| *sum += x);
        let [least, most, least_fraction] = [least, most, least_fraction].map(key_float);
        NumericRange { count, unusable, least, most, least_fraction, sum: sums.iter().sum() }
    }
}
