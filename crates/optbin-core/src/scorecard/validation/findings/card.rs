//! What the card itself calls for, on any sample.

use super::model::{self, sentence};
use super::{Note, SCORE, Severity};
use crate::scorecard::{Method, Scorecard};

/// From this variance inflation factor on, a feature mostly repeats the others.
const OVERLAP: f64 = 5.0;

pub(super) fn is_calibrated(_card: &Scorecard) -> bool {
    false
}

pub(super) fn has_grades(_card: &Scorecard) -> bool {
    false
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
    notes.extend(card.terms().flat_map(|(binning, _)| model::notes(binning)));
    notes
}
