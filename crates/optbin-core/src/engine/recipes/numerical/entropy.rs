//! Engines that go by the entropy of the classes.

use std::sync::Arc;

use crate::engine::catalogue::Entry;
use crate::engine::recipes::FOR_NUMBERS;
use crate::engine::stages::Pick::{First, Smallest};
use crate::engine::stages::costs::{added_bits, bits, entropy, loss, rate_gap};
use crate::engine::stages::gains::{Cut, by_gain, classes, split};
use crate::engine::stages::prebins::{blocks, quantiles};
use crate::engine::stages::recipe::{probed, settled};
use crate::engine::stages::trend::{closest, keep_half, left, slope};
use crate::engine::stages::{Draft, Prefix, Totals};
use crate::engine::{Binner, Partition, Task};
use crate::options::Trend;
use crate::summary::{Detail, Probe};
use crate::util::Result;

pub const MDLP: Entry = Entry {
    id: "mdlp",
    mechanism: "Cuts blocks of rows and merges upwards by description length, then repairs the \
                trend. It does not use the Fayyad–Irani test",
    advice: "Bins that keep the most information about the class",
    build: |_| {
        probed(blocks, |bins| shorten(bins).rare(Smallest, entropy).repair(keep_half, slope))
    },
    ..FOR_NUMBERS
};

/// Merges down to `max_bins`. Bins that are few enough already merge once, if that saves more
/// bits on the cuts, log2(K − 1), than it adds on the classes.
fn shorten(bins: Draft) -> Draft {
    let (count, options) = (bins.count(), bins.task.options);
    if count > options.max_bins || count <= options.min_bins.max(2) {
        return bins.reduce(added_bits);
    }
    let saved = ((count - 1) as f64 / (count - 2) as f64).log2();
    bins.merge_below(count - 1, saved, added_bits)
}

pub const UDT: Entry = Entry {
    id: "udt",
    mechanism: "Takes the boundaries of highest information gain, each scored alone, merges by \
                least loss of IV, and splits up to `min_bins`. It builds no tree and by default \
                repairs no trend",
    advice: "One sharp threshold; raise `min_bins` for more",
    cost: "d + P²",
    build: |_| Ok(Arc::new(TopGains)),
    ..FOR_NUMBERS
};

struct TopGains;

impl Binner for TopGains {
    fn detail(&self) -> Detail {
        Detail::Distinct
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let (cells, options) = (Prefix::sparse(task.atoms), task.options);
        let most = options.max_n_prebins.map_or(usize::MAX, |bins| bins - 1);
        let top: Vec<_> =
            by_gain(&cells, 0, cells.len(), 0.0).take(most).map(|cut| cut.at).collect();
        Draft::run(task, &top, |bins| {
            let bins = bins.rare(First, rate_gap).reduce(loss);
            let cuts =
                split(&cells, bins.starts(), options.min_bins, task.min_rows, |_, _, _| true);
            Draft::of_intervals(task, &cuts, bins.trend).repair(left, |_| Trend::None)
        })
    }
}

pub const FAST_MDLP: Entry = Entry {
    id: "fast_mdlp",
    mechanism: "Splits recursively by information gain, best cut first, while the Fayyad–Irani test \
                accepts; then merges the closest WoE until it is monotone. With `max_n_prebins` \
                only quantiles are tried",
    advice: "The data should decide how many bins there are",
    cost: "K·d",
    prebins: None,
    build: |params| Ok(Arc::new(FayyadIrani { coarse: params.options().max_n_prebins.is_some() })),
    ..FOR_NUMBERS
};

struct FayyadIrani {
    /// Whether only quantiles may be cuts.
    coarse: bool,
}

impl Binner for FayyadIrani {
    fn detail(&self) -> Detail {
        if self.coarse { Detail::Probed } else { Detail::Distinct }
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        if self.coarse { quantiles(task).err().unwrap_or_default() } else { Vec::new() }
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let starts = if self.coarse {
            let prebins = Draft::of_intervals(task, &settled(quantiles(task))?, Trend::None);
            let edges = [&[0], &prebins.starts()[..], &[task.atoms.len()]].concat();
            let cells =
                Prefix::of_groups(task.atoms, edges.windows(2).map(|ends| ends[0]..ends[1]));
            accepted_cuts(task, &cells).into_iter().map(|cut| edges[cut]).collect()
        } else {
            accepted_cuts(task, &Prefix::sparse(task.atoms))
        };
        Draft::run(task, &starts, |bins| bins.repair(closest, |_| Trend::Monotonic))
    }
}

/// The cuts that pass the test, and then the best others that `min_bins` asks for.
fn accepted_cuts(task: &Task, cells: &Prefix<impl Totals>) -> Vec<usize> {
    let passes = |from, cut, to| is_worth_describing(cells, from, cut, to);
    let accepted = split(cells, Vec::new(), task.options.max_bins, task.min_rows, passes);
    split(cells, accepted, task.options.min_bins, task.min_rows, |_, _, _| true)
}

/// The test of Fayyad and Irani: a cut must save more bits than it takes to describe.
fn is_worth_describing(cells: &Prefix<impl Totals>, from: usize, cut: Cut, to: usize) -> bool {
    // The number of classes present, and that times the entropy.
    let measure = |from, to| {
        let lanes = classes(cells, from, to);
        let present = lanes.iter().filter(|rows| **rows > 0.0).count() as f64;
        (present, present * bits(&lanes) / cells.rows(from, to))
    };
    let (present, whole) = measure(from, to);
    let delta =
        (3f64.powf(present) - 2.0).log2() - whole + measure(from, cut.at).1 + measure(cut.at, to).1;
    cut.saved > (cells.rows(from, to) - 1.0).max(1.0).log2() + delta
}
