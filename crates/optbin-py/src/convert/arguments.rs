//! A fit's keyword arguments, and values of a column's own type.

use std::collections::BTreeMap;

use optbin_core::details::Origin;
use optbin_core::internal::catalogue;
use optbin_core::{
    Error, ErrorKind, Options, Request, TargetKind, TargetOptions, Value, WeightType,
};
use pyo3::Borrowed;
use pyo3::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// An argument that Python gives as dicts, lists and plain values.
pub struct Plain<T>(pub T);

impl<T: DeserializeOwned> FromPyObject<'_, '_> for Plain<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(pythonize::depythonize(&object)?))
    }
}

/// A result as dicts, lists and plain values.
pub fn plain<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, value)?)
}

/// What `optbin._input.arguments.fit_args` makes.
#[derive(Deserialize)]
pub struct FitArgs {
    options: BTreeMap<String, Json>,
    overrides: BTreeMap<String, BTreeMap<String, Json>>,
    named: bool,
    keep_copies: bool,
    or_counts: bool,
    event: Json,
    target_type: Json,
    weight_type: Json,
    frame: Option<String>,
}

impl FitArgs {
    pub fn resolve(self) -> optbin_core::Result<(Request, TargetOptions)> {
        let mut options = Options::default();
        for (name, value) in self.options {
            options.set(&name, value)?;
        }
        let event = Value::from_json(&self.event);
        if event.is_none() && !self.event.is_null() {
            let message = "`event` must be one label of the target, such as 1 or \"bad\"";
            return Err(Error::new(ErrorKind::Type, message));
        }
        let unsaid = self.target_type.is_null() || self.target_type == "auto";
        let target = TargetOptions {
            kind: if unsaid {
                TargetKind::Binary
            } else {
                TargetKind::parse("target_type", &self.target_type)?
            },
            or_multiclass: unsaid && catalogue::is_for_classes(&options.algorithm),
            event,
            weight_type: WeightType::parse("weight_type", &self.weight_type)?,
            or_counts: self.or_counts,
            ..TargetOptions::default()
        };
        let Self { overrides, named, keep_copies, frame, .. } = self;
        let origin = Origin { frame, ..Origin::default() };
        Ok((
            Request { options, overrides, named, keep_copies, origin, ..Request::default() },
            target,
        ))
    }
}
