//! The jobs of a fit.

use std::sync::{Mutex, PoisonError};

use optbin_core::stream;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{decode, encode};
use crate::errors::OrRaise;
use crate::fit::{Named, OutcomeInput, Wishes};
use crate::input::Input;
use crate::model::Model;
use crate::progress::watched;

/// A value that a call may use up, so that large counts are moved and never copied.
struct Once<T>(Mutex<Option<T>>);

impl<T> Once<T> {
    fn new(value: T) -> Self {
        Self(Mutex::new(Some(value)))
    }

    fn with<R>(&self, call: impl FnOnce(&mut Option<T>) -> Option<R>) -> PyResult<R> {
        call(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
            .ok_or_else(|| PyValueError::new_err("these counts have been used already"))
    }

    fn take(&self) -> PyResult<T> {
        self.with(Option::take)
    }
}

#[pyclass(frozen, module = "optbin._core")]
struct StreamFit(Once<stream::StreamFit>);

#[pymethods]
impl StreamFit {
    /// `columns` need no rows: only their types are read.
    #[new]
    fn new(columns: Vec<Named>, request: &str) -> PyResult<Self> {
        let (request, target) =
            serde_json::from_str::<Wishes>(request).or_raise()?.resolve().or_raise()?;
        let schema =
            columns.into_iter().map(|(name, input)| (name, input.column().dtype().clone()));
        Ok(Self(Once::new(stream::StreamFit::new(schema.collect(), request, target).or_raise()?)))
    }

    fn rows(&self) -> PyResult<Option<u64>> {
        self.0.with(|fit| fit.as_ref().map(stream::StreamFit::rows))
    }

    fn next_job(&self) -> PyResult<Option<Job>> {
        self.0.with(|fit| fit.as_ref().map(|fit| fit.next_job().map(Job)))
    }

    fn absorb(&self, py: Python<'_>, job: &Job, share: &Share) -> PyResult<()> {
        let (mut fit, share) = (self.0.take()?, share.0.take()?);
        watched(py, None, |watch| fit.absorb(&job.0, share, watch))?;
        self.0.with(|slot| slot.replace(fit).is_none().then_some(()))
    }

    fn finish(&self) -> PyResult<Model> {
        self.0.take()?.finish().map(Model).or_raise()
    }
}

#[pyclass(frozen, module = "optbin._core")]
struct Job(stream::Job);

#[pymethods]
impl Job {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        decode(state).map(Self)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((encode(&self.0)?,))
    }

    fn features(&self) -> Vec<&str> {
        self.0.features().collect()
    }

    fn sample_size(&self) -> Option<usize> {
        self.0.sample_size()
    }

    /// Counts an iterable of batches, each an outcome and the job's features.
    fn count(&self, py: Python<'_>, batches: &Bound<'_, PyAny>) -> PyResult<Share> {
        let mut worker = self.0.worker();
        for batch in batches.try_iter()? {
            let (outcome, inputs): (OutcomeInput, Vec<Input>) = batch?.extract()?;
            let add = || {
                let columns: Vec<_> = inputs.iter().map(Input::column).collect();
                worker.add(&outcome.outcome(), &columns)
            };
            py.detach(add).or_raise()?;
            if worker.is_spent() {
                break;
            }
        }
        Ok(Share(Once::new(py.detach(|| worker.finish()).or_raise()?)))
    }

    fn merge(&self, py: Python<'_>, a: &Share, b: &Share) -> PyResult<Share> {
        let (a, b) = (a.0.take()?, b.0.take()?);
        Ok(Share(Once::new(py.detach(|| self.0.merge(a, b)).or_raise()?)))
    }
}

#[pyclass(frozen, module = "optbin._core")]
struct Share(Once<stream::Share>);

#[pymethods]
impl Share {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        decode(state).map(Once::new).map(Self)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.with(|share| share.as_ref().map(encode))??,))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<StreamFit>()?;
    module.add_class::<Job>()?;
    module.add_class::<Share>()
}
