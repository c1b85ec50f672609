//! The fine cuts and single levels from which new bins are chosen.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bins::{cut_between, in_type};
use crate::count::CodedTable;
use crate::data::{DataType, Kind, Value};
use crate::engine::{Binner, Bins, Partition, Settings, Task};
use crate::fit::Study;
use crate::model::Binning;
use crate::stream::run_studies;
use crate::summary::Atoms;
use crate::util::Result;

/// The least share of the rows between two cuts.
const LEAST_STEP: f64 = 0.0025;

/// How finely a numerical column is cut.
#[derive(Clone, Copy)]
pub(crate) struct Fineness {
    /// Into about this many equal parts. A value that fills two of them is heavy.
    pub parts: usize,
    /// Further cuts at these shares from each end.
    pub tails: &'static [f64],
    /// The feature's own cuts are added, if they are no more than this.
    pub own: usize,
}

/// An engine that asks for nothing, since only the column's summary is wanted.
struct Unused;

impl Binner for Unused {
    fn partition(&self, _: &Task) -> Result<Partition> {
        Ok(Bins::Starts(Vec::new()).into())
    }
}

/// The fine cuts of each numerical feature.
pub(crate) fn fine_cuts(
    binnings: &[&Binning],
    fineness: Fineness,
    table: &CodedTable,
) -> Result<Vec<Vec<Value>>> {
    let names: Vec<&str> = binnings.iter().map(|binning| binning.feature()).collect();
    let (mut studies, mut studied) = (Vec::new(), Vec::new());
    for (at, (binning, column)) in binnings.iter().zip(table.table.pick(&names)?).enumerate() {
        let (options, given) = (binning.options(), column.dtype());
        let has_words = *given == DataType::Text && !options.special_words().is_empty();
        let dtype = if has_words { &DataType::Float } else { given };
        // A column that has come back as another sort of value keeps the cuts that it has.
        if dtype.kind() == Kind::Numerical
            && *dtype != DataType::Null
            && binning.dtype().matches(dtype)
            && let Ok(settings) = Settings::with_binner(options.clone(), dtype, Arc::new(Unused))
        {
            studies.push((Study::new(names[at], settings, table.coding()), true));
            studied.push(at);
        }
    }
    let cuts_of = |at: usize, study: Study| {
        study.into_summary().map(|summary| merged(binnings[studied[at]], &summary.atoms, fineness))
    };
    let mut all: Vec<_> = binnings.iter().map(|binning| binning.cuts().to_vec()).collect();
    for (at, cuts) in studied.iter().zip(run_studies(table, studies, cuts_of)?) {
        all[*at] = cuts?;
    }
    Ok(all)
}

/// The feature's own cuts, and each candidate that it allows and that parts other rows.
fn merged(binning: &Binning, atoms: &Atoms, fineness: Fineness) -> Vec<Value> {
    let place = |cut: &Value| atoms.up_to_key(atoms.dtype().key_at_most(cut));
    let round = binning.options().constraints.round_cuts();
    let mut added = BTreeMap::new();
    for cut in candidates(atoms, fineness) {
        let Some(cut) = round.as_ref().map_or(Some(cut.clone()), |round| round(&cut)) else {
            continue;
        };
        if binning.dtype().takes(&cut) && (1..atoms.len()).contains(&place(&cut)) {
            added.entry(place(&cut)).or_insert_with(|| in_type(&cut, binning.dtype()));
        }
    }
    let own = Some(binning.cuts()).filter(|cuts| cuts.len() <= fineness.own).unwrap_or_default();
    added.retain(|at, _| own.iter().all(|cut| place(cut) != *at));
    let mut cuts: Vec<Value> = added.into_values().chain(own.iter().cloned()).collect();
    cuts.sort();
    cuts.dedup();
    cuts
}

/// Cuts on both sides of each heavy value, and round ones near the quantiles of the other values.
fn candidates(atoms: &Atoms, Fineness { parts, tails, .. }: Fineness) -> Vec<Value> {
    let (keys, count) = (atoms.keys(), atoms.len());
    let total: f64 = (0..count).map(|atom| atoms.rows(atom)).sum();
    let heavy = 2.0 * total / parts as f64;
    let is_heavy = |atom: usize| atoms.rows(atom) >= heavy || (tails.is_empty() && count <= parts);
    let between =
        |last: usize, first: usize| cut_between(atoms.dtype(), keys[last][1], keys[first][0]);
    let sides = (1..count).filter(|first| is_heavy(first - 1) || is_heavy(*first));
    let mut cuts: Vec<Value> = sides.map(|first| between(first - 1, first)).collect();
    if count < 2 {
        return cuts;
    }
    // A heavy value counts as no more than that, which leaves more cuts for the values that vary.
    let mut sum = 0.0;
    let add = |atom| {
        sum += atoms.rows(atom).min(heavy);
        sum
    };
    let running: Vec<f64> = (0..count).map(add).collect();
    let step = (sum / parts as f64).max(LEAST_STEP * total);
    let inner = (1..).map(|at| (f64::from(at) * step, step / 4.0)).take_while(|it| it.0 < sum);
    let tails = tails.iter().flat_map(|share| {
        [share * total, sum - share * total].map(|rows| (rows, share * total / 10.0))
    });
    for (rows, slack) in inner.chain(tails) {
        let atom_at = |rows: f64| running.partition_point(|sum| *sum < rows).min(count - 2);
        // A wider gap has a shorter decimal in it.
        cuts.push(between(atom_at(rows - slack), atom_at(rows + slack) + 1));
    }
    cuts
}

/// A group for each level, in the order that the user gave or else in their own.
pub(crate) fn each_level(binning: &Binning) -> Vec<Vec<Value>> {
    let order = binning.options().constraints.level_order.iter().flatten();
    let places: foldhash::HashMap<&Value, usize> = order.zip(0..).collect();
    let mut levels: Vec<&Value> = binning.groups().iter().flatten().collect();
    levels.sort_by_cached_key(|level| (places.get(level), *level));
    levels.into_iter().map(|level| vec![level.clone()]).collect()
}
