//! Edits that only add counts up, and so need no rows.

use std::sync::Arc;

use super::logged;
use crate::bins::Rule;
use crate::data::{Kind, Value};
use crate::model::{Action, Binning, Model, Record, Reserved};
use crate::options::Special;
use crate::stats::Counts;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::all_of;

impl Model {
    /// Joins bins. Intervals must be neighbours; missing and special bins join any others.
    ///
    /// # Errors
    /// If the feature or a bin is unknown, or the bins can't be one.
    pub fn merge(&self, feature: &str, bins: &[i64], reason: Option<&str>) -> Result<Self> {
        self.editing(feature, |binning| binning.merge(bins, reason))
    }

    /// Moves the missing rows (`None`), or the group of a special value or of that name, into a
    /// regular bin; or, with no bin, back into one of their own.
    ///
    /// # Errors
    /// If the feature or the bin is unknown, or the value is not special.
    pub fn move_into(
        &self,
        feature: &str,
        value: Option<&Value>,
        bin: Option<i64>,
        reason: Option<&str>,
    ) -> Result<Self> {
        self.single(feature, "move")?;
        self.editing(feature, |binning| binning.move_into(value, bin, reason))
    }
}

impl Binning {
    fn bin_at(&self, id: i64) -> Result<usize> {
        match usize::try_from(id) {
            Ok(id) if id < self.bins().len() => Ok(id),
            _ => {
                let last = self.bins().len() - 1;
                fail!(Option, "there is no bin {id}; table() lists the ids, 0 to {last}")
            }
        }
    }

    pub(super) fn regular_bin_at(&self, id: i64) -> Result<usize> {
        let id = self.bin_at(id)?;
        if id >= self.regular_bins().len() {
            fail!(Option, "bin {id} ({}) is not a regular bin; choose one", self.labels()[id]);
        }
        Ok(id)
    }

