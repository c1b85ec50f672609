//! Whether events come at the rates that the scores imply, overall and by band or grade.

use super::{CHANCE, EFFECT, Note, Review, Severity, percent};
use crate::scorecard::validation::{Rates, TestKind};
use crate::stats::logistic::logit;
use crate::stats::two_sided_p;
use crate::util::messages::{counted, some_of};

const SUBJECT: &str = "calibration";
/// The factors on the expected odds that are of high and of medium severity, if there are more
/// events than expected. Fewer events cost less, so they need the next larger factor.
const FACTORS: [f64; 3] = [1.5, 1.25, 1.1];

/// How far some rows' events are from the expected ones.
struct Miss {
    /// The logarithm of the observed odds over the expected ones.
    log_ratio: f64,
    /// Two-sided.
    p_value: f64,
}

impl Miss {
    /// `fitted` are the like rows of the development sample. The expected rate was estimated on
    /// them, so it has their noise, which no size of the new sample takes away.
    fn of(rates: &Rates, fitted: Option<&Rates>, allowed: f64) -> Option<Self> {
        let ([others, events], p) = (rates.trials, rates.expected_in_trials()?);
        // A rate of 0 or 1 that was expected has no test.
        rates.z()?;
        let log_ratio = ((events + 0.5) / (others + 0.5)).ln() - logit(p) - allowed;
        let noise = |[others, events]: [f64; 2]| 1.0 / (others + 0.5) + 1.0 / (events + 0.5);
        let variance = noise(rates.trials) + fitted.map_or(0.0, |it| noise(it.trials));
        // The normal law is too bold with few events, where the exact test has the last word.
        let below = 1.0 - rates.jeffreys_p()?;
        let exact = if allowed == 0.0 { 2.0 * rates.binomial_p()?.min(below) } else { 0.0 };
        let is_one_class = events == 0.0 || others == 0.0;
        let normal = if is_one_class && allowed == 0.0 {
            0.0
        } else {
            two_sided_p(log_ratio / variance.sqrt())
        };
        Some(Self { log_ratio, p_value: normal.max(exact) })
    }

    fn reaches(&self, factor: f64, chance: f64) -> bool {
        self.p_value < chance && self.log_ratio.abs() >= factor.ln()
    }
}

fn against_expected(rates: &Rates) -> Option<String> {
    let [rate, expected] = [rates.event_rate?, rates.expected_rate?].map(|it| 100.0 * it);
    let digits = if rate.min(expected) < 1.0 { 2 } else { 1 };
    Some(format!("{rate:.digits$}% where {expected:.digits$}% was expected"))
}

