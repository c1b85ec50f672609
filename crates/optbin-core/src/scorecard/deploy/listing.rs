//! A card as a table that says in full which values get which points.

use crate::bins::{BinKind, BinMap};
use crate::data::{Kind, Value};
use crate::model::Binning;

/// The values of one column that a row of the table is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Side {
    /// The name of the column.
    pub column: String,
    /// The ends of an interval, if it has one. `None` is an open end.
    pub interval: Option<[Option<Value>; 2]>,
    /// Levels or special values.
    pub values: Vec<Value>,
    /// Whether it holds the missing values.
    pub missing: bool,
}

/// One row of a table of points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PointsRow {
    /// The name of its feature.
    pub feature: String,
    /// The id of its bin, which several rows of a pair may share.
    pub bin_id: Option<i64>,
    /// What it holds.
    pub kind: BinKind,
    /// Its values in each of the feature's columns. A row for unseen values has none.
    pub sides: Vec<Side>,
    /// Its points.
    pub points: f64,
    /// The weight of its rows in development, if that is known.
    pub count: Option<f64>,
}

impl Side {
    /// The values of some slots, which are a run of intervals or any others.
    fn of(map: &BinMap, slots: &[usize]) -> Self {
        let is_interval = map.rule().kind() == Kind::Numerical && slots[0] < map.regular_bins();
        let ends =
            || [map.bounds(slots[0]).0.cloned(), map.bounds(slots[slots.len() - 1]).1.cloned()];
        Self {
            column: map.feature().to_owned(),
            interval: is_interval.then(ends),
            values: slots.iter().flat_map(|slot| map.members(*slot)).cloned().collect(),
            missing: slots.contains(&map.reserved_slot(None)),
        }
    }
}

impl Binning {
    /// The sides of each row that one bin takes in a table of points. Only a pair's may take several.
    #[doc(hidden)]
    pub fn sides(&self, bin: usize) -> Vec<Vec<Side>> {
        let Some(pair) = self.pair() else { return vec![vec![Side::of(self.map(), &[bin])]] };
        let pieces = |axis: usize, slots: &[usize]| {
            let map = &pair.axes[axis];
            let is_interval =
                |slot: &usize| map.rule().kind() == Kind::Numerical && *slot < map.regular_bins();
            let go_together = |a: &usize, b: &usize| {
                if is_interval(a) { is_interval(b) && a + 1 == *b } else { true }
            };
            slots.chunk_by(go_together).map(|run| Side::of(map, run)).collect::<Vec<_>>()
        };
        let mut rows = Vec::new();
        for [down, across] in pair.rectangles(bin) {
            for first in pieces(0, &down) {
                rows.extend(
                    pieces(1, &across).into_iter().map(|second| vec![first.clone(), second]),
                );
            }
        }
        rows
    }
}
