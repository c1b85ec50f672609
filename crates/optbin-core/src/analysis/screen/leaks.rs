//! Signs that a feature was recorded after the outcome.

use super::Case;
use crate::model::{Bin, Binning};
use crate::stats::Discrimination;
use crate::target::TargetKind;
use crate::util::Screened;

/// Whole scorecards seldom reach this Gini.
const GINI: f64 = 0.8;
/// The share of the target's entropy, or variance, that gives one feature away.
const EXPLAINED_CLASSES: f64 = 0.5;
const EXPLAINED_VARIANCE: f64 = 0.7;
/// A bin gives a class away if it holds this share of it, and this much of the bin is that class.
const HELD: f64 = 0.1;
const PURITY: f64 = 0.99;
/// An IV of at least this stands out once it is so many times the next one.
const HIGH_IV: f64 = 1.0;
const TIMES_THE_NEXT: f64 = 3.0;

pub(super) fn flag(cases: &mut [Case]) {
    let mut others = Vec::new();
    for case in cases
        .iter_mut()
        .filter(|case| !matches!(case.fault, Some((Screened::Id | Screened::Noise, _))))
    {
        case.leak = explains_too_much(case.binning).or_else(|| pure_bin(case.binning));
        others.extend(case.leak.is_none().then_some(case));
    }
    others.sort_by(|a, b| b.binning.iv().total_cmp(&a.binning.iv()));
    if let [best, next, ..] = &mut others[..]
        && best.binning.target().kind == TargetKind::Binary
        && best.binning.iv() >= HIGH_IV.max(TIMES_THE_NEXT * next.binning.iv())
    {
        let (iv, times) = (best.binning.iv(), best.binning.iv() / next.binning.iv());
        best.leak = Some(format!("its IV of {iv:.2} is {times:.1} times that of the next feature"));
    }
}

fn explains_too_much(binning: &Binning) -> Option<String> {
    if let Some(Discrimination { gini, .. }) = binning.discrimination() {
        return (gini >= GINI).then(|| format!("alone it has a Gini of {gini:.2}"));
    }
    let measure = binning.effective().0;
    let (all, least, what) = match binning.target().kind {
        TargetKind::Continuous => (measure.totals()[0] / 2.0, EXPLAINED_VARIANCE, "variance"),
        _ => (-measure.log_likelihood(measure.totals()), EXPLAINED_CLASSES, "entropy"),
    };
    let share = binning.gain(binning.bins().iter().map(Bin::evidence)) / all;
    (share >= least)
        .then(|| format!("alone it explains {:.0}% of the target's {what}", 100.0 * share))
}

/// A bin that is all but pure in a class which most rows don't have.
fn pure_bin(binning: &Binning) -> Option<String> {
    let (target, (measure, bins)) = (binning.target(), binning.effective());
    let totals = &measure.totals()[..target.classes.len()];
    let rows = measure.rows(measure.totals());
    let minor = (0..totals.len()).filter(|class| totals[*class] <= 0.6 * rows);
    let mut pairs = minor.flat_map(|class| (0..bins.len()).map(move |bin| (class, bin)));
    pairs.find_map(|(class, bin)| {
        let (count, purity) = (bins[bin][class], bins[bin][class] / measure.rows(&bins[bin]));
        let held = count / totals[class];
        // A bin of few rows can be pure where the true rate is merely high.
        let is_sure = count * measure.real_factor(class) >= 1.0 / (1.0 - PURITY);
        (held >= HELD && purity >= PURITY && is_sure).then(|| {
            format!(
                "{:.0}% of the rows in {} are of class {}, and they are {:.0}% of that class",
                100.0 * purity,
                binning.labels()[bin],
                target.classes[class].quoted(),
                100.0 * held
            )
        })
    })
}
