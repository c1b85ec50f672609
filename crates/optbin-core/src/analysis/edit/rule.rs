//! Reads and checks the cuts or groups that a user gives.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::bins::{BinMap, Fallback, Place, Rule, in_type};
use crate::data::{DataType, Kind, Value, shown};
use crate::model::{Record, Reserved};
use crate::options::{Options, Special, Trend};
use crate::stats::Counts;
use crate::target::TargetInfo;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::MAX_BINS;
use crate::util::messages::{all_of, some_of};

impl Rule {
    /// Cuts from a JSON list of values.
    ///
    /// # Errors
    /// If it is no list, or holds a null or NaN.
    #[doc(hidden)]
    pub fn cuts_from_json(list: &Json) -> Result<Self> {
        let cut = |item: &Json| match Value::from_json(item) {
            Some(cut) => Ok(cut),
            None => fail!(Option, "the cut {} is not a finite value; remove it", shown(item)),
        };
        items(list, "cutpoints")?.iter().map(cut).collect::<Result<_>>().map(Self::Cuts)
    }

    /// Groups from a JSON list, whose items are lists of levels or single levels.
    ///
    /// # Errors
    /// If it is no list, or holds a null or NaN.
    #[doc(hidden)]
    pub fn groups_from_json(list: &Json) -> Result<Self> {
        let level = |item: &Json| match Value::from_json(item) {
            Some(level) => Ok(level),
            None => fail!(
                Option,
                "{} is not a level; leave it out, and put missing values in a bin with move()",
                shown(item)
            ),
        };
        let group = |item: &Json| {
            item.as_array()
                .map_or(std::slice::from_ref(item), Vec::as_slice)
                .iter()
                .map(level)
                .collect()
        };
        items(list, "groups")?.iter().map(group).collect::<Result<_>>().map(Self::Groups)
    }
}

fn items<'j>(list: &'j Json, name: &str) -> Result<&'j Vec<Json>> {
    match list.as_array() {
        Some(items) => Ok(items),
        None => fail!(Type, "`{name}` must be a list, not {}", shown(list)),
    }
}

/// A feature's options under a rule that the user gave, and the map to count its rows into.
pub(super) struct GivenBins {
    pub options: Options,
    pub map: Arc<BinMap>,
}

impl GivenBins {
    /// Checks the rule, and brings its values to the column's own type.
    pub fn new(feature: &str, dtype: &DataType, options: &Options, rule: Rule) -> Result<Self> {
        let specials = &options.special_values;
        rule.cuts()
            .iter()
            .chain(rule.groups().iter().flatten())
            .try_for_each(|it| dtype.check_zone(it))?;
        let rule = match rule {
            Rule::Cuts(cuts) => Rule::Cuts(checked_cuts(dtype, cuts)?),
            Rule::Groups(groups) => {
                check_groups(dtype, specials, &groups)?;
                let plain = |group: Vec<Value>| group.into_iter().map(Value::plain).collect();
                Rule::Groups(groups.into_iter().map(plain).collect())
            }
        };
        let bins = rule.bins();
        if bins > MAX_BINS {
            fail!(Limit, "that makes {bins} bins; the limit is {MAX_BINS}");
        }
        rule.check(dtype, specials)?;
        let mut options = options.clone();
        if rule.kind() != options.kind(dtype) {
            (options.categorical, options.monotonic_trend) = (!options.categorical, Trend::Auto);
            (options.constraints, options.params) = Default::default();
        }
        let (rule, fallback) = ((Arc::new(rule), bins), Fallback::of(&options));
        let map = BinMap::new(feature, dtype, rule, specials, |_| Place::Own, fallback);
        Ok(Self { options, map: Arc::new(map) })
    }

    /// The record of these bins with the counts of each slot, none of which has been moved.
    pub fn record(&self, target: &TargetInfo, periods: &[Value], mut slots: Vec<Counts>) -> Record {
        let reserved = slots.split_off(self.map.regular_bins());
        let specials = (0..self.options.special_values.len()).map(Some).chain([None]);
        let entry = |(special, counts)| Reserved { special, counts, into: None };
        Record {
            reserved: specials.zip(reserved).map(entry).collect(),
            periods: periods.to_vec(),
            closed_left: self.map.is_closed_left(),
            ..Record::new(
                (self.map.feature(), self.map.dtype()),
                target,
                &self.options,
                self.map.rule().clone(),
                slots,
            )
        }
    }

    /// The rule in words, for the log of edits.
    pub fn described(&self) -> String {
        match &**self.map.rule() {
            Rule::Cuts(cuts) => format!("cut at [{}]", all_of(cuts)),
            Rule::Groups(groups) => {
                format!("grouped as {}", self.map.labels()[..groups.len()].join(" | "))
            }
        }
    }
}

fn checked_cuts(dtype: &DataType, cuts: Vec<Value>) -> Result<Vec<Value>> {
    if dtype.kind() == Kind::Categorical {
        fail!(Type, "a column of type {dtype} has no cuts; give groups= of its levels");
    }
    let own = |cut: Value| match (&cut, dtype) {
        (Value::Float(x), _) if !x.is_finite() => {
            fail!(
                Option,
                "the cut {cut} is not finite; give the inner cuts only, as both ends are open"
            )
        }
        (Value::Date(_), DataType::Timestamp(..)) => fail!(
            Type,
            "the cut {cut} is a date, which could mean the start or the end of that day in a \
             column of timestamps; give a datetime"
        ),
        _ if !dtype.takes(&cut) => {
            fail!(
                Type,
                "the cut {} is not of the column's type, {dtype}; give it in that type",
                cut.quoted()
            )
        }
        _ => Ok(in_type(&cut, dtype)),
    };
    cuts.into_iter().map(own).collect()
}

fn check_groups(dtype: &DataType, specials: &[Special], groups: &[Vec<Value>]) -> Result<()> {
    let given: foldhash::HashSet<&Value> = groups.iter().flatten().collect();
    let mut specials = specials.iter().flat_map(|special| &special.values);
    if let Some(value) = specials.find(|value| given.contains(value)) {
        fail!(
            Option,
            "{} is a special value; leave it out of the groups, and put it in a bin with move()",
            value.quoted()
        );
    }
    if let Some(level) = groups.iter().flatten().find(|level| !dtype.takes(level)) {
        let level = level.quoted();
        fail!(Type, "the level {level} is not of the column's type, {dtype}; give it in that type");
    }
    Ok(())
}

pub(super) fn refuse_omitted<'v>(levels: impl Iterator<Item = &'v Value>) -> Result<()> {
    let omitted = some_of(levels.map(Value::quoted));
    if !omitted.is_empty() {
        fail!(Option, "the groups omit {omitted}; put every level in a group");
    }
    Ok(())
}
