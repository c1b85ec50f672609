//! Engines that deal with rare levels, then merge the cheapest pair down to `max_bins`.

use crate::engine::catalogue::Entry;
use crate::engine::recipes::{ANY_CLASSES, FOR_LEVELS};
use crate::engine::stages::Divergence::JensenShannon;
use crate::engine::stages::Pick::Smallest;
use crate::engine::stages::contingency::fisher;
use crate::engine::stages::costs::{Pair, iv_sum, loss, rate_gap, size, woe_gap};
use crate::engine::stages::recipe::levels;

pub const JEDI: Entry = Entry {
    id: "jedi",
    mechanism: "Pools all rare levels, then merges neighbours by least loss of IV",
    advice: "To follow the R package's default; one pool is safe for many small levels",
    build: |_| levels(|bins| bins.pool().cap(loss).reduce(loss)),
    ..FOR_LEVELS
};

pub const JEDI_MWOE: Entry = Entry {
    id: "jedi_mwoe",
    mechanism: "Pools all rare levels, then merges in turn the two groups with the closest mix of \
                classes and the neighbours of least loss of IV",
    advice: "Several classes with no natural order",
    targets: ANY_CLASSES,
    build: |_| {
        levels(|bins| {
            let max_bins = bins.task.options.max_bins;
            bins.pool().cap_any(mix).merge_any(max_bins, |turn, pair| match turn % 2 {
                0 => mix(pair),
                _ if pair.adjacent => loss(pair),
                _ => f64::INFINITY,
            })
        })
    },
    ..FOR_LEVELS
};

/// The Jensen–Shannon divergence between two bins' mixes of classes.
fn mix(pair @ Pair { a, b, .. }: &Pair) -> f64 {
    let (rows_a, rows_b) = (a.rows(), b.rows());
    let terms =
        a.lanes.iter().zip(&b.lanes).map(|(x, y)| JensenShannon.term(x / rows_a, y / rows_b));
    terms.sum::<f64>() * pair.nearness()
}

pub const GMB: Entry = Entry {
    id: "gmb",
    mechanism: "Pools each run of rare levels in the order of their rates, then merges neighbours \
                by least loss of IV",
    advice: "Rare levels that have enough rows to rank",
    build: |_| levels(|bins| bins.pool_runs().cap(size).reduce(loss)),
    ..FOR_LEVELS
};

pub const MBA: Entry = Entry {
    id: "mba",
    mechanism: "Merges groups that are short of rows or of events into the closest rate, then \
                neighbours by least loss of IV",
    advice: "Every bin should hold a fair share of the events",
    build: |_| {
        levels(|bins| {
            let (prebins, min_bins) = (bins.most_prebins(), bins.task.options.min_bins);
            let is_sparse = bins.sparse_test();
            bins.absorb(prebins, |_| true, Smallest, rate_gap)
                .absorb(min_bins, is_sparse, Smallest, rate_gap)
                .rare(Smallest, rate_gap)
                .reduce(loss)
        })
    },
    ..FOR_LEVELS
};

pub const MILP: Entry = Entry {
    id: "milp",
    mechanism: "Merges rare groups into the closest rate, then the two groups that hold least IV. \
                It solves no integer programme",
    advice: "The extreme levels should stay apart and the middle be lumped",
    build: |_| levels(|bins| bins.cap(rate_gap).rare(Smallest, rate_gap).reduce_any(iv_sum)),
    ..FOR_LEVELS
};

pub const MOB: Entry = Entry {
    id: "mob",
    mechanism: "Merges rare levels into the closest rate, then the neighbours of closest WoE",
    advice: "Groups should be far apart in WoE",
    build: |_| levels(|bins| bins.rare(Smallest, rate_gap).cap(rate_gap).reduce(woe_gap)),
    ..FOR_LEVELS
};

pub const SWB: Entry = Entry {
    id: "swb",
    mechanism: "Pools all rare levels, then merges the two groups closest in Jensen–Shannon \
                divergence, with a preference for neighbours. It slides no window",
    advice: "Groups should be alike in size as well as in rate",
    build: |_| {
        let near = |pair: &Pair| JensenShannon.between(pair) * pair.nearness();
        levels(move |bins| bins.pool().cap_any(near).reduce_any(near))
    },
    ..FOR_LEVELS
};

pub const UDT: Entry = Entry { id: "udt", same_as: Some("swb"), ..SWB };

pub const FETB: Entry = Entry {
    id: "fetb",
    mechanism: "Pools all rare levels, then merges the neighbours with the highest p-value in \
                Fisher's exact test",
    advice: "Few rows or few events, where χ² is unreliable",
    cost: "d log d + P·√rows",
    build: |_| levels(|bins| bins.pool().cap(fisher).reduce(fisher)),
    ..FOR_LEVELS
};
