//! Changes by hand. Each gives a new model with exact counts, and leaves an [`Edit`] in its file.
//!
//! ```
//! use optbin_core::{Column, Model, Outcome, Request, Rows, Target, Watch, binning::Rule};
//!
//! let x: Vec<i32> = (0..300).map(|row| row / 100).collect();
//! let y: Vec<bool> = (0..300).map(|row| row % 100 < 10 << (row / 100)).collect();
//! let columns = [("x".to_owned(), Column::from(&x))];
//! let model = Model::fit(&columns, &Target::binary(&y)?, Request::default(), &Watch::default())?;
//!
//! let rows = Rows::new(vec![Column::from(&x)], Outcome::new("y", &y));
//! let edited = model.rebin("x", Rule::Cuts(vec![1.into()]), &rows, Some("policy"))?;
//! assert_eq!(edited.binning("x")?.bins()[0].counts.lanes, [170.0, 30.0]);
//! assert_eq!(edited.binning("x")?.record().edits[0].reason.as_deref(), Some("policy"));
//! # Ok::<(), optbin_core::Error>(())
//! ```

mod breaks;
mod join;
mod rebin;
mod rule;
mod split;

use std::sync::Arc;

use crate::binning::{Action, Edit, Record};
use crate::model::Feature;
use crate::{Binning, Finding, Model, Result};

impl Model {
    /// The model with the features of the same names replaced.
    pub(crate) fn replacing(&self, features: impl IntoIterator<Item = Feature>) -> Result<Self> {
        let mut new: foldhash::HashMap<_, _> =
            features.into_iter().map(|feature| (feature.name().to_owned(), feature)).collect();
        let pick = |old: &Feature| new.remove(old.name()).unwrap_or_else(|| old.clone());
        Self::new(self.origin().clone(), self.features().iter().map(pick).collect())
    }

    fn editing(&self, name: &str, edit: impl FnOnce(&Binning) -> Result<Binning>) -> Result<Self> {
        let edited = edit(self.binning(name)?).map_err(|error| error.in_column(name))?;
        self.replacing([Feature::Binned(Arc::new(edited))])
    }
}

impl Binning {
    /// The binning of a changed record, with the change written into it.
    fn changed_to(
        &self,
        record: Record,
        action: Action,
        change: String,
        reason: Option<&str>,
    ) -> Result<Self> {
        let measured = Self::from_record(Record { woe: Vec::new(), ..record })?;
        let mut record = measured.record().clone();
        let is_new = action == Action::Given;
        let trend = (!is_new).then(|| self.trend_to_keep()).flatten();
        let breaks = breaks::of(&measured, trend);
        record.edits.push(Edit {
            action,
            change,
            reason: reason.map(str::to_owned),
            iv_before: (!is_new).then(|| self.iv()),
            iv_after: measured.iv(),
            trend,
            breaks,
        });
        // What the engine said was of its own bins; warnings are about the column.
        record.findings.retain(|finding| finding.warn);
        record.findings.splice(0..0, findings(&record.edits));
        Self::from_record(record)
    }
}

fn findings(edits: &[Edit]) -> Vec<Finding> {
    let breaks = edits.last().into_iter().flat_map(|edit| &edit.breaks);
    let only_refits = edits.iter().all(|edit| edit.action == Action::Refit);
    let told = |edit: &Edit| {
        let reason = edit.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        Finding::new(if only_refits { "refitted" } else { "edited" }, edit.change.clone() + &reason)
    };
    breaks.map(|note| Finding::new("breaks_limits", note)).chain(edits.iter().map(told)).collect()
}
