//! Scorecards: fitting one, scaling it to points, scoring with it and validating it.

mod card;
mod distribution;
mod fit;
mod joint;
mod outcomes;
mod pivot;
mod reasons;
mod regression;
mod rounding;
mod scaling;
mod scoring;
pub mod validation;

pub(crate) use crate::additive::GatherCodes;
pub use card::{CardParts, CardTerm, DropReason, Dropped, Method, Scorecard, Step};
pub(crate) use distribution::CountScores;
pub use distribution::Distribution;
pub use fit::CardOptions;
pub(crate) use joint::SumMoments;
pub use joint::{JointFit, JointOptions, JointTerm, ShapePoint};
pub use reasons::{Baseline, ReasonRules};
pub(crate) use regression::NewtonStep;
pub use regression::{Estimate, Regression, SelectionRules, Stepwise, WrongSign};
pub use scaling::Scaling;
pub use scoring::CardOutput;
