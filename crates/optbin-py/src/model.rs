//! A fitted model, for Python.

use std::path::PathBuf;

use optbin_core::model::{Feature, Origin, Skipped};
use pyo3::prelude::*;

use crate::binning::Binning;
use crate::errors::OrRaise;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Model(pub optbin_core::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(origin: &str, binnings: Vec<PyRef<'_, Binning>>) -> PyResult<Self> {
        let origin: Origin = serde_json::from_str(origin).or_raise()?;
        let features = binnings.iter().map(|binning| Feature::Binned(binning.0.clone())).collect();
        optbin_core::Model::new(origin, features).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| optbin_core::Model::from_json(text)).map(Self).or_raise()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn origin(&self) -> PyResult<String> {
        serde_json::to_string(self.0.origin()).or_raise()
    }

    fn names(&self) -> Vec<&str> {
        self.0.features().iter().map(Feature::name).collect()
    }

    fn binning(&self, name: &str) -> PyResult<Binning> {
        self.0.binning(name).cloned().map(Binning).or_raise()
    }

    fn binnings(&self) -> Vec<Binning> {
        self.0.binnings().cloned().map(Binning).collect()
    }

    /// The name, kind, status and note of each column that has no bins.
    fn skipped(&self) -> Vec<(&str, String, Option<&str>, &str)> {
        let skipped = self.0.features().iter().filter_map(|feature| match feature {
            Feature::Skipped(skipped) => Some(skipped),
            Feature::Binned(_) => None,
        });
        skipped
            .map(|it| {
                (
                    &*it.feature,
                    it.dtype.kind().to_string(),
                    it.finding.status.as_deref(),
                    &*it.finding.note,
                )
            })
            .collect()
    }

    /// The model with these features skipped.
    fn skipping(&self, names: Vec<String>, status: &str, note: &str) -> PyResult<Self> {
        let feature = |feature: &Feature| match feature {
            Feature::Binned(it) if names.iter().any(|name| name == it.feature()) => {
                Feature::Skipped(Skipped {
                    feature: it.feature().to_owned(),
                    dtype: it.dtype().clone(),
                    finding: optbin_core::Finding::new(status, note),
                })
            }
            other => other.clone(),
        };
        optbin_core::Model::new(
            self.0.origin().clone(),
            self.0.features().iter().map(feature).collect(),
        )
        .map(Self)
        .or_raise()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }
}

#[pyfunction]
pub fn nearest(name: &str, known: Vec<String>) -> String {
    optbin_core::wording::nearest(name, known.iter().map(String::as_str))
}
