//! The binnings of a whole table.

mod file;
mod plan;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use file::{FORMAT_VERSION, Saved, read_file, write_file};
pub use plan::{Plan, Request};

use crate::error::fail;
use crate::target::WeightType;
use crate::wording::nearest;
use crate::{Binning, DataType, Finding, Result};

/// Where the training data came from, so that later calls find the same columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Origin {
    /// The name of the target column.
    pub target: Option<String>,
    /// The name of the weight column.
    pub weights: Option<String>,
    /// Whether the fit had weights, by name or not.
    pub weighted: bool,
    /// What the weights stand for.
    pub weight_type: WeightType,
    /// The name of the period column.
    pub periods: Option<String>,
    /// The frame library of the data, if it came from Python.
    pub frame: Option<String>,
}

/// A column that was not binned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skipped {
    /// Its name.
    pub feature: String,
    /// Its type.
    pub dtype: DataType,
    /// Why it was left.
    pub finding: Finding,
}

/// One column of the training data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// A column with bins.
    Binned(Arc<Binning>),
    /// A column without.
    Skipped(Skipped),
}

impl Feature {
    /// The column's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Binned(binning) => binning.feature(),
            Self::Skipped(skipped) => &skipped.feature,
        }
    }

    /// The bins, if there are any.
    pub fn binning(&self) -> Option<&Arc<Binning>> {
        match self {
            Self::Binned(binning) => Some(binning),
            Self::Skipped(_) => None,
        }
    }
}

/// The binnings of a table's features, in the table's order. It never changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    origin: Origin,
    features: Vec<Feature>,
    positions: foldhash::HashMap<String, usize>,
}

impl Model {
    /// A model of the given features.
    ///
    /// # Errors
    /// If two share a name, or were fitted to different targets.
    pub fn new(origin: Origin, features: Vec<Feature>) -> Result<Self> {
        let mut positions = foldhash::HashMap::default();
        for (at, feature) in features.iter().enumerate() {
            if positions.insert(feature.name().to_owned(), at).is_some() {
                fail!(Data, "two columns are named `{}`; rename or drop one", feature.name());
            }
        }
        let model = Self { origin, features, positions };
        let differs = |pair: &(&Arc<Binning>, &Arc<Binning>)| pair.0.target() != pair.1.target();
        if let Some((a, b)) = model.binnings().zip(model.binnings().skip(1)).find(differs) {
            fail!(Data, "`{}` and `{}` were fitted to different targets", a.feature(), b.feature());
        }
        Ok(model)
    }

    /// Where the training data came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Every column of the fit, binned or skipped.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The binned columns.
    pub fn binnings(&self) -> impl Iterator<Item = &Arc<Binning>> + Clone {
        self.features.iter().filter_map(Feature::binning)
    }

    /// One feature's bins.
    ///
    /// # Errors
    /// If the model has no such feature, or skipped it.
    pub fn binning(&self, name: &str) -> Result<&Arc<Binning>> {
        match self.positions.get(name).map(|at| &self.features[*at]) {
            Some(Feature::Binned(binning)) => Ok(binning),
            Some(Feature::Skipped(skipped)) => {
                fail!(Data, "the feature `{name}` has no bins: {}", skipped.finding.note)
            }
            None => fail!(
                Data,
                "the model has no feature `{name}`{}",
                nearest(name, self.features.iter().map(Feature::name))
            ),
        }
    }

    /// What the user should be warned of after the fit.
    pub fn warnings(&self) -> Vec<String> {
        let of_feature = |feature: &Feature| -> Vec<String> {
            let warning = |finding: &Finding| {
                finding.warn.then(|| format!("column `{}`: {}", feature.name(), finding.note))
            };
            match feature {
                Feature::Binned(binning) => binning.findings().filter_map(warning).collect(),
                Feature::Skipped(skipped) => warning(&skipped.finding).into_iter().collect(),
            }
        };
        self.features.iter().flat_map(of_feature).collect()
    }
}
