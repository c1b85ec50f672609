//! Applies binnings to columns that lie in memory.

use numpy::{Element, PyArray1, PyArrayMethods};
use optbin_core::{Output, threads};
use pyo3::prelude::*;

use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::input::Input;

type Arrays<'py> = (Vec<Bound<'py, PyAny>>, Vec<String>);

/// An array for each output of each binning, and the warnings about unseen values.
#[pyfunction]
fn transform<'py>(
    py: Python<'py>,
    binnings: Vec<Py<Binning>>,
    columns: Vec<Input>,
    output: &str,
) -> PyResult<Arrays<'py>> {
    match Output::parse("output", &output.into()).or_raise()? {
        Output::Bin | Output::Index => look_up(py, &binnings, &columns, |binning| {
            vec![binning.slot_values(Output::Index, 0).into_iter().map(|id| id as i32).collect()]
        }),
        output => look_up(py, &binnings, &columns, |binning| {
            (0..binning.target().outputs())
                .map(|class| binning.slot_values(output, class))
                .collect()
        }),
    }
}

fn look_up<'py, T: Element + Copy + Send + Sync>(
    py: Python<'py>,
    binnings: &[Py<Binning>],
    inputs: &[Input],
    tables: impl Fn(&optbin_core::Binning) -> Vec<Vec<T>>,
) -> PyResult<Arrays<'py>> {
    let (mut arrays, mut jobs, mut rows) = (Vec::new(), Vec::new(), 0);
    for (binning, input) in binnings.iter().zip(inputs) {
        let (binning, column) = (&*binning.get().0, input.column());
        rows = column.len();
        for table in tables(binning) {
            // SAFETY: the array is new, so nothing else refers to it, and it is either written
            // whole or dropped. NumPy's allocator asks for huge pages, which halves the time.
            let (array, out) = unsafe {
                let array = PyArray1::<T>::new(py, rows, false);
                let out = std::slice::from_raw_parts_mut(array.data(), rows);
                (array, out)
            };
            arrays.push(array.into_any());
            jobs.push((binning, column.clone(), table, out));
        }
    }
    let run = |(binning, column, table, out): (
        &optbin_core::Binning,
        optbin_core::Column,
        Vec<T>,
        &mut [T],
    )| {
        binning.map_into(&column, &table, out).map(|unseen| binning.unseen_warning(&unseen))
    };
    let small = rows * jobs.len() < threads::MORSEL;
    let results = py.detach(|| {
        if small {
            jobs.into_iter().map(run).collect()
        } else {
            threads::map_columns(jobs.into_iter(), rows, run)
        }
    });
    let mut warnings: Vec<String> =
        results.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>().or_raise()?;
    warnings.dedup();
    Ok((arrays, warnings))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(transform, module)?)
}
