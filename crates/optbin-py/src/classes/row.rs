//! Evaluates a scorer on one row of Python values.

use optbin_core::internal::{Scorer, ValueType};
use optbin_core::{DataType, Scalar, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};

use crate::convert::errors::{OrRaise, warn};
use crate::convert::input::Input;

/// The keys of a row and of its result, as Python strings that are made once.
pub struct RowNames {
    features: Vec<Py<PyString>>,
    outputs: Vec<Py<PyString>>,
}

/// What keeps one value of a row alive while a scalar borrows it.
enum Held<'py> {
    Plain(Bound<'py, PyAny>),
    /// The only value of a column, and whether that was of Float32.
    Read(Option<Value>, bool),
}

impl RowNames {
    pub fn new(py: Python<'_>, scorer: &Scorer) -> Self {
        let key = |name: &str| PyString::intern(py, name).unbind();
        let features = scorer.features().iter().map(|name| key(name)).collect();
        Self { features, outputs: scorer.names().into_iter().map(key).collect() }
    }

    pub fn evaluate<'py>(
        &self,
        scorer: &Scorer,
        row: &Bound<'py, PyDict>,
        convert: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = row.py();
        let mut held = Vec::with_capacity(self.features.len());
        for (at, name) in self.features.iter().enumerate() {
            let mut value =
                row.get_item(name)?.ok_or_else(|| PyKeyError::new_err(name.clone_ref(py)))?;
            if plain(&value).is_none() {
                value = convert.call1((value, name))?;
                if plain(&value).is_none() {
                    held.push(read(scorer, at, &value.extract()?)?);
                    continue;
                }
            }
            held.push(Held::Plain(value));
        }
        let scalars: Vec<Scalar> = held.iter().map(Held::scalar).collect();
        let count = if scorer.total().is_some() { 1 } else { scorer.maps().terms().len() };
        let (mut numbers, mut warnings) = (vec![0.0; count], Vec::new());
        let evaluated = scorer.evaluate_row(&scalars, &mut numbers, |map, value| {
            warnings.extend(map.warning(&value.into()).ok().flatten());
        });
        evaluated.or_raise().and_then(|()| warn(py, warnings))?;
        let reasons = scorer
            .ranks()
            .map(|ranks| (ranks.of_row(&numbers), ranks.is_whole))
            .unwrap_or_default();
        let output = |at: usize| match scorer.value_type() {
            ValueType::Float => numbers[at].into_bound_py_any(py),
            ValueType::Whole | ValueType::Index => (numbers[at] as i64).into_bound_py_any(py),
            ValueType::Label => {
                scorer.labels(at)[scorer.label_at(at, numbers[at])].as_str().into_bound_py_any(py)
            }
            ValueType::Reasons => match (reasons.0.get(at / 2), at % 2, reasons.1) {
                (found, 0, _) => found.map(|it| it.0).into_bound_py_any(py),
                (found, _, true) => found.map(|it| it.1 as i64).into_bound_py_any(py),
                (found, _, false) => found.map(|it| it.1).into_bound_py_any(py),
            },
        };
        if scorer.total().is_some() {
            return output(0);
        }
        let result = PyDict::new(py);
        for (at, name) in self.outputs.iter().enumerate() {
            result.set_item(name, output(at)?)?;
        }
        Ok(result.into_any())
    }
}

/// The value of a column of one row, whose type must suit each map that reads that feature.
fn read<'py>(scorer: &Scorer, feature: usize, input: &Input) -> PyResult<Held<'py>> {
    let (column, maps) = (input.column(), scorer.maps());
    let mut axes =
        (0..maps.terms().len()).flat_map(|term| maps.axes(term)).filter(|(_, at)| *at == feature);
    let value = column.values(0..column.len()).pop().flatten();
    // A single value says nothing of its zone, and that of an unusable type is no value at all.
    let is_checked = |own: &DataType| {
        matches!(
            (own, column.dtype()),
            (_, DataType::Other(_)) | (DataType::Timestamp(..), DataType::Timestamp(..))
        )
    };
    axes.try_for_each(|(axis, _)| {
        if is_checked(axis.dtype()) { axis.check_dtype(column.dtype()) } else { Ok(()) }
    })
    .or_raise()?;
    Ok(Held::Read(value, *column.dtype() == DataType::Float32))
}

impl Held<'_> {
    fn scalar(&self) -> Scalar<'_> {
        match self {
            Self::Plain(value) => plain(value).unwrap_or(Scalar::Missing),
            Self::Read(value, true) => {
                value.as_ref().and_then(Value::as_f64).map(|x| x as f32).into()
            }
            Self::Read(value, false) => value.as_ref().into(),
        }
    }
}

fn plain<'a>(value: &'a Bound<'_, PyAny>) -> Option<Scalar<'a>> {
    if let Ok(number) = value.cast::<PyFloat>() {
        Some(number.value().into())
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str().ok().map(Scalar::Text)
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Some(flag.is_true().into())
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>().ok().map(Scalar::from)
    } else {
        value.is_none().then_some(Scalar::Missing)
    }
}
