//! Puts levels in an order in which the best groups are runs.

use super::candidates::response_lanes;
use super::demands::Demands;
use super::relax::{Found, OrderedCells};
use crate::data::Value;
use crate::engine::stages::Prefix;
use crate::engine::stages::programme::beats;
use crate::engine::{Bins, Partition, Task};
use crate::options::{DEFAULT_CUTOFF, Trend};
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::messages::{counted, some_of};
use crate::util::{Finding, Result};

/// Levels under this share of the rows are ranked only if such levels really differ.
const MINOR_SHARE: f64 = 0.005;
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
    let found = search(task, &cells, task.options.monotonic_trend, 0.0, &demands)?;
    Ok(Partition { ordered: true, ..grouped(found, &cells) })
}

/// With several classes, the order of each of the largest is tried.
pub(super) fn by_rate(task: &Task, demands: &Demands) -> Result<Partition> {
    let (atoms, lanes) = (task.atoms, response_lanes(task));
    let floor =
        lanes.iter().map(|lane| fewest_rows_to_rank(task, *lane)).fold(f64::INFINITY, f64::min);
    let (pooled, ranked): (Vec<usize>, Vec<usize>) =
        (0..atoms.len()).partition(|atom| atoms.rows(*atom) < floor);
    // Bins are listed by WoE in the end, so tests of neighbours must be made in that order.
    let tests_neighbours = demands.tests_pairs() || demands.gap() > 0.0;
    let trend = if tests_neighbours { Trend::Ascending } else { Trend::None };
    let last_class =
        (tests_neighbours && lanes.len() > 1).then(|| vec![task.measure.outputs() - 1]);
    let mut best: Option<(Found, Vec<&[usize]>)> = None;
    for lane in last_class.unwrap_or(lanes) {
        let rate = |cell: &[usize]| {
            cell.iter().map(|atom| atoms.lane(*atom, lane)).sum::<f64>()
                / cell.iter().map(|atom| atoms.rows(*atom)).sum::<f64>()
        };
        let cells = ranked.chunks(1).chain([&pooled[..]]).filter(|cell| !cell.is_empty());
        let mut rated: Vec<_> = cells.map(|cell| (rate(cell), cell)).collect();
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let cells: Vec<&[usize]> = rated.into_iter().map(|(_, cell)| cell).collect();
        let found = search(task, &cells, trend, RANKING_NATS, demands)?;
        if best.as_ref().is_none_or(|(best, _)| beats(found.solution.score, best.solution.score)) {
            best = Some((found, cells));
        }
    }
    let (found, cells) = best.expect("every target has a response");
    let mut partition = grouped(found, &cells);
    if pooled.len() > 1 {
        partition.findings.push(Finding::note(format!(
            "{} too rare to rank are kept together",
            counted(pooled.len(), "level")
        )));
    }
    Ok(partition)
}

fn search(
    task: &Task,
    cells: &[&[usize]],
    trend: Trend,
    ranking_nats: f64,
    demands: &Demands,
) -> Result<Found> {
    let prefix = Prefix::of_groups(task.atoms, cells.iter().map(|cell| cell.iter().copied()));
    OrderedCells { task, prefix: &prefix, trend, ranking_nats }.partition(demands)
}

fn grouped(found: Found, cells: &[&[usize]]) -> Partition {
    let bounds = [&[0], &found.solution.cuts[..], &[cells.len()]].concat();
    found.into_partition(Bins::Groups(
        bounds.windows(2).map(|run| cells[run[0]..run[1]].concat()).collect(),
    ))
}

/// Ranking a level by a rate that is mostly noise inflates the IV and fails on new rows. So a
/// level needs `min_count` rows, and a minor one also enough rows that the real spread between
/// minor levels outweighs its sampling noise.
fn fewest_rows_to_rank(task: &Task, lane: usize) -> f64 {
    let atoms = task.atoms;
    let floor = (task.options.min_count as f64).min(DEFAULT_CUTOFF * task.rows);
    let minor = (0..atoms.len())
        .filter(|atom| (floor..MINOR_SHARE * task.rows).contains(&atoms.rows(*atom)));
    let levels = minor.clone().count() as f64;
    if levels < 20.0 || task.options.min_count == 0 {
        return floor;
    }
    let rows: f64 = minor.clone().map(|atom| atoms.rows(atom)).sum();
    let mean = minor.clone().map(|atom| atoms.lane(atom, lane)).sum::<f64>() / rows;
    let variance = match atoms.coding().info.kind {
        TargetKind::Continuous => {
            minor.clone().map(|atom| atoms.lane(atom, 2)).sum::<f64>() / rows - mean * mean
        }
        _ => mean * (1.0 - mean),
    };
    let squares: f64 = minor
        .map(|atom| (atoms.lane(atom, lane) - mean * atoms.rows(atom)).powi(2) / atoms.rows(atom))
        .sum();
    // Chi-square has a mean of `levels - 1` by chance alone; two standard deviations are allowed for.
    let excess = squares / variance - (levels - 1.0) - 2.0 * (2.0 * (levels - 1.0)).sqrt();
    let needed = if excess > 0.0 { rows / excess / 4.0 } else { f64::INFINITY };
    needed.min(MINOR_SHARE * task.rows).max(floor)
}
