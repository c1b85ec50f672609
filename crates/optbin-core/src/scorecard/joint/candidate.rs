//! A feature as the joint fit sees it: fine slots with their counts.

use std::sync::Arc;

use crate::additive::{Fineness, Moments, each_level, fine_cuts};
use crate::bins::{BinMap, Rule, TermMap};
use crate::count::{CodedTable, Recount};
use crate::data::Kind;
use crate::model::{Action, Bin, Binning, Output, Source};
use crate::options::{Bound, Trend, Unseen};
use crate::stats::Counts;
use crate::util::Result;

/// A feature of more levels keeps its groups, since a row's slot has two bytes.
const MOST_LEVELS: usize = 60_000;
const FINE: Fineness = Fineness { parts: 80, tails: &[0.0025, 0.005, 0.011], own: usize::MAX };

pub(super) struct Candidate<'m> {
    pub binning: &'m Binning,
    /// Its regular slots are the atoms. The others are the binning's own, in their order.
    pub map: Arc<BinMap>,
    /// How rows find those slots.
    pub term: TermMap,
    atoms: usize,
    /// The rows in each slot.
    pub counts: Vec<Counts>,
    /// The binning's slot for each slot.
    pub home: Vec<usize>,
    /// Where each slot's value comes from. Only a measured one is fitted.
    pub sources: Vec<Source>,
    /// Whether the binning's cuts or groups stay, and so are the atoms.
    pub is_fixed: bool,
    /// By how much clusters inflate its evidence.
    pub inflation: f64,
}

