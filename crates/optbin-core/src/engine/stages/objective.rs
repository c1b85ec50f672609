//! What a set of rows is worth as a bin, under each objective.

use super::Divergence;
use super::programme::Segment;
use crate::options::Objective;
use crate::stats::Measure;
use crate::target::TargetKind;

/// A bin's part of the objective, and its WoE: the last class's, if there are several. `bins` is
/// the number of bins under smoothing.
#[inline]
pub(crate) fn segment(
    measure: &Measure,
    objective: Option<Objective>,
    lanes: &[f64],
    bins: usize,
) -> Segment {
    let last = measure.evidence(lanes, measure.outputs() - 1, bins);
    let divergence = |divergence: Divergence| {
        // These stay finite in a bin that lacks a class, so it needs no half row.
        let (p, q) = match measure.smoothing() {
            0.0 => (lanes[1] / measure.totals()[1], lanes[0] / measure.totals()[0]),
            _ => measure.shares(lanes, 0, bins),
        };
        divergence.term(p, q)
    };
    let score = match (objective, measure.kind()) {
        (Some(Objective::Variance), _) => lanes[0] * last.woe * last.woe,
        (Some(Objective::JensenShannon), _) => divergence(Divergence::JensenShannon),
        (Some(Objective::Hellinger), _) => divergence(Divergence::Hellinger),
        (Some(Objective::Triangular), _) => divergence(Divergence::Triangular),
        (Some(Objective::Likelihood), _) => measure.gain(lanes),
        (_, TargetKind::Continuous) => last.woe.abs(),
        (_, TargetKind::Binary) => last.iv,
        (_, TargetKind::Multiclass) => {
            let others = (0..measure.outputs() - 1).map(|at| measure.evidence(lanes, at, bins).iv);
            others.sum::<f64>() + last.iv
        }
    };
    Segment { score, level: last.woe }
}
