//! Steps that engines share. An engine outside this crate may use them too.

mod prefix;
pub mod programme;

pub use prefix::Prefix;
