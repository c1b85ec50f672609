//! The default engine: the partition of highest IV under all limits at once.

mod allowed_cuts;
mod candidates;
mod constraints;
mod curve;
mod levels;
mod parameters;
mod relax;
mod scoring;
mod search;

use std::sync::Arc;

use crate::catalogue::{Entry, Params};
use crate::{Binner, Kind, Partition, Probe, Result, TargetKind, Task, Value};
use allowed_cuts::AllowedCuts;
use constraints::Constraints;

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
    parameters: parameters::NUMERICAL,
    build,
};

pub(super) const CATEGORICAL: Entry = Entry {
    kind: Kind::Categorical,
    mechanism: "Pools levels too rare to rank, orders the rest by event rate, then the same programme",
    parameters: parameters::CATEGORICAL,
    ..NUMERICAL
};

struct Optimal {
    constraints: Constraints,
    cuts: AllowedCuts,
    level_order: Option<Vec<Value>>,
}

fn build(params: &Params) -> Result<Arc<dyn Binner>> {
    let (constraints, cuts) = (Constraints::new(params), AllowedCuts::new(params)?);
    Ok(Arc::new(Optimal { constraints, cuts, level_order: params.values("level_order") }))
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
        let constraints = self.constraints.for_task(task)?;
        match (task.atoms.kind(), &self.level_order) {
            (Kind::Numerical, _) => self.cuts.partition(task, constraints),
            (Kind::Categorical, Some(order)) => levels::in_given_order(task, constraints, order),
            (Kind::Categorical, None) => levels::by_rate(task, &constraints),
        }
    }
}
