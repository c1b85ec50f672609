//! The expressions that fit bins inside a query, once per column or group.

use optbin_core::{Binning, Options, Outcome, Output, Target, TargetOptions, threads};
use polars::prelude::*;
use pyo3_polars::derive::polars_expr;
use serde::Deserialize;

use super::cache::Cache;
use super::table::Table;
use super::{Chunks, failure, notices};
use crate::fit::Wishes;

static WISHES: Cache<(Options, TargetOptions)> = Cache::new();

/// The inputs are the feature, the target, then the weights and the periods if there are any.
#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    wishes: String,
    weights: bool,
    periods: bool,
}

fn decode(text: &str) -> PolarsResult<(Options, TargetOptions)> {
    let wishes: Wishes = serde_json::from_str(text).map_err(failure)?;
    wishes.resolve().map(|(request, target)| (request.options, target)).map_err(failure)
}

/// Fits the first input and hands it to `finish` with its bins, all on Polars' own thread.
fn fitted(
    inputs: &[Series],
    arguments: Arguments,
    finish: impl FnOnce(&Binning, &optbin_core::Column) -> PolarsResult<Series>,
) -> PolarsResult<Series> {
    let (options, target_options) = &*WISHES.get(arguments.wishes, decode)?;
    let declared = inputs[0].dtype().is_categorical() || inputs[0].dtype().is_enum();
    let options = Options { categorical: options.categorical || declared, ..options.clone() };
    let chunks: Vec<_> = inputs.iter().map(Chunks::new).collect();
    let named = |at: usize| (chunks[at].name.clone(), chunks[at].column());
    let outcome = Outcome {
        target: named(1),
        weights: arguments.weights.then(|| named(2)),
        periods: arguments.periods.then(|| named(chunks.len() - 1)),
    };
    let (name, column) = named(0);
    threads::serially(|| {
        let binning = Target::new(&outcome, target_options)
            .and_then(|target| optbin_core::fit(&name, column.clone(), &target, &options))
            .map_err(|error| failure(error.in_column(&name)))?;
        let warnings = binning.findings().filter(|finding| finding.warn);
        let warnings: Vec<_> = warnings.map(|it| format!("column `{name}`: {}", it.note)).collect();
        if !warnings.is_empty() {
            notices::warn(arguments.expression, &name, || warnings)?;
        }
        Ok(finish(&binning, &column)?.with_name(inputs[0].name().clone()))
    })
}

#[polars_expr(output_type = Float64)]
fn iv(inputs: &[Series], kwargs: Arguments) -> PolarsResult<Series> {
    fitted(inputs, kwargs, |binning, _| Ok(Series::new(PlSmallStr::EMPTY, [binning.iv()])))
}

#[polars_expr(output_type = Float64)]
fn woe(inputs: &[Series], kwargs: Arguments) -> PolarsResult<Series> {
    fitted(inputs, kwargs, |binning, column| {
        if binning.target().outputs() > 1 {
            return Err(failure(format!(
                "column `{}`: a multiclass target has a WoE per class, and a query must know its \
                 columns in advance; fit with bin_feature(), then use .optbin.apply()",
                binning.feature()
            )));
        }
        Ok(Table::Float(binning.slot_values(Output::Woe, 0)).map(binning, column)?.0)
    })
}

#[polars_expr(output_type = String)]
fn bin(inputs: &[Series], kwargs: Arguments) -> PolarsResult<Series> {
    fitted(inputs, kwargs, |binning, column| {
        let labels = binning.labels().iter().cloned().chain([Binning::UNSEEN_LABEL.to_owned()]);
        Ok(Table::Text(labels.collect()).map(binning, column)?.0)
    })
}
