//! From a model and its rows to a scorecard.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::joint::{self, JointOptions};
use super::regression::{self, SelectionRules};
use super::rounding::round_points;
use super::{CardParts, CardTerm, DropReason, Dropped, Method, Scaling, Scorecard, Step};
use crate::count::{CodedTable, Recount, Table};
use crate::model::{Binning, Model};
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::MAX_CANDIDATES;
use crate::util::messages::rounded_to;

/// The correlations between terms that a card remembers.
const CORRELATIONS: usize = 20;

/// What the user asks of a card.
#[derive(Clone, Debug, Default)]
pub struct CardOptions {
    /// The scale of the score.
    pub scaling: Scaling,
    /// The least and the greatest score, which then decide the scale's `points` and `pdo`.
    pub score_range: Option<[f64; 2]>,
    /// The candidates. `None` is every feature that has bins.
    pub features: Option<Vec<String>>,
    /// Those of them that must be on the card.
    pub keep: Vec<String>,
    /// How to choose among them. A joint fit takes only `max_features`.
    pub selection: SelectionRules,
    /// How to fit cuts and points together. `None` is a regression on the model's WoE.
    pub joint: Option<JointOptions>,
}

/// The log-odds that some method has found.
pub(super) struct Fitted {
    pub intercept: f64,
    /// The name of each feature that is kept, and what each of its slots adds.
    pub terms: Vec<(String, Vec<f64>)>,
    /// The sums of products of a column of ones and the terms.
    pub products: DMatrix<f64>,
    /// Those that have other bins than in the model.
    pub rebinned: Vec<Binning>,
    pub method: Method,
    pub dropped: Vec<Dropped>,
    pub steps: Vec<Step>,
    pub warnings: Vec<String>,
}

impl Scorecard {
    /// Fits a regression on a model's WoE, or cuts and log-odds together, and scales that to points.
    /// Also gives the warnings that are due, such as of features that were dropped unasked.
    ///
    /// # Errors
    /// If an option is out of range, the target is not binary, the features separate it perfectly,
    /// or no feature is left.
    pub fn fit(model: &Model, table: &Table, options: &CardOptions) -> Result<(Self, Vec<String>)> {
        let candidates = candidates(model, options.features.as_deref())?;
        let (scaling, rules) = (options.scaling, options.selection.checked()?);
        options.check(model, &candidates, table)?;
        scaling.check()?;
        if table.target().is_none() {
            fail!(Target, "a scorecard needs a target with rows of both classes");
        }
        let coded = CodedTable::like(table, model, model.origin())?;
        let Fitted { intercept, terms, products, rebinned, method, dropped, steps, warnings } =
            match &options.joint {
                Some(how) => joint::fit(model, &candidates, &coded, options, how)?,
                None => regression::fit(&candidates, &coded, rules, &options.keep)?,
            };
        if let Some(lost) = dropped.iter().find(|it| options.keep.contains(&it.feature)) {
            fail!(Data, "`{}` can't be kept: {}. Take it out of keep=", lost.feature, lost.note);
        }
        let model = &model.replacing(rebinned)?;
        let map = |(feature, _): &(String, _)| Ok(model.binning(feature)?.term_map());
        let recount =
            Recount::new(&coded, terms.iter().map(map).collect::<Result<Vec<_>>>()?, None)?;
        let unscaled = |(at, (name, log_odds)): (usize, (String, Vec<f64>))| {
            CardTerm::new(&name, log_odds, Vec::new(), recount.slots(at))
        };
        let terms: Vec<CardTerm> = terms.into_iter().enumerate().map(unscaled).collect();
        let mut parts = CardParts {
            keep: options.keep.clone(),
            steps,
            dropped: in_model_order(model, &terms, dropped),
            correlations: strongest_correlations(&terms, &products),
            ..CardParts::new(coded.origin(model.origin()), scaling, intercept, 0.0, terms, method)
        };
        match options.score_range {
            Some(range) => parts.scale_to(range)?,
            None => parts.scale(scaling)?,
        }
        parts.describe(model, &coded)?;
        Ok((Self::new(model.clone(), parts)?, warnings))
    }
}

impl CardParts {
    /// Gives every slot its points on a scale.
    fn scale(&mut self, scaling: Scaling) -> Result<()> {
        scaling.check()?;
        (self.scaling, self.base) =
            (scaling, if scaling.base_points { scaling.score(self.intercept) } else { 0.0 });
        for at in 0..self.terms.len() {
            self.terms[at].points = self.exact_points(&self.terms[at], &self.terms[at].log_odds)?;
        }
        if scaling.whole_points {
            round_points(&mut self.terms, self.base.round() - self.base);
            self.base = self.base.round();
        }
        Ok(())
    }

