//! Values that training never saw: collecting them, and telling the user.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{BinMap, Fallback};
use crate::data::spelling::folded;
use crate::data::{DataType, Scalar, Value};
use crate::options::{Options, Unseen};
use crate::util::messages::{SHOWN, all_of, counted};
use crate::util::{Error, ErrorKind, Result};

/// The rows of a column whose values training never saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnseenValues {
    /// How many rows there were.
    pub rows: u64,
    /// The least few of their values; `None` stands for missing.
    pub values: BTreeSet<Option<Value>>,
    /// A value that means none of the fit's type, with its own type. That is an error.
    pub(super) misfit: Option<Box<(DataType, Value)>>,
}

impl UnseenValues {
    pub(super) fn add_row(&mut self, value: Option<&Value>) {
        self.rows += 1;
        // Most rows repeat a known value or lie past the least few, and so need no copy.
        let is_past =
            self.values.len() > SHOWN && self.values.last().map(Option::as_ref) < Some(value);
        if !is_past && !self.values.iter().any(|known| known.as_ref() == value) {
            self.keep(value.cloned());
        }
    }

    fn keep(&mut self, value: Option<Value>) {
        self.values.insert(value);
        if self.values.len() > SHOWN + 1 {
            self.values.pop_last();
        }
    }

    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.misfit = self.misfit.take().or(other.misfit);
        other.values.into_iter().for_each(|value| self.keep(value));
    }
}

impl From<Scalar<'_>> for UnseenValues {
    fn from(scalar: Scalar) -> Self {
        Self { rows: 1, values: [scalar.to_value()].into(), misfit: None }
    }
}

/// The unseen rows of several terms, by the position of the term and of the axis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnseenRows(pub(super) BTreeMap<(usize, usize), UnseenValues>);

impl UnseenRows {
    pub(super) fn add_axis(&mut self, term: usize, axis: usize, unseen: UnseenValues) {
        if unseen.rows > 0 || unseen.misfit.is_some() {
            self.0.entry((term, axis)).or_default().add(unseen);
        }
    }

    /// Adds what was found in other rows.
    pub fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|((term, axis), unseen)| self.add_axis(term, axis, unseen));
    }

    /// Those of a term's first axis that has any.
    pub fn of_term(&self, term: usize) -> UnseenValues {
        self.0.range((term, 0)..=(term, 1)).next().map(|(_, it)| it.clone()).unwrap_or_default()
    }
}

impl Fallback {
    /// The one that these options call for.
    pub(crate) fn of(options: &Options) -> Self {
        match options.unseen {
            Unseen::Error if options.is_imported() => Self::Unlisted,
            _ if options.is_imported() => Self::Listed,
            Unseen::Error => Self::Refuse,
            Unseen::Worst => Self::Worst,
            Unseen::Neutral => Self::neutral(options),
        }
    }

    /// The one that carries no evidence.
    pub(crate) fn neutral(options: &Options) -> Self {
        if options.reports_log_odds() { Self::LogOdds } else { Self::Zero }
    }

    /// What a message calls the WoE that such values get.
    pub(crate) fn woe(self) -> &'static str {
        match self {
            Self::Zero | Self::Refuse | Self::Unlisted => "WoE 0",
            Self::Listed => "the points of the row for unseen values",
            Self::LogOdds => "the overall log-odds",
            Self::Worst => "the worst WoE",
        }
    }
}

impl BinMap {
    /// The warning that unseen rows call for, if there are any.
    ///
    /// # Errors
    /// If there are any and the map refuses them.
    pub fn warning(&self, unseen: &UnseenValues) -> Result<Option<String>> {
        self.refuse_misfit(unseen)?;
        let Some(found) = self.describe(unseen) else { return Ok(None) };
        if self.refuses_unseen() {
            let way_out = match self.fallback {
                Fallback::Unlisted => {
                    "give the points table a row of kind \"missing\" or \"unseen\""
                }
                _ => "fit with unseen=\"neutral\" or \"worst\"",
            };
            let message = format!("{found}. Clean them, or {way_out}");
            return Err(Error::new(ErrorKind::Unseen, message).in_column(&self.feature));
        }
        let on_card = match self.fallback {
            Fallback::Listed => "",
            _ => ", or a card's points for unseen values",
        };
        let (name, woe) = (&self.feature, self.fallback.woe());
        Ok(Some(format!("column `{name}`: {found}. They get {woe}{on_card}")))
    }

    /// Refuses rows among which was a value of another type that means none of the fit's.
    pub(crate) fn refuse_misfit(&self, unseen: &UnseenValues) -> Result<()> {
        unseen
            .misfit
            .as_deref()
            .map_or(Ok(()), |(dtype, value)| Err(self.misfit(dtype, Some(value))))
    }

    fn describe(&self, unseen: &UnseenValues) -> Option<String> {
        let show = |value: &Option<Value>| match value {
            None => "null".to_owned(),
            Some(value @ Value::Text(text)) => {
                let plain = folded(text);
                let alike =
                    |level: &&Value| matches!(level, Value::Text(level) if folded(level) == plain);
                let hint = |level: &Value| {
                    format!(" (differs from {} only in case or padding)", level.quoted())
                };
                value.quoted()
                    + &self.rule.groups().iter().flatten().find(alike).map(hint).unwrap_or_default()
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
