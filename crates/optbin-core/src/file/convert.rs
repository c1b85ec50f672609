//! Between the types of the file and those in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::{FORMAT, Saved, VERSION, format};
use crate::bins::{Axis, Rule};
use crate::data::TimeUnit;
use crate::data::{DataType, Value};
use crate::model::{
    Action, Binning, Credibility, Edit, Feature, Model, Origin, Record, Reserved, Skipped,
};
use crate::options::{Constraints, Missing, Options, Special, Trend, Unseen};
use crate::scorecard::{
    Baseline, CardAction, CardEdit, CardParts, CardTerm, Distribution, DropReason, Dropped,
    Estimate, Grade, JointFit, JointTerm, Method, Profile, ReasonRules, Regression, Scaling,
    Scorecard, SelectionRules, ShapePoint, Step, Stepwise, WrongSign,
};
use crate::stats::{Counts, Discrimination};
use crate::target::{TargetInfo, TargetKind, WeightType};
use crate::util::error::fail;
use crate::util::{Finding, Result, Status};

pub(super) fn write(model: &Model, card: Option<&CardParts>) -> String {
    let document = format::Document {
        format: FORMAT.to_owned(),
        version: VERSION,
        origin: model.origin().store(),
        features: model.features().iter().map(Stored::store).collect(),
        scorecard: card.map(Stored::store),
    };
    serde_json::to_string(&document).expect("every key is text")
}

pub(super) fn read(document: format::Document<format::Card>) -> Result<Saved> {
    with_card(read_model(document.origin, document.features)?, document.scorecard)
}

pub(super) fn read_model(origin: format::Origin, features: Vec<format::Feature>) -> Result<Model> {
    Model::new(Stored::restore(origin)?, Stored::restore(features)?)
}

pub(super) fn with_card(model: Model, card: Option<format::Card>) -> Result<Saved> {
    Ok(match card {
        Some(card) => Saved::Scorecard(Box::new(Scorecard::new(model, Stored::restore(card)?)?)),
        None => Saved::Model(model),
    })
}

/// A type in memory that has a counterpart `F` in the file.
trait Stored<F>: Sized {
    fn store(&self) -> F;
    fn restore(stored: F) -> Result<Self>;
}

impl<F, T: Stored<F>> Stored<Vec<F>> for Vec<T> {
    fn store(&self) -> Vec<F> {
        self.iter().map(T::store).collect()
    }

    fn restore(stored: Vec<F>) -> Result<Self> {
        stored.into_iter().map(T::restore).collect()
    }
}

impl<F, T: Stored<F>> Stored<Option<F>> for Option<T> {
    fn store(&self) -> Option<F> {
        self.as_ref().map(T::store)
    }

    fn restore(stored: Option<F>) -> Result<Self> {
        stored.map(T::restore).transpose()
    }
}

impl<F, T: Stored<F>> Stored<[F; 2]> for Arc<[T; 2]> {
    fn store(&self) -> [F; 2] {
        self.each_ref().map(T::store)
    }

    fn restore([first, second]: [F; 2]) -> Result<Self> {
        Ok(Self::new([T::restore(first)?, T::restore(second)?]))
    }
}

/// Types that the file holds as they are.
macro_rules! as_they_are {
    ($($type:ty),*) => {$(
        impl Stored<Self> for $type {
            fn store(&self) -> Self {
                self.clone()
            }

            fn restore(stored: Self) -> Result<Self> {
                Ok(stored)
            }
        }
    )*};
}
as_they_are!(bool, usize, f64, String, Value, [f64; 2], (String, String), (String, String, f64), BTreeMap<String, Json>);

/// A float that may be infinite, which JSON's numbers can't be.
impl Stored<Value> for f64 {
    fn store(&self) -> Value {
        Value::Float(*self)
    }

    fn restore(stored: Value) -> Result<Self> {
        stored.as_f64().map_or_else(|| fail!(Data, "{} is not a number", stored.quoted()), Ok)
    }
}

impl Stored<String> for Baseline {
    fn store(&self) -> String {
        self.to_string()
    }

    fn restore(word: String) -> Result<Self> {
        word.parse()
    }
}

