//! Applies one feature's bins to a column or to a single value.

use std::ops::Deref;

use super::Binning;
use crate::bins::{Sweep, TermMap, TermMaps, UnseenValues};
use crate::data::{Column, Scalar};
use crate::options::Unseen;
use crate::score::{Scorer, Term, ValueType};
use crate::util::error::fail;
use crate::util::{Result, choices};

choices! {
    /// What a transform gives for each row.
    Output {
        /// The bin's WoE.
        #[default]
        Woe = "woe",
        /// The bin's label.
        Bin = "bin",
        /// The bin's id, or -1 for an unseen value.
        Index = "index",
        /// The bin's event rate, or the mean of a continuous target.
        EventRate = "event_rate",
    }
}

impl Output {
    pub(crate) fn value_type(self) -> ValueType {
        match self {
            Self::Woe | Self::EventRate => ValueType::Float,
            Self::Bin => ValueType::Label,
            Self::Index => ValueType::Index,
        }
    }
}

/// The WoE of each row of a column. It reads as a vector of those numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Transformed {
    /// The WoE of each row.
    pub woe: Vec<f64>,
    /// The rows whose values training never saw.
    pub unseen: UnseenValues,
}

impl Deref for Transformed {
    type Target = Vec<f64>;

    fn deref(&self) -> &Vec<f64> {
        &self.woe
    }
}

impl IntoIterator for Transformed {
    type Item = f64;
    type IntoIter = std::vec::IntoIter<f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.woe.into_iter()
    }
}

impl<const N: usize> PartialEq<[f64; N]> for Transformed {
    fn eq(&self, other: &[f64; N]) -> bool {
        self.woe == other
    }
}

impl Binning {
    /// What a numerical output gives for each slot. `class` is 0 unless the target is multiclass.
    pub fn slot_values(&self, output: Output, class: usize) -> Vec<f64> {
        let bins = self.bins.iter();
        match output {
            Output::Woe => bins.map(|bin| bin.woe[class]).chain([self.unseen_woe[class]]).collect(),
            Output::Bin | Output::Index => {
                (0..bins.len()).map(|id| id as f64).chain([-1.0]).collect()
            }
            Output::EventRate => {
                let overall = self.rate(&self.total, class);
                let rate = |counts| Some(self.rate(counts, class)).filter(|rate| !rate.is_nan());
                let worst = bins.clone().find(|bin| {
                    self.options().unseen == Unseen::Worst
                        && bin.woe[class] == self.unseen_woe[class]
                });
                let rates = bins.map(|bin| rate(bin.evidence()));
                let unseen = worst.and_then(|bin| rate(bin.evidence()));
                rates.chain([unseen]).map(|rate| rate.unwrap_or(overall)).collect()
            }
        }
    }

    /// What follows an output's name: nothing, or each class's label for a multiclass target.
    #[doc(hidden)]
    pub fn suffixes(&self) -> Vec<String> {
        match self.target().outputs() {
            1 => vec![String::new()],
            _ => self.target().classes.iter().map(|class| format!("_{class}")).collect(),
        }
    }

    /// The terms of its columns in a transform.
    pub(crate) fn terms(&self, output: Output) -> impl Iterator<Item = (TermMap, Term)> {
        let per_class = output.value_type() == ValueType::Float;
        let suffixes = if per_class { self.suffixes() } else { vec![String::new()] };
        suffixes.into_iter().enumerate().map(move |(class, suffix)| {
            let name = format!("{}_{output}{suffix}", self.feature());
            (self.term_map(), Term { name, values: self.slot_values(output, class) })
        })
    }

    /// The scorer of its transform.
    #[doc(hidden)]
    pub fn scorer(&self, output: Output) -> Scorer {
        Scorer::new(self.terms(output), None, output.value_type())
    }

    /// The WoE of each row; for a multiclass target, that of the first class.
    ///
    /// # Errors
    /// As [`Binning::map_into`].
    pub fn transform<'a>(&self, values: impl Into<Column<'a>>) -> Result<Transformed> {
        let column = values.into();
        let mut woe = vec![0.0; column.len()];
        let unseen = self.map_into(&column, &self.slot_values(Output::Woe, 0), &mut woe)?;
        Ok(Transformed { woe, unseen })
    }

    /// Writes `table[slot]` for each row, and reports the unseen ones.
    ///
    /// # Errors
    /// If `table` lacks a slot or `out` a row, the column's type differs from the fit's, or a value
    /// is unseen under [`Unseen::Error`].
    pub fn map_into<T: Copy + Send + Sync>(
        &self,
        column: &Column,
        table: &[T],
        out: &mut [T],
    ) -> Result<UnseenValues> {
        if table.len() <= self.bins.len() || out.len() != column.len() {
            let (slots, rows) = (self.bins.len() + 1, column.len());
            fail!(
                Data,
                "the table needs {slots} values, one per slot, and the output {rows} places"
            );
        }
        self.fill(std::slice::from_ref(column), table, out)
    }

    /// As [`Binning::map_into`], with a column for each of [`Binning::columns`].
    pub(crate) fn fill<T: Copy + Send + Sync>(
        &self,
        columns: &[Column],
        table: &[T],
        out: &mut [T],
    ) -> Result<UnseenValues> {
        let maps = TermMaps::from_iter([self.term_map()]);
        let unseen = Sweep::new(&maps, columns)?.fill(&[table], vec![out]);
        maps.warnings(&unseen).map(|_| unseen.of_term(0))
    }

    /// The slot of one value: the id of its bin, or the number of bins if training never saw it.
    /// It indexes [`slot_values`](Self::slot_values), or any table of your own.
    ///
    /// The first call on a categorical feature indexes its levels. After that, only an error
    /// allocates.
    ///
    /// # Errors
    /// If the value's type differs from the fit's, or it is unseen under [`Unseen::Error`].
    pub fn slot<'a>(&self, value: impl Into<Scalar<'a>>) -> Result<usize> {
        if self.pair().is_some() {
            fail!(
                Data,
                "the pair `{}` takes two values; use its model's transform_row",
                self.feature()
            );
        }
        self.map.slot(value.into())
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
        Ok(self.bins.get(self.slot(value)?).map_or(self.unseen_woe[0], |bin| bin.woe[0]))
    }
}
