//! What the card itself calls for, on any sample.

use super::model::{self, sentence};
use super::{Note, SCORE, Severity};
use crate::scorecard::{CardAction, CardEdit, Method, Scorecard};

/// From this variance inflation factor on, a feature mostly repeats the others.
const OVERLAP: f64 = 5.0;
/// From this correlation on, two features say much the same.
const ALIKE: f64 = 0.7;
/// An override that costs this much Gini calls for an answer, whatever its reason.
const COSTLY: f64 = 0.01;

pub(super) fn is_calibrated(card: &Scorecard) -> bool {
    card.parts().edits.iter().any(|edit| edit.action == CardAction::Calibrate)
}

pub(super) fn has_grades(card: &Scorecard) -> bool {
    !card.parts().grades.is_empty()
}

fn of_edit(edit: &CardEdit) -> Option<Note> {
    let mut text = format!("An edit {}.", edit.change);
    let ginis =
        edit.gini_before.zip(edit.gini_after).filter(|_| edit.action == CardAction::Override);
    if let Some((before, after)) = ginis {
        text += &format!(" The Gini went from {before:.3} to {after:.3}.");
    }
    text += &match &edit.reason {
        Some(reason) => format!(" Its reason: {}.", reason.trim_end_matches('.')),
        None => " No reason was given.".to_owned(),
    };
    let is_costly = ginis.is_some_and(|(before, after)| before - after >= COSTLY);
    let severity = match (edit.action, &edit.reason) {
        (CardAction::Override, reason) if is_costly || reason.is_none() => Severity::Medium,
        (CardAction::Override, _) | (CardAction::Calibrate, None) => Severity::Low,
        _ => return None,
    };
    Some(Note::new("edit", severity, edit.feature.as_deref().unwrap_or(SCORE), text))
}

/// `is_untried` says that no other sample has measured its discrimination.
pub(super) fn notes(card: &Scorecard, is_untried: bool) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut add =
        |severity, subject: &str, text| notes.push(Note::new("card", severity, subject, text));
    if is_untried {
        let text = "Performance was measured only on the rows of the fit. Give a sample that the \
         card has not seen, with its outcomes.";
        add(Severity::Medium, SCORE, text.to_owned());
    }
    for (at, (binning, term)) in card.terms().enumerate() {
        let mut add = |severity, text| add(severity, &term.feature, text);
        let mut inflation = None;
        if let Method::Woe(regression) = &card.parts().method {
            let slope = &regression.slopes[at];
            if slope.coefficient < 0.0 {
                let text = "Its coefficient has the wrong sign, so its riskier bins score as the \
                 safer ones.";
                add(Severity::Medium, text.to_owned());
            } else if slope.p_value() >= 0.05 {
                let text = format!(
                    "It is weak: beside the other features it is not significant (p = {:.2}).",
                    slope.p_value()
                );
                add(Severity::Low, text);
            }
            inflation = slope.vif;
        } else if let Some(terms) = card.joint_terms() {
            term.disagreement(binning)
                .into_iter()
                .for_each(|note| add(Severity::Low, sentence(&note)));
            inflation = Some(terms[at].vif);
        }
        if let Some(vif) = inflation.filter(|vif| *vif >= OVERLAP) {
            let text = format!(
                "It overlaps with the other features (VIF {vif:.1}), so its points are unsteady."
            );
            add(Severity::Medium, text);
        }
    }
    for (first, second, r) in card.parts().correlations.iter().filter(|it| it.2.abs() >= ALIKE) {
        let text = format!("Its points have a correlation of {r:.2} with those of {second}.");
        add(Severity::Low, first, text);
    }
    notes.extend(card.parts().edits.iter().filter_map(of_edit));
    let counted = card.terms().filter(|_| !card.parts().development.scores.is_empty());
    notes.extend(counted.flat_map(|(binning, _)| model::notes(binning)));
    notes
}
