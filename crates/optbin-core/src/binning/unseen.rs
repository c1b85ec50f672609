//! Values that training never saw: collecting them, and telling the user.

use std::collections::BTreeSet;

use super::Binning;
use crate::error::fail;
use crate::wording::{SHOWN, all_of, counted};
use crate::{Result, Unseen, Value, misread};

/// The rows of a column that training never saw the like of.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct UnseenValues {
    /// How many rows there were.
    pub rows: u64,
    /// The least few of their values; `None` stands for missing.
    pub values: BTreeSet<Option<Value>>,
}

impl UnseenValues {
    pub(super) fn note(&mut self, value: Option<Value>) {
        self.values.insert(value);
        if self.values.len() > SHOWN + 1 {
            self.values.pop_last();
        }
    }

    /// Adds those of other rows.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.rows += other.rows;
        other.values.into_iter().for_each(|value| self.note(value));
        self
    }
}

impl Binning {
    /// Fails if there are unseen rows and the policy is [`Unseen::Error`].
    ///
    /// # Errors
    /// Names the feature and the values.
    pub fn apply_policy(&self, unseen: &UnseenValues) -> Result<()> {
        let refuse = |found: String| {
            fail!(Unseen, "{found}. Clean them, or fit with unseen=\"neutral\" or \"worst\"")
        };
        match self.describe(unseen) {
            Some(found) if self.options().unseen == Unseen::Error => {
                refuse(found).map_err(|error: crate::Error| error.in_column(self.feature()))
            }
            _ => Ok(()),
        }
    }

    /// The warning that unseen rows call for, if there are any.
    pub fn unseen_warning(&self, unseen: &UnseenValues) -> Option<String> {
        let woe = if self.options().unseen == Unseen::Worst {
            "the worst WoE"
        } else {
            self.neutral_woe()
        };
        self.describe(unseen)
            .map(|found| format!("column `{}`: {found}. They get {woe}", self.feature()))
    }

    fn describe(&self, unseen: &UnseenValues) -> Option<String> {
        let show = |value: &Option<Value>| match value {
            None => "null".to_owned(),
            Some(value @ Value::Text(text)) => {
                let folded = misread::folded(text);
                let alike = |level: &&Value| matches!(level, Value::Text(level) if misread::folded(level) == folded);
                let hint = |level: &Value| {
                    format!(" (differs from {} only in case or padding)", level.quoted())
                };
                value.quoted()
                    + &self.groups().iter().flatten().find(alike).map(hint).unwrap_or_default()
            }
            Some(value) => value.quoted(),
        };
        let more = if unseen.values.len() > SHOWN { " and more" } else { "" };
        let values = all_of(unseen.values.iter().take(SHOWN).map(show));
        (unseen.rows > 0).then(|| {
            format!(
                "values that training never saw, in {}: {values}{more}",
                counted(unseen.rows, "row")
            )
        })
    }
}
