//! From a model and its rows to a scorecard.

use std::sync::Arc;

use super::joint::{self, JointOptions};
use super::regression::{self, SelectionRules};
use super::rounding::round_points;
use super::{
    CardOutput, CardParts, CardTerm, Distribution, DropReason, Dropped, Method, ReasonRules,
    Scaling, Scorecard, Step,
};
use crate::count::{CodedTable, Recount, Table};
use crate::model::{Binning, Model};
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::MAX_CANDIDATES;

/// What the user asks of a card.
#[derive(Clone, Debug, Default)]
pub struct CardOptions {
    /// The scale of the score.
    pub scaling: Scaling,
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
        let Fitted { intercept, terms, rebinned, method, dropped, steps, warnings } =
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
        let count = terms.len();
        let scaled = |(at, (feature, log_odds)): (usize, (String, Vec<f64>))| {
            let exact = scaling.exact_points(intercept, count, &log_odds);
            let points = exact.map_err(|error| error.in_column(&feature))?;
            Ok(CardTerm {
                feature,
                log_odds,
                points,
                counts: recount
                    .slots(at)
                    .into_iter()
                    .map(|it| crate::stats::Counts { periods: Vec::new(), ..it })
                    .collect(),
            })
        };
        let mut terms: Vec<CardTerm> =
            terms.into_iter().enumerate().map(scaled).collect::<Result<_>>()?;
        if scaling.whole_points {
            round_points(&mut terms);
        }
        let mut parts = CardParts {
            origin: coded.origin(model.origin()),
            keep: options.keep.clone(),
            steps,
            reasons: ReasonRules::default(),
            dropped: in_model_order(model, &terms, dropped),
            development: Distribution::default(),
            scaling,
            intercept,
            terms,
            method,
        };
        parts.development =
            Distribution::of(&coded, &parts.scorer(model, CardOutput::Score), &scaling)?.0;
        Ok((Self::new(model.clone(), parts)?, warnings))
    }
}

impl CardOptions {
    fn check(&self, model: &Model, candidates: &[&Arc<Binning>], table: &Table) -> Result<()> {
        for (at, name) in self.keep.iter().enumerate() {
            model.binning(name)?;
            if candidates.iter().all(|it| it.feature() != name) || self.keep[..at].contains(name) {
                fail!(
                    Option,
                    "`keep` names `{name}` twice, or it is not in feature=; name it once in each"
                );
            }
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
