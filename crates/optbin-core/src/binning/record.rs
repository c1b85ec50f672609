//! The facts that define a binning, as a model file holds them, and their checks.

use serde::{Deserialize, Serialize};

use crate::error::fail;
use crate::limits::MAX_CLASSES;
use crate::options::choices;
use crate::summary::Counts;
use crate::target::{TargetInfo, TargetKind};
use crate::{DataType, Kind, Options, Result, Trend, Value};

/// Something that the user should know of a feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    /// A word for the `status` column, if the feature is not plainly "ok".
    pub status: Option<String>,
    /// What happened, for the `note` column.
    pub note: String,
    /// Whether the data may not be what the user believes, so that a warning is due.
    pub warn: bool,
}

impl Finding {
    /// A finding that sets the status.
    pub fn new(status: &str, note: impl Into<String>) -> Self {
        Self { status: Some(status.to_owned()), ..Self::note(note) }
    }

    /// A finding that leaves the status alone.
    pub fn note(note: impl Into<String>) -> Self {
        Self { status: None, note: note.into(), warn: false }
    }

    /// The same finding, with a warning.
    #[must_use]
    pub fn warning(self) -> Self {
        Self { warn: true, ..self }
    }
}

/// How regular values find their bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Ascending inner cuts.
    Cuts(Vec<Value>),
    /// The levels of each bin.
    Groups(Vec<Vec<Value>>),
}

/// The missing rows, or those of one group of special values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reserved {
    /// The position in `special_values`, or `None` for the missing rows.
    pub special: Option<usize>,
    /// The rows.
    pub counts: Counts,
    /// The regular bin that the rows have been moved into.
    pub into: Option<usize>,
}

choices! {
    /// The kind of an [`Edit`].
    Action {
        /// Other cuts or groups.
        #[default]
        Rebin = "rebin",
        /// Bins joined.
        Merge = "merge",
        /// A bin cut in two.
        Split = "split",
        /// Missing or special values put into a bin, or taken out.
        Move = "move",
        /// The same bins, counted on other rows.
        Refit = "refit",
        /// Cuts or groups that no engine chose.
        Given = "given",
    }
}

/// One change by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// Its kind.
    pub action: Action,
    /// What it did, in words.
    pub change: String,
    /// Why, in the user's words.
    pub reason: Option<String>,
    /// The IV before it, if there were bins.
    pub iv_before: Option<f64>,
    /// The IV after it.
    pub iv_after: f64,
    /// The shape that it was checked against.
    pub trend: Option<Trend>,
    /// Each limit that the bins did not meet after it.
    pub breaks: Vec<String>,
}

/// All that defines a [`Binning`](super::Binning).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// The name of the feature.
    pub feature: String,
    /// The type of its column.
    pub dtype: DataType,
    /// The target.
    pub target: TargetInfo,
    /// Every setting as resolved.
    pub options: Options,
    /// How regular values find their bin.
    pub rule: Rule,
    /// The regular rows of each regular bin. There are none if no row was regular.
    pub regular: Vec<Counts>,
    /// Special groups in their order, then the missing rows. What is not listed is unseen.
    pub reserved: Vec<Reserved>,
    /// The WoE of every bin, so that a model scores alike wherever logarithms round otherwise.
    /// If empty, it is computed.
    pub woe: Vec<Vec<f64>>,
    /// What the fit found.
    pub findings: Vec<Finding>,
    /// The changes by hand since, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

impl Record {
    /// Refuses a record under which some value would have no bin, or two.
    pub(super) fn check(&self) -> Result<()> {
        self.options.check(&self.dtype)?;
        let classes = match self.target.kind {
            TargetKind::Binary => 2..=2,
            TargetKind::Multiclass => 2..=MAX_CLASSES,
            TargetKind::Continuous => 0..=0,
        };
        if !classes.contains(&self.target.classes.len()) {
            fail!(
                Data,
                "a {} target can't have {} classes",
                self.target.kind,
                self.target.classes.len()
            );
        }
        self.check_rule()?;
        let position =
            |entry: &Reserved| entry.special.unwrap_or(self.options.special_values.len());
        let known = |entry: &Reserved| {
            entry.special.is_none_or(|at| at < self.options.special_values.len())
                && entry.into.is_none_or(|bin| bin < self.regular.len())
        };
        if !self.reserved.iter().all(known)
            || !self.reserved.is_sorted_by(|a, b| position(a) < position(b))
        {
            fail!(
                Data,
                "the missing and special bins are repeated, out of order or point to nothing"
            );
        }
        let sound = |counts: &Counts| {
            counts.lanes.len() == self.target.lanes()
                && counts.lanes[..self.target.weight_lanes()]
                    .iter()
                    .chain([&counts.squares])
                    .all(|count| *count >= 0.0)
        };
        if !self.regular.iter().chain(self.reserved.iter().map(|entry| &entry.counts)).all(sound) {
            fail!(Data, "a bin's counts are negative or don't suit the target");
        }
        Ok(())
    }

    fn check_rule(&self) -> Result<()> {
        let (kind, bins, values): (_, _, Vec<&Value>) = match &self.rule {
            Rule::Cuts(cuts) if cuts.is_empty() && self.regular.is_empty() => {
                (Kind::Numerical, 0, Vec::new())
            }
            Rule::Cuts(cuts) => (Kind::Numerical, cuts.len() + 1, cuts.iter().collect()),
            Rule::Groups(groups) => {
                (Kind::Categorical, groups.len(), groups.iter().flatten().collect())
            }
        };
        if kind != self.options.kind(&self.dtype) || bins != self.regular.len() {
            fail!(
                Data,
                "there are counts for {} bins, which don't suit the {bins} {kind} bins",
                self.regular.len()
            );
        }
        if let Some(value) = values.iter().find(|value| !self.dtype.takes(value)) {
            fail!(Type, "{} is not a value of a column of type {}", value.quoted(), self.dtype);
        }
        if let Rule::Groups(groups) = &self.rule {
            if let Some(at) = groups.iter().position(Vec::is_empty) {
                fail!(Data, "group {at} has no level; remove it");
            }
            let specials = self.options.special_values.iter().flat_map(|special| &special.values);
            let mut seen =
                foldhash::HashSet::with_capacity_and_hasher(values.len(), Default::default());
            if let Some(level) =
                values.into_iter().chain(specials).find(|level| !seen.insert(*level))
            {
                fail!(Data, "the level {} is in two bins; keep it in one", level.quoted());
            }
        } else if let Some(pair) = values.windows(2).find(|pair| pair[0] >= pair[1]) {
            let fault = if pair[0] == pair[1] { "repeated" } else { "not in ascending order" };
            fail!(
                Data,
                "the cuts {} and {} are {fault}; give each once, in ascending order",
                pair[0],
                pair[1]
            );
        }
        Ok(())
    }
}
