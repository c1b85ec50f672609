//! Copies the columns of a row-major matrix apart, since a fit reads each of them several times.

use numpy::{Element, PyArray2, PyArrayMethods};
use optbin_core::threads;
use pyo3::prelude::*;

use crate::input::{Input, Strided};

/// Rows of a row-major matrix that stay in the cache while each column takes its turn.
pub const TILE: usize = 2048;
/// A matrix below this range lies in the cache anyway, and one above it is read where it is.
const BYTES: std::ops::Range<usize> = 1 << 22..1 << 30;

/// Replaces strided inputs of `rows` rows by copies whose rows are adjacent.
pub fn set_apart<'a>(py: Python<'_>, inputs: impl Iterator<Item = &'a mut Input>, rows: usize) {
    let (mut wide, mut narrow) = (Vec::new(), Vec::new());
    for input in inputs.filter(|input| input.is_strided()) {
        let Input::Numpy(array) = input else { continue };
        match (array.len == rows, array.item.1) {
            (true, 8) => wide.push(array),
            (true, 4) => narrow.push(array),
            _ => {}
        }
    }
    copy::<u64>(py, wide, rows);
    copy::<u32>(py, narrow, rows);
}

fn copy<T: Element + Copy + Send + Sync>(py: Python<'_>, arrays: Vec<&mut Strided>, rows: usize) {
    if arrays.len() < 4 || !BYTES.contains(&(arrays.len() * rows * size_of::<T>())) {
        return;
    }
    let matrix = PyArray2::<T>::zeros(py, [arrays.len(), rows], false);
    // SAFETY: the matrix is new, so nothing else refers to it.
    let cells = unsafe { std::slice::from_raw_parts_mut(matrix.data(), arrays.len() * rows) };
    let sources: Vec<_> = arrays.iter().map(|array| (array.elements::<T>(), array.step)).collect();
    py.detach(|| {
        by_shares(cells.chunks_mut(rows).collect(), rows, |share, mut outs| {
            for start in (0..share.len()).step_by(TILE) {
                for ((source, step), out) in sources.iter().zip(&mut outs) {
                    let source = source[(share.start + start) * step..].iter().step_by(*step);
                    out[start..].iter_mut().take(TILE).zip(source).for_each(|(to, x)| *to = *x);
                }
            }
        })
    });
    for (at, array) in arrays.into_iter().enumerate() {
        array.owner = matrix.as_untyped().clone().unbind();
        (array.address, array.step) =
            (matrix.data().wrapping_add(at * rows).expose_provenance(), 1);
    }
}

/// Gives each thread one run of rows, and that part of every output column.
pub fn by_shares<T: Send, R: Send>(
    outs: Vec<&mut [T]>,
    rows: usize,
    work: impl Fn(std::ops::Range<usize>, Vec<&mut [T]>) -> R + Sync,
) -> Vec<R> {
    let share = rows.div_ceil(threads::available());
    let mut parts: Vec<_> = outs.into_iter().map(|out| out.chunks_mut(share)).collect();
    let shares = threads::runs(rows, share)
        .map(|rows| (rows, parts.iter_mut().flat_map(Iterator::next).collect()));
    threads::map(shares, |(rows, outs)| work(rows, outs))
}
