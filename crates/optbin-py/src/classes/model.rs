//! A fitted model, and all that reads rows with it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyArray1;
use optbin_core::details::{self, Correlations, Feature, NoiseLimit, Verdict};
use optbin_core::{Criteria, Output, Pairs, Rule, Value};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use super::binning::Binning;
use super::model_tables as tables;
use super::scorer::Scorer;
use crate::convert::arguments::{FitArgs, Plain, plain};
use crate::convert::cells::Columns;
use crate::convert::errors::{OrRaise, warn};
use crate::convert::table::Rows;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Model(pub optbin_core::Model);

/// Where the rows of a fit came from.
#[pyclass(frozen, get_all, module = "optbin._core")]
pub struct Origin {
    target: Option<String>,
    weights: Option<String>,
    weighted: bool,
    weight_type: &'static str,
    periods: Option<String>,
    frame: Option<String>,
}

impl From<&details::Origin> for Origin {
    fn from(origin: &details::Origin) -> Self {
        let details::Origin { target, weights, weighted, weight_type, periods, frame } =
            origin.clone();
        Self { target, weights, weighted, weight_type: weight_type.as_str(), periods, frame }
    }
}

/// What a screening decided.
#[pyclass(frozen, module = "optbin._core")]
pub struct Screening {
    model: optbin_core::Model,
    verdicts: Vec<Verdict>,
    correlations: Option<Correlations>,
}

#[pymethods]
impl Screening {
    fn model(&self) -> Model {
        Model(self.model.clone())
    }

    fn table<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::verdicts(py, &self.verdicts)
    }

    /// The features that were compared, and the correlation of each with each one before it.
    fn correlations<'py>(&self, py: Python<'py>) -> Option<(&[String], Bound<'py, PyArray1<f64>>)> {
        let found = self.correlations.as_ref()?;
        let below = (0..found.features().len()).flat_map(|a| (0..a).map(move |b| found.get(a, b)));
        Some((found.features(), PyArray1::from_iter(py, below)))
    }
}

/// A number of pairs to find, or a list of them.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum GivenPairs {
    Best(usize),
    Named(Vec<[String; 2]>),
}

impl From<GivenPairs> for Pairs {
    fn from(given: GivenPairs) -> Self {
        match given {
            GivenPairs::Best(most) => Self::Best(most),
            GivenPairs::Named(pairs) => Self::Named(pairs),
        }
    }
}

/// Cuts or groups as the user gave them.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum GivenRule {
    Cutpoints(Json),
    Groups(Json),
}

impl GivenRule {
    fn read(&self, feature: &str) -> PyResult<Rule> {
        let rule = match self {
            Self::Cutpoints(cuts) => Rule::cuts_from_json(cuts),
            Self::Groups(groups) => Rule::groups_from_json(groups),
        };
        rule.map_err(|error| error.in_column(feature)).or_raise()
    }
}

impl Model {
    /// A new model, after warning of all that it has and the model `before` it had not.
    fn warned(py: Python<'_>, model: optbin_core::Model, before: Option<&Self>) -> PyResult<Self> {
        let known: foldhash::HashSet<_> = before.iter().flat_map(|it| it.0.warnings()).collect();
        warn(py, model.warnings().into_iter().filter(|it| !known.contains(it)).collect())?;
        Ok(Self(model))
    }
}

#[pymethods]
impl Model {
    /// A model of one binning, which remembers only its frame library.
    #[new]
    fn new(binning: &Binning, frame: String) -> PyResult<Self> {
        let origin = details::Origin { frame: Some(frame), ..Default::default() };
        optbin_core::Model::new(origin, vec![Feature::Binned(binning.0.clone())])
            .map(Self)
            .or_raise()
    }

    #[staticmethod]
    fn fit(py: Python<'_>, mut rows: Rows, arguments: Plain<FitArgs>) -> PyResult<Self> {
        let (request, target) = arguments.0.resolve().or_raise()?;
        rows.set_apart(py)?;
        Self::warned(
            py,
            rows.with(py, |table| optbin_core::Model::fit_table(table, target, request))?,
            None,
        )
    }

    #[staticmethod]
    fn from_bins(
        py: Python<'_>,
        rows: Rows,
        rules: Vec<Plain<GivenRule>>,
        arguments: Plain<FitArgs>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let (request, target) = arguments.0.resolve().or_raise()?;
        let rules = rules.iter().zip(rows.names()).map(|(rule, name)| rule.0.read(name));
        let rules = rules.collect::<PyResult<_>>()?;
        let model = rows
            .with(py, |table| optbin_core::Model::from_bins(table, rules, target, request, reason));
        Self::warned(py, model?, None)
    }

    fn with_pairs(
        &self,
        py: Python<'_>,
        rows: Rows,
        pairs: Plain<GivenPairs>,
        arguments: Plain<FitArgs>,
    ) -> PyResult<Self> {
        let (pairs, (request, _)) = (pairs.0.into(), arguments.0.resolve().or_raise()?);
        Self::warned(
            py,
            rows.with(py, |table| self.0.with_pairs(table, &pairs, &request))?,
            Some(self),
        )
    }

    fn update(
        &self,
        py: Python<'_>,
        rows: Rows,
        options: Plain<BTreeMap<String, Json>>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let columns: Vec<&str> = rows.names().iter().map(String::as_str).collect();
        Self::warned(
            py,
            rows.with(py, |table| self.0.update(&columns, table, options.0, reason))?,
            Some(self),
        )
    }

