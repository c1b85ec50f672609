//! The facts that define a binning, and their checks.

use std::sync::Arc;

use crate::bins::{Axis, BinKind, BinMap, Fallback, PairMap, Place, Rule, TermMap};
use crate::data::{DataType, Value};
use crate::options::{Missing, Options, Trend};
use crate::stats::Counts;
use crate::target::{TargetInfo, TargetKind};
use crate::util::error::fail;
use crate::util::limits::MAX_CLASSES;
use crate::util::{Finding, Result, choices};

/// The missing rows, or those of one group of special values.
#[derive(Clone, Debug, PartialEq)]
pub struct Reserved {
    /// The position in `special_values`, or `None` for the missing rows.
    pub special: Option<usize>,
    /// The rows.
    pub counts: Counts,
    /// The regular bin that the rows have been moved into.
    pub into: Option<usize>,
}

choices! {
    /// The kind of an [`Edit`].
    Action {
        /// Other cuts or groups.
        #[default]
        Rebin = "rebin",
        /// Bins joined.
        Merge = "merge",
        /// A bin cut in two.
        Split = "split",
        /// Missing or special values put into a bin, or taken out.
        Move = "move",
        /// The same bins, counted on other rows.
        Refit = "refit",
        /// Cuts or groups that no engine chose.
        Given = "given",
        /// Bins searched again. Earlier edits no longer hold.
        Update = "update",
    }
}

/// One change by hand.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Its kind.
    pub action: Action,
    /// What it did, in words.
    pub change: String,
    /// Why, in the user's words.
    pub reason: Option<String>,
    /// The IV before it, if there were bins.
    pub iv_before: Option<f64>,
    /// The IV after it.
    pub iv_after: f64,
    /// The shape that it was checked against.
    pub trend: Option<Trend>,
    /// Each limit that the bins did not meet after it.
    pub breaks: Vec<String>,
}

/// How far the rates of many levels can be believed.
#[derive(Clone, Debug, PartialEq)]
pub struct Credibility {
    /// The rows of each regular bin, with each level's rate shrunk toward that of all levels.
    pub counts: Vec<Counts>,
    /// The chance that levels with no effect differ as much.
    pub p_value: f64,
}

/// All that defines a [`Binning`](super::Binning).
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The name of the feature.
    pub feature: String,
    /// The type of its column.
    pub dtype: DataType,
    /// The target.
    pub target: TargetInfo,
    /// Every setting as resolved.
    pub options: Options,
    /// How regular values find their bin.
    pub rule: Arc<Rule>,
    /// Whether its intervals are [a, b).
    pub closed_left: bool,
    /// The grid of a pair. Its cells are numbered row by row, and are the levels that `rule` groups.
    pub axes: Option<Arc<[Axis; 2]>>,
    /// The label of each period that the counts have.
    pub periods: Vec<Value>,
    /// The regular rows of each regular bin. There are none if no row was regular.
    pub regular: Vec<Counts>,
    /// Special groups in their order, then the missing rows. What is not listed is unseen.
    pub reserved: Vec<Reserved>,
    /// What the WoE of regular bins is measured on, if not their own counts.
    pub credibility: Option<Credibility>,
    /// The WoE of every bin, so that a model scores alike wherever logarithms round otherwise.
    /// If empty, it is computed.
    pub woe: Vec<Vec<f64>>,
    /// Whether that WoE stands although today's rules would give the counts another.
    pub woe_is_fixed: bool,
    /// What the fit found.
    pub findings: Vec<Finding>,
    /// The changes by hand since, the oldest first.
    pub edits: Vec<Edit>,
}

impl Record {
    /// The record of some regular bins, with nothing else yet.
    pub(crate) fn new(
        (feature, dtype): (&str, &DataType),
        target: &TargetInfo,
        options: &Options,
        rule: Arc<Rule>,
        regular: Vec<Counts>,
    ) -> Self {
        Self {
            feature: feature.to_owned(),
            dtype: dtype.clone(),
            target: target.clone(),
            options: options.clone(),
            rule,
            closed_left: false,
            axes: None,
            periods: Vec::new(),
            regular,
            reserved: Vec::new(),
            credibility: None,
            woe: Vec::new(),
            woe_is_fixed: false,
            findings: Vec::new(),
            edits: Vec::new(),
        }
    }

    /// The edits since the bins were last searched.
    pub(crate) fn edits_in_force(&self) -> &[Edit] {
        self.edits.rsplit(|edit| edit.action == Action::Update).next().unwrap_or_default()
    }

