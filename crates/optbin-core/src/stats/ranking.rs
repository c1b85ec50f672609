//! How well a score ranks events above non-events.

/// The two usual measures of a score's discrimination.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discrimination {
    /// The Gini coefficient, 2·AUC − 1. Rows of equal score count as half in order.
    pub gini: f64,
    /// The Kolmogorov–Smirnov statistic.
    pub ks: f64,
}

impl Discrimination {
    /// From the weights `[non-events, events]` of each distinct score, the riskiest first.
    /// There is none unless both classes have rows.
    pub(crate) fn of(ties: impl Iterator<Item = [f64; 2]> + Clone) -> Option<Self> {
        let [all_non_events, all_events] =
            ties.clone().fold([0.0; 2], |sum, tie| [sum[0] + tie[0], sum[1] + tie[1]]);
        let (mut p, mut q, mut ks, mut area) = (0.0, 0.0, 0f64, 0.0);
        for [non_events, events] in ties {
            let (events, non_events) = (events / all_events, non_events / all_non_events);
            area += non_events * (p + events / 2.0);
            (p, q) = (p + events, q + non_events);
            ks = ks.max((p - q).abs());
        }
        (all_events > 0.0 && all_non_events > 0.0).then_some(Self { gini: 2.0 * area - 1.0, ks })
    }
}

/// For each distinct score, the riskiest first, the share of the other class that a non-event and
/// an event of that score are in order with. Each class's mean of these is the AUC.
pub(crate) fn placements(
    ties: impl Iterator<Item = [f64; 2]> + Clone,
) -> impl Iterator<Item = [f64; 2]> {
    let all = ties.clone().fold([0.0; 2], |sum, tie| [sum[0] + tie[0], sum[1] + tie[1]]);
    ties.scan([0.0; 2], move |riskier: &mut [f64; 2], tie| {
        let [non_events, events] = [0, 1].map(|it| (riskier[it] + tie[it] / 2.0) / all[it]);
        *riskier = [riskier[0] + tie[0], riskier[1] + tie[1]];
        Some([events, 1.0 - non_events])
    })
}

/// DeLong's standard error of a Gini, or of the difference between two on the same rows.
///
/// For each class, `spreads` is the sum of squared weight times squared deviation of placement,
/// `weights` the sum of the weights and `squares` that of their squares. Each class needs two rows.
pub(crate) fn gini_error(spreads: [f64; 2], weights: [f64; 2], squares: [f64; 2]) -> Option<f64> {
    let of_class = |class: usize| {
        let pairs = weights[class].powi(2) - squares[class];
        (pairs > 1e-9 * squares[class]).then(|| spreads[class] / pairs)
    };
    Some(2.0 * (of_class(0)? + of_class(1)?).sqrt())
}
