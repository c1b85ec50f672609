//! What a validator would write up.
//!
//! A finding needs an effect that is both large and beyond chance. The chance is shared among the
//! samples, or among the groups, so that many sound periods raise no more alarms than one.

mod calibration;
mod card;
mod discrimination;
mod features;
mod model;
mod population;
mod power;
mod repeats;

pub use model::model_findings;

use super::{Sample, Validation};
use crate::scorecard::Scorecard;
use crate::util::choices;

/// The chance at which one check may raise a false alarm, over all samples together.
const CHANCE: f64 = 0.01;
/// The shares of that chance where there are groups: for them, and for their samples as a whole.
/// The groups repeat the rows of their samples, so they add no chance of their own.
const OF_GROUPS: f64 = 0.25;
const OF_THEIR_SAMPLES: f64 = 0.6;
/// What findings about the score as a whole are about.
const SCORE: &str = "score";

choices! {
    /// How grave a finding is.
    Severity {
        /// The score should not be relied on until this is explained.
        High = "high",
        /// It calls for an answer.
        Medium = "medium",
        /// It is for the record.
        #[default]
        Low = "low",
    }
}

/// Something that a validator would ask about.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// How grave it is.
    pub severity: Severity,
    /// The sample in which it is gravest, or `None` if it is about the card itself.
    pub sample: Option<String>,
    /// A feature's name, or what else it is about.
    pub subject: String,
    /// What was found, in whole sentences.
    pub text: String,
}

/// A finding, before its repeats are joined.
struct Note {
    /// The check that made it. Notes of one check and subject are repeats.
    check: &'static str,
    severity: Severity,
    subject: String,
    text: String,
    /// Orders the notes of one severity: one of the tiers below, plus the size of the effect.
    gravity: f64,
}

/// The tiers of gravity. A fault in a feature is the cause of what the score then shows, and a
/// broken feed is the cause of all else.
const EFFECT: f64 = 1.0;
const CAUSE: f64 = 2.0;
const BROKEN: f64 = 4.0;

impl Note {
    fn new(check: &'static str, severity: Severity, subject: &str, text: String) -> Self {
        Self { check, severity, subject: subject.to_owned(), text, gravity: 0.0 }
    }

    fn weighing(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }
}

/// One sample or group under review.
struct Review<'v> {
    sample: &'v Sample,
    /// What it is compared with, unless it is the base itself.
    base: Option<&'v Sample>,
    /// The rows that the card was fitted on, if they are the base.
    development: Option<&'v Sample>,
    card: Option<&'v Scorecard>,
    /// The p-value under which an effect is beyond chance.
    chance: f64,
}

impl Review<'_> {
    /// A segment differs from the whole by design, and its own scores vary less.
    fn is_segment(&self) -> bool {
        self.sample.group.as_ref().is_some_and(|group| !group.is_period)
    }

    fn notes(&self) -> Vec<Note> {
        let is_development = self.base.is_none() && self.development.is_some();
        let mut notes: Vec<Note> = self.concentration().into_iter().collect();
        if !is_development {
            let of_score = [
                self.gaps(),
                self.lost_discrimination(),
                self.against_benchmark(),
                self.overall_rate(),
                self.rates_by_grade(),
                self.score_drift(),
            ];
            notes.extend(of_score.into_iter().flatten().chain(self.features()));
        }
        notes
    }
}

impl Validation {
    /// What a validator would ask about, the gravest first.
    pub fn findings(&self) -> Vec<Finding> {
        let (card, first) = (self.score.card(), self.samples.first());
        let development = first.filter(|_| self.has_development);
        let later = &self.samples[usize::from(self.has_development)..];
        let groups = later.iter().filter(|sample| sample.group.is_some()).count();
        let mut notes = Vec::new();
        for (at, sample) in self.samples.iter().enumerate() {
            let (share, peers) = match (&sample.group, groups) {
                (Some(_), _) => (OF_GROUPS, groups),
                (None, 0) => (1.0, later.len()),
                (None, _) => (OF_THEIR_SAMPLES, later.len() - groups),
            };
            let (base, chance) = (first.filter(|_| at > 0), share * CHANCE / peers.max(1) as f64);
            let review = Review { sample, base, development, card, chance };
            let place = (sample.name.as_str(), sample.group.as_ref());
            notes.extend(review.notes().into_iter().map(|note| (Some(place), note)));
        }
        let is_untried =
            development.is_some() && later.iter().all(|it| it.summary.ranking.is_none());
        let of_card = card.into_iter().flat_map(|card| card::notes(card, is_untried));
        notes.extend(of_card.map(|note| (None, note)));
        repeats::joined(notes, later.len() - groups)
    }
}

/// A share as a percentage, with more digits the smaller it is.
fn percent(share: f64) -> String {
    let digits = match share.abs() {
        0.0 | 0.1.. => 0,
        0.01.. => 1,
        0.001.. => 2,
        _ => 3,
    };
    format!("{:.digits$}%", 100.0 * share)
}
