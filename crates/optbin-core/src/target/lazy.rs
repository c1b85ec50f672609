//! Turns weights and amounts into counts only when they are needed.
//!
//! Their counts take up to 32 bytes a row. For a fit that reads one column once, writing those to
//! memory takes longer than all the rest, so it codes a block of rows at a time, in the cache.

use std::ops::Range;
use std::sync::OnceLock;

use super::numbers::NumberReader;
use super::{Coding, Outcome, RawTarget, Target, TargetOptions};
use crate::data::Column;
use crate::util::Result;
use crate::util::simd::{Later, vectorised};
use crate::util::threads::{self, MORSEL, Share, Shares};

/// A [`Target`] whose weights and amounts still lie in the caller's columns.
pub(crate) struct LazyTarget<'a> {
    pub(super) rows: usize,
    /// The classes and the periods alone. A continuous target has no classes here.
    pub(super) labels: Target,
    /// The weights and the amounts.
    pub(super) numbers: [Option<Column<'a>>; 2],
    pub(super) whole: OnceLock<Target>,
}

/// The counts of the weights, of their squares, of the amounts and of their squares.
type Lanes<T> = [T; 4];

impl<'a> LazyTarget<'a> {
    /// As [`Target::new`].
    pub fn new(outcome: &Outcome<'a>, options: &TargetOptions) -> Result<Self> {
        let raw = RawTarget::new(outcome, options)?;
        let coding = raw.stats().coding(options)?;
        raw.encode_labels(coding)
    }

    pub fn coding(&self) -> &Coding {
        &self.labels.coding
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether it has counts that have not been written yet.
    pub fn is_pending(&self) -> bool {
        self.numbers.iter().any(Option::is_some) && self.whole.get().is_none()
    }

    /// The target of all rows, which the first call writes.
    pub fn whole(&self) -> &Target {
        if self.is_pending() {
            self.whole.get_or_init(|| {
                let Target { coding, classes, periods, .. } = &self.labels;
                let copy = |own: &Vec<u16>| {
                    threads::filled(own.len(), |rows, to| to.copy_from_slice(&own[rows]))
                };
                let labels =
                    Target::of_labels(coding.clone(), copy(classes), periods.as_ref().map(copy));
                with_lanes(labels, self.lanes(), self.rows)
            });
        }
        self.whole.get().unwrap_or(&self.labels)
    }

    pub fn into_whole(self) -> Target {
        if !self.is_pending() {
            return self.whole.into_inner().unwrap_or(self.labels);
        }
        let lanes = self.lanes();
        with_lanes(self.labels, lanes, self.rows)
    }

    /// One thread's means to code a block of rows at a time.
    pub fn blocks(&self) -> Blocks<'_> {
        let periods = self.labels.periods.as_ref().map(|_| Vec::new());
        let labels = Target::of_labels(self.coding().clone(), Vec::new(), periods);
        let block = with_lanes(labels, self.has_lanes().map(|has| has.then(Vec::new)), 0);
        Blocks { labels: &self.labels, readers: self.readers(), block }
    }

    fn has_lanes(&self) -> Lanes<bool> {
        let [weights, amounts] = self.numbers.each_ref().map(Option::is_some);
        [weights, weights && self.coding().sampling, amounts, amounts]
    }

    fn readers(&self) -> [Option<NumberReader<'_>>; 2] {
        self.numbers.each_ref().map(|column| column.as_ref().map(NumberReader::new))
    }

    fn lanes(&self) -> Lanes<Option<Vec<i64>>> {
        // The numbers of a run and its lanes fit in the second-level cache.
        let runs = || threads::runs(self.rows, MORSEL / 4);
        let mut lanes =
            self.has_lanes().map(|has| has.then(|| Shares::new(runs().map(|rows| rows.len()))));
        let mut each = lanes.each_mut().map(|lane| lane.as_mut().map(Shares::each));
        let parts = runs().map(move |rows| (rows, each.each_mut().map(|it| it.as_mut()?.next())));
        let fill = |readers: &mut _, (rows, shares): (Range<usize>, Lanes<Option<Share<i64>>>)| {
            let lanes = shares.map(|share| Some(share?.fill(rows.len())));
            write(readers, self.coding(), rows, lanes);
        };
        threads::fold(parts, || self.readers(), fill);
        lanes.map(|lane| lane.map(Shares::into_vec))
    }
}

