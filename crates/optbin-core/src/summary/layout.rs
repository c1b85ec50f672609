//! Lays buckets over the line of floats so that each gets a small share of a sample.
//!
//! The line is cut into its 4,096 binades (a sign and an exponent), and each binade into a power
//! of two of equal buckets. Finding a row's bucket then takes one look-up and one shift.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::fine::windows;
use crate::data::Column;
use crate::data::keys::{FIRST_NUMBER, KeyReader};
use crate::util::simd::vectorised;

const BINADES: usize = 1 << 12;
const BINADE_BITS: u32 = 52;
/// Sampled values that make a binade's range and spacing worth trusting.
const TRUSTED: usize = 32;
/// The place of infinity, which is the first of the last binade.
pub(super) const LAST_NUMBER: u64 = !FIRST_NUMBER;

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
    /// The places that a quarter of the sampled rows have, missing and special ones too.
    pub heavy: Vec<u64>,
    /// Whether the rows seem to be sorted.
    pub is_ordered: bool,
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
        let mut places = Vec::<u64>::new();
        for piece in sample.every(gap.max(1), 0..sample.len()) {
            places.extend(reader.read(&piece).places);
        }
        let steps = |sign| places.array_windows().filter(|[a, b]| a.cmp(b) == sign).count();
        let (rises, falls) = (steps(Ordering::Less), steps(Ordering::Greater));
        let is_ordered = 8 * rises.min(falls) <= rises.max(falls);
        places.sort_unstable();
        let runs = places.chunk_by(|a, b| a == b);
        let heavy = runs.filter(|run| 4 * run.len() > places.len()).map(|run| run[0]).collect();
        let places = &places[places.partition_point(|place| *place <= FIRST_NUMBER)..];
        let is_tied = 2 * places.array_windows().filter(|[a, b]| a == b).count() > places.len();
        let mut layout = Self { grids: Vec::new(), buckets: 0, heavy, is_ordered, is_tied };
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
        const ZERO: usize = BINADES / 2;
        let mut binade = start;
        while binade < end {
            let distance = (binade - start).min(end - 1 - binade);
            let (low, high) = span_of(binade as u64);
            self.push(binade, Grid::over(low, high, if distance < 2 { 32 } else { 1 }, 0));
            // A bucket across zero would hide the boundary between the signs.
            binade = match binade {
                _ if distance < NEAR || binade == ZERO => binade + 1,
                ..ZERO => ZERO.min(end - NEAR),
                _ => end - NEAR,
            };
        }
    }

    /// The bucket of one place.
    pub fn bucket(&self, place: u64) -> u32 {
        let after = self.grids.partition_point(|grid| u64::from(grid.0) <= place >> BINADE_BITS);
        self.grids[after - 1].1.bucket(place)
    }

    /// A table that finds the buckets of many places.
    pub fn router(&self) -> Router {
        let (mut table, mut narrow) = (Vec::with_capacity(BINADES), Vec::new());
        for [(binade, grid), (next, _)] in self.grids.array_windows() {
            if grid.last == 0 {
                let binades = u32::from(*binade)..u32::from(*next);
                table.extend(binades.map(|binade| [BINADE_BITS, grid.first.wrapping_sub(binade)]));
                continue;
            }
            let origin = (grid.origin >> grid.shift) as u32;
            table.push([grid.shift.into(), grid.first.wrapping_sub(origin)]);
            let (low, high) = span_of((*binade).into());
            let end = grid.origin.saturating_add((u64::from(grid.len()) << grid.shift) - 1);
            if grid.origin > low || end < high {
                narrow.push([grid.origin.max(low), end.min(high)]);
            }
        }
        table.push([0, self.buckets as u32 - 1]);
        Router { table: table.try_into().expect("every binade has a grid"), narrow }
    }
}

/// Finds buckets as [`Layout::bucket`] does, but sets the limits of grids apart, for vectors.
pub(super) struct Router {
    /// For each binade, the shift and the offset that turn a place into its bucket.
    table: Box<[[u32; 2]; BINADES]>,
    /// The least and greatest place of each grid that is narrower than its binade.
    narrow: Vec<[u64; 2]>,
}

