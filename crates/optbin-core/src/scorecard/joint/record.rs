//! What a card remembers of its joint fit. Scoring never reads it.

use crate::model::Binning;
use crate::scorecard::{CardTerm, Method, Scorecard};
use crate::stats::{Counts, critical_z};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::some_of;

/// What a joint fit found.
#[derive(Clone, Debug, PartialEq)]
pub struct JointFit {
    /// Whether it could choose new cuts and groups.
    pub recut: bool,
    /// The most features that it could take.
    pub max_features: Option<usize>,
    /// The column whose clusters the evidence allows for.
    pub cluster: Option<String>,
    /// The rows on which the cuts were chosen, if those were a sample.
    pub sample: Option<usize>,
    /// What is known of each term.
    pub terms: Vec<JointTerm>,
}

/// What is known of one term of a joint card.
#[derive(Clone, Debug, PartialEq)]
pub struct JointTerm {
    /// The posterior standard deviation of each slot's log-odds, unless a policy sets them.
    pub deviations: Vec<Option<f64>>,
    /// The nats that the card loses on its own rows if the term gives way to its mean.
    pub likelihood_lost: f64,
    /// The Gini that it then loses.
    pub gini_lost: f64,
    /// The variance inflation factor of its log-odds among those of the other terms.
    pub vif: f64,
    /// The smooth shape that its regular bins imitate, in order.
    pub shape: Vec<ShapePoint>,
}

/// A few rows of one regular bin, with what the smooth model gives them.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapePoint {
    /// The bin.
    pub bin: usize,
    /// The weight of the rows.
    pub weight: f64,
    /// What the smooth model adds to their log-odds.
    pub log_odds: f64,
}

impl JointFit {
    pub(in crate::scorecard) fn check(&self, terms: &[CardTerm]) -> Result<()> {
        let suits = |(own, term): (&JointTerm, &CardTerm)| {
            let slots = term.log_odds.len();
            own.deviations.len() == slots && own.shape.iter().all(|point| point.bin + 1 < slots)
        };
        if self.terms.len() != terms.len() || !self.terms.iter().zip(terms).all(suits) {
            fail!(Data, "the record of the joint fit does not suit the card's terms");
        }
        Ok(())
    }
}

impl Scorecard {
    /// What its joint fit knows of each term, if it had one.
    pub fn joint_terms(&self) -> Option<&[JointTerm]> {
        match &self.parts().method {
            Method::Joint(joint) => Some(&joint.terms),
            Method::Woe(_) | Method::Imported => None,
        }
    }

    /// The points that a term would give these log-odds, before any rounding.
    ///
    /// # Errors
    /// If they are past what a score can hold.
    pub fn points_of(&self, term: usize, log_odds: &[f64]) -> Result<Vec<f64>> {
        self.parts().exact_points(&self.parts().terms[term], log_odds)
    }

    /// The 95% interval of the points in one slot of one term of a joint card, unless a policy
    /// or a person has set them.
    pub fn interval(&self, term: usize, slot: usize) -> Option<[f64; 2]> {
        let reach =
            critical_z(0.05) * self.joint_terms()?.get(term)?.deviations.get(slot).copied()??;
        let own = Some(&self.parts().terms[term]).filter(|it| !it.overridden.contains(&slot))?;
        let reach = reach * self.parts().scaling.sign();
        let ends =
            self.points_of(term, &[own.log_odds[slot] + reach, own.log_odds[slot] - reach]).ok()?;
        // Rounding may have moved the points a little past either end.
        Some([ends[0].min(own.points[slot]), ends[1].max(own.points[slot])])
    }
}

impl CardTerm {
    /// Names the neighbouring bins of which the riskier one, as observed, scores as safer.
    ///
    /// A joint card's points are those given the other features, so that can happen.
    pub fn disagreement(&self, binning: &Binning) -> Option<String> {
        let rate = |bin: usize| binning.rate(&self.counts[bin], 0);
        let mut order: Vec<usize> = (0..binning.regular_bins().len()).collect();
        if !binning.is_ordered() {
            order.sort_by(|a, b| self.log_odds[*a].total_cmp(&self.log_odds[*b]));
        }
        let mut faults = Vec::new();
        for &[a, b] in order.array_windows() {
            if (rate(a) - rate(b)) * (self.log_odds[a] - self.log_odds[b]) < -1e-12 {
                let [high, low] = if rate(a) > rate(b) { [a, b] } else { [b, a] };
                let [more, less] = [high, low].map(|bin| 100.0 * rate(bin));
                faults.push(format!(
                    "bin {high} ({more:.2}%) scores as safer than bin {low} ({less:.2}%)"
                ));
            }
        }
        let all = binning.rate(&Counts::sum(binning.target(), &self.counts), 0);
        for bin in order.len()..binning.bins().len() {
            if (rate(bin) - all) * self.log_odds[bin] < -1e-9 && binning.is_measured(bin) {
                let (label, side) =
                    (&binning.labels()[bin], if rate(bin) > all { "safer" } else { "riskier" });
                faults.push(format!(
                    "{label} ({:.2}%) scores as {side} than the mean",
                    100.0 * rate(bin)
                ));
            }
        }
        (!faults.is_empty())
            .then(|| format!("its points go against the observed rates: {}", some_of(faults)))
    }
}
