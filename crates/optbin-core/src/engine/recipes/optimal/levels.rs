//! Puts levels in an order in which the best groups are runs.

use super::candidates::response_lanes;
use super::demands::Demands;
use super::relax::{Found, OrderedCells};
use crate::data::Value;
use crate::data::keys::float_key;
use crate::engine::stages::Prefix;
use crate::engine::stages::credibility::CredibleLevels;
use crate::engine::stages::programme::beats;
use crate::engine::{Bins, Partition, Task};
use crate::options::{DEFAULT_CUTOFF, Trend};
use crate::util::error::fail;
use crate::util::messages::{counted, significant, some_of};
use crate::util::{Finding, Result};

/// With more levels than this, their rates are too many to take at face value.
const FEW_LEVELS: usize = 20;
/// Log-likelihood that a level with no effect gains from being ranked by its own rate.
const RANKING_NATS: f64 = 2.0;

pub(super) fn in_given_order(task: &Task, demands: Demands, order: &[Value]) -> Result<Partition> {
    let levels = task.atoms.levels();
    let mut listed = vec![false; levels.len()];
    let atoms: Vec<usize> =
        order.iter().filter_map(|level| levels.binary_search(level).ok()).collect();
    if let Some(twice) = atoms.iter().find(|atom| std::mem::replace(&mut listed[**atom], true)) {
        fail!(
            Option,
            "`level_order` lists {} twice; list each level once",
            levels[*twice].quoted()
        );
    }
    let omitted = some_of(
        levels.iter().zip(listed).filter(|(_, listed)| !listed).map(|(level, _)| level.quoted()),
    );
    if !omitted.is_empty() {
        fail!(Option, "`level_order` omits {omitted}; list every level");
    }
    let cells: Vec<&[usize]> = atoms.chunks(1).collect();
    let (prefix, trend) = (prefix_of(task, &cells), task.options.monotonic_trend);
    let found =
        OrderedCells { task, prefix: &prefix, trend, ranking_nats: 0.0 }.partition(&demands)?;
    Ok(Partition { ordered: true, ..grouped(found, &cells) })
}

pub(super) fn by_rate(task: &Task, demands: &Demands) -> Result<Partition> {
    if task.options.credibility && task.atoms.len() > FEW_LEVELS {
        by_credible_rate(task, demands)
    } else {
        by_observed_rate(task, demands)
    }
}

/// Ranking a level by a rate that is mostly noise inflates the IV, so rare levels stay together.
fn by_observed_rate(task: &Task, demands: &Demands) -> Result<Partition> {
    let (atoms, floor) =
        (task.atoms, (task.options.min_count as f64).min(DEFAULT_CUTOFF * task.rows));
    let is_rare = |atom: &usize| {
        task.measure.real_rows(|lane| atoms.lane(*atom, lane)) * (1.0 + 1e-9) < floor
    };
    let (pooled, ranked): (Vec<usize>, Vec<usize>) = (0..atoms.len()).partition(is_rare);
    let mut partition = best_order(task, demands, RANKING_NATS, |lane, search| {
        let rate = |cell: &[usize]| {
            cell.iter().map(|atom| atoms.lane(*atom, lane)).sum::<f64>()
                / cell.iter().map(|atom| atoms.rows(*atom)).sum::<f64>()
        };
        let cells = ranked.chunks(1).chain([&pooled[..]]).filter(|cell| !cell.is_empty());
        let mut rated: Vec<_> = cells.map(|cell| (rate(cell), cell)).collect();
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let cells: Vec<&[usize]> = rated.into_iter().map(|(_, cell)| cell).collect();
        search(&cells, &prefix_of(task, &cells))
    })?;
    if pooled.len() > 1 {
        let note = format!("{} too rare to rank are kept together", counted(pooled.len(), "level"));
        partition.findings.push(Finding::note(note));
    }
    Ok(partition)
}

fn by_credible_rate(task: &Task, demands: &Demands) -> Result<Partition> {
    let (credible, levels) = (CredibleLevels::new(task), task.atoms.len());
    let mut partition = best_order(task, demands, 0.0, |lane, search| {
        let mut rated: Vec<_> =
            (0..levels).map(|atom| (float_key(credible.rate(atom, lane)), atom)).collect();
        rated.sort_unstable();
        let order: Vec<usize> = rated.into_iter().map(|(_, atom)| atom).collect();
        // Levels of equal rate are one cell, since nothing could say where to part them.
        let is_tied = |a: &usize, b: &usize| credible.rate(*a, lane) == credible.rate(*b, lane);
        let cells: Vec<&[usize]> = order.chunk_by(is_tied).collect();
        search(
            &cells,
            &prefix_of(task, &cells).credible(cells.iter().map(|cell| credible.sum(cell))),
        )
    })?;
    let is_one_bin = matches!(&partition.bins, Bins::Groups(groups) if groups.len() == 1);
    partition.findings.push(Finding::note(match credible.half_rows {
        f64::INFINITY if is_one_bin => format!("its {levels} levels differ by no more than chance"),
        f64::INFINITY => format!("most of its {levels} levels differ by no more than chance, and get no credibility"),
        rows => format!(
            "each of its {levels} levels has the credibility that its rows earn, which is half at {} \
             rows. WoE and IV follow from that, and counts are as observed",
            significant(rows, 2)
        ),
    }));
    Ok(Partition { credible: (!is_one_bin).then_some(credible), ..partition })
}

/// The score of the best groups of some ordered cells, and those groups.
type Scored = Result<(f64, Partition)>;

/// Calls `ordered` for each lane that levels may be ordered by, with the search to run on them.
/// With several classes, the order of each of the largest is tried.
fn best_order(
    task: &Task,
    demands: &Demands,
    ranking_nats: f64,
    ordered: impl Fn(usize, &dyn Fn(&[&[usize]], &Prefix) -> Scored) -> Scored,
) -> Result<Partition> {
    // Bins are listed by WoE in the end, so tests of neighbours must be made in that order.
    let tests_neighbours = demands.tests_pairs() || demands.gap() > 0.0;
    let trend = if tests_neighbours { Trend::Ascending } else { Trend::None };
    let lanes = response_lanes(task);
    let last_class =
        (tests_neighbours && lanes.len() > 1).then(|| vec![task.measure.outputs() - 1]);
    let search = |cells: &[&[usize]], prefix: &Prefix| {
        let found = OrderedCells { task, prefix, trend, ranking_nats }.partition(demands)?;
        Ok((found.solution.score, grouped(found, cells)))
    };
    let mut best: Option<(f64, Partition)> = None;
    for lane in last_class.unwrap_or(lanes) {
        let found = ordered(lane, &search)?;
        best = best.filter(|best| !beats(found.0, best.0)).or(Some(found));
    }
    Ok(best.expect("every target has a response").1)
}

fn prefix_of(task: &Task, cells: &[&[usize]]) -> Prefix {
    Prefix::of_groups(task.atoms, cells.iter().map(|cell| cell.iter().copied()))
}

fn grouped(found: Found, cells: &[&[usize]]) -> Partition {
    let bounds = [&[0], &found.solution.cuts[..], &[cells.len()]].concat();
    found.into_partition(Bins::Groups(
        bounds.windows(2).map(|run| cells[run[0]..run[1]].concat()).collect(),
    ))
}
