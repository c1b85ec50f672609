//! Causata's BinaryCut: quantiles of the smaller class, merged by count and then by WoE.

use std::sync::Arc;

use super::FOR_NUMBERS;
use crate::data::Value;
use crate::engine::catalogue::{Domain, Entry, Parameter, Params};
use crate::engine::stages::prebins::{Known, at_values, distinct_up_to, opening, unless_open};
use crate::engine::stages::recipe::settled;
use crate::engine::stages::{Draft, Prefix, lowest};
use crate::engine::{Binner, Partition, Task};
use crate::summary::{Atoms, Detail, Probe, Summary};
use crate::util::limits::MAX_PREBINS;
use crate::util::{Error, ErrorKind, Result};

pub const ENTRY: Entry = Entry {
    id: "binary_cut",
    mechanism: "Cuts at quantiles of the smaller class, merges bins that are short of either class, \
                then neighbours of close WoE. By default it repairs no trend",
    advice: "Rare events, of which every bin should hold some",
    prebins: None,
    parameters: &[
        Parameter {
            name: "nbins",
            default: "10",
            domain: Domain::Whole(2, MAX_PREBINS as u64),
            help: "The number of quantile bins to start from, at most `max_n_prebins`",
        },
        Parameter {
            name: "min_bin",
            default: "null",
            domain: Domain::Within(0.0, f64::INFINITY),
            help: "The fewest rows of each class in a bin; 2% of the smaller class unless given",
        },
        Parameter {
            name: "woe_delta",
            default: "0.1",
            domain: Domain::Within(0.0, f64::INFINITY),
            help: "Neighbours whose WoE differs by less are merged",
        },
    ],
    build: |params| Ok(Arc::new(BinaryCut::new(params))),
    ..FOR_NUMBERS
};

/// Odds are held within this factor of 1.
const MOST_ODDS: f64 = 10_000.0;

pub struct BinaryCut {
    nbins: usize,
    min_bin: Option<f64>,
    woe_delta: f64,
}

/// Breaks with both ends, and the non-events and events between them. A bin may be empty.
pub struct Table {
    pub breaks: Vec<f64>,
    counts: Vec<[f64; 2]>,
    /// What was done, step by step.
    pub steps: Vec<String>,
}

impl Binner for BinaryCut {
    fn detail(&self) -> Detail {
        Detail::Probed
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        self.quantile_bins(task.summary).err().unwrap_or_default()
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let starts = settled(at_values(task.atoms, self.cut(task.summary)?.breaks))?;
        // The first break belongs to the first bin.
        Draft::run(task, &starts[1..starts.len() - 1], |bins| bins)
    }
}

impl BinaryCut {
    pub fn new(params: &Params) -> Self {
        let nbins = params.whole("nbins").unwrap_or_default() as usize;
        Self {
            nbins: nbins.min(params.options().max_n_prebins.unwrap_or(nbins)),
            min_bin: params.number("min_bin"),
            woe_delta: params.number("woe_delta").unwrap_or_default(),
        }
    }

    /// The whole algorithm, on a summary with at least one atom.
    pub fn cut(&self, summary: &Summary) -> Result<Table> {
        let (target, total) = (&summary.atoms.coding().info, &summary.total);
        let smaller = total.lanes[0].min(total.lanes[1]) * total.rows_per_weight(target);
        let (min_bin, rows) = (self.min_bin.unwrap_or((smaller / 50.0).ceil()), total.rows(target));
        if self.min_bin.is_some_and(|min_bin| min_bin >= rows) {
            let message = format!("`min_bin` ({min_bin}) must be from 0 to below the {rows} rows");
            return Err(Error::new(ErrorKind::Option, message));
        }
        let mut table = settled(self.quantile_bins(summary))?;
        table.steps.push(format!("first breaks: {}", listed(&table.breaks)));
        table.merge_small(min_bin);
        table.merge_close(self.woe_delta);
        table.steps.push(format!("final breaks: {}", listed(&table.breaks)));
        Ok(table)
    }

