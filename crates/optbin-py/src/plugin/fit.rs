//! The expressions that fit bins inside a query, once per column or group.

use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_schema::DataType;
use optbin_core::{Binning, Column, Options, Output, Target, TargetOptions, threads};
use serde::Deserialize;

use super::abi::expression;
use super::cache::Cache;
use super::{Outcome, notices, output};
use crate::convert::arguments::FitArgs;
use crate::convert::arrow::{ArrowColumn, Layout};

static OPTIONS: Cache<(Options, TargetOptions)> = Cache::new();

/// The inputs are the feature, the target, then the weights and the periods if they are named.
/// They may come as the fields of one struct.
#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    /// The [`FitArgs`] as text, which is cheap to decode for each group and serves as a cache key.
    fit_args: String,
    target: String,
    weights: Option<String>,
    stable_by: Option<String>,
}

expression!(iv, Arguments, |_| DataType::Float64, unpack: true);
expression!(woe, Arguments, |_| DataType::Float64, unpack: true);
expression!(bin, Arguments, |_| DataType::Utf8View, unpack: true);

fn decode(text: &str) -> Outcome<(Options, TargetOptions)> {
    let (request, target) = serde_json::from_str::<FitArgs>(text)?.resolve()?;
    Ok((request.options, target))
}

/// Fits the first input and hands it to `finish` with its bins, all on Polars' own thread.
fn fitted(
    inputs: &[ArrowColumn],
    arguments: Arguments,
    finish: impl FnOnce(&Binning, Column) -> Outcome<ArrayData>,
) -> Outcome<ArrayData> {
    let (options, target_options) = &*OPTIONS.get(arguments.fit_args, decode)?;
    let declared = matches!(inputs[0].layout, Layout::Dictionary(..));
    let options = Options { categorical: options.categorical || declared, ..options.clone() };
    let (name, column) = (&inputs[0].name, inputs[0].column());
    let mut others = inputs[1..].iter().map(ArrowColumn::column);
    let mut named = |name: Option<String>| name.and_then(|name| Some((name, others.next()?)));
    let target = named(Some(arguments.target)).ok_or("the target is absent")?;
    let outcome = optbin_core::Outcome {
        target,
        weights: named(arguments.weights),
        periods: named(arguments.stable_by),
    };
    threads::serially(|| {
        let binning = Target::new(&outcome, target_options)
            .and_then(|target| optbin_core::fit(name, column.clone(), &target, &options))
            .map_err(|error| error.in_column(name))?;
        notices::warn(arguments.expression, name, binning.warnings())?;
        finish(&binning, column)
    })
}

fn iv(inputs: &[ArrowColumn], arguments: Arguments) -> Outcome<ArrayData> {
    fitted(inputs, arguments, |binning, _| {
        let one = ArrayData::builder(DataType::Float64).len(1);
        Ok(one.add_buffer(Buffer::from_vec(vec![binning.iv()])).build()?)
    })
}

fn woe(inputs: &[ArrowColumn], arguments: Arguments) -> Outcome<ArrayData> {
    fitted(inputs, arguments, |binning, column| {
        if binning.target().outputs() > 1 {
            return Err(format!(
                "column `{}`: a multiclass target has a WoE per class, and a query must know its \
                 columns in advance; fit with bin_feature(), then use .optbin.apply()",
                binning.feature()
            )
            .into());
        }
        Ok(output::evaluate(&binning.scorer(Output::Woe), &[column])?.0)
    })
}

fn bin(inputs: &[ArrowColumn], arguments: Arguments) -> Outcome<ArrayData> {
    fitted(inputs, arguments, |binning, column| {
        Ok(output::evaluate(&binning.scorer(Output::Bin), &[column])?.0)
    })
}
