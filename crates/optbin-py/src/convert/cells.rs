//! Result tables as typed columns, from which Python makes a Polars or a pandas frame.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

/// One column of a result table.
#[pyclass(frozen, get_all, module = "optbin._core")]
pub struct Cells {
    /// "count", or a key of `optbin._present.tables.DTYPES`.
    kind: String,
    values: Py<PyList>,
}

// These let an object that holds a table be pickled.
#[pymethods]
impl Cells {
    #[new]
    fn new(kind: String, values: Py<PyList>) -> Self {
        Self { kind, values }
    }

    fn __getnewargs__(&self) -> (&str, &Py<PyList>) {
        (&self.kind, &self.values)
    }
}

/// A type that a table's cell may have.
pub trait Cell: for<'py> IntoPyObject<'py> {
    const KIND: &'static str;
}

/// The weight of some rows. Python shows all of a table's counts as integers if they are whole.
#[derive(IntoPyObject)]
pub struct Count(pub f64);

macro_rules! cells {
    ($($kind:literal: $($type:ty),*;)*) => {$($(impl Cell for $type { const KIND: &'static str = $kind; })*)*};
}

cells! {
    "text": &str, String;
    "texts": Vec<String>;
    "float": f64;
    "count": Count;
    "int": i64, usize;
    "id": i32;
    "flag": bool;
}

impl<T: Cell> Cell for Option<T> {
    const KIND: &'static str = T::KIND;
}

/// A table's columns by name.
pub type Columns<'py> = Bound<'py, PyDict>;

/// Makes a table's columns from its rows.
pub struct Tabulator<'py, 'r, R> {
    rows: &'r [R],
    columns: PyResult<Columns<'py>>,
}

impl<'py, 'r, R> Tabulator<'py, 'r, R> {
    pub fn new(py: Python<'py>, rows: &'r [R]) -> Self {
        Self { rows, columns: Ok(PyDict::new(py)) }
    }

    pub fn column<T: Cell>(self, name: &str, cell: impl Fn(&'r R) -> T) -> Self {
        let columns = self.columns.and_then(|columns| {
            let values = PyList::new(columns.py(), self.rows.iter().map(cell))?.unbind();
            columns.set_item(name, Cells { kind: T::KIND.to_owned(), values }).map(|()| columns)
        });
        Self { columns, ..self }
    }

    /// Adds a column only if it is `wanted`.
    pub fn column_if<T: Cell>(self, wanted: bool, name: &str, cell: impl Fn(&'r R) -> T) -> Self {
        if wanted { self.column(name, cell) } else { self }
    }

    /// Adds a column for each suffix. `cell` is also given the suffix's position.
    pub fn per_suffix<T: Cell>(
        self,
        name: &str,
        suffixes: &[String],
        cell: impl Fn(&'r R, usize) -> T,
    ) -> Self {
        let add = |table: Self, (at, suffix)| {
            table.column(&format!("{name}{suffix}"), |row| cell(row, at))
        };
        suffixes.iter().enumerate().fold(self, add)
    }

    pub fn finish(self) -> PyResult<Columns<'py>> {
        self.columns
    }
}
