//! A Beta prior on a bin's event rate, and what its rows make of it.

use statrs::function::beta::ln_beta;
use statrs::function::gamma::digamma;

use super::Measure;

/// Points at which a posterior's density is summed, for its quantiles.
const POINTS: usize = 2000;

/// A prior whose mean is the rate of all rows.
#[derive(Clone, Copy, Debug)]
pub struct BetaPrior {
    /// The non-events and the events that it counts as.
    counts: [f64; 2],
    /// Real rows per unit of each lane.
    real: [f64; 2],
}

/// What is believed of one bin's rate.
#[derive(Clone, Copy, Debug)]
pub struct Posterior {
    prior: [f64; 2],
    /// The bin's real non-events and events.
    pub rows: [f64; 2],
}

impl BetaPrior {
    /// It counts as `strength` rows of the rarer class.
    pub fn new(measure: &Measure, strength: f64) -> Self {
        let real = [0, 1].map(|class| measure.real_factor(class));
        let totals = [0, 1].map(|class| measure.totals()[class] * real[class]);
        Self { counts: totals.map(|rows| strength * rows / totals[0].min(totals[1])), real }
    }

    #[inline]
    pub fn posterior(&self, lanes: &[f64]) -> Posterior {
        Posterior { prior: self.counts, rows: [0, 1].map(|class| lanes[class] * self.real[class]) }
    }
}

impl Posterior {
    #[inline]
    fn counts(&self) -> [f64; 2] {
        [0, 1].map(|class| self.prior[class] + self.rows[class])
    }

    /// The mean of the rate.
    pub fn rate(&self) -> f64 {
        let [others, events] = self.counts();
        events / (others + events)
    }

    /// The mean of the log-odds, less those of all rows.
    pub fn woe(&self) -> f64 {
        let [others, events] = self.counts();
        digamma(events) - digamma(others) - self.overall()
    }

    fn overall(&self) -> f64 {
        (self.prior[1] / self.prior[0]).ln()
    }

    /// The standard deviation of the log-odds.
    pub fn std_error(&self) -> f64 {
        self.counts().into_iter().map(trigamma).sum::<f64>().sqrt()
    }

    /// The log-probability that the other rows give one row of a class.
    #[inline]
    pub fn left_out(&self, class: usize) -> f64 {
        let (counts, row) = (self.counts(), self.rows[class].min(1.0));
        ((counts[class] - row) / (counts[0] + counts[1] - row)).ln()
    }

    /// The sum of that over its rows.
    pub fn predictive(&self) -> f64 {
        (0..2).map(|class| self.rows[class] * self.left_out(class)).sum()
    }

    /// The log-probability of its rows under the prior.
    pub fn evidence(&self) -> f64 {
        let [others, events] = self.counts();
        ln_beta(events, others) - ln_beta(self.prior[1], self.prior[0])
    }

    /// Values of the WoE that cover all but a negligible share of it, closest near its mean.
    pub fn support(&self, points: usize) -> impl Iterator<Item = f64> + use<> {
        let (mean, spread) = (self.woe(), self.std_error());
        (0..=points).map(move |at| mean + spread * (7.0 * (at as f64 / points as f64 - 0.5)).sinh())
    }

    /// The chance that the WoE lies between each two of some ascending values.
    ///
    /// The library's incomplete beta function stops converging at a few thousand rows, so this sums
    /// the density by Simpson's rule.
    pub fn chances(&self, values: &[f64]) -> Vec<f64> {
        let ([others, events], overall) = (self.counts(), self.overall());
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        let log_density = |x: f64| events * x - (events + others) * softplus(x);
        let peak = log_density((events / others).ln());
        let density = |woe: f64| (log_density(woe + overall) - peak).exp();
        let between =
            |&[a, b]: &[f64; 2]| (b - a) * (density(a) + 4.0 * density(a.midpoint(b)) + density(b));
        let areas: Vec<f64> = values.array_windows().map(between).collect();
        let total: f64 = areas.iter().sum();
        areas.into_iter().map(|area| area / total).collect()
    }

    /// The central interval that holds the WoE with this chance.
    pub fn interval(&self, level: f64) -> [f64; 2] {
        let values: Vec<f64> = self.support(POINTS).collect();
        let chances = self.chances(&values);
        [0.5 - level / 2.0, 0.5 + level / 2.0].map(|mut left| {
            for (chance, [a, b]) in chances.iter().zip(values.array_windows()) {
                if left <= *chance {
                    return a + (b - a) * left / chance;
                }
                left -= chance;
            }
            values[POINTS]
        })
    }
}

/// The derivative of the digamma function, which the library lacks.
fn trigamma(x: f64) -> f64 {
    let step = 1e-4 * x;
    (digamma(x + step) - digamma(x - step)) / (2.0 * step)
}
