//! A table of rows, which lies in memory, is read in batches, or is spread over a cluster.

use std::ops::ControlFlow;

use crate::data::{Chunk, Column, DataType, Values};
use crate::model::pick_columns;
use crate::target::{Outcome, WeightType};
use crate::util::{Result, Watch};

/// The target, the weights or the periods of a table.
#[derive(Clone)]
pub struct Role<'a> {
    /// The name of its column, or `None` for values that are no column of the user's data.
    pub name: Option<String>,
    /// Its values.
    pub values: Column<'a>,
}

/// Named columns, with what is known of each row's outcome.
///
/// ```
/// use optbin_core::{Column, Table};
///
/// let (age, defaulted) = ([25, 40, 61], [true, false, false]);
/// let table = Table::new(&[("age", Column::from(&age))]).with_target("defaulted", &defaulted);
/// # drop(table);
/// ```
#[derive(Clone)]
pub struct Table<'a> {
    pub(crate) columns: Vec<(String, Column<'a>)>,
    /// The target, the weights and the periods.
    pub(crate) roles: [Option<Role<'a>>; 3],
    /// What the weights stand for, if not what they did in the model's fit.
    pub(crate) weight_type: Option<WeightType>,
    pub(crate) clusters: Option<(String, Column<'a>)>,
    pub(crate) source: Source<'a>,
    pub(crate) watch: &'a Watch<'a>,
}

/// Where a table's rows are. Unless they are in memory, its columns only give their types.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// In the table's own columns.
    Memory,
    /// In batches that this process reads.
    Batches(&'a dyn Batches),
    /// On other machines.
    Cluster(&'a dyn Cluster),
}

/// One reading of a table.
pub struct Scan<'s> {
    /// The columns that each batch must bring, in this order.
    pub columns: &'s [String],
    /// What to call the reading in a report of progress.
    pub step: &'s str,
    /// The number of rows, if an earlier reading has counted them.
    pub rows: Option<u64>,
    /// How many rows are enough, if not all are needed. They should come from all over the table.
    pub sample: Option<usize>,
}

/// Rows that can be read, any number of times, a batch at a time.
pub trait Batches: Sync {
    /// Passes each batch to `add`, until that asks to stop.
    ///
    /// # Errors
    /// If the rows can't be read, or `add` fails.
    fn read(
        &self,
        scan: &Scan,
        add: &mut (dyn FnMut(&[Column]) -> Result<ControlFlow<()>> + Send),
    ) -> Result<()>;
}

/// Rows on other machines.
pub trait Cluster: Sync {
    /// Has each machine pass `job` and its rows to `work`, and combines their results by `merge`.
    /// Both functions are in the `remote` layer.
    ///
    /// # Errors
    /// If any machine fails.
    fn run(&self, scan: &Scan, job: &[u8]) -> Result<Vec<u8>>;
}

const ROLES: [&str; 3] = ["target", "weights", "periods"];
static IDLE: Watch = Watch::idle();

impl<'a> Table<'a> {
    /// A table of these columns, with no outcome.
    pub fn new(columns: &[(impl AsRef<str>, Column<'a>)]) -> Self {
        let owned = columns.iter().map(|(name, column)| (name.as_ref().to_owned(), column.clone()));
        Self::from_parts(owned.collect(), [None, None, None], Source::Memory)
    }

    /// A table of any source. `roles` are the target, the weights and the periods.
    #[doc(hidden)]
    pub fn from_parts(
        columns: Vec<(String, Column<'a>)>,
        roles: [Option<Role<'a>>; 3],
        source: Source<'a>,
    ) -> Self {
        Self { columns, roles, weight_type: None, clusters: None, source, watch: &IDLE }
    }

    /// Adds each row's target.
    #[must_use]
    pub fn with_target(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        self.with_role(0, name, values.into())
    }

    /// Adds each row's weight.
    #[must_use]
    pub fn weighted(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        self.with_role(1, name, values.into())
    }

    /// Says what the weights stand for, in place of what a model remembers.
    #[must_use]
    pub fn with_weight_type(self, weight_type: WeightType) -> Self {
        Self { weight_type: Some(weight_type), ..self }
    }

    /// Adds each row's cluster, such as its customer. Screening and the errors of a card then
    /// allow for the rows of one cluster being alike.
    #[must_use]
    pub fn clustered(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        Self { clusters: Some((name.to_owned(), values.into())), ..self }
    }

    /// Adds each row's period.
    #[must_use]
    pub fn by_period(self, name: &str, values: impl Into<Column<'a>>) -> Self {
        self.with_role(2, name, values.into())
    }

    /// Lets `watch` follow and stop whatever reads the table.
    #[must_use]
    pub fn watched(self, watch: &'a Watch<'a>) -> Self {
        Self { watch, ..self }
    }

    fn with_role(mut self, at: usize, name: &str, values: Column<'a>) -> Self {
        self.roles[at] = Some(Role { name: Some(name.to_owned()), values });
        self
    }

    pub(crate) fn target(&self) -> Option<&Role<'a>> {
        self.roles[0].as_ref()
    }

    pub(crate) fn weights(&self) -> Option<&Role<'a>> {
        self.roles[1].as_ref()
    }

    pub(crate) fn periods(&self) -> Option<&Role<'a>> {
        self.roles[2].as_ref()
    }

    /// The same rows with their weights alone, for counts that need no outcome.
    pub(crate) fn without_outcome(&self) -> Self {
        Self { roles: [None, self.weights().cloned(), None], ..self.clone() }
    }

    /// What messages call the target, the weights and the periods, where there are any.
    pub(crate) fn role_names(&self) -> [Option<String>; 3] {
        let name = |at: usize| Some(self.roles[at].as_ref()?.name.as_deref().unwrap_or(ROLES[at]));
        [0, 1, 2].map(|at| name(at).map(str::to_owned))
    }

    /// The columns of some features. They hold no rows unless the table is in memory.
    pub(crate) fn pick(&self, features: &[impl AsRef<str>]) -> Result<Vec<Column<'_>>> {
        pick_columns(&self.columns, features)
    }
}

/// The outcome of `rows` rows, from a column for each role that has a name. Rows with no target
/// count as non-events.
pub(super) fn outcome<'c>(
    names: &[Option<String>; 3],
    mut columns: impl Iterator<Item = Column<'c>>,
    rows: usize,
) -> Outcome<'c> {
    let [target, weights, periods] =
        names.each_ref().map(|name| Some((name.clone()?, columns.next()?)));
    let target = target.unwrap_or_else(|| {
        let chunk = Chunk { step: 0, ..Chunk::new(Values::Bool(&[false]), rows) };
        (String::new(), Column::trusted(DataType::Bool, vec![chunk]))
    });
    Outcome { target, weights, periods }
}
