//! Which boundaries the programme tries, when there are too many to try them all.

use super::search::Search;
use crate::Trend;
use crate::stages::Prefix;

/// The boundaries that divide the rows into `parts` equal parts, as nearly as ties allow.
pub(super) fn quantiles(prefix: &Prefix, parts: usize) -> Vec<usize> {
    let rows = prefix.rows(0, prefix.len());
    (1..parts).map(|part| prefix.after(0, rows * part as f64 / parts as f64)).collect()
}

pub(super) fn seeds(search: &Search, _shape: Trend) -> Vec<usize> {
    quantiles(search.prefix, 40 + search.task.options.max_bins)
}

pub(super) fn around(_search: &Search, cuts: &[usize]) -> Vec<usize> {
    cuts.iter().flat_map(|cut| [cut - 1, *cut, cut + 1]).collect()
}
