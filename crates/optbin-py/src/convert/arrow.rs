//! Arrays of Arrow's C data interface as columns of the core, without copying.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;
use std::sync::Arc;

use arrow_buffer::{ArrowNativeType, Buffer};
use arrow_data::ffi::FFI_ArrowArray;
use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{DataType as Arrow, TimeUnit as ArrowUnit};
use optbin_core::data::{Bits, Chunk, TimeUnit, Values};
use optbin_core::{Column, DataType};

/// One imported column.
pub struct ArrowColumn {
    pub name: String,
    pub layout: Layout,
    chunks: Vec<Array>,
}

/// How a column lies in its buffers.
#[derive(Clone)]
pub enum Layout {
    Plain(Arrow),
    /// Unsigned 128-bit integers, which only Polars has.
    Uint128,
    /// Integer codes, and the text that they stand for.
    Dictionary(Arrow, Arrow),
    /// A type that can't be binned, by name.
    Other(String),
}

impl Layout {
    fn of(schema: &FFI_ArrowSchema) -> Self {
        match (schema.format(), Arrow::try_from(schema)) {
            ("_pli128", _) => Self::Plain(Arrow::Decimal128(38, 0)),
            ("_plu128", _) => Self::Uint128,
            (_, Ok(Arrow::Dictionary(codes, entries))) if entries.is_string() => {
                Self::Dictionary(*codes, *entries)
            }
            (_, Ok(arrow)) if data_type(&arrow).is_some() => Self::Plain(arrow),
            (_, Ok(other)) => Self::Other(
                other.to_string().chars().take_while(char::is_ascii_alphanumeric).collect(),
            ),
            (format, Err(_)) => Self::Other(format.to_owned()),
        }
    }

    fn dtype(&self) -> DataType {
        match self {
            Self::Plain(arrow) => data_type(arrow).unwrap_or(DataType::Null),
            Self::Uint128 => DataType::Float,
            Self::Dictionary(..) => DataType::Text,
            Self::Other(name) => DataType::Other(name.clone()),
        }
    }
}

fn data_type(arrow: &Arrow) -> Option<DataType> {
    let unit = |unit: &ArrowUnit| match unit {
        ArrowUnit::Second => TimeUnit::Seconds,
        ArrowUnit::Millisecond => TimeUnit::Milliseconds,
        ArrowUnit::Microsecond => TimeUnit::Microseconds,
        ArrowUnit::Nanosecond => TimeUnit::Nanoseconds,
    };
    Some(match arrow {
        Arrow::Null => DataType::Null,
        Arrow::Boolean => DataType::Bool,
        Arrow::UInt64 => DataType::Uint,
        Arrow::Float32 => DataType::Float32,
        Arrow::Float16 | Arrow::Float64 | Arrow::Decimal128(_, 0..) => DataType::Float,
        Arrow::Date32 => DataType::Date,
        Arrow::Timestamp(tick, zone) => {
            DataType::Timestamp(unit(tick), zone.as_deref().map(String::from))
        }
        Arrow::Duration(tick) => DataType::Duration(unit(tick)),
        Arrow::Time32(tick) | Arrow::Time64(tick) => DataType::Time(unit(tick)),
        _ if arrow.is_integer() => DataType::Int,
        _ if arrow.is_string() => DataType::Text,
        _ => return None,
    })
}

/// An array that someone else allocated, which is released when its last buffer is dropped.
type Owner = Arc<FFI_ArrowArray>;

/// The buffers of one chunk, which are aligned and start at its first row.
#[derive(Default)]
struct Array {
    len: usize,
    /// The position of the first row in the bitmaps.
    offset: usize,
    valid: Option<Buffer>,
    values: Buffer,
    /// The bytes that offsets or views point into.
    texts: Vec<Buffer>,
    dictionary: Option<Box<Array>>,
}

impl ArrowColumn {
    /// # Safety
    /// The arrays must follow the C data interface, and have the type that `schema` gives.
    pub unsafe fn new(schema: &FFI_ArrowSchema, arrays: &[Owner]) -> Self {
        let whole = arrays.iter().map(|owner| (owner, &**owner, 0..owner.len()));
        // SAFETY: the caller vouches for the arrays.
        unsafe { Self::of_parts(schema, whole) }
    }

