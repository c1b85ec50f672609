//! Engines that cut a numerical column into intervals.

pub(super) mod density;
pub(super) mod entropy;
pub(super) mod exact;
pub(super) mod greedy;
pub(super) mod quantile;
pub(super) mod spread;
