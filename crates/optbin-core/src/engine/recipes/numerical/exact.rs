//! Engines that find the best partition of their pre-bins.

use crate::engine::Task;
use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::engine::recipes::FOR_NUMBERS;
use crate::engine::stages::prebins::{Known, Prebins, at_keys, quantiles, wanted};
use crate::engine::stages::recipe::probed;
use crate::engine::stages::trend::{ascending_if, ends, left};
use crate::options::Trend;
use crate::summary::Probe;

pub const DP: Entry = Entry {
    id: "dp",
    mechanism: "Dynamic programme that maximises IV over quantile cuts, monotone in the direction \
                of the feature's correlation with the target",
    exact: true,
    advice: "The best monotone bins whose cuts are quantiles",
    cost: "K·P²",
    build: |_| {
        probed(
            |task| quantiles(task).and_then(|starts| direction(task).map(|_| starts)),
            |bins| {
                let shape = bins.direction(|bins| direction(bins.task).unwrap_or(Trend::None));
                bins.best_runs(shape)
            },
        )
    },
    ..FOR_NUMBERS
};

/// The trend that was asked for, or else ascending if events have the higher mean value.
fn direction(task: &Task) -> Known<Trend> {
    let (atoms, trend) = (task.atoms, task.options.monotonic_trend);
    if trend != Trend::Auto {
        return Ok(trend);
    }
    // The atoms' bounds nearly always settle the sign, which saves a pass for the moments.
    let (mut rows, mut least, mut most) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for atom in (0..atoms.len()).filter(|atom| atoms.low(*atom).is_finite()) {
        for class in 0..2 {
            rows[class] += atoms.lane(atom, class);
            least[class] += atoms.lane(atom, class) * atoms.low(atom);
            most[class] += atoms.lane(atom, class) * atoms.high(atom);
        }
    }
    let margin = atoms.finite_range().map_or(0.0, |(low, high)| 1e-9 * low.abs().max(high.abs()));
    let is_above = |a: usize, b: usize| {
        let gap = least[a] / rows[a] - most[b] / rows[b];
        gap.is_finite() && gap > margin
    };
    if is_above(1, 0) || is_above(0, 1) {
        return Ok(ascending_if(is_above(1, 0)));
    }
    let means = &task.summary.moments.as_ref().ok_or(vec![Probe::Moments])?.class_means;
    Ok(if means[1] < means[0] { Trend::Descending } else { Trend::Ascending })
}

pub const SKETCH: Entry = Entry {
    id: "sketch",
    mechanism: "Cuts at the quantiles of a KLL sketch, counts them exactly, maximises IV by the \
                dynamic programme, then repairs the trend",
    advice: "To follow a system that bins from sketches; the other quantile engines are exact in \
             bounded memory too",
    cost: "K·P²",
    order_dependent: true,
    parameters: &[Parameter {
        name: "sketch_k",
        default: "200",
        domain: Domain::Whole(10, 1000),
        help: "Items on the sketch's top level; a quantile's rank errs by up to about 3/k",
    }],
    build: |params| {
        let k = params.whole("sketch_k").unwrap_or_default() as usize;
        probed(
            move |task| sketched(task, k),
            |bins| {
                let shape = bins.trend;
                bins.best_runs(shape).repair(left, ends)
            },
        )
    },
    ..FOR_NUMBERS
};

fn sketched(task: &Task, k: usize) -> Prebins {
    let parts = wanted(task)?;
    let sketch = task.summary.sketch.as_ref().ok_or(vec![Probe::Sketch(k)])?;
    at_keys(task.atoms, sketch.quantiles(parts).into_iter().map(Some))
}
