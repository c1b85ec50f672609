//! Changes by hand. Each gives a new model with exact counts, and leaves an [`Edit`] in its file.
//!
//! ```
//! use optbin_core::{Column, Model, Request, Rule, Table, TargetOptions};
//!
//! let x: Vec<i32> = (0..300).map(|row| row / 100).collect();
//! let y: Vec<bool> = (0..300).map(|row| row % 100 < 10 << (row / 100)).collect();
//! let table = Table::new(&[("x", Column::from(&x))]).with_target("y", &y);
//! let model = Model::fit_table(&table, TargetOptions::default(), Request::default())?;
//!
//! let edited = model.rebin("x", Rule::Cuts(vec![1.into()]), &table, Some("policy"))?;
//! assert_eq!(edited.binning("x")?.bins()[0].events(), 30.0);
//! assert_eq!(edited.binning("x")?.edits()[0].reason.as_deref(), Some("policy"));
//! # Ok::<(), optbin_core::Error>(())
//! ```

mod credibility;
mod from_bins;
mod join;
mod rebin;
mod rule;
mod split;

use std::sync::Arc;

use crate::model::{Action, Binning, Edit, Model, Record};
use crate::options::Trend;
use crate::util::error::fail;
use crate::util::{Finding, Result, Status};

impl Model {
    fn editing(&self, name: &str, edit: impl FnOnce(&Binning) -> Result<Binning>) -> Result<Self> {
        let edited = edit(self.binning(name)?).map_err(|error| error.in_column(name))?;
        self.replacing([edited])
    }

    /// The bins of a feature that is one column, for an edit that has no meaning for a pair.
    fn single(&self, name: &str, edit: &str) -> Result<&Arc<Binning>> {
        let binning = self.binning(name)?;
        if binning.pair().is_some() {
            fail!(
                Option,
                "`{name}` is a pair, for which {edit}() has no meaning; merge() its bins, or search them again with update()"
            );
        }
        Ok(binning)
    }
}

impl Binning {
    /// The shape that was asked for, or else the one that the bins had before any edit.
    fn trend_to_keep(&self) -> Option<Trend> {
        let first = self.record().edits_in_force().iter().find(|edit| edit.action != Action::Given);
        let trend = match self.options().monotonic_trend {
            Trend::Auto => first.map_or(Some(self.trend()), |edit| edit.trend)?,
            asked => asked,
        };
        (trend != Trend::None && self.is_ordered()).then_some(trend)
    }
}

/// The binning of a changed record, with the change written into it. The limits that it breaks
/// are reported, and never enforced.
pub(crate) fn logged(
    before: Option<&Binning>,
    mut record: Record,
    action: Action,
    change: String,
    reason: Option<&str>,
) -> Result<Binning> {
    let is_search = action == Action::Update;
    let trend = before.filter(|_| !is_search).and_then(Binning::trend_to_keep);
    let is_unchecked = !is_search
        && record.periods.is_empty()
        && before.is_some_and(|it| !it.record().periods.is_empty());
    // The kind of edit decides which bins are too small to measure, so it is logged first.
    record.edits.push(Edit {
        action,
        change,
        reason: reason.map(str::to_owned),
        iv_before: before.map(Binning::iv),
        iv_after: 0.0,
        trend,
        breaks: Vec::new(),
    });
    let measured = Binning::from_record(Record { woe: Vec::new(), ..record })?;
    let violations = measured.violations(trend.unwrap_or(measured.options().monotonic_trend));
    let mut record = measured.record().clone();
    if let Some(edit) = record.edits.last_mut() {
        edit.iv_after = measured.iv();
        // An engine has said itself which limits yielded.
        edit.breaks = violations.into_iter().filter(|_| !is_search).map(|it| it.note).collect();
        edit.breaks.extend(
            is_unchecked.then(|| "stable_by is not checked: these rows have no periods".to_owned()),
        );
    }
    // The engine's notes described its own bins, but its warnings are about the column.
    record.findings.retain(|finding| finding.warn || is_search);
    record.findings.splice(0..0, findings(record.edits_in_force()));
    Binning::assemble(record)
}

fn findings(edits: &[Edit]) -> Vec<Finding> {
    let breaks = edits.last().into_iter().flat_map(|edit| &edit.breaks);
    let only_refits = edits.iter().all(|edit| edit.action == Action::Refit);
    let told = |edit: &Edit| {
        let reason = edit.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        Finding::new(
            if only_refits { Status::Refitted } else { Status::Edited },
            edit.change.clone() + &reason,
        )
    };
    breaks
        .map(|note| Finding::new(Status::BreaksLimits, note))
        .chain(edits.iter().map(told))
        .collect()
}
