//! Finds the best cut inside one bin.

use std::sync::Arc;

use crate::bins::Rule;
use crate::count::{CodedTable, Table};
use crate::data::{DataType, Kind, Value};
use crate::engine::Bins;
use crate::engine::stages::Prefix;
use crate::engine::{Binner, Partition, Settings, Task};
use crate::fit::Study;
use crate::model::{Action, Binning, Model};
use crate::options::{Options, Trend};
use crate::summary::Detail;
use crate::target::Coding;
use crate::util::error::fail;
use crate::util::{Error, Result};

impl Model {
    /// Splits one bin where the rows of `table` gain most IV. Cuts on the fit's round values come
    /// first, then those that keep the size limit, then the trend.
    ///
    /// # Errors
    /// If the bin is not regular or holds one value only, or the rows are not in memory.
    pub fn split(
        &self,
        feature: &str,
        bin: i64,
        table: &Table,
        reason: Option<&str>,
    ) -> Result<Self> {
        let binning = self.single(feature, "split")?;
        let bin = binning.regular_bin_at(bin).map_err(|error| error.in_column(feature))?;
        let coded = CodedTable::like(table, self, self.origin())?;
        let (columns, target) = coded.require_memory(&[feature])?;
        binning.map().check_dtype(columns[0].dtype())?;
        let is_text =
            binning.map().has_words_among_numbers() && *columns[0].dtype() == DataType::Text;
        let study = study(
            binning,
            bin,
            if is_text { &DataType::Float } else { columns[0].dtype() },
            target.coding(),
        )?;
        let halves = study.run(&columns[0], target, table.watch)?;
        self.with_rule(feature, rule_with(binning, bin, &halves)?, table, Action::Split, reason)
    }
}

/// A fit of two bins, of which the first holds the first part of `bin`.
fn study(binning: &Arc<Binning>, bin: usize, dtype: &DataType, coding: &Coding) -> Result<Study> {
    let options = Options {
        min_bins: 1,
        max_bins: 2,
        bin_cutoff: Some(0.0),
        monotonic_trend: Trend::None,
        ..binning.options().clone()
    };
    let settings = Settings::with_binner(options, dtype, Arc::new(Splitter(binning.clone(), bin)))?;
    Ok(Study::new(binning.feature(), settings, coding))
}

fn rule_with(binning: &Binning, bin: usize, halves: &Binning) -> Result<Rule> {
    if halves.regular_bins().len() < 2 {
        return no_cut(binning, bin).map_err(|error: Error| error.in_column(binning.feature()));
    }
    let mut rule = Rule::clone(binning.map().rule());
    match &mut rule {
        Rule::Cuts(cuts) => cuts.insert(bin, halves.cuts()[0].clone()),
        Rule::Groups(groups) => {
            let is_first = |level: &Value| halves.map().slot_of_level(level, binning.dtype()) == 0;
            let (first, second) = groups[bin].drain(..).partition(is_first);
            groups.splice(bin..=bin, [first, second]);
        }
    }
    Ok(rule)
}

fn no_cut<T>(binning: &Binning, bin: usize) -> Result<T> {
    fail!(
        Data,
        "bin {bin}, {}, has no two values to cut between; choose another",
        binning.labels()[bin]
    )
}

struct Splitter(Arc<Binning>, usize);

impl Binner for Splitter {
    fn heeds_periods(&self) -> bool {
        true
    }

