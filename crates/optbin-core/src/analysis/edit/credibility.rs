//! Carries credibility through an edit that counts rows again.
//!
//! Groups that were formed on the rows of the fit look more extreme there than they are. Each level
//! keeps its old group's share of that flattery. So a small change to the groups keeps the
//! shrinkage, while in groups that owe nothing to the old ones it cancels out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rule::GivenBins;
use crate::bins::{BinMap, Fallback, Place, Rule};
use crate::data::Kind;
use crate::model::{Action, Binning, Credibility};
use crate::stats::Counts;

/// The levels that an old group and a new one share.
pub(super) struct Overlaps {
    /// The map to count rows into, with a regular bin for each overlap.
    pub map: Arc<BinMap>,
    /// The new group of each overlap, and its old one unless its levels are new.
    groups: Vec<(usize, Option<usize>)>,
}

impl Overlaps {
    /// `None` if there is no credibility to carry.
    pub fn new(old: &Binning, new: &GivenBins) -> Option<Self> {
        old.record().credibility.as_ref().filter(|_| new.map.rule().kind() == Kind::Categorical)?;
        let mut overlaps = BTreeMap::<_, Vec<_>>::new();
        for (group, levels) in new.map.rule().groups().iter().enumerate() {
            for level in levels {
                let before = Some(old.map().slot_of_level(level, old.dtype()))
                    .filter(|slot| *slot < old.groups().len());
                overlaps.entry((group, before)).or_default().push(level.clone());
            }
        }
        let (groups, levels): (Vec<_>, Vec<_>) = overlaps.into_iter().unzip();
        let (rule, specials) =
            ((Arc::new(Rule::Groups(levels)), groups.len()), &new.options.special_values);
        let map = BinMap::new(
            old.feature(),
            old.dtype(),
            rule,
            specials,
            |_| Place::Own,
            Fallback::of(&new.options),
        );
        Some(Self { map: Arc::new(map), groups })
    }

    /// From the counts of each slot of `map`, those of the new bins' slots and their credibility.
    pub fn gather(
        &self,
        old: &Binning,
        mut slots: Vec<Counts>,
        action: Action,
    ) -> (Vec<Counts>, Option<Credibility>) {
        let (target, reserved) = (old.target(), slots.split_off(self.groups.len()));
        let Some(before) = &old.record().credibility else { return (slots, None) };
        let bins = self.groups.last().map_or(0, |(group, _)| group + 1);
        let mut by_old = vec![Counts::zero(target); old.groups().len()];
        for ((_, group), counts) in self.groups.iter().zip(&slots) {
            group.iter().for_each(|group| by_old[*group].add(counts));
        }
        // Other rows than the fit's show the credible rates, and only its own the observed ones.
        let [now, observed, credible] =
            [&by_old, &old.record().regular, &before.counts].map(|it| old.separation_in(it.iter()));
        let flattery = Some((now - credible) / (observed - credible))
            .filter(|share| *share > 0.0)
            .map_or(0.0, |share| share.min(1.0));
        // A split has ranked a group's levels on these rows, and so flatters its own halves.
        let kept =
            if action == Action::Split { (credible / observed).clamp(0.0, 1.0) } else { 1.0 };

        let [mut counted, mut believed] = [(); 2].map(|()| vec![Counts::zero(target); bins]);
        for ((new, group), counts) in self.groups.iter().zip(&slots) {
            counted[*new].add(counts);
            let weight = counts.weight(target);
            let lane = |lane: usize| {
                let Some(group) = group.filter(|_| weight > 0.0) else { return counts.lanes[lane] };
                let mean = |all: &[Counts]| {
                    all[group].lanes[lane] / all[group].weight(target).max(f64::MIN_POSITIVE)
                };
                let of_group =
                    mean(&by_old) - flattery * (mean(&old.record().regular) - mean(&before.counts));
                weight * of_group + kept * (counts.lanes[lane] - weight * mean(&by_old))
            };
            believed[*new].add(&Counts::of((0..target.lanes()).map(lane).collect()));
        }
        for counts in &mut believed {
            counts.lanes[..target.weight_lanes()].iter_mut().for_each(|lane| *lane = lane.max(0.0));
        }
        counted.extend(reserved);
        (
            counted,
            (flattery > 0.0).then_some(Credibility { counts: believed, p_value: before.p_value }),
        )
    }
}
