//! How a card does on some samples, beside the one that it was fitted on.

use super::{Distribution, Scorecard};
use crate::count::{CodedTable, Table};
use crate::stats::two_sided_p;
use crate::stats::{Discrimination, Shares, ShiftSize};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::some_of;

/// Where to cut the scores into bands, or where to try cut-offs.
#[derive(Clone, Debug, PartialEq)]
pub enum Edges {
    /// Into this many nearly equal parts of the development sample.
    Parts(usize),
    /// At these scores.
    Scores(Vec<f64>),
}

/// The events among some rows, against what their scores imply. What needs a target, or rows, is
/// `None` without them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The weight of the rows.
    pub count: f64,
    /// That of the events.
    pub events: Option<f64>,
    /// Their share of the rows.
    pub event_rate: Option<f64>,
    /// The share that the scores imply.
    pub expected_rate: Option<f64>,
    /// The two-sided p-value of a z-test of the one against the other.
    pub p_value: Option<f64>,
    /// Under sampling weights, the real rows and the real events.
    pub real_rows: Option<[f64; 2]>,
}

/// One sample as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleSummary {
    /// Its events.
    pub rates: Rates,
    /// The Gini and KS of its scores.
    pub discrimination: Option<Discrimination>,
    /// The mean squared error of its probabilities.
    pub brier: Option<f64>,
    /// The PSI of its bands against the development sample's.
    pub psi: f64,
    /// The customary word for that.
    pub shift: ShiftSize,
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
    pub share: f64,
    /// The share of all events in this band and the riskier ones.
    pub cum_event_share: Option<f64>,
    /// The same for non-events.
    pub cum_non_event_share: Option<f64>,
    /// Its term of the PSI.
    pub psi: f64,
}

/// What happens to one sample if the scores at or above a cut-off are approved.
#[derive(Clone, Debug, PartialEq)]
pub struct Cutoff {
    /// The cut-off.
    pub cutoff: f64,
    /// The share of the rows that is approved.
    pub approval_rate: f64,
    /// The approved rows.
    pub approved: Rates,
    /// The others.
    pub rejected: Rates,
    /// The share of all events that is rejected.
    pub events_rejected: Option<f64>,
}

/// The tables of one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// The sample as a whole.
    pub summary: SampleSummary,
    /// Its bands, from the riskiest.
    pub bands: Vec<Band>,
    /// Its cut-offs, in ascending order.
    pub cutoffs: Vec<Cutoff>,
    /// A warning for each column that held unseen values.
    pub warnings: Vec<String>,
}

impl Scorecard {
    /// Scores a table, and compares it with the rows of the card's fit. With no table, it
    /// describes those rows themselves.
    ///
    /// # Errors
    /// If the edges are out of range, or the table lacks a feature or has no rows.
    pub fn validate(
        &self,
        table: Option<&Table>,
        bands: &Edges,
        cutoffs: &Edges,
    ) -> Result<Validation> {
        let (parts, development) = (self.parts(), &self.parts().development);
        let (edges, cutoffs) = (self.edges("bands", bands)?, self.edges("cutoffs", cutoffs)?);
        let (sample, warnings) = match table {
            Some(table) => {
                let coded = CodedTable::like(table, self.model(), &parts.origin)?;
                Distribution::of(&coded, &self.totals[0], &parts.scaling)?
            }
            None => (development.clone(), Vec::new()),
        };
        let bands = sample.bands(&edges, development);
        let psi = bands.iter().map(|band| band.psi).sum();
        let summary = SampleSummary {
            rates: sample.between(f64::NEG_INFINITY, f64::INFINITY),
            discrimination: sample.discrimination,
            brier: sample.brier,
            psi,
            shift: ShiftSize::of(psi),
        };
        let cutoffs = cutoffs.iter().map(|cutoff| sample.cutoff(*cutoff)).collect();
        Ok(Validation { summary, bands, cutoffs, warnings })
    }

