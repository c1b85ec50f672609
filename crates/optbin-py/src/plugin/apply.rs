//! The elementwise expression that applies fitted bins.

use optbin_core::{Binning, threads};
use polars::prelude::*;
use pyo3_polars::derive::polars_expr;
use serde::Deserialize;

use super::cache::Cache;
use super::table::Table;
use super::{Chunks, failure, notices};

static BINNINGS: Cache<Binning> = Cache::new();

/// Polars spreads smaller batches over its own threads, and hands a whole column to just one.
const WHOLE_COLUMN: usize = 16 * threads::MORSEL;

#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    binning: String,
    table: Table,
}

fn output_field(inputs: &[Field], kwargs: Arguments) -> PolarsResult<Field> {
    Ok(Field::new(inputs[0].name.clone(), kwargs.table.dtype()))
}

#[polars_expr(output_type_func_with_kwargs = output_field)]
fn apply(inputs: &[Series], kwargs: Arguments) -> PolarsResult<Series> {
    let binning =
        BINNINGS.get(kwargs.binning, |text| serde_json::from_str(text)).map_err(failure)?;
    let chunks = Chunks::new(&inputs[0]);
    let map = || kwargs.table.map(&binning, &chunks.column());
    let (series, unseen) =
        if inputs[0].len() < WHOLE_COLUMN { threads::serially(map) } else { map() }?;
    if unseen.rows > 0 {
        let in_batch = |message| format!("{message}. Other batches of the query may hold more");
        let messages = || Vec::from_iter(binning.unseen_warning(&unseen).map(in_batch));
        notices::warn(kwargs.expression, &chunks.name, messages)?;
    }
    Ok(series.with_name(inputs[0].name().clone()))
}
