//! Defines the fine atoms of a column by its values alone, whatever buckets counted them.
//!
//! The sorted rows are divided into [`windows`] of equal weight. In each window, one
//! boundary is kept: the one between the neighbours whose floats differ in the highest bit. A
//! value that fills a window keeps both of its boundaries. Buckets are aligned to powers of two,
//! so the kept boundary always lies between buckets, provided none outweighs a window.

use std::hint::select_unpredictable;

use super::cells::Cells;
use crate::data::DataType;
use crate::util::simd::vectorised;

/// A table of up to this many rows has as many windows, so that every value is an atom.
pub(super) const FEW_ROWS: u64 = 8192;

/// Windows per column. A table of middling size has fewest: there, handling the atoms would
/// otherwise cost more than reading the rows.
pub(super) fn windows(rows: u64) -> u64 {
    match rows {
        _ if rows <= FEW_ROWS => FEW_ROWS,
        ..=65_536 => 1024,
        _ => 2048,
    }
}

/// The cells at which atoms start, or `None` if each is one value and an atom already. Fails with
/// the cells that may hide a start.
pub(super) fn starts(
    cells: &Cells,
    dtype: &DataType,
    lanes: usize,
    rows: f64,
) -> Result<Option<Vec<bool>>, Vec<usize>> {
    let converted: Vec<[u64; 2]>;
    let places = if dtype.is_float() {
        &cells.bounds
    } else {
        converted = cells.bounds.iter().map(|keys| keys.map(|key| dtype.place(key))).collect();
        &converted
    };
    // Weights are multiplied by the number of windows, so that one weighs the total.
    let windows = windows(rows.round() as u64);
    let weights: Vec<u64> = match cells.tally.width {
        2 => cells.tally.data.as_chunks().0.iter().map(|[a, b]| (a + b) as u64 * windows).collect(),
        _ => (0..cells.len()).map(|at| cells.tally.weight(at, lanes) as u64 * windows).collect(),
    };
    let total = weights.iter().sum::<u64>() / windows;
    if weights.iter().all(|weight| *weight >= total)
        && cells.bounds.iter().all(|[low, high]| low == high)
    {
        return Ok(None);
    }
    // The bits in which the neighbours at each boundary differ.
    let mut ranks = Vec::with_capacity(cells.len() + 1);
    ranks.push(u64::MAX);
    ranks.extend(places.windows(2).map(|pair| pair[0][1] ^ pair[1][0]));
    ranks.push(u64::MAX);
    let hides = hides(&cells.bounds, places, &ranks, &weights, total);
    if hides.contains(&true) {
        return Err((0..cells.len()).filter(|at| hides[*at]).collect());
    }
    Ok(Some(best_per_window(&ranks, &weights, total)))
}

vectorised! {
    fn hides(keys: &[[u64; 2]], places: &[[u64; 2]], ranks: &[u64], weights: &[u64], total: u64) -> Vec<bool> {
        let mut hides = vec![false; keys.len()];
        let cells = keys.iter().zip(places).zip(weights).zip(ranks.iter().zip(&ranks[1..]));
        for (hides, (((keys, places), weight), (left, right))) in hides.iter_mut().zip(cells) {
            let aligned = (places[0] ^ places[1]).leading_zeros() > left.min(right).leading_zeros();
            *hides = (keys[0] != keys[1]) & ((*weight >= total) | !aligned);
        }
        hides
    }
}

fn best_per_window(ranks: &[u64], weights: &[u64], total: u64) -> Vec<bool> {
    let mut starts = vec![false; ranks.len()];
    let (mut before, mut window_end, mut best, mut best_at) = (0, total, 0, 0);
    for (at, (&rank, &weight)) in ranks.iter().zip(weights).enumerate() {
        // Windows end at random, so the best of each is tracked without branching.
        let new_window = before >= window_end;
        starts[select_unpredictable(new_window, best_at, 0)] = true;
        let better = new_window | (rank > best);
        best_at = select_unpredictable(better, at, best_at);
        best = select_unpredictable(better, rank, best);
        window_end += select_unpredictable(new_window, total, 0);
        before += weight;
        if weight >= total {
            starts[at..at + 2].fill(true);
            window_end = window_end.max(before / total * total);
        }
    }
    starts[best_at] = true;
    starts.pop();
    starts
}
