//! Rounds points without moving the mean score.

use super::CardTerm;

/// A shift of the mean score by less than this many points is left alone.
const HARMLESS: f64 = 0.1;

/// Rounds each slot's points to the nearest whole number, and then as few as need be the other
/// way. Most rows of a feature often share one bin, so the errors of many features can add up.
/// `shift` is the error that the base points have already.
pub(super) fn round_points(terms: &mut [CardTerm], shift: f64) {
    let exact: Vec<Vec<f64>> = terms.iter().map(|term| term.points.clone()).collect();
    terms.iter_mut().flat_map(|term| &mut term.points).for_each(|x| *x = x.round() + 0.0);
    let mut shift = shift
        + terms
            .iter()
            .zip(&exact)
            .map(|(term, exact)| term.mean(&term.points) - term.mean(exact))
            .sum::<f64>();
    let way = shift.signum();
    // Those nearest to a half go first, which keeps the order of each feature's points.
    let mut errors = Vec::new();
    for (at, (term, exact)) in terms.iter().zip(&exact).enumerate() {
        errors.extend(
            term.points.iter().zip(exact).map(|(whole, exact)| (way * (whole - exact), at)),
        );
    }
    errors.retain(|(error, _)| *error > 1e-6);
    errors.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut is_closed = vec![false; terms.len()];
    for (error, at) in errors {
        if way * shift < HARMLESS {
            break;
        }
        let term = &mut terms[at];
        let moved = |(whole, exact): (&f64, &f64)| {
            if way * (whole - exact) >= error { whole - way + 0.0 } else { *whole }
        };
        let points: Vec<f64> = term.points.iter().zip(&exact[at]).map(moved).collect();
        let next = shift + term.mean(&points) - term.mean(&term.points);
        is_closed[at] |= next.abs() > shift.abs();
        if !is_closed[at] {
            (term.points, shift) = (points, next);
        }
    }
}
