//! Collects rows into one cell per distinct value, holding those values and not the rows.

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::sorted_keys::{ByClass, count_keys, rows_of};
use crate::data::BLOCK;
use crate::data::keys::{Block, FIRST_NUMBER};
use crate::stats::Tally;
use crate::target::Target;
use crate::util::huge_pages::huge;
use crate::util::limits::MAX_DISTINCT;
use crate::util::{Error, ErrorKind, Result};

/// Rows that wait to be sorted, at most.
const WAITING: usize = 1 << 22;
/// Sorted keys that wait to be counted, at most.
const UNCOUNTED: usize = 1 << 24;
/// A cell takes the memory of this many keys.
const KEYS_PER_CELL: usize = 4;

/// The values that some rows hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gathered {
    width: usize,
    /// Sorted keys with few ties. As they are, they take less memory than cells and merge faster.
    keys: Vec<ByClass>,
    /// Sorted runs, each under half the size of the one before, so that merging stays cheap.
    runs: Vec<Cells>,
}

impl Gathered {
    pub fn new(width: usize) -> Self {
        Self { width, keys: Vec::new(), runs: Vec::new() }
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        other.keys.into_iter().try_for_each(|keys| self.push_keys(keys))?;
        other.runs.into_iter().try_for_each(|run| self.push(run))?;
        Ok(self)
    }

    pub fn into_cells(mut self) -> Result<Cells> {
        self.count_keys()?;
        let merged = self.runs.into_iter().rev().reduce(merge_runs);
        within_limit(merged.unwrap_or_else(|| Cells::new(self.width, 0)))
    }

    fn push_keys(&mut self, keys: ByClass) -> Result<()> {
        self.keys.push(keys);
        if rows_of(&self.keys) > UNCOUNTED { self.count_keys() } else { Ok(()) }
    }

    pub fn count_keys(&mut self) -> Result<()> {
        let keys = std::mem::take(&mut self.keys);
        if keys.is_empty() { Ok(()) } else { self.push(count_keys(&keys)) }
    }

    fn push(&mut self, mut run: Cells) -> Result<()> {
        while let Some(last) = self.runs.pop_if(|last| last.len() < 2 * run.len()) {
            run = merge_runs(last, run);
        }
        self.runs.push(within_limit(run)?);
        Ok(())
    }
}

pub(super) struct Gatherer {
    /// Keys per class, for a plain target: these sort fastest, and outlive their batch.
    plain: ByClass,
    /// Keys with their rows in the present batch, for any other target.
    rows: Vec<(u64, usize)>,
    gathered: Gathered,
}

impl Gatherer {
    pub fn new(width: usize) -> Self {
        Self { plain: Default::default(), rows: Vec::new(), gathered: Gathered::new(width) }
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

    /// Takes the regular rows of a block, with their classes in a plain target.
    pub fn extend_plain(&mut self, block: &Block, classes: &[u16]) {
        let (mut keys, mut counts) = ([[0; BLOCK]; 2], [0; 2]);
        // Classes alternate at random, so each key is written for both and kept for one.
        for ((place, key), class) in block.places.iter().zip(block.keys).zip(classes) {
            for own in 0..2 {
                keys[own][counts[own] % BLOCK] = *key;
                counts[own] += usize::from((*place >= FIRST_NUMBER) & (usize::from(*class) == own));
            }
        }
        for ((all, keys), count) in self.plain.iter_mut().zip(&keys).zip(counts) {
            if all.len() + count > all.capacity() {
                // Room that no key reaches is never touched, so wide steps cost only the copies.
                let room =
                    huge(Vec::with_capacity((8 * all.len()).min(all.len() + WAITING) + BLOCK));
                let earlier = std::mem::replace(all, room);
                all.extend(earlier);
            }
            all.extend_from_slice(&keys[..count]);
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
        let mut tally = Tally::new(self.gathered.width, bounds.len());
        tally.count_each(slots.iter().copied(), target);
        self.gathered.push(Cells { bounds, tally })
    }

    pub fn finish(mut self) -> Result<Gathered> {
        self.sort_plain()?;
        Ok(self.gathered)
    }

    fn sort_plain(&mut self) -> Result<()> {
        let mut keys = std::mem::take(&mut self.plain);
        keys.iter_mut().for_each(|keys| keys.sort_unstable());
        let steps = |keys: &Vec<u64>| keys.windows(2).filter(|two| two[0] != two[1]).count();
        match keys[0].len() + keys[1].len() {
            0 => Ok(()),
            rows if KEYS_PER_CELL * keys.iter().map(steps).sum::<usize>() < rows => {
                self.gathered.push(count_keys(&[keys]))
            }
            _ => self.gathered.push_keys(keys),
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
    fn sorted_keys_and_counted_runs_merge_into_the_same_cells() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut expected = std::collections::BTreeMap::<u64, [i64; 2]>::new();
        let mut gathered = Gathered::new(2);
        // Wide shares stay as keys, and narrow ones are counted at once.
        for (rows, values) in [(70_000, 1 << 40), (50_000, 100), (90_000, 60_000), (1, 1), (0, 1)] {
            let mut share = Gatherer::new(2);
            for _ in 0..rows {
                let (key, class) =
                    (u64::MAX - random.u64(..values), usize::from(random.u8(..) < 60));
                share.plain[class].push(key);
                expected.entry(key).or_default()[class] += 1;
            }
            gathered = gathered.merge(share.finish().unwrap()).unwrap();
        }
        let cells = gathered.into_cells().unwrap();
        assert!(cells.bounds.into_iter().eq(expected.keys().map(|key| [*key; 2])));
        assert!(cells.tally.data.into_iter().eq(expected.into_values().flatten()));
    }
}