impl<'m> Candidate<'m> {
    pub fn all(
        binnings: &[&'m Arc<Binning>],
        table: &CodedTable,
        recut: bool,
    ) -> Result<Vec<Self>> {
        let is_free = |binning: &Binning| recut && may_recut(binning);
        let numerical = binnings.iter().map(|it| &***it);
        let numerical: Vec<_> =
            numerical.filter(|it| is_free(it) && it.kind() == Kind::Numerical).collect();
        let mut cuts = fine_cuts(&numerical, FINE, table)?.into_iter();
        let map_of = |binning: &&Arc<Binning>| match binning.kind() {
            _ if !is_free(binning) => binning.map().clone(),
            Kind::Numerical => refined(binning, Rule::Cuts(cuts.next().unwrap_or_default())),
            Kind::Categorical => refined(binning, Rule::Groups(each_level(binning))),
        };
        let maps: Vec<_> = binnings.iter().map(map_of).collect();
        let term_of = |(binning, map): (&&Arc<Binning>, &Arc<BinMap>)| {
            if is_free(binning) { map.clone().into() } else { binning.term_map() }
        };
        let terms: Vec<TermMap> = binnings.iter().zip(&maps).map(term_of).collect();
        let (recount, clusters) = (Recount::new(table, terms.clone(), None)?, table.clusters()?);
        let candidate = |(at, (binning, map)): (usize, (&&'m Arc<Binning>, Arc<BinMap>))| {
            let is_fixed = !is_free(binning);
            let atoms = if is_fixed { binning.regular_bins().len() } else { map.regular_bins() };
            let home_of = |slot| if is_fixed { slot } else { home(binning, &map, slot) };
            let home: Vec<_> = (0..=map.unseen_slot()).map(home_of).collect();
            let source = |(slot, home): (usize, &usize)| match binning.bins().get(*home) {
                _ if slot < atoms => Source::Measured,
                Some(bin) => binning.source(bin),
                None if binning.options().unseen == Unseen::Worst => Source::Worst,
                None => Source::Neutral,
            };
            let inflation = crate::analysis::inflation_in(binning, table, clusters.as_ref())?;
            let (sources, counts) =
                (home.iter().enumerate().map(source).collect(), recount.slots(at));
            Ok(Self {
                binning,
                map,
                term: terms[at].clone(),
                atoms,
                counts,
                home,
                sources,
                is_fixed,
                inflation,
            })
        };
        binnings.iter().zip(maps).enumerate().map(candidate).collect()
    }

    pub fn name(&self) -> &str {
        self.binning.feature()
    }

    pub fn atoms(&self) -> usize {
        self.atoms
    }

    /// The binning's own WoE in each slot.
    pub fn woe(&self) -> Vec<f64> {
        let woe = self.binning.slot_values(Output::Woe, 0);
        self.home.iter().map(|home| woe[*home]).collect()
    }

    pub fn slots(&self) -> usize {
        self.home.len()
    }

    pub fn weight(&self, slot: usize) -> f64 {
        self.counts[slot].events() + self.counts[slot].non_events()
    }

    /// The rows of some slots together.
    pub fn sum(&self, slots: impl IntoIterator<Item = usize>) -> Counts {
        Counts::sum(self.binning.target(), slots.into_iter().map(|slot| &self.counts[slot]))
    }

    /// The mean of a value per slot, over the slots that are fitted.
    pub fn mean(&self, values: &[f64]) -> f64 {
        let slots = || (0..self.slots()).filter(|slot| self.sources[*slot] == Source::Measured);
        let total: f64 = slots().map(|slot| self.weight(slot)).sum();
        slots().map(|slot| self.weight(slot) * values[slot]).sum::<f64>() / total.max(1e-300)
    }

    /// Groups of many thin levels that stay were chosen on their rates, and so flatter them. Their
    /// events are replaced by those that their credible WoE stands for.
    pub fn discount_flattery(&self, events: &mut [f64], class_scales: [f64; 2]) {
        if !(self.is_fixed && self.binning.is_flattered()) {
            return;
        }
        let (own, bins) = (&mut events[..self.atoms()], self.binning.regular_bins());
        let credible = |(atom, bin): (usize, &Bin)| {
            let real = |counts: &Counts| [0, 1].map(|at| counts.lanes[at] * class_scales[at]);
            let ([others, events], rows) = (real(bin.evidence()), real(&self.counts[atom]));
            (rows[0] + rows[1]) * events / (others + events).max(1e-300)
        };
        let credible: Vec<f64> = bins.iter().enumerate().map(credible).collect();
        let scale = own.iter().sum::<f64>() / credible.iter().sum::<f64>().max(1e-300);
        own.iter_mut().zip(credible).for_each(|(events, credible)| *events = scale * credible);
    }

    /// The event rate of each slot, where a model expects `expected` of the `observed` events.
    pub fn rates(&self, expected: &[f64], observed: &[f64], class_scales: [f64; 2]) -> Vec<f64> {
        let [per_other, per_event] = class_scales;
        let sampled =
            observed.iter().sum::<f64>() / (self.sum(0..self.slots()).events() * per_event);
        let rate = |(counts, expected): (&Counts, &f64)| {
            let (rows, events) =
                (counts.non_events() * per_other + counts.events() * per_event, expected / sampled);
            let [others, events] = [(rows - events).max(0.0) / per_other, events / per_event];
            events / (others + events).max(1e-300)
        };
        self.counts.iter().zip(expected).map(rate).collect()
    }

    /// Gives one value to the bins of a pair that would else go against the trend of an axis.
    pub fn pool_against_trends(&self, moments: &[Moments], values: &mut [f64]) {
        let Some((pair, axes)) = self.binning.pair().zip(self.binning.record().axes.as_ref())
        else {
            return;
        };
        let lines =
            (0..2).filter(|at| axes[*at].trend != Trend::None).flat_map(|at| pair.lines(at));
        let (woe, mut steps) = (self.woe(), Vec::new());
        lines.for_each(|line| {
            steps.extend(
                line.array_windows().map(|&[a, b]| if woe[a] <= woe[b] { [a, b] } else { [b, a] }),
            )
        });
        let mut pools: Vec<usize> = (0..values.len()).collect();
        while let Some(step) = steps.iter().find(|[low, high]| values[*low] > values[*high]) {
            let joined = step.map(|bin| pools[bin]);
            let bins: Vec<usize> =
                (0..values.len()).filter(|bin| joined.contains(&pools[*bin])).collect();
            let weighted = |bin: &usize| moments[*bin].variance + 1e-9;
            let mean = bins.iter().map(|bin| weighted(bin) * values[*bin]).sum::<f64>()
                / bins.iter().map(weighted).sum::<f64>();
            bins.into_iter().for_each(|bin| (values[bin], pools[bin]) = (mean, joined[0]));
        }
    }

    /// The shape that its log-odds must have over the atoms.
    pub fn trend(&self) -> Trend {
        let (binning, asked) = (self.binning, self.binning.options().monotonic_trend.of_woe());
        let woe: Vec<f64> = binning.regular_bins().iter().map(|bin| bin.woe[0]).collect();
        match asked {
            _ if !binning.is_ordered() => Trend::None,
            Trend::Auto | Trend::Monotonic if woe.len() < 2 => Trend::Monotonic,
            Trend::Auto | Trend::Monotonic => binning.trend(),
            // An edit may have broken the trend that was asked for.
            _ if !asked.holds(&woe) => binning.trend(),
            _ => asked,
        }
    }
}

/// Whether no person has changed the bins since they were searched.
pub(super) fn is_unedited(binning: &Binning) -> bool {
    binning.record().edits_in_force().iter().all(|edit| edit.action == Action::Refit)
}

fn may_recut(binning: &Binning) -> bool {
    // Such tests of many levels rest on the credibility of the binning's own groups.
    let has_credible_tests = binning.record().credibility.is_some()
        && binning.options().constraints.bounds().any(Bound::tests_neighbours);
    is_unedited(binning)
        && binning.pair().is_none()
        && !binning.options().monotonic_trend.is_curved()
        && !binning.regular_bins().is_empty()
        && binning.groups().iter().map(Vec::len).sum::<usize>() <= MOST_LEVELS
        && !has_credible_tests
}

fn refined(binning: &Binning, rule: Rule) -> Arc<BinMap> {
    Arc::new(binning.map().with_rule(rule))
}

fn home(binning: &Binning, map: &BinMap, slot: usize) -> usize {
    let (bins, atoms) = (binning.regular_bins().len(), map.regular_bins());
    match &**map.rule() {
        _ if slot >= atoms => bins + slot - atoms,
        Rule::Groups(levels) => binning.map().slot_of_level(&levels[slot][0], binning.dtype()),
        Rule::Cuts(cuts) => cuts
            .get(slot)
            .map_or(bins - 1, |upper| binning.cuts().partition_point(|cut| cut < upper)),
    }
}
