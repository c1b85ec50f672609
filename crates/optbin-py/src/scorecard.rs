//! A scorecard, and the rows of its regression, for Python.

use std::path::PathBuf;

use numpy::{PyArray1, PyArrayMethods};
use optbin_core::model::Saved;
use optbin_core::scorecard::{self, Lookup, Scaling};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::input::Input;
use crate::model::Model;
use crate::recount::{Counter, RowsInput};

type Floats<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Scorecard(optbin_core::Scorecard);

#[pymethods]
impl Scorecard {
    #[new]
    fn new(model: &Model, record: &str) -> PyResult<Self> {
        let record = serde_json::from_str(record).or_raise()?;
        optbin_core::Scorecard::new(model.0.clone(), record).map(Self).or_raise()
    }

    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn record(&self) -> PyResult<String> {
        serde_json::to_string(self.0.record()).or_raise()
    }

    fn origin(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.record().origin).or_raise()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }
}

/// A checked scale.
#[pyclass(frozen, module = "optbin._core")]
pub struct Scale(Scaling);

#[pymethods]
impl Scale {
    #[new]
    fn new(points: f64, odds: f64, pdo: f64, whole_points: bool) -> PyResult<Self> {
        let scaling = Scaling { points, odds, pdo, whole_points };
        scaling.check().map(|()| Self(scaling)).or_raise()
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).or_raise()
    }

    #[getter]
    fn pdo(&self) -> f64 {
        self.0.pdo
    }

    #[getter]
    fn factor(&self) -> f64 {
        self.0.factor()
    }

    #[getter]
    fn offset(&self) -> f64 {
        self.0.offset()
    }

    /// The points of each slot of each feature, given its coefficient.
    fn points(
        &self,
        model: &Model,
        intercept: f64,
        coefficients: Vec<(String, f64)>,
    ) -> PyResult<Vec<Vec<f64>>> {
        let coefficients: Vec<_> = coefficients.iter().map(|(name, x)| (&**name, *x)).collect();
        self.0.points_of(&model.0, intercept, &coefficients).or_raise()
    }
}

fn to_object(py: Python<'_>, saved: Saved) -> PyResult<Py<PyAny>> {
    match saved {
        Saved::Model(model) => Model(model).into_py_any(py),
        Saved::Scorecard(card) => Scorecard(*card).into_py_any(py),
    }
}

/// The model or the scorecard in a file.
#[pyfunction]
fn load(py: Python<'_>, path: PathBuf) -> PyResult<Py<PyAny>> {
    to_object(py, py.detach(|| Saved::load(&path)).or_raise()?)
}

/// The same, from the file's text.
#[pyfunction]
fn loads(py: Python<'_>, text: &str) -> PyResult<Py<PyAny>> {
    to_object(py, py.detach(|| Saved::from_json(text)).or_raise()?)
}

/// Replaces a file in one step.
#[pyfunction]
fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
    py.detach(|| optbin_core::model::write_file(&path, content)).or_raise()
}

/// Each row's numbers from `tables`, summed or side by side, and the warnings that are due.
#[pyfunction]
fn look_up_rows<'py>(
    py: Python<'py>,
    binnings: Vec<Py<Binning>>,
    tables: Vec<Vec<f64>>,
    columns: Vec<Input>,
    summed: bool,
) -> PyResult<(Floats<'py>, Vec<String>)> {
    let lookups: Vec<_> = (binnings.iter().zip(&tables).zip(&columns))
        .map(|((it, table), input)| Lookup { binning: &it.get().0, table, column: input.column() })
        .collect();
    let rows = lookups.first().map_or(0, |first| first.column.len());
    let array = PyArray1::zeros(py, if summed { rows } else { rows * lookups.len() }, false);
    let mut borrowed = array.readwrite();
    let out = borrowed.as_slice_mut()?;
    let write = if summed { scorecard::sum_into } else { scorecard::matrix_into };
    let warnings = py.detach(|| write(&lookups, out)).or_raise()?;
    drop(borrowed);
    Ok((array, warnings))
}

/// Each row's event flag and weight, read as at the fit, and whether these are sampling weights.
#[pyfunction]
fn outcomes<'py>(
    py: Python<'py>,
    counter: &Counter,
    rows: RowsInput,
) -> PyResult<(Bound<'py, PyArray1<bool>>, Option<Floats<'py>>, bool)> {
    let target = py.detach(|| counter.0.encode(&rows.rows(), None)).or_raise()?;
    let weights = target.row_weights().map(|weights| PyArray1::from_iter(py, weights));
    Ok((PyArray1::from_iter(py, target.events()), weights, target.coding().sampling))
}

#[pyfunction]
fn shift_word(psi: f64) -> &'static str {
    optbin_core::monitor::Shift::word(psi)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Scorecard>()?;
    module.add_class::<Scale>()?;
    module.add_function(wrap_pyfunction!(load, module)?)?;
    module.add_function(wrap_pyfunction!(loads, module)?)?;
    module.add_function(wrap_pyfunction!(write_file, module)?)?;
    module.add_function(wrap_pyfunction!(look_up_rows, module)?)?;
    module.add_function(wrap_pyfunction!(shift_word, module)?)?;
    module.add_function(wrap_pyfunction!(outcomes, module)?)
}
