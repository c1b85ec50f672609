//! The cuts or groups that define a feature's regular bins.

use serde::{Deserialize, Serialize};

use crate::data::{DataType, Kind, Value};
use crate::options::Special;
use crate::util::Result;
use crate::util::error::fail;

/// How regular values find their bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// Ascending inner cuts. Intervals are closed on the right.
    Cuts(Vec<Value>),
    /// The levels of each bin.
    Groups(Vec<Vec<Value>>),
}

impl Rule {
    /// Whether it cuts or groups.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Cuts(_) => Kind::Numerical,
            Self::Groups(_) => Kind::Categorical,
        }
    }

    /// The number of bins that it makes.
    pub(crate) fn bins(&self) -> usize {
        match self {
            Self::Cuts(cuts) => cuts.len() + 1,
            Self::Groups(groups) => groups.len(),
        }
    }

    pub(crate) fn cuts(&self) -> &[Value] {
        if let Self::Cuts(cuts) = self { cuts } else { &[] }
    }

    pub(crate) fn groups(&self) -> &[Vec<Value>] {
        if let Self::Groups(groups) = self { groups } else { &[] }
    }

    /// Refuses a rule under which some value would have two bins.
    pub(crate) fn check(&self, dtype: &DataType, specials: &[Special]) -> Result<()> {
        let levels = || self.groups().iter().flatten();
        if let Some(value) = self.cuts().iter().chain(levels()).find(|value| !dtype.takes(value)) {
            fail!(Type, "{} is not a value of a column of type {dtype}", value.quoted());
        }
        if let Some(at) = self.groups().iter().position(Vec::is_empty) {
            fail!(Data, "group {at} has no level; remove it");
        }
        let specials = specials.iter().flat_map(|special| &special.values);
        let mut seen =
            foldhash::HashSet::with_capacity_and_hasher(levels().count(), Default::default());
        if let Some(level) = levels().chain(specials).find(|level| !seen.insert(*level)) {
            fail!(Data, "the level {} is in two bins; keep it in one", level.quoted());
        }
        if let Some([a, b]) = self.cuts().array_windows().find(|[a, b]| a >= b) {
            let fault = if a == b { "repeated" } else { "not in ascending order" };
            fail!(Data, "the cuts {a} and {b} are {fault}; give each once, in ascending order");
        }
        Ok(())
    }
}
