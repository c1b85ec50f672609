//! Borrowed columns, their types and values, and the readers that turn rows into keys and codes.

mod column;
mod dtype;
mod interner;
pub(crate) mod keys;
pub(crate) mod levels;
pub(crate) mod number_text;
mod scalar;
pub(crate) mod spelling;
mod validate;
mod value;

pub(crate) use column::{BLOCK, Piece};
pub use column::{Bits, Chunk, Column, TextByRow, Values};
pub use dtype::{DataType, Kind, TimeUnit};
pub use scalar::Scalar;
pub(crate) use value::{NANOS_PER_DAY, shown};
pub use value::{Value, Zone};
