//! Collects rows into one cell per distinct value, holding those values and not the rows.

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::sorted_rows::{Row, count_rows};
use crate::stats::Tally;
use crate::target::Target;
use crate::util::huge_pages::huge;
use crate::util::limits::MAX_DISTINCT;
use crate::util::threads::MORSEL;
use crate::util::{Error, ErrorKind, Result};

/// The values that some rows hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gathered {
    width: usize,
    /// Rows that wait to be sorted, which all threads then do together.
    waiting: Vec<Vec<Row>>,
    /// Sorted runs, each under half the size of the one before, so that merging stays cheap.
    runs: Vec<Cells>,
}

impl Gathered {
    pub fn new(width: usize) -> Self {
        Self { width, waiting: Vec::new(), runs: Vec::new() }
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.waiting.extend(other.waiting);
        other.runs.into_iter().try_for_each(|run| self.push(run))?;
        Ok(self)
    }

    pub fn into_cells(mut self) -> Result<Cells> {
        self.count_waiting(None)?;
        let merged = self.runs.into_iter().rev().reduce(merge_runs);
        within_limit(merged.unwrap_or_else(|| Cells::new(self.width, 0)))
    }

    /// Counts the rows that wait. Only those of a plain target can do without it.
    pub fn count_waiting(&mut self, target: Option<&Target>) -> Result<()> {
        let lists = std::mem::take(&mut self.waiting);
        if lists.is_empty() { Ok(()) } else { self.push(count_rows(lists, self.width, target)) }
    }

    fn push(&mut self, mut run: Cells) -> Result<()> {
        while let Some(last) = self.runs.pop_if(|last| last.len() < 2 * run.len()) {
            run = merge_runs(last, run);
        }
        self.runs.push(within_limit(run)?);
        Ok(())
    }
}

/// How the rows of a pass arrive.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Batches {
    /// With one target, which is still there when the pass ends.
    One,
    Many,
}

pub(super) struct Gatherer {
    batches: Batches,
    /// The list that is being filled.
    rows: Vec<Row>,
    gathered: Gathered,
}

impl Gatherer {
    pub fn new(width: usize, batches: Batches) -> Self {
        Self { batches, rows: Vec::new(), gathered: Gathered::new(width) }
    }

    pub fn width(&self) -> usize {
        self.gathered.width
    }

    pub fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows);
    }

    /// Takes keys with their [tags](super::sorted_rows::tag).
    pub fn extend(&mut self, rows: &[Row]) {
        self.rows.extend_from_slice(rows);
    }

    /// Counts what must not wait past the present batch, or would take too much memory.
    pub fn end_batch(&mut self, target: &Target) -> Result<()> {
        let most = match self.batches {
            Batches::One => 1 << 23,
            Batches::Many if target.is_plain() => 1 << 21,
            Batches::Many => 0,
        };
        if self.rows.len() >= most.min(MORSEL / 4) {
            self.close_list();
        }
        if self.gathered.waiting.iter().map(Vec::len).sum::<usize>() > most {
            self.gathered.count_waiting(Some(target))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Gathered {
        self.close_list();
        self.gathered
    }

    fn close_list(&mut self) {
        if !self.rows.is_empty() {
            self.gathered.waiting.push(std::mem::take(&mut self.rows));
        }
    }
}

/// Merges cells of single values. They alternate at random, so no branch depends on them.
fn merge_runs(a: Cells, b: Cells) -> Cells {
    let (width, most) = (a.tally.width, a.len() + b.len());
    let (mut bounds, mut data) = (huge(vec![[0; 2]; most]), huge(vec![0; most * width]));
    let (mut i, mut j, mut at) = (0, 0, 0);
    while i < a.len() && j < b.len() {
        let (left, right) = (a.bounds[i][0], b.bounds[j][0]);
        let (from_a, from_b) = (left <= right, right <= left);
        bounds[at] = [left.min(right); 2];
        let counts = a.tally.slot(i).iter().zip(b.tally.slot(j));
        for (to, (x, y)) in data[at * width..].iter_mut().zip(counts) {
            *to = x * i64::from(from_a) + y * i64::from(from_b);
        }
        (i, j, at) = (i + usize::from(from_a), j + usize::from(from_b), at + 1);
    }
    bounds.truncate(at);
    data.truncate(at * width);
    for (rest, from) in [(a, i), (b, j)] {
        bounds.extend_from_slice(&rest.bounds[from..]);
        data.extend_from_slice(&rest.tally.data[from * width..]);
    }
    Cells { bounds, tally: Tally { width, data } }
}

fn within_limit(cells: Cells) -> Result<Cells> {
    if cells.len() > MAX_DISTINCT { Err(too_many_values()) } else { Ok(cells) }
}

pub(crate) fn too_many_values() -> Error {
    let message = format!(
        "the engine needs every distinct value, and there are over {MAX_DISTINCT}; round the \
         values, or use `optimal` or another engine that algorithms() lists without needs_distinct"
    );
    Error::new(ErrorKind::Limit, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_rows_and_counted_runs_merge_into_the_same_cells() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut expected = std::collections::BTreeMap::<u64, [i64; 2]>::new();
        let mut gathered = Gathered::new(2);
        for (rows, values) in [(70_000, 1 << 40), (50_000, 100), (90_000, 60_000), (1, 1), (0, 1)] {
            let mut share = Gatherer::new(2, Batches::Many);
            for _ in 0..rows {
                let (key, class) =
                    (u64::MAX - random.u64(..values), usize::from(random.u8(..) < 60));
                share.rows.push((key, class as u64));
                expected.entry(key).or_default()[class] += 1;
            }
            let mut share = share.finish();
            if values == 100 {
                share.count_waiting(None).unwrap();
            }
            gathered = gathered.merge(share).unwrap();
        }
        let cells = gathered.into_cells().unwrap();
        assert!(cells.bounds.into_iter().eq(expected.keys().map(|key| [*key; 2])));
        assert!(cells.tally.data.into_iter().eq(expected.into_values().flatten()));
    }
}
