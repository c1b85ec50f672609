//! The map from one column's values to their slots.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Rule, UnseenValues};
use crate::data::{DataType, Scalar, Value};
use crate::options::Special;
use crate::util::{Result, choices};

choices! {
    /// What a bin holds.
    BinKind {
        /// An interval or a group of levels.
        #[default]
        Regular = "regular",
        /// A special value or a named group of them.
        Special = "special",
        /// Null and NaN.
        Missing = "missing",
        /// Values that training never saw. They have a slot but no bin.
        Unseen = "unseen",
    }
}

/// Where the missing values, or one group of special values, go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Nowhere, since training never saw them.
    Unseen,
    /// Into a bin of their own.
    Own,
    /// Into this regular bin.
    Into(usize),
}

/// What becomes of values that training never saw, as messages tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fallback {
    /// They get WoE 0.
    Zero,
    /// They get the log-odds of all rows.
    LogOdds,
    /// They get the highest WoE.
    Worst,
    /// They are an error.
    Refuse,
    /// They get the points that an imported table lists for them.
    Listed,
    /// They are an error, since such a table lists none.
    Unlisted,
}

/// Gives each value of a column its *slot*: the id of its bin, or the number of bins if training
/// never saw it. Regular bins come first, then special ones, then the missing one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BinMap {
    pub(super) feature: String,
    pub(super) dtype: DataType,
    pub(super) rule: Arc<Rule>,
    /// The number of regular bins, which is 0 if no row was regular.
    pub(super) regular: usize,
    pub(super) specials: Vec<Special>,
    /// The slot of each group of special values, and last that of the missing ones.
    pub(super) reserved: Vec<u32>,
    pub(super) bins: usize,
    pub(super) fallback: Fallback,
    /// Whether a value on a cut belongs to the bin above it, as it may in an imported card.
    pub(super) closed_left: bool,
    #[serde(skip)]
    pub(super) labels: OnceLock<Vec<String>>,
    #[serde(skip)]
    levels: OnceLock<hashbrown::HashMap<Value, u32>>,
    /// The numerical levels again, as a Float32 column holds them.
    #[serde(skip)]
    narrow_levels: OnceLock<hashbrown::HashMap<Value, u32>>,
    #[serde(skip)]
    pub(super) read_levels: OnceLock<BTreeMap<Value, Option<usize>>>,
}

impl BinMap {
    /// A map with `regular` regular bins. `place(Some(i))` is that of the `i`-th group of special
    /// values, and `place(None)` that of the missing ones.
    pub(crate) fn new(
        feature: &str,
        dtype: &DataType,
        (rule, regular): (Arc<Rule>, usize),
        specials: &[Special],
        place: impl Fn(Option<usize>) -> Place,
        fallback: Fallback,
    ) -> Self {
        let places = || (0..specials.len()).map(Some).chain([None]).map(&place);
        let bins = regular + places().filter(|place| *place == Place::Own).count();
        let mut own = regular..bins;
        let slot = |place| match place {
            Place::Unseen => bins,
            Place::Own => own.next().unwrap_or(bins),
            Place::Into(bin) => bin,
        };
        Self {
            feature: feature.to_owned(),
            dtype: dtype.clone(),
            reserved: places().map(slot).map(|slot| slot as u32).collect(),
            specials: specials.to_vec(),
            rule,
            regular,
            bins,
            fallback,
            closed_left: false,
            labels: OnceLock::new(),
            levels: OnceLock::new(),
            narrow_levels: OnceLock::new(),
            read_levels: OnceLock::new(),
        }
    }

    /// The same map, with intervals [a, b) if `closed_left`.
    pub(crate) fn closed(self, closed_left: bool) -> Self {
        Self { closed_left, ..self }
    }

    /// Whether its intervals are [a, b), and not (a, b].
    pub fn is_closed_left(&self) -> bool {
        self.closed_left
    }

    /// The same map, with the missing values in the slot of a group of special ones, if one is given.
    pub(crate) fn with_missing_in(mut self, special: Option<usize>) -> Self {
        self.reserved[self.specials.len()] = self.reserved_slot(special) as u32;
        self
    }

