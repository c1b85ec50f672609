//! One feature's fitted bins: their counts and WoE, labels and look-up.

mod assemble;
mod choose;
mod cuts;
mod intervals;
mod labels;
mod lookup;
mod record;
mod single;
mod statistics;
mod unseen;

use std::sync::OnceLock;

pub use cuts::{cut_between, in_type, multiple_from};
pub use lookup::{Locator, Output};
pub use record::{Action, Edit, Finding, Record, Reserved, Rule};
pub use unseen::UnseenValues;

use crate::summary::Counts;
use crate::target::TargetInfo;
use crate::{DataType, Kind, Options, Value};

/// What a bin holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinKind {
    /// An interval or a group of levels.
    Regular,
    /// A special value or a named group of them.
    Special,
    /// Null and NaN.
    Missing,
}

impl BinKind {
    /// The word that tables show.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regular => "regular",
            Self::Special => "special",
            Self::Missing => "missing",
        }
    }
}

/// One bin as tables report it.
#[derive(Clone, Debug, PartialEq)]
pub struct Bin {
    /// What it holds.
    pub kind: BinKind,
    /// The training rows in it.
    pub counts: Counts,
    /// Its WoE: one value, or one per class of a multiclass target.
    pub woe: Vec<f64>,
    /// Its term of the IV, summed over the classes of a multiclass target.
    pub iv: f64,
}

/// One feature's fitted bins. Regular bins come first, then special ones, then the missing one;
/// a bin's id is its position.
#[derive(Clone, Debug)]
pub struct Binning {
    record: Record,
    bins: Vec<Bin>,
    /// The bin of each of the record's reserved entries.
    reserved_bins: Vec<usize>,
    total: Counts,
    unseen_woe: Vec<f64>,
    /// What follows from the counts, beside the record's own findings.
    findings: Vec<Finding>,
    labels: OnceLock<Vec<String>>,
    level_bins: OnceLock<hashbrown::HashMap<Value, u32>>,
}

impl PartialEq for Binning {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl Binning {
    /// All that is saved of it.
    pub fn record(&self) -> &Record {
        &self.record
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
        match self.record.rule {
            Rule::Cuts(_) => Kind::Numerical,
            Rule::Groups(_) => Kind::Categorical,
        }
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
        match &self.record.rule {
            Rule::Cuts(cuts) => cuts,
            Rule::Groups(_) => &[],
        }
    }

    /// The levels of each regular bin of a categorical feature.
    pub fn groups(&self) -> &[Vec<Value>] {
        match &self.record.rule {
            Rule::Cuts(_) => &[],
            Rule::Groups(groups) => groups,
        }
    }

    /// Every bin.
    pub fn bins(&self) -> &[Bin] {
        &self.bins
    }

    /// The regular bins.
    pub fn regular_bins(&self) -> &[Bin] {
        &self.bins[..self.record.regular.len()]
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
        self.record
            .reserved
            .iter()
            .position(|entry| entry.special == special)
            .map(|at| self.reserved_bins[at])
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

    /// "ok", or a word for the most important finding.
    pub fn status(&self) -> &str {
        self.findings().find_map(|finding| finding.status.as_deref()).unwrap_or("ok")
    }

    /// The notes of all findings.
    pub fn note(&self) -> String {
        self.findings().map(|finding| finding.note.as_str()).collect::<Vec<_>>().join("; ")
    }
}
