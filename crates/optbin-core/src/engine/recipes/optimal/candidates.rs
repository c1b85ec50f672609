//! Which boundaries the programme tries, when there are too many to try them all.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::curve::Curve;
use super::demands::Demands;
use super::scoring::Scoring;
use crate::engine::Task;
use crate::engine::stages::Prefix;
use crate::options::{DEFAULT_CUTOFF, Trend};
use crate::stats::EVIDENCE_NATS;
use crate::target::TargetKind;
use crate::util::threads;

/// Classes of a multiclass target that propose cuts, the largest first.
const CLASSES: usize = 8;
/// Evenly spaced candidates, for problems that the curve alone does not settle.
const QUANTILES: usize = 64;
/// A value may be heavy from this share of the rows.
const HEAVY_SHARE: f64 = 0.005;
/// Parts of the column from each of which the best run of some kind is a candidate.
const BEST_RUNS: usize = 16;
/// A class is sparse if a bin of the least size holds fewer of its rows than this.
const SPARSE: usize = 8;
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
    /// The cells that outweigh both neighbours together. Their rate is often unlike theirs.
    heavy: Vec<usize>,
    /// The best cut of each range that has been searched. Most bins stay from round to round.
    known: RefCell<BTreeMap<[usize; 2], Option<usize>>>,
}

impl<'p> Proposer<'p> {
    pub fn new(scoring: Scoring<'p>) -> Self {
        let curves = response_lanes(scoring.task)
            .into_iter()
            .map(|lane| Curve::new(scoring.prefix, lane))
            .collect();
        let (cells, weights) = (scoring.prefix.len(), scoring.prefix.raw().0);
        // A few tied rows among single ones are no heavy value.
        let least = weights[cells] * HEAVY_SHARE.max(10.0 / scoring.prefix.rows(0, cells));
        let is_heavy = |at: &usize| {
            let own = weights[at + 1] - weights[*at];
            own > least && 2.0 * own > weights[cells.min(at + 2)] - weights[at.saturating_sub(1)]
        };
        Self {
            scoring,
            curves,
            heavy: (0..cells).filter(is_heavy).collect(),
            known: RefCell::default(),
        }
    }

