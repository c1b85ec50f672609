//! The columns of the tables about the features, the benchmark and the curves.

use optbin_core::BinKind;
use optbin_core::validation::{BinRates, Characteristic, Sample, Swap};
use pyo3::prelude::*;

use super::tables::{Listing, Made, with_events, with_interval};
use crate::convert::cells::Count;

const SETS: [&str; 4] = ["both approve", "swap in", "swap out", "both reject"];

pub fn features<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    Listing::new(samples, |sample| &sample.features)
        .by_group(py)
        .column("feature", |(_, it)| it.feature.as_str())
        .column("psi", |(_, it)| Some(it.drift?.psi))
        .column("shift", |(_, it)| Some(it.drift?.shift.as_str()))
        .column("unseen_share", |(_, it)| it.bins.last()?.share)
        .column("iv", |(_, it)| it.iv)
        .column("points_shift", |(_, it)| it.points_shift)
        .column("shift_share", |(_, it)| it.shift_share)
        .finish()
}

pub fn characteristics<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    fn bins(feature: &Characteristic) -> impl Iterator<Item = (&str, i32, &BinRates)> {
        let is_seen = |bin: &BinRates| bin.kind != BinKind::Unseen;
        let has_rows = |bin: &BinRates| bin.rates.count > 0.0 || bin.base_share > Some(0.0);
        let shown =
            feature.bins.iter().zip(0..).filter(move |(bin, _)| is_seen(bin) || has_rows(bin));
        shown.map(move |(bin, id)| (&*feature.feature, if is_seen(bin) { id } else { -1 }, bin))
    }
    let rows = Listing::new(samples, |sample| sample.features.iter().flat_map(bins));
    let table = rows
        .by_group(py)
        .column("feature", |(_, (feature, ..))| *feature)
        .column("bin_id", |(_, (_, id, _))| *id)
        .column("bin", |(_, (.., bin))| bin.label.as_str())
        .column("kind", |(_, (.., bin))| bin.kind.as_str())
        .column("count", |(_, (.., bin))| Count(bin.rates.count))
        .column("share", |(_, (.., bin))| bin.share)
        .column("base_share", |(_, (.., bin))| bin.base_share);
    let table = with_interval(with_events(table, |(.., bin)| bin.rates), |(.., bin)| bin.rates)
        .column("points", |(_, (.., bin))| bin.points)
        .column("points_shift", |(_, (.., bin))| bin.points_shift)
        .column("psi", |(_, (.., bin))| bin.psi);
    rows.with_other_counts(table, |(.., bin)| bin.rates).finish()
}

pub fn swap_sets<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    fn sets(swap: &Swap) -> [(&Swap, usize); 4] {
        [0, 1, 2, 3].map(|set| (swap, set))
    }
    let rows = Listing::new(samples, |sample| {
        sample.benchmark.iter().flat_map(|it| &it.swaps).flat_map(sets)
    });
    let rates = |(swap, set): &(&Swap, usize)| swap.sets[*set];
    let table = rows
        .by_sample(py)
        .column("cutoff", |(_, (swap, _))| swap.cutoff)
        .column("benchmark_cutoff", |(_, (swap, _))| swap.benchmark_cutoff)
        .column("set", |(_, (_, set))| SETS[*set])
        .column("count", |(_, row)| Count(rates(row).count))
        .column("share", |(sample, row)| {
            Some(rates(row).count / sample.summary.rates.count).filter(|share| share.is_finite())
        });
    rows.with_other_counts(with_interval(with_events(table, rates), rates), rates).finish()
}

pub fn curves<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    Listing::new(samples, |sample| &sample.curve)
        .by_sample(py)
        .column("score", |(_, it)| it.score)
        .column("cum_share", |(_, it)| it.share)
        .column("cum_pos_share", |(_, it)| it.class_shares[1])
        .column("cum_neg_share", |(_, it)| it.class_shares[0])
        .finish()
}
