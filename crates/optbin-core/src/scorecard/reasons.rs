//! Which features cost each row most.

use super::{CardParts, CardTerm, Scorecard};
use crate::model::{Binning, TableColumn, pick_columns};
use crate::score::{Reason, Scorer, Term, ValueType};
use crate::util::{Result, choices};

choices! {
    /// The points from which a feature's loss is measured.
    Baseline {
        /// Its mean points in the development sample.
        #[default]
        Mean = "mean",
        /// Those of its best bin.
        Best = "best",
    }
}

/// How a card ranks its reasons.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReasonRules {
    /// The points from which a feature's loss is measured.
    pub baseline: Baseline,
}

impl Baseline {
    fn points(self, binning: &Binning, term: &CardTerm) -> f64 {
        match self {
            Self::Mean => term.mean(&term.points),
            Self::Best => {
                term.points[..binning.bins().len()].iter().copied().fold(f64::MIN, f64::max)
            }
        }
    }
}

impl Scorecard {
    /// The same card, with other rules for its reasons.
    ///
    /// # Errors
    /// If the card does not hold together.
    pub fn with_reasons(&self, reasons: ReasonRules) -> Result<Self> {
        Self::new(self.model().clone(), CardParts { reasons, ..self.parts().clone() })
    }

    /// The `top` features that cost each row most against their [`Baseline`], rank by rank.
    ///
    /// # Errors
    /// As [`Model::transform`](crate::Model::transform).
    pub fn reasons(
        &self,
        columns: &[impl TableColumn],
        top: usize,
    ) -> Result<(Vec<Reason>, Vec<String>)> {
        let losses = self.terms().map(|(binning, term)| {
            let baseline = self.parts().reasons.baseline.points(binning, term);
            let values = term.points.iter().map(|points| baseline - points).collect();
            (binning.term_map(), Term { name: term.feature.clone(), values })
        });
        let losses = Scorer::new(losses, None, ValueType::Float);
        losses.largest(&pick_columns(columns, losses.features())?, top)
    }
}
