//! A value per slot, and the series that a column maps to through it.

use optbin_core::binning::UnseenValues;
use optbin_core::{Binning, Column};
use polars::prelude::*;
use polars_arrow::array::Utf8ViewArray;
use serde::Deserialize;

use super::failure;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Table {
    Float(Vec<f64>),
    Int(Vec<i32>),
    Text(Vec<String>),
}

impl Table {
    pub fn dtype(&self) -> ArrowDataType {
        match self {
            Self::Float(_) => ArrowDataType::Float64,
            Self::Int(_) => ArrowDataType::Int32,
            Self::Text(_) => ArrowDataType::Utf8View,
        }
    }

    pub fn map(&self, binning: &Binning, column: &Column) -> PolarsResult<(Series, UnseenValues)> {
        let name = PlSmallStr::EMPTY;
        Ok(match self {
            Self::Float(table) => {
                let (values, unseen) = mapped(binning, column, table)?;
                (Float64Chunked::from_vec(name, values).into_series(), unseen)
            }
            Self::Int(table) => {
                let (values, unseen) = mapped(binning, column, table)?;
                (Int32Chunked::from_vec(name, values).into_series(), unseen)
            }
            Self::Text(table) => {
                let texts = Utf8ViewArray::from_slice_values(table);
                let (views, unseen) = mapped(binning, column, texts.views())?;
                // SAFETY: each view is one of `texts`, and goes with the same buffers.
                let array = unsafe {
                    Utf8ViewArray::new_unchecked_unknown_md(
                        ArrowDataType::Utf8View,
                        views.into(),
                        texts.data_buffers().clone(),
                        None,
                        None,
                    )
                };
                (StringChunked::with_chunk(name, array).into_series(), unseen)
            }
        })
    }
}

fn mapped<T: bytemuck::Pod + Send + Sync>(
    binning: &Binning,
    column: &Column,
    table: &[T],
) -> PolarsResult<(Vec<T>, UnseenValues)> {
    // SAFETY: the values are either written whole or dropped.
    let mut values = unsafe { crate::memory::unwritten(column.len()) };
    let unseen = binning.map_into(column, table, &mut values).map_err(failure)?;
    Ok((values, unseen))
}
