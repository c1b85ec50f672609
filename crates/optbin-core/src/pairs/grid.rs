//! One pair's rows on a fine grid, and its tiling into bins.

use std::sync::Arc;

use smallvec::SmallVec;

use super::options::PairOptions;
use super::sums::Sums;
use super::{axes, pair_name};
use crate::additive::Fineness;
use crate::bins::{Axis, BinKind, Fallback, PairMap, Rule};
use crate::count::{CodedTable, Recount};
use crate::data::{DataType, Value};
use crate::engine::stages::objective;
use crate::engine::stages::programme::Segment;
use crate::engine::stages::refined_tiling::refined_tiling;
use crate::engine::stages::tiling::{self, Rectangle, best_tiling};
use crate::model::{Binning, Record};
use crate::options::{Bound, Missing, Options, Trend};
use crate::stats::{Counts, EVIDENCE_NATS, Measure};
use crate::target::{TargetInfo, TargetKind};
use crate::util::error::fail;
use crate::util::limits::{MAX_PAIR_BINS, MAX_PROGRAMME_BYTES};
use crate::util::messages::counted;
use crate::util::{Finding, Limit, Result, Status, Watch};

pub(super) struct Grid {
    axes: [Axis; 2],
    options: Options,
    target: TargetInfo,
    /// The rows of each cell.
    counts: Vec<Counts>,
    sums: Sums,
    measure: Measure,
    /// Real rows per unit of weight.
    scale: f64,
    /// What yielded.
    findings: Vec<Finding>,
}

/// What a tiling is to maximise.
pub(super) trait Worth {
    /// A rectangle as a bin, given its observed lanes.
    fn segment(&self, rectangle: Rectangle, lanes: &[f64]) -> Option<Segment>;

    /// Whether a bin of this worth is so far beyond chance that the default size limit yields.
    fn outweighs_size(&self, _segment: Segment) -> bool {
        false
    }

    /// Whether every tiling of the grid is tried, however fine it is.
    fn is_exact(&self) -> bool {
        true
    }
}

impl Grid {
    /// Counts each pair on fine axes of its own.
    pub fn all(pairs: Vec<PairOptions>, table: &CodedTable) -> Result<Vec<Self>> {
        let fineness = |pair: &PairOptions| pair.options.max_n_prebins;
        let mut found = foldhash::HashMap::<(Option<usize>, &str), Axis>::default();
        for parts in pairs.iter().map(fineness).collect::<std::collections::BTreeSet<_>>() {
            let mut needed: Vec<&Binning> =
                pairs.iter().filter(|it| fineness(it) == parts).flat_map(|it| it.both).collect();
            needed.sort_by_key(|binning| binning.feature());
            needed.dedup_by_key(|binning| binning.feature());
            let how = parts.map_or(axes::USUAL, |parts| Fineness { parts, own: 0, ..axes::USUAL });
            let fine = axes::fine(&needed, how, table)?;
            found.extend(needed.iter().map(|it| (parts, it.feature())).zip(fine));
        }
        let with_axes = |pair| {
            let PairOptions { both, .. } = &pair;
            (both.map(|it| found[&(fineness(&pair), it.feature())].clone()), pair)
        };
        Self::counted(pairs.into_iter().map(with_axes).collect(), table)
    }

    /// Counts each pair on the given axes, or on coarser ones if its search would not fit.
    pub fn counted(
        mut pairs: Vec<([Axis; 2], PairOptions)>,
        table: &CodedTable,
    ) -> Result<Vec<Self>> {
        let Some(target) = pairs.first().map(|(_, pair)| pair.both[0].target()) else {
            return Ok(Vec::new());
        };
        for (axes, PairOptions { options, trends, .. }) in &mut pairs {
            while tiling::bytes(axes.each_ref().map(|it| it.rule.bins()), most_bins(options))
                > MAX_PROGRAMME_BYTES
            {
                if let Some(parts) = options.max_n_prebins {
                    fail!(
                        Limit,
                        "{parts} pre-bins on each column of a pair take too much memory; lower `max_n_prebins`"
                    );
                }
                let longer = usize::from(axes[1].rule.bins() > axes[0].rule.bins());
                axes[longer] = axes::joined(&axes[longer], |a, b| a / 2 == b / 2).0;
            }
            axes.iter_mut().zip(*trends).for_each(|(axis, trend)| axis.trend = trend);
        }
        let map = |(axes, _): &([Axis; 2], _)| {
            PairMap::of_cells(axes.each_ref().map(|it| it.map(Fallback::Zero)))
        };
        let recount = Recount::new(table, pairs.iter().map(map), Some(target))?;
        let grid = |(at, (axes, pair)): (usize, ([Axis; 2], PairOptions))| {
            let mut counts = recount.slots(at);
            counts.pop();
            counts.iter_mut().for_each(|cell| cell.periods = Vec::new());
            let (total, size) = (Counts::sum(target, &counts), axes.each_ref().map(Axis::slots));
            let note = "stable_by yielded: a pair is binned on all periods together";
            let yielded =
                table.table.periods().map(|_| Finding::new(Status::Yielded(Limit::StableBy), note));
            Self {
                sums: Sums::new(size, target.lanes(), |cell, lane| counts[cell].lanes[lane]),
                measure: Measure::new(target, &total, pair.options.laplace_smoothing),
                scale: total.rows_per_weight(target),
                findings: yielded.into_iter().chain(pair.yielded).collect(),
                target: target.clone(),
                options: pair.options,
                axes,
                counts,
            }
        };
        Ok(pairs.into_iter().enumerate().map(grid).collect())
    }

