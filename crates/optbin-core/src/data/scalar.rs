//! One borrowed value of a row.

use super::{DataType, TimeUnit, Value, Zone};

/// One value of a row. Unlike a [`Value`] it borrows its text and may be missing.
///
/// ```
/// use optbin_core::Scalar;
///
/// let row: [Scalar; 3] = [41.into(), "rent".into(), None::<f64>.into()];
/// assert_eq!(row, [Scalar::Int(41), Scalar::Text("rent"), Scalar::Missing]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// Null.
    Missing,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i128),
    /// A float; NaN is missing.
    Float(f64),
    /// A float that is compared at its own width, as a Float32 column is.
    Float32(f32),
    /// Text.
    Text(&'a str),
    /// Days since 1970-01-01.
    Date(i64),
    /// Nanoseconds since 1970-01-01, in UTC if the fitted column had a zone.
    Timestamp(i128),
    /// A length of time in nanoseconds.
    Duration(i128),
    /// Nanoseconds since midnight.
    Time(i128),
}

impl Scalar<'_> {
    /// The owned value, or `None` if it is missing. Only text allocates.
    pub fn to_value(self) -> Option<Value> {
        Some(match self {
            Self::Missing => return None,
            Self::Float(x) if x.is_nan() => return None,
            Self::Float32(x) if x.is_nan() => return None,
            Self::Float32(x) => Value::Float(x.into()),
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(n) => Value::Int(n),
            Self::Float(x) => Value::Float(x),
            Self::Text(text) => text.into(),
            Self::Date(days) => Value::Date(days),
            Self::Timestamp(nanos) => Value::Timestamp(nanos, Zone::Unknown),
            Self::Duration(nanos) => Value::Duration(nanos),
            Self::Time(nanos) => Value::Time(nanos),
        })
    }

    pub(crate) fn dtype(self) -> DataType {
        match self {
            Self::Missing => DataType::Null,
            Self::Bool(_) => DataType::Bool,
            Self::Int(_) => DataType::Int,
            Self::Float(_) => DataType::Float,
            Self::Float32(_) => DataType::Float32,
            Self::Text(_) => DataType::Text,
            Self::Date(_) => DataType::Date,
            Self::Timestamp(_) => DataType::Timestamp(TimeUnit::Nanoseconds, None),
            Self::Duration(_) => DataType::Duration(TimeUnit::Nanoseconds),
            Self::Time(_) => DataType::Time(TimeUnit::Nanoseconds),
        }
    }
}

impl<'a> From<&'a Value> for Scalar<'a> {
    fn from(value: &'a Value) -> Self {
        match *value {
            Value::Bool(flag) => Self::Bool(flag),
            Value::Int(n) => Self::Int(n),
            Value::Float(x) => Self::Float(x),
            Value::Text(ref text) => Self::Text(text),
            Value::Date(days) => Self::Date(days),
            Value::Timestamp(nanos, _) => Self::Timestamp(nanos),
            Value::Duration(nanos) => Self::Duration(nanos),
            Value::Time(nanos) => Self::Time(nanos),
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for Scalar<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

macro_rules! scalar_from {
    ($($variant:ident: $($source:ty),*;)*) => {$($(
        impl<'a> From<$source> for Scalar<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

scalar_from! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32, u64;
    Float: f64;
    Float32: f32;
    Text: &'a str;
}

impl<'a> From<&'a String> for Scalar<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}
