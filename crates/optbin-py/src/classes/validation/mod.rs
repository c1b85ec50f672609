//! How a card does on some samples.

mod tables;

use optbin_core::validation::{self, Edges};
use pyo3::prelude::*;

use super::scorecard::Scorecard;
use crate::convert::cells::Columns;
use crate::convert::errors::{OrRaise, warn};
use crate::convert::table::Rows;

#[derive(FromPyObject)]
enum GivenEdges {
    Parts(usize),
    Scores(Vec<f64>),
}

impl From<GivenEdges> for Edges {
    fn from(given: GivenEdges) -> Self {
        match given {
            GivenEdges::Parts(parts) => Self::Parts(parts),
            GivenEdges::Scores(scores) => Self::Scores(scores),
        }
    }
}

/// The tables of some named samples.
#[pyclass(frozen, module = "optbin._core")]
pub struct Validation(Vec<(String, validation::Validation)>);

impl Validation {
    fn samples(&self) -> Vec<(&str, &validation::Validation)> {
        self.0.iter().map(|(name, found)| (name.as_str(), found)).collect()
    }
}

#[pymethods]
impl Validation {
    /// With no rows, it describes those of the fit.
    #[staticmethod]
    fn of_card(
        py: Python<'_>,
        card: &Scorecard,
        name: String,
        rows: Option<Rows>,
        bands: GivenEdges,
        cutoffs: GivenEdges,
    ) -> PyResult<Validation> {
        let (bands, cutoffs) = (bands.into(), cutoffs.into());
        let mut found = match rows {
            Some(rows) => rows.with(py, |table| card.0.validate(Some(table), &bands, &cutoffs))?,
            None => card.0.validate(None, &bands, &cutoffs).or_raise()?,
        };
        warn(py, std::mem::take(&mut found.warnings))?;
        Ok(Validation(vec![(name, found)]))
    }

    /// The samples of all parts, in their order.
    #[new]
    fn new(parts: Vec<PyRef<'_, Self>>) -> Self {
        Self(parts.iter().flat_map(|part| part.0.clone()).collect())
    }

    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::summary(py, &self.samples())
    }

    fn bands<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::bands(py, &self.samples())
    }

    fn calibration<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::calibration(py, &self.samples())
    }

    fn cutoffs<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::cutoffs(py, &self.samples())
    }
}
