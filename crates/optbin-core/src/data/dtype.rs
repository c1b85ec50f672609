//! Column types, and how their values map to order-preserving keys.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::keys::{SIGN, float_key, key_float};
use super::{Value, Zone};
use crate::util::error::fail;
use crate::util::{Result, choices};

/// Whether a feature is cut into intervals or its levels are grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Cut into intervals.
    Numerical,
    /// Grouped by level.
    Categorical,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Numerical => "numerical",
            Self::Categorical => "categorical",
        })
    }
}

choices! {
    /// The length of one tick of a timestamp, duration or time.
    #[allow(missing_docs)]
    TimeUnit {
        #[default]
        Seconds = "s",
        Milliseconds = "ms",
        Microseconds = "us",
        Nanoseconds = "ns",
    }
}

impl TimeUnit {
    /// Nanoseconds in one tick.
    pub fn nanos(self) -> i128 {
        match self {
            Self::Seconds => 1_000_000_000,
            Self::Milliseconds => 1_000_000,
            Self::Microseconds => 1_000,
            Self::Nanoseconds => 1,
        }
    }
}

/// What a column's values mean, whatever their width in memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataType {
    /// Floats and decimals, widened to `f64`.
    Float,
    /// `f32`. Cuts, special values and levels are rounded to this width before they are compared
    /// with it, so that 0.8 lies in (0.6, 0.8].
    Float32,
    /// Integers that fit `i64`.
    Int,
    /// `u64`.
    Uint,
    /// Days since 1970-01-01.
    Date,
    /// Ticks since 1970-01-01, with the name of the time zone if there is one.
    Timestamp(TimeUnit, Option<String>),
    /// A length of time.
    Duration(TimeUnit),
    /// Ticks since midnight.
    Time(TimeUnit),
    /// Text, plain or dictionary-encoded.
    Text,
    /// True or false.
    Bool,
    /// Nulls with no declared type.
    Null,
    /// A type that can't be binned, by name.
    Other(String),
}