    /// The slots of each axis.
    pub fn size(&self) -> [usize; 2] {
        self.axes.each_ref().map(Axis::slots)
    }

    /// The bins that are best by the pair's objective.
    pub fn most_informative(mut self, finding: Option<Finding>, watch: &Watch) -> Result<Binning> {
        let tiles = match self.tiles(&self, self.options.min_bins, watch)? {
            Some(tiles) => tiles,
            None => {
                // One bin always fits once the constraints are gone.
                let given = std::mem::take(&mut self.options.constraints);
                self.options.constraints.objective = given.objective;
                self.findings.extend(given.bounds().map(|bound| {
                    let note =
                        format!("{bound} yielded: no bins meet it together with the other limits");
                    Finding::new(Status::Yielded(bound.limit()), note)
                }));
                let tiles = self.tiles(&self, self.options.min_bins, watch)?;
                self.options.constraints = given;
                tiles.unwrap_or_default()
            }
        };
        self.findings.extend(finding);
        self.binning(&tiles)
    }

    /// The best rectangles, the regular ones first; or `None` if the constraints allow none. Each
    /// special or missing value of one column is a strip along the other, with its own cuts.
    pub fn tiles(
        &self,
        worth: &impl Worth,
        min_bins: usize,
        watch: &Watch,
    ) -> Result<Option<Vec<Rectangle>>> {
        let maps = self.axes.each_ref().map(|axis| axis.map(Fallback::Zero));
        let blocks = |axis: &Axis| {
            let regular = axis.rule.bins();
            [(0, regular)].into_iter().chain((regular..axis.slots()).map(|slot| (slot, slot + 1)))
        };
        let directions = |axis: &Axis| match axis.trend {
            Trend::Monotonic => vec![Trend::Ascending, Trend::Descending],
            trend => vec![trend],
        };
        let mut trends: Vec<[Trend; 2]> = Vec::new();
        for first in directions(&self.axes[0]) {
            trends.extend(directions(&self.axes[1]).into_iter().map(|second| [first, second]));
        }
        let (mut tiles, bounds) =
            (Vec::new(), self.options.constraints.bounds().collect::<Vec<_>>());
        for (down, across) in
            blocks(&self.axes[0]).flat_map(|down| blocks(&self.axes[1]).map(move |it| (down, it)))
        {
            let block = Rectangle { from: [down.0, across.0], to: [down.1, across.1] };
            let is_missing =
                (0..2).any(|axis| maps[axis].kind_of(block.from[axis]) == BinKind::Missing);
            let (is_regular, by_policy) =
                (block.from == [0, 0], is_missing && self.options.missing != Missing::Separate);
            let segment = |rectangle| self.segment(worth, rectangle, block, &bounds);
            let bins = if is_regular { min_bins } else { 1 }..=if by_policy {
                1
            } else {
                most_bins(&self.options)
            };
            let search = if worth.is_exact() { best_tiling } else { refined_tiling };
            match search(block, &segment, &trends, bins, watch)? {
                Some((found, directions)) => {
                    // The strips follow the directions that the regular bins have taken.
                    trends = vec![directions];
                    tiles.extend(found.tiles.into_iter().map(|(tile, _)| tile));
                }
                None if is_regular && !bounds.is_empty() => return Ok(None),
                None => tiles.push(block),
            }
        }
        Ok(Some(tiles))
    }

