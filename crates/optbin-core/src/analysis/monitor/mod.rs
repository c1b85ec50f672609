//! Sets new rows beside those of the fit, bin by bin.

mod psi;
mod stability;

use std::sync::Arc;

pub use psi::{BinShift, Shift};
pub use stability::{BinInPeriod, Period, Stability};

use crate::bins::{BinKind, TermMap};
use crate::count::{CodedTable, Recount, Table};
use crate::model::{Binning, Model};
use crate::stats::Counts;
use crate::target::TargetInfo;
use crate::util::error::fail;
use crate::util::{Result, threads};

/// One feature's new rows in the bins of the fit. After those come the missing, special and
/// unseen values that the fit has no bin for, if there are any.
struct Sample<'s> {
    binning: &'s Binning,
    /// The label and kind of each place.
    places: Vec<(&'s str, BinKind)>,
    /// The rows in each place: of all periods together, then of each.
    counts: Vec<Vec<Counts>>,
    info: &'s TargetInfo,
}

impl Model {
    /// Counts a table, and gathers the rows that `describe` gives for each feature.
    fn per_sample<T: Send>(
        &self,
        table: &Table,
        describe: impl Fn(&Sample) -> Vec<T> + Sync,
    ) -> Result<(Vec<T>, Recount)> {
        let binnings: Vec<_> = self.binnings().collect();
        if let Some(empty) = binnings.iter().find(|it| it.total().weight(it.target()) == 0.0) {
            fail!(
                Data,
                "`{}` was imported with no rows to compare with; pass data= to from_points()",
                empty.feature()
            );
        }
        let apart = |binning: &&Arc<Binning>| match binning.pair() {
            Some(_) => binning.term_map(),
            None => Arc::new(binning.map().apart()).into(),
        };
        let maps: Vec<TermMap> = binnings.iter().map(apart).collect();
        let coded = CodedTable::like(table, self, self.origin())?;
        let recount = Recount::new(&coded, maps.clone(), Some(self.target()?))?;
        let rows =
            threads::map(binnings.into_iter().zip(&maps).enumerate(), |(at, (binning, map))| {
                describe(&Sample::new(binning, map, &recount.by_period(at), &recount.info))
            });
        Ok((rows.into_iter().flatten().collect(), recount))
    }
}

impl<'s> Sample<'s> {
    /// `slots` has the counts of each slot of `apart`, which is the binning's map with every
    /// special group and the missing values set apart.
    fn new(
        binning: &'s Binning,
        apart: &'s TermMap,
        slots: &[Vec<Counts>],
        info: &'s TargetInfo,
    ) -> Self {
        let of_bin = |(id, bin): (usize, &crate::model::Bin)| (binning.label(id), bin.kind);
        let mut places: Vec<_> = binning.bins().iter().enumerate().map(of_bin).collect();
        let regular = (0..binning.record().regular.len()).map(Some);
        let specials = (0..binning.options().special_values.len()).map(Some).chain([None]);
        let reserved = specials.map(|special| binning.reserved_bin(special));
        let mut place_of: Vec<Option<usize>> =
            regular.chain(reserved).chain([None]).take(apart.slots()).collect();
        for (slot, place) in place_of.iter_mut().enumerate() {
            if place.is_none() && slots[0][slot].weight(info) > 0.0 {
                *place = Some(places.len());
                places.push((&apart.labels()[slot], apart.kind_of(slot)));
            }
        }
        let placed = |slots: &Vec<Counts>| {
            let mut counts = vec![Counts::zero(info); places.len()];
            for (place, rows) in place_of.iter().zip(slots) {
                place.iter().for_each(|place| counts[*place].add(rows));
            }
            counts
        };
        Self { binning, counts: slots.iter().map(placed).collect(), places, info }
    }

    fn total(&self, counts: &[Counts]) -> Counts {
        Counts::sum(self.info, counts)
    }

    /// The id of a place's bin, or -1 as in a transform.
    fn bin_id(&self, place: usize) -> i32 {
        if place < self.binning.bins().len() { place as i32 } else { -1 }
    }
}
