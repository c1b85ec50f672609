//! Reads format 1. Its features have the fields of format 2, and its card has its own.

use serde::{Deserialize, Serialize};

use super::format::{self, stored};
use super::{Saved, convert};
use crate::model::{Model, Output};
use crate::options::Constraints;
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

pub(super) fn read(mut document: format::Document<Card>) -> Result<Saved> {
    for feature in &mut document.features {
        if let format::Feature::Binned(binned) = feature {
            migrate_feature(binned);
        }
    }
    let model = convert::read_model(document.origin, document.features)?;
    let card = document.scorecard.map(|card| migrate_card(card, &model)).transpose()?;
    convert::with_card(model, card)
}

/// Format 1 kept constraints among the engine's parameters, and gave one finding no status.
fn migrate_feature(binned: &mut format::Binned) {
    let options = &mut binned.options;
    options.constraints.extend(options.params.extract_if(.., |name, _| Constraints::has(name)));
    for finding in binned.findings.iter_mut().filter(|it| it.note.starts_with("the refit left out"))
    {
        finding.status.get_or_insert_with(|| Status::RowsLeftOut.to_string());
    }
}

/// Format 1 held a coefficient per feature, from which each bin's log-odds follow.
fn migrate_card(card: Card, model: &Model) -> Result<format::Card> {
    let (mut terms, mut slopes) = (Vec::new(), Vec::new());
    for Slope { feature, estimate, vif, points } in card.terms {
        let woe = model.binning(&feature)?.slot_values(Output::Woe, 0);
        let log_odds = woe.iter().map(|woe| estimate.coefficient * woe).collect();
        terms.push(format::Term { feature, log_odds, points });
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
        },
        dropped: card.dropped,
        development: card.development,
    })
}
