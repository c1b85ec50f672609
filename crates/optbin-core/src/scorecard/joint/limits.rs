//! What a feature's options demand of new bins, which is about their observed rows.

use super::candidate::Candidate;
use super::cells::Cells;
use crate::options::{Bound, PeriodRules, Trend};
use crate::stats::{EVIDENCE_NATS, Measure};
use crate::util::{Limit, Status};

pub(super) struct Limits {
    measure: Measure,
    /// The running sum of each lane over the cells: of all rows, then of each period.
    lanes: Vec<Vec<f64>>,
    min_rows: f64,
    /// The rows of the binning's own smallest bin, if the default floor has yielded to it.
    small_rows: f64,
    bounds: Vec<Bound>,
    /// Boundaries that no bin may span.
    kept: Vec<usize>,
    periods: Option<PeriodRules>,
    /// Whether the observed rates must move as the log-odds do.
    binds_rates: bool,
    /// The number of bins under smoothing.
    bins: usize,
}

impl Limits {
    /// A constraint that has yielded in the binning's own fit yields here too.
    pub fn new(feature: &Candidate, cells: &Cells) -> Self {
        let (binning, options) = (feature.binning, feature.binning.options());
        let (target, total) = (binning.target(), feature.sum(0..feature.slots() - 1));
        let holds = |limit| binning.findings().all(|it| it.status != Status::Yielded(limit));
        let (scale, rows) = (total.rows_per_weight(target), total.rows(target));
        let periods = PeriodRules::new(options, target, &total).filter(|_| holds(Limit::StableBy));
        let lane = |at: usize| cells.running(|atom| scale * feature.counts[atom].lane(at));
        let bounds: Vec<Bound> =
            options.constraints.bounds().filter(|it| holds(it.limit())).collect();
        let is_kept = |cut| options.constraints.keep_cuts.iter().flatten().any(|kept| kept == cut);
        let kept = feature.map.rule().cuts().iter().zip(1..).filter(|(cut, _)| is_kept(*cut));
        let weights = binning.regular_bins().iter().map(|bin| bin.counts.weight(target));
        let smallest = weights.fold(f64::MAX, f64::min) / binning.total().weight(target);
        let has_trend = !matches!(options.monotonic_trend, Trend::Auto | Trend::None);
        Self {
            measure: Measure::new(target, &total, options.laplace_smoothing),
            lanes: (0..2 + total.periods.len()).map(lane).collect(),
            min_rows: (options.rare_share() * rows).max(1e-9 * rows),
            small_rows: if holds(Limit::BinCutoff) {
                f64::MAX
            } else {
                smallest * rows * (1.0 - 1e-9)
            },
            binds_rates: match binning.is_ordered() {
                true => has_trend,
                // Groups are neighbours in the order of their rates.
                false => periods.is_some() || bounds.iter().any(|it| it.tests_neighbours()),
            },
            kept: kept.map(|(_, boundary)| boundary).collect(),
            bins: binning.bins().len(),
            bounds,
            periods,
        }
    }

    fn lane(&self, from: usize, to: usize) -> impl Fn(usize) -> f64 + Copy {
        move |lane| self.lanes[lane][to] - self.lanes[lane][from]
    }

    /// Whether some cells may be a bin, whose log-odds gain so many nats over the feature's mean.
    #[inline]
    pub fn allow_bin(&self, from: usize, to: usize, nats: f64) -> bool {
        let lane = self.lane(from, to);
        let (rows, is_lone) = (lane(0) + lane(1), from == 0 && to + 1 == self.lanes[0].len());
        (rows >= self.min_rows || is_lone || (rows >= self.small_rows && nats > EVIDENCE_NATS))
            && (is_lone
                || self
                    .periods
                    .as_ref()
                    .is_none_or(|it| it.wrong_size(&self.measure, lane).is_none()))
            && self.kept.iter().all(|cut| *cut <= from || *cut >= to)
            && self.bounds.iter().all(|bound| bound.broken_by_bin(&self.measure, lane).is_none())
    }

    pub fn test_neighbours(&self) -> bool {
        self.binds_rates || self.periods.is_some() || !self.bounds.is_empty()
    }

    /// Whether two bins may be neighbours, if the log-odds rise by `rise` from one to the other.
    pub fn allow_neighbours(&self, [from, middle, to]: [usize; 3], rise: f64) -> bool {
        let (first, second) = (self.lane(from, middle), self.lane(middle, to));
        let woe = |lanes: [f64; 2]| self.measure.evidence(&lanes, 0, self.bins).woe;
        let gap = || woe([second(0), second(1)]) - woe([first(0), first(1)]);
        let z = || self.measure.z_score(first, second, 0).abs();
        (!self.binds_rates || gap() * rise > 0.0)
            && self.bounds.iter().all(|bound| bound.broken_by_neighbours(gap, z).is_none())
            && self
                .periods
                .as_ref()
                .is_none_or(|it| it.reversal(&self.measure, first, second, 0).is_none())
    }
}
