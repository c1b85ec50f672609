//! Arrow arrays as columns of the core, without copying.

use std::sync::Arc;

use optbin_core::data::{Bits, Chunk, TimeUnit, Values};
use optbin_core::{Column, DataType};
use polars_arrow::array::{
    Array, BooleanArray, DictionaryArray, DictionaryKey, PrimitiveArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::{self as arrow, ArrowDataType};
use polars_arrow::types::NativeType;

/// The chunks of one Arrow column.
pub fn column<'a>(dtype: &ArrowDataType, arrays: &'a [Box<dyn Array>]) -> Column<'a> {
    Column::trusted(data_type(dtype), arrays.iter().map(|array| chunk(&**array)).collect())
}

pub fn data_type(dtype: &ArrowDataType) -> DataType {
    use ArrowDataType as A;
    let unit = |unit: &arrow::TimeUnit| match unit {
        arrow::TimeUnit::Second => TimeUnit::Seconds,
        arrow::TimeUnit::Millisecond => TimeUnit::Milliseconds,
        arrow::TimeUnit::Microsecond => TimeUnit::Microseconds,
        arrow::TimeUnit::Nanosecond => TimeUnit::Nanoseconds,
    };
    match dtype {
        A::Null => DataType::Null,
        A::Boolean => DataType::Bool,
        A::Int8 | A::Int16 | A::Int32 | A::Int64 | A::UInt8 | A::UInt16 | A::UInt32 => {
            DataType::Int
        }
        A::UInt64 => DataType::Uint,
        A::Float16 | A::Float32 | A::Float64 | A::Decimal(..) | A::Int128 | A::UInt128 => {
            DataType::Float
        }
        A::Date32 => DataType::Date,
        A::Timestamp(tick, zone) => {
            DataType::Timestamp(unit(tick), zone.as_ref().map(ToString::to_string))
        }
        A::Duration(tick) => DataType::Duration(unit(tick)),
        A::Time32(tick) | A::Time64(tick) => DataType::Time(unit(tick)),
        A::Utf8 | A::LargeUtf8 | A::Utf8View => DataType::Text,
        A::Dictionary(_, entries, _) if data_type(entries) == DataType::Text => DataType::Text,
        other => DataType::Other(
            format!("{other:?}").chars().take_while(char::is_ascii_alphanumeric).collect(),
        ),
    }
}

fn bits(bitmap: &Bitmap) -> Bits<'_> {
    let (bytes, offset, _) = bitmap.as_slice();
    Bits { bytes, offset }
}

fn chunk(array: &dyn Array) -> Chunk<'_> {
    let valid = array.validity().filter(|valid| valid.unset_bits() > 0).map(bits);
    Chunk { values: values(array).unwrap_or(Values::Null), len: array.len(), step: 1, valid }
}

fn values(array: &dyn Array) -> Option<Values<'_>> {
    use arrow::{IntegerType as I, PhysicalType as P};
    use polars_arrow::types::PrimitiveType as T;
    Some(match array.dtype().to_physical_type() {
        P::Boolean => Values::Bits(bits(array.as_any().downcast_ref::<BooleanArray>()?.values())),
        P::Primitive(T::Float64) => Values::F64(buffer(array)?),
        P::Primitive(T::Float32) => Values::F32(buffer(array)?),
        P::Primitive(T::Float16) => {
            let halves = buffer::<polars::polars_utils::float16::pf16>(array)?;
            Values::Floats(Arc::new(|row| f32::from(halves[row]).into()))
        }
        P::Primitive(T::Int64) => Values::I64(buffer(array)?),
        P::Primitive(T::Int32) => Values::I32(buffer(array)?),
        P::Primitive(T::Int16) => Values::I16(buffer(array)?),
        P::Primitive(T::Int8) => Values::I8(buffer(array)?),
        P::Primitive(T::UInt64) => Values::U64(buffer(array)?),
        P::Primitive(T::UInt32) => Values::U32(buffer(array)?),
        P::Primitive(T::UInt16) => Values::U16(buffer(array)?),
        P::Primitive(T::UInt8) => Values::U8(buffer(array)?),
        P::Primitive(T::Int128) => {
            let scale =
                if let ArrowDataType::Decimal(_, scale) = array.dtype() { *scale as u8 } else { 0 };
            Values::Decimal(buffer(array)?, scale)
        }
        P::Primitive(T::UInt128) => {
            let wide = buffer::<u128>(array)?;
            Values::Floats(Arc::new(|row| wide[row] as f64))
        }
        P::Utf8View => {
            let text = array.as_any().downcast_ref::<Utf8ViewArray>()?;
            Values::Views(
                bytemuck::cast_slice(text.views()),
                text.data_buffers().iter().map(|bytes| &bytes[..]).collect(),
            )
        }
        P::Utf8 => {
            let text = array.as_any().downcast_ref::<Utf8Array<i32>>()?;
            Values::Text(Arc::new(|row| Some(text.value(row).as_bytes())))
        }
        P::LargeUtf8 => {
            let text = array.as_any().downcast_ref::<Utf8Array<i64>>()?;
            Values::Offsets(text.offsets().as_slice(), text.values())
        }
        P::Dictionary(I::Int8) => dictionary::<i8>(array)?,
        P::Dictionary(I::Int16) => dictionary::<i16>(array)?,
        P::Dictionary(I::Int32) => dictionary::<i32>(array)?,
        P::Dictionary(I::Int64) => dictionary::<i64>(array)?,
        P::Dictionary(I::UInt8) => dictionary::<u8>(array)?,
        P::Dictionary(I::UInt16) => dictionary::<u16>(array)?,
        P::Dictionary(I::UInt32) => dictionary::<u32>(array)?,
        P::Dictionary(I::UInt64) => dictionary::<u64>(array)?,
        _ => return None,
    })
}

fn buffer<T: NativeType>(array: &dyn Array) -> Option<&[T]> {
    Some(array.as_any().downcast_ref::<PrimitiveArray<T>>()?.values())
}

fn dictionary<K: DictionaryKey>(array: &dyn Array) -> Option<Values<'_>> {
    let array = array.as_any().downcast_ref::<DictionaryArray<K>>()?;
    Some(Values::Dictionary(Box::new(values(array.keys())?), Box::new(chunk(&**array.values()))))
}
