//! The maps of terms, each of which reads one column or two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BinKind, BinMap, PairMap, UnseenRows};
use crate::util::Result;

/// How a row finds its slot in one term. A new kind of term is a new variant here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TermMap {
    /// By one column.
    Single(Arc<BinMap>),
    /// By two columns together.
    Pair(Arc<PairMap>),
}

impl From<Arc<BinMap>> for TermMap {
    fn from(map: Arc<BinMap>) -> Self {
        Self::Single(map)
    }
}

impl From<PairMap> for TermMap {
    fn from(map: PairMap) -> Self {
        Self::Pair(Arc::new(map))
    }
}

impl TermMap {
    /// The map of each column that it reads.
    pub fn axes(&self) -> &[Arc<BinMap>] {
        match self {
            Self::Single(map) => std::slice::from_ref(map),
            Self::Pair(pair) => &pair.axes,
        }
    }

    /// The label of each slot.
    pub fn labels(&self) -> &[String] {
        match self {
            Self::Single(map) => map.labels(),
            Self::Pair(pair) => &pair.labels,
        }
    }

    /// What a slot holds.
    pub fn kind_of(&self, slot: usize) -> BinKind {
        match self {
            Self::Single(map) => map.kind_of(slot),
            Self::Pair(pair) => pair.kinds[slot],
        }
    }

    /// The number of slots.
    pub fn slots(&self) -> usize {
        match self {
            Self::Single(map) => map.unseen_slot() + 1,
            Self::Pair(pair) => pair.labels.len(),
        }
    }

    /// A row's slot, given its slot on each axis.
    #[inline]
    pub fn slot(&self, on_axis: impl Fn(usize) -> usize) -> usize {
        match self {
            Self::Single(_) => on_axis(0),
            Self::Pair(pair) => pair.slot([on_axis(0), on_axis(1)]),
        }
    }
}

/// The maps of several terms, with the columns that they read between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TermMaps {
    terms: Vec<TermMap>,
    features: Vec<String>,
    /// For each axis of each term, the position of its column in `features`.
    positions: Vec<Vec<usize>>,
}

impl FromIterator<TermMap> for TermMaps {
    fn from_iter<I: IntoIterator<Item = TermMap>>(terms: I) -> Self {
        let terms: Vec<TermMap> = terms.into_iter().collect();
        let (mut features, mut known) = (Vec::new(), foldhash::HashMap::default());
        let mut positions = Vec::with_capacity(terms.len());
        for term in &terms {
            let names = term.axes().iter().map(|axis| axis.feature());
            let position = |name| {
                *known.entry(name).or_insert_with(|| {
                    features.push(String::from(name));
                    features.len() - 1
                })
            };
            positions.push(names.map(position).collect());
        }
        Self { terms, features, positions }
    }
}

impl TermMaps {
    /// The map of each term.
    pub fn terms(&self) -> &[TermMap] {
        &self.terms
    }

    /// The columns that the terms read, each once and in the order of first use.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// Each axis of a term, with the position of its column among the features.
    pub fn axes(&self, term: usize) -> impl Iterator<Item = (&BinMap, usize)> {
        self.terms[term].axes().iter().map(|axis| &**axis).zip(self.positions[term].iter().copied())
    }

    /// Refuses rows among which was a value of another type that means none of the fit's.
    pub(crate) fn refuse_misfits(&self, unseen: &UnseenRows) -> Result<()> {
        let mut found = unseen.0.iter();
        found.try_for_each(|((term, axis), values)| {
            self.terms[*term].axes()[*axis].refuse_misfit(values)
        })
    }

    /// A warning for each column that held unseen values.
    ///
    /// # Errors
    /// If a map refuses such values.
    pub(crate) fn warnings(&self, unseen: &UnseenRows) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for ((term, axis), values) in &unseen.0 {
            let warning = self.terms[*term].axes()[*axis].warning(values)?;
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
        }
        Ok(warnings)
    }
}