fn with_lanes(labels: Target, lanes: Lanes<Option<Vec<i64>>>, rows: usize) -> Target {
    let [weights, squares, sums, sum_squares] = lanes;
    let sums = sums.zip(sum_squares).map(<[_; 2]>::from);
    let classes = if sums.is_some() { threads::filled(rows, |_, _| {}) } else { labels.classes };
    Target { classes, weights, squares, sums, ..labels }
}

pub(crate) struct Blocks<'t> {
    labels: &'t Target,
    readers: [Option<NumberReader<'t>>; 2],
    block: Target,
}

impl Blocks<'_> {
    /// The target of some rows, numbered from zero.
    pub fn code(&mut self, rows: Range<usize>) -> &Target {
        let Target { coding, classes, periods, weights, squares, sums } = &mut self.block;
        match sums {
            Some(_) => classes.resize(rows.len(), 0),
            None => self.labels.classes[rows.clone()].clone_into(classes),
        }
        if let Some((all, own)) = self.labels.periods.as_ref().zip(periods.as_mut()) {
            all[rows.clone()].clone_into(own);
        }
        let (sums, sum_squares) = sums.as_mut().map(|[sums, squares]| (sums, squares)).unzip();
        let lanes = [weights.as_mut(), squares.as_mut(), sums, sum_squares].map(|lane| {
            lane.map(|lane| {
                lane.resize(rows.len(), 0);
                &mut lane[..]
            })
        });
        write(&mut self.readers, coding, rows, lanes);
        &self.block
    }

    /// The weights, amounts and classes that will be read soon after these rows.
    pub fn later(&self, rows: Range<usize>) -> impl Iterator<Item = Later> {
        let columns = self.readers.iter().flatten().map(|reader| reader.column);
        let classes = &self.labels.classes;
        let of_classes = (!classes.is_empty()).then(|| Later::of(classes, rows.start, 1));
        let later = move |column: &Column| Some(column.pieces(rows.clone()).next()?.later());
        columns.filter_map(later).chain(of_classes)
    }
}

fn write(
    readers: &mut [Option<NumberReader>; 2],
    coding: &Coding,
    rows: Range<usize>,
    [weights, squares, sums, sum_squares]: Lanes<Option<&mut [i64]>>,
) {
    let [raw, amounts] = readers.each_mut().map(|reader| Some(reader.as_mut()?.read(rows.clone())));
    let units = coding.units;
    for (counts, power, unit) in [(weights, 1, units.weight), (squares, 2, units.square)] {
        if let Some((counts, raw)) = counts.zip(raw) {
            in_units(raw, power, unit, counts);
        }
    }
    for (counts, lane) in [(sums, (1, units.sum)), (sum_squares, (2, units.sum_square))] {
        if let Some((counts, amounts)) = counts.zip(amounts) {
            terms(amounts, raw, coding, lane, counts);
        }
    }
}

vectorised! {
    /// A power of each weight in whole units. Rounding up to one keeps a tiny weight's row.
    fn in_units(weights: &[f64], power: i32, unit: f64, counts: &mut [i64]) {
        for (to, weight) in counts.iter_mut().zip(weights) {
            *to = nearest(raised(*weight, power) * (1.0 / unit)).max(i64::from(*weight > 0.0));
        }
    }

    /// A power of each amount about the centre, times its weight, in whole units.
    fn terms(amounts: &[f64], weights: Option<&[f64]>, coding: &Coding, lane: (i32, f64), counts: &mut [i64]) {
        let ((power, unit), centre, sampling) = (lane, coding.info.centre, coding.sampling);
        let terms = amounts.iter().map(|amount| raised(amount - centre, power) * (1.0 / unit));
        let Some(weights) = weights else {
            for (to, term) in counts.iter_mut().zip(terms) {
                *to = nearest(term);
            }
            return;
        };
        for ((to, term), weight) in counts.iter_mut().zip(terms).zip(weights) {
            let weighted = if sampling { nearest(term * weight) } else { nearest(term).wrapping_mul(nearest(*weight)) };
            // A dropped row's amount may be anything, even NaN.
            *to = if *weight == 0.0 { 0 } else { weighted };
        }
    }
}

#[inline(always)]
fn raised(x: f64, power: i32) -> f64 {
    if power == 2 { x * x } else { x }
}

/// The nearest integer to a number below 2^51, which adding 1.5 × 2^52 leaves in the low bits.
#[inline(always)]
fn nearest(x: f64) -> i64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    ((x + SHIFT).to_bits() as i64).wrapping_sub(SHIFT.to_bits() as i64)
}
