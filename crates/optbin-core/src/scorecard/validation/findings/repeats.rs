//! Joins what is found again and again over periods into one finding, and orders the findings.

use super::{CAUSE, Finding, Note};
use crate::scorecard::validation::Group;
use crate::util::messages::some_of;

/// More samples than this are taken for a series, whatever their names.
const FEW_SAMPLES: usize = 8;

/// A sample's name and its group, or nothing for a note about the card itself.
pub(super) type Place<'p> = Option<(&'p str, Option<&'p Group>)>;

/// The findings, the gravest first. `samples` is the number of samples beside the development one.
pub(super) fn joined(notes: Vec<(Place, Note)>, samples: usize) -> Vec<Finding> {
    // Samples whose names differ only in their digits are periods of one series.
    let series = |name: &str| -> String {
        name.chars().filter(|c| samples <= FEW_SAMPLES && !c.is_ascii_digit()).collect()
    };
    let (mut sets, mut known) = (Vec::<Vec<_>>::new(), foldhash::HashMap::default());
    for (at, (place, note)) in notes.into_iter().enumerate() {
        let among = place.map(|(sample, _)| series(sample)).ok_or(at);
        let set = *known.entry((among, note.check, note.subject.clone())).or_insert(sets.len());
        sets.resize_with(sets.len().max(set + 1), Vec::new);
        sets[set].push((place, note));
    }
    let finding = |mut set: Vec<(Place, Note)>| {
        // The whole sample speaks for the score, and the worst period for a fault in a feature.
        let rank = |(place, note): &(Place, Note)| {
            let is_of_score = note.check == "gini" || note.gravity < CAUSE;
            let group = place.and_then(|(_, group)| group);
            (note.severity as u8, group.is_some_and(|it| is_of_score || !it.is_period))
        };
        let order = |a: &usize, b: &usize| {
            let (a, b) = (&set[*a], &set[*b]);
            rank(a).cmp(&rank(b)).then(b.1.gravity.total_cmp(&a.1.gravity))
        };
        let (place, note) = set.remove((0..set.len()).min_by(order).unwrap_or(0));
        let sample = place.map(|(sample, _)| sample);
        let name = |(own, group): (&str, Option<&Group>)| match group {
            Some(group) if Some(own) == sample => group.label.clone(),
            Some(group) => format!("{} of {own}", group.label),
            None if Some(own) == sample => "the sample as a whole".to_owned(),
            None => own.to_owned(),
        };
        let mut text = match place {
            Some((_, Some(group))) => format!("In {}: {}", group.label, note.text),
            _ => note.text,
        };
        if !set.is_empty() {
            let others = some_of(set.iter().filter_map(|(place, _)| place.map(name)));
            text += &format!(" This also shows in {others}.");
        }
        let (severity, sample) = (note.severity, sample.map(str::to_owned));
        (note.gravity, Finding { severity, sample, subject: note.subject, text })
    };
    let mut findings: Vec<_> = sets.into_iter().map(finding).collect();
    findings
        .sort_by(|a, b| (a.1.severity as u8).cmp(&(b.1.severity as u8)).then(b.0.total_cmp(&a.0)));
    findings.into_iter().map(|(_, finding)| finding).collect()
}