    /// Each field of a column of structs.
    ///
    /// # Safety
    /// As [`ArrowColumn::new`], where `schema` is that of a struct.
    pub unsafe fn fields(schema: &FFI_ArrowSchema, arrays: &[Owner]) -> Vec<Self> {
        let field = |(at, field)| {
            let children =
                arrays.iter().map(|it| (it, it.child(at), it.offset()..it.offset() + it.len()));
            // SAFETY: a struct's children follow the interface if it does.
            unsafe { Self::of_parts(field, children) }
        };
        schema.children().enumerate().map(field).collect()
    }

    unsafe fn of_parts<'a>(
        schema: &FFI_ArrowSchema,
        parts: impl Iterator<Item = (&'a Owner, &'a FFI_ArrowArray, std::ops::Range<usize>)>,
    ) -> Self {
        let layout = Layout::of(schema);
        // SAFETY: the caller vouches for the arrays.
        let chunks =
            parts.map(|(owner, array, rows)| unsafe { Array::new(&layout, owner, array, rows) });
        Self {
            name: schema.name().unwrap_or_default().to_owned(),
            chunks: chunks.collect(),
            layout,
        }
    }

    pub fn column(&self) -> Column<'_> {
        let chunks = self.chunks.iter().map(|array| array.chunk(&self.layout));
        Column::trusted(self.layout.dtype(), chunks.collect())
    }
}

impl Array {
    /// # Safety
    /// `array` must belong to `owner`, have this layout and hold these rows.
    unsafe fn new(
        layout: &Layout,
        owner: &Owner,
        array: &FFI_ArrowArray,
        rows: std::ops::Range<usize>,
    ) -> Self {
        let (len, offset) = (rows.len(), array.offset() + rows.start);
        // Some elements of one buffer. Arrow only recommends alignment, so some must be copied.
        let buffer = |at: usize, width: usize, first: usize, count: usize| {
            let Some(start) = NonNull::new(array.buffer(at).cast_mut()).filter(|_| count > 0)
            else {
                return Buffer::default();
            };
            // SAFETY: the interface says how many elements each buffer has, and `owner` keeps them.
            let shared = unsafe {
                Buffer::from_custom_allocation(
                    start.add(first * width),
                    count * width,
                    owner.clone(),
                )
            };
            if shared.as_ptr().align_offset(width) == 0 {
                shared
            } else {
                Buffer::from_slice_ref(&*shared)
            }
        };
        let bitmap = |at| buffer(at, 1, 0, (offset + len).div_ceil(8));
        let arrow = match layout {
            _ if len == 0 => return Self::default(),
            Layout::Other(_) | Layout::Plain(Arrow::Null) => {
                return Self { len, ..Self::default() };
            }
            Layout::Plain(arrow) | Layout::Dictionary(arrow, _) => arrow,
            Layout::Uint128 => &Arrow::Decimal128(38, 0),
        };
        let (values, texts) = match arrow {
            Arrow::Boolean => (bitmap(1), Vec::new()),
            Arrow::Utf8 => {
                let ends = buffer(1, 4, offset, len + 1);
                let bytes = buffer(2, 1, 0, ends.typed_data::<i32>()[len] as usize);
                (ends, vec![bytes])
            }
            Arrow::LargeUtf8 => {
                let ends = buffer(1, 8, offset, len + 1);
                let bytes = buffer(2, 1, 0, ends.typed_data::<i64>()[len] as usize);
                (ends, vec![bytes])
            }
            Arrow::Utf8View => {
                // The last buffer lists the sizes of those between it and the views.
                let last = array.num_buffers() - 1;
                let sizes = buffer(last, 8, 0, last - 2);
                let sizes = sizes.typed_data::<i64>().iter().zip(2..);
                let texts = sizes.map(|(size, at)| buffer(at, 1, 0, *size as usize)).collect();
                (buffer(1, 1, 16 * offset, 16 * len), texts)
            }
            _ => (buffer(1, arrow.primitive_width().unwrap_or(1), offset, len), Vec::new()),
        };
        let dictionary = match (layout, array.dictionary()) {
            // SAFETY: an array's dictionary follows the interface if the array does.
            (Layout::Dictionary(_, text), Some(entries)) => Some(Box::new(unsafe {
                Self::new(&Layout::Plain(text.clone()), owner, entries, 0..entries.len())
            })),
            _ => None,
        };
        let valid =
            (array.null_count_opt() != Some(0)).then(|| bitmap(0)).filter(|bits| !bits.is_empty());
        Self { len, offset, valid, values, texts, dictionary }
    }

