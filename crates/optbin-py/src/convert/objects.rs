//! Reduces a column of Python objects or fixed-width text to codes, so that Python converts each distinct one once.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};

type Coded<'py> = (Bound<'py, PyArray1<i32>>, Vec<Py<PyAny>>);

const MISSING: i32 = -1;
/// Readers give equal cells one object, so most rows are found by address in a table this large.
const RECENT: usize = 1 << 12;

/// A code for each item, and the item of each code. None and NaN have the code -1.
///
/// Text is compared by value and all else by identity, so that 1, 1.0 and True stay apart.
#[pyfunction]
pub fn factorize<'py>(items: PyReadonlyArray1<'py, Py<PyAny>>) -> PyResult<Coded<'py>> {
    let (py, items) = (items.py(), items.as_array());
    if i32::try_from(items.len()).is_err() {
        return Err(PyValueError::new_err(
            "a column of objects may have 2^31 rows; give it a type",
        ));
    }
    let mut distinct = Vec::new();
    let mut texts = HashMap::<&str, i32, RandomState>::default();
    let mut recent = vec![(0, MISSING); RECENT];
    let mut codes = Vec::with_capacity(items.len());
    for item in &items {
        let address = item.as_ptr().addr();
        let known = &mut recent[(address >> 4 ^ address >> 16) % RECENT];
        if known.0 != address {
            let object = item.bind(py);
            let mut add = || {
                distinct.push(item.clone_ref(py));
                distinct.len() as i32 - 1
            };
            let text = object.cast::<PyString>().ok().and_then(|text| text.to_str().ok());
            let code = match text {
                Some(text) => *texts.entry(text).or_insert_with(add),
                None if is_missing(object) => MISSING,
                None => add(),
            };
            *known = (address, code);
        }
        codes.push(known.1);
    }
    Ok((PyArray1::from_vec(py, codes), distinct))
}

/// A code for each row of characters, and the first row of each code.
#[pyfunction]
pub fn factorize_rows<'py>(
    rows: PyReadonlyArray2<'py, u32>,
) -> PyResult<(Bound<'py, PyArray1<i64>>, Vec<usize>)> {
    let (mut known, mut firsts) = (HashMap::<&[u32], i64, RandomState>::default(), Vec::new());
    let code = |(at, row)| {
        *known.entry(row).or_insert_with(|| {
            firsts.push(at);
            firsts.len() as i64 - 1
        })
    };
    let codes = rows.as_slice()?.chunks(rows.shape()[1].max(1)).enumerate().map(code).collect();
    Ok((PyArray1::from_vec(rows.py(), codes), firsts))
}

fn is_missing(object: &Bound<'_, PyAny>) -> bool {
    object.is_none() || object.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
}
