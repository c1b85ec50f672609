//! What an engine sees of a column.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cells::Cells;
use super::{Moments, Sketch};
use crate::data::{DataType, Kind, Value};
use crate::stats::tally::add;
use crate::stats::{Counts, Tally};
use crate::target::Coding;
use crate::util::threads;

/// Atoms from one running total to the next.
const STRIDE: usize = 32;

/// A column reduced to atoms, beside its missing and special rows.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The regular rows.
    pub atoms: Atoms,
    /// The missing rows, then the rows of each group of special values.
    pub reserved: Vec<Counts>,
    /// All rows.
    pub total: Counts,
    /// Present once an engine has asked with [`Probe::Moments`](super::Probe::Moments).
    pub moments: Option<Moments>,
    /// Present once an engine has asked with [`Probe::Sketch`](super::Probe::Sketch).
    pub sketch: Option<Sketch>,
}

/// Runs of adjacent values in ascending order, or levels in ascending order. None is empty.
///
/// Counts are in rows: weights that are frequencies as they are, and sampling weights scaled so
/// that the column totals its real rows.
#[derive(Clone, Debug)]
pub struct Atoms {
    /// Engines that share a summary share these.
    cells: Arc<Cells>,
    /// The counts before every [`STRIDE`]-th atom, once they have been needed.
    marks: Arc<OnceLock<Tally>>,
    pub(super) levels: Option<Vec<Value>>,
    pub(super) dtype: DataType,
    pub(super) coding: Coding,
    /// What one raw count stands for in each lane.
    pub(super) units: Vec<f64>,
}

impl Atoms {
    /// The number of atoms.
    pub fn len(&self) -> usize {
        self.cells.tally.len()
    }

    /// Whether the column has no regular rows.
    pub fn is_empty(&self) -> bool {
        self.cells.tally.data.is_empty()
    }

    /// Whether the atoms are runs of values or levels.
    pub fn kind(&self) -> Kind {
        if self.levels.is_some() { Kind::Categorical } else { Kind::Numerical }
    }

    /// The column's type.
    pub fn dtype(&self) -> &DataType {
        &self.dtype
    }

    /// The target, and the meaning of the lanes.
    pub fn coding(&self) -> &Coding {
        &self.coding
    }

    /// One lane of one atom. For a binary target, lane 0 is non-events and lane 1 events.
    #[inline]
    pub fn lane(&self, atom: usize, lane: usize) -> f64 {
        self.cells.tally.data[atom * self.cells.tally.width + lane] as f64 * self.units[lane]
    }

    /// The rows of one atom.
    #[inline]
    pub fn rows(&self, atom: usize) -> f64 {
        self.cells.tally.weight(atom, self.coding.info.weight_lanes()) as f64 * self.units[0]
    }

    /// Every lane summed exactly over some atoms.
    pub fn sum(&self, atoms: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let raw = self.cells.tally.sum(atoms.into_iter());
        raw.iter().zip(&self.units).map(|(count, unit)| *count as f64 * unit).collect()
    }

    /// [`Atoms::sum`] of a run of atoms, in a time that does not grow with it.
    pub(crate) fn sum_between(&self, from: usize, to: usize) -> impl Iterator<Item = f64> {
        self.raw_between(from, to).zip(&self.units).map(|(count, unit)| count as f64 * unit)
    }

    /// [`Atoms::counts`] of a run of atoms, in a time that does not grow with it.
    pub(crate) fn counts_between(&self, from: usize, to: usize) -> Counts {
        Counts::from_raw(&self.raw_between(from, to).collect::<Vec<_>>(), &self.coding)
    }

    fn raw_between(&self, from: usize, to: usize) -> impl Iterator<Item = i64> {
        let lanes = 0..self.cells.tally.width;
        lanes.map(move |lane| self.raw_before(to, lane) - self.raw_before(from, lane))
    }

    /// The exact count of one lane in all atoms before one.
    #[inline]
    pub(crate) fn raw_before(&self, atom: usize, lane: usize) -> i64 {
        let tally @ Tally { width, data } = &self.cells.tally;
        let mark = self.marks.get_or_init(|| marks(tally)).slot(atom / STRIDE)[lane];
        (atom / STRIDE * STRIDE..atom).fold(mark, |sum, at| sum + data[at * width + lane])
    }

    pub(super) fn cells(&self) -> &Cells {
        &self.cells
    }

    pub(super) fn cells_mut(&mut self) -> &mut Arc<Cells> {
        self.marks = Arc::default();
        &mut self.cells
    }

    /// Some atoms' rows as a bin reports them.
    pub fn counts(&self, atoms: impl IntoIterator<Item = usize>) -> Counts {
        Counts::from_raw(&self.cells.tally.sum(atoms.into_iter()), &self.coding)
    }

    /// The exact counts, atom after atom, and what one count stands for in each lane.
    pub fn raw(&self) -> (&[i64], &[f64]) {
        (&self.cells.tally.data, &self.units)
    }

    /// The levels; none for a numerical column.
    pub fn levels(&self) -> &[Value] {
        self.levels.as_deref().unwrap_or_default()
    }

    /// The least and greatest [key](DataType::value) of each numerical atom.
    pub fn keys(&self) -> &[[u64; 2]] {
        &self.cells.bounds
    }

