//! Values that come in another type than the fit had, and still mean one of its own.
//!
//! Readers guess a column's type from the rows at hand. So a small batch of the fit's own rows may
//! bring the level "1" as a number, a flag as 1.0, a date as its midnight, or an empty column as text.

use std::collections::BTreeMap;

use super::BinMap;
use crate::data::{DataType, NANOS_PER_DAY, Value};
use crate::util::{Error, ErrorKind, Result};

impl BinMap {
    /// Whether a column of this type compares with the fit's values as it is.
    pub(super) fn is_native(&self, dtype: &DataType) -> bool {
        // A column that was all missing says nothing of its real type.
        self.dtype.matches(dtype) || (self.regular == 0 && self.specials.is_empty())
    }

    /// Refuses a type whose values can't be compared with those of the fit as they are.
    ///
    /// # Errors
    /// Names both types.
    pub fn check_dtype(&self, dtype: &DataType) -> Result<()> {
        let is_text_of_numbers = *dtype == DataType::Text && self.has_words_among_numbers();
        if self.is_native(dtype) || is_text_of_numbers {
            Ok(())
        } else {
            Err(self.misfit(dtype, None))
        }
    }

    /// Refuses a column whose values can't even be read.
    pub(crate) fn check_readable(&self, dtype: &DataType) -> Result<()> {
        if let DataType::Other(_) = dtype { self.check_dtype(dtype) } else { Ok(()) }
    }

    /// The error for a column of another type, with a value of it that means none of the fit's.
    pub(super) fn misfit(&self, dtype: &DataType, value: Option<&Value>) -> Error {
        let own = &self.dtype;
        let message = match value {
            Some(value) if self.has_words_among_numbers() && *dtype == DataType::Text => {
                format!(
                    "{} is neither a number nor one of its special values; clean it",
                    value.quoted()
                )
            }
            Some(value) if self.read_levels().get(value) == Some(&None) => format!(
                "it was fitted as text but is now {dtype}, and {value} could stand for levels of several bins; read it as text"
            ),
            _ if matches!(dtype, DataType::Other(_)) && *own == DataType::Text => {
                format!("it was fitted as text but is now {dtype}; {}", dtype.remedy())
            }
            _ => format!("it was fitted as {own} but is now {dtype}; cast it to {own}"),
        };
        Error::new(ErrorKind::Type, message).in_column(&self.feature)
    }

    /// Whether it cuts numbers, and some of its special values are words.
    pub fn has_words_among_numbers(&self) -> bool {
        self.dtype.is_number() && self.specials.iter().flat_map(|it| &it.values).any(Value::is_word)
    }

    /// The slot of a value whose type is not the fit's, or `None` if it means none of that type.
    pub(super) fn foreign_slot(&self, value: &Value) -> Option<usize> {
        let own = match (&self.dtype, value) {
            _ if self.regular == 0 => value.clone(),
            (DataType::Text, _) => {
                let (levels, is_flag) =
                    (self.read_levels(), |it: &Value| matches!(it, Value::Bool(_)));
                let may_be_new = || {
                    (value.as_f64().is_some() || is_flag(value))
                        && levels.keys().any(|it| is_flag(it) == is_flag(value))
                };
                return levels
                    .get(value)
                    .map_or_else(|| may_be_new().then_some(self.bins), |slot| *slot);
            }
            (DataType::Bool, _) => {
                Value::Bool(value.as_f64().filter(|x| *x == 0.0 || *x == 1.0)? == 1.0)
            }
            (DataType::Date, Value::Timestamp(nanos, _)) if nanos % NANOS_PER_DAY == 0 => {
                Value::Date((nanos / NANOS_PER_DAY) as i64)
            }
            (_, Value::Text(text)) if self.has_words_among_numbers() => {
                let is_special = self.specials.iter().any(|special| special.values.contains(value));
                if is_special { value.clone() } else { Value::of_number_text(text)? }
            }
            _ => return None,
        };
        Some(self.slot_of_value(&own, &self.dtype))
    }

    /// The slot of each number or flag that a reader would make of one of its text levels, or
    /// `None` where levels of several bins give the same one.
    fn read_levels(&self) -> &BTreeMap<Value, Option<usize>> {
        self.read_levels.get_or_init(|| {
            let mut found = BTreeMap::new();
            for (level, bin) in
                (0..self.bins).flat_map(|bin| self.members(bin).map(move |level| (level, bin)))
            {
                let Value::Text(text) = level else { continue };
                let text = text.trim();
                let whole = text.parse().ok().map(Value::Int);
                let number = || text.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float);
                if let Some(read) = whole
                    .or_else(number)
                    .or_else(|| text.to_lowercase().parse().ok().map(Value::Bool))
                {
                    let slot = found.entry(read).or_insert(Some(bin));
                    *slot = slot.filter(|slot| *slot == bin);
                }
            }
            found
        })
    }
}
