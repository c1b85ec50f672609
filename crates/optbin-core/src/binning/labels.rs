//! The names of bins. No two bins of a feature share one.

use super::{Binning, Reserved};
use crate::{DataType, Kind, Value};

const UNSEEN_LABEL: &str = "Unseen";
const MISSING_LABEL: &str = "Missing";
const SPECIAL_LABEL: &str = "Special";
/// Levels that a label lists before it only counts the rest.
const LISTED: usize = 10;

impl Binning {
    /// The label of values that training never saw.
    pub const UNSEEN_LABEL: &str = UNSEEN_LABEL;

    /// The label of each bin.
    pub fn labels(&self) -> &[String] {
        self.labels.get_or_init(|| {
            let mut labels: Vec<String> =
                (0..self.record.regular.len()).map(|bin| self.regular_label(bin)).collect();
            for (entry, bin) in self.record.reserved.iter().zip(&self.reserved_bins) {
                match labels.get_mut(*bin) {
                    Some(regular) => {
                        *regular = format!("{regular} + {}", self.reserved_label(entry))
                    }
                    None => labels.push(self.reserved_label(entry)),
                }
            }
            labels
        })
    }

    /// The cuts below and above a bin, where it has them.
    pub fn bounds(&self, bin: usize) -> (Option<&Value>, Option<&Value>) {
        (bin.checked_sub(1).and_then(|before| self.cuts().get(before)), self.cuts().get(bin))
    }

    /// The levels of a categorical bin, and the special values of any bin.
    pub fn members(&self, bin: usize) -> impl Iterator<Item = &Value> {
        let here =
            self.record.reserved.iter().zip(&self.reserved_bins).filter(move |(_, at)| **at == bin);
        let specials = here
            .filter_map(|(entry, _)| entry.special)
            .flat_map(|special| &self.options().special_values[special].values);
        self.groups().get(bin).into_iter().flatten().chain(specials)
    }

    fn regular_label(&self, bin: usize) -> String {
        if self.kind() == Kind::Categorical {
            return self.list(&self.groups()[bin]);
        }
        let (lower, upper) = self.bounds(bin);
        let lower = lower.map_or_else(|| "-inf".to_owned(), |cut| self.show(cut));
        upper.map_or_else(
            || format!("({lower}, inf)"),
            |cut| format!("({lower}, {}]", self.show(cut)),
        )
    }

    fn reserved_label(&self, entry: &Reserved) -> String {
        let Some(special) = entry.special.map(|at| &self.options().special_values[at]) else {
            return MISSING_LABEL.to_owned();
        };
        match &special.name {
            Some(name) => format!("{SPECIAL_LABEL} ({name})"),
            None => format!("{SPECIAL_LABEL}: {}", self.list(&special.values)),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        let shown = if values.len() > LISTED + 1 { LISTED } else { values.len() };
        let listed = crate::wording::all_of(values[..shown].iter().map(|value| self.show(value)));
        if shown < values.len() {
            format!("{listed}, … {} more", values.len() - shown)
        } else {
            listed
        }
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
