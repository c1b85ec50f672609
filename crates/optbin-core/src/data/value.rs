//! One cut, level, label or special value.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use chrono::{DateTime, NaiveDate, NaiveTime};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value as Json, json};

use crate::util::messages::some_of;

pub(crate) const NANOS_PER_SECOND: i128 = 1_000_000_000;
pub(crate) const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

/// Whether a datetime that a user gave had a time zone. It is only checked against the column's
/// type, and takes no part in comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// The value suits a column with or without a zone.
    Unknown,
    /// It had none.
    Absent,
    /// It had one, and was converted to UTC.
    Present,
}

/// An argument as the user would write it, and not in the form in which it travels.
pub(crate) fn shown(given: &Json) -> String {
    match (given, Value::from_json(given)) {
        (_, Some(value)) => value.quoted(),
        (Json::Null, _) => "None".to_owned(),
        (Json::Array(items), _) => format!("[{}]", some_of(items.iter().map(shown))),
        _ => given["float"].as_str().unwrap_or("a mapping").to_owned(),
    }
}

/// A single value of a column. Numbers compare by value, so `Int(3) == Float(3.0)`.
#[derive(Clone, Debug)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number in the range of `i64` or `u64`.
    Int(i128),
    /// A float other than NaN.
    Float(f64),
    /// Text.
    Text(String),
    /// Days since 1970-01-01.
    Date(i64),
    /// Nanoseconds since 1970-01-01, in UTC if the column has a zone.
    Timestamp(i128, Zone),
    /// A length of time in nanoseconds.
    Duration(i128),
    /// Nanoseconds since midnight.
    Time(i128),
}

impl Value {
    /// The same value, with a whole float as an integer.
    #[must_use]
    pub fn plain(self) -> Self {
        match self {
            Self::Float(x) => whole(x).map_or(self, Self::Int),
            other => other,
        }
    }

    /// The number that a text spells plainly. With a leading zero, as in "007", it is a code.
    pub(crate) fn of_number_text(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        text.parse().ok().filter(|x: &f64| !x.is_nan() && !is_padded).map(Self::Float)
    }

    /// Whether this is text that spells no number.
    pub(crate) fn is_word(&self) -> bool {
        matches!(self, Self::Text(text) if !text.trim().parse().is_ok_and(|x: f64| !x.is_nan()))
    }

    /// The shortest decimal that an `f32` stands for, which is how people write it.
    pub(crate) fn of_float32(x: f32) -> Self {
        let is_whole = x.fract() == 0.0 && x.abs() < u64::MAX as f32;
        Self::Float(if is_whole { x.into() } else { x.to_string().parse().unwrap_or(x.into()) })
    }

    /// What a Float32 column holds in place of this number. One out of its range stays as it is.
    #[must_use]
    pub(crate) fn narrowed(&self) -> Self {
        let narrow = self.as_f64().map(|x| x as f32).filter(|x| x.is_finite() && *x != 0.0);
        narrow.map_or_else(|| self.clone(), |x| Self::Float(x.into()))
    }

