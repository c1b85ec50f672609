//! The limits of the fit that edited bins don't meet. They are reported, and never enforced.

use crate::binning::Action;
use crate::wording::{counted, some_of};
use crate::{Bin, Binning, DEFAULT_CUTOFF, Kind, Trend};

impl Binning {
    /// Whether the order of the bins means something.
    pub(crate) fn is_ordered(&self) -> bool {
        let order = self.options().params.get("level_order");
        self.kind() == Kind::Numerical || order.is_some_and(|order| !order.is_null())
    }

    /// The shape that was asked for, or else the one that the bins had before any edit.
    pub(super) fn trend_to_keep(&self) -> Option<Trend> {
        let first = self.record().edits.iter().find(|edit| edit.action != Action::Given);
        let trend = match self.options().monotonic_trend {
            Trend::Auto => first.map_or(Some(self.trend()), |edit| edit.trend)?,
            asked => asked,
        };
        (trend != Trend::None && self.is_ordered()).then_some(trend)
    }
}

pub(super) fn of(binning: &Binning, trend: Option<Trend>) -> Vec<String> {
    let (options, bins) = (binning.options(), binning.regular_bins());
    let share =
        |bin: &Bin| bin.counts.weight(binning.target()) / binning.total().weight(binning.target());
    let cutoff = options.bin_cutoff.unwrap_or(DEFAULT_CUTOFF);
    let mut breaks = Vec::new();
    let number = counted(bins.len(), "bin");
    if bins.len() > options.max_bins {
        breaks.push(format!("max_bins={} is broken: {number}", options.max_bins));
    }
    if (1..options.min_bins).contains(&bins.len()) {
        breaks.push(format!("min_bins={} is broken: {number}", options.min_bins));
    }
    let small = bins.iter().enumerate().filter(|(_, bin)| share(bin) < cutoff * (1.0 - 1e-12));
    let small = some_of(small.map(|(id, bin)| format!("bin {id} has {:.2}%", 100.0 * share(bin))));
    if bins.len() > 1 && !small.is_empty() {
        breaks.push(format!("bin_cutoff={cutoff} is broken: {small}"));
    }
    let trend = trend.unwrap_or(options.monotonic_trend);
    if binning.is_ordered() && !trend.holds(&levels(binning)) {
        breaks.push(format!("the {trend} trend is broken"));
    }
    breaks
}

/// The WoE that a trend is about, of each regular bin that has rows.
fn levels(binning: &Binning) -> Vec<f64> {
    let occupied = |bin: &&Bin| bin.counts.weight(binning.target()) > 0.0;
    binning
        .regular_bins()
        .iter()
        .filter(occupied)
        .filter_map(|bin| bin.woe.last().copied())
        .collect()
}
