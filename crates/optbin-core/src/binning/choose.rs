//! Asks an engine for a partition, verifies it and records it.

use super::{Binning, Finding, Record, Reserved, Rule, cut_between};
use crate::error::fail;
use crate::summary::{Counts, Summary};
use crate::wording::counted;
use crate::{Bins, Kind, Missing, Partition, Result, Settings, Task, Trend, Value, Watch};

impl Binning {
    pub(crate) fn choose(
        name: &str,
        mut summary: Summary,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<Self> {
        let options = settings.options();
        if !summary.atoms.coding().periods.is_empty() && !settings.binner().heeds_periods() {
            fail!(
                Option,
                "`{}` can't keep bins stable over periods; use `optimal`, or leave stable_by= out",
                options.algorithm
            );
        }
        let misread = crate::misread::check(name, &summary.atoms, settings.takes_any_text())?;
        let task = Task::new(&summary, options, watch);
        let mut partition = match (task.atoms.len(), task.atoms.kind()) {
            (2.., _) => settings.binner().partition(&task)?,
            (_, Kind::Numerical) => Bins::Starts(Vec::new()).into(),
            (atoms, Kind::Categorical) => Bins::Groups(vec![vec![0]; atoms]).into(),
        };
        verify_cover(&task, &partition)?;
        if let (Bins::Groups(groups), false) = (&mut partition.bins, partition.ordered) {
            list_by_woe(&task, groups);
        }
        let regular = counts_per_bin(&task, &partition.bins);
        verify_limits(&task, &partition, &regular)?;
        let mut findings: Vec<Finding> = lack_of_bins(&task, regular.len()).into_iter().collect();
        // An engine's own status says more than that the bins are few.
        let engine_first = if partition.findings.iter().any(|finding| finding.status.is_some()) {
            0
        } else {
            findings.len()
        };
        findings.splice(engine_first..engine_first, partition.findings);
        findings.extend(misread);

        let atoms = &mut summary.atoms;
        let rule = match partition.bins {
            Bins::Starts(starts) => {
                let cut = |start: &usize| {
                    cut_between(atoms.dtype(), atoms.keys()[start - 1][1], atoms.keys()[*start][0])
                };
                Rule::Cuts(partition.cuts.unwrap_or_else(|| starts.iter().map(cut).collect()))
            }
            Bins::Groups(groups) => {
                let mut levels = atoms.take_levels();
                let mut take =
                    |atom: &usize| std::mem::replace(&mut levels[*atom], Value::Bool(false));
                Rule::Groups(
                    groups.iter().map(|group| group.iter().map(&mut take).collect()).collect(),
                )
            }
        };
        let target = atoms.coding().info.clone();
        let reserved = Reserved::list(summary.reserved, &target, options.missing);
        let (feature, dtype, options) =
            (name.to_owned(), settings.dtype().clone(), options.clone());
        Self::assemble(Record {
            feature,
            dtype,
            target,
            options,
            rule,
            regular,
            reserved,
            woe: Vec::new(),
            findings,
            edits: Vec::new(),
        })
    }
}

impl Reserved {
    /// The entries for a summary's missing and special rows: those that training saw, and the
    /// missing one also where a policy fixes its WoE.
    pub(crate) fn list(
        counts: Vec<Counts>,
        target: &crate::TargetInfo,
        missing: Missing,
    ) -> Vec<Self> {
        let entry =
            |(at, counts): (usize, Counts)| Self { special: at.checked_sub(1), counts, into: None };
        let mut entries: Vec<Self> = counts.into_iter().enumerate().map(entry).collect();
        entries.rotate_left(1);
        let fixed = matches!(missing, Missing::Neutral | Missing::Worst);
        entries.retain(|entry| {
            entry.counts.weight(target) > 0.0 || (fixed && entry.special.is_none())
        });
        entries
    }
}

fn counts_per_bin(task: &Task, bins: &Bins) -> Vec<Counts> {
    let atoms = task.atoms;
    match bins {
        _ if atoms.is_empty() => Vec::new(),
        Bins::Starts(starts) => {
            let ends = starts.iter().copied().chain([atoms.len()]);
            [0].iter()
                .chain(starts)
                .zip(ends)
                .map(|(start, end)| atoms.counts(*start..end))
                .collect()
        }
        Bins::Groups(groups) => {
            groups.iter().map(|group| atoms.counts(group.iter().copied())).collect()
        }
    }
}

/// The WoE that a trend is about: the only one, or the last class's.
fn level(task: &Task, lanes: &[f64], bins: usize) -> f64 {
    task.measure.evidence(lanes, task.measure.outputs() - 1, bins + task.reserved_bins).woe
}

fn list_by_woe(task: &Task, groups: &mut [Vec<usize>]) {
    groups.iter_mut().for_each(|group| group.sort_unstable());
    let (bins, descending) = (groups.len(), task.options.monotonic_trend == Trend::Descending);
    groups.sort_by_cached_key(|group| {
        (Value::Float(level(task, &task.atoms.sum(group.iter().copied()), bins)), group[0])
    });
    if descending {
        groups.reverse();
    }
}

fn verify_cover(task: &Task, partition: &Partition) -> Result<()> {
    let atoms = task.atoms;
    let covers = match &partition.bins {
        Bins::Starts(starts) => {
            let agrees = |cuts: &Vec<Value>| {
                let at = |cut: &Value| {
                    atoms.dtype().key_at_most(cut).filter(|_| atoms.dtype().takes(cut))
                };
                let between = |(cut, start): (&Value, &usize)| {
                    at(cut).is_some_and(|key| {
                        (atoms.keys()[start - 1][1]..atoms.keys()[*start][0]).contains(&key)
                    })
                };
                cuts.len() == starts.len() && cuts.iter().zip(starts).all(between)
            };
            atoms.kind() == Kind::Numerical
                && starts.is_sorted_by(|a, b| a < b)
                && starts.iter().all(|start| (1..atoms.len()).contains(start))
                && partition.cuts.as_ref().is_none_or(agrees)
        }
        Bins::Groups(groups) => {
            let mut seen = vec![false; atoms.len()];
            let first_time = |atom: &usize| {
                seen.get_mut(*atom).is_some_and(|seen| !std::mem::replace(seen, true))
            };
            atoms.kind() == Kind::Categorical
                && groups.iter().all(|group| !group.is_empty())
                && groups.iter().flatten().all(first_time)
                && !seen.contains(&false)
        }
    };
    if !covers {
        fail!(
            Engine,
            "the engine `{}` did not put every value in exactly one bin",
            task.options.algorithm
        );
    }
    Ok(())
}

fn verify_limits(task: &Task, partition: &Partition, regular: &[Counts]) -> Result<()> {
    let (options, target) = (task.options, &task.atoms.coding().info);
    let scale = task.summary.total.rows_per_weight(target);
    let woe = |counts: &Counts| {
        level(
            task,
            &counts.lanes.iter().map(|count| count * scale).collect::<Vec<_>>(),
            regular.len(),
        )
    };
    let may_be_small =
        regular.len() == 1 || (partition.cutoff_yielded && options.bin_cutoff.is_none());
    let broken = if regular.len() > options.max_bins {
        "max_bins"
    } else if !may_be_small
        && regular
            .iter()
            .any(|counts| counts.weight(target) * scale < task.min_rows * (1.0 - 1e-12))
    {
        "bin_cutoff"
    } else if !options.monotonic_trend.holds(&regular.iter().map(woe).collect::<Vec<_>>()) {
        "monotonic_trend"
    } else {
        return Ok(());
    };
    fail!(Engine, "the engine `{}` chose bins that break `{broken}`", options.algorithm)
}

/// Why there are fewer bins than were asked for.
fn lack_of_bins(task: &Task, bins: usize) -> Option<Finding> {
    let (atoms, min_bins) = (task.atoms, task.options.min_bins);
    let one_value = atoms.len() == 1 && atoms.is_single(0);
    let has_specials =
        task.summary.reserved[1..].iter().any(|counts| counts.weight(&atoms.coding().info) > 0.0);
    Some(match bins {
        0 if has_specials => Finding::new("all_special", "every value is special or missing"),
        0 => Finding::new("all_missing", "every value is missing"),
        1 if one_value && task.reserved_bins == 0 => {
            Finding::new("constant", "every row has the same value")
        }
        1 if one_value => {
            Finding::new("constant", "every row that is not missing or special has the same value")
        }
        _ if bins < min_bins => Finding::new(
            "min_bins_yielded",
            format!(
                "min_bins={min_bins} yielded: the data and the other limits leave {}",
                counted(bins, "bin")
            ),
        ),
        _ => return None,
    })
}
