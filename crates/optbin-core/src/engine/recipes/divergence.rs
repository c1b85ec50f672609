//! The engines that merge by a divergence of the user's choice.

use super::{FOR_LEVELS, FOR_NUMBERS};
use crate::engine::catalogue::{Domain, Entry, Parameter, Params};
use crate::engine::stages::Divergence::{self, Jeffreys, KullbackLeibler, L1, L2, LInfinity};
use crate::engine::stages::Pick::{First, Smallest};
use crate::engine::stages::costs::{Pair, leftwards, rate_gap};
use crate::engine::stages::prebins::quantiles;
use crate::engine::stages::recipe::{levels, probed};
use crate::engine::stages::trend::{better_by, left};

const PARAMETERS: &[Parameter] = &[
    Parameter {
        name: "divergence_method",
        default: "\"l2\"",
        domain: Domain::Word(&Divergence::NAMES),
        help: "Hellinger, Kullback-Leibler, triangular, J-divergence, symmetric chi-square, \
               Jensen-Shannon, or the L1, L2 or maximum norm",
    },
    Parameter {
        name: "bin_method",
        default: "\"woe\"",
        domain: Domain::Word(&["woe", "woe1"]),
        help: "\"woe1\" reports each bin's log-odds as its WoE; the bins and the IV stay the same",
    },
];

pub const NUMERICAL: Entry = Entry {
    id: "dmiv",
    mechanism: "As bb, with a chosen divergence in place of the IV; with \"klj\" it is bb",
    advice: "To see whether the bins depend on the measure of separation",
    parameters: PARAMETERS,
    build: |params| {
        let divergence = chosen(params);
        probed(quantiles, move |bins| {
            bins.rare(First, leftwards)
                .repair(left, |bins| better_by(bins, |bins| divergence.total(bins)))
                .reduce_lowest(|scale, part| divergence.of_bin(scale, part))
        })
    },
    ..FOR_NUMBERS
};

pub const CATEGORICAL: Entry = Entry {
    id: "dmiv",
    mechanism: "Merges the two groups, neighbours or not, that a chosen divergence finds closest. \
                The three norms all compare event rates, and \"kl\" is symmetrised into \"klj\"",
    advice: NUMERICAL.advice,
    parameters: PARAMETERS,
    build: |params| {
        let divergence = chosen(params);
        let distance = move |pair: &Pair| match divergence {
            L1 | L2 | LInfinity => rate_gap(pair),
            KullbackLeibler => Jeffreys.between(pair),
            _ => divergence.between(pair),
        };
        levels(move |bins| bins.rare(Smallest, rate_gap).cap_any(distance).reduce_any(distance))
    },
    ..FOR_LEVELS
};

fn chosen(params: &Params) -> Divergence {
    params.word("divergence_method").and_then(Divergence::named).unwrap_or(L2)
}
