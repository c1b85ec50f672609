//! The elementwise expression that evaluates a scorer.

use arrow_data::ArrayData;
use optbin_core::internal::{Scorer, ValueType};
use optbin_core::threads;
use serde::Deserialize;

use super::abi::expression;
use super::cache::Cache;
use super::{Outcome, notices, output};
use crate::convert::arrow::ArrowColumn;

static SCORERS: Cache<Scorer> = Cache::new();

/// Polars spreads smaller batches over its own threads, and hands a whole column to just one.
const WHOLE_COLUMN: usize = 4 * threads::MORSEL;
/// With fewer values than this, Polars' threads are better spent on the query's other expressions.
const MANY_VALUES: usize = 16 * threads::MORSEL;

#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    scorer: String,
    value_type: String,
    ranks: (usize, bool),
}

expression!(
    apply,
    Arguments,
    |arguments| output::dtype(ValueType::from_word(&arguments.value_type).unwrap_or_default(), arguments.ranks),
    unpack: false
);

fn apply(inputs: &[ArrowColumn], arguments: Arguments) -> Outcome<ArrayData> {
    let scorer = SCORERS.get(arguments.scorer, |text| serde_json::from_str(text))?;
    let columns: Vec<_> = inputs.iter().map(ArrowColumn::column).collect();
    let (rows, evaluate) = (columns[0].len(), || output::evaluate(&scorer, &columns));
    let is_large = rows >= WHOLE_COLUMN && rows * columns.len() >= MANY_VALUES;
    let (array, warnings) = if is_large { evaluate() } else { threads::serially(evaluate) }?;
    let in_batch = |message| format!("{message}. Other batches of the query may hold more");
    notices::warn(
        arguments.expression,
        &inputs[0].name,
        warnings.into_iter().map(in_batch).collect(),
    )?;
    Ok(array)
}
