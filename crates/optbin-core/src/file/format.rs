//! The types of format 2, which `docs/file-format.md` describes.
//!
//! A released format never changes. What a later release adds to it must be a field with a default,
//! or a new variant. Choices are kept as their words, and values in the form of [`Value::to_json`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::data::Value;

/// Declares types of the file. A field that they lack is an error, since it may change a score.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}
pub(super) use stored;

stored! {
    pub struct Document<C> {
        pub format: String,
        pub version: u64,
        pub origin: Origin,
        pub features: Vec<Feature>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub scorecard: Option<C>,
    }

    pub struct Origin {
        pub target: Option<String>,
        pub weights: Option<String>,
        pub weighted: bool,
        pub weight_type: String,
        pub periods: Option<String>,
        pub frame: Option<String>,
    }

    pub enum Feature {
        Binned(Box<Binned>),
        Skipped { feature: String, dtype: DataType, finding: Finding },
    }

    pub struct Binned {
        pub feature: String,
        pub dtype: DataType,
        pub target: Target,
        pub options: Options,
        pub rule: Rule,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub closed_left: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub axes: Option<[Axis; 2]>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub periods: Vec<Value>,
        pub regular: Vec<Counts>,
        pub reserved: Vec<Reserved>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub credibility: Option<Credibility>,
        pub woe: Vec<Vec<f64>>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub woe_is_fixed: bool,
        pub findings: Vec<Finding>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub edits: Vec<Edit>,
    }

    pub struct Axis {
        pub feature: String,
        pub dtype: DataType,
        pub rule: Rule,
        pub specials: Vec<Special>,
        pub seen: Vec<bool>,
        pub trend: String,
        pub closed_left: bool,
    }

    pub enum DataType {
        Float,
        Float32,
        Int,
        Uint,
        Date,
        Timestamp(String, Option<String>),
        Duration(String),
        Time(String),
        Text,
        Bool,
        Null,
        Other(String),
    }

    pub struct Target {
        pub kind: String,
        pub classes: Vec<Value>,
        pub centre: f64,
    }

    pub struct Options {
        pub algorithm: String,
        pub min_bins: usize,
        pub max_bins: usize,
        pub bin_cutoff: Option<f64>,
        pub max_n_prebins: Option<usize>,
        pub monotonic_trend: String,
        pub laplace_smoothing: f64,
        pub categorical: bool,
        pub special_values: Vec<Special>,
        pub missing: String,
        pub unseen: String,
        pub min_count: usize,
        pub credibility: bool,
        pub constraints: BTreeMap<String, Json>,
        pub params: BTreeMap<String, Json>,
    }

    pub struct Special {
        pub name: Option<String>,
        pub values: Vec<Value>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub missing: bool,
    }

    pub enum Rule {
        Cuts(Vec<Value>),
        Groups(Vec<Vec<Value>>),
    }

    pub struct Counts {
        pub lanes: Vec<f64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub squares: Vec<f64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub periods: Vec<f64>,
    }

    pub struct Credibility {
        pub counts: Vec<Counts>,
        pub p_value: f64,
    }

    pub struct Reserved {
        pub special: Option<usize>,
        pub counts: Counts,
        pub into: Option<usize>,
    }

    pub struct Finding {
        pub status: Option<String>,
        pub note: String,
        pub warn: bool,
    }

    pub struct Edit {
        pub action: String,
        pub change: String,
        pub reason: Option<String>,
        pub iv_before: Option<f64>,
        pub iv_after: f64,
        pub trend: Option<String>,
        pub breaks: Vec<String>,
    }

    pub struct Card {
        pub origin: Origin,
        pub scaling: Scaling,
        pub intercept: f64,
        #[serde(default)]
        pub calibration: f64,
        #[serde(default)]
        pub base: f64,
        pub terms: Vec<Term>,
        pub method: Method,
        pub keep: Vec<String>,
        pub steps: Vec<Step>,
        pub reasons: Reasons,
        pub dropped: Vec<Dropped>,
        pub development: Development,
        #[serde(default)]
        pub profile: Option<Profile>,
        #[serde(default)]
        pub correlations: Vec<(String, String, f64)>,
        #[serde(default)]
        pub grades: Vec<Grade>,
        #[serde(default)]
        pub edits: Vec<CardEdit>,
    }

    pub struct Profile {
        pub edges: Vec<f64>,
        pub bands: Vec<Vec<[f64; 2]>>,
        pub log_odds: Vec<[f64; 2]>,
    }

    pub struct Grade {
        pub name: String,
        pub max_pd: f64,
        pub bound: Value,
    }

    pub struct CardEdit {
        pub action: String,
        pub feature: Option<String>,
        pub change: String,
        pub reason: Option<String>,
        pub gini_before: Option<f64>,
        pub gini_after: Option<f64>,
    }

    pub struct Scaling {
        pub points: f64,
        pub odds: f64,
        pub pdo: f64,
        pub whole_points: bool,
        #[serde(default)]
        pub higher_is_riskier: bool,
        #[serde(default)]
        pub base_points: bool,
    }

    pub struct Term {
        pub feature: String,
        pub log_odds: Vec<f64>,
        pub points: Vec<f64>,
        pub counts: Vec<Counts>,
        #[serde(default)]
        pub shift: f64,
        #[serde(default)]
        pub overridden: Vec<usize>,
    }

    pub struct Reasons {
        pub baseline: String,
        #[serde(default)]
        pub codes: Vec<(String, String)>,
        #[serde(default)]
        pub exclude: Vec<String>,
    }

    pub enum Method {
        Woe { selection: Selection, intercept: Estimate, slopes: Vec<Estimate>, cluster: Option<String> },
        Joint(Joint),
        Imported,
    }

    pub struct Step {
        pub feature: String,
        pub enters: bool,
        pub nats: f64,
    }

    pub struct Joint {
        pub recut: bool,
        pub max_features: Option<usize>,
        pub cluster: Option<String>,
        pub sample: Option<usize>,
        pub terms: Vec<JointTerm>,
    }

    pub struct JointTerm {
        pub deviations: Vec<Option<f64>>,
        pub likelihood_lost: f64,
        pub gini_lost: f64,
        pub vif: f64,
        pub shape: Vec<ShapePoint>,
    }

    pub struct ShapePoint {
        pub bin: usize,
        pub weight: f64,
        pub log_odds: f64,
    }

    pub struct Selection {
        pub wrong_sign: String,
        pub stepwise: Option<String>,
        pub p_value: Option<f64>,
        pub max_features: Option<usize>,
    }

    pub struct Estimate {
        pub coefficient: f64,
        pub std_error: f64,
        pub vif: Option<f64>,
    }

    pub struct Dropped {
        pub feature: String,
        pub reason: String,
        pub note: String,
    }

    pub struct Development {
        pub rows: f64,
        pub event_rows: Option<f64>,
        pub gini: Option<f64>,
        pub gini_error: Option<f64>,
        pub ks: Option<f64>,
        pub brier: Option<f64>,
        pub scores: Vec<f64>,
        pub counts: Vec<f64>,
        pub events: Vec<f64>,
        pub expected: Vec<f64>,
    }
}
