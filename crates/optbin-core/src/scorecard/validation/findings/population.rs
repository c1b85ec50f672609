//! Who is in the sample: what it can't show, how its scores have moved, and where they crowd.

use super::{EFFECT, Note, Review, SCORE, Severity, percent};
use crate::scorecard::validation::{Drift, Rates, TestKind};
use crate::stats::{Shares, ShiftSize};

/// With fewer real rows than this in a class, tests find only gross faults.
const FEW_ROWS: f64 = 30.0;
/// A grade is crowded if it holds this share of the rows, and twice an equal share.
const CROWDED: f64 = 0.3;

/// The severity of a shift of this size.
pub(super) fn severity_of(shift: ShiftSize) -> Option<Severity> {
    match shift {
        ShiftSize::Stable => None,
        ShiftSize::Moderate => Some(Severity::Medium),
        ShiftSize::Major => Some(Severity::High),
    }
}

impl Review<'_> {
    /// The severity of a drift that is one of so many that are looked at.
    pub(super) fn drift_severity(&self, drift: &Drift, among: usize) -> Option<Severity> {
        // A real shift is far beyond chance, so this test can spare some of its share.
        let is_real = drift.p_value < self.chance / (3 * among) as f64;
        severity_of(drift.shift).filter(|_| is_real && !self.is_segment())
    }

    /// What the sample can't show.
    pub(super) fn gaps(&self) -> Option<Note> {
        let rates = &self.sample.summary.rates;
        let ([others, events], is_whole) = (rates.trials, self.sample.group.is_none());
        let rarer = if events <= others { "events" } else { "non-events" };
        let (check, severity, text) = if rates.count == 0.0 {
            (
                "no rows",
                Severity::Medium,
                "The sample has no rows, so nothing can be measured.".to_owned(),
            )
        } else if rates.event_rate.is_none() {
            let text = "No outcome is known, so only shares and drift are measured, and not \
             discrimination or calibration.";
            ("no outcomes", Severity::Low, text.to_owned())
        } else if events.min(others) == 0.0 {
            let severity = if is_whole { Severity::Medium } else { Severity::Low };
            (
                "one class",
                severity,
                format!("There are no {rarer}, so discrimination can't be measured."),
            )
        } else if events.min(others) < FEW_ROWS {
            let rows = events.min(others);
            (
                "few rows",
                Severity::Low,
                format!(
                    "There are few {rarer} ({rows:.0}), so the tests can show only gross faults."
                ),
            )
        } else if rates.unknown > 0.0 {
            let share = percent(rates.unknown / rates.count);
            let text = format!(
                "The outcome of {share} of the rows is not known. They count for shares and \
                 drift, and not for rates or the Gini."
            );
            ("unknown", Severity::Low, text)
        } else {
            return None;
        };
        Some(Note::new(check, severity, "sample", text).weighing(0.5))
    }

    pub(super) fn score_drift(&self) -> Option<Note> {
        let (base, drift) = (self.base?, self.sample.summary.drift?);
        let severity = self.drift_severity(&drift, 1)?;
        let [before, now] = [base.summary.mean_score?, self.sample.summary.mean_score?];
        let digits = if before.abs() < 10.0 { 3 } else { 1 };
        let mut text = format!(
            "The scores show a {} shift from {} (PSI {:.2}). Their mean went from \
             {before:.digits$} to {now:.digits$}",
            drift.shift, base.name, drift.psi
        );
        let shifts = self.sample.features.iter().filter_map(|it| Some((it, it.points_shift?)));
        if let Some((feature, points)) = shifts.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
            text +=
                &format!(", and {} moved it most, by {points:+.digits$} points", feature.feature);
        }
        let note = Note::new("drift", severity, SCORE, text + ".");
        let bands = self.sample.bands.iter().zip(&base.bands).map(|(a, b)| [a.rates, b.rates]);
        Some(self.allowing_for_sampling(note.weighing(EFFECT + drift.psi.min(1.0) / 10.0), bands))
    }

    /// A card that was fitted on oversampled events has riskier rows than any sound sample. So a
    /// note of drift is only for the record if the rate that the card was calibrated to explains it.
    ///
    /// `parts` are the rows of each band or bin: in this sample, and in development.
    pub(super) fn allowing_for_sampling(
        &self,
        note: Note,
        parts: impl Iterator<Item = [Rates; 2]> + Clone,
    ) -> Note {
        let Some((base, offset)) = self.base.zip(self.calibration_offset()) else { return note };
        let undone = |it: Rates| it.count + it.events.unwrap_or(0.0) * (-offset).exp_m1();
        let now = parts.clone().map(|[now, _]| now.count);
        let now = Shares::of(now, self.sample.summary.rates.real_rows);
        let before = Shares::of(parts.map(|[_, it]| undone(it)), base.summary.rates.real_rows);
        let drift = now.drift(&before);
        if drift.shift != ShiftSize::Stable {
            return note;
        }
        let text = format!(
            "{} The card's calibration explains that: with its own rows weighted to the \
             calibrated rate, the PSI is {:.2}.",
            note.text, drift.psi
        );
        Note { severity: Severity::Low, text, ..note }
    }

    pub(super) fn concentration(&self) -> Option<Note> {
        let (grades, is_whole) = (&self.sample.grades, self.sample.group.is_none());
        self.card.filter(|card| is_whole && super::card::has_grades(card))?;
        let shares = grades.iter().filter_map(|grade| Some((grade, grade.share?)));
        let (grade, share) = shares.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let error = (share * (1.0 - share) / self.sample.summary.rates.real_rows).sqrt();
        let index = self.sample.test(TestKind::Concentration)?.estimate?;
        let text = format!(
            "Grade {} holds {} of the rows, so the {} grades tell few of them apart (HHI \
             {index:.2}).",
            grade.name,
            percent(share),
            grades.len()
        );
        let severity = if share >= 0.5 { Severity::Medium } else { Severity::Low };
        let is_crowded = share - 2.0 * error >= CROWDED.max(2.0 / grades.len() as f64);
        is_crowded.then(|| Note::new("concentration", severity, "grades", text))
    }
}
