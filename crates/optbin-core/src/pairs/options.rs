//! Which options a pair takes, and from where.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::model::Binning;
use crate::options::{Options, Trend};
use crate::util::error::fail;
use crate::util::{Finding, Result, Status};

/// What is asked of one pair.
pub(super) struct PairOptions<'m> {
    pub both: [&'m Binning; 2],
    pub options: Options,
    /// The shape along each column.
    pub trends: [Trend; 2],
    /// The limits of the fit that only a single column can hold.
    pub yielded: Vec<Finding>,
}

/// The options that a pair can be given for itself.
const OF_A_PAIR: [&str; 14] = [
    "min_bins",
    "max_bins",
    "bin_cutoff",
    "max_n_prebins",
    "monotonic_trend",
    "laplace_smoothing",
    "missing",
    "unseen",
    "min_count",
    "min_events",
    "min_non_events",
    "max_bin_share",
    "objective",
    "algorithm",
];

impl<'m> PairOptions<'m> {
    pub fn new(
        both: [&'m Binning; 2],
        shared: &Options,
        own: Option<&BTreeMap<String, Json>>,
    ) -> Result<Self> {
        let Options {
            min_bins,
            max_bins,
            bin_cutoff,
            laplace_smoothing,
            missing,
            unseen,
            min_count,
            ..
        } = *shared;
        let mut options = Options {
            min_bins,
            max_bins,
            bin_cutoff,
            laplace_smoothing,
            missing,
            unseen,
            min_count,
            categorical: true,
            ..Options::default()
        };
        let constraints = shared.constraints.given().into_iter();
        constraints
            .filter(|(name, _)| OF_A_PAIR.contains(name))
            .try_for_each(|(name, value)| options.set(name, value))?;
        let mut trends =
            both.map(|it| if it.is_ordered() { it.options().monotonic_trend } else { Trend::None });
        for (name, value) in own.into_iter().flatten() {
            match (name.as_str(), value.as_array().map(Vec::as_slice)) {
                ("monotonic_trend", Some([a, b])) => {
                    trends = [Trend::parse(name, a)?, Trend::parse(name, b)?]
                }
                ("monotonic_trend", _) => {
                    let trend = Trend::parse(name, value)?;
                    trends = both.map(|it| if it.is_ordered() { trend } else { Trend::None });
                }
                ("algorithm", _) if value != "auto" && value != "optimal" => {
                    fail!(Option, "only `optimal` bins a pair; leave `algorithm` out")
                }
                _ if OF_A_PAIR.contains(&name.as_str()) => options.set(name, value.clone())?,
                _ => fail!(
                    Option,
                    "`{name}` has no meaning for a pair; give it to one of its columns"
                ),
            }
        }
        let trends =
            trends.map(|trend| if trend == Trend::Auto { Trend::None } else { trend.of_woe() });
        if let Some((levels, trend)) =
            both.iter().zip(trends).find(|(it, trend)| !it.is_ordered() && *trend != Trend::None)
        {
            fail!(
                Option,
                "the levels of `{}` have no order to be {trend} in; give it \"none\", or a level_order",
                levels.feature()
            );
        }
        options.algorithm = "optimal".to_owned();
        options.check_limits()?;
        options.constraints.check_target(both[0].target().kind)?;
        let of_neighbours =
            shared.constraints.bounds().filter(|it| !OF_A_PAIR.contains(&it.limit().as_str()));
        let yielded = of_neighbours.map(|bound| {
            let note = format!("{bound} yielded: the bins of a pair have no order to compare in");
            Finding::new(Status::Yielded(bound.limit()), note)
        });
        Ok(Self { both, options, trends, yielded: yielded.collect() })
    }
}
