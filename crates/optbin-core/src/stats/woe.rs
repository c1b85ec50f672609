//! Weight of evidence and information value: the one definition, for choosing and for reporting.

use smallvec::SmallVec;

use super::Counts;
use crate::target::{TargetInfo, TargetKind};

/// A bin's WoE and its term of the IV.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// ln(p/q); for a continuous target, the bin's mean less the overall mean.
    pub woe: f64,
    /// (p − q)·WoE; for a continuous target, the bin's share of rows times |WoE|.
    pub iv: f64,
}

/// Measures bins against the totals of a column.
///
/// Lanes are weights, scaled so that the column totals its real rows. Shares and rates come from
/// them as they are. Whatever asks how sure we are first turns each class into its own real rows,
/// so that scaling one class's sampling weights changes no test.
///
/// A binary target has one *output*. A multiclass target has one per class, set against all other
/// classes together.
#[derive(Clone, Debug)]
pub struct Measure {
    kind: TargetKind,
    totals: Vec<f64>,
    /// Real rows per unit of a lane: for each class, and for all the other classes together.
    real: SmallVec<[[f64; 2]; 2]>,
    smoothing: f64,
}

impl Measure {
    /// `total` counts all rows, missing and special ones too.
    pub fn new(target: &TargetInfo, total: &Counts, smoothing: f64) -> Self {
        let scale = total.rows_per_weight(target);
        let real = |class: usize| {
            if total.squares.len() < 2 {
                return [1.0; 2];
            }
            let of_rest =
                |sums: &[f64]| sums[..class].iter().chain(&sums[class + 1..]).sum::<f64>();
            let rest = Some(of_rest(&total.lanes) / of_rest(&total.squares)).filter(|x| *x > 0.0);
            [total.rows_per_class_weight(class), rest.unwrap_or(1.0)].map(|factor| factor / scale)
        };
        let real = (0..target.lanes()).map(real).collect();
        Self { kind: target.kind, totals: total.scaled(scale), real, smoothing }
    }

    /// The lanes of all rows.
    pub fn totals(&self) -> &[f64] {
        &self.totals
    }

    /// Rows added to each class of each bin.
    pub fn smoothing(&self) -> f64 {
        self.smoothing
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        if self.kind == TargetKind::Multiclass { self.totals.len() } else { 1 }
    }

    /// The rows that some lanes count.
    #[inline(always)]
    pub fn rows(&self, lanes: &[f64]) -> f64 {
        match self.kind {
            TargetKind::Binary => lanes[0] + lanes[1],
            TargetKind::Multiclass => lanes[..self.totals.len()].iter().sum(),
            TargetKind::Continuous => lanes[0],
        }
    }

    /// [`Measure::rows`] of lanes that are read one at a time.
    #[inline(always)]
    pub(crate) fn rows_by(&self, lane: impl Fn(usize) -> f64) -> f64 {
        let classes = if self.kind == TargetKind::Continuous { 1 } else { self.totals.len() };
        (0..classes).map(lane).sum()
    }

    /// The rate that a trend is about: that of the last class, or a continuous target's mean about
    /// its centre.
    #[inline]
    pub(crate) fn rate(&self, lanes: &[f64]) -> f64 {
        lanes[self.event_lane(self.outputs() - 1)] / self.rows(lanes)
    }

    /// Real rows per unit of one lane.
    #[inline(always)]
    pub(crate) fn real_factor(&self, lane: usize) -> f64 {
        self.real[lane][0]
    }

    /// The real rows of lanes that are read one at a time.
    #[inline]
    pub(crate) fn real_rows(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.rows_by(|class| lane(class) * self.real_factor(class))
    }

    /// The real events and non-events of one output, of lanes that are read one at a time.
    #[inline(always)]
    pub(crate) fn real_sides(&self, lane: impl Fn(usize) -> f64, output: usize) -> (f64, f64) {
        let own = self.event_lane(output);
        let rest = match self.kind {
            TargetKind::Binary => lane(0),
            _ => (0..self.totals.len()).filter(|class| *class != own).map(&lane).sum(),
        };
        (lane(own) * self.real[own][0], rest * self.real[own][1])
    }

    /// What the target measures.
    pub(crate) fn kind(&self) -> TargetKind {
        self.kind
    }

    /// The lane that counts the events of one output.
    #[inline(always)]
    pub(crate) fn event_lane(&self, output: usize) -> usize {
        if self.kind == TargetKind::Multiclass { output } else { 1 }
    }