    /// The same regular bins, with a bin apart for each group of special values and for the
    /// missing ones. Rows are counted into such a map, so that an edit can still move them.
    pub(crate) fn apart(&self) -> Self {
        let rule = (self.rule.clone(), self.regular);
        Self::new(&self.feature, &self.dtype, rule, &self.specials, |_| Place::Own, self.fallback)
            .closed(self.closed_left)
    }

    /// Other regular bins, followed by the same reserved ones. None of those may have been moved.
    pub(crate) fn with_rule(&self, rule: Rule) -> Self {
        let (regular, specials) = (rule.bins(), &self.specials);
        let rule = (Arc::new(rule), regular);
        let moved = |slot: &u32| slot + regular as u32 - self.regular as u32;
        Self {
            reserved: self.reserved.iter().map(moved).collect(),
            bins: self.bins + regular - self.regular,
            ..Self::new(&self.feature, &self.dtype, rule, specials, |_| Place::Own, self.fallback)
        }
    }

    /// Other regular bins, with every special group and the missing values apart.
    pub(crate) fn with_regular(&self, rule: Rule, regular: usize) -> Self {
        let rule = (Arc::new(rule), regular);
        Self::new(&self.feature, &self.dtype, rule, &self.specials, |_| Place::Own, self.fallback)
            .closed(self.closed_left)
    }

    /// The name of its column.
    pub fn feature(&self) -> &str {
        &self.feature
    }

    /// The type of the column that it was made for.
    pub fn dtype(&self) -> &DataType {
        &self.dtype
    }

    /// Its cuts or groups.
    pub fn rule(&self) -> &Arc<Rule> {
        &self.rule
    }

    /// The number of regular bins.
    pub fn regular_bins(&self) -> usize {
        self.regular
    }

    /// The slot of values that training never saw, which is the number of bins.
    pub fn unseen_slot(&self) -> usize {
        self.bins
    }

    /// Whether a value that training never saw is an error.
    pub fn refuses_unseen(&self) -> bool {
        matches!(self.fallback, Fallback::Refuse | Fallback::Unlisted)
    }

    /// The slot of a group of special values, or with `None` of the missing ones.
    pub fn reserved_slot(&self, special: Option<usize>) -> usize {
        self.reserved[special.unwrap_or(self.specials.len())] as usize
    }

    /// What a slot holds.
    pub fn kind_of(&self, slot: usize) -> BinKind {
        match slot {
            _ if slot < self.regular => BinKind::Regular,
            _ if slot >= self.bins => BinKind::Unseen,
            _ if self.specials_in(slot).next().is_some() => BinKind::Special,
            _ => BinKind::Missing,
        }
    }

    /// The cuts below and above a bin, where it has them.
    pub fn bounds(&self, bin: usize) -> (Option<&Value>, Option<&Value>) {
        let cuts = self.rule.cuts();
        (bin.checked_sub(1).and_then(|before| cuts.get(before)), cuts.get(bin))
    }

    /// The levels of a categorical bin, and the special values of any bin.
    pub fn members(&self, bin: usize) -> impl Iterator<Item = &Value> {
        let specials = self.specials_in(bin).flat_map(|special| &special.values);
        self.rule.groups().get(bin).into_iter().flatten().chain(specials)
    }

    pub(crate) fn specials_in(&self, slot: usize) -> impl Iterator<Item = &Special> {
        let placed = self.specials.iter().zip(&self.reserved);
        placed.filter(move |(_, own)| **own as usize == slot).map(|(special, _)| special)
    }

    /// Whether numbers of a column of this type are matched with levels and special values at the
    /// width of Float32. Such numbers are the same ones whether a reader widens them or not.
    pub(super) fn matches_narrow(&self, dtype: &DataType) -> bool {
        dtype.is_float() && [dtype, &self.dtype].contains(&&DataType::Float32)
    }

    /// The greatest value that lies below a cut, for a column of this type.
    pub(super) fn cut_for(&self, cut: &Value, dtype: &DataType) -> Value {
        let cut = self.at_width(cut, dtype);
        match cut {
            _ if !self.closed_left => cut,
            Value::Int(n) if !dtype.is_float() => Value::Int(n - 1),
            Value::Date(days) => Value::Date(days - 1),
            Value::Timestamp(nanos, zone) => Value::Timestamp(nanos - 1, zone),
            Value::Duration(nanos) => Value::Duration(nanos - 1),
            Value::Time(nanos) => Value::Time(nanos - 1),
            _ => cut.as_f64().map_or(cut, |x| Value::Float(x.next_down())),
        }
    }

