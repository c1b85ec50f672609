//! Puts levels in an order in which the best groups are runs.

use super::search::Search;
use crate::binning::Finding;
use crate::options::DEFAULT_CUTOFF;
use crate::stages::Prefix;
use crate::wording::counted;
use crate::{Bins, Partition, Result, TargetKind, Task, Trend};

/// Levels under this share of the rows are ranked only if such levels really differ.
const MINOR_SHARE: f64 = 0.005;

pub(super) fn partition(task: &Task) -> Result<Partition> {
    let (atoms, floor) = (task.atoms, fewest_rows_to_rank(task));
    let (pooled, ranked): (Vec<usize>, Vec<usize>) =
        (0..atoms.len()).partition(|atom| atoms.rows(*atom) < floor);
    let mut cells: Vec<&[usize]> =
        ranked.chunks(1).chain([&pooled[..]]).filter(|cell| !cell.is_empty()).collect();
    let rate = |cell: &[usize]| {
        let sum = |of: &dyn Fn(usize) -> f64| cell.iter().map(|atom| of(*atom)).sum::<f64>();
        sum(&|atom| response(task, atom)) / sum(&|atom| atoms.rows(atom))
    };
    let mut keyed: Vec<_> = cells.drain(..).map(|cell| (rate(cell), cell)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let prefix = Prefix::of_groups(atoms, keyed.iter().map(|(_, cell)| cell.iter().copied()));
    let found = Search { ranking_nats: 2.0, ..Search::new(task, &prefix) }.best(Trend::None)?;
    let mut partition = found.into_partition(|cuts| {
        let ends = cuts.iter().copied().chain([keyed.len()]);
        let group = |(from, to): (&usize, usize)| {
            keyed[*from..to].iter().flat_map(|(_, cell)| cell.iter().copied()).collect()
        };
        Bins::Groups([0].iter().chain(&cuts).zip(ends).map(group).collect())
    });
    if pooled.len() > 1 {
        let note = format!("{} too rare to rank are kept together", counted(pooled.len(), "level"));
        partition.findings.push(Finding::note(note));
    }
    Ok(partition)
}

/// The events of a level, or the sum of its target.
fn response(task: &Task, atom: usize) -> f64 {
    let target = &task.atoms.coding().info;
    task.atoms
        .lane(atom, if target.kind == TargetKind::Multiclass { target.lanes() - 1 } else { 1 })
}

/// Ranking a level by a rate that is mostly noise inflates the IV and fails on new rows. So a
/// level needs `min_count` rows, and a minor one also enough rows that the real spread between
/// minor levels outweighs its sampling noise.
fn fewest_rows_to_rank(task: &Task) -> f64 {
    let atoms = task.atoms;
    let floor = (task.options.min_count as f64).min(DEFAULT_CUTOFF * task.rows);
    let minor = (0..atoms.len())
        .filter(|atom| (floor..MINOR_SHARE * task.rows).contains(&atoms.rows(*atom)));
    let levels = minor.clone().count() as f64;
    if levels < 20.0 || task.options.min_count == 0 {
        return floor;
    }
    let rows: f64 = minor.clone().map(|atom| atoms.rows(atom)).sum();
    let mean = minor.clone().map(|atom| response(task, atom)).sum::<f64>() / rows;
    let variance = match atoms.coding().info.kind {
        TargetKind::Continuous => {
            minor.clone().map(|atom| atoms.lane(atom, 2)).sum::<f64>() / rows - mean * mean
        }
        _ => mean * (1.0 - mean),
    };
    let squares: f64 = minor
        .map(|atom| (response(task, atom) - mean * atoms.rows(atom)).powi(2) / atoms.rows(atom))
        .sum();
    // Chi-square has a mean of `levels - 1` by chance alone; two standard deviations are allowed for.
    let excess = squares / variance - (levels - 1.0) - 2.0 * (2.0 * (levels - 1.0)).sqrt();
    let needed = if excess > 0.0 { rows / excess / 4.0 } else { f64::INFINITY };
    needed.min(MINOR_SHARE * task.rows).max(floor)
}
