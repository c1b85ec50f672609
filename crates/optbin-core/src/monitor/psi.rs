//! The population stability index.

use serde::Serialize;

use super::Sample;
use crate::summary::Counts;
use crate::{Counter, Model, Recount, Result};

/// How far one feature's rows have moved between its bins.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shift<'m> {
    /// The feature.
    pub feature: &'m str,
    /// The sum of its bins' terms.
    pub psi: f64,
    /// The customary word: "stable" under 0.1, "moderate" under 0.25, else "major".
    pub shift: &'static str,
    /// The label of the bin with the largest term.
    pub top_bin: &'m str,
    /// The share of the new rows that the fit has no bin for.
    pub unseen_share: f64,
}

impl Shift<'_> {
    /// The word of [`Shift::shift`] for any PSI.
    pub fn word(psi: f64) -> &'static str {
        match psi {
            ..0.1 => "stable",
            ..0.25 => "moderate",
            _ => "major",
        }
    }
}

/// One bin's part in a [`Shift`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BinShift<'m> {
    /// The feature.
    pub feature: &'m str,
    /// The bin's id, or -1 for values that the fit has no bin for.
    pub bin_id: i32,
    /// Its label.
    pub bin: &'m str,
    /// "regular", "special", "missing" or "unseen".
    pub kind: &'static str,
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
    /// The PSI of each counted feature against the rows of its fit.
    ///
    /// # Errors
    /// If the counts are not of this model's bins.
    pub fn psi<'m>(&'m self, counter: &'m Counter, recount: &'m Recount) -> Result<Vec<Shift<'m>>> {
        self.per_sample(counter, recount, |sample| {
            let bins = sample.shifts(&sample.counts[0]);
            let psi = bins.iter().map(|bin| bin.psi).sum();
            let top = bins.iter().rev().max_by(|a, b| a.psi.total_cmp(&b.psi));
            vec![Shift {
                feature: sample.binning.feature(),
                psi,
                shift: Shift::word(psi),
                top_bin: top.map_or("", |bin| bin.bin),
                unseen_share: bins
                    .iter()
                    .filter(|bin| bin.bin_id < 0)
                    .fold(0.0, |sum, bin| sum + bin.share),
            }]
        })
    }

    /// The terms of [`Model::psi`].
    ///
    /// # Errors
    /// If the counts are not of this model's bins.
    pub fn psi_by_bin<'m>(
        &'m self,
        counter: &'m Counter,
        recount: &'m Recount,
    ) -> Result<Vec<BinShift<'m>>> {
        self.per_sample(counter, recount, |sample| sample.shifts(&sample.counts[0]))
    }
}

impl<'m> Sample<'m> {
    pub(super) fn shifts(&self, counts: &[Counts]) -> Vec<BinShift<'m>> {
        let (binning, total) = (self.binning, self.total(counts));
        let (fit_weight, weight) =
            (binning.total().weight(binning.target()), total.weight(self.info));
        let (fit_rows, rows) = (binning.total().rows(binning.target()), total.rows(self.info));
        let or_half_a_row = |share: f64, rows: f64| if share > 0.0 { share } else { 0.5 / rows };
        let shift =
            |(place, (&(bin, kind), counts)): (usize, (&(&'m str, &'static str), &Counts))| {
                let fit_count = binning
                    .bins()
                    .get(place)
                    .map_or(0.0, |bin| bin.counts.weight(binning.target()));
                let count = counts.weight(self.info);
                let (fit_share, share) = (fit_count / fit_weight, count / weight);
                let (before, now) =
                    (or_half_a_row(fit_share, fit_rows), or_half_a_row(share, rows));
                let psi = if fit_count + count > 0.0 {
                    (now - before) * (now / before).ln()
                } else {
                    0.0
                };
                let (feature, bin_id) = (binning.feature(), self.bin_id(place));
                BinShift { feature, bin_id, bin, kind, fit_count, count, fit_share, share, psi }
            };
        self.places.iter().zip(counts).enumerate().map(shift).collect()
    }
}
