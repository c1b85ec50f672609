//! Python's values as the core's, and back.

pub mod arguments;
pub mod arrow;
pub mod cells;
pub mod errors;
pub mod input;
pub mod objects;
pub mod progress;
pub mod sources;
pub mod strided;
pub mod table;
pub mod transpose;
