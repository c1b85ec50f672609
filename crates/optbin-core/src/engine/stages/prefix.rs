//! Running totals, from which the counts of any run of cells take one subtraction.

use crate::summary::Atoms;
use crate::util::huge_pages::huge;

/// Exact running totals over an ordered list of cells. Boundary `i` lies before cell `i`.
#[derive(Clone, Debug)]
pub struct Prefix {
    /// Raw counts before each boundary, lane by lane. They are whole and below 2^53.
    totals: Vec<f64>,
    /// Raw weight before each boundary.
    weights: Vec<f64>,
    units: Vec<f64>,
    /// The totals as they were counted, if these are credible ones.
    observed: Option<Box<Self>>,
}

impl Prefix {
    /// Over the atoms in their own order.
    pub fn new(atoms: &Atoms) -> Self {
        let (raw, units) = atoms.raw();
        if let [_, _] = units {
            let mut sum = [0, 0];
            let add = |[non_events, events]: &[i64; 2]| {
                sum = [sum[0] + non_events, sum[1] + events];
                sum.map(|count| count as f64)
            };
            let mut totals = huge(Vec::with_capacity(atoms.len() + 1));
            totals.push([0.0; 2]);
            totals.extend(raw.as_chunks().0.iter().map(add));
            let mut weights = huge(Vec::with_capacity(totals.len()));
            weights.extend(totals.iter().map(|[non_events, events]| non_events + events));
            return Self {
                totals: totals.into_flattened(),
                weights,
                units: units.to_vec(),
                observed: None,
            };
        }
        Self::of_groups(atoms, (0..atoms.len()).map(|atom| [atom]))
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
        Self { totals, weights, units: units.to_vec(), observed: None }
    }

    /// The same cells, with their first lanes replaced by credible ones.
    pub fn credible<L: Iterator<Item = f64>>(self, cells: impl Iterator<Item = L>) -> Self {
        let (mut totals, width) = (self.totals.clone(), self.width());
        for (cell, lanes) in cells.enumerate() {
            for (lane, count) in lanes.enumerate() {
                totals[(cell + 1) * width + lane] =
                    totals[cell * width + lane] + count / self.units[lane];
            }
        }
        Self {
            totals,
            weights: self.weights.clone(),
            units: self.units.clone(),
            observed: Some(Box::new(self)),
        }
    }

    /// The totals as they were counted.
    #[inline]
    pub fn observed(&self) -> &Self {
        self.observed.as_deref().unwrap_or(self)
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.weights.len() - 1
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
        (self.weights[to] - self.weights[from]) * self.units[0]
    }

    /// One lane between two boundaries.
    #[inline]
    pub fn lane(&self, from: usize, to: usize, lane: usize) -> f64 {
        let width = self.units.len();
        (self.totals[to * width + lane] - self.totals[from * width + lane]) * self.units[lane]
    }

    /// Every lane between two boundaries.
    pub fn lanes(&self, from: usize, to: usize) -> Vec<f64> {
        (0..self.width()).map(|lane| self.lane(from, to, lane)).collect()
    }

    /// Calls `read` with every lane between two boundaries, and allocates nothing if they are few.
    #[inline]
    pub fn with_lanes<T>(&self, from: usize, to: usize, read: impl FnOnce(&[f64]) -> T) -> T {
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
        from + self.weights[from..]
            .partition_point(|weight| (weight - self.weights[from]) * self.units[0] < rows)
    }

    /// The last boundary with at least `rows` rows between itself and `to`.
    pub fn before(&self, to: usize, rows: f64) -> Option<usize> {
        self.weights[..=to]
            .partition_point(|weight| (self.weights[to] - weight) * self.units[0] >= rows)
            .checked_sub(1)
    }

    /// The raw weight before each boundary, and the raw totals of every lane, boundary by boundary.
    pub fn raw(&self) -> (&[f64], &[f64]) {
        (&self.weights, &self.totals)
    }
}
