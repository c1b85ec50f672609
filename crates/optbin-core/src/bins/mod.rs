//! From a value to its slot, with no counts or WoE.
//!
//! A [`BinMap`] places the values of one column, and a [`TermMap`] those of one column or two.
//! A [`Sweep`] is the one threaded look-up of many rows.

mod branches;
mod cuts;
mod foreign;
mod intervals;
mod labels;
mod locator;
mod map;
mod pair_map;
mod rule;
mod sweep;
mod term_map;
mod unseen;

pub use branches::{Branch, Test};
pub(crate) use cuts::{cut_between, in_type};
use locator::Locator;
pub use map::{BinKind, BinMap, Fallback, Place};
pub use pair_map::{Axis, PairMap};
pub use rule::Rule;
pub(crate) use sweep::{Cursor, Sweep, Tile};
pub use term_map::{TermMap, TermMaps};
pub(crate) use unseen::UnseenRows;
pub use unseen::UnseenValues;