    /// The model without these columns, whether they have bins or not.
    fn without(&self, names: Vec<String>) -> PyResult<Self> {
        let kept = self.0.features().iter().filter(|it| names.iter().all(|name| name != it.name()));
        optbin_core::Model::new(self.0.origin().clone(), kept.cloned().collect())
            .map(Self)
            .or_raise()
    }

    fn columns(&self) -> &[String] {
        self.0.columns()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn origin(&self) -> Origin {
        self.0.origin().into()
    }

    fn features(&self) -> Vec<&str> {
        self.0.binnings().map(|binning| binning.feature()).collect()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    fn binning(&self, name: &str) -> PyResult<Binning> {
        self.0.binning(name).cloned().map(Binning).or_raise()
    }

    fn only(&self, names: Vec<String>) -> PyResult<Self> {
        self.0.only(&names).map(Self).or_raise()
    }

    fn scorer(&self, output: &str) -> PyResult<Scorer> {
        Ok(self.0.scorer(Output::parse("output", &output.into()).or_raise()?).into())
    }

    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::summary(py, &self.0)
    }

    fn bins<'py>(&self, py: Python<'py>, p_values: bool) -> PyResult<Columns<'py>> {
        tables::bins(py, &self.0, p_values)
    }

    fn edits<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::edits(py, &self.0)
    }

    fn skipped<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::dropped(py, &self.0, &[])
    }

    fn gains<'py>(&self, py: Python<'py>, confidence: f64) -> PyResult<Columns<'py>> {
        tables::gains(py, &self.0, confidence)
    }

    fn rebin(
        &self,
        py: Python<'_>,
        feature: &str,
        rule: Plain<GivenRule>,
        rows: Rows,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let rule = rule.0.read(feature)?;
        Self::warned(
            py,
            rows.with(py, |table| self.0.rebin(feature, rule, table, reason))?,
            Some(self),
        )
    }

    fn split(
        &self,
        py: Python<'_>,
        feature: &str,
        bin_id: i64,
        rows: Rows,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        Self::warned(
            py,
            rows.with(py, |table| self.0.split(feature, bin_id, table, reason))?,
            Some(self),
        )
    }

    fn refit(&self, py: Python<'_>, rows: Rows, reason: Option<&str>) -> PyResult<Self> {
        Self::warned(py, rows.with(py, |table| self.0.refit(table, reason))?, Some(self))
    }

    fn merge(&self, feature: &str, bin_ids: Vec<i64>, reason: Option<&str>) -> PyResult<Self> {
        self.0.merge(feature, &bin_ids, reason).map(Self).or_raise()
    }

    fn move_into(
        &self,
        feature: &str,
        value: Plain<Option<Value>>,
        bin_id: Option<i64>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        self.0.move_into(feature, value.0.as_ref(), bin_id, reason).map(Self).or_raise()
    }

    #[pyo3(signature = (rows, recent, *, keep, min_iv, max_missing, max_correlation, max_psi, alpha, by_default))]
    #[allow(clippy::too_many_arguments)]
    fn select(
        &self,
        py: Python<'_>,
        rows: Rows,
        recent: Option<Rows>,
        keep: Vec<String>,
        min_iv: Option<f64>,
        max_missing: Option<f64>,
        max_correlation: Option<f64>,
        max_psi: Option<f64>,
        alpha: Option<f64>,
        by_default: bool,
    ) -> PyResult<Screening> {
        let noise =
            if by_default { Criteria::default().noise } else { alpha.map(NoiseLimit::AnyColumn) };
        let criteria = Criteria { min_iv, max_missing, max_correlation, max_psi, noise, keep };
        let psi = recent.map(|recent| recent.with(py, |table| self.0.psi(table))).transpose()?;
        let (model, verdicts, correlations) =
            rows.with(py, |table| self.0.select(table, &psi.unwrap_or_default(), &criteria))?;
        Ok(Screening { model: Self::warned(py, model, Some(self))?.0, verdicts, correlations })
    }

    fn psi<'py>(&self, py: Python<'py>, rows: Rows, bins: bool) -> PyResult<Columns<'py>> {
        if bins {
            tables::psi_by_bin(py, &rows.with(py, |table| self.0.psi_by_bin(table))?)
        } else {
            tables::psi(py, &rows.with(py, |table| self.0.psi(table))?)
        }
    }

    /// The table, whose column `period` holds positions in the `periods` beside it.
    fn stability<'py>(&self, py: Python<'py>, rows: Rows, bins: bool) -> PyResult<Stability<'py>> {
        let (table, periods) = if bins {
            let found = rows.with(py, |table| self.0.stability_by_bin(table))?;
            (tables::stability_by_bin(py, &self.0, &found.rows)?, found.periods)
        } else {
            let found = rows.with(py, |table| self.0.stability(table))?;
            (tables::stability(py, &self.0, &found.rows)?, found.periods)
        };
        let dtype = plain(py, &serde_json::json!(rows.period_type()))?;
        Ok(Stability { table, periods: plain(py, &periods)?, dtype })
    }
}

#[derive(IntoPyObject)]
struct Stability<'py> {
    table: Columns<'py>,
    periods: Bound<'py, PyAny>,
    dtype: Bound<'py, PyAny>,
}
