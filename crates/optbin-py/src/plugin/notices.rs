//! Warnings from inside a query.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::Outcome;
use crate::convert::errors;

/// An expression runs once per batch or group, and can't tell where a query ends.
const QUIET: Duration = Duration::from_secs(60);

static WARNED: Mutex<BTreeMap<(u64, String), Instant>> = Mutex::new(BTreeMap::new());

/// Warns in Python, unless this expression has lately done so for this column.
///
/// # Errors
/// If Python's filters turn the warning into an error.
pub fn warn(expression: u64, column: &str, messages: Vec<String>) -> Outcome<()> {
    if messages.is_empty() {
        return Ok(());
    }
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
    let raised =
        Python::try_attach(|py| errors::warn(py, messages).err().map(|error| error.to_string()));
    raised.flatten().map_or(Ok(()), |message| {
        warned().remove(&key);
        Err(message.into())
    })
}
