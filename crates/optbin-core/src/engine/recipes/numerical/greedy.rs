//! Engines that pre-bin, merge rare bins, repair the trend and merge down to `max_bins`.

use crate::engine::catalogue::Entry;
use crate::engine::recipes::{ANY_CLASSES, FOR_NUMBERS};
use crate::engine::stages::Pick::{First, Smallest};
use crate::engine::stages::contingency::fisher;
use crate::engine::stages::costs::{iv_gap, iv_sum, leftwards, loss, rate_gap, size};
use crate::engine::stages::prebins::{blocks, quantiles, ranks};
use crate::engine::stages::recipe::{distinct, probed};
use crate::engine::stages::trend::{
    better_by, centres, first_step, left, look_around, look_back, slope, vote,
};
use crate::engine::stages::{Draft, lowest};
use crate::options::Trend;

pub const JEDI: Entry = Entry {
    id: "jedi",
    mechanism: "Cuts at even ranks of the distinct values, repairs the trend that most neighbours \
                show, then merges the neighbours that hold least IV. It computes no entropy",
    advice: "To follow the R package's default",
    cost: "d + P²",
    build: |_| distinct(ranks, |bins| bins.rare(First, size).repair(left, vote).reduce(iv_sum)),
    ..FOR_NUMBERS
};

pub const JEDI_MWOE: Entry = Entry {
    id: "jedi_mwoe",
    mechanism: "jedi with a WoE for each class against all others, repaired until every class is \
                monotone",
    advice: "Several classes that should each be monotone",
    targets: ANY_CLASSES,
    build: |_| distinct(ranks, |bins| repair_each_class(bins.rare(First, size)).reduce(iv_sum)),
    ..JEDI
};

/// Repairs the first class that breaks its trend, and starts over until none does. An explicit
/// trend is the last class's, and the others vote.
fn repair_each_class(mut bins: Draft) -> Draft {
    let (last, trend) = (bins.class, bins.trend);
    let first = last + 1 - bins.task.measure.outputs();
    let mut class = first;
    while class <= last {
        let count = bins.count();
        bins.class = class;
        bins.trend = if class == last || trend == Trend::None { trend } else { Trend::Auto };
        bins = bins.repair(left, vote);
        class = if bins.count() < count { first } else { class + 1 };
    }
    bins
}

pub const MOB: Entry = Entry {
    id: "mob",
    mechanism: "Cuts blocks of rows, repairs the trend of the first two bins with a look at both \
                sides of each merge, then merges by least loss of IV",
    advice: "A column with one heavy value and a clear start to its trend",
    build: |_| {
        probed(blocks, |bins| {
            bins.rare(Smallest, iv_sum).repair(look_around, first_step).reduce(loss)
        })
    },
    ..FOR_NUMBERS
};

pub const MRBLP: Entry = Entry {
    id: "mrblp",
    mechanism: "Cuts blocks of rows, repairs the trend that most neighbours show, then merges the \
                neighbours whose IV is closest. It uses no likelihood ratio",
    advice: "A column with one heavy value and a noisy start",
    build: |_| {
        probed(blocks, |bins| bins.rare(Smallest, iv_sum).repair(look_back, vote).reduce(iv_gap))
    },
    ..FOR_NUMBERS
};

pub const OSLP: Entry = Entry {
    id: "oslp",
    mechanism: "As jedi, but rare bins merge by least loss of IV and the repair looks back a bin. \
                It solves no linear programme",
    advice: "Only to follow earlier work that used it",
    cost: "d + P²",
    build: |_| {
        distinct(ranks, |bins| bins.rare(Smallest, loss).repair(look_back, vote).reduce(iv_sum))
    },
    ..FOR_NUMBERS
};

pub const MBLP: Entry = Entry {
    id: "mblp",
    mechanism: "Cuts at even ranks of the distinct values, merges by least loss of IV where that \
                keeps the trend, then repairs it. It solves no linear programme",
    advice: "A column of few distinct values",
    cost: "d + P²",
    build: |_| {
        distinct(ranks, |bins| {
            let bins = bins.rare(First, size);
            let (direction, max_bins) = (bins.direction(slope), bins.task.options.max_bins);
            bins.merge_while(max_bins, |bins| least_loss_in_trend(bins, direction))
                .repair(left, |_| direction)
        })
    },
    ..FOR_NUMBERS
};

/// The cheapest pair that lies at an end, or whose union would keep the trend.
fn least_loss_in_trend(bins: &Draft, direction: Trend) -> Option<usize> {
    let last = bins.count() - 2;
    let qualifies =
        |at: &usize| [0, last].contains(at) || bins.union_breaks(direction, *at) == [false; 2];
    lowest((0..=last).filter(qualifies).map(|at| (bins.cost_of(at, at + 1, loss), at)))
}

pub const BB: Entry = Entry {
    id: "bb",
    mechanism: "Cuts at quantiles, repairs in the direction that keeps more IV, then folds the bin \
                of least IV into its left neighbour. It neither branches nor bounds",
    advice: "A quick monotone binning when the direction is unclear",
    build: |_| {
        probed(quantiles, |bins| {
            bins.rare(First, leftwards)
                .repair(left, |bins| better_by(bins, |bins| bins.iv()))
                .reduce_lowest(|scale, part| scale.iv(part))
        })
    },
    ..FOR_NUMBERS
};

pub const FETB: Entry = Entry {
    id: "fetb",
    mechanism: "Cuts at quantiles, repairs the trend of the WoE's slope, then merges the neighbours \
                with the highest p-value in Fisher's exact test",
    advice: "Few rows or few events, where χ² is unreliable",
    cost: "P² + P·√rows",
    build: |_| {
        probed(quantiles, |bins| bins.rare(First, fisher).repair(left, slope).reduce(fisher))
    },
    ..FOR_NUMBERS
};

pub const IR: Entry = Entry {
    id: "ir",
    mechanism: "Isotonic regression of the event rate over pre-bins at even ranks of the distinct \
                values, then merges of the closest rates",
    advice: "The WoE must be monotone, even at the cost of `min_bins`",
    cost: "d + P log P",
    build: |_| distinct(ranks, |bins| bins.rare(First, rate_gap).pava(centres).reduce(rate_gap)),
    ..FOR_NUMBERS
};
