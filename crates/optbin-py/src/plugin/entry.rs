//! The C functions that Polars calls.
//!
//! `#[polars_expr]` would rebuild each input as a `Series`, which interns every categorical anew
//! and panics on types whose Cargo feature is off. These read the Arrow arrays as they arrive.

use std::panic::{AssertUnwindSafe, catch_unwind};

use polars::prelude::{ArrowDataType, ArrowField, PolarsResult, Series};
use polars_arrow::array::{Array, StructArray};
use polars_arrow::ffi::{self, ArrowArray, ArrowSchema};
use pyo3_polars::derive::{_parse_kwargs, _set_panic, _update_last_error};
pub use pyo3_polars::export::polars_ffi::version_0::SeriesExport;
use pyo3_polars::export::polars_ffi::version_0::export_series;
use serde::de::DeserializeOwned;

/// One input of an expression, kept alive while the core borrows it.
pub struct Input {
    pub field: ArrowField,
    arrays: Vec<Box<dyn Array>>,
}

/// The first fields of a [`SeriesExport`], which version 0 of the plugin interface fixes.
#[repr(C)]
struct Exported {
    field: *const ArrowSchema,
    arrays: *const *const ArrowArray,
    len: usize,
}

impl Input {
    pub fn column(&self) -> optbin_core::Column<'_> {
        crate::arrow::column(&self.field.dtype, &self.arrays)
    }

    /// The fields of a struct as inputs of their own; none for any other type.
    pub fn fields(&self) -> Vec<Self> {
        let ArrowDataType::Struct(fields) = &self.field.dtype else { return Vec::new() };
        let structs = self.arrays.iter().filter_map(|array| array.as_any().downcast_ref());
        let input = |(at, field): (usize, &ArrowField)| Self {
            field: field.clone(),
            arrays: structs.clone().map(|array: &StructArray| array.values()[at].clone()).collect(),
        };
        fields.iter().enumerate().map(input).collect()
    }

    /// # Safety
    /// `series` must come from Polars, with none of its arrays taken.
    unsafe fn take(series: SeriesExport) -> PolarsResult<Self> {
        // SAFETY: the arrays are ours to move out. Dropping `series` frees only their places.
        unsafe {
            let exported = &*std::ptr::from_ref(&series).cast::<Exported>();
            let field = ffi::import_field_from_c(&*exported.field)?;
            let import = |at| {
                ffi::import_array_from_c(exported.arrays.add(at).read().read(), field.dtype.clone())
            };
            Ok(Self { arrays: (0..exported.len).map(import).collect::<Result<_, _>>()?, field })
        }
    }
}

/// Polars takes an unwritten result as a failure, and then asks for the message.
unsafe fn answer<T>(result: *mut T, work: impl FnOnce() -> PolarsResult<T>) {
    match catch_unwind(AssertUnwindSafe(work)) {
        // SAFETY: the caller passes the place that Polars gave for the result.
        Ok(Ok(value)) => unsafe { *result = value },
        Ok(Err(error)) => _update_last_error(error),
        Err(_) => _set_panic(),
    }
}

/// # Safety
/// The pointers must be those of Polars' call to an expression.
pub unsafe fn evaluate<A: DeserializeOwned>(
    (inputs, count): (*const SeriesExport, usize),
    arguments: *const [u8],
    result: *mut SeriesExport,
    function: fn(&[Input], A) -> PolarsResult<Series>,
) {
    // SAFETY: Polars hands the inputs over, and lends the rest for the length of the call.
    unsafe {
        answer(result, || {
            let inputs: Vec<_> = (0..count).map(|at| Input::take(inputs.add(at).read())).collect();
            let inputs: Vec<_> = inputs.into_iter().collect::<Result<_, _>>()?;
            let series = function(&inputs, _parse_kwargs(&*arguments)?)?;
            Ok(export_series(&series.with_name(inputs[0].field.name.clone())))
        });
    }
}

/// # Safety
/// The pointers must be those of Polars' call for an expression's field.
pub unsafe fn describe<A: DeserializeOwned>(
    first_input: *const ArrowSchema,
    arguments: *const [u8],
    result: *mut ArrowSchema,
    dtype: fn(A) -> ArrowDataType,
) {
    // SAFETY: Polars lends all three for the length of the call.
    unsafe {
        answer(result, || {
            let name = ffi::import_field_from_c(&*first_input)?.name;
            let field = ArrowField::new(name, dtype(_parse_kwargs(&*arguments)?), true);
            Ok(ffi::export_field_to_c(&field))
        });
    }
}

/// Exports a function as an expression, given its arguments' type and the type of its result.
/// The result takes the name of the first input.
macro_rules! expression {
    ($function:ident, $arguments:ty, $dtype:expr) => {
        const _: () = {
            use std::ptr::slice_from_raw_parts as slice;

            use polars_arrow::ffi::ArrowSchema;
            use $crate::plugin::entry::{SeriesExport, describe, evaluate};

            #[unsafe(export_name = concat!("_polars_plugin_", stringify!($function)))]
            unsafe extern "C" fn call(
                inputs: *const SeriesExport,
                count: usize,
                arguments: *const u8,
                len: usize,
                result: *mut SeriesExport,
                _context: *const std::ffi::c_void,
            ) {
                // SAFETY: only Polars calls this.
                unsafe { evaluate((inputs, count), slice(arguments, len), result, $function) }
            }

            #[unsafe(export_name = concat!("_polars_plugin_field_", stringify!($function)))]
            unsafe extern "C" fn field(
                inputs: *const ArrowSchema,
                _count: usize,
                result: *mut ArrowSchema,
                arguments: *const u8,
                len: usize,
            ) {
                let dtype: fn($arguments) -> polars::prelude::ArrowDataType = $dtype;
                // SAFETY: only Polars calls this, and every expression has an input.
                unsafe { describe(inputs, slice(arguments, len), result, dtype) }
            }
        };
    };
}
pub(super) use expression;