    fn quantile_bins(&self, summary: &Summary) -> Known<Table> {
        let (atoms, prefix) = (&summary.atoms, Prefix::new(&summary.atoms));
        let (least, most) = (atoms.low(0), atoms.high(atoms.len() - 1));
        let smaller = usize::from(summary.total.lanes[1] <= summary.total.lanes[0]);
        let distinct = distinct_up_to(atoms, self.nbins.max(3))?;
        let mut breaks = match distinct {
            1 => vec![least - 1.0, least],
            _ if distinct < self.nbins => {
                let values = (0..distinct).map(|atom| atoms.low(atom));
                [least - (atoms.low(1) - least)].into_iter().chain(values).collect()
            }
            _ => self.quantiles(atoms, |to| prefix.lane(0, to, smaller))?,
        };
        if breaks.len() < 3 && distinct > 1 {
            breaks = self.quantiles(atoms, |to| prefix.rows(0, to))?;
        }
        breaks.dedup();
        let first = breaks.first().map_or(least, |first| first.min(least));
        let inner = breaks.get(1..breaks.len().saturating_sub(1)).unwrap_or_default();
        // A lone bin is halved, which needs no counts and so can come first.
        let middle =
            Some(first.midpoint(most)).filter(|x| inner.is_empty() && first < *x && *x < most);
        let breaks = [&[first], inner, middle.as_slice(), &[most]].concat();

        let mut edges = at_values(atoms, breaks.iter().copied())?;
        (edges[0], edges[breaks.len() - 1]) = (0, atoms.len());
        let count = |ends: &[usize]| [0, 1].map(|lane| prefix.lane(ends[0], ends[1], lane));
        Ok(Table { breaks, counts: edges.windows(2).map(count).collect(), steps: Vec::new() })
    }

    /// The distinct type 7 quantiles of the rows that `before` counts up to each boundary.
    fn quantiles(&self, atoms: &Atoms, before: impl Fn(usize) -> f64) -> Known<Vec<f64>> {
        let totals: Vec<f64> = (1..=atoms.len()).map(before).collect();
        let rows = totals[atoms.len() - 1];
        let holding = |rank: f64| totals.partition_point(|total| *total < rank.min(rows));
        let (mut breaks, mut probes) = (Vec::new(), Vec::new());
        for part in (0..=self.nbins).filter(|_| rows > 0.0) {
            let probability = (part as f64 * (1.0 / self.nbins as f64)).min(1.0);
            let rank = 1.0 + (rows - 1.0).max(0.0) * probability;
            let around = [rank.floor(), rank.ceil()].map(holding);
            probes.extend(opening(atoms, around));
            let ([a, b], past) = (around.map(|atom| atoms.low(atom)), rank.fract());
            breaks.push(if a == b { a } else { (1.0 - past) * a + past * b });
        }
        breaks.retain(|x| !x.is_nan());
        breaks.sort_by(f64::total_cmp);
        breaks.dedup();
        unless_open(probes, breaks)
    }
}

impl Table {
    /// Merges the bin with the smallest count of a class into its smaller neighbour.
    fn merge_small(&mut self, min_bin: f64) {
        while let count @ 3.. = self.counts.len()
            && let cells = (0..2).flat_map(|class| (0..count).map(move |at| (at, class)))
            && let Some((at, class)) =
                lowest(cells.map(|(at, class)| (self.counts[at][class], (at, class))))
            && self.counts[at][class] < min_bin
        {
            let rows = |at: usize| self.counts[at][0] + self.counts[at][1];
            let goes_left = at + 1 == count || (at > 0 && rows(at - 1) <= rows(at + 1));
            let (found, class) = (self.counts[at][class], ["non-events", "events"][class]);
            self.merge(at - usize::from(goes_left), &format!("{found} {class}, under {min_bin}"));
        }
    }

    /// Merges the neighbours whose log-odds are closest.
    fn merge_close(&mut self, woe_delta: f64) {
        let log_odds = |[others, events]: [f64; 2]| match others {
            0.0 => MOST_ODDS.ln(),
            _ => (events / others).clamp(1.0 / MOST_ODDS, MOST_ODDS).ln(),
        };
        let gap = |counts: &[[f64; 2]], at: usize| {
            (log_odds(counts[at + 1]) - log_odds(counts[at])).abs()
        };
        while let count @ 3.. = self.counts.len()
            && let Some(at) = lowest((0..count - 1).map(|at| (gap(&self.counts, at), at)))
            && gap(&self.counts, at) < woe_delta
        {
            self.merge(at, &format!("WoE {:.4} apart, under {woe_delta}", gap(&self.counts, at)));
        }
    }

    fn merge(&mut self, left: usize, reason: &str) {
        let [others, events] = self.counts.remove(left + 1);
        self.counts[left] = [self.counts[left][0] + others, self.counts[left][1] + events];
        self.steps
            .push(format!("removed {}: {reason}", Value::Float(self.breaks.remove(left + 1))));
    }
}

fn listed(breaks: &[f64]) -> String {
    crate::util::messages::all_of(breaks.iter().map(|x| Value::Float(*x)))
}