/// Choices, which the file holds as their words.
macro_rules! as_words {
    ($($type:ty),*) => {$(
        impl Stored<String> for $type {
            fn store(&self) -> String {
                self.to_string()
            }

            fn restore(word: String) -> Result<Self> {
                Self::parse(stringify!($type), &word.into())
            }
        }
    )*};
}
as_words!(
    Action, CardAction, DropReason, Missing, Stepwise, TargetKind, TimeUnit, Trend, Unseen,
    WeightType, WrongSign
);

/// Structs whose fields have the same names in the file.
macro_rules! field_by_field {
    ($($type:ident: $stored:ident { $($field:ident),* })*) => {$(
        impl Stored<format::$stored> for $type {
            fn store(&self) -> format::$stored {
                format::$stored { $($field: self.$field.store()),* }
            }

            fn restore(stored: format::$stored) -> Result<Self> {
                Ok(Self { $($field: Stored::restore(stored.$field)?),* })
            }
        }
    )*};
}

field_by_field! {
    Origin: Origin { target, weights, weighted, weight_type, periods, frame }
    Record: Binned { feature, dtype, target, options, rule, closed_left, axes, periods, regular, reserved, credibility, woe, woe_is_fixed, findings, edits }
    TargetInfo: Target { kind, classes, centre }
    Options: Options {
        algorithm, min_bins, max_bins, bin_cutoff, max_n_prebins, monotonic_trend, laplace_smoothing,
        categorical, special_values, missing, unseen, min_count, credibility, constraints, params
    }
    Special: Special { name, values, missing }
    Credibility: Credibility { counts, p_value }
    ReasonRules: Reasons { baseline, codes, exclude }
    Counts: Counts { lanes, squares, periods }
    Axis: Axis { feature, dtype, rule, specials, seen, trend, closed_left }
    Reserved: Reserved { special, counts, into }
    Finding: Finding { status, note, warn }
    Edit: Edit { action, change, reason, iv_before, iv_after, trend, breaks }
    CardParts: Card { origin, scaling, intercept, calibration, base, terms, method, keep, steps, reasons, dropped, development, profile, correlations, grades, edits }
    Profile: Profile { edges, bands, log_odds }
    Grade: Grade { name, max_pd, bound }
    CardEdit: CardEdit { action, feature, change, reason, gini_before, gini_after }
    Step: Step { feature, enters, nats }
    JointFit: Joint { recut, max_features, cluster, sample, terms }
    JointTerm: JointTerm { deviations, likelihood_lost, gini_lost, vif, shape }
    ShapePoint: ShapePoint { bin, weight, log_odds }
    Scaling: Scaling { points, odds, pdo, whole_points, higher_is_riskier, base_points }
    CardTerm: Term { feature, log_odds, points, counts, shift, overridden }
    SelectionRules: Selection { wrong_sign, stepwise, p_value, max_features }
    Estimate: Estimate { coefficient, std_error, vif }
    Dropped: Dropped { feature, reason, note }
}

impl Stored<format::Feature> for Feature {
    fn store(&self) -> format::Feature {
        match self {
            Self::Binned(binning) => format::Feature::Binned(Box::new(binning.record().store())),
            Self::Skipped(Skipped { feature, dtype, finding }) => format::Feature::Skipped {
                feature: feature.clone(),
                dtype: dtype.store(),
                finding: finding.store(),
            },
        }
    }

    fn restore(stored: format::Feature) -> Result<Self> {
        Ok(match stored {
            format::Feature::Binned(binned) => {
                Self::Binned(Arc::new(Binning::from_record(Stored::restore(*binned)?)?))
            }
            format::Feature::Skipped { feature, dtype, finding } => Self::Skipped(Skipped {
                feature,
                dtype: Stored::restore(dtype)?,
                finding: Stored::restore(finding)?,
            }),
        })
    }
}

impl Stored<format::DataType> for DataType {
    fn store(&self) -> format::DataType {
        use format::DataType as F;
        match self {
            Self::Float => F::Float,
            Self::Float32 => F::Float32,
            Self::Int => F::Int,
            Self::Uint => F::Uint,
            Self::Date => F::Date,
            Self::Timestamp(unit, zone) => F::Timestamp(unit.store(), zone.clone()),
            Self::Duration(unit) => F::Duration(unit.store()),
            Self::Time(unit) => F::Time(unit.store()),
            Self::Text => F::Text,
            Self::Bool => F::Bool,
            Self::Null => F::Null,
            Self::Other(name) => F::Other(name.clone()),
        }
    }

