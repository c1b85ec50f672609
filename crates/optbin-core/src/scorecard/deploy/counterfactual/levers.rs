//! The columns that an applicant could change, and the values that they could take.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::bins::{BinMap, Rule};
use crate::data::{Kind, Value};
use crate::scorecard::Scorecard;
use crate::util::error::fail;
use crate::util::messages::nearest;
use crate::util::{Result, choices};

choices! {
    /// The way in which a feature may change.
    Direction {
        /// To any regular bin.
        #[default]
        Any = "any",
        /// To a higher one.
        Up = "up",
        /// To a lower one.
        Down = "down",
    }
}

/// One column that may change. Its *positions* are the regular bins of all its terms together.
pub(super) struct Lever {
    pub map: Arc<BinMap>,
    direction: Direction,
    /// Each term that reads it, the axis on which it does, and that axis's slot for each position.
    pub reads: Vec<(usize, usize, Vec<usize>)>,
}

impl Lever {
    pub fn new(card: &Scorecard, name: &str, direction: Direction) -> Result<Self> {
        let maps = card.totals[0].maps();
        let places = (0..maps.terms().len()).flat_map(|term| {
            maps.axes(term).enumerate().map(move |(axis, (map, _))| (term, axis, map))
        });
        let places: Vec<_> = places.filter(|(.., map)| map.feature() == name).collect();
        let Some(&(.., first)) = places.first() else {
            fail!(
                Option,
                "`change` names `{name}`, which the card does not read{}",
                nearest(name, card.features())
            );
        };
        if places.iter().any(|(.., map)| map.rule().kind() != first.rule().kind()) {
            fail!(
                Option,
                "`{name}` is cut in one term and grouped in another, so it can't be changed; leave it out"
            );
        }
        let order = card
            .model()
            .binning(name)
            .ok()
            .and_then(|it| it.options().constraints.level_order.as_ref());
        let (rule, slots): (Rule, Vec<Vec<usize>>) = if first.rule().kind() == Kind::Numerical {
            let mut cuts: Vec<Value> =
                places.iter().flat_map(|(.., map)| map.rule().cuts()).cloned().collect();
            cuts.sort();
            cuts.dedup();
            let slot = |map: &BinMap, at: usize| {
                map.rule().cuts().partition_point(|own| cuts.get(at).is_none_or(|cut| own < cut))
            };
            let positions = if first.regular_bins() == 0 { 0 } else { cuts.len() + 1 };
            let slots = (0..positions)
                .map(|at| places.iter().map(|(.., map)| slot(map, at)).collect())
                .collect();
            (Rule::Cuts(cuts), slots)
        } else {
            if direction != Direction::Any && order.is_none() {
                fail!(
                    Option,
                    "the levels of `{name}` have no order to go {direction} in; give it \"any\""
                );
            }
            let mut groups = BTreeMap::<Vec<usize>, Vec<Value>>::new();
            for level in first.rule().groups().iter().flatten() {
                let slots = places.iter().map(|(.., map)| map.slot_of_level(level, map.dtype()));
                groups.entry(slots.collect()).or_default().push(level.clone());
            }
            let mut groups: Vec<_> = groups.into_iter().collect();
            groups.sort_by_key(|(_, levels)| {
                order.and_then(|order| order.iter().position(|it| *it == levels[0]))
            });
            let (slots, levels) = groups.into_iter().unzip();
            (Rule::Groups(levels), slots)
        };
        let read = |(at, (term, axis, _)): (usize, &(usize, usize, &BinMap))| {
            (*term, *axis, slots.iter().map(|it| it[at]).collect())
        };
        Ok(Self {
            map: Arc::new(first.with_regular(rule, slots.len())),
            direction,
            reads: places.iter().enumerate().map(read).collect(),
        })
    }

    /// Where it may go from a slot of its map. A missing or special value has no up or down.
    pub fn options(&self, from: usize) -> Range<usize> {
        let positions = self.map.regular_bins();
        match self.direction {
            Direction::Any => 0..positions,
            Direction::Up => from + 1..positions,
            Direction::Down => 0..if from < positions { from } else { 0 },
        }
    }
}
