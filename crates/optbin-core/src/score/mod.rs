//! The scorer: the one description of what a model or a card gives for a row.
//!
//! Tables, single rows and the Polars plugin all evaluate it here. SQL and Spark print the
//! branches of its maps.

mod evaluate;
mod reasons;
mod scorer;

pub use reasons::{Ranks, Reason};
pub use scorer::{Link, Scorer, Term, Total, ValueType};
