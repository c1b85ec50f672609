//! Counts into bins that exist already: of batches, or from sums that Spark has made.

use optbin_core::target::Spread;
use optbin_core::{SlotSums, stream};
use pyo3::prelude::*;

use super::{decode, encode};
use crate::binning::Binning;
use crate::errors::OrRaise;
use crate::recount::{Counter, Recount, RowsInput};

#[pyclass(frozen, module = "optbin._core")]
struct Batches(stream::Batches);

#[pymethods]
impl Batches {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        decode(state).map(Self)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((encode(&self.0)?,))
    }

    fn rows(&self) -> u64 {
        self.0.rows()
    }

    fn merge(&self, other: &Self) -> PyResult<Self> {
        self.0.clone().merge(other.0.clone()).map(Self).or_raise()
    }
}

/// A counter that reads iterables of batches, and can be pickled.
#[pyclass(frozen, module = "optbin._core")]
struct BatchCounter(optbin_core::Counter);

#[pymethods]
impl BatchCounter {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        serde_json::from_str(&decode::<String>(state)?).map(Self).or_raise()
    }

    /// Binnings hold JSON, which only JSON can carry.
    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((encode(&serde_json::to_string(&self.0).or_raise()?)?,))
    }

    #[staticmethod]
    fn of(counter: &Counter) -> Self {
        Self(counter.0.clone())
    }

    fn survey(&self, batches: &Bound<'_, PyAny>) -> PyResult<Batches> {
        fold(batches, |rows| self.0.survey_batch(&rows.rows()))
    }

    fn count(&self, batches: &Bound<'_, PyAny>, surveyed: Option<&Batches>) -> PyResult<Batches> {
        fold(batches, |rows| self.0.count_batch(&rows.rows(), surveyed.map(|all| &all.0)))
    }

    fn complete(&self, counted: &Batches, surveyed: Option<&Batches>) -> PyResult<Recount> {
        self.0.complete(counted.0.clone(), surveyed.map(|all| &all.0)).map(Recount).or_raise()
    }
}

fn fold(
    batches: &Bound<'_, PyAny>,
    read: impl Fn(&RowsInput) -> optbin_core::Result<stream::Batches> + Sync,
) -> PyResult<Batches> {
    let mut all = stream::Batches::default();
    for batch in batches.try_iter()? {
        let rows: RowsInput = batch?.extract()?;
        all = batches.py().detach(|| all.merge(read(&rows)?)).or_raise()?;
    }
    Ok(Batches(all))
}

#[pyfunction]
fn sieves(counter: &Counter) -> Vec<Binning> {
    counter.0.sieves().iter().map(|sieve| Binning(sieve.clone().into())).collect()
}

/// What `optbin._large.spark_expressions` sums of the weights in one slot.
#[derive(FromPyObject)]
struct WeightSums {
    usable: u64,
    unusable: u64,
    least: f64,
    most: f64,
    least_fraction: f64,
    total: f64,
    squares: f64,
}

/// Takes the feature, slot, rows and weights of each group of rows.
#[pyfunction]
fn summed(
    counter: &Counter,
    groups: Vec<(usize, usize, u64, Option<WeightSums>)>,
    weights: Option<String>,
) -> PyResult<Recount> {
    let named = |(name, sums): (String, WeightSums)| {
        let WeightSums { usable, unusable, least, most, least_fraction, total, squares } = sums;
        (name, Spread { count: usable, unusable, least, most, least_fraction, sum: total }, squares)
    };
    let sums = groups.into_iter().map(|(feature, slot, rows, sums)| SlotSums {
        feature,
        slot,
        rows,
        weights: weights.clone().zip(sums).map(named),
    });
    counter.0.summed(&sums.collect::<Vec<_>>()).map(Recount).or_raise()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Batches>()?;
    module.add_class::<BatchCounter>()?;
    module.add_function(wrap_pyfunction!(sieves, module)?)?;
    module.add_function(wrap_pyfunction!(summed, module)?)
}
