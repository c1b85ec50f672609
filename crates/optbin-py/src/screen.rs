//! Screening and gains, for Python.

use optbin_core::screen::Criteria;
use pyo3::prelude::*;

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::model::Model;
use crate::monitor::table;
use crate::progress::watched;
use crate::recount::{Counter, Recount, RowsInput};

#[pyfunction]
fn select(
    py: Python<'_>,
    model: &Model,
    rows: RowsInput,
    recent: Option<(Py<Counter>, Py<Recount>)>,
    criteria: &str,
) -> PyResult<(Model, Vec<u8>)> {
    let criteria: Criteria = serde_json::from_str(criteria).or_raise()?;
    let (selected, verdicts) = watched(py, None, |watch| {
        let psi =
            recent.as_ref().map(|(counter, counts)| model.0.psi(&counter.get().0, &counts.get().0));
        model.0.select(&rows.rows(), &psi.transpose()?.unwrap_or_default(), &criteria, watch)
    })?;
    Ok((Model(selected), table(Ok(verdicts))?))
}

#[pyfunction]
fn gains(binnings: Vec<Py<Binning>>, confidence: f64) -> PyResult<Vec<u8>> {
    let gains = binnings.iter().map(|binning| binning.get().0.gains(confidence));
    table(gains.collect::<Result<Vec<_>, _>>().map(|gains| gains.concat()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(select, module)?)?;
    module.add_function(wrap_pyfunction!(gains, module)?)
}
