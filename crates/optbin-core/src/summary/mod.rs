//! Reduces a column to ordered atoms with exact counts.
//!
//! Rows are read in passes. Each [`Pass`] gives an [`Accumulator`] for any share of the rows, and
//! their [`Partial`] results merge exactly, so threads, batches and partitions agree. How the
//! passes are laid out is a guess from a sample and affects only their number: the atoms that an
//! engine relies on depend on the set of rows alone.

mod atoms;
mod buckets;
mod cells;
mod distinct;
mod fine;
mod layout;
mod levels;
mod moments;
mod pass;
mod refine;
mod sketch;
mod sorted_rows;
mod summariser;

pub use atoms::{Atoms, Summary};
pub(crate) use distinct::too_many_values;
pub use moments::Moments;
pub use pass::{Accumulator, Partial, Pass};
pub use sketch::Sketch;
pub(crate) use summariser::{Budget, Summariser};
pub use summariser::{Detail, Probe};
