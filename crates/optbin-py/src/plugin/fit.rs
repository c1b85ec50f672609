//! The expressions that fit bins inside a query, once per column or group.

use optbin_core::{Binning, Options, Outcome, Output, Target, TargetOptions, threads};
use polars::prelude::*;
use serde::Deserialize;

use super::cache::Cache;
use super::entry::{Input, expression};
use super::table::Table;
use super::{failure, notices};
use crate::fit::Wishes;

static WISHES: Cache<(Options, TargetOptions)> = Cache::new();

/// The inputs are the feature, the target, then the weights and the periods if they are named.
/// They may come as the fields of one struct.
#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    wishes: String,
    target: String,
    weights: Option<String>,
    stable_by: Option<String>,
}

expression!(iv, Arguments, |_| ArrowDataType::Float64);
expression!(woe, Arguments, |_| ArrowDataType::Float64);
expression!(bin, Arguments, |_| ArrowDataType::Utf8View);

fn decode(text: &str) -> PolarsResult<(Options, TargetOptions)> {
    let wishes: Wishes = serde_json::from_str(text).map_err(failure)?;
    wishes.resolve().map(|(request, target)| (request.options, target)).map_err(failure)
}

/// Fits the first input and hands it to `finish` with its bins, all on Polars' own thread.
fn fitted(
    inputs: &[Input],
    arguments: Arguments,
    finish: impl FnOnce(&Binning, &optbin_core::Column) -> PolarsResult<Series>,
) -> PolarsResult<Series> {
    let (options, target_options) = &*WISHES.get(arguments.wishes, decode)?;
    let fields = if let [packed] = inputs { Some(packed.fields()) } else { None };
    let inputs = fields.as_deref().unwrap_or(inputs);
    let declared = matches!(inputs[0].field.dtype, ArrowDataType::Dictionary(..));
    let options = Options { categorical: options.categorical || declared, ..options.clone() };
    let (name, column) = (inputs[0].field.name.to_string(), inputs[0].column());
    let mut others = inputs[1..].iter().map(Input::column);
    let mut named = |name: Option<String>| name.and_then(|name| Some((name, others.next()?)));
    let target = named(Some(arguments.target)).ok_or_else(|| failure("the target is absent"))?;
    let outcome =
        Outcome { target, weights: named(arguments.weights), periods: named(arguments.stable_by) };
    threads::serially(|| {
        let binning = Target::new(&outcome, target_options)
            .and_then(|target| optbin_core::fit(&name, column.clone(), &target, &options))
            .map_err(|error| failure(error.in_column(&name)))?;
        let warnings = binning.findings().filter(|finding| finding.warn);
        let warnings: Vec<_> = warnings.map(|it| format!("column `{name}`: {}", it.note)).collect();
        if !warnings.is_empty() {
            notices::warn(arguments.expression, &name, || warnings)?;
        }
        finish(&binning, &column)
    })
}

fn iv(inputs: &[Input], arguments: Arguments) -> PolarsResult<Series> {
    fitted(inputs, arguments, |binning, _| Ok(Series::new(PlSmallStr::EMPTY, [binning.iv()])))
}

fn woe(inputs: &[Input], arguments: Arguments) -> PolarsResult<Series> {
    fitted(inputs, arguments, |binning, column| {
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

fn bin(inputs: &[Input], arguments: Arguments) -> PolarsResult<Series> {
    fitted(inputs, arguments, |binning, column| {
        let labels = binning.labels().iter().cloned().chain([Binning::UNSEEN_LABEL.to_owned()]);
        Ok(Table::Text(labels.collect()).map(binning, column)?.0)
    })
}