    /// Refuses a record under which some value would have no bin, or two.
    pub(super) fn check(&self) -> Result<()> {
        self.options.check(&self.dtype)?;
        let classes = match self.target.kind {
            TargetKind::Binary => 2..=2,
            TargetKind::Multiclass => 2..=MAX_CLASSES,
            TargetKind::Continuous => 0..=0,
        };
        if !classes.contains(&self.target.classes.len()) {
            fail!(
                Data,
                "a {} target can't have {} classes",
                self.target.kind,
                self.target.classes.len()
            );
        }
        self.check_rule()?;
        self.check_grid()?;
        let position =
            |entry: &Reserved| entry.special.unwrap_or(self.options.special_values.len());
        let known = |entry: &Reserved| {
            entry.special.is_none_or(|at| at < self.options.special_values.len())
                && entry.into.is_none_or(|bin| bin < self.regular.len())
        };
        if !self.reserved.iter().all(known)
            || !self.reserved.is_sorted_by(|a, b| position(a) < position(b))
        {
            fail!(
                Data,
                "the missing and special bins are repeated, out of order or point to nothing"
            );
        }
        let sound = |counts: &Counts| {
            counts.lanes.len() == self.target.lanes()
                && [0, self.periods.len() * self.target.lanes()].contains(&counts.periods.len())
                && [0, self.target.weight_lanes()].contains(&counts.squares.len())
                && counts.lanes[..self.target.weight_lanes()]
                    .iter()
                    .chain(&counts.squares)
                    .all(|count| *count >= 0.0)
        };
        let credible = self.credibility.as_ref().map_or(&self.regular, |it| &it.counts);
        let reserved = self.reserved.iter().map(|entry| &entry.counts);
        if credible.len() != self.regular.len()
            || !self.regular.iter().chain(credible).chain(reserved).all(sound)
        {
            fail!(Data, "a bin's counts are negative or don't suit the target");
        }
        Ok(())
    }

    fn check_rule(&self) -> Result<()> {
        let (kind, bins) = (self.rule.kind(), self.rule.bins());
        let is_empty = self.regular.is_empty() && *self.rule == Rule::Cuts(Vec::new());
        if kind != self.options.kind(&self.dtype) || (bins != self.regular.len() && !is_empty) {
            let counted = self.regular.len();
            fail!(
                Data,
                "there are counts for {counted} bins, which don't suit the {bins} {kind} bins"
            );
        }
        self.rule.check(&self.dtype, &self.options.special_values)
    }

    fn check_grid(&self) -> Result<()> {
        let Some(axes) = self.axes.as_deref() else { return Ok(()) };
        axes.iter().try_for_each(Axis::check)?;
        let (count, cells) =
            (axes[0].slots() * axes[1].slots(), self.rule.groups().iter().flatten());
        let is_cell =
            |cell: &Value| matches!(*cell, Value::Int(at) if (0..count as i128).contains(&at));
        let is_plain = self.reserved.is_empty()
            && self.credibility.is_none()
            && axes[0].feature != axes[1].feature;
        if !(is_plain && cells.clone().count() == count && cells.clone().all(is_cell)) {
            fail!(Data, "each cell of a pair's grid must be in one bin");
        }
        let map = self.term_map(&Arc::new(self.map()));
        if !(0..map.slots()).is_sorted_by_key(|slot| map.kind_of(slot) != BinKind::Regular) {
            fail!(Data, "a pair's regular bins must come first");
        }
        Ok(())
    }

    /// Puts the missing and special entries in order, and drops those that are simply unseen.
    /// The missing rows keep their bin where a policy fixes its WoE.
    pub(crate) fn tidy_reserved(&mut self) {
        let fixed = matches!(self.options.missing, Missing::Neutral | Missing::Worst);
        if let Some(group) = self.options.group_of_missing()
            && let Some(at) = self.reserved.iter().position(|entry| entry.special.is_none())
        {
            let missing = self.reserved.remove(at);
            match self.reserved.iter_mut().find(|entry| entry.special == Some(group)) {
                Some(entry) => entry.counts.add(&missing.counts),
                None => self.reserved.push(Reserved { special: Some(group), ..missing }),
            }
        }
        self.reserved.sort_by_key(|entry| entry.special.unwrap_or(usize::MAX));
        self.reserved.retain(|entry| {
            entry.into.is_some()
                || entry.counts.weight(&self.target) > 0.0
                || (fixed && entry.special.is_none())
        });
    }

    pub(super) fn map(&self) -> BinMap {
        let place = |special| match self.reserved.iter().find(|entry| entry.special == special) {
            Some(entry) => entry.into.map_or(Place::Own, Place::Into),
            None => Place::Unseen,
        };
        let (rule, options) = ((self.rule.clone(), self.regular.len()), &self.options);
        let fallback = Fallback::of(options);
        BinMap::new(&self.feature, &self.dtype, rule, &options.special_values, place, fallback)
            .with_missing_in(options.group_of_missing())
            .closed(self.closed_left)
    }

    /// How rows find their slot, given how `levels` places a single value or a pair's cell.
    pub(super) fn term_map(&self, levels: &Arc<BinMap>) -> TermMap {
        let Some(axes) = self.axes.as_deref() else { return levels.clone().into() };
        let bin_of = |cell: usize| levels.slot_of_level(&Value::Int(cell as i128), &self.dtype);
        let bins: Vec<usize> = (0..axes[0].slots() * axes[1].slots()).map(bin_of).collect();
        PairMap::new(axes.each_ref().map(|axis| axis.map(Fallback::of(&self.options))), &bins)
            .into()
    }
}
