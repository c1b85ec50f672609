//! Tables whose rows Python reads in batches, here or on other machines.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use optbin_core::internal::{self, Batches, Cluster};
use optbin_core::{Column, Error, ErrorKind, Result};
use pyo3::prelude::*;

use super::errors::OrRaise;
use super::input::{Input, columns};

/// One reading of a table.
#[pyclass(frozen, get_all, module = "optbin._core")]
pub struct Scan {
    columns: Vec<String>,
    step: String,
    rows: Option<u64>,
    sample: Option<usize>,
}

impl From<&internal::Scan<'_>> for Scan {
    fn from(scan: &internal::Scan) -> Self {
        let (columns, step) = (scan.columns.to_vec(), scan.step.to_owned());
        Self { columns, step, rows: scan.rows, sample: scan.sample }
    }
}

/// A Python function that gives the core its rows.
pub struct Callback<'a> {
    function: &'a Py<PyAny>,
    /// An exception can't pass through the core, so it waits here.
    raised: OnceLock<PyErr>,
}

impl<'a> Callback<'a> {
    pub fn new(function: &'a Py<PyAny>) -> Self {
        Self { function, raised: OnceLock::new() }
    }

    pub fn into_raised(self) -> Option<PyErr> {
        self.raised.into_inner()
    }

    fn attached<T>(
        &self,
        call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<Result<T>>,
    ) -> Result<T> {
        Python::attach(|py| call(self.function.bind(py))).unwrap_or_else(|raised| {
            drop(self.raised.set(raised));
            Err(Error::new(ErrorKind::Interrupted, "the rows could not be read"))
        })
    }
}

impl Batches for Callback<'_> {
    fn read(
        &self,
        scan: &internal::Scan,
        add: &mut (dyn FnMut(&[Column]) -> Result<ControlFlow<()>> + Send),
    ) -> Result<()> {
        self.attached(|read| {
            for batch in read.call1((Scan::from(scan),))?.try_iter()? {
                let inputs: Vec<Input> = batch?.extract()?;
                match read.py().detach(|| add(&columns(&inputs))) {
                    Ok(ControlFlow::Continue(())) => {}
                    ended => return Ok(ended.map(drop)),
                }
            }
            Ok(Ok(()))
        })
    }
}

impl Cluster for Callback<'_> {
    fn run(&self, scan: &internal::Scan, job: &[u8]) -> Result<Vec<u8>> {
        self.attached(|run| run.call1((Scan::from(scan), job))?.extract().map(Ok))
    }
}

/// Runs a job over the batches that `read_batches(scan)` gives.
#[pyfunction]
pub fn run_job(py: Python<'_>, job: &[u8], read_batches: Py<PyAny>) -> PyResult<Vec<u8>> {
    let callback = Callback::new(&read_batches);
    let result = py.detach(|| internal::work(job, &callback)).or_raise();
    callback.into_raised().map_or(result, Err)
}

/// Merges an iterable of a job's results, taking one at a time.
#[pyfunction]
pub fn merge_results(job: &[u8], results: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let mut raised = None;
    let read =
        |result: PyResult<Bound<'_, PyAny>>| result.and_then(|bytes| bytes.extract::<Vec<u8>>());
    let mut sound = results
        .try_iter()?
        .map_while(|result| read(result).map_err(|error| raised = Some(error)).ok());
    let merged = internal::merge(job, &mut sound).or_raise();
    raised.map_or(merged, Err)
}
