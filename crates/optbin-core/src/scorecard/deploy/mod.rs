//! What takes a fitted card to production: logged edits, tables of points, test rows,
//! counterfactuals and reject inference.

mod calibrate;
mod counterfactual;
mod deck;
mod import;
mod listing;
mod moved;
mod overrides;
mod rejects;

pub use calibrate::Calibration;
pub use counterfactual::{Counterfactuals, Direction};
pub use import::Import;
pub use listing::{PointsRow, Side};
pub use rejects::{Inference, Inferred};

use super::{CardParts, Distribution, Scorecard};
use crate::count::{CodedTable, Table};
use crate::util::error::fail;
use crate::util::{Result, choices};

choices! {
    /// The kind of a [`CardEdit`].
    CardAction {
        /// Every score moved alike.
        #[default]
        Calibrate = "calibrate",
        /// One bin's points set by hand.
        Override = "override",
        /// A new rating scale.
        Grades = "grades",
        /// New rules for the reasons.
        Reasons = "reasons",
        /// Points read from a table.
        Import = "import",
    }
}

/// One change to a card.
#[derive(Clone, Debug, PartialEq)]
pub struct CardEdit {
    /// Its kind.
    pub action: CardAction,
    /// The feature that it changed, if it was one.
    pub feature: Option<String>,
    /// What it did, in words.
    pub change: String,
    /// Why, in the user's words.
    pub reason: Option<String>,
    /// The Gini before it, if there were rows to tell.
    pub gini_before: Option<f64>,
    /// The Gini after it.
    pub gini_after: Option<f64>,
}

impl CardEdit {
    pub(super) fn new(action: CardAction, change: String, reason: Option<&str>) -> Self {
        Self {
            action,
            feature: None,
            change,
            reason: reason.map(str::to_owned),
            gini_before: None,
            gini_after: None,
        }
    }
}

impl Scorecard {
    /// The card of other parts, with the edit logged. Its Gini is that of the development sample,
    /// unless it has its own.
    pub(super) fn edited(&self, mut parts: CardParts, mut edit: CardEdit) -> Result<Self> {
        let gini = |parts: &CardParts| parts.development.discrimination.map(|it| it.gini);
        edit.gini_before = edit.gini_before.or(gini(self.parts()));
        edit.gini_after = edit.gini_after.or(gini(&parts));
        parts.edits.push(edit);
        Self::new(self.model().clone(), parts)
    }

    /// The scores of a table, or else of the development sample, and warnings of unseen values.
    pub(super) fn scored(&self, table: Option<&Table>) -> Result<(Distribution, Vec<String>)> {
        let parts = self.parts();
        match table {
            Some(table) => Distribution::of(
                &CodedTable::like(table, self.model(), &parts.origin)?,
                &self.totals[0],
                &parts.scaling,
            ),
            None if parts.development.scores.is_empty() => {
                fail!(Data, "the card was imported with no rows; pass data=")
            }
            None => Ok((parts.development.clone(), Vec::new())),
        }
    }
}
