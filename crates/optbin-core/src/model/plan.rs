//! Decides what to do with each column of a table, and gathers the results.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value as Json;

use super::{Feature, Model, Origin, Skipped};
use crate::catalogue::Entry;
use crate::error::fail;
use crate::options::Scope;
use crate::target::Coding;
use crate::wording::{nearest, some_of};
use crate::{
    Binning, Column, DataType, ErrorKind, Finding, Options, Result, Settings, Study, Target, Trend,
    Watch, threads,
};

/// What to fit on a table.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Options for every column. One that has no meaning for a column passes it by, and is an
    /// error only if it has a meaning for none.
    pub options: Options,
    /// Options for single columns, by the names that [`Options::set`] takes.
    pub overrides: BTreeMap<String, BTreeMap<String, Json>>,
    /// Whether the user named each column. Then dates are binned too, and a column that can't be
    /// binned is an error; otherwise it is skipped with a status.
    pub named: bool,
    /// What the model is to remember of the data.
    pub origin: Origin,
}

/// A table's columns in order, of which some wait for their [`Study`] to finish.
pub struct Plan {
    columns: Vec<(String, DataType, Option<Finding>)>,
    request: Request,
}

impl Model {
    /// Fits every column of a table that lies in memory.
    ///
    /// # Errors
    /// As [`Plan::new`] and [`Plan::finish`].
    pub fn fit(
        columns: &[(String, Column)],
        target: &Target,
        request: Request,
        watch: &Watch,
    ) -> Result<Self> {
        let schema =
            columns.iter().map(|(name, column)| (name.clone(), column.dtype().clone())).collect();
        let (plan, studies) = Plan::new(schema, target.coding(), request)?;
        watch.expect(studies.len());
        let run = |(at, study): (usize, Study)| {
            let binning = study.run(&columns[at].1, target, watch);
            watch.advance();
            binning
        };
        plan.finish(threads::map_columns(studies.into_iter(), target.len(), run))
    }
}

impl Plan {
    /// The plan, and a study for each column to be binned, with the column's position.
    ///
    /// # Errors
    /// If an option is wrong or has a meaning for no column.
    pub fn new(
        schema: Vec<(String, DataType)>,
        coding: &Coding,
        request: Request,
    ) -> Result<(Self, Vec<(usize, Study)>)> {
        request.options.check_limits()?;
        let names: BTreeSet<&str> = schema.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(name) = request.overrides.keys().find(|name| !names.contains(name.as_str())) {
            fail!(
                Option,
                "options are given for `{name}`, which is not among the features{}",
                nearest(name, names)
            );
        }
        let (mut columns, mut studies, mut usage) = (Vec::new(), Vec::new(), Usage::default());
        for (at, (name, dtype)) in schema.into_iter().enumerate() {
            let skip = request.reason_to_skip(&name, &dtype);
            if skip.is_none() {
                let settings = request
                    .options_for(&name, &dtype, &mut usage)
                    .and_then(|options| Settings::new(&options, &dtype, coding.info.kind));
                studies.push((
                    at,
                    Study::new(&name, settings.map_err(|error| error.in_column(&name))?, coding),
                ));
            }
            columns.push((name, dtype, skip));
        }
        if columns.is_empty() {
            fail!(Data, "there is no column to bin beside the target; pass a frame with features");
        }
        if !studies.is_empty() {
            usage.check(&request.options)?;
        }
        Ok((Self { columns, request }, studies))
    }

    /// Builds the model from the result of each study, in their order.
    ///
    /// # Errors
    /// The first error of a study, unless its column can be skipped.
    pub fn finish(self, results: Vec<Result<Binning>>) -> Result<Model> {
        let (mut results, mut features) = (results.into_iter(), Vec::new());
        for (feature, dtype, skip) in self.columns {
            let finding = match skip.ok_or_else(|| results.next()) {
                Ok(finding) => finding,
                Err(Some(Ok(binning))) => {
                    features.push(Feature::Binned(Arc::new(binning)));
                    continue;
                }
                Err(Some(Err(error))) if self.request.is_named(&feature) => return Err(error),
                Err(Some(Err(error))) => match error.kind() {
                    ErrorKind::Text => {
                        Finding::new("skipped_text", format!("skipped: {}", error.message()))
                            .warning()
                    }
                    ErrorKind::Limit => {
                        Finding::new("skipped_limit", format!("skipped: {}", error.message()))
                            .warning()
                    }
                    _ => return Err(error),
                },
                Err(None) => fail!(Data, "the fit of `{feature}` has no result"),
            };
            features.push(Feature::Skipped(Skipped { feature, dtype, finding }));
        }
        Model::new(self.request.origin, features)
    }
}

