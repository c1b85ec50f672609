//! Lets the default size limit yield to a small group that it would hide.

use super::demands::Demands;
use super::scoring::Scoring;
use super::search::Search;
use crate::engine::stages::first;
use crate::engine::stages::programme::Solution;
use crate::options::Trend;
use crate::stats::EVIDENCE_NATS;
use crate::target::TargetKind;
use crate::util::Result;

/// A group must hold this share of the log-likelihood that the feature gains.
const LARGE_PART: f64 = 0.1;
/// Groups that are tried, at most.
const TRIES: usize = 4;

/// A run under the size limit that stands out from the rest of its bin.
struct Group {
    /// The run, and what it leaves of the bin if that is under the limit too.
    runs: Vec<[usize; 2]>,
    /// The log-likelihood that a partition must gain by it.
    bar: f64,
    /// By how much it clears that within its bin.
    margin: f64,
}

/// `solution`, or a better one with small bins that are far beyond chance and hold a large part of
/// the evidence. `ranking_nats` is what each cell of such a bin gains merely by having been ranked.
pub(super) fn with_small_groups(
    search: &Search,
    mut solution: Solution,
    trend: Trend,
    ranking_nats: f64,
) -> Result<Solution> {
    let scoring = search.scoring;
    // Amounts have tails that would pass for such groups, so there only a lone bin yields.
    if scoring.target() == TargetKind::Continuous && !solution.cuts.is_empty() {
        return Ok(solution);
    }
    let likelihood = |solution: &Solution| scoring.log_likelihood(&scoring.bounds(&solution.cuts));
    let (mut allowed, mut tried) = (Vec::new(), Vec::new());
    while tried.len() < TRIES {
        let Some(group) = strongest(search, &solution, ranking_nats, &tried) else { break };
        tried.push(group.runs[0]);
        let demands =
            Demands { small: [&allowed[..], &group.runs].concat(), ..scoring.demands.clone() };
        let found =
            Search::near(Scoring { demands: &demands, ..scoring }, &solution.cuts).best(trend)?;
        if let Some(found) =
            found.filter(|found| likelihood(found) - likelihood(&solution) > group.bar)
        {
            (solution, allowed) = (found, demands.small);
        }
    }
    if allowed.is_empty() {
        return Ok(solution);
    }
    let demands = Demands { small: allowed, ..scoring.demands.clone() };
    Search::new(Scoring { demands: &demands, ..scoring }).mended(solution, trend)
}

fn strongest(
    search: &Search,
    solution: &Solution,
    ranking_nats: f64,
    tried: &[[usize; 2]],
) -> Option<Group> {
    let (scoring, bounds) = (search.scoring, search.scoring.bounds(&solution.cuts));
    let Scoring { task, prefix, .. } = scoring;
    let (cells, least) = (prefix.len(), (task.options.min_count as f64).max(1.0) * (1.0 - 1e-9));
    if task.min_rows <= least && !task.atoms.coding().sampling {
        return None;
    }
    // Rows as they were counted are real ones, and quicker to read.
    let are_real = !task.atoms.coding().sampling && std::ptr::eq(prefix, prefix.observed());
    let real =
        |from, to| if are_real { prefix.rows(from, to) } else { scoring.real_rows(from, to) };
    let room = |from: usize, to: usize| {
        first(from + 1..to, |cut| real(from, cut) >= least)..first(from + 1..to, |cut| {
            real(cut, to) < least
        })
    };
    let is_small = |&[from, to]: &[usize; 2]| {
        prefix.rows(from, to) < task.min_rows && scoring.real_rows(from, to) >= least
    };
    let evidence = scoring.log_likelihood(&bounds) - scoring.log_likelihood(&[0, cells]);
    let of_size = evidence * LARGE_PART / (1.0 - LARGE_PART);
    let (places, classes) = (((cells - 1).max(1) as f64).ln(), (task.measure.outputs() - 1) as f64);
    let group = |[from, to]: [usize; 2], run @ [start, end]: [usize; 2]| {
        let mut parts = vec![from, start, end, to];
        parts.dedup();
        // The best of many runs gains more by chance than one does, and most of all with two free ends.
        let free_ends = if start == 0 || end == cells { 0.5 } else { 1.5 };
        let by_chance =
            EVIDENCE_NATS + classes + free_ends * places + ranking_nats * (end - start - 1) as f64;
        let bar = by_chance.max(of_size);
        let margin = scoring.log_likelihood(&parts) - scoring.log_likelihood(&[from, to]) - bar;
        let runs = || [run, [from, start], [end, to]].into_iter().filter(is_small).collect();
        (margin > 0.0).then(|| Group { runs: runs(), bar, margin })
    };
    let of_bin = |&bin: &[usize; 2]| {
        let runs = search.proposer.windows(bin[0], bin[1], room).into_iter();
        runs.filter(|run| is_small(run) && !tried.contains(run))
            .filter_map(move |run| group(bin, run))
    };
    bounds.array_windows().flat_map(of_bin).max_by(|a, b| a.margin.total_cmp(&b.margin))
}
