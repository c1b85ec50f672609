//! Reads rows again: tables wherever they lie, the jobs that pass over them, and recounts.

mod clusters;
mod coded;
mod job;
mod recount;
mod table;

pub(crate) use clusters::Clusters;
pub(crate) use coded::{CodedTable, FirstLook, Order, changed};
pub(crate) use job::{Job, pack, unpack};
pub(crate) use recount::{CountSlots, Recount};
pub use table::{Batches, Cluster, Role, Scan, Source, Table};
