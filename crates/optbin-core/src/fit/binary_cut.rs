//! BinaryCut on its own: no limits but its own parameters, and breaks that include both ends.

use crate::data::keys::{FIRST_NUMBER, KeyReader};
use crate::data::{Column, DataType, Value};
use crate::engine::Settings;
use crate::engine::catalogue::Params;
use crate::engine::recipes::binary_cut::{BinaryCut, ENTRY};
use crate::engine::stages::prebins::at_values;
use crate::fit::Study;
use crate::options::Options;
use crate::summary::Atoms;
use crate::target::Target;
use crate::util::error::fail;
use crate::util::{Result, Watch};

/// A column cut by [`binary_cut`].
#[derive(Clone, Debug, PartialEq)]
pub struct Breaks {
    /// The edges of the bins, with both ends. Bins are closed on the right, and the first also
    /// holds its lower break. Some may be empty.
    pub breaks: Vec<f64>,
    /// The name of each bin.
    pub labels: Vec<String>,
    /// Each row's bin, or -1 where it is missing.
    pub bins: Vec<i16>,
    /// What was done, step by step.
    pub steps: Vec<String>,
}

/// Cuts numbers at quantiles of the smaller class, and merges bins that are small or alike.
/// `params` may set `nbins`, `min_bin` and `woe_delta`.
///
/// ```
/// use optbin_core::{Target, Watch, binary_cut};
///
/// let x: Vec<i32> = (1..=100).collect();
/// let y: Vec<bool> = x.iter().map(|x| x % if *x <= 50 { 10 } else { 2 } == 0).collect();
/// let params = [("nbins".to_owned(), 2.into())].into();
/// let cut = binary_cut("x", &x, &Target::binary(&y)?, params, &Watch::default())?;
/// assert_eq!(cut.labels, ["[1, 71]", "(71, 100]"]);
/// # Ok::<(), optbin_core::Error>(())
/// ```
///
/// # Errors
/// If the column holds no numbers, the target is not binary, or a parameter is out of range.
pub fn binary_cut<'a>(
    name: &str,
    values: impl Into<Column<'a>>,
    target: &Target,
    params: std::collections::BTreeMap<String, serde_json::Value>,
    watch: &Watch,
) -> Result<Breaks> {
    let options = Options { algorithm: ENTRY.id.to_owned(), params, ..Options::default() };
    cut(name, &values.into(), target, &options, watch).map_err(|error| error.in_column(name))
}

fn cut(
    name: &str,
    column: &Column,
    target: &Target,
    options: &Options,
    watch: &Watch,
) -> Result<Breaks> {
    let dtype = column.dtype();
    if !dtype.is_number() && *dtype != DataType::Null {
        fail!(
            Type,
            "binary_cut takes numbers, not {dtype}; cast the column, or bin it with `optimal`"
        );
    }
    let settings = Settings::new(options, dtype, target.coding().info.kind)?;
    let summary = Study::new(name, settings, target.coding()).summarise(column, target, watch)?;
    if summary.atoms.is_empty() {
        fail!(Data, "every value is missing, so there is nothing to cut; leave the column out");
    }
    let atoms = &summary.atoms;
    if atoms.len() > 1 && atoms.low(0) == atoms.high(atoms.len() - 1) {
        fail!(
            Data,
            "the breaks are floats, which can't tell these integers apart; subtract a constant"
        );
    }
    let table = BinaryCut::new(&Params::check(&ENTRY, options)?).cut(&summary)?;

    let inner = &table.breaks[1..table.breaks.len() - 1];
    let keys: Vec<Option<u64>> = inner.iter().map(|x| dtype.key_at_most_number(*x)).collect();
    let (below_all, keys) =
        (keys.iter().filter(|key| key.is_none()).count(), keys.iter().flatten());
    let (mut reader, mut bins) = (KeyReader::new(dtype), Vec::with_capacity(column.len()));
    for piece in column.pieces(0..column.len()) {
        let (block, start) = (reader.read(&piece), bins.len());
        bins.extend(
            block
                .places
                .iter()
                .map(|place| if *place < FIRST_NUMBER { -1 } else { below_all as i16 }),
        );
        for edge in keys.clone() {
            for (bin, key) in bins[start..].iter_mut().zip(block.keys) {
                *bin += i16::from((*bin >= 0) & (key > edge));
            }
        }
    }
    let label = |(at, ends): (usize, &[f64])| {
        let opening = if at == 0 { '[' } else { '(' };
        format!("{opening}{}, {}]", Value::Float(ends[0]), Value::Float(ends[1]))
    };
    let labels = shown(atoms, &table.breaks).windows(2).enumerate().map(label).collect();
    Ok(Breaks { breaks: table.breaks, labels, bins, steps: table.steps })
}

/// The breaks without the last digits that interpolation leaves, wherever that moves no row.
fn shown(atoms: &Atoms, breaks: &[f64]) -> Vec<f64> {
    let mut shown = breaks.to_vec();
    for at in 1..breaks.len() - 1 {
        let short = format!("{:.11e}", breaks[at]).parse().unwrap_or(breaks[at]);
        let is_in_order = shown[at - 1] < short && short < shown[at + 1];
        if is_in_order && at_values(atoms, [short]) == at_values(atoms, [breaks[at]]) {
            shown[at] = short;
        }
    }
    shown
}
