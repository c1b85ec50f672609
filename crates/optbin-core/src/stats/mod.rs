//! The statistics that the other layers report and choose by. Each is defined here and nowhere else.

mod beta;
mod counts;
mod difference;
pub(crate) mod logistic;
pub(crate) mod psi;
pub(crate) mod ranking;
pub(crate) mod tally;
mod woe;

pub(crate) use beta::{BetaPrior, Posterior};
pub use counts::Counts;
pub(crate) use difference::{
    EVIDENCE_NATS, NOISE_Z, critical_z, normal_quantile, two_sided_p, upper_tail,
};
pub(crate) use psi::Shares;
pub use psi::ShiftSize;
pub use ranking::Discrimination;
pub(crate) use tally::Tally;
pub use woe::{Evidence, Measure};
