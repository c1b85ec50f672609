//! A NumPy array as a borrowed chunk.

use numpy::{Element, PyArray1, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use optbin_core::DataType;
use optbin_core::data::{Chunk, Values};
use pyo3::Borrowed;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// A one-dimensional NumPy array of numbers or booleans. Its fields are private, since
/// [`Strided::elements`] relies on their describing memory that `owner` keeps alive.
pub struct Strided {
    _owner: Py<PyUntypedArray>,
    address: usize,
    len: usize,
    step: usize,
    /// NumPy's kind and item size.
    item: (u8, usize),
}

/// A number of which any bits are a value.
pub trait Plain: Element + Copy + Send + Sync {}

macro_rules! plain {
    ($($type:ty),*) => {$(impl Plain for $type {})*};
}
plain!(f64, f32, i64, i32, i16, i8, u64, u32, u16, u8);

impl FromPyObject<'_, '_> for Strided {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyUntypedArray>()?;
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
                let (owner, step) = (array.to_owned().unbind(), stride as usize / item.1);
                Ok(Self { _owner: owner, address, len, step, item })
            }
            _ => Err(PyTypeError::new_err(format!(
                "an array of {dtype} with strides {:?} can't be borrowed",
                array.strides()
            ))),
        }
    }
}

impl Strided {
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many elements apart its rows lie.
    pub fn step(&self) -> usize {
        self.step
    }

    /// Reads the same kind of number from a copy of its bits, which has items of the same size.
    pub fn replace_with<T: Plain>(&mut self, copy: &Bound<'_, PyArray1<T>>) -> PyResult<()> {
        let copy: Self = copy.extract()?;
        assert_eq!(copy.item.1, self.item.1, "a copy has items of the same size");
        *self = Self { item: self.item, ..copy };
        Ok(())
    }

    pub fn dtype(&self) -> DataType {
        match self.item {
            (b'f', 4) => DataType::Float32,
            (b'f', _) => DataType::Float,
            (b'b', _) => DataType::Bool,
            (b'u', 8) => DataType::Uint,
            _ => DataType::Int,
        }
    }

    /// The buffer from the first row to the last, if its items have the size of a `T`.
    pub fn elements<T: Plain>(&self) -> Option<&[T]> {
        let span = self.len.checked_sub(1).map_or(0, |last| last * self.step + 1);
        let start = std::ptr::with_exposed_provenance(self.address);
        // SAFETY: the address is aligned to an item, any bits are a `T`, the span lies within the
        // array's buffer, and the owner keeps that alive.
        (size_of::<T>() == self.item.1).then(|| unsafe { std::slice::from_raw_parts(start, span) })
    }

    pub fn chunk(&self) -> Chunk<'_> {
        let values = match self.item {
            (b'f', 8) => self.elements().map(Values::F64),
            (b'f', _) => self.elements().map(Values::F32),
            (b'i', 8) => self.elements().map(Values::I64),
            (b'i', 4) => self.elements().map(Values::I32),
            (b'i', 2) => self.elements().map(Values::I16),
            (b'i', _) => self.elements().map(Values::I8),
            (_, 8) => self.elements().map(Values::U64),
            (_, 4) => self.elements().map(Values::U32),
            (_, 2) => self.elements().map(Values::U16),
            _ => self.elements().map(Values::U8),
        };
        Chunk {
            values: values.unwrap_or(Values::Null),
            len: self.len,
            step: self.step,
            valid: None,
        }
    }
}
