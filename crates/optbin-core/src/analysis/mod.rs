//! What a modeller does with fitted bins: edits, screening, gains and monitoring.

mod edit;
mod gains;
mod monitor;
mod screen;

pub use gains::Gain;
pub use monitor::{BinInPeriod, BinShift, Period, Shift, Stability};
pub(crate) use screen::inflation;
pub use screen::{Criteria, NoiseLimit, Verdict};
