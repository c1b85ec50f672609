//! Scorecards: fitting one, scaling it to points, scoring with it and validating it.

mod card;
mod deploy;
mod distribution;
mod fit;
mod grades;
mod joint;
mod outcomes;
mod pivot;
mod profile;
mod reasons;
mod regression;
mod rounding;
mod scaling;
mod scoring;
pub mod validation;

pub(crate) use crate::additive::GatherCodes;
pub use card::{CardParts, CardTerm, DropReason, Dropped, Method, Scorecard, Step};
pub use deploy::{
    Calibration, CardAction, CardEdit, Counterfactuals, Direction, Import, Inference, Inferred,
    PointsRow, Side,
};
pub use distribution::Distribution;
pub use fit::CardOptions;
pub use grades::Grade;
pub(crate) use joint::SumMoments;
pub use joint::{JointFit, JointOptions, JointTerm, ShapePoint};
pub(crate) use profile::CountProfile;
pub use profile::Profile;
pub use reasons::{Baseline, ReasonRules};
pub(crate) use regression::NewtonStep;
pub use regression::{Estimate, Regression, SelectionRules, Stepwise, WrongSign};
pub use scaling::Scaling;
pub use scoring::CardOutput;
