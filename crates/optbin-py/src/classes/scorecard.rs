//! A scorecard.

use std::path::PathBuf;

use numpy::PyArray1;
use optbin_core::details::{
    Baseline, Direction, Inference, Method, ReasonRules, SelectionRules, Stepwise, WrongSign,
};
use optbin_core::internal::CardOutput;
use optbin_core::{Calibration, CardOptions, JointOptions, Scaling, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;
use serde_json::Value as Json;

use super::model::{GivenPairs, Model, Origin};
use super::points::{self, GivenTable};
use super::scorer::Scorer;
use super::{card_tables as tables, model_tables};
use crate::convert::arguments::{Plain, plain};
use crate::convert::cells::Columns;
use crate::convert::errors::{OrRaise, warn};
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
    higher_is_riskier: bool,
    base_points: bool,
    score_range: Option<[f64; 2]>,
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
        let Self {
            points,
            odds,
            pdo,
            whole_points,
            higher_is_riskier,
            base_points,
            score_range,
            p_value,
            max_features,
            ..
        } = self;
        let selection = SelectionRules {
            wrong_sign: WrongSign::parse("wrong_sign", &self.wrong_sign)?,
            stepwise: self.stepwise.map(|way| Stepwise::parse("stepwise", &way)).transpose()?,
            p_value,
            max_features,
        };
        let scaling = Scaling { points, odds, pdo, whole_points, higher_is_riskier, base_points };
        let joint = self.joint.then_some(JointOptions {
            recut: self.recut,
            always_fits: self.always_fits,
            pairs: self.pairs.into(),
        });
        Ok(CardOptions {
            scaling,
            score_range,
            features: Some(self.features),
            keep: self.keep,
            selection,
            joint,
        })
    }
}

#[derive(IntoPyObject)]
struct Moves<'py> {
    scores: Bound<'py, PyArray1<f64>>,
    changes: Bound<'py, PyArray1<i32>>,
    new_scores: Bound<'py, PyArray1<f64>>,
    moves: Vec<(Vec<String>, Bound<'py, PyArray1<i32>>)>,
}

#[derive(IntoPyObject)]
struct Inferred<'py> {
    rows: Bound<'py, PyArray1<usize>>,
    events: Bound<'py, PyArray1<bool>>,
    weights: Bound<'py, PyArray1<f64>>,
}

/// Calls `work` with the table of some rows, or with none.
fn on_rows<T: Send>(
    py: Python<'_>,
    rows: Option<Rows>,
    work: impl FnOnce(Option<&Table>) -> optbin_core::Result<T> + Send,
) -> PyResult<T> {
    match rows {
        Some(rows) => rows.with(py, |table| work(Some(table))),
        None => work(None).or_raise(),
    }
}

