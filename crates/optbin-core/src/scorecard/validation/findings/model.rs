//! What the bins themselves call for, with or without a card.

use super::population::severity_of;
use super::{Finding, Note, Severity, features, percent, repeats};
use crate::analysis::Shift;
use crate::model::{Action, Binning, Model};
use crate::target::TargetKind;
use crate::util::{Limit, Status};

/// From this IV on, a feature may have been recorded after the outcome.
const SUSPICIOUS_IV: f64 = 0.5;

/// A note of the core as a sentence.
pub(super) fn sentence(note: &str) -> String {
    let mut letters = note.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

/// What it means that the bins could not meet a limit.
fn unmet(binning: &Binning, limit: Limit) -> String {
    let target = binning.target();
    let smallest = binning.regular_bins().iter().map(|bin| bin.counts.weight(target));
    let smallest = smallest.fold(f64::INFINITY, f64::min) / binning.total().weight(target);
    match limit {
        Limit::BinCutoff => {
            format!("Its smallest bin holds only {} of the rows.", percent(smallest))
        }
        Limit::MinBins => "It has fewer bins than were asked for.".to_owned(),
        Limit::MaxBins => "It has more bins than were asked for.".to_owned(),
        Limit::Trend => "Its bins' rates don't follow the trend that was asked for.".to_owned(),
        Limit::StableBy => "Its bins don't keep their order in every period.".to_owned(),
        Limit::MinEvents | Limit::MinNonEvents => {
            "A bin has fewer rows of one class than were asked for.".to_owned()
        }
        _ => format!("Its bins don't meet the setting {limit}."),
    }
}

pub(super) fn notes(binning: &Binning) -> Vec<Note> {
    let note = |severity, text| Note::new("bins", severity, binning.feature(), text);
    let mut notes = Vec::new();
    for finding in binning.findings() {
        notes.push(match finding.status {
            Status::Ok | Status::Edited | Status::Refitted => continue,
            Status::LikelyLeak | Status::Separates => {
                note(Severity::Medium, sentence(&finding.note))
            }
            Status::Yielded(limit) => note(Severity::Low, unmet(binning, limit)),
            Status::MinBinsYieldedTo(_) => note(Severity::Low, unmet(binning, Limit::MinBins)),
            _ => note(Severity::Low, sentence(&finding.note)),
        });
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
