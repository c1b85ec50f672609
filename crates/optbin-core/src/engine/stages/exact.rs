//! The dynamic programme as a stage of a recipe.

use super::programme::{Problem, Segment, Solution, beats, solve};
use super::{Draft, Part, Scale, lowest};
use crate::options::Trend;

/// The runs of a draft's bins, measured as one of a given number.
struct Runs<'d> {
    /// The rows of each class before each boundary.
    totals: &'d [Part],
    scale: Scale<'d>,
    min_rows: f64,
}

impl Problem for Runs<'_> {
    fn cells(&self) -> usize {
        self.totals.len() - 1
    }

    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let mut run = self.totals[to].clone();
        run.lanes.iter_mut().zip(&self.totals[from].lanes).for_each(|(to, before)| *to -= before);
        (run.rows() >= self.min_rows)
            .then(|| Segment { score: self.scale.iv(&run), level: self.scale.woe(&run) })
    }
}

impl Draft<'_> {
    /// Merges into the two bins of highest IV of which neither is rare, or else into one.
    pub(super) fn best_halves(self) -> Self {
        let (task, totals, count) = (self.task, self.totals(), self.count());
        let runs = Runs { totals: &totals, scale: Scale::new(task, 2), min_rows: task.min_rows };
        let scored =
            |cut| Some((-runs.segment(0, cut)?.score - runs.segment(cut, count)?.score, cut));
        self.cut_at(lowest((1..count).filter_map(scored)).as_slice())
    }

    /// Merges runs of bins into the partition of highest IV that has the shape, no rare bin, and
    /// from `min_bins` to `max_bins` bins; or else as many as can be had.
    #[must_use]
    pub fn best_runs(self, shape: Trend) -> Self {
        let (task, options) = (self.task, self.task.options);
        let totals = self.totals();
        let best = |least, most| {
            let runs =
                Runs { totals: &totals, scale: Scale::new(task, most), min_rows: task.min_rows };
            solve(&runs, shape, least..=most, task.watch).ok().flatten()
        };
        let solution = if task.measure.smoothing() == 0.0 {
            best(options.min_bins, options.max_bins)
        } else {
            // A bin's smoothed IV depends on the number of bins, so each number is solved apart.
            let most = options.max_bins.min(self.count()).min((task.rows / task.min_rows) as usize);
            let exactly = |bins| best(bins, bins).filter(|found| found.cuts.len() + 1 == bins);
            let better = |fewer: Solution, more: Solution| {
                let too_few = fewer.cuts.len() + 1 < options.min_bins;
                if too_few || beats(more.score, fewer.score) { more } else { fewer }
            };
            (1..=most).filter_map(exactly).reduce(better)
        };
        self.cut_at(&solution.map(|found| found.cuts).unwrap_or_default())
    }

    fn totals(&self) -> Vec<Part> {
        let mut totals =
            vec![Part { first: 0, lanes: vec![0.0; self.parts[0].lanes.len()].into() }];
        for part in &self.parts {
            totals.push(totals[totals.len() - 1].with(part));
        }
        totals
    }

    /// Merges across every boundary but the given ones.
    fn cut_at(self, cuts: &[usize]) -> Self {
        let run_of = |at| cuts.partition_point(|cut| *cut <= at);
        let groups: Vec<usize> = (0..self.count()).map(run_of).collect();
        self.regroup(&groups)
    }
}
