//! What a scorecard holds, and the checks that it holds together.

use super::{CardEdit, Distribution, Grade, JointFit, Profile, ReasonRules, Regression, Scaling};
use crate::model::{Binning, Model, Origin};
use crate::score::Scorer;
use crate::stats::Counts;
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::{Result, choices};

/// One feature of a card.
#[derive(Clone, Debug, PartialEq)]
pub struct CardTerm {
    /// Its name in the model.
    pub feature: String,
    /// What each slot adds to the log-odds of the event: each bin, and then an unseen value.
    pub log_odds: Vec<f64>,
    /// The points of each slot, which follow from the log-odds and the scaling.
    pub points: Vec<f64>,
    /// The rows of the card's own fit in each slot.
    pub counts: Vec<Counts>,
    /// The points that calibration has added to each slot.
    pub shift: f64,
    /// The slots whose points were set by hand.
    pub overridden: Vec<usize>,
}

impl CardTerm {
    /// A term as it is fitted or read.
    pub(super) fn new(
        feature: &str,
        log_odds: Vec<f64>,
        points: Vec<f64>,
        counts: Vec<Counts>,
    ) -> Self {
        let counts = counts.into_iter().map(|it| Counts { periods: Vec::new(), ..it }).collect();
        Self {
            feature: feature.to_owned(),
            log_odds,
            points,
            counts,
            shift: 0.0,
            overridden: Vec::new(),
        }
    }

    /// Whether it knows how many rows each slot has, which an imported one may not.
    pub(super) fn is_counted(&self) -> bool {
        self.shares().all(f64::is_finite)
    }

    /// Each slot's share of the development sample.
    pub(super) fn shares(&self) -> impl Iterator<Item = f64> {
        let weight = |counts: &Counts| counts.events() + counts.non_events();
        let total: f64 = self.counts.iter().map(weight).sum();
        self.counts.iter().map(move |counts| weight(counts) / total)
    }

    /// The development sample's mean of a value per slot.
    pub(super) fn mean(&self, values: &[f64]) -> f64 {
        self.shares().zip(values).map(|(share, value)| share * value).sum()
    }
}

/// How a card's log-odds were found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// By a logistic regression on each feature's WoE.
    Woe(Regression),
    /// By fitting all cuts and points together.
    Joint(JointFit),
    /// From a table of points.
    Imported,
}

choices! {
    /// Why a binned feature is not on a card.
    DropReason {
        /// It was not among the candidates.
        #[default]
        NotChosen = "not_chosen",
        /// Every row has the same WoE.
        Constant = "constant",
        /// Its WoE follows from that of earlier features.
        Duplicate = "duplicate",
        /// It sets apart rows of one class only.
        Separation = "separation",
        /// Its riskier bins would get more points.
        WrongSign = "wrong_sign",
        /// It fails its test.
        NotSignificant = "not_significant",
        /// The card is full.
        MaxFeatures = "max_features",
        /// It would enter, but it or another feature would then have to leave.
        Unstable = "unstable",
    }
}

/// A binned feature that is not on the card.
#[derive(Clone, Debug, PartialEq)]
pub struct Dropped {
    /// Its name.
    pub feature: String,
    /// Why.
    pub reason: DropReason,
    /// The details.
    pub note: String,
}

impl Dropped {
    /// The first few features with their notes, for a message.
    pub(super) fn listed<'d>(mut dropped: impl Iterator<Item = &'d Self>) -> String {
        let notes = dropped.by_ref().take(5).map(|it| format!("`{}`: {}", it.feature, it.note));
        let shown = notes.collect::<Vec<_>>().join("; ");
        match dropped.count() {
            0 => shown,
            rest => format!("{shown}; and {rest} more"),
        }
    }
}

/// A feature's entering or leaving while a card's features were chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its name.
    pub feature: String,
    /// Whether it entered.
    pub enters: bool,
    /// About how much the log-likelihood rose.
    pub nats: f64,
}

/// All that a [`Scorecard`] adds to its model.
#[derive(Clone, Debug, PartialEq)]
pub struct CardParts {
    /// Where the rows of its fit came from.
    pub origin: Origin,
    /// The scale of the score.
    pub scaling: Scaling,
    /// The log-odds of the event before any term is added.
    pub intercept: f64,
    /// What calibration has added to those.
    pub calibration: f64,
    /// The points that every score starts from.
    pub base: f64,
    /// The features, in the order in which their points are added.
    pub terms: Vec<CardTerm>,
    /// How the log-odds were found.
    pub method: Method,
    /// The features that had to be on it.
    pub keep: Vec<String>,
    /// How its features were chosen, if that went step by step.
    pub steps: Vec<Step>,
    /// How reasons are ranked.
    pub reasons: ReasonRules,
    /// The other binned features.
    pub dropped: Vec<Dropped>,
    /// The scores of the rows of its fit.
    pub development: Distribution,
    /// How each bin's rows are spread over those scores.
    pub profile: Option<Profile>,
    /// The strongest correlations between the log-odds of two terms, on those rows.
    pub correlations: Vec<(String, String, f64)>,
    /// Its rating scale, from the safest grade on.
    pub grades: Vec<Grade>,
    /// The changes since its fit, the oldest first.
    pub edits: Vec<CardEdit>,
}

/// Points for each bin of some of a model's features, which add up to a score.
///
/// ```no_run
/// use optbin_core::Scorecard;
///
/// let card = Scorecard::load("card.json")?;
/// assert!(card.features().eq(["age", "housing"]));
/// let score = card.score_row([41.into(), "rent".into()])?;
/// # Ok::<(), optbin_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scorecard {
    model: Model,
    parts: CardParts,
    /// The scorers of the score and of the probability, kept so that a row needs no allocation.
    pub(super) totals: [Scorer; 2],
}

