//! Checks options against their ranges and against a column's type.

use std::collections::BTreeSet;

use super::Options;
use crate::data::{DataType, Kind};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::{MAX_BINS, MAX_PREBINS, MAX_SPECIAL_VALUES};

impl Options {
    /// Whether a column of this type is cut or grouped.
    pub fn kind(&self, dtype: &DataType) -> Kind {
        if self.categorical { Kind::Categorical } else { dtype.kind() }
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
        self.constraints.values().try_for_each(|value| dtype.check_zone(value))?;
        let (mut values, mut names) = (BTreeSet::new(), BTreeSet::new());
        for special in &self.special_values {
            let name = special.name.as_deref().unwrap_or_default();
            if (special.values.is_empty() && !special.missing)
                || (special.name.is_some() && !names.insert(name))
            {
                fail!(Option, "the group of special values `{name}` is empty or named twice");
            }
            for value in &special.values {
                let is_word_among_numbers = dtype.is_number() && value.is_word();
                if !dtype.takes(value) && *dtype != DataType::Null && !is_word_among_numbers {
                    fail!(
                        Type,
                        "the special value {} can't occur in a column of type {dtype}; give it in that type",
                        value.quoted()
                    );
                }
                dtype.check_zone(value)?;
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
        if self.special_values.iter().filter(|special| special.missing).count() > 1 {
            fail!(Option, "two groups of special values hold the missing ones; list them in one");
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
        self.is_ordered(dtype) || !self.monotonic_trend.needs_order()
    }

    /// Whether the order of the bins means something.
    pub(crate) fn is_ordered(&self, dtype: &DataType) -> bool {
        self.kind(dtype) == Kind::Numerical || self.constraints.level_order.is_some()
    }
}
