//! Turns a record's counts into bins with their WoE, under the policies for missing and unseen.

use std::sync::Arc;

use super::{Bin, Binning, Record};
use crate::bins::{BinKind, Fallback};
use crate::options::{Missing, Unseen};
use crate::stats::{Counts, Measure};
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{Finding, Result, Status};

/// Where a bin's WoE comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Measured,
    Nearest,
    Neutral,
    Worst,
}

impl Binning {
    /// Checks a record and computes what follows from it.
    ///
    /// # Errors
    /// If the record is inconsistent: unsorted cuts, a level in two bins, counts that don't suit,
    /// or WoE that its counts don't give.
    pub(crate) fn from_record(record: Record) -> Result<Self> {
        let name = record.feature.clone();
        record.check().and_then(|()| Self::assemble(record)).map_err(|error| error.in_column(&name))
    }

    /// As [`Binning::from_record`], for a record that is known to be sound.
    pub(crate) fn assemble(record: Record) -> Result<Self> {
        let (map, zero) = (Arc::new(record.map()), Counts::zero(&record.target));
        let empty =
            |id| Bin { kind: map.kind_of(id), counts: zero.clone(), woe: Vec::new(), iv: 0.0 };
        let mut bins: Vec<Bin> = (0..map.unseen_slot()).map(empty).collect();
        bins.iter_mut().zip(&record.regular).for_each(|(bin, counts)| bin.counts.add(counts));
        for entry in &record.reserved {
            bins[map.reserved_slot(entry.special)].counts.add(&entry.counts);
        }
        let total = Counts::sum(&record.target, bins.iter().map(|bin| &bin.counts));
        let (unseen_woe, findings) = Default::default();
        let mut binning = Self { record, map, bins, total, unseen_woe, findings };
        binning.measure()?;
        Ok(binning)
    }

    fn source(&self, bin: &Bin) -> Source {
        let options = self.options();
        let policy = if bin.kind == BinKind::Missing { options.missing } else { Missing::Separate };
        match policy {
            Missing::Neutral => Source::Neutral,
            Missing::Worst => Source::Worst,
            _ if self.is_too_small(bin) && options.unseen == Unseen::Worst => Source::Worst,
            _ if self.is_too_small(bin) => Source::Neutral,
            Missing::Nearest if !self.record.regular.is_empty() => Source::Nearest,
            _ => Source::Measured,
        }
    }

    /// Whether a bin's WoE comes from its own rows, and not from a policy.
    pub(crate) fn is_measured(&self, bin: usize) -> bool {
        self.source(&self.bins[bin]) == Source::Measured
    }

    fn is_too_small(&self, bin: &Bin) -> bool {
        let rows = bin.counts.rows(self.target());
        rows == 0.0
            || (bin.kind != BinKind::Regular
                && rows * (1.0 + 1e-9) < self.options().min_count as f64)
    }

