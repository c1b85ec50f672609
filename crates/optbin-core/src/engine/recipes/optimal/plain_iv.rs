//! A quick way to the score of a bin in the default fit, which is most of a small table's time.

use super::scoring::Scoring;
use crate::engine::stages::programme::Segment;

/// The IV of a binary target with no smoothing and no constraints, between some boundaries. It
/// holds side by side all that a bin's score needs, and gives what [`Scoring`] does to the last bit.
pub(super) struct PlainIv {
    /// The raw non-events and events before each boundary.
    before: Vec<[f64; 2]>,
    unit: f64,
    /// Real rows per row of each class.
    factors: [f64; 2],
    /// The real rows of each class in the whole column.
    all: [f64; 2],
    odds: f64,
}

impl PlainIv {
    pub fn new(scoring: Scoring, boundaries: &[usize]) -> Option<Self> {
        let (Scoring { prefix, demands, .. }, measure) = (scoring, &scoring.task.measure);
        if !scoring.maximises_binary_iv() || !demands.list.is_empty() || measure.smoothing() != 0.0
        {
            return None;
        }
        let before = boundaries.iter().map(|at| [0, 1].map(|class| prefix.count(*at, class)));
        let [factors, all] = [&[1.0; 2], measure.totals()].map(|lanes| {
            let (events, non_events) = measure.real_sides(|class| lanes[class], 0);
            [non_events, events]
        });
        let (unit, odds) = (prefix.unit(0), all[1] / all[0]);
        Some(Self { before: before.collect(), unit, factors, all, odds })
    }

    /// The bin between two of the boundaries, unless it has so few rows of a class that other rules
    /// may apply.
    #[inline(always)]
    pub fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let (start, end) = (self.before[from], self.before[to]);
        let real = |class: usize| (end[class] - start[class]) * self.unit * self.factors[class];
        let (non_events, events) = (real(0), real(1));
        (non_events > 1.9 && events > 1.9).then(|| {
            let difference = events / self.all[1] - non_events / self.all[0];
            let woe = (events / non_events / self.odds).ln();
            Segment { score: difference * woe, level: woe }
        })
    }
}
