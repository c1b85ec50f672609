//! The catalogue of engines, and BinaryCut on its own.

use numpy::PyArray1;
use optbin_core::catalogue::{Entry, Parameter, entries};
use optbin_core::{Target, TargetOptions};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::OrRaise;
use crate::fit::{Named, OutcomeInput};
use crate::progress::watched;

/// Every entry, as JSON.
#[pyfunction]
fn catalogue() -> String {
    let parameter = |parameter: &Parameter| {
        json!({
            "name": parameter.name,
            "default": parameter.default_value(),
            "range": parameter.domain.to_string(),
            "help": parameter.help,
        })
    };
    let entry = |entry: &Entry| {
        json!({
            "algorithm": entry.id,
            "kind": entry.kind,
            "mechanism": entry.mechanism,
            "exact": entry.exact,
            "parameters": entry.parameters.iter().map(parameter).collect::<Vec<_>>(),
            "targets": entry.targets,
            "max_n_prebins": entry.prebins,
            "same_as": entry.same_as,
            "order_dependent": entry.order_dependent,
            "needs_distinct": entry.needs_distinct(),
            "cost": entry.cost,
            "advice": entry.advice,
        })
    };
    json!(entries().map(entry).collect::<Vec<_>>()).to_string()
}

/// Each row's bin, the breaks, the labels and the steps.
type Cut<'py> = (Bound<'py, PyArray1<i16>>, Vec<f64>, Vec<String>, Vec<String>);

#[pyfunction]
fn binary_cut<'py>(
    py: Python<'py>,
    column: Named,
    outcome: OutcomeInput,
    params: &str,
) -> PyResult<Cut<'py>> {
    let params = serde_json::from_str(params).or_raise()?;
    let cut = watched(py, None, |watch| {
        let target = Target::new(&outcome.outcome(), &TargetOptions::default())?;
        optbin_core::binary_cut(&column.0, column.1.column(), &target, params, watch)
    })?;
    Ok((PyArray1::from_vec(py, cut.bins), cut.breaks, cut.labels, cut.steps))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(catalogue, module)?)?;
    module.add_function(wrap_pyfunction!(binary_cut, module)?)
}
