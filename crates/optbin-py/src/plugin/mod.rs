//! The Polars expressions. `optbin._plugin` writes their arguments.

mod apply;
mod cache;
mod entry;
mod fit;
mod notices;
mod table;

use polars::prelude::PolarsError;

/// The message crosses to Polars as a C string, which can't hold a NUL.
fn failure(error: impl ToString) -> PolarsError {
    PolarsError::ComputeError(error.to_string().replace('\0', "\\0").into())
}