impl DataType {
    /// The kind of feature that a column of this type is by default.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Text | Self::Bool => Kind::Categorical,
            _ => Kind::Numerical,
        }
    }

    /// Whether values of the two types can be compared with each other.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => true,
            (Self::Timestamp(_, a), Self::Timestamp(_, b)) => a.is_some() == b.is_some(),
            (Self::Duration(_), Self::Duration(_)) | (Self::Time(_), Self::Time(_)) => true,
            _ => self == other || (self.is_number() && other.is_number()),
        }
    }

    /// What to do with a column of a type that can't be binned.
    pub(crate) fn remedy(&self) -> &'static str {
        let name = self.to_string().to_lowercase();
        let is_bytes = name.contains("bytes") || name.contains("binary") || name.starts_with("|s");
        if is_bytes {
            "decode its bytes to text, as read_sas does with encoding="
        } else {
            "cast it to numbers or text"
        }
    }

    /// Whether this is a float or an integer.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Float | Self::Float32 | Self::Int | Self::Uint)
    }

    /// Whether this is a float of either width.
    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float | Self::Float32)
    }

    /// Refuses a datetime with no time zone for a column that has one, and the other way round.
    pub(crate) fn check_zone(&self, value: &Value) -> Result<()> {
        match (self, value) {
            (Self::Timestamp(_, Some(zone)), Value::Timestamp(_, Zone::Absent)) => fail!(
                Type,
                "{value} has no time zone but the column is in {zone}; give a datetime with tzinfo"
            ),
            (Self::Timestamp(_, None), Value::Timestamp(_, Zone::Present)) => fail!(
                Type,
                "{value} UTC has a time zone but the column has none; give a datetime without tzinfo"
            ),
            _ => Ok(()),
        }
    }

    /// Whether a column of this type could hold a value of this sort.
    pub fn takes(&self, value: &Value) -> bool {
        match value {
            Value::Bool(_) => *self == Self::Bool,
            Value::Int(_) | Value::Float(_) => self.is_number(),
            Value::Text(_) => *self == Self::Text,
            Value::Date(_) => *self == Self::Date,
            Value::Timestamp(..) => matches!(self, Self::Timestamp(..)),
            Value::Duration(_) => matches!(self, Self::Duration(_)),
            Value::Time(_) => matches!(self, Self::Time(_)),
        }
    }

    /// The value that a key stands for.
    pub fn value(&self, key: u64) -> Value {
        let n = i128::from((key ^ SIGN) as i64);
        match self {
            Self::Float => Value::Float(key_float(key)),
            Self::Float32 => Value::of_float32(key_float(key) as f32),
            Self::Uint => Value::Int(key.into()),
            Self::Bool => Value::Bool(n != 0),
            Self::Date => Value::Date(n as i64),
            Self::Timestamp(unit, _) => Value::Timestamp(n * unit.nanos(), Zone::Unknown),
            Self::Duration(unit) => Value::Duration(n * unit.nanos()),
            Self::Time(unit) => Value::Time(n * unit.nanos()),
            Self::Int | Self::Text | Self::Null | Self::Other(_) => Value::Int(n),
        }
    }

    /// The number, or count of ticks, that a key stands for, rounded to a float.
    #[inline]
    pub fn number(&self, key: u64) -> f64 {
        match self {
            Self::Float | Self::Float32 => key_float(key),
            Self::Uint => key as f64,
            _ => (key ^ SIGN) as i64 as f64,
        }
    }

    /// The largest key whose value is at most `value`; `None` if there is none.
    pub fn key_at_most(&self, value: &Value) -> Option<u64> {
        let ticks = match (self, value) {
            (Self::Float32, _) => return Self::Float.key_at_most(&value.narrowed()),
            (Self::Float, _) => {
                let near = value.as_f64()?;
                let below = if Value::Float(near) > *value { near.next_down() } else { near };
                return Some(float_key(below));
            }
            (_, Value::Float(x)) => x.floor() as i128,
            (Self::Timestamp(unit, _) | Self::Duration(unit) | Self::Time(unit), _) => {
                value.ticks()?.div_euclid(unit.nanos())
            }
            _ => value.ticks()?,
        };
        self.key_of_ticks(ticks)
    }

    /// The largest key whose [`number`](Self::number), before rounding, is at most `x`.
    pub fn key_at_most_number(&self, x: f64) -> Option<u64> {
        match self {
            Self::Float | Self::Float32 => Some(float_key(x)),
            _ => self.key_of_ticks(x.floor() as i128),
        }
    }

    fn key_of_ticks(&self, ticks: i128) -> Option<u64> {
        let lowest = if *self == Self::Uint { 0 } else { i128::from(i64::MIN) };
        (ticks >= lowest).then(|| u64::try_from(ticks.saturating_sub(lowest)).unwrap_or(u64::MAX))
    }

    /// The key of exactly this value, if a column of this type can hold it.
    pub fn key(&self, value: &Value) -> Option<u64> {
        if *self == Self::Float32 {
            return Self::Float.key(&value.narrowed());
        }
        self.key_at_most(value).filter(|key| self.value(*key) == *value)
    }

    /// Where a key lies on the line of floats. Integers past 2^53 may share a place.
    #[inline]
    pub(crate) fn place(&self, key: u64) -> u64 {
        if self.is_float() { key } else { float_key(self.number(key)) }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float | Self::Float32 => "float",
            Self::Int | Self::Uint => "integer",
            Self::Date => "date",
            Self::Timestamp(_, None) => "timestamp without a zone",
            Self::Timestamp(_, Some(zone)) => return write!(f, "timestamp in {zone}"),
            Self::Duration(_) => "duration",
            Self::Time(_) => "time",
            Self::Text => "text",
            Self::Bool => "boolean",
            Self::Null => "null",
            Self::Other(name) => name,
        })
    }
}
