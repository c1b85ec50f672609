//! Reading and writing files.

use std::path::PathBuf;

use optbin_core::internal::{self, Saved};
use pyo3::prelude::*;

use super::model::Model;
use super::scorecard::Scorecard;
use crate::convert::errors::OrRaise;

#[derive(IntoPyObject)]
#[allow(clippy::large_enum_variant)]
pub enum Loaded {
    Model(Model),
    Scorecard(Scorecard),
}

impl From<Saved> for Loaded {
    fn from(saved: Saved) -> Self {
        match saved {
            Saved::Model(model) => Self::Model(Model(model)),
            Saved::Scorecard(card) => Self::Scorecard(Scorecard(*card)),
        }
    }
}

/// The model or the scorecard in a file.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Loaded> {
    py.detach(|| Saved::load(&path)).map(Loaded::from).or_raise()
}

/// The same, from the file's text.
#[pyfunction]
pub fn loads(py: Python<'_>, text: &str) -> PyResult<Loaded> {
    py.detach(|| Saved::from_json(text)).map(Loaded::from).or_raise()
}

/// Replaces a file in one step.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
    py.detach(|| internal::write_file(&path, content)).or_raise()
}
