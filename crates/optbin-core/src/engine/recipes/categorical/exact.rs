//! Engines that pool rare levels, each in its own way, and find the best runs of what is left.

use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::engine::recipes::FOR_LEVELS;
use crate::engine::stages::costs::{rate_gap, size};
use crate::engine::stages::recipe::levels;
use crate::options::{Options, Trend};
use crate::util::{Error, ErrorKind, Result};

pub const IVB: Entry = Entry {
    id: "ivb",
    mechanism: "Pools all rare levels, orders by event rate and maximises IV by a dynamic programme",
    exact: true,
    advice: "The best grouping when rare levels should share one bin",
    cost: "d log d + K·P²",
    build: |_| levels(|bins| bins.pool().cap_any(size).best_runs(Trend::None)),
    ..FOR_LEVELS
};

pub const DP: Entry = Entry {
    id: "dp",
    mechanism: "As ivb, but rare levels are packed by rising count into groups just large enough",
    advice: "The best grouping when rare levels hold many rows in all",
    build: |_| levels(|bins| bins.pack().cap_any(size).best_runs(Trend::None)),
    ..IVB
};

pub const SBLP: Entry = Entry {
    id: "sblp",
    mechanism: "As ivb, but rare levels pool with those within 0.1 of their event rate. It fits no \
                logistic regression",
    advice: "The best grouping when rare levels differ widely in rate",
    parameters: &[Parameter {
        name: "alpha",
        default: "null",
        domain: Domain::Within(0.0, 1e9),
        help: "Another name for `laplace_smoothing`",
    }],
    build: |_| levels(|bins| bins.pool_similar().cap(rate_gap).best_runs(Trend::None)),
    settle: alpha_as_smoothing,
    ..IVB
};

fn alpha_as_smoothing(options: &mut Options) -> Result<()> {
    let Some(alpha) = options.params.get("alpha").and_then(|alpha| alpha.as_f64()) else {
        return Ok(());
    };
    let smoothing = std::mem::replace(&mut options.laplace_smoothing, alpha);
    if smoothing != 0.0 && smoothing != alpha {
        let message = format!(
            "`alpha` ({alpha}) is another name for `laplace_smoothing` ({smoothing}); give only one"
        );
        return Err(Error::new(ErrorKind::Option, message));
    }
    Ok(())
}
