//! Options that have been checked against a column and a target.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Options, Trend};
use crate::catalogue::{self, Entry, Params};
use crate::error::fail;
use crate::limits::{MAX_BINS, MAX_PREBINS, MAX_SPECIAL_VALUES};
use crate::target::TargetKind;
use crate::wording::all_of;
use crate::{Binner, DataType, Kind, Result};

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
            fail!(Type, "a column of type {name} can't be binned; cast it to numbers or text");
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

    /// Whether the user has said that the values are levels, whatever they look like.
    pub(crate) fn takes_any_text(&self) -> bool {
        self.declared_categorical
    }

    pub(crate) fn binner(&self) -> &dyn Binner {
        &*self.binner
    }
}

impl Options {
    /// Whether a column of this type is cut or grouped.
    pub fn kind(&self, dtype: &DataType) -> Kind {
        if self.categorical { Kind::Categorical } else { dtype.kind() }
    }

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

    /// The checks that need no column.
    pub(crate) fn check_limits(&self) -> Result<()> {
        let Self { min_bins, max_bins, laplace_smoothing, .. } = *self;
        if !(1..=MAX_BINS).contains(&max_bins) {
            fail!(Option, "`max_bins` ({max_bins}) must be from 1 to {MAX_BINS}");
        }
        if min_bins > max_bins {
            fail!(
                Option,
                "`min_bins` ({min_bins}) exceeds `max_bins` ({max_bins}); lower one or raise the other"
            );
        }
        if min_bins == 0 {
            fail!(Option, "`min_bins` (0) must be from 1 to `max_bins` ({max_bins})");
        }
        if let Some(cutoff) = self.bin_cutoff.filter(|cutoff| !(0.0..1.0).contains(cutoff)) {
            fail!(
                Option,
                "`bin_cutoff` ({cutoff}) must be at least 0 and below 1; it is a share, so 5% is 0.05"
            );
        }
        if let Some(prebins) =
            self.max_n_prebins.filter(|prebins| !(min_bins.max(2)..=MAX_PREBINS).contains(prebins))
        {
            fail!(
                Option,
                "`max_n_prebins` ({prebins}) must be from {} to {MAX_PREBINS}, and at least `min_bins`",
                min_bins.max(2)
            );
        }
        if !(0.0..=1e9).contains(&laplace_smoothing) {
            fail!(Option, "`laplace_smoothing` ({laplace_smoothing}) must be from 0 to 1e9");
        }
        Ok(())
    }

    pub(crate) fn check(&self, dtype: &DataType) -> Result<()> {
        self.check_limits()?;
        if !self.trend_has_meaning(dtype) {
            let trend = self.monotonic_trend;
            fail!(
                Option,
                "monotonic_trend=\"{trend}\" has no meaning for levels, which have no order; leave it at \"auto\""
            );
        }
        let (mut values, mut names) = (BTreeSet::new(), BTreeSet::new());
        for special in &self.special_values {
            let name = special.name.as_deref().unwrap_or_default();
            if special.values.is_empty() || (special.name.is_some() && !names.insert(name)) {
                fail!(Option, "the group of special values `{name}` is empty or named twice");
            }
            for value in &special.values {
                if !dtype.takes(value) && *dtype != DataType::Null {
                    fail!(
                        Type,
                        "the special value {} can't occur in a column of type {dtype}; give it in that type",
                        value.quoted()
                    );
                }
                if value.as_f64().is_some_and(f64::is_nan) {
                    fail!(Option, "NaN can't be a special value; it has the missing bin already");
                }
                if !values.insert(value) {
                    fail!(
                        Option,
                        "the special value {} is listed twice; list it once",
                        value.quoted()
                    );
                }
            }
        }
        if values.len() > MAX_SPECIAL_VALUES {
            fail!(
                Limit,
                "there are {} special values; the limit is {MAX_SPECIAL_VALUES}",
                values.len()
            );
        }
        Ok(())
    }

    pub(crate) fn trend_has_meaning(&self, dtype: &DataType) -> bool {
        let ordered = self.params.get("level_order").is_some_and(|order| !order.is_null());
        self.kind(dtype) == Kind::Numerical
            || ordered
            || !matches!(self.monotonic_trend, Trend::Peak | Trend::Valley)
    }
}
