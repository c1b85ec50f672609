//! Finds the bin of one value, for scoring one row at a time.

use std::hash::{Hash, Hasher};

use super::{Binning, UnseenValues};
use crate::data::Scalar;
use crate::error::fail;
use crate::{Kind, Model, Result, Value};

/// Borrowed text as a key among levels.
struct Level<'a>(&'a str);

impl Hash for Level<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl hashbrown::Equivalent<Value> for Level<'_> {
    fn equivalent(&self, level: &Value) -> bool {
        matches!(level, Value::Text(text) if text == self.0)
    }
}

impl Binning {
    /// The slot of one value: the id of its bin, or [`unseen_slot`](Self::unseen_slot). It indexes
    /// [`slot_values`](Self::slot_values), or any table of your own.
    ///
    /// The first call on a categorical feature indexes its levels. After that, only an error
    /// allocates.
    ///
    /// # Errors
    /// If the value's type differs from the fit's, or it is unseen under
    /// [`Unseen::Error`](crate::Unseen::Error).
    pub fn slot<'a>(&self, value: impl Into<Scalar<'a>>) -> Result<usize> {
        let scalar = value.into();
        let slot = self.find(scalar)?;
        if slot == self.unseen_slot() && self.options().unseen == crate::Unseen::Error {
            self.apply_policy(&scalar.into())?;
        }
        Ok(slot as usize)
    }

    /// The WoE of one value; for a multiclass target, that of the first class.
    ///
    /// ```
    /// # use optbin_core::{Options, Target, fit};
    /// # let homes: Vec<&str> = (0..400).map(|row| if row < 200 { "rent" } else { "own" }).collect();
    /// # let defaulted: Vec<bool> = (0..400).map(|row| row < 80 || row >= 380).collect();
    /// let binning = fit("home", &homes, &Target::binary(&defaulted)?, &Options::default())?;
    /// assert!(binning.woe("rent")? > 0.0);
    /// assert_eq!(binning.woe("boat")?, 0.0);
    /// assert!(binning.woe(3.5).is_err());
    /// # Ok::<(), optbin_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Binning::slot`].
    pub fn woe<'a>(&self, value: impl Into<Scalar<'a>>) -> Result<f64> {
        Ok(self.woe_of_slot(self.slot(value)?)[0])
    }

    fn woe_of_slot(&self, slot: usize) -> &[f64] {
        self.bins.get(slot).map_or(&self.unseen_woe, |bin| &bin.woe)
    }

    fn find(&self, scalar: Scalar) -> Result<u32> {
        if let Scalar::Text(text) = scalar {
            self.check_dtype(&crate::DataType::Text)?;
            return Ok(self.level_slots().get(&Level(text)).copied().unwrap_or(self.unseen_slot()));
        }
        let Some(value) = scalar.to_value() else { return Ok(self.slot_of(self.missing_bin())) };
        if !self.dtype().takes(&value) {
            self.check_dtype(&scalar.dtype())?;
        }
        if self.kind() == Kind::Categorical {
            return Ok(self.slot_of_level(&value));
        }
        let specials = &self.options().special_values;
        Ok(match specials.iter().position(|special| special.values.contains(&value)) {
            Some(special) => self.slot_of(self.special_bin(special)),
            None if self.record.regular.is_empty() => self.unseen_slot(),
            None => self.cuts().partition_point(|cut| *cut < value) as u32,
        })
    }
}

impl From<Scalar<'_>> for UnseenValues {
    fn from(scalar: Scalar) -> Self {
        Self { rows: 1, values: [scalar.to_value()].into() }
    }
}

impl Model {
    /// Writes the WoE of one row, and returns how many of its values training never saw.
    ///
    /// `row` has a value for each of [`binnings`](Self::binnings), in their order. `woe` has a
    /// place for each, or one per class of a multiclass target. It allocates no more than
    /// [`Binning::slot`] does.
    ///
    /// # Errors
    /// If `row` or `woe` has the wrong length, and as [`Binning::slot`].
    pub fn transform_row(&self, row: &[Scalar], woe: &mut [f64]) -> Result<usize> {
        let features = self.binnings().count();
        let classes = self.binnings().next().map_or(1, |binning| binning.target().outputs());
        if row.len() != features || woe.len() != features * classes {
            fail!(
                Data,
                "the model takes {features} values and gives {}, but the row has {} and the output {}",
                features * classes,
                row.len(),
                woe.len()
            );
        }
        let mut unseen = 0;
        for ((binning, value), woe) in self.binnings().zip(row).zip(woe.chunks_mut(classes)) {
            let slot = binning.slot(*value)?;
            unseen += usize::from(slot == binning.bins.len());
            woe.copy_from_slice(binning.woe_of_slot(slot));
        }
        Ok(unseen)
    }
}
