//! Counts the rows of each class at each score and in each bin, for a sample and for its groups.

use serde::{Deserialize, Serialize};

use super::reader::Outcomes;
use super::{Grid, Reader, Source, Steps};
use crate::bins::{Cursor, Sweep, TermMaps, Tile, UnseenRows};
use crate::count::{CodedTable, Job};
use crate::data::Column;
use crate::scorecard::validation::options::ascending;
use crate::scorecard::validation::sums::RawSums;
use crate::target::Target;
use crate::util::{Result, threads};

/// Up to this many rows, every distinct score is kept. Beyond, scores are counted on a grid.
const EXACT_ROWS: u64 = 1 << 17;
/// The cells that all groups share, unless each would then have fewer than `LEAST_GROUP_CELLS`.
const GROUP_CELLS: usize = 1 << 17;
const LEAST_GROUP_CELLS: usize = 1 << 11;
/// The doubt that the grid may leave in a whole sample's Gini.
const DOUBT: f64 = 4e-7;
/// The most parts of a tie in one further reading, and the most such readings.
const MOST_PARTS: f64 = 1024.0;
const MOST_ROUNDS: usize = 8;
/// Rows that are looked up and then counted at a time, few enough to stay in the cache.
const RUN: usize = 1 << 11;

/// Rows that count as having the same score: an exact one, or any in one cell of a grid.
#[derive(Clone, Copy, Serialize, Deserialize)]
// Rows hit ties at random, so each lies in one line of the cache.
#[repr(align(64))]
pub(crate) struct Tie {
    pub low: f64,
    pub high: f64,
    pub sums: RawSums,
}

impl Tie {
    const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        sums: RawSums { weights: [0; 3], squares: [0; 3] },
    };

    #[inline]
    fn widen(&mut self, low: f64, high: f64) {
        self.low = if low < self.low { low } else { self.low };
        self.high = if high > self.high { high } else { self.high };
    }
}

/// Scores that part the ties which put the Gini in doubt, or none if it is sure enough.
///
/// A tie can move the Gini by at most its share of the pairs of an event and a non-event. The ties
/// move it either way independently, so their doubts add in squares.
fn partings(ties: &[Tie]) -> Vec<f64> {
    let pairs = |sums: RawSums| sums.weights[0] as f64 * sums.weights[1] as f64;
    let all = pairs(ties.iter().map(|tie| tie.sums).sum()).max(1.0);
    let mixed = ties.iter().filter(|tie| tie.low < tie.high);
    let mut doubts: Vec<_> = mixed.map(|tie| (tie, (pairs(tie.sums) / all).powi(2))).collect();
    let mut left: f64 = doubts.iter().map(|(_, square)| square).sum();
    if left <= DOUBT.powi(2) {
        return Vec::new();
    }
    doubts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut scores = Vec::new();
    for (tie, square) in doubts {
        // Going well below the limit spares a further reading.
        if left <= (DOUBT / 2.0).powi(2) {
            break;
        }
        left -= square;
        let parts = (square.sqrt() / DOUBT).clamp(8.0, MOST_PARTS) as u32;
        let width = tie.high / f64::from(parts) - tie.low / f64::from(parts);
        scores.extend((1..parts).map(|part| tie.low + width * f64::from(part)));
        scores.extend([tie.low.next_up(), tie.high]);
    }
    scores
}