    fn edges(&self, name: &str, given: &Edges) -> Result<Vec<f64>> {
        let advice = "give 2 to 1000 parts, or a list of scores";
        let mut scores = match given {
            Edges::Parts(parts @ 2..=1000) => self.parts().development.quantiles(*parts),
            Edges::Parts(parts) => fail!(Option, "`{name}` can't be {parts}; {advice}"),
            Edges::Scores(scores) if scores.is_empty() || !scores.iter().all(|x| x.is_finite()) => {
                fail!(Option, "`{name}` can't be [{}]; {advice}", some_of(scores))
            }
            Edges::Scores(scores) => scores.clone(),
        };
        let width = self.parts().scaling.cell_width();
        if let Some(off) = scores.iter().find(|score| *score % width != 0.0) {
            fail!(Option, "`{name}` has the score {off}; give multiples of {width}");
        }
        scores.sort_by(f64::total_cmp);
        scores.dedup();
        Ok(scores)
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Distribution {
    /// The ends of cells that come nearest to cutting the rows into equal parts.
    fn quantiles(&self, parts: usize) -> Vec<f64> {
        let (total, mut sum) = (self.counts.iter().sum::<f64>(), 0.0);
        let share_below = |count: &f64| {
            sum += count;
            sum / total
        };
        let below: Vec<f64> =
            self.counts[..self.counts.len() - 1].iter().map(share_below).collect();
        let middles: Vec<f64> = below.array_windows().map(|[a, b]| (a + b) / 2.0).collect();
        let nearest = |part: usize| middles.partition_point(|x| *x < part as f64 / parts as f64);
        (1..parts).filter_map(|part| self.scores.get(nearest(part) + 1).copied()).collect()
    }

    /// The rows whose scores lie in [lower, upper).
    fn between(&self, lower: f64, upper: f64) -> Rates {
        let [from, to] =
            [lower, upper].map(|end| self.scores.partition_point(|score| *score < end));
        let sum = |amounts: &[f64]| amounts[from..to].iter().fold(0.0, |sum, x| sum + x);
        let count = sum(&self.counts);
        let events = (!self.events.is_empty()).then(|| sum(&self.events));
        let event_rate = events.and_then(|events| ratio(events, count));
        let expected_rate = ratio(sum(&self.expected), count);
        // The test counts the real rows of each class, and the expected odds are scaled with them.
        let [per_other, per_event] = self.rows_per_weight();
        let real = |events: f64| (events * per_event, (count - events) * per_other);
        let z = |((seen, others), (expected, more)): ((f64, f64), (f64, f64))| {
            let (rows, p) = (seen + others, expected / (expected + more));
            (seen / rows - p) / (p * (1.0 - p) / rows).sqrt()
        };
        let both = events.map(|events| (real(events), real(sum(&self.expected))));
        let p_value = both.map(z).filter(|z| !z.is_nan()).map(two_sided_p);
        let real_rows = both
            .filter(|_| self.event_rows.is_some())
            .map(|((events, others), _)| [events + others, events]);
        Rates { count, events, event_rate, expected_rate, p_value, real_rows }
    }

    /// Real rows per unit of the non-events' weight, and of the events'.
    fn rows_per_weight(&self) -> [f64; 2] {
        let (total, events) = (self.counts.iter().sum::<f64>(), self.events.iter().sum::<f64>());
        let per_weight = |rows: f64, weight: f64| ratio(rows, weight).unwrap_or(self.rows / total);
        self.event_rows.map_or([self.rows / total; 2], |rows| {
            [per_weight(self.rows - rows, total - events), per_weight(rows, events)]
        })
    }

    fn bands(&self, edges: &[f64], development: &Self) -> Vec<Band> {
        let ends = [&[f64::NEG_INFINITY], edges, &[f64::INFINITY]].concat();
        let shares = |sample: &Self| {
            Shares::of(ends.array_windows().map(|[a, b]| sample.between(*a, *b).count), sample.rows)
        };
        let (now, all) = (shares(self), self.between(f64::NEG_INFINITY, f64::INFINITY));
        let band = |((&[lower, upper], psi), share): ((&[f64; 2], f64), &f64)| {
            let so_far = self.between(f64::NEG_INFINITY, upper);
            let events = so_far.events.zip(all.events);
            Band {
                lower,
                upper,
                rates: self.between(lower, upper),
                share: *share,
                cum_event_share: events.and_then(|(own, total)| ratio(own, total)),
                cum_non_event_share: events
                    .and_then(|(own, total)| ratio(so_far.count - own, all.count - total)),
                psi,
            }
        };
        ends.array_windows()
            .zip(now.psi_terms(&shares(development)))
            .zip(&now.shares)
            .map(band)
            .collect()
    }

    fn cutoff(&self, cutoff: f64) -> Cutoff {
        let (approved, rejected) =
            (self.between(cutoff, f64::INFINITY), self.between(f64::NEG_INFINITY, cutoff));
        let events = rejected.events.zip(approved.events);
        Cutoff {
            cutoff,
            approval_rate: approved.count / (approved.count + rejected.count),
            approved,
            rejected,
            events_rejected: events
                .and_then(|(rejected, approved)| ratio(rejected, rejected + approved)),
        }
    }
}
