//! Running totals, from which the counts of any run of cells take one subtraction.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::summary::Atoms;
use crate::util::threads;

/// Exact running totals over an ordered list of cells. Boundary `i` lies before cell `i`.
#[derive(Clone, Debug)]
pub struct Prefix<T = Written> {
    totals: T,
    units: Vec<f64>,
    /// The totals as they were counted, if these are credible ones.
    observed: Option<Box<Self>>,
}

/// Where a [`Prefix`] finds the raw counts before each boundary. They are whole and below 2^53.
pub trait Totals {
    /// The number of cells.
    fn cells(&self) -> usize;
    /// The weight.
    fn weight(&self, boundary: usize) -> f64;
    /// One of `width` lanes.
    fn count(&self, boundary: usize, width: usize, lane: usize) -> f64;
}

/// The totals at every boundary, for a search that reads each many times.
#[derive(Clone, Debug)]
pub struct Written {
    lanes: Vec<f64>,
    weights: Vec<f64>,
}

impl Totals for Written {
    #[inline]
    fn cells(&self) -> usize {
        self.weights.len() - 1
    }

    #[inline]
    fn weight(&self, boundary: usize) -> f64 {
        self.weights[boundary]
    }

    #[inline]
    fn count(&self, boundary: usize, width: usize, lane: usize) -> f64 {
        self.lanes[boundary * width + lane]
    }
}

impl Totals for &Atoms {
    fn cells(&self) -> usize {
        self.len()
    }

    fn weight(&self, boundary: usize) -> f64 {
        let lanes = 0..self.coding().info.weight_lanes();
        lanes.map(|lane| self.raw_before(boundary, lane)).sum::<i64>() as f64
    }

    #[inline]
    fn count(&self, boundary: usize, _: usize, lane: usize) -> f64 {
        self.raw_before(boundary, lane) as f64
    }
}

impl<'a> Prefix<&'a Atoms> {
    /// Over the atoms in their own order, for a search that reads few of very many boundaries. It
    /// takes no time to make, and longer to read.
    pub fn sparse(atoms: &'a Atoms) -> Self {
        Self { totals: atoms, units: atoms.raw().1.to_vec(), observed: None }
    }
}

impl Prefix {
    /// Over the atoms in their own order.
    pub fn new(atoms: &Atoms) -> Self {
        let (raw, units) = atoms.raw();
        let (width, lanes) = (units.len(), atoms.coding().info.weight_lanes());
        let totals = match (width, lanes) {
            (2, 2) if !raw.is_empty() => running::<2>(raw),
            (4, 2) if !raw.is_empty() => running::<4>(raw),
            _ => return Self::of_groups(atoms, (0..atoms.len()).map(|atom| [atom])),
        };
        let weights = threads::filled(atoms.len() + 1, |boundaries, weights| {
            let totals = totals[boundaries.start * width..].chunks_exact(width);
            weights.iter_mut().zip(totals).for_each(|(to, lanes)| *to = lanes[0] + lanes[1]);
        });
        Self { totals: Written { lanes: totals, weights }, units: units.to_vec(), observed: None }
    }

    /// Over cells that each hold the given atoms.
    pub fn of_groups<G: IntoIterator<Item = usize>>(
        atoms: &Atoms,
        groups: impl IntoIterator<Item = G>,
    ) -> Self {
        let (raw, units) = atoms.raw();
        let (width, lanes) = (units.len(), atoms.coding().info.weight_lanes());
        let (mut totals, mut weights, mut sum) = (vec![0.0; width], vec![0.0], vec![0; width]);
        for group in groups {
            for atom in group {
                sum.iter_mut().zip(&raw[atom * width..]).for_each(|(sum, count)| *sum += count);
            }
            totals.extend(sum.iter().map(|count| *count as f64));
            weights.push(sum[..lanes].iter().sum::<i64>() as f64);
        }
        Self { totals: Written { lanes: totals, weights }, units: units.to_vec(), observed: None }
    }

    /// The same cells, with their first lanes replaced by credible ones.
    pub fn credible<L: Iterator<Item = f64>>(self, cells: impl Iterator<Item = L>) -> Self {
        let (mut totals, width) = (self.totals.clone(), self.width());
        for (cell, lanes) in cells.enumerate() {
            for (lane, count) in lanes.enumerate() {
                totals.lanes[(cell + 1) * width + lane] =
                    totals.lanes[cell * width + lane] + count / self.units[lane];
            }
        }
        Self { totals, units: self.units.clone(), observed: Some(Box::new(self)) }
    }

