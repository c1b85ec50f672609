//! The one protocol for a pass over a table, which threads, batches and clusters all drive.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::Column;
use crate::target::Target;
use crate::util::error::fail;
use crate::util::{Error, ErrorKind, Result};

/// What to take from one reading of a table.
///
/// Whoever holds some of the rows feeds them to a state, batch by batch. The results of any parts
/// of the table merge in any order. Jobs and results can be sent to another process; a new job
/// needs a line in `remote` for that.
pub(crate) trait Job: Serialize + DeserializeOwned + Sync {
    /// What another process knows the job by.
    const NAME: &str;
    /// What it has gathered from the batches so far.
    type State<'j>: Send
    where
        Self: 'j;
    /// What it found in some of the rows. It must not grow with their number.
    type Output: Serialize + DeserializeOwned;

    /// The columns that each batch must bring.
    fn features(&self) -> &[String];

    /// How many rows are enough, if it does not need them all.
    fn sample_size(&self) -> Option<usize> {
        None
    }

    fn start(&self) -> Self::State<'_>;

    /// Takes in one batch, whose columns are as long as its target.
    fn add<'j>(
        &'j self,
        state: &mut Self::State<'j>,
        columns: &[Column],
        target: &Target,
    ) -> Result<()>;

    /// Whether further rows can't change the result.
    fn is_spent(_state: &Self::State<'_>) -> bool {
        false
    }

    fn finish<'j>(&'j self, state: Self::State<'j>) -> Result<Self::Output>;

    fn merge(&self, a: Self::Output, b: Self::Output) -> Result<Self::Output>;
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A job or a result, as bytes for another process.
pub(crate) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, value)).map_err(unreadable)
}

/// Reads what [`pack`] wrote, or the first fields of it.
pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (version, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(unreadable)?;
    if version != VERSION {
        fail!(
            Data,
            "optbin {version} and {VERSION} meet in one job; install one release on the driver \
             and on every executor"
        );
    }
    postcard::from_bytes(rest).map_err(unreadable)
}

fn unreadable(error: postcard::Error) -> Error {
    Error::new(ErrorKind::Data, format!("counts can't be passed between processes: {error}"))
}
