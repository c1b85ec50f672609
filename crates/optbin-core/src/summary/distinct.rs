//! Collects rows into one cell per distinct value, holding those values and not the rows.

use super::cells::Cells;
use super::tally::Tally;
use crate::catalogue::entries;
use crate::limits::MAX_DISTINCT;
use crate::wording::all_of;
use crate::{Error, ErrorKind, Kind, Result, Target};

/// Rows that wait to be sorted, at most.
const WAITING: usize = 1 << 22;

pub(super) struct Gatherer {
    width: usize,
    /// Keys per class, for a plain target: these sort fastest, and outlive their batch.
    plain: [Vec<u64>; 2],
    /// Keys with their rows in the present batch, for any other target.
    rows: Vec<(u64, usize)>,
    /// Sorted runs, each under half the size of the one before, so that merging stays cheap.
    runs: Vec<Cells>,
}

impl Gatherer {
    pub fn new(width: usize) -> Self {
        Self { width, plain: Default::default(), rows: Vec::new(), runs: Vec::new() }
    }

    /// Takes keys with their rows.
    #[inline]
    pub fn extend(&mut self, rows: impl Iterator<Item = (u64, usize)>, target: &Target) {
        if target.is_plain() {
            rows.for_each(|(key, row)| self.plain[usize::from(target.classes[row] & 1)].push(key));
        } else {
            self.rows.extend(rows);
        }
    }

    /// Counts what must not wait past the present batch.
    pub fn end_batch(&mut self, target: &Target) -> Result<()> {
        if self.plain[0].len() + self.plain[1].len() >= WAITING {
            self.sort_plain()?;
        }
        if self.rows.is_empty() {
            return Ok(());
        }
        self.rows.sort_unstable_by_key(|(key, _)| *key);
        let (mut bounds, mut slots) = (Vec::new(), Vec::with_capacity(self.rows.len()));
        for tied in self.rows.chunk_by(|a, b| a.0 == b.0) {
            slots.extend(tied.iter().map(|(_, row)| (bounds.len() as u32, *row)));
            bounds.push([tied[0].0; 2]);
        }
        self.rows.clear();
        let mut tally = Tally::new(self.width, bounds.len());
        tally.count_each(slots.iter().copied(), target);
        self.push(Cells { bounds, tally })
    }

    pub fn finish(mut self) -> Result<Cells> {
        self.sort_plain()?;
        let merged = self.runs.into_iter().rev().reduce(Cells::merge);
        within_limit(merged.unwrap_or_else(|| Cells::new(self.width, 0)))
    }

    fn sort_plain(&mut self) -> Result<()> {
        let [mut non_events, mut events] = std::mem::take(&mut self.plain);
        let rows = non_events.len() + events.len();
        if rows == 0 {
            return Ok(());
        }
        non_events.sort_unstable();
        events.sort_unstable();
        let (mut bounds, mut counts) = (vec![[0; 2]; rows], vec![[0; 2]; rows]);
        let (mut i, mut j, mut at) = (0, 0, 0);
        let next = |keys: &[u64], at: usize| keys.get(at).copied().unwrap_or(u64::MAX);
        let mut last = next(&non_events, 0).min(next(&events, 0));
        // Classes alternate at random, so the merge moves its positions without branching.
        for _ in 0..rows {
            let (a, b) = (next(&non_events, i), next(&events, j));
            let event = (b < a) | (i == non_events.len());
            let key = a.min(b);
            at += usize::from(key != last);
            bounds[at] = [key; 2];
            counts[at][usize::from(event)] += 1;
            (i, j, last) = (i + usize::from(!event), j + usize::from(event), key);
        }
        bounds.truncate(at + 1);
        counts.truncate(at + 1);
        bounds.shrink_to_fit();
        counts.shrink_to_fit();
        self.push(Cells { bounds, tally: Tally { width: 2, data: counts.into_flattened() } })
    }

    fn push(&mut self, mut run: Cells) -> Result<()> {
        while let Some(last) = self.runs.pop_if(|last| last.len() < 2 * run.len()) {
            run = last.merge(run);
        }
        self.runs.push(within_limit(run)?);
        Ok(())
    }
}

pub(super) fn within_limit(cells: Cells) -> Result<Cells> {
    if cells.len() > MAX_DISTINCT { Err(too_many_values()) } else { Ok(cells) }
}

pub(crate) fn too_many_values() -> Error {
    let able = entries().filter(|entry| entry.kind == Kind::Numerical && !entry.needs_distinct());
    let message = format!(
        "the engine needs every distinct value, and there are over {MAX_DISTINCT}; round the \
         values, or use an engine that needs less: {}",
        all_of(able.map(|entry| entry.id))
    );
    Error::new(ErrorKind::Limit, message)
}
