//! What the search for pairs and the fits of a card share: fine cuts, rows as a byte per feature,
//! and each row's odds under an additive model.

mod codes;
mod gather;
mod grid;
mod rows;

pub(crate) use codes::Codes;
pub(crate) use gather::{GatherCodes, Gathered, gather};
pub(crate) use grid::{Fineness, each_level, fine_cuts};
pub(crate) use rows::{Moments, PART, Rows, rounded};
