//! One feature's fitted bins: a map, and the counts and WoE of its bins.

mod apply;
mod assemble;
mod record;
mod statistics;

use std::sync::Arc;

pub use apply::{Output, Transformed};
pub(crate) use assemble::Source;
pub use record::{Action, Credibility, Edit, Record, Reserved};

use crate::bins::{BinKind, BinMap, PairMap, TermMap};
use crate::data::{DataType, Kind, Value};
use crate::options::Options;
use crate::stats::Counts;
use crate::target::TargetInfo;
use crate::util::{Finding, Status};

/// One bin as tables report it.
#[derive(Clone, Debug, PartialEq)]
pub struct Bin {
    /// What it holds.
    pub kind: BinKind,
    /// The training rows in it.
    pub counts: Counts,
    /// What credibility leaves of those counts, if the feature has many levels.
    pub credible: Option<Counts>,
    /// Its WoE: one value, or one per class of a multiclass target.
    pub woe: Vec<f64>,
    /// Its term of the IV, summed over the classes of a multiclass target.
    pub iv: f64,
}

impl Bin {
    /// The counts that its WoE is measured on.
    pub(crate) fn evidence(&self) -> &Counts {
        self.credible.as_ref().unwrap_or(&self.counts)
    }

    /// The weight of its events, for a binary target.
    pub fn events(&self) -> f64 {
        self.counts.events()
    }

    /// The weight of its non-events, for a binary target.
    pub fn non_events(&self) -> f64 {
        self.counts.non_events()
    }
}

/// One feature's fitted bins. Regular bins come first, then special ones, then the missing one;
/// a bin's id is its position.
///
/// The feature may be a pair of columns. Its bins then group the cells of a grid, as those of a
/// categorical feature group levels.
#[derive(Clone, Debug)]
pub struct Binning {
    record: Record,
    map: Arc<BinMap>,
    term: TermMap,
    bins: Vec<Bin>,
    total: Counts,
    unseen_woe: Vec<f64>,
    /// What follows from the counts, beside the record's own findings.
    findings: Vec<Finding>,
}

impl PartialEq for Binning {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl Binning {
    /// All that is saved of it.
    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    /// How the values of one column, or the cells of a pair, find their bin.
    #[doc(hidden)]
    pub fn map(&self) -> &Arc<BinMap> {
        &self.map
    }

    /// How rows find their bin.
    #[doc(hidden)]
    pub fn term_map(&self) -> TermMap {
        self.term.clone()
    }

    /// Its grid, if it is a pair.
    #[doc(hidden)]
    pub fn pair(&self) -> Option<&PairMap> {
        if let TermMap::Pair(pair) = &self.term { Some(pair) } else { None }
    }

    /// The columns that it reads: its own, or the two of a pair.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.term.axes().iter().map(|axis| axis.feature())
    }

    /// The label of a bin, or of the slot of unseen values that follows them.
    #[doc(hidden)]
    pub fn label(&self, slot: usize) -> &str {
        &self.term.labels()[slot]
    }

    /// The bounds of a bin as floats, if it is an interval of numbers.
    #[doc(hidden)]
    pub fn float_bounds(&self, bin: usize) -> Option<[f64; 2]> {
        let (lower, upper) = self.map.bounds(bin);
        let end = |cut: Option<&Value>, open: f64| cut.and_then(Value::as_f64).unwrap_or(open);
        let is_interval = bin < self.regular_bins().len() && self.kind() == Kind::Numerical;
        (is_interval && self.dtype().is_number())
            .then(|| [end(lower, f64::NEG_INFINITY), end(upper, f64::INFINITY)])
    }

    /// The label of each bin.
    pub fn labels(&self) -> &[String] {
        &self.term.labels()[..self.bins.len()]
    }

    /// The changes by hand since the fit, the oldest first.
    pub fn edits(&self) -> &[Edit] {
        &self.record.edits
    }

    /// The name of the feature.
    pub fn feature(&self) -> &str {
        &self.record.feature
    }

    /// The type of the column that it was fitted on.
    pub fn dtype(&self) -> &DataType {
        &self.record.dtype
    }

    /// Whether it cuts or groups.
    pub fn kind(&self) -> Kind {
        self.record.rule.kind()
    }

    /// Every setting as resolved.
    pub fn options(&self) -> &Options {
        &self.record.options
    }

    /// The target that it was fitted to.
    pub fn target(&self) -> &TargetInfo {
        &self.record.target
    }

    /// The inner cuts of a numerical feature. Intervals are closed on the right.
    pub fn cuts(&self) -> &[Value] {
        self.record.rule.cuts()
    }

    /// The levels of each regular bin of a categorical feature. A pair has none.
    pub fn groups(&self) -> &[Vec<Value>] {
        if self.pair().is_some() { &[] } else { self.record.rule.groups() }
    }

    /// Every bin.
    pub fn bins(&self) -> &[Bin] {
        &self.bins
    }

    /// The regular bins.
    pub fn regular_bins(&self) -> &[Bin] {
        &self.bins[..self.bins.partition_point(|bin| bin.kind == BinKind::Regular)]
    }

    /// The bin of missing values, or `None` if they are unseen.
    pub fn missing_bin(&self) -> Option<usize> {
        self.reserved_bin(None)
    }

    /// The bin of one entry of `options().special_values`, or `None` if its values are unseen.
    pub fn special_bin(&self, special: usize) -> Option<usize> {
        self.reserved_bin(Some(special))
    }

    /// The bin of the missing rows or of a special group, unless they are unseen.
    pub(crate) fn reserved_bin(&self, special: Option<usize>) -> Option<usize> {
        Some(self.map.reserved_slot(special)).filter(|slot| *slot < self.bins.len())
    }

    /// All training rows.
    pub fn total(&self) -> &Counts {
        &self.total
    }

    /// The WoE of a value that training never saw.
    pub fn unseen_woe(&self) -> &[f64] {
        &self.unseen_woe
    }

    /// What yielded and what else the user should know, the most important first.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.record.findings.iter().chain(&self.findings)
    }

    /// The status of the most important finding that has one.
    pub fn status(&self) -> &Status {
        let mut statuses = self.findings().map(|finding| &finding.status);
        statuses.find(|status| **status != Status::Ok).unwrap_or(&Status::Ok)
    }

    /// What the user should be warned of after the fit.
    pub fn warnings(&self) -> Vec<String> {
        self.findings().filter_map(|finding| finding.warning_for(self.feature())).collect()
    }

    /// The notes of all findings.
    pub fn note(&self) -> String {
        self.findings().map(|finding| finding.note.as_str()).collect::<Vec<_>>().join("; ")
    }
}
