//! A card's table of points, as `points()` writes it and `from_points` reads it.

use optbin_core::details::{Import, Origin, PointsRow, Side};
use optbin_core::{BinKind, DataType, Output, Scaling, Scorecard, TargetOptions, Value};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::model_tables::Slot;
use crate::convert::cells::{Columns, Count, Tabulator};

/// One row of the table. That of the base points has no slot.
#[derive(Default)]
struct Row<'c> {
    slot: Option<Slot<'c>>,
    sides: Vec<Side>,
    /// Whether it is its bin's first row, which alone has the counts.
    is_first: bool,
    woe: Option<f64>,
    interval: Option<[f64; 2]>,
    points: f64,
}

impl<'c> Row<'c> {
    fn counted(&self) -> Option<&Slot<'c>> {
        self.slot
            .as_ref()
            .filter(|it| self.is_first && it.binning.total().weight(it.binning.target()) > 0.0)
    }

    fn end(&self, side: usize, end: usize) -> Option<f64> {
        let open = [f64::NEG_INFINITY, f64::INFINITY][end];
        self.sides.get(side)?.interval.as_ref()?[end].as_ref().map_or(Some(open), Value::as_f64)
    }

    /// Values as JSON text, which keeps their types through a CSV file.
    fn written<'v>(
        &self,
        side: usize,
        values: impl Iterator<Item = Option<&'v Value>>,
    ) -> Option<String> {
        let is_zoned = matches!(
            self.slot.as_ref()?.binning.term_map().axes()[side].dtype(),
            DataType::Timestamp(_, Some(_))
        );
        let plain = |value: Option<&Value>| {
            let mut json = json!(value);
            if let Some(Value::Timestamp(..)) = value {
                json["zoned"] = is_zoned.into();
            }
            json.to_string()
        };
        let items: Vec<String> = values.map(plain).collect();
        (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
    }

    /// The ends of its interval, if no float can hold one of them.
    fn exact_bounds(&self, side: usize) -> Option<String> {
        let ends = self.sides.get(side)?.interval.as_ref()?;
        let is_float = |end: &Value| {
            end.as_f64().is_some_and(|x| x.abs() < 1e15 || matches!(end, Value::Float(_)))
        };
        self.written(side, ends.iter().map(Option::as_ref))
            .filter(|_| !ends.iter().flatten().all(is_float))
    }
}

