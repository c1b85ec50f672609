//! What to fit on a table, and which of its options each column takes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::data::{DataType, Kind, Value};
use crate::engine::catalogue::Entry;
use crate::engine::{Binner, Scope, Settings};
use crate::model::Origin;
use crate::options::{Options, Trend};
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::messages::some_of;
use crate::util::{Finding, Result, SkipReason, Status};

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
    /// Whether a column stays a feature even if it equals a target or weights that have no name.
    pub keep_copies: bool,
    /// What the model is to remember of the data.
    pub origin: Origin,
    /// Engines from outside this crate, which [`Request::with_engine`] adds.
    pub engines: Vec<OutsideEngine>,
    /// The text columns that hold numbers beside their special words. `Model::fit_table` finds them.
    pub numbers_as_text: BTreeSet<String>,
}

/// An engine that `algorithm` may name, though the catalogue lacks it.
#[derive(Clone)]
pub struct OutsideEngine {
    id: String,
    kind: Kind,
    binner: Arc<dyn Binner>,
}

impl std::fmt::Debug for OutsideEngine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} engine `{}`", self.kind, self.id)
    }
}

impl Request {
    /// Makes an engine of your own the algorithm for one kind of feature. Features of the other
    /// kind use `optimal`, unless a second call gives the same `id` an engine for them.
    #[must_use]
    pub fn with_engine(mut self, id: &str, kind: Kind, binner: impl Binner + 'static) -> Self {
        id.clone_into(&mut self.options.algorithm);
        self.engines.push(OutsideEngine { id: id.to_owned(), kind, binner: Arc::new(binner) });
        self
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.named || self.overrides.contains_key(name)
    }

    /// The words among a text column's special values, unless the user has said that it holds levels.
    pub(crate) fn special_words(&self, name: &str, dtype: &DataType) -> Vec<Value> {
        // A wrong option is reported when the column's settings are made.
        let options = (*dtype == DataType::Text).then(|| self.options_for(name).ok()).flatten();
        options
            .filter(|it| !it.categorical && it.constraints.level_order.is_none())
            .map(|it| it.special_words())
            .unwrap_or_default()
    }

    fn options_for(&self, name: &str) -> Result<Options> {
        let mut options = self.options.clone();
        for (option, value) in self.overrides.get(name).into_iter().flatten() {
            options.set(option, value.clone())?;
        }
        Ok(options)
    }

    pub(super) fn reason_to_skip(&self, name: &str, dtype: &DataType) -> Option<Finding> {
        match dtype {
            _ if self.is_named(name) => None,
            DataType::Date | DataType::Timestamp(..) => Some(Finding::new(
                Status::Skipped(SkipReason::Date),
                "skipped: every future date would fall in the last bin. Name it in feature= to bin it",
            )),
            DataType::Other(_) => {
                let note = format!(
                    "skipped: a column of type {dtype} can't be binned; {}",
                    dtype.remedy()
                );
                Some(Finding::new(Status::Skipped(SkipReason::Type), note).warning())
            }
            _ => None,
        }
    }

    /// A column's own options, over the shared ones that have a meaning for it.
    pub(super) fn settings_for(
        &self,
        name: &str,
        dtype: &DataType,
        target: TargetKind,
        usage: &mut Usage,
    ) -> Result<Settings> {
        let own = self.overrides.get(name);
        let is_own = |option: &str| own.is_some_and(|own| own.contains_key(option));
        let (mut options, is_text) = (self.options_for(name)?, self.numbers_as_text.contains(name));
        let dtype = if is_text { &DataType::Float } else { dtype };
        let takes = |value: &Value| dtype.takes(value) || (is_text && value.is_word());
        if options.trend_has_meaning(dtype) {
            usage.trend = true;
        }
        let shared = self.options.special_values.iter().flat_map(|special| &special.values);
        usage.specials.extend(shared.filter(|it| takes(it) || *dtype == DataType::Null).cloned());
        if !is_own("special_values") {
            let specials = &mut options.special_values;
            specials.iter_mut().for_each(|special| special.values.retain(takes));
            specials.retain(|special| !special.values.is_empty());
        }
        let mut outside =
            self.engines.iter().filter(|engine| engine.id == options.algorithm).peekable();
        let is_outside = outside.peek().is_some();
        let binner = outside.find(|it| it.kind == options.kind(dtype)).map(|it| it.binner.clone());
        if binner.is_some() {
            usage.outside_engine = true;
        } else {
            if is_outside {
                options.algorithm = Options::default().algorithm;
            }
            let scope = if is_own("algorithm") { Scope::Feature } else { Scope::Frame };
            usage.narrow_to(options.entry(dtype, scope)?, &mut options, dtype, is_own)?;
        }
        if !options.trend_has_meaning(dtype) && !is_own("monotonic_trend") {
            options.monotonic_trend = Trend::Auto;
        }
        match binner {
            Some(binner) => Settings::with_binner(options, dtype, binner),
            None => Settings::new(&options, dtype, target),
        }
    }
}

/// Which of the shared options have had a meaning for some column.
#[derive(Default)]
pub(super) struct Usage {
    engines: Vec<&'static Entry>,
    /// Such an engine checks its own parameters.
    outside_engine: bool,
    trend: bool,
    /// Constraints that some column took, and those whose values a column's type could not hold.
    suited: BTreeSet<&'static str>,
    passed_by: BTreeMap<&'static str, DataType>,
    specials: BTreeSet<Value>,
}

impl Usage {
    /// Takes from `options` the shared constraints and parameters that an engine, or a column of
    /// this type, has no use for.
    fn narrow_to(
        &mut self,
        entry: &'static Entry,
        options: &mut Options,
        dtype: &DataType,
        is_own: impl Fn(&str) -> bool,
    ) -> Result<()> {
        entry.id.clone_into(&mut options.algorithm);
        options.params.retain(|parameter, _| is_own(parameter) || entry.has(parameter));
        for (name, _) in options.constraints.given() {
            let is_taken = is_own(name) || entry.has(name);
            if is_taken && (is_own(name) || options.constraints.suits(name, dtype)) {
                self.suited.insert(name);
                continue;
            }
            self.passed_by.extend(is_taken.then(|| (name, dtype.clone())));
            options.constraints.set(name, Json::Null)?;
        }
        if !self.engines.iter().any(|other| std::ptr::eq(*other, entry)) {
            self.engines.push(entry);
        }
        Ok(())
    }

    pub fn check(&self, shared: &Options) -> Result<()> {
        let constraints = shared.constraints.given();
        let mut names =
            constraints.iter().map(|it| it.0).chain(shared.params.keys().map(String::as_str));
        let is_unknown = |name: &&str| !self.engines.iter().any(|entry| entry.has(name));
        if let Some(name) = names.find(is_unknown).filter(|_| !self.outside_engine) {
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
        if !self.trend && shared.monotonic_trend.needs_order() {
            fail!(
                Option,
                "monotonic_trend=\"{}\" has no meaning for levels, and no feature is numerical",
                shared.monotonic_trend
            );
        }
        let values = shared.special_values.iter().flat_map(|special| &special.values);
        let unused =
            some_of(values.filter(|value| !self.specials.contains(value)).map(Value::quoted));
        if !unused.is_empty() {
            fail!(
                Option,
                "no feature has a type that can hold the special value {unused}; give it in the column's own type"
            );
        }
        Ok(())
    }
}
