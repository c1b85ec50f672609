//! Runs of values with their counts: the raw material of a numerical summary.

use serde::{Deserialize, Serialize};

use crate::stats::Tally;
use crate::stats::tally::add;

/// The bounds of a cell that no row has reached.
const EMPTY: [u64; 2] = [u64::MAX, 0];

/// Cells in ascending order, each with its least and greatest key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cells {
    pub bounds: Vec<[u64; 2]>,
    pub tally: Tally,
}

impl Cells {
    pub fn new(width: usize, cells: usize) -> Self {
        Self { bounds: vec![EMPTY; cells], tally: Tally::new(width, cells) }
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    /// Adds cells that were counted under the same layout.
    pub fn add(&mut self, other: &Self) {
        for (to, [low, high]) in self.bounds.iter_mut().zip(&other.bounds) {
            *to = [to[0].min(*low), to[1].max(*high)];
        }
        add(&mut self.tally.data, &other.tally.data);
    }

    /// Keeps the cells that hold rows and whose position `keep` accepts.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let (width, mut kept) = (self.tally.width, 0);
        // Empty cells come at random, so each cell is copied and only the position depends on it.
        for at in 0..self.len() {
            let bounds = self.bounds[at];
            self.bounds[kept] = bounds;
            if width == 2 {
                let pairs = self.tally.data.as_chunks_mut::<2>().0;
                pairs[kept] = pairs[at];
            } else {
                self.tally.data.copy_within(at * width..(at + 1) * width, kept * width);
            }
            kept += usize::from((bounds[0] <= bounds[1]) & keep(at));
        }
        self.bounds.truncate(kept);
        self.tally.resize(kept);
    }

    /// Interleaves two lists whose cells either hold the same single value or don't overlap.
    pub fn merge(self, other: Self) -> Self {
        if self.len() == 0 || other.len() == 0 {
            return if self.len() == 0 { other } else { self };
        }
        let width = self.tally.width;
        let mut merged = Self::new(width, 0);
        merged.bounds.reserve(self.len() + other.len());
        merged.tally.data.reserve(width * (self.len() + other.len()));
        let (mut next, mut behind) = ((&self, 0), (&other, 0));
        while next.1 < next.0.len() || behind.1 < behind.0.len() {
            let (cells, start) = next;
            let limit = behind.0.bounds.get(behind.1).map_or(u64::MAX, |bounds| bounds[0]);
            let end = start
                + cells.bounds[start..].iter().take_while(|bounds| bounds[0] <= limit).count();
            merged.bounds.extend_from_slice(&cells.bounds[start..end]);
            merged.tally.data.extend_from_slice(&cells.tally.data[start * width..end * width]);
            if end > start && behind.0.bounds.get(behind.1) == merged.bounds.last() {
                merged.tally.add_to(merged.bounds.len() - 1, behind.0.tally.slot(behind.1));
                behind.1 += 1;
            }
            (next, behind) = (behind, (cells, end));
        }
        merged
    }

    /// Joins cells, so that a new one begins only at the first and where `starts` is true.
    pub fn joined(&self, starts: &[bool]) -> Self {
        let width = self.tally.width;
        let (mut firsts, mut count) = (vec![0; self.len() + 1], 1);
        for (at, starts) in starts.iter().enumerate().skip(1) {
            firsts[count] = at;
            count += usize::from(*starts);
        }
        firsts.truncate(count);
        firsts.extend((self.len() > 0).then_some(self.len()));
        let bounds = firsts
            .windows(2)
            .map(|run| [self.bounds[run[0]][0], self.bounds[run[1] - 1][1]])
            .collect();
        // Runs are of random length, so their sums are taken as differences of running totals.
        let (mut tally, mut running) =
            (Tally::new(width, firsts.len() - 1), vec![0; self.len() + 1]);
        for lane in 0..width {
            let mut sum = 0;
            for (running, counts) in
                running[1..].iter_mut().zip(self.tally.data.chunks_exact(width))
            {
                sum += counts[lane];
                *running = sum;
            }
            for (counts, run) in tally.data.chunks_exact_mut(width).zip(firsts.windows(2)) {
                counts[lane] = running[run[1]] - running[run[0]];
            }
        }
        Self { bounds, tally }
    }
}
