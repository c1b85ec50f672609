//! Which boundaries the programme tries, when there are too many to try them all.

use super::curve::Curve;
use super::demands::Demands;
use super::scoring::Scoring;
use crate::engine::Task;
use crate::engine::stages::Prefix;
use crate::options::Trend;
use crate::target::TargetKind;

/// Classes of a multiclass target that propose cuts, the largest first.
const CLASSES: usize = 8;
/// Evenly spaced candidates, for problems that the curve alone does not settle.
const QUANTILES: usize = 64;
/// Cells on each side of a cut that are tried at once.
const REACH: usize = 4;

/// The boundaries that divide the rows into `parts` equal parts, as nearly as ties allow.
pub(super) fn quantiles(prefix: &Prefix, parts: usize) -> Vec<usize> {
    let rows = prefix.rows(0, prefix.len());
    (1..parts).map(|part| prefix.after(0, rows * part as f64 / parts as f64)).collect()
}

/// The lanes by whose rate levels are ordered and cuts are proposed.
pub(super) fn response_lanes(task: &Task) -> Vec<usize> {
    if task.atoms.coding().info.kind != TargetKind::Multiclass {
        return vec![1];
    }
    let totals = task.measure.totals();
    let mut classes: Vec<usize> = (0..totals.len()).collect();
    classes.sort_by(|a, b| totals[*b].total_cmp(&totals[*a]));
    classes.truncate(CLASSES);
    classes
}

/// The atoms whose single values may matter. In a small table, moving a cut by a few rows can
/// change the IV by a percent, so the atoms beside the likely cuts are split; unless the feature is
/// strong and has many good cuts to choose from.
pub(super) fn worth_opening(task: &Task) -> Vec<usize> {
    const SMALL_TABLE: f64 = 65_536.0;
    const WEAK_NATS: f64 = 100.0;
    let atoms = task.atoms;
    if task.rows > SMALL_TABLE
        || task.options.max_n_prebins.is_some()
        || (0..atoms.len()).all(|atom| atoms.is_single(atom))
    {
        return Vec::new();
    }
    let (prefix, demands) = (Prefix::new(atoms), Demands::default());
    let scoring = Scoring { task, prefix: &prefix, demands: &demands };
    let proposer = Proposer::new(scoring);
    let gain = |cut| {
        scoring.log_likelihood(&[0, cut, atoms.len()]) - scoring.log_likelihood(&[0, atoms.len()])
    };
    let sharpest = [1.0, -1.0].into_iter().filter_map(|sign| proposer.split(0, atoms.len(), sign));
    let hull = proposer.hull(Trend::None);
    let many = hull.len() > 2 * task.options.max_bins;
    if many && sharpest.map(gain).any(|gain| gain > WEAK_NATS) {
        return Vec::new();
    }
    let reach = if many { 1 } else { 3 };
    hull.into_iter()
        .flat_map(|cut| cut.saturating_sub(reach)..atoms.len().min(cut + reach))
        .collect()
}

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// The curve's splits alone, which do as well on held-out rows.
    Quick,
    /// All that comes close to trying every boundary.
    Full,
}

pub(super) struct Proposer<'p> {
    scoring: Scoring<'p>,
    curves: Vec<Curve>,
}

impl<'p> Proposer<'p> {
    pub fn new(scoring: Scoring<'p>) -> Self {
        let curves = response_lanes(scoring.task)
            .into_iter()
            .map(|lane| Curve::new(scoring.prefix, lane))
            .collect();
        Self { scoring, curves }
    }

    /// The curve's splits alone do well for a monotone IV with no further constraint.
    fn is_plain(&self, shape: Trend, effort: Effort) -> bool {
        let monotone = matches!(shape, Trend::Ascending | Trend::Descending);
        self.scoring.target() == TargetKind::Binary
            && self.scoring.demands.list.is_empty()
            && (monotone || effort == Effort::Quick)
    }

