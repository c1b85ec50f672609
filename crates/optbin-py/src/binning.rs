//! One feature's bins, for Python. Values of the column's own type cross as JSON.

use std::sync::Arc;

use optbin_core::{Bin, Output, Value};
use pyo3::prelude::*;

use crate::errors::OrRaise;

#[pyclass(frozen, eq, module = "optbin._core")]
#[derive(PartialEq)]
pub struct Binning(pub Arc<optbin_core::Binning>);

/// A row of `summary()`.
type SummaryRow<'a> = (
    &'a str,
    String,
    &'a str,
    usize,
    f64,
    Option<&'a str>,
    Option<f64>,
    Option<f64>,
    &'a str,
    &'a str,
    String,
);

/// One bin: its label, kind, bounds as floats, weight, lanes, rate and WoE per output, and IV.
type BinRow<'a> =
    (&'a str, &'a str, Option<f64>, Option<f64>, f64, &'a [f64], Vec<f64>, &'a [f64], f64);

#[pymethods]
impl Binning {
    #[getter]
    fn feature(&self) -> &str {
        self.0.feature()
    }

    #[getter]
    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    #[getter]
    fn iv(&self) -> f64 {
        self.0.iv()
    }

    #[getter]
    fn target_type(&self) -> &str {
        self.0.target().kind.as_str()
    }

    #[getter]
    fn missing_bin(&self) -> Option<usize> {
        self.0.missing_bin()
    }

    /// The bin of each entry of `special_values`, or `None` if training never saw it.
    fn special_bins(&self) -> Vec<Option<usize>> {
        (0..self.0.options().special_values.len())
            .map(|special| self.0.special_bin(special))
            .collect()
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).or_raise()
    }

    fn dtype(&self) -> PyResult<String> {
        serde_json::to_string(self.0.dtype()).or_raise()
    }

    fn cuts(&self) -> PyResult<String> {
        serde_json::to_string(self.0.cuts()).or_raise()
    }

    fn groups(&self) -> PyResult<String> {
        serde_json::to_string(self.0.groups()).or_raise()
    }

    fn options(&self) -> PyResult<String> {
        serde_json::to_string(self.0.options()).or_raise()
    }

    fn classes(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.target().classes).or_raise()
    }

    /// The suffix of each output: none, or a class's label.
    fn suffixes(&self) -> Vec<String> {
        match self.0.target().outputs() {
            1 => vec![String::new()],
            _ => self.0.target().classes.iter().map(|class| format!("_{class}")).collect(),
        }
    }

    /// The label of each slot: every bin, then the unseen values.
    fn labels(&self) -> Vec<&str> {
        self.0
            .labels()
            .iter()
            .map(String::as_str)
            .chain([optbin_core::Binning::UNSEEN_LABEL])
            .collect()
    }

    /// What an output gives for each slot.
    fn slot_values(&self, output: &str, class_index: usize) -> PyResult<Vec<f64>> {
        let output = Output::parse("output", &output.into()).or_raise()?;
        Ok(self.0.slot_values(output, class_index.min(self.0.target().outputs() - 1)))
    }

    /// The levels and special values of each bin, as text.
    fn members(&self) -> Vec<Vec<String>> {
        (0..self.0.bins().len())
            .map(|bin| self.0.members(bin).map(Value::to_string).collect())
            .collect()
    }

    fn summary(&self) -> SummaryRow<'_> {
        let it = &*self.0;
        let (ks, gini) = it.ks_and_gini().unzip();
        let (algorithm, bins) = (&it.options().algorithm, it.regular_bins().len());
        (
            it.feature(),
            self.kind(),
            algorithm,
            bins,
            it.iv(),
            it.iv_class(),
            ks,
            gini,
            it.trend().as_str(),
            it.status(),
            it.note(),
        )
    }

    fn rows(&self) -> Vec<BinRow<'_>> {
        let it = &*self.0;
        let row = |(id, bin): (usize, &'_ Bin)| {
            let has_bounds =
                id < it.regular_bins().len() && !it.options().categorical && it.dtype().is_number();
            let bound = |cut: Option<&Value>, end: f64| {
                cut.map_or(Some(end), Value::as_f64).filter(|_| has_bounds)
            };
            let (lower, upper) = it.bounds(id);
            let rates = (0..bin.woe.len()).map(|output| it.rate(&bin.counts, output)).collect();
            let (bin, weight) = (&it.bins()[id], bin.counts.weight(it.target()));
            let (lower, upper) = (bound(lower, f64::NEG_INFINITY), bound(upper, f64::INFINITY));
            (
                it.labels()[id].as_str(),
                bin.kind.as_str(),
                lower,
                upper,
                weight,
                &bin.counts.lanes[..],
                rates,
                &bin.woe[..],
                bin.iv,
            )
        };
        it.bins().iter().enumerate().map(row).collect()
    }
}
