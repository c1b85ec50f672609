//! Looks up one row of Python values.

use optbin_core::Scalar;
use optbin_core::binning::UnseenValues;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::input::Input;

/// One key of the result: its name, the binning that finds the slot, and a value per slot.
type Entry = (Py<PyString>, Py<Binning>, Vec<Py<PyAny>>);

#[pyclass(frozen, module = "optbin._core")]
pub struct RowLookup {
    /// With the name of each one's feature.
    entries: Vec<(Py<PyString>, Entry)>,
    /// Turns a value of any other type into a plain one, or into a column of one row.
    convert: Py<PyAny>,
}

#[pymethods]
impl RowLookup {
    #[new]
    fn new(py: Python<'_>, entries: Vec<Entry>, convert: Py<PyAny>) -> Self {
        let named = |entry: Entry| (PyString::new(py, entry.1.get().0.feature()).unbind(), entry);
        Self { entries: entries.into_iter().map(named).collect(), convert }
    }

    /// The value of each entry, and the warnings about unseen values.
    fn look_up<'py>(
        &self,
        row: &Bound<'py, PyDict>,
    ) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        let py = row.py();
        let (result, mut warnings) = (PyDict::new(py), Vec::new());
        for (feature, (name, binning, table)) in &self.entries {
            let absent = || PyKeyError::new_err(feature.clone_ref(py));
            let value = row.get_item(feature)?.ok_or_else(absent)?;
            let binning = &binning.get().0;
            let (slot, unseen) = self.locate(binning, &value)?;
            if unseen.rows > 0 {
                warnings.extend(binning.unseen_warning(&unseen));
            }
            result.set_item(name, &table[slot])?;
        }
        warnings.dedup();
        Ok((result, warnings))
    }
}

impl RowLookup {
    fn locate(
        &self,
        binning: &optbin_core::Binning,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<(usize, UnseenValues)> {
        let unseen_slot = binning.bins().len();
        let of_scalar = |scalar: Scalar| {
            let slot = binning.slot(scalar).or_raise()?;
            Ok((slot, if slot == unseen_slot { scalar.into() } else { UnseenValues::default() }))
        };
        if let Some(scalar) = plain(value) {
            return of_scalar(scalar);
        }
        let converted = self.convert.bind(value.py()).call1((value, binning.feature()))?;
        if let Some(scalar) = plain(&converted) {
            return of_scalar(scalar);
        }
        let (input, mut slot) = (converted.extract::<Input>()?, [0]);
        let slots: Vec<usize> = (0..=unseen_slot).collect();
        let unseen = binning.map_into(&input.column(), &slots, &mut slot).or_raise()?;
        Ok((slot[0], unseen))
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
