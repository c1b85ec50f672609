//! Looks up many columns in one sweep over the rows, so that the output stays in the cache.

use std::ops::Range;

use crate::binning::{Locator, UnseenValues};
use crate::error::fail;
use crate::{Binning, Column, Result, Target, threads};

/// Values that a thread writes at a time.
const RUN: usize = 1 << 15;

/// A column, its bins, and a number for each of their slots.
pub struct Lookup<'a, 'c> {
    /// The bins.
    pub binning: &'a Binning,
    /// The number of each bin, then of an unseen value.
    pub table: &'a [f64],
    /// The rows.
    pub column: Column<'c>,
}

/// Writes the sum of each row's numbers, added from the left. Returns the warnings that are due.
///
/// # Errors
/// As [`Binning::map_into`], or if a column has not as many rows as `out`.
pub fn sum_into(lookups: &[Lookup], out: &mut [f64]) -> Result<Vec<String>> {
    sweep(lookups, out, 1, |at, table, slots, out| {
        let pairs = out.iter_mut().zip(slots);
        if at == 0 {
            pairs.for_each(|(to, slot)| *to = table[*slot as usize]);
        } else {
            pairs.for_each(|(to, slot)| *to += table[*slot as usize]);
        }
    })
}

/// Writes each row's numbers side by side, row after row. Returns the warnings that are due.
///
/// # Errors
/// As [`sum_into`].
pub fn matrix_into(lookups: &[Lookup], out: &mut [f64]) -> Result<Vec<String>> {
    let width = lookups.len();
    sweep(lookups, out, width, |at, table, slots, out| {
        out.chunks_exact_mut(width)
            .zip(slots)
            .for_each(|(to, slot)| to[at] = table[*slot as usize]);
    })
}

fn sweep(
    lookups: &[Lookup],
    out: &mut [f64],
    width: usize,
    write: impl Fn(usize, &[f64], &[u32], &mut [f64]) + Sync,
) -> Result<Vec<String>> {
    let Some(rows) = out.len().checked_div(width).filter(|_| !lookups.is_empty()) else {
        fail!(Data, "there is no column to look up");
    };
    for Lookup { binning, table, column } in lookups {
        binning.check_dtype(column.dtype())?;
        let (name, own) = (binning.feature(), column.len());
        if own != rows {
            fail!(Data, "`{name}` has {own} rows but other columns have {rows}");
        }
        if table.len() != binning.bins().len() + 1 {
            fail!(Data, "the table of `{name}` must have a number for each slot");
        }
    }
    let start = || lookups.iter().map(|it| it.binning.locator(it.column.dtype())).collect();
    let step = |locators: &mut Result<Vec<Locator>>, (run, out): (Range<usize>, &mut [f64])| {
        for (at, (locator, it)) in locators.iter_mut().flatten().zip(lookups).enumerate() {
            locator.visit(&it.column, run.clone(), |block, slots| {
                write(at, it.table, slots, &mut out[(block.start - run.start) * width..]);
            });
        }
    };
    let run = (RUN / width).next_multiple_of(256).max(256);
    let mut unseen = vec![UnseenValues::default(); lookups.len()];
    let runs = threads::runs(rows, run).zip(out.chunks_mut(run * width));
    for locators in threads::fold(runs, start, step) {
        for (all, locator) in unseen.iter_mut().zip(locators?) {
            *all = std::mem::take(all).merge(locator.into_unseen());
        }
    }
    let warning = |(it, unseen): (&Lookup, &UnseenValues)| {
        it.binning.apply_policy(unseen).map(|()| it.binning.unseen_warning(unseen)).transpose()
    };
    lookups.iter().zip(&unseen).filter_map(warning).collect()
}

impl Target {
    /// Whether each row of a binary target is an event.
    pub fn events(&self) -> impl Iterator<Item = bool> {
        self.classes.iter().map(|class| *class == 1)
    }

    /// The weight of each row, as it is counted.
    pub fn row_weights(&self) -> Option<impl Iterator<Item = f64>> {
        let unit = self.coding.units.weight;
        Some(self.weights.as_ref()?.iter().map(move |weight| *weight as f64 * unit))
    }
}
