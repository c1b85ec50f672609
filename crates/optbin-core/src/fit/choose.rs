//! Asks an engine for a partition, verifies it and records it.

use std::sync::Arc;

use super::misread;
use crate::bins::{Rule, cut_between};
use crate::data::{Kind, Value};
use crate::engine::stages::credibility::CredibleLevels;
use crate::engine::{Bins, Partition, Settings, Task};
use crate::model::{Binning, Credibility, Record, Reserved};
use crate::options::Trend;
use crate::stats::Counts;
use crate::summary::Summary;
use crate::util::error::fail;
use crate::util::messages::counted;
use crate::util::{Finding, Limit, Result, Status, Watch};

pub(super) fn choose(
    name: &str,
    mut summary: Summary,
    settings: &Settings,
    watch: &Watch,
) -> Result<Binning> {
    let options = settings.options();
    if !summary.atoms.coding().periods.is_empty() && !settings.binner().heeds_periods() {
        fail!(
            Option,
            "`{}` can't keep bins stable over periods; use `optimal`, or leave stable_by= out",
            options.algorithm
        );
    }
    let task = Task::new(&summary, options, watch);
    let misread = misread::check(name, &task, settings.takes_any_text())?;
    let mut partition = match (task.atoms.len(), task.atoms.kind()) {
        (2.., _) => settings.binner().partition(&task)?,
        (_, Kind::Numerical) => Bins::Starts(Vec::new()).into(),
        (atoms, Kind::Categorical) => Bins::Groups(vec![vec![0]; atoms]).into(),
    };
    verify_cover(&task, &partition)?;
    if let (Bins::Groups(groups), false) = (&mut partition.bins, partition.ordered) {
        list_by_woe(&task, groups, partition.credible.as_ref());
    }
    let regular = counts_per_bin(&task, &partition.bins);
    let credibility = match (&partition.bins, &partition.credible) {
        (Bins::Groups(groups), Some(levels)) => Some(Credibility {
            counts: groups.iter().map(|group| levels.counts(&task, group)).collect(),
            p_value: levels.p_value,
        }),
        _ => None,
    };
    let mut findings: Vec<Finding> = lack_of_bins(&task, regular.len()).into_iter().collect();
    // An engine's own status explains why the bins are few, so it comes first.
    let engine_first = if partition.findings.iter().any(|finding| finding.status != Status::Ok) {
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
            let mut take = |atom: &usize| std::mem::replace(&mut levels[*atom], Value::Bool(false));
            Rule::Groups(groups.iter().map(|group| group.iter().map(&mut take).collect()).collect())
        }
    };
    // A summary lists the missing rows first.
    let entry =
        |(at, counts): (usize, Counts)| Reserved { special: at.checked_sub(1), counts, into: None };
    let mut record = Record {
        reserved: summary.reserved.into_iter().enumerate().map(entry).collect(),
        periods: atoms.coding().periods.clone(),
        credibility,
        findings,
        ..Record::new(
            (name, settings.dtype()),
            &atoms.coding().info,
            options,
            Arc::new(rule),
            regular,
        )
    };
    record.tidy_reserved();
    let binning = Binning::assemble(record)?;
    verify_limits(&binning, partition.cutoff_yielded).map(|()| binning)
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
                .map(|(start, end)| atoms.counts_between(*start, end))
                .collect()
        }
        Bins::Groups(groups) => {
            groups.iter().map(|group| atoms.counts(group.iter().copied())).collect()
        }
    }
}

/// The WoE that a trend is about: the only one, or the last class's.
fn trend_woe(task: &Task, lanes: &[f64], bins: usize) -> f64 {
    match task.options.prior(&task.measure) {
        Some(prior) => prior.posterior(lanes).woe(),
        None => {
            task.measure.evidence(lanes, task.measure.outputs() - 1, bins + task.reserved_bins).woe
        }
    }
}

fn list_by_woe(task: &Task, groups: &mut [Vec<usize>], credible: Option<&CredibleLevels>) {
    groups.iter_mut().for_each(|group| group.sort_unstable());
    let (bins, descending) = (groups.len(), task.options.monotonic_trend == Trend::Descending);
    groups.sort_by_cached_key(|group| {
        let observed = || task.atoms.sum(group.iter().copied());
        let lanes = credible.map_or_else(observed, |levels| levels.sum(group).collect());
        (Value::Float(trend_woe(task, &lanes, bins)), group[0])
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

/// Refuses bins that break a limit which no engine may give up.
fn verify_limits(binning: &Binning, cutoff_yielded: bool) -> Result<()> {
    let options = binning.options();
    let is_firm = |limit: &Limit| match limit {
        Limit::MaxBins | Limit::Trend => true,
        Limit::BinCutoff => !cutoff_yielded || options.bin_cutoff.is_some(),
        _ => false,
    };
    let violations = binning.violations(options.monotonic_trend);
    if let Some(limit) = violations.iter().map(|violation| violation.limit).find(is_firm) {
        fail!(Engine, "the engine `{}` chose bins that break `{limit}`", options.algorithm);
    }
    Ok(())
}

/// Why there are fewer bins than were asked for.
fn lack_of_bins(task: &Task, bins: usize) -> Option<Finding> {
    let (atoms, min_bins) = (task.atoms, task.options.min_bins);
    let one_value = atoms.len() == 1 && atoms.is_single(0);
    let has_specials =
        task.summary.reserved[1..].iter().any(|counts| counts.weight(&atoms.coding().info) > 0.0);
    Some(match bins {
        0 if has_specials => Finding::new(Status::AllSpecial, "every value is special or missing"),
        0 => Finding::new(Status::AllMissing, "every value is missing"),
        1 if one_value && task.reserved_bins == 0 => {
            Finding::new(Status::Constant, "every row has the same value")
        }
        1 if one_value => Finding::new(
            Status::Constant,
            "every row that is not missing or special has the same value",
        ),
        _ if bins < min_bins => Finding::new(
            Status::Yielded(Limit::MinBins),
            format!(
                "min_bins={min_bins} yielded: the data and the other limits leave {}",
                counted(bins, "bin")
            ),
        ),
        _ => return None,
    })
}
