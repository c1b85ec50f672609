//! What a fit gives: the binning of one feature, and the model of a whole table.

mod binning;
mod transform;

use std::sync::{Arc, OnceLock};

pub(crate) use binning::Source;
pub use binning::{Action, Bin, Binning, Credibility, Edit, Output, Record, Reserved, Transformed};
pub use transform::TableColumn;
pub(crate) use transform::pick_columns;

use crate::data::DataType;
use crate::score::Scorer;
use crate::target::{TargetInfo, WeightType};
use crate::util::error::fail;
use crate::util::messages::nearest;
use crate::util::{Finding, Result};

/// Where the training data came from, so that later calls find the same columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The name of the target column.
    pub target: Option<String>,
    /// The name of the weight column.
    pub weights: Option<String>,
    /// Whether the fit had weights, by name or not.
    pub weighted: bool,
    /// What the weights stand for.
    pub weight_type: WeightType,
    /// The name of the period column. It is empty if the periods were no column.
    pub periods: Option<String>,
    /// The frame library of the data, if it came from Python.
    pub frame: Option<String>,
}

/// A column that was not binned.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    /// Its name.
    pub feature: String,
    /// Its type.
    pub dtype: DataType,
    /// Why it was left.
    pub finding: Finding,
}

/// One column of the training data.
#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug)]
pub struct Model {
    origin: Origin,
    features: Vec<Feature>,
    positions: foldhash::HashMap<String, usize>,
    /// The scorer of the WoE, kept so that a single row needs no allocation.
    woe_scorer: OnceLock<Scorer>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (&self.origin, &self.features) == (&other.origin, &other.features)
    }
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
        let model = Self { origin, features, positions, woe_scorer: OnceLock::new() };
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

    /// Whether a feature of this name has bins.
    pub fn contains(&self, name: &str) -> bool {
        self.positions.get(name).is_some_and(|at| self.features[*at].binning().is_some())
    }

    /// A model of these features alone, in this order.
    ///
    /// # Errors
    /// As [`Model::binning`].
    pub fn only(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        let feature = |name: &str| self.binning(name).cloned().map(Feature::Binned);
        let features = names.iter().map(|name| feature(name.as_ref())).collect::<Result<_>>()?;
        Self::new(self.origin.clone(), features)
    }

    /// The model with the features of the same names replaced, and the others added.
    pub(crate) fn replacing(&self, new: impl IntoIterator<Item = Binning>) -> Result<Self> {
        let mut features = self.features.clone();
        for feature in new.into_iter().map(|binning| Feature::Binned(Arc::new(binning))) {
            match self.positions.get(feature.name()) {
                Some(at) => features[*at] = feature,
                None => features.push(feature),
            }
        }
        Self::new(self.origin.clone(), features)
    }

    /// The target that its features were fitted to.
    pub(crate) fn target(&self) -> Result<&TargetInfo> {
        match self.binnings().next() {
            Some(binning) => Ok(binning.target()),
            None => fail!(Data, "there is no feature with bins; summary() says why each has none"),
        }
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
        let of_feature = |feature: &Feature| match feature {
            Feature::Binned(binning) => binning.warnings(),
            Feature::Skipped(it) => it.finding.warning_for(&it.feature).into_iter().collect(),
        };
        self.features.iter().flat_map(of_feature).collect()
    }
}
