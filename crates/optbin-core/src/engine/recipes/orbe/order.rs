//! How much likelier the rows make it that the bins' true rates have a shape.

use statrs::function::factorial::ln_factorial;

use crate::options::Trend;
use crate::stats::Posterior;

/// The values of the WoE at which the chances are summed, shared among the bins.
const POINTS: usize = 480;

/// The logarithm of the shape's posterior chance over its prior one. `directions` is the number of
/// monotone shapes that were tried.
pub(super) fn term(bins: &[Posterior], shape: Trend, directions: usize) -> f64 {
    if bins.len() < 2 || shape == Trend::None {
        return 0.0;
    }
    let orders = match shape {
        Trend::Peak | Trend::Valley => (bins.len() - 1) as f64 * std::f64::consts::LN_2,
        _ => (directions as f64).ln(),
    };
    chance(bins, shape).max(f64::MIN_POSITIVE).ln() - orders + ln_factorial(bins.len() as u64)
}

/// The chance that independent draws from the posteriors have the shape.
fn chance(bins: &[Posterior], shape: Trend) -> f64 {
    let mut values: Vec<f64> =
        bins.iter().flat_map(|bin| bin.support((POINTS / bins.len()).max(12))).collect();
    values.sort_by(f64::total_cmp);
    let mut chances: Vec<Vec<f64>> = bins.iter().map(|bin| bin.chances(&values)).collect();
    if matches!(shape, Trend::Descending | Trend::Valley) {
        chances.iter_mut().for_each(|of_bin| of_bin.reverse());
    }
    let (left, mut right) = (rising(chances.iter()), rising(chances.iter().rev()));
    right.reverse();
    let with_top = |top: usize| -> f64 {
        (0..values.len() - 1).map(|at| chances[top][at] * left[top][at] * right[top][at]).sum()
    };
    match shape {
        Trend::Peak | Trend::Valley => (0..bins.len()).map(with_top).sum(),
        _ => with_top(bins.len() - 1),
    }
}

/// For each bin and each step between two values, the chance that the bins before it rise and all
/// lie below the middle of that step.
fn rising<'c>(bins: impl Iterator<Item = &'c Vec<f64>>) -> Vec<Vec<f64>> {
    let (mut all, mut below) = (Vec::new(), None::<Vec<f64>>);
    for chances in bins {
        let (before, mut sum) = (below.take().unwrap_or_else(|| vec![1.0; chances.len()]), 0.0);
        let add = |(chance, before): (&f64, &f64)| {
            sum += chance * before;
            sum - chance * before / 2.0
        };
        below = Some(chances.iter().zip(&before).map(add).collect());
        all.push(before);
    }
    all
}
