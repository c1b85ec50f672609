//! A card from a table of points.

mod slots;

use std::sync::Arc;

use super::{CardAction, CardEdit, PointsRow};
use crate::bins::{Axis, BinKind, Fallback, Rule};
use crate::count::{CodedTable, Recount, Table};
use crate::data::{DataType, Kind, Value};
use crate::model::{Binning, Feature, Model, Origin, Record, Reserved};
use crate::options::{Options, Unseen};
use crate::scorecard::{Baseline, CardParts, CardTerm, Method, Scaling, Scorecard};
use crate::stats::Counts;
use crate::target::{TargetInfo, TargetKind, TargetOptions};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::{MAX_BINS, MAX_CANDIDATES};
use crate::util::messages::counted;

/// The most cells of a pair's grid.
const MOST_CELLS: usize = 60_000;

/// A table of points, with how to read it.
#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Its rows, each with the number by which messages call it.
    pub rows: Vec<(usize, PointsRow)>,
    /// The points that every score starts from.
    pub base: f64,
    /// Whether intervals are [a, b), and not (a, b].
    pub closed_left: bool,
    /// What its scores stand for.
    pub scaling: Scaling,
    /// What the card is to remember of its data.
    pub origin: Origin,
}

/// One feature's bins, and the first row of the table for each of its slots.
struct Read<'r> {
    record: Record,
    rows: Vec<Option<&'r PointsRow>>,
}

impl Scorecard {
    /// The card of a table of points. `sample` is rows to take as its development sample, with how
    /// to read their target. Also gives the warnings that are due.
    ///
    /// # Errors
    /// If the table has a gap, an overlap or a value in two bins. The message names the row.
    pub fn from_points(
        import: &Import,
        sample: Option<(&Table, TargetOptions)>,
        reason: Option<&str>,
    ) -> Result<(Self, Vec<String>)> {
        let mut names: Vec<&str> =
            import.rows.iter().map(|(_, row)| row.feature.as_str()).collect();
        let mut seen = foldhash::HashSet::default();
        names.retain(|name| seen.insert(*name));
        if names.is_empty() || names.len() > MAX_CANDIDATES {
            fail!(
                Data,
                "the table has {}; give the bins of 1 to {MAX_CANDIDATES}",
                counted(names.len(), "feature")
            );
        }
        let coded = sample.map(|(table, options)| CodedTable::new(table, options)).transpose()?;
        let unknown =
            TargetInfo { kind: TargetKind::Binary, classes: vec![0.into(), 1.into()], centre: 0.0 };
        let target = coded.as_ref().map_or(&unknown, |it| &it.coding().info);
        let read = names
            .iter()
            .map(|name| import.read(name, target).map_err(|error| error.in_column(name)));
        let (read, mut warnings) = (read.collect::<Result<Vec<_>>>()?, Vec::new());
        let mut binnings = read
            .iter()
            .map(|it| Binning::from_record(it.record.clone()))
            .collect::<Result<Vec<_>>>()?;
        let listed = |it: &Read| {
            it.rows
                .iter()
                .map(|row| {
                    Counts::of(vec![row.and_then(|it| it.count).unwrap_or(0.0).max(0.0), 0.0])
                })
                .collect()
        };
        let mut counts: Vec<Vec<Counts>> = read.iter().map(listed).collect();
        if let Some(coded) = &coded {
            let recount = Recount::new(coded, binnings.iter().map(Binning::term_map), None)?;
            for (at, binning) in binnings.iter_mut().enumerate() {
                counts[at] = recount.slots(at);
                *binning = with_counts(binning, &counts[at])?;
                warnings.extend(binning.map().warning(&recount.unseen(at))?);
            }
        }
        let origin = coded.as_ref().map_or(import.origin.clone(), |it| it.origin(&import.origin));
        let model = Model::new(
            origin.clone(),
            binnings.into_iter().map(|it| Feature::Binned(Arc::new(it))).collect(),
        )?;
        let whole_points = import
            .rows
            .iter()
            .map(|(_, row)| row.points)
            .chain([import.base])
            .all(|x| x.fract() == 0.0);
        let scaling = Scaling {
            whole_points: whole_points && import.scaling.pdo >= 1.0,
            base_points: true,
            ..import.scaling
        };
        scaling.check()?;
        let term = |(read, counts): (&Read, Vec<Counts>)| {
            let first = read.rows[0].map_or(0.0, |it| it.points);
            let points: Vec<f64> =
                read.rows.iter().map(|row| row.map_or(first, |it| it.points)).collect();
            CardTerm::new(
                &read.record.feature,
                points.iter().map(|x| -x / scaling.factor()).collect(),
                points,
                counts,
            )
        };
        let terms = read.iter().zip(counts).map(term).collect();
        let mut parts = CardParts::new(
            origin,
            scaling,
            scaling.log_odds()(import.base),
            import.base,
            terms,
            Method::Imported,
        );
        if !parts.terms.iter().all(CardTerm::is_counted) {
            parts.reasons.baseline = Baseline::Best;
        }
        let change = format!(
            "read {} at {} points for odds of {}, PDO {}",
            counted(names.len(), "feature"),
            scaling.points,
            scaling.odds,
            scaling.pdo
        );
        parts.edits.push(CardEdit::new(CardAction::Import, change, reason));
        let mut parts = Self::new(model.clone(), parts)?.parts().clone();
        if let Some(coded) = &coded {
            parts.describe(&model, coded)?;
        }
        warnings.extend(parts.development.discrimination.filter(|it| it.gini < 0.0).map(|it| {
            format!(
                "the points rank the rows of `data` backwards, with a Gini of {:.2}; check `higher_is` and `event`",
                it.gini
            )
        }));
        Ok((Self::new(model, parts)?, warnings))
    }
}

