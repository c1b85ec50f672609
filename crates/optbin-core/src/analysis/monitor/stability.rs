//! Each period's PSI, IV and order of the bins.

use super::Sample;
use crate::count::Table;
use crate::data::Value;
use crate::model::Model;
use crate::stats::{Counts, Evidence, Measure, NOISE_Z};
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;

/// One feature in one period. What needs a target is `None` without one.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// The feature.
    pub feature: String,
    /// The position in [`Stability::periods`].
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
#[derive(Clone, Debug, PartialEq)]
pub struct BinInPeriod {
    /// The feature.
    pub feature: String,
    /// The position in [`Stability::periods`].
    pub period: usize,
    /// The position of the class; 0 unless the target is multiclass.
    pub class: usize,
    /// The bin's id, or -1 for values that the fit has no bin for.
    pub bin_id: i32,
    /// Its label.
    pub bin: String,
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

/// Rows of a table that is split by period.
#[derive(Clone, Debug, PartialEq)]
pub struct Stability<T> {
    /// The label of each period, in order.
    pub periods: Vec<Value>,
    /// The rows, feature after feature.
    pub rows: Vec<T>,
}

impl Model {
    fn per_period<T: Send>(
        &self,
        table: &Table,
        describe: impl Fn(&Sample) -> Vec<T> + Sync,
    ) -> Result<Stability<T>> {
        if table.periods().is_none() {
            fail!(Option, "stability needs periods; name their column with by=");
        }
        let (rows, recount) = self.per_sample(table, describe)?;
        Ok(Stability { periods: recount.coding.periods, rows })
    }

    /// Every feature in every period of `table`.
    ///
    /// # Errors
    /// If the table has no periods, and as [`Model::psi`].
    pub fn stability(&self, table: &Table) -> Result<Stability<Period>> {
        let known = table.target().is_some();
        self.per_period(table, |sample| {
            let (pairs, info) = (sample.neighbours(), sample.info);
            let row = |(period, counts): (usize, &Vec<Counts>)| {
                let total = sample.total(counts);
                let (measure, scale) =
                    (Measure::new(info, &total, 0.0), total.rows_per_weight(info));
                let lanes = |bin: usize| move |lane: usize| counts[bin].lanes[lane] * scale;
                let rise =
                    |pair: &Pair| measure.z_score(lanes(pair.low), lanes(pair.high), pair.output);
                let scores = || pairs.iter().map(rise);
                let iv = |all: Vec<Option<Evidence>>| all.iter().flatten().map(|it| it.iv).sum();
                Period {
                    feature: sample.binning.feature().to_owned(),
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

    /// Every bin of every feature in every period of `table`.
    ///
    /// # Errors
    /// As [`Model::stability`].
    pub fn stability_by_bin(&self, table: &Table) -> Result<Stability<BinInPeriod>> {
        let known = table.target().is_some();
        self.per_period(table, |sample| {
            let mut rows = Vec::new();
            for (period, counts) in sample.counts[1..].iter().enumerate() {
                let (shifts, evidence) =
                    (sample.shifts(counts), known.then(|| sample.evidence(counts)).flatten());
                for class in 0..sample.info.outputs() {
                    rows.extend(shifts.iter().enumerate().map(|(place, shift)| {
                        BinInPeriod {
                            feature: shift.feature.clone(),
                            period,
                            class,
                            bin_id: shift.bin_id,
                            bin: shift.bin.clone(),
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
}
