//! Each period's PSI, IV and order of the bins.

use serde::Serialize;

use super::Sample;
use crate::stages::NOISE_Z;
use crate::summary::Counts;
use crate::{Counter, Evidence, Measure, Model, Recount, Result, TargetKind};

/// One feature in one period. What needs a target is `None` without one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Period<'m> {
    /// The feature.
    pub feature: &'m str,
    /// The position in [`Recount::periods`].
    pub period: usize,
    /// The weight of the period's rows.
    pub count: f64,
    /// Their event rate or mean; none for a multiclass target.
    pub rate: Option<f64>,
    /// The PSI against the rows of the fit.
    pub psi: f64,
    /// The IV of the period's own counts in the bins of the fit; none if it lacks a class.
    pub iv: Option<f64>,
    /// Pairs of neighbouring bins whose rates are in the opposite order to the fit's.
    pub reversals: Option<usize>,
    /// Those reversals that are beyond the period's sampling noise.
    pub significant_reversals: Option<usize>,
}

/// One bin in one period, for one class of a multiclass target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BinInPeriod<'m> {
    /// The feature.
    pub feature: &'m str,
    /// The position in [`Recount::periods`].
    pub period: usize,
    /// The position of the class; 0 unless the target is multiclass.
    pub class: usize,
    /// The bin's id, or -1 for values that the fit has no bin for.
    pub bin_id: i32,
    /// Its label.
    pub bin: &'m str,
    /// The weight of its rows.
    pub count: f64,
    /// Their share of the period.
    pub share: f64,
    /// Their event rate or mean.
    pub rate: Option<f64>,
    /// Their WoE within the period.
    pub woe: Option<f64>,
    /// Its term of the period's PSI.
    pub psi: f64,
}

impl Model {
    /// Every counted feature in every period.
    ///
    /// # Errors
    /// If the counts are not of this model's bins.
    pub fn stability<'m>(
        &'m self,
        counter: &'m Counter,
        recount: &'m Recount,
    ) -> Result<Vec<Period<'m>>> {
        let known = recount.target.is_some();
        self.per_sample(counter, recount, |sample| {
            let (pairs, info) = (sample.neighbours(), sample.info);
            let row = |(period, counts): (usize, &Vec<Counts>)| {
                let total = sample.total(counts);
                let scores = || pairs.iter().map(|pair| sample.rise(counts, &total, pair));
                let iv = |all: Vec<Option<Evidence>>| all.iter().flatten().map(|it| it.iv).sum();
                Period {
                    feature: sample.binning.feature(),
                    period,
                    count: total.weight(info),
                    rate: (known && info.kind != TargetKind::Multiclass)
                        .then(|| sample.binning.rate(&total, 0)),
                    psi: sample.shifts(counts).iter().map(|bin| bin.psi).sum(),
                    iv: known.then(|| sample.evidence(counts)).flatten().map(iv),
                    reversals: known.then(|| scores().filter(|z| *z < 0.0).count()),
                    significant_reversals: known
                        .then(|| scores().filter(|z| *z < -NOISE_Z).count()),
                }
            };
            sample.counts[1..].iter().enumerate().map(row).collect()
        })
    }

    /// Every bin of every counted feature in every period.
    ///
    /// # Errors
    /// If the counts are not of this model's bins.
    pub fn stability_by_bin<'m>(
        &'m self,
        counter: &'m Counter,
        recount: &'m Recount,
    ) -> Result<Vec<BinInPeriod<'m>>> {
        let known = recount.target.is_some();
        self.per_sample(counter, recount, |sample| {
            let mut rows = Vec::new();
            for (period, counts) in sample.counts[1..].iter().enumerate() {
                let (shifts, evidence) =
                    (sample.shifts(counts), known.then(|| sample.evidence(counts)).flatten());
                for class in 0..sample.info.outputs() {
                    rows.extend(shifts.iter().enumerate().map(|(place, shift)| {
                        BinInPeriod {
                            feature: shift.feature,
                            period,
                            class,
                            bin_id: shift.bin_id,
                            bin: shift.bin,
                            count: shift.count,
                            share: shift.share,
                            rate: (known && shift.count > 0.0)
                                .then(|| sample.binning.rate(&counts[place], class)),
                            woe: evidence
                                .as_ref()
                                .and_then(|all| all[class * counts.len() + place])
                                .map(|it| it.woe),
                            psi: shift.psi,
                        }
                    }));
                }
            }
            rows
        })
    }
}

/// Two neighbouring bins, of which the fit gave `high` the greater WoE for one output.
struct Pair {
    low: usize,
    high: usize,
    output: usize,
}

impl Sample<'_> {
    /// The evidence of each place that has rows, output after output; none if a class is absent.
    fn evidence(&self, counts: &[Counts]) -> Option<Vec<Option<Evidence>>> {
        let (info, total) = (self.info, self.total(counts));
        if total.lanes[..info.weight_lanes()].contains(&0.0) {
            return None;
        }
        let measure = Measure::new(info, &total, self.binning.options().laplace_smoothing);
        let scale = total.rows_per_weight(info);
        let occupied = counts.iter().filter(|counts| counts.weight(info) > 0.0).count();
        let mut lanes = total.lanes;
        let mut all = Vec::with_capacity(info.outputs() * counts.len());
        for output in 0..info.outputs() {
            for counts in counts {
                lanes.iter_mut().zip(&counts.lanes).for_each(|(to, count)| *to = count * scale);
                all.push(
                    (counts.weight(info) > 0.0).then(|| measure.evidence(&lanes, output, occupied)),
                );
            }
        }
        Some(all)
    }

    /// Intervals and ordered levels neighbour each other in their order, other groups by WoE.
    fn neighbours(&self) -> Vec<Pair> {
        let (bins, target) = (self.binning.regular_bins(), self.binning.target());
        let mut pairs = Vec::new();
        for output in 0..target.outputs() {
            let woe = |bin: usize| bins[bin].woe[output];
            let order = self.binning.in_order(output);
            for &[a, b] in order.array_windows().filter(|[a, b]| woe(*a) != woe(*b)) {
                let (low, high) = if woe(a) < woe(b) { (a, b) } else { (b, a) };
                pairs.push(Pair { low, high, output });
            }
        }
        pairs
    }

    /// By how many standard errors the rate rises across a pair.
    fn rise(&self, counts: &[Counts], total: &Counts, pair: &Pair) -> f64 {
        let scale = total.rows_per_weight(self.info);
        let lanes = |bin: usize| move |lane: usize| counts[bin].lanes[lane] * scale;
        self.info.z_score(lanes(pair.low), lanes(pair.high), pair.output)
    }
}
