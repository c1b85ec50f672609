//! Lays buckets over the line of floats so that each gets a small share of a sample.
//!
//! The line is cut into its 4,096 binades (a sign and an exponent), and each binade into a power
//! of two of equal buckets. Finding a row's bucket then takes one look-up and one shift.

use serde::{Deserialize, Serialize};

use super::fine::windows;
use crate::data::Column;
use crate::data::keys::{FIRST_NUMBER, KeyReader};

const BINADES: usize = 1 << 12;
const BINADE_BITS: u32 = 52;
/// Sampled values that make a binade's range and spacing worth trusting.
const TRUSTED: usize = 32;

/// Equal buckets from `origin` on. The first and last also take the places beyond them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Grid {
    origin: u64,
    first: u32,
    last: u16,
    shift: u8,
}

impl Grid {
    /// At least `wanted` buckets (at most 2^14) over `low..=high`, none narrower than `2^finest`.
    pub fn over(low: u64, high: u64, wanted: usize, finest: u32) -> Self {
        let width = (high - low).saturating_add(1) / wanted.clamp(1, 1 << 14) as u64;
        let shift = width.checked_ilog2().unwrap_or(0).max(finest);
        let last = ((high >> shift) - (low >> shift)) as u16;
        Self { origin: low >> shift << shift, first: 0, last, shift: shift as u8 }
    }

    /// The same buckets, with one more on each side for all that lies outside.
    fn with_overflow(self) -> Self {
        Self { origin: self.origin - (1 << self.shift), last: self.last + 2, ..self }
    }

    pub fn numbered_from(self, first: u32) -> Self {
        Self { first, ..self }
    }

    pub fn len(&self) -> u32 {
        u32::from(self.last) + 1
    }

    #[inline(always)]
    pub fn bucket(&self, place: u64) -> u32 {
        self.first + (place.saturating_sub(self.origin) >> self.shift).min(self.last.into()) as u32
    }
}

/// The buckets of a first pass. The first ones take the missing and special rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    /// Each grid serves the binades from its own up to the next grid's.
    grids: Vec<(u16, Grid)>,
    pub buckets: usize,
    /// Whether rows will seldom widen their bucket's bounds, as in a column of heavy ties.
    pub settles: bool,
    /// Whether most of the sampled rows repeat a value.
    pub is_tied: bool,
}

impl Layout {
    /// Guesses from evenly spaced rows of `sample`, for a column of `rows` rows in all. The
    /// buckets are `slack` times as fine as the sample calls for.
    pub fn guess(
        sample: &Column,
        reader: &mut KeyReader,
        reserved: usize,
        rows: u64,
        slack: f64,
    ) -> Self {
        let gap = sample.len() / (rows / 32).clamp(512, 4096) as usize;
        let mut places = Vec::new();
        for piece in sample.every(gap.max(1), 0..sample.len()) {
            places.extend(reader.read(&piece).places.iter().filter(|place| **place > FIRST_NUMBER));
        }
        places.sort_unstable();
        let ties = places.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let is_tied = 2 * ties > places.len();
        let settles = is_tied || rows > 1 << 22;
        let mut layout = Self { grids: Vec::new(), buckets: 0, settles, is_tied };
        layout.push(0, Grid { last: reserved as u16, ..Grid::default() });

        let windows_each = slack * windows(rows) as f64 / places.len() as f64;
        let mut next = 1;
        for run in places.chunk_by(|a, b| a >> BINADE_BITS == b >> BINADE_BITS) {
            let binade = (run[0] >> BINADE_BITS) as usize;
            if binade < BINADES - 1 {
                layout.fill(next, binade);
                layout.push(binade, sampled_grid(run, windows_each));
                next = binade + 1;
            }
        }
        layout.fill(next, BINADES - 1);
        layout.push(BINADES - 1, Grid::default());
        layout
    }

    fn push(&mut self, binade: usize, grid: Grid) {
        self.grids.push((binade as u16, grid.numbered_from(self.buckets as u32)));
        self.buckets += grid.len() as usize;
    }

    /// Covers binades that the sample missed: finely beside it, and with one bucket far from it.
    fn fill(&mut self, start: usize, end: usize) {
        const NEAR: usize = 24;
        let mut binade = start;
        while binade < end {
            let distance = (binade - start).min(end - 1 - binade);
            let (low, high) = span_of(binade as u64);
            self.push(binade, Grid::over(low, high, if distance < 2 { 32 } else { 1 }, 0));
            binade = if distance < NEAR { binade + 1 } else { end - NEAR };
        }
    }

    /// A table that finds any place's grid.
    pub fn router(&self) -> Router {
        let mut table = Vec::with_capacity(BINADES);
        for (at, (_, grid)) in self.grids.iter().enumerate() {
            table.resize(self.grids.get(at + 1).map_or(BINADES, |next| next.0.into()), *grid);
        }
        Router(table.try_into().expect("the last grid reaches the last binade"))
    }
}

pub(super) struct Router(Box<[Grid; BINADES]>);

impl Router {
    #[inline(always)]
    pub fn bucket(&self, place: u64) -> u32 {
        self.0[(place >> BINADE_BITS) as usize].bucket(place)
    }
}

fn span_of(binade: u64) -> (u64, u64) {
    (binade << BINADE_BITS, binade << BINADE_BITS | ((1 << BINADE_BITS) - 1))
}

/// The grid of one binade, from its sorted share of a sample in which a value stands for
/// `windows_each` windows.
fn sampled_grid(run: &[u64], windows_each: f64) -> Grid {
    let (least, most) = (run[0], run[run.len() - 1]);
    let (mut low, mut high) = span_of(least >> BINADE_BITS);
    let trusted = run.len() >= TRUSTED;
    let narrow = trusted && most - least < 1 << (BINADE_BITS - 2);
    if narrow {
        let margin = (most - least) / 2;
        (low, high) = (low.max(least - margin), high.min(most + margin));
    }
    // Size the buckets for the densest eighth, with room for the sample's luck.
    let eighth = (high - low) / 8 + 1;
    let below = |part: u64| run.partition_point(|place| *place - low < part * eighth);
    let densest = (0..8).map(|part| below(part + 1) - below(part)).max().unwrap_or(0) as f64;
    let rows = (8.0 * (densest + densest.sqrt())).min(8.0 * run.len() as f64);
    let wanted = (1.25 * windows_each * rows) as usize;
    // Whole numbers and other values on a coarse grid need only a bucket each.
    let differences = run.iter().fold(0, |bits, place| bits | (place ^ least));
    let finest = if trusted && differences != 0 { differences.trailing_zeros() } else { 0 };
    if narrow {
        Grid::over(low, high, wanted, finest).with_overflow()
    } else {
        Grid::over(low, high, wanted.next_power_of_two(), finest)
    }
}
