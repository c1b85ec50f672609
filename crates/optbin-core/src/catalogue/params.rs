//! An engine's own parameters: their declarations, and values checked against them.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value as Json;

use super::{Entry, entries};
use crate::error::fail;
use crate::wording::{all_of, nearest};
use crate::{Options, Result, Value};

/// The values that a parameter may take.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// True or false.
    Flag,
    /// A whole number, both ends included.
    Whole(u64, u64),
    /// A finite number, both ends included.
    Within(f64, f64),
    /// A finite number, both ends excluded.
    Between(f64, f64),
    /// One of these words.
    Word(&'static [&'static str]),
    /// A list of values of the column.
    Values,
}

impl Domain {
    fn contains(&self, value: &Json) -> bool {
        let number = value.as_f64();
        match *self {
            Self::Flag => value.is_boolean(),
            Self::Whole(least, most) => {
                number.is_some_and(|x| x.fract() == 0.0 && x >= least as f64 && x <= most as f64)
            }
            Self::Within(least, most) => number.is_some_and(|x| x >= least && x <= most),
            Self::Between(least, most) => number.is_some_and(|x| x > least && x < most),
            Self::Word(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Self::Values => value
                .as_array()
                .is_some_and(|items| items.iter().all(|item| Value::from_json(item).is_some())),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Flag => write!(f, "true or false"),
            Self::Whole(least, u64::MAX) => write!(f, "a whole number of {least} or more"),
            Self::Whole(least, most) => write!(f, "a whole number from {least} to {most}"),
            Self::Within(least, f64::INFINITY) => write!(f, "a number of {least} or more"),
            Self::Within(least, most) => write!(f, "a number from {least} to {most}"),
            Self::Between(least, f64::INFINITY) => write!(f, "a number above {least}"),
            Self::Between(least, most) => write!(f, "a number above {least} and below {most}"),
            Self::Word(words) => write!(f, "one of {}", all_of(words)),
            Self::Values => write!(f, "a list of values with no null or NaN"),
        }
    }
}

/// The declaration of one parameter.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The keyword.
    pub name: &'static str,
    /// The default as JSON; `null` makes the parameter optional.
    pub default: &'static str,
    /// The values that it may take.
    pub domain: Domain,
    /// What it does, in one sentence.
    pub help: &'static str,
}

impl Parameter {
    /// The default, parsed.
    pub fn default_value(&self) -> Json {
        self.default.parse().unwrap_or_default()
    }
}

/// A checked value for each of an engine's parameters. A getter gives `None` for one that is unset.
pub struct Params<'g> {
    options: &'g Options,
    values: BTreeMap<String, Json>,
}

impl<'g> Params<'g> {
    pub(crate) fn check(entry: &Entry, options: &'g Options) -> Result<Self> {
        let given = &options.params;
        if let Some(name) = given.keys().find(|name| !entry.has(name)) {
            return Err(unknown(
                name,
                &format!("the {} engine `{}`", entry.kind, entry.id),
                entry.parameters,
            ));
        }
        let mut values = BTreeMap::new();
        for parameter in entry.parameters {
            let Parameter { name, domain, .. } = parameter;
            let value = match given.get(*name) {
                None | Some(Json::Null) => parameter.default_value(),
                Some(value) if domain.contains(value) => value.clone(),
                Some(value) => fail!(Option, "`{name}` must be {domain}, not {value}"),
            };
            if !value.is_null() {
                values.insert((*name).to_owned(), value);
            }
        }
        Ok(Self { options, values })
    }

    pub(crate) fn into_values(self) -> BTreeMap<String, Json> {
        self.values
    }

    /// The options as the user gave them.
    pub fn options(&self) -> &Options {
        self.options
    }

    /// Whether a flag is on.
    pub fn flag(&self, name: &str) -> bool {
        self.values.get(name) == Some(&Json::Bool(true))
    }

    /// A number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.values.get(name)?.as_f64()
    }

    /// A whole number.
    pub fn whole(&self, name: &str) -> Option<u64> {
        self.values.get(name)?.as_u64().or(self.number(name).map(|x| x as u64))
    }

    /// A word.
    pub fn word(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_str()
    }

    /// A list of values.
    pub fn values(&self, name: &str) -> Option<Vec<Value>> {
        self.values.get(name)?.as_array()?.iter().map(Value::from_json).collect()
    }
}

impl Entry {
    /// Whether the engine has a parameter of this name.
    pub fn has(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// The error for a parameter that none of the engines in use has.
    pub(crate) fn none_has(name: &str, in_use: &[&Self]) -> crate::Error {
        let parameters: Vec<_> =
            in_use.iter().flat_map(|entry| entry.parameters).copied().collect();
        let engines = all_of(in_use.iter().map(|entry| format!("{} `{}`", entry.kind, entry.id)));
        unknown(name, &format!("the engines in use ({engines})"), &parameters)
    }
}

fn unknown(name: &str, engines: &str, parameters: &[Parameter]) -> crate::Error {
    const OF_THE_TARGET: [&str; 7] =
        ["event", "weights", "weight_type", "target_type", "stable_by", "overrides", "feature"];
    let owners = entries()
        .filter(|entry| entry.has(name))
        .map(|entry| format!("{} `{}`", entry.kind, entry.id));
    let hint = match all_of(owners) {
        _ if OF_THE_TARGET.contains(&name) => "; it is set once for the whole fit".to_owned(),
        owners if owners.is_empty() => nearest(
            name,
            parameters
                .iter()
                .map(|parameter| parameter.name)
                .chain(Options::NAMES)
                .chain(OF_THE_TARGET),
        ),
        owners => format!("; it belongs to {owners}"),
    };
    crate::Error::new(
        crate::ErrorKind::Option,
        format!("`{name}` is not a parameter of {engines}{hint}"),
    )
}
