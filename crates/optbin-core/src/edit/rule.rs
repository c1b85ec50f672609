//! Reads and checks the cuts or groups that a user gives.

use serde_json::Value as Json;

use crate::binning::{Rule, in_type};
use crate::error::fail;
use crate::limits::MAX_BINS;
use crate::wording::some_of;
use crate::{Binning, DataType, Kind, Result, Value};

impl Rule {
    /// Cuts from a JSON list of values.
    ///
    /// # Errors
    /// If it is no list, or holds a null or NaN.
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
        None => fail!(Type, "`{name}` must be a list, not {list}"),
    }
}

fn shown(item: &Json) -> String {
    item["float"].as_str().map_or_else(|| item.to_string(), str::to_owned)
}

/// The rule in the column's own type. Order and overlaps are left to the checks of a record.
pub(super) fn checked(binning: &Binning, rule: Rule) -> Result<Rule> {
    let (rule, bins) = match rule {
        Rule::Cuts(cuts) => {
            let bins = cuts.len() + 1;
            (Rule::Cuts(checked_cuts(binning.dtype(), cuts)?), bins)
        }
        Rule::Groups(groups) => {
            check_groups(binning, &groups)?;
            let plain = |group: Vec<Value>| group.into_iter().map(Value::plain).collect();
            let bins = groups.len();
            (Rule::Groups(groups.into_iter().map(plain).collect()), bins)
        }
    };
    if bins > MAX_BINS {
        fail!(Limit, "that makes {bins} bins; the limit is {MAX_BINS}");
    }
    Ok(rule)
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

fn check_groups(binning: &Binning, groups: &[Vec<Value>]) -> Result<()> {
    let given: foldhash::HashSet<&Value> = groups.iter().flatten().collect();
    let mut specials = binning.options().special_values.iter().flat_map(|special| &special.values);
    if let Some(value) = specials.find(|value| given.contains(value)) {
        fail!(
            Option,
            "{} is a special value; leave it out of the groups, and put it in a bin with move()",
            value.quoted()
        );
    }
    if let Some(level) = groups.iter().flatten().find(|level| !binning.dtype().takes(level)) {
        let (level, dtype) = (level.quoted(), binning.dtype());
        fail!(Type, "the level {level} is not of the column's type, {dtype}; give it in that type");
    }
    refuse_omitted(binning.groups().iter().flatten().filter(|level| !given.contains(level)))
}

pub(super) fn refuse_omitted<'v>(levels: impl Iterator<Item = &'v Value>) -> Result<()> {
    let omitted = some_of(levels.map(Value::quoted));
    if !omitted.is_empty() {
        fail!(Option, "the groups omit {omitted}; put every level in a group");
    }
    Ok(())
}