    /// What the values of a column of this type are compared with in place of a cut.
    pub(super) fn at_width(&self, cut: &Value, dtype: &DataType) -> Value {
        match dtype {
            DataType::Float32 => cut.narrowed(),
            // The fit's own values keep their bins when a reader widens them.
            _ if self.matches_narrow(dtype) => cut.narrowed().max(cut.clone()),
            _ => cut.clone(),
        }
    }

    fn index(&self, key: impl Fn(&Value) -> Value) -> hashbrown::HashMap<Value, u32> {
        let key = &key;
        let levels = |bin| self.members(bin).map(move |level| (key(level), bin as u32));
        (0..self.bins).rev().flat_map(levels).collect()
    }

    fn levels(&self) -> &hashbrown::HashMap<Value, u32> {
        self.levels.get_or_init(|| self.index(Value::clone))
    }

    /// The slot of one level of a categorical feature, which comes from a column of type `dtype`.
    pub(crate) fn slot_of_level(&self, level: &Value, dtype: &DataType) -> usize {
        let narrow = || {
            let levels = self.narrow_levels.get_or_init(|| self.index(Value::narrowed));
            if *dtype == DataType::Float32 {
                levels.get(&level.narrowed())
            } else {
                levels.get(level)
            }
        };
        let found = self.levels().get(level).or_else(|| self.matches_narrow(dtype).then(narrow)?);
        found.map_or(self.bins, |slot| *slot as usize)
    }

    /// The slot of one value. The first call on a categorical feature indexes its levels; after
    /// that, only an error allocates.
    ///
    /// # Errors
    /// If the value's type differs from the fit's, or it is unseen and that is an error.
    pub fn slot(&self, value: Scalar) -> Result<usize> {
        let slot = self.find(value)?;
        if slot == self.bins && self.refuses_unseen() {
            self.warning(&UnseenValues::from(value))?;
        }
        Ok(slot)
    }

    fn find(&self, scalar: Scalar) -> Result<usize> {
        if let (Scalar::Text(text), DataType::Text) = (scalar, &self.dtype) {
            return Ok(self.levels().get(&Level(text)).map_or(self.bins, |slot| *slot as usize));
        }
        let Some(value) = scalar.to_value() else { return Ok(self.reserved_slot(None)) };
        let dtype = scalar.dtype();
        if self.dtype.takes(&value) {
            return Ok(self.slot_of_value(&value, &dtype));
        }
        self.foreign_slot(&value).ok_or_else(|| self.misfit(&dtype, Some(&value)))
    }

    /// The slot of a value of the fit's own sort, which comes from a column of type `dtype`.
    pub(crate) fn slot_of_value(&self, value: &Value, dtype: &DataType) -> usize {
        let Rule::Cuts(cuts) = &*self.rule else { return self.slot_of_level(value, dtype) };
        let is_value =
            |it: &Value| it == value || (self.matches_narrow(dtype) && it.narrowed() == *value);
        let is_below = |cut: &Value| self.cut_for(cut, dtype) < *value;
        match self.specials.iter().position(|special| special.values.iter().any(is_value)) {
            Some(special) => self.reserved_slot(Some(special)),
            None if self.regular == 0 => self.bins,
            None => cuts.partition_point(is_below),
        }
    }

    /// Each group of special values, as they are sought in a column of type `dtype`.
    pub(super) fn specials_for(&self, dtype: &DataType) -> Vec<Vec<Value>> {
        let sought = |special: &Special| {
            let narrowed = special.values.iter().map(Value::narrowed);
            let twins =
                narrowed.filter(|it| self.matches_narrow(dtype) && !special.values.contains(it));
            special.values.iter().filter(|it| dtype.takes(it)).cloned().chain(twins).collect()
        };
        self.specials.iter().map(sought).collect()
    }
}

/// Borrowed text as a key among levels.
struct Level<'a>(&'a str);

impl Hash for Level<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl hashbrown::Equivalent<Value> for Level<'_> {
    fn equivalent(&self, level: &Value) -> bool {
        matches!(level, Value::Text(text) if text == self.0)
    }
}
