//! The fit of columns that lie in memory.

use std::collections::BTreeMap;

use optbin_core::model::Origin;
use optbin_core::{
    Options, Outcome, Request, Target, TargetKind, TargetOptions, Value, WeightType, catalogue,
};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::errors::OrRaise;
use crate::input::Input;
use crate::model::Model;
use crate::progress::watched;
use crate::transpose::set_apart;

pub type Named = (String, Input);

/// The target, weights and periods of a call.
#[derive(FromPyObject)]
pub struct OutcomeInput(Named, Option<Named>, Option<Named>);

impl OutcomeInput {
    pub fn outcome(&self) -> Outcome<'_> {
        fn named((name, input): &Named) -> (String, optbin_core::Column<'_>) {
            (name.clone(), input.column())
        }
        Outcome {
            target: named(&self.0),
            weights: self.1.as_ref().map(named),
            periods: self.2.as_ref().map(named),
        }
    }
}

/// What `optbin._request.request` writes.
#[derive(Deserialize)]
pub struct Wishes {
    options: BTreeMap<String, Json>,
    overrides: BTreeMap<String, BTreeMap<String, Json>>,
    named: bool,
    event: Option<Value>,
    target_type: Json,
    weight_type: Json,
    origin: Origin,
}

impl Wishes {
    pub fn resolve(self) -> optbin_core::Result<(Request, TargetOptions)> {
        let mut options = Options::default();
        for (name, value) in self.options {
            options.set(&name, value)?;
        }
        let unsaid = self.target_type.is_null() || self.target_type == "auto";
        let target = TargetOptions {
            kind: if unsaid {
                TargetKind::Binary
            } else {
                TargetKind::parse("target_type", &self.target_type)?
            },
            or_multiclass: unsaid && catalogue::is_for_classes(&options.algorithm),
            event: self.event,
            weight_type: WeightType::parse("weight_type", &self.weight_type)?,
            classes: None,
        };
        let origin = Origin { weight_type: target.weight_type, ..self.origin };
        Ok((Request { options, overrides: self.overrides, named: self.named, origin }, target))
    }
}

#[pyfunction]
fn fit(
    py: Python<'_>,
    mut columns: Vec<Named>,
    outcome: OutcomeInput,
    request: &str,
    progress: Option<Py<PyAny>>,
) -> PyResult<Model> {
    let (request, target) =
        serde_json::from_str::<Wishes>(request).or_raise()?.resolve().or_raise()?;
    let rows = outcome.0.1.column().len();
    set_apart(py, columns.iter_mut().map(|(_, input)| input), rows);
    watched(py, progress.as_ref(), |watch| {
        let target = Target::new(&outcome.outcome(), &target)?;
        let columns: Vec<_> =
            columns.iter().map(|(name, input)| (name.clone(), input.column())).collect();
        optbin_core::Model::fit(&columns, &target, request, watch).map(Model)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fit, module)?)
}
