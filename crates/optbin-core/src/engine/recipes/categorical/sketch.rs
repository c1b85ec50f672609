//! The engine that finds heavy hitters with a Count-Min sketch (Cormode and Muthukrishnan).

use xxhash_rust::xxh3::xxh3_64;

use crate::data::Value;
use crate::engine::Task;
use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::engine::recipes::FOR_LEVELS;
use crate::engine::stages::Divergence::JensenShannon;
use crate::engine::stages::costs::{Pair, iv_sum, size};
use crate::engine::stages::recipe::levels;

pub const SKETCH: Entry = Entry {
    id: "sketch",
    mechanism: "Pools the levels that a Count-Min sketch finds light, then merges in turns by \
                Jensen–Shannon divergence and by least IV. Counts stay exact",
    advice: "To follow a system that finds its frequent levels from sketches",
    cost: "d·depth + d log d",
    parameters: &[
        Parameter {
            name: "sketch_width",
            default: "2000",
            domain: Domain::Whole(100, 10_000_000),
            help: "Counters per row of the sketch; with fewer, more light levels pass as heavy",
        },
        Parameter {
            name: "sketch_depth",
            default: "5",
            domain: Domain::Whole(3, 100),
            help: "Rows of the sketch, each with its own hash",
        },
    ],
    build: |params| {
        let [width, depth] = ["sketch_width", "sketch_depth"]
            .map(|name| params.whole(name).unwrap_or_default() as u32);
        levels(move |bins| {
            let (task, is_sparse) = (bins.task, bins.sparse_test());
            let is_heavy = heavy_hitters(task, width, depth);
            let apart = |pair: &Pair| JensenShannon.between(pair);
            let in_turns =
                |turn, pair: &Pair| if turn % 10 < 5 { apart(pair) } else { iv_sum(pair) };
            bins.pool_where(|level| !is_heavy[level.first])
                .cap_any(|pair| apart(pair) * (1.0 + size(pair).ln_1p()))
                .absorb_any(task.options.min_bins, is_sparse, apart)
                .absorb_any(1, |part| part.rows() < task.min_rows, apart)
                .merge_any(task.options.max_bins, in_turns)
        })
    },
    ..FOR_LEVELS
};

/// For each level, whether all its counters reach half the rows that a bin needs.
fn heavy_hitters(task: &Task, width: u32, depth: u32) -> Vec<bool> {
    let hash = |level: &Value| match level {
        Value::Text(text) => xxh3_64(text.as_bytes()),
        other => xxh3_64(other.clone().plain().to_string().as_bytes()),
    };
    // A label's hash seeds a stream of counters, one for each row of the sketch.
    let mut streams: Vec<_> =
        task.atoms.levels().iter().map(|level| fastrand::Rng::with_seed(hash(level))).collect();
    let mut is_heavy = vec![true; streams.len()];
    for _ in 0..depth {
        let counters: Vec<usize> =
            streams.iter_mut().map(|stream| stream.u32(..width) as usize).collect();
        let mut row = vec![0.0; width as usize];
        counters.iter().enumerate().for_each(|(level, at)| row[*at] += task.atoms.rows(level));
        is_heavy
            .iter_mut()
            .zip(counters)
            .for_each(|(heavy, at)| *heavy &= row[at] >= task.min_rows / 2.0);
    }
    is_heavy
}
