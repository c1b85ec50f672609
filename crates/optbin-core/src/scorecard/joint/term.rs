//! Turns a feature's fitted slots into a binning and a term of the card.

use std::sync::Arc;

use super::candidate::Candidate;
use super::cells::Cells;
use super::imitate::Imitation;
use super::record::ShapePoint;
use crate::bins::Rule;
use crate::data::Value;
use crate::model::{Binning, Credibility, Record};
use crate::options::Trend;
use crate::stats::Counts;
use crate::util::messages::counted;
use crate::util::{Finding, Limit, Result, Status};

/// One feature's final bins.
pub(super) struct FinalBins<'f> {
    feature: &'f Candidate<'f>,
    /// The fine slots of each slot of the term: regular bins, reserved ones and the unseen slot.
    pub slots: Vec<Vec<usize>>,
    regular: usize,
    /// The event rate that the smooth model expects of each slot.
    credible: &'f [f64],
}

impl<'f> FinalBins<'f> {
    pub fn new(feature: &'f Candidate, term: &Imitation, credible: &'f [f64]) -> Self {
        let mut slots: Vec<Vec<usize>> = term.bins.iter().map(<[usize]>::to_vec).collect();
        let regular = slots.len();
        slots.extend((feature.atoms()..feature.slots()).map(|slot| vec![slot]));
        let mut bins = Self { feature, slots, regular, credible };
        if !feature.is_fixed && !feature.binning.is_ordered() {
            let falls = feature.binning.options().monotonic_trend == Trend::Descending;
            let rate = |atoms: &Vec<usize>| feature.binning.rate(&bins.evidence(atoms), 0);
            let mut groups = bins.slots[..regular].to_vec();
            groups.iter_mut().for_each(|group| group.sort_unstable());
            groups.sort_by_cached_key(|it| Value::Float(if falls { -rate(it) } else { rate(it) }));
            bins.slots.splice(..regular, groups);
        }
        bins
    }

    /// The counts that a bin's WoE is measured on. Those of many levels are shrunk.
    fn evidence(&self, atoms: &[usize]) -> Counts {
        let (feature, observed) = (self.feature, self.feature.sum(atoms.iter().copied()));
        if feature.binning.record().credibility.is_none() {
            return observed;
        }
        let weight = observed.events() + observed.non_events();
        let events =
            atoms.iter().map(|atom| self.credible[*atom] * feature.weight(*atom)).sum::<f64>();
        Counts::of(vec![(weight - events).max(0.0), events])
    }

    /// The binning with these bins, counted on the card's rows. `None` if its own bins stay.
    pub fn binning(&self, periods: &[Value]) -> Result<Option<Binning>> {
        let (feature, bins) = (self.feature, &self.slots[..self.regular]);
        if feature.is_fixed {
            return Ok(None);
        }
        let rule = match &**feature.map.rule() {
            Rule::Cuts(cuts) => {
                Rule::Cuts(bins[1..].iter().map(|bin| cuts[bin[0] - 1].clone()).collect())
            }
            Rule::Groups(levels) => {
                let group =
                    |bin: &Vec<usize>| bin.iter().map(|atom| levels[*atom][0].clone()).collect();
                Rule::Groups(bins.iter().map(group).collect())
            }
        };
        let old = feature.binning.record();
        let mut record = Record {
            rule: Arc::new(rule),
            regular: bins.iter().map(|bin| feature.sum(bin.iter().copied())).collect(),
            credibility: old.credibility.as_ref().map(|it| Credibility {
                counts: bins.iter().map(|bin| self.evidence(bin)).collect(),
                p_value: it.p_value,
            }),
            woe: Vec::new(),
            periods: periods.to_vec(),
            ..old.clone()
        };
        for entry in &mut record.reserved {
            entry.counts = feature.counts[feature.map.reserved_slot(entry.special)].clone();
        }
        record.findings = self.findings(&record.regular);
        Binning::assemble(record).map(Some).map_err(|error| error.in_column(feature.name()))
    }

    /// What has yielded in these bins, and the findings that are about the column itself.
    fn findings(&self, regular: &[Counts]) -> Vec<Finding> {
        let (binning, options) = (self.feature.binning, self.feature.binning.options());
        let total = self.feature.sum(0..self.feature.slots() - 1).weight(binning.target());
        let smallest =
            regular.iter().map(|it| it.weight(binning.target())).fold(total, f64::min) / total;
        let mut findings = Vec::new();
        if regular.len() < options.min_bins {
            let note = format!(
                "min_bins={} yielded: the joint fit leaves {}",
                options.min_bins,
                counted(regular.len(), "bin")
            );
            findings.push(Finding::new(Status::Yielded(Limit::MinBins), note));
        }
        if regular.len() > 1 && smallest < options.rare_share() * (1.0 - 1e-9) {
            let note = format!(
                "bin_cutoff yielded to a bin of {:.2}% that differs beyond chance",
                100.0 * smallest
            );
            findings.push(Finding::new(Status::Yielded(Limit::BinCutoff), note));
        }
        let is_outdated = |it: &&Finding| {
            matches!(
                it.status,
                Status::Yielded(Limit::MinBins | Limit::BinCutoff) | Status::MinBinsYieldedTo(_)
            )
        };
        findings.extend(binning.record().findings.iter().filter(|it| !is_outdated(it)).cloned());
        findings
    }

    /// The smooth values over the regular bins, in as many points as the search had cells.
    pub fn shape(&self, smooth: &[f64]) -> Vec<ShapePoint> {
        let (feature, mut bin_of) = (self.feature, vec![0; self.feature.slots()]);
        for (bin, slots) in self.slots.iter().enumerate() {
            slots.iter().for_each(|slot| bin_of[*slot] = bin);
        }
        let cells = Cells::finest(feature, smooth);
        let point = |atoms: &[usize]| {
            let weight: f64 = atoms.iter().map(|atom| feature.weight(*atom)).sum();
            let sum: f64 = atoms.iter().map(|atom| feature.weight(*atom) * smooth[*atom]).sum();
            (weight > 0.0).then(|| ShapePoint {
                bin: bin_of[atoms[0]],
                weight,
                log_odds: sum / weight,
            })
        };
        let mut points: Vec<ShapePoint> = cells.iter().filter_map(point).collect();
        points.sort_by_key(|point| point.bin);
        points
    }
}
