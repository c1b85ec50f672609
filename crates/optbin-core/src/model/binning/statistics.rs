//! Figures that describe a binning as a whole.

use super::Binning;
use crate::data::{Kind, Value};
use crate::options::{MeasuredBins, PeriodRules, Trend, Violation};
use crate::stats::{Counts, Discrimination, Measure, two_sided_p};
use crate::target::TargetKind;
use crate::util::Limit;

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

    /// The measure of the fit, and the lanes that each bin's WoE is measured on.
    pub(crate) fn effective(&self) -> (Measure, Vec<Vec<f64>>) {
        let scale = self.total().rows_per_weight(self.target());
        let lanes = |bin: &super::Bin| bin.evidence().scaled(scale);
        let measure = Measure::new(self.target(), self.total(), self.options().laplace_smoothing);
        (measure, self.bins().iter().map(lanes).collect())
    }

    /// The shape that the regular bins' WoE has; for a multiclass target, the last class's.
    /// A pair has none but its [`axis_trends`](Self::axis_trends).
    pub fn trend(&self) -> Trend {
        if self.pair().is_some() {
            return Trend::None;
        }
        Trend::of(
            &self
                .regular_bins()
                .iter()
                .filter_map(|bin| bin.woe.last().copied())
                .collect::<Vec<_>>(),
        )
    }

    /// The shape that a pair's WoE has along each of its columns, wherever the other one lies.
    pub fn axis_trends(&self) -> Option<[Trend; 2]> {
        let pair = self.pair()?;
        let shapes = [Trend::Ascending, Trend::Descending, Trend::Peak, Trend::Valley];
        Some([0, 1].map(|axis| {
            let is_cut = pair.axes[axis].rule().kind() == Kind::Numerical
                && pair.lines(axis).any(|it| it.len() > 1);
            shapes
                .into_iter()
                .find(|shape| is_cut && self.holds_along(axis, *shape))
                .unwrap_or(Trend::None)
        }))
    }

    fn holds_along(&self, axis: usize, shape: Trend) -> bool {
        let woe = |line: Vec<usize>| {
            line.iter().filter_map(|bin| self.bins[*bin].woe.last().copied()).collect::<Vec<_>>()
        };
        self.pair().is_none_or(|pair| pair.lines(axis).all(|line| shape.holds(&woe(line))))
    }

    /// For each bin, the two-sided p-value of its difference from the regular bin before it.
    /// Groups are neighbours in the order of their WoE. With several classes it is the least one.
    pub fn neighbour_p_values(&self) -> Vec<Option<f64>> {
        let ((measure, lanes), mut found) = (self.effective(), vec![None; self.bins.len()]);
        let mut order = if self.pair().is_some() {
            Vec::new()
        } else {
            self.in_order(self.target().outputs() - 1)
        };
        if order.first() > order.last() {
            order.reverse();
        }
        for &[a, b] in order.array_windows() {
            found[b] = Some(two_sided_p(measure.largest_z(|at| lanes[a][at], |at| lanes[b][at])));
        }
        found
    }

    /// The Gini coefficient and the KS statistic of the WoE as a score, for a binary target.
    pub fn discrimination(&self) -> Option<Discrimination> {
        let mut bins: Vec<_> = self.bins.iter().collect();
        bins.sort_by(|a, b| b.woe[0].total_cmp(&a.woe[0]));
        let weights = |tied: &[&super::Bin]| {
            [0, 1].map(|class| tied.iter().map(|bin| bin.evidence().lanes[class]).sum())
        };
        let ties = bins.chunk_by(|a, b| a.woe[0] == b.woe[0]).map(weights);
        (self.target().kind == TargetKind::Binary).then(|| Discrimination::of(ties))?
    }

    /// Whether the rows of the fit show over a quarter more than the WoE says, as they do when
    /// they have grouped many thin levels. A model that is fitted to them must allow for that.
    #[doc(hidden)]
    pub fn is_flattered(&self) -> bool {
        let shown = |counts: fn(&super::Bin) -> &Counts| {
            self.separation_in(self.regular_bins().iter().map(counts))
        };
        self.record.credibility.is_some()
            && shown(|bin| &bin.counts) > 1.25 * shown(super::Bin::evidence)
    }

    /// How far some counts of the regular bins follow the WoE: its covariance with the outcome.
    pub(crate) fn separation_in<'c>(
        &self,
        counts: impl Iterator<Item = &'c Counts> + Clone,
    ) -> f64 {
        let (target, total) = (self.target(), Counts::sum(self.target(), counts.clone()));
        let of_bin = |(counts, bin): (&Counts, &super::Bin)| {
            let share = counts.weight(target) / total.weight(target);
            let term = |(output, woe)| {
                share * woe * (self.rate(counts, output) - self.rate(&total, output))
            };
            if share > 0.0 { bin.woe.iter().enumerate().map(term).sum() } else { 0.0 }
        };
        counts.zip(self.regular_bins()).map(of_bin).sum()
    }

    /// Whether the order of the bins means something.
    pub(crate) fn is_ordered(&self) -> bool {
        self.options().is_ordered(self.dtype())
    }

    /// The regular bins that have rows: in their order if that means something, else by WoE.
    pub(crate) fn in_order(&self, output: usize) -> Vec<usize> {
        let bins = self.regular_bins();
        let has_rows = |bin: &usize| bins[*bin].counts.weight(self.target()) > 0.0;
        let mut order: Vec<_> = (0..bins.len()).filter(has_rows).collect();
        if !self.is_ordered() {
            order.sort_by(|a, b| bins[*a].woe[output].total_cmp(&bins[*b].woe[output]));
        }
        order
    }

    /// The limits of the fit that its bins break, if they should have the shape `trend`.
    pub(crate) fn violations(&self, trend: Trend) -> Vec<Violation> {
        let (last, regular) = (self.target().outputs() - 1, self.regular_bins());
        let ((measure, evidence), scale) =
            (self.effective(), self.total().rows_per_weight(self.target()));
        let bin_of = |level: &Value| {
            Some(self.map.slot_of_level(level, self.dtype())).filter(|bin| *bin < regular.len())
        };
        let (total, periods) =
            (self.total(), PeriodRules::new(self.options(), self.target(), self.total()));
        let observed = |bin: &super::Bin| {
            (0..total.lanes.len() + total.periods.len())
                .map(|at| scale * bin.counts.lane(at))
                .collect()
        };
        let bins = MeasuredBins {
            measure: &measure,
            lanes: &regular.iter().map(observed).collect::<Vec<_>>(),
            periods: periods
                .as_ref()
                .filter(|_| self.pair().is_none())
                .map(|rules| (rules, &self.record.periods[..])),
            evidence: &evidence,
            woe: &regular.iter().map(|bin| bin.woe[last]).collect::<Vec<_>>(),
            order: &self.in_order(last),
            trend: if self.is_ordered() { trend } else { Trend::None },
            cuts: self.cuts(),
            bin_of: &bin_of,
        };
        let axes = self.record.axes.iter().flat_map(|axes| axes.iter().enumerate());
        let broken =
            axes.filter(|(at, axis)| !self.holds_along(*at, axis.trend)).map(|(_, axis)| {
                Violation {
                    limit: Limit::Trend,
                    note: format!("the {} trend along `{}` is broken", axis.trend, axis.feature),
                }
            });
        bins.violations(self.options()).into_iter().chain(broken).collect()
    }
}
