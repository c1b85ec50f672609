//! A scorer's one output column, as an Arrow array.

use arrow_buffer::{ArrowNativeType, Buffer};
use arrow_data::{ArrayData, ByteView, MAX_INLINE_VIEW_LEN};
use arrow_schema::DataType;
use optbin_core::Column;
use optbin_core::internal::{Scorer, ValueType};

use super::Outcome;

pub fn dtype(value_type: ValueType) -> DataType {
    match value_type {
        ValueType::Float => DataType::Float64,
        ValueType::Whole => DataType::Int64,
        ValueType::Index => DataType::Int32,
        ValueType::Label => DataType::Utf8View,
    }
}

/// The first output of a scorer, and the warnings about unseen values.
pub fn evaluate(scorer: &Scorer, columns: &[Column]) -> Outcome<(ArrayData, Vec<String>)> {
    match scorer.value_type() {
        ValueType::Float => array(scorer, columns, |x| x, None),
        ValueType::Whole => array(scorer, columns, |x| x as i64, None),
        ValueType::Index => array(scorer, columns, |x| x as i32, None),
        ValueType::Label => {
            let (views, text) = views(scorer.maps().terms()[0].labels());
            array(scorer, columns, |id| views[scorer.label_at(0, id)], Some(text))
        }
    }
}

fn array<T: ArrowNativeType>(
    scorer: &Scorer,
    columns: &[Column],
    cell: impl Fn(f64) -> T + Sync,
    text: Option<Buffer>,
) -> Outcome<(ArrayData, Vec<String>)> {
    let (mut outputs, warnings) = scorer.evaluate(columns, |_, x| cell(x), false)?;
    let values = outputs.swap_remove(0);
    let builder = ArrayData::builder(dtype(scorer.value_type())).len(values.len());
    let builder = builder.add_buffer(Buffer::from_vec(values)).add_buffers(text);
    // SAFETY: the values have the type's width, and each view is one of those made with `text`.
    Ok((unsafe { builder.build_unchecked() }, warnings))
}

/// An Arrow view of each label, and the one buffer that the long ones point into.
fn views(labels: &[String]) -> (Vec<u128>, Buffer) {
    let mut text = Vec::new();
    let view = |label: &String| {
        let (bytes, len) = (label.as_bytes(), label.len() as u32);
        if len <= MAX_INLINE_VIEW_LEN {
            let mut inline = [0; 16];
            inline[..4].copy_from_slice(&len.to_le_bytes());
            inline[4..][..bytes.len()].copy_from_slice(bytes);
            return u128::from_le_bytes(inline);
        }
        let view = ByteView::new(len, &bytes[..4]).with_offset(text.len() as u32);
        text.extend_from_slice(bytes);
        view.as_u128()
    };
    (labels.iter().map(view).collect(), Buffer::from_vec(text))
}