/// The same bins with the rows of each slot. Those of values that share a bin all count as its first.
fn with_counts(binning: &Binning, counts: &[Counts]) -> Result<Binning> {
    let mut record = binning.record().clone();
    let own = record
        .reserved
        .iter_mut()
        .filter(|entry| entry.into.is_none())
        .map(|entry| &mut entry.counts);
    record.regular.iter_mut().chain(own).zip(counts).for_each(|(to, counts)| to.clone_from(counts));
    Binning::assemble(record).map_err(|error| error.in_column(binning.feature()))
}

impl Import {
    fn read(&self, name: &str, target: &TargetInfo) -> Result<Read<'_>> {
        let own = self.rows.iter().filter(|(_, row)| row.feature == name);
        let (unseen, rows): (Vec<_>, Vec<_>) =
            own.partition(|(_, row)| row.kind == BinKind::Unseen);
        if let [(first, _), (second, _), ..] = unseen[..] {
            fail!(Data, "rows {first} and {second} are both for unseen values; keep one");
        }
        let Some((_, first)) = rows.first() else {
            fail!(Data, "it has no row but that for unseen values; list its bins")
        };
        let columns = |row: &'_ PointsRow| {
            row.sides.iter().map(|side| side.column.clone()).collect::<Vec<_>>()
        };
        for (number, row) in &rows {
            let is_blank = row
                .sides
                .iter()
                .any(|it| it.interval.is_none() && it.values.is_empty() && !it.missing);
            if is_blank || !(1..=2).contains(&row.sides.len()) || columns(row) != columns(first) {
                fail!(
                    Data,
                    "row {number} has no values, or is about other columns than the rows before it"
                );
            }
        }
        let divided = |at: usize| {
            let kind =
                |row: &PointsRow| if row.sides.len() == 1 { row.kind } else { BinKind::Regular };
            slots::divided(
                &rows
                    .iter()
                    .map(|(number, row)| (*number, kind(row), &row.sides[at]))
                    .collect::<Vec<_>>(),
                self.closed_left,
            )
        };
        let (axes, covered): (Vec<Axis>, Vec<_>) =
            (0..first.sides.len()).map(divided).collect::<Result<_>>()?;
        if let Some(axis) = axes.iter().find(|it| !(1..=MAX_BINS).contains(&it.rule.bins())) {
            fail!(
                Data,
                "`{}` has {} regular bins; give it 1 to {MAX_BINS}",
                axis.feature,
                axis.rule.bins()
            );
        }
        let owners = owners(&rows, &axes, &covered)?;
        let options = Options {
            algorithm: Options::IMPORTED.to_owned(),
            unseen: if unseen.is_empty() { Unseen::Error } else { Unseen::Neutral },
            ..Options::default()
        };
        let rows: Vec<&PointsRow> = rows.iter().map(|(_, row)| row).collect();
        let (record, firsts) = match <[Axis; 2]>::try_from(axes) {
            Ok(axes) => pair(name, axes, &rows, &owners, target, options),
            Err(mut one) => single(one.remove(0), &owners, target, options),
        };
        Ok(Read {
            record,
            rows: firsts
                .into_iter()
                .map(|at| Some(rows[at]))
                .chain([unseen.first().map(|(_, row)| row)])
                .collect(),
        })
    }
}

