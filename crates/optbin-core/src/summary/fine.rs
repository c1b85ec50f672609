//! Defines the fine atoms of a column by its values alone, whatever buckets counted them.
//!
//! The sorted rows are divided into [`ATOMS`] windows of equal weight. In each window, one
//! boundary is kept: the one between the neighbours whose floats differ in the highest bit. A
//! value that fills a window keeps both of its boundaries. Buckets are aligned to powers of two,
//! so the kept boundary always lies between buckets, provided none outweighs a window.

use super::cells::Cells;
use crate::DataType;

/// Windows per column.
pub(super) const ATOMS: u64 = 2048;

/// Either the cells at which atoms start, or the cells that may hide such a start.
pub(super) fn starts(
    cells: &Cells,
    dtype: &DataType,
    lanes: usize,
) -> Result<Vec<bool>, Vec<usize>> {
    match dtype {
        DataType::Float => starts_by(cells, lanes, |key| key),
        _ => starts_by(cells, lanes, |key| dtype.place(key)),
    }
}

fn starts_by(
    cells: &Cells,
    lanes: usize,
    place: impl Fn(u64) -> u64,
) -> Result<Vec<bool>, Vec<usize>> {
    let count = cells.len();
    let total = cells.tally.sum(0..count)[..lanes].iter().sum::<i64>() as u64;
    let mut starts = vec![false; count + 1];
    let mut hiding = Vec::new();
    // Weights are multiplied by ATOMS, so that a window weighs `total`.
    let (mut before, mut window_end) = (0, total);
    let (mut left, mut best, mut best_at) = (u64::MAX, 0, 0);
    for (at, &[low, high]) in cells.bounds.iter().enumerate() {
        let weight = cells.tally.weight(at, lanes) as u64 * ATOMS;
        let right = cells.bounds.get(at + 1).map_or(u64::MAX, |next| place(high) ^ place(next[0]));
        let heavy = weight >= total;
        let aligned = (place(low) ^ place(high)).leading_zeros() > left.min(right).leading_zeros();
        if (low != high) & (heavy | !aligned) {
            hiding.push(at);
        }
        // Windows end at random, so the best of each is tracked without branching.
        let new_window = before >= window_end;
        starts[best_at] |= new_window;
        let better = new_window | (left > best);
        (best, best_at) = std::hint::select_unpredictable(better, (left, at), (best, best_at));
        window_end += total * u64::from(new_window);
        before += weight;
        if heavy {
            starts[at..at + 2].fill(true);
            if before >= window_end + total {
                window_end = before / total * total;
            }
        }
        left = right;
    }
    starts[best_at] = true;
    starts.pop();
    if hiding.is_empty() { Ok(starts) } else { Err(hiding) }
}
