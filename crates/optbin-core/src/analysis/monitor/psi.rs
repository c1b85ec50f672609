//! How far new rows have moved between the bins of each feature.

use super::Sample;
use crate::bins::BinKind;
use crate::count::Table;
use crate::model::Model;
use crate::stats::{Counts, Shares, ShiftSize};
use crate::util::Result;

/// How far one feature's rows have moved between its bins.
#[derive(Clone, Debug, PartialEq)]
pub struct Shift {
    /// The feature.
    pub feature: String,
    /// The sum of its bins' terms.
    pub psi: f64,
    /// The customary word for it.
    pub shift: ShiftSize,
    /// The label of the bin with the largest term.
    pub top_bin: String,
    /// The share of the new rows that the fit has no bin for.
    pub unseen_share: f64,
}

/// One bin's part in a [`Shift`].
#[derive(Clone, Debug, PartialEq)]
pub struct BinShift {
    /// The feature.
    pub feature: String,
    /// The bin's id, or -1 for values that the fit has no bin for.
    pub bin_id: i32,
    /// Its label.
    pub bin: String,
    /// What it holds.
    pub kind: BinKind,
    /// Its weight at the fit.
    pub fit_count: f64,
    /// Its weight now.
    pub count: f64,
    /// Its share at the fit.
    pub fit_share: f64,
    /// Its share now.
    pub share: f64,
    /// (share − fit_share)·ln(share / fit_share), where an empty side counts as half a row.
    pub psi: f64,
}

impl Model {
    /// The PSI of each feature in `table` against the rows of its fit. It needs no target.
    ///
    /// # Errors
    /// If a feature is absent or of another type, or the table has no rows.
    pub fn psi(&self, table: &Table) -> Result<Vec<Shift>> {
        let shift = |sample: &Sample| {
            let bins = sample.shifts(&sample.counts[0]);
            let psi = bins.iter().map(|bin| bin.psi).sum();
            let [before, now] = sample.shares(&sample.counts[0]);
            let top = bins.iter().rev().max_by(|a, b| a.psi.total_cmp(&b.psi));
            let unseen = bins.iter().filter(|bin| bin.bin_id < 0);
            vec![Shift {
                feature: sample.binning.feature().to_owned(),
                psi,
                shift: now.drift(&before).shift,
                top_bin: top.map_or_else(String::new, |bin| bin.bin.clone()),
                unseen_share: unseen.fold(0.0, |sum, bin| sum + bin.share),
            }]
        };
        Ok(self.per_sample(&table.without_outcome(), shift)?.0)
    }

    /// The terms of [`Model::psi`].
    ///
    /// # Errors
    /// As [`Model::psi`].
    pub fn psi_by_bin(&self, table: &Table) -> Result<Vec<BinShift>> {
        Ok(self.per_sample(&table.without_outcome(), |sample| sample.shifts(&sample.counts[0]))?.0)
    }
}

impl Sample<'_> {
    /// How the rows of the fit are spread over the places, and how these are.
    pub(super) fn shares(&self, counts: &[Counts]) -> [Shares; 2] {
        let (binning, target) = (self.binning, self.binning.target());
        let fitted = binning.bins().iter().map(|bin| bin.counts.weight(target));
        let fitted = fitted.chain(std::iter::repeat(0.0)).take(counts.len());
        let now = counts.iter().map(|counts| counts.weight(self.info));
        [
            Shares::of(fitted, binning.total().rows(target)),
            Shares::of(now, self.total(counts).rows(self.info)),
        ]
    }

    pub(super) fn shifts(&self, counts: &[Counts]) -> Vec<BinShift> {
        let (binning, target) = (self.binning, self.binning.target());
        let fit_count =
            |place: usize| binning.bins().get(place).map_or(0.0, |it| it.counts.weight(target));
        let count = |place: usize| counts[place].weight(self.info);
        let [before, now] = self.shares(counts);
        let shift = |(place, psi): (usize, f64)| BinShift {
            feature: binning.feature().to_owned(),
            bin_id: self.bin_id(place),
            bin: self.places[place].0.to_owned(),
            kind: self.places[place].1,
            fit_count: fit_count(place),
            count: count(place),
            fit_share: before.shares[place],
            share: now.shares[place],
            psi,
        };
        now.psi_terms(&before).into_iter().enumerate().map(shift).collect()
    }
}
