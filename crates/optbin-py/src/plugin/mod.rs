//! The Polars expressions. `optbin._plugin` writes their arguments.

mod apply;
mod cache;
mod fit;
mod notices;
mod table;

use polars::prelude::*;
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowDataType;

/// A series' chunks in their Arrow layout, kept alive while the core borrows them.
struct Chunks {
    name: String,
    dtype: ArrowDataType,
    arrays: Vec<Box<dyn Array>>,
}

impl Chunks {
    fn new(series: &Series) -> Self {
        let level = CompatLevel::newest();
        Self {
            name: series.name().to_string(),
            dtype: series.dtype().to_arrow(level),
            arrays: (0..series.n_chunks()).map(|at| series.to_arrow(at, level)).collect(),
        }
    }

    fn column(&self) -> optbin_core::Column<'_> {
        crate::arrow::column(&self.dtype, &self.arrays)
    }
}

/// The message crosses to Polars as a C string, which can't hold a NUL.
fn failure(error: impl ToString) -> PolarsError {
    PolarsError::ComputeError(error.to_string().replace('\0', "\\0").into())
}
