//! How much a column of noise can show once an engine has chosen its bins.
//!
//! The statistic is the likelihood ratio of the bins against one rate for all rows. Its plain
//! chi-square p-value is far too small, since the bins were chosen to make it large. Each bound
//! here allows for that choice in another way, and the tightest one counts. The constants come
//! from simulation: see `benches/modelling.py`.

use statrs::function::factorial::{ln_binomial, ln_factorial};
use statrs::function::gamma::gamma_ur;

use crate::data::Kind;
use crate::model::Binning;
use crate::options::DEFAULT_CUTOFF;
use crate::stats::Counts;
use crate::target::TargetKind;

/// Cuts that are closer than this part of the smallest bin give nearly the same statistic.
const CELLS_PER_BIN: f64 = 5.0;
const MOST_CELLS: f64 = 2000.0;
/// What the free place of a turn multiplies the chance by.
const TURN: f64 = 8.0;
/// About the ways in which one more cut can divide the grid of a pair.
const WAYS_TO_CUT_A_PAIR: f64 = 100.0;
/// However many columns are real, one passes as real only up to this p-value.
const MOST_P_VALUE: f64 = 0.1;
/// What taking the tightest of the bounds multiplies it by.
const TIGHTEST: f64 = 2.0;

/// A bound on the chance that noise shows as much as these bins. `distinct` is the number of
/// values of a numerical column, if they are few. `inflation` is how many times the variance of
/// independent rows its evidence has.
pub(super) fn p_value(binning: &Binning, distinct: Option<usize>, inflation: f64) -> f64 {
    let (target, bins) = (binning.target(), binning.in_order(0));
    let reserved = &binning.bins()[binning.regular_bins().len()..];
    let test = |parts: &mut dyn Iterator<Item = &Counts>| Test {
        ratio: 2.0 * binning.gain(parts) / inflation,
        reserved: reserved.iter().filter(|bin| bin.counts.weight(target) > 0.0).count(),
        freedom: target.classes.len().max(2) - 1,
    };
    let of_bins = test(&mut binning.bins().iter().map(|bin| &bin.counts));
    if of_bins.ratio < 1e-9 {
        return 1.0;
    }
    let bound = match (binning.kind(), &binning.record().credibility) {
        // The levels were tested one by one when their spread was estimated.
        (_, Some(credibility)) if inflation == 1.0 => {
            let regular = Counts::sum(target, binning.regular_bins().iter().map(|bin| &bin.counts));
            let apart = test(&mut reserved.iter().map(|bin| &bin.counts).chain([&regular]));
            if apart.ratio < 1e-9 {
                return credibility.p_value;
            } else {
                credibility.p_value.min(apart.fixed(1))
            }
        }
        _ if binning.pair().is_some() => {
            of_bins.any_of((binning.bins().len() - 1) as f64 * WAYS_TO_CUT_A_PAIR.ln(), bins.len())
        }
        (Kind::Categorical, _) => of_groups(binning, bins.len(), of_bins),
        (Kind::Numerical, _) => of_intervals(binning, &bins, distinct, of_bins),
    };
    (TIGHTEST * bound).min(1.0)
}

/// The largest p-value at which the expected share of noise among the columns that pass is at most
/// `share` (Benjamini and Hochberg), when `tried` columns have had their chance.
pub(super) fn passing_p_value(mut p_values: Vec<f64>, tried: usize, share: f64) -> f64 {
    p_values.sort_by(f64::total_cmp);
    let passes = |(p_value, rank): &(f64, usize)| {
        *p_value <= MOST_P_VALUE.min(share * *rank as f64 / tried as f64)
    };
    p_values.into_iter().zip(1..).filter(passes).last().map_or(0.0, |(p_value, _)| p_value)
}

#[derive(Clone, Copy)]
struct Test {
    ratio: f64,
    /// Missing and special bins, which no engine chooses.
    reserved: usize,
    /// Degrees of freedom per bin.
    freedom: usize,
}

impl Test {
    /// The chance of the ratio in so many regular bins that were fixed beforehand.
    fn fixed(self, bins: usize) -> f64 {
        match (bins + self.reserved).saturating_sub(1) * self.freedom {
            0 => 0.0,
            freedom => gamma_ur(freedom as f64 / 2.0, self.ratio / 2.0),
        }
    }

