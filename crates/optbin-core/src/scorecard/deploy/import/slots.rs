//! Divides one column's values as finely as the rows of a table of points need.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bins::{Axis, BinKind, Rule};
use crate::data::{DataType, TimeUnit, Value, Zone};
use crate::options::{Special, Trend};
use crate::scorecard::deploy::Side;
use crate::util::Result;
use crate::util::error::fail;

/// A side of a row, with the row's number and kind.
pub(super) type Numbered<'r> = (usize, BinKind, &'r Side);

/// The axis, and the slots of it that each side covers.
pub(super) fn divided(sides: &[Numbered], closed_left: bool) -> Result<(Axis, Vec<Vec<usize>>)> {
    let ends = || sides.iter().flat_map(|(.., side)| side.interval.iter().flatten().flatten());
    let is_cut = sides.iter().any(|(.., side)| side.interval.is_some());
    let listed = || sides.iter().flat_map(|(.., side)| &side.values);
    let as_number = |value: &Value| match value {
        Value::Text(text) if is_cut => {
            Value::of_number_text(text).map_or_else(|| value.clone(), Value::plain)
        }
        _ => value.clone(),
    };
    let dtype = match ends().chain(listed().filter(|_| !is_cut)).collect::<Vec<_>>() {
        values if !is_cut && values.iter().any(|it| matches!(it, Value::Text(_))) => DataType::Text,
        values => type_of(&values),
    };
    let read = |value: &Value| {
        if dtype == DataType::Text { Value::Text(value.to_string()) } else { as_number(value) }
    };
    let mut cuts: Vec<Value> = ends().cloned().collect();
    cuts.sort();
    cuts.dedup();

    // Values that are in the same rows share a slot.
    let mut rows_of = BTreeMap::<Value, Vec<usize>>::new();
    for (at, (row, _, side)) in sides.iter().enumerate() {
        let mut own =
            side.interval.iter().flatten().flatten().cloned().chain(side.values.iter().map(read));
        if let Some(odd) = own.find(|it| !(dtype.takes(it) || (dtype.is_number() && it.is_word())))
        {
            fail!(
                Type,
                "row {row} has {}, which is not of the type {dtype} of the other rows",
                odd.quoted()
            );
        }
        side.values.iter().for_each(|value| rows_of.entry(read(value)).or_default().push(at));
    }
    let mut groups = BTreeMap::<Vec<usize>, Vec<Value>>::new();
    for (value, mut rows) in rows_of {
        rows.dedup();
        groups.entry(rows).or_default().push(value);
    }
    let is_special = |(rows, _): &(Vec<usize>, _)| {
        is_cut || rows.iter().all(|at| sides[*at].1 == BinKind::Special)
    };
    let (specials, levels): (Vec<_>, Vec<_>) = groups.into_iter().partition(is_special);
    let regular = if is_cut { cuts.len() + 1 } else { levels.len() };

    let mut covered = vec![Vec::new(); sides.len()];
    for (slots, (row, _, side)) in covered.iter_mut().zip(sides) {
        let Some([lower, upper]) = &side.interval else { continue };
        let after = |cut: &Value| cuts.partition_point(|other| other <= cut);
        slots.extend(lower.as_ref().map_or(0, after)..upper.as_ref().map_or(regular, after));
        if let (Some(lower), Some(upper), true) = (lower, upper, slots.is_empty()) {
            fail!(
                Data,
                "row {row} runs from {lower} to {upper}, which holds no value; give `lower` below `upper`"
            );
        }
    }
    let first = regular - levels.len();
    for (slot, (rows, _)) in (first..).zip(levels.iter().chain(&specials)) {
        rows.iter().for_each(|at| covered[*at].push(slot));
    }
    let with_missing = covered.iter_mut().zip(sides).filter(|(_, (.., side))| side.missing);
    with_missing.for_each(|(slots, _)| slots.push(regular + specials.len()));
    let axis = Axis {
        feature: sides[0].2.column.clone(),
        rule: Arc::new(if is_cut {
            Rule::Cuts(cuts)
        } else {
            Rule::Groups(levels.into_iter().map(|it| it.1).collect())
        }),
        seen: specials
            .iter()
            .map(|_| true)
            .chain([sides.iter().any(|(.., side)| side.missing)])
            .collect(),
        specials: specials
            .into_iter()
            .map(|(_, values)| Special { name: None, values, missing: false })
            .collect(),
        trend: Trend::None,
        closed_left,
        dtype,
    };
    Ok((axis, covered))
}

fn type_of(values: &[&Value]) -> DataType {
    let is_long = |value: &&Value| matches!(value, Value::Int(n) if n.unsigned_abs() >= 1 << 53);
    match values.first() {
        Some(Value::Bool(_)) => DataType::Bool,
        Some(Value::Date(_)) => DataType::Date,
        Some(Value::Timestamp(_, zone)) => DataType::Timestamp(
            TimeUnit::Nanoseconds,
            (*zone == Zone::Present).then(|| "UTC".to_owned()),
        ),
        Some(Value::Duration(_)) => DataType::Duration(TimeUnit::Nanoseconds),
        Some(Value::Time(_)) => DataType::Time(TimeUnit::Nanoseconds),
        _ if values.iter().any(is_long) => DataType::Int,
        _ => DataType::Float,
    }
}
