//! The elementwise expression that applies fitted bins.

use optbin_core::{Binning, threads};
use polars::prelude::*;
use serde::Deserialize;

use super::cache::Cache;
use super::entry::{Input, expression};
use super::table::Table;
use super::{failure, notices};

static BINNINGS: Cache<Binning> = Cache::new();

/// Polars spreads smaller batches over its own threads, and hands a whole column to just one.
const WHOLE_COLUMN: usize = 16 * threads::MORSEL;

#[derive(Deserialize)]
struct Arguments {
    expression: u64,
    binning: String,
    table: Table,
}

expression!(apply, Arguments, |arguments| arguments.table.dtype());

fn apply(inputs: &[Input], arguments: Arguments) -> PolarsResult<Series> {
    let binning =
        BINNINGS.get(arguments.binning, |text| serde_json::from_str(text)).map_err(failure)?;
    let column = inputs[0].column();
    let map = || arguments.table.map(&binning, &column);
    let (series, unseen) =
        if column.len() < WHOLE_COLUMN { threads::serially(map) } else { map() }?;
    if unseen.rows > 0 {
        let in_batch = |message| format!("{message}. Other batches of the query may hold more");
        let messages = || Vec::from_iter(binning.unseen_warning(&unseen).map(in_batch));
        notices::warn(arguments.expression, &inputs[0].field.name, messages)?;
    }
    Ok(series)
}
