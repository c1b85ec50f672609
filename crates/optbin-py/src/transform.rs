//! Applies binnings to columns that lie in memory.

use numpy::{Element, PyArray1, PyArrayMethods};
use optbin_core::binning::{Locator, UnseenValues};
use optbin_core::{Column, Output, threads};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::input::Input;
use crate::memory::unwritten;
use crate::transpose::{TILE, by_shares};

type Arrays<'py> = (Vec<Bound<'py, PyAny>>, Vec<String>);

/// One output column: the bins, the input, and the value for each slot.
struct Job<'a, T> {
    binning: &'a optbin_core::Binning,
    column: Column<'a>,
    table: Vec<T>,
}

/// An array for each output of each binning, or if `stacked` one matrix with those as its rows;
/// and the warnings about unseen values.
#[pyfunction]
#[pyo3(signature = (binnings, columns, output, stacked = false))]
fn transform<'py>(
    py: Python<'py>,
    binnings: Vec<Py<Binning>>,
    columns: Vec<Input>,
    output: &str,
    stacked: bool,
) -> PyResult<Arrays<'py>> {
    match Output::parse("output", &output.into()).or_raise()? {
        Output::Bin | Output::Index => look_up(py, &binnings, &columns, stacked, |binning| {
            vec![binning.slot_values(Output::Index, 0).into_iter().map(|id| id as i32).collect()]
        }),
        output => look_up(py, &binnings, &columns, stacked, |binning| {
            (0..binning.target().outputs())
                .map(|class| binning.slot_values(output, class))
                .collect()
        }),
    }
}

fn look_up<'py, T: Element + bytemuck::Pod + Send + Sync>(
    py: Python<'py>,
    binnings: &[Py<Binning>],
    inputs: &[Input],
    stacked: bool,
    tables: impl Fn(&optbin_core::Binning) -> Vec<Vec<T>>,
) -> PyResult<Arrays<'py>> {
    let mut jobs = Vec::new();
    for (binning, input) in binnings.iter().zip(inputs) {
        let binning = &*binning.get().0;
        let job = |table| Job { binning, column: input.column(), table };
        jobs.extend(tables(binning).into_iter().map(job));
    }
    let rows = common_length(&jobs)?;
    let (count, len) = if stacked { (1, jobs.len() * rows) } else { (jobs.len(), rows) };
    // SAFETY: the buffers are either written whole or dropped.
    let mut buffers: Vec<Vec<T>> = (0..count).map(|_| unsafe { unwritten(len) }).collect();
    let mut outs: Vec<_> = buffers.iter_mut().flat_map(|all| all.chunks_mut(rows.max(1))).collect();
    outs.resize_with(jobs.len(), Default::default);
    let interleaved = inputs.len() > 1 && rows > TILE && inputs.iter().all(Input::is_strided);
    let unseen = py.detach(|| match (interleaved, rows * jobs.len() < threads::MORSEL) {
        (true, _) => by_tiles(&jobs, outs, rows),
        (_, true) => threads::serially(|| by_columns(&jobs, outs, rows)),
        _ => by_columns(&jobs, outs, rows),
    });
    let warning = |(job, unseen): (&Job<T>, _)| job.binning.unseen_warning(&unseen);
    let mut warnings: Vec<_> = jobs.iter().zip(unseen.or_raise()?).filter_map(warning).collect();
    warnings.dedup();
    let array = |buffer| match PyArray1::from_vec(py, buffer) {
        all if stacked => all.reshape([jobs.len(), rows]).map(Bound::into_any),
        column => Ok(column.into_any()),
    };
    Ok((buffers.into_iter().map(array).collect::<PyResult<_>>()?, warnings))
}

fn common_length<T>(jobs: &[Job<T>]) -> PyResult<usize> {
    let rows = jobs.first().map_or(0, |job| job.column.len());
    match jobs.iter().find(|job| job.column.len() != rows) {
        None => Ok(rows),
        Some(other) => Err(PyValueError::new_err(format!(
            "the columns differ in their number of rows: `{}` has {rows}, `{}` has {}",
            jobs[0].binning.feature(),
            other.binning.feature(),
            other.column.len()
        ))),
    }
}

fn by_columns<T: Copy + Send + Sync>(
    jobs: &[Job<T>],
    outs: Vec<&mut [T]>,
    rows: usize,
) -> optbin_core::Result<Vec<UnseenValues>> {
    let run = |(job, out): (&Job<T>, _)| job.binning.map_into(&job.column, &job.table, out);
    threads::map_columns(jobs.iter().zip(outs), rows, run).into_iter().collect()
}

/// Reads a row-major matrix once, where a walk down each column would read it many times.
fn by_tiles<T: Copy + Send + Sync>(
    jobs: &[Job<T>],
    outs: Vec<&mut [T]>,
    rows: usize,
) -> optbin_core::Result<Vec<UnseenValues>> {
    jobs.iter().try_for_each(|job| job.binning.check_dtype(job.column.dtype()))?;
    let found = by_shares(outs, rows, |rows, mut outs| {
        let mut locators: Vec<_> =
            jobs.iter().flat_map(|job| job.binning.locator(job.column.dtype())).collect();
        for start in rows.clone().step_by(TILE) {
            for ((job, locator), out) in jobs.iter().zip(&mut locators).zip(&mut outs) {
                locator.visit(&job.column, start..rows.end.min(start + TILE), |block, slots| {
                    let out = out[block.start - rows.start..].iter_mut();
                    out.zip(slots).for_each(|(to, slot)| *to = job.table[*slot as usize]);
                });
            }
        }
        locators.into_iter().map(Locator::into_unseen).collect::<Vec<_>>()
    });
    let merged = |(at, job): (usize, &Job<T>)| {
        let unseen =
            found.iter().fold(UnseenValues::default(), |all, it| all.merge(it[at].clone()));
        job.binning.apply_policy(&unseen).map(|()| unseen)
    };
    jobs.iter().enumerate().map(merged).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(transform, module)?)
}
