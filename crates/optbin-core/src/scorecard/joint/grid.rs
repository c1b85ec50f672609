//! The fine cuts from which the joint fit chooses a feature's bins.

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

/// The share of the rows between two cuts.
const STEP: f64 = 0.0125;
/// A value with this share of the rows is heavy.
const HEAVY: f64 = 0.025;
/// Further cuts at these shares from each end.
const TAILS: [f64; 3] = [0.0025, 0.005, 0.011];

/// An engine that asks for nothing, since only the column's summary is wanted.
struct Unused;

impl Binner for Unused {
    fn partition(&self, _: &Task) -> Result<Partition> {
        Ok(Bins::Starts(Vec::new()).into())
    }
}

/// The fine cuts of each numerical feature, which include its own.
pub(super) fn fine_cuts(binnings: &[&Binning], table: &CodedTable) -> Result<Vec<Vec<Value>>> {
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
        study.into_summary().map(|summary| merged(binnings[studied[at]], &summary.atoms))
    };
    let mut all: Vec<_> = binnings.iter().map(|binning| binning.cuts().to_vec()).collect();
    for (at, cuts) in studied.iter().zip(run_studies(table, studies, cuts_of)?) {
        all[*at] = cuts?;
    }
    Ok(all)
}

/// The feature's own cuts, and each candidate that it allows and that parts other rows.
fn merged(binning: &Binning, atoms: &Atoms) -> Vec<Value> {
    let place = |cut: &Value| atoms.up_to_key(atoms.dtype().key_at_most(cut));
    let round = binning.options().constraints.round_cuts();
    let mut added = BTreeMap::new();
    for cut in candidates(atoms) {
        let Some(cut) = round.as_ref().map_or(Some(cut.clone()), |round| round(&cut)) else {
            continue;
        };
        if binning.dtype().takes(&cut) && (1..atoms.len()).contains(&place(&cut)) {
            added.entry(place(&cut)).or_insert_with(|| in_type(&cut, binning.dtype()));
        }
    }
    added.retain(|at, _| binning.cuts().iter().all(|cut| place(cut) != *at));
    let mut cuts: Vec<Value> = added.into_values().chain(binning.cuts().iter().cloned()).collect();
    cuts.sort();
    cuts.dedup();
    cuts
}

/// Cuts on both sides of each heavy value, and round ones near the quantiles of the other values.
fn candidates(atoms: &Atoms) -> Vec<Value> {
    let (keys, count) = (atoms.keys(), atoms.len());
    let total: f64 = (0..count).map(|atom| atoms.rows(atom)).sum();
    let is_heavy = |atom: usize| atoms.rows(atom) >= HEAVY * total;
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
        sum += atoms.rows(atom).min(HEAVY * total);
        sum
    };
    let running: Vec<f64> = (0..count).map(add).collect();
    let step = (STEP * sum).max(TAILS[0] * total);
    let inner = (1..).map(|at| (f64::from(at) * step, step / 4.0)).take_while(|it| it.0 < sum);
    let tails = TAILS.iter().flat_map(|share| {
        [share * total, sum - share * total].map(|rows| (rows, share * total / 10.0))
    });
    for (rows, slack) in inner.chain(tails) {
        let atom_at = |rows: f64| running.partition_point(|sum| *sum < rows).min(count - 2);
        // A wider gap has a shorter decimal in it.
        cuts.push(between(atom_at(rows - slack), atom_at(rows + slack) + 1));
    }
    cuts
}
