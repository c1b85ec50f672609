//! The extension module `optbin._core`. It converts, and holds no binning logic.

mod arrow;
mod binning;
mod edit;
mod engines;
mod errors;
mod fit;
mod input;
mod memory;
mod model;
mod monitor;
mod objects;
mod plugin;
mod progress;
mod recount;
mod row;
mod scorecard;
mod screen;
mod stream;
mod transform;
mod transpose;

use pyo3::prelude::*;

// Polars' allocator keeps freed pages, which spares each call the cost of faulting in new ones.
#[global_allocator]
static ALLOCATOR: pyo3_polars::PolarsAllocator = pyo3_polars::PolarsAllocator::new();

#[pyfunction]
fn set_max_threads(threads: usize) {
    optbin_core::threads::set_max_threads(threads);
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_CUTOFF", optbin_core::DEFAULT_CUTOFF)?;
    module.add_function(wrap_pyfunction!(set_max_threads, module)?)?;
    module.add_function(wrap_pyfunction!(model::nearest, module)?)?;
    module.add_function(wrap_pyfunction!(objects::factorize, module)?)?;
    module.add_function(wrap_pyfunction!(objects::factorize_rows, module)?)?;
    module.add_class::<binning::Binning>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<row::RowLookup>()?;
    edit::register(module)?;
    engines::register(module)?;
    fit::register(module)?;
    monitor::register(module)?;
    recount::register(module)?;
    screen::register(module)?;
    scorecard::register(module)?;
    stream::register(module)?;
    transform::register(module)
}
