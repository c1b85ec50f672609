//! Edits by hand, for Python. Values of a column's own type cross as JSON.

use optbin_core::Value;
use optbin_core::binning::{Action, Rule};
use pyo3::prelude::*;
use serde_json::Value as Json;

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::model::Model;
use crate::progress::watched;
use crate::recount::{Counter, Recount, RowsInput};

/// Takes each feature's name, whether its list is of groups, and the list.
#[pyfunction]
fn counter_for(model: &Model, rules: &str) -> PyResult<Counter> {
    let rule = |(name, groups, list): (String, bool, Json)| {
        let rule = if groups { Rule::groups_from_json(&list) } else { Rule::cuts_from_json(&list) };
        rule.map_err(|error| error.in_column(&name)).map(|rule| (name, rule))
    };
    let rules = serde_json::from_str::<Vec<_>>(rules).or_raise()?.into_iter().map(rule);
    model.0.counter_for(rules.collect::<Result<_, _>>().or_raise()?).map(Counter).or_raise()
}

#[pyfunction]
fn counter_for_split(
    py: Python<'_>,
    model: &Model,
    feature: &str,
    bin_id: i64,
    rows: RowsInput,
) -> PyResult<Counter> {
    watched(py, None, |watch| {
        model.0.counter_for_split(feature, bin_id, &rows.rows(), watch).map(Counter)
    })
}

#[pyfunction]
fn recounted(
    model: &Model,
    counter: &Counter,
    recount: &Recount,
    action: &str,
    reason: Option<&str>,
    origin: &str,
) -> PyResult<Model> {
    let action = Action::parse("action", &action.into()).or_raise()?;
    let edited = model.0.recounted(&counter.0, &recount.0, action, reason).or_raise()?;
    let origin = serde_json::from_str(origin).or_raise()?;
    optbin_core::Model::new(origin, edited.features().to_vec()).map(Model).or_raise()
}

#[pyfunction]
fn merge(model: &Model, feature: &str, bin_ids: Vec<i64>, reason: Option<&str>) -> PyResult<Model> {
    model.0.merge(feature, &bin_ids, reason).map(Model).or_raise()
}

#[pyfunction]
fn move_into(
    model: &Model,
    feature: &str,
    value: &str,
    bin_id: Option<i64>,
    reason: Option<&str>,
) -> PyResult<Model> {
    let value: Option<Value> = serde_json::from_str(value).or_raise()?;
    model.0.move_into(feature, value.as_ref(), bin_id, reason).map(Model).or_raise()
}

#[pyfunction]
fn edits(binning: &Binning) -> PyResult<String> {
    serde_json::to_string(&binning.0.record().edits).or_raise()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(counter_for, module)?)?;
    module.add_function(wrap_pyfunction!(counter_for_split, module)?)?;
    module.add_function(wrap_pyfunction!(recounted, module)?)?;
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(move_into, module)?)?;
    module.add_function(wrap_pyfunction!(edits, module)?)
}
