//! What an engine is given, and what it gives back.

use super::stages::credibility::CredibleLevels;
use crate::data::Value;
use crate::options::Options;
use crate::stats::Measure;
use crate::summary::{Atoms, Detail, Probe, Summary};
use crate::util::{Finding, Result, Watch};

/// An engine: it sees a summary of the rows and chooses a partition of its atoms.
///
/// Counts, WoE, labels, look-up and storage are shared, and the fit refuses a partition that
/// breaks `max_bins`, `bin_cutoff` or an explicit trend. `probes` is asked only when there is an
/// atom, and `partition` only when there are two.
pub trait Binner: Send + Sync {
    /// How finely it needs a numerical column.
    fn detail(&self) -> Detail {
        Detail::Fine
    }

    /// What else it must know of a numerical column. It is asked again after each pass over the
    /// rows, until the summary satisfies every probe.
    fn probes(&self, _task: &Task) -> Vec<Probe> {
        Vec::new()
    }

    /// Whether it keeps the bins stable over the target's periods. If not, periods are refused.
    fn heeds_periods(&self) -> bool {
        false
    }

    /// Chooses the bins.
    ///
    /// # Errors
    /// If its parameters don't suit the column, or `task.watch` stops it.
    fn partition(&self, task: &Task) -> Result<Partition>;
}

/// One column to partition, with the limits that hold for it.
pub struct Task<'a> {
    /// The column.
    pub summary: &'a Summary,
    /// The regular rows of `summary`.
    pub atoms: &'a Atoms,
    /// The options as resolved.
    pub options: &'a Options,
    /// WoE and IV against the column's totals.
    pub measure: Measure,
    /// All rows, missing and special ones too.
    pub rows: f64,
    /// A regular bin with fewer rows is rare, which only a lone bin may be.
    pub min_rows: f64,
    /// Missing and special bins that hold rows. They count as bins under smoothing.
    pub reserved_bins: usize,
    /// Long loops should call [`Watch::check`].
    pub watch: &'a Watch<'a>,
}

impl<'a> Task<'a> {
    pub(crate) fn new(summary: &'a Summary, options: &'a Options, watch: &'a Watch<'a>) -> Self {
        let target = &summary.atoms.coding().info;
        let rows = summary.total.rows(target);
        Self {
            summary,
            atoms: &summary.atoms,
            options,
            measure: Measure::new(target, &summary.total, options.laplace_smoothing),
            rows,
            min_rows: options.rare_share() * rows,
            reserved_bins: summary
                .reserved
                .iter()
                .filter(|counts| counts.weight(target) > 0.0)
                .count(),
            watch,
        }
    }
}

/// Which atoms go together.
#[derive(Clone, Debug, PartialEq)]
pub enum Bins {
    /// For a numerical column: the first atom of each bin after the first, in ascending order.
    Starts(Vec<usize>),
    /// For a categorical column: the atoms of each bin. Every atom is in exactly one.
    Groups(Vec<Vec<usize>>),
}

/// An engine's choice.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// The bins.
    pub bins: Bins,
    /// The value of each cut, where the user has fixed which values cuts may take.
    pub cuts: Option<Vec<Value>>,
    /// Whether groups stay in the given order, and are not listed by WoE.
    pub ordered: bool,
    /// Whether a bin is smaller than the default `bin_cutoff` on purpose.
    pub cutoff_yielded: bool,
    /// The rows that the WoE of groups is to be measured on, if not the observed ones.
    pub credible: Option<CredibleLevels>,
    /// What the user should be told.
    pub findings: Vec<Finding>,
}

impl From<Bins> for Partition {
    fn from(bins: Bins) -> Self {
        Self {
            bins,
            cuts: None,
            ordered: false,
            cutoff_yielded: false,
            credible: None,
            findings: Vec::new(),
        }
    }
}
