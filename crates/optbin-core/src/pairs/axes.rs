//! Cuts each column finely enough to be an axis of a grid.

use std::sync::Arc;

use crate::additive::{Fineness, each_level, fine_cuts};
use crate::bins::{Axis, Fallback, Rule};
use crate::count::{CodedTable, Recount};
use crate::data::{Kind, Value};
use crate::model::Binning;
use crate::options::Trend;
use crate::stats::Counts;
use crate::util::Result;

/// A number gets forty equal parts, and its own cuts.
pub(super) const USUAL: Fineness = Fineness { parts: 40, tails: &[], own: 10 };
/// The search for pairs tries every tiling of many grids, so those are coarser.
pub(super) const COARSE: Fineness = Fineness { parts: 20, ..USUAL };
/// The most levels that stand alone. The rarer ones share a slot, whatever their rates, since
/// groups that were chosen by rate would flatter the pair.
const LEVELS: usize = 20;

/// The axis of a feature with these regular slots.
pub(super) fn axis(binning: &Binning, rule: Arc<Rule>) -> Axis {
    let specials = binning.options().special_values.clone();
    let is_seen = |special| binning.record().reserved.iter().any(|entry| entry.special == special);
    let seen = (0..specials.len()).map(Some).chain([None]).map(is_seen).collect();
    let (feature, dtype) = (binning.feature().to_owned(), binning.dtype().clone());
    Axis {
        feature,
        dtype,
        rule,
        specials,
        seen,
        trend: Trend::None,
        closed_left: binning.map().is_closed_left(),
    }
}

/// A fine axis for each feature, of which none is a pair and each has regular bins.
pub(super) fn fine(
    binnings: &[&Binning],
    fineness: Fineness,
    table: &CodedTable,
) -> Result<Vec<Axis>> {
    let of_kind = |kind| binnings.iter().copied().filter(move |it| it.kind() == kind);
    let mut cuts =
        fine_cuts(&of_kind(Kind::Numerical).collect::<Vec<_>>(), fineness, table)?.into_iter();
    let finest = |binning: &&Binning| match binning.kind() {
        Kind::Numerical => axis(binning, Arc::new(Rule::Cuts(cuts.next().unwrap_or_default()))),
        Kind::Categorical => axis(binning, Arc::new(Rule::Groups(each_level(binning)))),
    };
    let mut axes: Vec<Axis> = binnings.iter().map(finest).collect();
    let of_levels =
        axes.iter_mut().zip(binnings).filter(|(axis, _)| axis.rule.kind() == Kind::Categorical);
    let of_levels: Vec<_> = of_levels.collect();
    if !of_levels.is_empty() {
        let recount =
            Recount::new(table, of_levels.iter().map(|(axis, _)| axis.map(Fallback::Zero)), None)?;
        for (at, (axis, binning)) in of_levels.into_iter().enumerate() {
            axis.rule = ordered_levels(binning, axis.rule.groups(), &recount.slots(at));
        }
    }
    Ok(axes)
}

/// Levels in their given order, or else by their rate with the rare ones pooled.
fn ordered_levels(binning: &Binning, levels: &[Vec<Value>], counts: &[Counts]) -> Arc<Rule> {
    if binning.is_ordered() {
        let few = levels.len() <= LEVELS;
        return if few {
            Arc::new(Rule::Groups(levels.to_vec()))
        } else {
            binning.map().rule().clone()
        };
    }
    let (target, rows) = (binning.target(), |level: &usize| counts[*level].rows(binning.target()));
    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_by_cached_key(|level| Value::Float(-rows(level)));
    let least = (binning.options().min_count as f64)
        .min(binning.options().rare_share() * binning.total().rows(target));
    let (common, rare) =
        order.split_at(order.partition_point(|level| rows(level) >= least).min(LEVELS));
    let mut slots: Vec<&[usize]> =
        common.chunks(1).chain([rare]).filter(|it| !it.is_empty()).collect();
    slots.sort_by_cached_key(|slot| {
        let sum = Counts::sum(target, slot.iter().map(|level| &counts[*level]));
        Value::Float(binning.rate(&sum, target.outputs() - 1))
    });
    let group = |slot: &&[usize]| slot.iter().map(|level| levels[*level][0].clone()).collect();
    Arc::new(Rule::Groups(slots.iter().map(group).collect()))
}

/// The axis with each regular slot joined to the first one that it is like, and each slot's new
/// position. Intervals join only their neighbours.
pub(super) fn joined(axis: &Axis, is_like: impl Fn(usize, usize) -> bool) -> (Axis, Vec<usize>) {
    let (regular, mut firsts) = (axis.rule.bins(), Vec::<usize>::new());
    let place = |slot: usize| {
        let from =
            if axis.rule.kind() == Kind::Numerical { firsts.len().saturating_sub(1) } else { 0 };
        (from..firsts.len()).find(|at| is_like(firsts[*at], slot)).unwrap_or_else(|| {
            firsts.push(slot);
            firsts.len() - 1
        })
    };
    let mut places: Vec<usize> = (0..regular).map(place).collect();
    let rule = match &*axis.rule {
        Rule::Cuts(cuts) => {
            Rule::Cuts(firsts[1..].iter().map(|slot| cuts[slot - 1].clone()).collect())
        }
        Rule::Groups(groups) => {
            let mut joined = vec![Vec::new(); firsts.len()];
            groups
                .iter()
                .zip(&places)
                .for_each(|(group, at)| joined[*at].extend(group.iter().cloned()));
            joined.iter_mut().for_each(|group| group.sort());
            Rule::Groups(joined)
        }
    };
    places.extend((regular..axis.slots()).map(|slot| slot - regular + firsts.len()));
    (Axis { rule: Arc::new(rule), ..axis.clone() }, places)
}
