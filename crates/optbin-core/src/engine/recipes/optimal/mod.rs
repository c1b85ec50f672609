//! The default engine: the partition of highest IV under all limits at once.

mod allowed_cuts;
mod candidates;
mod curve;
mod demands;
mod levels;
mod plain_iv;
mod relax;
mod scoring;
mod search;
mod small_groups;

use std::sync::Arc;

use crate::data::Kind;
use crate::engine::catalogue::{Entry, Params};
use crate::engine::{Binner, Partition, Task};
use crate::summary::Probe;
use crate::target::TargetKind;
use crate::util::Result;
use allowed_cuts::AllowedCuts;
use demands::Demands;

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
    constrained: true,
    parameters: &[],
    build,
};

pub(super) const CATEGORICAL: Entry = Entry {
    kind: Kind::Categorical,
    mechanism: "Orders levels by their event rate, shrunk if they are many, then the same programme",
    ..NUMERICAL
};

struct Optimal {
    cuts: AllowedCuts,
}

fn build(params: &Params) -> Result<Arc<dyn Binner>> {
    Ok(Arc::new(Optimal { cuts: AllowedCuts::new(&params.options().constraints)? }))
}

impl Binner for Optimal {
    fn probes(&self, task: &Task) -> Vec<Probe> {
        let mut probes = self.cuts.probes(task.atoms);
        if !self.cuts.are_round() {
            probes.extend(candidates::worth_opening(task).into_iter().map(Probe::Open));
        }
        probes
    }

    fn heeds_periods(&self) -> bool {
        true
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let demands = Demands::new(task)?;
        match (task.atoms.kind(), &task.options.constraints.level_order) {
            (Kind::Numerical, _) => self.cuts.partition(task, demands),
            (Kind::Categorical, Some(order)) => levels::in_given_order(task, demands, order),
            (Kind::Categorical, None) => levels::by_rate(task, &demands),
        }
    }
}