    /// The curve's splits alone do well for a monotone IV with no further constraint.
    fn is_plain(&self, shape: Trend, effort: Effort) -> bool {
        let monotone = matches!(shape, Trend::Ascending | Trend::Descending);
        self.scoring.maximises_binary_iv()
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
    pub fn roomy(&self, from: usize, to: usize) -> Range<usize> {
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
        cuts.extend(self.beside_heavy_values());
        if !self.is_plain(shape, effort) {
            let bins = self.scoring.task.options.max_bins;
            // Tests of neighbours cost the cube of the candidates, and those per period most.
            let parts =
                QUANTILES / if self.scoring.task.atoms.coding().periods.is_empty() { 1 } else { 2 };
            cuts.extend(quantiles(self.scoring.prefix, parts.max(2 * bins)));
            cuts.extend(self.best_of_parts(self.tight_bins(self.scoring.task.min_rows), parts / 2));
        }
        if effort == Effort::Full && self.scoring.task.options.bin_cutoff.is_some() {
            cuts.extend(self.under_a_low_limit(shape));
        }
        cuts
    }

    /// Whether a value in the middle is so heavy that it could be a turn of its own.
    pub fn has_heavy_middle(&self) -> bool {
        let (prefix, task) = (self.scoring.prefix, self.scoring.task);
        // Its rate must differ from that of the rows around it.
        let could_turn = |&at: &usize| {
            let sides = [prefix.rows(0, at), prefix.rows(at + 1, prefix.len())];
            let (from, to) = (
                prefix.before(at, task.min_rows).unwrap_or(0),
                prefix.after(at + 1, task.min_rows).min(prefix.len()),
            );
            sides[0].min(sides[1]) > 0.0
                && self.scoring.log_likelihood(&[from, at, at + 1, to])
                    - self.scoring.log_likelihood(&[from, to])
                    > EVIDENCE_NATS / 2.0
        };
        self.heavy.iter().any(could_turn)
    }

    /// Both sides of each heavy value, and the ends of the smallest bins that start or end with it.
    fn beside_heavy_values(&self) -> impl Iterator<Item = usize> {
        let (prefix, rows) = (self.scoring.prefix, self.scoring.task.min_rows);
        self.heavy.iter().flat_map(move |&at| {
            [at, at + 1, prefix.after(at, rows), prefix.before(at + 1, rows).unwrap_or(0)]
        })
    }

    /// The runs within `from..to` that stand out most: heavy values, those on either side of its sharpest
    /// splits, and from each such split to the sharpest way back. `room` gives a range's cuts.
    pub fn windows(
        &self,
        from: usize,
        to: usize,
        room: impl Fn(usize, usize) -> Range<usize>,
    ) -> Vec<[usize; 2]> {
        let inside = self.heavy.iter().filter(|at| (from..to).contains(at));
        let mut found: Vec<_> = inside.map(|at| [*at, at + 1]).collect();
        for (curve, sign) in self.curves.iter().flat_map(|curve| [(curve, 1.0), (curve, -1.0)]) {
            let split = |from, to, sign| curve.sharpest(from, to, room(from, to), sign);
            let Some(cut) = split(from, to, sign) else { continue };
            found.extend([[from, cut], [cut, to]]);
            found.extend(split(from, cut, -sign).map(|start| [start, cut]));
            found.extend(split(cut, to, -sign).map(|end| [cut, end]));
        }
        found
    }

    /// Under a low size limit the best bins are often narrow, or all but lack a class. No split
    /// finds those, as both of their ends must move at once.
    fn under_a_low_limit(&self, shape: Trend) -> Vec<usize> {
        let Scoring { task, prefix, .. } = self.scoring;
        let (cells, mut cuts) = (prefix.len(), Vec::new());
        let is_monotone = matches!(shape, Trend::Ascending | Trend::Descending);
        let mut rows = DEFAULT_CUTOFF * task.rows;
        while !is_monotone && rows > (1.5 * task.min_rows).max(task.rows / cells as f64) {
            cuts.extend(self.best_of_parts(self.tight_bins(rows), BEST_RUNS));
            rows /= 2.0;
        }
        let is_sparse = |class: &usize| {
            self.scoring.target() == TargetKind::Binary
                && task.min_rows * prefix.lane(0, cells, *class) * task.measure.real_factor(*class)
                    < SPARSE as f64 * task.rows
        };
        for class in (0..2).filter(is_sparse) {
            // Each run reaches as far as it can without taking in one more cell that holds the class.
            let holding = (0..cells).filter(|cell| prefix.lane(*cell, cell + 1, class) > 0.0);
            let ends: Vec<usize> =
                [0].into_iter().chain(holding.map(|cell| cell + 1)).chain([cells + 1]).collect();
            let with =
                |held: usize| ends.windows(held + 2).map(move |run| [run[0], run[held + 1] - 1]);
            if is_monotone {
                cuts.extend(
                    (0..SPARSE)
                        .flat_map(|held| [with(held).next(), with(held).next_back()])
                        .flatten()
                        .flatten(),
                );
            } else {
                cuts.extend(self.best_of_parts((0..SPARSE).flat_map(with), 2 * BEST_RUNS));
            }
        }
        cuts
    }

    /// The shortest bin with so many rows from each boundary on.
    fn tight_bins(&self, rows: f64) -> impl Iterator<Item = [usize; 2]> {
        let (prefix, mut to) = (self.scoring.prefix, 0);
        (0..prefix.len()).map_while(move |from| {
            to = (to.max(from + 1)..=prefix.len()).find(|to| prefix.rows(from, *to) >= rows)?;
            Some([from, to])
        })
    }

    /// The ends of the best of some runs that starts in each of `parts` parts of the column.
    fn best_of_parts(&self, runs: impl Iterator<Item = [usize; 2]>, parts: usize) -> Vec<usize> {
        let Scoring { task, prefix, .. } = self.scoring;
        let (mut best, per_row) =
            (vec![(f64::NEG_INFINITY, [0; 2]); parts], parts as f64 / prefix.rows(0, prefix.len()));
        for [from, to] in
            runs.filter(|[from, to]| from < to && prefix.rows(*from, *to) >= task.min_rows)
        {
            let score = self.scoring.segment(from, to, task.options.max_bins).score;
            let best = &mut best[((prefix.rows(0, from) * per_row) as usize).min(parts - 1)];
            if score > best.0 && self.scoring.allows(from, to) {
                *best = (score, [from, to]);
            }
        }
        best.into_iter().flat_map(|(_, run)| run).collect()
    }

    /// The cut of each range that scores best, by the objective itself.
    fn best_cuts(&self, ranges: &[[usize; 2]]) -> Vec<usize> {
        let (Scoring { task, prefix, demands }, mut known) =
            (self.scoring, self.known.borrow_mut());
        let new = ranges.iter().filter(|range| !known.contains_key(*range));
        let new: Vec<_> = new.map(|&[from, to]| ([from, to], self.roomy(from, to))).collect();
        let list = &demands.list;
        let best = |([from, to], cuts): ([usize; 2], Range<usize>)| {
            // Demands remember a period, so each thread has its own.
            let scoring = Scoring { task, prefix, demands: &Demands::of(list.clone()) };
            let bins = task.options.max_bins;
            let score =
                |from, to| scoring.allows(from, to).then(|| scoring.segment(from, to, bins).score);
            let scored = cuts.filter_map(|cut| Some((score(from, cut)? + score(cut, to)?, cut)));
            let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
            ([from, to], best.map(|(_, cut)| cut))
        };
        // Only several classes are work enough to wake a thread.
        match task.measure.outputs() {
            1 => known.extend(new.into_iter().map(best)),
            _ => known.extend(threads::map(new.into_iter(), best)),
        }
        ranges.iter().filter_map(|range| known[range]).collect()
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
            }
        }
        for bound in &bounds {
            found.push(prefix.after(*bound, min_rows));
            found.extend(prefix.before(*bound, min_rows));
        }
        if !self.is_plain(shape, effort) {
            let ranges = |span| bounds.windows(span).map(move |run| [run[0], run[span - 1]]);
            found.extend(self.best_cuts(&ranges(3).chain(ranges(2)).collect::<Vec<_>>()));
            // Cuts that hold each other in place can only move together.
            found.extend(cuts.iter().flat_map(|cut| cut.saturating_sub(REACH)..=cut + REACH));
        }
        found
    }
}
