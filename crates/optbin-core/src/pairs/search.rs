//! Finds the pairs that add most to an additive model of all features.
//!
//! A pair's plain IV mostly repeats its features' own effects, so pairs are judged on the model's
//! residuals. Each pair that is taken joins the model, so that the next one must add something else.

use std::sync::Arc;

use super::grid::Grid;
use super::interaction::Residuals;
use super::options::PairOptions;
use super::{Pairs, axes, is_taken, named, pair_name, screen};
use crate::additive::{Rows, gather};
use crate::bins::{Axis, Fallback};
use crate::count::CodedTable;
use crate::data::{Kind, Value};
use crate::engine::stages::tiling::Rectangle;
use crate::model::{Binning, Model};
use crate::options::Trend;
use crate::util::error::fail;
use crate::util::limits::{MAX_CANDIDATES, MAX_PAIRS};
use crate::util::messages::significant;
use crate::util::{Finding, Result, threads};

/// The chance of finding any pair where none is real, at most.
const FALSE_ALARM: f64 = 0.05;
/// The pairs that get a close look, beyond four for each that is wanted.
const SHORTLIST: usize = 100;
/// A feature with more levels takes no part.
const MOST_LEVELS: usize = 10_000;
const SWEEPS: usize = 4;
/// The times that a pair is tiled, with its features' own effects fitted again in between.
const TILINGS: usize = 3;

/// An additive model on fine axes, which pairs may join.
struct Search<'s> {
    features: Vec<&'s Binning>,
    axes: Vec<Axis>,
    /// By how much clusters inflate each feature's evidence.
    inflations: Vec<f64>,
    table: &'s CodedTable<'s>,
    rows: Rows,
    /// The observed events and the fitted value of each slot of each term.
    terms: Vec<(Vec<f64>, Vec<f64>)>,
    /// Each row's residual, in parts of `1 / per_weight`.
    residuals: Vec<i64>,
    per_weight: f64,
}