    /// The chance of it in any of e^`partitions` ways to make those bins.
    fn any_of(self, partitions: f64, bins: usize) -> f64 {
        // A tail that has rounded to zero is at least this, which many partitions can outweigh.
        (partitions + self.fixed(bins).ln().max(-self.ratio / 2.0 - self.ratio.ln_1p())).exp()
    }
}

fn of_groups(binning: &Binning, bins: usize, test: Test) -> f64 {
    let sizes = || binning.groups().iter().map(|group| group.len() as u64);
    let levels: u64 = sizes().sum();
    let groupings = ln_factorial(levels) - sizes().map(ln_factorial).sum::<f64>();
    // No grouping shows more than the levels do one by one.
    let each = Test { ratio: test.ratio / sparseness(binning, levels, test.freedom), ..test };
    each.fixed(levels as usize).min(test.any_of(groupings, bins))
}

fn of_intervals(binning: &Binning, bins: &[usize], distinct: Option<usize>, test: Test) -> f64 {
    let weight = |bin: &usize| binning.bins()[*bin].counts.weight(binning.target());
    let shares = bins.iter().map(|bin| weight(bin) / binning.total().weight(binning.target()));
    let smallest = shares.fold(binning.options().bin_cutoff.unwrap_or(DEFAULT_CUTOFF), f64::min);
    let cells = (CELLS_PER_BIN / smallest).min(MOST_CELLS) as usize;
    let cells = cells.min(distinct.unwrap_or(cells)).max(bins.len()).max(1);
    let cuttings = ln_binomial(cells as u64 - 1, bins.len().saturating_sub(1) as u64);
    let each = distinct.map_or(1.0, |values| test.fixed(values.max(cells)));
    let bound = test.any_of(cuttings, bins.len()).min(each);
    if test.freedom > 1 {
        return bound;
    }
    // No bins of a shape show more than the isotonic fit of that shape does.
    let woe = |bin: usize| binning.bins()[bin].woe[0];
    let steps = bins.array_windows().map(|&[a, b]| woe(b) - woe(a));
    let rises: Vec<bool> = steps.filter(|step| *step != 0.0).map(|step| step > 0.0).collect();
    let turns = rises.array_windows().filter(|[a, b]| a != b).count();
    let levels = isotonic_levels(cells, turns + 1).into_iter().zip(1..);
    let isotonic: f64 = levels.map(|(chance, bins)| chance * test.fixed(bins)).sum();
    bound.min(2.0 * TURN.powi(turns as i32) * isotonic)
}

/// The chance of 1, 2, ... levels in the isotonic fit of noise over equal cells in some runs: the
/// `i`-th cell of a run starts a level with chance 1/i.
fn isotonic_levels(cells: usize, runs: usize) -> Vec<f64> {
    let mut chances = vec![1.0];
    for cell in 1..cells {
        let starts = 1.0 / (1 + cell / runs) as f64;
        if chances[chances.len() - 1] > 1e-18 {
            chances.push(0.0);
        }
        for at in (0..chances.len()).rev() {
            let from_below = at.checked_sub(1).map_or(0.0, |below| chances[below]);
            chances[at] += starts * (from_below - chances[at]);
        }
    }
    chances
}

/// By how much the ratio of small cells runs above chi-square (Williams), up to its known peak.
fn sparseness(binning: &Binning, levels: u64, freedom: usize) -> f64 {
    let (target, total) = (binning.target(), binning.total());
    let classes = 0..target.weight_lanes();
    let rarity =
        classes.map(|class| total.rows(target) / total.class_rows(class)).sum::<f64>() - 1.0;
    let excess = rarity * levels as f64 / (6.0 * total.rows(target) * freedom as f64);
    if target.kind == TargetKind::Continuous { 1.0 } else { 1.0 + excess.min(0.4) }
}

impl Binning {
    /// The log-likelihood that parts of its rows gain over one rate for all of them, in nats.
    pub(super) fn gain<'c>(&self, parts: impl Iterator<Item = &'c Counts>) -> f64 {
        let (measure, scale) = (self.effective().0, self.total().rows_per_weight(self.target()));
        let likelihood = |counts: &Counts| measure.log_likelihood(&counts.scaled(scale));
        parts.filter(|it| it.weight(self.target()) > 0.0).map(likelihood).sum::<f64>()
            - likelihood(self.total())
    }
}
