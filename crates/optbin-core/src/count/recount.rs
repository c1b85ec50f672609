//! Counts rows into bins that exist already. Edits and monitoring read data only through here.

use serde::{Deserialize, Serialize};

use super::{CodedTable, Job};
use crate::bins::{Cursor, Sweep, TermMap, TermMaps, Tile, UnseenRows, UnseenValues};
use crate::data::Column;
use crate::stats::{Counts, Tally};
use crate::target::{Coding, Target, TargetInfo};
use crate::util::Result;

/// Rows that are looked up and then counted at a time, few enough to stay in the cache.
const RUN: usize = 1 << 11;

/// The job that counts the rows in each slot of some maps, per period.
#[derive(Serialize, Deserialize)]
pub(crate) struct CountSlots {
    maps: TermMaps,
    /// The number of lanes.
    width: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SlotCounts {
    tallies: Vec<Tally>,
    unseen: UnseenRows,
}

impl Job for CountSlots {
    const NAME: &str = "count slots";
    type State<'j> = SlotCounts;
    type Output = SlotCounts;

    fn features(&self) -> &[String] {
        self.maps.features()
    }

    fn start(&self) -> SlotCounts {
        let tallies = self.maps.terms().iter().map(|map| Tally::new(self.width, map.slots()));
        SlotCounts { tallies: tallies.collect(), unseen: UnseenRows::default() }
    }

    fn add(&self, all: &mut SlotCounts, columns: &[Column], target: &Target) -> Result<()> {
        let sweep = Sweep::new(&self.maps, columns)?.of_target(target);
        let most = self.maps.terms().iter().map(TermMap::slots).max().unwrap_or(0);
        let identity: Vec<u32> = (0..most as u32).collect();
        let count = |own: &mut SlotCounts, cursor: &mut Cursor, tile: Tile, ()| {
            let mut slots = [0; RUN];
            for term in tile.terms {
                for start in tile.rows.clone().step_by(RUN) {
                    let rows = start..tile.rows.end.min(start + RUN);
                    let slots = &mut slots[..rows.len()];
                    cursor.write(term, rows.clone(), &identity, slots);
                    own.tallies[term].count(slots, target, rows);
                }
            }
        };
        let tiles = sweep.apart().into_iter().map(|tile| (tile, ()));
        let (parts, unseen) = sweep.fold(tiles, || self.start(), count);
        parts.into_iter().for_each(|part| all.add(part));
        all.unseen.add(unseen);
        Ok(())
    }

    fn finish(&self, counts: SlotCounts) -> Result<SlotCounts> {
        Ok(counts)
    }

    fn merge(&self, mut a: SlotCounts, b: SlotCounts) -> Result<SlotCounts> {
        a.add(b);
        Ok(a)
    }
}

impl SlotCounts {
    fn add(&mut self, other: Self) {
        for (own, more) in self.tallies.iter_mut().zip(&other.tallies) {
            crate::stats::tally::add(&mut own.data, &more.data);
        }
        self.unseen.add(other.unseen);
    }
}

/// Exact counts per feature, slot and period.
pub(crate) struct Recount {
    pub coding: Coding,
    /// What the lanes of [`Recount::slots`] stand for.
    pub info: TargetInfo,
    found: SlotCounts,
}

impl Recount {
    /// Counts a table into some maps. The sums of a continuous target are taken about the centre
    /// of `fitted`, if that is given, so that they compare with a fit's.
    pub fn new(
        table: &CodedTable,
        maps: impl IntoIterator<Item = impl Into<TermMap>>,
        fitted: Option<&TargetInfo>,
    ) -> Result<Self> {
        let coding = table.coding().clone();
        let job =
            CountSlots { maps: maps.into_iter().map(Into::into).collect(), width: coding.width() };
        let found = table.run(&job, "counting")?;
        job.maps.refuse_misfits(&found.unseen)?;
        let info =
            fitted.filter(|_| table.table.target().is_some()).unwrap_or(&coding.info).clone();
        Ok(Self { coding, info, found })
    }

    /// The rows of one feature whose values have no slot.
    pub fn unseen(&self, feature: usize) -> UnseenValues {
        self.found.unseen.of_term(feature)
    }

    /// The rows in each slot of one feature, each with the lanes of its periods.
    pub fn slots(&self, feature: usize) -> Vec<Counts> {
        let tally = &self.found.tallies[feature];
        let of_slot = |slot| {
            let mut counts = Counts::from_raw(tally.slot(slot), &self.coding);
            counts.recentre(self.coding.info.centre - self.info.centre);
            counts
        };
        (0..tally.len()).map(of_slot).collect()
    }

    /// The rows in each slot of one feature: of all periods together, then of each.
    pub fn by_period(&self, feature: usize) -> Vec<Vec<Counts>> {
        let (tally, info) = (&self.found.tallies[feature], &self.info);
        let (units, lanes) = (self.coding.lane_units(), info.lanes());
        let all = Counts::from_raw(&tally.sum(0..tally.len()), &self.coding);
        let counts = |slot: usize, block: usize| {
            let raw = tally.slot(slot);
            let own = raw[block * lanes..][..lanes].iter().zip(&units);
            let lanes: Vec<f64> = own.map(|(count, unit)| *count as f64 * unit).collect();
            // Squared weights are not kept per period, so each has the design effect of the whole.
            let square = |class: usize| lanes[class] / all.rows_per_class_weight(class);
            Counts {
                squares: (0..all.squares.len()).map(square).collect(),
                ..Counts::of(lanes.clone())
            }
        };
        let shift = self.coding.info.centre - info.centre;
        let recentred = |mut counts: Counts| {
            counts.recentre(shift);
            counts
        };
        let of_block = |block| (0..tally.len()).map(|at| recentred(counts(at, block))).collect();
        [self.slots(feature)]
            .into_iter()
            .chain((1..=self.coding.periods.len()).map(of_block))
            .collect()
    }
}
