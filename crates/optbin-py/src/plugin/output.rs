//! A scorer's one output column, as an Arrow array.

use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_data::{ArrayData, ByteView, MAX_INLINE_VIEW_LEN};
use arrow_schema::{DataType, Field};
use optbin_core::Column;
use optbin_core::internal::{Scorer, ValueType};

use super::Outcome;

/// `ranks` is the number of ranks of reasons, and whether their losses are whole.
pub fn dtype(value_type: ValueType, (ranks, is_whole): (usize, bool)) -> DataType {
    match value_type {
        ValueType::Float => DataType::Float64,
        ValueType::Whole => DataType::Int64,
        ValueType::Index => DataType::Int32,
        ValueType::Label => DataType::Utf8View,
        ValueType::Reasons => {
            let lost = if is_whole { DataType::Int64 } else { DataType::Float64 };
            let types = (0..ranks).flat_map(|_| [DataType::Utf8View, lost.clone()]).enumerate();
            DataType::Struct(
                types.map(|(at, dtype)| Field::new(at.to_string(), dtype, true)).collect(),
            )
        }
    }
}

/// The first output of a scorer, and the warnings about unseen values.
pub fn evaluate(scorer: &Scorer, columns: &[Column]) -> Outcome<(ArrayData, Vec<String>)> {
    match scorer.value_type() {
        ValueType::Float => array(scorer, columns, |x| x, None),
        ValueType::Whole => array(scorer, columns, |x| x as i64, None),
        ValueType::Index => array(scorer, columns, |x| x as i32, None),
        ValueType::Label => {
            let (views, text) = views(scorer.labels(0));
            array(scorer, columns, |id| views[scorer.label_at(0, id)], Some(text))
        }
        ValueType::Reasons => reasons(scorer, columns),
    }
}

/// A struct of each rank's text and loss, which are null where there is no reason.
fn reasons(scorer: &Scorer, columns: &[Column]) -> Outcome<(ArrayData, Vec<String>)> {
    let ((ranks, warnings), (views, text)) = (scorer.reasons(columns)?, views(scorer.labels(0)));
    let (rows, is_whole) = (columns[0].len(), scorer.ranks().is_some_and(|it| it.is_whole));
    let mut all = ArrayData::builder(dtype(ValueType::Reasons, (ranks.len(), is_whole))).len(rows);
    for rank in ranks {
        let nulls = NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| rank.codes[row] >= 0));
        let start = |dtype, values| {
            ArrayData::builder(dtype).len(rows).nulls(Some(nulls.clone())).add_buffer(values)
        };
        let texts =
            rank.codes.iter().map(|code| views[(*code).max(0) as usize]).collect::<Vec<_>>();
        let lost = match is_whole {
            true => start(
                DataType::Int64,
                Buffer::from_vec(rank.lost.into_iter().map(|x| x as i64).collect()),
            ),
            false => start(DataType::Float64, Buffer::from_vec(rank.lost)),
        };
        for child in
            [start(DataType::Utf8View, Buffer::from_vec(texts)).add_buffer(text.clone()), lost]
        {
            // SAFETY: the values have the type's width, and each view is one of those made with `text`.
            all = all.add_child_data(unsafe { child.build_unchecked() });
        }
    }
    Ok((all.build()?, warnings))
}

fn array<T: ArrowNativeType>(
    scorer: &Scorer,
    columns: &[Column],
    cell: impl Fn(f64) -> T + Sync,
    text: Option<Buffer>,
) -> Outcome<(ArrayData, Vec<String>)> {
    let (mut outputs, warnings) = scorer.evaluate(columns, |_, x| cell(x), false)?;
    let values = outputs.swap_remove(0);
    let builder = ArrayData::builder(dtype(scorer.value_type(), (0, false))).len(values.len());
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
