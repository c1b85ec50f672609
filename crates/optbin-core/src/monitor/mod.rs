//! Sets new rows beside those of the fit, bin by bin.

mod psi;
mod stability;

pub use psi::{BinShift, Shift};
pub use stability::{BinInPeriod, Period};

use crate::error::fail;
use crate::summary::Counts;
use crate::{Binning, Counter, Model, Recount, Result, TargetInfo, threads};

/// One feature's new rows in the bins of the fit. After those come the missing, special and
/// unseen values that the fit has no bin for, if there are any.
struct Sample<'m> {
    binning: &'m Binning,
    /// The label and kind of each place.
    places: Vec<(&'m str, &'static str)>,
    /// The rows in each place: of all periods together, then of each.
    counts: Vec<Vec<Counts>>,
    info: &'m TargetInfo,
}

impl Model {
    /// The rows that `describe` gives for each of the counter's features, in order.
    fn per_sample<'m, T: Send>(
        &'m self,
        counter: &'m Counter,
        recount: &'m Recount,
        describe: impl Fn(&Sample<'m>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        counter.check(recount)?;
        let rows = threads::map(counter.sieves.iter().enumerate(), |(at, sieve)| {
            let binning = self.binning(sieve.feature())?;
            Ok(describe(&Sample::new(binning, sieve, &recount.counts(at), recount.info())?))
        });
        Ok(rows.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl<'m> Sample<'m> {
    fn new(
        binning: &'m Binning,
        sieve: &'m Binning,
        slots: &[Vec<Counts>],
        info: &'m TargetInfo,
    ) -> Result<Self> {
        if binning.record().rule != sieve.record().rule {
            fail!(Data, "these counts were made for other bins");
        }
        let named = |binning: &'m Binning, bin: usize| {
            (binning.labels()[bin].as_str(), binning.bins()[bin].kind.as_str())
        };
        let mut places: Vec<_> = (0..binning.bins().len()).map(|bin| named(binning, bin)).collect();
        let regular = (0..binning.regular_bins().len()).map(Some);
        let reserved =
            sieve.record().reserved.iter().map(|entry| binning.reserved_bin(entry.special));
        let mut place_of: Vec<Option<usize>> = regular.chain(reserved).chain([None]).collect();
        for (slot, place) in place_of.iter_mut().enumerate() {
            if place.is_none() && slots[0][slot].weight(info) > 0.0 {
                *place = Some(places.len());
                let unseen = slot == sieve.bins().len();
                places.push(if unseen {
                    (Binning::UNSEEN_LABEL, "unseen")
                } else {
                    named(sieve, slot)
                });
            }
        }
        let placed = |slots: &Vec<Counts>| {
            let mut counts = vec![Counts::zero(info); places.len()];
            for (place, rows) in place_of.iter().zip(slots) {
                place.iter().for_each(|place| counts[*place].add(rows));
            }
            counts
        };
        Ok(Self { binning, counts: slots.iter().map(placed).collect(), places, info })
    }

    fn total(&self, counts: &[Counts]) -> Counts {
        let mut total = Counts::zero(self.info);
        counts.iter().for_each(|counts| total.add(counts));
        total
    }

    /// The id of a place's bin, or -1 as in a transform.
    fn bin_id(&self, place: usize) -> i32 {
        if place < self.binning.bins().len() { place as i32 } else { -1 }
    }
}
