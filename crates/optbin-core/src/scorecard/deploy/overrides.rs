//! Points that a person sets.

use super::{CardAction, CardEdit};
use crate::count::Table;
use crate::scorecard::Scorecard;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::{nearest, significant};

impl Scorecard {
    /// The card in which one bin has other points, or with `None` its feature's mean points. The
    /// bin -1 stands for unseen values. The probability follows the points.
    ///
    /// The log has the Gini before and after on `table`. Without one it has that of the development
    /// sample, as estimated from how each bin's rows were spread over the scores.
    ///
    /// # Errors
    /// If the feature or the bin is unknown, or the points don't suit the scale.
    pub fn set_points(
        &self,
        feature: &str,
        bin: i64,
        points: Option<f64>,
        table: Option<&Table>,
        reason: Option<&str>,
    ) -> Result<(Self, Vec<String>)> {
        let Some((at, (binning, term))) =
            self.terms().enumerate().find(|(_, it)| it.1.feature == feature)
        else {
            let hint = nearest(feature, self.terms().map(|(_, term)| term.feature.as_str()));
            fail!(Option, "`{feature}` is not on the card{hint}");
        };
        let (scaling, bins) = (self.parts().scaling, binning.bins().len());
        let slot = match usize::try_from(bin) {
            Ok(slot) if slot < bins => slot,
            _ if bin == -1 && !binning.map().refuses_unseen() => bins,
            _ => fail!(
                Option,
                "column `{feature}`: there is no bin {bin}; points() lists the ids, 0 to {}",
                bins - 1
            ),
        };
        let points = match points {
            Some(x) if !x.is_finite() => {
                fail!(Option, "column `{feature}`: the points ({x}) must be a finite number")
            }
            Some(x) if scaling.whole_points && x.fract() != 0.0 => fail!(
                Option,
                "column `{feature}`: the card has whole points, and {x} is not whole; round it"
            ),
            Some(x) => x,
            None if !term.is_counted() => fail!(
                Option,
                "column `{feature}`: its mean points are unknown, since the card has no rows; give a number"
            ),
            None if scaling.whole_points => term.mean(&term.points).round() + 0.0,
            None => term.mean(&term.points),
        };
        let (mut parts, old) = (self.parts().clone(), term.points[slot]);
        let log_odds = (parts.exact_points(term, &[0.0])?[0] - points) / scaling.factor();
        let own = &mut parts.terms[at];
        (own.points[slot], own.log_odds[slot]) = (points, log_odds);
        own.overridden.extend((!term.overridden.contains(&slot)).then_some(slot));
        // Points that are too large are refused here, before any rows are moved by them.
        parts.exact_points(term, &[log_odds])?;
        parts.move_rows(Some((at, slot)), points - old);
        let change = format!(
            "set the points of {} from {} to {}",
            binning.label(slot),
            significant(old, 6),
            significant(points, 6)
        );
        let mut edit = CardEdit {
            feature: Some(feature.to_owned()),
            ..CardEdit::new(CardAction::Override, change, reason)
        };
        let mut warnings = Vec::new();
        if table.is_some() {
            let (before, after) = (
                self.scored(table)?.0,
                Self::new(self.model().clone(), parts.clone())?.scored(table)?,
            );
            [edit.gini_before, edit.gini_after] =
                [&before, &after.0].map(|it| it.discrimination.map(|it| it.gini));
            warnings = after.1;
        } else if parts.profile.is_none() && !parts.development.scores.is_empty() {
            fail!(
                Data,
                "this card was saved without the spread of its rows, so the effect on the Gini is unknown; pass data="
            );
        }
        Ok((self.edited(parts, edit)?, warnings))
    }
}
