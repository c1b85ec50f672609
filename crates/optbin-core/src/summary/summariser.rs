//! Decides which pass comes next, until the summary is as fine as its engine needs.

use std::sync::Arc;

use super::Summary;
use super::cells::Cells;
use super::fine::{self, FEW_ROWS};
use super::layout::{Grid, Layout};
use super::levels::LevelCounts;
use super::moments::Ruler;
use super::pass::{Counted, Partial, Pass, Step};
use super::refine::Opening;
use crate::data::keys::KeyReader;
use crate::data::{Column, DataType, Kind, Value};
use crate::stats::Tally;
use crate::target::Coding;
use crate::util::Result;
use crate::util::error::fail;

/// How much a pass may hold. It changes the number of passes, and never the result.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Buckets of the first pass for each one that the sample calls for.
    slack: f64,
    /// Rows that a pass may read value by value, unless the engine needs every value.
    gathered_rows: f64,
    /// Whether the first pass may hold every value, before anything says how many there are.
    gathers_first: bool,
}

impl Budget {
    const IN_MEMORY: Self =
        Self { slack: 1.0, gathered_rows: (1 << 17) as f64, gathers_first: true };
    /// Whatever is opened is wanted value by value, so finer buckets would only cost a pass.
    pub const GATHERING: Self = Self { gathered_rows: f64::INFINITY, ..Self::IN_MEMORY };
    /// Another pass is dear, and the counts of all columns are held and sent together.
    pub const STREAMED: Self =
        Self { slack: 2.0, gathered_rows: (1 << 15) as f64, gathers_first: false };
}

/// How finely an engine needs a numerical column. A categorical one always has an atom per level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// One or two thousand atoms of similar weight, with heavy values on their own; or every value, in a
    /// table of up to 8,192 rows.
    Fine,
    /// Atoms that are exact only where the engine [probes](Probe). Elsewhere they vary with the
    /// order of the rows, so the engine must not rely on them.
    Probed,
    /// An atom for every distinct value.
    Distinct,
}

/// Something more that an engine must know before it can choose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// Split this atom, if it holds several values. Asking again ends in single values; a fine
    /// atom is split into those at once.
    Open(usize),
    /// Let no atom hold both a [key](DataType::key_at_most) up to this one and one above it.
    Edge(u64),
    /// Fill in [`Summary::moments`].
    Moments,
    /// Fill in [`Summary::sketch`], with this many items on its top level.
    Sketch(usize),
}

#[derive(Clone)]
pub(crate) struct Summariser {
    dtype: DataType,
    kind: Kind,
    detail: Detail,
    specials: Vec<Vec<Value>>,
    coding: Coding,
    pub budget: Budget,
    layout: Option<Layout>,
    summary: Option<Summary>,
    /// Once the fine atoms are known, they stand in `summary` and the cells under them here.
    under: Option<Arc<Cells>>,
    /// The probes of the fine atoms, which don't change from pass to pass.
    asked: Option<Vec<Probe>>,
}

impl Summariser {
    pub fn new(
        dtype: DataType,
        kind: Kind,
        detail: Detail,
        specials: Vec<Vec<Value>>,
        coding: Coding,
    ) -> Self {
        Self {
            dtype,
            kind,
            detail,
            specials,
            coding,
            budget: Budget::IN_MEMORY,
            layout: None,
            summary: None,
            under: None,
            asked: None,
        }
    }

    /// The next pass, or `None` when the summary is complete. `sample` is any rows of the column.
    pub fn next(
        &mut self,
        sample: &Column,
        probes: impl FnOnce(&Summary) -> Vec<Probe>,
    ) -> Option<Pass> {
        let step = match self.summary {
            None => self.first_step(sample),
            Some(_) if self.kind == Kind::Categorical => return None,
            Some(_) => self.step_for_detail().or_else(|| self.step_for_probes(probes))?,
        };
        Some(Pass {
            dtype: self.dtype.clone(),
            specials: self.specials.clone(),
            width: self.coding.width(),
            step,
        })
    }

    /// Takes over what another has read of the same rows, if that is a start for this one.
    pub fn go_on_from(&mut self, other: &Self) -> bool {
        // Probes add boundaries to fine atoms, and an engine that wants those relies on them all.
        let is_alike = self.kind == Kind::Categorical
            || (self.detail == other.detail && self.detail != Detail::Fine);
        let shares = is_alike && self.kind == other.kind && self.specials == other.specials;
        if shares {
            *self = other.clone();
            self.summary.iter_mut().for_each(|summary| summary.sketch = None);
        }
        shares
    }