/// The job that counts the first source of a reader.
#[derive(Serialize, Deserialize)]
pub(crate) struct CountScores {
    reader: Reader,
    grid: Option<Grid>,
    /// No tie straddles one of these scores, which ascend.
    edges: Steps,
    /// The number of groups, of which the last holds the rows that have none; or 0.
    groups: usize,
    /// Whether a card's bins are counted too.
    with_bins: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Counted {
    /// The ties in ascending order: of the whole sample, and then of each group.
    pub ties: Vec<Vec<Tie>>,
    /// For each term, the rows in each slot of one group after another.
    pub bins: Vec<Vec<RawSums>>,
    pub unseen: UnseenRows,
}

impl CountScores {
    /// The job that counts the scores alone.
    pub fn new(table: &CodedTable, reader: Reader, grid: Grid) -> Self {
        // Rows with no outcome may not have been counted yet, so they always take the grid.
        let is_large = table.table.target().is_none() || table.coding().rows > EXACT_ROWS;
        let groups = table.table.periods().map_or(0, |_| table.coding().periods.len() + 1);
        Self {
            reader,
            grid: is_large.then_some(grid),
            edges: Vec::new().into(),
            groups,
            with_bins: false,
        }
    }

    /// The same job, for the whole sample alone.
    pub fn without_groups(self) -> Self {
        Self { groups: 0, ..self }
    }

    /// The same job, which also counts the bins and keeps the sides of each edge apart.
    pub fn in_detail(self, edges: Vec<f64>) -> Self {
        Self { edges: edges.into(), with_bins: true, ..self }
    }

    /// Counts a table. Where the grid has joined so many rows of different scores that the whole
    /// sample's Gini is in doubt, it reads the table again with edges between them.
    pub fn run(mut self, table: &CodedTable) -> Result<Counted> {
        let mut found = table.run(&self, "scoring")?;
        (self.groups, self.with_bins) = (0, false);
        for _ in 0..MOST_ROUNDS {
            let more = partings(&found.ties[0]);
            if more.is_empty() {
                break;
            }
            self.edges = ascending(self.edges.scores().iter().copied().chain(more)).into();
            found.ties[0] = table.run(&self, "scoring")?.ties.swap_remove(0);
        }
        Ok(found)
    }

    fn maps(&self) -> Option<&TermMaps> {
        match &self.reader.sources[0] {
            Source::Card(scorer, _) if self.with_bins => Some(scorer.maps()),
            _ => None,
        }
    }

    /// How often the grid is halved: for the whole sample, and for a group.
    fn halvings(&self, grid: &Grid) -> [u32; 2] {
        let cells = (GROUP_CELLS / self.groups.max(1)).max(LEAST_GROUP_CELLS);
        [0, grid.cells().div_ceil(cells).next_power_of_two().ilog2()]
    }

    /// A score's cell, and the edges that it has reached. Their sum tells its tie from all others.
    #[inline]
    fn place(&self, grid: &Grid, score: f64) -> [u32; 2] {
        [grid.cell(score), self.edges.reached(score)].map(|it| it as u32)
    }

    fn add_scores(&self, ties: &mut [Vec<Tie>], first: usize, scores: &[f64], rows: &Outcomes) {
        let places = self.grid.as_ref().map(|grid| {
            let places = threads::filled(scores.len(), |run, places| {
                places.iter_mut().zip(&scores[run]).for_each(|(to, x)| *to = self.place(grid, *x));
            });
            (places, self.halvings(grid))
        });
        let (whole, groups) = ties.split_at_mut(1);
        let parts = [whole, groups].into_iter().enumerate().take(1 + self.groups.min(1));
        let count = |(by_group, parts): (usize, &mut [Vec<Tie>])| {
            for ((at, score), row) in scores.iter().enumerate().zip(first..) {
                if rows.weight(row) == 0 {
                    continue;
                }
                let ties = &mut parts[by_group * rows.group(row)];
                let at = match &places {
                    Some((places, halvings)) => {
                        ((places[at][0] >> halvings[by_group]) + places[at][1]) as usize
                    }
                    None => {
                        ties.push(Tie::EMPTY);
                        ties.len() - 1
                    }
                };
                ties[at].widen(*score, *score);
                rows.add(row, &mut ties[at].sums);
            }
        };
        threads::map(parts, count);
    }

    fn no_bins(&self) -> Vec<Vec<RawSums>> {
        let terms = self.maps().into_iter().flat_map(TermMaps::terms);
        terms.map(|map| vec![RawSums::default(); map.slots() * self.groups.max(1)]).collect()
    }