impl Request {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.named || self.overrides.contains_key(name)
    }

    fn reason_to_skip(&self, name: &str, dtype: &DataType) -> Option<Finding> {
        match dtype {
            _ if self.is_named(name) => None,
            DataType::Date | DataType::Timestamp(..) => Some(Finding::new(
                "skipped_date",
                "skipped: every future date would fall in the last bin. Name it in feature= to bin it",
            )),
            DataType::Other(dtype) => {
                let note = format!(
                    "skipped: a column of type {dtype} can't be binned. Cast it to numbers or text"
                );
                Some(Finding::new("skipped_type", note).warning())
            }
            _ => None,
        }
    }

    /// The shared options that have a meaning for a column, under its own.
    fn options_for(&self, name: &str, dtype: &DataType, usage: &mut Usage) -> Result<Options> {
        let own = self.overrides.get(name);
        let is_own = |option: &str| own.is_some_and(|own| own.contains_key(option));
        let mut options = self.options.clone();
        for (option, value) in own.into_iter().flatten() {
            options.set(option, value.clone())?;
        }
        let entry = options
            .entry(dtype, if is_own("algorithm") { Scope::Feature } else { Scope::Frame })?;
        options.algorithm = entry.id.to_owned();
        options.params.retain(|parameter, _| is_own(parameter) || entry.has(parameter));
        let own_type =
            |parameter: &String, value: &Json| match (parameter.as_str(), value.as_array()) {
                ("cut_step", _) => dtype.is_number(),
                (_, Some(cuts)) if options.kind(dtype) == crate::Kind::Numerical => {
                    cuts.iter().filter_map(crate::Value::from_json).all(|cut| dtype.takes(&cut))
                }
                _ => true,
            };
        let (suited, others): (BTreeMap<_, _>, BTreeMap<_, _>) = options
            .params
            .clone()
            .into_iter()
            .partition(|(name, value)| is_own(name) || own_type(name, value));
        usage.passed_by.extend(others.into_keys().map(|name| (name, dtype.clone())));
        usage.suited.extend(suited.keys().cloned());
        options.params = suited;
        if !usage.engines.iter().any(|other| std::ptr::eq(*other, entry)) {
            usage.engines.push(entry);
        }
        if options.trend_has_meaning(dtype) {
            usage.trend = true;
        } else if !is_own("monotonic_trend") {
            options.monotonic_trend = Trend::Auto;
        }
        let shared = self.options.special_values.iter().flat_map(|special| &special.values);
        usage
            .specials
            .extend(shared.filter(|value| dtype.takes(value) || *dtype == DataType::Null).cloned());
        if !is_own("special_values") {
            options
                .special_values
                .iter_mut()
                .for_each(|special| special.values.retain(|value| dtype.takes(value)));
            options.special_values.retain(|special| !special.values.is_empty());
        }
        Ok(options)
    }
}

/// Which of the shared options have had a meaning for some column.
#[derive(Default)]
struct Usage {
    engines: Vec<&'static Entry>,
    trend: bool,
    /// Parameters that some column took, and those whose values a column's type could not hold.
    suited: BTreeSet<String>,
    passed_by: BTreeMap<String, DataType>,
    specials: BTreeSet<crate::Value>,
}

impl Usage {
    fn check(&self, shared: &Options) -> Result<()> {
        if let Some(name) =
            shared.params.keys().find(|name| !self.engines.iter().any(|entry| entry.has(name)))
        {
            return Err(Entry::none_has(name, &self.engines));
        }
        if let Some((name, dtype)) =
            self.passed_by.iter().find(|(name, _)| !self.suited.contains(*name))
        {
            fail!(
                Type,
                "`{name}` suits no feature: what it gives is not a value of a column of type {dtype}"
            );
        }
        if !self.trend && matches!(shared.monotonic_trend, Trend::Peak | Trend::Valley) {
            fail!(
                Option,
                "monotonic_trend=\"{}\" has no meaning for levels, and no feature is numerical",
                shared.monotonic_trend
            );
        }
        let values = shared.special_values.iter().flat_map(|special| &special.values);
        let unused = some_of(
            values.filter(|value| !self.specials.contains(value)).map(crate::Value::quoted),
        );
        if !unused.is_empty() {
            fail!(
                Option,
                "no feature has a type that can hold the special value {unused}; give it in the column's own type"
            );
        }
        Ok(())
    }
}
