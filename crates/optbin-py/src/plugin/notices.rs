//! Warnings from inside a query.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use polars::prelude::PolarsResult;
use pyo3::prelude::*;

/// An expression runs once per batch or group, and can't tell where a query ends.
const QUIET: Duration = Duration::from_secs(60);

static WARNED: Mutex<BTreeMap<(u64, String), Instant>> = Mutex::new(BTreeMap::new());

/// Warns in Python, unless this expression has lately done so for this column.
///
/// # Errors
/// If Python's filters turn the warning into an error.
pub fn warn(
    expression: u64,
    column: &str,
    messages: impl FnOnce() -> Vec<String>,
) -> PolarsResult<()> {
    let key = (expression, column.to_owned());
    let warned = || WARNED.lock().unwrap_or_else(PoisonError::into_inner);
    {
        let mut warned = warned();
        if warned.get(&key).is_some_and(|when| when.elapsed() < QUIET) {
            return Ok(());
        }
        while let Some(oldest) = warned.first_entry().filter(|it| it.get().elapsed() >= QUIET) {
            oldest.remove();
        }
        warned.insert(key.clone(), Instant::now());
    }
    let messages = messages();
    let raised = Python::try_attach(|py| {
        let notices = py.import("optbin._notices");
        let result = notices.and_then(|notices| notices.call_method1("warn", (messages,)));
        result.err().map(|error| error.to_string())
    });
    raised.flatten().map_or(Ok(()), |message| {
        warned().remove(&key);
        Err(super::failure(message))
    })
}