    /// As `scale`, so that the best and the worst possible rows score the ends of a range.
    fn scale_to(&mut self, [low, high]: [f64; 2]) -> Result<()> {
        let end = |pick: fn(f64, f64) -> f64| {
            self.intercept
                + self
                    .terms
                    .iter()
                    .filter_map(|it| it.log_odds.iter().copied().reduce(pick))
                    .sum::<f64>()
        };
        let (ends, mut aim) = ([end(f64::min), end(f64::max)], [low, high]);
        // Rounding can carry an end past the range, and the scale is then drawn in a little.
        let step = if self.scaling.whole_points { 0.25 } else { 1e-13 * low.abs().max(high.abs()) };
        loop {
            if self.scale(self.scaling.spanning(ends, aim)).is_err() {
                fail!(
                    Option,
                    "`score_range` ({low}, {high}) does not suit this card's points; widen it, or give `points` and `pdo`"
                );
            }
            let [least, most] = self.score_range();
            if least >= low && most <= high {
                return Ok(());
            }
            aim = [aim[0] + step * f64::from(least < low), aim[1] - step * f64::from(most > high)];
        }
    }
}

fn strongest_correlations(
    terms: &[CardTerm],
    products: &DMatrix<f64>,
) -> Vec<(String, String, f64)> {
    let covariance = |a: usize, b: usize| {
        products[(a + 1, b + 1)] - products[(a + 1, 0)] * products[(b + 1, 0)] / products[(0, 0)]
    };
    // The last digits depend on the order of the rows.
    let of = |[a, b]: [usize; 2]| {
        (
            [a, b],
            (1e6 * covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()).round() / 1e6,
        )
    };
    let pairs = (0..terms.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let mut all: Vec<_> = pairs.map(of).filter(|(_, r)| r.is_finite()).collect();
    all.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    all.iter()
        .take(CORRELATIONS)
        .map(|([a, b], r)| {
            (terms[*a].feature.clone(), terms[*b].feature.clone(), rounded_to(*r, 4))
        })
        .collect()
}

impl CardOptions {
    fn check(&self, model: &Model, candidates: &[&Arc<Binning>], table: &Table) -> Result<()> {
        for (at, name) in self.keep.iter().enumerate() {
            let is_candidate = self.joint.as_ref().is_some_and(|it| it.pairs.lists(name))
                || model.binning(name).map(|_| candidates.iter().any(|it| it.feature() == name))?;
            if !is_candidate || self.keep[..at].contains(name) {
                fail!(
                    Option,
                    "`keep` names `{name}` twice, or it is not in feature=; name it once in each"
                );
            }
        }
        if let Some([low, high]) =
            self.score_range.filter(|[low, high]| !(low < high && (high - low).is_finite()))
        {
            fail!(
                Option,
                "`score_range` ({low}, {high}) must be the least score and then a greater one"
            );
        }
        let max_features = self.selection.max_features;
        if let Some(most) = max_features.filter(|most| *most < self.keep.len()) {
            fail!(
                Option,
                "`keep` has {} features, more than `max_features` ({most})",
                self.keep.len()
            );
        }
        let Some(joint) = &self.joint else { return Ok(()) };
        if self.selection != (SelectionRules { max_features, ..SelectionRules::default() }) {
            fail!(
                Option,
                "`stepwise`, `p_value` and `wrong_sign` are for method=\"woe\"; a joint fit chooses its own features, up to `max_features`"
            );
        }
        if joint.recut && model.origin().periods.is_some() && table.periods().is_none() {
            fail!(
                Data,
                "the bins are stable over periods, and new cuts must be too; pass stable_by=, or recut=False"
            );
        }
        Ok(())
    }
}

fn candidates<'m>(model: &'m Model, named: Option<&[String]>) -> Result<Vec<&'m Arc<Binning>>> {
    let mut seen = foldhash::HashSet::default();
    let candidates: Vec<_> = match named {
        Some(names) => {
            let names = names.iter().filter(|name| seen.insert(*name));
            names.map(|name| model.binning(name)).collect::<Result<_>>()?
        }
        None => model.binnings().collect(),
    };
    let Some(first) = candidates.first() else {
        model.target()?;
        fail!(Data, "no feature is left for the scorecard: none was given that has bins");
    };
    if candidates.len() > MAX_CANDIDATES {
        fail!(
            Limit,
            "there are {} candidates, past the limit of {MAX_CANDIDATES}; screen them with \
             model.select() first",
            candidates.len()
        );
    }
    match first.target().kind {
        TargetKind::Binary => Ok(candidates),
        kind => fail!(Target, "a scorecard needs a binary target, and this model's is {kind}"),
    }
}

/// Every binned feature that is not on the card. One with no other reason was no candidate.
fn in_model_order(model: &Model, terms: &[CardTerm], dropped: Vec<Dropped>) -> Vec<Dropped> {
    let kept: foldhash::HashSet<&str> = terms.iter().map(|term| &*term.feature).collect();
    let mut dropped: foldhash::HashMap<_, _> =
        dropped.into_iter().map(|it| (it.feature.clone(), it)).collect();
    let entry = |name: &str| {
        dropped.remove(name).unwrap_or_else(|| Dropped {
            feature: name.to_owned(),
            reason: DropReason::NotChosen,
            note: "it was not in feature=".to_owned(),
        })
    };
    model
        .binnings()
        .map(|binning| binning.feature())
        .filter(|name| !kept.contains(name))
        .map(entry)
        .collect()
}