/// The position of the one row that covers each cell of the axes' grid.
fn owners(
    rows: &[&(usize, PointsRow)],
    axes: &[Axis],
    covered: &[Vec<Vec<usize>>],
) -> Result<Vec<usize>> {
    let width = axes.get(1).map_or(1, Axis::slots);
    if axes[0].slots() * width > MOST_CELLS {
        fail!(Limit, "its rows divide the values into over {MOST_CELLS} cells; give it fewer bins");
    }
    let label = |cell: usize| {
        let labels = axes
            .iter()
            .zip([cell / width, cell % width])
            .map(|(axis, slot)| axis.map(Fallback::Zero).labels()[slot].clone());
        labels.collect::<Vec<_>>().join(" & ")
    };
    let mut owners = vec![None; axes[0].slots() * width];
    for (at, down) in covered[0].iter().enumerate() {
        let across = covered.get(1).map_or(&[0][..], |all| &all[at]);
        for cell in down.iter().flat_map(|a| across.iter().map(move |b| a * width + b)) {
            if let Some(other) = owners[cell].replace(at) {
                fail!(
                    Data,
                    "rows {} and {} overlap in {}; give each value one row",
                    rows[other].0,
                    rows[at].0,
                    label(cell)
                );
            }
        }
    }
    if let Some(gap) = owners.iter().position(Option::is_none) {
        let beside = owners[gap..]
            .iter()
            .chain(owners[..gap].iter().rev())
            .flatten()
            .next()
            .map_or(0, |at| rows[*at].0);
        fail!(
            Data,
            "there is a gap beside row {beside}: no row covers {}. Give each `lower` as the `upper` before it, and leave an open end empty",
            label(gap)
        );
    }
    Ok(owners.into_iter().flatten().collect())
}

/// The record of one column's bins, and the row of each.
fn single(
    axis: Axis,
    owners: &[usize],
    target: &TargetInfo,
    options: Options,
) -> (Record, Vec<usize>) {
    let (regular, mut specials) = (axis.rule.bins(), axis.specials);
    let (mut firsts, mut reserved) = (owners[..regular].to_vec(), Vec::new());
    for (at, owner) in owners[regular..].iter().enumerate() {
        let into = owners[..regular].iter().position(|other| other == owner);
        // Only the missing values can share the row of a special group.
        match owners[regular..regular + at]
            .iter()
            .position(|other| other == owner)
            .filter(|_| into.is_none())
        {
            Some(group) => specials[group].missing = true,
            None => {
                reserved.push(Reserved {
                    special: (at < specials.len()).then_some(at),
                    counts: Counts::zero(target),
                    into,
                });
                firsts.extend(into.is_none().then_some(*owner));
            }
        }
    }
    let options = Options {
        categorical: axis.rule.kind() == Kind::Categorical,
        special_values: specials,
        ..options
    };
    let record = Record::new(
        (&axis.feature, &axis.dtype),
        target,
        &options,
        axis.rule,
        vec![Counts::zero(target); regular],
    );
    (Record { reserved, closed_left: axis.closed_left, ..record }, firsts)
}

/// The same for a pair, whose rows are one bin if they share an id and their points.
fn pair(
    name: &str,
    axes: [Axis; 2],
    rows: &[&PointsRow],
    owners: &[usize],
    target: &TargetInfo,
    options: Options,
) -> (Record, Vec<usize>) {
    let is_same = |a: &PointsRow, b: &PointsRow| {
        a.bin_id.is_some() && (a.bin_id, a.points) == (b.bin_id, b.points)
    };
    let first_of: Vec<usize> = (0..rows.len())
        .map(|at| rows.iter().position(|it| is_same(it, rows[at])).unwrap_or(at))
        .collect();
    let mut groups = std::collections::BTreeMap::<usize, Vec<usize>>::new();
    owners
        .iter()
        .enumerate()
        .for_each(|(cell, owner)| groups.entry(first_of[*owner]).or_default().push(cell));
    let width = axes[1].slots();
    let is_regular =
        |cell: &usize| cell / width < axes[0].rule.bins() && cell % width < axes[1].rule.bins();
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, cells)| !cells.iter().any(is_regular));
    let rule = Rule::Groups(
        groups
            .iter()
            .map(|(_, cells)| cells.iter().map(|cell| Value::Int(*cell as i128)).collect())
            .collect(),
    );
    let options = Options { categorical: true, ..options };
    let record = Record::new(
        (name, &DataType::Int),
        target,
        &options,
        Arc::new(rule),
        vec![Counts::zero(target); groups.len()],
    );
    (
        Record { axes: Some(Arc::new(axes)), ..record },
        groups.into_iter().map(|(first, _)| first).collect(),
    )
}
