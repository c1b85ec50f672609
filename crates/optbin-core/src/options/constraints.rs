//! What a user may demand of the bins beyond the shared limits.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Domain, Parameter};
use crate::data::{DataType, Kind, Value};
use crate::stats::{Measure, critical_z};
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{Limit, Result, choices};

choices! {
    /// What `optimal` maximises. The first two are for a continuous target, and the rest for a binary one.
    Objective {
        /// The bins' summed distance from the overall mean.
        #[default]
        Deviation = "deviation",
        /// The variance that the bins explain.
        Variance = "variance",
        /// The information value.
        Iv = "iv",
        /// The Jensen–Shannon divergence between events and non-events.
        JensenShannon = "js",
        /// Their squared Hellinger distance.
        Hellinger = "hellinger",
        /// Their triangular discrimination.
        Triangular = "triangular",
        /// The log-likelihood of the rows.
        Likelihood = "likelihood",
    }
}

impl Objective {
    /// Refuses an objective that is for another kind of target.
    fn check(self, target: TargetKind) -> Result<()> {
        let (own, choices) = match target {
            TargetKind::Binary => (
                !matches!(self, Self::Deviation | Self::Variance),
                "iv, js, hellinger, triangular or likelihood",
            ),
            TargetKind::Continuous => {
                (matches!(self, Self::Deviation | Self::Variance), "deviation or variance")
            }
            TargetKind::Multiclass => (self == Self::Iv, "iv"),
        };
        if !own {
            fail!(
                Option,
                "`objective` can't be \"{self}\" for a {target} target; choose {choices}"
            );
        }
        Ok(())
    }
}

/// Declares each constraint once: as a typed field, and under its name for [`Constraints::set`].
macro_rules! constraints {
    ($($name:ident: $type:ty, $domain:expr, $help:literal;)*) => {
        /// Demands on one feature's bins. All are unset by default.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Constraints {
            $(#[doc = $help] pub $name: Option<$type>,)*
        }

        impl Constraints {
            pub(crate) const ALL: &[Parameter] = &[
                $(Parameter { name: stringify!($name), default: "null", domain: $domain, help: $help },)*
            ];

            /// The name and value of each one that is set.
            #[doc(hidden)]
            pub fn given(&self) -> Vec<(&'static str, Json)> {
                let mut given = Vec::new();
                $(given.extend(self.$name.as_ref().map(|value| (stringify!($name), json!(value))));)*
                given
            }

            /// Sets one by its name, or with a null unsets it.
            pub(crate) fn set(&mut self, name: &str, value: Json) -> Result<()> {
                if let (Some(parameter), false) = (Self::parameter(name), value.is_null()) {
                    parameter.check(&value)?;
                }
                match name {
                    $(stringify!($name) => self.$name = <$type>::deserialize(value).ok(),)*
                    _ => fail!(Option, "there is no constraint `{name}`"),
                }
                Ok(())
            }
        }
    };
}

const ANY_COUNT: Domain = Domain::Within(0.0, f64::INFINITY);

constraints! {
    min_events: f64, ANY_COUNT, "The fewest events in a regular bin.";
    min_non_events: f64, ANY_COUNT, "The fewest non-events in a regular bin.";
    max_bin_share: f64, Domain::Within(0.0, 1.0), "The largest share of all rows in a regular bin.";
    min_woe_gap: f64, ANY_COUNT, "The least difference in WoE between neighbours.";
    max_p_value: f64, Domain::Between(0.0, 1.0),
        "The largest two-sided p-value of the difference between neighbours.";
    objective: Objective, Domain::Word(&["iv", "js", "hellinger", "triangular", "likelihood", "deviation", "variance"]),
        "What to maximise. The default is the IV, or for a continuous target the bins' summed deviation from the overall mean.";
    strict: bool, Domain::Flag,
        "With `stable_by`: the trend and the size limits hold in every period, with no allowance for noise.";
    keep_cuts: Vec<Value>, Domain::Values, "Cuts that the bins must have.";
    cut_step: f64, Domain::Between(0.0, f64::INFINITY), "Cut only at multiples of this.";
    allowed_cuts: Vec<Value>, Domain::Values, "Cut only at these values.";
    level_order: Vec<Value>, Domain::Values,
        "Every level in order: only neighbours are grouped, and the trend applies.";
}

