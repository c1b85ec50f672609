//! Bins of equal frequency, for fine classing.

use std::sync::Arc;

use crate::engine::catalogue::Entry;
use crate::engine::recipes::FOR_NUMBERS;
use crate::engine::stages::prebins::{Prebins, distinct_up_to, quantiles_of};
use crate::engine::stages::recipe::settled;
use crate::engine::stages::{Draft, Prefix};
use crate::engine::{Binner, Bins, Partition, Task};
use crate::options::Trend;
use crate::summary::{Detail, Probe};
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;

pub const QUANTILE: Entry = Entry {
    id: "quantile",
    mechanism: "Cuts at `max_bins` equal shares of the rows, with no look at the target. Only a given \
                `bin_cutoff` or trend merges bins",
    advice: "Fine classing: to see a feature's shape before it is binned coarsely",
    cost: "K",
    targets: &[TargetKind::Binary, TargetKind::Multiclass, TargetKind::Continuous],
    prebins: None,
    build: |_| Ok(Arc::new(Quantile)),
    ..FOR_NUMBERS
};

struct Quantile;

/// Values that are no more than the bins each get one.
fn starts(task: &Task) -> Prebins {
    let (atoms, parts) =
        (task.atoms, task.options.max_bins.min(task.options.max_n_prebins.unwrap_or(usize::MAX)));
    match distinct_up_to(atoms, parts + 1)? {
        count if count <= parts => Ok((1..count).collect()),
        _ => quantiles_of(atoms, &Prefix::new(atoms), parts),
    }
}

impl Binner for Quantile {
    fn detail(&self) -> Detail {
        Detail::Probed
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        starts(task).err().unwrap_or_default()
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let (mut starts, options) = (settled(starts(task))?, task.options);
        starts.retain(|start| (1..task.atoms.len()).contains(start));
        starts.sort_unstable();
        starts.dedup();
        if options.bin_cutoff.is_none()
            && matches!(options.monotonic_trend, Trend::Auto | Trend::None)
        {
            return Ok(Partition { cutoff_yielded: true, ..Bins::Starts(starts).into() });
        }
        if task.measure.kind() == TargetKind::Continuous {
            fail!(
                Option,
                "`quantile` can't merge the bins of a continuous target; leave out `bin_cutoff` and the trend"
            );
        }
        Draft::run(task, &starts, |bins| bins)
    }
}