/// The pairs of a model that are beyond chance, the strongest first, each with a note that says so.
pub(super) fn strongest<'m>(
    model: &'m Model,
    table: &'m CodedTable,
    most: usize,
) -> Result<Vec<([&'m Binning; 2], Option<Finding>)>> {
    let all: Vec<&Binning> =
        model.binnings().map(|it| &**it).filter(|it| can_be_axis(it)).collect();
    let Some(mut search) = Search::new(all, |_| true, table)?.filter(|_| most > 0) else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    search.take_best(
        model,
        most,
        |_| true,
        |search, pair, finding| {
            let (both, residuals) = (pair.map(|at| search.features[at]), search.residuals_of(pair));
            found.push((both, Some(finding)));
            // A value for each cell takes all of the pair out, which is quicker than tiling it.
            search.add(pair, &(0..residuals.cells.len()).collect::<Vec<_>>())
        },
    )?;
    Ok(found)
}

/// Pairs for a joint card, each tiled by what it adds to the `candidates`. `may_cut` tells whether
/// a feature may have other cuts than its own.
pub(crate) fn for_card(
    model: &Model,
    candidates: &[&Arc<Binning>],
    pairs: &Pairs,
    may_cut: impl Fn(&Binning) -> bool,
    table: &CodedTable,
) -> Result<Vec<Binning>> {
    let mut all: Vec<&Binning> =
        candidates.iter().map(|it| &***it).filter(|it| can_be_axis(it)).collect();
    let listed = if let Pairs::Named(pairs) = pairs {
        named(model, pairs, table.table)?
    } else {
        Vec::new()
    };
    let place = |all: &[&Binning], binning: &Binning| {
        all.iter().position(|it| it.feature() == binning.feature())
    };
    for binning in listed.concat() {
        all.extend(place(&all, binning).is_none().then_some(binning));
    }
    let listed: Vec<[usize; 2]> =
        listed.iter().map(|both| both.map(|it| place(&all, it).unwrap_or(0))).collect();
    let Some(mut search) = Search::new(all, may_cut, table)? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    let mut take =
        |search: &mut Search, pair, finding| search.tiled(pair, finding).map(|it| found.push(it));
    // Beside a pair of free shape, a feature's effect would not keep the trend that was asked for.
    let is_free = |it: &Binning| {
        !it.is_ordered() || matches!(it.options().monotonic_trend, Trend::Auto | Trend::None)
    };
    match pairs {
        Pairs::Best(most) => search.take_best(model, *most, is_free, |search, pair, note| {
            take(search, pair, Some(note))
        })?,
        Pairs::Named(_) => listed.into_iter().try_for_each(|pair| take(&mut search, pair, None))?,
    }
    Ok(found)
}

fn can_be_axis(binning: &Binning) -> bool {
    let levels: usize = binning.groups().iter().map(Vec::len).sum();
    binning.pair().is_none() && !binning.regular_bins().is_empty() && levels <= MOST_LEVELS
}

impl<'s> Search<'s> {
    /// `None` if there are no two features.
    fn new(
        features: Vec<&'s Binning>,
        may_cut: impl Fn(&Binning) -> bool,
        table: &'s CodedTable,
    ) -> Result<Option<Self>> {
        if features.len() > MAX_CANDIDATES {
            fail!(
                Limit,
                "pairs are sought among {} features, past the limit of {MAX_CANDIDATES}; screen them first, or list the pairs",
                features.len()
            );
        }
        if features.len() < 2 {
            return Ok(None);
        }
        let free: Vec<&Binning> = features.iter().copied().filter(|it| may_cut(it)).collect();
        let mut fine = axes::fine(&free, axes::COARSE, table)?.into_iter();
        let axis = |it: &&Binning| {
            may_cut(it)
                .then(|| fine.next())
                .flatten()
                .unwrap_or_else(|| axes::axis(it, it.map().rule().clone()))
        };
        let axes: Vec<Axis> = features.iter().map(axis).collect();
        let maps = axes.iter().map(|axis| axis.map(Fallback::Zero).into()).collect();
        let (mut rows, clusters) = (gather(maps, features[0].total(), table)?.0, table.clusters()?);
        let inflation = |it: &&Binning| crate::analysis::inflation_in(it, table, clusters.as_ref());
        let inflations = features.iter().map(inflation).collect::<Result<_>>()?;
        let [others, events] = rows.class_weights();
        rows.restart([0.0, f64::INFINITY]);
        let term = |(at, axis): (usize, &Axis)| {
            let observed: Vec<f64> =
                rows.moments(at, axis.slots() + 1).iter().map(|it| it.events).collect();
            (observed, vec![0.0; axis.slots() + 1])
        };
        let terms = axes.iter().enumerate().map(term).collect();
        rows.restart([events / others; 2]);
        // No sum of residuals or variances is much above the weight of the rarer class.
        let per_weight = (29.0 - others.min(events).max(1.0).log2().ceil()).exp2();
        let mut search = Self {
            features,
            axes,
            inflations,
            table,
            rows,
            terms,
            residuals: Vec::new(),
            per_weight,
        };
        search.refit(SWEEPS).map(|()| Some(search))
    }

    /// Fits each term in turn, shrunk as far as its slots differ by no more than chance.
    fn refit(&mut self, sweeps: usize) -> Result<()> {
        let mut active: Vec<usize> = (0..self.terms.len()).rev().collect();
        for sweep in 0..sweeps {
            for &at in &active {
                self.table.table.watch.check()?;
                let (observed, old) = &mut self.terms[at];
                let moments = self.rows.moments(at, old.len());
                let pull = |slot: usize| {
                    moments[slot].variance * old[slot] + observed[slot] - moments[slot].events
                };
                let total = moments.iter().map(|it| it.variance).sum::<f64>() + 1e-9;
                let level = (0..old.len()).map(pull).sum::<f64>() / total;
                let gap = |slot: usize| pull(slot) - level * moments[slot].variance;
                let excess = |slot: usize| {
                    (gap(slot).powi(2) - moments[slot].variance) / (moments[slot].variance + 1.0)
                };
                let spread = ((0..old.len()).map(excess).sum::<f64>() / total).max(0.0);
                let best = |slot: usize| {
                    level + gap(slot) * spread / (1.0 + spread * moments[slot].variance)
                };
                let steps: Vec<f64> =
                    (0..old.len()).map(|slot| (best(slot) - old[slot]).clamp(-1.0, 1.0)).collect();
                old.iter_mut().zip(&steps).for_each(|(value, step)| *value += step);
                self.rows.shift(at, steps.into_iter());
            }
            // Most features of a wide table have no effect, and need no further sweep.
            let range = |values: &[f64]| {
                values.iter().fold(0f64, |most, x| most.max((x - values[0]).abs()))
            };
            active.retain(|at| {
                (sweep == 0 && self.terms.len() < 50) || range(&self.terms[*at].1) > 0.03
            });
        }
        self.residuals = self.rows.residuals(self.per_weight);
        Ok(())
    }

    /// What a pair's cells show beyond its features' own effects.
    fn residuals_of(&self, pair: [usize; 2]) -> Residuals {
        let size = pair.map(|at| self.axes[at].slots());
        let (mut sums, codes) = (vec![0; (size[0] + 1) * (size[1] + 1)], &self.rows.codes);
        codes.each(pair[0], 0..self.residuals.len(), &self.residuals, |row, slot, residual| {
            sums[slot * (size[1] + 1) + codes.slot(pair[1], row)] += residual;
        });
        let seen = sums.chunks(size[1] + 1).take(size[0]).flat_map(|row| &row[..size[1]]);
        let per_weight = self.per_weight;
        Residuals { size, cells: seen.map(|sum| screen::unpacked(*sum, per_weight)).collect() }
            .settled()
    }

    fn evidence(&self, pair: [usize; 2]) -> f64 {
        let is_ordered = |at: usize| {
            self.axes[at].rule.kind() == Kind::Numerical || self.features[at].is_ordered()
        };
        let ordered = pair.map(|at| if is_ordered(at) { self.axes[at].rule.bins() } else { 0 });
        let (mut residuals, inflation) =
            (self.residuals_of(pair), self.inflations[pair[0]].max(self.inflations[pair[1]]));
        residuals.cells.iter_mut().flatten().for_each(|sum| *sum /= inflation);
        residuals.evidence(ordered)
    }

    /// Hands `take` the strongest pair, until it has had `most` or none is beyond chance.
    fn take_best(
        &mut self,
        model: &Model,
        most: usize,
        is_wanted: impl Fn(&Binning) -> bool,
        mut take: impl FnMut(&mut Self, [usize; 2], Finding) -> Result<()>,
    ) -> Result<()> {
        let (count, most) = (self.features.len(), most.min(MAX_PAIRS));
        let (tried, room) = (count * (count - 1) / 2, SHORTLIST + 4 * most);
        let mut open: Vec<[usize; 2]> = if tried <= 4 * room {
            (0..count).flat_map(|b| (0..b).map(move |a| [a, b])).collect()
        } else {
            let groups = |at: usize| {
                let weights = self
                    .rows
                    .moments(at, self.terms[at].1.len())
                    .iter()
                    .map(|it| it.variance)
                    .collect::<Vec<_>>();
                screen::groups(&weights, self.axes[at].rule.bins())
            };
            let groups: Vec<_> = (0..count).map(groups).collect();
            screen::ranked(
                &self.rows.codes,
                &groups,
                (&self.residuals, self.per_weight),
                self.table.table.watch,
            )?
        };
        let is_new = |pair: &[usize; 2]| {
            let [a, b] = pair.map(|at| self.features[at]);
            let is_free = |both: [&Binning; 2]| {
                !is_taken(&pair_name(both.map(Binning::feature)), model, self.table.table)
            };
            is_wanted(a) && is_wanted(b) && is_free([a, b]) && is_free([b, a])
        };
        open = open
            .into_iter()
            .filter(is_new)
            .take(if tried <= 4 * room { tried } else { room })
            .collect();
        let bar = (tried as f64 / FALSE_ALARM).ln();
        for _ in 0..most {
            let mut found = threads::map(open.iter(), |pair| (self.evidence(*pair), *pair));
            // One pair can hide another, but not one that is far from the bar.
            found.retain(|(nats, _)| *nats > bar / 3.0);
            found.sort_by_key(|(nats, _)| Value::Float(-nats));
            let Some(&(nats, pair)) = found.first().filter(|(nats, _)| *nats > bar) else { break };
            open = found[1..].iter().map(|(_, pair)| *pair).collect();
            let note = format!(
                "found among {tried} pairs: it adds to its features' own effects, with {} nats of evidence",
                significant(nats, 3)
            );
            take(self, pair, Finding::note(note))?;
        }
        Ok(())
    }

    /// Lets a pair join the model, with a value for each bin of its cells.
    fn add(&mut self, pair: [usize; 2], bin_of: &[usize]) -> Result<()> {
        let (size, bins) =
            (pair.map(|at| self.axes[at].slots()), bin_of.iter().max().map_or(0, |last| last + 1));
        let slot = |[a, b]: [usize; 2]| {
            if a < size[0] && b < size[1] { bin_of[a * size[1] + b] } else { bins }
        };
        let at = self.rows.codes.push_pair(pair, slot);
        let mut observed: Vec<f64> =
            self.rows.moments(at, bins + 1).iter().map(|it| it.events).collect();
        self.rows.codes.each(at, 0..self.residuals.len(), &self.residuals, |_, slot, residual| {
            observed[slot] += screen::unpacked(*residual, self.per_weight)[0];
        });
        self.terms.push((observed, vec![0.0; bins + 1]));
        self.refit(SWEEPS / 2)
    }

    /// Tiles a pair by what it adds, and lets it join the model.
    fn tiled(&mut self, pair: [usize; 2], finding: Option<Finding>) -> Result<Binning> {
        let (both, watch) = (pair.map(|at| self.features[at]), self.table.table.watch);
        let mut options = PairOptions::new(both, both[0].options(), None)?;
        options.options.min_bins = 1;
        let has_trend = options.trends != [Trend::None; 2];
        let mut grid =
            Grid::counted(vec![(pair.map(|at| self.axes[at].clone()), options)], self.table)?
                .remove(0);
        // Trends are about the observed rates, and a grid that was thinned has other cells.
        if has_trend || grid.size() != pair.map(|at| self.axes[at].slots()) {
            return grid.most_informative(finding, watch);
        }
        let (mut residuals, mut tiles) = (self.residuals_of(pair), Vec::<Rectangle>::new());
        let start = residuals.clone();
        for _ in 0..TILINGS {
            let Some(found) = grid.tiles(&residuals.sums(), 1, watch)? else {
                return grid.most_informative(finding, watch);
            };
            if std::mem::replace(&mut tiles, found) == tiles {
                break;
            }
            residuals = start.clone().fit(&grid.bin_of_cells(&tiles), tiles.len()).1;
        }
        self.add(pair, &grid.bin_of_cells(&tiles))?;
        finding.into_iter().for_each(|finding| grid.note(finding));
        grid.binning(&tiles)
    }
}
