//! What every layer uses: errors, findings, limits and threads.

mod choices;
pub mod error;
mod finding;
pub mod huge_pages;
pub mod limits;
pub mod messages;
pub mod simd;
pub mod threads;
mod watch;

pub(crate) use choices::choices;
pub use error::{Error, ErrorKind, Result};
pub use finding::{Finding, Limit, Screened, SkipReason, Status};
pub use watch::Watch;