pub fn table<'py>(py: Python<'py>, card: &Scorecard) -> PyResult<Columns<'py>> {
    let parts = card.parts();
    let mut rows =
        Vec::from_iter((parts.base != 0.0).then(|| Row { points: parts.base, ..Row::default() }));
    for (at, (binning, term)) in card.terms().enumerate() {
        // A value that is refused has no points, as it has no score.
        let (bins, woe) = (binning.bins().len(), binning.slot_values(Output::Woe, 0));
        let slots = bins + usize::from(!binning.map().refuses_unseen());
        for (slot, woe) in woe.iter().enumerate().take(slots) {
            let all = if slot < bins { binning.sides(slot) } else { vec![Vec::new()] };
            rows.extend(all.into_iter().enumerate().map(|(number, sides)| Row {
                slot: Some(Slot { binning, slot }),
                sides,
                is_first: number == 0,
                woe: Some(*woe),
                interval: card.interval(at, slot),
                points: term.points[slot],
            }));
        }
    }
    let (is_whole, is_joint) = (parts.scaling.whole_points, card.joint_terms().is_some());
    let (scale, usual) = (parts.scaling, Scaling::default());
    let has_pairs = card.terms().any(|(binning, _)| binning.pair().is_some());
    let is_closed_left =
        card.terms().any(|(binning, _)| binning.term_map().axes()[0].is_closed_left());
    let mut table = Tabulator::new(py, &rows)
        .column("feature", |row| row.slot.as_ref().map_or("(base)", |it| it.binning.feature()))
        .column("bin_id", |row| row.slot.as_ref().map(|it| it.bin().map_or(-1, |_| it.slot as i32)))
        .column("bin", |row| {
            row.slot.as_ref().map_or("Base points", |it| it.binning.label(it.slot))
        })
        .column("kind", |row| {
            row.slot.as_ref().map_or("base", |it| it.binning.term_map().kind_of(it.slot).as_str())
        });
    for (side, suffix) in ["", "_2"].into_iter().enumerate().take(1 + usize::from(has_pairs)) {
        let is_inexact = rows.iter().any(|row| row.exact_bounds(side).is_some());
        table = table
            .column_if(has_pairs, &format!("column{suffix}"), |row| {
                row.sides.get(side).map(|it| it.column.as_str())
            })
            .column(&format!("lower{suffix}"), |row| row.end(side, 0))
            .column(&format!("upper{suffix}"), |row| row.end(side, 1))
            .column_if(is_inexact, &format!("exact_bounds{suffix}"), |row| row.exact_bounds(side))
            .column(&format!("categories{suffix}"), |row| {
                row.written(side, row.sides.get(side)?.values.iter().map(Some))
            })
            .column(&format!("missing{suffix}"), |row| {
                row.sides.get(side).is_some_and(|it| it.missing)
            });
    }
    table
        .column_if(is_closed_left, "closed", |_| "left")
        .column("count", |row| row.counted()?.count().map(Count))
        .column("share", |row| row.counted()?.share())
        .column("event_rate", |row| row.counted()?.rate(0))
        .column("woe", |row| row.counted().and(row.woe))
        .column_if(is_joint, "points_low", |row| row.interval.map(|ends| ends[0]))
        .column_if(is_joint, "points_high", |row| row.interval.map(|ends| ends[1]))
        .column_if(is_whole, "points", |row| row.points as i64)
        .column_if(!is_whole, "points", |row| row.points)
        // `from_points` would otherwise read these points on the default scale.
        .column_if(scale.points != usual.points, "scale_points", |_| scale.points)
        .column_if(scale.odds != usual.odds, "scale_odds", |_| scale.odds)
        .column_if(scale.pdo != usual.pdo, "scale_pdo", |_| scale.pdo)
        .column_if(scale.higher_is_riskier, "higher_is", |_| "riskier")
        .finish()
}

/// What `optbin._scorecard.importing` makes of a table.
#[derive(Deserialize)]
pub struct GivenTable {
    rows: Vec<GivenRow>,
    base: f64,
    closed_left: bool,
    scale: [f64; 3],
    higher_is_riskier: bool,
    target: Option<String>,
    event: Json,
    weight_type: optbin_core::WeightType,
    frame: String,
}

#[derive(Deserialize)]
struct GivenRow {
    number: usize,
    feature: String,
    bin_id: Option<i64>,
    kind: BinKind,
    sides: Vec<GivenSide>,
    points: f64,
    count: Option<f64>,
}

#[derive(Deserialize)]
struct GivenSide {
    column: String,
    interval: Option<[Option<Value>; 2]>,
    values: Vec<Value>,
    missing: bool,
}

impl GivenTable {
    pub fn resolve(self) -> (Import, TargetOptions) {
        let Self {
            base,
            closed_left,
            scale: [points, odds, pdo],
            higher_is_riskier,
            weight_type,
            ..
        } = self;
        let side = |GivenSide { column, interval, values, missing }| Side {
            column,
            interval,
            values,
            missing,
        };
        let row = |GivenRow { number, feature, bin_id, kind, sides, points, count }| {
            (
                number,
                PointsRow {
                    feature,
                    bin_id,
                    kind,
                    sides: sides.into_iter().map(side).collect(),
                    points,
                    count,
                },
            )
        };
        let import = Import {
            rows: self.rows.into_iter().map(row).collect(),
            base,
            closed_left,
            scaling: Scaling { points, odds, pdo, higher_is_riskier, ..Scaling::default() },
            origin: Origin { target: self.target, frame: Some(self.frame), ..Origin::default() },
        };
        (
            import,
            TargetOptions {
                event: Value::from_json(&self.event),
                weight_type,
                ..TargetOptions::default()
            },
        )
    }
}
