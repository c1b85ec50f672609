//! What a user may demand of single bins and of neighbours, beyond the shared limits.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::catalogue::Params;
use crate::error::fail;
use crate::stages::{NOISE_Z, Prefix};
use crate::{Result, TargetKind, Task};

/// One demand.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Constraint {
    MinEvents(f64),
    MinNonEvents(f64),
    MaxBinShare(f64),
    MinWoeGap(f64),
    /// The p-value, and the z that it takes.
    MaxPValue(f64, f64),
    Stable,
    /// A boundary that no bin may span.
    Keep(usize),
}

impl Constraint {
    pub fn name(&self) -> &'static str {
        match self {
            Self::MinEvents(_) => "min_events",
            Self::MinNonEvents(_) => "min_non_events",
            Self::MaxBinShare(_) => "max_bin_share",
            Self::MinWoeGap(_) => "min_woe_gap",
            Self::MaxPValue(..) => "max_p_value",
            Self::Stable => "stable_by",
            Self::Keep(_) => "keep_cuts",
        }
    }

    /// The constraint as the user wrote it.
    pub fn shown(&self) -> String {
        match self {
            Self::MinEvents(x)
            | Self::MinNonEvents(x)
            | Self::MaxBinShare(x)
            | Self::MinWoeGap(x)
            | Self::MaxPValue(x, _) => {
                format!("{}={x}", self.name())
            }
            Self::Stable | Self::Keep(_) => self.name().to_owned(),
        }
    }
}

/// The demands on one feature, the last of which yields first.
#[derive(Clone, Debug, Default)]
pub(super) struct Constraints {
    pub list: Vec<Constraint>,
    /// For a continuous target, whether to maximise the variance explained; `None` if unsaid.
    pub by_variance: Option<bool>,
}

impl Constraints {
    pub fn new(params: &Params) -> Self {
        let z = |p: f64| -Normal::standard().inverse_cdf(p / 2.0);
        let list = [
            params.number("min_events").map(Constraint::MinEvents),
            params.number("min_non_events").map(Constraint::MinNonEvents),
            params.number("min_woe_gap").map(Constraint::MinWoeGap),
            params.number("max_p_value").map(|p| Constraint::MaxPValue(p, z(p))),
            params.number("max_bin_share").map(Constraint::MaxBinShare),
        ];
        Self {
            list: list.into_iter().flatten().collect(),
            by_variance: params.word("objective").map(|word| word == "variance"),
        }
    }

    /// Checks the demands against the target, and adds stability if there are periods.
    pub fn for_task(&self, task: &Task) -> Result<Self> {
        let coding = task.atoms.coding();
        let continuous = coding.info.kind == TargetKind::Continuous;
        if self.by_variance.is_some() && !continuous {
            fail!(
                Option,
                "`objective` is for a continuous target; a {} one always maximises IV",
                coding.info.kind
            );
        }
        for constraint in &self.list {
            match *constraint {
                Constraint::MinEvents(_) | Constraint::MinNonEvents(_) if continuous => {
                    fail!(
                        Option,
                        "`{}` has no meaning for a continuous target; use `bin_cutoff`",
                        constraint.name()
                    )
                }
                Constraint::MaxBinShare(share)
                    if task.options.bin_cutoff.is_some_and(|cutoff| cutoff > share) =>
                {
                    fail!(
                        Option,
                        "`max_bin_share` ({share}) is below `bin_cutoff`; raise one or lower the other"
                    )
                }
                _ => {}
            }
        }
        let mut constraints = self.clone();
        constraints.list.splice(..0, (!coding.periods.is_empty()).then_some(Constraint::Stable));
        Ok(constraints)
    }

    pub fn gap(&self) -> f64 {
        let gap = |constraint: &Constraint| {
            if let Constraint::MinWoeGap(gap) = constraint { Some(*gap) } else { None }
        };
        self.list.iter().find_map(gap).unwrap_or(0.0)
    }

    pub fn kept(&self) -> impl Iterator<Item = usize> {
        self.list.iter().filter_map(|constraint| {
            if let Constraint::Keep(cut) = constraint { Some(*cut) } else { None }
        })
    }

    pub fn tests_pairs(&self) -> bool {
        self.list
            .iter()
            .any(|constraint| matches!(constraint, Constraint::MaxPValue(..) | Constraint::Stable))
    }

    /// Whether the cells between two boundaries may be a bin. With several classes, each must
    /// have its events and non-events.
    #[inline]
    pub fn allow_bin(&self, task: &Task, prefix: &Prefix, from: usize, to: usize) -> bool {
        let measure = &task.measure;
        let enough = |least: f64, side: fn((f64, f64)) -> f64| {
            prefix.with_lanes(from, to, |lanes| {
                (0..measure.outputs())
                    .all(|output| side(measure.sides(lanes, output)) >= least * (1.0 - 1e-12))
            })
        };
        self.list.iter().all(|constraint| match *constraint {
            Constraint::MinEvents(least) => enough(least, |(events, _)| events),
            Constraint::MinNonEvents(least) => enough(least, |(_, non_events)| non_events),
            Constraint::MaxBinShare(share) => {
                prefix.rows(from, to) <= share * task.rows * (1.0 + 1e-12)
            }
            Constraint::Keep(cut) => cut <= from || cut >= to,
            _ => true,
        })
    }

    /// Whether the bins between three boundaries pass the tests of neighbours. With several
    /// classes, one must differ, and none may be reversed.
    pub fn allow_pair(&self, task: &Task, prefix: &Prefix, bounds: [usize; 3]) -> bool {
        let z = |output: usize, block: usize| z_score(task, prefix, bounds, output, block);
        let outputs = 0..task.measure.outputs();
        self.list.iter().all(|constraint| match *constraint {
            Constraint::MaxPValue(_, least) => {
                outputs.clone().any(|output| z(output, 0).abs() >= least)
            }
            Constraint::Stable => outputs.clone().all(|output| {
                let direction = z(output, 0).signum();
                let binary = task.atoms.coding().info.kind == TargetKind::Binary;
                // Most periods follow the direction, which takes no division to see.
                let follows = |period: usize| {
                    let lane = |bin: usize, class| {
                        prefix.lane(bounds[bin], bounds[bin + 1], 2 * period + class)
                    };
                    binary && direction * (lane(1, 1) * lane(0, 0) - lane(0, 1) * lane(1, 0)) >= 0.0
                };
                (1..=task.atoms.coding().periods.len())
                    .all(|period| follows(period) || direction * z(output, period) >= -NOISE_Z)
            }),
            _ => true,
        })
    }
}

/// The standard errors by which the second bin exceeds the first, in all rows (block 0) or in one
/// period.
#[inline]
fn z_score(
    task: &Task,
    prefix: &Prefix,
    [from, middle, to]: [usize; 3],
    output: usize,
    block: usize,
) -> f64 {
    let target = &task.atoms.coding().info;
    let lane = |from, to, lane: usize| prefix.lane(from, to, block * target.lanes() + lane);
    target.z_score(|at| lane(from, middle, at), |at| lane(middle, to, at), output)
}
