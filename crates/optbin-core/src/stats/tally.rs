//! Integer counts per slot, with one lane for each thing that the target asks to count.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::target::Target;

/// A table of slots by lanes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub width: usize,
    pub data: Vec<i64>,
}

impl Tally {
    pub fn new(width: usize, slots: usize) -> Self {
        Self { width, data: vec![0; width * slots] }
    }

    pub fn len(&self) -> usize {
        self.data.len() / self.width
    }

    pub fn resize(&mut self, slots: usize) {
        self.data.resize(self.width * slots, 0);
    }

    #[inline]
    pub fn slot(&self, at: usize) -> &[i64] {
        &self.data[at * self.width..][..self.width]
    }

    #[inline]
    pub fn add_to(&mut self, at: usize, counts: &[i64]) {
        add(&mut self.data[at * self.width..][..self.width], counts);
    }

    /// The lanes summed over some slots.
    pub fn sum(&self, slots: impl Iterator<Item = usize>) -> Vec<i64> {
        if self.width == 2 {
            let pairs = self.data.as_chunks::<2>().0;
            return slots
                .fold([0, 0], |sum, at| [sum[0] + pairs[at][0], sum[1] + pairs[at][1]])
                .into();
        }
        let mut sum = vec![0; self.width];
        slots.for_each(|at| add(&mut sum, self.slot(at)));
        sum
    }

    /// The sum of the first `lanes` lanes of one slot.
    #[inline]
    pub fn weight(&self, at: usize, lanes: usize) -> i64 {
        match self.slot(at) {
            [non_events, events] => non_events + events,
            counts => counts[..lanes].iter().sum(),
        }
    }

    /// Counts adjacent rows of `target` into `slots`.
    pub fn count(&mut self, slots: &[u32], target: &Target, rows: Range<usize>) {
        if !target.is_plain() {
            return self.count_each(slots.iter().copied().zip(rows), target);
        }
        for (slot, class) in slots.iter().zip(&target.classes[rows]) {
            self.data[*slot as usize * 2 + usize::from(*class)] += 1;
        }
    }

    /// Counts any rows of `target`, given as pairs of slot and row.
    pub fn count_each(
        &mut self,
        pairs: impl Iterator<Item = (u32, usize)> + Clone,
        target: &Target,
    ) {
        self.count_at(pairs.clone(), target, |_| 0);
        if let Some(periods) = &target.periods {
            let lanes = target.coding.info.lanes();
            self.count_at(pairs.clone(), target, |row| (1 + usize::from(periods[row])) * lanes);
        }
        if let Some(squares) = &target.squares {
            let (width, data) = (self.width, &mut self.data[..]);
            let first = target.coding.first_square();
            for (slot, row) in pairs {
                data[slot as usize * width + first + usize::from(target.classes[row])] +=
                    squares[row];
            }
        }
    }

    /// Counts each row into the target's lanes from `first_lane(row)` on.
    #[inline(always)]
    fn count_at(
        &mut self,
        pairs: impl Iterator<Item = (u32, usize)>,
        target: &Target,
        first_lane: impl Fn(usize) -> usize,
    ) {
        let (width, data) = (self.width, &mut self.data[..]);
        let (classes, weights) = (&target.classes[..], target.weights.as_deref());
        let sums = target.sums.as_ref().map(|[sums, squares]| (&sums[..], &squares[..]));
        for (slot, row) in pairs {
            let at = slot as usize * width + first_lane(row);
            data[at + usize::from(classes[row])] += weights.map_or(1, |weights| weights[row]);
            if let Some((sums, squares)) = sums {
                data[at + 1] += sums[row];
                data[at + 2] += squares[row];
            }
        }
    }
}

#[inline]
pub(crate) fn add(to: &mut [i64], counts: &[i64]) {
    to.iter_mut().zip(counts).for_each(|(to, count)| *to += count);
}
