//! The declaration of a named setting, and the values that it may take.

use std::fmt;

use serde_json::Value as Json;

use crate::data::Value;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::all_of;

/// The values that a parameter may take.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// True or false.
    Flag,
    /// A whole number, both ends included.
    Whole(u64, u64),
    /// A finite number, both ends included.
    Within(f64, f64),
    /// A finite number, both ends excluded.
    Between(f64, f64),
    /// One of these words.
    Word(&'static [&'static str]),
    /// A list of values of the column.
    Values,
}

impl Domain {
    fn contains(&self, value: &Json) -> bool {
        let number = value.as_f64();
        match *self {
            Self::Flag => value.is_boolean(),
            Self::Whole(least, most) => {
                number.is_some_and(|x| x.fract() == 0.0 && x >= least as f64 && x <= most as f64)
            }
            Self::Within(least, most) => number.is_some_and(|x| x >= least && x <= most),
            Self::Between(least, most) => number.is_some_and(|x| x > least && x < most),
            Self::Word(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Self::Values => value
                .as_array()
                .is_some_and(|items| items.iter().all(|item| Value::from_json(item).is_some())),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Flag => write!(f, "true or false"),
            Self::Whole(least, u64::MAX) => write!(f, "a whole number of {least} or more"),
            Self::Whole(least, most) => write!(f, "a whole number from {least} to {most}"),
            Self::Within(least, f64::INFINITY) => write!(f, "a number of {least} or more"),
            Self::Within(least, most) => write!(f, "a number from {least} to {most}"),
            Self::Between(least, f64::INFINITY) => write!(f, "a number above {least}"),
            Self::Between(least, most) => write!(f, "a number above {least} and below {most}"),
            Self::Word(words) => write!(f, "one of {}", all_of(words)),
            Self::Values => write!(f, "a list of values with no null or NaN"),
        }
    }
}

/// The declaration of one parameter.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The keyword.
    pub name: &'static str,
    /// The default as JSON; `null` makes the parameter optional.
    pub default: &'static str,
    /// The values that it may take.
    pub domain: Domain,
    /// What it does, in one sentence.
    pub help: &'static str,
}

impl Parameter {
    /// Refuses a value outside the domain.
    pub(crate) fn check(&self, value: &Json) -> Result<()> {
        if !self.domain.contains(value) {
            fail!(Option, "`{}` must be {}, not {value}", self.name, self.domain);
        }
        Ok(())
    }

    /// The default, parsed.
    pub fn default_value(&self) -> Json {
        self.default.parse().unwrap_or_default()
    }
}
