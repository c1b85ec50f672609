//! Each feature of a card on one sample: its bins' rates, its drift, and what it does to the score.

use super::sums::{Sums, ratio};
use super::{Drift, Rates};
use crate::bins::{BinKind, TermMap};
use crate::stats::Shares;

/// One feature of a card on one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Characteristic {
    /// Its name.
    pub feature: String,
    /// Its bins, and last the values that training never saw.
    pub bins: Vec<BinRates>,
    /// Its PSI against the base sample.
    pub drift: Option<Drift>,
    /// The points that the mean score has gained through it since the base sample.
    pub points_shift: Option<f64>,
    /// That gain, as a share of the mean score's whole gain.
    pub shift_share: Option<f64>,
    /// The mean WoE of its events less that of its non-events, with the WoE of the base sample.
    /// There it is the IV. It is negative where the bins rank the other way round.
    pub iv: Option<f64>,
    /// The standard error of that.
    pub iv_error: Option<f64>,
}

/// The rows of one sample in one bin.
#[derive(Clone, Debug, PartialEq)]
pub struct BinRates {
    /// The bin's label.
    pub label: String,
    /// What it holds.
    pub kind: BinKind,
    /// Its points.
    pub points: f64,
    /// Its events.
    pub rates: Rates,
    /// Its share of the sample.
    pub share: Option<f64>,
    /// Its share of the base sample.
    pub base_share: Option<f64>,
    /// Its term of the PSI.
    pub psi: Option<f64>,
    /// Its change in share, times its points less the feature's mean in the base sample.
    pub points_shift: Option<f64>,
}

impl Characteristic {
    /// From the rows in each slot, now and in the base sample.
    pub(super) fn new(
        feature: &str,
        map: &TermMap,
        points: &[f64],
        now: &[Sums],
        base: &[Sums],
    ) -> Self {
        let shares = |slots: &[Sums]| {
            let rows = slots.iter().copied().sum::<Sums>().pooled_rows();
            (rows > 0.0).then(|| Shares::of(slots.iter().map(Sums::count), rows))
        };
        let (whole, own, before) = (now.iter().copied().sum(), shares(now), shares(base));
        let both = own.as_ref().zip(before.as_ref());
        let terms = both.map(|(now, before)| now.psi_terms(before));
        let mean = before.iter().flat_map(|it| &it.shares).zip(points).map(|(share, x)| share * x);
        let mean: f64 = mean.sum();
        let bin = |slot: usize| BinRates {
            label: map.labels()[slot].clone(),
            kind: map.kind_of(slot),
            points: points[slot],
            rates: Rates::new(&now[slot], None, &whole),
            share: own.as_ref().map(|it| it.shares[slot]),
            base_share: before.as_ref().map(|it| it.shares[slot]),
            psi: terms.as_ref().map(|terms| terms[slot]),
            points_shift: both
                .map(|(a, b)| (a.shares[slot] - b.shares[slot]) * (points[slot] - mean) + 0.0),
        };
        let bins: Vec<BinRates> = (0..map.slots()).map(bin).collect();
        let (iv, iv_error) = separation(now, base).unzip();
        Self {
            feature: feature.to_owned(),
            drift: both.map(|(now, before)| now.drift(before)),
            points_shift: bins.iter().map(|bin| bin.points_shift).sum(),
            shift_share: None,
            iv,
            iv_error,
            bins,
        }
    }

    pub(super) fn mean_points(&self) -> Option<f64> {
        self.bins.iter().map(|bin| Some(bin.share? * bin.points)).sum()
    }
}

/// Gives each feature its share of the shift in the mean score, if there is one.
pub(super) fn set_shares(features: &mut [Characteristic]) {
    let whole: f64 = features.iter().filter_map(|it| it.points_shift).sum();
    for feature in features.iter_mut().filter(|_| whole.abs() > 1e-9) {
        feature.shift_share = feature.points_shift.map(|own| own / whole);
    }
}

/// The difference between the classes' means of the base sample's WoE, with its standard error.
fn separation(now: &[Sums], base: &[Sums]) -> Option<(f64, f64)> {
    let [whole, all]: [Sums; 2] = [now, base].map(|slots| slots.iter().copied().sum());
    let woe = |slot: &Sums| {
        // A class that a bin lacks counts as half a row.
        let share = |class: usize| match slot.weights[class] {
            0.0 => ratio(0.5, all.rows(class)),
            weight => ratio(weight, all.weights[class]),
        };
        let woe = (share(1)? / share(0)?).ln();
        Some(if slot.known() > 0.0 { woe } else { 0.0 })
    };
    let woe: Vec<f64> = base.iter().map(woe).collect::<Option<_>>()?;
    let of_class = |class: usize| {
        let (weight, slots) = (whole.weights[class], now.iter().zip(&woe));
        let mean = ratio(slots.clone().map(|(slot, woe)| slot.weights[class] * woe).sum(), weight)?;
        let spread: f64 = slots.map(|(slot, woe)| slot.squares[class] * (woe - mean).powi(2)).sum();
        Some((mean, spread / weight.powi(2)))
    };
    let (non_events, events) = (of_class(0)?, of_class(1)?);
    Some((events.0 - non_events.0, (events.1 + non_events.1).sqrt()))
}
