//! Counts of rows in bins that exist already, for Python.

use optbin_core::Rows;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::fit::Named;
use crate::input::Input;
use crate::model::Model;
use crate::progress::watched;

/// The columns of a counter's features, then the target, weights and periods.
#[derive(FromPyObject)]
pub struct RowsInput(Vec<Input>, Option<Named>, Option<Named>, Option<Named>);

impl RowsInput {
    pub fn rows(&self) -> Rows<'_> {
        let [target, weights, periods] = [&self.1, &self.2, &self.3]
            .map(|named| named.as_ref().map(|(name, input)| (name.clone(), input.column())));
        Rows { columns: self.0.iter().map(Input::column).collect(), target, weights, periods }
    }
}

#[pyclass(frozen, module = "optbin._core")]
pub struct Counter(pub optbin_core::Counter);

#[pymethods]
impl Counter {
    #[new]
    fn new(model: &Model, with_target: bool) -> PyResult<Self> {
        model.0.counter(with_target).map(Self).or_raise()
    }

    fn features(&self) -> Vec<&str> {
        self.0.features().collect()
    }

    fn count(
        &self,
        py: Python<'_>,
        rows: RowsInput,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Recount> {
        watched(py, progress.as_ref(), |watch| self.0.count(&rows.rows(), None, watch).map(Recount))
    }
}

#[pyclass(frozen, module = "optbin._core")]
pub struct Recount(pub optbin_core::Recount);

#[pymethods]
impl Recount {
    /// The period labels and their type, as JSON.
    fn periods(&self) -> PyResult<(String, String)> {
        let labels = serde_json::to_string(self.0.periods()).or_raise()?;
        Ok((labels, serde_json::to_string(&self.0.period_type()).or_raise()?))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Counter>()?;
    module.add_class::<Recount>()
}
