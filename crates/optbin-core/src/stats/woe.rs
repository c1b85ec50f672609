//! Weight of evidence and information value: the one definition, for choosing and for reporting.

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

/// Measures bins against the totals of a column. All counts are in effective rows.
///
/// A binary target has one *output*. A multiclass target has one per class, set against all other
/// classes together.
#[derive(Clone, Debug)]
pub struct Measure {
    kind: TargetKind,
    totals: Vec<f64>,
    smoothing: f64,
}

impl Measure {
    /// `total` counts all rows, missing and special ones too.
    pub fn new(target: &TargetInfo, total: &Counts, smoothing: f64) -> Self {
        let scale = total.rows_per_weight(target);
        Self {
            kind: target.kind,
            totals: total.lanes.iter().map(|count| count * scale).collect(),
            smoothing,
        }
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
        (all_events / all_non_events).ln()
    }

    /// A bin's IV, summed over the outputs.
    #[inline(always)]
    pub fn iv(&self, lanes: &[f64], bins: usize) -> f64 {
        (0..self.outputs()).map(|output| self.evidence(lanes, output, bins).iv).sum()
    }

    /// The log-likelihood of a bin's rows under their own class rates, in nats. For a continuous
    /// target it is that of a normal law with the overall variance, up to a constant per row.
    pub fn log_likelihood(&self, lanes: &[f64]) -> f64 {
        let rows = self.rows(lanes);
        if self.kind == TargetKind::Continuous {
            let mean = self.totals[1] / self.totals[0];
            let variance = (self.totals[2] / self.totals[0] - mean * mean).max(f64::MIN_POSITIVE);
            return rows * (lanes[1] / rows - mean).powi(2) / (2.0 * variance);
        }
        lanes[..self.totals.len()]
            .iter()
            .filter(|count| **count > 0.0)
            .map(|count| count * (count / rows).ln())
            .sum()
    }

    #[inline(always)]
    fn smoothed(&self, lanes: &[f64], output: usize, bins: usize) -> ((f64, f64), (f64, f64)) {
        let plus = |(events, non_events): (f64, f64), rows: f64| (events + rows, non_events + rows);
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