    fn merge(&self, ids: &[i64], reason: Option<&str>) -> Result<Self> {
        let mut ids = ids.iter().map(|id| self.bin_at(*id)).collect::<Result<Vec<_>>>()?;
        ids.sort_unstable();
        if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            fail!(Option, "bin {} is listed twice; list it once", pair[0]);
        }
        if ids.len() < 2 {
            fail!(Option, "a merge takes two bins or more, not [{}]", all_of(&ids));
        }
        let regular = &ids[..ids.partition_point(|id| *id < self.record().regular.len())];
        let labels: Vec<&str> = ids.iter().map(|id| self.label(*id)).collect();
        let change = format!("merged {}", labels.join(" with "));
        let Some((&first, rest)) = regular.split_first() else {
            return logged(
                Some(self),
                self.with_reserved_joined(&ids),
                Action::Merge,
                change,
                reason,
            );
        };
        let gap = regular.windows(2).find(|pair| pair[1] > pair[0] + 1);
        if let (Some(&[a, b]), Kind::Numerical) = (gap, self.kind()) {
            fail!(Option, "bins {a} and {b} are not neighbours; merge those between them too");
        }
        let mut record = self.record().clone();
        for &bin in rest.iter().rev() {
            for all in
                record.credibility.iter_mut().map(|it| &mut it.counts).chain([&mut record.regular])
            {
                let counts = all.remove(bin);
                all[first].add(&counts);
            }
            match Arc::make_mut(&mut record.rule) {
                Rule::Cuts(cuts) => drop(cuts.remove(bin - 1)),
                Rule::Groups(groups) => {
                    let levels = groups.remove(bin);
                    let own = self.record().rule.groups()[first].len();
                    groups[first].splice(own..own, levels);
                }
            }
        }
        for entry in &mut record.reserved {
            let merged = self.reserved_bin(entry.special).is_some_and(|bin| ids.contains(&bin));
            let shifted = entry.into.map(|bin| bin - rest.partition_point(|gone| *gone < bin));
            entry.into = if merged { Some(first) } else { shifted };
        }
        logged(Some(self), record, Action::Merge, change, reason)
    }

    /// The record in which some special and missing bins, in ascending order, are one group of
    /// special values.
    fn with_reserved_joined(&self, ids: &[usize]) -> Record {
        let mut record = self.record().clone();
        let is_joined = |entry: &Reserved| {
            self.reserved_bin(entry.special).is_some_and(|bin| ids.contains(&bin))
        };
        let mut joined: Vec<Reserved> =
            record.reserved.extract_if(.., |entry| is_joined(entry)).collect();
        let (mut first, specials) = (joined.remove(0), &mut record.options.special_values);
        let kept = first.special.expect("the one missing bin comes last");
        for entry in joined.iter().rev() {
            first.counts.add(&entry.counts);
            let Some(at) = entry.special else {
                specials[kept].missing = true;
                continue;
            };
            let Special { name, values, missing } = specials.remove(at);
            let group = &mut specials[kept];
            group.values.extend(values);
            group.values.sort();
            group.missing |= missing;
            group.name =
                group.name.take().into_iter().chain(name).reduce(|a, b| format!("{a} + {b}"));
            let later = record.reserved.iter_mut().filter_map(|other| other.special.as_mut());
            later.filter(|other| **other > at).for_each(|other| *other -= 1);
        }
        record.reserved.push(first);
        record.tidy_reserved();
        record
    }

    fn move_into(
        &self,
        value: Option<&Value>,
        id: Option<i64>,
        reason: Option<&str>,
    ) -> Result<Self> {
        let into = id.map(|id| self.regular_bin_at(id)).transpose()?;
        let special = value.map(|value| self.special_of(value)).transpose()?;
        let special = special.or(self.options().group_of_missing());
        if into.is_none() {
            self.refuse_unmerging(special)?;
        }
        let mut record = self.record().clone();
        match record.reserved.iter_mut().find(|entry| entry.special == special) {
            Some(entry) => entry.into = into,
            None => record.reserved.push(Reserved {
                special,
                counts: Counts::zero(self.target()),
                into,
            }),
        }
        record.tidy_reserved();
        let what = self.reserved_name(special);
        let change = into.map_or_else(
            || format!("set {what} apart"),
            |bin| format!("moved {what} into {}", self.labels()[bin]),
        );
        logged(Some(self), record, Action::Move, change, reason)
    }

    /// A merge adds the counts of special values up, so only the rows can part them again.
    fn refuse_unmerging(&self, special: Option<usize>) -> Result<()> {
        let Some(group) = special.map(|at| &self.options().special_values[at]) else {
            return Ok(());
        };
        let is_merged = group.name.is_none() && group.values.len() + usize::from(group.missing) > 1;
        let mut entries = self.record().reserved.iter();
        if is_merged && !entries.any(|entry| entry.special == special && entry.into.is_some()) {
            fail!(
                Option,
                "{}{} were merged into one bin, which has no counts for each; to part them, search \
                 again with update() and list them in special_values=",
                self.reserved_name(special),
                if group.missing { " and the missing values" } else { "" }
            );
        }
        Ok(())
    }

    fn special_of(&self, value: &Value) -> Result<usize> {
        let specials = &self.options().special_values;
        let named =
            |special: &Special| special.name.as_deref().map(Value::from).as_ref() == Some(value);
        let holding = specials.iter().position(|special| special.values.contains(value));
        match holding.or_else(|| specials.iter().position(named)) {
            Some(special) => Ok(special),
            None => fail!(
                Option,
                "{} is not one of its special values; None stands for the missing values, and \
                 rebin() moves a level",
                value.quoted()
            ),
        }
    }

    pub(super) fn reserved_name(&self, special: Option<usize>) -> String {
        let Some(special) = special.map(|at| &self.options().special_values[at]) else {
            return "the missing values".to_owned();
        };
        let value = || all_of(special.values.iter().map(Value::quoted));
        format!("the special {}", special.name.clone().unwrap_or_else(value))
    }
}
