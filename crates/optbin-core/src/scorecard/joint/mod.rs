//! The joint fit, which chooses every feature's cuts and points together.
//!
//! [`smooth`] fits a shrunken shape to each feature's fine slots, given the other features.
//! [`imitate`] cuts those shapes into the few bins of a card, and [`choose`] picks its features.

mod additive;
mod all_rows;
mod blend;
mod candidate;
mod cells;
mod choose;
mod imitate;
mod importance;
mod limits;
mod prior;
mod record;
mod screen;
mod smooth;
mod term;

use std::sync::Arc;

pub(crate) use all_rows::SumMoments;
pub use record::{JointFit, JointTerm, ShapePoint};

use super::fit::Fitted;
use super::outcomes::{dropped_unasked, none_left, separates};
use super::{CardOptions, DropReason, Dropped, Method, Step};
use crate::additive::gather;
use crate::count::CodedTable;
use crate::data::Value;
use crate::model::{Binning, Model, Source};
use crate::pairs::{self, Pairs};
use crate::util::Result;
use crate::util::messages::{significant, some_of};
use additive::Additive;
use candidate::Candidate;
use choose::Explained;
use imitate::Imitation;
use smooth::Belief;
use term::FinalBins;

/// How to fit a joint card.
#[derive(Clone, Debug, PartialEq)]
pub struct JointOptions {
    /// Whether it may choose new cuts and groups. Those that were edited stay anyway.
    pub recut: bool,
    /// Whether to give a card even if the features separate the target, or none has an effect.
    pub always_fits: bool,
    /// Pairs of features that may join the card, beside any that the model has.
    pub pairs: Pairs,
}

impl Default for JointOptions {
    fn default() -> Self {
        Self { recut: true, always_fits: false, pairs: Pairs::default() }
    }
}

/// What the smooth model says of one feature.
struct Smoothed {
    belief: Belief,
    /// What each slot adds to the log-odds.
    values: Vec<f64>,
    /// Each slot's event rate.
    rates: Vec<f64>,
}

/// A joint fit under way.
struct Joint<'j> {
    model: Additive<'j>,
    /// The features that must be on the card.
    kept: Vec<usize>,
    /// The features that are still in the running.
    terms: Vec<Imitation>,
    /// For each feature that has been smoothed: what that found.
    smooth: Vec<Option<Smoothed>>,
    dropped: Vec<Dropped>,
    steps: Vec<Step>,
}

pub(super) fn fit(
    model: &Model,
    candidates: &[&Arc<Binning>],
    table: &CodedTable,
    options: &CardOptions,
    how: &JointOptions,
) -> Result<Fitted> {
    if how.pairs.is_empty() {
        return fit_given(candidates, table, options, how);
    }
    let may_cut = |binning: &Binning| how.recut && candidate::is_unedited(binning);
    let with_pairs_of = |columns: &[&Arc<Binning>]| {
        let found = pairs::for_card(model, columns, &how.pairs, may_cut, table)?;
        let found: Vec<_> = found.into_iter().map(Arc::new).collect();
        let all: Vec<_> = candidates.iter().copied().chain(&found).collect();
        let mut fitted = fit_given(&all, table, options, how)?;
        fitted.rebinned.extend(found.iter().map(|pair| Binning::clone(pair)));
        Ok((fitted, found))
    };
    let (fitted, found) = with_pairs_of(candidates)?;
    // A copy or a leak that was dropped must not come back as one side of a pair.
    let is_barred = |name: &str| {
        let bars = [DropReason::Duplicate, DropReason::Separation];
        fitted.dropped.iter().any(|it| it.feature == name && bars.contains(&it.reason))
    };
    if matches!(how.pairs, Pairs::Best(_))
        && found.iter().flat_map(|it| it.columns()).any(is_barred)
    {
        let others = candidates.iter().copied().filter(|it| !is_barred(it.feature()));
        return with_pairs_of(&others.collect::<Vec<_>>()).map(|(fitted, _)| fitted);
    }
    Ok(fitted)
}

