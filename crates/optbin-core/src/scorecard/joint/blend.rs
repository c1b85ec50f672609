//! Averages the smooth model with a regression on WoE, where events are few.
//!
//! That regression has one figure per feature to estimate, and errs in other ways than the smooth
//! shapes do. On small tables the mean of the two ranks later rows better than either.

use super::additive::Additive;
use crate::util::Result;

/// The regression's share on the smallest tables.
const MOST: f64 = 0.35;
/// The rows of the rarer class at which that share has halved.
const HALVED_AT: f64 = 1000.0;
/// A smaller share is not worth its time.
const LEAST: f64 = 0.05;
/// Keeps the coefficient of a nearly constant WoE finite.
const RIDGE: f64 = 0.1;
const SWEEPS: usize = 4;

/// Moves some features toward their WoE times a coefficient that is not negative. Each comes with
/// its chance of an effect, which shrinks the coefficient, since the WoE of noise fits its own rows.
pub(super) fn with_regression(
    model: &mut Additive,
    among: impl Iterator<Item = (usize, f64)>,
    events: &[Vec<f64>],
) -> Result<()> {
    let [others, all_events] = model.rows.class_weights();
    let share = MOST / (1.0 + others.min(all_events) / HALVED_AT);
    if share < LEAST {
        return Ok(());
    }
    // These rows would give too high a coefficient to groups that they flatter.
    let (among, effects): (Vec<usize>, Vec<f64>) =
        among.filter(|(at, _)| !model.features[*at].binning.is_flattered()).collect();
    let (smooth, intercept) = (model.values.clone(), model.intercept);
    let woe: Vec<Vec<f64>> = among.iter().map(|at| model.features[*at].woe()).collect();
    for _ in 0..SWEEPS {
        for ((&at, woe), effect) in among.iter().zip(&woe).zip(&effects) {
            let (moments, old) = (model.moments(at)?, &model.values[at]);
            let slots = || moments.iter().zip(old).zip(&events[at]).zip(woe);
            let sum = |part: &dyn Fn([f64; 3]) -> f64| -> f64 {
                slots()
                    .map(|(((it, old), events), woe)| {
                        part([it.variance, it.variance * old + events - it.events, *woe])
                    })
                    .sum()
            };
            let total = sum(&|[precision, ..]| precision) + 1e-9;
            let (level, centre) = (
                sum(&|[_, pull, _]| pull) / total,
                sum(&|[precision, _, woe]| precision * woe) / total,
            );
            let spread = sum(&|[precision, _, woe]| precision * (woe - centre).powi(2));
            let along = sum(&|[_, pull, woe]| pull * (woe - centre));
            let slope = effect * along.max(0.0) / (spread + RIDGE);
            let moved = |(old, woe): (&f64, &f64)| {
                old + (level + slope * (woe - centre) - old).clamp(-1.0, 1.0)
            };
            model.replace(at, old.iter().zip(woe).map(moved).collect());
        }
    }
    model.raise_intercept((1.0 - share) * (intercept - model.intercept));
    for at in among {
        let mixed = |(plain, smooth): (&f64, &f64)| share * plain + (1.0 - share) * smooth;
        model.replace(at, model.values[at].iter().zip(&smooth[at]).map(mixed).collect());
    }
    Ok(())
}
