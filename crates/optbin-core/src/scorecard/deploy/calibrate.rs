//! Moves every score alike, so that it stands for another event rate on the same scale.

use super::{CardAction, CardEdit};
use crate::count::{CodedTable, Table};
use crate::scorecard::Scorecard;
use crate::scorecard::profile::{Profile, shift_to};
use crate::stats::logistic::logit;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::significant;

/// What a card is calibrated to. Either replaces any earlier calibration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calibration {
    /// The mean probability that the rows are to have.
    Rate(f64),
    /// The event rate of the population, from which the rows were sampled by their outcome.
    Prior(f64),
}

impl Scorecard {
    /// The card calibrated on `table`, or else on the development sample. Whole points all move by
    /// the nearest whole number. Also gives the warnings that are due.
    ///
    /// # Errors
    /// If the rate is not between 0 and 1, or the card has no rows and none are given. A prior
    /// takes rows only for such a card.
    pub fn calibrate(
        &self,
        to: Calibration,
        table: Option<&Table>,
        reason: Option<&str>,
    ) -> Result<(Self, Vec<String>)> {
        let (name, rate) = match to {
            Calibration::Rate(rate) => ("rate", rate),
            Calibration::Prior(rate) => ("prior", rate),
        };
        if !(1e-12..=1.0 - 1e-12).contains(&rate) {
            fail!(
                Option,
                "`{name}` ({rate}) must lie between 0 and 1; it is a share, so 2% is 0.02"
            );
        }
        let (mut parts, percent) = (self.parts().clone(), |x: f64| significant(100.0 * x, 4));
        let (calibration, aim, warnings) = if let Calibration::Prior(_) = to {
            if table.is_some() && !parts.development.scores.is_empty() {
                fail!(
                    Option,
                    "`prior` undoes the sampling of the card's own rows; leave out `data`, or give `rate` for its mean probability"
                );
            }
            let (sample, warnings) = self.scored(table)?;
            if sample.discrimination.is_none() {
                fail!(
                    Target,
                    "an oversample is undone from its event rate; give rows of both classes"
                );
            }
            let own = sample.events.iter().sum::<f64>() / sample.counts.iter().sum::<f64>();
            (
                logit(rate) - logit(own),
                format!(
                    "undid the sampling of events from {}% to {}%",
                    percent(rate),
                    percent(own)
                ),
                warnings,
            )
        } else {
            let (log_odds, warnings) = self.log_odds_of(table)?;
            let rows = if table.is_some() { "the given rows" } else { "the development sample" };
            (
                shift_to(rate, &log_odds),
                format!("set the mean probability on {rows} to {}%", percent(rate)),
                warnings,
            )
        };
        let (scaling, count) = (parts.scaling, parts.terms.len() as f64);
        let in_points = |shift: f64| {
            if scaling.whole_points {
                (-scaling.factor() * shift).round()
            } else {
                -scaling.factor() * shift
            }
        };
        let points = in_points(calibration)
            - in_points(std::mem::replace(&mut parts.calibration, calibration));
        if scaling.base_points {
            parts.base += points;
        } else {
            for (at, term) in parts.terms.iter_mut().enumerate() {
                let up_to = |terms: usize| (points * terms as f64 / count).round();
                let own =
                    if scaling.whole_points { up_to(at + 1) - up_to(at) } else { points / count };
                term.points.iter_mut().chain([&mut term.shift]).for_each(|x| *x += own);
            }
        }
        parts.move_rows(None, points);
        parts.move_found_grades(points);
        let change = format!("{aim}, which adds {} points", significant(points, 4));
        Ok((self.edited(parts, CardEdit::new(CardAction::Calibrate, change, reason))?, warnings))
    }

    /// The log-odds of some rows before any calibration, each with its weight.
    fn log_odds_of(&self, table: Option<&Table>) -> Result<(Vec<[f64; 2]>, Vec<String>)> {
        let parts = self.parts();
        if let Some(table) = table.map(Table::without_outcome) {
            let coded = CodedTable::like(&table, self.model(), &parts.origin)?;
            return Profile::of(parts, self.model(), &coded, Vec::new())
                .map(|(it, warnings)| (it.log_odds, warnings));
        }
        if let Some(profile) = parts.profile.as_ref().filter(|it| !it.log_odds.is_empty()) {
            return Ok((profile.log_odds.clone(), Vec::new()));
        }
        let sample = self.scored(None)?.0;
        let of_cell =
            |(expected, count): (&f64, &f64)| [logit(expected / count) - parts.calibration, *count];
        let warning = "the card knows its development scores only roughly, so the mean probability may miss the rate a little; pass data= to meet it exactly";
        Ok((
            sample.expected.iter().zip(&sample.counts).map(of_cell).collect(),
            vec![warning.to_owned()],
        ))
    }
}