impl Review<'_> {
    /// The log-odds by which a calibration has put the card off its own rows on purpose.
    pub(super) fn calibration_offset(&self) -> Option<f64> {
        self.card.filter(|card| super::card::is_calibrated(card))?;
        let fitted = &self.development?.summary.rates;
        Some(logit(fitted.event_rate?) - logit(fitted.expected_rate?))
    }

    /// Whether this sample is off by just as much.
    fn misses_as_intended(&self) -> bool {
        let fitted = self.development.map(|it| &it.summary.rates);
        let rest = |offset| Miss::of(&self.sample.summary.rates, fitted, offset);
        let rest = self.calibration_offset().and_then(rest);
        rest.is_some_and(|rest| !rest.reaches(FACTORS[2], self.chance))
    }

    fn overall_miss(&self) -> Option<Miss> {
        Miss::of(&self.sample.summary.rates, self.development.map(|it| &it.summary.rates), 0.0)
    }

    pub(super) fn overall_rate(&self) -> Option<Note> {
        let (rates, miss) = (&self.sample.summary.rates, self.overall_miss()?);
        let (is_above, [low, high]) = (miss.log_ratio > 0.0, rates.interval()?);
        let reaches =
            |at: usize| miss.reaches(FACTORS[at + usize::from(is_above)], self.chance / 2.0);
        let mut severity = match (reaches(0), reaches(1)) {
            (true, _) => Severity::High,
            (_, true) => Severity::Medium,
            _ => return None,
        };
        let mut text = format!(
            "The event rate is {}, so the score {} the risk. The rate's 95% interval is {:.2}% \
             to {:.2}%.",
            against_expected(rates)?,
            if is_above { "understates" } else { "overstates" },
            100.0 * low,
            100.0 * high,
        );
        if self.misses_as_intended() {
            severity = Severity::Low;
            text += " The card's calibration put its own rows as far off, so this is as intended \
             if the sample was drawn like them.";
        }
        Some(
            Note::new("rate", severity, SUBJECT, text)
                .weighing(EFFECT + miss.log_ratio.abs().min(0.99)),
        )
    }

    /// Whether the grades miss their rates in development too, and here by no other amounts.
    fn is_inherited(&self) -> bool {
        let Some(development) = self.development else { return false };
        let both = || self.sample.grades.iter().zip(&development.grades);
        let (among, mut is_missed) = (both().count() as f64, false);
        for (now, before) in both().map(|(now, before)| (&now.rates, &before.rates)) {
            let Some(own) = Miss::of(before, None, 0.0) else { continue };
            is_missed |= own.reaches(FACTORS[1], 0.05 / among);
            let rest = Miss::of(now, Some(before), own.log_ratio);
            if rest.is_some_and(|rest| rest.reaches(FACTORS[2], CHANCE / among)) {
                return false;
            }
        }
        is_missed
    }

    pub(super) fn rates_by_grade(&self) -> Option<Note> {
        if self.misses_as_intended() && self.overall_rate().is_some() {
            return None;
        }
        let grades = &self.sample.grades;
        let noun = if self.card.is_some_and(super::card::has_grades) { "grade" } else { "band" };
        let miss = |at: usize| {
            let fitted = self.development.map(|it| &it.grades[at].rates);
            let miss = Miss::of(&grades[at].rates, fitted.filter(|it| it.count > 0.0), 0.0)?;
            Some((&grades[at], miss))
        };
        let mut misses: Vec<_> = (0..grades.len()).filter_map(miss).collect();
        if noun == "band" {
            misses.reverse();
        }
        let tested = misses.len();
        let fit = self.sample.test(TestKind::HosmerLemeshow).and_then(|test| test.p_value);
        // Once the bands fail together, each may be named at the usual level.
        let any =
            misses.iter().any(|(_, miss)| miss.reaches(FACTORS[1], self.chance / tested as f64));
        misses.retain(|(_, miss)| miss.reaches(FACTORS[1], 0.05));
        let (worst, _) =
            misses.iter().filter(|_| any).min_by(|a, b| a.1.p_value.total_cmp(&b.1.p_value))?;
        let far = misses.iter().filter(|(_, miss)| miss.reaches(FACTORS[0], self.chance)).count();
        let severity = if 2 * far >= tested && far > 1 { Severity::High } else { Severity::Medium };
        let mut text = format!(
            "The event rate is off in {} of {} ({}), which hold {} of the rows. In {noun} {} it \
             is {}.",
            misses.len(),
            counted(tested, noun),
            some_of(misses.iter().map(|(grade, _)| &grade.name)),
            percent(misses.iter().filter_map(|(grade, _)| grade.share).sum()),
            worst.name,
            against_expected(&worst.rates)?,
        );
        if fit.is_some_and(|p_value| p_value < self.chance) {
            text += " The Hosmer–Lemeshow test rejects the fit.";
        }
        if self.is_inherited() {
            text += " The card misses its own rows' rates in the same way, so the cause is its \
                     form and not a change in the rows.";
        }
        Some(
            Note::new("grades", severity, SUBJECT, text)
                .weighing(misses.len() as f64 / (tested + 1) as f64),
        )
    }
}
