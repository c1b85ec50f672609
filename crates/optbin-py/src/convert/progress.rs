//! Runs long work without the GIL, while Python may still show progress and take Ctrl-C.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use optbin_core::Watch;
use pyo3::prelude::*;

use super::errors::to_python;

const INTERVAL: Duration = Duration::from_millis(100);

/// Calls `work`, and now and then `report(done, total)`. An exception from either ends the work.
pub fn watched<T: Send>(
    py: Python<'_>,
    report: Option<&Py<PyAny>>,
    work: impl FnOnce(&Watch) -> optbin_core::Result<T> + Send,
) -> PyResult<T> {
    let caller = std::thread::current().id();
    let state = Mutex::new((Instant::now(), None));
    let poll = |done: usize, total: usize| {
        // Python handles signals on its main thread only.
        if std::thread::current().id() != caller {
            return true;
        }
        let (last, raised) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        if last.elapsed() >= INTERVAL {
            *raised = Python::attach(|py| {
                py.check_signals()?;
                report.map(|report| report.call1(py, (done, total))).transpose()
            })
            .err();
            *last = Instant::now();
        }
        raised.is_none()
    };
    let result = py.detach(|| work(&Watch::new(&poll)));
    match state.into_inner().unwrap_or_else(PoisonError::into_inner) {
        (_, Some(raised)) => Err(raised),
        _ => result.map_err(to_python),
    }
}