    fn count_bins(
        &self,
        maps: &TermMaps,
        sweep: &Sweep,
        rows: &Outcomes,
    ) -> Vec<Vec<Vec<RawSums>>> {
        let most = maps.terms().iter().map(|map| map.slots()).max().unwrap_or(0);
        let identity: Vec<u32> = (0..most as u32).collect();
        let count = |bins: &mut Vec<Vec<RawSums>>, cursor: &mut Cursor, tile: Tile, ()| {
            let mut slots = [0; RUN];
            for term in tile.terms {
                let (width, bins) = (maps.terms()[term].slots(), &mut bins[term][..]);
                for start in tile.rows.clone().step_by(RUN) {
                    let run = start..tile.rows.end.min(start + RUN);
                    cursor.write(term, run.clone(), &identity, &mut slots[..run.len()]);
                    for (row, slot) in run.zip(&slots) {
                        rows.add(row, &mut bins[rows.group(row) * width + *slot as usize]);
                    }
                }
            }
        };
        sweep.fold(sweep.apart().into_iter().map(|tile| (tile, ())), || self.no_bins(), count).0
    }
}

impl Counted {
    fn add_bins(&mut self, more: &[Vec<RawSums>]) {
        let pairs = self.bins.iter_mut().flatten().zip(more.iter().flatten());
        pairs.for_each(|(own, more)| *own = *own + *more);
    }
}

impl Job for CountScores {
    const NAME: &str = "count scores";
    type State<'j> = Counted;
    type Output = Counted;

    fn features(&self) -> &[String] {
        &self.reader.features
    }

    fn start(&self) -> Counted {
        let cells = |grid: &Grid, part: usize| {
            (grid.cells() >> self.halvings(grid)[part.min(1)]) + 1 + self.edges.len()
        };
        let empty = |part| vec![Tie::EMPTY; self.grid.as_ref().map_or(0, |it| cells(it, part))];
        let ties = (0..=self.groups).map(empty).collect();
        Counted { ties, bins: self.no_bins(), unseen: UnseenRows::default() }
    }

    fn add(&self, all: &mut Counted, columns: &[Column], target: &Target) -> Result<()> {
        let outcomes = self.reader.outcomes(columns, target)?;
        let mut unseen = self.reader.each_run(columns, target, |rows, scores| {
            self.add_scores(&mut all.ties, rows.start, &scores[0], &outcomes);
        })?;
        all.unseen.add(unseen.swap_remove(0));
        if let Some(maps) = self.maps() {
            let sweep = Sweep::new(maps, &columns[..maps.features().len()])?;
            self.count_bins(maps, &sweep, &outcomes).iter().for_each(|part| all.add_bins(part));
        }
        Ok(())
    }

    fn finish(&self, mut all: Counted) -> Result<Counted> {
        threads::map(all.ties.iter_mut().enumerate(), |(part, ties)| {
            ties.retain(|tie| tie.low <= tie.high);
            ties.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
            let grid = self.grid.as_ref().map(|grid| (grid, self.halvings(grid)[part.min(1)]));
            ties.dedup_by(|next, tie| {
                let same = grid.map_or(next.low == tie.low, |(grid, halvings)| {
                    grid.cell(next.low) >> halvings == grid.cell(tie.low) >> halvings
                        && self.place(grid, next.low)[1] == self.place(grid, tie.low)[1]
                });
                if same {
                    tie.widen(next.low, next.high);
                    tie.sums = tie.sums + next.sums;
                }
                same
            });
        });
        Ok(all)
    }

    fn merge(&self, mut a: Counted, b: Counted) -> Result<Counted> {
        a.add_bins(&b.bins);
        a.ties.iter_mut().zip(b.ties).for_each(|(own, more)| own.extend(more));
        a.unseen.add(b.unseen);
        self.finish(a)
    }
}
