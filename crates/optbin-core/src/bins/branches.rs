//! A map as a list of tests, for outputs that another program evaluates, such as SQL.

use serde::Serialize;

use super::BinMap;
use crate::data::{DataType, Kind, Value};

/// A question about one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "test", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Test {
    /// It is null or NaN.
    Missing,
    /// It is one of these.
    Among { values: Vec<Value> },
    /// It is at most the cut.
    AtMost { cut: Value },
    /// It is a number below the cut.
    Below { cut: Value },
    /// Any value passes.
    Otherwise,
}

/// The slot of the values that pass a test, unless an earlier branch has taken them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Branch {
    /// The test.
    #[serde(flatten)]
    pub test: Test,
    /// The slot.
    pub slot: usize,
}

impl BinMap {
    /// The tests in the order in which they must be tried, for a column of type `dtype` whose
    /// numbers are widened to `f64` before they are compared. The last is [`Test::Otherwise`].
    pub fn branches(&self, dtype: &DataType) -> Vec<Branch> {
        let among = |values: &[Value]| {
            let narrowed = values.iter().filter(|_| self.matches_narrow(dtype));
            let twins = narrowed.filter_map(|it| Some(it.narrowed()).filter(|twin| twin != it));
            Test::Among { values: values.iter().cloned().chain(twins).collect() }
        };
        let at_most = |cut: &Value| match self.closed_left && self.dtype.is_number() {
            true => Test::Below { cut: self.at_width(cut, dtype) },
            false => Test::AtMost { cut: self.cut_for(cut, dtype) },
        };
        let specials = self.specials.iter().zip(&self.reserved);
        let last = match self.regular.checked_sub(1) {
            Some(last) if self.rule.kind() == Kind::Numerical => last,
            _ => self.bins,
        };
        let of_specials = |words: bool| {
            specials.clone().filter_map(move |(special, slot)| {
                let is_wanted = |it: &&Value| (self.dtype.is_number() && it.is_word()) == words;
                let values: Vec<_> = special.values.iter().filter(is_wanted).cloned().collect();
                (!values.is_empty()).then(|| (among(&values), *slot as usize))
            })
        };
        // Words among numbers come first, since every later test reads the value as a number.
        of_specials(true)
            .chain([(Test::Missing, self.reserved_slot(None))])
            .chain(of_specials(false))
            .chain(self.rule.groups().iter().map(|group| among(group)).zip(0..))
            .chain(self.rule.cuts().iter().map(at_most).zip(0..))
            .chain([(Test::Otherwise, last)])
            .map(|(test, slot)| Branch { test, slot })
            .collect()
    }
}
