//! Codes such as -9 or 99999999 that nobody has declared as special values.

use crate::engine::Task;
use crate::util::Finding;
use crate::util::messages::all_of;

/// Codes that may lie together at one end, as -9, -8 and -7 do.
const MOST_CODES: usize = 4;
/// With fewer other values, the column has no usual spacing to stand apart from.
const FEWEST_OTHERS: usize = 4;
/// The gap to the other values must be this many times their spacing.
const GAP: f64 = 5.0;
/// The standard errors by which its rate must differ from that of its neighbours.
const BEYOND_CHANCE: f64 = 3.3;
/// A value with a smaller share of the rows is a cap if it only carries its neighbours' trend on.
const CAP_SHARE: f64 = 0.01;

/// Heavy values that stand apart at an end, and whose rate is unlike that of their neighbours.
pub(super) fn check(task: &Task) -> Option<Finding> {
    let (atoms, last) = (task.atoms, task.atoms.len() - 1);
    let codes: Vec<usize> = [at_end(task, |at| at), at_end(task, |at| last - at)].concat();
    let shown = all_of(codes.iter().map(|atom| atoms.dtype().value(atoms.keys()[*atom][0])));
    (!codes.is_empty()).then(|| {
        let note = format!(
            "{shown} may be a code and no measurement: it stands apart from the other values, and its rate is \
             unlike its neighbours'. If so, name it in special_values="
        );
        Finding::note(note).warning()
    })
}

/// The atoms of the codes at one end. `atom(i)` is the `i`-th from that end.
fn at_end(task: &Task, atom: impl Fn(usize) -> usize) -> Vec<usize> {
    let atoms = task.atoms;
    let rows = |at: usize| task.measure.real_rows(|lane| atoms.lane(atom(at), lane));
    let value = |at: usize| atoms.low(atom(at));
    let is_heavy = |at: &usize| {
        atoms.is_single(atom(*at))
            && rows(*at) >= (task.options.min_count as f64).max(2.0)
            && value(*at).is_normal()
    };
    let heavy =
        (0..MOST_CODES.min(atoms.len().saturating_sub(FEWEST_OTHERS))).take_while(is_heavy).count();
    let stands_apart = |codes: &usize| {
        let others = atoms.len() - codes;
        let (gap, inner) =
            ((value(codes - 1) - value(*codes)).abs(), (others / 10).max(FEWEST_OTHERS - 1));
        let spacing = (value(*codes) - value(codes + inner)).abs() / inner as f64;
        // A code is either the only negative number, or far from the rest for their own range.
        let range = (value(*codes) - value(codes + (others - 1) * 9 / 10)).abs();
        gap >= GAP * spacing && ((value(codes - 1) < 0.0 && value(*codes) >= 0.0) || gap > range)
    };
    let Some(codes) = (1..=heavy).rev().find(stands_apart) else { return Vec::new() };
    let mut reach = task.rows / 10.0 - atoms.rows(atom(codes));
    let near = (codes + 1..atoms.len()).map(&atom).take_while(|atom| {
        reach -= atoms.rows(*atom);
        reach > 0.0
    });
    let neighbours = atoms.sum(near.chain([atom(codes)]));
    let all = atoms.sum(0..atoms.len());
    let differs = |own: &usize| {
        (0..task.measure.outputs()).any(|output| {
            let z = task.measure.z_score(|at| atoms.lane(*own, at), |at| neighbours[at], output);
            let trend = task.measure.z_score(|at| neighbours[at], |at| all[at], output);
            let is_cap = atoms.rows(*own) < CAP_SHARE * task.rows && z * trend.signum() > 0.0;
            z.abs() > BEYOND_CHANCE && !(is_cap && trend.abs() > BEYOND_CHANCE)
        })
    };
    (0..codes).map(&atom).filter(differs).collect()
}
