//! Fits a table wherever it lies, and runs jobs for another process.

mod fingerprint;
mod fit;
mod numbers_as_text;
mod passes;
mod remote;
mod sample;

pub use remote::{merge, work};