    fn chunk(&self, layout: &Layout) -> Chunk<'_> {
        let values = match (layout, &self.dictionary) {
            _ if self.len == 0 => Values::Null,
            (Layout::Plain(arrow), _) => self.values(arrow),
            (Layout::Uint128, _) => {
                let wide = self.typed::<i128>();
                Values::Floats(Arc::new(|row| wide[row] as u128 as f64))
            }
            (Layout::Dictionary(codes, text), Some(entries)) => {
                let entries = entries.chunk(&Layout::Plain(text.clone()));
                Values::Dictionary(Box::new(self.values(codes)), Box::new(entries))
            }
            _ => Values::Null,
        };
        let valid = self.valid.as_ref().map(|bytes| Bits { bytes, offset: self.offset });
        Chunk { values, len: self.len, step: 1, valid }
    }

    fn typed<T: ArrowNativeType>(&self) -> &[T] {
        self.values.typed_data()
    }

    fn values(&self, arrow: &Arrow) -> Values<'_> {
        match arrow {
            Arrow::Boolean => Values::Bits(Bits { bytes: &self.values, offset: self.offset }),
            Arrow::Float64 => Values::F64(self.typed()),
            Arrow::Float32 => Values::F32(self.typed()),
            Arrow::Float16 => {
                let halves = self.typed::<half::f16>();
                Values::Floats(Arc::new(|row| halves[row].into()))
            }
            Arrow::Int64 | Arrow::Timestamp(..) | Arrow::Duration(_) | Arrow::Time64(_) => {
                Values::I64(self.typed())
            }
            Arrow::Int32 | Arrow::Date32 | Arrow::Time32(_) => Values::I32(self.typed()),
            Arrow::Int16 => Values::I16(self.typed()),
            Arrow::Int8 => Values::I8(self.typed()),
            Arrow::UInt64 => Values::U64(self.typed()),
            Arrow::UInt32 => Values::U32(self.typed()),
            Arrow::UInt16 => Values::U16(self.typed()),
            Arrow::UInt8 => Values::U8(self.typed()),
            Arrow::Decimal128(_, scale) => Values::Decimal(self.typed(), *scale as u8),
            Arrow::Utf8View => Values::Views(
                self.values.as_chunks().0,
                self.texts.iter().map(Buffer::as_slice).collect(),
            ),
            Arrow::LargeUtf8 => Values::Offsets(self.typed(), &self.texts[0]),
            Arrow::Utf8 => {
                let (ends, bytes) = (self.typed::<i32>(), self.texts[0].as_slice());
                Values::text(|row| Some(&bytes[ends[row] as usize..ends[row + 1] as usize]))
            }
            _ => Values::Null,
        }
    }
}

/// `ArrowArrayStream` of Arrow's C stream interface.
#[repr(C)]
pub struct Stream {
    get_schema: unsafe extern "C" fn(*mut Self, *mut FFI_ArrowSchema) -> c_int,
    get_next: unsafe extern "C" fn(*mut Self, *mut FFI_ArrowArray) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut Self) -> *const c_char,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

impl Stream {
    /// Reads all of a stream, and leaves its release to its owner.
    ///
    /// # Safety
    /// `stream` must point to a stream that follows the interface.
    pub unsafe fn read(stream: *mut Self) -> Result<ArrowColumn, String> {
        // SAFETY: the caller vouches for the stream, and so for its arrays and its messages.
        unsafe {
            if (*stream).release.is_none() {
                return Err("its stream has been read already".to_owned());
            }
            let check = |code: c_int| match code {
                0 => Ok(()),
                _ => Err(NonNull::new(((*stream).get_last_error)(stream).cast_mut()).map_or_else(
                    || format!("error {code}"),
                    |text| CStr::from_ptr(text.as_ptr()).to_string_lossy().into_owned(),
                )),
            };
            let (mut schema, mut arrays) = (FFI_ArrowSchema::empty(), Vec::new());
            check(((*stream).get_schema)(stream, &raw mut schema))?;
            loop {
                let mut array = FFI_ArrowArray::empty();
                check(((*stream).get_next)(stream, &raw mut array))?;
                if array.is_released() {
                    return Ok(ArrowColumn::new(&schema, &arrays));
                }
                arrays.push(Arc::new(array));
            }
        }
    }
}
