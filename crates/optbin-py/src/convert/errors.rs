//! The core's errors as Python exceptions, and its warnings as Python's.

use optbin_core::{Error, ErrorKind};
use pyo3::exceptions::{PyKeyboardInterrupt, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::Io(kind) => std::io::Error::new(kind, message).into(),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for optbin_core::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(to_python)
    }
}

/// Gives each message as an `OptbinWarning`, at the line that called into the package.
pub fn warn(py: Python<'_>, messages: Vec<String>) -> PyResult<()> {
    if !messages.is_empty() {
        py.import("optbin._notices")?.call_method1("warn", (messages,))?;
    }
    Ok(())
}
