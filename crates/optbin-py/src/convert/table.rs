//! The rows of a call, as a table of the core.

use optbin_core::internal::{Role, Source};
use optbin_core::{Table, WeightType};
use pyo3::prelude::*;

use super::input::Input;
use super::progress::watched;
use super::sources::Callback;
use super::transpose::set_apart;

/// What `optbin._input.rows.Rows` holds.
#[derive(FromPyObject)]
pub struct Rows {
    names: Vec<String>,
    columns: Vec<Input>,
    target: Option<RoleInput>,
    weights: Option<RoleInput>,
    periods: Option<RoleInput>,
    cluster: Option<RoleInput>,
    weight_type: Option<String>,
    /// Called with a scan, to give batches; or with a scan and a job, to give the job's result.
    read_batches: Option<Py<PyAny>>,
    run_job: Option<Py<PyAny>>,
    progress: Option<Py<PyAny>>,
}

#[derive(FromPyObject)]
struct RoleInput {
    name: Option<String>,
    values: Input,
}

impl Rows {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn period_type(&self) -> Option<optbin_core::DataType> {
        self.periods.as_ref().map(|periods| periods.values.column().dtype().clone())
    }

    /// Makes adjacent the rows of the columns of a row-major matrix.
    pub fn set_apart(&mut self, py: Python<'_>) -> PyResult<()> {
        let rows = self.target.as_ref().map_or(0, |target| target.values.column().len());
        set_apart(py, self.columns.iter_mut(), rows)
    }

    /// Calls `work` with the table and without the GIL. Python can show progress and stop it.
    pub fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Table) -> optbin_core::Result<T> + Send,
    ) -> PyResult<T> {
        let callback = self.read_batches.as_ref().or(self.run_job.as_ref()).map(Callback::new);
        let source = match &callback {
            Some(callback) if self.read_batches.is_some() => Source::Batches(callback),
            Some(callback) => Source::Cluster(callback),
            None => Source::Memory,
        };
        let result = watched(py, self.progress.as_ref(), |watch| {
            let columns = self.names.iter().cloned().zip(self.columns.iter().map(Input::column));
            let roles = [&self.target, &self.weights, &self.periods].map(|role| {
                role.as_ref()
                    .map(|role| Role { name: role.name.clone(), values: role.values.column() })
            });
            let mut table = Table::from_parts(columns.collect(), roles, source).watched(watch);
            if let Some(cluster) = &self.cluster {
                table = table.clustered(
                    cluster.name.as_deref().unwrap_or("cluster"),
                    cluster.values.column(),
                );
            }
            if let Some(word) = self.weight_type.as_deref() {
                table = table.with_weight_type(WeightType::parse("weight_type", &word.into())?);
            }
            work(&table)
        });
        callback.and_then(Callback::into_raised).map_or(result, Err)
    }
}
