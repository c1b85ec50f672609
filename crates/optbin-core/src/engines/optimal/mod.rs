//! The default engine: the partition of highest IV under all limits at once.

mod candidates;
mod levels;
mod search;

use std::sync::Arc;

use crate::catalogue::Entry;
use crate::stages::Prefix;
use crate::{Binner, Bins, Kind, Partition, Result, TargetKind, Task};
use search::Search;

pub(super) const NUMERICAL: Entry = Entry {
    id: "optimal",
    kind: Kind::Numerical,
    mechanism: "Dynamic programme that maximises IV over its candidate cuts, under all limits at once",
    advice: "The default: the highest IV under the limits, with guards against noise",
    cost: "K·P²",
    same_as: None,
    order_dependent: false,
    settle: |_| Ok(()),
    exact: true,
    targets: &[TargetKind::Binary, TargetKind::Multiclass, TargetKind::Continuous],
    prebins: None,
    parameters: &[],
    build: |_| Ok(Arc::new(Optimal)),
};

pub(super) const CATEGORICAL: Entry = Entry {
    kind: Kind::Categorical,
    mechanism: "Pools levels too rare to rank, orders the rest by event rate, then the same programme",
    ..NUMERICAL
};

struct Optimal;

impl Binner for Optimal {
    fn partition(&self, task: &Task) -> Result<Partition> {
        if task.atoms.kind() == Kind::Categorical {
            return levels::partition(task);
        }
        let prefix = Prefix::new(task.atoms);
        let found = Search::new(task, &prefix).best(task.options.monotonic_trend)?;
        Ok(found.into_partition(Bins::Starts))
    }
}
