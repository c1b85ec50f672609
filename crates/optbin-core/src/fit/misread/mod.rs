//! Notices columns that are not what they seem, because of how a file was typed, saved or read.

mod codes;
mod lookalikes;
mod numbers;
mod text;

pub(crate) use lookalikes::check as lookalike_levels;

use crate::data::{Kind, Value};
use crate::engine::Task;
use crate::util::{Finding, Result};

/// What to warn of. `declared` says that the user has named the column's values as levels.
///
/// # Errors
/// If the column holds many numbers or dates as text.
pub(crate) fn check(name: &str, task: &Task, declared: bool) -> Result<Vec<Finding>> {
    let atoms = task.atoms;
    let found = match atoms.levels().first() {
        Some(Value::Text(_)) if declared => [lookalikes::check(atoms.levels()), None],
        Some(Value::Text(_)) => [text::check(atoms)?, lookalikes::check(atoms.levels())],
        None if atoms.kind() == Kind::Numerical && atoms.dtype().is_number() && atoms.len() > 1 => {
            [
                numbers::thousands_points(atoms),
                numbers::dates(name, atoms).or_else(|| codes::check(task)),
            ]
        }
        _ => [None, None],
    };
    Ok(found.into_iter().flatten().collect())
}
