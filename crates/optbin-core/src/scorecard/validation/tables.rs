//! What a validation says of one sample's scores: as a whole, and by band, cut-off and grade.

use super::scores::Scores;
use super::sums::ratio;
use super::{Benchmark, Characteristic, CurvePoint, Drift, Ranking, Rates, Test};
use crate::stats::Shares;

/// One sample, or one period or segment of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The sample's name.
    pub name: String,
    /// The period or segment, or `None` for the whole sample.
    pub group: Option<Group>,
    /// Whether its weights are sampling weights.
    pub is_sampled: bool,
    /// Its rows as a whole.
    pub summary: Summary,
    /// Its bands, from the riskiest.
    pub bands: Vec<Band>,
    /// Its cut-offs, in ascending order.
    pub cutoffs: Vec<Cutoff>,
    /// Its grades from the safest. Where there are none, the bands stand in for them.
    pub grades: Vec<GradeRates>,
    /// Each feature of the card.
    pub features: Vec<Characteristic>,
    /// Its tests.
    pub tests: Vec<Test>,
    /// The other score on the same rows.
    pub benchmark: Option<Benchmark>,
    /// The cumulative shares of a whole sample.
    pub curve: Vec<CurvePoint>,
}

/// A period or a segment.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// Its value as text.
    pub label: String,
    /// Whether it is a period, which should look like the base sample. A segment need not.
    pub is_period: bool,
}

/// One sample as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// Its events.
    pub rates: Rates,
    /// The Gini and KS of its scores.
    pub ranking: Option<Ranking>,
    /// A group's Gini, over the highest of its sample's groups.
    pub gini_ratio: Option<f64>,
    /// The mean squared error of its probabilities.
    pub brier: Option<f64>,
    /// Its mean score.
    pub mean_score: Option<f64>,
    /// The PSI of its bands against the base sample's.
    pub drift: Option<Drift>,
}

/// The rows of one sample whose scores lie in [lower, upper).
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    /// Its lower end.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
    /// Its events.
    pub rates: Rates,
    /// Its share of the sample.
    pub share: Option<f64>,
    /// The share of all events in this band and the riskier ones.
    pub cum_event_share: Option<f64>,
    /// The same for non-events.
    pub cum_non_event_share: Option<f64>,
    /// Its term of the PSI.
    pub psi: Option<f64>,
}

/// What happens to one sample if the scores on the safe side of a cut-off are approved: those at
/// or above it, or those below it if a higher score is riskier.
#[derive(Clone, Debug, PartialEq)]
pub struct Cutoff {
    /// The cut-off.
    pub cutoff: f64,
    /// The share of the rows that is approved.
    pub approval_rate: Option<f64>,
    /// A group's approval rate, over the highest of its sample's groups.
    pub approval_ratio: Option<f64>,
    /// The approved rows.
    pub approved: Rates,
    /// The others.
    pub rejected: Rates,
    /// The share of all events that is rejected.
    pub events_rejected: Option<f64>,
}

/// The rows of one sample in one grade.
#[derive(Clone, Debug, PartialEq)]
pub struct GradeRates {
    /// The grade's name, or the number of the band that stands in for it.
    pub name: String,
    /// Its share of the sample.
    pub share: Option<f64>,
    /// Its events.
    pub rates: Rates,
}

impl Scores {
    /// The bands between some edges with their PSI, given the base sample.
    pub(super) fn bands(&self, edges: &[f64], base: &Self) -> (Vec<Band>, Option<Drift>) {
        let ends = [&[f64::NEG_INFINITY], edges, &[f64::INFINITY]].concat();
        let mut ends: Vec<[f64; 2]> = ends.array_windows().copied().collect();
        if self.scale.higher_is_riskier() {
            ends.reverse();
        }
        let rates = |sample: &Self| -> Vec<Rates> {
            ends.iter().map(|ends| sample.rates_between(*ends)).collect()
        };
        let shares = |rates: &[Rates], sample: &Self| {
            let rows = sample.total.pooled_rows();
            (rows > 0.0).then(|| Shares::of(rates.iter().map(|it| it.count), rows))
        };
        let own = rates(self);
        let both = shares(&own, self).zip(shares(&rates(base), base));
        let terms = both.as_ref().map(|(now, before)| now.psi_terms(before));
        let ([all_non_events, all_events], mut so_far) = (self.total.classes(), [0.0; 2]);
        let band = |(at, rates): (usize, Rates)| {
            let events = rates.events.unwrap_or(0.0);
            so_far = [so_far[0] + (rates.count - rates.unknown - events), so_far[1] + events];
            Band {
                lower: ends[at][0],
                upper: ends[at][1],
                rates,
                share: ratio(rates.count, self.total.count()),
                cum_event_share: ratio(so_far[1], all_events),
                cum_non_event_share: ratio(so_far[0], all_non_events),
                psi: terms.as_ref().map(|terms| terms[at]),
            }
        };
        let bands = own.into_iter().enumerate().map(band).collect();
        (bands, both.map(|(now, before)| now.drift(&before)))
    }

    pub(super) fn cutoff(&self, cutoff: f64) -> Cutoff {
        let is_approved = |score: f64| (score < cutoff) == self.scale.higher_is_riskier();
        let (approved, rejected) = (self.rates(is_approved), self.rates(|x| !is_approved(x)));
        Cutoff {
            cutoff,
            approval_rate: ratio(approved.count, self.total.count()),
            approval_ratio: None,
            approved,
            rejected,
            events_rejected: rejected.events.and_then(|own| ratio(own, self.total.weights[1])),
        }
    }
}

/// Sets each group's Gini and approval rates against the highest among the groups.
pub(super) fn set_ratios(groups: &mut [Sample]) {
    let best = |groups: &[Sample], value: &dyn Fn(&Sample) -> Option<f64>| {
        groups.iter().filter_map(value).fold(0.0, f64::max)
    };
    let gini = |group: &Sample| Some(group.summary.ranking?.gini);
    let best_gini = best(groups, &gini);
    for group in groups.iter_mut() {
        group.summary.gini_ratio = gini(group).and_then(|gini| ratio(gini, best_gini));
    }
    for at in 0..groups.first().map_or(0, |group| group.cutoffs.len()) {
        let best = best(groups, &|group| group.cutoffs[at].approval_rate);
        for cutoff in groups.iter_mut().map(|group| &mut group.cutoffs[at]) {
            cutoff.approval_ratio = cutoff.approval_rate.and_then(|rate| ratio(rate, best));
        }
    }
}
