//! Edits that count rows again: new cuts or groups, and new counts for the same bins.

use std::sync::Arc;

use super::credibility::Overlaps;
use super::logged;
use super::rule::{GivenBins, refuse_omitted};
use crate::bins::{BinMap, Rule, UnseenValues};
use crate::count::{CodedTable, Recount, Table};
use crate::data::{Kind, Value};
use crate::model::{Action, Binning, Model, Record};
use crate::stats::Counts;
use crate::util::error::fail;
use crate::util::messages::{all_of, counted, some_of};
use crate::util::{Finding, Result, Status};

impl Model {
    /// Gives one feature other cuts or groups, counted on `table`.
    ///
    /// # Errors
    /// If the feature is unknown, cuts are unsorted, repeated or not finite, groups overlap or
    /// omit a level, or the rows lack a class of the target.
    pub fn rebin(
        &self,
        feature: &str,
        rule: Rule,
        table: &Table,
        reason: Option<&str>,
    ) -> Result<Self> {
        self.single(feature, "rebin")?;
        self.with_rule(feature, rule, table, Action::Rebin, reason)
    }

    /// The same bins, with the counts and WoE of `table`.
    ///
    /// # Errors
    /// If the rows lack a feature or a class of the target.
    pub fn refit(&self, table: &Table, reason: Option<&str>) -> Result<Self> {
        let same = |binning: &Arc<Binning>| GivenBins {
            options: binning.options().clone(),
            map: Arc::new(binning.map().apart()),
        };
        let bins: Vec<_> = self.binnings().map(same).collect();
        self.recounted(&bins, table, Action::Refit, reason)
    }

    pub(super) fn with_rule(
        &self,
        feature: &str,
        rule: Rule,
        table: &Table,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Self> {
        let bins = self.binning(feature)?.given(rule);
        self.recounted(&[bins.map_err(|error| error.in_column(feature))?], table, action, reason)
    }

    fn recounted(
        &self,
        bins: &[GivenBins],
        table: &Table,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Self> {
        if table.target().is_none() {
            fail!(Target, "a WoE needs the target of each row; add it to the table");
        }
        let overlaps =
            |bins: &GivenBins| Ok(Overlaps::new(self.binning(bins.map.feature())?, bins));
        let overlaps = bins.iter().map(overlaps).collect::<Result<Vec<_>>>()?;
        let finest = |(bins, overlaps): (&GivenBins, &Option<Overlaps>)| {
            let before = self.binning(bins.map.feature())?;
            let own = || overlaps.as_ref().map_or(&bins.map, |it| &it.map).clone().into();
            Ok(if before.pair().is_some() { before.term_map() } else { own() })
        };
        let maps = bins.iter().zip(&overlaps).map(finest).collect::<Result<Vec<_>>>()?;
        let coded = CodedTable::like(table, self, self.origin())?;
        let recount = Recount::new(&coded, maps, Some(self.target()?))?;
        let edit = |(at, bins): (usize, &GivenBins)| {
            let (name, slots) = (bins.map.feature(), recount.slots(at));
            let before = self.binning(name)?;
            let (slots, credibility) = match &overlaps[at] {
                Some(overlaps) => overlaps.gather(before, slots, action),
                None => (slots, None),
            };
            let axes = before.record().axes.clone();
            let mut record = Record {
                credibility,
                axes,
                ..bins.record(before.target(), &recount.coding.periods, slots)
            };
            record.reserved.retain(|_| before.pair().is_none());
            let edited = before.recounted(bins, record, &recount.unseen(at), action, reason);
            edited.map_err(|error| error.in_column(name))
        };
        let edited =
            self.replacing(bins.iter().enumerate().map(edit).collect::<Result<Vec<_>>>()?)?;
        match action {
            Action::Refit => Self::new(coded.origin(self.origin()), edited.features().to_vec()),
            _ => Ok(edited),
        }
    }
}

impl Binning {
    /// The bins of another rule, which must leave none of these levels out.
    pub(super) fn given(&self, rule: Rule) -> Result<GivenBins> {
        let bins = GivenBins::new(self.feature(), self.dtype(), self.options(), rule)?;
        let is_omitted = |level: &&Value| {
            bins.map.rule().kind() == Kind::Categorical
                && bins.map.slot_of_level(level, self.dtype()) == bins.map.unseen_slot()
        };
        refuse_omitted(self.groups().iter().flatten().filter(is_omitted))?;
        let map = BinMap::clone(&bins.map).closed(self.map().is_closed_left());
        Ok(GivenBins { map: Arc::new(map), ..bins })
    }

    pub(super) fn recounted(
        &self,
        bins: &GivenBins,
        mut record: Record,
        unseen: &UnseenValues,
        action: Action,
        reason: Option<&str>,
    ) -> Result<Self> {
        (record.findings, record.edits) = (self.record().findings.clone(), self.edits().to_vec());
        record.findings.retain(|finding| finding.status != Status::RowsLeftOut);
        if unseen.rows > 0 {
            if action != Action::Refit {
                refuse_omitted(unseen.values.iter().flatten())?;
            }
            self.map().warning(unseen)?;
            let values = some_of(unseen.values.iter().flatten().take(5).map(Value::quoted));
            let note = format!(
                "the refit left out {} whose values have no bin, such as {values}. Group them with rebin()",
                counted(unseen.rows, "row")
            );
            record.findings.push(Finding::new(Status::RowsLeftOut, note).warning());
        }
        let mut moves = String::new();
        for entry in &mut record.reserved {
            let before = self.record().reserved.iter().find(|old| old.special == entry.special);
            let Some(from) = before.and_then(|old| old.into) else { continue };
            entry.into = self.successor(from, &bins.map, &record.regular);
            if action != Action::Refit {
                let place = entry.into.map_or("a bin of their own", |bin| &bins.map.labels()[bin]);
                moves += &format!(", with {} in {place}", self.reserved_name(entry.special));
            }
        }
        record.tidy_reserved();
        let change =
            self.describe_change(bins, action) + &moves + &self.other_rows(&record, action);
        logged(Some(self), record, action, change, reason)
    }

    /// The new bin that takes over what was moved into an old one: of those that overlap the old
    /// one, the closest in event rate.
    fn successor(&self, old: usize, map: &BinMap, counts: &[Counts]) -> Option<usize> {
        let overlaps = |new: &usize| match self.groups().get(old) {
            _ if self.kind() != map.rule().kind() => false,
            Some(levels) => {
                levels.iter().any(|level| map.slot_of_level(level, self.dtype()) == *new)
            }
            None => {
                let below =
                    |a: Option<&Value>, b: Option<&Value>| a.zip(b).is_none_or(|(a, b)| a < b);
                let ((from, to), (new_from, new_to)) = (self.map().bounds(old), map.bounds(*new));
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

    fn describe_change(&self, new: &GivenBins, action: Action) -> String {
        match (action, &**new.map.rule()) {
            (Action::Refit, _) => "refitted the WoE".to_owned(),
            (Action::Split, Rule::Cuts(cuts)) => {
                format!("split at {}", all_of(cuts.iter().filter(|cut| !self.cuts().contains(cut))))
            }
            (Action::Split, Rule::Groups(groups)) => {
                let at = groups.iter().zip(self.groups()).take_while(|(a, b)| a == b).count();
                format!("split into {}", new.map.labels()[at..at + 2].join(" | "))
            }
            _ => new.described(),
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