    /// The raw weight before each boundary, and the raw totals of every lane, boundary by boundary.
    pub fn raw(&self) -> (&[f64], &[f64]) {
        (&self.totals.weights, &self.totals.lanes)
    }
}

impl<T: Totals> Prefix<T> {
    /// The totals as they were counted.
    #[inline]
    pub fn observed(&self) -> &Self {
        self.observed.as_deref().unwrap_or(self)
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.totals.cells()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of lanes.
    pub fn width(&self) -> usize {
        self.units.len()
    }

    /// The rows between two boundaries.
    #[inline]
    pub fn rows(&self, from: usize, to: usize) -> f64 {
        (self.totals.weight(to) - self.totals.weight(from)) * self.units[0]
    }

    /// One lane between two boundaries.
    #[inline]
    pub fn lane(&self, from: usize, to: usize, lane: usize) -> f64 {
        (self.count(to, lane) - self.count(from, lane)) * self.units[lane]
    }

    /// The raw count of one lane before a boundary.
    #[inline]
    pub(crate) fn count(&self, boundary: usize, lane: usize) -> f64 {
        self.totals.count(boundary, self.units.len(), lane)
    }

    /// What one raw count stands for.
    #[inline]
    pub(crate) fn unit(&self, lane: usize) -> f64 {
        self.units[lane]
    }

    /// Every lane between two boundaries.
    pub fn lanes(&self, from: usize, to: usize) -> Vec<f64> {
        (0..self.width()).map(|lane| self.lane(from, to, lane)).collect()
    }

    /// Calls `read` with every lane between two boundaries, and allocates nothing if they are few.
    #[inline]
    pub fn with_lanes<R>(&self, from: usize, to: usize, read: impl FnOnce(&[f64]) -> R) -> R {
        match self.width() {
            2 => read(&[self.lane(from, to, 0), self.lane(from, to, 1)]),
            width @ ..=16 => {
                let mut lanes = [0.0; 16];
                (0..width).for_each(|lane| lanes[lane] = self.lane(from, to, lane));
                read(&lanes[..width])
            }
            _ => read(&self.lanes(from, to)),
        }
    }

    /// The first boundary with at least `rows` rows between `from` and itself, or one past the last.
    pub fn after(&self, from: usize, rows: f64) -> usize {
        let before = self.totals.weight(from);
        first(from..self.len() + 1, |to| (self.totals.weight(to) - before) * self.units[0] >= rows)
    }

    /// The last boundary with at least `rows` rows between itself and `to`.
    pub fn before(&self, to: usize, rows: f64) -> Option<usize> {
        let end = self.totals.weight(to);
        first(0..to + 1, |from| (end - self.totals.weight(from)) * self.units[0] < rows)
            .checked_sub(1)
    }
}

/// The first position of a range from which a test holds, or the range's end.
#[inline]
pub(crate) fn first(range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    let (mut start, mut len) = (range.start, range.len());
    while len > 1 {
        let middle = start + len / 2;
        (start, len) = (select_unpredictable(holds(middle), start, middle), len - len / 2);
    }
    start + usize::from(len == 1 && !holds(start))
}

/// The totals of `N` lanes before each boundary. Threads take runs of cells, and first sum them.
fn running<const N: usize>(raw: &[i64]) -> Vec<f64> {
    let plus = |sum: [i64; N], cell: &[i64; N]| std::array::from_fn(|lane| sum[lane] + cell[lane]);
    let runs = raw.as_chunks::<N>().0.chunks(threads::MORSEL);
    let but_last = runs.clone().take(runs.len().saturating_sub(1));
    let sums = threads::map(but_last, |cells| cells.iter().fold([0; N], plus));
    let before = [[0; N]].iter().chain(&sums).scan([0; N], |sum, run| {
        *sum = plus(*sum, run);
        Some(*sum)
    });
    // The first run also has the boundary before it.
    let parts = runs
        .zip(before)
        .enumerate()
        .map(|(at, part)| ((part.0.len() + usize::from(at == 0)) * N, part));
    threads::filled_by_part(parts, |(cells, mut sum), totals| {
        let totals = totals.as_chunks_mut::<N>().0;
        let skipped = totals.len() - cells.len();
        for (to, cell) in totals[skipped..].iter_mut().zip(cells) {
            sum = plus(sum, cell);
            *to = sum.map(|count| count as f64);
        }
    })
}
