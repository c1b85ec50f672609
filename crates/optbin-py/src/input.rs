//! A column that Python hands over, kept alive while the core borrows it.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use optbin_core::data::{Bits, Chunk, Values};
use optbin_core::{Column, DataType};
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::ffi::{ArrowArrayStream, ArrowArrayStreamReader};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use pyo3::{Borrowed, intern};

use crate::arrow;

/// What `optbin._columns.Buffers` stands for.
pub enum Input {
    Numpy(Strided),
    Arrow(ArrowDataType, Vec<Box<dyn Array>>),
    /// Codes into one chunk of text.
    Coded(Strided, Box<Input>),
    /// Adjacent numbers, and the packed bits of those that are not missing.
    Masked(Strided, Strided),
    /// The name of a type that can't be binned, and the number of rows.
    Other(String, usize),
}

impl FromPyObject<'_, '_> for Input {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(array) = object.cast::<PyUntypedArray>() {
            return Strided::new(&array).map(Self::Numpy);
        }
        let Ok(pair) = object.cast::<PyTuple>() else { return import_stream(&object) };
        let Ok(first) = pair.get_item(0)?.cast_into::<PyUntypedArray>() else {
            return pair.extract().map(|(name, rows)| Self::Other(name, rows));
        };
        Ok(match (Strided::new(&first)?, pair.get_item(1)?.extract()?) {
            (values, Self::Numpy(valid)) if valid.item == (b'u', 1) => Self::Masked(values, valid),
            (codes, entries) => Self::Coded(codes, Box::new(entries)),
        })
    }
}

impl Input {
    /// Whether its rows lie apart, as those of a row-major matrix do.
    pub fn is_strided(&self) -> bool {
        matches!(self, Self::Numpy(array) if array.step > 1)
    }

    pub fn column(&self) -> Column<'_> {
        match self {
            Self::Numpy(array) => Column::trusted(array.dtype(), vec![array.chunk()]),
            Self::Arrow(dtype, arrays) => arrow::column(dtype, arrays),
            Self::Coded(codes, entries) => {
                let entries =
                    entries.column().into_chunks().pop().unwrap_or(Chunk::new(Values::Null, 0));
                let codes = codes.chunk();
                let values = Values::Dictionary(Box::new(codes.values), Box::new(entries));
                Column::trusted(DataType::Text, vec![Chunk { values, ..codes }])
            }
            Self::Masked(values, valid) => {
                let valid = Some(Bits { bytes: valid.elements(), offset: 0 });
                Column::trusted(values.dtype(), vec![Chunk { valid, ..values.chunk() }])
            }
            Self::Other(name, rows) => Column::trusted(
                DataType::Other(name.clone()),
                vec![Chunk::new(Values::Null, *rows)],
            ),
        }
    }
}

fn import_stream(object: &Bound<'_, PyAny>) -> PyResult<Input> {
    let capsule = object
        .call_method0(intern!(object.py(), "__arrow_c_stream__"))?
        .cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<ArrowArrayStream>();
    let failed = |error: polars::error::PolarsError| {
        PyValueError::new_err(format!("the Arrow data can't be read: {error}"))
    };
    // SAFETY: a capsule of this name holds a stream, which its consumer moves out and then owns.
    let mut reader = unsafe {
        ArrowArrayStreamReader::try_new(Box::new(pointer.replace(ArrowArrayStream::empty())))
    }
    .map_err(failed)?;
    // SAFETY: the producer follows the C stream interface.
    let arrays = std::iter::from_fn(|| unsafe { reader.next() })
        .collect::<Result<_, _>>()
        .map_err(failed)?;
    Ok(Input::Arrow(reader.field().dtype.clone(), arrays))
}

/// A one-dimensional NumPy array of numbers or booleans.
pub struct Strided {
    pub owner: Py<PyUntypedArray>,
    pub address: usize,
    pub len: usize,
    pub step: usize,
    /// NumPy's kind and item size.
    pub item: (u8, usize),
}

impl Strided {
    fn new(array: &Bound<'_, PyUntypedArray>) -> PyResult<Self> {
        let dtype = array.dtype();
        let item = (dtype.kind(), dtype.itemsize());
        // SAFETY: the array is alive, and only its data pointer is read.
        let address = unsafe { (*array.as_array_ptr()).data }.expose_provenance();
        let known = matches!(item, (b'f', 4 | 8) | (b'i' | b'u', 1 | 2 | 4 | 8) | (b'b', 1))
            && dtype.is_native_byteorder() != Some(false);
        match (array.shape(), array.strides()) {
            (&[len], &[stride])
                if known && stride >= 0 && (address | stride as usize).is_multiple_of(item.1) =>
            {
                Ok(Self {
                    owner: array.clone().unbind(),
                    address,
                    len,
                    step: stride as usize / item.1,
                    item,
                })
            }
            _ => Err(PyTypeError::new_err(format!(
                "an array of {dtype} with strides {:?} can't be borrowed",
                array.strides()
            ))),
        }
    }

    fn dtype(&self) -> DataType {
        match self.item {
            (b'f', _) => DataType::Float,
            (b'b', _) => DataType::Bool,
            (b'u', 8) => DataType::Uint,
            _ => DataType::Int,
        }
    }

    /// The buffer from the first row to the last. `T` must have the size of an item.
    pub fn elements<T>(&self) -> &[T] {
        let span = self.len.checked_sub(1).map_or(0, |last| last * self.step + 1);
        // SAFETY: `new` checked the item size and alignment, the span lies within the array's
        // buffer, and `owner` keeps that alive.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), span) }
    }

    fn chunk(&self) -> Chunk<'_> {
        let values = match self.item {
            (b'f', 8) => Values::F64(self.elements()),
            (b'f', _) => Values::F32(self.elements()),
            (b'i', 8) => Values::I64(self.elements()),
            (b'i', 4) => Values::I32(self.elements()),
            (b'i', 2) => Values::I16(self.elements()),
            (b'i', _) => Values::I8(self.elements()),
            (_, 8) => Values::U64(self.elements()),
            (_, 4) => Values::U32(self.elements()),
            (_, 2) => Values::U16(self.elements()),
            _ => Values::U8(self.elements()),
        };
        Chunk { values, len: self.len, step: self.step, valid: None }
    }
}
