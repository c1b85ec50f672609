//! Where a numerical recipe makes its first cuts, with no look at the target.
//!
//! Each function asks the summary for no more than its cuts need, so that a column of any length
//! is cut exactly in bounded memory. Those that say so need every distinct value.

use super::{Prefix, Totals};
use crate::engine::Task;
use crate::summary::{Atoms, Probe};

/// An answer, or what the summary must learn first.
pub type Known<T> = Result<T, Vec<Probe>>;

/// The atoms at which pre-bins start, in any order and with any repeats.
pub type Prebins = Known<Vec<usize>>;

/// `answer`, unless some probes are still open.
pub fn unless_open<T>(probes: Vec<Probe>, answer: T) -> Known<T> {
    if probes.is_empty() { Ok(answer) } else { Err(probes) }
}

/// A probe for each of some atoms that holds several values.
pub fn opening(atoms: &Atoms, wanted: impl IntoIterator<Item = usize>) -> Vec<Probe> {
    wanted.into_iter().filter(|atom| !atoms.is_single(*atom)).map(Probe::Open).collect()
}

/// The number of distinct values, or `most` if there are more.
///
/// # Errors
/// The probes that would settle it.
pub fn distinct_up_to(atoms: &Atoms, most: usize) -> Known<usize> {
    let doubtful = if atoms.len() < most { 0..atoms.len() } else { 0..0 };
    unless_open(opening(atoms, doubtful), atoms.len().min(most))
}

/// The number of pre-bins to make: `max_n_prebins`, or the number of distinct values.
///
/// # Errors
/// The probes that would settle it.
pub fn wanted(task: &Task) -> Known<usize> {
    let most = task.options.max_n_prebins.unwrap_or(usize::MAX);
    // Two values are a case of their own, so a third must be found if there is one.
    Ok(distinct_up_to(task.atoms, most.max(3))?.min(most))
}

/// The finite values of a column, from least to greatest.
#[derive(Clone, Copy)]
pub struct Span {
    least: f64,
    most: f64,
}

impl Span {
    /// `None` unless two finite values differ.
    pub fn of(atoms: &Atoms) -> Option<Self> {
        let (least, most) = atoms.finite_range()?;
        (most / 2.0 > least / 2.0).then_some(Self { least, most })
    }

    /// How far along a value lies, from 0 to 1. Halving keeps the widest spans from overflowing.
    #[inline]
    pub fn share(self, x: f64) -> f64 {
        (x / 2.0 - self.least / 2.0) / (self.most / 2.0 - self.least / 2.0)
    }

    /// The value `part / parts` of the way along.
    pub fn at(self, part: f64, parts: f64) -> f64 {
        let rounded_once = self.least + part * (self.most - self.least) / parts;
        let blend = || self.least * (1.0 - part / parts) + self.most * (part / parts);
        if rounded_once.is_finite() { rounded_once } else { blend() }
    }

    /// The inner edges of `parts` intervals of equal width.
    pub fn edges(self, parts: usize) -> impl Iterator<Item = f64> {
        (1..parts).map(move |part| self.at(part as f64, parts as f64))
    }
}

/// The cuts that `cut` makes from the span. With no span there are few values, each a pre-bin.
///
/// # Errors
/// As `cut`.
pub fn within_span(task: &Task, cut: impl FnOnce(Span) -> Prebins) -> Prebins {
    let all = 0..task.atoms.len();
    Span::of(task.atoms)
        .map_or_else(|| unless_open(opening(task.atoms, all.clone()), all.collect()), cut)
}

/// A cut above each key; `None` lies below all.
///
/// # Errors
/// The edges that an atom still straddles.
pub fn at_keys(atoms: &Atoms, keys: impl IntoIterator<Item = Option<u64>>) -> Prebins {
    let (mut starts, mut probes) = (Vec::new(), Vec::new());
    for key in keys {
        let start = atoms.up_to_key(key);
        let straddled = |key: &u64| atoms.keys().get(start).is_some_and(|[low, _]| low <= key);
        probes.extend(key.filter(straddled).map(Probe::Edge));
        starts.push(start);
    }
    unless_open(probes, starts)
}

/// A cut above each value.
///
/// # Errors
/// The edges that an atom still straddles.
pub fn at_values(atoms: &Atoms, values: impl IntoIterator<Item = f64>) -> Prebins {
    at_keys(atoms, values.into_iter().map(|x| atoms.dtype().key_at_most_number(x)))
}

/// The atom that holds the row of a zero-based rank.
pub fn atom_at(prefix: &Prefix<impl Totals>, rank: f64) -> usize {
    prefix.after(0, rank + 1.0).clamp(1, prefix.len()) - 1
}

/// Cuts at the row quantiles `1/parts`, `2/parts`, … (type 7).
///
/// # Errors
/// The atoms that hold those ranks, while they hold several values.
pub fn quantiles_of(atoms: &Atoms, prefix: &Prefix<impl Totals>, parts: usize) -> Prebins {
    let last = prefix.rows(0, prefix.len()) - 1.0;
    // A quantile lies between two rows, so the lower one alone decides which rows it parts.
    let lower = (1..parts).map(|part| atom_at(prefix, (last * part as f64 / parts as f64).floor()));
    unless_open(opening(atoms, lower.clone()), lower.map(|atom| atom + 1).collect())
}

/// Pre-binner: row quantiles.
///
/// # Errors
/// What the summary must learn first.
pub fn quantiles(task: &Task) -> Prebins {
    quantiles_of(task.atoms, &Prefix::new(task.atoms), wanted(task)?)
}

/// At most `parts` blocks of equally many rows, each extended to the end of its last value.
///
/// # Errors
/// What the summary must learn first.
pub fn blocks_of(task: &Task, parts: usize) -> Prebins {
    let (atoms, prefix) = (task.atoms, Prefix::new(task.atoms));
    let size = (prefix.rows(0, prefix.len()) / parts as f64).floor().max(1.0);
    let (mut starts, mut probes, mut reached) = (Vec::new(), Vec::new(), 0.0);
    while starts.len() + 1 < parts
        && let end = prefix.after(0, reached + size)
        && end <= atoms.len()
    {
        // Each block starts where the last one ended. While that is unknown, guess that it had no
        // tie, and open one more atom for the drift: one pass then settles nearly every column.
        let is_known = probes.is_empty() && atoms.is_single(end - 1);
        if !is_known {
            probes.extend(opening(atoms, end - 1..atoms.len().min(end + 1)));
        }
        reached = if atoms.is_single(end - 1) { prefix.rows(0, end) } else { reached + size };
        starts.push(end);
    }
    unless_open(probes, starts)
}

/// Pre-binner: blocks of rows, which unlike quantiles start afresh after a heavy tie.
///
/// # Errors
/// What the summary must learn first.
pub fn blocks(task: &Task) -> Prebins {
    blocks_of(task, wanted(task)?)
}

/// Pre-binner: evenly spaced ranks of the distinct values, all of which it needs.
///
/// # Errors
/// What the summary must learn first.
pub fn ranks(task: &Task) -> Prebins {
    let (parts, last) = (wanted(task)?, task.atoms.len() - 1);
    Ok((1..parts).map(|part| part * last / parts + 1).collect())
}

/// `parts` intervals of equal width.
///
/// # Errors
/// What the summary must learn first.
pub fn widths_of(task: &Task, parts: usize) -> Prebins {
    within_span(task, |span| at_values(task.atoms, span.edges(parts)))
}

/// Pre-binner: intervals of equal width.
///
/// # Errors
/// What the summary must learn first.
pub fn widths(task: &Task) -> Prebins {
    widths_of(task, wanted(task)?)
}
