//! Engines that group the levels of a categorical column.

pub(super) mod annealing;
pub(super) mod exact;
pub(super) mod greedy;
pub(super) mod sketch;
