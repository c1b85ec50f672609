//! Recognises an id by its values alone, since a row number can have any IV on ordered rows.

use crate::data::keys::{FIRST_NUMBER, KeyReader, key_float};
use crate::data::levels::{LevelReader, MISSING_CODE};
use crate::data::{BLOCK, Column, DataType, Kind};
use crate::model::Binning;

/// Under this many rows, any column may have no repeats.
const FEWEST_ROWS: usize = 50;
/// Levels are ids once there is one for this share of the rows.
const LEVELS_PER_ROW: f64 = 0.9;
/// Whole numbers are ids if they repeat this many times less than chance would have them.
const RARER: f64 = 10.0;
/// Numbers that could be ids or ranks are ranks if they predict with a p-value under this.
const RANK_P_VALUE: f64 = 1e-3;
const ID_WORDS: [&str; 9] = ["id", "row", "key", "no", "nr", "num", "number", "ref", "index"];

pub(super) struct Structure {
    /// The number of distinct regular values of a numerical column, if they are few.
    pub distinct: Option<usize>,
    id: Option<Id>,
}

/// What makes a column look like an id.
enum Id {
    /// So many levels that nearly every row has its own.
    Levels(usize),
    /// Whole numbers that run with the row order.
    Counter,
    /// Whole numbers that lie close together and don't repeat.
    Unique,
    /// The same, from about 0 to about the number of rows, as ranks are too.
    LikeRanks,
}

impl Structure {
    /// Why the column is an id, if it is. Ranks and shuffled ids have the same values, so there its
    /// name decides, and whether it predicts the target far beyond chance.
    pub fn id_note(&self, name: &str, p_value: f64) -> Option<String> {
        let is_id_word = |word: &str| {
            word.ends_with("Id")
                || word.ends_with("ID")
                || ID_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it))
        };
        let sign = match self.id.as_ref()? {
            Id::Levels(levels) => {
                &format!("nearly every row has a level of its own, {levels} in all")
            }
            Id::Counter => "its whole numbers never repeat, and run evenly with the row order",
            Id::LikeRanks
                if p_value < RANK_P_VALUE
                    && !name.split(|c: char| !c.is_alphabetic()).any(is_id_word) =>
            {
                return None;
            }
            Id::Unique | Id::LikeRanks => {
                "its whole numbers lie close together but hardly ever repeat"
            }
        };
        Some(format!("it is an id: {sign}"))
    }

    pub fn of(binning: &Binning, columns: &[Column]) -> Self {
        let [column] = columns else { return Self { distinct: None, id: None } };
        if binning.kind() == Kind::Categorical {
            let levels: usize = binning.groups().iter().map(Vec::len).sum();
            let reserved: f64 =
                binning.record().reserved.iter().map(|it| it.counts.weight(binning.target())).sum();
            let rows =
                column.len() as f64 * (1.0 - reserved / binning.total().weight(binning.target()));
            // The levels were counted on the rows of the fit, so these rows must confirm it.
            let id = (levels >= FEWEST_ROWS
                && levels as f64 >= LEVELS_PER_ROW * rows
                && rarely_repeats(column))
            .then_some(Id::Levels(levels));
            return Self { distinct: None, id };
        }
        if !binning.dtype().matches(column.dtype()) {
            return Self { distinct: None, id: None };
        }
        let mut sample = regular_keys(binning, column, column.len().div_ceil(BLOCK));
        let (sampled, dtype) = (sample.len(), column.dtype());
        let may_be_id = dtype.is_number() && sample.iter().all(|key| whole(dtype, *key).is_some());
        sample.sort_unstable();
        sample.dedup();
        let has_few_repeats = 20 * (sampled - sample.len()) <= sampled;
        let id = (may_be_id && has_few_repeats)
            .then(|| numbering(dtype, &regular_keys(binning, column, 1)));
        // A sample in which values recur this often has missed few.
        let distinct = Some(sample.len()).filter(|values| 8 * values <= sampled);
        Self { distinct, id: id.flatten() }
    }
}

fn rarely_repeats(column: &Column) -> bool {
    let (mut reader, mut rows) = (LevelReader::new(column.dtype()), 0);
    for piece in column.pieces(0..column.len()) {
        rows += reader.read(&piece).0.iter().filter(|code| **code != MISSING_CODE).count();
    }
    reader.levels().len() as f64 >= LEVELS_PER_ROW * rows as f64
}

/// The keys of every `gap`-th row that is neither missing nor special.
fn regular_keys(binning: &Binning, column: &Column, gap: usize) -> Vec<u64> {
    let specials = binning.options().special_values.iter().map(|special| special.values.as_slice());
    let (mut reader, mut keys) = (KeyReader::with_specials(column.dtype(), specials), Vec::new());
    for piece in column.every(gap, 0..column.len()) {
        let block = reader.read(&piece);
        let rows = block.keys.iter().zip(block.places);
        keys.extend(rows.filter(|(_, place)| **place >= FIRST_NUMBER).map(|(key, _)| *key));
    }
    keys
}

/// A whole number, in an order and at distances that are those of the values.
fn whole(dtype: &DataType, key: u64) -> Option<u64> {
    if !dtype.is_float() {
        return Some(key);
    }
    let x = key_float(key);
    (x as i64 as f64 == x).then_some(x as i64 as u64 ^ (1 << 63))
}

/// Why the column is an id, if its whole numbers look assigned and not measured.
fn numbering(dtype: &DataType, keys: &[u64]) -> Option<Id> {
    let mut values: Vec<u64> = keys.iter().map(|key| whole(dtype, *key)).collect::<Option<_>>()?;
    let rows = values.len();
    if rows < FEWEST_ROWS {
        return None;
    }
    let runs_one_way = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
    values.sort_unstable();
    values.dedup();
    let mut gaps: Vec<u64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if runs_one_way && is_even(&gaps) {
        return Some(Id::Counter);
    }
    let step = gaps.iter().try_fold(0, |step, gap| Some(gcd(step, *gap)).filter(|step| *step > 1));
    let middle = gaps.len().checked_sub(1)? / 2;
    let median = (*gaps.select_nth_unstable(middle).1 / step.unwrap_or(1)) as f64;
    // Measured values as close together as the denser half of these would collide this often.
    let by_chance = rows as f64 * std::f64::consts::LN_2 / (4.0 * median);
    let zero = whole(dtype, dtype.key(&0.into())?)?;
    // The ranks may have been taken before the rows were split.
    let like_ranks = values[0] >= zero && values[values.len() - 1] - zero <= 3 * rows as u64;
    let repeats = (rows - values.len()) as f64;
    (by_chance >= RARER && repeats * RARER <= by_chance).then_some(if like_ranks {
        Id::LikeRanks
    } else {
        Id::Unique
    })
}

/// Whether the values are as dense at the ends as in the middle, unlike a sorted measurement.
fn is_even(gaps: &[u64]) -> bool {
    let median = |part: &[u64]| *part.to_vec().select_nth_unstable(part.len() / 2).1 as f64;
    let medians: Vec<f64> = gaps.chunks_exact(gaps.len() / 8).map(median).collect();
    // A median of few gaps is itself uncertain.
    let allowed = (0.3 + 5.0 / (gaps.len() as f64 / 8.0).sqrt()).exp();
    medians.iter().all(|a| medians.iter().all(|b| *a <= allowed * b))
}

fn gcd(a: u64, b: u64) -> u64 {
    if a == 0 { b } else { gcd(b % a, a) }
}
