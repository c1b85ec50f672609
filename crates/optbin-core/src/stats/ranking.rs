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