fn fit_given(
    binnings: &[&Arc<Binning>],
    table: &CodedTable,
    options: &CardOptions,
    &JointOptions { recut, always_fits, .. }: &JointOptions,
) -> Result<Fitted> {
    let (watch, max_features) = (table.table.watch, options.selection.max_features);
    watch.expect(smooth::SWEEPS + 1 + imitate::SWEEPS);
    let features = Candidate::all(binnings, table, recut)?;
    let maps = features.iter().map(|feature| feature.term.clone()).collect();
    let (rows, sample, mut warnings) =
        gather(maps, &features[0].sum(0..features[0].slots()), table)?;
    let kept = |name: &String| features.iter().position(|feature| feature.name() == name);
    let kept: Vec<usize> = options.keep.iter().filter_map(kept).collect();
    let order: Vec<usize> =
        kept.iter().copied().chain((0..features.len()).filter(|at| !kept.contains(at))).collect();
    let reasons = screen::unusable(&features, &order, &rows, always_fits)?;
    let (model, events) = Additive::new(&features, rows, watch);
    let smooth = features.iter().map(|_| None).collect();
    let mut joint =
        Joint { model, kept, terms: Vec::new(), smooth, dropped: Vec::new(), steps: Vec::new() };

    let mut usable: Vec<usize> = (0..features.len()).filter(|at| reasons[*at].is_none()).collect();
    if usable.is_empty() && always_fits {
        usable.push(0);
    }
    for (at, reason) in reasons.into_iter().enumerate().filter(|(at, _)| !usable.contains(at)) {
        reason.into_iter().for_each(|(reason, note)| joint.drop(at, reason, note));
    }
    // Sweeps stop before they converge, so their order must not be that of the columns.
    let rank = |at: &usize| (Value::Float(-binnings[*at].iv()), features[*at].name());
    usable.sort_by_cached_key(rank);
    joint.fit_smooth(&usable, events, always_fits)?;
    joint.choose(max_features.unwrap_or(usize::MAX), always_fits)?;
    if sample.is_some() {
        all_rows::refit(table, &mut joint.model, &mut joint.terms)?;
    }
    joint.terms.sort_by_key(|term| term.at);
    warnings.extend(dropped_unasked(&joint.dropped, false));
    let cluster = table.table.clusters.as_ref().map(|(name, _)| name.clone());
    let record = JointFit { recut, max_features, cluster, sample, terms: Vec::new() };
    joint.finish(table, record, warnings)
}

