//! Tables that Python reads in batches, here or on other machines.

mod fit;
mod recount;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What pickle carries between the driver and the executors.
fn encode(value: &impl Serialize) -> PyResult<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, value)).map_err(unreadable)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    let (version, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(unreadable)?;
    if version != VERSION {
        return Err(PyValueError::new_err(format!(
            "optbin {version} and {VERSION} meet in one job; install one release on the driver \
             and on every executor"
        )));
    }
    postcard::from_bytes(rest).map_err(unreadable)
}

fn unreadable(error: postcard::Error) -> PyErr {
    PyValueError::new_err(format!("counts can't be passed between processes: {error}"))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    fit::register(module)?;
    recount::register(module)
}
