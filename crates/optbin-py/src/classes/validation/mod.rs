//! How a score does on some samples.

mod arguments;
mod details;
mod tables;

use optbin_core::details::{Shift, ShiftSize};
use optbin_core::validation::{self, ValidationOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::model::Model;
use crate::convert::cells::Columns;
use crate::convert::errors::{OrRaise, warn};
use crate::convert::table::Rows;
use arguments::{GivenEdges, GivenScore};

/// A row of `Model.psi`.
type ShiftRow = (String, f64, String, String, f64);

/// The tables of some named samples.
#[pyclass(module = "optbin._core")]
pub struct Validation(validation::Validation);

#[pymethods]
impl Validation {
    #[new]
    fn new(
        score: GivenScore,
        benchmark: Option<GivenScore>,
        bands: GivenEdges,
        cutoffs: GivenEdges,
        cutoff: Option<f64>,
    ) -> PyResult<Self> {
        let benchmark = benchmark.map(GivenScore::resolve).transpose()?;
        let options =
            ValidationOptions { bands: bands.into(), cutoffs: cutoffs.into(), cutoff, benchmark };
        validation::Validation::new(score.resolve()?, options).map(Self).or_raise()
    }

    fn add(&mut self, py: Python<'_>, name: &str, rows: Rows) -> PyResult<()> {
        let known = self.0.warnings().len();
        rows.with(py, |table| self.0.add(name, table))?;
        warn(py, self.0.warnings()[known..].to_vec())
    }

    #[getter]
    fn higher_is_riskier(&self) -> bool {
        self.0.scale().is_some_and(|scale| scale.higher_is_riskier())
    }

    /// Whether the groups are periods.
    #[getter]
    fn has_periods(&self) -> bool {
        self.0.samples().iter().filter_map(|it| it.group.as_ref()).any(|group| group.is_period)
    }

    /// Every table, by its name.
    fn tables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (samples, all) = (self.0.samples(), PyDict::new(py));
        all.set_item("findings", tables::findings(py, &self.0.findings())?)?;
        all.set_item("summary", tables::summary(py, samples, self.0.options().cutoff)?)?;
        all.set_item("tests", tables::tests(py, samples)?)?;
        all.set_item("bands", tables::bands(py, samples)?)?;
        all.set_item("calibration", tables::calibration(py, samples)?)?;
        all.set_item("grades", tables::grades(py, samples)?)?;
        all.set_item("cutoffs", tables::cutoffs(py, samples)?)?;
        all.set_item("features", details::features(py, samples)?)?;
        all.set_item("characteristics", details::characteristics(py, samples)?)?;
        all.set_item("swap_sets", details::swap_sets(py, samples)?)?;
        all.set_item("curves", details::curves(py, samples)?)?;
        Ok(all)
    }

    /// The findings about a model's bins, given each named sample's rows of `Model.psi`.
    #[staticmethod]
    fn model_findings<'py>(
        py: Python<'py>,
        model: &Model,
        shifts: Vec<(String, Vec<ShiftRow>)>,
    ) -> PyResult<Columns<'py>> {
        let shift = |(feature, psi, word, top_bin, unseen_share): ShiftRow| {
            let shift = ShiftSize::from_word(&word).unwrap_or_default();
            Shift { feature, psi, shift, top_bin, unseen_share }
        };
        let of_sample =
            |(name, rows): (String, Vec<ShiftRow>)| (name, rows.into_iter().map(shift).collect());
        let shifts: Vec<_> = shifts.into_iter().map(of_sample).collect();
        tables::findings(py, &validation::model_findings(&model.0, &shifts))
    }
}
