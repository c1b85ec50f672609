//! What a modeller does with fitted bins: edits, screening, gains and monitoring.

mod edit;
mod gains;
mod monitor;
mod screen;

pub use gains::Gain;
pub use monitor::{BinInPeriod, BinShift, Period, Shift, Stability};
pub use screen::{Criteria, NoiseLimit, Verdict};
