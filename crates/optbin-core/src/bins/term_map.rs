//! The maps of terms, each of which reads one column or two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BinMap, UnseenRows};
use crate::util::Result;

/// How a row finds its slot in one term. A new kind of term is a new variant here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TermMap {
    /// By one column.
    Single(Arc<BinMap>),
    /// By two columns together.
    Pair(Arc<PairMap>),
}

/// A grid of the slots of two maps, each cell of which belongs to one slot of a term.
#[derive(Debug, Serialize, Deserialize)]
pub struct PairMap {
    /// The maps of the two columns.
    pub axes: [Arc<BinMap>; 2],
    /// The term's slot for each slot of the first axis, and within that for each of the second.
    pub cells: Vec<u32>,
    /// The label of each of the term's slots.
    pub labels: Vec<String>,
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
            Self::Pair(pair) => {
                pair.cells[on_axis(0) * (pair.axes[1].unseen_slot() + 1) + on_axis(1)] as usize
            }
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