    fn restore(stored: format::DataType) -> Result<Self> {
        use format::DataType as F;
        Ok(match stored {
            F::Float => Self::Float,
            F::Float32 => Self::Float32,
            F::Int => Self::Int,
            F::Uint => Self::Uint,
            F::Date => Self::Date,
            F::Timestamp(unit, zone) => Self::Timestamp(Stored::restore(unit)?, zone),
            F::Duration(unit) => Self::Duration(Stored::restore(unit)?),
            F::Time(unit) => Self::Time(Stored::restore(unit)?),
            F::Text => Self::Text,
            F::Bool => Self::Bool,
            F::Null => Self::Null,
            F::Other(name) => Self::Other(name),
        })
    }
}

impl Stored<format::Rule> for Arc<Rule> {
    fn store(&self) -> format::Rule {
        match &**self {
            Rule::Cuts(cuts) => format::Rule::Cuts(cuts.clone()),
            Rule::Groups(groups) => format::Rule::Groups(groups.clone()),
        }
    }

    fn restore(stored: format::Rule) -> Result<Self> {
        Ok(Self::new(match stored {
            format::Rule::Cuts(cuts) => Rule::Cuts(cuts),
            format::Rule::Groups(groups) => Rule::Groups(groups),
        }))
    }
}

impl Stored<BTreeMap<String, Json>> for Constraints {
    fn store(&self) -> BTreeMap<String, Json> {
        self.given().into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn restore(stored: BTreeMap<String, Json>) -> Result<Self> {
        let mut constraints = Self::default();
        stored.into_iter().try_for_each(|(name, value)| constraints.set(&name, value))?;
        Ok(constraints)
    }
}

impl Stored<Option<String>> for Status {
    fn store(&self) -> Option<String> {
        (*self != Self::Ok).then(|| self.to_string())
    }

    fn restore(stored: Option<String>) -> Result<Self> {
        Ok(stored.as_deref().map_or(Self::Ok, Self::from))
    }
}

impl Stored<format::Method> for Method {
    fn store(&self) -> format::Method {
        let Regression { selection, intercept, slopes, cluster } = match self {
            Self::Woe(regression) => regression,
            Self::Imported => return format::Method::Imported,
            Self::Joint(joint) => return format::Method::Joint(joint.store()),
        };
        format::Method::Woe {
            selection: selection.store(),
            intercept: intercept.store(),
            slopes: slopes.store(),
            cluster: cluster.clone(),
        }
    }

    fn restore(stored: format::Method) -> Result<Self> {
        Ok(match stored {
            format::Method::Imported => Self::Imported,
            format::Method::Joint(joint) => Self::Joint(Stored::restore(joint)?),
            format::Method::Woe { selection, intercept, slopes, cluster } => {
                Self::Woe(Regression {
                    selection: Stored::restore(selection)?,
                    intercept: Stored::restore(intercept)?,
                    slopes: Stored::restore(slopes)?,
                    cluster,
                })
            }
        })
    }
}

impl Stored<format::Development> for Distribution {
    fn store(&self) -> format::Development {
        let Self {
            rows,
            event_rows,
            discrimination,
            gini_error,
            brier,
            scores,
            counts,
            events,
            expected,
        } = self.clone();
        let (gini, ks) = discrimination.map(|it| (it.gini, it.ks)).unzip();
        format::Development {
            rows,
            event_rows,
            gini,
            gini_error,
            ks,
            brier,
            scores,
            counts,
            events,
            expected,
        }
    }

    fn restore(stored: format::Development) -> Result<Self> {
        let format::Development {
            rows,
            event_rows,
            gini,
            gini_error,
            ks,
            brier,
            scores,
            counts,
            events,
            expected,
        } = stored;
        let discrimination = gini.zip(ks).map(|(gini, ks)| Discrimination { gini, ks });
        Ok(Self {
            rows,
            event_rows,
            discrimination,
            gini_error,
            brier,
            scores,
            counts,
            events,
            expected,
        })
    }
}
