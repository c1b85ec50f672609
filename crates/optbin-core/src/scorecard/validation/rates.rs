//! The event rate of some rows, with its interval and its tests against the expected rate.
//!
//! Under sampling weights the log-odds of a rate have the variance 1/e₀ + 1/e₁, where each class
//! has e effective rows. So the rows are tested as e₁ events in e₀ + e₁ trials, with all odds
//! scaled alike. Without such weights that is the plain binomial.

use statrs::function::beta::checked_beta_reg;

use super::sums::{Sums, UNKNOWN, ratio};
use crate::stats::{two_sided_p, upper_tail};

/// The standard errors that a 95% interval reaches to each side.
pub(super) const Z_95: f64 = 1.959_963_984_540_054;

/// The events among some rows, against what their scores imply. What needs outcomes, or rows, is
/// `None` without them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The weight of the rows.
    pub count: f64,
    /// That of the rows whose outcome is not known.
    pub unknown: f64,
    /// That of the events.
    pub events: Option<f64>,
    /// Their share of the rows whose outcome is known.
    pub event_rate: Option<f64>,
    /// The share that the scores imply for those rows, or for all rows if no outcome is known.
    pub expected_rate: Option<f64>,
    /// The real rows: their effective number under sampling weights, and else their count.
    pub real_rows: f64,
    /// The real non-events and events.
    pub(super) trials: [f64; 2],
    /// The odds among the real rows, over those among the weighted ones.
    tilt: f64,
}

impl Rates {
    /// Of some rows of the sample `whole`. `expected` is the weight of the events that the scores
    /// imply for the rows with an outcome, and for those without.
    pub(super) fn new(sums: &Sums, expected: Option<[f64; 2]>, whole: &Sums) -> Self {
        let per_weight = |class| sums.rows_per_weight(class).or(whole.rows_per_weight(class));
        let rate = |[known, unknown]: [f64; 2]| {
            ratio(known, sums.known()).or(ratio(unknown, sums.weights[UNKNOWN]))
        };
        Self {
            count: sums.count(),
            unknown: sums.weights[UNKNOWN],
            events: (whole.known() > 0.0).then_some(sums.weights[1]),
            event_rate: ratio(sums.weights[1], sums.known()),
            expected_rate: expected.and_then(rate),
            real_rows: (0..3).map(|class| sums.rows(class)).sum(),
            trials: [sums.rows(0), sums.rows(1)],
            tilt: per_weight(1).zip(per_weight(0)).map_or(1.0, |(events, others)| events / others),
        }
    }

    /// The real events, in the sense of [`Rates::real_rows`].
    pub fn real_events(&self) -> Option<f64> {
        self.events.map(|_| self.trials[1])
    }

    /// Wilson's 95% interval of the event rate.
    pub fn interval(&self) -> Option<[f64; 2]> {
        self.event_rate?;
        let ([others, events], square) = (self.trials, Z_95 * Z_95);
        let rows = others + events;
        let reach = Z_95 * (events * others / rows + square / 4.0).sqrt();
        let end = |reach: f64| ((events + square / 2.0 + reach) / (rows + square)).clamp(0.0, 1.0);
        Some([-reach, reach].map(|reach| with_odds_times(end(reach), 1.0 / self.tilt)))
    }

    /// The probability of an event among the real rows, if the scores are right.
    pub(super) fn expected_in_trials(&self) -> Option<f64> {
        self.event_rate?;
        Some(with_odds_times(self.expected_rate?.clamp(0.0, 1.0), self.tilt))
    }

    /// The standard errors by which the event rate exceeds the expected one.
    pub fn z(&self) -> Option<f64> {
        let (p, [others, events]) = (self.expected_in_trials()?, self.trials);
        let rows = others + events;
        Some((events / rows - p) / (p * (1.0 - p) / rows).sqrt()).filter(|z| !z.is_nan())
    }

    /// The two-sided p-value of [`Rates::z`].
    pub fn p_value(&self) -> Option<f64> {
        self.z().map(two_sided_p)
    }

    /// The p-value of Jeffreys' test. A small one says that the expected rate is too low.
    pub fn jeffreys_p(&self) -> Option<f64> {
        let [others, events] = self.trials;
        beta_cdf(events + 0.5, others + 0.5, self.expected_in_trials()?)
    }

    /// The chance of at least as many events, if the expected rate is right.
    pub fn binomial_p(&self) -> Option<f64> {
        let (p, [others, events]) = (self.expected_in_trials()?, self.trials);
        if events > 0.0 { beta_cdf(events, others + 1.0, p) } else { Some(1.0) }
    }
}

fn with_odds_times(p: f64, factor: f64) -> f64 {
    p * factor / (p * factor + (1.0 - p))
}

fn beta_cdf(a: f64, b: f64, x: f64) -> Option<f64> {
    // Near the mean of so narrow a law, the continued fraction of `statrs` stops too early.
    // A normal law with a term for the skew is then right to six digits.
    let (sum, mean) = (a + b, a / (a + b));
    let z = (x - mean) / (mean * (1.0 - mean) / (sum + 1.0)).sqrt();
    if a.min(b) > 1e5 && z.abs() < 1.0 {
        let skew = 2.0 * (b - a) * (sum + 1.0).sqrt() / ((sum + 2.0) * (a * b).sqrt());
        let density = (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
        return Some(upper_tail(-z) - density * skew * (z * z - 1.0) / 6.0);
    }
    checked_beta_reg(a, b, x).ok()
}
