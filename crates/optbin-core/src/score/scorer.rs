//! Named terms, each a table of values on a map, given alone or summed.

use serde::{Deserialize, Serialize};

use super::Ranks;
use crate::bins::{TermMap, TermMaps};
use crate::util::choices;

choices! {
    /// What a scorer's numbers stand for.
    ValueType {
        /// Themselves.
        #[default]
        Float = "float",
        /// Whole numbers, such as rounded points.
        Whole = "whole",
        /// The ids of bins, with -1 for an unseen value.
        Index = "index",
        /// The same ids, to be shown as the labels of the term's map.
        Label = "label",
        /// Keys, of which a row's largest are its reasons.
        Reasons = "reasons",
    }
}

choices! {
    /// What is made of a sum.
    Link {
        /// Nothing.
        #[default]
        Identity = "identity",
        /// The sum is log-odds, and the result their probability.
        Logistic = "logistic",
    }
}

/// A table of values on a map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    /// The name of its output column.
    pub name: String,
    /// A value for each slot.
    pub values: Vec<f64>,
}

/// One output that adds the terms up, from the first to the last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Total {
    /// The name of its column.
    pub name: String,
    /// What the sum starts from.
    pub base: f64,
    /// What is made of the sum.
    pub link: Link,
    /// If there are any, the output is the number of them that the sum has reached.
    pub steps: Option<Vec<f64>>,
    /// What each such number stands for, if it is shown as a label.
    pub labels: Vec<String>,
}

impl Total {
    /// A sum with no steps.
    pub(crate) fn new(name: &str, base: f64, link: Link) -> Self {
        Self { name: name.to_owned(), base, link, steps: None, labels: Vec::new() }
    }
}

/// What a model or a card gives for each row: a column per term, or their [`Total`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scorer {
    pub(super) maps: TermMaps,
    pub(super) terms: Vec<Term>,
    pub(super) total: Option<Total>,
    pub(super) ranks: Option<Ranks>,
    pub(super) value_type: ValueType,
}

impl Scorer {
    /// A scorer of these terms.
    ///
    /// # Panics
    /// If a term lacks a value for a slot of its map.
    pub fn new(
        terms: impl IntoIterator<Item = (TermMap, Term)>,
        total: Option<Total>,
        value_type: ValueType,
    ) -> Self {
        let (maps, terms): (Vec<TermMap>, Vec<Term>) = terms.into_iter().unzip();
        let fits = |(map, term): (&TermMap, &Term)| map.slots() == term.values.len();
        assert!(maps.iter().zip(&terms).all(fits), "each term has a value per slot");
        Self { maps: maps.into_iter().collect(), terms, total, ranks: None, value_type }
    }

    /// The columns that it reads, in the order in which it takes them.
    pub fn features(&self) -> &[String] {
        self.maps.features()
    }

    /// The maps of its terms.
    pub fn maps(&self) -> &TermMaps {
        &self.maps
    }

    /// Each term, with its map.
    pub fn terms(&self) -> impl Iterator<Item = (&TermMap, &Term)> {
        self.maps.terms().iter().zip(&self.terms)
    }

    /// How the terms are added up, if they are.
    pub fn total(&self) -> Option<&Total> {
        self.total.as_ref()
    }

    /// What its numbers stand for.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The names of its output columns.
    pub fn names(&self) -> Vec<&str> {
        match (&self.total, &self.ranks) {
            (Some(total), _) => vec![&total.name],
            (_, Some(ranks)) => ranks.names.iter().map(String::as_str).collect(),
            _ => self.terms.iter().map(|term| term.name.as_str()).collect(),
        }
    }

    /// A scorer for each output column, for query engines whose expressions give one column each.
    pub fn split(&self) -> Vec<Self> {
        let alone = |(map, term): (&TermMap, &Term)| {
            Self::new([(map.clone(), term.clone())], None, self.value_type)
        };
        if self.total.is_some() || self.ranks.is_some() {
            vec![self.clone()]
        } else {
            self.terms().map(alone).collect()
        }
    }

    /// The labels of an output column that gives their positions.
    pub fn labels(&self, output: usize) -> &[String] {
        match (&self.total, &self.ranks) {
            (Some(total), _) => &total.labels,
            (_, Some(ranks)) => &ranks.texts,
            _ => self.maps.terms()[output].labels(),
        }
    }

    /// The position, among those, of what such a column gives.
    pub fn label_at(&self, output: usize, id: f64) -> usize {
        if id < 0.0 { self.terms[output].values.len() - 1 } else { id as usize }
    }
}
