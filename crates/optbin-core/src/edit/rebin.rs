//! Edits that count rows again: new cuts or groups, and new counts for the same bins.

use std::sync::Arc;

use super::rule;
use crate::binning::{Action, Record, Reserved, Rule, UnseenValues};
use crate::error::fail;
use crate::model::Feature;
use crate::summary::Counts;
use crate::wording::{all_of, counted, some_of};
use crate::{Binning, Counter, Finding, Model, Recount, Result, Rows, Value, Watch};

/// How the note on rows that a refit could not place begins.
const LEFT_OUT: &str = "the refit left out";

impl Model {
    /// Gives one feature other cuts or groups, counted on `rows`, which hold its column alone.
    ///
    /// # Errors
    /// As [`Model::counter_for`], [`Counter::count`] and [`Model::recounted`].
    pub fn rebin(
        &self,
        feature: &str,
        rule: Rule,
        rows: &Rows,
        reason: Option<&str>,
    ) -> Result<Self> {
        let counter = self.counter_for(vec![(feature.to_owned(), rule)])?;
        let recount = counter.count(rows, None, &Watch::default())?;
        self.recounted(&counter, &recount, Action::Rebin, reason)
    }

    /// A counter for other cuts or groups of some features.
    ///
    /// # Errors
    /// If a feature is unknown, cuts are unsorted, repeated or not finite, or groups overlap or
    /// omit a level.
    pub fn counter_for(&self, rules: Vec<(String, Rule)>) -> Result<Counter> {
        let sieve = |(name, rule): (String, Rule)| {
            let binning = self.binning(&name)?;
            binning
                .sieve(Some(rule::checked(binning, rule).map_err(|error| error.in_column(&name))?))
        };
        Counter::new(self, rules.into_iter().map(sieve).collect::<Result<_>>()?, true)
    }

    /// The model in which the counter's features have its bins, with these counts.
    ///
    /// # Errors
    /// If the rows lack a class or, unless this is a refit, hold a level that no group has.
    pub fn recounted(
        &self,
        counter: &Counter,
        recount: &Recount,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Self> {
        counter.check(recount)?;
        if recount.target.is_none() {
            fail!(Target, "a WoE needs rows that were counted with their target");
        }
        let edit = |(at, sieve): (usize, &Binning)| {
            let (slots, unseen) = (recount.counts(at).swap_remove(0), &recount.features[at].1);
            let edited =
                self.binning(sieve.feature())?.recounted(sieve, slots, unseen, action, reason);
            Ok(Feature::Binned(Arc::new(edited.map_err(|error| error.in_column(sieve.feature()))?)))
        };
        self.replacing(counter.sieves.iter().enumerate().map(edit).collect::<Result<Vec<_>>>()?)
    }
}

impl Binning {
    fn recounted(
        &self,
        sieve: &Self,
        mut slots: Vec<Counts>,
        unseen: &UnseenValues,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Self> {
        let mut findings = self.record().findings.clone();
        findings.retain(|finding| !finding.note.starts_with(LEFT_OUT));
        if slots.pop().is_some_and(|counts| counts.weight(self.target()) > 0.0) {
            if action != Action::Refit {
                rule::refuse_omitted(unseen.values.iter().flatten())?;
            }
            self.apply_policy(unseen)?;
            let values = some_of(unseen.values.iter().flatten().take(5).map(Value::quoted));
            let note = format!(
                "{LEFT_OUT} {} whose values have no bin, such as {values}. Group them with rebin()",
                counted(unseen.rows, "row")
            );
            findings.push(Finding::note(note).warning());
        }
        let reserved = slots.split_off(sieve.regular_bins().len());
        let mut moves = String::new();
        let mut entry = |(own, counts): (&Reserved, Counts)| {
            let before = self.record().reserved.iter().find(|entry| entry.special == own.special);
            let from = before.and_then(|entry| entry.into);
            let into = from.and_then(|bin| self.successor(bin, sieve, &slots));
            if from.is_some() && action != Action::Refit {
                let place = into.map_or("a bin of their own", |bin| &sieve.labels()[bin]);
                moves += &format!(", with {} in {place}", self.reserved_name(own.special));
            }
            Reserved { special: own.special, counts, into }
        };
        let reserved = sieve.record().reserved.iter().zip(reserved).map(&mut entry).collect();
        let edits = self.record().edits.clone();
        let mut record =
            Record { regular: slots, reserved, findings, edits, ..sieve.record().clone() };
        record.tidy_reserved();
        if action == Action::Given {
            record.options.algorithm = "manual".to_owned();
        }
        let change =
            self.describe_change(sieve, action) + &moves + &self.other_rows(&record, action);
        self.changed_to(record, action, change, reason)
    }

    /// The new bin that takes over what was moved into an old one: of those that overlap the old
    /// one, the closest in event rate.
    fn successor(&self, old: usize, sieve: &Self, counts: &[Counts]) -> Option<usize> {
        let overlaps = |new: &usize| match self.groups().get(old) {
            _ if self.kind() != sieve.kind() => false,
            Some(levels) => levels.iter().any(|level| sieve.slot_of_level(level) == *new as u32),
            None => {
                let below =
                    |a: Option<&Value>, b: Option<&Value>| a.zip(b).is_none_or(|(a, b)| a < b);
                let ((from, to), (new_from, new_to)) = (self.bounds(old), sieve.bounds(*new));
                below(from, new_to) && below(new_from, to)
            }
        };
        let distance = |new: &usize| -> f64 {
            let gap = |output| {
                self.rate(&counts[*new], output) - self.rate(&self.bins()[old].counts, output)
            };
            (0..self.target().outputs()).map(|output| gap(output).abs()).sum()
        };
        (0..counts.len()).filter(overlaps).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn describe_change(&self, new: &Self, action: Action) -> String {
        let is_new = |cut: &&Value| !self.cuts().contains(cut);
        let bins = &new.labels()[..new.regular_bins().len()];
        match (action, &new.record().rule) {
            (Action::Refit, _) => "refitted the WoE".to_owned(),
            (Action::Split, Rule::Cuts(cuts)) => {
                format!("split at {}", all_of(cuts.iter().filter(is_new)))
            }
            (_, Rule::Cuts(cuts)) => format!("cut at [{}]", all_of(cuts)),
            (Action::Split, Rule::Groups(groups)) => {
                let at = groups.iter().zip(self.groups()).take_while(|(a, b)| a == b).count();
                format!(
                    "split into {}",
                    bins.iter().skip(at).take(2).cloned().collect::<Vec<_>>().join(" | ")
                )
            }
            (_, Rule::Groups(_)) => format!("grouped as {}", bins.join(" | ")),
        }
    }

    /// Says so if the new counts are of other rows than the old.
    fn other_rows(&self, record: &Record, action: Action) -> String {
        let all = record.regular.iter().chain(record.reserved.iter().map(|entry| &entry.counts));
        let new: f64 = all.map(|counts| counts.weight(self.target())).sum();
        let old = self.total().weight(self.target());
        match action {
            Action::Refit => format!(" on {}", counted(new.round(), "row")),
            _ if (new - old).abs() <= 1e-9 * old => String::new(),
            _ => {
                format!(", counted on {} in place of {}", counted(new.round(), "row"), old.round())
            }
        }
    }
}
