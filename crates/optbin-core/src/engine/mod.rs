//! Engines, which choose a partition of a summary's atoms.

mod binner;
pub mod catalogue;
pub(crate) mod recipes;
mod settings;
pub mod stages;

pub use binner::{Binner, Bins, Partition, Task};
pub(crate) use settings::Scope;
pub use settings::Settings;
