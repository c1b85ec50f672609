//! Copies the columns of a row-major matrix apart, since a fit reads each of them several times.

use numpy::{PyArray1, PyArrayMethods};
use optbin_core::threads;
use pyo3::prelude::*;
use pyo3::types::PySlice;

use super::input::Input;
use super::strided::{Plain, Strided};

/// Rows of a row-major matrix that stay in the cache while each column takes its turn.
const TILE: usize = 2048;
/// A matrix below this range lies in the cache anyway, and one above it is read where it is.
const BYTES: std::ops::Range<usize> = 1 << 22..1 << 30;

/// Replaces strided inputs of `rows` rows by copies whose rows are adjacent.
pub fn set_apart<'a>(
    py: Python<'_>,
    inputs: impl Iterator<Item = &'a mut Input>,
    rows: usize,
) -> PyResult<()> {
    let strided = inputs.filter_map(|input| match input {
        Input::Numpy(array) if array.step() > 1 && array.len() == rows => Some(array),
        _ => None,
    });
    let (wide, rest): (Vec<_>, Vec<_>) =
        strided.partition(|array| array.elements::<u64>().is_some());
    copy::<u64>(py, wide, rows)?;
    copy::<u32>(py, rest, rows)
}

fn copy<T: Plain>(py: Python<'_>, mut arrays: Vec<&mut Strided>, rows: usize) -> PyResult<()> {
    arrays.retain(|array| array.elements::<T>().is_some());
    if arrays.len() < 4 || !BYTES.contains(&(arrays.len() * rows * size_of::<T>())) {
        return Ok(());
    }
    let matrix = PyArray1::<T>::zeros(py, arrays.len() * rows, false);
    let mut cells = matrix.readwrite();
    let sources: Vec<_> =
        arrays.iter().filter_map(|it| Some((it.elements::<T>()?, it.step()))).collect();
    let part = rows.div_ceil(threads::available());
    let mut outs: Vec<_> =
        cells.as_slice_mut()?.chunks_mut(rows).map(|out| out.chunks_mut(part)).collect();
    let parts = threads::runs(rows, part)
        .map(|run| (run, outs.iter_mut().flat_map(Iterator::next).collect()));
    let copy_part = |(run, mut outs): (std::ops::Range<usize>, Vec<&mut [T]>)| {
        for start in (0..run.len()).step_by(TILE) {
            for ((source, step), out) in sources.iter().zip(&mut outs) {
                let source = source[(run.start + start) * step..].iter().step_by(*step);
                out[start..].iter_mut().take(TILE).zip(source).for_each(|(to, x)| *to = *x);
            }
        }
    };
    py.detach(|| threads::map(parts, copy_part));
    drop(cells);
    for (array, start) in arrays.into_iter().zip((0..).step_by(rows)) {
        let column = matrix.get_item(PySlice::new(py, start, start + rows as isize, 1))?;
        array.replace_with(column.cast::<PyArray1<T>>()?)?;
    }
    Ok(())
}
