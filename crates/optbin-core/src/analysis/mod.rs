//! What a modeller does with fitted bins: edits, screening, gains and monitoring.

mod edit;
mod gains;
mod monitor;
mod screen;

pub(crate) use edit::logged;
pub use gains::Gain;
pub use monitor::{BinInPeriod, BinShift, Period, Shift, Stability};
pub(crate) use screen::inflation_in;
pub use screen::{Correlations, Criteria, NoiseLimit, Verdict};
