//! Steps that engines share. An engine outside this crate may use them too.
//!
//! A [`recipe`] cuts a column into [`prebins`], or starts from its levels, and takes the resulting
//! [`Draft`] through stages that merge by [`costs`] and repair the [`trend`].

mod chain;
pub mod contingency;
pub mod costs;
pub mod credibility;
mod curvature;
mod divergence;
mod draft;
mod exact;
pub mod gains;
mod merge;
pub(crate) mod objective;
mod pools;
pub mod prebins;
mod prefix;
pub mod programme;
pub mod recipe;
pub(crate) mod refined_tiling;
pub(crate) mod tiling;
pub mod trend;

pub use divergence::Divergence;
pub use draft::{Draft, Part, Scale, lowest};
pub use merge::{ALL_PAIRS, Pick};
pub use prebins::Span;
pub(crate) use prefix::first;
pub use prefix::{Prefix, Totals, Written};