impl Router {
    /// Moves each place that lies beyond its grid to the grid's end.
    pub fn clamp(&self, places: &[u64], clamped: &mut [u64]) {
        clamp(&self.narrow, places, clamped);
    }

    /// The bucket of a clamped place. Those past [`LAST_NUMBER`] number on from the last bucket.
    #[inline(always)]
    pub fn bucket(&self, clamped: u64) -> u32 {
        let [shift, offset] = self.table[(clamped >> BINADE_BITS) as usize];
        (clamped.wrapping_shr(shift) as u32).wrapping_add(offset)
    }
}

vectorised! {
    fn clamp(narrow: &[[u64; 2]], places: &[u64], clamped: &mut [u64]) {
        #[inline(always)]
        fn within([low, high]: [u64; 2], place: u64) -> u64 {
            if (place ^ low) >> BINADE_BITS == 0 { place.max(low).min(high) } else { place }
        }
        let (&first, others) = narrow.split_first().expect("the reserved places have a narrow grid");
        clamped.iter_mut().zip(places).for_each(|(to, place)| *to = within(first, *place));
        for &limits in others {
            clamped.iter_mut().for_each(|place| *place = within(limits, *place));
        }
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
    // Whole numbers and other values on a coarse grid need only a bucket each.
    let differences = run.iter().fold(0, |bits, place| bits | (place ^ least));
    let finest = if trusted && differences != 0 { differences.trailing_zeros() } else { 0 };
    let range = most - least;
    let narrow = trusted && range < 1 << (BINADE_BITS - 2);
    if narrow && BINADE_BITS - finest <= 10 {
        // The grid's points are few enough to leave none out.
        return Grid::over(low, high, usize::MAX, finest);
    }
    if narrow {
        // A run at the binade's edge is a tail, which goes on far past the sample.
        let is_tail = (least - low).min(high - most) < range / 2;
        let margin = if is_tail { 2 * range } else { range / 2 };
        (low, high) = (low.max(least - margin), high.min(most.saturating_add(margin)));
    }
    // Size the buckets for the densest eighth, with room for the sample's luck.
    let eighth = (high - low) / 8 + 1;
    let below = |part: u64| run.partition_point(|place| *place - low < part * eighth);
    let densest = (0..8).map(|part| below(part + 1) - below(part)).max().unwrap_or(0) as f64;
    let rows = (8.0 * (densest + densest.sqrt())).min(8.0 * run.len() as f64);
    let wanted = (1.25 * windows_each * rows) as usize;
    if narrow {
        Grid::over(low, high, wanted, finest).with_overflow()
    } else {
        Grid::over(low, high, wanted.next_power_of_two(), finest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::keys::float_key;

    #[test]
    fn the_router_finds_the_buckets_of_the_grids() {
        let mut random = fastrand::Rng::with_seed(0);
        let shapes: [fn(f64) -> f64; 5] = [
            |u| u - 0.5,
            |u| (u * 4.0).floor(),
            |u| 1.5 + u * 1e-9,
            |u| -2.0 + u * 1e-3,
            |u| f64::MAX - u * 1e300,
        ];
        for shape in shapes {
            let values: Vec<f64> = (0..5000).map(|_| shape(random.f64())).collect();
            let column = Column::from(&values);
            let layout =
                Layout::guess(&column, &mut KeyReader::new(column.dtype()), 2, 1 << 20, 1.0);
            let mut places = vec![0, 1, FIRST_NUMBER, LAST_NUMBER];
            for key in values.iter().map(|x| float_key(*x)) {
                let near = key ^ random.u64(..) >> random.u32(..64);
                places.extend([key, near.clamp(FIRST_NUMBER, LAST_NUMBER)]);
            }
            let (router, mut clamped) = (layout.router(), places.clone());
            router.clamp(&places, &mut clamped);
            for (place, clamped) in places.into_iter().zip(clamped) {
                assert_eq!(router.bucket(clamped), layout.bucket(place));
            }
        }
    }
}
