//! Where a numerical column may and must be cut.

use std::collections::BTreeMap;

use super::demands::{Demand, Demands};
use super::relax::OrderedCells;
use crate::bins::{cut_between, in_type};
use crate::data::{DataType, Value};
use crate::engine::stages::Prefix;
use crate::engine::{Bins, Partition, Task};
use crate::options::{Constraints, multiple_from};
use crate::summary::{Atoms, Probe};
use crate::util::error::fail;
use crate::util::limits::MAX_BINS;
use crate::util::messages::some_of;
use crate::util::{Finding, Limit, Result, Status};

pub(super) struct AllowedCuts {
    kept: Vec<Value>,
    step: Option<f64>,
    listed: Option<Vec<Value>>,
}

impl AllowedCuts {
    pub fn new(constraints: &Constraints) -> Result<Self> {
        let sorted = |name: Limit, cuts: &Option<Vec<Value>>| -> Result<Option<Vec<Value>>> {
            let Some(mut cuts) = cuts.clone() else { return Ok(None) };
            if let Some(cut) = cuts.iter().find(|cut| cut.as_f64().is_some_and(f64::is_infinite)) {
                fail!(
                    Option,
                    "`{name}` holds {cut}, which is not finite; the outer bins are open already"
                );
            }
            cuts.sort();
            cuts.dedup();
            Ok(Some(cuts))
        };
        let (kept, step, listed) = (
            sorted(Limit::KeepCuts, &constraints.keep_cuts)?.unwrap_or_default(),
            constraints.cut_step,
            sorted(Limit::AllowedCuts, &constraints.allowed_cuts)?,
        );
        if step.is_some() && listed.is_some() {
            fail!(
                Option,
                "`cut_step` and `allowed_cuts` both say where cuts may lie; give one of them"
            );
        }
        if kept.len() >= MAX_BINS {
            fail!(
                Limit,
                "`keep_cuts` has {} cuts, and there can be at most {MAX_BINS} bins",
                kept.len()
            );
        }
        Ok(Self { kept, step, listed })
    }

    pub fn are_round(&self) -> bool {
        self.step.is_some() || self.listed.is_some()
    }

    pub fn probes(&self, atoms: &Atoms) -> Vec<Probe> {
        let cuts = self.round_values(atoms).unwrap_or_default();
        cuts.iter()
            .chain(&self.kept)
            .filter_map(|cut| atoms.dtype().key_at_most(cut))
            .map(Probe::Edge)
            .collect()
    }

    /// The values that cuts are restricted to, in order. Of a step's multiples, those are taken
    /// that first follow each atom's greatest value, or the column's least.
    fn round_values(&self, atoms: &Atoms) -> Option<Vec<Value>> {
        let Some(step) = self.step else { return self.listed.clone() };
        let ends = [atoms.low(0)].into_iter().chain((0..atoms.len()).map(|atom| atoms.high(atom)));
        let mut multiples: Vec<f64> = ends.filter_map(|x| multiple_from(x, step)).collect();
        multiples.dedup();
        Some(multiples.into_iter().map(Value::Float).collect())
    }

    pub fn partition(&self, task: &Task, mut demands: Demands) -> Result<Partition> {
        let atoms = task.atoms;
        self.check(atoms.dtype())?;
        let order = |prefix| OrderedCells {
            task,
            prefix,
            trend: task.options.monotonic_trend,
            ranking_nats: 0.0,
        };
        let round = self.round_values(atoms);
        // The least value that falls on each boundary, with kept cuts before round ones.
        let mut values: BTreeMap<usize, &Value> = BTreeMap::new();
        for cut in self.kept.iter().chain(round.iter().flatten()) {
            let key = atoms.dtype().key_at_most(cut);
            let start = atoms.up_to_key(key);
            if (1..atoms.len()).contains(&start) && key < Some(atoms.keys()[start][0]) {
                values.entry(start).or_insert(cut);
            }
        }
        let starts: Option<Vec<usize>> = round
            .as_ref()
            .map(|_| [0].into_iter().chain(values.keys().copied()).chain([atoms.len()]).collect());
        let prefix = match &starts {
            Some(starts) => Prefix::of_groups(atoms, starts.windows(2).map(|run| run[0]..run[1])),
            None => Prefix::new(atoms),
        };
        let boundary = |start: usize| {
            starts.as_ref().map_or(start, |starts| starts.partition_point(|other| *other < start))
        };
        let kept = values.iter().filter(|(_, cut)| self.kept.contains(cut));
        demands.list.splice(..0, kept.map(|(start, _)| Demand::Keep(boundary(*start))));

        let found = order(&prefix).partition(&demands)?;
        let chosen: Vec<usize> = found
            .solution
            .cuts
            .iter()
            .map(|cut| starts.as_ref().map_or(*cut, |starts| starts[*cut]))
            .collect();
        let value = |start: &usize| match values.get(start) {
            Some(cut) => in_type(cut, atoms.dtype()),
            None => cut_between(atoms.dtype(), atoms.keys()[start - 1][1], atoms.keys()[*start][0]),
        };
        let cuts: Vec<Value> = chosen.iter().map(value).collect();
        let mut partition = found.into_partition(Bins::Starts(chosen));
        let lost = some_of(self.kept.iter().filter(|cut| !cuts.contains(cut)));
        if !lost.is_empty() {
            let note = format!(
                "keep_cuts yielded: a cut at {lost} would leave a bin empty, or break max_bins, bin_cutoff or the trend"
            );
            partition.findings.insert(0, Finding::new(Status::Yielded(Limit::KeepCuts), note));
        }
        if round.is_some() && values.is_empty() {
            let name = if self.step.is_some() { Limit::CutStep } else { Limit::AllowedCuts };
            partition.findings.push(Finding::new(
                Status::MinBinsYieldedTo(name),
                format!("{name} allows no cut between the values"),
            ));
        }
        Ok(Partition { cuts: Some(cuts), ..partition })
    }

    fn check(&self, dtype: &DataType) -> Result<()> {
        if self.step.is_some() && !dtype.is_number() {
            fail!(
                Type,
                "`cut_step` is for numbers, not a column of type {dtype}; list the cuts in `allowed_cuts`"
            );
        }
        if let Some(cut) =
            self.kept.iter().chain(self.listed.iter().flatten()).find(|cut| !dtype.takes(cut))
        {
            fail!(
                Type,
                "the cut {} is not a value of a column of type {dtype}; give it in that type",
                cut.quoted()
            );
        }
        Ok(())
    }
}
