//! Finds the columns that a target or weights given as bare values came from. As features, they
//! would leak the outcome.

use crate::data::{Column, Value};
use crate::target::same_label;
use crate::util::{Finding, SkipReason, Status, threads};

/// The warning for a column that holds the same values as one of the `roles`, if it does.
pub(crate) fn copy_of(column: &Column, roles: &[(SkipReason, &Column)]) -> Option<Finding> {
    let (role, _) = roles.iter().find(|(_, values)| are_equal(column, values))?;
    let note = format!("skipped: it equals the {role}. Name it in feature= to bin it");
    Some(Finding::new(Status::Skipped(*role), note).warning())
}

fn are_equal(a: &Column, b: &Column) -> bool {
    let same = |(a, b): (&Option<Value>, &Option<Value>)| match (a, b) {
        (Some(a), Some(b)) => same_label(a, b),
        _ => a == b,
    };
    // Nearly every column differs within its first few rows.
    let head = a.len().min(16);
    let rest =
        threads::runs(a.len() - head, threads::MORSEL).map(|run| head + run.start..head + run.end);
    let mut runs = std::iter::once(0..head).chain(rest);
    a.len() == b.len()
        && runs.all(|rows| a.values(rows.clone()).iter().zip(&b.values(rows)).all(same))
}