    fn measure(&mut self) -> Result<()> {
        let target = self.target();
        let measure = Measure::new(target, &self.total, self.options().laplace_smoothing);
        let (scale, outputs) = (self.total.rows_per_weight(target), 0..target.outputs());
        let occupied = self.bins.iter().filter(|bin| bin.counts.weight(target) > 0.0).count();
        let lanes: Vec<Vec<f64>> = self
            .bins
            .iter()
            .map(|bin| bin.counts.lanes.iter().map(|count| count * scale).collect())
            .collect();
        let sources: Vec<Source> = self.bins.iter().map(|bin| self.source(bin)).collect();
        let measured = |bin: usize, output| measure.evidence(&lanes[bin], output, occupied).woe;
        let worst = |output| {
            let others = (0..sources.len()).filter(|bin| sources[*bin] == Source::Measured);
            others.map(|bin| measured(bin, output)).reduce(f64::max).unwrap_or(0.0)
        };
        let woe_of = |bin: usize, output| match sources[bin] {
            Source::Measured => measured(bin, output),
            Source::Nearest => {
                self.nearest_regular(bin).map_or(0.0, |nearest| measured(nearest, output))
            }
            Source::Neutral => 0.0,
            Source::Worst => worst(output),
        };
        let mut woe: Vec<Vec<f64>> = (0..lanes.len())
            .map(|bin| outputs.clone().map(|output| woe_of(bin, output)).collect())
            .collect();
        let iv_of = |bin: usize, output: usize| match target.kind {
            _ if measure.rows(&lanes[bin]) == 0.0 => 0.0,
            TargetKind::Continuous => woe[bin][0].abs() * lanes[bin][0] / measure.totals()[0],
            _ => {
                let (p, q) = measure.shares(&lanes[bin], output, occupied);
                (p - q) * woe[bin][output] + 0.0
            }
        };
        let iv: Vec<f64> = (0..lanes.len())
            .map(|bin| outputs.clone().map(|output| iv_of(bin, output)).sum())
            .collect();
        let neutral =
            if self.options().reports_log_odds() { measure.log_odds(occupied) } else { 0.0 };
        woe.iter_mut().flatten().for_each(|woe| *woe += neutral);
        if !woe.iter().flatten().chain(&iv).all(|x| x.is_finite()) || occupied == 0 {
            fail!(
                Target,
                "the rows lack a class of the target, so they have no WoE; give rows of every class"
            );
        }
        if !self.record.woe.is_empty() {
            let close = |a: &Vec<f64>, b: &Vec<f64>| {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1.0))
            };
            if woe.len() != self.record.woe.len()
                || !woe.iter().zip(&self.record.woe).all(|(a, b)| close(a, b))
            {
                fail!(Data, "the saved WoE is not what the saved counts give");
            }
            woe.clone_from(&self.record.woe);
        }
        let highest =
            |output: usize| woe.iter().map(|woe| woe[output]).fold(f64::NEG_INFINITY, f64::max);
        self.unseen_woe = outputs
            .map(
                |output| {
                    if self.options().unseen == Unseen::Worst { highest(output) } else { neutral }
                },
            )
            .collect();
        for ((bin, woe), iv) in self.bins.iter_mut().zip(&woe).zip(iv) {
            (bin.woe, bin.iv) = (woe.clone(), iv);
        }
        self.record.woe = woe;
        self.findings = self.separation().into_iter().chain(self.small_bins(&sources)).collect();
        Ok(())
    }

    /// The regular bin whose rates are closest to a bin's.
    fn nearest_regular(&self, bin: usize) -> Option<usize> {
        let rates = |bin: usize| {
            (0..self.target().outputs())
                .map(move |output| self.rate(&self.bins[bin].counts, output))
        };
        let distance =
            |other: &usize| rates(bin).zip(rates(*other)).map(|(a, b)| (a - b).abs()).sum::<f64>();
        let occupied =
            (0..self.record.regular.len()).filter(|other| !self.is_too_small(&self.bins[*other]));
        occupied.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn separation(&self) -> Option<Finding> {
        let pure = |bin: &Bin| bin.counts.lanes.iter().filter(|count| **count > 0.0).count() <= 1;
        let note = "every bin holds one class only, so the feature separates the target perfectly; check it for a leak";
        (self.target().kind != TargetKind::Continuous && self.bins.iter().all(pure))
            .then(|| Finding::new(Status::Separates, note))
    }

    fn small_bins(&self, sources: &[Source]) -> Vec<Finding> {
        let by_policy = |bin: &Bin| {
            bin.kind == BinKind::Missing
                && matches!(self.options().missing, Missing::Neutral | Missing::Worst)
        };
        let small = self
            .bins
            .iter()
            .enumerate()
            .filter(|(_, bin)| self.is_too_small(bin) && !by_policy(bin));
        let note = |(id, bin): (usize, &Bin)| {
            let woe = if sources[id] == Source::Worst {
                Fallback::Worst
            } else {
                Fallback::neutral(self.options())
            }
            .woe();
            let rows = crate::util::messages::counted(
                (bin.counts.rows(self.target()) * 10.0).round() / 10.0,
                "row",
            );
            let min_count = self.options().min_count;
            Finding::note(format!(
                "{} has {rows}, too few to measure (min_count={min_count}), and gets {woe}",
                self.labels()[id]
            ))
        };
        small.map(note).collect()
    }
}
