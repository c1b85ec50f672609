//! The extension module `optbin._core` and the Polars plugin. They convert, and hold no binning or
//! scoring logic.

mod classes;
mod convert;
mod plugin;

// It keeps freed pages for a while, which spares each transform the cost of faulting in new ones.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::classes::{
        binning::Binning,
        engines::{Breaks, binary_cut, catalogue, fit_each},
        files::{load, loads, write_file},
        model::{Model, Origin, Screening},
        scorecard::Scorecard,
        scorer::Scorer,
        validation::Validation,
    };
    #[pymodule_export]
    use crate::convert::{
        cells::Cells,
        objects::{factorize, factorize_rows},
        sources::{Scan, merge_results, run_job},
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pyo3::pyfunction]
    fn set_max_threads(threads: usize) {
        optbin_core::threads::set_max_threads(threads);
    }

    /// "; did you mean `x`?" for a known name that is near, or nothing.
    #[pyo3::pyfunction]
    fn nearest(name: &str, known: Vec<String>) -> String {
        optbin_core::internal::nearest(name, known.iter().map(String::as_str))
    }
}
