//! The one pass over a categorical column: counts per level.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pass::{Accumulator, Partial};
use crate::data::keys::float_key;
use crate::data::levels::LevelReader;
use crate::data::{Column, DataType, Value};
use crate::stats::Tally;
use crate::target::Target;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::MAX_LEVELS;

/// Levels in ascending order. Slot 0 counts the missing rows, and slot `i + 1` level `i`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LevelCounts {
    pub levels: Vec<Value>,
    pub tally: Tally,
}

impl LevelCounts {
    /// Sorts the levels, adds up equal ones and drops those of no weight.
    fn sorted(mut levels: Vec<Value>, tally: &Tally) -> Result<Self> {
        let shared = shared_start(&levels);
        let mut order: Vec<([u64; 2], u32)> =
            levels.iter().zip(0..).map(|(level, at)| (sort_prefix(level, shared), at)).collect();
        order.retain(|(_, at)| tally.slot(*at as usize + 1).iter().any(|count| *count != 0));
        // The stable sort merges runs that are sorted already.
        order.sort_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| levels[a.1 as usize].cmp(&levels[b.1 as usize]))
        });
        let mut sorted = Self {
            levels: Vec::with_capacity(order.len()),
            tally: Tally::new(tally.width, order.len() + 1),
        };
        sorted.tally.add_to(0, tally.slot(0));
        let mut last = None;
        for (prefix, at) in order {
            let level = std::mem::replace(&mut levels[at as usize], Value::Bool(false));
            if last.replace(prefix) != Some(prefix) || sorted.levels.last() != Some(&level) {
                sorted.levels.push(level);
            }
            sorted.tally.add_to(sorted.levels.len(), tally.slot(at as usize + 1));
        }
        sorted.tally.resize(sorted.levels.len() + 1);
        within_limit(sorted.levels.len())?;
        Ok(sorted)
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.tally.add_to(0, other.tally.slot(0));
        self.tally.data.extend_from_slice(&other.tally.data[other.tally.width..]);
        self.levels.extend(other.levels);
        Self::sorted(self.levels, &self.tally)
    }
}

/// How many bytes all levels begin with, as ids often do.
fn shared_start(levels: &[Value]) -> usize {
    let Some(Value::Text(first)) = levels.first() else { return 0 };
    levels.iter().fold(first.len(), |shared, level| match level {
        Value::Text(text) if shared > 0 => {
            text.bytes().zip(&first.as_bytes()[..shared]).take_while(|(a, b)| a == *b).count()
        }
        _ => 0,
    })
}

/// A key in the levels' own order, which settles most comparisons without following a pointer.
fn sort_prefix(level: &Value, shared: usize) -> [u64; 2] {
    let Value::Text(text) = level else {
        return [
            float_key(level.as_f64().or(level.ticks().map(|ticks| ticks as f64)).unwrap_or(0.0)),
            0,
        ];
    };
    let mut prefix = [0; 16];
    prefix.iter_mut().zip(&text.as_bytes()[shared..]).for_each(|(to, byte)| *to = *byte);
    let prefix = u128::from_be_bytes(prefix);
    [(prefix >> 64) as u64, prefix as u64]
}

/// Whether a column is long enough to pass the limit, and starts as a column of ids would.
pub(super) fn may_pass_limit(column: &Column) -> bool {
    const ROWS: usize = 8192;
    if column.len() <= MAX_LEVELS {
        return false;
    }
    let mut reader = LevelReader::new(column.dtype());
    column.pieces(0..ROWS).map(|piece| reader.read(&piece).1.len()).last() > Some(ROWS - 8)
}

fn within_limit(levels: usize) -> Result<()> {
    if levels > MAX_LEVELS {
        fail!(
            Limit,
            "there are over {MAX_LEVELS} levels; leave the column out, or group its levels first"
        );
    }
    Ok(())
}

pub(super) struct LevelCounter {
    reader: LevelReader,
    tally: Tally,
}

impl LevelCounter {
    pub fn new(dtype: &DataType, width: usize) -> Self {
        Self { reader: LevelReader::new(dtype), tally: Tally::new(width, 1) }
    }
}

impl Accumulator for LevelCounter {
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()> {
        for piece in column.pieces(rows) {
            let (codes, levels) = self.reader.read(&piece);
            self.tally.resize(levels.len() + 1);
            self.tally.count(codes, target, piece.rows());
        }
        within_limit(self.reader.levels().len())
    }

    fn finish(self: Box<Self>) -> Result<Partial> {
        LevelCounts::sorted(self.reader.into_levels(), &self.tally).map(Partial::levels)
    }
}
