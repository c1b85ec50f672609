//! Borrowed columns, their types and values, and the readers that turn rows into keys and codes.

mod column;
mod dtype;
mod interner;
pub(crate) mod keys;
pub(crate) mod levels;
mod scalar;
pub(crate) mod spelling;
mod validate;
mod value;

pub(crate) use column::{BLOCK, Piece};
pub use column::{Bits, Chunk, Column, TextByRow, Values};
pub use dtype::{DataType, Kind, TimeUnit};
pub use scalar::Scalar;
pub use value::{Value, Zone};