impl Scorecard {
    fn warned(
        py: Python<'_>,
        (card, warnings): (optbin_core::Scorecard, Vec<String>),
    ) -> PyResult<Self> {
        warn(py, warnings).map(|()| Self(card))
    }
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
        Self::warned(
            py,
            rows.with(py, |table| optbin_core::Scorecard::fit(&model.0, table, &options))?,
        )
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
        let method = match self.0.parts().method {
            Method::Woe(_) => "woe",
            Method::Joint(_) => "joint",
            _ => "imported",
        };
        params.set_item("method", method)?;
        params.set_item("points", scaling.points)?;
        params.set_item("odds", scaling.odds)?;
        params.set_item("pdo", scaling.pdo)?;
        params.set_item("whole_points", scaling.whole_points)?;
        params
            .set_item("higher_is", if scaling.higher_is_riskier { "riskier" } else { "safer" })?;
        params.set_item("base_points", self.0.parts().base)?;
        params.set_item("score_range", self.0.parts().score_range())?;
        params.set_item("calibration", self.0.parts().calibration)?;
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
        match self.0.parts().reasons.baseline {
            Baseline::Cutoff(score) => params.set_item("baseline", score)?,
            named => params.set_item("baseline", named.to_string())?,
        }
        Ok(params)
    }

    fn points<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        points::table(py, &self.0)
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

    #[pyo3(signature = (output, top = 3))]
    fn scorer(&self, output: &str, top: usize) -> PyResult<Scorer> {
        CardOutput::parse("output", &output.into())
            .and_then(|output| self.0.scorer(output, top))
            .map(Scorer::from)
            .or_raise()
    }

    fn edits<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::edits(py, &self.0)
    }

    fn grades<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::grades(py, &self.0)
    }

    fn reason_codes<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::reason_codes(py, &self.0)
    }

    fn correlations<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        tables::correlations(py, &self.0)
    }

    #[staticmethod]
    fn from_points(
        py: Python<'_>,
        table: Plain<GivenTable>,
        rows: Option<Rows>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let (import, target) = table.0.resolve();
        Self::warned(
            py,
            on_rows(py, rows, |sample| {
                optbin_core::Scorecard::from_points(&import, sample.map(|it| (it, target)), reason)
            })?,
        )
    }

    fn calibrate(
        &self,
        py: Python<'_>,
        rate: f64,
        is_prior: bool,
        rows: Option<Rows>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let to = if is_prior { Calibration::Prior(rate) } else { Calibration::Rate(rate) };
        Self::warned(py, on_rows(py, rows, |table| self.0.calibrate(to, table, reason))?)
    }

    fn set_points(
        &self,
        py: Python<'_>,
        feature: &str,
        bin_id: i64,
        points: Option<f64>,
        rows: Option<Rows>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        Self::warned(
            py,
            on_rows(py, rows, |table| self.0.set_points(feature, bin_id, points, table, reason))?,
        )
    }

    fn with_grades(&self, bounds: Vec<(String, f64)>, reason: Option<&str>) -> PyResult<Self> {
        self.0.with_grades(&bounds, reason).map(Self).or_raise()
    }

    fn find_grades(
        &self,
        py: Python<'_>,
        count: usize,
        rows: Option<Rows>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        Self::warned(py, on_rows(py, rows, |table| self.0.find_grades(count, table, reason))?)
    }

    /// What is `None` stays as it is.
    fn with_reasons(
        &self,
        baseline: Option<&str>,
        codes: Option<Vec<(String, String)>>,
        exclude: Option<Vec<String>>,
        reason: Option<&str>,
    ) -> PyResult<Self> {
        let old = self.0.parts().reasons.clone();
        let baseline = baseline.map_or(Ok(old.baseline), str::parse).or_raise()?;
        let rules = ReasonRules {
            baseline,
            codes: codes.unwrap_or(old.codes),
            exclude: exclude.unwrap_or(old.exclude),
        };
        self.0.with_reasons(rules, reason).map(Self).or_raise()
    }

    /// The type and the values of each column.
    fn test_rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.test_rows())
    }

    fn counterfactuals<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        cutoff: f64,
        change: Vec<(String, String)>,
    ) -> PyResult<Moves<'py>> {
        let way = |(name, way): (String, String)| {
            let way = Direction::parse(&format!("change[{name:?}]"), &way.into()).or_raise()?;
            Ok((name, way))
        };
        let change = change.into_iter().map(way).collect::<PyResult<Vec<_>>>()?;
        let (found, warnings) =
            rows.with(py, |table| self.0.counterfactuals(table, cutoff, &change))?;
        warn(py, warnings)?;
        Ok(Moves {
            scores: PyArray1::from_vec(py, found.scores),
            changes: PyArray1::from_vec(py, found.changes),
            new_scores: PyArray1::from_vec(py, found.new_scores),
            moves: found
                .moves
                .into_iter()
                .map(|(labels, to)| (labels, PyArray1::from_vec(py, to)))
                .collect(),
        })
    }

    fn infer_rejects<'py>(
        &self,
        py: Python<'py>,
        accepts: Rows,
        rejects: Rows,
        method: &str,
        uplift: f64,
    ) -> PyResult<Inferred<'py>> {
        let method = Inference::parse("method", &method.into()).or_raise()?;
        let known = accepts.with(py, |table| self.0.accepted(table))?;
        let (found, warnings) =
            rejects.with(py, |table| self.0.infer_rejects(&known, table, method, uplift))?;
        warn(py, warnings)?;
        Ok(Inferred {
            rows: PyArray1::from_vec(py, found.rows),
            events: PyArray1::from_vec(py, found.events),
            weights: PyArray1::from_vec(py, found.weights),
        })
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }
}
