//! The catalogue of engines, several of them on one column, and BinaryCut on its own.

use std::collections::BTreeMap;

use numpy::PyArray1;
use optbin_core::internal::catalogue::{Entry, Parameter, entries};
use optbin_core::{Outcome, Settings, Study, Target};
use pyo3::prelude::*;
use serde_json::{Value as Json, json};

use super::binning::Binning;
use crate::convert::arguments::{FitArgs, Plain, plain};
use crate::convert::input::Input;
use crate::convert::progress::watched;

/// A dict for each engine.
#[pyfunction]
pub fn catalogue(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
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
            "parameters": entry.settings().map(parameter).collect::<Vec<_>>(),
            "targets": entry.targets,
            "max_n_prebins": entry.prebins,
            "same_as": entry.same_as,
            "order_dependent": entry.order_dependent,
            "needs_distinct": entry.needs_distinct(),
            "cost": entry.cost,
            "advice": entry.advice,
        })
    };
    plain(py, &entries().map(entry).collect::<Vec<_>>())
}

/// Fits the feature of `like` to other rows, once for each of `arguments`, which agree on the target.
#[pyfunction]
pub fn fit_each(
    py: Python<'_>,
    like: &Binning,
    values: Input,
    target: Input,
    weights: Option<Input>,
    arguments: Plain<Vec<FitArgs>>,
) -> PyResult<Vec<Binning>> {
    let (name, dtype) = (like.0.feature(), like.0.dtype());
    let binnings = watched(py, None, |watch| {
        let fits = arguments.0.into_iter().map(FitArgs::resolve).collect::<Result<Vec<_>, _>>()?;
        let Some((_, options)) = fits.first() else { return Ok(Vec::new()) };
        let weights = weights.as_ref().map(|weights| ("weights".to_owned(), weights.column()));
        let target =
            Target::new(&Outcome { weights, ..Outcome::new("target", target.column()) }, options)?;
        let studies = fits.iter().map(|(request, _)| {
            let settings = Settings::new(&request.options, dtype, target.coding().info.kind);
            Ok(Study::new(name, settings.map_err(|error| error.in_column(name))?, target.coding()))
        });
        Study::run_each(
            studies.collect::<optbin_core::Result<_>>()?,
            &values.column(),
            &target,
            watch,
        )
    })?;
    Ok(binnings.into_iter().map(|binning| Binning(binning.into())).collect())
}

/// A column cut by [`binary_cut`].
#[pyclass(frozen, get_all, module = "optbin._core")]
pub struct Breaks {
    bins: Py<PyArray1<i16>>,
    breaks: Vec<f64>,
    labels: Vec<String>,
    steps: Vec<String>,
}

#[pyfunction]
pub fn binary_cut(
    py: Python<'_>,
    name: &str,
    values: Input,
    events: Input,
    params: Plain<BTreeMap<String, Json>>,
) -> PyResult<Breaks> {
    let cut = watched(py, None, |watch| {
        let outcome = Outcome::new("dv", events.column());
        let target = Target::new(&outcome, &Default::default())?;
        optbin_core::binary_cut(name, values.column(), &target, params.0, watch)
    })?;
    let bins = PyArray1::from_vec(py, cut.bins).unbind();
    Ok(Breaks { bins, breaks: cut.breaks, labels: cut.labels, steps: cut.steps })
}
