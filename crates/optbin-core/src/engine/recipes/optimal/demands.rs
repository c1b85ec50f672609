//! The constraints on one column, in the terms of the search.

use std::cell::Cell;

use crate::engine::Task;
use crate::engine::stages::Prefix;
use crate::options::Bound;
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{Limit, Result};

/// One demand on the bins.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Demand {
    Bound(Bound),
    /// No period may reverse two neighbours.
    Stable,
    /// A boundary that no bin may span.
    Keep(usize),
}

impl Demand {
    pub fn limit(&self) -> Limit {
        match self {
            Self::Bound(bound) => bound.limit(),
            Self::Stable => Limit::StableBy,
            Self::Keep(_) => Limit::KeepCuts,
        }
    }

    /// The demand as the user wrote it.
    pub fn shown(&self) -> String {
        match self {
            Self::Bound(bound) => bound.to_string(),
            Self::Stable | Self::Keep(_) => self.limit().to_string(),
        }
    }
}

/// The demands on one feature, the last of which yields first.
#[derive(Clone, Debug, Default)]
pub(super) struct Demands {
    pub list: Vec<Demand>,
    /// The bounds of runs that may be a bin although they are under the default size.
    pub small: Vec<[usize; 2]>,
    /// The period that last reversed two bins, which often reverses the next two as well.
    pub last_reversal: Cell<usize>,
}

impl Demands {
    /// Checks the constraints against the target, and adds stability if there are periods.
    pub fn new(task: &Task) -> Result<Self> {
        let (coding, constraints) = (task.atoms.coding(), &task.options.constraints);
        let continuous = coding.info.kind == TargetKind::Continuous;
        if constraints.objective.is_some() && !continuous {
            let kind = coding.info.kind;
            fail!(
                Option,
                "`objective` is for a continuous target; a {kind} one always maximises IV"
            );
        }
        for bound in constraints.bounds() {
            match bound {
                Bound::MinEvents(_) | Bound::MinNonEvents(_) if continuous => {
                    let name = bound.limit();
                    fail!(
                        Option,
                        "`{name}` has no meaning for a continuous target; use `bin_cutoff`"
                    )
                }
                Bound::MaxBinShare(share) if task.options.bin_cutoff > Some(share) => fail!(
                    Option,
                    "`max_bin_share` ({share}) is below `bin_cutoff`; raise one or lower the other"
                ),
                _ => {}
            }
        }
        let stable = (!coding.periods.is_empty()).then_some(Demand::Stable);
        Ok(Self::of(stable.into_iter().chain(constraints.bounds().map(Demand::Bound)).collect()))
    }

    pub fn of(list: Vec<Demand>) -> Self {
        Self { list, ..Self::default() }
    }

    pub fn gap(&self) -> f64 {
        let gap = |demand: &Demand| match demand {
            Demand::Bound(Bound::MinWoeGap(gap)) => Some(*gap),
            _ => None,
        };
        self.list.iter().find_map(gap).unwrap_or(0.0)
    }

    pub fn kept(&self) -> impl Iterator<Item = usize> {
        self.list.iter().filter_map(
            |demand| {
                if let Demand::Keep(cut) = demand { Some(*cut) } else { None }
            },
        )
    }

    pub fn tests_pairs(&self) -> bool {
        self.list
            .iter()
            .any(|demand| matches!(demand, Demand::Bound(Bound::MaxPValue { .. }) | Demand::Stable))
    }

    /// Whether the cells between two boundaries may be a bin.
    #[inline]
    pub fn allow_bin(&self, task: &Task, prefix: &Prefix, from: usize, to: usize) -> bool {
        self.list.iter().all(|demand| match *demand {
            Demand::Bound(bound) => bound
                .broken_by_bin(&task.measure, |lane| prefix.observed().lane(from, to, lane))
                .is_none(),
            Demand::Keep(cut) => cut <= from || cut >= to,
            _ => true,
        })
    }

    /// Whether the bins between three boundaries pass the tests of neighbours. With several
    /// classes, one must differ, and none may be reversed.
    pub fn allow_pair(&self, task: &Task, prefix: &Prefix, bounds: [usize; 3]) -> bool {
        let lanes = |bin: usize| move |lane| prefix.lane(bounds[bin], bounds[bin + 1], lane);
        let z = |output: usize| task.measure.z_score(lanes(0), lanes(1), output);
        let outputs = 0..task.measure.outputs();
        // Stability is first in the list, and by far the dearest to test.
        self.list.iter().rev().all(|demand| match *demand {
            // The programme itself keeps the gap in WoE, so any gap passes here.
            Demand::Bound(bound) => {
                let largest = || outputs.clone().map(|output| z(output).abs()).fold(0.0, f64::max);
                bound.broken_by_pair(|| f64::INFINITY, largest).is_none()
            }
            Demand::Stable => {
                let (periods, likely) =
                    (task.atoms.coding().periods.len(), self.last_reversal.get());
                let reversal = task.measure.reversal(lanes(0), lanes(1), periods, likely);
                reversal.inspect(|period| self.last_reversal.set(*period)).is_none()
            }
            _ => true,
        })
    }
}
