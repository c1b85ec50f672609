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

    /// The label of each slot of each term.
    fn labels(&self) -> Vec<&[String]> {
        self.core.terms().map(|(map, _)| map.labels()).collect()
    }

    fn split(&self) -> Vec<Self> {
        self.core.split().into_iter().map(Self::from).collect()
    }

    /// The text that a plugin expression carries.
    fn serialised(&self) -> String {
        serde_json::to_string(&self.core).expect("every key is text")
    }

    /// An array for each output, or if `stacked` one matrix with those as its rows. Labels come as
    /// the ids of their bins.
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
                ValueType::Whole | ValueType::Index => {
                    term.values.iter().map(|x| *x as i64).collect()
                }
                ValueType::Label => json!(map.labels()),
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
        plain(py, &json!({ "terms": terms, "total": self.core.total() }))
    }
}

impl Scorer {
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
