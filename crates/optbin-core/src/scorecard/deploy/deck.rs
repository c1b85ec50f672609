//! Rows that reach every bin of a card and both sides of every cut, to test a deployment with.

use crate::bins::BinMap;
use crate::data::{DataType, Kind, Value};
use crate::scorecard::Scorecard;

/// The levels of one bin that are tried.
const LEVELS: usize = 50;

impl Scorecard {
    /// The type and the values of each of [`Scorecard::features`] in such rows. `None` is missing.
    /// Values that the card refuses are left out.
    pub fn test_rows(&self) -> Vec<(DataType, Vec<Option<Value>>)> {
        let maps = self.totals[0].maps();
        let axes: Vec<(&BinMap, usize)> =
            (0..maps.terms().len()).flat_map(|term| maps.axes(term)).collect();
        let of_column =
            |column: usize| axes.iter().filter(move |(_, at)| *at == column).map(|(axis, _)| *axis);
        let values_of = |column: usize| {
            let is_scored = |value: &Option<Value>| {
                of_column(column)
                    .all(|it| !it.refuses_unseen() || slot(it, value) < it.unseen_slot())
            };
            let mut values: Vec<_> = of_column(column).flat_map(probes).filter(is_scored).collect();
            values.sort();
            values.dedup();
            values
        };
        let values: Vec<Vec<Option<Value>>> = (0..maps.features().len()).map(values_of).collect();
        // Each row fixes some columns, and the others go round their values.
        let mut fixed: Vec<Vec<(usize, &Option<Value>)>> =
            vec![Vec::new(); values.iter().map(Vec::len).max().unwrap_or(0)];
        for term in 0..maps.terms().len() {
            let [(first, a), (second, b)] = maps.axes(term).collect::<Vec<_>>()[..] else {
                continue;
            };
            let of_slot = |axis: &BinMap, column: usize| {
                let is_cut = axis.rule().kind() == Kind::Numerical;
                let ends = |at: usize| {
                    let mut own = values[column].iter().filter(move |it| slot(axis, it) == at);
                    own.next().into_iter().chain(own.next_back().filter(|_| is_cut))
                };
                (0..=axis.unseen_slot())
                    .flat_map(ends)
                    .map(|value| (column, value))
                    .collect::<Vec<_>>()
            };
            let across = of_slot(second, b);
            of_slot(first, a)
                .into_iter()
                .for_each(|down| fixed.extend(across.iter().map(|it| vec![down, *it])));
        }
        let column = |(at, values): (usize, &Vec<Option<Value>>)| {
            let value = |(row, fixed): (usize, &Vec<(usize, &Option<Value>)>)| {
                let own = fixed.iter().find(|(column, _)| *column == at).map(|(_, value)| *value);
                own.or(values.get(row % values.len().max(1))).cloned().flatten()
            };
            (
                of_column(at).next().map_or(DataType::Null, |it| it.dtype().clone()),
                fixed.iter().enumerate().map(value).collect(),
            )
        };
        values.iter().enumerate().map(column).collect()
    }
}

fn slot(map: &BinMap, value: &Option<Value>) -> usize {
    value.as_ref().map_or(map.reserved_slot(None), |value| map.slot_of_value(value, map.dtype()))
}

/// Values on and beside each cut, some levels of each bin, each special value, a missing one and
/// one that training never saw.
fn probes(map: &BinMap) -> Vec<Option<Value>> {
    let (dtype, slots) = (map.dtype(), 0..map.unseen_slot());
    let levels = map.rule().groups().iter().flat_map(|group| group.iter().take(LEVELS));
    let specials = slots.flat_map(|slot| map.specials_in(slot)).flat_map(|it| &it.values);
    let mut values: Vec<Value> = levels.chain(specials).cloned().collect();
    for cut in map.rule().cuts() {
        values.extend([-1, 0, 1].into_iter().filter_map(|step| beside(dtype, cut, step)));
    }
    let new = match dtype {
        DataType::Text => Some(Value::from("never seen")),
        DataType::Bool | DataType::Null => None,
        _ => map
            .rule()
            .groups()
            .iter()
            .flatten()
            .max()
            .map_or(Some(dtype.value(1 << 63)), |it| beside(dtype, it, 1)),
    };
    let new = new.filter(|_| map.rule().cuts().is_empty()).map(|it| {
        if dtype.is_float() && map.rule().kind() == Kind::Numerical { 1.into() } else { it }
    });
    values.into_iter().chain(new).map(Some).chain([None]).collect()
}

/// A value, or the nearest one below or above it that a database can hold.
fn beside(dtype: &DataType, value: &Value, step: i64) -> Option<Value> {
    let float = |x: f64, next: f64| match (step, x) {
        (0, _) => x,
        // Databases refuse the floats that are nearest to 0.
        (_, 0.0) => 1e-30 * step as f64,
        _ => next,
    };
    match (dtype, value.as_f64()) {
        (DataType::Float, Some(x)) => {
            Some(Value::Float(float(x, if step < 0 { x.next_down() } else { x.next_up() })))
        }
        (DataType::Float32, Some(x)) => {
            let next = if step < 0 { (x as f32).next_down() } else { (x as f32).next_up() };
            Some(Value::Float(f64::from(float(x, next.into()) as f32)))
        }
        (DataType::Timestamp(unit, _) | DataType::Duration(unit) | DataType::Time(unit), _) => {
            let ticks = (1000 / unit.nanos()).max(1) as i64;
            Some(dtype.value(dtype.key_at_most(value)?.checked_add_signed(step * ticks)?))
        }
        _ => Some(dtype.value(dtype.key_at_most(value)?.checked_add_signed(step)?)),
    }
}