    /// The nearest float, if this is a number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(n) => Some(n as f64),
            Self::Float(x) => Some(x),
            _ => None,
        }
    }

    /// The value as a message shows it: text in quotes, so that padding can be seen.
    pub fn quoted(&self) -> String {
        match self {
            Self::Text(text) => json!(text).to_string(),
            other => other.to_string(),
        }
    }

    /// Reads the form that options and model files use.
    pub fn from_json(json: &Json) -> Option<Self> {
        let nanos = |pair: &Json| match pair.as_array()?.as_slice() {
            [seconds, rest] => {
                Some(i128::from(seconds.as_i64()?) * NANOS_PER_SECOND + i128::from(rest.as_i64()?))
            }
            _ => None,
        };
        Some(match json {
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(n) => n.as_i128().map(Self::Int).or(n.as_f64().map(Self::Float))?,
            Json::String(text) => Self::Text(text.clone()),
            Json::Object(map) if map.len() == 2 => {
                let zone = if map.get("zoned")?.as_bool()? { Zone::Present } else { Zone::Absent };
                Self::Timestamp(nanos(map.get("timestamp")?)?, zone)
            }
            Json::Object(map) if map.len() == 1 => match map.iter().next()? {
                (tag, x) if tag == "float" => {
                    Self::Float(x.as_str()?.parse().ok().filter(|x: &f64| !x.is_nan())?)
                }
                (tag, days) if tag == "date" => Self::Date(days.as_i64()?),
                (tag, pair) if tag == "timestamp" => Self::Timestamp(nanos(pair)?, Zone::Unknown),
                (tag, pair) if tag == "duration" => Self::Duration(nanos(pair)?),
                (tag, pair) if tag == "time" => Self::Time(nanos(pair)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The inverse of [`Value::from_json`].
    pub fn to_json(&self) -> Json {
        let pair = |nanos: i128| {
            [nanos.div_euclid(NANOS_PER_SECOND) as i64, nanos.rem_euclid(NANOS_PER_SECOND) as i64]
        };
        match *self {
            Self::Bool(flag) => json!(flag),
            Self::Int(n) => serde_json::Number::from_i128(n).map_or(json!(n as f64), Json::Number),
            Self::Float(x) if x.is_finite() => json!(x),
            Self::Float(x) => json!({ "float": x.to_string() }),
            Self::Text(ref text) => json!(text),
            Self::Date(days) => json!({ "date": days }),
            Self::Timestamp(nanos, _) => json!({ "timestamp": pair(nanos) }),
            Self::Duration(nanos) => json!({ "duration": pair(nanos) }),
            Self::Time(nanos) => json!({ "time": pair(nanos) }),
        }
    }

    /// Values of different families are never equal, and sort by family.
    fn family(&self) -> u8 {
        match self {
            Self::Bool(_) => 0,
            Self::Int(_) | Self::Float(_) => 1,
            Self::Text(_) => 2,
            Self::Date(_) => 3,
            Self::Timestamp(..) => 4,
            Self::Duration(_) => 5,
            Self::Time(_) => 6,
        }
    }

    /// The integer behind every variant but floats and text.
    pub(crate) fn ticks(&self) -> Option<i128> {
        match *self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Date(days) => Some(days.into()),
            Self::Int(n) | Self::Timestamp(n, _) | Self::Duration(n) | Self::Time(n) => Some(n),
            Self::Float(x) => whole(x),
            Self::Text(_) => None,
        }
    }
}

fn whole(x: f64) -> Option<i128> {
    (x.fract() == 0.0 && x >= i64::MIN as f64 && x < u64::MAX as f64).then_some(x as i128)
}

/// Compares without rounding the integer.
fn int_to_float(n: i128, x: f64) -> Ordering {
    (n as f64).total_cmp(&(x + 0.0)).then_with(|| n.cmp(&(x as i128)))
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            (Self::Int(n), Self::Float(x)) => int_to_float(*n, *x),
            (Self::Float(x), Self::Int(n)) => int_to_float(*n, *x).reverse(),
            _ => (self.family(), self.ticks()).cmp(&(other.family(), other.ticks())),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self, self.ticks()) {
            (Self::Text(text), _) => text.hash(state),
            (Self::Float(x), None) => x.to_bits().hash(state),
            (_, ticks) => ticks.hash(state),
        }
    }
}

/// Shows the value exactly: reading the text back gives the same value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(n) => write!(f, "{n}"),
            Self::Float(x) => f.write_str(format!("{x:?}").trim_end_matches(".0")),
            Self::Text(ref text) => f.write_str(text),
            Self::Date(days) => match i32::try_from(days).ok().and_then(NaiveDate::from_epoch_days)
            {
                Some(date) => write!(f, "{date}"),
                None => write!(f, "day {days}"),
            },
            Self::Timestamp(nanos, _) => {
                let seconds = i64::try_from(nanos.div_euclid(NANOS_PER_SECOND)).ok();
                let rest = nanos.rem_euclid(NANOS_PER_SECOND) as u32;
                match seconds.and_then(|seconds| DateTime::from_timestamp(seconds, rest)) {
                    Some(moment) => write!(f, "{}", moment.naive_utc()),
                    None => write!(f, "{nanos} ns"),
                }
            }
            Self::Duration(nanos) => {
                let sign = if nanos < 0 { "-" } else { "" };
                let (days, rest) = (nanos.abs() / NANOS_PER_DAY, nanos.abs() % NANOS_PER_DAY);
                match (days, rest) {
                    (_, 0) => write!(f, "{sign}{days}d"),
                    (0, _) => write!(f, "{sign}{}", Self::Time(rest)),
                    _ => write!(f, "{sign}{days}d {}", Self::Time(rest)),
                }
            }
            Self::Time(nanos) => {
                let (seconds, rest) = (nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND);
                match NaiveTime::from_num_seconds_from_midnight_opt(seconds as u32, rest as u32) {
                    Some(time) => write!(f, "{time}"),
                    None => write!(f, "{nanos} ns"),
                }
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            // Binary formats can't read an untagged value back, so they carry the JSON text.
            _ if !serializer.is_human_readable() => {
                self.to_json().to_string().serialize(serializer)
            }
            Self::Text(text) => text.serialize(serializer),
            _ => self.to_json().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = if deserializer.is_human_readable() {
            Json::deserialize(deserializer)?
        } else {
            String::deserialize(deserializer)?.parse().map_err(de::Error::custom)?
        };
        match json {
            Json::String(text) => Ok(Self::Text(text)),
            json => Self::from_json(&json)
                .ok_or_else(|| de::Error::custom(format!("{json} is not a value"))),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(bool => Bool, i32 => Int, i64 => Int, u64 => Int, f64 => Float);
value_from!(&str => Text, String => Text);

impl From<f32> for Value {
    fn from(x: f32) -> Self {
        Self::of_float32(x)
    }
}