impl Constraints {
    pub(crate) fn parameter(name: &str) -> Option<&'static Parameter> {
        Self::ALL.iter().find(|parameter| parameter.name == name)
    }

    pub(crate) fn has(name: &str) -> bool {
        Self::parameter(name).is_some()
    }

    /// The constraints that have a meaning for one kind of feature.
    pub(crate) fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Parameter> + Clone {
        Self::ALL.iter().filter(move |parameter| match Limit::from_word(parameter.name) {
            Some(Limit::KeepCuts | Limit::CutStep | Limit::AllowedCuts) => kind == Kind::Numerical,
            Some(Limit::LevelOrder) => kind == Kind::Categorical,
            _ => true,
        })
    }

    /// Whether a column of this type can hold the cuts that one constraint gives.
    pub(crate) fn suits(&self, name: &str, dtype: &DataType) -> bool {
        let takes = |cuts: &Option<Vec<Value>>| cuts.iter().flatten().all(|cut| dtype.takes(cut));
        match Limit::from_word(name) {
            Some(Limit::CutStep) => dtype.is_number(),
            Some(Limit::KeepCuts) => takes(&self.keep_cuts),
            Some(Limit::AllowedCuts) => takes(&self.allowed_cuts),
            _ => true,
        }
    }

    /// Refuses those that have no meaning for this kind of target.
    pub(crate) fn check_target(&self, target: TargetKind) -> Result<()> {
        let counts_events =
            |bound: &Bound| matches!(bound, Bound::MinEvents(_) | Bound::MinNonEvents(_));
        if let Some(bound) =
            self.bounds().find(counts_events).filter(|_| target == TargetKind::Continuous)
        {
            fail!(
                Option,
                "`{}` has no meaning for a continuous target; use `bin_cutoff`",
                bound.limit()
            );
        }
        self.objective.map_or(Ok(()), |objective| objective.check(target))
    }

    /// Every cut and level that they name.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        [&self.keep_cuts, &self.allowed_cuts, &self.level_order].into_iter().flatten().flatten()
    }

    /// The bounds that are set. Where they can't all be met, the last yields first.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = Bound> + use<> {
        let bounds = [
            self.min_events.map(Bound::MinEvents),
            self.min_non_events.map(Bound::MinNonEvents),
            self.min_woe_gap.map(Bound::MinWoeGap),
            self.max_p_value.map(|p| Bound::MaxPValue { p, z: critical_z(p) }),
            self.max_bin_share.map(Bound::MaxBinShare),
        ];
        bounds.into_iter().flatten()
    }

    /// If cuts are restricted to round values, the function that gives the first from a value on.
    pub(crate) fn round_cuts(&self) -> Option<impl Fn(&Value) -> Option<Value> + use<>> {
        let (step, mut listed) = (self.cut_step, self.allowed_cuts.clone());
        listed.iter_mut().for_each(|cuts| cuts.sort());
        (step.is_some() || listed.is_some()).then_some(move |from: &Value| match &listed {
            Some(cuts) => cuts.get(cuts.partition_point(|cut| cut < from)).cloned(),
            None => multiple_from(from.as_f64()?, step?).map(Value::Float),
        })
    }
}

/// The first multiple of `step` from `x` on, as the decimal that it is meant to be.
pub(crate) fn multiple_from(x: f64, step: f64) -> Option<f64> {
    let decimal = |count: f64| match count * step {
        product if step.fract() == 0.0 => Some(product),
        product => format!("{product:.14e}").parse().ok(),
    };
    let count = (x / step).round();
    [count, count + 1.0]
        .into_iter()
        .filter_map(decimal)
        .find(|multiple| *multiple >= x && multiple.is_finite())
        .map(|multiple| multiple + 0.0)
}

/// What rounding may take from a figure that meets its limit exactly.
pub(super) const SLACK: f64 = 1.0 - 1e-12;

/// A bound on a figure of each bin, or of each two neighbours. The search for bins and the check
/// of edited ones both ask it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bound {
    MinEvents(f64),
    MinNonEvents(f64),
    MaxBinShare(f64),
    MinWoeGap(f64),
    MaxPValue { p: f64, z: f64 },
}

impl Bound {
    pub fn limit(self) -> Limit {
        match self {
            Self::MinEvents(_) => Limit::MinEvents,
            Self::MinNonEvents(_) => Limit::MinNonEvents,
            Self::MaxBinShare(_) => Limit::MaxBinShare,
            Self::MinWoeGap(_) => Limit::MinWoeGap,
            Self::MaxPValue { .. } => Limit::MaxPValue,
        }
    }

    /// Whether it is about two neighbours, and not about each bin.
    pub fn tests_neighbours(self) -> bool {
        matches!(self, Self::MinWoeGap(_) | Self::MaxPValue { .. })
    }

    /// The figure by which a bin breaks the bound, if it does. `lane` gives the bin's lanes.
    /// With several classes, each must have its events and non-events.
    #[inline]
    pub fn broken_by_bin(self, measure: &Measure, lane: impl Fn(usize) -> f64) -> Option<f64> {
        let sides = (0..measure.outputs()).map(|output| measure.real_sides(&lane, output));
        match self {
            Self::MinEvents(least) => {
                sides.map(|it| it.0).reduce(f64::min).filter(|x| *x < least * SLACK)
            }
            Self::MinNonEvents(least) => {
                sides.map(|it| it.1).reduce(f64::min).filter(|x| *x < least * SLACK)
            }
            Self::MaxBinShare(most) => {
                Some(measure.rows_by(&lane) / measure.rows(measure.totals()))
                    .filter(|x| x * SLACK > most)
            }
            Self::MinWoeGap(_) | Self::MaxPValue { .. } => None,
        }
    }

    /// The figure by which two neighbours break the bound, if they do. `gap` is the difference of
    /// their WoE, and `z` the largest test statistic of any class.
    #[inline]
    pub fn broken_by_neighbours(self, gap: impl Fn() -> f64, z: impl Fn() -> f64) -> Option<f64> {
        match self {
            Self::MinWoeGap(least) => Some(gap().abs()).filter(|gap| *gap < least * SLACK),
            Self::MaxPValue { z: least, .. } => Some(z()).filter(|z| *z < least * SLACK),
            Self::MinEvents(_) | Self::MinNonEvents(_) | Self::MaxBinShare(_) => None,
        }
    }
}

/// Shows the bound as the user wrote it.
impl std::fmt::Display for Bound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::MinEvents(value)
        | Self::MinNonEvents(value)
        | Self::MaxBinShare(value)
        | Self::MinWoeGap(value)
        | Self::MaxPValue { p: value, .. }) = self;
        write!(f, "{}={value}", self.limit())
    }
}