    fn detail(&self) -> Detail {
        Detail::Distinct
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let (Self(binning, bin), atoms) = (self, task.atoms);
        if atoms.kind() == Kind::Numerical {
            let up_to = |cut: &Value| atoms.up_to_key(atoms.dtype().key_at_most(cut));
            let (lower, upper) = binning.map().bounds(*bin);
            let inside = lower.map_or(0, up_to)..upper.map_or(atoms.len(), up_to);
            let round = binning.options().constraints.round_cuts();
            let round_cut = |start: usize| {
                let [below, above] = [atoms.keys()[start - 1][1], atoms.keys()[start][0]]
                    .map(|key| atoms.dtype().value(key));
                round.as_ref()?(&below).filter(|cut| *cut < above)
            };
            let prefix = Prefix::of_groups(atoms, inside.clone().map(|atom| [atom]));
            let start = inside.start
                + self.best(task, &prefix, |cut| round_cut(inside.start + cut).is_some())?;
            let cuts = round_cut(start).map(|cut| vec![cut]);
            return Ok(Partition { cuts, ..Bins::Starts(vec![start]).into() });
        }
        let cells = self.ranked_levels(task);
        let prefix = Prefix::of_groups(atoms, cells.iter().map(|cell| cell.iter().copied()));
        let mut first = cells[..self.best(task, &prefix, |_| true)?].concat();
        first.sort_unstable();
        let rest = (0..atoms.len()).filter(|atom| first.binary_search(atom).is_err()).collect();
        Ok(Partition { ordered: true, ..Bins::Groups(vec![first, rest]).into() })
    }
}

impl Splitter {
    /// The bin's levels in their given order, or else by WoE, with the rare ones ranked as one.
    fn ranked_levels(&self, task: &Task) -> Vec<Vec<usize>> {
        let (Self(binning, bin), atoms) = (self, task.atoms);
        let listed = &binning.options().constraints.level_order;
        let levels = listed.as_ref().unwrap_or(&binning.groups()[*bin]).iter();
        let own =
            levels.filter(|level| binning.map().slot_of_level(level, binning.dtype()) == *bin);
        let own = own.filter_map(|level| atoms.levels().binary_search(level).ok());
        let is_rare = |atom: &usize| {
            !binning.is_ordered()
                && task.measure.real_rows(|lane| atoms.lane(*atom, lane))
                    < task.options.min_count as f64
        };
        let (rare, common): (Vec<_>, Vec<_>) = own.partition(is_rare);
        let pool = if common.is_empty() { 1 } else { rare.len().max(1) };
        let mut cells: Vec<_> =
            common.chunks(1).chain(rare.chunks(pool)).map(<[_]>::to_vec).collect();
        if !binning.is_ordered() {
            cells.sort_by_cached_key(|cell| {
                Value::Float(self.trend_woe(task, &atoms.sum(cell.iter().copied())))
            });
        }
        cells
    }

    fn trend_woe(&self, task: &Task, lanes: &[f64]) -> f64 {
        task.measure.evidence(lanes, task.measure.outputs() - 1, self.0.bins().len() + 1).woe
    }

    /// The boundary between the cells at which to cut.
    fn best(
        &self,
        task: &Task,
        prefix: &Prefix,
        is_round: impl Fn(usize) -> bool,
    ) -> Result<usize> {
        let (Self(binning, bin), cells) = (self, prefix.len());
        let cutoff = binning.options().rare_share() * task.rows;
        let mut woe: Vec<f64> =
            binning.regular_bins().iter().filter_map(|bin| bin.woe.last().copied()).collect();
        woe.insert(*bin, 0.0);
        let (trend, bins) =
            (binning.trend_to_keep().map_or(Trend::None, Trend::of_woe), binning.bins().len() + 1);
        let merit = |cut: usize| {
            let mut iv = 0.0;
            for (at, (from, to)) in [(0, cut), (cut, cells)].into_iter().enumerate() {
                prefix.with_lanes(from, to, |lanes| {
                    woe[bin + at] = self.trend_woe(task, lanes);
                    iv += task.measure.iv(lanes, bins);
                });
            }
            let smaller = prefix.rows(0, cut).min(prefix.rows(cut, cells));
            let size = (smaller >= cutoff, smaller >= cutoff.min(task.options.min_count as f64));
            (is_round(cut), size, trend.holds(&woe), Value::Float(iv), std::cmp::Reverse(cut))
        };
        (1..cells).map(merit).max().map_or_else(|| no_cut(binning, *bin), |(.., cut)| Ok(cut.0))
    }
}
