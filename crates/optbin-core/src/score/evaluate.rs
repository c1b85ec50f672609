//! Evaluates a scorer on columns and on single rows. Both add the terms in the same order, so
//! they agree to the last bit.

use std::ops::Range;
use std::sync::Arc;

use super::{Link, Scorer, Total};
use crate::bins::{BinMap, Cursor, Sweep, Tile, UnseenRows};
use crate::data::{Column, Scalar};
use crate::stats::logistic::logistic;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::huge_pages::huge;
use crate::util::messages::some_of;
use crate::util::simd::vectorised;

impl Scorer {
    /// Each output column, and a warning for each input that held unseen values.
    ///
    /// `columns` are those of [`Scorer::features`]. `cell(output, number)` gives a number the type
    /// that the caller wants. If `stacked`, the outputs follow each other in one vector.
    ///
    /// # Errors
    /// If a column's type differs from the fit's, the lengths differ, or a map refuses a value.
    pub fn evaluate<T: Copy + Default + Send + Sync>(
        &self,
        columns: &[Column],
        cell: impl Fn(usize, f64) -> T + Sync,
        stacked: bool,
    ) -> Result<(Vec<Vec<T>>, Vec<String>)> {
        let sweep = Sweep::new(&self.maps, columns)?;
        let (outputs, unseen) = if self.total.is_some() {
            let (totals, unseen) = self.totals(&sweep, 0..sweep.rows(), |total| cell(0, total));
            (vec![totals], unseen)
        } else {
            let table = |(at, term): (usize, &super::Term)| {
                term.values.iter().map(|value| cell(at, *value)).collect()
            };
            sweep.collect(&self.terms.iter().enumerate().map(table).collect::<Vec<_>>(), stacked)
        };
        Ok((outputs, self.maps.warnings(&unseen)?))
    }

    /// The total of some rows of a sweep over this scorer's maps.
    pub(crate) fn totals<T: Copy + Default + Send>(
        &self,
        sweep: &Sweep,
        rows: Range<usize>,
        cell: impl Fn(f64) -> T + Sync,
    ) -> (Vec<T>, UnseenRows) {
        let (base, link) =
            self.total.as_ref().map_or((0.0, Link::Identity), |it| (it.base, it.link));
        let mut totals = huge(Vec::with_capacity(rows.len()));
        totals.resize(rows.len(), T::default());
        let mut rest = &mut totals[..];
        let with_part = |tile: Tile| {
            let part = rest.split_off_mut(..tile.rows.len()).unwrap_or_default();
            (tile, part)
        };
        let add_up =
            |[sums, values]: &mut [Vec<f64>; 2], cursor: &mut Cursor, tile: Tile, out: &mut [T]| {
                sums.clear();
                sums.resize(out.len(), base);
                values.resize(out.len(), 0.0);
                for term in tile.terms {
                    cursor.write(term, tile.rows.clone(), &self.terms[term].values, values);
                    add_values(sums, values);
                }
                apply_link(link, sums);
                if let Some(steps) = self.total.as_ref().and_then(|it| it.steps.as_ref()) {
                    count_steps(steps, sums, values);
                }
                out.iter_mut().zip(&*sums).for_each(|(to, sum)| *to = cell(*sum));
            };
        let tiles = sweep.across(rows).into_iter().map(with_part);
        let unseen = sweep.fold(tiles, Default::default, add_up).1;
        (totals, unseen)
    }

    /// Writes each output of one row, and calls `on_unseen` for each value that training never saw.
    ///
    /// `row` has a value for each of [`Scorer::features`]. It allocates no more than
    /// [`BinMap::slot`] does.
    ///
    /// # Errors
    /// If `row` or `out` has the wrong length, and as [`BinMap::slot`].
    pub fn evaluate_row(
        &self,
        row: &[Scalar],
        out: &mut [f64],
        mut on_unseen: impl FnMut(&BinMap, Scalar),
    ) -> Result<()> {
        let features = self.features().len();
        let outputs = if self.total.is_some() { 1 } else { self.terms.len() };
        if row.len() != features || out.len() != outputs {
            let (given, places, names) = (row.len(), out.len(), some_of(self.features()));
            fail!(
                Data,
                "it takes {features} values ({names}) and gives {outputs}, but the row has {given} \
                 and the output {places}"
            );
        }
        let (mut sum, mut slots) = (self.total.as_ref().map_or(0.0, |total| total.base), [0; 2]);
        for (at, (map, term)) in self.terms().enumerate() {
            // The classes of a multiclass target share one map, which is looked up once.
            let previous = at.checked_sub(1).map_or(&[][..], |at| self.maps.terms()[at].axes());
            if !previous.iter().map(Arc::as_ptr).eq(map.axes().iter().map(Arc::as_ptr)) {
                for ((axis, column), slot) in self.maps.axes(at).zip(&mut slots) {
                    *slot = axis.slot(row[column])?;
                    if *slot == axis.unseen_slot() {
                        on_unseen(axis, row[column]);
                    }
                }
            }
            let value = term.values[map.slot(|axis| slots[axis])];
            if self.total.is_some() { sum += value } else { out[at] = value }
        }
        if let Some(Total { link, steps, .. }) = &self.total {
            let reached = |steps: &Vec<f64>| steps.partition_point(|step| *step <= sum) as f64;
            out[0] = steps.as_ref().map_or(link.apply(sum), reached);
        }
        Ok(())
    }
}

impl Link {
    #[inline(always)]
    fn apply(self, sum: f64) -> f64 {
        match self {
            Self::Identity => sum,
            Self::Logistic => logistic(sum),
        }
    }
}

vectorised! {
    pub(super) fn add_values(sums: &mut [f64], values: &[f64]) {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }

    fn count_steps(steps: &[f64], sums: &mut [f64], counts: &mut [f64]) {
        counts.fill(0.0);
        for step in steps {
            counts.iter_mut().zip(&*sums).for_each(|(count, sum)| *count += if sum >= step { 1.0 } else { 0.0 });
        }
        sums.copy_from_slice(counts);
    }

    fn apply_link(link: Link, sums: &mut [f64]) {
        if link != Link::Identity {
            sums.iter_mut().for_each(|sum| *sum = link.apply(*sum));
        }
    }
}
