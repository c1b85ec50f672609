//! A scorecard.

use std::path::PathBuf;

use numpy::PyArray1;
use optbin_core::details::{self, Method, SelectionRules, Stepwise, WrongSign};
use optbin_core::internal::CardOutput;
use optbin_core::{CardOptions, JointOptions, Scaling};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;
use serde_json::Value as Json;

use super::model::{GivenPairs, Model, Origin};
use super::scorer::Scorer;
use super::{card_tables as tables, model_tables};
use crate::convert::arguments::Plain;
use crate::convert::cells::Columns;
use crate::convert::errors::{OrRaise, warn};
use crate::convert::input::{Input, columns};
use crate::convert::table::Rows;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Scorecard(pub optbin_core::Scorecard);

/// The keyword arguments of `optbin.scorecard`.
#[derive(Deserialize)]
struct CardArgs {
    features: Vec<String>,
    points: f64,
    odds: f64,
    pdo: f64,
    whole_points: bool,
    wrong_sign: Json,
    stepwise: Option<Json>,
    p_value: Option<f64>,
    max_features: Option<usize>,
    keep: Vec<String>,
    joint: bool,
    recut: bool,
    always_fits: bool,
    pairs: GivenPairs,
}

impl CardArgs {
    fn resolve(self) -> optbin_core::Result<CardOptions> {
        let Self { points, odds, pdo, whole_points, p_value, max_features, .. } = self;
        let selection = SelectionRules {
            wrong_sign: WrongSign::parse("wrong_sign", &self.wrong_sign)?,
            stepwise: self.stepwise.map(|way| Stepwise::parse("stepwise", &way)).transpose()?,
            p_value,
            max_features,
        };
        let scaling = Scaling { points, odds, pdo, whole_points };
        let joint = self.joint.then_some(JointOptions {
            recut: self.recut,
            always_fits: self.always_fits,
            pairs: self.pairs.into(),
        });
        Ok(CardOptions {
            scaling,
            features: Some(self.features),
            keep: self.keep,
            selection,
            joint,
        })
    }
}

/// One rank of reasons for every row.
#[derive(IntoPyObject)]
struct Reason<'py> {
    terms: Bound<'py, PyArray1<i32>>,
    lost: Bound<'py, PyArray1<f64>>,
}

#[pymethods]
impl Scorecard {
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        model: &Model,
        rows: Rows,
        arguments: Plain<CardArgs>,
    ) -> PyResult<Self> {
        let options = arguments.0.resolve().or_raise()?;
        let (card, warnings) =
            rows.with(py, |table| optbin_core::Scorecard::fit(&model.0, table, &options))?;
        warn(py, warnings).map(|()| Self(card))
    }

    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn origin(&self) -> Origin {
        (&self.0.parts().origin).into()
    }

    /// The names of its terms.
    fn features(&self) -> Vec<&str> {
        self.0.terms().map(|(_, term)| term.feature.as_str()).collect()
    }

    #[getter]
    fn gini(&self) -> Option<f64> {
        Some(self.0.parts().development.discrimination?.gini)
    }

    #[getter]
    fn n_dropped(&self) -> usize {
        self.0.parts().dropped.len()
    }

    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (params, scaling) = (PyDict::new(py), self.0.parts().scaling);
        params.set_item("method", if self.0.joint_terms().is_some() { "joint" } else { "woe" })?;
        params.set_item("points", scaling.points)?;
        params.set_item("odds", scaling.odds)?;
        params.set_item("pdo", scaling.pdo)?;
        params.set_item("whole_points", scaling.whole_points)?;
        params.set_item("offset", scaling.offset())?;
        params.set_item("factor", scaling.factor())?;
        if let Method::Woe(regression) = &self.0.parts().method {
            let rules = regression.selection;
            params.set_item("wrong_sign", rules.wrong_sign.as_str())?;
            params.set_item("stepwise", rules.stepwise.map(Stepwise::as_str))?;
            params.set_item("p_value", rules.p_value)?;
            params.set_item("max_features", rules.max_features)?;
            params.set_item("cluster", &regression.cluster)?;
        }
        if let Method::Joint(joint) = &self.0.parts().method {
            params.set_item("recut", joint.recut)?;
            params.set_item("max_features", joint.max_features)?;
            params.set_item("cluster", &joint.cluster)?;
            params.set_item("sample", joint.sample)?;
        }
        params.set_item("keep", &self.0.parts().keep)?;
        params.set_item("baseline", self.0.parts().reasons.baseline.as_str())?;
        Ok(params)
    }

    fn points<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::points(py, &self.0)
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::coefficients(py, &self.0)
    }

    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::steps(py, &self.0)
    }

    fn importance<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::importance(py, &self.0)
    }

    fn shape<'py>(&self, py: Python<'py>, term: usize) -> PyResult<Columns<'py>> {
        tables::shape(py, &self.0, term)
    }

    fn dropped<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        model_tables::dropped(py, self.0.model(), &self.0.parts().dropped)
    }

    fn scorer(&self, output: &str) -> PyResult<Scorer> {
        Ok(self.0.scorer(CardOutput::parse("output", &output.into()).or_raise()?).into())
    }

    fn with_reasons(&self, baseline: Plain<Json>) -> PyResult<Self> {
        let baseline = details::Baseline::parse("baseline", &baseline.0).or_raise()?;
        self.0.with_reasons(details::ReasonRules { baseline }).map(Self).or_raise()
    }

    fn reasons<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<Input>,
        top: usize,
    ) -> PyResult<Vec<Reason<'py>>> {
        let (ranks, warnings) = py.detach(|| self.0.reasons(&columns(&inputs), top)).or_raise()?;
        warn(py, warnings)?;
        let arrays = |rank: details::Reason| Reason {
            terms: PyArray1::from_vec(py, rank.terms),
            lost: PyArray1::from_vec(py, rank.lost),
        };
        Ok(ranks.into_iter().map(arrays).collect())
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }
}