    /// The events and non-events of one output of a target with classes.
    #[inline(always)]
    pub fn sides(&self, lanes: &[f64], output: usize) -> (f64, f64) {
        if self.kind == TargetKind::Binary {
            return (lanes[1], lanes[0]);
        }
        (lanes[output], lanes[..output].iter().chain(&lanes[output + 1..self.totals.len()]).sum())
    }

    /// A bin's shares p of all events and q of all non-events. `bins` counts the feature's bins,
    /// missing and special ones too, and matters only under smoothing.
    ///
    /// Without smoothing, a bin that lacks a class gets the share of half a row of that class
    /// added to both, which keeps its WoE finite and of the right sign.
    #[inline(always)]
    pub fn shares(&self, lanes: &[f64], output: usize, bins: usize) -> (f64, f64) {
        let ((events, non_events), (all_events, all_non_events)) =
            self.smoothed(lanes, output, bins);
        let half = half_row(events, all_events).max(half_row(non_events, all_non_events));
        (events / all_events + half, non_events / all_non_events + half)
    }

    /// A bin's evidence for one output; see [`Measure::shares`] for `bins`.
    #[inline(always)]
    pub fn evidence(&self, lanes: &[f64], output: usize, bins: usize) -> Evidence {
        if self.kind == TargetKind::Continuous {
            let woe = (lanes[1] - lanes[0] * (self.totals[1] / self.totals[0]))
                / (lanes[0] + self.smoothing);
            return Evidence { woe, iv: woe.abs() * lanes[0] / self.totals[0] };
        }
        let ((events, non_events), (all_events, all_non_events)) =
            self.smoothed(lanes, output, bins);
        let (p, q) = self.shares(lanes, output, bins);
        // Dividing the counts first gives bins of equal odds exactly equal WoE.
        let ratio = if events > 0.0 && non_events > 0.0 {
            events / non_events / (all_events / all_non_events)
        } else {
            p / q
        };
        let woe = ratio.ln();
        Evidence { woe, iv: (p - q) * woe }
    }

    /// The log-odds of all rows of a binary target: a bin's own log-odds less its WoE.
    pub fn log_odds(&self, bins: usize) -> f64 {
        let (_, (all_events, all_non_events)) = self.smoothed(&self.totals, 0, bins);
        (all_events / self.real_factor(1) / (all_non_events / self.real_factor(0))).ln()
    }

    /// A bin's IV, summed over the outputs.
    #[inline(always)]
    pub fn iv(&self, lanes: &[f64], bins: usize) -> f64 {
        (0..self.outputs()).map(|output| self.evidence(lanes, output, bins).iv).sum()
    }

    /// The log-likelihood of a bin's rows under their own class rates, in nats. For a continuous
    /// target it is that of a normal law with the overall variance, up to a constant per row.
    pub fn log_likelihood(&self, lanes: &[f64]) -> f64 {
        let rows = self.real_rows(|lane| lanes[lane]);
        if self.kind == TargetKind::Continuous {
            let mean = self.totals[1] / self.totals[0];
            let variance = (self.totals[2] / self.totals[0] - mean * mean).max(f64::MIN_POSITIVE);
            return rows * (lanes[1] / rows - mean).powi(2) / (2.0 * variance);
        }
        (0..self.totals.len())
            .map(|class| lanes[class] * self.real_factor(class))
            .filter(|count| *count > 0.0)
            .map(|count| count * (count / rows).ln())
            .sum()
    }

    /// The nats that a bin's rows gain under their own class rates over those of all rows.
    pub(crate) fn gain(&self, lanes: &[f64]) -> f64 {
        let all = self.real_rows(|lane| self.totals[lane]);
        let of_class = |class: usize| {
            let real = self.real_factor(class);
            lanes[class] * real * (self.totals[class] * real / all).ln()
        };
        self.log_likelihood(lanes) - (0..self.totals.len()).map(of_class).sum::<f64>()
    }

    #[inline(always)]
    fn smoothed(&self, lanes: &[f64], output: usize, bins: usize) -> ((f64, f64), (f64, f64)) {
        let [own, rest] = self.real[self.event_lane(output)];
        let plus =
            |(events, others): (f64, f64), rows: f64| (events * own + rows, others * rest + rows);
        (
            plus(self.sides(lanes, output), self.smoothing),
            plus(self.sides(&self.totals, output), self.smoothing * bins as f64),
        )
    }
}

#[inline]
fn half_row(count: f64, total: f64) -> f64 {
    if count > 0.0 { 0.0 } else { 0.5 / total }
}
