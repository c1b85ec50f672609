//! Reads format 1. Its features are patched into those of format 2, and its card has its own types.

use serde::{Deserialize, Serialize};

use serde_json::Value as Json;

use super::format::{self, stored};
use super::{Saved, convert, damaged};
use crate::model::{Model, Output};
use crate::options::Constraints;
use crate::scorecard::Baseline;
use crate::target::WeightType;
use crate::util::{Result, Status};

stored! {
    pub struct Card {
        origin: format::Origin,
        scaling: format::Scaling,
        selection: format::Selection,
        intercept: format::Estimate,
        terms: Vec<Slope>,
        dropped: Vec<format::Dropped>,
        development: format::Development,
    }

    struct Slope {
        feature: String,
        estimate: format::Estimate,
        vif: f64,
        points: Vec<f64>,
    }
}

pub(super) fn read(mut document: Json) -> Result<Saved> {
    let mut is_sampled = false;
    for feature in items(&mut document, "features") {
        is_sampled |= feature.get_mut("binned").is_some_and(migrate_feature);
    }
    let mut document: format::Document<Card> = serde_json::from_value(document).map_err(damaged)?;
    // Whole weights were counts unless the user said otherwise, and later calls must still read them so.
    let of_card = document.scorecard.iter_mut().map(|card| &mut card.origin);
    for origin in
        of_card.chain([&mut document.origin]).filter(|it| it.weighted && it.weight_type == "auto")
    {
        origin.weight_type =
            if is_sampled { WeightType::Sampling } else { WeightType::Frequency }.to_string();
    }
    let model = convert::read_model(document.origin, document.features)?;
    let card = document.scorecard.map(|card| migrate_card(card, &model)).transpose()?;
    convert::with_card(model, card)
}

fn items<'j>(object: &'j mut Json, field: &str) -> impl Iterator<Item = &'j mut Json> + use<'j> {
    object.get_mut(field).and_then(Json::as_array_mut).into_iter().flatten()
}

/// Gives a feature the fields of format 2, and tells whether it had sampling weights. What is not
/// as format 1 had it is left for the reader to refuse.
fn migrate_feature(binned: &mut Json) -> bool {
    let classes = binned["target"]["classes"].as_array().map_or(1, |classes| classes.len().max(1));
    let weight =
        |counts: &Json| (0..classes).filter_map(|at| counts["lanes"][at].as_f64()).sum::<f64>();
    let is_sampled =
        each_counts(binned, |counts| counts["squares"].as_f64() != Some(weight(counts)));
    // Squared weights were summed over all classes, so each class takes its share of them.
    each_counts(binned, |counts| {
        let per_weight =
            counts["squares"].as_f64().unwrap_or_default() / weight(counts).max(f64::MIN_POSITIVE);
        let of_class = |at: usize| counts["lanes"][at].as_f64().unwrap_or_default() * per_weight;
        counts["squares"] = (0..if is_sampled { classes } else { 0 }).map(of_class).collect();
        false
    });
    for finding in items(binned, "findings") {
        if finding["note"].as_str().is_some_and(|note| note.starts_with("the refit left out")) {
            finding["status"] = Status::RowsLeftOut.to_string().into();
        }
    }
    if let Some(options) = binned.get_mut("options").and_then(Json::as_object_mut) {
        let params =
            options.remove("params").and_then(|it| it.as_object().cloned()).unwrap_or_default();
        let (constraints, params) =
            params.into_iter().partition(|(name, _)| Constraints::has(name));
        options.insert("constraints".to_owned(), Json::Object(constraints));
        options.insert("params".to_owned(), Json::Object(params));
        options.insert("credibility".to_owned(), false.into());
        // The rules for sampled rows and for tiny edited bins differ, and a stored WoE never changes.
        binned["woe_is_fixed"] = (is_sampled || binned.get("edits").is_some()).into();
    }
    is_sampled
}

/// Visits the counts of every bin, and tells whether any visit gave true.
fn each_counts(binned: &mut Json, mut visit: impl FnMut(&mut Json) -> bool) -> bool {
    let mut any = false;
    items(binned, "regular").filter(|it| it.is_object()).for_each(|counts| any |= visit(counts));
    let reserved = items(binned, "reserved").filter_map(|entry| entry.get_mut("counts"));
    reserved.filter(|it| it.is_object()).for_each(|counts| any |= visit(counts));
    any
}

/// Format 1 held a coefficient per feature, from which each bin's log-odds follow.
fn migrate_card(card: Card, model: &Model) -> Result<format::Card> {
    let (mut terms, mut slopes) = (Vec::new(), Vec::new());
    for Slope { feature, estimate, vif, points } in card.terms {
        let binning = model.binning(&feature)?;
        let woe = binning.slot_values(Output::Woe, 0);
        // The card's own rows were not counted by bin, so those of the binning stand in.
        let lanes = binning.bins().iter().map(|bin| bin.counts.lanes.clone()).chain([vec![0.0; 2]]);
        let counts = lanes
            .map(|lanes| format::Counts { lanes, squares: Vec::new(), periods: Vec::new() })
            .collect();
        let log_odds = woe.iter().map(|woe| estimate.coefficient * woe).collect();
        terms.push(format::Term {
            feature,
            log_odds,
            points,
            counts,
            shift: 0.0,
            overridden: Vec::new(),
        });
        slopes.push(format::Estimate { vif: Some(vif), ..estimate });
    }
    Ok(format::Card {
        origin: card.origin,
        scaling: card.scaling,
        intercept: card.intercept.coefficient,
        terms,
        method: format::Method::Woe {
            selection: card.selection,
            intercept: card.intercept,
            slopes,
            cluster: None,
        },
        keep: Vec::new(),
        steps: Vec::new(),
        reasons: format::Reasons {
            baseline: Baseline::Best.to_string(),
            codes: Vec::new(),
            exclude: Vec::new(),
        },
        dropped: card.dropped,
        development: card.development,
        calibration: 0.0,
        base: 0.0,
        profile: None,
        correlations: Vec::new(),
        grades: Vec::new(),
        edits: Vec::new(),
    })
}
