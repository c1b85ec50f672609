//! The engine's own parameters. All are unset by default.

use crate::catalogue::{Domain, Parameter};

const fn optional(name: &'static str, domain: Domain, help: &'static str) -> Parameter {
    Parameter { name, default: "null", domain, help }
}

const ANY_COUNT: Domain = Domain::Within(0.0, f64::INFINITY);
const MIN_EVENTS: Parameter =
    optional("min_events", ANY_COUNT, "The fewest events in a regular bin.");
const MIN_NON_EVENTS: Parameter =
    optional("min_non_events", ANY_COUNT, "The fewest non-events in a regular bin.");
const MAX_BIN_SHARE: Parameter = optional(
    "max_bin_share",
    Domain::Within(0.0, 1.0),
    "The largest share of all rows in a regular bin.",
);
const MIN_WOE_GAP: Parameter =
    optional("min_woe_gap", ANY_COUNT, "The least difference in WoE between neighbours.");
const MAX_P_VALUE: Parameter = optional(
    "max_p_value",
    Domain::Between(0.0, 1.0),
    "The largest two-sided p-value of the difference between neighbours.",
);
const OBJECTIVE: Parameter = optional(
    "objective",
    Domain::Word(&["deviation", "variance"]),
    "For a continuous target: maximise the bins' summed distance from the overall mean (the default), or the variance that they explain.",
);

pub(super) const NUMERICAL: &[Parameter] = &[
    MIN_EVENTS,
    MIN_NON_EVENTS,
    MAX_BIN_SHARE,
    MIN_WOE_GAP,
    MAX_P_VALUE,
    OBJECTIVE,
    optional("keep_cuts", Domain::Values, "Cuts that the bins must have."),
    optional("cut_step", Domain::Between(0.0, f64::INFINITY), "Cut only at multiples of this."),
    optional("allowed_cuts", Domain::Values, "Cut only at these values."),
];

pub(super) const CATEGORICAL: &[Parameter] = &[
    MIN_EVENTS,
    MIN_NON_EVENTS,
    MAX_BIN_SHARE,
    MIN_WOE_GAP,
    MAX_P_VALUE,
    OBJECTIVE,
    optional(
        "level_order",
        Domain::Values,
        "Every level in order: only neighbours are grouped, and the trend applies.",
    ),
];