    pub fn coding(&self) -> &Coding {
        &self.coding
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    pub fn finish(self) -> Result<Summary> {
        match self.summary {
            Some(summary) => Ok(summary),
            None => fail!(Data, "no pass over the rows has been made"),
        }
    }

    fn first_step(&mut self, sample: &Column) -> Step {
        if self.kind == Kind::Categorical {
            return Step::Levels;
        }
        if self.coding.rows <= FEW_ROWS {
            return Step::Values;
        }
        let mut reader =
            KeyReader::with_specials(sample.dtype(), self.specials.iter().map(Vec::as_slice));
        let (reserved, rows) = (1 + self.specials.len(), self.coding.rows);
        let layout = Layout::guess(sample, &mut reader, reserved, rows, self.budget.slack);
        if self.detail == Detail::Distinct && !layout.is_tied && self.budget.gathers_first {
            // Buckets would settle few of the values, and cost a pass.
            return Step::Values;
        }
        Step::Buckets(self.layout.insert(layout).clone())
    }

    fn step_for_detail(&mut self) -> Option<Step> {
        let Summary { atoms, total, .. } = self.summary.as_mut()?;
        let (cells, target) = (atoms.cells(), &self.coding.info);
        match self.detail {
            // With no buckets, every row was read value by value.
            Detail::Distinct if self.layout.is_some() => {
                let several = cells.bounds.iter().filter(|[low, high]| low != high);
                let openings = several.map(|keys| Opening { keys: *keys, grid: None }).collect();
                self.refine(openings)
            }
            // Each row fills a window, so every value is an atom.
            Detail::Fine
                if self.layout.is_none()
                    && !self.coding.sampling
                    && total.rows(target) <= FEW_ROWS as f64 =>
            {
                self.detail = Detail::Distinct;
                None
            }
            Detail::Fine if self.under.is_none() => {
                match fine::starts(cells, &self.dtype, target.weight_lanes(), total.rows(target)) {
                    Ok(None) => {
                        self.detail = Detail::Distinct;
                        None
                    }
                    Ok(Some(starts)) => {
                        let joined = cells.joined(&starts).into();
                        self.under = Some(std::mem::replace(atoms.cells_mut(), joined));
                        None
                    }
                    Err(hiding) => self.refine(self.openings(&hiding, &[])),
                }
            }
            _ => None,
        }
    }

    fn step_for_probes(&mut self, probes: impl FnOnce(&Summary) -> Vec<Probe>) -> Option<Step> {
        let summary = self.summary.as_ref()?;
        if self.under.is_none() || self.asked.is_none() {
            self.asked = Some(probes(summary));
        }
        let cells = self.cells()?;
        let (mut opened, mut edges, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for probe in self.asked.iter().flatten() {
            match *probe {
                Probe::Moments if summary.moments.is_some() => {}
                Probe::Moments => {
                    let (least, most) = summary.atoms.finite_range().unwrap_or_default();
                    return Some(Step::Moments(
                        Ruler::new(least, most),
                        self.coding.info.weight_lanes(),
                    ));
                }
                Probe::Sketch(_) if summary.sketch.is_some() => {}
                Probe::Sketch(k) => return Some(Step::Sketch(k)),
                Probe::Open(atom) if summary.atoms.is_single(atom) => {}
                Probe::Open(atom) if self.under.is_none() => opened.push(atom),
                Probe::Open(atom) => {
                    let [low, high] = summary.atoms.keys()[atom];
                    let first = cells.bounds.partition_point(|[_, end]| *end < low);
                    let under = cells.bounds.iter().enumerate().skip(first);
                    for (at, [start, end]) in under.take_while(|(_, [start, _])| *start <= high) {
                        if start == end { values.push(at) } else { opened.push(at) }
                    }
                }
                Probe::Edge(key) => edges.push(key),
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let across = |key: &u64| {
            let at = cells.bounds.partition_point(|[_, high]| high <= key);
            cells.bounds.get(at).is_some_and(|[low, _]| low <= key).then_some(at)
        };
        opened.extend(edges.iter().filter_map(across));
        opened.sort_unstable();
        opened.dedup();
        let step = self.refine(self.openings(&opened, &edges));
        if step.is_none() && !(edges.is_empty() && values.is_empty()) {
            self.cut_fine_atoms(&edges, &values);
        }
        step
    }

    /// Adds a boundary to the fine atoms at each edge, and before each of the given cells.
    fn cut_fine_atoms(&mut self, edges: &[u64], cells: &[usize]) {
        let (Some(under), Some(summary)) = (&self.under, &mut self.summary) else { return };
        let mut starts = vec![false; under.len() + 1];
        let (atoms, mut next) = (summary.atoms.keys(), 0);
        for (starts, [low, _]) in starts.iter_mut().zip(&under.bounds) {
            *starts = atoms.get(next).is_some_and(|[first, _]| first == low);
            next += usize::from(*starts);
        }
        let at_edges =
            edges.iter().map(|key| under.bounds.partition_point(|[_, high]| high <= key));
        at_edges.chain(cells.iter().copied()).for_each(|at| starts[at] = true);
        *summary.atoms.cells_mut() = under.joined(&starts[..under.len()]).into();
    }

    fn cells(&self) -> Option<&Cells> {
        self.under.as_deref().or(self.summary.as_ref().map(|summary| summary.atoms.cells()))
    }

    /// How to read some cells again: value by value if they are light, else in finer buckets, or
    /// in parts that end at `edges`.
    fn openings(&self, opened: &[usize], edges: &[u64]) -> Vec<Opening> {
        let Some(cells) = self.cells().filter(|_| !opened.is_empty()) else { return Vec::new() };
        let lanes = self.coding.info.weight_lanes();
        let total = cells.tally.sum(0..cells.len())[..lanes].iter().sum::<i64>() as f64;
        let gathered_rows = self.budget.gathered_rows / opened.len() as f64;
        let (mut openings, mut buckets) = (Vec::new(), 0);
        let mut push = |keys: [u64; 2], grid: Option<Grid>| {
            let grid = grid.map(|grid| grid.numbered_from(buckets));
            buckets += grid.map_or(0, |grid| grid.len());
            openings.push(Opening { keys, grid });
        };
        for &at in opened {
            let [mut low, high] = cells.bounds[at];
            let share = cells.tally.weight(at, lanes) as f64 / total;
            let (from, to) = (self.dtype.place(low), self.dtype.place(high));
            let inside = &edges
                [edges.partition_point(|key| *key < low)..edges.partition_point(|key| *key < high)];
            if from == to || share * self.coding.rows as f64 <= gathered_rows {
                push([low, high], None);
            } else if inside.is_empty() {
                let wanted = (16_384.0 * share) as usize;
                push(
                    [low, high],
                    Some(Grid::over(
                        from,
                        to,
                        wanted.max((16_384 / opened.len()).clamp(32, 2048)),
                        0,
                    )),
                );
            } else {
                for &end in inside.iter().chain([&high]) {
                    push([low, end], Some(Grid::default()));
                    low = end.saturating_add(1);
                }
            }
        }
        openings
    }

    fn refine(&self, openings: Vec<Opening>) -> Option<Step> {
        let layout = self.layout.as_ref().filter(|_| !openings.is_empty())?;
        Some(Step::Refine(layout.clone(), openings))
    }

    /// Takes in the counts of `pass` over all rows.
    pub fn absorb(&mut self, pass: &Pass, partial: Partial) -> Result<()> {
        match (&pass.step, partial.0, &mut self.summary) {
            (Step::Levels, Counted::Levels(counts), None) => {
                self.summary = Some(self.of_levels(counts))
            }
            (Step::Values | Step::Buckets(_), Counted::Numbers { mut buckets, values }, None) => {
                let (width, count) = (buckets.tally.width, 1 + self.specials.len());
                let reserved = Tally { width, data: buckets.tally.data[..width * count].to_vec() };
                buckets.retain(|at| at >= count);
                self.summary = Some(Summary::new(
                    buckets.merge(values.into_cells()?),
                    None,
                    &reserved,
                    &self.dtype,
                    &self.coding,
                ));
            }
            (
                Step::Refine(_, openings),
                Counted::Numbers { mut buckets, values },
                Some(summary),
            ) => {
                buckets.retain(|_| true);
                splice(
                    Arc::make_mut(self.under.as_mut().unwrap_or_else(|| summary.atoms.cells_mut())),
                    openings,
                    buckets.merge(values.into_cells()?),
                )?;
            }
            (Step::Moments(ruler, _), Counted::Moments(sums), Some(summary)) => {
                summary.moments = Some(ruler.moments(&sums, summary.atoms.units[0]));
            }
            (Step::Sketch(_), Counted::Sketch(sketch), Some(summary)) => {
                summary.sketch = Some(sketch);
            }
            _ => fail!(Data, "these counts are not of the pass that was asked for"),
        }
        Ok(())
    }

    fn of_levels(&self, LevelCounts { levels, tally }: LevelCounts) -> Summary {
        let mut reserved = Tally::new(tally.width, 1 + self.specials.len());
        reserved.add_to(0, tally.slot(0));
        let mut is_special = vec![false; levels.len()];
        for (group, slot) in self.specials.iter().zip(1..) {
            let as_level = |value| self.dtype.key(value).map(|key| self.dtype.value(key));
            let find = |value| levels.binary_search(as_level(value).as_ref().unwrap_or(value)).ok();
            for at in group.iter().filter_map(find) {
                if !std::mem::replace(&mut is_special[at], true) {
                    reserved.add_to(slot, tally.slot(at + 1));
                }
            }
        }
        let (mut cells, mut regular) =
            (Cells::new(tally.width, 0), Vec::with_capacity(levels.len()));
        for (at, level) in levels.into_iter().enumerate().filter(|(at, _)| !is_special[*at]) {
            cells.tally.data.extend_from_slice(tally.slot(at + 1));
            regular.push(level);
        }
        Summary::new(cells, Some(regular), &reserved, &self.dtype, &self.coding)
    }
}

/// Replaces the opened cells by the finer ones that a pass found in them.
fn splice(cells: &mut Cells, openings: &[Opening], finer: Cells) -> Result<()> {
    let mut opened = vec![false; cells.len()];
    for opening in openings {
        opened[cells.bounds.partition_point(|[_, high]| *high < opening.keys[0])] = true;
    }
    if cells.tally.sum((0..cells.len()).filter(|at| opened[*at])) != finer.tally.sum(0..finer.len())
    {
        fail!(Data, "the rows changed between two passes; fit on a copy that nothing writes to");
    }
    cells.retain(|at| !opened[at]);
    *cells = std::mem::replace(cells, Cells::new(1, 0)).merge(finer);
    Ok(())
}
