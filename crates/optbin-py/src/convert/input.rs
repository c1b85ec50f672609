//! A column that Python hands over, kept alive while the core borrows it.

use numpy::PyUntypedArray;
use optbin_core::data::{Bits, Chunk, Values};
use optbin_core::{Column, DataType};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use pyo3::{Borrowed, intern};

use super::arrow::{ArrowColumn, Stream};
use super::strided::Strided;

/// What `optbin._input.columns.Buffers` stands for.
pub enum Input {
    Numpy(Strided),
    Arrow(ArrowColumn),
    /// Codes into one chunk of text.
    Coded {
        codes: Strided,
        levels: Box<Input>,
    },
    /// Adjacent numbers, and the packed bits of those that are not missing.
    Masked {
        values: Strided,
        valid: Strided,
    },
    /// A column of a type that can't be binned.
    Unusable {
        kind: String,
        rows: usize,
    },
}

impl FromPyObject<'_, '_> for Input {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyUntypedArray>() {
            return object.extract().map(Self::Numpy);
        }
        if !object.is_instance_of::<PyTuple>() {
            return import_stream(&object).map(Self::Arrow);
        }
        let field = |name: &str| object.getattr(name);
        Ok(match object.get_type().name()?.to_str()? {
            "Coded" => Self::Coded {
                codes: field("codes")?.extract()?,
                levels: Box::new(field("levels")?.extract()?),
            },
            "Masked" => Self::Masked {
                values: field("values")?.extract()?,
                valid: field("valid")?.extract()?,
            },
            _ => {
                Self::Unusable { kind: field("kind")?.extract()?, rows: field("rows")?.extract()? }
            }
        })
    }
}

impl Input {
    pub fn column(&self) -> Column<'_> {
        match self {
            Self::Numpy(array) => Column::trusted(array.dtype(), vec![array.chunk()]),
            Self::Arrow(arrays) => arrays.column(),
            Self::Coded { codes, levels } => {
                let entries =
                    levels.column().into_chunks().pop().unwrap_or(Chunk::new(Values::Null, 0));
                let codes = codes.chunk();
                let values = Values::Dictionary(Box::new(codes.values), Box::new(entries));
                Column::trusted(DataType::Text, vec![Chunk { values, ..codes }])
            }
            Self::Masked { values, valid } => {
                let valid = valid.elements().map(|bytes| Bits { bytes, offset: 0 });
                Column::trusted(values.dtype(), vec![Chunk { valid, ..values.chunk() }])
            }
            Self::Unusable { kind, rows } => Column::trusted(
                DataType::Other(kind.clone()),
                vec![Chunk::new(Values::Null, *rows)],
            ),
        }
    }
}

pub fn columns(inputs: &[Input]) -> Vec<Column<'_>> {
    inputs.iter().map(Input::column).collect()
}

fn import_stream(object: &Bound<'_, PyAny>) -> PyResult<ArrowColumn> {
    let capsule = object
        .call_method0(intern!(object.py(), "__arrow_c_stream__"))?
        .cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<Stream>();
    // SAFETY: a capsule of this name holds a stream, and releases it when it is dropped.
    unsafe { Stream::read(stream.as_ptr()) }
        .map_err(|cause| PyValueError::new_err(format!("the Arrow data can't be read: {cause}")))
}
