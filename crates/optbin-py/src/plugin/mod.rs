//! The Polars expressions. `optbin._backends.plugin` writes their arguments.

mod abi;
mod apply;
mod cache;
mod fit;
mod notices;
mod output;

/// A failure is a message, which Polars raises as a `ComputeError`.
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
