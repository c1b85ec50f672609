//! What the bins themselves call for, with or without a card.

use super::population::severity_of;
use super::{Finding, Note, Severity, features, repeats};
use crate::analysis::Shift;
use crate::model::{Action, Binning, Model};
use crate::target::TargetKind;
use crate::util::Status;

/// From this IV on, a feature may have been recorded after the outcome.
const SUSPICIOUS_IV: f64 = 0.5;

/// A note of the core as a sentence.
pub(super) fn sentence(note: &str) -> String {
    let mut letters = note.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

pub(super) fn notes(binning: &Binning) -> Vec<Note> {
    let note = |severity, text| Note::new("bins", severity, binning.feature(), text);
    let mut notes = Vec::new();
    for finding in binning.findings() {
        let severity = match finding.status {
            Status::Ok | Status::Edited | Status::Refitted => continue,
            Status::LikelyLeak | Status::Separates => Severity::Medium,
            _ => Severity::Low,
        };
        notes.push(note(severity, sentence(&finding.note)));
    }
    if binning.target().kind == TargetKind::Binary && binning.iv() >= SUSPICIOUS_IV {
        let text = format!(
            "Its IV of {:.2} is high. Make sure that it was known before the outcome.",
            binning.iv()
        );
        notes.push(note(Severity::Low, text));
    }
    let by_hand =
        binning.edits().iter().filter(|edit| !matches!(edit.action, Action::Refit | Action::Given));
    for edit in by_hand.filter(|edit| edit.reason.is_none()) {
        notes.push(note(
            Severity::Low,
            format!("Its bins were edited without a reason: {}.", edit.change),
        ));
    }
    notes
}

/// What a validator would ask about a model's bins, the gravest first. `shifts` has each named
/// sample's result of [`Model::psi`].
pub fn model_findings(model: &Model, shifts: &[(String, Vec<Shift>)]) -> Vec<Finding> {
    let mut all = Vec::new();
    for (sample, shifts) in shifts {
        for Shift { feature, psi, shift, top_bin, unseen_share } in shifts {
            let text =
                format!("It shows a {shift} shift (PSI {psi:.2}), most of all in bin {top_bin}.");
            let drift =
                severity_of(*shift).map(|it| Note::new("drift", it, feature, text).weighing(*psi));
            // A share of unseen values is weighed against chance only as part of the PSI.
            let rows = if drift.is_some() { f64::INFINITY } else { 100.0 };
            let notes = drift.into_iter().chain(features::unseen(feature, *unseen_share, rows));
            all.extend(notes.map(|note| (Some((sample.as_str(), None)), note)));
        }
    }
    all.extend(model.binnings().flat_map(|binning| notes(binning)).map(|note| (None, note)));
    repeats::joined(all, shifts.len())
}
