//! An engine's own parameters: their declarations, and values checked against them.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::{Entry, Parameter, entries};
use crate::options::{Constraints, Options};
use crate::util::Result;
use crate::util::messages::{all_of, nearest};

/// A checked value for each of an engine's parameters. A getter gives `None` for one that is unset.
pub struct Params<'g> {
    options: &'g Options,
    values: BTreeMap<String, Json>,
}

impl<'g> Params<'g> {
    pub(crate) fn check(entry: &Entry, options: &'g Options) -> Result<Self> {
        let given = &options.params;
        let constraints = options.constraints.given();
        let is_own = |name: &&str| entry.parameters.iter().any(|own| own.name == *name);
        let stray_parameters = given.keys().map(String::as_str).filter(|name| !is_own(name));
        let stray_constraints = constraints.iter().map(|it| it.0).filter(|name| !entry.has(name));
        if let Some(name) = stray_parameters.chain(stray_constraints).next() {
            let engine = format!("the {} engine `{}`", entry.kind, entry.id);
            return Err(unknown(name, &engine, entry.settings()));
        }
        for (name, value) in &constraints {
            Constraints::parameter(name).map_or(Ok(()), |parameter| parameter.check(value))?;
        }
        let mut values = BTreeMap::new();
        for parameter in entry.parameters {
            let name = &parameter.name;
            let value = match given.get(*name) {
                None | Some(Json::Null) => parameter.default_value(),
                Some(value) => parameter.check(value).map(|()| value.clone())?,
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
}

impl Entry {
    /// The constraints that it meets, and then its own parameters.
    pub fn settings(&self) -> impl Iterator<Item = &'static Parameter> + '_ {
        Constraints::of_kind(self.kind).filter(|_| self.constrained).chain(self.parameters)
    }

    /// Whether the engine has a constraint or a parameter of this name.
    pub fn has(&self, name: &str) -> bool {
        self.settings().any(|parameter| parameter.name == name)
    }

    /// The error for a parameter that none of the engines in use has.
    pub(crate) fn none_has(name: &str, in_use: &[&Self]) -> crate::util::Error {
        let parameters = in_use.iter().flat_map(|entry| entry.settings());
        let engines = all_of(in_use.iter().map(|entry| format!("{} `{}`", entry.kind, entry.id)));
        unknown(name, &format!("the engines in use ({engines})"), parameters)
    }
}

fn unknown(
    name: &str,
    engines: &str,
    parameters: impl Iterator<Item = &'static Parameter>,
) -> crate::util::Error {
    const OF_THE_TARGET: [&str; 7] =
        ["event", "weights", "weight_type", "target_type", "stable_by", "overrides", "feature"];
    let owners = entries()
        .filter(|entry| entry.has(name))
        .map(|entry| format!("{} `{}`", entry.kind, entry.id));
    let hint = match all_of(owners) {
        _ if OF_THE_TARGET.contains(&name) => "; it is set once for the whole fit".to_owned(),
        owners if owners.is_empty() => nearest(
            name,
            parameters.map(|parameter| parameter.name).chain(Options::NAMES).chain(OF_THE_TARGET),
        ),
        owners => format!("; it belongs to {owners}"),
    };
    crate::util::Error::new(
        crate::util::ErrorKind::Option,
        format!("`{name}` is not a parameter of {engines}{hint}"),
    )
}
