//! Version 0.1 of Polars' plugin interface: four C functions over Arrow's C data interface.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_data::ArrayData;
use arrow_data::ffi::FFI_ArrowArray;
use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{DataType, Field};
use serde::de::DeserializeOwned;

use super::Outcome;
use crate::convert::arrow::ArrowColumn;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn _polars_plugin_get_version() -> u32 {
    // The major version is in the upper half.
    1
}

#[unsafe(no_mangle)]
extern "C" fn _polars_plugin_get_last_error_message() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

/// A series as it crosses between Polars and a plugin. Whoever receives one moves its arrays out,
/// and then releases the rest.
#[repr(C)]
pub struct Series {
    field: *mut FFI_ArrowSchema,
    arrays: *mut *mut FFI_ArrowArray,
    len: usize,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

/// What an exported series points into.
struct Exported {
    field: FFI_ArrowSchema,
    array: ManuallyDrop<FFI_ArrowArray>,
    arrays: [*mut FFI_ArrowArray; 1],
}

impl Series {
    /// The series, or each of its fields if it holds structs, which is how Polars packs columns.
    ///
    /// # Safety
    /// It must come from Polars, with none of its arrays taken.
    unsafe fn take(mut self, unpack: bool) -> Vec<ArrowColumn> {
        // SAFETY: the arrays are ours to move out, and `release` frees only their places.
        unsafe {
            let arrays: Vec<_> =
                (0..self.len).map(|at| Arc::new(self.arrays.add(at).read().read())).collect();
            let columns = if unpack && (*self.field).format() == "+s" {
                ArrowColumn::fields(&*self.field, &arrays)
            } else {
                vec![ArrowColumn::new(&*self.field, &arrays)]
            };
            if let Some(release) = self.release {
                release(&raw mut self);
            }
            columns
        }
    }

    fn export(name: &str, data: &ArrayData) -> Outcome<Self> {
        unsafe extern "C" fn release(series: *mut Series) {
            // SAFETY: Polars calls this once, on a series that `export` made.
            unsafe {
                drop(Box::from_raw((*series).private_data.cast::<Exported>()));
                (*series).release = None;
            }
        }
        let (field, array) =
            (field(name, data.data_type().clone())?, ManuallyDrop::new(FFI_ArrowArray::new(data)));
        let owned =
            Box::into_raw(Box::new(Exported { field, array, arrays: [std::ptr::null_mut()] }));
        // SAFETY: `owned` was just allocated, and stays in place until `release`.
        unsafe {
            (*owned).arrays[0] = (&raw mut (*owned).array).cast();
            let (field, arrays) = (&raw mut (*owned).field, (&raw mut (*owned).arrays).cast());
            Ok(Self { field, arrays, len: 1, release: Some(release), private_data: owned.cast() })
        }
    }
}

fn field(name: &str, dtype: DataType) -> Outcome<FFI_ArrowSchema> {
    Ok(FFI_ArrowSchema::try_from(Field::new(name, dtype, true))?)
}

/// Polars takes an unwritten result as a failure, and then asks for the message.
///
/// # Safety
/// `result` must be the place that Polars gave for the result.
unsafe fn answer<T>(result: *mut T, work: impl FnOnce() -> Outcome<T>) {
    match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("optbin panicked".into())) {
        // SAFETY: the place holds an empty value, which needs no dropping.
        Ok(value) => unsafe { result.write(value) },
        // A C string can't hold a NUL.
        Err(error) => {
            LAST_ERROR.set(CString::new(error.to_string().replace('\0', "\\0")).unwrap_or_default())
        }
    }
}

/// # Safety
/// The pointers must be those of Polars' call to an expression.
pub unsafe fn evaluate<A: DeserializeOwned>(
    (inputs, count): (*const Series, usize),
    arguments: *const [u8],
    result: *mut Series,
    unpack: bool,
    function: fn(&[ArrowColumn], A) -> Outcome<ArrayData>,
) {
    // SAFETY: Polars hands the inputs over, and lends the rest for the length of the call.
    unsafe {
        answer(result, || {
            let name = (*(*inputs).field).name().unwrap_or_default().to_owned();
            let take = |at| inputs.add(at).read().take(unpack && count == 1);
            let columns: Vec<_> = (0..count).flat_map(take).collect();
            Series::export(
                &name,
                &function(&columns, serde_pickle::from_slice(&*arguments, Default::default())?)?,
            )
        });
    }
}

/// # Safety
/// The pointers must be those of Polars' call for an expression's field.
pub unsafe fn describe<A: DeserializeOwned>(
    first_input: *const FFI_ArrowSchema,
    arguments: *const [u8],
    result: *mut FFI_ArrowSchema,
    dtype: fn(A) -> DataType,
) {
    // SAFETY: Polars lends all three for the length of the call.
    unsafe {
        answer(result, || {
            let arguments = serde_pickle::from_slice(&*arguments, Default::default())?;
            field((*first_input).name().unwrap_or_default(), dtype(arguments))
        });
    }
}

/// Exports a function as an expression, given its arguments' type and the type of its result. With
/// `unpack`, a lone input of structs stands for its fields. The result is named as the first input.
macro_rules! expression {
    ($function:ident, $arguments:ty, $dtype:expr, unpack: $unpack:literal) => {
        const _: () = {
            use std::ptr::slice_from_raw_parts as slice;

            use arrow_schema::ffi::FFI_ArrowSchema;
            use $crate::plugin::abi::{Series, describe, evaluate};

            #[unsafe(export_name = concat!("_polars_plugin_", stringify!($function)))]
            unsafe extern "C" fn call(
                inputs: *const Series,
                count: usize,
                arguments: *const u8,
                len: usize,
                result: *mut Series,
                _context: *const std::ffi::c_void,
            ) {
                // SAFETY: only Polars calls this, and every expression has an input.
                unsafe {
                    evaluate((inputs, count), slice(arguments, len), result, $unpack, $function)
                }
            }

            #[unsafe(export_name = concat!("_polars_plugin_field_", stringify!($function)))]
            unsafe extern "C" fn field(
                inputs: *const FFI_ArrowSchema,
                _count: usize,
                result: *mut FFI_ArrowSchema,
                arguments: *const u8,
                len: usize,
            ) {
                let dtype: fn($arguments) -> arrow_schema::DataType = $dtype;
                // SAFETY: only Polars calls this, and every expression has an input.
                unsafe { describe(inputs, slice(arguments, len), result, dtype) }
            }
        };
    };
}
pub(super) use expression;
