//! Whether the score still ranks, beside the base sample and beside the benchmark.

use std::f64::consts::SQRT_2;

use super::{CAUSE, EFFECT, Note, Review, Severity, percent};
use crate::scorecard::Method;
use crate::scorecard::validation::{Sample, TestKind};
use crate::stats::{normal_quantile, upper_tail};

const SUBJECT: &str = "discrimination";
/// The shares of the Gini whose loss is of high and of medium severity.
const LOSSES: [f64; 2] = [0.1, 0.05];
/// The loss that leaves next to nothing.
const COLLAPSE: f64 = 0.8;
/// The parameters that a bin counts as, since its cuts were searched for. Measured in simulation.
const SEARCHED: f64 = 1.5;
/// The share by which the Gini that fitting adds may differ from its estimate.
const ROUGHNESS: f64 = 0.3;
/// A score whose Gini is surely under this tells next to nothing.
const USELESS: f64 = 0.1;
/// The shortfalls from the benchmark's Gini that are of high and of medium severity.
const SHORTFALLS: [f64; 2] = [0.05, 0.01];

impl Sample {
    /// 1/e₀ + 1/e₁, over the real rows of the two classes: the variance of its log-odds.
    pub(super) fn noise(&self) -> f64 {
        self.summary.rates.trials.iter().map(|rows| 1.0 / rows).sum()
    }

    /// The variance of its Gini. A few rows can by luck give DeLong's estimate near 0, so it is
    /// at least about that of two normal classes whose Gini is `gini`.
    fn gini_variance(&self, gini: f64) -> f64 {
        let measured = self.summary.ranking.and_then(|it| it.std_error).unwrap_or(1.0);
        measured.powi(2).max(self.noise() / 3.0 * (1.0 - gini * gini).powf(1.5))
    }
}

impl Review<'_> {
    /// The Gini that new rows of the base sample's kind should show.
    ///
    /// For two normal classes d apart, each fitted parameter adds the sample's noise to d² on the
    /// rows of the fit, and takes about as much away on new ones.
    fn fair_gini(&self, gini: f64) -> f64 {
        let is_fitted = self.card.is_some_and(|card| card.parts().method != Method::Imported);
        let Some(development) = self.development.filter(|_| is_fitted && gini > 0.0 && gini < 1.0)
        else {
            return gini;
        };
        let free = |bins: usize| bins.saturating_sub(1) as f64;
        let features = development.features.iter();
        let fitted: f64 = features
            .map(|it| free(it.bins.iter().filter(|bin| bin.rates.count > 0.0).count()))
            .sum();
        let distance = SQRT_2 * normal_quantile(gini.midpoint(1.0));
        let fair =
            (distance - SEARCHED * fitted * development.noise() / distance).max(distance / 3.0);
        1.0 - 2.0 * upper_tail(fair / SQRT_2)
    }

    pub(super) fn lost_discrimination(&self) -> Option<Note> {
        let now = self.sample.summary.ranking?;
        let [low, high] = now.interval()?;
        let measured = format!("{:.2} (95% interval {low:.2} to {high:.2})", now.gini);
        let note = |severity, loss: f64, text| {
            // No mere drift of a feature explains a score that has stopped ranking.
            let gravity = if loss < COLLAPSE { EFFECT + loss } else { CAUSE + 0.4 };
            Some(Note::new("gini", severity, SUBJECT, text).weighing(gravity))
        };
        let before = self.base.and_then(|base| Some((base, base.summary.ranking?.gini)));
        let Some((base, before)) = before.filter(|(_, gini)| *gini >= USELESS) else {
            let text = match high {
                ..0.0 => format!(
                    "The score ranks the wrong way round: its Gini is {measured}. Check which \
                     way is safer, and which class is the event."
                ),
                ..USELESS => format!(
                    "The score hardly tells events from non-events: its Gini is {measured}."
                ),
                _ => return None,
            };
            return note(Severity::High, 1.0, text);
        };
        let (fair, loss) = (self.fair_gini(before), 1.0 - now.gini / before);
        let variance =
            self.sample.gini_variance(now.gini.clamp(0.0, fair)) + base.gini_variance(before);
        // This is the main test, and the one with least power, so it gets more of the chance.
        let has_lost = |from: f64, share: f64| {
            let error = (variance + (ROUGHNESS * (before - from)).powi(2)).sqrt();
            from - now.gini >= share * from
                && upper_tail((from - now.gini) / error) < 2.5 * self.chance
        };
        let mut text = format!("The Gini fell from {before:.2} in {} to {measured}", base.name);
        text += &match (high < 0.0, low <= 0.0) {
            (true, _) => ", so the score ranks the wrong way round.".to_owned(),
            (_, true) => ", which is no better than chance.".to_owned(),
            _ => format!(", a loss of {}.", percent(loss)),
        };
        if has_lost(fair, LOSSES[0]) && (!self.is_segment() || high < fair / 2.0) {
            return note(Severity::High, loss, text);
        }
        if has_lost(fair, LOSSES[usize::from(!self.is_segment())]) {
            if before - fair >= 0.01 {
                text += &format!(" Overfitting explains a fall only to about {fair:.2}.");
            }
            return note(Severity::Medium, loss, text);
        }
        if self.sample.group.is_some() || !has_lost(before, LOSSES[0]) {
            return None;
        }
        // The sample is within chance of the most that could be hoped, so the fault is the card's.
        let text = format!(
            "The card is overfitted: its Gini is {before:.2} on its own rows, and {measured} on \
             these. Its number of bins alone explains a fall to about {fair:.2}, so this does not \
             show that the rows have changed. Quote the Gini of new rows."
        );
        Some(Note::new("overfit", Severity::Medium, "overfitting", text).weighing(EFFECT + loss))
    }

    pub(super) fn against_benchmark(&self) -> Option<Note> {
        let test = self.sample.test(TestKind::Benchmark)?;
        let (gain, [low, high]) = (test.estimate?, test.interval?);
        let own = self.sample.summary.ranking?.gini;
        let severity = match test.p_value? < 2.0 * self.chance {
            true if -gain >= SHORTFALLS[0] => Severity::High,
            true if -gain >= SHORTFALLS[1] => Severity::Medium,
            _ => return None,
        };
        let text = format!(
            "The benchmark ranks better, with a Gini of {:.3} against {own:.3}. The 95% interval \
             of its lead is {:.3} to {:.3}.",
            own - gain,
            -high,
            -low
        );
        Some(Note::new("benchmark", severity, "benchmark", text).weighing(EFFECT - gain))
    }
}
