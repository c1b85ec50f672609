//! Which features cost each row most.

use super::deploy::{CardAction, CardEdit};
use super::{CardParts, CardTerm, Scorecard};
use crate::data::Scalar;
use crate::model::{Binning, Model, TableColumn, pick_columns};
use crate::score::{Reason, Scorer, Term};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::{all_of, counted, nearest};

/// The points from which a feature's loss is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Baseline {
    /// Its mean points in the development sample.
    #[default]
    Mean,
    /// Those of its safest bin.
    Best,
    /// Its mean points among the development rows that just pass this cut-off.
    Cutoff(f64),
}

impl std::fmt::Display for Baseline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Mean => f.write_str("mean"),
            Self::Best => f.write_str("best"),
            Self::Cutoff(score) => write!(f, "{score}"),
        }
    }
}

impl std::str::FromStr for Baseline {
    type Err = crate::util::Error;

    fn from_str(word: &str) -> Result<Self> {
        match (word, word.parse::<f64>()) {
            ("mean", _) => Ok(Self::Mean),
            ("best", _) => Ok(Self::Best),
            (_, Ok(score)) if score.is_finite() => Ok(Self::Cutoff(score)),
            _ => fail!(
                Option,
                "`baseline` can't be {word:?}; choose one of mean, best, or a cut-off score"
            ),
        }
    }
}

/// How a card ranks its reasons.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReasonRules {
    /// The points from which a feature's loss is measured.
    pub baseline: Baseline,
    /// The text of some features, in place of their names. Those that share one add up their losses.
    pub codes: Vec<(String, String)>,
    /// Features that are never a reason. A column here also excludes its pairs.
    pub exclude: Vec<String>,
}

impl ReasonRules {
    /// The text of a term's reason, unless it is excluded.
    pub fn text<'r>(&'r self, binning: &'r Binning) -> Option<&'r str> {
        let name = binning.feature();
        let is_excluded =
            binning.columns().chain([name]).any(|own| self.exclude.iter().any(|it| it == own));
        (!is_excluded)
            .then(|| self.codes.iter().find(|(own, _)| own == name).map_or(name, |(_, text)| text))
    }

    pub(super) fn check(&self, parts: &CardParts, model: &Model) -> Result<()> {
        let known = || {
            model
                .features()
                .iter()
                .map(|it| it.name())
                .chain(model.binnings().flat_map(|it| it.columns()))
        };
        for name in self.codes.iter().map(|(name, _)| name).chain(&self.exclude) {
            if known().all(|own| own != name) {
                fail!(Option, "the card has no feature `{name}`{}", nearest(name, known()));
            }
        }
        if let Some((name, _)) = self.codes.iter().find(|(_, text)| text.is_empty()) {
            fail!(
                Option,
                "the reason text of `{name}` is empty; write one, or list it in exclude="
            );
        }
        if parts.terms_in(model).all(|(binning, _)| self.text(binning).is_none()) {
            fail!(Option, "`exclude` leaves no feature to be a reason; take one out of it");
        }
        parts.baselines(model).map(drop)
    }
}

impl CardParts {
    /// The points of each term from which its loss is measured.
    pub(super) fn baselines(&self, model: &Model) -> Result<Vec<f64>> {
        let best = |(binning, term): (&Binning, &CardTerm)| {
            let sign = self.scaling.sign();
            sign * term.points[..binning.bins().len()]
                .iter()
                .fold(f64::MIN, |best, x| best.max(sign * x))
        };
        match (self.reasons.baseline, &self.profile) {
            (Baseline::Best, _) => Ok(self.terms_in(model).map(best).collect()),
            (Baseline::Mean, _) if self.terms.iter().all(CardTerm::is_counted) => {
                Ok(self.terms.iter().map(|it| it.mean(&it.points)).collect())
            }
            (Baseline::Cutoff(score), Some(profile)) => profile.mean_points_past(score, self),
            (baseline, _) => fail!(
                Option,
                "the baseline {baseline} needs the card's development rows, which it lacks; choose \"best\", or pass data= to from_points()"
            ),
        }
    }
}

impl Scorecard {
    /// The same card, with other rules for its reasons.
    ///
    /// # Errors
    /// If they name an unknown feature, exclude all, or need development rows that the card lacks.
    pub fn with_reasons(&self, reasons: ReasonRules, reason: Option<&str>) -> Result<Self> {
        let mut change = format!("measured reasons from the baseline {}", reasons.baseline);
        change.extend(
            (!reasons.codes.is_empty())
                .then(|| format!(", with texts for {}", counted(reasons.codes.len(), "feature"))),
        );
        change.extend(
            (!reasons.exclude.is_empty())
                .then(|| format!(", excluding {}", all_of(&reasons.exclude))),
        );
        self.edited(
            CardParts { reasons, ..self.parts().clone() },
            CardEdit::new(CardAction::Reasons, change, reason),
        )
    }

    /// The points of each term from which its loss is measured.
    ///
    /// # Errors
    /// Never, for a card that was made or loaded.
    pub fn baselines(&self) -> Result<Vec<f64>> {
        self.parts().baselines(self.model())
    }

    pub(super) fn reason_scorer(&self, top: usize) -> Result<Scorer> {
        let (sign, rules) = (self.parts().scaling.sign(), &self.parts().reasons);
        let losses = self.terms().zip(self.baselines()?).map(|((binning, term), baseline)| {
            let values = term.points.iter().map(|points| sign * (baseline - points)).collect();
            (binning.term_map(), Term { name: term.feature.clone(), values })
        });
        let texts: Vec<_> = self.terms().map(|(binning, _)| rules.text(binning)).collect();
        Ok(Scorer::of_reasons(losses.collect(), &texts, top))
    }

    /// Each reason's text once, in the order of the terms. [`Reason::codes`] are positions in it.
    pub fn reason_texts(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        self.terms()
            .filter_map(|(binning, _)| self.parts().reasons.text(binning))
            .filter(|text| seen.insert(*text))
            .collect()
    }

    /// The `top` reasons that cost each row most against their [`Baseline`], rank by rank.
    ///
    /// # Errors
    /// As [`Model::transform`].
    pub fn reasons(
        &self,
        columns: &[impl TableColumn],
        top: usize,
    ) -> Result<(Vec<Reason>, Vec<String>)> {
        let scorer = self.reason_scorer(top)?;
        scorer.reasons(&pick_columns(columns, scorer.features())?)
    }

    /// The texts of one row's `top` reasons, each with the points that it cost.
    ///
    /// # Errors
    /// As [`Binning::slot`].
    pub fn reasons_row<'a>(
        &self,
        values: impl AsRef<[Scalar<'a>]>,
        top: usize,
    ) -> Result<Vec<(String, f64)>> {
        let (scorer, mut keys) = (self.reason_scorer(top)?, vec![0.0; self.parts().terms.len()]);
        scorer.evaluate_row(values.as_ref(), &mut keys, |_, _| ())?;
        let found = scorer.ranks().into_iter().flat_map(|ranks| ranks.of_row(&keys));
        Ok(found.map(|(text, lost)| (text.to_owned(), lost)).collect())
    }
}
