//! Turns a record's counts into bins with their WoE, under the policies for missing and unseen.

use std::sync::Arc;

use super::{Action, Bin, Binning, Record};
use crate::bins::{BinKind, Fallback};
use crate::options::{Missing, Unseen};
use crate::stats::Counts;
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{Finding, Result, Status};

/// Where a bin's WoE comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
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
        let term = record.term_map(&map);
        let empty = |id| Bin {
            kind: term.kind_of(id),
            counts: zero.clone(),
            credible: None,
            woe: Vec::new(),
            iv: 0.0,
        };
        let mut bins: Vec<Bin> = (0..map.unseen_slot()).map(empty).collect();
        bins.iter_mut().zip(&record.regular).for_each(|(bin, counts)| bin.counts.add(counts));
        let credible = record.credibility.iter().flat_map(|it| &it.counts);
        bins.iter_mut().zip(credible).for_each(|(bin, counts)| bin.credible = Some(counts.clone()));
        for entry in &record.reserved {
            let bin = &mut bins[map.reserved_slot(entry.special)];
            bin.credible.iter_mut().chain([&mut bin.counts]).for_each(|it| it.add(&entry.counts));
        }
        let total = Counts::sum(&record.target, bins.iter().map(|bin| &bin.counts));
        let (unseen_woe, findings) = Default::default();
        let mut binning = Self { record, map, term, bins, total, unseen_woe, findings };
        binning.measure()?;
        Ok(binning)
    }

    pub(crate) fn source(&self, bin: &Bin) -> Source {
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
        let (target, options) = (self.target(), self.options());
        let is_recount = |action| matches!(action, Action::Given | Action::Rebin | Action::Refit);
        // An engine has chosen the size of its own bins, and in a tiny table all bins are small.
        let least = match bin.kind {
            BinKind::Regular
                if !self.record.edits_in_force().iter().any(|edit| is_recount(edit.action)) =>
            {
                0.0
            }
            BinKind::Regular => {
                (options.min_count as f64).min(options.rare_share() * self.total.rows(target))
            }
            _ => options.min_count as f64,
        };
        let rows = bin.counts.rows(target);
        rows == 0.0 || rows * (1.0 + 1e-9) < least
    }

    fn measure(&mut self) -> Result<()> {
        let (target, (measure, lanes)) = (self.target(), self.effective());
        let outputs = 0..target.outputs();
        let occupied = self.bins.iter().filter(|bin| bin.counts.weight(target) > 0.0).count();
        if occupied == 0 && self.options().is_imported() {
            // No rows have been counted, so there is no evidence.
            self.bins.iter_mut().for_each(|bin| bin.woe = vec![0.0]);
            self.unseen_woe = vec![0.0];
            return Ok(());
        }
        let sources: Vec<Source> = self.bins.iter().map(|bin| self.source(bin)).collect();
        let prior = self.options().prior(&measure);
        let measured = |bin: usize, output| match &prior {
            Some(prior) => prior.posterior(&lanes[bin]).woe(),
            None => measure.evidence(&lanes[bin], output, occupied).woe,
        };
        let worst = |output| {
            let others = (0..sources.len()).filter(|bin| sources[*bin] == Source::Measured);
            others.map(|bin| measured(bin, output)).reduce(f64::max).unwrap_or(0.0)
        };
        let neutral =
            if self.options().reports_log_odds() { measure.log_odds(occupied) } else { 0.0 };
        let woe_of = |bin: usize, output| match sources[bin] {
            Source::Measured => measured(bin, output),
            Source::Nearest => {
                self.nearest_regular(bin).map_or(0.0, |nearest| measured(nearest, output))
            }
            Source::Neutral => 0.0,
            Source::Worst => worst(output),
        };
        let woe: Vec<Vec<f64>> = (0..lanes.len())
            .map(|bin| outputs.clone().map(|output| woe_of(bin, output) + neutral).collect())
            .collect();
        // The IV is that of the measured WoE, whatever a policy assigns.
        let iv_of = |(bin, lanes): (&Bin, &Vec<f64>)| {
            if self.is_too_small(bin) { 0.0 } else { measure.iv(lanes, occupied) + 0.0 }
        };
        let iv: Vec<f64> = self.bins.iter().zip(&lanes).map(iv_of).collect();
        if !woe.iter().flatten().chain(&iv).all(|x| x.is_finite()) || occupied == 0 {
            fail!(
                Target,
                "the rows lack a class of the target, so they have no WoE; give rows of every class"
            );
        }
        self.adopt(woe)?;
        let of_unseen = |output: usize| match self.options().unseen {
            Unseen::Worst => self.record.woe.iter().map(|woe| woe[output]).fold(f64::MIN, f64::max),
            _ => neutral,
        };
        self.unseen_woe = outputs.map(of_unseen).collect();
        for ((bin, woe), iv) in self.bins.iter_mut().zip(&self.record.woe).zip(iv) {
            (bin.woe, bin.iv) = (woe.clone(), iv);
        }
        self.findings = self.separation().into_iter().collect();
        if !self.record.woe_is_fixed {
            self.findings.extend(self.small_bins(&sources));
        }
        Ok(())
    }

    /// Takes the computed WoE, unless the record has its own, which must then agree with it.
    fn adopt(&mut self, computed: Vec<Vec<f64>>) -> Result<()> {
        let saved = &mut self.record.woe;
        if saved.is_empty() {
            (*saved, self.record.woe_is_fixed) = (computed, false);
            return Ok(());
        }
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * a.abs().max(1.0);
        let agrees = computed.iter().flatten().zip(saved.iter().flatten()).all(close);
        let same_shape = computed.iter().map(Vec::len).eq(saved.iter().map(Vec::len));
        if !same_shape || !(agrees || self.record.woe_is_fixed) {
            fail!(Data, "the saved WoE is not what the saved counts give");
        }
        self.record.woe_is_fixed = !agrees;
        Ok(())
    }

    /// The regular bin whose rates are closest to a bin's.
    fn nearest_regular(&self, bin: usize) -> Option<usize> {
        let rates = |bin: usize| {
            (0..self.target().outputs())
                .map(move |output| self.rate(self.bins[bin].evidence(), output))
        };
        let distance =
            |other: &usize| rates(bin).zip(rates(*other)).map(|(a, b)| (a - b).abs()).sum::<f64>();
        let occupied =
            (0..self.regular_bins().len()).filter(|other| !self.is_too_small(&self.bins[*other]));
        occupied.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn separation(&self) -> Option<Finding> {
        let pure =
            |bin: &Bin| bin.evidence().lanes.iter().filter(|count| **count > 0.0).count() <= 1;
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