impl PartialEq for Scorecard {
    fn eq(&self, other: &Self) -> bool {
        (&self.model, &self.parts) == (&other.model, &other.parts)
    }
}

impl Scorecard {
    /// Checks the parts against each other and against the model.
    pub(crate) fn new(model: Model, parts: CardParts) -> Result<Self> {
        parts.check(&model)?;
        let is_unknown =
            parts.method == Method::Imported && parts.development == Distribution::default();
        if !(is_unknown || parts.development.is_sound())
            || parts.profile.as_ref().is_some_and(|it| !it.suits(&parts.terms))
        {
            fail!(Data, "the development sample's counts can't be right");
        }
        let totals = super::scoring::totals(&model, &parts);
        Ok(Self { model, parts, totals })
    }

    /// The bins, also of the features that were dropped.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The scaling, each bin's log-odds and points, and how they were found.
    pub fn parts(&self) -> &CardParts {
        &self.parts
    }

    /// The columns that scoring takes, in order.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.totals[0].features().iter().map(String::as_str)
    }

    /// Each term, with its bins.
    pub fn terms(&self) -> impl Iterator<Item = (&Binning, &CardTerm)> {
        self.parts.terms_in(&self.model)
    }
}

/// Whether a stored figure is the computed one. Logarithms round otherwise on other machines.
pub(super) fn agrees(stored: f64, computed: f64) -> bool {
    (stored - computed).abs() <= 1e-9 * computed.abs().max(1.0)
}

impl CardParts {
    /// The parts of a card that has no history yet.
    pub(super) fn new(
        origin: Origin,
        scaling: Scaling,
        intercept: f64,
        base: f64,
        terms: Vec<CardTerm>,
        method: Method,
    ) -> Self {
        let (keep, steps, reasons, dropped, development, profile, correlations, grades, edits) =
            Default::default();
        Self {
            origin,
            scaling,
            intercept,
            calibration: 0.0,
            base,
            terms,
            method,
            keep,
            steps,
            reasons,
            dropped,
            development,
            profile,
            correlations,
            grades,
            edits,
        }
    }

    /// The points that one term would give these log-odds, before any rounding.
    pub(super) fn exact_points(&self, term: &CardTerm, log_odds: &[f64]) -> Result<Vec<f64>> {
        let exact = self.scaling.exact_points(self.intercept, self.terms.len(), log_odds);
        Ok(exact
            .map_err(|error| error.in_column(&term.feature))?
            .into_iter()
            .map(|x| x + term.shift)
            .collect())
    }

    /// The least and the greatest score that any row can have.
    pub fn score_range(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|pick| {
            self.terms
                .iter()
                .filter_map(|term| term.points.iter().copied().reduce(pick))
                .fold(self.base, |sum, x| sum + x)
        })
    }

    pub(super) fn terms_in<'c>(
        &'c self,
        model: &'c Model,
    ) -> impl Iterator<Item = (&'c Binning, &'c CardTerm)> {
        self.terms.iter().filter_map(|term| Some((&**model.binning(&term.feature).ok()?, term)))
    }

    fn check(&self, model: &Model) -> Result<()> {
        self.scaling.check()?;
        let kept = self.terms.iter().map(|term| term.feature.as_str());
        let mut listed: Vec<_> = kept.chain(self.dropped.iter().map(|it| &*it.feature)).collect();
        let mut binned: Vec<_> = model.binnings().map(|binning| binning.feature()).collect();
        listed.sort_unstable();
        binned.sort_unstable();
        if listed != binned || self.terms.is_empty() {
            fail!(Data, "a card needs a feature, and must keep or drop each binned one, once");
        }
        if model.target()?.kind != TargetKind::Binary {
            fail!(Target, "a scorecard needs a binary target");
        }
        for (binning, term) in self.terms_in(model) {
            let exact = self.exact_points(term, &term.log_odds)?;
            let follows = |(points, exact): (&f64, &f64)| match self.scaling.whole_points {
                true => points.fract() == 0.0 && (points - exact).abs() < 1.0,
                false => agrees(*points, *exact),
            };
            let slots = binning.bins().len() + 1;
            let is_weight = |x: &f64| (0.0..1e300).contains(x);
            let is_sound = |it: &Counts| it.lanes.len() == 2 && it.lanes.iter().all(is_weight);
            if term.counts.len() != slots
                || !term.counts.iter().all(is_sound)
                || !(term.is_counted() || self.method == Method::Imported)
                || term.overridden.iter().any(|slot| *slot >= slots)
            {
                fail!(Data, "the counts of `{}` don't suit its bins", term.feature);
            }
            if [exact.len(), term.points.len()] != [slots; 2]
                || !term.points.iter().zip(&exact).all(follows)
            {
                fail!(Data, "the points of `{}` are not what its log-odds give", term.feature);
            }
        }
        let shared = if self.scaling.base_points {
            self.scaling.offset()
        } else {
            self.scaling.factor() * self.intercept
        };
        let added = self.base + self.terms.iter().map(|term| term.shift).sum::<f64>();
        let wanted = shared - self.scaling.factor() * (self.intercept + self.calibration);
        let is_near = if self.scaling.whole_points {
            self.base.fract() == 0.0 && (added - wanted).abs() < 1.001
        } else {
            (added - wanted).abs() < 1e-6
        };
        if !is_near {
            fail!(Data, "the base points are not what the intercept and its calibration give");
        }
        super::grades::check(&self.grades, &self.scaling)?;
        self.reasons.check(self, model)?;
        match &self.method {
            Method::Imported => Ok(()),
            Method::Woe(regression) => regression.check(self.terms_in(model)),
            Method::Joint(joint) => joint.check(&self.terms),
        }
    }
}
