//! Integer counts per slot, with one lane for each thing that the target asks to count.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::target::Target;

/// Runs `$body` with `$width()`, the number of lanes, and with `$add(lanes, i)`, which counts the `i`-th of
/// some rows. Each common kind of target gets a copy of the body in which nothing asks for its kind.
macro_rules! with_adder {
    ($width:ident = $lanes_in_all:expr, $add:ident = |$lanes:ident, $i:ident| $adds:block, $body:expr) => {{
        let ($width, $add) = (
            move || $lanes_in_all,
            #[inline(always)]
            |$lanes: &mut [i64], $i: usize| $adds,
        );
        $body
    }};
    ($target:expr, $rows:expr, |$width:ident, $add:ident| $body:expr) => {{
        let (target, $width): (&$crate::target::Target, _) = ($target, $target.coding.width());
        let (classes, first) = (&target.classes[$rows], $rows.start);
        let weights = target.weights.as_ref().map(|weights| &weights[$rows]);
        let squares = target.squares.as_ref().map(|squares| &squares[$rows]);
        let sums = target.sums.as_ref().map(|[sums, squares]| (&sums[$rows], &squares[$rows]));
        // The closures must be inlined, to be compiled for the caller's instruction set.
        match ($width, weights, squares, sums, &target.periods) {
            (2, None, None, None, None) => with_adder!(
                $width = 2,
                $add = |lanes, i| {
                    lanes[usize::from(classes[i] & 1)] += 1;
                },
                $body
            ),
            (_, None, None, None, None) => with_adder!(
                $width = $width,
                $add = |lanes, i| {
                    lanes[usize::from(classes[i])] += 1;
                },
                $body
            ),
            (2, Some(weights), None, None, None) => with_adder!(
                $width = 2,
                $add = |lanes, i| {
                    lanes[usize::from(classes[i] & 1)] += weights[i];
                },
                $body
            ),
            (4, Some(weights), Some(squares), None, None) => with_adder!(
                $width = 4,
                $add = |lanes, i| {
                    let class = usize::from(classes[i] & 1);
                    lanes[class] += weights[i];
                    lanes[2 + class] += squares[i];
                },
                $body
            ),
            (3, None, None, Some((sums, squares)), None) => with_adder!(
                $width = 3,
                $add = |lanes, i| {
                    lanes[0] += 1;
                    lanes[1] += sums[i];
                    lanes[2] += squares[i];
                },
                $body
            ),
            _ => {
                let starts = [target.coding.info.lanes(), target.coding.first_square()];
                with_adder!(
                    $width = $width,
                    $add = |lanes, i| {
                        $crate::stats::tally::add_row(lanes, target, starts, first + i);
                    },
                    $body
                )
            }
        }
    }};
}
pub(crate) use with_adder;

/// Counts one row of any target, which has `own` lanes before those of its periods.
#[inline(always)]
pub(crate) fn add_row(
    lanes: &mut [i64],
    target: &Target,
    [own, first_square]: [usize; 2],
    row: usize,
) {
    let class = usize::from(target.classes[row]);
    let mut add_from = |at: usize| {
        lanes[at + class] += target.weights.as_ref().map_or(1, |weights| weights[row]);
        if let Some([sums, squares]) = &target.sums {
            lanes[at + 1] += sums[row];
            lanes[at + 2] += squares[row];
        }
    };
    add_from(0);
    if let Some(periods) = &target.periods {
        add_from((1 + usize::from(periods[row])) * own);
    }
    if let Some(squares) = &target.squares {
        lanes[first_square + class] += squares[row];
    }
}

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
        fn of_width<const N: usize>(data: &[i64], slots: impl Iterator<Item = usize>) -> Vec<i64> {
            let lanes = data.as_chunks::<N>().0;
            let add = |sum: [i64; N], at: usize| std::array::from_fn(|i| sum[i] + lanes[at][i]);
            slots.fold([0; N], add).into()
        }
        match self.width {
            2 => of_width::<2>(&self.data, slots),
            4 => of_width::<4>(&self.data, slots),
            _ => {
                let mut sum = vec![0; self.width];
                slots.for_each(|at| add(&mut sum, self.slot(at)));
                sum
            }
        }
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
        with_adder!(target, rows.clone(), |width, add| {
            for (row, slot) in slots.iter().enumerate() {
                add(&mut self.data[*slot as usize * width()..][..width()], row);
            }
        });
    }

    /// Counts any rows of `target`, given as pairs of slot and row.
    pub fn count_each(&mut self, pairs: impl Iterator<Item = (u32, usize)>, target: &Target) {
        count_into(&mut self.data, pairs, target);
    }
}

/// The target's buffers of eight bytes a row.
pub(crate) fn wide_lanes(target: &Target) -> impl Iterator<Item = &Vec<i64>> {
    target.sums.iter().flatten().chain(&target.weights).chain(&target.squares)
}

/// [`Tally::count_each`] for some slots of a table.
pub(crate) fn count_into(
    data: &mut [i64],
    pairs: impl Iterator<Item = (u32, usize)>,
    target: &Target,
) {
    with_adder!(target, 0..target.len(), |width, add| {
        pairs.for_each(|(slot, row)| add(&mut data[slot as usize * width()..][..width()], row));
    });
}

#[inline]
pub(crate) fn add(to: &mut [i64], counts: &[i64]) {
    to.iter_mut().zip(counts).for_each(|(to, count)| *to += count);
}
