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
use crate::target::{Target, TargetKind};

/// Cuts that are closer than this part of the smallest bin give nearly the same statistic.
const CELLS_PER_BIN: f64 = 5.0;
const MOST_CELLS: f64 = 2000.0;
/// What the free place of a turn multiplies the chance by.
const TURN: f64 = 8.0;
/// What taking the tightest of the bounds multiplies it by.
const TIGHTEST: f64 = 2.0;

/// What the test needs to know of the fit as a whole.
pub(super) struct Chance {
    /// The number of columns that were binned.
    pub tried: usize,
    /// Effective rows per unit of sampling weight, class by class. One factor for all would
    /// leave a sample with oversampled events hardly any events.
    per_class: Option<Vec<f64>>,
}

impl Chance {
    pub fn new(tried: usize, target: &Target) -> Self {
        let (coding, mut sums) = (target.coding(), vec![[0.0; 2]; target.coding().info.lanes()]);
        let sampled = target.weights.as_ref().zip(target.squares.as_ref());
        let per_class = sampled.filter(|_| coding.info.kind != TargetKind::Continuous).map(
            |(weights, squares)| {
                for ((class, weight), square) in target.classes.iter().zip(weights).zip(squares) {
                    sums[usize::from(*class)][0] += *weight as f64 * coding.units.weight;
                    sums[usize::from(*class)][1] += *square as f64 * coding.units.square;
                }
                sums.iter().map(|[weight, squares]| weight / squares).collect::<Vec<_>>()
            },
        );
        // Rows that came without their target lack a class, and so have no such factors.
        Self { tried, per_class: per_class.filter(|all| all.iter().all(|x| x.is_finite())) }
    }

    /// A bound on the chance that noise shows as much as these bins. `distinct` is the number of
    /// values of a numerical column, if they are few.
    pub fn p_value(&self, binning: &Binning, distinct: Option<usize>) -> f64 {
        let (target, bins) = (binning.target(), binning.in_order(0));
        let reserved = &binning.bins()[binning.regular_bins().len()..];
        let test = Test {
            ratio: 2.0 * binning.gain(self.per_class.as_deref()),
            reserved: reserved.iter().filter(|bin| bin.counts.weight(target) > 0.0).count(),
            freedom: target.classes.len().max(2) - 1,
        };
        if test.ratio < 1e-9 {
            return 1.0;
        }
        let bound = match binning.kind() {
            Kind::Categorical => of_groups(binning, bins.len(), test),
            Kind::Numerical => of_intervals(binning, &bins, distinct, test),
        };
        (TIGHTEST * bound).min(1.0)
    }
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
    let classes = &total.lanes[..target.weight_lanes()];
    let rarity = classes.iter().map(|count| total.weight(target) / count).sum::<f64>() - 1.0;
    let excess = rarity * levels as f64 / (6.0 * total.rows(target) * freedom as f64);
    if target.kind == TargetKind::Continuous { 1.0 } else { 1.0 + excess.min(0.4) }
}

impl Binning {
    /// The log-likelihood that the bins gain over one rate for all rows, in nats.
    pub(super) fn gain(&self, per_class: Option<&[f64]>) -> f64 {
        let (measure, scale) = (self.effective().0, self.total().rows_per_weight(self.target()));
        let likelihood = |counts: &Counts| {
            let rows =
                |(lane, count): (usize, &f64)| count * per_class.map_or(scale, |all| all[lane]);
            measure.log_likelihood(&counts.lanes.iter().enumerate().map(rows).collect::<Vec<_>>())
        };
        let counts = self.bins().iter().map(|bin| &bin.counts);
        let own: f64 = counts.filter(|it| it.weight(self.target()) > 0.0).map(likelihood).sum();
        own - likelihood(self.total())
    }
}
