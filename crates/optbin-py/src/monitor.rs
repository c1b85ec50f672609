//! Drift and stability, for Python. Tables cross as JSON, which Polars reads.

use pyo3::prelude::*;
use serde::Serialize;

use crate::errors::OrRaise;
use crate::model::Model;
use crate::recount::{Counter, Recount};

pub fn table<T: Serialize>(rows: optbin_core::Result<T>) -> PyResult<Vec<u8>> {
    serde_json::to_vec(&rows.or_raise()?).or_raise()
}

#[pyfunction]
fn psi(model: &Model, counter: &Counter, recount: &Recount, bins: bool) -> PyResult<Vec<u8>> {
    let (model, counter, recount) = (&model.0, &counter.0, &recount.0);
    if bins {
        table(model.psi_by_bin(counter, recount))
    } else {
        table(model.psi(counter, recount))
    }
}

#[pyfunction]
fn stability(model: &Model, counter: &Counter, recount: &Recount, bins: bool) -> PyResult<Vec<u8>> {
    let (model, counter, recount) = (&model.0, &counter.0, &recount.0);
    if bins {
        table(model.stability_by_bin(counter, recount))
    } else {
        table(model.stability(counter, recount))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(psi, module)?)?;
    module.add_function(wrap_pyfunction!(stability, module)?)
}