    fn signs(&self, shape: Trend) -> &'static [f32] {
        match shape {
            Trend::Ascending if self.curves.len() == 1 => &[1.0],
            Trend::Descending if self.curves.len() == 1 => &[-1.0],
            _ => &[1.0, -1.0],
        }
    }

    /// The cuts of `from..to` that leave neither side rare.
    fn roomy(&self, from: usize, to: usize) -> std::ops::Range<usize> {
        let (prefix, rows) = (self.scoring.prefix, self.scoring.task.min_rows);
        prefix.after(from, rows).max(from + 1)
            ..prefix.before(to, rows).map_or(0, |last| to.min(last + 1))
    }

    /// The sharpest split of a range that leaves neither side rare.
    pub fn split(&self, from: usize, to: usize, sign: f32) -> Option<usize> {
        self.curves[0].sharpest(from, to, self.roomy(from, to), sign)
    }

    /// The main vertices of the curve's hull: the cuts between which the rate is monotone.
    fn hull(&self, shape: Trend) -> Vec<usize> {
        let (task, prefix) = (self.scoring.task, self.scoring.prefix);
        let (cells, bins) = (prefix.len(), task.options.max_bins);
        let inner = self.roomy(0, cells);
        let finest = task.min_rows.max(prefix.rows(0, cells) / (4 * bins) as f64);
        let mut cuts = Vec::with_capacity(64);
        for (curve, sign) in self
            .curves
            .iter()
            .flat_map(|curve| self.signs(shape).iter().map(move |sign| (curve, *sign)))
        {
            let (mut ranges, most) = (
                std::collections::VecDeque::from([(0, cells)]),
                cuts.len() + (8 * bins).div_ceil(self.curves.len()),
            );
            while let Some((from, to)) = ranges.pop_front().filter(|_| cuts.len() < most) {
                if let Some(cut) =
                    curve.sharpest(from, to, inner.start.max(from + 1)..inner.end.min(to), sign)
                {
                    cuts.push(cut);
                    ranges.extend(
                        [(from, cut), (cut, to)]
                            .into_iter()
                            .filter(|(from, to)| prefix.rows(*from, *to) > finest),
                    );
                }
            }
        }
        cuts
    }

    /// The first candidates.
    pub fn seeds(&self, shape: Trend, effort: Effort) -> Vec<usize> {
        let mut cuts = self.hull(shape);
        if !self.is_plain(shape, effort) {
            let bins = self.scoring.task.options.max_bins;
            // Tests of neighbours cost the cube of the candidates, and those per period most.
            let parts =
                QUANTILES / if self.scoring.task.atoms.coding().periods.is_empty() { 1 } else { 2 };
            cuts.extend(quantiles(self.scoring.prefix, parts.max(2 * bins)));
            cuts.extend(self.tight_bins(parts / 2).into_iter().flatten());
        }
        cuts
    }

    /// Of the bins that only just meet the size limit, the best that starts in each of `parts`
    /// parts of the column. No split finds these, as both of their ends must move at once.
    fn tight_bins(&self, parts: usize) -> Vec<[usize; 2]> {
        let (task, prefix) = (self.scoring.task, self.scoring.prefix);
        let mut best = vec![(f64::NEG_INFINITY, [0; 2]); parts];
        let (per_row, mut to) = (parts as f64 / prefix.rows(0, prefix.len()), 0);
        for from in 0..prefix.len() {
            to = (to.max(from + 1)..=prefix.len())
                .find(|to| prefix.rows(from, *to) >= task.min_rows)
                .unwrap_or(usize::MAX);
            if to == usize::MAX {
                break;
            }
            let score = self.scoring.segment(from, to, task.options.max_bins).score;
            let best = &mut best[((prefix.rows(0, from) * per_row) as usize).min(parts - 1)];
            if score > best.0 {
                *best = (score, [from, to]);
            }
        }
        best.into_iter().map(|(_, bin)| bin).collect()
    }

    /// The cut of `from..to` that scores best, by the objective itself.
    fn best_cut(&self, from: usize, to: usize) -> Option<usize> {
        let Scoring { task, prefix, demands } = self.scoring;
        let score = |from, to| {
            demands
                .allow_bin(task, prefix, from, to)
                .then(|| self.scoring.segment(from, to, task.options.max_bins).score)
        };
        let scored =
            self.roomy(from, to).filter_map(|cut| Some((score(from, cut)? + score(cut, to)?, cut)));
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, cut)| cut)
    }

    /// Cuts that may improve on a partition: each bin's sharpest split, each cut's best place
    /// between its neighbours, and the cuts that press a bin against the size limit.
    pub fn around(&self, cuts: &[usize], shape: Trend, effort: Effort) -> Vec<usize> {
        let (prefix, min_rows) = (self.scoring.prefix, self.scoring.task.min_rows);
        let bounds = self.scoring.bounds(cuts);
        let mut found = Vec::with_capacity(64);
        found.extend(cuts);
        for span in [2, 3] {
            for (from, to) in bounds.windows(span).map(|run| (run[0], run[span - 1])) {
                let roomy = self.roomy(from, to);
                for (curve, sign) in self
                    .curves
                    .iter()
                    .flat_map(|curve| self.signs(shape).iter().map(move |sign| (curve, *sign)))
                {
                    found.extend(curve.sharpest(from, to, roomy.clone(), sign));
                }
                if !self.is_plain(shape, effort) {
                    found.extend(self.best_cut(from, to));
                }
            }
        }
        for bound in &bounds {
            found.push(prefix.after(*bound, min_rows));
            found.extend(prefix.before(*bound, min_rows));
        }
        if !self.is_plain(shape, effort) {
            // Cuts that hold each other in place can only move together.
            found.extend(cuts.iter().flat_map(|cut| cut.saturating_sub(REACH)..=cut + REACH));
        }
        found
    }
}
