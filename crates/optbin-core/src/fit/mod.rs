//! Fits one column, or every column of a table, that lies in memory.

mod binary_cut;
mod choose;
mod copies;
pub(crate) mod misread;
mod plan;
mod request;
mod study;

pub use binary_cut::{Breaks, binary_cut};
pub(crate) use copies::copy_of;
pub(crate) use plan::Plan;
pub use request::Request;
pub(crate) use study::same_length;
pub use study::{Study, fit};
