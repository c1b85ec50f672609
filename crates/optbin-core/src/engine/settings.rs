//! Options that have been checked against a column and a target.

use std::sync::Arc;

use crate::data::{DataType, Kind, Value};
use crate::engine::Binner;
use crate::engine::catalogue::{self, Entry, Params};
use crate::options::Options;
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::all_of;

/// Whether options were given for one feature, or for a whole frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Feature,
    /// An engine that lacks this kind of feature gives way to `optimal`.
    Frame,
}

/// Checked options, with their engine and every default filled in.
#[derive(Clone)]
pub struct Settings {
    options: Options,
    dtype: DataType,
    binner: Arc<dyn Binner>,
    declared_categorical: bool,
}

impl Settings {
    /// Checks `options` for a column of type `dtype`, and builds the engine that they name.
    ///
    /// # Errors
    /// If an option is unknown, out of range or has no meaning here, or if the engine can't take
    /// this column or target.
    pub fn new(options: &Options, dtype: &DataType, target: TargetKind) -> Result<Self> {
        let entry = options.entry(dtype, Scope::Feature)?;
        if !entry.targets.contains(&target) {
            let able = catalogue::entries()
                .filter(|other| other.kind == entry.kind && other.targets.contains(&target));
            fail!(
                Option,
                "`{}` can't take a {target} target; use {}",
                entry.id,
                all_of(able.map(|other| other.id))
            );
        }
        if options.monotonic_trend.is_curved() && !entry.constrained {
            fail!(
                Option,
                "`{}` can't make {} bins; use `optimal`",
                entry.id,
                options.monotonic_trend
            );
        }
        let params = Params::check(entry, options)?;
        let binner = (entry.build)(&params)?;
        let mut options = Options {
            algorithm: entry.id.to_owned(),
            max_n_prebins: options.max_n_prebins.or(entry.prebins),
            params: params.into_values(),
            ..options.clone()
        };
        (entry.settle)(&mut options)?;
        Self::with_binner(options, dtype, binner)
    }

    /// Checks `options` for an engine from outside the catalogue, which `options.algorithm` names.
    ///
    /// # Errors
    /// If an option is out of range or has no meaning for this column.
    pub fn with_binner(
        mut options: Options,
        dtype: &DataType,
        binner: Arc<dyn Binner>,
    ) -> Result<Self> {
        if let DataType::Other(name) = dtype {
            fail!(Type, "a column of type {name} can't be binned; {}", dtype.remedy());
        }
        options.check(dtype)?;
        let declared_categorical = options.categorical;
        options.categorical |= dtype.kind() == Kind::Categorical;
        Ok(Self { options, dtype: dtype.clone(), binner, declared_categorical })
    }

    /// The options as resolved.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The type of column that the settings are for.
    pub fn dtype(&self) -> &DataType {
        &self.dtype
    }

    /// The special values that are words, if the column is one of numbers.
    pub(crate) fn words_among_numbers(&self) -> Vec<Value> {
        if self.dtype.is_number() { self.options.special_words() } else { Vec::new() }
    }

    /// Whether the user has said that the values are levels, whatever they look like.
    pub(crate) fn takes_any_text(&self) -> bool {
        self.declared_categorical
    }

    pub(crate) fn binner(&self) -> &dyn Binner {
        &*self.binner
    }
}

impl Options {
    pub(crate) fn entry(&self, dtype: &DataType, scope: Scope) -> Result<&'static Entry> {
        let kind = self.kind(dtype);
        match catalogue::find(&self.algorithm, kind) {
            Err(_)
                if scope == Scope::Frame
                    && catalogue::entries().any(|entry| entry.id == self.algorithm) =>
            {
                catalogue::find("auto", kind)
            }
            found => found,
        }
    }
}
