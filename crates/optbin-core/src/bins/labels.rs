//! The names of bins. No two bins of a feature share one.

use super::BinMap;
use crate::data::{DataType, Kind, Value};
use crate::options::Special;
use crate::util::messages::all_of;

pub(super) const UNSEEN_LABEL: &str = "Unseen";
const MISSING_LABEL: &str = "Missing";
const SPECIAL_LABEL: &str = "Special";
/// Levels that a label lists before it only counts the rest.
const LISTED: usize = 10;

impl BinMap {
    /// The label of each slot: every bin, and then the unseen values.
    pub fn labels(&self) -> &[String] {
        self.labels.get_or_init(|| {
            let label = |bin: usize| {
                let regular = (bin < self.regular).then(|| self.regular_label(&[bin]));
                let specials = self.specials_in(bin).map(|special| self.special_label(special));
                let missing = (self.reserved_slot(None) == bin).then(|| MISSING_LABEL.to_owned());
                regular.into_iter().chain(specials).chain(missing).collect::<Vec<_>>().join(" + ")
            };
            (0..self.bins).map(label).chain([UNSEEN_LABEL.to_owned()]).collect()
        })
    }

    /// The label of some slots together, which are in ascending order.
    pub(super) fn label_of(&self, slots: &[usize]) -> String {
        let (regular, reserved) = slots.split_at(slots.partition_point(|it| *it < self.regular));
        let is_grouped = self.rule.kind() == Kind::Categorical;
        let runs =
            regular.chunk_by(|a, b| is_grouped || a + 1 == *b).map(|run| self.regular_label(run));
        runs.chain(reserved.iter().map(|slot| self.labels()[*slot].clone()))
            .collect::<Vec<_>>()
            .join(" or ")
    }

    /// That of some groups, or of a run of intervals.
    fn regular_label(&self, bins: &[usize]) -> String {
        if self.rule.kind() == Kind::Categorical {
            return self.list(bins.iter().map(|bin| &self.rule.groups()[*bin]));
        }
        let (lower, upper) = (self.bounds(bins[0]).0, self.bounds(bins[bins.len() - 1]).1);
        let [open, close] = if self.closed_left { ['[', ')'] } else { ['(', ']'] };
        let lower =
            lower.map_or_else(|| "(-inf".to_owned(), |cut| format!("{open}{}", self.show(cut)));
        let upper =
            upper.map_or_else(|| "inf)".to_owned(), |cut| format!("{}{close}", self.show(cut)));
        format!("{lower}, {upper}")
    }

    fn special_label(&self, special: &Special) -> String {
        match &special.name {
            Some(name) => format!("{SPECIAL_LABEL} ({name})"),
            None => format!("{SPECIAL_LABEL}: {}", self.list([&special.values].into_iter())),
        }
    }

    fn list<'v>(&self, groups: impl Iterator<Item = &'v Vec<Value>> + Clone) -> String {
        let count: usize = groups.clone().map(Vec::len).sum();
        let shown = if count > LISTED + 1 { LISTED } else { count };
        let listed = all_of(groups.flatten().take(shown).map(|value| self.show(value)));
        if shown < count { format!("{listed}, … {} more", count - shown) } else { listed }
    }

    /// A value, in quotes where it could be read as anything but itself.
    fn show(&self, value: &Value) -> String {
        match (value, self.dtype()) {
            (Value::Text(text), _) => {
                let reserved = [MISSING_LABEL, UNSEEN_LABEL].contains(&text.as_str())
                    || text.starts_with(SPECIAL_LABEL);
                let punctuated = text.contains(" + ")
                    || text.contains(|c: char| matches!(c, ',' | '"' | '…') || c.is_control());
                if reserved || punctuated || text.is_empty() || text.trim() != text {
                    value.quoted()
                } else {
                    text.clone()
                }
            }
            (_, DataType::Timestamp(_, Some(_))) => format!("{value} UTC"),
            _ => value.to_string(),
        }
    }
}
