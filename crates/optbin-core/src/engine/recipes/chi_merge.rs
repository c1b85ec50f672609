//! ChiMerge (Kerber) and its extension Chi2 (Liu and Setiono), for both kinds of feature.

use super::{FOR_LEVELS, FOR_NUMBERS};
use crate::engine::Task;
use crate::engine::catalogue::{Domain, Entry, Parameter, Params};
use crate::engine::stages::Pick::First;
use crate::engine::stages::contingency::{chi_square, critical_chi_square};
use crate::engine::stages::prebins::{Prebins, blocks_of, wanted, widths_of};
use crate::engine::stages::recipe::{levels, probed};
use crate::engine::stages::trend::{left, slope};
use crate::engine::stages::{Draft, Part};
use crate::options::Options;
use crate::util::{Error, ErrorKind, Result};

const DEFAULT_LEVEL: f64 = 0.05;
const CHI2_LEVELS: [f64; 7] = [0.5, 0.25, 0.1, 0.05, 0.01, 0.005, 0.001];
/// The share of rows that Chi2 may add to those outside their bin's larger class.
const CHI2_INCONSISTENCY: f64 = 0.05;

const THRESHOLD: Parameter = Parameter {
    name: "chi_merge_threshold",
    default: "null",
    domain: Domain::Between(0.0, 1.0),
    help: "The significance level that neighbours must pass to stay apart; 0.05 unless given",
};

const USE_CHI2: Parameter = Parameter {
    name: "use_chi2_algorithm",
    default: "false",
    domain: Domain::Flag,
    help: "Lower the level from 0.5 to 0.001, until the bins would misclassify 5% more of the rows",
};

pub const NUMERICAL: Entry = Entry {
    id: "cm",
    mechanism: "ChiMerge: merges the neighbours of lowest χ² down to `max_bins`, and on while they \
                don't differ significantly; then repairs the trend",
    advice: "Neighbouring bins should differ significantly",
    parameters: &[
        Parameter {
            name: "init_method",
            default: "\"equal_frequency\"",
            domain: Domain::Word(&["equal_frequency", "equal_width"]),
            help: "Whether pre-bins have equally many rows or equal widths",
        },
        THRESHOLD,
        USE_CHI2,
    ],
    build: |params| {
        let (level, by_width) = (level(params), params.word("init_method") == Some("equal_width"));
        probed(
            move |task| prebins(task, by_width),
            move |bins| {
                // The stop at `min_bins` keeps a feature that separates the classes from vanishing.
                let min_bins = bins.task.options.min_bins;
                let mixed =
                    bins.absorb(min_bins, |part| part.lanes.contains(&0.0), First, chi_square);
                chi_merge(mixed, level).rare(First, chi_square).repair(left, slope)
            },
        )
    },
    settle,
    ..FOR_NUMBERS
};

pub const CATEGORICAL: Entry = Entry {
    id: "cm",
    mechanism: "ChiMerge: merges the neighbours of lowest χ² down to `max_bins`, and on while they \
                don't differ significantly",
    advice: NUMERICAL.advice,
    parameters: &[THRESHOLD, USE_CHI2],
    build: |params| {
        let level = level(params);
        levels(move |bins| chi_merge(bins.rare(First, chi_square).cap(chi_square), level))
    },
    settle,
    ..FOR_LEVELS
};

fn prebins(task: &Task, by_width: bool) -> Prebins {
    let rows = task.measure.rows(&task.atoms.sum(0..task.atoms.len()));
    let parts = wanted(task)?.min(task.options.max_bins.max(rows.sqrt() as usize));
    if by_width { widths_of(task, parts) } else { blocks_of(task, parts) }
}

/// Merges at one significance level or, with none, by the Chi2 schedule.
fn chi_merge(bins: Draft, level: Option<f64>) -> Draft {
    fn at_level(bins: Draft, level: f64) -> Draft {
        let min_bins = bins.task.options.min_bins;
        bins.merge_below(min_bins, critical_chi_square(level), chi_square)
    }
    let mut bins = bins.reduce(chi_square);
    if let Some(level) = level {
        return at_level(bins, level);
    }
    let allowed = inconsistency(&bins) + CHI2_INCONSISTENCY;
    for level in CHI2_LEVELS {
        let merged = at_level(bins.clone(), level);
        if inconsistency(&merged) > allowed {
            break;
        }
        bins = merged;
    }
    bins
}

fn inconsistency(bins: &Draft) -> f64 {
    let outvoted = bins.parts().iter().map(|part| part.lanes[0].min(part.lanes[1]));
    outvoted.sum::<f64>() / bins.parts().iter().map(Part::rows).sum::<f64>()
}

fn level(params: &Params) -> Option<f64> {
    (!params.flag(USE_CHI2.name)).then(|| params.number(THRESHOLD.name).unwrap_or(DEFAULT_LEVEL))
}

fn settle(options: &mut Options) -> Result<()> {
    if options.params[USE_CHI2.name] == false {
        options.params.entry(THRESHOLD.name.to_owned()).or_insert(DEFAULT_LEVEL.into());
    } else if options.params.contains_key(THRESHOLD.name) {
        let message = "`use_chi2_algorithm` sets its own levels, so `chi_merge_threshold` would do \
                       nothing; leave one of them out";
        return Err(Error::new(ErrorKind::Option, message));
    }
    Ok(())
}
