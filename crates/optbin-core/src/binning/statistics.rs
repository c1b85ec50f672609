//! Figures that describe a binning as a whole.

use super::Binning;
use crate::summary::Counts;
use crate::{Measure, TargetKind, Trend};

impl Binning {
    /// The information value, summed over the classes of a multiclass target.
    pub fn iv(&self) -> f64 {
        self.bins.iter().map(|bin| bin.iv).sum()
    }

    /// The customary word for the IV; none for a continuous target, whose IV is in its own units.
    pub fn iv_class(&self) -> Option<&'static str> {
        let iv = self.iv() / self.target().outputs() as f64;
        let classes = [(0.5, "Suspicious"), (0.3, "Strong"), (0.1, "Medium"), (0.02, "Weak")];
        let class = classes
            .into_iter()
            .find(|(least, _)| iv >= *least)
            .map_or("Unpredictive", |(_, class)| class);
        (self.target().kind != TargetKind::Continuous).then_some(class)
    }

    /// The event rate of some rows, the rate of one class, or the mean of a continuous target.
    pub fn rate(&self, counts: &Counts, output: usize) -> f64 {
        let target = self.target();
        let lane = if target.kind == TargetKind::Multiclass { output } else { 1 };
        target.centre + counts.lanes[lane] / counts.weight(target)
    }

    /// The measure of the fit, and the lanes of each bin in its effective rows.
    pub(crate) fn effective(&self) -> (Measure, Vec<Vec<f64>>) {
        let scale = self.total().rows_per_weight(self.target());
        let lanes = |bin: &super::Bin| bin.counts.lanes.iter().map(|count| count * scale).collect();
        let measure = Measure::new(self.target(), self.total(), self.options().laplace_smoothing);
        (measure, self.bins().iter().map(lanes).collect())
    }

    /// The shape that the regular bins' WoE has; for a multiclass target, the last class's.
    pub fn trend(&self) -> Trend {
        Trend::of(
            &self
                .regular_bins()
                .iter()
                .filter_map(|bin| bin.woe.last().copied())
                .collect::<Vec<_>>(),
        )
    }

    /// The Kolmogorov–Smirnov statistic and the Gini coefficient of the WoE as a score, for a
    /// binary target.
    pub fn ks_and_gini(&self) -> Option<(f64, f64)> {
        let [all_non_events, all_events] = self.total.lanes[..] else { return None };
        let mut bins: Vec<_> = self.bins.iter().collect();
        bins.sort_by(|a, b| b.woe[0].total_cmp(&a.woe[0]));
        let (mut p, mut q, mut ks, mut area) = (0.0, 0.0, 0f64, 0.0);
        for tied in bins.chunk_by(|a, b| a.woe[0] == b.woe[0]) {
            let sum = |lane: usize| tied.iter().map(|bin| bin.counts.lanes[lane]).sum::<f64>();
            let (events, non_events) = (sum(1) / all_events, sum(0) / all_non_events);
            area += non_events * (p + events / 2.0);
            (p, q) = (p + events, q + non_events);
            ks = ks.max((p - q).abs());
        }
        (self.target().kind == TargetKind::Binary).then_some((ks, 2.0 * area - 1.0))
    }
}
