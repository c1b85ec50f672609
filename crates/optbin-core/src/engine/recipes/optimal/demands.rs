//! The constraints on one column, in the terms of the search.

use std::cell::Cell;

use crate::engine::Task;
use crate::engine::stages::Prefix;
use crate::options::{Bound, PeriodRules};
use crate::util::error::fail;
use crate::util::{Limit, Result};

/// One demand on the bins.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Demand {
    Bound(Bound),
    /// What each period demands.
    Stable(PeriodRules),
    /// A boundary that no bin may span.
    Keep(usize),
}

impl Demand {
    pub fn limit(&self) -> Limit {
        match self {
            Self::Bound(bound) => bound.limit(),
            Self::Stable(_) => Limit::StableBy,
            Self::Keep(_) => Limit::KeepCuts,
        }
    }

    /// The demand as the user wrote it.
    pub fn shown(&self) -> String {
        match self {
            Self::Bound(bound) => bound.to_string(),
            Self::Stable(_) | Self::Keep(_) => self.limit().to_string(),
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
        constraints.check_target(coding.info.kind)?;
        if let Some(share) =
            constraints.max_bin_share.filter(|share| task.options.bin_cutoff > Some(*share))
        {
            fail!(
                Option,
                "`max_bin_share` ({share}) is below `bin_cutoff`; raise one or lower the other"
            );
        }
        let stable =
            PeriodRules::new(task.options, &coding.info, &task.summary.total).map(Demand::Stable);
        if stable.is_none() && constraints.strict == Some(true) {
            fail!(Option, "`strict` is about periods; name their column with stable_by=");
        }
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
        self.list.iter().any(|demand| {
            matches!(demand, Demand::Bound(Bound::MaxPValue { .. }) | Demand::Stable(_))
        })
    }

    /// Whether the cells between two boundaries may be a bin.
    #[inline]
    pub fn allow_bin(&self, task: &Task, prefix: &Prefix, from: usize, to: usize) -> bool {
        self.list.iter().all(|demand| match *demand {
            Demand::Bound(bound) => bound
                .broken_by_bin(&task.measure, |lane| prefix.observed().lane(from, to, lane))
                .is_none(),
            Demand::Keep(cut) => cut <= from || cut >= to,
            Demand::Stable(ref rules) => {
                let is_lone = from == 0 && to == prefix.len();
                is_lone
                    || rules.wrong_size(&task.measure, |lane| prefix.lane(from, to, lane)).is_none()
            }
        })
    }

    /// Whether the bins between three boundaries pass the tests of neighbours. With several
    /// classes, one must differ, and none may be reversed.
    pub fn allow_neighbours(&self, task: &Task, prefix: &Prefix, bounds: [usize; 3]) -> bool {
        let lanes = |bin: usize| move |lane| prefix.lane(bounds[bin], bounds[bin + 1], lane);
        // Stability is first in the list, and by far the dearest to test.
        self.list.iter().rev().all(|demand| match *demand {
            // The programme itself keeps the gap in WoE, so any gap passes here.
            Demand::Bound(bound) => {
                let largest = || task.measure.largest_z(lanes(0), lanes(1));
                bound.broken_by_neighbours(|| f64::INFINITY, largest).is_none()
            }
            Demand::Stable(ref rules) => {
                let reversal =
                    rules.reversal(&task.measure, lanes(0), lanes(1), self.last_reversal.get());
                reversal.inspect(|period| self.last_reversal.set(*period)).is_none()
            }
            _ => true,
        })
    }
}