    #[inline]
    fn segment(
        &self,
        worth: &impl Worth,
        rectangle: Rectangle,
        block: Rectangle,
        bounds: &[Bound],
    ) -> Option<Segment> {
        let lanes: SmallVec<[f64; 4]> = (0..self.target.lanes())
            .map(|lane| self.scale * self.sums.of(rectangle, lane))
            .collect();
        let (rows, all) = (self.measure.rows(&lanes), self.measure.rows(self.measure.totals()));
        let is_measured =
            self.measure.real_rows(|lane| lanes[lane]) >= self.options.min_count as f64;
        let is_large = rectangle == block
            || (rows >= self.options.rare_share() * all && (is_measured || block.from == [0, 0]));
        let may_be_small = is_measured && self.options.bin_cutoff.is_none();
        if rows <= 0.0
            || !(is_large || may_be_small)
            || bounds.iter().any(|it| it.broken_by_bin(&self.measure, |lane| lanes[lane]).is_some())
        {
            return None;
        }
        worth
            .segment(rectangle, &lanes)
            .filter(|segment| is_large || worth.outweighs_size(*segment))
    }

    /// The position among `tiles` of each cell.
    pub fn bin_of_cells(&self, tiles: &[Rectangle]) -> Vec<usize> {
        let (width, mut bins) = (self.size()[1], vec![0; self.counts.len()]);
        for (bin, Rectangle { from, to }) in tiles.iter().enumerate() {
            (from[0]..to[0]).for_each(|a| bins[a * width..][from[1]..to[1]].fill(bin));
        }
        bins
    }

    /// The binning of some tiles, on axes that keep only the cuts which they use.
    pub fn binning(mut self, tiles: &[Rectangle]) -> Result<Binning> {
        let (bins, [height, width]) = (self.bin_of_cells(tiles), self.size());
        let (first, down) = axes::joined(&self.axes[0], |a, b| {
            bins[a * width..][..width] == bins[b * width..][..width]
        });
        let (second, across) = axes::joined(&self.axes[1], |a, b| {
            (0..height).all(|at| bins[at * width + a] == bins[at * width + b])
        });
        let mut groups = vec![std::collections::BTreeSet::new(); tiles.len()];
        let mut counts = vec![Counts::zero(&self.target); tiles.len()];
        for (cell, bin) in bins.into_iter().enumerate() {
            groups[bin].insert(Value::Int(
                (down[cell / width] * second.slots() + across[cell % width]) as i128,
            ));
            counts[bin].add(&self.counts[cell]);
        }
        let regular = tiles
            .iter()
            .filter(|tile| (0..2).all(|at| tile.from[at] < self.axes[at].rule.bins()))
            .count();
        if regular < self.options.min_bins {
            let note = format!(
                "min_bins={} yielded: the data and the other limits leave {}",
                self.options.min_bins,
                counted(regular, "bin")
            );
            self.findings.insert(0, Finding::new(Status::Yielded(Limit::MinBins), note));
        }
        let (name, rule) = (
            pair_name([&first.feature, &second.feature]),
            Rule::Groups(groups.into_iter().map(Vec::from_iter).collect()),
        );
        let record = Record::new(
            (&name, &DataType::Int),
            &self.target,
            &self.options,
            Arc::new(rule),
            counts,
        );
        let record =
            Record { axes: Some(Arc::new([first, second])), findings: self.findings, ..record };
        Binning::assemble(record).map_err(|error| error.in_column(&name))
    }

    pub fn note(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

/// The most bins that the limits leave room for.
fn most_bins(options: &Options) -> usize {
    let by_size = options.bin_cutoff.map_or(f64::INFINITY, |share| 1.0 / share + 1e-9);
    options.max_bins.min(MAX_PAIR_BINS).min(by_size as usize)
}

impl Worth for Grid {
    fn is_exact(&self) -> bool {
        self.options.max_n_prebins.is_some()
    }

    #[inline]
    fn segment(&self, _: Rectangle, lanes: &[f64]) -> Option<Segment> {
        let (measure, constraints) = (&self.measure, &self.options.constraints);
        // Among so many rectangles, chance finds some that lack a class, and later rows belie them.
        let is_pure_by_chance = |class: usize| {
            let real = |lanes: &[f64], class: usize| lanes[class] * measure.real_factor(class);
            lanes[class] == 0.0
                && [constraints.min_non_events, constraints.min_events][class].is_none()
                && {
                    let odds = real(measure.totals(), class) / real(measure.totals(), 1 - class);
                    real(lanes, 1 - class) * odds.ln_1p()
                        < EVIDENCE_NATS + (self.counts.len() as f64).ln()
                }
        };
        let is_allowed = self.target.kind != TargetKind::Binary || !(0..2).any(is_pure_by_chance);
        is_allowed.then(|| {
            objective::segment(measure, constraints.objective, lanes, self.options.max_bins)
        })
    }
}
