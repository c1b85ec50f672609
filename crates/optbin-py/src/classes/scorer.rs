//! A scorer, for Python to evaluate, to hand to the plugin or to print.

use std::collections::HashMap;

use numpy::{Element, PyArray1, PyArrayMethods};
use optbin_core::DataType;
use optbin_core::internal::{self, BinMap, TermMap, ValueType};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use serde_json::{Value as Json, json};

use super::row::RowNames;
use crate::convert::arguments::plain;
use crate::convert::errors::{OrRaise, warn};
use crate::convert::input::{Input, columns};

#[pyclass(frozen, module = "optbin._core")]
pub struct Scorer {
    core: internal::Scorer,
    names: PyOnceLock<RowNames>,
}

impl From<internal::Scorer> for Scorer {
    fn from(core: internal::Scorer) -> Self {
        Self { core, names: PyOnceLock::new() }
    }
}

type Arrays<'py> = Vec<Bound<'py, PyAny>>;

#[pymethods]
impl Scorer {
    fn features(&self) -> &[String] {
        self.core.features()
    }

    fn names(&self) -> Vec<&str> {
        self.core.names()
    }

    #[getter]
    fn value_type(&self) -> &str {
        self.core.value_type().as_str()
    }

    /// The number of ranks of its reasons, and whether their losses are whole.
    #[getter]
    fn ranks(&self) -> (usize, bool) {
        self.core.ranks().map_or((0, false), |it| (it.names.len() / 2, it.is_whole))
    }

    /// The labels of each output.
    fn labels(&self) -> Vec<&[String]> {
        (0..self.core.names().len()).map(|output| self.core.labels(output)).collect()
    }

    fn split(&self) -> Vec<Self> {
        self.core.split().into_iter().map(Self::from).collect()
    }

    /// The text that a plugin expression carries.
    fn serialised(&self) -> String {
        serde_json::to_string(&self.core).expect("every key is text")
    }

    /// An array for each output, or if `stacked` one matrix with those as its rows. Labels come as
    /// their positions. Where there is no reason, that is -1 and its loss 0.
    #[pyo3(signature = (inputs, stacked = false))]
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<Input>,
        stacked: bool,
    ) -> PyResult<Arrays<'py>> {
        match self.core.value_type() {
            ValueType::Float => self.arrays(py, &inputs, stacked, |x| x),
            ValueType::Whole => self.arrays(py, &inputs, stacked, |x| x as i64),
            ValueType::Index | ValueType::Label => self.arrays(py, &inputs, stacked, |x| x as i32),
            ValueType::Reasons => self.reasons(py, &inputs),
        }
    }

    /// The outputs of one row: a number if the terms are added up, and otherwise a dict.
    /// `convert(value, name)` turns a value that is not plain into one, or into a column of one row.
    fn evaluate_row<'py>(
        &self,
        row: &Bound<'py, PyDict>,
        convert: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let names = self.names.get_or_init(row.py(), || RowNames::new(row.py(), &self.core));
        names.evaluate(&self.core, row, convert)
    }

    /// What a printer needs, as `optbin._export.plan` describes it. `columns` need no rows: their
    /// types are checked, and decide at which width numbers are compared.
    fn plan<'py>(
        &self,
        py: Python<'py>,
        columns: HashMap<String, Input>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let axis = |map: &BinMap| {
            let given = columns.get(map.feature()).map(|input| input.column().dtype().clone());
            // A float column of unknown width is read as a wide one.
            let usual = if map.dtype().is_float() { &DataType::Float } else { map.dtype() };
            let dtype = given.as_ref().unwrap_or(usual);
            map.check_dtype(dtype).or_raise()?;
            PyResult::Ok(json!({
                "feature": map.feature(),
                "dtype": map.dtype(),
                "branches": map.branches(dtype),
                "slots": map.unseen_slot() + 1,
                "refuses_unseen": map.refuses_unseen(),
            }))
        };
        let term = |(map, term): (&TermMap, &internal::Term)| {
            let values: Json = match self.core.value_type() {
                ValueType::Float => json!(term.values),
                ValueType::Label if self.core.total().is_none() => json!(map.labels()),
                ValueType::Label if term.values.iter().any(|x| x.fract() != 0.0) => {
                    json!(term.values)
                }
                _ => term.values.iter().map(|x| *x as i64).collect(),
            };
            let map = match map {
                TermMap::Single(map) => json!({ "kind": "single", "axis": axis(map)? }),
                TermMap::Pair(pair) => {
                    let axes = [axis(&pair.axes[0])?, axis(&pair.axes[1])?];
                    json!({ "kind": "pair", "axes": axes, "cells": pair.cells })
                }
            };
            PyResult::Ok(json!({ "name": term.name, "values": values, "map": map }))
        };
        let terms = self.core.terms().map(term).collect::<PyResult<Vec<_>>>()?;
        plain(
            py,
            &json!({ "terms": terms, "total": self.core.total(), "ranks": self.core.ranks() }),
        )
    }
}

impl Scorer {
    fn reasons<'py>(&self, py: Python<'py>, inputs: &[Input]) -> PyResult<Arrays<'py>> {
        let (ranks, warnings) = py.detach(|| self.core.reasons(&columns(inputs))).or_raise()?;
        warn(py, warnings)?;
        let is_whole = self.core.ranks().is_some_and(|it| it.is_whole);
        let arrays = |rank: optbin_core::details::Reason| {
            let lost = match is_whole {
                true => PyArray1::from_vec(py, rank.lost.into_iter().map(|x| x as i64).collect())
                    .into_any(),
                false => PyArray1::from_vec(py, rank.lost).into_any(),
            };
            [PyArray1::from_vec(py, rank.codes).into_any(), lost]
        };
        Ok(ranks.into_iter().flat_map(arrays).collect())
    }

    fn arrays<'py, T: Element + Copy + Default>(
        &self,
        py: Python<'py>,
        inputs: &[Input],
        stacked: bool,
        cell: impl Fn(f64) -> T + Sync,
    ) -> PyResult<Arrays<'py>> {
        let evaluate = || self.core.evaluate(&columns(inputs), |_, x| cell(x), stacked);
        let (outputs, warnings) = py.detach(evaluate).or_raise()?;
        warn(py, warnings)?;
        let array = |values: Vec<T>| {
            if !stacked {
                return Ok(PyArray1::from_vec(py, values).into_any());
            }
            let count = self.core.names().len();
            let shape = [count, values.len().checked_div(count).unwrap_or(0)];
            PyArray1::from_vec(py, values).reshape(shape).map(Bound::into_any)
        };
        outputs.into_iter().map(array).collect()
    }
}
