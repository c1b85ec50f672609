//! Finds the best cut inside one bin.

use std::ops::Range;
use std::sync::Arc;

use crate::bins::{Rule, UnseenValues};
use crate::count::{CodedTable, Table};
use crate::data::{DataType, Kind, Value};
use crate::engine::Bins;
use crate::engine::stages::Prefix;
use crate::engine::stages::prebins::opening;
use crate::engine::{Binner, Partition, Settings, Task};
use crate::fit::Study;
use crate::model::{Action, Binning, Model};
use crate::options::{Options, Trend};
use crate::summary::{Atoms, Detail, Probe, Summary};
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
        let mut study = study(
            binning,
            bin,
            if is_text { &DataType::Float } else { columns[0].dtype() },
            target.coding(),
        )?;
        study.read(&columns[0], target, table.watch)?;
        // Atoms that end at the cuts hold the new counts, unless the bins read values otherwise.
        let has_counts =
            binning.kind() == Kind::Numerical && !is_text && !binning.map().is_closed_left();
        let summary = study.summary().filter(|_| has_counts).cloned();
        let rule = rule_with(binning, bin, &study.finish(table.watch)?)?;
        let Some(summary) = summary else {
            return self.with_rule(feature, rule, table, Action::Split, reason);
        };
        let split = binning.counted_from(summary, rule, reason);
        self.replacing([split.map_err(|error| error.in_column(feature))?])
    }
}

impl Binning {
    /// These bins after a split, with the counts of a summary in which no atom lies across a cut.
    fn counted_from(&self, summary: Summary, rule: Rule, reason: Option<&str>) -> Result<Self> {
        let (bins, Summary { atoms, mut reserved, .. }) = (self.given(rule)?, summary);
        let inner = bins.map.rule().cuts().iter().map(|cut| up_to(&atoms, cut));
        let ends: Vec<usize> = [0].into_iter().chain(inner).chain([atoms.len()]).collect();
        // A summary lists the missing rows first, and a map last.
        reserved.rotate_left(1);
        let regular = ends.array_windows().map(|[from, to]| atoms.counts_between(*from, *to));
        let mut slots: Vec<_> = regular.chain(reserved).collect();
        let shift = atoms.coding().info.centre - self.target().centre;
        slots.iter_mut().for_each(|counts| counts.recentre(shift));
        let record = bins.record(self.target(), &atoms.coding().periods, slots);
        self.recounted(&bins, record, &UnseenValues::default(), Action::Split, reason)
    }
}

fn up_to(atoms: &Atoms, cut: &Value) -> usize {
    atoms.up_to_key(atoms.dtype().key_at_most(cut))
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
    Ok(Study::new(binning.feature(), settings, coding).gathering())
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
        Detail::Probed
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        let cuts = self.0.cuts().iter().filter_map(|cut| task.atoms.dtype().key_at_most(cut));
        cuts.map(Probe::Edge).chain(opening(task.atoms, self.inside(task.atoms))).collect()
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let (Self(binning, _), atoms) = (self, task.atoms);
        if atoms.kind() == Kind::Numerical {
            let inside = self.inside(atoms);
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
    /// The numerical atoms that end within the bin.
    fn inside(&self, atoms: &Atoms) -> Range<usize> {
        let (lower, upper) = self.0.map().bounds(self.1);
        lower.map_or(0, |cut| up_to(atoms, cut))..upper.map_or(atoms.len(), |cut| up_to(atoms, cut))
    }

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
