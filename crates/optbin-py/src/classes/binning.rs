//! One feature's bins.

use std::sync::Arc;

use optbin_core::internal::DEFAULT_CUTOFF;
use optbin_core::{Output, TargetKind};
use pyo3::prelude::*;
use serde_json::json;

use super::scorer::Scorer;
use crate::convert::arguments::plain;
use crate::convert::errors::OrRaise;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Binning(pub Arc<optbin_core::Binning>);

pub fn kind(binning: &optbin_core::Binning) -> String {
    if binning.pair().is_some() { "pair".to_owned() } else { binning.kind().to_string() }
}

pub fn trend(binning: &optbin_core::Binning) -> String {
    binning.axis_trends().map_or_else(|| binning.trend().to_string(), |[a, b]| format!("{a}:{b}"))
}

type Cells<'a> = (&'a [String], &'a [String], Vec<Vec<usize>>);

#[pymethods]
impl Binning {
    #[getter]
    fn feature(&self) -> &str {
        self.0.feature()
    }

    #[getter]
    fn kind(&self) -> String {
        kind(&self.0)
    }

    fn columns(&self) -> Vec<&str> {
        self.0.columns().collect()
    }

    /// Of a pair: the labels of each column's slots, and the bin of each cell.
    fn grid(&self) -> Option<Cells<'_>> {
        let pair = self.0.pair()?;
        let [down, across] = pair.axes.each_ref().map(|axis| &axis.labels()[..axis.unseen_slot()]);
        let row = |a| (0..across.len()).map(|b| pair.slot([a, b])).collect();
        Some((down, across, (0..down.len()).map(row).collect()))
    }

    #[getter]
    fn algorithm(&self) -> &str {
        &self.0.options().algorithm
    }

    #[getter]
    fn iv(&self) -> f64 {
        self.0.iv()
    }

    #[getter]
    fn n_bins(&self) -> usize {
        self.0.regular_bins().len()
    }

    #[getter]
    fn trend(&self) -> String {
        trend(&self.0)
    }

    #[getter]
    fn status(&self) -> String {
        self.0.status().to_string()
    }

    #[getter]
    fn note(&self) -> String {
        self.0.note()
    }

    #[getter]
    fn target_type(&self) -> &str {
        self.0.target().kind.as_str()
    }

    #[getter]
    fn is_flattered(&self) -> bool {
        self.0.is_flattered()
    }

    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &json!(self.0.dtype()))
    }

    fn cuts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.cuts())
    }

    fn groups<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.groups())
    }

    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.target().classes)
    }

    /// Every setting as resolved, in the form in which a fit takes it.
    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (options, target) = (self.0.options(), self.0.target());
        let settings = [
            ("algorithm", json!(options.algorithm)),
            ("min_bins", json!(options.min_bins)),
            ("max_bins", json!(options.max_bins)),
            ("bin_cutoff", json!(options.bin_cutoff.unwrap_or(DEFAULT_CUTOFF))),
            ("max_n_prebins", json!(options.max_n_prebins)),
            ("monotonic_trend", json!(options.monotonic_trend)),
            ("laplace_smoothing", json!(options.laplace_smoothing)),
            ("categorical", json!(options.categorical)),
            ("special_values", json!(options.special_values)),
            ("missing", json!(options.missing)),
            ("unseen", json!(options.unseen)),
            ("min_count", json!(options.min_count)),
            ("credibility", json!(options.credibility)),
        ];
        let own = options.params.iter().map(|(name, value)| (name.as_str(), value.clone()));
        let event =
            (target.kind == TargetKind::Binary).then(|| ("event", json!(target.classes[1])));
        let of_target = [("target_type", json!(target.kind))].into_iter().chain(event);
        let all = pyo3::types::PyDict::new(py);
        for (name, value) in
            settings.into_iter().chain(options.constraints.given()).chain(own).chain(of_target)
        {
            all.set_item(name, plain(py, &value)?)?;
        }
        Ok(all.into_any())
    }

    fn suffixes(&self) -> Vec<String> {
        self.0.suffixes()
    }

    fn scorer(&self, output: &str) -> PyResult<Scorer> {
        Ok(self.0.scorer(Output::parse("output", &output.into()).or_raise()?).into())
    }
}