    /// The least value of a numerical atom, as a float.
    #[inline]
    pub fn low(&self, atom: usize) -> f64 {
        self.dtype.number(self.cells.bounds[atom][0])
    }

    /// The greatest value of a numerical atom, as a float.
    #[inline]
    pub fn high(&self, atom: usize) -> f64 {
        self.dtype.number(self.cells.bounds[atom][1])
    }

    /// [`Atoms::low`] and [`Atoms::rows`] of each of some numerical atoms.
    #[inline]
    pub(crate) fn points(&self, atoms: Range<usize>) -> impl Iterator<Item = (f64, f64)> {
        let (Tally { width, data }, unit) = (&self.cells.tally, self.units[0]);
        let lanes = self.coding.info.weight_lanes();
        let counts = data[atoms.start * width..atoms.end * width].chunks_exact(*width);
        self.cells.bounds[atoms].iter().zip(counts).map(move |([low, _], counts)| {
            let rows =
                if lanes == 2 { counts[0] + counts[1] } else { counts[..lanes].iter().sum() };
            (self.dtype.number(*low), rows as f64 * unit)
        })
    }

    /// Whether an atom holds one value only.
    #[inline]
    pub fn is_single(&self, atom: usize) -> bool {
        self.cells.bounds.get(atom).is_none_or(|[low, high]| low == high)
    }

    /// How many numerical atoms lie wholly at or below `key`.
    pub fn up_to_key(&self, key: Option<u64>) -> usize {
        key.map_or(0, |key| self.cells.bounds.partition_point(|[_, high]| *high <= key))
    }

    /// How many numerical atoms lie wholly at or below `x`.
    pub fn up_to(&self, x: f64) -> usize {
        self.up_to_key(self.dtype.key_at_most_number(x))
    }

    /// [`Atoms::up_to`] of several values. Their searches step together, to wait for memory at once.
    pub(crate) fn up_to_each(&self, values: impl Iterator<Item = f64>) -> Vec<usize> {
        let mut searches: Vec<_> = values.map(|x| (self.dtype.key_at_most_number(x), 0)).collect();
        let (bounds, mut len) = (&self.cells.bounds, self.len() + 1);
        while len > 1 {
            for (key, below) in &mut searches {
                let more = *below + len / 2;
                *below = select_unpredictable(Some(bounds[more - 1][1]) <= *key, more, *below);
            }
            len -= len / 2;
        }
        searches.into_iter().map(|(_, below)| below).collect()
    }

    /// The least and greatest finite value, given that infinities are atoms of their own, as they
    /// are under every [`Detail`](super::Detail) but `Fine`.
    pub fn finite_range(&self) -> Option<(f64, f64)> {
        let least = (0..self.len()).map(|atom| self.low(atom)).find(|x| x.is_finite())?;
        Some((least, (0..self.len()).rev().map(|atom| self.high(atom)).find(|x| x.is_finite())?))
    }

    pub(crate) fn take_levels(&mut self) -> Vec<Value> {
        self.levels.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

fn marks(tally: &Tally) -> Tally {
    let (width, len) = (tally.width, tally.len() / STRIDE + 1);
    let parts = threads::runs(len, threads::MORSEL / STRIDE).map(|run| (run.len() * width, run));
    let mut data = threads::filled_by_part(parts, |run: Range<usize>, sums: &mut [i64]| {
        for (mark, sum) in run.zip(sums.chunks_exact_mut(width)).filter(|(mark, _)| *mark > 0) {
            let counts = &tally.data[(mark - 1) * STRIDE * width..][..STRIDE * width];
            match width {
                2 => add_all::<2>(sum, counts),
                4 => add_all::<4>(sum, counts),
                _ => counts.chunks_exact(width).for_each(|counts| add(sum, counts)),
            }
        }
    });
    (width..data.len()).for_each(|at| data[at] += data[at - width]);
    Tally { width, data }
}

fn add_all<const N: usize>(sum: &mut [i64], counts: &[i64]) {
    let plus = |sum: [i64; N], own: &[i64; N]| std::array::from_fn(|lane| sum[lane] + own[lane]);
    sum.copy_from_slice(&counts.as_chunks::<N>().0.iter().fold([0; N], plus));
}

impl Summary {
    pub(super) fn new(
        cells: Cells,
        levels: Option<Vec<Value>>,
        reserved: &Tally,
        dtype: &DataType,
        coding: &Coding,
    ) -> Self {
        let reserved: Vec<_> =
            (0..reserved.len()).map(|at| Counts::from_raw(reserved.slot(at), coding)).collect();
        let mut atoms = Atoms {
            cells: cells.into(),
            marks: Arc::default(),
            levels,
            dtype: dtype.clone(),
            coding: coding.clone(),
            units: coding.lane_units(),
        };
        let mut total = atoms.counts_between(0, atoms.len());
        reserved.iter().for_each(|counts| total.add(counts));
        let scale = total.rows_per_weight(&coding.info);
        atoms.units.iter_mut().for_each(|unit| *unit *= scale);
        // Squared weights scale twice, so that rows squared over them stays Kish's count.
        atoms.units[coding.first_square()..].iter_mut().for_each(|unit| *unit *= scale);
        Self { atoms, reserved, total, moments: None, sketch: None }
    }
}