impl Joint<'_> {
    fn drop(&mut self, at: usize, reason: DropReason, note: String) {
        self.model.remove(at);
        self.terms.retain(|term| term.at != at);
        self.dropped.push(Dropped {
            feature: self.model.features[at].name().to_owned(),
            reason,
            note,
        });
    }

    fn positions(&self) -> Vec<usize> {
        self.terms.iter().map(|term| term.at).collect()
    }

    /// Fits the smooth model, and keeps the features that are likely to have an effect.
    fn fit_smooth(
        &mut self,
        usable: &[usize],
        mut events: Vec<Vec<f64>>,
        always_fits: bool,
    ) -> Result<()> {
        let (features, scales) = (self.model.features, self.model.rows.class_scales);
        usable.iter().for_each(|at| features[*at].discount_flattery(&mut events[*at], scales));
        let beliefs = smooth::fit(&mut self.model, usable, &events)?;
        let least = smooth::least_effect(&beliefs);
        let is_likely = |it: &Belief| it.effect >= least && !it.is_refuted;
        let takes_any = always_fits && !beliefs.iter().any(is_likely);
        let (mut likely, mut found, mut unlikely) = (Vec::new(), Vec::new(), Vec::new());
        for (&at, belief) in usable.iter().zip(beliefs) {
            if is_likely(&belief) || takes_any || self.kept.contains(&at) {
                likely.push(at);
                found.push(belief);
            } else {
                let note =
                    "beside the other features, its rows show too little of an effect".to_owned();
                unlikely.push((at, note));
            }
        }
        let effects = likely.iter().zip(&found).map(|(at, belief)| (*at, belief.effect));
        blend::with_regression(&mut self.model, effects, &events)?;
        for (at, belief) in likely.into_iter().zip(found) {
            let term = Imitation::new(&mut self.model, at);
            let rates = features[at].rates(&term.events, &events[at], scales);
            self.smooth[at] =
                Some(Smoothed { belief, values: self.model.values[at].clone(), rates });
            self.terms.push(term);
        }
        for (at, note) in unlikely {
            self.drop(at, DropReason::NotSignificant, note);
        }
        Ok(())
    }

    /// Cuts all features, chooses among them, and cuts the chosen ones again.
    fn choose(&mut self, most: usize, always_fits: bool) -> Result<()> {
        // Where only some features fit on the card, their smooth shapes tell best which those are.
        if most >= self.terms.len() {
            imitate::sweep(&mut self.model, &mut self.terms, 1)?;
        }
        let (among, features) = (self.positions(), self.model.features);
        let mut explained = Explained::new(&self.model, &among);
        if explained.separates && !always_fits {
            return Err(separates(&some_of(
                among.iter().map(|at| format!("`{}`", features[*at].name())),
            )));
        }
        let place = |at: &usize| among.iter().position(|other| other == at);
        let mut kept: Vec<usize> = self.kept.iter().filter_map(place).collect();
        let mut moves = explained.choose(&kept, most);
        if moves.is_empty() && always_fits {
            kept.push(0);
            moves = explained.choose(&kept, most);
        }
        let mut inside = vec![false; among.len()];
        for (place, nats) in moves {
            inside[place] = !inside[place];
            let feature = features[among[place]].name().to_owned();
            self.steps.push(Step { feature, enters: inside[place], nats });
        }
        for (place, &at) in among.iter().enumerate().filter(|(place, _)| !inside[*place]) {
            let (reason, note) = self.why_not(at, explained.gain(place));
            self.drop(at, reason, note);
        }
        if self.terms.is_empty() {
            return Err(none_left(&self.dropped));
        }
        imitate::sweep(&mut self.model, &mut self.terms, imitate::SWEEPS)?;
        // A last cut may find no shape left that follows the trend.
        for at in self.positions().into_iter().rev() {
            let is_flat = self.model.values[at].iter().all(|value| value.abs() < 1e-6);
            if is_flat && self.terms.len() > 1 && !self.kept.contains(&at) {
                let (reason, note) = self.why_not(at, 0.0);
                self.steps.push(Step {
                    feature: features[at].name().to_owned(),
                    enters: false,
                    nats: 0.0,
                });
                self.drop(at, reason, note);
            }
        }
        Ok(())
    }

    fn why_not(&self, at: usize, gain: f64) -> (DropReason, String) {
        let feature = &self.model.features[at];
        let smooth = self.smooth[at].iter().flat_map(|it| &it.values);
        let woe = feature.woe();
        let along = smooth.enumerate().map(|(slot, x)| feature.weight(slot) * x * woe[slot]);
        let note = format!(
            "added to the card, it would gain about {} nats",
            significant(gain.max(0.0), 2)
        );
        if gain >= choose::LEAST_GAIN {
            (DropReason::MaxFeatures, note)
        } else if along.sum::<f64>() < 0.0 {
            (
                DropReason::WrongSign,
                "beside the other features, its effect goes against its own trend".to_owned(),
            )
        } else {
            (DropReason::NotSignificant, note)
        }
    }

    fn finish(
        mut self,
        table: &CodedTable,
        mut record: JointFit,
        warnings: Vec<String>,
    ) -> Result<Fitted> {
        let (among, features) = (self.positions(), self.model.features);
        let explained = Explained::new(&self.model, &among);
        let (products, factors) = (explained.products.clone(), explained.inflation_factors());
        // The rows get their own weights back, and the intercept undoes any oversampling.
        let [per_other, per_event] = self.model.rows.class_scales;
        let losses = importance::losses(&self.model, &among)?;
        self.model.rows.weigh([1.0; 2]);
        self.model.raise_intercept((per_other / per_event).ln());
        let events = features[0].sum(0..features[0].slots()).events();
        self.model.calibrate(events, |model| match record.sample {
            Some(_) => Ok(all_rows::moments(table, model, &self.terms)?.swap_remove(0)),
            None => model.moments(among[0]),
        })?;
        let (mut terms, mut rebinned) = (Vec::new(), Vec::new());
        for ((term, vif), [likelihood_lost, gini_lost]) in
            self.terms.iter().zip(factors).zip(losses)
        {
            let (feature, values) = (&features[term.at], &self.model.values[term.at]);
            let Smoothed { belief, values: smooth, rates } =
                self.smooth[term.at].as_ref().expect("each term was smoothed");
            let bins = FinalBins::new(feature, term, rates);
            let deviation = |slots: &Vec<usize>| {
                (feature.sources[slots[0]] == Source::Measured)
                    .then(|| belief.deviation(feature.atoms(), slots, vif))
            };
            let (deviations, shape) =
                (bins.slots.iter().map(deviation).collect(), bins.shape(smooth));
            record.terms.push(JointTerm { deviations, likelihood_lost, gini_lost, vif, shape });
            terms.push((
                feature.name().to_owned(),
                bins.slots.iter().map(|it| values[it[0]]).collect(),
            ));
            rebinned.extend(bins.binning(&table.coding().periods)?);
        }
        let Self { model: Additive { intercept, .. }, dropped, steps, .. } = self;
        Ok(Fitted {
            intercept,
            terms,
            products,
            rebinned,
            method: Method::Joint(record),
            dropped,
            steps,
            warnings,
        })
    }
}
